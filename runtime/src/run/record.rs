//! What happened in a run, before any claim is judged.

use std::collections::BTreeMap;
use std::fmt;
use std::ops::Range;

use crate::error::Error;
use gradus_core::rubric::Definition;
use serde::{Deserialize, Serialize};

use super::{Configuration, Declared, Factor, Fraction, Kept, Part, Scorecard, TrialTable};
use crate::judge::{Fingerprint, Judgment};
use crate::model::{Role, Sources, Spent, Versions};
use crate::rubric::{Cause, Criterion, Grade, Graded, Input, Rubric, RubricBuilder, Unscored};
use crate::store::Shelf;
use std::sync::Arc;

/// Every trial of a study, with what is needed to read them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Run {
    /// The study's name.
    pub study: String,
    /// The cases, in the order of their file.
    pub cases: Vec<Case>,
    /// The factors, in declared order.
    pub factors: Vec<Factor>,
    /// The configurations that were run.
    pub configurations: Vec<Configuration>,
    /// What a fractional design cannot tell apart.
    pub fraction: Option<Fraction>,
    /// How many times each case was run in each configuration.
    pub repeats: u32,
    /// How many outputs each run of the system gave. They are the levels of the last factor, and share that run's cost.
    pub outputs: usize,
    /// When it began, in seconds since 1970.
    pub started: u64,
    /// The commit that was checked out, if the crate is in a Git repository.
    pub commit: Option<String>,
    /// Why it holds only some of the study's cases, if it does.
    pub partial: Option<String>,
    /// How many of the study's cases it leaves out, because it stopped early.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub skipped: usize,
    pub(crate) part: Option<Part>,
    pub(crate) declared: Declared,
    pub(crate) definitions: Vec<Definition>,
    /// The criteria of all the rubrics in declared order, and then the checks.
    pub criteria: Vec<Criterion>,
    /// What identifies the judge.
    pub fingerprint: Fingerprint,
    /// The models that were asked, and on whose behalf.
    pub models: Vec<(Role, String)>,
    /// The models that graded for the system, as in a loop that they steered.
    pub steering: Vec<String>,
    /// What answered to the models' names.
    #[serde(default, skip_serializing_if = "Versions::is_empty")]
    pub(crate) versions: Versions,
    /// Where the replies came from.
    pub sources: Sources,
    /// Whether the outputs are those of a saved run, so that the system did not run.
    pub regraded: bool,
    /// In a regraded run, the id of a case that was edited after its output was made.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) edited_case: Option<String>,
    /// The trials by case, then configuration, then repeat, whatever order they finished in.
    pub trials: Vec<TrialRecord>,
    /// Holds the trials in place of `trials`, until a caller outside gradus gets the run.
    #[serde(skip)]
    pub(crate) table: Option<TrialTable>,
}

fn is_zero(count: &usize) -> bool {
    *count == 0
}

/// What a study knows of one case.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Case {
    /// Its `id`, or else its position from 1.
    pub id: String,
    /// Changes when the case is edited. Where the answer is in the case, changing it is not an edit.
    pub digest: String,
    /// Its tags, for `where tag == …`.
    pub tags: Vec<String>,
    /// The cases that share this name count as one unit of evidence.
    pub cluster: Option<String>,
    /// Whether its failure holds the study.
    pub critical: bool,
    /// Whether a checklist of its own has a critical item, or cannot be shown to have none.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) may_have_critical_items: bool,
}

impl Case {
    /// What names its unit of evidence: its cluster, or else itself.
    pub(crate) fn unit(&self) -> String {
        self.cluster
            .as_ref()
            .map_or_else(|| format!("case {}", self.id), |cluster| format!("cluster {cluster}"))
    }
}

/// One run of the system on one case, and its grades.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct TrialRecord {
    /// The position of its case in [`Run::cases`].
    pub case: usize,
    /// The position of its configuration in [`Run::configurations`].
    pub configuration: usize,
    /// Which repeat it is, from 0.
    pub repeat: u32,
    /// The system's output, as JSON. `None` if there is no system, or it failed.
    pub output: Option<Kept<String>>,
    /// A judgment under each rubric and then one without inputs for all the checks, or why there was nothing to judge.
    pub judgments: Result<Vec<Judgment>, SystemFailure>,
    /// Whether one of the system's own calls failed or was abandoned, so that the trial does not show what the system
    /// does. It counts as unknown. A fallback in a study that counts them is no outage.
    pub outage: bool,
    /// What the system's calls cost. Of several outputs, each has the calls that were [charged](super::Trial::charge_to) to it.
    pub system_spent: Spent,
    /// What the judge's calls cost.
    pub judge_spent: Spent,
    /// What the calls of a simulated user cost.
    #[serde(default, skip_serializing_if = "Spent::is_nothing")]
    pub simulator_spent: Spent,
    /// What the whole run of the system cost, if that is more than this output's share.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) whole_spent: Option<Box<Spent>>,
    /// In a study with `judges`, the models that the system asked.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) authors: Vec<String>,
}

/// Why a system gave no output. It is counted apart from the judge's failures, and takes the worst grade.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct SystemFailure {
    /// How it failed.
    pub kind: FailureKind,
    /// Its error or panic message.
    pub message: String,
}

/// How a system failed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum FailureKind {
    /// It returned an error.
    Errored,
    /// It panicked, or `grade` panicked on its output.
    Panicked,
    /// It ran past the study's `timeout`.
    TimedOut,
    /// Its agent reached the step limit without an answer.
    StepLimit,
    /// The simulated user failed, so the trial is unknown.
    SimulatorFailed,
}

impl fmt::Display for FailureKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Errored => "errored",
            Self::Panicked => "panicked",
            Self::TimedOut => "timed out",
            Self::StepLimit => "ran out of steps",
            Self::SimulatorFailed => "lost its simulated user",
        })
    }
}

/// How one trial fared on one criterion.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Score<'a> {
    /// The judge gave a grade.
    Graded(&'a Graded),
    /// The judge gave none.
    Unscored(&'a Unscored),
    /// The system gave nothing to judge.
    SystemFailed(&'a SystemFailure),
}

impl<'a> Score<'a> {
    /// The grade, if there is one.
    pub fn grade(self) -> Option<&'a Grade> {
        match self {
            Self::Graded(graded) => Some(&graded.grade),
            Self::Unscored(_) | Self::SystemFailed(_) => None,
        }
    }
}

/// How many trials came to what. `planned` is the sum of `scored`, `unscored` and `system_failures`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Counts {
    /// Cases times configurations times repeats.
    pub planned: usize,
    /// Trials with a grade for every criterion.
    pub scored: usize,
    /// Trials that lack a grade, by the first cause.
    pub unscored: BTreeMap<Cause, usize>,
    /// Trials in which the system gave no output.
    pub system_failures: BTreeMap<FailureKind, usize>,
    /// Requests made because a reply could not be read.
    pub repairs: usize,
    /// Grades moved onto their scale by `#[clamp]`.
    pub clamped: usize,
    /// Grades of "not applicable".
    pub not_applicable: usize,
}

impl TrialRecord {
    fn grades(&self) -> impl Iterator<Item = &Result<Graded, Unscored>> {
        self.judgments.iter().flatten().flat_map(|judgment| &judgment.grades)
    }

    /// How it fared on the criterion at this position in [`Run::criteria`].
    pub fn score(&self, criterion: usize) -> Option<Score<'_>> {
        match &self.judgments {
            Err(failure) => Some(Score::SystemFailed(failure)),
            Ok(_) => self
                .grades()
                .nth(criterion)
                .map(|grade| grade.as_ref().map_or_else(Score::Unscored, Score::Graded)),
        }
    }

    pub(super) fn is_shelved(&self) -> bool {
        self.judgments.iter().flatten().any(|judgment| judgment.inputs.is_shelved())
    }

    pub(super) fn shelve(&mut self, shelf: &Arc<Shelf>) {
        if let Some(output) = &mut self.output {
            output.shelve(shelf);
        }
        let Ok(judgments) = &mut self.judgments else { return };
        // Reading a record back leaves room for four of each.
        judgments.shrink_to_fit();
        for judgment in judgments {
            judgment.grades.shrink_to_fit();
            judgment.inputs.shelve(shelf);
            judgment.replies.shelve(shelf);
        }
    }

    /// Whether the judge gave or withheld every grade under the rubrics, with none left to a cascade or a review.
    pub(crate) fn is_the_judges(&self) -> bool {
        let under_rubrics =
            self.judgments.iter().flatten().filter(|judgment| !judgment.inputs.peek().is_empty());
        let mut grades = under_rubrics.flat_map(|judgment| &judgment.grades);
        self.judgments.is_ok() && grades.all(super::judging::is_the_judges)
    }

    /// The first reason that it lacks a grade.
    pub fn unscored(&self) -> Option<&Unscored> {
        self.grades().find_map(|grade| grade.as_ref().err())
    }
}

impl Run {
    /// The rubrics that the judge was given.
    pub fn rubrics(&self) -> Result<Vec<Rubric>, Error> {
        self.definitions.iter().map(|definition| RubricBuilder(definition.clone()).build()).collect()
    }

    /// The rubrics' criteria, without the checks.
    pub(crate) fn judged(&self) -> &[Criterion] {
        &self.criteria[..self.criteria.partition_point(|criterion| !criterion.check)]
    }

    /// The criteria that marks and probes are about: the rubrics', and the checks if the study audits them.
    pub(crate) fn audited(&self) -> &[Criterion] {
        if self.declared.audits_checks { &self.criteria } else { self.judged() }
    }

    /// The inputs of each rubric.
    pub(crate) fn inputs(&self) -> impl Iterator<Item = &Vec<Input>> {
        self.definitions.iter().map(|definition| &definition.inputs)
    }

    /// What the trials spent in one role. A run of the system that gave several outputs counts once.
    pub fn spent(&self, role: Role) -> Spent {
        let mut spent = Spent::default();
        for (configuration, spending) in self.spending().iter().enumerate() {
            match role {
                Role::Judge => spent += spending.judge,
                Role::System if self.is_first_output(configuration) => spent += spending.whole,
                Role::Simulator if self.is_first_output(configuration) => spent += spending.simulator,
                Role::System | Role::Simulator => {}
            }
        }
        spent
    }

    /// False for a configuration that shares its runs of the system with the one before it.
    pub(crate) fn is_first_output(&self, configuration: usize) -> bool {
        let of_system = |index: usize| Some(self.configurations.get(index)?.levels().split_last()?.1);
        self.outputs < 2 || configuration == 0 || of_system(configuration) != of_system(configuration - 1)
    }

    /// The configurations that the system runs in, each with the positions of those that share its runs.
    pub(crate) fn system_configurations(&self) -> Vec<(Configuration, Range<usize>)> {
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

    /// The position of the criterion with this name.
    pub fn criterion(&self, name: &str) -> Option<usize> {
        self.criteria.iter().position(|criterion| criterion.name == name)
    }

    /// The repeats of one case in one configuration, both given by position.
    pub fn trials_of(&self, case: usize, configuration: usize) -> &[TrialRecord] {
        self.trials
            .get(self.positions_of(case, configuration))
            .filter(|_| configuration < self.configurations.len())
            .unwrap_or_default()
    }

    /// Whether a trial passed its rubrics, as [`Verdict::passed`](crate::Verdict::passed) has it.
    /// `None` if a grade is missing and none of the others failed.
    pub fn passed(&self, trial: &TrialRecord) -> Option<bool> {
        Scorecard::of(trial).passed(&self.criteria)
    }

    /// The texts that were under judgment in a trial. In a study of checks alone, it is the output as JSON.
    pub fn graded_texts<'a>(&'a self, trial: &'a TrialRecord) -> impl Iterator<Item = &'a str> {
        let rubrics = self.inputs().zip(trial.judgments.iter().flatten());
        let values = rubrics.flat_map(|(inputs, judgment)| inputs.iter().zip(&judgment.inputs));
        values
            .filter(|(input, _)| input.graded)
            .flat_map(|(_, value)| value.texts())
            .map(String::as_str)
            .chain(trial.output.as_deref().map(String::as_str).filter(|_| self.definitions.is_empty()))
    }

    /// How many trials came to what.
    pub fn counts(&self) -> Counts {
        let mut counts = Counts { planned: self.trial_count(), ..Counts::default() };
        for trial in self.outlines() {
            match (trial.failure(), trial.causes().next()) {
                (Some(kind), _) => *counts.system_failures.entry(kind).or_default() += 1,
                (None, Some(cause)) => *counts.unscored.entry(cause).or_default() += 1,
                (None, None) => counts.scored += 1,
            }
            counts.repairs += trial.card.repairs;
            counts.clamped += trial.card.clamped;
            for criterion in 0..self.criteria.len() {
                counts.not_applicable += usize::from(trial.grade(criterion) == Some(&Grade::NotApplicable));
            }
        }
        counts
    }

    /// Names a trial for people: its case, and its configuration and repeat where there are several.
    pub fn label(&self, trial: &TrialRecord) -> String {
        let mut label = self.cases.get(trial.case).map(|case| case.id.clone()).unwrap_or_default();
        if let Some(configuration) =
            self.configurations.get(trial.configuration).filter(|_| !self.factors.is_empty())
        {
            label += &format!(" [{configuration}]");
        }
        if self.repeats > 1 {
            label += &format!(" repeat {}", trial.repeat.saturating_add(1));
        }
        label
    }
}
