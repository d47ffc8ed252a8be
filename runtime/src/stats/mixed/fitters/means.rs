//! Least squares on each unit's mean in each cell, with a covariance that assumes only that units are independent.

use ndarray::{Array1, Array2};

use crate::stats::mixed::averages;
use crate::stats::mixed::estimates::{Estimates, Freedom};
use crate::stats::mixed::frame::Frame;
use crate::stats::mixed::matrix::Matrix;
use crate::stats::mixed::solve::dense;

/// The share of ratings below each grade, counting half of its own: a score that uses only the grades' order.
pub fn mid_ranks(frame: &Frame) -> Vec<f64> {
    let mut below = 0.0;
    let rank = |count: f64| {
        below += count;
        (below - count / 2.0) / frame.ratings() as f64
    };
    frame.grades.sizes().into_iter().map(rank).collect()
}

/// `scores` has a value for each grade, and never falls.
pub fn fit(frame: &Frame, matrix: &Matrix, scores: &[f64], freedom: f64) -> Option<Estimates> {
    let pairs = frame.units.cross(&frame.cells);
    let (mut means, sizes) = (vec![0.0; pairs.count], pairs.sizes());
    for (&pair, &grade) in pairs.codes.iter().zip(&frame.grades.codes) {
        means[pair as usize] += scores[grade as usize] / sizes[pair as usize];
    }
    let place = |rating: usize| (frame.units.codes[rating] as usize, frame.cells.codes[rating] as usize);
    let places: Vec<(usize, usize)> = pairs.examples().into_iter().map(place).collect();
    let (mut counts, mut sums) = (vec![0.0; frame.cells.count], Array1::zeros(frame.cells.count));
    for (&(_, cell), mean) in places.iter().zip(&means) {
        counts[cell] += 1.0;
        sums[cell] += mean;
    }
    let (bread, _) = dense::invert(&matrix.gram(counts))?;
    let values = bread.dot(&matrix.values.t().dot(&sums));
    let fitted = matrix.values.dot(&values);

    let mut influence = Array2::zeros((frame.units.count, matrix.width()));
    for (&(unit, cell), mean) in places.iter().zip(&means) {
        influence.row_mut(unit).scaled_add(mean - fitted[cell], &matrix.values.row(cell));
    }
    // One more unit in each cell, one step of the scale away, keeps units that all agree from giving certainty.
    let step = averages::step(scores)?;
    let meat = influence.t().dot(&influence) * (frame.units.count as f64 / freedom)
        + matrix.gram(vec![step * step; frame.cells.count]);
    Some(Estimates {
        values: values.to_vec(),
        covariance: bread.dot(&meat).dot(&bread),
        freedom: Freedom::Means(freedom),
    })
}
