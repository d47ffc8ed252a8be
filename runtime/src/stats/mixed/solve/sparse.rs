//! Sparse LDLᵀ factorisation, and the entries of the inverse that lie on its pattern.
//!
//! A matrix is a slice of values beside a [`Pattern`]: its lower triangle by columns, each diagonal first.
//!
//! It is written here because the likelihood's gradient needs those entries of the inverse, which a sparse solver's
//! interface does not give, and finding them one solve at a time would take time as the square of the cases.

use super::dense::dot;

/// Beyond this, one factorisation takes seconds and a fit takes hundreds of them.
const MOST_OPERATIONS: usize = 4_000_000_000;

pub struct Pattern {
    starts: Vec<usize>,
    rows: Vec<usize>,
    /// About how many operations one factorisation takes.
    pub operations: usize,
}

impl Pattern {
    /// Adds the fill to each column's rows below the diagonal. `None` if the factor would be too dense.
    pub fn new(mut below: Vec<Vec<u32>>) -> Option<Self> {
        let mut pattern = Self { starts: vec![0], rows: Vec::new(), operations: 0 };
        for column in 0..below.len() {
            let mut rows = std::mem::take(&mut below[column]);
            rows.sort_unstable();
            rows.dedup();
            if let [parent, rest @ ..] = &rows[..] {
                below[*parent as usize].extend(rest);
            }
            pattern.operations += (1 + rows.len()).pow(2);
            if pattern.operations > MOST_OPERATIONS {
                return None;
            }
            pattern.rows.push(column);
            pattern.rows.extend(rows.into_iter().map(|row| row as usize));
            pattern.starts.push(pattern.rows.len());
        }
        Some(pattern)
    }

    pub fn entries(&self) -> usize {
        self.rows.len()
    }

    /// Where each diagonal entry is kept.
    pub fn diagonal(&self) -> &[usize] {
        &self.starts[..self.starts.len() - 1]
    }

    /// Where an entry of the pattern is kept.
    pub fn slot(&self, column: usize, row: usize) -> usize {
        let start = self.starts[column];
        start + self.rows[start..self.starts[column + 1]].partition_point(|&other| other < row)
    }

    /// The row and the column of every entry.
    pub fn positions(&self) -> impl Iterator<Item = (usize, usize)> {
        let columns = self.starts.windows(2).enumerate();
        columns.flat_map(|(column, ends)| self.rows[ends[0]..ends[1]].iter().map(move |&row| (row, column)))
    }

    /// Replaces a positive definite matrix with D on the diagonal and L below it.
    pub fn factorise(&self, values: &mut [f64]) {
        let (starts, rows) = (&self.starts[..], &self.rows[..]);
        for column in 0..starts.len() - 1 {
            let (start, end) = (starts[column], starts[column + 1]);
            for entry in start + 1..end {
                let ratio = values[entry] / values[start];
                let (target, target_end) = (starts[rows[entry]], starts[rows[entry] + 1]);
                if is_long_match(end - entry, target_end - target) {
                    let (source, changed) = values.split_at_mut(target);
                    changed.iter_mut().zip(&source[entry..end]).for_each(|(to, from)| *to -= ratio * from);
                } else {
                    let (mut from, mut to) = (entry, target);
                    while from < end {
                        to = seek(rows, to, rows[from], target_end, starts.len() - 1);
                        values[to] -= ratio * values[from];
                        from += 1;
                    }
                }
                values[entry] = ratio;
            }
        }
    }

    /// Replaces `vector` with the solution of the factorised system.
    pub fn solve(&self, factor: &[f64], vector: &mut [f64]) {
        let (starts, rows) = (&self.starts[..], &self.rows[..]);
        for column in 0..vector.len() {
            let mut entry = starts[column] + 1;
            while entry < starts[column + 1] {
                vector[rows[entry]] -= factor[entry] * vector[column];
                entry += 1;
            }
        }
        for column in (0..vector.len()).rev() {
            vector[column] /= factor[starts[column]];
            let mut entry = starts[column] + 1;
            while entry < starts[column + 1] {
                vector[column] -= factor[entry] * vector[rows[entry]];
                entry += 1;
            }
        }
    }

    /// The inverse's entries on the pattern, by the recurrence of Takahashi, Fagan and Chin (1973).
    pub fn invert(&self, factor: &[f64], inverse: &mut [f64]) {
        let (starts, rows) = (&self.starts[..], &self.rows[..]);
        inverse.fill(0.0);
        for column in (0..starts.len() - 1).rev() {
            let (start, end) = (starts[column], starts[column + 1]);
            inverse[start] = 1.0 / factor[start];
            for entry in start + 1..end {
                let (source, source_end) = (starts[rows[entry]], starts[rows[entry] + 1]);
                let ratio = factor[entry];
                if is_long_match(end - entry, source_end - source) {
                    let (changed, known) = inverse.split_at_mut(source);
                    changed[entry] -= dot(known, &factor[entry..end]);
                    let pairs = changed[entry + 1..end].iter_mut().zip(&known[1..]);
                    pairs.for_each(|(to, from)| *to -= ratio * from);
                } else {
                    inverse[entry] -= inverse[source] * ratio;
                    let (mut other, mut known) = (entry + 1, source);
                    while other < end {
                        known = seek(rows, known, rows[other], source_end, starts.len() - 1);
                        inverse[entry] -= inverse[known] * factor[other];
                        inverse[other] -= inverse[known] * ratio;
                        other += 1;
                    }
                }
                inverse[start] -= ratio * inverse[entry];
            }
        }
    }
}

/// A column holds every row that an earlier one passes to it, so equal lengths mean equal rows.
#[inline(always)]
fn is_long_match(length: usize, other: usize) -> bool {
    length == other && length > 8
}

/// The slot of `row`, at or after `from`, in the column that ends at `end`. In a full column it takes no search.
#[inline(always)]
fn seek(rows: &[usize], from: usize, row: usize, end: usize, size: usize) -> usize {
    let mut slot = if end + row > size + from { end + row - size } else { from };
    while rows[slot] != row {
        slot += 1;
    }
    slot
}

#[cfg(test)]
mod tests {
    use ndarray::{Array1, Array2};

    use super::super::dense;
    use super::*;

    #[test]
    fn it_agrees_with_the_dense_inverse() {
        let mut random = fastrand::Rng::with_seed(1);
        for (size, links) in [(1, 0), (12, 8), (30, 40), (30, 200)] {
            let (mut matrix, mut below) = (Array2::<f64>::eye(size), vec![Vec::new(); size]);
            for _ in 0..links {
                let column = random.usize(..size - 1);
                let (row, weight) = (random.usize(column + 1..size), random.f64());
                below[column].push(row as u32);
                for position in [(row, row), (column, column), (row, column), (column, row)] {
                    matrix[position] += weight;
                }
            }
            let pattern = Pattern::new(below).unwrap();
            let mut factor: Vec<f64> = pattern.positions().map(|position| matrix[position]).collect();
            pattern.factorise(&mut factor);
            let (mut inverse, mut solution) = (factor.clone(), vec![1.0; size]);
            pattern.invert(&factor, &mut inverse);
            pattern.solve(&factor, &mut solution);
            let expected = dense::invert(&matrix).unwrap().0;
            assert!(pattern.positions().zip(inverse).all(|(at, found)| (expected[at] - found).abs() < 1e-12));
            assert!((matrix.dot(&Array1::from(solution)) - 1.0).iter().all(|gap| gap.abs() < 1e-12));
        }
    }
}
