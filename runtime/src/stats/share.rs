//! Bounds on a share of successes.

use super::{Interval, is_confidence, quantile};

// Far past this, the incomplete beta function of statrs stops short of converging.
const MAX_TRIALS: u64 = 1_000_000_000;

/// Exact (Clopper-Pearson) bounds on the chance of success, each one-sided at `confidence`.
///
/// `None` if there are no trials or over 10⁹, if there are more successes than trials, or if `confidence`
/// is not strictly between 0.5 and 1.
///
/// ```
/// // No failure in 60 cases still allows a failure rate of 4.9%.
/// let failures = gradus::stats::clopper_pearson(0, 60, 0.95).unwrap();
/// assert!((failures.upper - 0.049).abs() < 0.001);
/// ```
pub fn clopper_pearson(successes: u64, trials: u64, confidence: f64) -> Option<Interval> {
    let valid = (1..=MAX_TRIALS).contains(&trials) && successes <= trials && is_confidence(confidence);
    valid.then(|| Interval {
        lower: 1.0 - upper_share(trials - successes, trials, confidence),
        upper: upper_share(successes, trials, confidence),
    })
}

pub(super) fn upper_share(successes: u64, trials: u64, confidence: f64) -> f64 {
    match trials - successes {
        0 => 1.0,
        failures => quantile::beta(successes as f64 + 1.0, failures as f64, confidence),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn agrees_with_scipy() {
        // beta.ppf(1 - confidence, k, n - k + 1) and beta.ppf(confidence, k + 1, n - k)
        for (successes, trials, confidence, lower, upper) in [
            (0, 1, 0.95, 0.0, 0.95),
            (1, 2, 0.999, 0.000500125063, 0.999499874937),
            (0, 60, 0.95, 0.0, 0.04870291331),
            (60, 60, 0.95, 0.95129708669, 1.0),
            (33, 40, 0.95, 0.696294332997, 0.914867495414),
            (190, 200, 0.975, 0.909972462299, 0.975765834528),
            (3, 100_000, 0.95, 8.176963e-06, 7.7534722e-05),
            (50_000, 100_000, 0.6, 0.499594424142, 0.500405575858),
            (1, 10_000_000, 0.95, 5.129e-09, 4.74386e-07),
            (17, 20, 0.8, 0.741364795262, 0.922290287994),
            (17, 20, 0.9, 0.695813188593, 0.943582103757),
            (3, 200, 0.99, 0.002188803258, 0.049348311349),
            (57, 60, 0.995, 0.828814610959, 0.994289275626),
            (5_000_000, 10_000_000, 0.501, 0.499999553667, 0.500000446333),
            (9_999, 20_000, 0.501, 0.499916139082, 0.499983862584),
            (10_001, 100_000, 0.999, 0.097100090812, 0.102973633383),
            (300_000_000, 1_000_000_000, 0.95, 0.299976163734, 0.300023837121),
        ] {
            let found = clopper_pearson(successes, trials, confidence).unwrap();
            let error = (found.lower - lower).abs().max((found.upper - upper).abs());
            assert!(error < 1e-9, "{successes} of {trials}: {found:?}");
        }
    }

    #[test]
    fn brackets_the_observed_share_at_every_size() {
        for trials in (0..=9).map(|power| 10_u64.pow(power)) {
            for successes in [0, 1, trials / 100, trials / 2, trials - 1, trials] {
                for confidence in [0.6, 0.95, 0.999999, 1.0 - f64::EPSILON] {
                    let Interval { lower, upper } = clopper_pearson(successes, trials, confidence).unwrap();
                    let share = successes as f64 / trials as f64;
                    assert!(
                        [0.0, lower, share, upper, 1.0].is_sorted(),
                        "{successes} of {trials} at {confidence}: {lower} to {upper}"
                    );
                }
            }
        }
    }

    #[test]
    fn bad_arguments_give_none() {
        for (successes, trials) in [(0, 0), (3, 2), (1, u64::MAX)] {
            assert_eq!(clopper_pearson(successes, trials, 0.95), None);
        }
        for confidence in [0.05, 0.5, 1.0, 95.0, f64::NAN] {
            assert_eq!(clopper_pearson(1, 2, confidence), None);
        }
    }
}
