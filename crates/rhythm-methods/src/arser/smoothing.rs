//! Savitzky-Golay smoothing.

use rhythm_core::numerics::lanes::*;

/// The weights of a quartic through 11 points, and of a parabola through 5, from the middle out.
const WIDE: [f64; 6] = [143.0, 120.0, 60.0, -10.0, -45.0, 18.0];
const NARROW: [f64; 3] = [17.0, 12.0, -3.0];

/// Smooths three or more values, continued by point reflection at each end, and removes the mean.
/// The result is a multiple of the smoothed series, as its scale does not matter.
#[simd]
pub(super) fn smooth_and_centre<S: Simd>(simd: S, values: &[Lanes<S>], out: &mut [Lanes<S>]) {
    let weights: &[f64] = if values.len() <= 5 { &NARROW } else { &WIDE };
    let last = values.len() - 1;
    let mut total = splat(simd, 0.0);
    for (middle, out) in out.iter_mut().enumerate() {
        let mut sum = values[middle] * weights[0];
        for (away, &weight) in weights.iter().enumerate().skip(1) {
            let before = match middle.checked_sub(away) {
                Some(index) => values[index],
                None => values[0] * 2.0 - values[away - middle],
            };
            let after = match values.get(middle + away) {
                Some(&value) => value,
                None => values[last] * 2.0 - values[2 * last - middle - away],
            };
            sum = (before + after).mul_add(weight, sum);
        }
        *out = sum;
        total += sum;
    }
    let mean = total / values.len() as f64;
    for value in out {
        *value -= mean;
    }
}
