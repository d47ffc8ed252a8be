//! The media that a marks file names. A mark is for the bytes that were marked, and never for a later file at that path.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::beside;
use crate::error::Error;
use crate::media::{Media, MediaFolder, Name, TableFiles};
use crate::names::composed;
use crate::rubric::Value;
use crate::store::{Format, unreadable_line};

const FORMAT: Format = Format {
    name: "gradus-marked-media",
    version: 1,
    noun: "record of marked media",
    repair: "restore the file from version control",
};

#[derive(Serialize, Deserialize)]
struct Line {
    path: String,
    file: Name,
}

pub(super) struct MarkedFiles {
    files: TableFiles,
    record: PathBuf,
    /// What each path held when a row first named it.
    pinned: BTreeMap<String, Name>,
    has_new_pins: bool,
    /// There the record is not kept, so every run would take the files of that day for the marked ones.
    is_in_ci: bool,
}

impl MarkedFiles {
    pub fn open(marks: &Path, is_in_ci: bool) -> Result<Self, Error> {
        let (record, mut pinned) = (beside(marks, "media.jsonl"), BTreeMap::new());
        FORMAT.read(&record, |_, text| {
            let Line { path, file } = serde_json::from_str(text).map_err(|cause| unreadable_line(&cause))?;
            match pinned.insert(path, file) {
                Some(other) if other != file => {
                    Err("an earlier line gives this path another file".to_owned())
                }
                _ => Ok(()),
            }
        })?;
        Ok(Self { files: TableFiles::of(marks), record, pinned, has_new_pins: false, is_in_ci })
    }

    /// The media that the texts of a cell are the paths of.
    pub fn named_by(&mut self, paths: Value) -> Result<Value, String> {
        Ok(match paths {
            Value::Text(path) => self.marked(&path)?.into(),
            Value::List(paths) => {
                paths.iter().map(|path| self.marked(path)).collect::<Result<Vec<_>, _>>()?.into()
            }
            other => other,
        })
    }

    fn marked(&mut self, cell: &str) -> Result<Media, String> {
        let (media, path) = (self.files.open(cell)?, one_spelling(cell));
        let marked = match path.rsplit('/').next().and_then(Name::parse) {
            Some(name) if path == MediaFolder::relative_path(name) => name,
            _ if self.is_in_ci && !self.pinned.contains_key(&path) => {
                let record = self.record.file_name().unwrap_or_default().display();
                return Err(format!(
                    "nothing says which bytes of `{path}` were marked; run the study outside CI, and commit {record}"
                ));
            }
            _ => *self.pinned.entry(path.clone()).or_insert_with(|| {
                self.has_new_pins = true;
                media.name()
            }),
        };
        if marked != media.name() {
            return Err(format!(
                "`{path}` has changed since it was marked; restore it, or give the new file another name and mark that"
            ));
        }
        Ok(media)
    }

    /// Gives a warning if it wrote the record.
    pub fn save(self) -> Result<Option<String>, Error> {
        if !self.has_new_pins {
            return Ok(None);
        }
        FORMAT.write(&self.record, |out| {
            for (path, file) in self.pinned {
                writeln!(out, "{}", serde_json::to_string(&Line { path, file })?)?;
            }
            Ok(())
        })?;
        Ok(Some(format!(
            "{} now ties the marks to the bytes of their files; commit it",
            self.record.display()
        )))
    }
}

/// The same for each way to write a path, or a new spelling would tie an old mark to a new file.
fn one_spelling(cell: &str) -> String {
    let path = TableFiles::path_in(&composed(cell));
    let mut steps: Vec<&str> = Vec::new();
    for step in path.split('/').filter(|step| !matches!(*step, "" | ".")) {
        if step == ".." && steps.last().is_some_and(|last| *last != "..") {
            steps.pop();
        } else {
            steps.push(step);
        }
    }
    steps.join("/")
}
