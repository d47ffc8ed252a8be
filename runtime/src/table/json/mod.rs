//! Splits JSON and JSON Lines into records.

mod container;
mod layout;
mod tree;

use std::borrow::Cow;
use std::collections::HashSet;
use std::rc::Rc;

use serde::Serialize;

use super::decode::Text;
use super::fault::Fault;
use super::header::Header;
use super::record::{Cell, Content, Kind, MAX_FIELDS, Record, check_size, first_repeated};
use crate::names::same_name;
use container::{Container, expect_end, peek, value};
#[cfg(feature = "yaml")]
pub(super) use tree::MAX_DEPTH;
pub(super) use tree::{Members, Tree, cause};
use tree::{check_depth, outside_strings};

/// What the user wrote.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Syntax {
    Lines,
    Document,
    #[cfg_attr(not(feature = "yaml"), allow(dead_code))]
    Yaml,
}

impl Syntax {
    pub fn fault(self, line: u64, cause: &str) -> Fault {
        let fix = match self {
            Self::Lines => "write one whole JSON object on each line",
            Self::Document => {
                "write one array of objects, or name a file with an object on each line `.jsonl`"
            }
            Self::Yaml => "write a list of records, each as in `- question: Why?`",
        };
        Fault::new(line, format!("{cause}; {fix}"))
    }

    /// `line` is that of the record.
    fn malformed(self, line: u64, error: &serde_json::Error) -> Fault {
        let (lines_below, byte) = (error.line().saturating_sub(1) as u64, error.column().max(1));
        let place = match self {
            Self::Yaml => String::new(),
            // The record can start in the middle of a line.
            Self::Document if lines_below == 0 => format!(" at byte {byte} of the record"),
            _ => format!(" at byte {byte}"),
        };
        self.fault(line + lines_below, &(cause(error) + &place))
    }

    fn cell(self, json: &str) -> Cell {
        if self == Self::Yaml { Cell::of_yaml(json) } else { Cell::new(Kind::Json, json.to_owned()) }
    }
}

pub(super) fn lines(mut text: Text) -> Content {
    let mut names = Names::default();
    Content::new(Header::default(), move || {
        loop {
            let line = text.line;
            let Some(json) = text.next_line()? else { return Ok(None) };
            if !json.trim().is_empty() {
                return names.admit(record(line, &json, Syntax::Lines)?).map(Some);
            }
        }
    })
}

pub(super) fn document(mut text: Text, syntax: Syntax) -> Result<Content, Fault> {
    let Some(opener) = peek(&mut text)? else { return Ok(Content::new(Header::default(), || Ok(None))) };
    let is_wrapped = opener == '{';
    let (mut records, mut doubt) = if is_wrapped {
        layout::open_records(&mut text, syntax)?
    } else {
        (Container::open(&mut text)?, None)
    };
    let mut names = Names::default();
    Ok(Content::new(Header { is_wrapped, ..Header::default() }, move || {
        if !records.next(&mut text)? {
            return if is_wrapped { Ok(None) } else { expect_end(&mut text).map(|()| None) };
        }
        let line = text.line;
        let mut record = record(line, &value(&mut text)?, syntax)?;
        if let Some(key) = records.key.take() {
            identify(&mut record, key)?;
        }
        names.admit(Record { doubt: doubt.take(), ..record }).map(Some)
    }))
}

/// Gives a record its key for an id, unless it has one.
fn identify(record: &mut Record, key: String) -> Result<(), Fault> {
    if record.names().next() == Some("0") {
        let fix = r#"write an object for each row, as pandas does with `orient="records"`"#;
        return Err(
            Fault::in_field(record.line, &key, format!("this is a column and no record; {fix}")).fatal()
        );
    }
    if !record.names().any(|name| same_name(name, "id")) {
        let id = Cell::new(Kind::Json, serde_json::Value::from(key).to_string());
        record.fields.insert(0, ("id".into(), id));
    }
    Ok(())
}

/// Python writes a missing value as a bare `NaN`.
fn with_null_for_nan(json: &str) -> Cow<'_, str> {
    if !json.contains("NaN") {
        return json.into();
    }
    let (mut mended, mut copied) = (String::new(), 0);
    for (offset, byte) in outside_strings(json) {
        if byte == b'N' && offset >= copied && json[offset..].starts_with("NaN") {
            mended.extend([&json[copied..offset], "null"]);
            copied = offset + "NaN".len();
        }
    }
    (mended + &json[copied..]).into()
}

/// The names that a file's records have used so far. The records share one copy of each.
#[derive(Default)]
struct Names(HashSet<Rc<str>>);

impl Names {
    /// Refuses a record that is past a limit.
    fn admit(&mut self, mut record: Record) -> Result<Record, Fault> {
        let line = record.line;
        check_size(line, 0, record.fields.len())?;
        for (name, cell) in &mut record.fields {
            if cell.kind.is_json() {
                check_depth(&cell.source).map_err(|message| Fault::in_field(line, name, message))?;
            }
            match self.0.get(name) {
                Some(shared) => *name = Rc::clone(shared),
                None => _ = self.0.insert(Rc::clone(name)),
            }
        }
        if self.0.len() > MAX_FIELDS {
            let cause = format!("the records have over {MAX_FIELDS} different fields");
            return Err(Fault::new(line, format!("{cause}; give each record the same ones")).fatal());
        }
        Ok(record)
    }
}

/// The record that `value` would be in a file. Anything but a struct or a map is one field without a name.
pub(super) fn record_of(value: &impl Serialize, line: u64) -> Result<Record, Fault> {
    let json = serde_json::to_string(value).map_err(|error| {
        Fault::new(line, format!("cannot be written as JSON: {error}; change how its type is serialized"))
    })?;
    if json.starts_with('{') {
        record(line, &json, Syntax::Lines)
    } else {
        Ok(Record::new(line, vec![("".into(), Cell::new(Kind::Json, json))]))
    }
}

fn record(line: u64, json: &str, syntax: Syntax) -> Result<Record, Fault> {
    let json = with_null_for_nan(json);
    let Members(members) = serde_json::from_str(&json).map_err(|error| syntax.malformed(line, &error))?;
    let fields = members.into_iter().map(|(key, value)| (key.into(), syntax.cell(value.get())));
    let record = Record::new(line, fields.collect());
    match first_repeated(record.names()) {
        Some(key) => Err(Fault::in_field(line, key, "the record has it twice; remove one")),
        None => Ok(record),
    }
}
