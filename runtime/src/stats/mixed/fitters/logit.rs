//! Cumulative logit models by maximum likelihood. A binary grade is an ordinal one with two levels.
//!
//! The parameters are the thresholds, the coefficients but for the intercept, and the standard deviations.

use ndarray::{Array1, Array2, ArrayView1};

use super::mode::{Mode, Parameters};
use super::quadrature::Rule;
use super::{Layout, settled};
use crate::stats::mixed::estimates::{Estimates, Freedom};
use crate::stats::mixed::frame::Frame;
use crate::stats::mixed::matrix::Matrix;
use crate::stats::mixed::solve::dense;
use crate::stats::mixed::solve::minimise::{Failure, Minimum, Objective, minimise};

const LARGEST_DEVIATION: f64 = 60.0;
/// A finite optimum is this many Newton steps away only if a chance is below about one in a billion.
const MOST_NEWTON_STEPS: usize = 25;
/// A normal effect of variance v flattens the logistic curve by about √(1 + 0.346 v) (Zeger, Liang and Albert, 1988).
const FLATTENING: f64 = 0.346;

struct Likelihood<'a> {
    mode: Mode<'a>,
    rule: Option<Rule>,
    matrix: &'a Matrix,
    /// How many ratings have each grade.
    counts: Vec<f64>,
}

impl<'a> Likelihood<'a> {
    fn new(frame: &Frame, matrix: &'a Matrix, layout: &'a Layout, rule: Option<Rule>) -> Self {
        Self { mode: Mode::new(layout), rule, matrix, counts: frame.grades.sizes() }
    }

    fn unpack(&self, packed: &[f64], end: f64) -> Parameters {
        let (thresholds, rest) = packed.split_at(self.counts.len() - 1);
        let (coefficients, deviations) = rest.split_at(self.matrix.width() - 1);
        // The thresholds take the place of the first column, which is the intercept.
        let predictor = |ones: &Vec<usize>| ones[1..].iter().map(|column| coefficients[column - 1]).sum();
        Parameters {
            thresholds: [&[-end], thresholds, &[end]].concat(),
            cells: self.matrix.ones.iter().map(predictor).collect(),
            deviations: deviations.to_vec(),
        }
    }

    fn pack(&self, slopes: &Parameters) -> Vec<f64> {
        let mut coefficients = vec![0.0; self.matrix.width() - 1];
        for (ones, slope) in self.matrix.ones.iter().zip(&slopes.cells) {
            for column in &ones[1..] {
                coefficients[column - 1] += slope;
            }
        }
        [&slopes.thresholds[1..self.counts.len()], &coefficients, &slopes.deviations].concat()
    }

    /// Each grade with two finite thresholds, with its count and the gap between them.
    fn gaps(&self, at: &Parameters) -> impl Iterator<Item = (usize, f64, f64)> {
        (1..self.counts.len() - 1)
            .map(|grade| (grade, self.counts[grade], at.thresholds[grade + 1] - at.thresholds[grade]))
    }

    /// An approximation to the inverse of the Hessian, where the mode was last found.
    fn covariance(&self, packed: &[f64]) -> Option<Array2<f64>> {
        let at = self.unpack(packed, f64::INFINITY);
        let mut information = Array2::<f64>::eye(packed.len());
        for (position, mut row) in information.rows_mut().into_iter().enumerate() {
            let change = self.unpack(&row.to_vec(), 0.0);
            let mut product = self.mode.information(&at, &change);
            for (grade, count, gap) in self.gaps(&at) {
                let widening = change.thresholds[grade + 1] - change.thresholds[grade];
                let pull = count * widening / (2.0 * (gap / 2.0).sinh()).powi(2);
                product.thresholds[grade + 1] += pull;
                product.thresholds[grade] -= pull;
            }
            row.assign(&Array1::from(self.pack(&product)));
            // A term whose effects all come out zero has no average information.
            row[position] += f64::from(position >= packed.len() - at.deviations.len());
        }
        Some(dense::invert(&information)?.0)
    }
}

impl Objective for Likelihood<'_> {
    fn evaluate(&mut self, packed: &[f64]) -> Option<(f64, Vec<f64>)> {
        let at = self.unpack(packed, f64::INFINITY);
        if self.gaps(&at).any(|(_, _, gap)| gap <= 0.0) {
            return None;
        }
        let (penalised, mut slopes) = (self.mode.find(&at)?, at.zeroed());
        let mut value = match &self.rule {
            None => penalised + self.mode.differentiate(&at, None, &mut slopes),
            Some(rule) => {
                let (value, sensitivity) = rule.integrate(&self.mode, &at, &mut slopes);
                self.mode.differentiate(&at, Some(sensitivity), &mut slopes);
                value
            }
        };
        for (grade, count, gap) in self.gaps(&at) {
            value -= count * (-(-gap).exp_m1()).ln();
            slopes.thresholds[grade + 1] -= count / gap.exp_m1();
            slopes.thresholds[grade] += count / gap.exp_m1();
        }
        Some((value, self.pack(&slopes)))
    }

    fn has_run_away(&self, packed: &[f64]) -> bool {
        packed
            .iter()
            .rev()
            .take(self.mode.layout.terms.len())
            .any(|deviation| deviation.abs() > LARGEST_DEVIATION)
    }
}

/// The thresholds and coefficients with no random terms. `None` if the factors separate the grades, so that
/// some are infinite, with those terms or without.
pub fn start(frame: &Frame, matrix: &Matrix) -> Option<Vec<f64>> {
    let layout = Layout::without_groups(frame)?;
    let mut likelihood = Likelihood::new(frame, matrix, &layout, None);
    let (mut at, mut below) = (Array1::zeros(frame.grades.count + matrix.width() - 2), 0.0);
    for (threshold, count) in at.iter_mut().zip(&likelihood.counts[..frame.grades.count - 1]) {
        below += count;
        *threshold = (below / (frame.ratings() as f64 - below)).ln();
    }
    let (mut value, mut gradient) = likelihood.evaluate(&at.to_vec())?;
    for _ in 0..MOST_NEWTON_STEPS {
        let step = likelihood.covariance(&at.to_vec())?.dot(&Array1::from(gradient));
        let longest = step.fold(0.0, |most: f64, part| most.max(part.abs()));
        if longest < 1e-3 {
            return Some(at.to_vec());
        }
        (at, (value, gradient)) = (0..30).find_map(|halvings| {
            let next = &at - &step * (0.5_f64.powi(halvings) * (3.0 / longest).min(1.0));
            let found =
                likelihood.evaluate(&next.to_vec()).filter(|found| found.0 <= value * (1.0 + 1e-12))?;
            Some((next, found))
        })?;
    }
    None
}

pub struct Fitted {
    minimum: Minimum,
    thresholds: usize,
    /// In the formula's order.
    pub deviations: Vec<f64>,
}

/// Fits by the Laplace approximation, or by quadrature with more than one node.
pub fn fit(
    frame: &Frame,
    matrix: &Matrix,
    layout: &Layout,
    fixed: &[f64],
    nodes: usize,
) -> Result<Fitted, Failure> {
    let terms = layout.terms.len();
    let rule =
        (nodes > 1 && terms == 1).then(|| Rule::new(nodes).ok_or(Failure::NotConverged)).transpose()?;
    let mut likelihood = Likelihood::new(frame, matrix, layout, rule);
    let steepening = (1.0 + FLATTENING * terms as f64).sqrt();
    let start: Vec<f64> = fixed.iter().map(|value| value * steepening).chain(vec![1.0; terms]).collect();
    let at = likelihood.unpack(&start, f64::INFINITY);
    let guess = likelihood.mode.find(&at).and_then(|_| likelihood.covariance(&start));
    let minimum = minimise(&mut likelihood, start, guess.ok_or(Failure::NotConverged)?)?;
    let deviations = layout.in_formula_order(minimum.at[fixed.len()..].iter().copied().map(settled));
    Ok(Fitted { minimum, thresholds: frame.grades.count - 1, deviations })
}

impl Fitted {
    pub fn log_likelihood(&self) -> f64 {
        -self.minimum.value
    }

    /// The standard deviation of the sum of a rating's random effects.
    pub fn spread(&self) -> f64 {
        dense::dot(&self.deviations, &self.deviations).sqrt()
    }

    /// The coefficients for the log-odds of `grade` or higher, intercept first, and then the spread.
    pub fn estimates(&self, grade: usize, freedom: f64) -> Estimates {
        let Minimum { at, covariance, .. } = &self.minimum;
        let fixed = at.len() - self.deviations.len();
        let width = 1 + fixed - self.thresholds;
        let mut slopes = Array2::zeros((width + 1, at.len()));
        slopes[(0, grade - 1)] = -1.0;
        (1..width).for_each(|column| slopes[(column, self.thresholds + column - 1)] = 1.0);
        for term in (fixed..at.len()).filter(|&term| settled(at[term]) > 0.0) {
            slopes[(width, term)] = at[term] / self.spread();
        }
        Estimates {
            values: slopes.dot(&ArrayView1::from(at)).to_vec(),
            covariance: slopes.dot(covariance).dot(&slopes.t()),
            freedom: Freedom::Units(freedom),
        }
    }

    /// Each threshold, with its standard error.
    pub fn thresholds(&self) -> impl Iterator<Item = (f64, f64)> {
        (0..self.thresholds).map(|at| (self.minimum.at[at], self.minimum.covariance[(at, at)].sqrt()))
    }
}
