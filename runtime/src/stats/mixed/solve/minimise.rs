//! Quasi-Newton minimisation that checks its answer against the measured curvature.
//!
//! It is written here because a general optimiser stops where the gradient is zero, and a variance of zero is always
//! such a point, though often a saddle. The curvature that tells the two apart is also the estimates' covariance.

use ndarray::{Array1, Array2, Axis};

use super::dense;

const MOST_ROUNDS: usize = 6;
const MOST_STEPS: usize = 150;
const MOST_TRIALS: usize = 25;
/// The most that a parameter moves in one step.
const LONGEST_STEP: f64 = 2.0;
/// The squared distance to the minimum, in standard errors, at which to stop.
const TOLERANCE: f64 = 1e-8;
/// The step, in standard errors, across which the gradient is differenced.
const NUDGE: f64 = 3e-4;

/// A negative log-likelihood.
pub trait Objective {
    /// The value and the gradient, where there is one.
    fn evaluate(&mut self, at: &[f64]) -> Option<(f64, Vec<f64>)>;

    /// Whether the search has gone so far that the minimum must be at infinity.
    fn has_run_away(&self, at: &[f64]) -> bool;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Failure {
    RanAway,
    NotConverged,
}

pub struct Minimum {
    pub at: Vec<f64>,
    pub value: f64,
    /// The inverse of the Hessian.
    pub covariance: Array2<f64>,
}

struct Point {
    at: Array1<f64>,
    value: f64,
    gradient: Array1<f64>,
}

fn point(objective: &mut dyn Objective, at: Array1<f64>) -> Option<Point> {
    let (value, gradient) = objective.evaluate(at.as_slice()?)?;
    let finite = value.is_finite() && gradient.iter().all(|slope| slope.is_finite());
    finite.then(|| Point { at, value, gradient: gradient.into() })
}

/// Minimises from `start`, where `guess` is near the inverse of the Hessian.
pub fn minimise(
    objective: &mut dyn Objective,
    start: Vec<f64>,
    guess: Array2<f64>,
) -> Result<Minimum, Failure> {
    let mut here = point(objective, start.into()).ok_or(Failure::NotConverged)?;
    let mut inverse = guess;
    for _ in 0..MOST_ROUNDS {
        here = descend(objective, here, &mut inverse)?;
        let root = dense::cholesky(&inverse).ok_or(Failure::NotConverged)?;
        let curvature = curvature(objective, &here, &root).ok_or(Failure::NotConverged)?;
        if let Some((covariance, _)) = dense::invert(&curvature) {
            inverse = root.dot(&covariance).dot(&root.t());
            if here.gradient.dot(&inverse.dot(&here.gradient)) < 100.0 * TOLERANCE {
                return Ok(Minimum { at: here.at.to_vec(), value: here.value, covariance: inverse });
            }
        } else {
            // A standard deviation of zero is always a stationary point, but may be a saddle.
            let (values, vectors) = dense::eigen(&curvature).ok_or(Failure::NotConverged)?;
            let axes = root.dot(&vectors);
            inverse = (&axes / &values.mapv(|value| value.abs().max(1e-3))).dot(&axes.t());
            for (axis, _) in axes.columns().into_iter().zip(&values).filter(|(_, value)| **value <= 0.0) {
                let downhill = &axis * -axis.dot(&here.gradient).signum();
                here = search(objective, &here, &downhill).unwrap_or(here);
            }
        }
    }
    Err(Failure::NotConverged)
}

/// BFGS, until it has arrived or can go no further.
fn descend(
    objective: &mut dyn Objective,
    mut here: Point,
    inverse: &mut Array2<f64>,
) -> Result<Point, Failure> {
    for _ in 0..MOST_STEPS {
        let direction = -inverse.dot(&here.gradient);
        if -direction.dot(&here.gradient) < TOLERANCE {
            break;
        }
        let Some(next) = search(objective, &here, &direction) else { break };
        if objective.has_run_away(&next.at.to_vec()) {
            return Err(Failure::RanAway);
        }
        let (step, change) = (&next.at - &here.at, &next.gradient - &here.gradient);
        let bend = step.dot(&change);
        if bend > 0.0 {
            let expected = inverse.dot(&change);
            let partner = (&step * (0.5 + 0.5 * expected.dot(&change) / bend) - expected) / bend;
            let update = step.insert_axis(Axis(1)).dot(&partner.insert_axis(Axis(0)));
            *inverse += &(&update + &update.t());
        }
        here = next;
    }
    Ok(here)
}

/// A lower point along `direction`, which meets Wolfe's conditions if one is found that does.
fn search(objective: &mut dyn Objective, from: &Point, direction: &Array1<f64>) -> Option<Point> {
    let slope = direction.dot(&from.gradient);
    let rounding = 1e-12 * (1.0 + from.value.abs());
    let longest = LONGEST_STEP / direction.fold(0.0, |most: f64, part| most.max(part.abs()));
    let (mut length, mut too_long, mut best) = (longest.min(1.0), false, None);
    for _ in 0..MOST_TRIALS {
        match point(objective, &from.at + direction * length) {
            Some(next) if next.value <= from.value + 1e-4 * length * slope + rounding => {
                if too_long || length >= longest || direction.dot(&next.gradient) >= 0.9 * slope {
                    return Some(next);
                }
                (length, best) = (longest.min(4.0 * length), Some(next));
            }
            _ if best.is_some() => break,
            _ => (length, too_long) = (0.4 * length, true),
        }
    }
    best
}

/// The Hessian in the coordinates of `root`'s columns. It is near the identity there, so differencing
/// loses no accuracy however ill-conditioned the model is.
fn curvature(objective: &mut dyn Objective, here: &Point, root: &Array2<f64>) -> Option<Array2<f64>> {
    let mut changes = Array2::zeros(root.raw_dim());
    for (axis, mut change) in root.columns().into_iter().zip(changes.rows_mut()) {
        let nudged = point(objective, &here.at + &axis * NUDGE)?;
        change.assign(&((nudged.gradient - &here.gradient) / NUDGE));
    }
    let curvature = changes.dot(root);
    Some((&curvature + &curvature.t()) / 2.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// (x² − 1)², which is flat at its maximum, 0.
    struct TwoWells;

    impl Objective for TwoWells {
        fn evaluate(&mut self, at: &[f64]) -> Option<(f64, Vec<f64>)> {
            let gap = at[0] * at[0] - 1.0;
            Some((gap * gap, vec![4.0 * at[0] * gap]))
        }

        fn has_run_away(&self, _: &[f64]) -> bool {
            false
        }
    }

    #[test]
    fn a_stationary_point_is_not_taken_for_the_minimum() {
        let minimum = minimise(&mut TwoWells, vec![0.0], Array2::eye(1)).unwrap();
        assert!((minimum.at[0].abs() - 1.0).abs() < 1e-4);
        assert!((minimum.covariance[(0, 0)] - 0.125).abs() < 1e-3);
    }

    /// A gradient that promises a fall which the value never shows.
    struct Inconsistent;

    impl Objective for Inconsistent {
        fn evaluate(&mut self, _: &[f64]) -> Option<(f64, Vec<f64>)> {
            Some((0.0, vec![1.0]))
        }

        fn has_run_away(&self, _: &[f64]) -> bool {
            false
        }
    }

    #[test]
    fn a_search_that_gets_nowhere_says_so() {
        assert_eq!(minimise(&mut Inconsistent, vec![0.0], Array2::eye(1)).err(), Some(Failure::NotConverged));
    }
}
