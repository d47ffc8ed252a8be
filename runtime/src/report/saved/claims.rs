//! Claims and critical failures, as they are saved.

use serde::{Deserialize, Serialize};

use super::Span;
use crate::gate::{ClaimOutcome, ClaimResult, Finding, Hold, HoldReason, Results};
use crate::report::{advice, claims, evidence};
use crate::run::Run;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(in crate::report) struct Claimed {
    pub claim: String,
    pub outcome: ClaimOutcome,
    pub threshold: f64,
    /// Whether the threshold is a floor, and not a ceiling.
    pub floor: bool,
    pub findings: Vec<Found>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(in crate::report) struct Found {
    pub configuration: String,
    pub outcome: ClaimOutcome,
    pub estimate: Option<Span>,
    pub interval: Option<Span>,
    pub units: usize,
    pub unknown: usize,
    pub sentence: String,
    pub remedy: Option<String>,
    pub notes: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(in crate::report) struct Held {
    /// A position in the run's trials.
    pub trial: usize,
    pub criterion: Option<String>,
    pub reason: HoldReason,
    pub sentence: String,
}

impl Claimed {
    pub fn of(claim: &ClaimResult, results: &Results) -> Self {
        let run = &results.run;
        let found = |finding: &Finding| Found {
            configuration: finding.configuration.clone(),
            outcome: finding.outcome,
            estimate: finding.estimate.as_ref().map(Span::from),
            interval: finding.interval.map(Span::from),
            units: finding.units,
            unknown: finding.unknown,
            sentence: claims::figures(claim, finding, run),
            remedy: advice::remedy(finding, results),
            notes: finding.notes.clone(),
        };
        Self {
            claim: claim.claim.clone(),
            outcome: claim.outcome,
            threshold: claim.threshold,
            floor: claim.floor,
            findings: claim.findings.iter().map(found).collect(),
        }
    }
}

impl Found {
    /// What follows its figures.
    pub fn remarks(&self) -> impl Iterator<Item = &String> {
        self.notes.iter().chain(&self.remedy)
    }
}

impl Held {
    pub fn of(hold: &Hold, run: &Run) -> Self {
        Self {
            trial: hold.trial,
            criterion: hold.criterion.map(|index| run.criteria[index].name.clone()),
            reason: hold.reason,
            sentence: evidence::hold_line(run, hold),
        }
    }
}
