//! A user's file, open for reading: its records one at a time, whatever its format and size.

use std::iter::Peekable;
use std::path::Path;

use encoding_rs::UTF_8;

use super::decode::{self, Text};
use super::doubts::{self, Doubts};
use super::fault::{Fault, Nouns};
use super::header::Header;
use super::record::{Content, Record, Records};
use super::{csv, json};
use crate::{Error, ErrorKind};

#[derive(Clone, Copy)]
pub(super) enum Format {
    Csv,
    Tsv,
    Json,
    JsonLines,
    Xlsx,
    Yaml,
    Parquet,
}

impl Format {
    pub fn of(path: &Path) -> Result<Self, Error> {
        match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
            Some("csv") => Ok(Self::Csv),
            Some("tsv") => Ok(Self::Tsv),
            Some("json") => Ok(Self::Json),
            Some("jsonl" | "ndjson") => Ok(Self::JsonLines),
            Some("xlsx") => Ok(Self::Xlsx),
            Some("yaml" | "yml") => Ok(Self::Yaml),
            Some("parquet") => Ok(Self::Parquet),
            _ => {
                let formats = "`.csv`, `.tsv`, `.json`, `.jsonl`, `.xlsx`, `.yaml` or `.parquet`";
                Err(refuse(path, format!("unknown format; save it as {formats}")))
            }
        }
    }

    pub fn nouns(self) -> Nouns {
        match self {
            Self::Csv | Self::Tsv | Self::Xlsx | Self::Parquet => Nouns("line", "column"),
            Self::Json | Self::JsonLines | Self::Yaml => Nouns("line", "field"),
        }
    }
}

pub(super) fn refuse(path: &Path, message: impl std::fmt::Display) -> Error {
    Error::in_file(ErrorKind::Data, path, message)
}

/// Gives what `read` makes of the file, and the warnings for its user.
pub(super) fn with_table<T>(
    path: &Path,
    read: impl FnOnce(&mut Table) -> Result<T, Fault>,
) -> Result<(T, Vec<String>), Error> {
    let format = Format::of(path)?;
    let refuse = |fault: Fault| refuse(path, fault.describe(format.nouns()));
    let mut table = Table::open(path, format).map_err(refuse)?;
    let value = read(&mut table).map_err(refuse)?;
    Ok((value, table.doubts.into_warnings().map(|doubt| refuse(doubt).to_string()).collect()))
}

/// It iterates over the records. One that is malformed is a fault, and the rest follow unless that is fatal.
pub(super) struct Table {
    pub header: Header,
    records: Peekable<Records>,
    /// If not, a row of totals is only ever a warning.
    pub refuses_totals: bool,
    doubts: Doubts,
}

impl Table {
    fn open(path: &Path, format: Format) -> Result<Self, Fault> {
        let mut encoding = UTF_8;
        let mut text = || Text::new(decode::open(path)?).inspect(|text| encoding = text.encoding);
        let Content { header, records } = match format {
            Format::Csv => csv::content(text()?, &csv::DELIMITERS)?,
            Format::Tsv => csv::content(text()?, &['\t'])?,
            Format::Json => json::document(text()?, json::Syntax::Document)?,
            Format::JsonLines => json::lines(text()?),
            #[cfg(feature = "xlsx")]
            Format::Xlsx => super::xlsx::content(decode::open(path)?)?,
            #[cfg(not(feature = "xlsx"))]
            Format::Xlsx => return Err(lacks_feature("workbooks", "xlsx")),
            #[cfg(feature = "yaml")]
            Format::Yaml => super::yaml::content(text()?)?,
            #[cfg(not(feature = "yaml"))]
            Format::Yaml => return Err(lacks_feature("YAML files", "yaml")),
            #[cfg(feature = "parquet")]
            Format::Parquet => super::parquet::content(path)?,
            #[cfg(not(feature = "parquet"))]
            Format::Parquet => return Err(lacks_feature("Parquet files", "parquet")),
        };
        let mut records = records.peekable();
        // A title with one row under it may be a header and its only record.
        if let (Some(title), None) = (&header.title, records.peek()) {
            return Err(title.doubt());
        }
        let mut doubts = Doubts::default();
        // Every Unicode encoding has UTF-8 for its output.
        doubts.legacy = Some(encoding).filter(|encoding| encoding.output_encoding() != UTF_8);
        Ok(Self { header, records, refuses_totals: true, doubts })
    }
}

impl Iterator for Table {
    type Item = Result<Record, Fault>;

    fn next(&mut self) -> Option<Self::Item> {
        Some(self.records.next()?.and_then(|mut record| {
            self.doubts.note(&mut record);
            if !self.header.names.is_empty() && self.records.peek().is_none() {
                match doubts::total(&record) {
                    Some(total) if total.is_fatal && self.refuses_totals => return Err(total),
                    total => self.doubts.total = total,
                }
            }
            Ok(record)
        }))
    }
}

#[cfg(not(all(feature = "xlsx", feature = "yaml", feature = "parquet")))]
fn lacks_feature(files: &str, feature: &str) -> Fault {
    let fix = format!("add `features = [\"{feature}\"]` in Cargo.toml, or save the table as CSV");
    Fault::of_file(format!("{files} need gradus's `{feature}` feature; {fix}"))
}
