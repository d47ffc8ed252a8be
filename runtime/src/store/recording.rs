//! Recordings: one call on each line, sorted by key. Several studies may share one.

use std::collections::hash_map::Entry::{Occupied, Vacant};
use std::collections::{BTreeMap, HashMap};
use std::path::Path;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::{Format, Key};
use crate::error::Error;
use crate::files;

const FORMAT: Format = Format {
    name: "gradus-recording",
    version: 1,
    noun: "recording",
    repair: "restore the recording from version control, or delete it and run with GRADUS_MODE=record",
};

/// What becomes of the old recording's calls that a run did not reach.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Unreached {
    Drop,
    /// For a run in which a trial failed or met an outage, and so may have stopped short of them.
    Keep,
}

/// Why a trial got no reply to a call.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum CallFailure {
    Failed(String),
    Abandoned,
    /// The user's own code gave a result, but a call failed while it ran.
    Hidden,
}

#[derive(Deserialize)]
struct Line<'a> {
    key: &'a str,
    #[serde(borrow)]
    call: &'a RawValue,
    #[serde(borrow)]
    response: Option<&'a RawValue>,
    #[serde(default)]
    failures: BTreeMap<String, CallFailure>,
    /// Left out by the study that the file is named after.
    study: Option<String>,
}

/// What became of a call. Trials share calls, so it may have been answered in one and have failed in another.
#[derive(Default)]
pub(crate) struct CallOutcome {
    /// One line of JSON.
    pub response: Option<Arc<str>>,
    /// By the trial's label.
    pub failures: BTreeMap<String, CallFailure>,
}

/// A call to record, as one line of JSON. Its key is `Key::of(call)`.
pub(crate) struct Entry {
    pub call: String,
    pub outcome: CallOutcome,
}

pub(crate) struct RecordedCall {
    pub outcome: CallOutcome,
    pub line: usize,
    pub author: Author,
}

/// Who recorded a line. Of several lines for one call, a study takes that of the first kind.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Author {
    ThisStudy,
    Unnamed,
    AnotherStudy,
}

/// A recording, as one study sees it.
pub(crate) struct Recording(HashMap<Key, RecordedCall>);

impl Recording {
    /// Reads and checks the file, or gives `None` if there is none.
    pub(crate) fn read(path: &Path, study: &str) -> Result<Option<Self>, Error> {
        let (mut recording, signature) = (Self(HashMap::new()), signature(path, study));
        let add = |number, text: &str| {
            let (key, line) = parse(text)?;
            let author = line.author(signature);
            let outcome =
                CallOutcome { response: line.response.map(|raw| raw.get().into()), failures: line.failures };
            recording.add(key, RecordedCall { outcome, line: number, author })
        };
        Ok(FORMAT.read(path, add)?.then_some(recording))
    }

    #[cfg(feature = "cli")]
    pub(crate) fn responses(&self) -> impl Iterator<Item = &str> {
        self.0.values().filter_map(|call| call.outcome.response.as_deref())
    }

    pub(crate) fn get(&self, key: Key) -> Option<&RecordedCall> {
        self.0.get(&key)
    }

    pub(crate) fn each_call(path: &Path, mut each: impl FnMut(&str)) -> Result<(), Error> {
        FORMAT.read(path, |_, text| parse(text).map(|(_, line)| each(line.call.get()))).map(drop)
    }

    /// Puts `entries` in the place of this study's lines, and leaves those of other studies.
    pub(crate) fn write(
        path: &Path,
        study: &str,
        entries: &BTreeMap<Key, Entry>,
        unreached: Unreached,
    ) -> Result<(), Error> {
        let _turn = files::wait_for_turn(path);
        let signature = signature(path, study);
        // An older gradus named no study. Where no study's own file can be, such lines are ours if we use any.
        let may_inherit = !path.parent().is_some_and(|folder| folder.ends_with("recordings"));
        let (mut old, mut inherits) = (Vec::new(), false);
        FORMAT.read(path, |_, text| {
            let (key, line) = parse(text)?;
            let author = line.author(signature);
            inherits |= may_inherit && author == Author::Unnamed && entries.contains_key(&key);
            if author != Author::ThisStudy || unreached == Unreached::Keep {
                old.push((key, author, line.study, text.to_owned()));
            }
            Ok(())
        })?;
        let mut lines = BTreeMap::new();
        for (key, author, name, text) in &old {
            let is_ours = *author == Author::ThisStudy || (inherits && *author == Author::Unnamed);
            if !is_ours || unreached == Unreached::Keep {
                lines.insert((*key, if is_ours { signature } else { name.as_deref() }), Some(text));
            }
        }
        lines.extend(entries.keys().map(|key| ((*key, signature), None)));
        FORMAT.write(path, |out| {
            for ((key, _), old) in lines {
                match old {
                    Some(text) => writeln!(out, "{text}")?,
                    None => writeln!(out, "{}", entries[&key].line(key, signature)?)?,
                }
            }
            Ok(())
        })
    }

    pub(crate) fn damage(path: &Path, line: usize, cause: &str) -> Error {
        FORMAT.damage(path, line, cause)
    }

    fn add(&mut self, key: Key, mut new: RecordedCall) -> Result<(), String> {
        if new.author == Author::AnotherStudy {
            new.outcome.failures.clear();
        }
        match self.0.entry(key) {
            Vacant(place) => _ = place.insert(new),
            Occupied(mut place) if new.author < place.get().author => _ = place.insert(new),
            Occupied(place) => {
                let first = place.get();
                let is_twin = new.author == first.author && new.author != Author::AnotherStudy;
                if is_twin && new.outcome.response != first.outcome.response {
                    return Err(format!("line {} has another response to the same call", first.line));
                }
            }
        }
        Ok(())
    }
}

impl Line<'_> {
    fn author(&self, signature: Option<&str>) -> Author {
        match self.study.as_deref() {
            name if name == signature => Author::ThisStudy,
            None => Author::Unnamed,
            Some(_) => Author::AnotherStudy,
        }
    }
}

impl Entry {
    fn line(&self, key: Key, signature: Option<&str>) -> serde_json::Result<String> {
        let mut line = format!(r#"{{"key":"{key}","call":{}"#, self.call);
        if let Some(response) = &self.outcome.response {
            line.extend([r#","response":"#, response]);
        }
        if !self.outcome.failures.is_empty() {
            line.extend([r#","failures":"#, &serde_json::to_string(&self.outcome.failures)?]);
        }
        if let Some(study) = signature {
            line.extend([r#","study":"#, &serde_json::to_string(study)?]);
        }
        Ok(line + "}")
    }
}

/// The name that a study puts on its lines, unless the file is named after it.
pub(crate) fn signature<'a>(path: &Path, study: &'a str) -> Option<&'a str> {
    path.file_stem().is_none_or(|stem| stem != study).then_some(study)
}

fn parse(text: &str) -> Result<(Key, Line<'_>), String> {
    let line: Line = serde_json::from_str(text).map_err(|cause| {
        let problem = if cause.is_eof() { "is cut short" } else { "is not a recorded call" };
        format!("the line {problem} (column {})", cause.column())
    })?;
    let key = Key::of(line.call.get());
    if Key::parse(line.key) != Some(key) {
        return Err("the call does not match its key, so one of them was edited or reformatted".to_owned());
    }
    if line.response.is_none() && line.failures.is_empty() {
        return Err("the call has no response".to_owned());
    }
    Ok((key, line))
}
