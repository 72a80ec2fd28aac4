//! How much of a row's tested directions is noise, and not rhythm.

use rhythm_core::ndarray::{Array1, Array2, Axis, aview1};

/// The variances of the tested directions in rows without a rhythm, and with ever stronger ones, as
/// multiples of the noise's. Steps of about three are as fine as two directions can tell apart.
const VARIANCES: [f64; 5] = [1.0, 3.0, 9.0, 30.0, 150.0];

/// Rounds of expectation-maximisation for their frequencies. The result settles long before they do.
const ROUNDS: usize = 12;

/// For each row, the expected ratio of the noise's variance to that of its `tested` values: near 1
/// for noise, and near 0 for a strong rhythm. `variances` are the noise's, known to `df` degrees of
/// freedom, and `weights` say how much each row counts.
pub(super) fn quietness(
    tested: &Array2<f64>,
    variances: &Array1<f64>,
    df: f64,
    weights: &Array1<f64>,
) -> Array1<f64> {
    let (directions, sizes) = (
        tested.ncols() as f64,
        aview1(&VARIANCES).insert_axis(Axis(1)),
    );
    let squares = tested.pow2().sum_axis(Axis(1)) / variances / df;
    // Student's t, for the noise's variance is itself uncertain. There is one line for each size.
    let spreads = &squares / &sizes + 1.0;
    let logs = spreads.ln() * (-(df + directions) / 2.0) - sizes.ln() * (directions / 2.0);
    let likelihoods = (&logs - logs.fold_axis(Axis(0), f64::NEG_INFINITY, |a, &b| a.max(b))).exp();
    let mixed = |frequencies: &Array1<f64>, lines: &Array2<f64>| {
        let mut sum = Array1::zeros(lines.ncols());
        for (&frequency, line) in frequencies.iter().zip(lines.rows()) {
            sum.scaled_add(frequency, &line);
        }
        sum
    };
    let mut frequencies = Array1::<f64>::ones(VARIANCES.len());
    for _ in 0..ROUNDS {
        frequencies =
            likelihoods.dot(&(weights / &mixed(&frequencies, &likelihoods))) * &frequencies + 1.0;
    }
    mixed(&frequencies, &(&likelihoods / &spreads / sizes)) / mixed(&frequencies, &likelihoods)
}

/// How many times the noise's variance the rhythms add in the quieter rows.
pub(super) fn rhythm_variance(quietness: &Array1<f64>, weights: &Array1<f64>) -> f64 {
    (weights.sum() / quietness.dot(weights) - 1.0).max(0.0)
}
