//! Eigenvalues of a covariance matrix, and what they say.

use rhythm_core::ndarray::{Array1, ArrayView1};

/// No direction is believed to be quieter than this share of the median one. Real tables reach 0.4;
/// a column that was pasted twice gives 0, and would make every row look precise.
const QUIETEST: f64 = 0.25;

/// `falling` eigenvalues, with those that are too small to believe raised.
pub(super) fn floored(falling: &Array1<f64>) -> Array1<f64> {
    let floor = (QUIETEST * falling[falling.len() / 2]).max(1e-9 * falling[0]);
    falling.mapv(|value| value.max(floor))
}

/// The variance of a random direction, given all the others.
pub(super) fn harmonic_mean(values: ArrayView1<'_, f64>) -> f64 {
    values.len() as f64 / values.recip().sum()
}

/// Stein's loss between a covariance with these eigenvalues and the nearest multiple of the
/// identity, taken on the precisions. A strong factor adds only its logarithm.
pub(super) fn misfit(values: ArrayView1<'_, f64>) -> f64 {
    (values.ln().sum() - values.len() as f64 * harmonic_mean(values).ln()).max(1e-12)
}

/// The true variances along the eigenvectors of a covariance of so many `rows`, whose own
/// eigenvalues are spread too widely: quadratic-inverse shrinkage (Ledoit & Wolf 2022).
pub(super) fn shrunk(values: &Array1<f64>, rows: f64) -> Array1<f64> {
    let count = values.len() as f64;
    let ratio = (count / rows).min(0.9);
    let bandwidth = (ratio * ratio / count).powf(0.35);
    let precisions = values.recip();
    precisions.mapv(|own| {
        let (mut real, mut imaginary) = (0.0, 0.0);
        for &other in &precisions {
            let kernel = other / ((other - own).powi(2) + (bandwidth * other).powi(2)) / count;
            real += kernel * (other - own);
            imaginary += kernel * bandwidth * other;
        }
        (own * ((1.0 - ratio + ratio * real).powi(2) + (ratio * imaginary).powi(2))).recip()
    })
}

#[cfg(test)]
mod tests {
    use rhythm_core::numerics::linalg::symmetric_eigenvalues;

    use super::*;
    use crate::testing::normals;

    #[test]
    fn shrinkage_flattens_chance_and_keeps_a_factor() {
        let mut rows = normals(300, 30, 1);
        rows.column_mut(0).mapv_inplace(|value| 3.0 * value);
        let values = symmetric_eigenvalues((rows.t().dot(&rows) / 300.0).view()).unwrap();
        let shrunk = shrunk(&values, 300.0);
        assert!(values[1] / values[29] > 2.5 && (7.0..11.0).contains(&shrunk[0]));
        assert!(
            shrunk
                .iter()
                .skip(1)
                .all(|value| (0.8..1.25).contains(value)),
            "{shrunk}"
        );
    }
}
