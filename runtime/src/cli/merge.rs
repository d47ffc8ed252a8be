//! `gradus merge`: shards become one run, whose claims are judged once.

use std::fmt;
use std::path::PathBuf;

use clap::Args;
use serde::Serialize;

use super::output::{Answer, Exit};
use super::root::{Root, shown};
use crate::error::Error;
use crate::gate::Results;
use crate::report::Summary;
use crate::study::merge;

/// Join the shards of a study, and judge its claims
///
/// Each job with `GRADUS_SHARD=i/n` saves a shard under `.gradus/shards/`. A missing, repeated or mismatched one is
/// refused. The exit code is 1 unless every study passed.
#[derive(Args)]
#[command(after_help = "Examples:
  gradus merge .gradus/shards
  gradus merge job-1 job-2 job-3 --json")]
pub(super) struct Command {
    /// The shards' files, or folders that hold them
    #[arg(required = true)]
    files: Vec<PathBuf>,
    #[command(flatten)]
    root: Root,
}

#[derive(Serialize)]
struct MergeOutcome {
    passed: bool,
    studies: Vec<MergedStudy>,
}

#[derive(Serialize)]
struct MergedStudy {
    report: Option<String>,
    #[serde(flatten)]
    summary: Summary,
}

impl Command {
    pub fn run(&self) -> Result<impl Answer, Error> {
        let results = merge(&self.root.find()?, &self.files)?;
        let study =
            |it: &Results| MergedStudy { report: it.report.as_deref().map(shown), summary: Summary::of(it) };
        Ok(MergeOutcome {
            passed: results.iter().all(Results::passed),
            studies: results.iter().map(study).collect(),
        })
    }
}

impl Answer for MergeOutcome {
    fn exit(&self) -> Exit {
        if self.passed { Exit::Fine } else { Exit::QualityFailed }
    }
}

impl fmt::Display for MergeOutcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for study in &self.studies {
            writeln!(f, "{}", study.summary.text)?;
        }
        // Otherwise the last line could be one study's pass, below another's failure.
        if self.studies.len() > 1 {
            for MergedStudy { summary, .. } in &self.studies {
                writeln!(f, "{}: {}", summary.study, summary.sentence)?;
            }
        }
        Ok(())
    }
}
