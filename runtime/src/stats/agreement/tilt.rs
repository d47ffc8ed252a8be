//! The least favourable reweighting of a sample that its likelihood allows.

const MAX_STEPS: usize = 100;

/// The weights that give `slopes` their least sum, among those whose log-likelihood for `counts` is within
/// `reach` of the best. They sum to one.
pub(super) fn tilted(counts: &[f64], slopes: &[f64], reach: f64) -> Vec<f64> {
    let total: f64 = counts.iter().sum();
    let least = slopes.iter().copied().fold(f64::INFINITY, f64::min);
    let spread = slopes.iter().copied().fold(least, f64::max) - least;
    if !spread.is_normal() {
        return counts.iter().map(|count| count / total).collect();
    }
    // The answer is proportional to count / (1 + strength × slope); Newton's method finds the strength's log.
    let kept = |strength: f64, slope: f64| 1.0 / (1.0 + strength * (slope - least) / spread);
    let (mut below, mut above, mut log_strength) = (-30.0, 100.0, 0.0_f64);
    for _ in 0..MAX_STEPS {
        let (strength, mut logs, mut sum, mut squares) = (log_strength.exp(), 0.0, 0.0, 0.0);
        for (count, &slope) in counts.iter().zip(slopes) {
            let kept = kept(strength, slope);
            logs += count * kept.ln();
            sum += count * kept;
            squares += count * kept * kept;
        }
        let lost = total * (sum / total).ln() - logs;
        if (lost - reach).abs() <= 1e-8 * reach {
            break;
        }
        *(if lost < reach { &mut below } else { &mut above }) = log_strength;
        log_strength -= (lost / reach).ln() * lost / (total * squares / sum - sum);
        if !(below < log_strength && log_strength < above) {
            log_strength = f64::midpoint(below, above);
        }
    }
    let strength = log_strength.exp();
    let weights: Vec<f64> =
        counts.iter().zip(slopes).map(|(count, &slope)| count * kept(strength, slope)).collect();
    let sum: f64 = weights.iter().sum();
    weights.iter().map(|weight| weight / sum).collect()
}
