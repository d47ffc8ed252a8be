//! Wald inference from coefficients and their covariance.

use ndarray::{Array1, Array2};
use statrs::function::beta::checked_beta_reg;

use super::Estimate;
use super::solve::dense;
use crate::stats::quantile;

/// More sums than this take long to make exactly independent. A term's are nearly so already.
const MOST_ROTATED: usize = 100;

pub(super) struct Estimates {
    pub values: Vec<f64>,
    pub covariance: Array2<f64>,
    pub freedom: Freedom,
}

/// Where the denominator degrees of freedom come from.
pub(super) enum Freedom {
    /// The number of units, for a covariance that a model gave.
    Units(f64),
    /// The number of units, for a covariance measured on their means. Joint tests are Hotelling's.
    Means(f64),
    Satterthwaite {
        /// The slope of the coefficients' covariance with each variance parameter.
        slopes: Vec<Array2<f64>>,
        /// The covariance of those parameters.
        covariance: Array2<f64>,
        residual: f64,
    },
}

/// One estimated quantity.
#[derive(Clone, Copy)]
pub(super) struct Wald {
    pub value: f64,
    pub error: f64,
    pub freedom: f64,
}

impl Wald {
    pub fn p_value(self) -> f64 {
        upper_tail((self.value / self.error).powi(2), 1.0, self.freedom)
    }

    pub fn quantile(self, alpha: f64) -> f64 {
        quantile::student(self.freedom, 1.0 - alpha / 2.0)
    }

    pub fn interval(self, alpha: f64) -> Estimate {
        let margin = self.quantile(alpha) * self.error;
        Estimate { value: self.value, lower: self.value - margin, upper: self.value + margin }
    }
}

/// The chance that F exceeds `statistic`.
pub(super) fn upper_tail(statistic: f64, numerator: f64, denominator: f64) -> f64 {
    let share = denominator / (denominator + numerator * statistic);
    checked_beta_reg(denominator / 2.0, numerator / 2.0, share).unwrap_or(1.0)
}

fn quadratic(matrix: &Array2<f64>, weights: &[f64]) -> f64 {
    let used: Vec<(usize, f64)> = weights.iter().copied().enumerate().filter(|(_, it)| *it != 0.0).collect();
    used.iter()
        .map(|&(i, left)| left * used.iter().map(|&(j, right)| matrix[(i, j)] * right).sum::<f64>())
        .sum()
}

impl Estimates {
    /// A weighted sum of the first coefficients. `None` if it has no variance.
    pub fn along(&self, weights: &[f64]) -> Option<Wald> {
        let variance = Some(quadratic(&self.covariance, weights)).filter(|it| it.is_normal() && *it > 0.0)?;
        let freedom = match &self.freedom {
            Freedom::Units(freedom) | Freedom::Means(freedom) => *freedom,
            Freedom::Satterthwaite { slopes, covariance, residual } => {
                let relative: Vec<f64> = slopes.iter().map(|it| quadratic(it, weights) / variance).collect();
                2.0 / (2.0 / residual + quadratic(covariance, &relative))
            }
        };
        Some(Wald {
            value: dense::dot(weights, &self.values),
            error: variance.sqrt(),
            freedom: freedom.max(1.0),
        })
    }

    /// F and its denominator degrees of freedom, for the hypothesis that every one of these sums is zero.
    pub fn jointly(&self, sums: &[Vec<f64>]) -> Option<(f64, f64)> {
        let (count, width) = (sums.len() as f64, sums.first()?.len());
        let sums = Array2::from_shape_vec((sums.len(), width), sums.concat()).ok()?;
        let covariance = sums.dot(&dense::corner(&self.covariance, width)).dot(&sums.t());
        let values = sums.dot(&Array1::from(self.values[..width].to_vec()));
        let statistic = values.dot(&dense::invert(&covariance)?.0.dot(&values)) / count;
        match self.freedom {
            Freedom::Units(freedom) => Some((statistic, freedom)),
            Freedom::Means(freedom) => {
                let left = freedom - count + 1.0;
                (left >= 1.0).then_some((statistic * left / freedom, left))
            }
            // Fai and Cornelius (1996): match the mean of a sum of independent squared t statistics.
            Freedom::Satterthwaite { .. } => {
                let independent = match sums.nrows() {
                    ..=MOST_ROTATED => dense::eigen(&covariance)?.1.t().dot(&sums),
                    _ => sums,
                };
                let each = independent.rows().into_iter().map(|sum| Some(self.along(&sum.to_vec())?.freedom));
                let each: Vec<f64> = each.collect::<Option<_>>()?;
                let mean: f64 = each.iter().map(|freedom| freedom / (freedom - 2.0)).sum();
                let freedom = match each[..] {
                    [first, ..] if each.iter().all(|other| (other - first).abs() < 1e-6) => first,
                    _ if each.iter().any(|freedom| *freedom <= 2.0) => 2.0,
                    _ => 2.0 * mean / (mean - count),
                };
                Some((statistic, freedom))
            }
        }
    }
}
