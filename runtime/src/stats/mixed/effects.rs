//! Tests, contrasts and predictions, from whichever estimates can be trusted.

use std::collections::{BTreeMap, BTreeSet};

use super::averages::{Averages, change};
use super::estimates::{Estimates, Wald, upper_tail};
use super::frame::Frame;
use super::link::over_cases;
use super::matrix::Matrix;
use super::solve::dense::dot;
use super::{ALPHA, Contrast, Estimate, Prediction, TermTest};
use crate::sorting::{Sorting, distinct};

/// A factor with more levels than this has each compared with the first only.
const MOST_LEVELS_IN_PAIRS: usize = 50;
/// Figures closer than this, in standard errors, are the same but for the fit's tolerance.
const NEGLIGIBLE: f64 = 1e-3;

/// How the measure that people read follows from the estimates.
pub(super) enum Outcome {
    /// The estimates are of the mean grade.
    Mean,
    /// The estimates are of log-odds within a case, and end with the spread of the random effects.
    LogOdds,
    /// These other estimates are of the share itself.
    Share(Box<Estimates>),
}

pub(super) struct Effects<'a> {
    pub frame: &'a Frame,
    pub matrix: &'a Matrix,
    pub estimates: Estimates,
    pub outcome: Outcome,
    /// The table's own averages, if they are stated in place of the model's.
    pub table: Option<&'a Averages>,
}

/// An average over some cells.
struct Average {
    /// The mean row of the model matrix.
    row: Vec<f64>,
    measure: f64,
    /// The measure's slope with each coefficient.
    slopes: Vec<f64>,
    /// The cells of the table that show it, if any do.
    cells: Option<Vec<usize>>,
}

fn minus(left: &[f64], right: &[f64]) -> Vec<f64> {
    left.iter().zip(right).map(|(left, right)| left - right).collect()
}

impl Effects<'_> {
    pub fn tests(&self) -> Vec<TermTest> {
        let (frame, gram) = (self.frame, self.matrix.gram(self.frame.cells.sizes()));
        let test = |term: usize| {
            let hypothesis = self.matrix.hypothesis(frame, &gram, term);
            let (f, denominator_df) = self.estimates.jointly(&hypothesis)?;
            let aliases = self.matrix.aliases.iter().filter(|(_, kept)| *kept == term);
            Some(TermTest {
                term: frame.term_name(term),
                f,
                numerator_df: hypothesis.len(),
                denominator_df,
                p_value: upper_tail(f, hypothesis.len() as f64, denominator_df),
                aliased_with: aliases.map(|(lost, _)| frame.term_name(*lost)).collect(),
            })
        };
        (0..frame.terms.len()).filter_map(test).collect()
    }

    pub fn contrasts(&self, factor: usize) -> Vec<Contrast> {
        let mut settings: BTreeMap<Vec<usize>, BTreeSet<usize>> = BTreeMap::new();
        for cell in &self.frame.cell_levels {
            settings.entry(with(cell, factor, 0)).or_default().insert(cell[factor]);
        }
        let is_main = |term: usize| self.frame.terms[term].len() == 1;
        let confounded = self.matrix.aliases.iter().any(|&(lost, kept)| {
            is_main(lost) && [lost, kept].iter().any(|&term| self.frame.terms[term] == [factor])
        });
        let levels = self.frame.factors[factor].levels.len();
        let firsts = if levels > MOST_LEVELS_IN_PAIRS { 1 } else { levels };
        let pairs: Vec<(usize, usize)> =
            (0..firsts).flat_map(|from| (from + 1..levels).map(move |to| (from, to))).collect();
        let contrast = |&(from, to): &(usize, usize)| {
            // Like is compared with like. Only where no setting has both levels, as in a fraction, does the
            // model fill in the cells that were not run.
            let has_both = |seen: &BTreeSet<usize>| seen.contains(&from) && seen.contains(&to);
            let matched = settings.values().any(has_both);
            let used = || settings.iter().filter(|(_, seen)| !matched || has_both(seen));
            let side =
                |level| self.average(&used().map(|(cell, _)| with(cell, factor, level)).collect::<Vec<_>>());
            (matched || !confounded).then_some(())?;
            let (mut before, mut after) = (side(from), side(to));
            if !matched {
                (before.cells, after.cells) = self.evenly_run(factor, from, to).unzip();
            }
            self.contrast(factor, [(from, before), (to, after)], ALPHA / pairs.len() as f64)
        };
        let mut contrasts: Vec<Contrast> = pairs.iter().filter_map(contrast).collect();
        let mut order: Vec<&mut Contrast> = contrasts.iter_mut().collect();
        order.order_by(|left, right| left.p_value.total_cmp(&right.p_value));
        let mut highest = 0.0_f64;
        for (rank, contrast) in order.into_iter().enumerate() {
            highest = highest.max((pairs.len() - rank) as f64 * contrast.p_value);
            contrast.adjusted_p_value = highest.min(1.0);
        }
        contrasts
    }

    /// The cells at each of two levels, if they meet each level of the other factors equally often.
    fn evenly_run(&self, factor: usize, from: usize, to: usize) -> Option<(Vec<usize>, Vec<usize>)> {
        let all = &self.frame.cell_levels;
        let [before, after] = [from, to]
            .map(|level| (0..all.len()).filter(|&cell| all[cell][factor] == level).collect::<Vec<_>>());
        let met = |cells: &[usize], other: usize| {
            let mut levels: Vec<usize> = cells.iter().map(|&cell| all[cell][other]).collect();
            levels.sort_unstable();
            levels
        };
        let mut others = (0..self.frame.factors.len()).filter(|&other| other != factor);
        others.all(|other| met(&before, other) == met(&after, other)).then_some((before, after))
    }

    fn contrast(&self, factor: usize, sides: [(usize, Average); 2], alpha: f64) -> Option<Contrast> {
        let (factor, [(from_level, from), (to_level, to)]) = (&self.frame.factors[factor], sides);
        let (from_value, to_value) = self.values(&from, &to);
        let (difference, p_value) = self.difference(&from, &to)?;
        let is_share = !matches!(self.outcome, Outcome::Mean);
        // Odds speak of every cut, and of the typical case. They are not given where this share went another way.
        let odds = self.estimates.along(&minus(&to.row, &from.row)).filter(|odds| {
            let agrees = odds.value * difference.value > 0.0 || odds.value.abs() < NEGLIGIBLE * odds.error;
            agrees && matches!(self.outcome, Outcome::LogOdds)
        });
        Some(Contrast {
            factor: factor.name.clone(),
            from: factor.levels[from_level].clone(),
            to: factor.levels[to_level].clone(),
            from_value,
            to_value: if difference.value == 0.0 { from_value } else { to_value },
            difference: difference
                .interval(alpha)
                .map(|end| if is_share { end.clamp(-1.0, 1.0) } else { end }),
            odds_ratio: odds.map(|odds| odds.interval(alpha).map(|end| end.exp().min(f64::MAX))),
            p_value,
            adjusted_p_value: 1.0,
        })
    }

    /// The stated measure of two averages: both from the table, or both from the model.
    fn values(&self, from: &Average, to: &Average) -> (f64, f64) {
        match (self.table, &from.cells, &to.cells) {
            (Some(table), Some(from), Some(to)) => (table.mean(from), table.mean(to)),
            _ => (from.measure, to.measure),
        }
    }

    /// The stated change from one average to another, and its p-value.
    fn difference(&self, from: &Average, to: &Average) -> Option<(Wald, f64)> {
        let modelled = self.measured(change(from.measure, to.measure), &minus(&to.slopes, &from.slopes))?;
        if let (Some(table), Some(from), Some(to)) = (self.table, &from.cells, &to.cells) {
            let (value, error) = (change(table.mean(from), table.mean(to)), table.error_of_change(from, to));
            let stated = self.restated(modelled, Wald { value, error, freedom: table.freedom });
            return Some((stated, stated.p_value()));
        }
        let tested = match self.outcome {
            Outcome::LogOdds => self.estimates.along(&minus(&to.row, &from.row))?,
            Outcome::Mean | Outcome::Share(_) => modelled,
        };
        Some((modelled, tested.p_value()))
    }

    /// The table's figure, with the greater of the two errors: the model's allows for raters that cross the units,
    /// and the table's for a model that is wrong. A linear model that gives the very same figure keeps its own.
    fn restated(&self, modelled: Wald, tabled: Wald) -> Wald {
        let is_same = !matches!(self.outcome, Outcome::LogOdds)
            && (modelled.value - tabled.value).abs() < NEGLIGIBLE * modelled.error;
        if is_same || modelled.error > tabled.error {
            Wald { value: tabled.value, ..modelled }
        } else {
            tabled
        }
    }

    /// Each configuration that occurs, averaged over the levels of `block`.
    pub fn predictions(&self, block: Option<usize>) -> Vec<Prediction> {
        let cells = self.frame.cell_levels.iter();
        let cells =
            distinct(cells.map(|cell| block.map_or_else(|| cell.clone(), |it| with(cell, it, 0))).collect());
        let average = |cell: &Vec<usize>| match block {
            None => self.average(std::slice::from_ref(cell)),
            Some(block) => {
                let levels = 0..self.frame.factors[block].levels.len();
                self.average(&levels.map(|level| with(cell, block, level)).collect::<Vec<_>>())
            }
        };
        let averages: Vec<Average> = cells.iter().map(average).collect();
        let levels: Vec<Option<Wald>> = averages.iter().map(|average| self.level(average)).collect();
        let height = |position: usize| levels[position].map_or(f64::NEG_INFINITY, |level| level.value);
        let Some(top) = (0..levels.len()).max_by(|&left, &right| height(left).total_cmp(&height(right)))
        else {
            return Vec::new();
        };
        let prediction = |(position, cell): (usize, &Vec<usize>)| {
            let level = levels[position]?;
            let mut labels = self.frame.labelled(cell);
            if let Some(block) = block {
                labels.remove(block);
            }
            let behind = self.p_value_of_lead(&averages[position], &averages[top]);
            Some(Prediction {
                levels: labels,
                estimate: match self.outcome {
                    Outcome::Mean => level.interval(ALPHA),
                    _ => wilson(level, self.frame.units.count as f64),
                },
                could_be_best: behind.is_none_or(|p_value| p_value * (cells.len() - 1) as f64 >= ALPHA),
            })
        };
        cells.iter().enumerate().filter_map(prediction).collect()
    }

    /// An ordinal scale's other cuts can confirm a lead in the stated share, but cannot make one.
    fn p_value_of_lead(&self, behind: &Average, top: &Average) -> Option<f64> {
        let (lead, p_value) = self.difference(behind, top)?;
        let has_other_cuts = !matches!(self.outcome, Outcome::Mean) && self.frame.grades.count > 2;
        match self.estimates.along(&minus(&top.row, &behind.row)) {
            Some(shift) if has_other_cuts && shift.value > 0.0 && lead.value > 0.0 => {
                Some(p_value.min(shift.p_value()))
            }
            _ => Some(p_value),
        }
    }

    /// The stated measure of an average.
    fn level(&self, average: &Average) -> Option<Wald> {
        let modelled = self.measured(average.measure, &average.slopes)?;
        let (Some(table), Some(cells)) = (self.table, &average.cells) else { return Some(modelled) };
        let tabled = Wald { value: table.mean(cells), error: table.error(cells), freedom: table.freedom };
        Some(self.restated(modelled, tabled))
    }

    fn measured(&self, value: f64, slopes: &[f64]) -> Option<Wald> {
        let estimates = if let Outcome::Share(shares) = &self.outcome { shares } else { &self.estimates };
        Some(Wald { value, ..estimates.along(slopes)? })
    }

    fn average(&self, cells: &[Vec<usize>]) -> Average {
        let (values, weight) = (&self.estimates.values, 1.0 / cells.len() as f64);
        let mut average = Average {
            row: vec![0.0; self.matrix.width()],
            measure: 0.0,
            slopes: vec![0.0; values.len()],
            cells: cells.iter().map(|cell| self.frame.cell_levels.binary_search(cell).ok()).collect(),
        };
        for row in cells.iter().map(|cell| self.matrix.row(cell)) {
            let (measure, slope) = match &self.outcome {
                Outcome::Mean => (dot(&row, values), 1.0),
                Outcome::Share(shares) => (dot(&row, &shares.values).clamp(0.0, 1.0), 1.0),
                Outcome::LogOdds => {
                    let [share, slope, by_spread] = over_cases(dot(&row, values), values[row.len()]);
                    average.slopes[row.len()] += weight * by_spread;
                    (share, slope)
                }
            };
            average.measure += weight * measure;
            for (column, entry) in row.iter().enumerate() {
                average.row[column] += weight * entry;
                average.slopes[column] += weight * entry * slope;
            }
        }
        average
    }
}

fn with(cell: &[usize], factor: usize, level: usize) -> Vec<usize> {
    let mut cell = cell.to_vec();
    cell[factor] = level;
    cell
}

/// Wilson's interval on the sample size that the standard error implies. At 0 and 1 it implies none.
fn wilson(share: Wald, units: f64) -> Estimate {
    let value = share.value.clamp(0.0, 1.0);
    let variance = value * (1.0 - value);
    let size = if variance < 1e-9 { units.min(1.0 / share.error) } else { variance / share.error.powi(2) };
    let pull = share.quantile(ALPHA).powi(2) / size;
    let margin = (pull * variance + pull * pull / 4.0).sqrt();
    let end = |margin: f64| ((value + pull / 2.0 + margin) / (1.0 + pull)).clamp(0.0, 1.0);
    Estimate { value, lower: end(-margin).min(value), upper: end(margin).max(value) }
}
