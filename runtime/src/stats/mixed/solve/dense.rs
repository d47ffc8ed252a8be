//! Dense factorisations of symmetric matrices: pure Rust, or LAPACK under the `lapack` feature.
//!
//! The pure ones are written here because ndarray-linalg's need a system LAPACK, and the crates that do not would
//! add to every user's build for two short routines on small matrices.

use ndarray::{Array1, Array2, Slice};
use ndarray_linalg::krylov::{AppendResult, MGS, Orthogonalizer};

#[cfg(feature = "lapack")]
pub use lapack::{cholesky, eigen};
#[cfg(not(feature = "lapack"))]
pub use pure::{cholesky, eigen};

/// The inverse and the log-determinant of a positive definite matrix.
pub fn invert(matrix: &Array2<f64>) -> Option<(Array2<f64>, f64)> {
    let size = matrix.nrows();
    let lower: Vec<f64> = cholesky(matrix)?.iter().copied().collect();
    // Row `i` holds column `i` of the factor's inverse.
    let mut root = vec![0.0; size * size];
    for (i, column) in root.chunks_exact_mut(size.max(1)).enumerate() {
        for j in i..size {
            let known = dot(&lower[j * size + i..j * size + j], &column[i..j]);
            column[j] = (f64::from(i == j) - known) / lower[j * size + j];
        }
    }
    let root = Array2::from_shape_vec((size, size), root).ok()?;
    Some((root.dot(&root.t()), (0..size).map(|i| 2.0 * lower[i * size + i].ln()).sum()))
}

/// The first `size` rows and columns.
pub fn corner(matrix: &Array2<f64>, size: usize) -> Array2<f64> {
    matrix.slice_each_axis(|_| Slice::from(..size)).to_owned()
}

pub fn dot(left: &[f64], right: &[f64]) -> f64 {
    left.iter().zip(right).map(|(left, right)| left * right).sum()
}

/// The span of the columns seen so far.
///
/// It uses Gram-Schmidt, as ndarray-linalg's Householder QR gives NaN on a zero pivot, which columns of
/// zeros and ones often have.
pub struct Span {
    basis: MGS<f64>,
    triangle: Vec<Array1<f64>>,
}

impl Span {
    const TOLERANCE: f64 = 1e-7;

    pub fn new(rows: usize) -> Self {
        Self { basis: MGS::new(rows, Self::TOLERANCE), triangle: Vec::new() }
    }

    /// Adds a column, or gives the positions of the added columns of which it is a combination.
    pub fn add(&mut self, column: Array1<f64>) -> Result<(), Vec<usize>> {
        match self.basis.append(column) {
            AppendResult::Added(coordinates) => {
                self.triangle.push(coordinates);
                Ok(())
            }
            AppendResult::Dependent(coordinates) => {
                let (mut rest, mut parts) = (coordinates.to_vec(), Vec::new());
                for (position, added) in self.triangle.iter().enumerate().rev() {
                    let weight = rest[position] / added[position];
                    if weight.abs() > Self::TOLERANCE {
                        rest.iter_mut().zip(added).for_each(|(rest, added)| *rest -= weight * added);
                        parts.push(position);
                    }
                }
                Err(parts)
            }
        }
    }
}

#[cfg(feature = "lapack")]
mod lapack {
    use ndarray::{Array1, Array2};
    use ndarray_linalg::{Cholesky, Eigh, UPLO};

    /// The lower Cholesky factor, if the matrix is positive definite.
    pub fn cholesky(matrix: &Array2<f64>) -> Option<Array2<f64>> {
        if matrix.is_empty() {
            return Some(matrix.clone());
        }
        matrix.cholesky(UPLO::Lower).ok().filter(|lower| lower.iter().all(|entry| entry.is_finite()))
    }

    /// The eigenvalues in no set order, and the eigenvectors as columns.
    pub fn eigen(matrix: &Array2<f64>) -> Option<(Array1<f64>, Array2<f64>)> {
        matrix.iter().all(|entry| entry.is_finite()).then(|| matrix.eigh(UPLO::Lower).ok())?
    }
}

#[cfg(not(feature = "lapack"))]
mod pure {
    use ndarray::{Array1, Array2};

    use super::dot;

    /// The lower Cholesky factor, if the matrix is positive definite.
    pub fn cholesky(matrix: &Array2<f64>) -> Option<Array2<f64>> {
        let size = matrix.nrows();
        let mut lower: Vec<f64> = matrix.iter().copied().collect();
        for i in 0..size {
            for j in 0..=i {
                let rest = lower[i * size + j] - dot(&lower[i * size..][..j], &lower[j * size..][..j]);
                if !rest.is_finite() || (i == j && rest <= 0.0) {
                    return None;
                }
                lower[i * size + j] = if i == j { rest.sqrt() } else { rest / lower[j * size + j] };
            }
            lower[i * size + i + 1..(i + 1) * size].fill(0.0);
        }
        Array2::from_shape_vec((size, size), lower).ok()
    }

    /// The eigenvalues in no set order, and the eigenvectors as columns, by Jacobi's rotations.
    pub fn eigen(matrix: &Array2<f64>) -> Option<(Array1<f64>, Array2<f64>)> {
        const MOST_SWEEPS: usize = 60;
        let size = matrix.nrows();
        let mut values: Vec<f64> = matrix.iter().copied().collect();
        let mut vectors: Vec<f64> = Array2::eye(size).into_iter().collect();
        let negligible = 1e-15 * dot(&values, &values).sqrt();
        for _ in (0..MOST_SWEEPS).take_while(|_| negligible.is_finite()) {
            let mut settled = true;
            for (i, j) in (0..size).flat_map(|j| (0..j).map(move |i| (i, j))) {
                if values[i * size + j].abs() <= negligible {
                    continue;
                }
                settled = false;
                let gap = values[j * size + j] - values[i * size + i];
                let (sine, cosine) = (0.5 * (2.0 * values[i * size + j] / gap).atan()).sin_cos();
                let rotate = |entries: &mut [f64], first: usize, second: usize| {
                    let (a, b) = (entries[first], entries[second]);
                    (entries[first], entries[second]) = (cosine * a - sine * b, sine * a + cosine * b);
                };
                for k in 0..size {
                    rotate(&mut values, k * size + i, k * size + j);
                    rotate(&mut vectors, k * size + i, k * size + j);
                }
                (0..size).for_each(|k| rotate(&mut values, i * size + k, j * size + k));
            }
            if settled {
                let diagonal = (0..size).map(|i| values[i * size + i]).collect();
                return Some((diagonal, Array2::from_shape_vec((size, size), vectors).ok()?));
            }
        }
        None
    }
}

#[cfg(test)]
mod tests {
    use ndarray::array;

    use super::*;

    #[test]
    fn the_second_difference_matrix_has_its_known_inverse_and_spectrum() {
        let matrix = array![[2.0, -1.0, 0.0], [-1.0, 2.0, -1.0], [0.0, -1.0, 2.0]];
        let close =
            |left: Array2<f64>, right: &Array2<f64>| (left - right).iter().all(|gap| gap.abs() < 1e-12);
        let (inverse, log_determinant) = invert(&matrix).unwrap();
        assert!(close(inverse * 4.0, &array![[3.0, 2.0, 1.0], [2.0, 4.0, 2.0], [1.0, 2.0, 3.0]]));
        assert!((log_determinant - 4_f64.ln()).abs() < 1e-12);
        let (values, vectors) = eigen(&matrix).unwrap();
        assert!(close((&vectors * &values).dot(&vectors.t()), &matrix));
        assert!(values.iter().any(|value| (value - 2.0 - 2_f64.sqrt()).abs() < 1e-12));
    }

    #[test]
    fn what_is_not_positive_definite_has_no_factor() {
        assert!(cholesky(&array![[1.0, 2.0], [2.0, 1.0]]).is_none());
        assert!(cholesky(&array![[f64::NAN]]).is_none() && eigen(&array![[f64::NAN]]).is_none());
    }

    #[test]
    fn a_dependent_column_names_its_parts() {
        let mut span = Span::new(3);
        for column in [array![0.0, 1.0, 0.0], array![1.0, 1.0, 1.0], array![0.0, 0.0, 1.0]] {
            assert_eq!(span.add(column), Ok(()));
        }
        assert_eq!(span.add(array![0.0, 2.0, 1.0]), Err(vec![2, 0]));
    }
}
