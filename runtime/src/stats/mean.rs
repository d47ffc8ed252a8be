//! Bounds on the mean of values that lie in a known range.

use std::ops::RangeInclusive;

use super::share::{clopper_pearson, upper_share};
use super::{Interval, is_confidence, quantile};

// Averaging values at an end of the range can round to just outside it.
const ROUNDING: f64 = 1e-9;

/// Bounds on the mean of independent `values` that can only lie in `range`, each one-sided at `confidence`.
///
/// Give one value for each case: the mean of its repeats, or its paired difference. The lower bound is the
/// lesser of two, and the upper bound mirrors it:
///
/// - Student's t bound, after adding half a case at each end of the range. In a tiny sample it can fall as a high
///   value rises, so the least is kept that raising the highest values to the top would give.
/// - A guard against rare collapses, which a small sample can miss. At each cut between distinct values, the
///   cases below the cut are weighted by their Clopper-Pearson upper share, and the least mean is kept. The
///   first cut is below every case, and puts that weight on the bottom of the range.
///
/// Values that are all 0 or 1 in `0.0..=1.0` are a plain share, and get [`clopper_pearson`]. Other values in that
/// range do no worse than the share of them that are at its ends. So no bound ever rises as a value falls.
///
/// `None` for fewer than two values, a value outside the range, a range without a finite positive width, or
/// a `confidence` that is not strictly between 0.5 and 1.
pub fn mean_bounds(values: &[f64], range: RangeInclusive<f64>, confidence: f64) -> Option<Interval> {
    let (bottom, top) = range.into_inner();
    let width = top - bottom;
    if values.len() < 2 || !width.is_finite() || width <= 0.0 || !is_confidence(confidence) {
        return None;
    }
    let mut scaled = Vec::with_capacity(values.len());
    for value in values {
        let position = (value - bottom) / width;
        if !(-ROUNDING..=1.0 + ROUNDING).contains(&position) {
            return None;
        }
        scaled.push(position.clamp(0.0, 1.0));
    }
    let count = scaled.len() as u64;
    let at = |end: f64| scaled.iter().filter(|&&value| value == end).count() as u64;
    let (zeros, ones, is_share) = (at(0.0), at(1.0), (bottom, top) == (0.0, 1.0));
    if is_share && zeros + ones == count {
        return clopper_pearson(ones, count, confidence);
    }

    scaled.sort_unstable_by(f64::total_cmp);
    let t = quantile::student(count as f64 - 1.0, confidence);
    let mut lower = (bottom + width * lower_bound(&scaled, t, confidence)).clamp(bottom, top);
    scaled.reverse();
    for value in &mut scaled {
        *value = 1.0 - *value;
    }
    let mut upper = (top - width * lower_bound(&scaled, t, confidence)).clamp(bottom, top);
    if is_share {
        lower = lower.max(clopper_pearson(ones, count, confidence)?.lower);
        upper = upper.min(clopper_pearson(count - zeros, count, confidence)?.upper);
    }
    Some(Interval { lower, upper })
}

/// The lower bound for ascending values in `0..=1`.
fn lower_bound(sorted: &[f64], t: f64, confidence: f64) -> f64 {
    let count = sorted.len() as f64;
    let total: f64 = sorted.iter().sum();
    let low_share = |cases: usize| upper_share(cases as u64, sorted.len() as u64, confidence);

    let mut bound = padded_t_bound(sorted, total, t).min((1.0 - low_share(0)) * total / count);
    let mut low_total = 0.0;
    for cut in 1..sorted.len() {
        low_total += sorted[cut - 1];
        if sorted[cut - 1] == sorted[cut] {
            continue;
        }
        let low_cases = cut as f64;
        let rest_mean = (total - low_total) / (count - low_cases);
        let gap = rest_mean - low_total / low_cases;
        if gap > 0.0 && upper_share_may_exceed((rest_mean - bound) / gap, low_cases, count, t) {
            bound = bound.min(rest_mean - low_share(cut) * gap);
        }
    }
    bound
}

fn padded_t_bound(sorted: &[f64], total: f64, t: f64) -> f64 {
    let weight = sorted.len() as f64 + 1.0;
    let mut mean = (total + 0.5) / weight;
    let square = |value: f64| (value - mean) * (value - mean);
    let mut squares =
        sorted.iter().map(|&value| square(value)).sum::<f64>() + (square(0.0) + square(1.0)) / 2.0;
    let bound = |mean: f64, squares: f64| mean - t * (squares / (weight - 1.0) / weight).sqrt();
    let mut least = bound(mean, squares);
    for value in sorted.iter().rev().skip_while(|value| **value == 1.0) {
        let raised = mean + (1.0 - value) / weight;
        squares += (1.0 - value) * (1.0 + value - mean - raised);
        mean = raised;
        least = least.min(bound(mean, squares));
    }
    least
}

/// Whether the Clopper-Pearson upper share of `cases` in `count` could be above `share`.
///
/// This spares nearly every cut its quantile, and changes no result. Zubkov and Serov (2013) show that the
/// binomial tail is at most the normal tail at the root of the deviance of one more case, and `t` is never
/// below the normal quantile.
fn upper_share_may_exceed(share: f64, cases: f64, count: f64, t: f64) -> bool {
    let seen = (cases + 1.0) / count;
    if share >= 1.0 {
        return false;
    }
    if share <= seen {
        return true;
    }
    let divergence = seen * (seen / share).ln() + (1.0 - seen) * ((1.0 - seen) / (1.0 - share)).ln();
    2.0 * count * divergence < t * t
}

#[cfg(test)]
mod tests {
    use super::*;

    fn repeated(counts: &[(f64, usize)]) -> Vec<f64> {
        counts.iter().flat_map(|&(value, count)| std::iter::repeat_n(value, count)).collect()
    }

    // The expected figures come from the documented method, written with numpy and scipy over every cut.
    #[test]
    fn agrees_with_scipy() {
        let squares = |count: u32| (0..count).map(|i| (f64::from(i) / f64::from(count)).powi(2)).collect();
        for (values, range, confidence, lower, upper) in [
            (repeated(&[(3.0, 1), (7.0, 1)]), 0.0..=10.0, 0.95, 0.0, 10.0),
            (repeated(&[(0.0, 60)]), -1.0..=1.0, 0.95, -0.0487029133, 0.0487029133),
            (repeated(&[(-1.0, 2), (0.0, 57), (1.0, 1)]), -1.0..=1.0, 0.95, -0.0857399621, 0.0453396558),
            (repeated(&[(1.0, 5), (2.0, 12), (3.0, 23)]), 1.0..=3.0, 0.99, 2.1638825697, 2.7141662108),
            (repeated(&[(0.0, 3), (0.5, 4), (1.0, 193)]), 0.0..=1.0, 0.95, 0.9519269383, 0.989826208),
            (squares(200), 0.0..=1.0, 0.95, 0.2968181543, 0.3665400547),
            (squares(100_000), 0.0..=1.0, 0.95, 0.3317792009, 0.3348807992),
        ] {
            let found = mean_bounds(&values, range, confidence).unwrap();
            let error = (found.lower - lower).abs().max((found.upper - upper).abs());
            assert!(error < 1e-8, "{found:?} is not {lower} to {upper}");
        }
    }

    #[test]
    fn a_skipped_cut_could_not_have_lowered_the_bound() {
        for count in [2, 3, 5, 20, 200, 5000] {
            for confidence in [0.51, 0.8, 0.95, 0.999] {
                let t = quantile::student(count as f64 - 1.0, confidence);
                for cases in (1..count).filter(|cases| *cases < 200 || cases % 97 == 0) {
                    let just_under = upper_share(cases, count, confidence) - 1e-9;
                    assert!(upper_share_may_exceed(just_under, cases as f64, count as f64, t));
                }
            }
        }
    }

    #[test]
    fn no_bound_rises_as_a_value_falls() {
        let mut random = fastrand::Rng::with_seed(2);
        for _ in 0..3000 {
            let (steps, top) = (random.u8(1..=4), [1.0, 2.0][random.usize(..2)]);
            let confidence = [0.6, 0.95, 0.99, 0.999][random.usize(..4)];
            let mut levels: Vec<u8> = (0..random.usize(2..9)).map(|_| random.u8(1..=steps)).collect();
            let bounds = |levels: &[u8]| {
                let values: Vec<f64> =
                    levels.iter().map(|level| top * f64::from(*level) / f64::from(steps)).collect();
                mean_bounds(&values, 0.0..=top, confidence).unwrap()
            };
            for _ in 0..4 {
                let (before, position) = (bounds(&levels), random.usize(..levels.len()));
                levels[position] = levels[position].saturating_sub(1);
                let after = bounds(&levels);
                assert!(
                    after.lower <= before.lower + 1e-9 && after.upper <= before.upper + 1e-9,
                    "{levels:?} at {confidence}"
                );
            }
        }
    }

    #[test]
    fn a_plain_share_gets_clopper_pearson() {
        let values = repeated(&[(1.0, 33), (0.0, 7)]);
        assert_eq!(mean_bounds(&values, 0.0..=1.0, 0.95), clopper_pearson(33, 40, 0.95));
    }

    #[test]
    fn bounds_bracket_the_mean_inside_the_range() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..500 {
            let (steps, skew) = (f64::from(random.u32(1..50)), random.i32(1..9));
            let values: Vec<f64> = (0..random.usize(2..60))
                .map(|_| (random.f64().powi(skew) * steps).round() / steps * 7.0 - 3.0)
                .collect();
            let mean = values.iter().sum::<f64>() / values.len() as f64;
            let Interval { lower, upper } = mean_bounds(&values, -3.0..=4.0, 0.95).unwrap();
            assert!([-3.0, lower, mean, upper, 4.0].is_sorted() && lower < upper, "{values:?}");
        }
    }

    #[test]
    fn rounding_past_an_end_is_forgiven() {
        let mean = (0.1 + 0.1 + 0.1) / 3.0;
        assert!(mean > 0.1);
        assert_eq!(mean_bounds(&[mean, mean], 0.0..=0.1, 0.95).unwrap().upper, 0.1);
    }

    #[test]
    fn bad_arguments_give_none() {
        for values in [&[][..], &[0.5], &[0.5, 1.1], &[0.5, f64::NAN], &[0.5, f64::NEG_INFINITY]] {
            assert_eq!(mean_bounds(values, 0.0..=1.0, 0.95), None);
        }
        for range in [0.5..=0.5, 1.0..=0.0, 0.0..=f64::INFINITY, f64::NAN..=1.0, f64::MIN..=f64::MAX] {
            assert_eq!(mean_bounds(&[0.5, 0.5], range, 0.95), None);
        }
        assert_eq!(mean_bounds(&[0.2, 0.5], 0.0..=1.0, 1.0), None);
    }
}
