//! Splits JSON Lines into records, and walks JSON without losing a digit or a repeated key.

use std::fmt;

use serde::de::{MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::value::RawValue;

use super::fault::{Fault, excerpt};
use super::record::{Cell, Record, first_repeated};

const MAX_DEPTH: usize = 100;

pub(super) fn records(text: &str) -> Result<Vec<Record>, Fault> {
    let lines = text.lines().flat_map(|line| line.split('\r'));
    (1..)
        .zip(lines)
        .filter(|(_, json)| !json.trim().is_empty())
        .map(|(line, json)| record(line, json))
        .collect()
}

/// The record that `value` would be in a file. Anything but a struct or a map is one field without a name.
pub(super) fn record_of(value: &impl Serialize, line: u64) -> Result<Record, Fault> {
    let json = serde_json::to_string(value).map_err(|error| {
        Fault::new(line, format!("cannot be written as JSON: {error}; change how its type is serialized"))
    })?;
    if json.starts_with('{') {
        record(line, &json)
    } else {
        Ok(Record { line, fields: vec![("".into(), Cell::Json(json))] })
    }
}

fn record(line: u64, json: &str) -> Result<Record, Fault> {
    let Members(members) = serde_json::from_str(json).map_err(|error| {
        let cause = format!("{} at byte {}", cause(&error), error.column().max(1));
        Fault::new(line, format!("{cause}; write one whole JSON object on each line"))
    })?;
    let fields = members.into_iter().map(|(key, value)| (key.into(), Cell::Json(value.get().to_owned())));
    let record = Record { line, fields: fields.collect() };
    match first_repeated(record.names()) {
        Some(key) => Err(Fault::in_field(line, key, "the record has it twice; remove one")),
        None => Ok(record),
    }
}

/// An error without its position, which counts from the start of a value and not of the file.
pub(super) fn cause(error: &serde_json::Error) -> String {
    let message = error.to_string();
    let position = format!(" at line {} column {}", error.line(), error.column());
    message.strip_suffix(&position).unwrap_or(&message).to_owned()
}

/// A JSON value with its keys sorted and its spacing and escapes gone.
pub(super) enum Tree<'a> {
    Text(String),
    /// A number, `true`, `false` or `null`.
    Literal(&'a str),
    List(Vec<Tree<'a>>),
    Object(Vec<(String, Tree<'a>)>),
}

impl<'a> Tree<'a> {
    /// Refuses a repeated key, of which a map would silently keep the last.
    pub(super) fn parse(json: &'a str) -> Result<Self, String> {
        Self::nested(parse(json)?, 0)
    }

    fn nested(value: &'a RawValue, depth: usize) -> Result<Self, String> {
        if depth > MAX_DEPTH {
            return Err(format!("the value is nested over {MAX_DEPTH} deep; flatten it"));
        }
        let json = value.get();
        let child = |value| Self::nested(value, depth + 1);
        match json.as_bytes().first() {
            Some(b'"') => parse(json).map(Self::Text),
            Some(b'[') => {
                parse::<Vec<_>>(json)?.into_iter().map(child).collect::<Result<_, _>>().map(Self::List)
            }
            Some(b'{') => {
                let Members(mut members) = parse(json)?;
                if let Some(key) = first_repeated(members.iter().map(|(key, _)| key.as_str())) {
                    return Err(format!("the key `{}` is there twice; remove one", excerpt(key)));
                }
                members.sort_by(|left, right| left.0.cmp(&right.0));
                let members = members.into_iter().map(|(key, value)| Ok((key, child(value)?)));
                members.collect::<Result<_, _>>().map(Self::Object)
            }
            _ => Ok(Self::Literal(json)),
        }
    }
}

fn parse<'a, T: Deserialize<'a>>(json: &'a str) -> Result<T, String> {
    serde_json::from_str(json).map_err(|error| {
        let fix = r#"write it as JSON, such as ["a", "b"] for a list or [] for an empty one"#;
        format!("`{}` is not valid JSON ({}); {fix}", excerpt(json), cause(&error))
    })
}

/// An object's members, in order, repeats included.
struct Members<'a>(Vec<(String, &'a RawValue)>);

impl<'de> Deserialize<'de> for Members<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Members(Vec::new()))
    }
}

impl<'de> Visitor<'de> for Members<'de> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some(member) = map.next_entry()? {
            self.0.push(member);
        }
        Ok(self)
    }
}
