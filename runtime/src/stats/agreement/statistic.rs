//! The statistics of a table, each with its gradient.

use super::Table;
use super::correlation::{self, midranks, through_midranks};

/// A spread below this is rounding error.
pub(super) const NO_SPREAD: f64 = 1e-12;

#[derive(Clone, Copy, Debug)]
pub(crate) enum Statistic {
    /// The mean of a function of the left and the right rating.
    Mean(fn(f64, f64) -> f64),
    /// Of the pairs with this right rating, the share with another on the left.
    Missed(f64),
    /// One less the ratio of the disagreement seen to that which chance would give.
    BeyondChance(Distance, Chance),
    Pearson,
    Spearman,
    Kendall,
}

/// How far apart two values are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Distance {
    Nominal,
    Squared,
    SquaredRanks,
}

/// Where chance draws two ratings from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Chance {
    /// Each from its own side, as Cohen has it.
    Apart,
    /// Both from all the ratings, as Scott and Krippendorff have it.
    Pooled,
}

/// A statistic's value, and how it changes with each cell's share, up to a constant common to all cells.
pub(super) struct Slope {
    pub value: f64,
    pub gradient: Vec<f64>,
}

impl Statistic {
    /// The statistic when the cells have these `shares`, which sum to one. `None` where it is undefined.
    pub(super) fn at(self, table: &Table, shares: &[f64]) -> Option<Slope> {
        let slope = match self {
            Self::Mean(of) => {
                let gradient = table.by_cell(|row, column| of(table.values[row], table.values[column]));
                Slope { value: dot(shares, &gradient), gradient }
            }
            Self::Missed(given) => {
                let counted = table.by_cell(|_, column| f64::from(table.values[column] == given));
                let missed =
                    table.by_cell(|row, column| f64::from(table.values[column] == given && row != column));
                ratio(
                    &Slope { value: dot(shares, &missed), gradient: missed },
                    &Slope { value: dot(shares, &counted), gradient: counted },
                )?
            }
            Self::BeyondChance(distance, chance) => {
                let (seen, expected) = disagreement(table, shares, distance, chance);
                let Slope { value, gradient } = ratio(&seen, &expected)?;
                Slope { value: 1.0 - value, gradient: gradient.iter().map(|slope| -slope).collect() }
            }
            Self::Pearson => correlation::pearson(table, shares)?,
            Self::Spearman => correlation::spearman(table, shares)?,
            Self::Kendall => correlation::kendall(table, shares)?,
        };
        slope.value.is_finite().then_some(slope)
    }
}

fn ratio(above: &Slope, below: &Slope) -> Option<Slope> {
    let value = above.value / below.value;
    let gradient =
        above.gradient.iter().zip(&below.gradient).map(|(up, down)| (up - value * down) / below.value);
    (below.value > NO_SPREAD).then(|| Slope { value, gradient: gradient.collect() })
}

/// The mean distance within pairs, and between ratings paired by chance.
fn disagreement(table: &Table, shares: &[f64], distance: Distance, chance: Chance) -> (Slope, Slope) {
    let (mut left, mut right) = table.margins(shares);
    let pooled: Vec<f64> = left.iter().zip(&right).map(|(left, right)| left.midpoint(*right)).collect();
    if chance == Chance::Pooled {
        (left, right) = (pooled.clone(), pooled.clone());
    }
    let scores = if distance == Distance::SquaredRanks { midranks(&pooled) } else { table.unit_values() };
    let distances_to = |side: &[f64]| -> Vec<f64> {
        if distance == Distance::Nominal {
            return side.iter().map(|share| 1.0 - share).collect();
        }
        let (mean, variance) = moments(side, &scores);
        scores.iter().map(|score| (score - mean).powi(2) + variance).collect()
    };
    let (to_left, to_right) = (distances_to(&left), distances_to(&right));
    let within = table.by_cell(|row, column| match distance {
        Distance::Nominal => f64::from(row != column),
        Distance::Squared | Distance::SquaredRanks => (scores[row] - scores[column]).powi(2),
    });
    let mut seen = Slope { value: dot(shares, &within), gradient: within };
    let mut expected = Slope {
        value: dot(&left, &to_right),
        gradient: table.by_cell(|row, column| to_right[row] + to_left[column]),
    };
    if distance == Distance::SquaredRanks {
        let mut seen_by_rank = vec![0.0; scores.len()];
        for (&(row, column), share) in table.cells.iter().zip(shares) {
            let pull = 2.0 * share * (scores[row] - scores[column]);
            seen_by_rank[row] += pull;
            seen_by_rank[column] -= pull;
        }
        let (left_mean, right_mean) = (dot(&left, &scores), dot(&right, &scores));
        let expected_by_rank = (0..scores.len())
            .map(|at| 2.0 * (left[at] * (scores[at] - right_mean) + right[at] * (scores[at] - left_mean)))
            .collect();
        for (slope, by_rank) in [(&mut seen, seen_by_rank), (&mut expected, expected_by_rank)] {
            let by_share = through_midranks(&by_rank);
            for (gradient, &(row, column)) in slope.gradient.iter_mut().zip(&table.cells) {
                *gradient += by_share[row].midpoint(by_share[column]);
            }
        }
    }
    (seen, expected)
}

/// The mean and the variance of `scores` that have these `shares`.
pub(super) fn moments(shares: &[f64], scores: &[f64]) -> (f64, f64) {
    let mean = dot(shares, scores);
    (mean, shares.iter().zip(scores).map(|(share, score)| share * (score - mean).powi(2)).sum())
}

pub(super) fn dot(left: &[f64], right: &[f64]) -> f64 {
    left.iter().zip(right).map(|(left, right)| left * right).sum()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::stats::agreement::Pair;

    #[test]
    fn gradients_match_finite_differences() {
        let table = Table::new(&[vec![Pair { left: None, right: None, weight: 1.0 }]], &[0.0, 1.0, 3.0, 7.0]);
        let mut random = fastrand::Rng::with_seed(1);
        let weights: Vec<f64> = table.cells.iter().map(|_| random.f64()).collect();
        let shares: Vec<f64> = weights.iter().map(|weight| weight / weights.iter().sum::<f64>()).collect();
        let mut statistics =
            vec![Statistic::Missed(1.0), Statistic::Pearson, Statistic::Spearman, Statistic::Kendall];
        for distance in [Distance::Nominal, Distance::Squared, Distance::SquaredRanks] {
            statistics.extend(
                [Chance::Apart, Chance::Pooled].map(|chance| Statistic::BeyondChance(distance, chance)),
            );
        }
        for statistic in statistics {
            let Slope { value, gradient } = statistic.at(&table, &shares).unwrap();
            for cell in 1..shares.len() {
                let mut moved = shares.clone();
                moved[0] -= 1e-7;
                moved[cell] += 1e-7;
                let change = (statistic.at(&table, &moved).unwrap().value - value) / 1e-7;
                assert!((change - (gradient[cell] - gradient[0])).abs() < 1e-4, "{statistic:?}, cell {cell}");
            }
        }
    }
}
