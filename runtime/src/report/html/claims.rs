//! Each claim as a sentence, and its intervals against its threshold.

use std::cmp::Reverse;

use super::Tone;
use super::chart::{Chart, ChartRow};
use crate::gate::ClaimOutcome;
use crate::report::saved::{ClaimSummary, FindingSummary};
use crate::report::{Summary, plain};
use crate::run::Run;
use crate::sorting::Sorting;

pub(super) struct ClaimCard<'a> {
    pub claim: &'a ClaimSummary,
    pub tone: Tone,
    pub sentence: Option<String>,
    pub chart: Chart,
    pub remarks: Vec<String>,
}

/// The worst first, so that the first screen has what stops the release.
pub(super) fn cards<'a>(summary: &'a Summary, run: &Run) -> Vec<ClaimCard<'a>> {
    let tone = |outcome| match outcome {
        ClaimOutcome::Shown if summary.caveat().is_some() => Tone::Faint,
        ClaimOutcome::Shown => Tone::Good,
        ClaimOutcome::Inconclusive => Tone::Doubt,
        ClaimOutcome::Refuted => Tone::Bad,
    };
    let card = |claim: &'a ClaimSummary| {
        let row = |finding: &FindingSummary| ChartRow {
            label: finding.configuration.clone(),
            caption: finding.figures(claim.threshold, run) + &claim.exception(finding),
            tone: tone(finding.outcome),
            estimate: finding.estimate,
            interval: finding.interval,
        };
        let (sentence, quantity) =
            plain::wording(claim, summary, run).map(|it| (it.sentence, it.quantity)).unzip();
        let chart = Chart {
            rows: claim.findings.iter().map(row).collect(),
            line: Some(claim.threshold),
            wanted_above: (!claim.is_no_worse()).then_some(claim.floor),
            quantity: quantity.unwrap_or_default(),
        };
        ClaimCard { claim, tone: tone(claim.outcome), sentence, chart, remarks: remarks(claim) }
    };
    let mut cards: Vec<_> = summary.claims.iter().map(card).collect();
    cards.order_by_key(|card| Reverse((card.claim.outcome, !card.claim.saw_no_drop())));
    cards
}

/// How to read the charts.
pub(super) fn legend(summary: &Summary) -> Vec<String> {
    let mut legend = Vec::new();
    if let Some(percent) = summary.stated_confidence() {
        if !summary.claims.iter().all(ClaimSummary::is_no_worse) {
            let rule = "A claim is shown (statistically supported) when its whole interval lies on the shaded side of the threshold.";
            legend.push(rule.to_owned());
        }
        legend.push(format!("Each end of an interval holds with {percent}% confidence."));
    }
    if summary.findings().any(|it| it.outcome == ClaimOutcome::Shown && it.interval.is_none()) {
        legend.push(
            "A figure without an interval describes this run, and says nothing about other cases.".to_owned(),
        );
    }
    if summary.findings().any(|finding| finding.unknown > 0) {
        legend.push("A thick bar is the range that missing grades leave.".to_owned());
    }
    legend
}

/// What holds for every finding is said once, and the rest with its configuration.
fn remarks(claim: &ClaimSummary) -> Vec<String> {
    let mut remarks = Vec::new();
    for (index, found) in claim.findings.iter().enumerate() {
        for remark in found.remarks() {
            if !claim.findings.iter().all(|other| other.remarks().any(|own| own == remark)) {
                remarks.push(format!("{}: {remark}", found.configuration));
            } else if index == 0 {
                remarks.push(remark.clone());
            }
        }
    }
    remarks
}
