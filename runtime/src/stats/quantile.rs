//! Quantiles that always return. The search in statrs has no limit on its steps, and hangs on large samples.

use statrs::function::beta::{beta_reg, ln_beta};

const MAX_STEPS: usize = 200;
const RELATIVE_TOLERANCE: f64 = 1e-11;

/// The `probability` quantile of Beta(`a`, `b`), for positive shapes: Newton's method inside a bracket.
pub(super) fn beta(a: f64, b: f64, probability: f64) -> f64 {
    let ln_scale = ln_beta(a, b);
    let (mut below, mut above) = (0.0, 1.0);
    let mean = a / (a + b);
    let deviation = (mean * (1.0 - mean) / (a + b + 1.0)).sqrt();
    // Start in the tail: `beta_reg` is slowest and least exact at the mean.
    let mut x = mean + deviation.copysign(probability - 0.5);
    for _ in 0..MAX_STEPS {
        if !(below < x && x < above) {
            x = f64::midpoint(below, above);
        }
        let excess = beta_reg(a, b, x) - probability;
        if excess < 0.0 {
            below = x;
        } else {
            above = x;
        }
        let density = ((a - 1.0) * x.ln() + (b - 1.0) * (-x).ln_1p() - ln_scale).exp();
        let step = excess / density;
        if step.abs().min(above - below) <= RELATIVE_TOLERANCE * x.min(1.0 - x) {
            return x;
        }
        x -= step;
    }
    f64::midpoint(below, above)
}

/// The `probability` quantile of Student's t, for a probability above one half.
pub(super) fn student(freedom: f64, probability: f64) -> f64 {
    // t² / (freedom + t²) follows Beta(1/2, freedom/2).
    let share = beta(0.5, freedom / 2.0, 2.0 * probability - 1.0);
    (freedom * share / (1.0 - share)).sqrt()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn student_agrees_with_scipy() {
        // scipy.stats.t.ppf(probability, freedom)
        for (freedom, probability, expected) in [
            (1.0, 0.95, 6.313751515),
            (1.0, 0.9999, 3183.098757119),
            (2.0, 0.975, 4.30265273),
            (19.0, 0.95, 1.729132812),
            (199.0, 0.51, 0.025100441),
            (199.0, 0.99, 2.345232231),
            (99_999.0, 0.95, 1.644868865),
            (10_000_000.0, 0.95, 1.644853779),
        ] {
            let found = student(freedom, probability);
            assert!((found / expected - 1.0).abs() < 1e-6, "{freedom}, {probability}: {found}");
        }
    }
}
