//! A study's accepts. Each has a committed file of its own that never changes, so no merge can conflict over them.

mod drift;
mod enter;
mod measures;
mod recency;
mod trend;

use std::collections::{BTreeSet, HashMap};
use std::fs;
use std::io::ErrorKind::NotFound;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

pub(crate) use measures::Reading;
pub(crate) use trend::{Snapshot, Trend};

use super::baseline::{Baseline, BaselineName, Line};
use crate::error::{Error, ErrorKind};
use crate::run::Run;
use crate::sorting::Sorting;
use crate::store::Format;

const FORMAT: Format = Format {
    name: "gradus-history",
    version: 1,
    noun: "entry of the history",
    repair: "restore the file from version control, or delete it",
};
const MICROSECONDS: u64 = 1_000_000;

/// Oldest first.
#[derive(Default)]
pub(crate) struct History(Vec<Entry>);

struct Entry {
    path: PathBuf,
    head: EntryHead,
    /// The baseline's lines, if it is the first that later runs can be compared with.
    lines: Vec<Line>,
}

#[derive(Serialize, Deserialize)]
struct EntryHead {
    study: String,
    baseline: BaselineName,
    /// In microseconds since 1970, and after every entry that was known then. 0 for a baseline older than its history.
    time: u64,
    commit: Option<String>,
    judge: String,
    regraded: bool,
    cases: usize,
    measures: Vec<Reading>,
    /// The labels of the lines that the baseline gained and lost.
    added: Vec<String>,
    removed: Vec<String>,
    #[serde(default, skip_serializing_if = "recency::Revisions::is_empty")]
    revisions: recency::Revisions,
    /// How many lines follow.
    lines: usize,
}

impl History {
    /// A folder that is not there has no entries.
    pub fn read(folder: &Path) -> Result<Self, Error> {
        let listed = fs::read_dir(folder).and_then(|files| files.map(|file| Ok(file?.path())).collect());
        let paths: Vec<PathBuf> = match listed {
            Err(cause) if cause.kind() == NotFound => Vec::new(),
            listed => listed.map_err(|cause| {
                let message =
                    format!("cannot read the history: {cause}; it must be a folder that can be read");
                Error::in_file(ErrorKind::Storage, folder, message).caused_by(cause)
            })?,
        };
        let mut entries = Vec::new();
        for path in paths {
            // Some systems leave a hidden file of the same name beside each one that they copy.
            let is_hidden = path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
            if is_hidden || path.extension() != Some("jsonl".as_ref()) {
                continue;
            }
            let Some((head, lines)) = FORMAT.read_typed::<EntryHead, Line>(&path)? else { continue };
            if head.lines != lines.len() {
                let cause =
                    format!("it was written with {} lines of grades, and has {}", head.lines, lines.len());
                return Err(FORMAT.unsound(&path, &cause));
            }
            entries.push(Entry { path, head, lines });
        }
        entries.order_by(|one, other| (one.head.time, &one.path).cmp(&(other.head.time, &other.path)));
        Ok(Self(entries))
    }

    fn entries_of<'a>(&'a self, name: &BaselineName) -> impl Iterator<Item = &'a Entry> {
        self.0.iter().filter(move |entry| entry.head.baseline == *name)
    }

    /// The name that the study had at its latest accept.
    #[cfg(feature = "cli")]
    pub fn study(&self) -> Option<&str> {
        Some(&self.0.last()?.head.study)
    }

    /// The labels of the lines that a baseline must have.
    pub fn accepted_lines(&self, name: &BaselineName) -> BTreeSet<&String> {
        let mut labels = BTreeSet::new();
        for Entry { head, .. } in self.entries_of(name) {
            labels.extend(&head.added);
            for label in &head.removed {
                labels.remove(label);
            }
        }
        labels
    }

    /// The earliest grades that `run` compares with, on the cases that the two share.
    fn first_for(&self, run: &Run) -> Option<(&Entry, Baseline)> {
        // A large study without a history has no memory to spare for the map.
        if self.0.is_empty() {
            return None;
        }
        let digests: HashMap<&String, &String> =
            run.cases.iter().map(|case| (&case.id, &case.digest)).collect();
        let configurations: BTreeSet<String> = run.configurations.iter().map(ToString::to_string).collect();
        let is_shared = |line: &&Line| {
            digests.get(&line.case) == Some(&&line.digest) && configurations.contains(&line.configuration)
        };
        let judge = run.fingerprint.to_string();
        self.0.iter().filter(|entry| entry.head.judge == judge).find_map(|entry| {
            let shared: Vec<Line> = entry.lines.iter().filter(is_shared).cloned().collect();
            (!shared.is_empty()).then(|| (entry, Baseline::of_lines(&run.fingerprint, shared)))
        })
    }
}
