//! `gradus show`: a run's results, or one of its cases.

use std::fmt;

use clap::Args;
use serde::Serialize;

use super::case::CaseView;
use super::find::Which;
use crate::cli::output::{Answer, Exit, Output};
use crate::cli::root::shown;
use crate::error::Error;
use crate::report::Summary;
use crate::report::text::timestamp;
use crate::run::Run;

/// Show a saved run's results, or all that happened to one case
///
/// Without `--case`, the exit code is 1 unless the run passed.
#[derive(Args)]
#[command(after_help = "Examples:
  gradus show
  gradus show support_bot~1
  gradus show support_bot --case late-fee")]
pub(in crate::cli) struct Command {
    #[command(flatten)]
    which: Which,
    /// The id of a case: its texts, outputs, grades, explanations and raw replies
    #[arg(long, value_name = "ID", allow_hyphen_values = true)]
    case: Option<String>,
}

impl Command {
    pub fn run(&self, output: Output) -> Result<Exit, Error> {
        let path = self.which.path()?;
        match &self.case {
            Some(case) => output.answer(&CaseView::new(&Run::open_compact(&path)?, case)?),
            None => output.answer(&SavedSummary { summary: Summary::open(&path)?, path: shown(&path) }),
        }
    }
}

#[derive(Serialize)]
struct SavedSummary {
    path: String,
    #[serde(flatten)]
    summary: Summary,
}

impl Answer for SavedSummary {
    fn exit(&self) -> Exit {
        if self.summary.passed { Exit::Fine } else { Exit::QualityFailed }
    }
}

impl fmt::Display for SavedSummary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "The run of {} UTC, saved as {}\n\n{}",
            timestamp(self.summary.started),
            self.path,
            self.summary.text
        )
    }
}
