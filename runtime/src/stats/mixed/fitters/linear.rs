//! Linear mixed models by REML, with the coefficients and the residual variance profiled out.
//!
//! Each parameter is asinh of a term's standard deviation over the residual's: smooth through zero, and like
//! a logarithm far from it.

use std::f64::consts::TAU;

use ndarray::{Array1, Array2, Axis};

use super::{Layout, settled};
use crate::stats::mixed::estimates::{Estimates, Freedom};
use crate::stats::mixed::frame::Frame;
use crate::stats::mixed::matrix::Matrix;
use crate::stats::mixed::solve::dense;
use crate::stats::mixed::solve::minimise::{Failure, Objective, minimise};

/// Beyond this ratio of standard deviations, rounding swamps the residual.
const LARGEST_RATIO: f64 = 1e4;

/// The cross-products of Z, the random effects' indicators, and B, the model matrix with the grades beside it.
struct Likelihood<'a> {
    layout: &'a Layout,
    /// ZᵀZ on the layout's pattern.
    links: Vec<f64>,
    /// BᵀZ.
    totals: Array2<f64>,
    /// BᵀB.
    squares: Array2<f64>,
    residual_freedom: f64,
}

struct Solution {
    value: f64,
    gradient: Vec<f64>,
    coefficients: Array1<f64>,
    variance: f64,
    /// The coefficients' covariance, over the residual variance.
    unscaled: Array2<f64>,
    /// For each parameter, the slopes of XᵀV⁻¹X and of the residual variance's logarithm.
    slopes: Vec<(Array2<f64>, f64)>,
}

impl<'a> Likelihood<'a> {
    fn new(frame: &Frame, matrix: &Matrix, layout: &'a Layout, grades: &[f64]) -> Self {
        let (width, terms, size) = (matrix.width(), layout.terms.len(), layout.copies.len());
        let (mut links, mut totals) = (vec![0.0; layout.pattern.entries()], Array2::zeros((width + 1, size)));
        let (mut sums, mut square) = (Array1::zeros(frame.cells.count), 0.0);
        let pairs = terms * (terms + 1) / 2;
        for (position, row) in layout.rows.iter().enumerate() {
            let grade = grades[row.grade];
            sums[row.cell] += row.copies * row.weight * grade;
            square += row.copies * row.weight * grade * grade;
            layout.slots[position * pairs..][..pairs]
                .iter()
                .for_each(|&slot| links[slot as usize] += row.weight);
            for &effect in &layout.effects[position * terms..][..terms] {
                matrix.ones[row.cell].iter().for_each(|&column| totals[(column, effect)] += row.weight);
                totals[(width, effect)] += row.weight * grade;
            }
        }
        let (gram, sums) = (matrix.gram(frame.cells.sizes()), matrix.values.t().dot(&sums));
        let squares = Array2::from_shape_fn((width + 1, width + 1), |(i, j)| {
            gram.get((i, j)).or(sums.get(i.min(j))).copied().unwrap_or(square)
        });
        Self { layout, links, totals, squares, residual_freedom: (frame.ratings() - width) as f64 }
    }

    fn solve(&self, at: &[f64]) -> Option<Solution> {
        let Layout { pattern, ranges, copies, .. } = self.layout;
        let width = self.squares.nrows() - 1;
        let ratios: Vec<f64> = ranges
            .iter()
            .zip(at)
            .flat_map(|(range, at)| std::iter::repeat_n(at.sinh(), range.len()))
            .collect();
        let entry = |((row, column), link): ((usize, usize), &f64)| {
            f64::from(row == column) + ratios[row] * ratios[column] * link
        };
        let mut factor: Vec<f64> = pattern.positions().zip(&self.links).map(entry).collect();
        pattern.factorise(&mut factor);
        let mut inverse = vec![0.0; factor.len()];
        pattern.invert(&factor, &mut inverse);

        let scaled = &self.totals * &Array1::from(ratios);
        let mut effects = scaled.as_standard_layout().into_owned();
        for mut row in effects.rows_mut() {
            pattern.solve(&factor, row.as_slice_mut()?);
        }
        let counted = &effects * &Array1::from(copies.clone());
        let reduced = &self.squares - counted.dot(&scaled.t());
        let (unscaled, log_determinant) = dense::invert(&dense::corner(&reduced, width))?;
        let coefficients = unscaled.dot(&reduced.row(width).split_at(Axis(0), width).0);
        let residual: Array1<f64> =
            coefficients.iter().map(|coefficient| -coefficient).chain([1.0]).collect();
        let variance = residual.dot(&reduced.dot(&residual)) / self.residual_freedom;
        // The grades have unit variance, so anything less is rounding.
        if variance.is_nan() || variance < 1e-12 {
            return None;
        }

        let (mut gradient, mut slopes) = (Vec::new(), Vec::new());
        for (range, at) in ranges.iter().zip(at) {
            let chain = if *at == 0.0 { 0.0 } else { 2.0 / at.tanh() };
            let own = |all: &Array2<f64>| all.slice_axis(Axis(1), range.clone().into()).to_owned();
            let slope = own(&counted).dot(&own(&effects).t()) * -chain;
            let of_variance = residual.dot(&slope.dot(&residual)) / (variance * self.residual_freedom);
            let of_squares = dense::corner(&slope, width);
            let used: f64 =
                range.clone().map(|it| copies[it] * (1.0 - inverse[pattern.diagonal()[it]])).sum();
            gradient.push(
                0.5 * (chain * used + (&unscaled * &of_squares).sum() + self.residual_freedom * of_variance),
            );
            slopes.push((of_squares, of_variance));
        }
        let determinants = self.layout.log_determinant(&factor) + log_determinant;
        let value = 0.5 * (determinants + self.residual_freedom * (1.0 + (TAU * variance).ln()));
        Some(Solution { value, gradient, coefficients, variance, unscaled, slopes })
    }
}

impl Objective for Likelihood<'_> {
    fn evaluate(&mut self, at: &[f64]) -> Option<(f64, Vec<f64>)> {
        self.solve(at).map(|solution| (solution.value, solution.gradient))
    }

    fn has_run_away(&self, at: &[f64]) -> bool {
        at.iter().any(|at| at.sinh().abs() > LARGEST_RATIO)
    }
}

pub struct Fitted {
    pub estimates: Estimates,
    pub log_likelihood: f64,
    /// In the formula's order.
    pub deviations: Vec<f64>,
    pub residual: f64,
}

pub fn fit(frame: &Frame, matrix: &Matrix, layout: &Layout) -> Result<Fitted, Failure> {
    let (counts, ratings) = (frame.grades.sizes(), frame.ratings() as f64);
    let mean = dense::dot(&counts, &frame.values) / ratings;
    let squares: Vec<f64> = frame.values.iter().map(|value| (value - mean).powi(2)).collect();
    let scale = (dense::dot(&counts, &squares) / ratings).sqrt();
    let grades: Vec<f64> = frame.values.iter().map(|value| (value - mean) / scale).collect();
    let mut likelihood = Likelihood::new(frame, matrix, layout, &grades);

    let start = vec![0.7; layout.terms.len()];
    let first = likelihood.solve(&start).filter(|_| frame.ratings() > matrix.width());
    first.ok_or(Failure::RanAway)?;
    let levels = layout.terms.iter().map(|&term| frame.groups[term].members.count as f64);
    let guess = Array2::from_diag(&levels.map(f64::recip).collect::<Array1<f64>>());
    let minimum = minimise(&mut likelihood, start, guess)?;
    let solution = likelihood.solve(&minimum.at).ok_or(Failure::NotConverged)?;

    let variance = solution.variance * scale * scale;
    let (unscaled, mut values) = (&solution.unscaled, (solution.coefficients * scale).to_vec());
    values[0] += mean;
    let slope = |(of_squares, of_variance): &(Array2<f64>, f64)| {
        (unscaled * *of_variance - unscaled.dot(of_squares).dot(unscaled)) * variance
    };
    let freedom = Freedom::Satterthwaite {
        slopes: solution.slopes.iter().map(slope).collect(),
        covariance: minimum.covariance,
        residual: likelihood.residual_freedom,
    };
    Ok(Fitted {
        estimates: Estimates { values, covariance: unscaled * variance, freedom },
        log_likelihood: -solution.value - likelihood.residual_freedom * scale.ln(),
        deviations: layout.in_formula_order(minimum.at.iter().map(|at| settled(at.sinh()) * variance.sqrt())),
        residual: variance.sqrt(),
    })
}
