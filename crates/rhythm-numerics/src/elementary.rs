//! Elementary functions of all lanes at once, which `fearless_simd` does not have.

use std::f64::consts::PI;

use super::lanes::*;

const TWO_TO_52: f64 = 4_503_599_627_370_496.0;

/// The polynomial with these coefficients, lowest power first.
#[inline(always)]
pub fn polynomial<S: Simd, const N: usize>(x: Lanes<S>, coefficients: [f64; N]) -> Lanes<S> {
    let mut sum = splat(x.simd, coefficients[N - 1]);
    for power in (0..N - 1).rev() {
        sum = sum.mul_add(x, coefficients[power]);
    }
    sum
}

/// `base` to a whole power, by repeated squaring.
#[inline(always)]
pub fn power<S: Simd>(mut base: Lanes<S>, mut exponent: usize) -> Lanes<S> {
    let mut product = splat(base.simd, 1.0);
    while exponent > 0 {
        if exponent % 2 == 1 {
            product *= base;
        }
        (base, exponent) = (base * base, exponent / 2);
    }
    product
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

/// The angle of (x, y) in turns, from −½ to ½, to within 2e-6.
#[inline(always)]
pub fn rough_angle<S: Simd>(x: Lanes<S>, y: Lanes<S>) -> Lanes<S> {
    // atan((a − b)/(a + b)) is 45° less than atan(a/b); the fit is Abramowitz & Stegun's 4.4.47.
    const ATAN: [f64; 5] = [0.999_866, -0.330_299_5, 0.180_141, -0.085_133, 0.020_835_1];
    let ratio = (y.abs() - x.abs()) / (y.abs() + x.abs() + 1e-300);
    let from_vertical = (ratio * (-0.5 / PI)).mul_add(polynomial(ratio * ratio, ATAN), 0.125);
    (-from_vertical.copysign(x) + 0.25).copysign(y)
}

/// The angle of (x, y) in turns, to rounding.
#[inline(always)]
pub fn angle<S: Simd>(x: Lanes<S>, y: Lanes<S>) -> Lanes<S> {
    let rough = rough_angle(x, y);
    let (cos, sin) = cos_sin(rough);
    rough + (y * cos - x * sin) * guarded_inverse(x * cos + y * sin, 1e-280) * (0.5 / PI)
}

/// The natural logarithm of positive, normal numbers. NaN stays NaN.
#[inline(always)]
pub fn ln<S: Simd>(x: Lanes<S>) -> Lanes<S> {
    // Splits x into a power of two and a factor between √½ and √2.
    let exponent_bits = (x * std::f64::consts::SQRT_2).to_bits() >> 52;
    let exponent = Lanes::from_bits(exponent_bits | TWO_TO_52.to_bits()) - (TWO_TO_52 + 1023.0);
    let power = Lanes::from_bits(exponent_bits << 52);
    let ratio = (x - power) / (x + power);
    const ODD_INVERSES: [f64; 10] = {
        let mut terms = [0.0; 10];
        let mut index = 0;
        while index < 10 {
            terms[index] = 2.0 / (2 * index + 1) as f64;
            index += 1;
        }
        terms
    };
    exponent.mul_add(
        std::f64::consts::LN_2,
        ratio * polynomial(ratio * ratio, ODD_INVERSES),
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
            let turns = dispatch!(level(), simd => angle(splat(simd, 3.0 * cos), splat(simd, 3.0 * sin))[0]);
            prop_assert!((turns - (x - x.round())).abs() < 1e-14);
            prop_assert!((log - 200.0 * x).abs() < 2e-13);
        }
    }
}
