use std::f64::consts::TAU;

use rhythm_core::ndarray::{Array1, Array2, ArrayView2, Axis};

use super::{BLOCK_ROWS, filled_and_present};

/// The rows' mean of |Σ x exp(−2πi f t)|² / n at each Fourier frequency f.
///
/// The sum runs over a row's own values at their real times. Uneven times take the frequencies of
/// as many even ones over the same span.
pub(super) fn mean_power(times: &[f64], scores: ArrayView2<'_, f64>) -> Vec<(f64, f64)> {
    let count = times.len();
    let length = (times[count - 1] - times[0]) * count as f64 / (count - 1) as f64;
    let frequency = |index: usize| (index + 1) as f64 / length;
    let angle = |(at, index): (usize, usize)| TAU * frequency(index) * (times[at] - times[0]);
    let angles = Array2::from_shape_fn((count, count / 2), angle);
    let (cosines, sines) = (angles.cos(), angles.sin());

    let mut total = Array1::zeros(count / 2);
    for block in scores.axis_chunks_iter(Axis(0), BLOCK_ROWS) {
        let (values, present) = filled_and_present(block);
        let power = values.dot(&cosines).pow2() + values.dot(&sines).pow2();
        total += &present.sum_axis(Axis(1)).recip().dot(&power);
    }
    let mean = total / scores.nrows() as f64;
    (0..).map(frequency).zip(mean).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cosine_has_all_its_power_at_its_own_frequency() {
        let times: Vec<f64> = (0..12).map(|at| 18.0 + 4.0 * f64::from(at)).collect();
        let wave = |(row, at): (usize, usize)| (TAU * times[at] / 24.0 + row as f64).cos();
        let spectrum = mean_power(&times, Array2::from_shape_fn((5, 12), wave).view());
        assert_eq!((spectrum.len(), spectrum[1].0), (6, 1.0 / 24.0));
        for (index, (_, power)) in spectrum.into_iter().enumerate() {
            assert!((power - if index == 1 { 3.0 } else { 0.0 }).abs() < 1e-12);
        }
    }
}
