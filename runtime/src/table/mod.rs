//! Reads users' files of records. Bytes are decoded to text, a format splits the text into records, and one
//! deserializer turns each record into the user's type.

mod answers;
mod cell;
mod conventions;
mod csv;
mod decimal;
mod decode;
mod digest;
mod dwindling;
mod fault;
mod fields;
mod grid;
mod json;
mod record;
#[cfg(test)]
mod saved_tests;
mod shape;
mod sheet;
#[cfg(test)]
mod stream_tests;
#[cfg(test)]
mod tests;
mod text;
mod written;
#[cfg(feature = "xlsx")]
mod xlsx;

use std::fs::File;
use std::io::Read;
use std::path::Path;

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::{Error, ErrorKind};
pub(crate) use answers::read_answers;
use fault::{Fault, Nouns};
use fields::Reader;
use record::{Each, Record, Table};
use shape::Shape;
pub(crate) use sheet::{Sheet, SheetRow, guarded, unguarded};
#[cfg(test)]
pub(crate) use tests::saved;
#[cfg(all(test, feature = "xlsx"))]
pub(crate) use tests::workbook;
pub(crate) use text::read_text;
pub(crate) use written::Written;

const MAX_FILE_GIB: u64 = 4;
/// A larger file is not held whole beside its records.
const LARGE_FILE: u64 = 1 << 20;
/// The records of a larger file are worth keeping outside memory.
const HUGE_FILE: u64 = 16 << 20;

/// One record, with what is needed to name it and to notice that it was edited.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Row<T> {
    /// The line on which the record starts, from 1.
    pub(crate) line: u64,
    /// The record's `id` as it was written. Either every row has one, or none has.
    pub(crate) id: Option<String>,
    /// A hash of every field, whatever their order and line endings.
    pub(crate) digest: String,
    pub(crate) value: T,
}

#[derive(Clone, Copy)]
enum Format {
    Csv,
    Tsv,
    Json,
    JsonLines,
    Xlsx,
}

impl Format {
    fn of(path: &Path) -> Result<Self, Error> {
        match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
            Some("csv") => Ok(Self::Csv),
            Some("tsv") => Ok(Self::Tsv),
            Some("json") => Ok(Self::Json),
            Some("jsonl" | "ndjson") => Ok(Self::JsonLines),
            Some("xlsx") => Ok(Self::Xlsx),
            _ => Err(refuse(path, "unknown format; save it as `.csv`, `.tsv`, `.json`, `.jsonl` or `.xlsx`")),
        }
    }

    fn nouns(self) -> Nouns {
        match self {
            Self::Csv | Self::Tsv | Self::Xlsx => Nouns("line", "column"),
            Self::Json | Self::JsonLines => Nouns("line", "field"),
        }
    }
}

/// Reads a CSV, TSV, JSON, JSON Lines or Excel file, as its extension says. A row holds what `keep` makes of its
/// value, and of its record if the file is large and the record alone gives that value.
pub(crate) fn read_keeping<T: DeserializeOwned, U>(
    path: &Path,
    mut keep: impl FnMut(T, Option<Written>) -> U,
) -> Result<Vec<Row<U>>, Error> {
    // The names of an open shape are learnt from earlier records too.
    if Shape::of::<T>() != Shape::Open && is_over(path, HUGE_FILE) {
        let (mut reader, mut rows) = (Reader::new(None), Vec::new());
        let streamed = stream(path, &mut |record| {
            let Row { line, id, digest, value } = row(&record, reader.read(&record).ok()?).ok()?;
            rows.push(Row { line, id, digest, value: keep(value, Some(Written::of(record))) });
            Some(())
        });
        if streamed.is_some() && check_ids(&rows).is_ok() {
            return Ok(rows);
        }
    }
    with_table(path, |Table { title, records, .. }| {
        let mut reader = Reader::new(title);
        collect(records.into_iter().map(|record| row(&record, keep(reader.read(&record)?, None))))
    })
}

fn is_over(path: &Path, bytes: u64) -> bool {
    path.metadata().is_ok_and(|file| file.len() > bytes)
}

/// Gives the table without the records, which `each` takes. `None` if the file must be read whole, if only to say what is wrong.
fn stream(path: &Path, each: Each<'_>) -> Option<Table> {
    let text = || load(path).and_then(decode::owned).ok();
    match Format::of(path).ok()? {
        Format::Csv => csv::stream(text()?, &csv::DELIMITERS, each),
        Format::Tsv => csv::stream(text()?, &['\t'], each),
        Format::JsonLines => json::stream(text()?, each),
        Format::Json | Format::Xlsx => None,
    }
}

/// Gives `read` a table without malformed records.
fn with_table<T>(path: &Path, read: impl FnOnce(Table) -> Result<T, Fault>) -> Result<T, Error> {
    let (mut table, nouns) = open(path)?;
    let first_fault = std::mem::take(&mut table.malformed).into_iter().next();
    first_fault.map_or_else(|| read(table), Err).map_err(|fault| refuse(path, fault.describe(nouns)))
}

fn open(path: &Path) -> Result<(Table, Nouns), Error> {
    let format = Format::of(path)?;
    let nouns = format.nouns();
    let mut records = Vec::new();
    let mut keep = |record| {
        records.push(record);
        Some(())
    };
    if is_over(path, LARGE_FILE)
        && let Some(table) = stream(path, &mut keep)
    {
        return Ok((Table { records, ..table }, nouns));
    }
    drop(records);
    let refuse = |fault: Fault| refuse(path, fault.describe(nouns));
    let text = || load(path).and_then(decode::owned);
    let table = match format {
        Format::Csv => text().and_then(|whole| csv::table(&whole, &csv::DELIMITERS)),
        Format::Tsv => text().and_then(|whole| csv::table(&whole, &['\t'])),
        Format::Json => text().and_then(|whole| json::array(&whole)),
        Format::JsonLines => text().and_then(json::lines),
        #[cfg(feature = "xlsx")]
        Format::Xlsx => load(path).and_then(|bytes| xlsx::table(&bytes)),
        #[cfg(not(feature = "xlsx"))]
        Format::Xlsx => Err(Fault::of_file(
            "workbooks need gradus's `xlsx` feature; add `features = [\"xlsx\"]` in Cargo.toml, or save the sheet as CSV",
        )),
    };
    Ok((table.map_err(refuse)?, nouns))
}

fn load(path: &Path) -> Result<Vec<u8>, Fault> {
    let unreadable =
        |error| Fault::of_file(format!("cannot be read: {error}; check the path and its permissions"));
    let (file, most) = (File::open(path).map_err(unreadable)?, MAX_FILE_GIB << 30);
    let mut bytes = Vec::new();
    // A pipe has no length.
    if file.metadata().map_err(unreadable)?.len() > most
        || file.take(most + 1).read_to_end(&mut bytes).map_err(unreadable)? as u64 > most
    {
        return Err(Fault::of_file(format!("the file is over {MAX_FILE_GIB} GiB; split it")));
    }
    Ok(bytes)
}

fn refuse(path: &Path, message: impl std::fmt::Display) -> Error {
    Error::in_file(ErrorKind::Data, path, message)
}

/// Makes rows of values held in memory. A row's line is its position, from 1.
pub(crate) fn rows_keeping<T: Serialize, U>(
    values: Vec<T>,
    mut keep: impl FnMut(T) -> U,
) -> Result<Vec<Row<U>>, Error> {
    collect((1..).zip(values).map(|(position, value)| row(&json::record_of(&value, position)?, keep(value))))
        .map_err(|fault| Error::new(ErrorKind::Data, fault.describe(Nouns("case", "field"))))
}

fn row<T>(record: &Record, value: T) -> Result<Row<T>, Fault> {
    Ok(Row { line: record.line, id: record.id()?, digest: digest::of(record)?, value })
}

fn collect<T>(rows: impl Iterator<Item = Result<Row<T>, Fault>>) -> Result<Vec<Row<T>>, Fault> {
    let rows: Vec<Row<T>> = rows.collect::<Result<_, _>>()?;
    check_ids(&rows).map(|()| rows)
}

fn check_ids<T>(rows: &[Row<T>]) -> Result<(), Fault> {
    match rows.iter().find(|row| row.id.is_none()) {
        Some(unnamed) if rows.iter().any(|row| row.id.is_some()) => {
            Err(Fault::new(unnamed.line, "this record has no `id`, though others do; give it one"))
        }
        _ => Ok(()),
    }
}
