//! From the units' values to shown, refuted or inconclusive.

use std::ops::RangeInclusive;

use gradus_core::claim::Claim;

use super::values::{Evidence, Span};
use super::{ClaimOutcome, Finding, Remedy};
use crate::stats::{Interval, mean_bounds};

/// Past this, "more cases" is not practical advice.
const MOST_UNITS: usize = 50_000;
/// Means of thirds and tenths round, and must not miss a threshold that they meet exactly.
const ROUNDING: f64 = 1e-11;

/// A claim's threshold, with what is needed to hold values against it.
pub(super) struct Test<'a> {
    pub claim: &'a Claim,
    /// The values that a unit can have.
    pub range: RangeInclusive<f64>,
    pub confidence: f64,
}

impl Test<'_> {
    fn holds(&self, value: f64) -> bool {
        let threshold = self.claim.threshold;
        let met_exactly = (value - threshold).abs() <= ROUNDING * threshold.abs().max(1.0);
        self.claim.comparison.holds(if met_exactly { threshold } else { value }, threshold)
    }

    pub fn outcome(&self, span: Span) -> ClaimOutcome {
        match (self.holds(span.low), self.holds(span.high)) {
            (true, true) => ClaimOutcome::Shown,
            (false, false) => ClaimOutcome::Refuted,
            _ => ClaimOutcome::Inconclusive,
        }
    }

    /// The lower bound with every unknown at its lowest, and the upper bound with every one at its highest.
    fn interval(&self, units: &[Span]) -> Option<Interval> {
        let bounds = |end: fn(&Span) -> f64| {
            mean_bounds(&units.iter().map(end).collect::<Vec<_>>(), self.range.clone(), self.confidence)
        };
        let low = bounds(|span| span.low)?;
        let high =
            if units.iter().all(|span| span.low == span.high) { low } else { bounds(|span| span.high)? };
        Some(Interval { lower: low.lower, upper: high.upper })
    }

    pub fn inferred(&self, units: &[Span]) -> ClaimOutcome {
        self.at(self.interval(units))
    }

    pub fn at(&self, interval: Option<Interval>) -> ClaimOutcome {
        interval.map_or(ClaimOutcome::Inconclusive, |Interval { lower, upper }| {
            self.outcome(Span { low: lower, high: upper })
        })
    }

    pub fn finding(
        &self,
        configuration: String,
        units: &[Span],
        estimate: Option<Span>,
        unknown: usize,
    ) -> Finding {
        let interval = if self.claim.observed { None } else { self.interval(units) };
        let as_observed = estimate.map_or(ClaimOutcome::Inconclusive, |estimate| self.outcome(estimate));
        let outcome = if self.claim.observed { as_observed } else { self.at(interval) };
        let remedy = (outcome == ClaimOutcome::Inconclusive).then(|| match as_observed {
            ClaimOutcome::Inconclusive => Remedy::FewerUnscored,
            _ => Remedy::MoreCases(self.units_needed(units)),
        });
        let estimate = estimate.map(|span| span.low..=span.high);
        Finding {
            configuration,
            outcome,
            estimate,
            interval,
            units: units.len(),
            unknown,
            remedy,
            notes: Vec::new(),
        }
    }

    /// The finding that this evidence gives, with what a reader should know of it.
    pub fn weigh(&self, configuration: String, evidence: &Evidence<'_>) -> Finding {
        let units = evidence.units();
        let mut finding = self.finding(configuration, &units, Span::mean(&units), evidence.unknown());
        let falls_short = |values: &[Span]| {
            Span::mean(values).is_none_or(|estimate| self.outcome(estimate) != ClaimOutcome::Shown)
        };
        if falls_short(&units) && evidence.failures + evidence.unavailable > evidence.unscored {
            finding.remedy = finding.remedy.map(|_| Remedy::FewerSystemErrors);
        }
        // One unit can refute nothing, so its failure is not to be excused as a mere lack of cases.
        if units.len() == 1 && falls_short(&units) && matches!(finding.remedy, Some(Remedy::MoreCases(_))) {
            finding.remedy = None;
        }
        // Many small clusters must not outvote a large one that fails.
        if finding.outcome == ClaimOutcome::Shown && falls_short(&evidence.cases()) {
            finding.outcome = ClaimOutcome::Inconclusive;
            finding.notes.push("it holds with each cluster weighing the same, but not over the cases: the large clusters do worse".to_owned());
        }
        let counted = [
            (
                evidence.not_applicable,
                "not applicable, and so counted at both extremes; see `where applicable`",
            ),
            (evidence.left_out, "not applicable, and left out"),
            (
                evidence.old_failures,
                "failed in the old system and took the worst grade, which flatters the change",
            ),
            (
                evidence.unavailable,
                "old trials count as unknown: the fault may be an outage, or one that both sides share",
            ),
        ];
        finding.notes.extend(
            counted
                .into_iter()
                .filter(|(count, _)| *count > 0)
                .map(|(count, note)| format!("{count} {note}")),
        );
        finding
    }

    /// About how many units like these would settle the claim.
    pub fn units_needed(&self, units: &[Span]) -> Option<usize> {
        let mut sorted = units.to_vec();
        sorted.sort_by(|left, right| left.low.total_cmp(&right.low));
        let settles = |count: usize| {
            let alike: Vec<Span> =
                (0..count).map(|index| sorted[(2 * index + 1) * sorted.len() / (2 * count)]).collect();
            self.inferred(&alike) != ClaimOutcome::Inconclusive
        };
        let doublings = std::iter::successors(Some(units.len().max(1) * 2), |count| Some(count * 2));
        let mut enough = doublings
            .take_while(|count| !units.is_empty() && *count <= MOST_UNITS)
            .find(|count| settles(*count))?;
        let mut too_few = enough / 2;
        while enough - too_few > 1 + too_few / 200 {
            let middle = too_few.midpoint(enough);
            if settles(middle) {
                enough = middle;
            } else {
                too_few = middle;
            }
        }
        Some(enough)
    }
}
