//! Reads answers that were submitted in a file.

use std::collections::HashMap;
use std::path::Path;

use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::fault::{Fault, Nouns, excerpt};
use super::fields::Reader;
use super::record::Record;
use super::shape::Shape;
use super::{open, refuse};
use crate::Error;
use crate::names::same_name;

#[derive(Deserialize)]
#[serde(bound = "O: DeserializeOwned")]
struct Single<O> {
    // Otherwise serde would let an `Option` do without the column.
    #[serde(deserialize_with = "O::deserialize")]
    answer: O,
}

/// One answer for each of `case_ids`, in their order. A struct is read from a record's fields, and anything
/// else from its `answer`. The error lists every unknown id, duplicate, missing case and malformed record.
pub(crate) fn read_answers<O: DeserializeOwned>(path: &Path, case_ids: &[&str]) -> Result<Vec<O>, Error> {
    match Shape::of::<O>() {
        Shape::Single => Ok(matched(path, case_ids)?.into_iter().map(|Single { answer }| answer).collect()),
        Shape::Struct(_) | Shape::Open => matched(path, case_ids),
    }
}

fn matched<O: DeserializeOwned>(path: &Path, case_ids: &[&str]) -> Result<Vec<O>, Error> {
    let (table, nouns @ Nouns(line_noun, _)) = open(path)?;
    let positions: HashMap<&str, usize> = case_ids.iter().copied().zip(0..).collect();
    // A struct that denies unknown fields need not declare the id.
    let hides_id =
        matches!(Shape::of::<O>(), Shape::Struct(names) if !names.iter().any(|name| same_name(name, "id")));
    let mut reader = Reader::<O>::new(table.title);
    let mut faults = table.malformed;
    let mut lines: Vec<Option<u64>> = vec![None; case_ids.len()];
    let mut answers: Vec<Option<O>> = case_ids.iter().map(|_| None).collect();
    for mut record in table.records {
        let position = id(&record).and_then(|id| {
            let refuse =
                |message: &str| Fault::new(record.line, format!("the id `{}` {message}", excerpt(&id)));
            let &position = positions
                .get(id.as_str())
                .ok_or_else(|| refuse("is not a case's; correct it, or remove the record"))?;
            match lines[position] {
                Some(first) => Err(refuse(&format!("is also on {line_noun} {first}; keep one of them"))),
                None => {
                    lines[position] = Some(record.line);
                    Ok(position)
                }
            }
        });
        if hides_id && record.fields.len() > 1 {
            record.fields.retain(|(name, _)| !same_name(name, "id"));
        }
        match (position, reader.read(&record)) {
            (Ok(position), Ok(answer)) => answers[position] = Some(answer),
            (position, answer) => faults.extend(position.err().into_iter().chain(answer.err())),
        }
    }
    faults.sort_by_key(|fault| fault.line);
    let mut offences: Vec<String> = faults.iter().map(|fault| fault.describe(nouns)).collect();
    offences.dedup();
    let unanswered = case_ids.iter().zip(&lines).filter(|(_, line)| line.is_none());
    offences.extend(
        unanswered.map(|(id, _)| format!("the case `{}` has no readable record; add one", excerpt(id))),
    );
    match offences.len() {
        0 => Ok(answers.into_iter().flatten().collect()),
        1 => Err(refuse(path, &offences[0])),
        count => Err(refuse(path, format!("the answers have {count} faults:\n  {}", offences.join("\n  ")))),
    }
}

fn id(record: &Record) -> Result<String, Fault> {
    record.id()?.ok_or_else(|| Fault::new(record.line, "this record has no `id`; give it the id of its case"))
}

#[cfg(test)]
mod tests {
    use super::super::tests::saved;
    use super::*;

    #[derive(Debug, PartialEq, Deserialize)]
    #[serde(deny_unknown_fields)]
    struct Cited {
        answer: String,
        source_count: u8,
    }

    fn answers<O: DeserializeOwned>(extension: &str, content: &str, ids: &[&str]) -> Result<Vec<O>, Error> {
        read_answers(&saved(extension, content).1, ids)
    }

    fn offences(error: &Error) -> Vec<String> {
        error
            .to_string()
            .lines()
            .skip(1)
            .map(|line| line.trim().split(';').next().unwrap().to_owned())
            .collect()
    }

    #[test]
    fn answers_come_in_the_order_of_the_cases() {
        let csv = "Run 4;;\r\nID;Answer;Source Count\r\n7; b ;2\r\n\r\n007;1.234;1\r\n";
        assert_eq!(answers::<String>("csv", csv, &["007", "7"]).unwrap(), ["1.234", " b "]);
        let cited = answers::<Cited>("csv", csv, &["007", "7"]).unwrap();
        assert_eq!(cited[1], Cited { answer: " b ".into(), source_count: 2 });
        let json = r#"[{"id": 2, "answer": ["x"]}, {"id": "1", "answer": []}]"#;
        assert_eq!(answers::<Vec<String>>("json", json, &["1", "2"]).unwrap(), [vec![], vec!["x"]]);
    }

    #[test]
    fn every_offender_in_json_lines_is_listed() {
        let lines = [
            r#"{"id": "a", "answer": "fine"}"#,
            r#"{"id": "z", "answer": "unknown"}"#,
            r#"{"id": "a", "answer": "again"}"#,
            r#"{"id": "b", "answer": "#,
            r#"{"id": "c", "answer": null}"#,
            r#"{"answer": "whose?"}"#,
            r#"{"id": "a", "reply": "a third"}"#,
        ];
        let error = answers::<String>("jsonl", &lines.join("\n"), &["a", "b", "c", "d"]).unwrap_err();
        let expected = [
            "line 2: the id `z` is not a case's",
            "line 3: the id `a` is also on line 1",
            "line 4: EOF while parsing a value at byte 22",
            "line 5, field `answer`: invalid type: null, expected a string",
            "line 6: this record has no `id`",
            "line 7: the id `a` is also on line 1",
            "line 7, field `answer`: it is missing, and the record has `reply`",
            "the case `b` has no readable record",
            "the case `d` has no readable record",
        ];
        assert_eq!(offences(&error), expected);
    }

    #[test]
    fn every_offender_in_csv_is_listed() {
        let csv = "id,answer,source_count\na,\"Hi\" I said,1\nb,one, two,1\nc,x,many\n4,x,1\nd,x,1";
        let error = answers::<Cited>("csv", csv, &["a", "b", "c", "d", "04"]).unwrap_err();
        let expected = [
            "line 2, column `answer`: there is text after the closing quote",
            "line 3: the header has 3 columns and this row has 4",
            "line 4, column `source_count`: cannot read `many`",
            "line 5: the id `4` is not a case's",
            "the case `a` has no readable record",
            "the case `b` has no readable record",
            "the case `04` has no readable record",
        ];
        assert_eq!(offences(&error), expected);
    }

    #[test]
    fn nothing_stands_in_for_an_answer() {
        let error = answers::<String>("jsonl", "", &["a"]).unwrap_err();
        assert!(error.to_string().ends_with("the case `a` has no readable record; add one"), "{error}");
        let error = answers::<Option<String>>("csv", "id,reply\na,x", &["a"]).unwrap_err();
        assert!(error.to_string().contains("line 2, column `answer`: it is missing"), "{error}");
    }
}
