//! Splits JSON and JSON Lines into records, and walks JSON without losing a digit or a repeated key.

use std::collections::HashSet;
use std::fmt;
use std::rc::Rc;

use serde::de::{MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::value::RawValue;

use super::decode::line_breaks;
use super::dwindling::Dwindling;
use super::fault::{Fault, excerpt};
use super::record::{Cell, Each, Kind, MAX_FIELDS, Record, Table, check_size, first_repeated};

const MAX_DEPTH: usize = 100;

const ONE_ON_EACH_LINE: &str = "write one whole JSON object on each line";
const ONE_ARRAY: &str = "write one array of objects, or name a file with an object on each line `.jsonl`";

pub(super) fn lines(text: String) -> Result<Table, Fault> {
    table(records(numbered(text), ONE_ON_EACH_LINE))
}

/// Hands on each record as it is read. `None` for a file with a fault, which [`lines`] then explains.
pub(super) fn stream(text: String, each: Each<'_>) -> Option<Table> {
    records(numbered(text), ONE_ON_EACH_LINE).try_for_each(|record| each(record.ok()?.ok()?))?;
    Some(Table::default())
}

fn numbered(text: String) -> impl Iterator<Item = (u64, String)> {
    (1..).zip(Dwindling::new(text).into_lines()).filter(|(_, json)| !json.trim().is_empty())
}

pub(super) fn array(text: &str) -> Result<Table, Fault> {
    if text.trim().is_empty() {
        return Ok(Table::default());
    }
    let items: Vec<&RawValue> = serde_json::from_str(text)
        .map_err(|error| malformed(error.line().max(1) as u64, &error, ONE_ARRAY))?;
    let (mut line, mut counted) = (1, 0);
    let items = items.into_iter().map(|item| {
        // A raw value is a slice of the text.
        let offset = item.get().as_ptr().addr() - text.as_ptr().addr();
        line += line_breaks(&text[counted..offset]);
        counted = offset;
        (line, item.get())
    });
    table(records(items, ONE_ARRAY))
}

/// The outer fault is one of the file, and the inner one of that record alone.
type Split = Result<Result<Record, Fault>, Fault>;

fn table(records: impl Iterator<Item = Split>) -> Result<Table, Fault> {
    let mut table = Table::default();
    for record in records {
        table.add(record?);
    }
    Ok(table)
}

fn records(
    objects: impl Iterator<Item = (u64, impl AsRef<str>)>,
    fix: &'static str,
) -> impl Iterator<Item = Split> {
    let mut names = HashSet::new();
    objects.map(move |(line, json)| {
        let json = json.as_ref();
        check_size(line, json.len(), 0)?;
        let mut record = record(line, json, fix).and_then(|record| {
            check_size(line, 0, record.fields.len())?;
            for (name, cell) in &record.fields {
                check_depth(&cell.source).map_err(|message| Fault::in_field(line, name, message))?;
            }
            Ok(record)
        });
        for (name, _) in record.iter_mut().flat_map(|record| &mut record.fields) {
            match names.get(name) {
                Some(shared) => *name = Rc::clone(shared),
                None => _ = names.insert(Rc::clone(name)),
            }
        }
        if names.len() > MAX_FIELDS {
            let cause = format!("the records have over {MAX_FIELDS} different fields");
            return Err(Fault::new(line, format!("{cause}; give each record the same ones")));
        }
        Ok(record)
    })
}

fn check_depth(json: &str) -> Result<(), String> {
    let (mut depth, mut in_text, mut escaped) = (0_usize, false, false);
    for byte in json.bytes() {
        match byte {
            _ if escaped => escaped = false,
            b'\\' => escaped = true,
            b'"' => in_text = !in_text,
            b'[' | b'{' if !in_text => depth += 1,
            b']' | b'}' if !in_text => depth = depth.saturating_sub(1),
            _ => {}
        }
        if depth > MAX_DEPTH {
            return Err(format!("the value is nested over {MAX_DEPTH} deep; flatten it"));
        }
    }
    Ok(())
}

fn malformed(line: u64, error: &serde_json::Error, fix: &str) -> Fault {
    Fault::new(line, format!("{} at byte {}; {fix}", cause(error), error.column().max(1)))
}

/// The record that `value` would be in a file. Anything but a struct or a map is one field without a name.
pub(super) fn record_of(value: &impl Serialize, line: u64) -> Result<Record, Fault> {
    let json = serde_json::to_string(value).map_err(|error| {
        Fault::new(line, format!("cannot be written as JSON: {error}; change how its type is serialized"))
    })?;
    if json.starts_with('{') {
        record(line, &json, ONE_ON_EACH_LINE)
    } else {
        Ok(Record { line, fields: vec![("".into(), Cell::new(Kind::Json, json))] })
    }
}

fn record(line: u64, json: &str, fix: &str) -> Result<Record, Fault> {
    let Members(members) = serde_json::from_str(json).map_err(|error| malformed(line, &error, fix))?;
    let fields =
        members.into_iter().map(|(key, value)| (key.into(), Cell::new(Kind::Json, value.get().to_owned())));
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
        check_depth(json)?;
        Self::nested(parse(json)?)
    }

    fn nested(value: &'a RawValue) -> Result<Self, String> {
        let json = value.get();
        let child = Self::nested;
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
