//! False discovery rates.

use rayon::prelude::*;

/// The Benjamini-Hochberg q-value of each p-value. NaN stays NaN, and is not counted as a test.
///
/// ```
/// let q = rhythm_numerics::fdr::benjamini_hochberg(&[0.01, f64::NAN, 0.5, 0.02]);
/// assert_eq!((q[0], q[2], q[3]), (0.03, 0.5, 0.03));
/// ```
pub fn benjamini_hochberg(p: &[f64]) -> Vec<f64> {
    let tests = p.iter().filter(|p| !p.is_nan()).count() as f64;
    step_up(p, |p| p * tests)
}

/// The q-values of rows that are called in order of rising `keys`, given the number of false calls
/// to be `expected` up to a key.
pub fn step_up(keys: &[f64], expected: impl Fn(f64) -> f64) -> Vec<f64> {
    let mut sorted: Vec<(f64, usize)> = keys
        .iter()
        .copied()
        .zip(0..)
        .filter(|(key, _)| !key.is_nan())
        .collect();
    sorted.par_sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
    let (mut q, mut lowest) = (vec![f64::NAN; keys.len()], 1.0_f64);
    for (rank, &(key, row)) in sorted.iter().enumerate().rev() {
        lowest = lowest.min(expected(key) / (rank + 1) as f64);
        q[row] = lowest;
    }
    q
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn q_is_the_least_rate_at_which_a_row_is_called() {
        let p: Vec<f64> = (0..60)
            .map(|i| (f64::from(i * 13 % 23) / 22.0).powi(3))
            .collect();
        let rate = |cut: f64| cut * 60.0 / p.iter().filter(|&&p| p <= cut).count() as f64;
        for (&own, q) in p.iter().zip(benjamini_hochberg(&p)) {
            let least = p
                .iter()
                .filter(|&&cut| cut >= own)
                .map(|&cut| rate(cut))
                .fold(1.0, f64::min);
            assert!((q - least).abs() < 1e-15);
        }
    }
}
