//! `gradus export`: a run in a form that other tools read.

use std::fmt;
use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use serde::Serialize;

use super::find::Which;
use crate::cli::output::{Answer, Exit, Output, to_stdout};
use crate::error::{Error, ErrorKind};
use crate::files;
use crate::printable::for_log;
use crate::report::{Format, Summary, export};
use crate::run::Run;

/// Write a saved run as JSON, CSV, JUnit XML, Markdown or HTML
#[derive(Args)]
#[command(after_help = "Examples:
  gradus export --out grades.csv
  gradus export support_bot --format markdown
  gradus export support_bot --out junit.xml")]
pub(in crate::cli) struct Command {
    #[command(flatten)]
    which: Which,
    /// [default: by the extension of `--out`, or else json]
    #[arg(long, value_parser = formats())]
    format: Option<Format>,
    /// The file to write [default: standard output]
    #[arg(long, short, value_name = "FILE")]
    out: Option<PathBuf>,
}

fn formats() -> impl TypedValueParser<Value = Format> {
    PossibleValuesParser::new(["json", "csv", "junit", "markdown", "html"])
        .try_map(|name| name.parse::<Format>())
}

#[derive(Serialize)]
struct ExportFile {
    path: String,
}

impl Command {
    pub fn run(&self, output: Output) -> Result<Exit, Error> {
        let format =
            self.format.map_or_else(|| self.out.as_deref().map_or(Ok(Format::Json), format_of), Ok)?;
        if output.json && self.out.is_none() && format != Format::Json {
            let message = "`--json` and this format would share standard output; add `--out FILE`";
            return Err(Error::new(ErrorKind::Setting, message));
        }
        let path = self.which.path()?;
        let (summary, run) = (Summary::open(&path)?, Run::open_compact(&path)?);
        if let Some(file) = &self.out {
            write_file(file, format, &summary, &run)?;
            return output.answer(&ExportFile { path: file.display().to_string() });
        }
        to_stdout(|out| match format {
            // Standard output may be a CI log. Every other format has escapes, and is safe there as it is.
            Format::Csv => export(format, &summary, &run, &mut LogWriter { out, line: Vec::new() }),
            _ => export(format, &summary, &run, out),
        })?;
        Ok(Exit::Fine)
    }
}

/// Passes on whole lines, each as [`for_log`] makes it.
struct LogWriter<'a> {
    out: &'a mut dyn Write,
    line: Vec<u8>,
}

impl Write for LogWriter<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        for piece in bytes.split_inclusive(|byte| *byte == b'\n') {
            self.line.extend(piece);
            if piece.ends_with(b"\n") {
                self.out.write_all(for_log(&String::from_utf8_lossy(&self.line)).as_bytes())?;
                self.line.clear();
            }
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }
}

fn format_of(file: &Path) -> Result<Format, Error> {
    match file.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
        Some("json") => Ok(Format::Json),
        Some("csv") => Ok(Format::Csv),
        Some("xml") => Ok(Format::Junit),
        Some("md") => Ok(Format::Markdown),
        Some("html" | "htm") => Ok(Format::Html),
        _ => Err(Error::in_file(ErrorKind::Setting, file, "the extension names no format; pass `--format`")),
    }
}

pub(super) fn write_file(path: &Path, format: Format, summary: &Summary, run: &Run) -> Result<(), Error> {
    // A link, a pipe or a device is written through, where replacing it would destroy it.
    let written = if path.symlink_metadata().is_ok_and(|entry| !entry.is_file()) {
        File::create(path).and_then(|mut out| export(format, summary, run, &mut out))
    } else {
        files::replace(path, |out| export(format, summary, run, out))
    };
    written.map_err(|cause| Error::in_file(ErrorKind::Storage, path, format!("cannot be written: {cause}")))
}

impl Answer for ExportFile {}

impl fmt::Display for ExportFile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Wrote {}", self.path)
    }
}
