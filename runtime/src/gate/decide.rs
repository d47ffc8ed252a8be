//! From the units' values to shown, refuted or inconclusive.

use std::ops::RangeInclusive;

use gradus_core::claim::Claim;

use super::values::Span;
use super::{ClaimOutcome, Finding};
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
    pub fn meets(claim: &Claim, value: f64) -> bool {
        let threshold = claim.threshold;
        let met_exactly = (value - threshold).abs() <= ROUNDING * threshold.abs().max(1.0);
        claim.comparison.holds(if met_exactly { threshold } else { value }, threshold)
    }

    pub fn outcome(&self, span: Span) -> ClaimOutcome {
        match (Self::meets(self.claim, span.low), Self::meets(self.claim, span.high)) {
            (true, true) => ClaimOutcome::Shown,
            (false, false) => ClaimOutcome::Refuted,
            _ => ClaimOutcome::Inconclusive,
        }
    }

    /// The lower bound with every unknown at its lowest, and the upper bound with every one at its highest.
    pub fn interval(&self, units: &[Span]) -> Option<Interval> {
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

    /// The outcome that these figures give, without counts or advice.
    pub fn finding(
        &self,
        configuration: String,
        estimate: Option<Span>,
        interval: Option<Interval>,
    ) -> Finding {
        let as_observed = estimate.map_or(ClaimOutcome::Inconclusive, |estimate| self.outcome(estimate));
        let mut finding = Finding::empty(configuration);
        finding.outcome = if self.claim.observed { as_observed } else { self.at(interval) };
        finding.estimate = estimate.map(|span| span.low..=span.high);
        finding.interval = interval;
        finding.outlook.falls_short = as_observed != ClaimOutcome::Shown;
        finding
    }

    /// About how many units like these would settle the claim.
    pub fn units_needed(&self, units: &[Span]) -> Option<usize> {
        if units.is_empty() || 2 * units.len() > MOST_UNITS {
            return None;
        }
        let mut sorted = units.to_vec();
        sorted.sort_by(|left, right| left.low.total_cmp(&right.low));
        let settles = |count: usize| {
            let alike: Vec<Span> =
                (0..count).map(|index| sorted[(2 * index + 1) * sorted.len() / (2 * count)]).collect();
            self.inferred(&alike) != ClaimOutcome::Inconclusive
        };
        let doublings = std::iter::successors(Some(units.len() * 2), |count| Some(count * 2));
        let mut enough = doublings.take_while(|count| *count <= MOST_UNITS).find(|count| settles(*count))?;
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
