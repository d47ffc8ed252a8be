//! Recordings: one call on each line, sorted by key.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;
use std::sync::Arc;

use serde::Deserialize;
use serde_json::value::RawValue;

use super::{Format, Key};
use crate::error::Error;

const FORMAT: Format = Format {
    name: "gradus-recording",
    version: 1,
    noun: "recording",
    repair: "restore the recording from version control, or delete it and run with GRADUS_MODE=record",
};

#[derive(Deserialize)]
struct Line<'a> {
    key: &'a str,
    #[serde(borrow)]
    call: &'a RawValue,
    #[serde(borrow)]
    response: &'a RawValue,
}

/// A call and its response, each one line of JSON. Its key is `Key::of(call)`.
pub(crate) struct Entry {
    pub(crate) call: String,
    pub(crate) response: Arc<str>,
}

/// The responses in a recording, each with its line number.
pub(crate) struct Recording {
    responses: HashMap<Key, (Arc<str>, usize)>,
}

impl Recording {
    /// Reads and checks the file, or gives `None` if there is none.
    pub(crate) fn read(path: &Path) -> Result<Option<Self>, Error> {
        let mut recording = Self { responses: HashMap::new() };
        Ok(FORMAT.read(path, |number, line| recording.add(number, line))?.then_some(recording))
    }

    pub(crate) fn get(&self, key: Key) -> Option<(&Arc<str>, usize)> {
        self.responses.get(&key).map(|(response, line)| (response, *line))
    }

    pub(crate) fn write(path: &Path, entries: &BTreeMap<Key, Entry>) -> Result<(), Error> {
        FORMAT.write(path, |out| {
            entries.iter().try_for_each(|(key, Entry { call, response })| {
                writeln!(out, r#"{{"key":"{key}","call":{call},"response":{response}}}"#)
            })
        })
    }

    pub(crate) fn damage(path: &Path, line: usize, cause: &str) -> Error {
        FORMAT.damage(path, line, cause)
    }

    fn add(&mut self, number: usize, line: &str) -> Result<(), String> {
        let line: Line = serde_json::from_str(line).map_err(|cause| {
            let problem = if cause.is_eof() { "is cut short" } else { "is not a recorded call" };
            format!("the line {problem} (column {})", cause.column())
        })?;
        let key = Key::of(line.call.get());
        if Key::parse(line.key) != Some(key) {
            return Err(
                "the call does not match its key, so one of them was edited or reformatted".to_owned()
            );
        }
        let response = line.response.get();
        let (kept, first) = self.responses.entry(key).or_insert_with(|| (response.into(), number));
        if **kept != *response {
            return Err(format!("line {first} has another response to the same call"));
        }
        Ok(())
    }
}
