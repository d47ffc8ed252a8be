//! The least and the greatest value of a statistic that the data allow.

use std::ops::RangeInclusive;

use statrs::distribution::{ContinuousCDF, Normal};

use super::statistic::{Slope, dot};
use super::tilt::tilted;
use super::{Statistic, Table};
use crate::stats::{Interval, is_confidence};

// Peizer and Pratt (1968): with these two changes to the counts, the likelihood bound on a plain share is
// very nearly Clopper and Pearson's.
const ADDED_AT_WORST: f64 = 2.0 / 3.0;
const TAKEN_FROM_BEST: f64 = 1.0 / 3.0;

const MAX_STEPS: usize = 40;
const STEP_SIZES: [f64; 4] = [1.0, 0.5, 0.2, 0.05];
const LEAST_GAIN: f64 = 1e-6;

impl Table {
    /// What `statistic` could be on this sample, whatever the unknown ratings are.
    pub fn estimate(&self, statistic: Statistic) -> Option<RangeInclusive<f64>> {
        let end = |sign| Search { table: self, statistic, sign, reach: None }.run();
        Some(end(1.0)?..=end(-1.0)?)
    }

    /// Empirical likelihood bounds on `statistic`, with the cluster as the unit. `None` for fewer than two.
    pub fn bounds(&self, statistic: Statistic, confidence: f64) -> Option<Interval> {
        if self.groups.iter().map(|group| group.clusters).sum::<f64>() < 2.0 || !is_confidence(confidence) {
            return None;
        }
        let reach = Some(Normal::standard().inverse_cdf(confidence).powi(2) / 2.0);
        let end = |sign| Search { table: self, statistic, sign, reach }.run();
        Some(Interval { lower: end(1.0)?, upper: end(-1.0)? })
    }
}

/// A conditional gradient search over the weights of the cells, for the least `sign` × statistic.
struct Search<'a> {
    table: &'a Table,
    statistic: Statistic,
    sign: f64,
    /// The log-likelihood that reweighting the clusters may lose. `None` keeps the sample as it is.
    reach: Option<f64>,
}

impl Search<'_> {
    fn run(&self) -> Option<f64> {
        let kinds = &self.table.kinds;
        let is_open = |&(kind, _): &(usize, f64)| kinds[kind].len() > 1;
        let has_unknowns = self.table.groups.iter().any(|group| group.pairs.iter().any(is_open));
        let counts = self.counts();
        let mut starts = vec![self.weights(&counts, |kind| &kinds[kind])];
        if has_unknowns {
            starts.push(self.weights(&counts, |kind| &kinds[kind][..1]));
            starts.push(self.weights(&counts, |kind| &kinds[kind][kinds[kind].len() - 1..]));
        } else if self.reach.is_none() {
            return self.loss(&starts[0]).map(|loss| self.sign * loss.value);
        }
        let least = starts.into_iter().filter_map(|start| self.descend(start)).min_by(f64::total_cmp)?;
        Some(self.sign * least)
    }

    fn descend(&self, mut weights: Vec<f64>) -> Option<f64> {
        let mut loss = self.loss(&weights)?;
        for _ in 0..MAX_STEPS {
            let target = self.steepest(&loss.gradient);
            if dot(&target, &loss.gradient) / target.iter().sum::<f64>() > -LEAST_GAIN {
                break;
            }
            let step = |size: &f64| {
                let moved: Vec<f64> =
                    weights.iter().zip(&target).map(|(from, to)| (1.0 - size) * from + size * to).collect();
                self.loss(&moved).filter(|next| next.value < loss.value).map(|next| (moved, next))
            };
            let Some(next) = STEP_SIZES.iter().find_map(step) else { break };
            (weights, loss) = next;
        }
        Some(loss.value)
    }

    /// The signed statistic, with its gradient centred so that scaling all the weights changes nothing.
    fn loss(&self, weights: &[f64]) -> Option<Slope> {
        let total: f64 = weights.iter().sum();
        let shares: Vec<f64> = weights.iter().map(|weight| weight / total).collect();
        let Slope { value, gradient } = self.statistic.at(self.table, &shares)?;
        let centre = dot(&shares, &gradient);
        let gradient = gradient.iter().map(|slope| self.sign * (slope - centre)).collect();
        Some(Slope { value: self.sign * value, gradient })
    }

    /// The allowed weights that lie furthest down `gradient`.
    fn steepest(&self, gradient: &[f64]) -> Vec<f64> {
        let worst: Vec<usize> = self
            .table
            .kinds
            .iter()
            .map(|cells| cells[lowest(cells.iter().map(|&cell| gradient[cell]))])
            .collect();
        let mut counts = self.counts();
        if let Some(reach) = self.reach {
            let slope = |pairs: &[(usize, f64)]| {
                pairs.iter().map(|&(kind, weight)| weight * gradient[worst[kind]]).sum()
            };
            let slopes: Vec<f64> = self.clusters().map(slope).collect();
            counts[lowest(slopes[..self.table.groups.len()].iter().map(|slope| -slope))] -= TAKEN_FROM_BEST;
            counts = tilted(&counts, &slopes, reach);
        }
        self.weights(&counts, |kind| &worst[kind..=kind])
    }

    fn clusters(&self) -> impl Iterator<Item = &[(usize, f64)]> {
        let seen = self.table.groups.iter().map(|group| group.pairs.as_slice());
        seen.chain(self.reach.map(|_| self.table.unseen.as_slice()))
    }

    fn counts(&self) -> Vec<f64> {
        self.table
            .groups
            .iter()
            .map(|group| group.clusters)
            .chain(self.reach.map(|_| ADDED_AT_WORST))
            .collect()
    }

    /// The weight in each cell, with each kind of pair spread evenly over its `cells`.
    fn weights<'c>(&self, counts: &[f64], cells: impl Fn(usize) -> &'c [usize]) -> Vec<f64> {
        let total: f64 = counts.iter().sum();
        let mut weights = vec![0.0; self.table.cells.len()];
        for (pairs, count) in self.clusters().zip(counts) {
            for &(kind, weight) in pairs {
                let cells = cells(kind);
                for &cell in cells {
                    weights[cell] += count / total * weight / cells.len() as f64;
                }
            }
        }
        weights
    }
}

fn lowest(values: impl Iterator<Item = f64>) -> usize {
    values.enumerate().min_by(|left, right| left.1.total_cmp(&right.1)).map_or(0, |(position, _)| position)
}
