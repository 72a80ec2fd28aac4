//! Fills a row's gaps with what its other values predict.

use rhythm_core::{
    ndarray::{Array2, ArrayView1, ArrayViewMut1},
    numerics::linalg::inverse,
};

pub(super) fn of(row: ArrayView1<'_, f64>) -> Vec<usize> {
    (0..row.len())
        .filter(|&sample| row[sample].is_nan())
        .collect()
}

/// Gives the `gaps` the values that make the row likeliest under a `precision` matrix, and returns
/// their covariance. If the other values do not settle them, they become 0 and it returns `None`.
pub(super) fn fill(
    mut row: ArrayViewMut1<'_, f64>,
    gaps: &[usize],
    precision: &Array2<f64>,
) -> Option<Array2<f64>> {
    gaps.iter().for_each(|&gap| row[gap] = 0.0);
    let among = Array2::from_shape_fn((gaps.len(), gaps.len()), |(a, b)| {
        precision[[gaps[a], gaps[b]]]
    });
    let covariance =
        inverse(among.view()).filter(|inverse| inverse.diag().iter().all(|&v| v < 1e6))?;
    let pulls: Vec<f64> = gaps
        .iter()
        .map(|&gap| -precision.row(gap).dot(&row))
        .collect();
    for (&gap, value) in gaps.iter().zip(covariance.dot(&ArrayView1::from(&pulls))) {
        row[gap] = value;
    }
    Some(covariance)
}

#[cfg(test)]
mod tests {
    use rhythm_core::ndarray::array;

    use super::*;

    #[test]
    fn about_an_unknown_mean_a_gap_is_the_mean_of_the_rest() {
        let centring = Array2::eye(4) - 0.25;
        let mut row = array![1.0, f64::NAN, 2.0, 6.0];
        let gaps = of(row.view());
        let covariance = fill(row.view_mut(), &gaps, &centring).unwrap();
        approx::assert_abs_diff_eq!(
            [row[1], covariance[[0, 0]]][..],
            [3.0, 4.0 / 3.0][..],
            epsilon = 1e-12
        );
        assert!(fill(row.view_mut(), &[0, 1, 2, 3], &centring).is_none());
    }
}
