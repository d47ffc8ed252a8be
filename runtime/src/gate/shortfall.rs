//! People mark each case's first answer. A corrected claim is about every repeat, and the later ones may be worse.

use std::ops::RangeInclusive;

use gradus_core::claim::Claim;

use super::evidence::Evidence;
use super::values::Span;
use crate::stats::Interval;

/// How much less favourable to a claim all the repeats are than the first answers, as the judge has them.
#[derive(Clone, Copy)]
pub(super) struct Shortfall {
    /// One of these is zero.
    below: f64,
    above: f64,
}

impl Shortfall {
    /// An unknown grade counts against the claim on both sides.
    pub fn of(claim: &Claim, first: &Evidence<'_>, later: &Evidence<'_>, repeats: u32) -> Self {
        let [first, later] = [first, later].map(|evidence| Span::mean(&evidence.unit_values()));
        let gap = first.zip(later).map_or(0.0, |(first, later)| later.worst(claim) - first.best(claim));
        let excess = gap * (1.0 - 1.0 / f64::from(repeats));
        if claim.comparison.wants_high() {
            Self { below: (-excess).max(0.0), above: 0.0 }
        } else {
            Self { below: 0.0, above: excess.max(0.0) }
        }
    }

    /// Moves the unfavourable ends, but not out of the range.
    pub fn widen(self, estimate: Span, interval: Interval, range: &RangeInclusive<f64>) -> (Span, Interval) {
        let lower = |value: f64| (value - self.below).max(range.start().min(value));
        let higher = |value: f64| (value + self.above).min(range.end().max(value));
        (
            Span { low: lower(estimate.low), high: higher(estimate.high) },
            Interval { lower: lower(interval.lower), upper: higher(interval.upper) },
        )
    }

    pub fn note(self) -> Option<String> {
        let size = self.below + self.above;
        (size >= 0.0005).then(|| {
            format!("people marked first answers, and all the repeats may be {size:.3} worse; that counts against the claim")
        })
    }
}
