//! The `gradus` command, run as a user runs it.

mod agree;
mod doctor;
mod files;
mod fit;
mod init;
mod logs;
mod manners;
mod rank;
mod saved;
mod tables;

use std::path::Path;
use std::process::{Command, Stdio};

use serde_json::Value;

struct Ran {
    code: i32,
    out: String,
    err: String,
}

/// The command in `folder`, with no variables set. Its words are split at spaces, except between single quotes.
fn command(folder: &Path, line: &str) -> Command {
    let words = line.split('\'').enumerate().flat_map(|(index, part)| match index % 2 {
        0 => part.split_whitespace().collect(),
        _ => vec![part],
    });
    let mut command = Command::new(env!("CARGO_BIN_EXE_command"));
    command.args(words).current_dir(folder).env_clear().stdin(Stdio::null());
    command
}

fn finish(command: &mut Command) -> Ran {
    let output = command.output().unwrap();
    let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    Ran { code: output.status.code().unwrap(), out, err }
}

fn gradus(folder: &Path, line: &str) -> Ran {
    finish(&mut command(folder, line))
}

/// The JSON of a command that exits with 0.
#[track_caller]
fn answer(folder: &Path, line: &str) -> Value {
    gradus(folder, &format!("{line} --json")).json(0)
}

impl Ran {
    #[track_caller]
    fn json(&self, code: i32) -> Value {
        assert_eq!(self.code, code, "{}{}", self.out, self.err);
        let json: Value = serde_json::from_str(&self.out).unwrap();
        assert_eq!(json["version"], 1);
        json
    }

    /// Checks the exit code, and that the output (the error, for 2) holds every part.
    #[track_caller]
    fn says(&self, code: i32, parts: &[&str]) {
        assert_eq!(self.code, code, "{}{}", self.out, self.err);
        let text = if code == 2 { &self.err } else { &self.out };
        parts.iter().for_each(|part| assert!(text.contains(part), "no `{part}` in:\n{text}"));
    }
}

#[track_caller]
fn assert_near(found: &Value, expected: f64, tolerance: f64) {
    assert!(found.as_f64().is_some_and(|it| (it - expected).abs() <= tolerance), "{found} is not {expected}");
}

fn find<'a>(list: &'a Value, key: &str, name: &str) -> &'a Value {
    let found = list.as_array().unwrap().iter().find(|entry| entry[key] == name);
    found.unwrap_or_else(|| panic!("no {name} in {list}"))
}
