//! Adaptive Gauss-Hermite quadrature, for a model with one random term.

use ndarray::Array2;

use super::mode::{LARGEST_PREDICTOR, Mode, Parameters, Sensitivity, Tails};
use crate::stats::mixed::solve::dense;

/// Nodes for the standard normal, each with the logarithm of its weight over the density's kernel.
pub struct Rule(Vec<(f64, f64)>);

impl Rule {
    /// The nodes are the eigenvalues of the Hermite polynomials' recurrence (Golub and Welsch, 1969).
    pub fn new(count: usize) -> Option<Self> {
        let entry = |(i, j): (usize, usize)| if i.abs_diff(j) == 1 { (i.max(j) as f64).sqrt() } else { 0.0 };
        let weighted = |&node: &f64| {
            let (mut previous, mut current, mut squares) = (0.0, 1.0, 0.0_f64);
            for degree in (0..count).map(|degree| degree as f64) {
                squares += current * current;
                (previous, current) =
                    (current, (node * current - degree.sqrt() * previous) / (degree + 1.0).sqrt());
            }
            (node, 0.5 * node * node - squares.ln())
        };
        Some(Self(
            dense::eigen(&Array2::from_shape_fn((count, count), entry))?.0.iter().map(weighted).collect(),
        ))
    }

    /// The negative log-likelihood. It adds the slopes with the nodes held still, and says how they matter.
    pub fn integrate(&self, mode: &Mode, at: &Parameters, slopes: &mut Parameters) -> (f64, Sensitivity) {
        let (layout, deviation, odds) = (mode.layout, at.deviations[0], at.odds());
        let bounded =
            |predictor: f64| predictor.clamp(-LARGEST_PREDICTOR / 2.0, LARGEST_PREDICTOR / 2.0).exp();
        let cells: Vec<f64> = at.cells.iter().copied().map(bounded).collect();
        let mut sensitivity = Sensitivity { mode: Vec::new(), curvature: Vec::new() };
        let (mut value, mut rest) = (0.0, &layout.rows[..]);
        let (mut tails, mut logs) = (Vec::new(), Vec::new());
        for (effect, members) in layout.effects.chunk_by(|left, right| left == right).enumerate() {
            let rows;
            (rows, rest) = rest.split_at(members.len());
            let (copies, width) = (layout.copies[effect], mode.factor[effect].sqrt().recip());
            let place = |node: f64| mode.effects[effect] + width * node;
            tails.clear();
            logs.clear();
            for &(node, log_weight) in &self.0 {
                let (random, mut log) =
                    (bounded(deviation * place(node)), log_weight - 0.5 * place(node).powi(2));
                for row in rows {
                    let (own, loss) = Tails::at(cells[row.cell] * random, odds[row.grade]);
                    log -= row.weight * loss;
                    tails.push(own);
                }
                logs.push(log);
            }
            let highest = logs.iter().copied().fold(f64::NEG_INFINITY, f64::max);
            let total = highest + logs.iter().map(|log| (log - highest).exp()).sum::<f64>().ln();
            value -= copies * (total + width.ln());

            let (mut by_mode, mut by_curvature) = (0.0, 1.0);
            for ((&(node, _), log), tails) in self.0.iter().zip(&logs).zip(tails.chunks_exact(rows.len())) {
                let (share, mut score) = ((log - total).exp(), 0.0);
                for (row, tails) in rows.iter().zip(tails) {
                    let weight = copies * share * row.weight;
                    slopes.add(row, weight * tails.above, -weight * tails.below);
                    score += row.weight * (tails.below - tails.above);
                }
                slopes.deviations[0] -= copies * share * score * place(node);
                let rise = share * (deviation * score - place(node));
                by_mode -= rise;
                by_curvature += rise * width * node;
            }
            sensitivity.mode.push(by_mode);
            sensitivity.curvature.push(by_curvature);
        }
        (value, sensitivity)
    }
}
