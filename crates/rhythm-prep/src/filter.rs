use ndarray::ArrayView2;

use crate::Error;

pub(crate) fn check_share(max_missing: f64) -> Result<f64, Error> {
    let valid = (0.0..=1.0).contains(&max_missing);
    Error::check("the share missing", max_missing, valid, "between 0 and 1")
}

/// The rows that miss at most the share `max_missing` of their values.
///
/// ```
/// let values = ndarray::array![[1.0, 2.0, 3.0, f64::NAN], [1.0, 2.0, f64::NAN, f64::NAN]];
/// assert_eq!(rhythm_prep::well_observed(values.view(), 0.25)?, [0]);
/// # Ok::<(), rhythm_prep::Error>(())
/// ```
///
/// # Errors
/// Unless 0 ≤ `max_missing` ≤ 1.
pub fn well_observed(values: ArrayView2<'_, f64>, max_missing: f64) -> Result<Vec<usize>, Error> {
    let allowed = check_share(max_missing)? * values.ncols() as f64 + 1e-9;
    let gaps = |row| values.row(row).iter().filter(|v| v.is_nan()).count();
    Ok((0..values.nrows())
        .filter(|&row| gaps(row) as f64 <= allowed)
        .collect())
}
