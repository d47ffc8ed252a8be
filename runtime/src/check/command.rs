//! Executable tests.

use std::ffi::{OsStr, OsString};
use std::fs::{self, File};
use std::io::{self, Seek, Write};
use std::path::{Component, Path, PathBuf};
use std::process::{self, Stdio};
use std::time::Duration;

use super::process::{Ending, Limits, supervise};
use super::shown::tail;
use super::{Checked, Pattern, pattern};
use crate::printable::is_unsafe;

/// What a program needs to start. Everything else may be a secret.
const INHERITED: [&str; 3] = ["PATH", "PATHEXT", "SYSTEMROOT"];
const SET_TO_THE_FOLDER: [&str; 5] = ["HOME", "USERPROFILE", "TMPDIR", "TEMP", "TMP"];

/// Runs a program on the answer in a new temporary folder, and passes if it exits with 0.
///
/// **This is no sandbox.** Code in an answer runs as you, with your files and your network.
///
/// A bare name is looked up in `PATH`, and a relative path starts at the current directory, which is the crate's root
/// under `cargo test`. A program that cannot start is broken.
pub fn command(program: impl AsRef<Path>) -> Command {
    let command = Command {
        program: program.as_ref().to_owned(),
        arguments: Vec::new(),
        files: Vec::new(),
        variables: Vec::new(),
        limits: Limits { time: Duration::from_secs(30), output: 1 << 20 },
        closing_lines: Vec::new(),
    };
    INHERITED.into_iter().fold(command, Command::inherit)
}

/// An executable test. See [`command`].
// Not `Debug`, since its variables may hold a key.
#[derive(Clone)]
#[must_use]
pub struct Command {
    program: PathBuf,
    arguments: Vec<OsString>,
    files: Vec<(PathBuf, Vec<u8>)>,
    variables: Vec<(OsString, OsString)>,
    limits: Limits,
    closing_lines: Vec<Pattern>,
}

impl Command {
    /// Adds arguments, which reach the program as they are.
    pub fn args(mut self, arguments: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Self {
        self.arguments.extend(arguments.into_iter().map(|argument| argument.as_ref().to_owned()));
        self
    }

    /// Puts a file in the folder. A name that leaves the folder or is used twice is broken.
    pub fn file(mut self, name: impl AsRef<Path>, content: impl AsRef<[u8]>) -> Self {
        self.files.push((name.as_ref().to_owned(), content.as_ref().to_owned()));
        self
    }

    /// Sets an environment variable.
    pub fn env(mut self, name: impl AsRef<OsStr>, value: impl AsRef<OsStr>) -> Self {
        self.variables.push((name.as_ref().to_owned(), value.as_ref().to_owned()));
        self
    }

    /// Hands on one of your environment variables, if it is set. By default the program gets `PATH` (and what Windows
    /// needs), with `HOME` and `TMPDIR` set to its folder.
    pub fn inherit(self, name: impl AsRef<OsStr>) -> Self {
        match std::env::var_os(&name) {
            Some(value) => self.env(name, value),
            None => self,
        }
    }

    /// Fails a program that runs for longer than this. The default is 30 seconds.
    pub fn timeout(mut self, limit: Duration) -> Self {
        self.limits.time = limit;
        self
    }

    /// Fails a program that prints more bytes than this, on both streams together. The default is 1 MiB.
    pub fn max_output(mut self, bytes: usize) -> Self {
        self.limits.output = bytes;
        self
    }

    /// Also requires a whole line of the output, on either stream, to match this [`pattern`].
    ///
    /// Have the tests print that line when they finish. Without it, an answer passes by exiting with 0 before they run.
    pub fn must_print(mut self, line: impl AsRef<str>) -> Self {
        self.closing_lines.push(pattern(line));
        self
    }

    /// Runs the program with the answer in the file `name`, and nothing on standard input.
    pub fn run_on_file(&self, name: impl AsRef<Path>, answer: impl AsRef<[u8]>) -> Checked {
        self.run(Some(name.as_ref()), answer.as_ref()).unwrap_or_else(Checked::broken)
    }

    /// Runs the program with the answer on standard input.
    pub fn run_on_stdin(&self, answer: impl AsRef<[u8]>) -> Checked {
        self.run(None, answer.as_ref()).unwrap_or_else(Checked::broken)
    }

    fn run(&self, answer_file: Option<&Path>, answer: &[u8]) -> Result<Checked, String> {
        let closing_lines: Vec<_> =
            self.closing_lines.iter().map(Pattern::demanding).collect::<Result<_, _>>()?;
        let folder =
            tempfile::tempdir().map_err(|error| format!("cannot make a temporary folder: {error}"))?;
        let files = self.files.iter().map(|(name, content)| (name.as_path(), content.as_slice()));
        for (name, content) in files.chain(answer_file.map(|name| (name, answer))) {
            place(folder.path(), name, content)
                .map_err(|error| format!("cannot write `{}`: {error}", name.display()))?;
        }
        let program = format!("`{}`", self.program.display());
        let (ending, output) = (self.prepared(folder.path(), answer_file.is_none().then_some(answer)))
            .and_then(|command| supervise(command, self.limits))
            .map_err(|error| format!("cannot run {program}: {error}"))?;

        // The folder's name is random, and would make every run's explanation differ.
        let output = String::from_utf8_lossy(&output).replace(&*folder.path().to_string_lossy(), ".");
        let exited = matches!(ending, Ending::Exited(_));
        let fault = match ending {
            Ending::OutOfTime => format!("was ended at its time limit of {:?}", self.limits.time),
            Ending::TooMuchOutput => format!("printed more than its limit of {} bytes", self.limits.output),
            Ending::OutputLeftOpen => "left a process running that holds its output open".to_owned(),
            Ending::Exited(status) if !status.success() => format!("ended with {status}"),
            Ending::Exited(_) => match closing_lines
                .iter()
                .find(|wanted| !output.lines().any(|line| wanted.whole.is_match(line)))
            {
                Some(wanted) => {
                    format!("exited with 0, but printed no line that matches {}", wanted.name)
                }
                _ => return Ok(Checked::pass(format!("{program} exited with 0"))),
            },
        };
        let ending = tail(output.trim_end(), 600).replace(is_unsafe, " ");
        let reason = format!("{program} {fault}\n{ending}");
        Ok(if exited { Checked::fail(reason.trim_end()) } else { Checked::malfunction(reason.trim_end()) })
    }

    fn prepared(&self, folder: &Path, input: Option<&[u8]>) -> io::Result<process::Command> {
        let is_bare = self.program.components().count() == 1;
        let program = if is_bare { self.program.clone() } else { std::path::absolute(&self.program)? };
        let mut command = process::Command::new(program);
        command.args(&self.arguments).current_dir(folder).env_clear().stdin(Stdio::null());
        command.envs(SET_TO_THE_FOLDER.map(|name| (name, folder))).envs(self.variables.iter().cloned());
        if let Some(input) = input {
            // A file, because writing to a pipe blocks on a program that does not read.
            let mut file = tempfile::tempfile()?;
            file.write_all(input)?;
            file.rewind()?;
            command.stdin(file);
        }
        Ok(command)
    }
}

fn place(folder: &Path, name: &Path, content: &[u8]) -> io::Result<()> {
    if !name.components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir)) {
        return Err(io::Error::other("use a relative name without `..`"));
    }
    let path = folder.join(name);
    fs::create_dir_all(path.parent().unwrap_or(folder))?;
    // Never replacing a file, so that an answer cannot take the place of its tests.
    File::create_new(path)?.write_all(content)
}
