//! Recordings: JSON Lines, a header and then one call on each line, sorted by key.

use std::collections::{BTreeMap, HashMap};
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, BufWriter, Write};
use std::path::Path;
use std::sync::Arc;

use serde::Deserialize;
use serde_json::value::RawValue;

use super::Key;
use crate::error::{Error, ErrorKind};

const FORMAT: &str = "gradus-recording";
const VERSION: u64 = 1;
const MERGE_MARKERS: [&str; 4] = ["<<<<<<<", "=======", ">>>>>>>", "|||||||"];

#[derive(Deserialize)]
struct Header {
    format: String,
    version: u64,
}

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
        let unreadable =
            |cause| Error::in_file(ErrorKind::Storage, path, format!("cannot read the recording: {cause}"));
        let file = match File::open(path) {
            Ok(file) => file,
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => return Ok(None),
            Err(cause) => return Err(unreadable(cause)),
        };
        let mut recording = None;
        for (number, line) in (1..).zip(BufReader::new(file).split(b'\n')) {
            let line = line.map_err(unreadable)?;
            let damaged = |cause: &str| Self::damage(path, number, cause);
            let line = str::from_utf8(&line).map_err(|_| damaged("the text is not UTF-8"))?;
            let line = line.trim_start_matches('\u{feff}').trim();
            if line.is_empty() {
                continue;
            }
            if MERGE_MARKERS.iter().any(|marker| line.starts_with(marker)) {
                return Err(damaged("a merge marker stands here"));
            }
            match &mut recording {
                None => {
                    check_header(path, number, line)?;
                    recording = Some(Self { responses: HashMap::new() });
                }
                Some(recording) => recording.add(number, line).map_err(|cause| damaged(&cause))?,
            }
        }
        recording.map(Some).ok_or_else(|| Self::damage(path, 1, "the file is empty"))
    }

    pub(crate) fn get(&self, key: Key) -> Option<(&Arc<str>, usize)> {
        self.responses.get(&key).map(|(response, line)| (response, *line))
    }

    /// Replaces the file in one step, so that a failure leaves the old one whole.
    pub(crate) fn write(path: &Path, entries: &BTreeMap<Key, Entry>) -> Result<(), Error> {
        write_atomically(path, entries).map_err(|cause| {
            let message = format!(
                "cannot write the recording: {cause}; check its folder and record again (the calls are cached)"
            );
            Error::in_file(ErrorKind::Storage, path, message)
        })
    }

    pub(crate) fn damage(path: &Path, line: usize, cause: &str) -> Error {
        let message = format!(
            "line {line}: {cause}; restore the recording from version control, \
             or delete it and run with GRADUS_MODE=record"
        );
        Error::in_file(ErrorKind::Storage, path, message)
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

fn check_header(path: &Path, number: usize, line: &str) -> Result<(), Error> {
    match serde_json::from_str(line).ok().filter(|header: &Header| header.format == FORMAT) {
        Some(Header { version: VERSION, .. }) => Ok(()),
        Some(Header { version, .. }) if version > VERSION => {
            let message = format!(
                "the recording has format version {version}, and this gradus reads up to {VERSION}; upgrade gradus"
            );
            Err(Error::in_file(ErrorKind::NewerFormat, path, message))
        }
        _ => Err(Recording::damage(path, number, "this is not the header of a gradus recording")),
    }
}

fn write_atomically(path: &Path, entries: &BTreeMap<Key, Entry>) -> io::Result<()> {
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    fs::create_dir_all(folder)?;
    // Made by hand because a temporary file is private by default, and a recording is an ordinary file.
    let mut draft = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
    let mut out = BufWriter::new(draft.as_file_mut());
    writeln!(out, r#"{{"format":"{FORMAT}","version":{VERSION}}}"#)?;
    for (key, Entry { call, response }) in entries {
        writeln!(out, r#"{{"key":"{key}","call":{call},"response":{response}}}"#)?;
    }
    out.into_inner()?.sync_all()?;
    draft.persist(path)?;
    Ok(())
}
