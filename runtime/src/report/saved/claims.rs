//! Claims and critical failures.

use serde::{Deserialize, Serialize};

use super::{SavedRange, no_worse};
use crate::gate::{ClaimOutcome, ClaimResult, DropTest, Finding, Hold, HoldReason, Remedy, Results};
use crate::report::advice;
use crate::report::text::{counted, figure, safe};
use crate::report::trial::TrialView;
use crate::run::Run;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(in crate::report) struct ClaimSummary {
    pub claim: String,
    pub outcome: ClaimOutcome,
    pub threshold: f64,
    /// Whether the threshold is a floor, and not a ceiling.
    pub floor: bool,
    pub findings: Vec<FindingSummary>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(in crate::report) struct FindingSummary {
    pub configuration: String,
    pub outcome: ClaimOutcome,
    pub estimate: Option<SavedRange>,
    pub interval: Option<SavedRange>,
    pub units: usize,
    /// The first release did not save it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub unit: Option<Unit>,
    pub unknown: usize,
    pub sentence: String,
    pub remedy: Option<String>,
    pub notes: Vec<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub drop_test: Option<DropTest>,
}

/// What a finding counts as one piece of evidence.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(in crate::report) enum Unit {
    Case,
    Cluster,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(in crate::report) struct HoldSummary {
    /// A position in the run's trials.
    pub trial: usize,
    pub criterion: Option<String>,
    pub reason: HoldReason,
    /// Whether it is about an item of the criterion's checklist.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub item: bool,
    pub sentence: String,
}

impl Unit {
    pub fn of(finding: &Finding, run: &Run) -> Self {
        Self::within(run, finding.interval.is_some() || matches!(finding.remedy, Some(Remedy::MoreCases(_))))
    }

    /// An observed figure counts cases, whatever their clusters.
    fn within(run: &Run, is_inferred: bool) -> Self {
        if is_inferred && run.cases.iter().any(|case| case.cluster.is_some()) {
            Self::Cluster
        } else {
            Self::Case
        }
    }

    pub fn noun(self) -> &'static str {
        match self {
            Self::Case => "case",
            Self::Cluster => "cluster",
        }
    }
}

impl ClaimSummary {
    pub fn of(claim: &ClaimResult, results: &Results) -> Self {
        let mut findings = Vec::new();
        for finding in &claim.findings {
            let mut summary = FindingSummary {
                configuration: finding.configuration.clone(),
                outcome: finding.outcome,
                estimate: finding.estimate.as_ref().map(SavedRange::from),
                interval: finding.interval.map(SavedRange::from),
                units: finding.units,
                unit: Some(Unit::of(finding, &results.run)),
                unknown: finding.unknown,
                sentence: String::new(),
                remedy: advice::remedy(claim, finding, results),
                notes: [no_worse::notes(claim, finding, &results.run), finding.notes.clone()].concat(),
                drop_test: finding.drop_test,
            };
            summary.sentence = summary.figures(claim.threshold, &results.run);
            if !finding.configuration.is_empty() {
                summary.sentence.insert_str(0, &format!("{}: ", safe(&finding.configuration)));
            }
            findings.push(summary);
        }
        let ClaimResult { outcome, threshold, floor, .. } = *claim;
        Self { claim: claim.claim.clone(), outcome, threshold, floor, findings }
    }

    pub fn is_no_worse(&self) -> bool {
        self.findings.iter().any(|finding| finding.drop_test.is_some())
    }

    pub fn saw_no_drop(&self) -> bool {
        self.is_no_worse() && self.findings.iter().all(FindingSummary::saw_no_drop)
    }

    /// Its outcome, which is that of its worst finding.
    pub fn word(&self) -> &'static str {
        let worst = self.findings.iter().max_by_key(|finding| (finding.outcome, !finding.saw_no_drop()));
        worst.map_or("inconclusive", FindingSummary::word)
    }

    /// A finding's own outcome in brackets, where that is not the claim's.
    pub fn exception(&self, finding: &FindingSummary) -> String {
        if finding.word() == self.word() { String::new() } else { format!(" ({})", finding.word()) }
    }
}

impl FindingSummary {
    pub fn saw_no_drop(&self) -> bool {
        self.drop_test.is_some_and(|test| test.passed)
    }

    pub fn word(&self) -> &'static str {
        match self.outcome {
            ClaimOutcome::Shown => "shown",
            ClaimOutcome::Inconclusive if self.saw_no_drop() => "no drop seen",
            ClaimOutcome::Inconclusive => "inconclusive",
            ClaimOutcome::Refuted => "refuted",
        }
    }

    pub fn figures(&self, threshold: f64, run: &Run) -> String {
        let ends =
            |span: SavedRange| [*span.ends().start(), *span.ends().end()].map(|end| figure(end, threshold));
        let mut line =
            match self.estimate.map(|span| (ends(span), span.low.is_some() && span.low == span.high)) {
                None => "no figure".to_owned(),
                Some(([value, _], true)) => value,
                Some(([low, high], false)) => format!("between {low} and {high}"),
            };
        if let Some([low, high]) = self.interval.map(ends) {
            line += &format!(", interval {low} to {high}");
        }
        let unit = self.unit.unwrap_or_else(|| Unit::within(run, self.interval.is_some()));
        line += &format!(", on {}", counted(self.units, unit.noun()));
        if self.unknown > 0 {
            line += &format!(", with {} unknown", counted(self.unknown, "value"));
        }
        if let Some(test) = self.drop_test {
            line += &format!(", {}", no_worse::p_value(test));
        }
        line
    }

    /// What follows its figures.
    pub fn remarks(&self) -> impl Iterator<Item = &String> {
        self.notes.iter().chain(&self.remedy)
    }
}

impl HoldSummary {
    pub fn of(hold: &Hold, run: &Run) -> Self {
        let criterion = hold.criterion.map(|index| run.criteria[index].name.clone());
        let Hold { trial, reason, is_on_an_item: item, .. } = *hold;
        let summary = Self { trial, criterion, reason, item, sentence: String::new() };
        let label = safe(&TrialView::at(run, hold.trial).label());
        Self { sentence: format!("{label}: {}", summary.why()), ..summary }
    }

    pub fn why(&self) -> String {
        self.why_with(|code| format!("`{code}`"))
    }

    /// `quote` sets off each piece of code.
    pub fn why_with(&self, quote: fn(&str) -> String) -> String {
        let what = self.criterion.as_deref().map_or("a critical case".to_owned(), quote);
        let what = if self.item { format!("a critical item of {what}") } else { what };
        match self.reason {
            HoldReason::Failed => format!("{what} failed"),
            HoldReason::FailedAgain => format!("{what} passed, but failed when it was judged again"),
            HoldReason::Marked => format!("{what} was failed by the people who marked this answer"),
            HoldReason::SystemFailed => format!("the system failed, so {what} did not pass"),
            HoldReason::Unscored => format!("{what} is unscored, which is not a pass"),
            HoldReason::NeedsReview => format!("{what} waits for a person's mark in review"),
            HoldReason::NotApplicable => {
                let name = self.criterion.as_deref().unwrap_or_default();
                let limit = quote(&format!("observed(share({name} == NotApplicable) <= 0.2)"));
                format!("{what} was judged not applicable; to allow that, limit it, as in {limit}")
            }
        }
    }
}
