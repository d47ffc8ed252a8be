//! The most likely random effects of a cumulative logit model, and the Laplace approximation around them.
//!
//! With F the logistic function and η the linear predictor, a grade between the thresholds `a` < `b` has
//! probability F(b − η) · (1 − F(a − η)) · (1 − exp(a − b)). So a rating is two logistic observations, one at
//! each threshold, and a factor that is free of η. That factor is left to the caller.
//!
//! The innermost loops use `while` and slices, which are several times faster in the unoptimised builds that
//! tests run in.

use std::f64::consts::SQRT_2;

use super::layout::{Layout, Row};

const MOST_PASSES: usize = 100;
const TOLERANCE: f64 = 1e-6;
/// Keeps products of two odds finite.
pub const LARGEST_PREDICTOR: f64 = 200.0;

/// Parameters, or slopes with respect to them.
#[derive(Clone)]
pub struct Parameters {
    /// Grade `g` lies between `thresholds[g]` and `thresholds[g + 1]`. The ends are infinite.
    pub thresholds: Vec<f64>,
    /// The fixed part of each cell's linear predictor.
    pub cells: Vec<f64>,
    /// The standard deviation of each random term. Its sign means nothing.
    pub deviations: Vec<f64>,
}

impl Parameters {
    pub fn zeroed(&self) -> Self {
        let zeros = |like: &[f64]| vec![0.0; like.len()];
        Self {
            thresholds: zeros(&self.thresholds),
            cells: zeros(&self.cells),
            deviations: zeros(&self.deviations),
        }
    }

    /// Adds a row's slopes with respect to η less its upper threshold, and to η less its lower.
    #[inline(always)]
    pub fn add(&mut self, row: &Row, upper: f64, lower: f64) {
        self.thresholds[row.grade + 1] -= upper;
        self.thresholds[row.grade] -= lower;
        self.cells[row.cell] += upper + lower;
    }

    /// For each grade, what turns exp(η) into the odds of a higher grade, and exp(−η) into those of a lower.
    pub fn odds(&self) -> Vec<(f64, f64)> {
        self.thresholds.windows(2).map(|ends| ((-ends[1]).exp(), ends[0].exp())).collect()
    }
}

/// The chances of a grade higher, and of one lower, than a row's own.
#[derive(Clone, Copy, Default)]
pub struct Tails {
    pub above: f64,
    pub below: f64,
}

impl Tails {
    /// The tails and the negative log-likelihood, from exp(η).
    #[inline(always)]
    pub fn at(predictor: f64, odds: (f64, f64)) -> (Self, f64) {
        let (higher, lower) = (predictor * odds.0, odds.1 / predictor);
        let tails = Self { above: higher / (1.0 + higher), below: lower / (1.0 + lower) };
        (tails, ((1.0 + higher) * (1.0 + lower)).ln())
    }

    /// The information in the observations at the upper and at the lower threshold.
    #[inline(always)]
    pub fn information(self) -> (f64, f64) {
        (self.above * (1.0 - self.above), self.below * (1.0 - self.below))
    }
}

/// How the objective depends on the mode and on the curvature there, for each random effect.
pub struct Sensitivity {
    /// The slope with respect to the effect's mode, with the curvature held still.
    pub mode: Vec<f64>,
    /// The slope with respect to half the log-determinant of the effect's block.
    pub curvature: Vec<f64>,
}

/// The standardised random effects at their mode. Each search starts from the last.
pub struct Mode<'a> {
    pub layout: &'a Layout,
    pub effects: Vec<f64>,
    /// The factorised Hessian of the penalised likelihood.
    pub factor: Vec<f64>,
    tails: Vec<Tails>,
    /// The Newton step that was too small to take.
    remainder: Vec<f64>,
}

impl<'a> Mode<'a> {
    pub fn new(layout: &'a Layout) -> Self {
        let effects = vec![0.0; layout.copies.len()];
        let (factor, tails) =
            (vec![0.0; layout.pattern.entries()], vec![Tails::default(); layout.rows.len()]);
        Self { layout, remainder: effects.clone(), effects, factor, tails }
    }

    /// Finds the mode by Newton's method, and gives the penalised negative log-likelihood there.
    pub fn find(&mut self, at: &Parameters) -> Option<f64> {
        let (mut best, mut step) = (f64::INFINITY, vec![0.0; self.effects.len()]);
        for pass in 0..MOST_PASSES {
            let value = self.assemble(at);
            if value <= best + 1e-11 * best.abs() {
                best = value;
                self.layout.pattern.factorise(&mut self.factor);
                self.layout.pattern.solve(&self.factor, &mut self.remainder);
                // One step is always taken, or a small change of the parameters would seem to move nothing.
                if (pass > 0 || step.is_empty()) && self.remainder.iter().all(|part| part.abs() < TOLERANCE) {
                    return Some(value);
                }
                step.copy_from_slice(&self.remainder);
                self.effects.iter_mut().zip(&step).for_each(|(effect, step)| *effect += step);
            } else {
                for (effect, step) in self.effects.iter_mut().zip(&mut step) {
                    *step /= 2.0;
                    *effect -= *step;
                }
            }
        }
        self.effects.fill(0.0);
        None
    }

    /// Leaves the Hessian in `factor` and the descent direction in `remainder`.
    fn assemble(&mut self, at: &Parameters) -> f64 {
        let layout = self.layout;
        let (members, slots, copies) = (&layout.effects[..], &layout.slots[..], &layout.copies[..]);
        let (cells, deviations, odds) = (&at.cells[..], &at.deviations[..], &at.odds()[..]);
        let (effects, hessian, descent) = (&self.effects[..], &mut self.factor[..], &mut self.remainder[..]);
        let (terms, mut value) = (deviations.len(), 0.0);
        hessian.fill(0.0);
        for (effect, &slot) in layout.pattern.diagonal().iter().enumerate() {
            (hessian[slot], descent[effect]) = (1.0, -effects[effect]);
            value += 0.5 * copies[effect] * effects[effect] * effects[effect];
        }
        let (mut first, mut slot) = (0, 0);
        for (row, tails) in layout.rows.iter().zip(&mut self.tails) {
            let predictor = cells[row.cell] + combine(deviations, members, first, effects);
            let loss;
            (*tails, loss) =
                Tails::at(predictor.clamp(-LARGEST_PREDICTOR, LARGEST_PREDICTOR).exp(), odds[row.grade]);
            value += row.copies * row.weight * loss;
            let (upper, lower) = tails.information();
            let mut term = 0;
            while term < terms {
                let scale = row.weight * deviations[term];
                descent[members[first + term]] += scale * (tails.below - tails.above);
                let mut other = term;
                while other < terms {
                    hessian[slots[slot] as usize] += scale * (upper + lower) * deviations[other];
                    (other, slot) = (other + 1, slot + 1);
                }
                term += 1;
            }
            first += terms;
        }
        value
    }

    /// Adds the slopes that come from the mode and its curvature moving with the parameters, by the adjoint
    /// method. Without `quadrature`, it adds those of the penalised likelihood too, and gives the rest of the
    /// Laplace approximation.
    pub fn differentiate(
        &self,
        at: &Parameters,
        quadrature: Option<Sensitivity>,
        slopes: &mut Parameters,
    ) -> f64 {
        let layout = self.layout;
        let (members, slots, deviations) = (&layout.effects[..], &layout.slots[..], &at.deviations[..]);
        let (terms, is_laplace, size) =
            (deviations.len(), f64::from(quadrature.is_none()), self.effects.len());
        let Sensitivity { mode: mut adjoint, curvature } =
            quadrature.unwrap_or_else(|| Sensitivity { mode: vec![0.0; size], curvature: vec![1.0; size] });
        let (adjoint, inverse) = (&mut adjoint[..], &mut vec![0.0; self.factor.len()][..]);
        layout.pattern.invert(&self.factor, inverse);

        let (mut bends, mut slot) = (Vec::with_capacity(layout.rows.len()), 0);
        let direct = &mut vec![0.0; terms][..];
        for (position, (row, tails)) in layout.rows.iter().zip(&self.tails).enumerate() {
            let (first, (upper, lower)) = (position * terms, tails.information());
            let weight = row.weight * if terms == 0 { 0.0 } else { curvature[members[first]] };
            let information = row.copies * weight * (upper + lower);
            let (mut half_leverage, mut term) = (0.0, 0);
            while term < terms {
                let mut other = term;
                while other < terms {
                    let entry = inverse[slots[slot] as usize] * if other == term { 0.5 } else { 1.0 };
                    half_leverage += entry * deviations[term] * deviations[other];
                    direct[term] += information * entry * deviations[other];
                    direct[other] += information * entry * deviations[term];
                    (other, slot) = (other + 1, slot + 1);
                }
                term += 1;
            }
            let scale = weight * half_leverage;
            let bend = (scale * upper * (1.0 - 2.0 * tails.above), scale * lower * (2.0 * tails.below - 1.0));
            scatter(deviations, members, first, bend.0 + bend.1, adjoint);
            bends.push(bend);
        }
        // The step that was not taken corrects the value and the slopes to first order.
        let steps = self.remainder.iter().zip(&layout.copies);
        let correction: f64 = steps.zip(&*adjoint).map(|((step, copies), slope)| step * copies * slope).sum();
        layout.pattern.solve(&self.factor, adjoint);
        adjoint.iter_mut().zip(&self.remainder).for_each(|(adjoint, step)| *adjoint -= is_laplace * step);

        for (position, ((row, tails), bend)) in layout.rows.iter().zip(&self.tails).zip(bends).enumerate() {
            let (first, (upper, lower)) = (position * terms, tails.information());
            let shift = combine(deviations, members, first, adjoint);
            let upper = row.copies * (bend.0 + row.weight * (is_laplace * tails.above - upper * shift));
            let lower = row.copies * (bend.1 - row.weight * (is_laplace * tails.below + lower * shift));
            slopes.add(row, upper, lower);
            let (score, mut term) = (row.copies * row.weight * (tails.below - tails.above), 0);
            while term < terms {
                let effect = members[first + term];
                direct[term] += (upper + lower) * self.effects[effect] + score * adjoint[effect];
                term += 1;
            }
        }
        slopes.deviations.iter_mut().zip(direct).for_each(|(slope, direct)| *slope += *direct);
        0.5 * layout.log_determinant(&self.factor) + correction
    }

    /// The average information (Gilmour, Thompson and Cullis, 1995) times `change`. With no random terms it is
    /// the Hessian.
    pub fn information(&self, at: &Parameters, change: &Parameters) -> Parameters {
        let layout = self.layout;
        let (members, terms, effects) = (&layout.effects[..], at.deviations.len(), &self.effects[..]);
        let (deviations, absorbed) = (&at.deviations[..], &mut vec![0.0; effects.len()][..]);
        let mut pulls = Vec::with_capacity(layout.rows.len());
        for (position, (row, tails)) in layout.rows.iter().zip(&self.tails).enumerate() {
            let random = SQRT_2 * combine(&change.deviations, members, position * terms, effects);
            let (shift, (upper, lower)) = (change.cells[row.cell] + random, tails.information());
            let pull = (
                upper * (shift - change.thresholds[row.grade + 1]),
                lower * (shift - change.thresholds[row.grade]),
            );
            scatter(deviations, members, position * terms, row.weight * (pull.0 + pull.1), absorbed);
            pulls.push(pull);
        }
        layout.pattern.solve(&self.factor, absorbed);
        let mut product = at.zeroed();
        for (position, ((row, tails), pull)) in layout.rows.iter().zip(&self.tails).zip(pulls).enumerate() {
            let (first, weight, (upper, lower)) =
                (position * terms, row.copies * row.weight, tails.information());
            let shift = combine(deviations, members, first, absorbed);
            let (upper, lower) = (weight * (pull.0 - upper * shift), weight * (pull.1 - lower * shift));
            product.add(row, upper, lower);
            let (direct, mut term) = (&mut product.deviations[..], 0);
            while term < terms {
                direct[term] += SQRT_2 * (upper + lower) * effects[members[first + term]];
                term += 1;
            }
        }
        product
    }
}

/// The weighted sum of `values` at the effects of the row whose members start at `first`.
#[inline(always)]
fn combine(weights: &[f64], members: &[usize], first: usize, values: &[f64]) -> f64 {
    let (mut sum, mut term) = (0.0, 0);
    while term < weights.len() {
        sum += weights[term] * values[members[first + term]];
        term += 1;
    }
    sum
}

/// The transpose of [`combine`].
#[inline(always)]
fn scatter(weights: &[f64], members: &[usize], first: usize, amount: f64, values: &mut [f64]) {
    let mut term = 0;
    while term < weights.len() {
        values[members[first + term]] += weights[term] * amount;
        term += 1;
    }
}
