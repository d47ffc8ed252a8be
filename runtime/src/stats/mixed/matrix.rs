//! The fixed effects' model matrix, in R's treatment coding, with one row for each cell.

use ndarray::{Array2, ArrayView1};

use super::Diagnosis;
use super::frame::Frame;
use super::partition::Partition;
use super::solve::dense::Span;
use crate::sorting::Sorting;

/// The covariance of the coefficients is dense, so a fit takes time as the cube of their number.
const MOST_COEFFICIENTS: usize = 512;
/// A fraction has many columns that are dropped, and cost little.
const MOST_COLUMNS: usize = 2048;
const MOST_ENTRIES: usize = 20_000_000;

/// The limit that a matrix would pass.
#[derive(Debug, thiserror::Error)]
pub(super) enum Excess {
    #[error("a model has at most {MOST_COEFFICIENTS} fixed coefficients, about one for each level")]
    Coefficients,
    #[error("the fixed coefficients times the combinations of levels can be at most {MOST_ENTRIES}")]
    Entries,
}

/// An indicator of one level of each factor of a term.
pub(super) struct Column {
    /// `None` for the intercept.
    pub term: Option<usize>,
    levels: Vec<(usize, usize)>,
}

impl Column {
    pub fn value(&self, cell: &[usize]) -> f64 {
        f64::from(self.levels.iter().all(|&(factor, level)| cell[factor] == level))
    }

    /// The value in a coding that sums to zero, where an alias involves no more terms than it must.
    fn centred(&self, cell: &[usize]) -> f64 {
        let part = |&(factor, level): &(usize, usize)| {
            f64::from(cell[factor] == level) - f64::from(cell[factor] == 0)
        };
        self.levels.iter().map(part).product()
    }

    pub fn name(&self, frame: &Frame) -> String {
        let part = |&(factor, level): &(usize, usize)| {
            format!("{}{}", frame.factors[factor].name, frame.factors[factor].levels[level])
        };
        self.term
            .map_or("(Intercept)".to_owned(), |_| self.levels.iter().map(part).collect::<Vec<_>>().join(":"))
    }
}

pub(super) struct Matrix {
    /// The intercept, then each column that the earlier ones do not span.
    pub columns: Vec<Column>,
    pub values: Array2<f64>,
    /// For each cell, the columns that are one there. The rest are zero.
    pub ones: Vec<Vec<usize>>,
    pub dropped: Vec<Column>,
    /// Pairs of a term that lost columns and an earlier term that takes its effect.
    pub aliases: Vec<(usize, usize)>,
}

impl Matrix {
    pub fn new(frame: &Frame) -> Result<Self, Excess> {
        let cells = &frame.cell_levels;
        let mut all = vec![Column { term: None, levels: Vec::new() }];
        for term in 0..frame.terms.len() {
            all.extend(columns_of(frame, term).ok_or(Excess::Coefficients)?);
            if all.len() > MOST_COLUMNS || all.len().min(cells.len()) > MOST_COEFFICIENTS {
                return Err(Excess::Coefficients);
            }
            if all.len() * cells.len() > MOST_ENTRIES {
                return Err(Excess::Entries);
            }
        }
        let mut span = Span::new(cells.len());
        let (columns, dropped): (Vec<_>, Vec<_>) = all
            .into_iter()
            .partition(|column| span.add(cells.iter().map(|cell| column.value(cell)).collect()).is_ok());
        let values =
            Array2::from_shape_fn((cells.len(), columns.len()), |(i, j)| columns[j].value(&cells[i]));
        let aliases = aliases(cells, &columns, &dropped);
        let ones_of = |row: ArrayView1<f64>| (0..row.len()).filter(|&column| row[column] != 0.0).collect();
        let ones = values.rows().into_iter().map(ones_of).collect();
        Ok(Self { columns, values, ones, dropped, aliases })
    }

    pub fn width(&self) -> usize {
        self.columns.len()
    }

    pub fn row(&self, cell: &[usize]) -> Vec<f64> {
        self.columns.iter().map(|column| column.value(cell)).collect()
    }

    /// XᵀWX, for a weight on each cell.
    pub fn gram(&self, weights: Vec<f64>) -> Array2<f64> {
        let mut gram = Array2::zeros((self.width(), self.width()));
        for (ones, weight) in self.ones.iter().zip(weights) {
            for &row in ones {
                for &column in ones {
                    gram[(row, column)] += weight;
                }
            }
        }
        gram
    }

    /// The units, less one for each column that is constant within every unit.
    pub fn freedom(&self, frame: &Frame) -> usize {
        let Partition { codes: units, count } = &frame.units;
        let (examples, cells) = (frame.units.examples(), &frame.cells.codes);
        let is_between = |column: &ArrayView1<f64>| {
            let value = |rating: usize| column[cells[rating] as usize];
            (0..units.len()).all(|rating| value(rating) == value(examples[units[rating] as usize]))
        };
        count.saturating_sub(1 + self.values.columns().into_iter().skip(1).filter(is_between).count())
    }

    pub fn diagnosis(&self, frame: &Frame) -> Option<Diagnosis> {
        let mut terms: Vec<usize> = self.dropped.iter().filter_map(|column| column.term).collect();
        terms.dedup();
        (!terms.is_empty()).then(|| Diagnosis::Aliased {
            terms: terms.into_iter().map(|term| frame.term_name(term)).collect(),
            columns: self.dropped.iter().map(|column| column.name(frame)).collect(),
        })
    }

    /// The type II hypothesis of a term, as lmerTest states it: the term after all that do not contain it.
    pub fn hypothesis(&self, frame: &Frame, gram: &Array2<f64>, term: usize) -> Vec<Vec<f64>> {
        let stage = |column: usize| match self.columns[column].term {
            Some(other) if other == term => 1,
            Some(other) if frame.terms[term].iter().all(|factor| frame.terms[other].contains(factor)) => 2,
            _ => 0,
        };
        let mut order: Vec<usize> = (0..self.width()).filter(|&column| stage(column) < 2).collect();
        order.order_by_key(|&column| stage(column));
        let mut reduced: Vec<Vec<f64>> = Vec::new();
        for &column in &order {
            let mut row = gram.row(column).to_vec();
            for (earlier, &pivot) in reduced.iter().zip(&order) {
                let ratio = row[pivot];
                row.iter_mut().zip(earlier).for_each(|(entry, earlier)| *entry -= ratio * earlier);
            }
            reduced.push(row.iter().map(|entry| entry / row[column]).collect());
        }
        reduced.split_off(order.partition_point(|&column| stage(column) == 0))
    }
}

/// A factor loses its first level when the rest of the term is already in the model. The first changes fastest.
fn columns_of(frame: &Frame, term: usize) -> Option<Vec<Column>> {
    let factors = &frame.terms[term];
    let mut combinations = vec![Vec::new()];
    for &factor in factors {
        let holds_rest =
            |earlier: &Vec<usize>| factors.iter().all(|it| *it == factor || earlier.contains(it));
        let first = usize::from(factors.len() == 1 || frame.terms[..term].iter().any(holds_rest));
        let levels = first..frame.factors[factor].levels.len();
        if combinations.len() * levels.len() > MOST_COLUMNS {
            return None;
        }
        combinations = levels
            .flat_map(|level| combinations.iter().map(move |start| [start, &[(factor, level)][..]].concat()))
            .collect();
    }
    Some(combinations.into_iter().map(|levels| Column { term: Some(term), levels }).collect())
}

fn aliases(cells: &[Vec<usize>], kept: &[Column], dropped: &[Column]) -> Vec<(usize, usize)> {
    let (mut span, mut added, mut aliases) = (Span::new(cells.len()), Vec::new(), Vec::new());
    for column in kept.iter().chain(dropped).filter(|_| !dropped.is_empty()) {
        match span.add(cells.iter().map(|cell| column.centred(cell)).collect()) {
            Ok(()) => added.push(column.term),
            Err(parts) => aliases.extend(parts.into_iter().filter_map(|part| column.term.zip(added[part]))),
        }
    }
    aliases.retain(|(lost, kept)| lost != kept && dropped.iter().any(|column| column.term == Some(*lost)));
    aliases.sort_unstable();
    aliases.dedup();
    aliases
}
