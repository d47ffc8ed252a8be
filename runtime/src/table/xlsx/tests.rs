//! The workbooks are written by `tests/data/workbooks/make.py`.

use std::io::{Read, Write};

use serde::Deserialize;
use zip::write::SimpleFileOptions;
use zip::{ZipArchive, ZipWriter};

use super::*;
use crate::table::saved_tests::{Case, content};
use crate::table::tests::{load, read, refused, saved, workbook};
use crate::table::{Sheet, read_answers, read_text};

#[derive(Debug, Deserialize)]
struct Answer {
    answer: String,
}

fn bytes(name: &str) -> Vec<u8> {
    std::fs::read(workbook(name)).unwrap()
}

/// A workbook with one text replaced by another in each part.
fn edited(name: &str, edits: &[(&str, &str)]) -> Vec<u8> {
    let mut old = ZipArchive::new(Cursor::new(bytes(name))).unwrap();
    let mut new = ZipWriter::new(Cursor::new(Vec::new()));
    for index in 0..old.len() {
        let (mut part, mut text) = (old.by_index(index).unwrap(), String::new());
        part.read_to_string(&mut text).unwrap();
        let stored = SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored);
        new.start_file(part.name().unwrap(), stored).unwrap();
        new.write_all(edits.iter().fold(text, |text, (from, to)| text.replace(from, to)).as_bytes()).unwrap();
    }
    new.finish().unwrap().into_inner()
}

#[test]
fn a_workbook_gives_the_same_cases_and_digests_as_clean_csv() {
    let csv = "id,gold_answer,weight,safe,contexts\n\
        007,\" Café <b> & \"\"€\"\"\nsecond line \",1.234,true,\"[\"\"a\"\"]\"\n\
        008,42,0.5,false,[]\n\
        9,,1234.5,true,[]";
    let rows = read::<Case>(&workbook("cases")).unwrap();
    assert_eq!(rows.iter().map(|row| row.line).collect::<Vec<_>>(), [4, 5, 7]);
    assert_eq!(content(rows), content(load("csv", csv).unwrap()));
}

#[test]
fn numbers_and_dates_become_their_plain_text() {
    let texts = |name| read::<Answer>(&workbook(name)).unwrap().into_iter().map(|row| row.value.answer);
    let numbers = ["7", "0.1", "-0.00000025", "123456789012345", "1.50", "-007", "FALSE"];
    let dates = ["2024-02-29", "2024-03-01T13:30:05", "09:05:00", "26:03:00"];
    assert_eq!(Vec::from_iter(texts("values")), [&numbers[..], &dates].concat());
    assert_eq!(Vec::from_iter(texts("dates-from-1904")), ["2024-02-29"]);
}

#[test]
fn ratings_take_the_value_of_a_formatted_number() {
    let mut fits = Vec::new();
    read_text(&workbook("marks"), |_, fields| fits.push(fields[2].1.clone())).unwrap();
    assert_eq!(fits, ["0.5", "0.25", "0"]);
}

#[test]
fn every_cell_in_doubt_is_refused() {
    let error =
        read_answers::<String>(&workbook("faults"), &["percent", "shortened"]).unwrap_err().to_string();
    let expected = [
        "line 2, column `answer`: the cell holds the error `#DIV/0!`",
        "line 3, column `answer`: the formula has not been calculated",
        "line 4, column `answer`: the number `0.5` is shown in a format",
        "line 5, column `id`: the number `12345678901234570` has more digits than a spreadsheet keeps",
        "line 6: column 3 holds `see me` but has no name",
        "line 7, column `answer`: the number `1.256` is shown in a format",
    ];
    assert_eq!(error.lines().count(), 1 + expected.len(), "{error}");
    for (line, expected) in error.lines().skip(1).zip(expected) {
        assert!(line.trim().starts_with(expected), "{error}");
    }
}

#[test]
fn a_formula_is_read_only_once_it_has_been_calculated() {
    refused::<Answer>("xlsx", bytes("zero-for-formula"), "line 2, column `answer`: the formula has not been");
    let calculated = edited("zero-for-formula", &[(" fullCalcOnLoad=\"1\"", ""), ("</f><v>0", "</f><v>2")]);
    assert_eq!(load::<Answer>("xlsx", calculated).unwrap()[0].value.answer, "2");
    let empty = edited("zero-for-formula", &[(" fullCalcOnLoad=\"1\"", ""), ("</f><v>0</v>", "</f>")]);
    refused::<Answer>("xlsx", empty, "line 2, column `answer`: the formula has not been");
}

#[test]
fn merged_cells_and_a_second_sheet_are_refused() {
    refused::<Answer>("xlsx", bytes("merged"), "line 2, column `answer`: the cell is merged with others");
    refused::<Answer>("xlsx", bytes("two-sheets"), "the sheets `Sheet` and `Old` all hold something");
}

#[test]
fn what_is_no_workbook_is_refused() {
    refused::<Answer>("xlsx", "id,answer\na,b", "this is not a readable workbook");
    refused::<Answer>(
        "xlsx",
        b"\xD0\xCF\x11\xE0\xA1\xB1\x1A\xE1",
        "this is an old `.xls` workbook, or has a password",
    );
    let (whole, mut random) = (bytes("dates-from-1904"), fastrand::Rng::with_seed(3));
    for _ in 0..100 {
        let mut damaged = whole.clone();
        damaged[random.usize(..whole.len())] ^= 1 << random.u8(..8);
        if let Ok(rows) = load::<Answer>("xlsx", damaged) {
            assert_eq!(Vec::from_iter(rows.iter().map(|row| &row.value.answer)), ["2024-02-29"]);
        }
    }
}

#[test]
fn a_small_file_cannot_fill_memory() {
    let with_size = |size: u32| {
        let mut zip = bytes("merged");
        let entry = zip.windows(4).position(|bytes| bytes == b"PK\x01\x02").unwrap();
        zip[entry + 24..entry + 28].copy_from_slice(&size.to_le_bytes());
        zip
    };
    refused::<Answer>("xlsx", with_size(600 << 20), "the workbook unpacks to over 512 MiB");
    refused::<Answer>("xlsx", with_size(1), "this is not a readable workbook");

    let with_rows = |cell: &str| format!("{}</sheetData>", format!("<row>{cell}</row>").repeat(1100));
    let long = format!("<t>{}</t>", "x".repeat(1 << 19));
    let shared = [("<t>id</t>", &*long), ("</sheetData>", &with_rows("<c t=\"s\"><v>0</v></c>"))];
    refused::<Answer>("xlsx", edited("zero-for-formula", &shared), "the workbook unpacks to over 512 MiB");
    let wide = [("r=\"B1\"", "r=\"NTP1\""), ("</sheetData>", &with_rows("<c><v>1</v></c>"))];
    refused::<Answer>("xlsx", edited("zero-for-formula", &wide), "the sheet has over 10000000 cells");
}

#[test]
fn a_workbook_is_never_overwritten() {
    let (_folder, path) = saved("xlsx", bytes("marks"));
    let error = Sheet::open(&path).unwrap().write().unwrap_err();
    assert!(error.to_string().contains("does not write them; draw into a `.csv`"), "{error}");
    assert_eq!(std::fs::read(path).unwrap(), bytes("marks"));
}
