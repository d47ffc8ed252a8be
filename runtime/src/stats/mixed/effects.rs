//! Tests, contrasts and predictions, from whichever estimates can be trusted.

use std::collections::{BTreeMap, BTreeSet};

use super::estimates::{Estimates, Wald, upper_tail};
use super::frame::Frame;
use super::matrix::Matrix;
use super::solve::dense::dot;
use super::{ALPHA, Contrast, Estimate, Prediction, TermTest};

/// A factor with more levels than this has each compared with the first only.
const MOST_LEVELS_IN_PAIRS: usize = 50;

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
}

/// An average over some cells.
struct Average {
    /// The mean row of the model matrix.
    row: Vec<f64>,
    measure: f64,
    /// The measure's slope with each coefficient.
    slopes: Vec<f64>,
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
            self.contrast(factor, [(from, side(from)), (to, side(to))], ALPHA / pairs.len() as f64)
        };
        let mut contrasts: Vec<Contrast> = pairs.iter().filter_map(contrast).collect();
        let mut order: Vec<&mut Contrast> = contrasts.iter_mut().collect();
        order.sort_by(|left, right| left.p_value.total_cmp(&right.p_value));
        let mut highest = 0.0_f64;
        for (rank, contrast) in order.into_iter().enumerate() {
            highest = highest.max((pairs.len() - rank) as f64 * contrast.p_value);
            contrast.adjusted_p_value = highest.min(1.0);
        }
        contrasts
    }

    fn contrast(&self, factor: usize, sides: [(usize, Average); 2], alpha: f64) -> Option<Contrast> {
        let (factor, [(from_level, from), (to_level, to)]) = (&self.frame.factors[factor], sides);
        let tested = self.estimates.along(&minus(&to.row, &from.row))?;
        let difference =
            self.measured(to.measure - from.measure, &minus(&to.slopes, &from.slopes))?.interval(alpha);
        let is_share = !matches!(self.outcome, Outcome::Mean);
        Some(Contrast {
            factor: factor.name.clone(),
            from: factor.levels[from_level].clone(),
            to: factor.levels[to_level].clone(),
            from_value: from.measure,
            to_value: to.measure,
            difference: difference.map(|end| if is_share { end.clamp(-1.0, 1.0) } else { end }),
            odds_ratio: matches!(self.outcome, Outcome::LogOdds)
                .then(|| tested.interval(alpha).map(|end| end.exp().min(f64::MAX))),
            p_value: tested.p_value(),
            adjusted_p_value: 1.0,
        })
    }

    /// Each configuration that occurs, averaged over the levels of `block`.
    pub fn predictions(&self, block: Option<usize>) -> Vec<Prediction> {
        let cells = self.frame.cell_levels.iter();
        let cells: BTreeSet<Vec<usize>> =
            cells.map(|cell| block.map_or_else(|| cell.clone(), |it| with(cell, it, 0))).collect();
        let average = |cell: &Vec<usize>| match block {
            None => self.average(std::slice::from_ref(cell)),
            Some(block) => {
                let levels = 0..self.frame.factors[block].levels.len();
                self.average(&levels.map(|level| with(cell, block, level)).collect::<Vec<_>>())
            }
        };
        let averages: Vec<Average> = cells.iter().map(average).collect();
        let height = |average: &Average| dot(&average.row, &self.estimates.values);
        let Some(top) = averages.iter().max_by(|left, right| height(left).total_cmp(&height(right))) else {
            return Vec::new();
        };
        let prediction = |(cell, average): (&Vec<usize>, &Average)| {
            let mut levels = self.frame.labelled(cell);
            block.map(|block| levels.remove(block));
            let measured = self.measured(average.measure, &average.slopes)?;
            let behind = self.estimates.along(&minus(&top.row, &average.row));
            Some(Prediction {
                levels,
                estimate: match self.outcome {
                    Outcome::Mean => measured.interval(ALPHA),
                    _ => wilson(measured, self.frame.units.count as f64),
                },
                could_be_best: behind
                    .is_none_or(|behind| behind.p_value() * (cells.len() - 1) as f64 >= ALPHA),
            })
        };
        cells.iter().zip(&averages).filter_map(prediction).collect()
    }

    fn measured(&self, value: f64, slopes: &[f64]) -> Option<Wald> {
        let estimates = if let Outcome::Share(shares) = &self.outcome { shares } else { &self.estimates };
        Some(Wald { value, ..estimates.along(slopes)? })
    }

    fn average(&self, cells: &[Vec<usize>]) -> Average {
        let (values, weight) = (&self.estimates.values, 1.0 / cells.len() as f64);
        let mut average =
            Average { row: vec![0.0; self.matrix.width()], measure: 0.0, slopes: vec![0.0; values.len()] };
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

/// The mean chance when the log-odds are normal, and its slopes with their mean and their standard deviation.
fn over_cases(mean: f64, spread: f64) -> [f64; 3] {
    // The trapezoid rule converges geometrically once its step resolves the logistic curve.
    let step = 0.7 / spread.max(1.0);
    let (reach, mut sums, mut total) = ((6.5 / step) as i32, [0.0; 3], 0.0);
    for node in (-reach..=reach).map(|node| f64::from(node) * step) {
        let (weight, chance) = ((-0.5 * node * node).exp(), 1.0 / (1.0 + (-mean - spread * node).exp()));
        let slope = weight * chance * (1.0 - chance);
        sums = [sums[0] + weight * chance, sums[1] + slope, sums[2] + slope * node];
        total += weight;
    }
    sums.map(|sum| sum / total)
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
