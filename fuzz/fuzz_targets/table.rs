//! The table reader. An input is a byte that picks the format, and then the file.

#![no_main]

#[path = "../../runtime/src/error.rs"]
mod error;
#[path = "../../runtime/src/files.rs"]
mod files;
#[path = "../../runtime/src/hash.rs"]
mod hash;
#[path = "../../runtime/src/names.rs"]
mod names;
#[path = "../../runtime/src/printable.rs"]
mod printable;
#[path = "../../runtime/src/table/mod.rs"]
mod table;

use std::collections::BTreeMap;
use std::io::{Cursor, Read, Write};
use std::sync::LazyLock;

use error::{Error, ErrorKind};
use serde::Deserialize;
use table::Sheet;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipArchive, ZipWriter};

static FOLDER: LazyLock<tempfile::TempDir> = LazyLock::new(|| tempfile::tempdir().unwrap());

/// Every part of a real workbook but its sheet. Mutating a whole archive would only break its checksums.
static WORKBOOK: LazyLock<Vec<u8>> = LazyLock::new(|| {
    let mut old =
        ZipArchive::new(Cursor::new(include_bytes!("../../tests/data/workbooks/values.xlsx"))).unwrap();
    let mut new = ZipWriter::new(Cursor::new(Vec::new()));
    for name in ["_rels/.rels", "xl/workbook.xml", "xl/_rels/workbook.xml.rels", "xl/styles.xml"] {
        let mut text = String::new();
        old.by_name(name).unwrap().read_to_string(&mut text).unwrap();
        add(&mut new, name, text.replace("fullCalcOnLoad=\"1\"", "").as_bytes());
    }
    new.finish().unwrap().into_inner()
});

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
struct Case {
    answer: String,
    count: i32,
    weight: f64,
    safe: Option<bool>,
    tags: Vec<String>,
    level: Option<Level>,
}

#[derive(Debug, Deserialize)]
enum Level {
    Easy,
    Hard(u8),
}

#[derive(Deserialize)]
struct Flattened {
    answer: Option<String>,
    #[serde(flatten)]
    rest: BTreeMap<String, serde_json::Value>,
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Some((choice, content)) = bytes.split_first() else { return };
    let extension = ["csv", "tsv", "json", "jsonl", "xlsx", "yaml"][usize::from(choice.wrapping_sub(b'0')) % 6];
    let path = FOLDER.path().join("table").with_extension(extension);
    std::fs::write(&path, if extension == "xlsx" { workbook(content) } else { content.to_vec() }).unwrap();

    let Some(sheet) = explained(Sheet::open(&path)) else { return };
    let lines: Vec<u64> = sheet.rows().map(|row| row.line).collect();
    assert!(lines.is_sorted() && !lines.contains(&0), "the lines are {lines:?}");
    let mut rows = Vec::new();
    if explained(table::read_rows::<Case>(&path, |row, _| rows.push(row))).is_some() {
        assert_eq!(Vec::from_iter(rows.iter().map(|row| row.line)), lines, "a record was lost");
        assert!(rows.iter().all(|row| row.value.weight.is_finite()), "{rows:?}");
        if let (Ok(text), "csv" | "tsv") = (str::from_utf8(content), extension) {
            for answer in rows.iter().map(|row| &row.value.answer) {
                assert!(
                    text.contains(answer) || text.contains(&answer.replace('"', "\"\"")),
                    "{answer:?} was altered"
                );
            }
        }
    }
    explained(table::read_rows::<Flattened>(&path, |_, _| {}));
    explained(table::read_text(&path, |_, _| {}));
    if let Some(answers) = explained(table::read_answers::<String>(&path, &["a", "007"])) {
        assert_eq!((answers.values.len(), lines.len()), (2, 2), "an offender was let through");
    }
    if sheet.columns.len() > 1 && explained(sheet.write()).is_some() {
        assert_eq!(cells(&Sheet::open(&path).unwrap()), cells(&sheet), "rewriting changed a cell");
    }
});

/// An error must name the file, and hold nothing that a terminal would obey.
fn explained<T>(result: Result<T, Error>) -> Option<T> {
    let check = |error: &Error| {
        let message = error.to_string();
        assert!(
            error.kind() == ErrorKind::Data && message.starts_with(FOLDER.path().to_str().unwrap()),
            "{error}"
        );
        assert!(!message.contains(|char: char| char.is_control() && char != '\n'), "{message:?}");
    };
    result.inspect_err(check).ok()
}

fn cells(sheet: &Sheet) -> Vec<Vec<&str>> {
    sheet.rows().map(|row| sheet.columns.iter().map(|column| row.cell(column)).collect()).collect()
}

fn workbook(sheet: &[u8]) -> Vec<u8> {
    let mut zip = ZipWriter::new_append(Cursor::new(WORKBOOK.clone())).unwrap();
    add(&mut zip, "xl/worksheets/sheet1.xml", &[b"<worksheet><sheetData>", sheet, b"</worksheet>"].concat());
    zip.finish().unwrap().into_inner()
}

fn add(zip: &mut ZipWriter<Cursor<Vec<u8>>>, name: &str, content: &[u8]) {
    zip.start_file(name, SimpleFileOptions::default().compression_method(CompressionMethod::Stored)).unwrap();
    zip.write_all(content).unwrap();
}
