//! What a study found.

use std::ops::RangeInclusive;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::{BaselineName, Comparison, Hold, Swap, TagTable, Trend};
use crate::analysis::{Analysis, FailureKinds};
use crate::audit::{Audit, MarkingStep};
use crate::error::Error;
use crate::run::Run;
use crate::stats::Interval;

/// A study's outcome, with the evidence for it. `Display` gives the report.
#[derive(Clone, Debug)]
#[non_exhaustive]
#[must_use = "a study that ran may still have failed; call `passed` or `assert_passed`"]
pub struct Results {
    /// Whether the study passed.
    pub outcome: Outcome,
    /// Each claim, in declared order.
    pub claims: Vec<ClaimResult>,
    /// The critical failures.
    pub holds: Vec<Hold>,
    /// Which cases changed: since the baseline, since a regraded run, and between the levels that claims compare.
    pub comparisons: Vec<Comparison>,
    /// What was found out about the judge.
    pub audit: Audit,
    /// In a study with `judges`, what it would conclude under each of them, in declared order.
    pub swaps: Vec<Swap>,
    /// What the factors do to each criterion that is not nominal. It has no part in the outcome.
    pub effects: Vec<Analysis>,
    /// Things to know that do not decide the outcome.
    pub warnings: Vec<String>,
    /// The one-sided confidence of each interval's ends.
    pub confidence: f64,
    /// The HTML report, unless it could not be written.
    pub report: Option<PathBuf>,
    /// Every trial.
    pub run: Run,
    /// The terminal's report as it was made for publishing, so that the test harness need not make it again.
    pub(crate) published_text: Option<String>,
    /// The baseline that the run became.
    pub(crate) accepted: Option<BaselineName>,
    /// Why it became none, though it was to. Once the run is published, this is the study's error.
    pub(crate) refusal: Option<Error>,
    pub(crate) history: Vec<Trend>,
    pub(crate) by_tag: Option<TagTable>,
    /// Under `GRADUS_EXPLAIN`.
    pub(crate) failure_kinds: Option<FailureKinds>,
}

impl Results {
    /// Whether the outcome is [`Outcome::Pass`] or [`Outcome::Accepted`].
    pub fn passed(&self) -> bool {
        matches!(self.outcome, Outcome::Pass | Outcome::Accepted)
    }
}

/// How a study ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Outcome {
    /// Nothing critical failed, and every claim was shown, is a `no_worse` that saw no drop, or under
    /// `inconclusive: allow` only lacks cases or marks.
    Pass,
    /// As `Pass`, except that the run became a baseline, so no claim against that was judged.
    Accepted,
    /// No claim was refuted, but one was not shown.
    Inconclusive,
    /// A claim was refuted.
    Fail,
    /// The study requires a current calibration, and the judge has none.
    Suspended,
    /// A critical criterion or a critical case did not pass.
    Hold,
    /// Only some of the cases were run, so nothing is shown about the study.
    Partial,
    /// One shard of the study ran. Its claims are judged when the shards are merged.
    Shard,
}

/// How a claim ended, from best to worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ClaimOutcome {
    /// It holds even with every missing grade at its least favourable.
    Shown,
    /// The evidence settles it neither way.
    Inconclusive,
    /// It fails even with every missing grade at its most favourable.
    Refuted,
}

/// One claim, judged in every configuration that it covers.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ClaimResult {
    /// The claim as it was written.
    pub claim: String,
    /// The worst of the findings' outcomes.
    pub outcome: ClaimOutcome,
    /// The number that the measure is held against.
    pub threshold: f64,
    /// Whether the threshold is a floor, and not a ceiling.
    pub floor: bool,
    /// One for each configuration, or each pair of them, that the claim covers.
    pub findings: Vec<Finding>,
    /// The one that it compares with.
    pub(crate) baseline: Option<BaselineName>,
    pub(crate) is_on_a_share: bool,
    pub(crate) is_about_the_judge: bool,
}

impl ClaimResult {
    /// Whether it is a `no_worse` claim that passed in every configuration.
    pub(crate) fn saw_no_drop(&self) -> bool {
        !self.findings.is_empty() && self.findings.iter().all(Finding::saw_no_drop)
    }
}

/// A claim's evidence in one configuration, or one pair of them.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Finding {
    /// The configuration, without a factor that the claim changes. Empty if there is only one.
    pub configuration: String,
    /// How the claim ended here.
    pub outcome: ClaimOutcome,
    /// The measure on these cases. It is a range when grades are missing, and `None` when there is no case.
    pub estimate: Option<RangeInclusive<f64>>,
    /// Its confidence bounds, widened for missing grades. `None` for `observed`, and with fewer than two units.
    pub interval: Option<Interval>,
    /// The number of independent units: cases, or clusters of them.
    pub units: usize,
    /// The trials whose value is not known, and which count at both extremes.
    pub unknown: usize,
    /// What would settle an inconclusive claim.
    pub remedy: Option<Remedy>,
    /// What else a reader should know.
    pub notes: Vec<String>,
    /// The test of a `no_worse` claim. Such a claim is never shown: where it passes, its outcome is inconclusive.
    pub drop_test: Option<DropTest>,
    /// Whether it is inconclusive only for want of cases or marks, which `inconclusive: allow` excuses.
    pub(crate) excusable: bool,
    pub(crate) outlook: Outlook,
    /// For the study's warnings.
    pub(super) warning: Option<String>,
}

/// The exact paired test of a `no_worse` claim.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct DropTest {
    /// One-sided, with every unknown value at its least favourable.
    pub p_value: f64,
    /// Whether it had the cases to see a drop, and saw none.
    pub passed: bool,
    /// If it passed, the drop that it would notice in half of all runs. `None` if there is no such drop.
    pub blind_spot: Option<f64>,
}

/// What advice on an inconclusive finding is made from, besides its remedy.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Outlook {
    /// Whether the estimate misses the threshold, with every unknown at its least favourable.
    pub falls_short: bool,
    /// The units that it would take if every unknown turned out at its best, where those alone would not do.
    pub units_if_all_were_known: Option<usize>,
    /// The units that it would take at [`second_try_confidence`](Self::second_try_confidence).
    pub units_at_second_try: Option<usize>,
    pub marking: Option<MarkingStep>,
    /// For a `no_worse` claim, the margin that this many cases could show in its place.
    pub margin: Option<f64>,
}

impl Outlook {
    /// A second try at this confidence adds only a fifth to the chance of a false pass.
    pub fn second_try_confidence(confidence: f64) -> f64 {
        1.0 - (1.0 - confidence) / 5.0
    }
}

impl Finding {
    /// Inconclusive, with no evidence.
    pub(super) fn empty(configuration: String) -> Self {
        Self {
            configuration,
            outcome: ClaimOutcome::Inconclusive,
            estimate: None,
            interval: None,
            units: 0,
            unknown: 0,
            remedy: None,
            notes: Vec::new(),
            drop_test: None,
            excusable: false,
            outlook: Outlook::default(),
            warning: None,
        }
    }

    pub(crate) fn saw_no_drop(&self) -> bool {
        self.drop_test.is_some_and(|test| test.passed)
    }

    /// The finding of a claim whose marks cannot be used.
    pub(super) fn refused(configuration: String, reason: String, step: MarkingStep) -> Self {
        Self {
            remedy: Some(Remedy::UsableMarks),
            notes: vec![reason],
            outlook: Outlook { marking: Some(step), ..Outlook::default() },
            ..Self::empty(configuration)
        }
    }
}

/// What would settle an inconclusive claim.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Remedy {
    /// More cases: about this many units in all if the results stay alike. `None` if no practical number would do.
    MoreCases(Option<usize>),
    /// More marks from people.
    MoreMarks,
    /// Marks that the claim can rest on: those that there are cannot be used.
    UsableMarks,
    /// Fewer unknown values. No number of cases makes up for them.
    FewerUnscored,
    /// A system that runs: its errors are why the figure falls short.
    FewerSystemErrors,
    /// Knowing what every trial spent.
    KnownSpending,
    /// A run in which the system's own calls are answered.
    FewerOutages,
    /// Accepting again, or restoring the baseline's cases that were removed or edited.
    NewBaseline,
}
