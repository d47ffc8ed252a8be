//! The correlations of a table, each with its gradient.

use super::Table;
use super::statistic::{NO_SPREAD, Slope, dot, moments};

/// Scores in standard deviations from their mean.
struct Standard {
    scores: Vec<f64>,
    deviation: f64,
}

impl Standard {
    fn new(shares: &[f64], scores: &[f64]) -> Option<Self> {
        let (mean, variance) = moments(shares, scores);
        let deviation = variance.sqrt();
        let scores = scores.iter().map(|score| (score - mean) / deviation).collect();
        (variance > NO_SPREAD).then_some(Self { scores, deviation })
    }
}

fn product_moment(table: &Table, shares: &[f64], left: &[f64], right: &[f64]) -> Slope {
    let value = dot(shares, &table.by_cell(|row, column| left[row] * right[column]));
    let gradient = table.by_cell(|row, column| {
        left[row] * right[column] - value * (left[row].powi(2) + right[column].powi(2)) / 2.0
    });
    Slope { value, gradient }
}

pub(super) fn pearson(table: &Table, shares: &[f64]) -> Option<Slope> {
    let ((left, right), values) = (table.margins(shares), table.unit_values());
    let (left, right) = (Standard::new(&left, &values)?, Standard::new(&right, &values)?);
    Some(product_moment(table, shares, &left.scores, &right.scores))
}

pub(super) fn spearman(table: &Table, shares: &[f64]) -> Option<Slope> {
    let (left, right) = table.margins(shares);
    let (left, right) = (Standard::new(&left, &midranks(&left))?, Standard::new(&right, &midranks(&right))?);
    let mut slope = product_moment(table, shares, &left.scores, &right.scores);
    let (mut by_left, mut by_right) = (vec![0.0; table.values.len()], vec![0.0; table.values.len()]);
    for (&(row, column), share) in table.cells.iter().zip(shares) {
        by_left[row] += share * (right.scores[column] - slope.value * left.scores[row]) / left.deviation;
        by_right[column] += share * (left.scores[row] - slope.value * right.scores[column]) / right.deviation;
    }
    let (by_left, by_right) = (through_midranks(&by_left), through_midranks(&by_right));
    for (gradient, &(row, column)) in slope.gradient.iter_mut().zip(&table.cells) {
        *gradient += by_left[row] + by_right[column];
    }
    Some(slope)
}

/// For each value, the share below it and half its own.
pub(super) fn midranks(shares: &[f64]) -> Vec<f64> {
    let rank = |below: &mut f64, share: &f64| {
        *below += share;
        Some(*below - share / 2.0)
    };
    shares.iter().scan(0.0, rank).collect()
}

/// Turns a gradient by midrank into one by share: a value's share lifts the ranks above it, and half its own.
pub(super) fn through_midranks(by_rank: &[f64]) -> Vec<f64> {
    let total: f64 = by_rank.iter().sum();
    midranks(by_rank).iter().map(|below| total - below).collect()
}

pub(super) fn kendall(table: &Table, shares: &[f64]) -> Option<Slope> {
    let (left, right) = table.margins(shares);
    let (untied_left, untied_right) = (1.0 - dot(&left, &left), 1.0 - dot(&right, &right));
    if untied_left.min(untied_right) <= NO_SPREAD {
        return None;
    }
    let scale = (untied_left * untied_right).sqrt();
    let concordance = concordance(table, shares, &right);
    let value = dot(shares, &concordance) / scale;
    let gradient = table.cells.iter().zip(concordance).map(|(&(row, column), concordance)| {
        2.0 * concordance / scale + value * (left[row] / untied_left + right[column] / untied_right)
    });
    Some(Slope { value, gradient: gradient.collect() })
}

/// For each cell, the share that both ratings order the same way against it, less the share ordered oppositely.
fn concordance(table: &Table, shares: &[f64], right: &[f64]) -> Vec<f64> {
    let right_ranks = midranks(right);
    let mut rows_passed = RunningSums(vec![0.0; right.len() + 1]);
    let mut concordance = Vec::with_capacity(shares.len());
    for row in table.cells.chunk_by(|one, other| one.0 == other.0) {
        let start = concordance.len();
        concordance.extend(row.iter().map(|&(_, column)| rows_passed.balance(column)));
        for (&(_, column), share) in row.iter().zip(&shares[start..]) {
            rows_passed.add(column, *share);
        }
        for (&(_, column), found) in row.iter().zip(&mut concordance[start..]) {
            let in_later_rows = 2.0 * right_ranks[column] - 1.0 - rows_passed.balance(column);
            *found -= in_later_rows;
        }
    }
    concordance
}

/// A Fenwick tree of the share in each column.
struct RunningSums(Vec<f64>);

impl RunningSums {
    fn add(&mut self, column: usize, share: f64) {
        let mut node = column + 1;
        while node < self.0.len() {
            self.0[node] += share;
            node += node & node.wrapping_neg();
        }
    }

    fn before(&self, mut column: usize) -> f64 {
        let mut sum = 0.0;
        while column > 0 {
            sum += self.0[column];
            column &= column - 1;
        }
        sum
    }

    /// The share before `column`, less the share after it.
    fn balance(&self, column: usize) -> f64 {
        self.before(column) + self.before(column + 1) - self.before(self.0.len() - 1)
    }
}
