//! A test of proportional odds: whether a factor moves every cut of an ordinal scale by the same amount.
//!
//! It is a score test with a covariance measured on the units, as Brant's is a Wald test. Each level's shares above
//! each cut are held against those that one shift for each cell would give. So it allows for the same cases being
//! graded at every level, needs no second mixed model, and works where the first cannot be trusted.

use ndarray::{Array1, Array2};

use super::TermTest;
use super::estimates::upper_tail;
use super::frame::Frame;
use super::link::over_cases;
use super::partition::Partition;
use super::solve::dense;

/// A factor whose levels times the scale's cuts pass this is not tested.
const MOST_SHARES: usize = 256;
const MOST_SWEEPS: usize = 60;
const TOLERANCE: f64 = 1e-6;
/// The ratings that are imagined at each level, spread over the grades, so that units which all agree leave doubt.
const IMAGINED: f64 = 1.0;

/// A test for each factor that can have one. The random effects' spread is one of `spreads`, and the odds count as
/// proportional if they are so under any.
pub(super) fn tests(frame: &Frame, spreads: &[f64], freedom: usize) -> Vec<TermTest> {
    let cuts = frame.grades.count - 1;
    let constraints = |levels: usize| (levels - 1) * (cuts - 1);
    let mut factors: Vec<usize> = (0..frame.factors.len()).collect();
    factors.retain(|&factor| {
        let levels = frame.factors[factor].levels.len();
        (1..freedom).contains(&constraints(levels)) && levels * cuts <= MOST_SHARES
    });
    if factors.is_empty() {
        return Vec::new();
    }
    let fits: Vec<Parallel> = spreads.iter().map(|&spread| Parallel::fit(frame, spread)).collect();
    let test = |factor: usize| {
        let observed = Observed::new(frame, &frame.factors[factor].members);
        let mut statistic = f64::INFINITY;
        for fit in &fits {
            statistic = statistic.min(observed.distance(&fit.by_level(frame, factor))?);
        }
        // Hotelling's distribution allows for the covariance being estimated.
        let numerator_df = constraints(frame.factors[factor].levels.len());
        let denominator_df = (freedom - numerator_df + 1) as f64;
        let f = statistic / numerator_df as f64 * denominator_df / freedom as f64;
        let p_value = upper_tail(f, numerator_df as f64, denominator_df);
        let term = frame.factors[factor].name.clone();
        Some(TermTest { term, f, numerator_df, denominator_df, p_value, aliased_with: Vec::new() })
    };
    factors.into_iter().filter_map(test).collect()
}

/// For each class and cut, the share of the class's ratings that are above the cut.
fn shares_above(frame: &Frame, classes: &Partition) -> Array2<f64> {
    let (mut shares, sizes) = (Array2::zeros((classes.count, frame.grades.count - 1)), classes.sizes());
    let alike = classes.cross(&frame.grades);
    for (rating, count) in alike.examples().into_iter().zip(alike.sizes()) {
        let class = classes.codes[rating] as usize;
        for cut in 0..frame.grades.codes[rating] as usize {
            shares[(class, cut)] += count / sizes[class];
        }
    }
    shares
}

/// The shares above each cut under proportional odds, and their slopes with the log-odds.
struct Parallel {
    shares: Array2<f64>,
    slopes: Array2<f64>,
}

impl Parallel {
    /// Finds a shift for each cell and each cut that reproduces the mean share of that cell or cut.
    fn fit(frame: &Frame, spread: f64) -> Self {
        let (observed, sizes) = (shares_above(frame, &frame.cells), Array1::from(frame.cells.sizes()));
        let (mut log_odds, ones) = (Array2::zeros(observed.dim()), Array1::ones(observed.ncols()));
        let at = |log_odds: &Array2<f64>| {
            let both = log_odds.mapv(|value| over_cases(value, spread));
            Self { shares: both.mapv(|it| it[0]), slopes: both.mapv(|it| it[1].max(f64::MIN_POSITIVE)) }
        };
        let longest = spread.max(1.0);
        let mut fit = at(&log_odds);
        for _ in 0..MOST_SWEEPS {
            let by_cut = sizes.dot(&(&observed - &fit.shares)) / sizes.dot(&fit.slopes);
            log_odds += &by_cut.mapv(|step| step.clamp(-longest, longest));
            fit = at(&log_odds);
            let gaps = (&observed - &fit.shares).dot(&ones);
            for (mut cell, step) in log_odds.rows_mut().into_iter().zip(&gaps / &fit.slopes.dot(&ones)) {
                cell += step.clamp(-longest, longest);
            }
            fit = at(&log_odds);
            if gaps.iter().chain(&by_cut).all(|gap| gap.abs() < TOLERANCE) {
                break;
            }
        }
        fit
    }

    /// The same for each level of a factor, over its cells.
    fn by_level(&self, frame: &Frame, factor: usize) -> Self {
        let level_sizes = frame.factors[factor].members.sizes();
        let zeros = Array2::zeros((level_sizes.len(), self.shares.ncols()));
        let mut pooled = Self { shares: zeros.clone(), slopes: zeros };
        for (cell, size) in frame.cells.sizes().into_iter().enumerate() {
            let level = frame.cell_levels[cell][factor];
            pooled.shares.row_mut(level).scaled_add(size / level_sizes[level], &self.shares.row(cell));
            pooled.slopes.row_mut(level).scaled_add(size / level_sizes[level], &self.slopes.row(cell));
        }
        pooled
    }
}

/// Each level's shares above each cut.
struct Observed {
    shares: Array2<f64>,
    /// By the jackknife over units. The shares are in order of level, and then of cut.
    covariance: Array2<f64>,
    /// How many independent ratings each level is worth: from its units to its ratings.
    worth: Vec<f64>,
}

impl Observed {
    fn new(frame: &Frame, levels: &Partition) -> Self {
        let (shares, sizes) = (shares_above(frame, levels), levels.sizes());
        let cuts = shares.ncols();
        let alike = frame.units.cross(levels).cross(&frame.grades);
        let tallies: Vec<(usize, f64)> = alike.examples().into_iter().zip(alike.sizes()).collect();
        let mut covariance = Array2::<f64>::zeros((shares.len(), shares.len()));
        let mut units = vec![0.0; levels.count];
        for unit in tallies.chunk_by(|left, right| frame.units.codes[left.0] == frame.units.codes[right.0]) {
            let mut pulls = Vec::new();
            for own in unit.chunk_by(|left, right| levels.codes[left.0] == levels.codes[right.0]) {
                let level = levels.codes[own[0].0] as usize;
                let size: f64 = own.iter().map(|(_, count)| count).sum();
                units[level] += 1.0;
                for cut in 0..cuts {
                    let above = own.iter().filter(|(rating, _)| frame.grades.codes[*rating] as usize > cut);
                    let excess = above.map(|(_, count)| count).sum::<f64>() - size * shares[(level, cut)];
                    pulls.push((level * cuts + cut, excess / (sizes[level] - size).max(1.0)));
                }
            }
            for &(row, left) in &pulls {
                for &(column, right) in &pulls {
                    covariance[(row, column)] += left * right;
                }
            }
        }
        covariance *= 1.0 - 1.0 / frame.units.count as f64;
        let worth = |level: usize| {
            let single: f64 = shares.row(level).iter().map(|share| share * (1.0 - share)).sum();
            let measured: f64 = (level * cuts..(level + 1) * cuts).map(|at| covariance[(at, at)]).sum();
            if single > 1e-9 { (single / measured).clamp(units[level], sizes[level]) } else { units[level] }
        };
        Self { worth: (0..levels.count).map(worth).collect(), shares, covariance }
    }

    /// The least squared distance, in standard errors, to shares that differ from `expected` only by shifts.
    fn distance(&self, expected: &Parallel) -> Option<f64> {
        let (levels, cuts) = self.shares.dim();
        let (weights, _) = dense::invert(&self.covariance_under(expected))?;
        let gaps: Array1<f64> = (&self.shares - &expected.shares).into_iter().collect();
        // A column for each level, and for each cut but the first, which the others imply.
        let mut shifts = Array2::zeros((levels * cuts, levels + cuts - 1));
        for ((level, cut), &slope) in expected.slopes.indexed_iter() {
            shifts[(level * cuts + cut, level)] = slope;
            if cut > 0 {
                shifts[(level * cuts + cut, levels + cut - 1)] = slope;
            }
        }
        let weighted = shifts.t().dot(&weights);
        let mut information = weighted.dot(&shifts);
        // A level whose grades are all at one end has next to no slope.
        information.diag_mut().mapv_inplace(|entry| entry * (1.0 + 1e-10) + 1e-30);
        let pulls = weighted.dot(&gaps);
        let explained = pulls.dot(&dense::invert(&information)?.0.dot(&pulls));
        Some((gaps.dot(&weights.dot(&gaps)) - explained).max(0.0))
    }

    /// A rare grade that happens to be missing would seem to have no variance. So the ratings that `expected`
    /// has and the sample lacks add theirs.
    fn covariance_under(&self, expected: &Parallel) -> Array2<f64> {
        let (mut covariance, cuts) = (self.covariance.clone(), self.shares.ncols());
        for (level, worth) in self.worth.iter().enumerate() {
            let share_of = |above: &Array2<f64>, grade: usize| {
                let at_least = if grade == 0 { 1.0 } else { above[(level, grade - 1)] };
                at_least - above.get((level, grade)).unwrap_or(&0.0)
            };
            for grade in 0..=cuts {
                let lacking = (share_of(&expected.shares, grade) - share_of(&self.shares, grade)).max(0.0);
                let weight = (lacking + IMAGINED / (cuts + 1) as f64 / worth) / worth;
                let excess = |cut: usize| f64::from(grade > cut) - expected.shares[(level, cut)];
                for row in 0..cuts {
                    for column in 0..cuts {
                        covariance[(level * cuts + row, level * cuts + column)] +=
                            weight * excess(row) * excess(column);
                    }
                }
            }
        }
        covariance
    }
}
