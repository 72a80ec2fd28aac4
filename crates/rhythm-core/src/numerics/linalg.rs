//! Matrix factorisations: pure Rust by default, the system's LAPACK with the `lapack` feature.

use ndarray::{Array1, Array2, ArrayView2, Axis};

/// The eigenvalues of a symmetric matrix, largest first, and its eigenvectors as columns.
/// `None` if the matrix is empty or not finite.
pub fn symmetric_eigen(matrix: ArrayView2<'_, f64>) -> Option<(Array1<f64>, Array2<f64>)> {
    if matrix.is_empty() || !matrix.iter().all(|value| value.is_finite()) {
        return None;
    }
    #[cfg(feature = "lapack")]
    let (values, vectors) =
        ndarray_linalg::Eigh::eigh(&matrix, ndarray_linalg::UPLO::Lower).ok()?;
    #[cfg(not(feature = "lapack"))]
    let (values, vectors) = linfa_linalg::eigh::Eigh::eigh(&matrix).ok()?;

    let mut order: Vec<usize> = (0..values.len()).collect();
    order.sort_by(|&a, &b| values[b].total_cmp(&values[a]));
    Some((
        values.select(Axis(0), &order),
        vectors.select(Axis(1), &order),
    ))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn eigenvectors_rebuild_the_matrix() {
        let matrix = Array2::from_shape_fn((7, 7), |(i, j)| 0.6_f64.powi(i.abs_diff(j) as i32));
        let (values, vectors) = symmetric_eigen(matrix.view()).unwrap();
        let rebuilt = (&vectors * &values).dot(&vectors.t());
        assert!((rebuilt - matrix).iter().all(|error| error.abs() < 1e-12));
        assert!(values.iter().is_sorted_by(|a, b| a >= b));
    }
}
