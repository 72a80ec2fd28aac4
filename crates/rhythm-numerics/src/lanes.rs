//! The vector type of every kernel, and all that a kernel needs to work with it.
//!
//! Write a function once for any `S: Simd`, and mark it `#[simd]` if its first argument, after any
//! `self`, is the instruction set or a batch. Small helpers are `#[inline(always)]` instead. Without
//! either, the code is still right but many times slower. A plain number may stand to the right of
//! an operator, so 1 − x is written `-x + 1.0`.
//!
//! ```
//! use rhythm_numerics::lanes::*;
//!
//! #[simd]
//! fn length<S: Simd>(simd: S, values: &[Lanes<S>]) -> Lanes<S> {
//!     dot(simd, values, values).sqrt()
//! }
//!
//! let lengths = dispatch!(level(), simd => {
//!     let rows = Lanes::from_fn(simd, |lane| lane as f64);
//!     length(simd, &[rows * 3.0, rows * 4.0]).to_array()
//! });
//! assert_eq!(lengths[..3], [0.0, 5.0, 10.0]);
//! ```

use fearless_simd::f64x8;
pub use fearless_simd::{self, prelude::*};
pub use fearless_simd_macros::simd;

pub use super::{elementary::*, level::level};
pub use crate::dispatch;

/// Rows that a kernel handles at once.
pub const LANES: usize = 8;

/// One number for each of [`LANES`] rows.
pub type Lanes<S> = f64x8<S>;

/// The same number in every lane.
#[inline(always)]
pub fn splat<S: Simd>(simd: S, value: f64) -> Lanes<S> {
    Lanes::splat(simd, value)
}

/// `len` vectors of zeros.
#[inline(always)]
pub fn zeros<S: Simd>(simd: S, len: usize) -> Vec<Lanes<S>> {
    vec![splat(simd, 0.0); len]
}

/// Applies a scalar function to each lane.
#[inline(always)]
pub fn each<S: Simd>(values: Lanes<S>, function: impl Fn(f64) -> f64) -> Lanes<S> {
    Lanes::from_fn(values.simd, |lane| function(values[lane]))
}

/// `values` where `condition` holds, and 0 elsewhere.
#[inline(always)]
pub fn only<S: Simd>(condition: fearless_simd::mask64x8<S>, values: Lanes<S>) -> Lanes<S> {
    Lanes::from_bits(values.to_bits() & condition.to_vector().cast_unsigned())
}

/// 1 / `values` where they exceed `floor`, and 0 elsewhere.
#[inline(always)]
pub fn guarded_inverse<S: Simd>(values: Lanes<S>, floor: impl SimdInto<Lanes<S>, S>) -> Lanes<S> {
    only(values.simd_gt(floor), values.recip())
}

/// The sum of products of two series.
#[inline(always)]
pub fn dot<S: Simd>(simd: S, a: &[Lanes<S>], b: &[Lanes<S>]) -> Lanes<S> {
    let len = a.len().min(b.len());
    let ((a, a_rest), (b, b_rest)) = (a[..len].as_chunks::<4>(), b[..len].as_chunks::<4>());
    // Several sums, so that one multiplication need not wait for the last.
    let mut sums = [splat(simd, 0.0); 4];
    for (a, b) in a.iter().zip(b) {
        for index in 0..4 {
            sums[index] = a[index].mul_add(b[index], sums[index]);
        }
    }
    for (a, &b) in a_rest.iter().zip(b_rest) {
        sums[0] = a.mul_add(b, sums[0]);
    }
    (sums[0] + sums[1]) + (sums[2] + sums[3])
}

/// Adds `factor` times `source` to `target`.
#[inline(always)]
pub fn add_multiple<S: Simd>(target: &mut [Lanes<S>], factor: Lanes<S>, source: &[Lanes<S>]) {
    for (target, source) in target.iter_mut().zip(source) {
        *target = source.mul_add(factor, *target);
    }
}

/// The largest of `values` and its index. The first wins a tie, and NaN never wins.
#[inline(always)]
pub fn largest<S: Simd>(simd: S, values: &[Lanes<S>]) -> (Lanes<S>, Lanes<S>) {
    let (mut best, mut winner) = (splat(simd, f64::NEG_INFINITY), splat(simd, 0.0));
    let mut index = winner;
    for &value in values {
        let better = value.simd_gt(best);
        (best, winner) = (better.select(value, best), better.select(index, winner));
        index += 1.0;
    }
    (best, winner)
}
