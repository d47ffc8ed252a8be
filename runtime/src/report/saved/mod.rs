//! A study's results without its trials: the one view that every format renders, and that is saved beside the run.
//!
//! The serialised form of every type here is a stored format, which `docs/reports.md` describes. A `sentence` is
//! written from the other fields, for other programs, and is never read for what it says.

mod alignment;
mod audit;
mod claims;
mod comparison;
mod effects;
mod failure_kinds;
mod judging;
pub(super) mod no_worse;
mod reliability;
mod rivalry;
mod tags;
mod tallies;
mod tendency;

use std::ops::RangeInclusive;
use std::path::Path;

use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};

pub(super) use alignment::AlignmentSummary;
pub(crate) use alignment::describe_gains;
pub(super) use audit::{AgreementSummary, AuditSummary, MarkingSummary, ProbeSummary};
pub(super) use claims::{ClaimSummary, FindingSummary, HoldSummary, Unit};
pub(super) use comparison::{ComparisonSummary, MoveSummary};
pub(super) use effects::{ContrastSummary, EffectsSummary, StandingSummary};
pub(super) use failure_kinds::{FailureKindsSummary, KindSummary};
pub(super) use reliability::Reliability;
pub(super) use rivalry::RivalrySummary;
pub(super) use tags::{TagRow, TagsSummary};
pub(super) use tallies::{Distribution, GradeCounts, listed_grades};
pub(crate) use tallies::{StudySpending, TrialCounts};

use super::{headline, terminal};
use crate::error::{Error, ErrorKind};
use crate::gate::{ClaimOutcome, Outcome, Results, Trend};
use crate::model::Sources;
use crate::run::Run;
use crate::stats::Interval;
use crate::store::Format;

const FORMAT: Format = Format {
    name: "gradus-summary",
    version: 1,
    noun: "summary",
    repair: "run the study again to save a new one",
};
const EXTENSION: &str = "summary";

/// How many critical failures, moves, disagreements or contrasts are listed.
const MOST_LISTED: usize = 1000;

/// What a study found, without its trials. It is saved beside the run, and [`export`](super::export) takes the two.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Summary {
    /// The study's name.
    pub study: String,
    /// How it ended.
    pub outcome: Outcome,
    /// Whether its test passed.
    pub passed: bool,
    /// The outcome in a sentence.
    pub sentence: String,
    /// When the run began, in seconds since 1970.
    pub started: u64,
    /// The commit that was checked out.
    pub commit: Option<String>,
    /// The judge's fingerprint.
    pub fingerprint: String,
    pub(crate) regraded: bool,
    pub(crate) partial: Option<String>,
    /// How many cases an early stop left out.
    #[serde(default, skip_serializing_if = "tallies::is_zero")]
    pub(crate) skipped: usize,
    pub(crate) counts: TrialCounts,
    pub(crate) sources: Sources,
    pub(crate) spent: StudySpending,
    pub(super) confidence: f64,
    pub(super) claims: Vec<ClaimSummary>,
    pub(super) holds: Vec<HoldSummary>,
    pub(super) comparisons: Vec<ComparisonSummary>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) history: Vec<Trend>,
    pub(super) distributions: Vec<Distribution>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) reliability: Vec<Reliability>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) by_tag: Option<TagsSummary>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) failure_kinds: Option<FailureKindsSummary>,
    pub(super) judging: Vec<String>,
    pub(super) effects: Vec<EffectsSummary>,
    pub(super) audit: AuditSummary,
    /// Things to know that do not decide the outcome.
    pub warnings: Vec<String>,
    /// The report as the terminal shows it.
    pub text: String,
}

impl Summary {
    /// Sums up a study's results.
    pub fn of(results: &Results) -> Self {
        let summary = Self::without_text(results);
        Self { text: terminal::Report::of(&summary, &results.run).text(None), ..summary }
    }

    pub(super) fn without_text(results: &Results) -> Self {
        let run = &results.run;
        Self {
            study: run.study.clone(),
            outcome: results.outcome,
            passed: results.passed(),
            sentence: headline::sentence(results),
            started: run.started,
            commit: run.commit.clone(),
            fingerprint: run.fingerprint.to_string(),
            regraded: run.regraded,
            partial: run.partial.clone(),
            skipped: run.skipped,
            counts: TrialCounts::of(results),
            sources: run.sources,
            spent: StudySpending::of(results),
            confidence: results.confidence,
            claims: results.claims.iter().map(|claim| ClaimSummary::of(claim, results)).collect(),
            holds: results.holds.iter().take(MOST_LISTED).map(|hold| HoldSummary::of(hold, run)).collect(),
            comparisons: results
                .comparisons
                .iter()
                .map(|comparison| ComparisonSummary::of(comparison, run))
                .collect(),
            history: results.history.clone(),
            distributions: (0..run.criteria.len()).map(|index| Distribution::of(run, index)).collect(),
            reliability: Reliability::all(run),
            by_tag: results.by_tag.as_ref().map(|table| TagsSummary::of(table, run)),
            failure_kinds: results.failure_kinds.as_ref().map(|kinds| FailureKindsSummary::of(kinds, run)),
            judging: judging::lines(run),
            effects: results.effects.iter().map(EffectsSummary::of).collect(),
            audit: AuditSummary::of(results),
            warnings: results.warnings.clone(),
            text: String::new(),
        }
    }

    /// Reads the summary of the run that is saved at this path, without reading its trials.
    pub fn open(saved_run: impl AsRef<Path>) -> Result<Self, Error> {
        let read = FORMAT.read_typed::<Self, IgnoredAny>(&saved_run.as_ref().with_extension(EXTENSION))?;
        read.map(|(summary, _)| summary).ok_or_else(|| {
            let message = "there is no summary of this run; run the study again to save one, or if this is a shard, merge it";
            Error::in_file(ErrorKind::Storage, saved_run.as_ref(), message)
        })
    }

    pub(super) fn save(&self, saved_run: &Path) -> Result<(), Error> {
        FORMAT.write_typed(&saved_run.with_extension(EXTENSION), self, &[(); 0])
    }

    pub(super) fn is_of(&self, run: &Run) -> bool {
        (&self.study, self.started, self.counts.planned) == (&run.study, run.started, run.trial_count())
            && self.fingerprint == run.fingerprint.to_string()
            && self.holds.iter().all(|hold| hold.trial < run.trial_count())
    }

    /// Whether it passed only because the study allows inconclusive claims, or a `no_worse` saw no drop.
    pub(super) fn is_only_unrefuted(&self) -> bool {
        self.outcome == Outcome::Pass && self.claims.iter().any(|claim| claim.outcome != ClaimOutcome::Shown)
    }

    /// Why no claim of this run is evidence for a release.
    pub(in crate::report) fn caveat(&self) -> Option<&'static str> {
        let causes = [
            (self.audit.suspension.is_some(), "the judge is suspended"),
            (self.partial.is_some(), "only a part of the study was run"),
            (self.regraded, "the outputs are from an earlier run"),
        ];
        causes.into_iter().find_map(|(applies, cause)| applies.then_some(cause))
    }

    /// The outcome in capitals.
    pub(crate) fn word(&self) -> String {
        if !self.is_only_unrefuted() {
            format!("{:?}", self.outcome).to_uppercase()
        } else if self.claims.iter().all(|claim| claim.outcome == ClaimOutcome::Shown || claim.saw_no_drop())
        {
            "NO DROP SEEN".to_owned()
        } else {
            "NOT REFUTED".to_owned()
        }
    }

    pub(super) fn findings(&self) -> impl Iterator<Item = &FindingSummary> {
        self.claims.iter().flat_map(|claim| &claim.findings)
    }

    /// The confidence of each end of an interval, as a percentage. `None` if no claim has an interval.
    pub(super) fn stated_confidence(&self) -> Option<f64> {
        self.findings()
            .any(|finding| finding.interval.is_some())
            .then(|| (self.confidence * 1e6).round() / 1e4)
    }
}

/// A stretch of numbers. JSON has no infinity, so an open end is `None`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct SavedRange {
    pub low: Option<f64>,
    pub high: Option<f64>,
}

impl SavedRange {
    pub fn new(low: f64, high: f64) -> Self {
        let [low, high] = [low, high].map(|end| end.is_finite().then_some(end + 0.0));
        Self { low, high }
    }

    pub fn ends(self) -> RangeInclusive<f64> {
        self.low.unwrap_or(f64::NEG_INFINITY)..=self.high.unwrap_or(f64::INFINITY)
    }
}

impl From<&RangeInclusive<f64>> for SavedRange {
    fn from(range: &RangeInclusive<f64>) -> Self {
        Self::new(*range.start(), *range.end())
    }
}

impl From<Interval> for SavedRange {
    fn from(interval: Interval) -> Self {
        Self::new(interval.lower, interval.upper)
    }
}
