use std::collections::{BTreeMap, HashMap};
use std::fmt::Debug;
use std::path::PathBuf;

use serde::Deserialize;

use super::*;

#[derive(Debug, PartialEq, Deserialize, Serialize)]
struct Case {
    question: String,
    answer: String,
}

#[derive(Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
struct Typed {
    id: String,
    count: u8,
    weight: f32,
    safe: bool,
    tags: Vec<String>,
    extra: BTreeMap<String, u8>,
    reference: Option<String>,
    level: Option<Level>,
}

#[derive(Debug, PartialEq, Deserialize)]
enum Level {
    Easy,
}

pub(super) fn read<T: DeserializeOwned>(path: &Path) -> Result<Vec<Row<T>>, Error> {
    let mut rows = Vec::new();
    read_rows(path, |row, _| rows.push(row)).map(|_| rows)
}

pub(super) fn rows<T: Serialize>(values: Vec<T>) -> Result<Vec<Row<T>>, Error> {
    let mut rows = Vec::new();
    rows_of(values, |row| rows.push(row)).map(|()| rows)
}

pub(super) fn load<T: DeserializeOwned>(
    extension: &str,
    content: impl AsRef<[u8]>,
) -> Result<Vec<Row<T>>, Error> {
    read(&saved(extension, content).1)
}

pub(crate) fn saved(extension: &str, content: impl AsRef<[u8]>) -> (tempfile::TempDir, PathBuf) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("cases").with_extension(extension);
    std::fs::write(&path, content).unwrap();
    (folder, path)
}

#[cfg(feature = "xlsx")]
pub(crate) fn workbook(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("../tests/data/workbooks/{name}.xlsx"))
}

#[track_caller]
pub(super) fn refused<T: DeserializeOwned + Debug>(
    extension: &str,
    content: impl AsRef<[u8]>,
    expected: &str,
) {
    let error = load::<T>(extension, content).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Data);
    assert!(error.to_string().contains(&format!("cases.{extension}: {expected}")), "{error}");
}

fn digest(extension: &str, content: &str) -> String {
    load::<Case>(extension, content).unwrap().remove(0).digest
}

#[test]
fn marks_and_blank_lines_keep_line_numbers_true() {
    let csv = "\u{feff}question,answer,\r\n\r\n\"a\r\nb\",c,\r\n,,\r\n \r\n5\" nail, e ,";
    let rows = load::<Case>("CSV", csv).unwrap();
    let found: Vec<_> = rows.iter().map(|row| (row.line, &*row.value.question, &*row.value.answer)).collect();
    assert_eq!(found, [(3, "a\r\nb", "c"), (7, "5\" nail", " e ")]);

    let rows = load::<Typed>("jsonl", "\u{feff}{}\r\n\r\n {} \n").unwrap();
    assert_eq!(rows.iter().map(|row| row.line).collect::<Vec<_>>(), [1, 3]);
}

#[test]
fn ids_stay_text() {
    let id = |extension, content| load::<Case>(extension, content).unwrap().remove(0).id;
    assert_eq!(id("csv", "id,question,answer\n007,q,a").unwrap(), "007");
    assert_eq!(id("csv", "ID,question,answer\n007,q,a").unwrap(), "007");
    assert_eq!(id("csv", "question,answer\nq,a"), None);
    for digits in ["7", "1.50", "123456789012345678901234567890"] {
        let row = load::<Typed>("jsonl", format!(r#"{{"id": {digits} }}"#)).unwrap().remove(0);
        assert_eq!((row.id.as_deref(), &*row.value.id), (Some(digits), digits));
    }
}

#[test]
fn both_formats_fill_typed_fields() {
    let expected = Typed {
        count: 3,
        weight: 0.5,
        safe: true,
        tags: vec!["a".into(), "b".into()],
        level: Some(Level::Easy),
        ..Typed::default()
    };
    let csv = "count,weight,safe,tags,reference,level\n3,0.5,TRUE,\"[\"\"a\"\", \"\"b\"\"]\",,Easy";
    let json = r#"{"count":3,"weight":0.5,"safe":true,"tags":["a","b"],"reference":null,"level":"Easy"}"#;
    assert_eq!(load::<Typed>("csv", csv).unwrap()[0].value, expected);
    assert_eq!(load::<Typed>("jsonl", json).unwrap()[0].value, expected);
    let retyped = csv.replace("3,", "3.0,").replace("TRUE", "Y").replace("Easy", " easy");
    assert_eq!(load::<Typed>("csv", retyped).unwrap(), load("csv", csv).unwrap());
}

#[test]
fn a_digest_follows_content_alone() {
    let plain = digest("csv", "question,answer\n\"a\nb\",c\n");
    assert_eq!(plain, digest("csv", "answer,question\r\n\r\n\"c\",\"a\r\nb\"\r\n"));
    assert_eq!(plain, digest("jsonl", r#"{"answer": "\u0063", "question": "a\nb"}"#));
    assert_eq!(plain, rows(vec![Case { question: "a\nb".into(), answer: "c".into() }]).unwrap()[0].digest);
    assert_ne!(plain, digest("csv", "question,answer\n\"a\n\",bc\n"));
    assert_ne!(plain, digest("csv", "question,answer\nc,\"a\nb\"\n"));

    let nested = |extra| digest("jsonl", &format!(r#"{{"question":"q","answer":"a","extra":{extra}}}"#));
    assert_eq!(nested(r#"{"a":1,"b":[2]}"#), nested(r#"{ "b": [ 2 ], "a": 1 }"#));
    assert_ne!(nested("[[1],2]"), nested("[[1,2]]"));
}

#[test]
fn values_in_memory_become_rows() {
    let named = rows(vec![HashMap::from([("id", 7)]), HashMap::from([("id", 9)])]).unwrap();
    assert_eq!((named[1].line, named[1].id.as_deref()), (2, Some("9")));
    let bare = rows(vec!["a", "b"]).unwrap();
    assert!(bare[0].id.is_none() && bare[0].digest != bare[1].digest);
    let error = rows(vec![HashMap::from([((1, 2), 3)])]).unwrap_err();
    assert!(error.to_string().starts_with("case 1: cannot be written as JSON"), "{error}");
}

#[test]
fn broken_csv_is_refused_at_its_place() {
    for (rows, expected) in [
        ("q", "line 2, column `answer`: the header has 2 columns and this row has 1"),
        ("q,a,b", "line 2: the header has 2 columns and this row has 3"),
        ("q,\"a\nq,b\n", "line 2, column `answer`: the quote opened here is never closed"),
        ("q,\"a\nq,b\nq,\"c\"", "line 2, column `answer`: the quote opened here runs on to line 4"),
        ("\"Hi\" I said,a", "line 2, column `question`: there is text after the closing quote"),
        ("q, \"a\"", "line 2, column `answer`: there is a space before the opening quote"),
        ("q,a\nquestion,answer", "line 3: this row repeats the header"),
    ] {
        refused::<Case>("csv", format!("question,answer\n{rows}"), expected);
    }
    refused::<Case>("csv", "answer,answer\na,b", "line 1, column `answer`: the header has it twice");
    refused::<Case>("csv", "question,answer,\nq,a,b", "line 2: column 3 holds `b` but has no name");
    refused::<Typed>("csv", "id|count\n1|2", "line 1: the header `id|count` has no commas");
}

#[test]
fn broken_json_lines_are_refused_at_their_place() {
    for (content, expected) in [
        ("{}\n{\"count\": 1", "line 2: EOF while parsing"),
        ("{} {}", "line 1: trailing characters"),
        ("[{}]", "line 1: invalid type: sequence, expected an object"),
        (r#"{"other":1,"other":2}"#, "line 1, field `other`: the record has it twice"),
        (r#"{"extra":{"a":1,"a":2}}"#, "line 1, field `extra`: the key `a` is there twice"),
        (r#"{"weight":1e300}"#, "line 1, field `weight`: cannot read `1e300`"),
        (r#"{"id":null}"#, "line 1, field `id`: invalid type: null"),
        ("{\"id\":1}\n{}", "line 2: this record has no `id`"),
    ] {
        refused::<Typed>("jsonl", content, expected);
    }
    let deep = format!(r#"{{"other":{}{}}}"#, "[".repeat(10_000), "]".repeat(10_000));
    refused::<Typed>("jsonl", deep, "line 1, field `other`: the value is nested over");
}

#[test]
fn a_cell_that_does_not_fit_is_refused() {
    for (column, cell, cause) in [
        ("count", "256", "cannot read `256`; write a whole number from 0 to 255"),
        ("count", "", "the cell is empty"),
        ("weight", "NaN", "cannot read `NaN`"),
        ("safe", "maybe", "cannot read `maybe`; write true or false"),
        ("tags", "a;b", "`a;b` is not valid JSON"),
        ("tags", "[] []", "`[] []` is not valid JSON"),
        ("count", "1.000", "cannot read `1.000`"),
        ("count", "1.5", "cannot read `1.5`"),
        ("level", "Eazy", "`Eazy` is not a known value; did you mean `Easy`?"),
        ("id", " ", "the id is empty"),
    ] {
        let expected = format!("line 2, column `{column}`: {cause}");
        refused::<Typed>("csv", format!("other,{column}\nx,{cell}"), &expected);
    }
}

#[test]
fn a_missing_column_names_the_near_one() {
    let missing = "line 2, column `answer`: it is missing";
    refused::<Case>("csv", "question,anwser\nq,a", &format!("{missing}; did you mean `anwser`?"));
    refused::<Case>("csv", "question,x\nq,a", &format!("{missing}, and the record has `question` and `x`"));
}

#[test]
fn a_misspelt_optional_column_is_not_read_as_absent() {
    for name in ["Reference?", "refrence", "references", "referecne"] {
        let expected = format!("line 2, column `{name}`: `reference` is missing");
        refused::<Typed>("csv", format!("{name}\nx"), &expected);
    }
    assert_eq!(load::<Typed>("csv", "reference2\nx").unwrap()[0].value, Typed::default());
}

#[test]
fn doubtful_encodings_and_formats_are_refused() {
    refused::<Case>("csv", b"question,answer\r\ncaf\xE9 \xC3\xA9,a", "line 2: character 4 is not UTF-8");
    refused::<Case>("csv", b"\xFF\xFEq\0u", "line 1: character 2 is not UTF-16");
    refused::<Case>("csv", b"\xFF\xFEq\0\0\xD8", "line 1: character 2 is not UTF-16");
    refused::<Case>("csv", b"q\0,\0", "line 1: character 2 is a zero byte");
    refused::<Case>("txt", "question,answer", "unknown format");
}

#[test]
fn any_text_arrives_unaltered_and_any_damage_is_survived() {
    const PIECES: [&str; 12] = ["\"", ",", "\n", "\r", " ", "é", "007", "\\", "\u{feff}", "\t", "{", "null"];
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..200 {
        let mut text = || (0..random.usize(..8)).map(|_| PIECES[random.usize(..PIECES.len())]).collect();
        let case = Case { question: text(), answer: text() };
        let quote = |text: &str| format!("\"{}\"", text.replace('"', "\"\""));
        let csv = format!("id,question,answer\n1,{},{}", quote(&case.question), quote(&case.answer));
        for (extension, content) in [("csv", csv), ("jsonl", serde_json::to_string(&case).unwrap())] {
            assert_eq!(load::<Case>(extension, &content).unwrap()[0].value, case);
            let mut damaged = content.into_bytes();
            damaged.remove(random.usize(..damaged.len()));
            if let Err(error) = load::<Case>(extension, damaged) {
                assert!(error.to_string().contains(": line "), "{error}");
            }
        }
    }
}
