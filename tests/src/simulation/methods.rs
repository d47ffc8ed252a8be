//! Three ways to decide a claim from a sample: ours, comparing means, and the t interval.

use std::collections::HashMap;
use std::sync::LazyLock;

use gradus::stats::{Interval, mean_bounds};
use statrs::distribution::{ContinuousCDF, StudentsT};

use super::population::Pair;
use super::{Sample, Scale};

const CONFIDENCE: f64 = 0.95;
const MOST_UNITS: u32 = 200;
const ROUNDING: f64 = 1e-11;

/// The t quantile for two units, three units and so on.
static STUDENT: LazyLock<Vec<f64>> = LazyLock::new(|| {
    let student = |freedom| StudentsT::new(0.0, 1.0, f64::from(freedom)).expect("positive freedom");
    (1..MOST_UNITS).map(|freedom| student(freedom).inverse_cdf(CONFIDENCE)).collect()
});

/// What is claimed to be at least a threshold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Claim {
    /// The new system's share of passes.
    Share,
    /// The new system's mean grade.
    Mean,
    /// The change in the share.
    ShareChange,
    /// The change in the mean.
    MeanChange,
}

impl Claim {
    /// The claims that differ on this scale: a binary mean is a share.
    pub fn on(scale: Scale) -> &'static [Self] {
        match scale {
            Scale::Binary => &[Self::Share, Self::ShareChange],
            _ => &[Self::Share, Self::Mean, Self::ShareChange, Self::MeanChange],
        }
    }

    /// Whether it compares the new system with the old.
    pub fn is_change(self) -> bool {
        matches!(self, Self::ShareChange | Self::MeanChange)
    }
}

/// How often each method showed a claim.
#[derive(Clone, Copy, Debug, Default)]
pub struct Rates {
    /// Our bound, with unscored judgments at their worst.
    pub gradus: f64,
    /// Comparing means, without the unscored judgments.
    pub means: f64,
    /// The t interval, paired for a change, without the unscored judgments.
    pub t: f64,
}

/// Decides one claim in one sample after another.
#[derive(Debug)]
pub struct Methods {
    claim: Claim,
    /// What each grade counts for.
    points: Vec<u32>,
    /// Each unit's value with its unscored trials at the worst, at the best, and left out.
    worst: Vec<f64>,
    best: Vec<f64>,
    scored: Vec<f64>,
    compared_means: f64,
    true_mean: f64,
    /// Samples of few distinct values recur, and the bound is the costly step.
    known: HashMap<Vec<(u64, usize)>, f64>,
}

impl Methods {
    /// Ready for the first sample.
    pub fn new(claim: Claim, scale: Scale) -> Self {
        let points = |grade: u8| match claim {
            Claim::Share | Claim::ShareChange => u32::from(grade >= scale.pass()),
            Claim::Mean | Claim::MeanChange => u32::from(grade),
        };
        Self {
            claim,
            points: (0..=scale.top()).map(points).collect(),
            worst: Vec::new(),
            best: Vec::new(),
            scored: Vec::new(),
            compared_means: 0.0,
            true_mean: 0.0,
            known: HashMap::new(),
        }
    }

    pub(super) fn value(&self, (old, new): Pair) -> f64 {
        let old = if self.claim.is_change() { self.points[usize::from(old)] } else { 0 };
        f64::from(self.points[usize::from(new)]) - f64::from(old)
    }

    fn top(&self) -> u32 {
        self.points[self.points.len() - 1]
    }

    /// Takes the next sample.
    pub fn read(&mut self, sample: &Sample) {
        self.worst.clear();
        self.best.clear();
        self.scored.clear();
        let (top, change) = (self.top(), self.claim.is_change());
        let (mut old_total, mut new_total, mut scored_total) = (0.0, 0.0, 0.0);
        for unit in sample.units() {
            let (mut old, mut new, mut seen, mut scored) = (0, 0, 0, 0);
            for trial in unit {
                let points = self.points[usize::from(trial.new)];
                old += self.points[usize::from(trial.old)];
                new += points;
                seen += points * u32::from(trial.scored);
                scored += u32::from(trial.scored);
            }
            let size = unit.len() as u32;
            let mean = |points: u32| f64::from(points) / f64::from(size);
            let old = if change { mean(old) } else { 0.0 };
            self.worst.push(mean(seen) - old);
            self.best.push(mean(seen + (size - scored) * top) - old);
            old_total += old;
            new_total += mean(new);
            if scored > 0 {
                let new = f64::from(seen) / f64::from(scored);
                scored_total += new;
                self.scored.push(new - old);
            }
        }
        let units = self.worst.len() as f64;
        self.compared_means = scored_total / self.scored.len() as f64 - old_total / units;
        self.true_mean = (new_total - old_total) / units;
    }

    /// The sample's measure had everything been scored.
    pub(super) fn true_mean(&self) -> f64 {
        self.true_mean
    }

    fn bounds(&self, values: &[f64]) -> Interval {
        let top = f64::from(self.top());
        let bottom = if self.claim.is_change() { -top } else { 0.0 };
        mean_bounds(values, bottom..=top, CONFIDENCE).expect("two units or more, on the scale")
    }

    /// The interval that a study reports for the sample.
    pub fn interval(&self) -> Interval {
        Interval { lower: self.bounds(&self.worst).lower, upper: self.bounds(&self.best).upper }
    }

    /// Whether a study shows the claim.
    pub fn shows(&mut self, threshold: f64) -> bool {
        // A lower bound is never above the mean.
        meets(mean(&self.worst), threshold) && meets(self.lower_bound(), threshold)
    }

    pub(super) fn lower_bound(&mut self) -> f64 {
        self.worst.sort_unstable_by(f64::total_cmp);
        let tally: Vec<_> =
            self.worst.chunk_by(|a, b| a == b).map(|equal| (equal[0].to_bits(), equal.len())).collect();
        self.known.get(&tally).copied().unwrap_or_else(|| {
            let lower = self.bounds(&self.worst).lower;
            self.known.insert(tally, lower);
            lower
        })
    }

    /// The sample's measure without its unscored judgments.
    pub fn compared_means(&self) -> f64 {
        self.compared_means
    }

    /// The lower end of the t interval without the unscored judgments.
    pub fn t_bound(&self) -> f64 {
        let (count, mean) = (self.scored.len() as f64, mean(&self.scored));
        let squares: f64 = self.scored.iter().map(|value| (value - mean) * (value - mean)).sum();
        let quantile = |index: usize| STUDENT[index] * (squares / (count - 1.0) / count).sqrt();
        self.scored.len().checked_sub(2).map_or(f64::NEG_INFINITY, |index| mean - quantile(index))
    }
}

fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

pub(super) fn meets(value: f64, threshold: f64) -> bool {
    value >= threshold - ROUNDING
}
