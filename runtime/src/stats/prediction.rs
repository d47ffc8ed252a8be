//! Prediction-powered bounds: a judge's values for every unit, corrected by people's values for a few.

use std::ops::RangeInclusive;

use super::{Interval, mean_bounds, quantile};

/// An estimate of what people would say of all the units, had they marked them.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Corrected {
    /// The people's mean, moved by how far the judge finds the marked units untypical.
    pub estimate: f64,
    /// Bounds on the people's mean in the population that the units were drawn from.
    pub interval: Interval,
    /// How many marks would be as precise without the judge: between the number of marks and of units.
    pub effective_size: f64,
}

/// PPI++ bounds on a share, a mean or a paired difference, each one-sided at `confidence`.
///
/// `predicted` has the judge's value for every independent unit. `marked` has the position and the people's
/// value of some, which must be a random subset. The judge is trusted only as far as it predicts the marks, so
/// a biased judge does no harm and a useless one gives about the bounds of the marks alone.
///
/// `None` for fewer than two marks, a position that is repeated or past the end, and whatever
/// [`mean_bounds`] refuses.
pub fn corrected_bounds(
    predicted: &[f64],
    marked: &[(usize, f64)],
    range: RangeInclusive<f64>,
    confidence: f64,
) -> Option<Corrected> {
    let mut is_marked = vec![false; predicted.len()];
    for &(position, _) in marked {
        if std::mem::replace(is_marked.get_mut(position)?, true) {
            return None;
        }
    }
    let sample = Sample {
        predicted,
        judge: marked.iter().map(|&(position, _)| predicted[position]).collect(),
        people: marked.iter().map(|&(_, value)| value).collect(),
    };
    let marks_alone = mean_bounds(&sample.people, range.clone(), confidence)?;
    let is_binary = |values: &[f64]| values.iter().all(|&value| value == 0.0 || value == 1.0);
    let all_marked = marked.len() == predicted.len();
    if !all_marked && range == (0.0..=1.0) && is_binary(predicted) && is_binary(&sample.people) {
        return Some(sample.share(confidence));
    }
    let judge_alone = mean_bounds(predicted, range.clone(), confidence)?;
    if all_marked {
        return Some(sample.corrected(0.0, marks_alone, &range));
    }
    sample.mean(judge_alone, &range, confidence)
}

struct Sample<'a> {
    predicted: &'a [f64],
    /// The judge's values for the marked units.
    judge: Vec<f64>,
    people: Vec<f64>,
}

impl Sample<'_> {
    /// Wilson's bounds on the effective size, widened where the marks show too few of the judge's errors.
    fn share(&self, confidence: f64) -> Corrected {
        let trust = slope(covariance(&self.judge, &self.people), covariance(&self.judge, &self.judge));
        let estimate = self.estimate(trust).clamp(0.0, 1.0);
        let t = quantile::student(self.people.len() as f64 - 1.0, confidence);
        let effective_size = self.effective_size(trust, estimate * (1.0 - estimate));
        // Half a mark corrects for continuity, until the judge's part of the estimate blurs the steps between marks.
        let (marks, units) = (self.people.len() as f64, self.predicted.len() as f64);
        let blur = trust * (covariance(&self.judge, &self.judge) * marks * (1.0 - marks / units)).sqrt();
        let step = (1.0 - blur).max(0.0) / (2.0 * marks);
        let mut interval = Interval {
            lower: wilson((estimate - step).max(0.0), effective_size, t).lower,
            upper: wilson((estimate + step).min(1.0), effective_size, t).upper,
        };
        if trust > 0.0 {
            let Interval { lower, upper } = self.by_verdict(t);
            interval = Interval { lower: interval.lower.min(lower), upper: interval.upper.max(upper) };
        }
        Corrected { estimate, interval, effective_size }
    }

    /// Bounds from three shares: the judge's passes, and people's passes among its passes and among its failures.
    ///
    /// Marks that happen to match the judge leave no variance, but each of these shares still has a margin.
    fn by_verdict(&self, t: f64) -> Interval {
        let among = |verdict: f64| {
            let marks = self.judge.iter().zip(&self.people).filter(|(judge, _)| **judge == verdict);
            let marks: Vec<f64> = marks.map(|(_, people)| *people).collect();
            (mean(&marks), marks.len() as f64)
        };
        let (passed, failed, judge) = (among(1.0), among(0.0), mean(self.predicted));
        let terms = [
            (judge, passed),
            (1.0 - judge, failed),
            (passed.0 - failed.0, (judge, self.predicted.len() as f64)),
        ];
        let (mut below, mut above) = (0.0_f64, 0.0_f64);
        for (weight, (share, size)) in terms {
            let Interval { lower, upper } = wilson(share, size, t);
            below = below.hypot(weight * (share - lower));
            above = above.hypot(weight * (upper - share));
        }
        let centre = judge * passed.0 + (1.0 - judge) * failed.0;
        Interval { lower: (centre - below).max(0.0), upper: (centre + above).min(1.0) }
    }

    /// Joins the margins that `mean_bounds` gives the judge's mean and the mean of its errors.
    fn mean(&self, judge_alone: Interval, range: &RangeInclusive<f64>, confidence: f64) -> Option<Corrected> {
        let least = self.predicted.iter().copied().fold(f64::INFINITY, f64::min);
        let most = self.predicted.iter().copied().fold(least, f64::max);
        // Half a mark at each of the judge's worst possible errors, as `mean_bounds` will assume of them.
        let padding = (most - least) / 4.0 / (self.people.len() as f64 - 1.0);
        let trust = slope(
            covariance(&self.judge, &self.people) - padding * (range.end() - range.start()),
            covariance(&self.judge, &self.judge) + padding * (most - least),
        );
        let errors = self.errors(trust);
        let of_errors =
            mean_bounds(&errors, range.start() - trust * most..=range.end() - trust * least, confidence)?;

        let spread = (covariance(&errors, &errors) * covariance(&self.judge, &self.judge)).sqrt();
        let marked_share = self.people.len() as f64 / self.predicted.len() as f64;
        let correlation = slope(covariance(&errors, &self.judge), spread) * marked_share.sqrt();
        let margin = |of_errors: f64, of_judge: f64| {
            let (one, other) =
                ((of_errors - mean(&errors)).abs(), trust * (of_judge - mean(self.predicted)).abs());
            (one * one + other * other + 2.0 * correlation * one * other).sqrt()
        };
        let estimate = self.estimate(trust).clamp(*range.start(), *range.end());
        let interval = Interval {
            lower: (estimate - margin(of_errors.lower, judge_alone.lower)).max(*range.start()),
            upper: (estimate + margin(of_errors.upper, judge_alone.upper)).min(*range.end()),
        };
        Some(self.corrected(trust, interval, range))
    }

    fn corrected(&self, trust: f64, interval: Interval, range: &RangeInclusive<f64>) -> Corrected {
        Corrected {
            estimate: self.estimate(trust).clamp(*range.start(), *range.end()),
            interval,
            effective_size: self.effective_size(trust, covariance(&self.people, &self.people)),
        }
    }

    fn estimate(&self, trust: f64) -> f64 {
        mean(&self.people) + trust * (mean(self.predicted) - mean(&self.judge))
    }

    fn errors(&self, trust: f64) -> Vec<f64> {
        self.people.iter().zip(&self.judge).map(|(people, judge)| people - trust * judge).collect()
    }

    fn effective_size(&self, trust: f64, unit_variance: f64) -> f64 {
        let (marks, units) = (self.people.len() as f64, self.predicted.len() as f64);
        if trust == 0.0 {
            return marks;
        }
        let errors = self.errors(trust);
        let variance = covariance(&errors, &errors) * (1.0 / marks - 1.0 / units)
            + covariance(&self.people, &self.people) / units;
        (unit_variance / variance).max(marks).min(units)
    }
}

/// A regression slope, kept between 0 and 1. It is 0 where nothing varies.
fn slope(covariance: f64, variance: f64) -> f64 {
    if variance > 0.0 { (covariance / variance).clamp(0.0, 1.0) } else { 0.0 }
}

fn wilson(share: f64, size: f64, t: f64) -> Interval {
    let pull = t * t / size;
    let centre = (share + pull / 2.0) / (1.0 + pull);
    let margin = (pull * share * (1.0 - share) + pull * pull / 4.0).sqrt() / (1.0 + pull);
    Interval { lower: (centre - margin).clamp(0.0, share), upper: (centre + margin).clamp(share, 1.0) }
}

fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

fn covariance(left: &[f64], right: &[f64]) -> f64 {
    let (left_mean, right_mean) = (mean(left), mean(right));
    let products = left.iter().zip(right).map(|(left, right)| (left - left_mean) * (right - right_mean));
    products.sum::<f64>() / (left.len() as f64 - 1.0)
}
