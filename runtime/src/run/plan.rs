//! A study with its types erased and its parts checked.

use std::ops::Range;
use std::path::PathBuf;

use futures_util::future::BoxFuture;

use super::{Case, Configuration, Declared, Factor, Fraction, Purpose, SystemFailure, Trial};
use crate::check::Checked;
use crate::error::Error;
use crate::judge::{Fingerprint, Judge};
use crate::rubric::{Criterion, Rubric, Submission};

/// What one output gives to be graded.
pub(crate) struct Produced {
    pub output: Option<String>,
    /// One for each rubric.
    pub submissions: Vec<Submission>,
    /// One for each of [`Plan::checks`].
    pub checked: Vec<Checked>,
}

/// One for each configuration that was asked for. An error stops the run, and a failure of the system does not.
pub(crate) type Production = Result<Result<Vec<Produced>, SystemFailure>, Error>;

/// Runs the system once, and then `grade` and the checks, for a case and the configurations that share that run.
pub(crate) type Produce =
    Box<dyn Fn(usize, Range<usize>, Trial) -> BoxFuture<'static, Production> + Send + Sync>;

pub(crate) struct Plan {
    pub study: String,
    /// The folder `.gradus`.
    pub store: PathBuf,
    pub declared: Declared,
    pub cases: Vec<Case>,
    pub factors: Vec<Factor>,
    pub configurations: Vec<Configuration>,
    pub fraction: Option<Fraction>,
    pub repeats: u32,
    /// How many outputs a run of the system gives. Several are the levels of the last factor.
    pub outputs: usize,
    pub rubrics: Vec<Rubric>,
    /// The rubrics' criteria, and then the checks'.
    pub criteria: Vec<Criterion>,
    pub checks: Vec<Purpose>,
    /// `None` only if there is no rubric.
    pub judge: Option<Judge>,
    /// Of the judge and the checks.
    pub fingerprint: Fingerprint,
    pub concurrency: usize,
    pub produce: Produce,
}

impl Plan {
    /// The fingerprint of the judge alone, which is what a calibration is about.
    pub fn judge_fingerprint(&self) -> Fingerprint {
        self.judge.as_ref().map(|judge| judge.fingerprint(&self.rubrics)).unwrap_or_default()
    }

    /// The configurations that the system runs in, each with the positions of those that share its runs.
    pub fn shared(&self) -> Vec<(Configuration, Range<usize>)> {
        let mut groups: Vec<(Configuration, Range<usize>)> = Vec::new();
        for (position, configuration) in self.configurations.iter().enumerate() {
            let (own, _) = configuration.split(self.outputs);
            match groups.last_mut() {
                Some((last, range)) if *last == own => range.end += 1,
                _ => groups.push((own, position..position + 1)),
            }
        }
        groups
    }
}
