//! `gradus report`: where a run's HTML report is.

use std::fmt;
use std::path::Path;
use std::process::Stdio;

use clap::Args;
use serde::Serialize;

use super::export::write_file;
use super::find::Which;
use crate::cli::output::Answer;
use crate::cli::root::shown;
use crate::error::{Error, ErrorKind};
use crate::report::{Format, Summary};
use crate::run::Run;

/// Print the path of a saved run's HTML report, or open it
#[derive(Args)]
#[command(after_help = "Examples:
  gradus report --open
  gradus report support_bot~1")]
pub(in crate::cli) struct Command {
    #[command(flatten)]
    which: Which,
    /// Open it in the browser
    #[arg(long)]
    open: bool,
}

#[derive(Serialize)]
struct PagePath {
    path: String,
}

impl Command {
    pub fn run(&self) -> Result<impl Answer, Error> {
        let path = self.which.path()?;
        let (summary, page) = (Summary::open(&path)?, path.with_extension("html"));
        if !page.exists() {
            write_file(&page, Format::Html, &summary, &Run::open_compact(&path)?)?;
        }
        if self.open {
            open(&page)?;
        }
        Ok(PagePath { path: shown(&page) })
    }
}

fn open(page: &Path) -> Result<(), Error> {
    let opener = match std::env::consts::OS {
        "macos" => "open",
        "windows" => "explorer",
        _ => "xdg-open",
    };
    let start = |page| {
        let mut command = std::process::Command::new(opener);
        command.arg(page).stdin(Stdio::null()).stdout(Stdio::null()).spawn()
    };
    // Not waited for, since some openers last as long as the browser.
    std::path::absolute(page).and_then(start).map(drop).map_err(|cause| {
        Error::in_file(
            ErrorKind::Setting,
            page,
            format!("cannot start `{opener}`: {cause}; open the file yourself"),
        )
    })
}

impl Answer for PagePath {}

impl fmt::Display for PagePath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.path)
    }
}
