//! The ratings as the likelihood sees them, with everything that is identical computed once.

use std::collections::HashMap;
use std::ops::Range;

use crate::sorting::Sorting;
use crate::stats::mixed::frame::Frame;
use crate::stats::mixed::partition::Partition;
use crate::stats::mixed::solve::sparse::Pattern;

/// Identical ratings.
#[derive(Clone, Copy)]
pub struct Row {
    pub cell: usize,
    pub grade: usize,
    /// How many there are in its block: the ratings that random effects link together.
    pub weight: f64,
    /// How many blocks are the same as its own.
    pub copies: f64,
}

pub struct Layout {
    /// Block by block.
    pub rows: Vec<Row>,
    /// The position in `Frame::groups` of each random term. Those with the most levels come first, and are
    /// eliminated first, so that nested terms cause no fill.
    pub terms: Vec<usize>,
    /// The random effects of each term.
    pub ranges: Vec<Range<usize>>,
    /// Each row's effect in each term.
    pub effects: Vec<usize>,
    /// For each effect, how many blocks are the same as its own.
    pub copies: Vec<f64>,
    pub pattern: Pattern,
    /// For each row, the slot in `pattern` of each pair of its effects: (0, 0), (0, 1), … (1, 1), …
    pub slots: Vec<u32>,
}

impl Layout {
    /// `None` if the terms are crossed too densely to be factorised.
    pub fn new(frame: &Frame) -> Option<Self> {
        let mut terms: Vec<usize> = (0..frame.groups.len()).collect();
        terms.order_by_key(|&term| std::cmp::Reverse(frame.groups[term].members.count));
        Self::of(frame, &frame.sites, terms)
    }

    pub fn without_groups(frame: &Frame) -> Option<Self> {
        Self::of(frame, &frame.cells, Vec::new())
    }

    fn of(frame: &Frame, sites: &Partition, terms: Vec<usize>) -> Option<Self> {
        let groups: Vec<&Partition> = terms.iter().map(|&term| &frame.groups[term].members).collect();
        let (examples, rows): (Vec<usize>, Vec<Row>) =
            distinct_rows(frame, sites, &groups).into_iter().unzip();
        let (mut ranges, mut copies) = (Vec::new(), Vec::new());
        let mut effects = vec![0; rows.len() * groups.len()];
        for (term, group) in groups.iter().enumerate() {
            let (start, mut numbers) = (copies.len(), vec![None; group.count]);
            for (position, (&rating, row)) in examples.iter().zip(&rows).enumerate() {
                effects[position * groups.len() + term] = *numbers[group.codes[rating] as usize]
                    .get_or_insert_with(|| {
                        copies.push(row.copies);
                        copies.len() - 1
                    });
            }
            ranges.push(start..copies.len());
        }
        let by_row = || effects.chunks_exact(groups.len().max(1));
        let mut below = vec![Vec::new(); copies.len()];
        // A row's first effect passes the links among the others on as fill.
        by_row().for_each(|own| below[own[0]].extend(own[1..].iter().map(|&effect| effect as u32)));
        let pattern = Pattern::new(below)?;
        let mut slots = Vec::new();
        for own in by_row() {
            for (term, &column) in own.iter().enumerate() {
                slots.extend(own[term..].iter().map(|&row| pattern.slot(column, row) as u32));
            }
        }
        Some(Self { rows, terms, ranges, effects, copies, pattern, slots })
    }

    /// About how many operations one pass over the likelihood takes.
    pub fn operations(&self) -> usize {
        10 * self.rows.len() + self.slots.len() + self.pattern.operations
    }

    pub fn log_determinant(&self, factor: &[f64]) -> f64 {
        self.pattern
            .diagonal()
            .iter()
            .zip(&self.copies)
            .map(|(&slot, copies)| copies * factor[slot].ln())
            .sum()
    }

    /// Values for the terms, put back in the formula's order.
    pub fn in_formula_order(&self, values: impl IntoIterator<Item = f64>) -> Vec<f64> {
        let mut ordered = vec![0.0; self.terms.len()];
        self.terms.iter().zip(values).for_each(|(&term, value)| ordered[term] = value);
        ordered
    }
}

/// The rows of one block of each kind, each with one of its ratings.
fn distinct_rows(frame: &Frame, sites: &Partition, groups: &[&Partition]) -> Vec<(usize, Row)> {
    let identical = sites.cross(&frame.grades);
    let row = |(rating, weight): (usize, f64)| {
        let (cell, grade) = (frame.cells.codes[rating] as usize, frame.grades.codes[rating] as usize);
        (rating, Row { cell, grade, weight, copies: 1.0 })
    };
    let mut rows: Vec<(usize, Row)> =
        identical.examples().into_iter().zip(identical.sizes()).map(row).collect();
    let Some(first) = groups.first() else { return rows };
    let blocks = blocks(groups);
    let block = |(rating, _): &(usize, Row)| blocks[first.codes[*rating] as usize];
    rows.sort_by_key(block);

    // Numbering the levels afresh in each block makes equal blocks look equal.
    let mut numbers: Vec<Vec<Option<u32>>> = groups.iter().map(|group| vec![None; group.count]).collect();
    let mut kinds: HashMap<Vec<u32>, Range<usize>> = HashMap::new();
    let mut kept: Vec<(usize, Row)> = Vec::new();
    for members in rows.chunk_by(|left, right| block(left) == block(right)) {
        let mut key = Vec::new();
        for (position, (rating, row)) in (0..).zip(members) {
            key.extend([row.cell as u32, row.grade as u32, row.weight as u32]);
            let levels = groups.iter().zip(&mut numbers);
            key.extend(
                levels
                    .map(|(group, numbers)| *numbers[group.codes[*rating] as usize].get_or_insert(position)),
            );
        }
        if let Some(same) = kinds.get(&key) {
            kept[same.clone()].iter_mut().for_each(|(_, row)| row.copies += 1.0);
        } else {
            kinds.insert(key, kept.len()..kept.len() + members.len());
            kept.extend(members);
        }
    }
    kept
}

/// The block of each level of the first group, by union-find.
fn blocks(groups: &[&Partition]) -> Vec<usize> {
    fn root(parents: &mut [usize], mut level: usize) -> usize {
        while parents[level] != level {
            parents[level] = parents[parents[level]];
            level = parents[level];
        }
        level
    }
    let first = groups[0];
    let mut parents: Vec<usize> = (0..first.count).collect();
    for group in &groups[1..] {
        let examples = group.examples();
        for (&own, &level) in first.codes.iter().zip(&group.codes) {
            let joined = root(&mut parents, own as usize);
            parents[joined] = root(&mut parents, first.codes[examples[level as usize]] as usize);
        }
    }
    (0..first.count).map(|level| root(&mut parents, level)).collect()
}
