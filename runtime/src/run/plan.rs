//! A study with its types erased and its parts checked.

use std::ops::Range;
use std::path::PathBuf;

use futures_util::future::BoxFuture;

use super::{Run, SystemFailure, Trial, TrialRecord};
use crate::check::Checked;
use crate::error::Error;
use crate::rubric::Submission;

/// What one output gives to be graded.
pub(crate) struct Produced {
    pub output: Option<String>,
    /// One for each rubric.
    pub submissions: Vec<Submission>,
    /// One for each of [`Grading::checks`](super::Grading::checks).
    pub checked: Vec<Checked>,
}

/// One for each configuration that was asked for. An error stops the run, and a failure of the system does not.
pub(crate) type Production = Result<Result<Vec<Produced>, SystemFailure>, Error>;

/// Runs the system once, and then `grade` and the checks, for a case and the configurations that share that run.
pub(crate) type Produce =
    Box<dyn Fn(usize, Range<usize>, Trial) -> BoxFuture<'static, Production> + Send + Sync>;

/// Gives the saved trial of a case, a configuration and a repeat.
pub(crate) type SavedTrials = Box<dyn Fn(usize, usize, u32) -> TrialRecord + Send + Sync>;

/// The trials to run.
pub(crate) struct Plan {
    /// All of the run that is known before its first trial.
    pub run: Run,
    /// The folder `.gradus`.
    pub store: PathBuf,
    pub produce: Produce,
    /// In a regrading, the trials whose outputs `produce` gives. They say what the system spent and met.
    pub saved: Option<SavedTrials>,
    /// Whether the answers are in the cases, and the rubrics can tell them from the rest. A check may read any part.
    pub answers_in_cases: bool,
}
