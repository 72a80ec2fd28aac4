//! Steps that rescale one row or one value at a time.

use ndarray::{Array2, ArrayView1, ArrayView2};
use rhythm_core::{Status, numerics::observed};

/// The mean of the finite values; NaN if there are none.
pub(crate) fn finite_mean(values: impl IntoIterator<Item = f64>) -> f64 {
    let finite = values.into_iter().filter(|value| value.is_finite());
    let (sum, count) = finite.fold((0.0, 0.0), |(sum, count), v| (sum + v, count + 1.0));
    sum / count
}

/// Whether a row is finite and varies by more than rounding.
pub(crate) fn varies(row: ArrayView1<'_, f64>) -> bool {
    let low = row.fold(f64::INFINITY, |low, &v| low.min(v));
    let high = row.fold(f64::NEG_INFINITY, |high, &v| high.max(v));
    observed::status(true, low, high) == Status::Ok
}

/// Divides each row by its mean, as is usual for single-channel intensities. A row whose mean is
/// not positive has no such ratio and comes back empty, unless it is constant.
pub fn ratio_to_mean(values: ArrayView2<'_, f64>) -> Array2<f64> {
    let mut ratios = values.to_owned();
    for mut row in ratios.rows_mut() {
        let mean = finite_mean(row.iter().copied());
        if mean > 0.0 {
            row /= mean;
        } else if varies(row.view()) {
            row.fill(f64::NAN);
        }
    }
    ratios
}

/// log2(value + `offset`). A negative value becomes a gap, and so does 0 without an offset.
pub fn log2(values: ArrayView2<'_, f64>, offset: f64) -> Array2<f64> {
    values.mapv(|value| {
        if value >= 0.0 && value + offset > 0.0 {
            (value + offset).log2()
        } else {
            f64::NAN
        }
    })
}

/// Gives each row mean 0 and standard deviation 1, with divisor n − 1. A row that is constant or
/// holds an infinity stays as it is.
///
/// ```
/// let values = ndarray::array![[10.0, 20.0, 30.0]];
/// assert_eq!(rhythm_prep::standardise(values.view()), ndarray::array![[-1.0, 0.0, 1.0]]);
/// ```
pub fn standardise(values: ArrayView2<'_, f64>) -> Array2<f64> {
    let mut scores = values.to_owned();
    for mut row in scores.rows_mut() {
        if !varies(row.view()) {
            continue;
        }
        row /= observed::power_of_two(row.fold(0.0, |size, v| v.abs().max(size)));
        row -= finite_mean(row.iter().copied());
        let count = row.iter().filter(|value| !value.is_nan()).count() as f64;
        let variance = finite_mean(row.iter().map(|v| v * v)) * count / (count - 1.0);
        row /= variance.sqrt();
    }
    scores
}

#[cfg(test)]
mod tests {
    use ndarray::array;

    use super::*;

    #[test]
    fn standardising_survives_extreme_and_constant_rows() {
        let values = array![
            [1e300, 2e300, f64::NAN, 3e300],
            [1e-300, 2e-300, f64::NAN, 3e-300],
            [0.1, 0.1, 0.1, 0.1]
        ];
        let scores = standardise(values.view());
        for row in 0..2 {
            assert!((scores[[row, 0]] + 1.0).abs() < 1e-12 && scores[[row, 2]].is_nan());
        }
        assert_eq!(scores.row(2), values.row(2));
    }

    #[test]
    fn a_ratio_needs_a_positive_mean() {
        let ratios = ratio_to_mean(array![[1.0, 3.0], [-3.0, 1.0], [0.0, 0.0]].view());
        assert_eq!(ratios.row(0), array![0.5, 1.5]);
        assert!(ratios.row(1).iter().all(|ratio| ratio.is_nan()));
        assert_eq!(ratios.row(2), array![0.0, 0.0]);
    }
}
