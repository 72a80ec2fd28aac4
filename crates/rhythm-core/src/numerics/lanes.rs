//! The vector type of every kernel, and the choice of instruction set.

use std::{f64::consts::PI, sync::LazyLock};

pub use fearless_simd::{self, dispatch, prelude::*};
use fearless_simd::{Level, f64x8};
pub use fearless_simd_macros::simd;

/// Rows that a kernel handles at once.
pub const LANES: usize = 8;

const TWO_TO_52: f64 = 4_503_599_627_370_496.0;

/// One number for each of [`LANES`] rows.
pub type Lanes<S> = f64x8<S>;

/// The best instruction set of this processor, or a lower one named in `RHYTHM_SIMD`.
pub fn level() -> Level {
    static LEVEL: LazyLock<Level> = LazyLock::new(|| {
        let best = Level::new();
        match std::env::var("RHYTHM_SIMD").as_deref() {
            Ok("baseline") => Level::baseline(),
            #[cfg(target_arch = "x86_64")]
            Ok("sse4.2") => best.as_sse4_2().map_or(best, Level::Sse4_2),
            #[cfg(target_arch = "x86_64")]
            Ok("avx2") => best.as_avx2().map_or(best, Level::Avx2),
            _ => best,
        }
    });
    *LEVEL
}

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
    Lanes::load_array(values.simd, values.to_array().map(function))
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
    let ((a, a_rest), (b, b_rest)) = (a[..len].as_chunks::<2>(), b[..len].as_chunks::<2>());
    // Two sums, so that one multiplication need not wait for the last.
    let (mut even, mut odd) = (splat(simd, 0.0), splat(simd, 0.0));
    for (a, b) in a.iter().zip(b) {
        even = a[0].mul_add(b[0], even);
        odd = a[1].mul_add(b[1], odd);
    }
    if let ([a], [b]) = (a_rest, b_rest) {
        even = a.mul_add(*b, even);
    }
    even + odd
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

/// The polynomial with these coefficients, lowest power first.
#[inline(always)]
pub fn polynomial<S: Simd, const N: usize>(x: Lanes<S>, coefficients: [f64; N]) -> Lanes<S> {
    let mut sum = splat(x.simd, coefficients[N - 1]);
    for power in (0..N - 1).rev() {
        sum = sum.mul_add(x, coefficients[power]);
    }
    sum
}

/// The cosine and sine of an angle given in whole turns.
#[inline(always)]
pub fn cos_sin<S: Simd>(turns: Lanes<S>) -> (Lanes<S>, Lanes<S>) {
    const fn taylor(first_power: usize) -> [f64; 10] {
        let mut terms = [1.0; 10];
        let mut index = 1;
        while index < 10 {
            let power = (2 * index + first_power) as f64;
            terms[index] = -terms[index - 1] / (power * (power - 1.0));
            index += 1;
        }
        terms
    }
    let half_angle = (turns - turns.round_ties_even()) * PI;
    let square = half_angle * half_angle;
    let cos = polynomial(square, const { taylor(0) });
    let sin = polynomial(square, const { taylor(1) }) * half_angle;
    ((cos - sin) * (cos + sin), (sin + sin) * cos)
}

/// The natural logarithm of positive, normal numbers. NaN stays NaN.
#[inline(always)]
pub fn ln<S: Simd>(x: Lanes<S>) -> Lanes<S> {
    // Splits x into a power of two and a factor between √½ and √2.
    let exponent_bits = (x * std::f64::consts::SQRT_2).to_bits() >> 52;
    let exponent = Lanes::from_bits(exponent_bits | TWO_TO_52.to_bits()) - (TWO_TO_52 + 1023.0);
    let power = Lanes::from_bits(exponent_bits << 52);
    let ratio = (x - power) / (x + power);
    let odd_inverses: [f64; 10] = std::array::from_fn(|index| 2.0 / (2 * index + 1) as f64);
    exponent.mul_add(
        std::f64::consts::LN_2,
        ratio * polynomial(ratio * ratio, odd_inverses),
    )
}

/// The exponential, of arguments clamped to ±700.
#[inline(always)]
pub fn exp<S: Simd>(x: Lanes<S>) -> Lanes<S> {
    const TAYLOR: [f64; 13] = {
        let mut terms = [1.0; 13];
        let mut power = 1;
        while power < 13 {
            terms[power] = terms[power - 1] / power as f64;
            power += 1;
        }
        terms
    };
    let x = x.clamp(-700.0, 700.0);
    // Adding 2⁵² leaves the rounded, biased exponent in the lowest bits.
    let shifted = x.mul_add(std::f64::consts::LOG2_E, TWO_TO_52 + 1023.0);
    let rest = (shifted - (TWO_TO_52 + 1023.0)).mul_add(-std::f64::consts::LN_2, x);
    polynomial(rest, TAYLOR) * Lanes::from_bits(shifted.to_bits() << 52)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: proptest::test_runner::RngSeed::Fixed(1),
            ..ProptestConfig::default()
        })]

        #[test]
        fn vector_functions_match_the_scalar_ones(x in -3.0..3.0_f64) {
            let ((cos, sin), log) = dispatch!(level(), simd => {
                let (cos, sin) = cos_sin(splat(simd, x));
                ((cos[0], sin[0]), ln(splat(simd, (200.0 * x).exp()))[0])
            });
            prop_assert!((cos - (2.0 * PI * x).cos()).abs() < 2e-14);
            prop_assert!((sin - (2.0 * PI * x).sin()).abs() < 2e-14);
            let grown = dispatch!(level(), simd => exp(splat(simd, 200.0 * x))[0]);
            prop_assert!((grown / (200.0 * x).exp() - 1.0).abs() < 2e-13);
            prop_assert!((log - 200.0 * x).abs() < 2e-13);
        }
    }
}
