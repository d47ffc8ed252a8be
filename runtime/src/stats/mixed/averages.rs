//! The averages that a table of the grades shows, with errors that assume only that units are independent.

use super::frame::Frame;
use super::partition::Partition;

/// Averages closer than this, for their size, differ only by rounding.
const ROUNDING: f64 = 1e-12;

pub(super) struct Averages {
    /// Each cell's mean, in which every rating weighs the same.
    means: Vec<f64>,
    /// For each cell, its units, and how far its mean would move without each.
    pulls: Vec<Vec<(usize, f64)>>,
    units: usize,
    step: f64,
    pub freedom: f64,
}

impl Averages {
    /// `scores` has a value for each grade, and never falls.
    pub fn new(frame: &Frame, scores: &[f64], freedom: f64) -> Self {
        let totals = |classes: &Partition| {
            let mut totals = vec![0.0; classes.count];
            for (&class, &grade) in classes.codes.iter().zip(&frame.grades.codes) {
                totals[class as usize] += scores[grade as usize];
            }
            totals
        };
        let sizes = frame.cells.sizes();
        let means: Vec<f64> = totals(&frame.cells).iter().zip(&sizes).map(|(sum, size)| sum / size).collect();
        let parts = frame.units.cross(&frame.cells);
        let mut pulls = vec![Vec::new(); frame.cells.count];
        for ((rating, size), total) in parts.examples().into_iter().zip(parts.sizes()).zip(totals(&parts)) {
            let (unit, cell) = (frame.units.codes[rating] as usize, frame.cells.codes[rating] as usize);
            pulls[cell].push((unit, (total - size * means[cell]) / (sizes[cell] - size).max(1.0)));
        }
        Self { means, pulls, units: frame.units.count, step: step(scores).unwrap_or(0.0), freedom }
    }

    /// The mean of these cells' means.
    pub fn mean(&self, cells: &[usize]) -> f64 {
        cells.iter().map(|&cell| self.means[cell]).sum::<f64>() / cells.len() as f64
    }

    /// The standard error of that mean, by the jackknife. Units that all agree do not make it zero.
    pub fn error(&self, cells: &[usize]) -> f64 {
        self.jackknife(&[(cells, 1.0)]).max(self.margin(cells)).sqrt()
    }

    /// The standard error of the difference of two such means, paired by unit.
    pub fn error_of_change(&self, from: &[usize], to: &[usize]) -> f64 {
        (self.jackknife(&[(from, -1.0), (to, 1.0)]) + self.margin(from) + self.margin(to)).sqrt()
    }

    fn jackknife(&self, sides: &[(&[usize], f64)]) -> f64 {
        let mut moves = Vec::new();
        for &(cells, sign) in sides {
            let pulls = cells.iter().flat_map(|&cell| &self.pulls[cell]);
            moves.extend(pulls.map(|&(unit, pull)| (unit, sign * pull / cells.len() as f64)));
        }
        moves.sort_by_key(|(unit, _)| *unit);
        let mut squares = 0.0;
        for unit in moves.chunk_by(|left, right| left.0 == right.0) {
            squares += unit.iter().map(|(_, pull)| pull).sum::<f64>().powi(2);
        }
        squares * (1.0 - 1.0 / self.units as f64)
    }

    /// The variance from one more unit, one step of the scale away.
    fn margin(&self, cells: &[usize]) -> f64 {
        let mut units: Vec<usize> =
            cells.iter().flat_map(|&cell| &self.pulls[cell]).map(|(unit, _)| *unit).collect();
        units.sort_unstable();
        units.dedup();
        (self.step / units.len() as f64).powi(2)
    }
}

/// The least gap between scores, but no less than a hundredth of their range.
pub(super) fn step(scores: &[f64]) -> Option<f64> {
    let gaps = scores.windows(2).map(|pair| pair[1] - pair[0]).filter(|gap| *gap > 0.0);
    Some(gaps.reduce(f64::min)?.max((scores.last()? - scores.first()?) / 100.0))
}

/// `to` less `from`, and exactly zero for a tie.
pub(super) fn change(from: f64, to: f64) -> f64 {
    if (to - from).abs() <= ROUNDING * from.abs().max(to.abs()) { 0.0 } else { to - from }
}

/// Whether cells that share a case, or a level of any other random term, meet those levels in the same proportions.
/// Their plain averages then compare like with like, and a model has nothing to adjust for.
pub(super) fn is_balanced(frame: &Frame) -> bool {
    let cell_sizes = frame.cells.sizes();
    frame.groups.iter().all(|group| {
        let parts = group.members.cross(&frame.cells);
        let (examples, sizes, level_sizes) = (parts.examples(), parts.sizes(), group.members.sizes());
        let cell = |part: usize| frame.cells.codes[examples[part]] as usize;
        let level = |part: usize| group.members.codes[examples[part]] as usize;
        let all: Vec<usize> = (0..parts.count).collect();
        // For each cell, the first and the number of the cells that its levels occur in.
        let mut companies = vec![None; frame.cells.count];
        all.chunk_by(|&left, &right| level(left) == level(right)).all(|own| {
            let (company, total) =
                ((cell(own[0]), own.len()), own.iter().map(|&it| cell_sizes[cell(it)]).sum::<f64>());
            own.iter().all(|&part| {
                *companies[cell(part)].get_or_insert(company) == company
                    && sizes[part] * total == level_sizes[level(part)] * cell_sizes[cell(part)]
            })
        })
    })
}
