//! Reads answers that were submitted in a file.

use std::collections::HashMap;
use std::path::Path;

use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::fault::{Fault, excerpt};
use super::fields::Reader;
use super::file::{Format, refuse, with_table};
use super::record::Record;
use super::shape::Shape;
use crate::Error;
use crate::names::same_name;

#[derive(Deserialize)]
#[serde(bound = "O: DeserializeOwned")]
struct Single<O> {
    // Otherwise serde would let an `Option` do without the column.
    #[serde(deserialize_with = "O::deserialize")]
    answer: O,
}

#[derive(Debug)]
pub(crate) struct Answers<O> {
    /// One for each case, in their order.
    pub values: Vec<O>,
    pub warnings: Vec<String>,
}

/// A struct is read from a record's fields, and anything else from its `answer`. The error lists every unknown id,
/// duplicate, missing case and malformed record.
pub(crate) fn read_answers<O: DeserializeOwned>(path: &Path, case_ids: &[&str]) -> Result<Answers<O>, Error> {
    match Shape::of::<O>() {
        Shape::Single => matched(path, case_ids, |Single { answer }| answer),
        Shape::Struct(_) | Shape::Open => matched(path, case_ids, |answer| answer),
    }
}

fn matched<R: DeserializeOwned, O>(
    path: &Path,
    case_ids: &[&str],
    answer_of: fn(R) -> O,
) -> Result<Answers<O>, Error> {
    let positions: HashMap<&str, usize> = case_ids.iter().copied().zip(0..).collect();
    // A struct that denies unknown fields need not declare the id.
    let hides_id =
        matches!(Shape::of::<R>(), Shape::Struct(names) if !names.iter().any(|name| same_name(name, "id")));
    let mut lines: Vec<Option<u64>> = vec![None; case_ids.len()];
    let mut answers: Vec<Option<O>> = case_ids.iter().map(|_| None).collect();
    let mut faults = Vec::new();
    let (is_whole, warnings) = with_table(path, |table| {
        let mut reader = Reader::<R>::new(table.header.title.clone());
        for record in table {
            let mut record = match record {
                Ok(record) => record,
                Err(fault) if fault.is_fatal => {
                    faults.push(fault);
                    return Ok(false);
                }
                Err(fault) => {
                    faults.push(fault);
                    continue;
                }
            };
            let position = claim(&record, &positions, &mut lines);
            if hides_id && record.fields.len() > 1 {
                record.fields.retain(|(name, _)| !same_name(name, "id"));
            }
            match (position, reader.read(&record)) {
                (Ok(position), Ok(answer)) => answers[position] = Some(answer_of(answer)),
                (position, answer) => faults.extend(position.err().into_iter().chain(answer.err())),
            }
        }
        Ok(true)
    })?;
    let nouns = Format::of(path)?.nouns();
    let mut offences: Vec<String> = faults.iter().map(|fault| fault.describe(nouns)).collect();
    offences.dedup();
    for (id, _) in case_ids.iter().zip(&lines).filter(|(_, line)| is_whole && line.is_none()) {
        offences.push(format!("the case `{}` has no readable record; add one", excerpt(id)));
    }
    match offences.len() {
        0 => Ok(Answers { values: answers.into_iter().flatten().collect(), warnings }),
        1 => Err(refuse(path, &offences[0])),
        count => Err(refuse(path, format!("the answers have {count} faults:\n  {}", offences.join("\n  ")))),
    }
}

/// The position of the record's case, which no earlier record may have. `lines` has each case's record so far.
fn claim(
    record: &Record,
    positions: &HashMap<&str, usize>,
    lines: &mut [Option<u64>],
) -> Result<usize, Fault> {
    let id = record.id()?;
    let id =
        id.ok_or_else(|| Fault::new(record.line, "this record has no `id`; give it the id of its case"))?;
    let refuse = |message: &str| Fault::new(record.line, format!("the id `{}` {message}", excerpt(&id)));
    let position = positions.get(id.as_str());
    let &position = position.ok_or_else(|| refuse("is not a case's; correct it, or remove the record"))?;
    if let Some(first) = lines[position] {
        return Err(refuse(&format!("is also on line {first}; keep one of them")));
    }
    lines[position] = Some(record.line);
    Ok(position)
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
        read_answers(&saved(extension, content).1, ids).map(|answers| answers.values)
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
