//! From log-odds within a case to a share of all cases.

/// The mean chance when the log-odds are normal, and its slopes with their mean and their standard deviation.
pub(super) fn over_cases(mean: f64, spread: f64) -> [f64; 3] {
    // The trapezoid rule converges geometrically once its step resolves the logistic curve.
    let step = 0.7 / spread.max(1.0);
    let (reach, mut sums, mut total) = ((6.5 / step) as i32, [0.0; 3], 0.0);
    for node in (-reach..=reach).map(|node| f64::from(node) * step) {
        let (weight, chance) = ((-0.5 * node * node).exp(), 1.0 / (1.0 + (-mean - spread * node).exp()));
        let slope = weight * chance * (1.0 - chance);
        sums = [sums[0] + weight * chance, sums[1] + slope, sums[2] + slope * node];
        total += weight;
    }
    sums.map(|sum| sum / total)
}
