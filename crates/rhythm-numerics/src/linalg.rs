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

/// The eigenvalues alone, which is several times quicker than [`symmetric_eigen`].
pub fn symmetric_eigenvalues(matrix: ArrayView2<'_, f64>) -> Option<Array1<f64>> {
    if matrix.is_empty() || !matrix.iter().all(|value| value.is_finite()) {
        return None;
    }
    #[cfg(feature = "lapack")]
    let values = ndarray_linalg::EigValsh::eigvalsh(&matrix, ndarray_linalg::UPLO::Lower).ok()?;
    #[cfg(not(feature = "lapack"))]
    let values = linfa_linalg::eigh::EigValsh::eigvalsh(&matrix).ok()?;

    let mut values = values.to_vec();
    values.sort_by(|a, b| b.total_cmp(a));
    Some(values.into())
}

/// The inverse of a symmetric matrix. `None` unless it is clearly positive definite.
pub fn inverse(matrix: ArrayView2<'_, f64>) -> Option<Array2<f64>> {
    #[cfg(feature = "lapack")]
    let inverse = ndarray_linalg::InverseC::invc(&*matrix).ok()?;
    #[cfg(not(feature = "lapack"))]
    let inverse = linfa_linalg::cholesky::InverseC::invc(&matrix).ok()?;

    // Each product is how many times the other terms inflate one term's variance.
    let inflation = &inverse.diag() * &matrix.diag();
    inflation
        .iter()
        .all(|&times| times < 1e10)
        .then_some(inverse)
}

/// The inverse W of a covariance matrix's Cholesky factor, so that W·`matrix`·Wᵀ is the identity.
/// `None` unless the matrix is positive definite.
pub fn whitening(matrix: ArrayView2<'_, f64>) -> Option<Array2<f64>> {
    let identity = Array2::eye(matrix.nrows());
    #[cfg(feature = "lapack")]
    {
        use ndarray_linalg::{Cholesky, Diag, SolveTriangular, UPLO};
        let factor = matrix.cholesky(UPLO::Lower).ok()?;
        factor
            .solve_triangular(UPLO::Lower, Diag::NonUnit, &identity)
            .ok()
    }
    #[cfg(not(feature = "lapack"))]
    {
        use linfa_linalg::{
            cholesky::Cholesky,
            triangular::{SolveTriangular, UPLO},
        };
        matrix
            .cholesky()
            .ok()?
            .solve_triangular(&identity, UPLO::Lower)
            .ok()
    }
}

/// Orthonormal columns for what each of `columns` adds to the orthonormal columns `taken` and to
/// those before it. A column that adds nothing is left out.
///
/// ```
/// use ndarray::Array2;
/// use rhythm_numerics::linalg::extend_basis;
///
/// let mean = extend_basis(Array2::zeros((3, 0)).view(), Array2::ones((3, 2)).view());
/// let contrasts = extend_basis(mean.view(), Array2::eye(3).view());
/// assert_eq!((mean.ncols(), contrasts.ncols()), (1, 2));
/// ```
pub fn extend_basis(taken: ArrayView2<'_, f64>, columns: ArrayView2<'_, f64>) -> Array2<f64> {
    let mut basis = taken.t().as_standard_layout().into_owned();
    for column in columns.columns() {
        let mut rest = column.to_owned();
        // The second pass removes what rounding left in the first.
        for _ in 0..2 {
            for earlier in basis.rows() {
                let along = earlier.dot(&rest);
                rest.scaled_add(-along, &earlier);
            }
        }
        let squares = rest.dot(&rest);
        if squares > (1e-12 * column.dot(&column)).max(1e-18) {
            let fits = basis.push_row((rest / squares.sqrt()).view());
            fits.expect("all columns have one length");
        }
    }
    basis.slice(ndarray::s![taken.ncols().., ..]).t().to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn inverses_and_roots_undo_the_matrix() {
        let matrix = Array2::from_shape_fn((5, 5), |(i, j)| 0.6_f64.powi(i.abs_diff(j) as i32));
        let root = whitening(matrix.view()).unwrap();
        for identity in [
            inverse(matrix.view()).unwrap().dot(&matrix),
            root.dot(&matrix).dot(&root.t()),
        ] {
            assert!(
                (identity - Array2::<f64>::eye(5))
                    .iter()
                    .all(|error| error.abs() < 1e-12)
            );
        }
        assert!(inverse(Array2::ones((2, 2)).view()).is_none());
    }

    #[test]
    fn eigenvectors_rebuild_the_matrix() {
        let matrix = Array2::from_shape_fn((7, 7), |(i, j)| 0.6_f64.powi(i.abs_diff(j) as i32));
        let (values, vectors) = symmetric_eigen(matrix.view()).unwrap();
        let rebuilt = (&vectors * &values).dot(&vectors.t());
        assert!((rebuilt - matrix).iter().all(|error| error.abs() < 1e-12));
        assert!(values.iter().is_sorted_by(|a, b| a >= b));
    }
}
