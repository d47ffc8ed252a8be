//! The faults that stop a run.

use std::any::Any;
use std::fmt;
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::path::Path;
use std::sync::Arc;

use crate::printable::for_log;

/// A fault that stops the work. Its message names the place, the cause and the fix.
///
/// A judgment that gave no grade is not one of these: it is `Unscored`, and the run goes on.
///
/// Where a fault of I/O, SQLite or JSON lies behind it, `source()` gives that. Equality ignores the source.
#[derive(Clone)]
pub struct Error {
    kind: ErrorKind,
    message: String,
    source: Option<Arc<dyn std::error::Error + Send + Sync>>,
}

// The source is never changed, so a panic cannot leave it half made.
impl UnwindSafe for Error {}
impl RefUnwindSafe for Error {}

/// What kind of fault an [`Error`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A variable, an option or a model name has a value that gradus does not know.
    Setting,
    /// A rubric, a template or a study breaks a rule.
    Definition,
    /// A file of cases or ratings cannot be read as it stands.
    Data,
    /// The store, a recording or a baseline cannot be read or written.
    Storage,
    /// A stored file was written by a newer gradus.
    NewerFormat,
    /// A call is not in the recording, and the mode forbids making it.
    ReplayMiss,
    /// The provider will turn down every call: a bad key, a spent quota, an unknown model.
    Provider,
    /// The baseline is missing, or was graded by another judge.
    Baseline,
    /// The judge is suspended, or cannot be calibrated.
    Calibration,
    /// The run reached its spending cap. What it paid for is cached.
    Cap,
    /// It was a dry run. The message says what a real one would do.
    DryRun,
    /// Shards are missing, repeated, or not of one run.
    Shards,
}

impl Error {
    pub(crate) fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self { kind, message: message.into(), source: None }
    }

    pub(crate) fn in_file(kind: ErrorKind, path: &Path, message: impl fmt::Display) -> Self {
        Self::new(kind, format!("{}: {message}", path.display()))
    }

    pub(crate) fn caused_by(self, source: impl std::error::Error + Send + Sync + 'static) -> Self {
        Self { source: Some(Arc::new(source)), ..self }
    }

    pub(crate) fn in_case(mut self, id: &str) -> Self {
        self.reword(|message| format!("case `{id}`: {message}"));
        self
    }

    pub(crate) fn reword(&mut self, change: impl FnOnce(&str) -> String) {
        self.message = change(&self.message);
    }

    /// What kind of fault this is.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }
}

impl std::error::Error for Error {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        Some(self.source.as_deref()?)
    }
}

impl PartialEq for Error {
    fn eq(&self, other: &Self) -> bool {
        self.kind == other.kind && self.message == other.message
    }
}

impl Eq for Error {}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&for_log(&self.message))
    }
}

// `main` and `unwrap` show errors through `Debug`, and the message is written to be read.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

pub(crate) fn panic_message(payload: Box<dyn Any + Send>) -> String {
    match payload.downcast::<String>() {
        Ok(message) => *message,
        Err(other) => other.downcast_ref::<&str>().copied().unwrap_or("no message").to_owned(),
    }
}
