//! Splits JSON and JSON Lines into records.

mod container;
mod tree;

use std::collections::HashSet;
use std::rc::Rc;

use serde::Serialize;

use super::decode::Text;
use super::fault::Fault;
use super::header::Header;
use super::record::{Cell, Content, Kind, MAX_FIELDS, Record, check_size, first_repeated};
use container::{Container, expect_end, peek, value};
use tree::{Members, check_depth};
pub(super) use tree::{Tree, cause};

const ONE_ON_EACH_LINE: &str = "write one whole JSON object on each line";
const ONE_ARRAY: &str = "write one array of objects, or name a file with an object on each line `.jsonl`";

pub(super) fn lines(mut text: Text) -> Content {
    let mut names = Names::default();
    Content::new(Header::default(), move || {
        loop {
            let line = text.line;
            let Some(json) = text.next_line()? else { return Ok(None) };
            if !json.trim().is_empty() {
                return names.admit(record(line, &json, ONE_ON_EACH_LINE)?).map(Some);
            }
        }
    })
}

pub(super) fn document(mut text: Text) -> Result<Content, Fault> {
    if peek(&mut text)?.is_none() {
        return Ok(Content::new(Header::default(), || Ok(None)));
    }
    let (mut array, mut names) = (Container::open(&mut text)?, Names::default());
    Ok(Content::new(Header::default(), move || {
        if !array.next(&mut text)? {
            return expect_end(&mut text).map(|()| None);
        }
        let line = text.line;
        names.admit(record(line, &value(&mut text)?, ONE_ARRAY)?).map(Some)
    }))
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
            check_depth(&cell.source).map_err(|message| Fault::in_field(line, name, message))?;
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

fn malformed(line: u64, error: &serde_json::Error, fix: &str) -> Fault {
    let lines_below = error.line().saturating_sub(1) as u64;
    // In a document, a record can start in the middle of a line.
    let origin = if fix == ONE_ARRAY && lines_below == 0 { " of the record" } else { "" };
    Fault::new(
        line + lines_below,
        format!("{} at byte {}{origin}; {fix}", cause(error), error.column().max(1)),
    )
}

/// The record that `value` would be in a file. Anything but a struct or a map is one field without a name.
pub(super) fn record_of(value: &impl Serialize, line: u64) -> Result<Record, Fault> {
    let json = serde_json::to_string(value).map_err(|error| {
        Fault::new(line, format!("cannot be written as JSON: {error}; change how its type is serialized"))
    })?;
    if json.starts_with('{') {
        record(line, &json, ONE_ON_EACH_LINE)
    } else {
        Ok(Record::new(line, vec![("".into(), Cell::new(Kind::Json, json))]))
    }
}

fn record(line: u64, json: &str, fix: &str) -> Result<Record, Fault> {
    let Members(members) = serde_json::from_str(json).map_err(|error| malformed(line, &error, fix))?;
    let fields =
        members.into_iter().map(|(key, value)| (key.into(), Cell::new(Kind::Json, value.get().to_owned())));
    let record = Record::new(line, fields.collect());
    match first_repeated(record.names()) {
        Some(key) => Err(Fault::in_field(line, key, "the record has it twice; remove one")),
        None => Ok(record),
    }
}
