//! What a command answers, and how that reaches a terminal or a program.

use std::fmt::{self, Display};
use std::io::{self, IsTerminal, Write};
use std::process::ExitCode;

use serde::Serialize;

use crate::error::{Error, ErrorKind};
use crate::printable::{defused, for_log, is_unsafe, json_escape, safe};

/// The version of every JSON shape in `docs/command.md`.
const VERSION: u32 = 1;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Exit {
    Fine = 0,
    QualityFailed = 1,
    CouldNotRun = 2,
}

impl From<Exit> for ExitCode {
    fn from(exit: Exit) -> Self {
        Self::from(exit as u8)
    }
}

/// A command's result: `Display` is for people, and `Serialize` for programs.
pub(super) trait Answer: Display + Serialize {
    fn exit(&self) -> Exit {
        Exit::Fine
    }

    fn json(&self) -> serde_json::Result<String> {
        versioned(self)
    }
}

fn versioned(content: &(impl Serialize + ?Sized)) -> serde_json::Result<String> {
    #[derive(Serialize)]
    struct Versioned<T> {
        version: u32,
        #[serde(flatten)]
        content: T,
    }
    serde_json::to_string_pretty(&Versioned { version: VERSION, content })
}

#[derive(Clone, Copy)]
pub(super) struct Output {
    pub json: bool,
}

impl Output {
    pub fn answer(self, answer: &impl Answer) -> Result<Exit, Error> {
        let text = if self.json {
            escaped(&answer.json().map_err(|cause| unwritten(cause.into()))?)
        } else {
            for_log(&answer.to_string())
        };
        to_stdout(|out| writeln!(out, "{}", text.trim_end()))?;
        Ok(answer.exit())
    }

    pub fn error(self, error: &Error) -> Exit {
        self.refusal(kind(error.kind()), &error.to_string())
    }

    pub fn refusal(self, kind: &str, message: &str) -> Exit {
        let message = message.trim_end();
        let label = if has_colour() { "\x1b[1;31merror:\x1b[0m" } else { "error:" };
        _ = writeln!(io::stderr(), "{label} {}", for_log(message));
        let fault = serde_json::json!({ "error": { "kind": kind, "message": message } });
        if let (true, Ok(json)) = (self.json, versioned(&fault)) {
            _ = to_stdout(|out| writeln!(out, "{}", escaped(&json)));
        }
        Exit::CouldNotRun
    }
}

/// A reader that stops early, as `head` does, is no fault.
pub(super) fn to_stdout(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<(), Error> {
    let mut out = io::BufWriter::new(io::stdout().lock());
    match write(&mut out).and_then(|()| out.flush()) {
        Err(cause) if cause.kind() != io::ErrorKind::BrokenPipe => Err(unwritten(cause)),
        _ => Ok(()),
    }
}

fn unwritten(cause: io::Error) -> Error {
    Error::new(ErrorKind::Storage, format!("cannot write the output: {cause}; check where it is sent"))
}

fn has_colour() -> bool {
    io::stderr().is_terminal()
        && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty())
        && std::env::var_os("TERM").is_some_and(|terminal| terminal != "dumb")
}

fn kind(kind: ErrorKind) -> &'static str {
    match kind {
        ErrorKind::Setting => "setting",
        ErrorKind::Definition => "definition",
        ErrorKind::Data => "data",
        ErrorKind::Storage => "storage",
        ErrorKind::NewerFormat => "newer_format",
        ErrorKind::ReplayMiss => "replay_miss",
        ErrorKind::Provider => "provider",
        ErrorKind::Baseline => "baseline",
        ErrorKind::Calibration => "calibration",
        ErrorKind::Cap => "cap",
        ErrorKind::DryRun => "dry_run",
        ErrorKind::Shards => "shards",
    }
}

/// The same JSON value, with escapes for the controls that JSON allows in a string, and for commands to a CI runner.
fn escaped(json: &str) -> String {
    let mut text = String::with_capacity(json.len());
    for character in json.chars() {
        if is_unsafe(character) {
            text += &json_escape(character);
        } else {
            text.push(character);
        }
    }
    defused(&text, json_escape)
}

pub(super) fn write_notes(f: &mut fmt::Formatter<'_>, notes: &[String]) -> fmt::Result {
    if !notes.is_empty() {
        writeln!(f)?;
    }
    notes.iter().try_for_each(|note| writeln!(f, "note: {}", safe(note)))
}
