//! One step of the Levinson-Durbin recursion, which all three estimators take.

use rhythm_core::numerics::lanes::*;

/// Raises the order of `coefficients` to their length, given the last partial autocorrelation.
#[inline(always)]
pub(super) fn extend<S: Simd>(coefficients: &mut [Lanes<S>], partial: Lanes<S>) {
    let last = coefficients.len() - 1;
    for index in 0..last.div_ceil(2) {
        let (near, far) = (coefficients[index], coefficients[last - 1 - index]);
        coefficients[index] = far.mul_add(-partial, near);
        coefficients[last - 1 - index] = near.mul_add(-partial, far);
    }
    coefficients[last] = partial;
}
