//! Splits a Parquet file into records, with each value as JSON. A record's line is its row.

use std::fmt::{Debug, Display};
use std::fs::File;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::rc::Rc;

use chrono::DateTime;
use parquet::basic::{LogicalType, TimeUnit};
use parquet::errors::ParquetError;
use parquet::file::reader::{FileReader, SerializedFileReader};
use parquet::record::{Field, Row};
use parquet::schema::types::{Type, TypePtr};
use serde_json::Value;

use super::decode::MAX_FILE_GIB;
use super::fault::{Fault, excerpt};
use super::header::Header;
use super::record::{Cell, Content, Kind, Record, check_size, first_repeated};
use crate::error::panic_message;

/// A few bytes can stand for any number of equal rows.
const MAX_ROWS: u64 = 10_000_000;
/// The row numbers of a pandas frame that was filtered.
const PANDAS_INDEX: &str = "__index_level_0__";

pub(super) fn content(path: &Path) -> Result<Content, Fault> {
    let file = File::open(path)?;
    let reader = attempt(|| SerializedFileReader::new(file))?;
    let schema = reader.metadata().file_metadata().schema_descr().root_schema_ptr();
    if let Some(name) = first_repeated(fields(&schema).iter().map(|column| column.name())) {
        return Err(Fault::of_file(format!(
            "the column `{}` is there twice; rename or remove one",
            excerpt(name)
        )));
    }
    let (mut declared_rows, mut declared_bytes) = (0_u64, 0_u64);
    for group in reader.metadata().row_groups() {
        declared_rows = declared_rows.saturating_add(group.num_rows() as u64);
        declared_bytes = declared_bytes.saturating_add(group.total_byte_size() as u64);
    }
    check_total(declared_rows, declared_bytes)?;
    let (mut rows, mut line, mut total) = (reader.into_iter(), 0, 0);
    Ok(Content::new(Header::default(), move || {
        line += 1;
        let next = || Ok(rows.next().transpose()?.map(|row| record(line, &row, &schema)));
        let Some(record) = attempt(next)? else { return Ok(None) };
        let bytes = record.fields.iter().map(|(_, cell)| cell.source.len()).sum();
        check_size(line, bytes, record.fields.len())?;
        total += bytes as u64;
        check_total(line, total)?;
        Ok(Some(record))
    }))
}

/// The `parquet` crate panics on some damaged files.
fn attempt<T>(read: impl FnOnce() -> Result<T, ParquetError>) -> Result<T, Fault> {
    catch_unwind(AssertUnwindSafe(read)).map_err(|panic| damaged(panic_message(panic)))?.map_err(damaged)
}

fn damaged(cause: impl Display) -> Fault {
    let cause = excerpt(&cause.to_string());
    Fault::of_file(format!("this is not a readable Parquet file ({cause}); download it or write it again"))
}

fn check_total(rows: u64, bytes: u64) -> Result<(), Fault> {
    if rows > MAX_ROWS || bytes > MAX_FILE_GIB << 30 {
        return Err(Fault::of_file(format!(
            "the file holds over {MAX_ROWS} rows or {MAX_FILE_GIB} GiB; split it"
        )));
    }
    Ok(())
}

fn record(line: u64, row: &Row, schema: &Type) -> Record {
    let mut cells = Vec::with_capacity(row.len());
    for (index, (name, field)) in row.get_column_iter().enumerate() {
        if name != PANDAS_INDEX || !matches!(field, Field::Long(_)) {
            let json = json(field, child(Some(schema), index));
            cells.push((Rc::from(name.as_str()), Cell::new(Kind::Json, json)));
        }
    }
    Record::new(line, cells)
}

fn fields(schema: &Type) -> &[TypePtr] {
    if schema.is_group() { schema.get_fields() } else { &[] }
}

fn child(schema: Option<&Type>, index: usize) -> Option<&Type> {
    fields(schema?).get(index).map(|child| &**child)
}

/// `schema` is the field's own, where the file nests lists and maps in the standard way.
fn json(field: &Field, schema: Option<&Type>) -> String {
    let logical = schema.and_then(|schema| schema.get_basic_info().logical_type_ref());
    match (field, logical) {
        (Field::Str(text), _) => quoted(text),
        (Field::Bytes(bytes), Some(LogicalType::Uuid)) if bytes.len() == 16 => {
            let hex: String = bytes.data().iter().map(|byte| format!("{byte:02x}")).collect();
            quoted(&[&hex[..8], &hex[8..12], &hex[12..16], &hex[16..20], &hex[20..]].join("-"))
        }
        // Older writers do not mark text as text. Other bytes are a list of numbers.
        (Field::Bytes(bytes), _) => bytes.as_utf8().map_or_else(|_| format!("{:?}", bytes.data()), quoted),
        (Field::Long(nanos), Some(LogicalType::Timestamp(time))) if time.unit == TimeUnit::NANOS => {
            timestamp(i128::from(*nanos), logical)
        }
        (Field::TimestampMicros(micros), _) => timestamp(i128::from(*micros) * 1_000, logical),
        (Field::TimestampMillis(millis), _) => timestamp(i128::from(*millis) * 1_000_000, logical),
        (Field::Date(_) | Field::TimeMillis(_) | Field::TimeMicros(_), _) => quoted(&field.to_string()),
        (Field::Decimal(_), _) => field.to_string().trim_end_matches('.').to_owned(),
        (Field::Float16(number), _) => float(number.to_f32()),
        (Field::Float(number), _) => float(*number),
        (Field::Double(number), _) => float(*number),
        (Field::Group(row), _) => {
            let members = row.get_column_iter().enumerate();
            object(members.map(|(index, (name, field))| (quoted(name), json(field, child(schema, index)))))
        }
        (Field::ListInternal(list), _) => {
            let items = list.elements().iter().map(|item| json(item, child(child(schema, 0), 0)));
            format!("[{}]", Vec::from_iter(items).join(","))
        }
        (Field::MapInternal(map), _) => object(map.entries().iter().map(|(key, value)| {
            let key = json(key, None);
            (if key.starts_with('"') { key } else { quoted(&key) }, json(value, child(child(schema, 0), 1)))
        })),
        // Null, flags and whole numbers.
        _ => field.to_string(),
    }
}

fn quoted(text: &str) -> String {
    Value::from(text).to_string()
}

fn object(members: impl Iterator<Item = (String, String)>) -> String {
    format!("{{{}}}", Vec::from_iter(members.map(|(key, value)| format!("{key}:{value}"))).join(","))
}

/// `NaN` is a missing value. An infinity is text, so it is refused only by a field that reads it as a number.
fn float(number: impl Debug) -> String {
    match format!("{number:?}").as_str() {
        "NaN" => "null".to_owned(),
        infinity @ ("inf" | "-inf") => quoted(infinity),
        digits => digits.to_owned(),
    }
}

/// In ISO 8601, as in a workbook.
fn timestamp(nanos: i128, logical: Option<&LogicalType>) -> String {
    const IN_A_SECOND: i128 = 1_000_000_000;
    let is_utc = matches!(logical, Some(LogicalType::Timestamp(time)) if time.is_adjusted_to_u_t_c);
    let format = if is_utc { "%Y-%m-%dT%H:%M:%S%.fZ" } else { "%Y-%m-%dT%H:%M:%S%.f" };
    let moment =
        DateTime::from_timestamp(nanos.div_euclid(IN_A_SECOND) as i64, nanos.rem_euclid(IN_A_SECOND) as u32);
    quoted(&moment.map_or_else(|| format!("{nanos} ns"), |moment| moment.format(format).to_string()))
}
