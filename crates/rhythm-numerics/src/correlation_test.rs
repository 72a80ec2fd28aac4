//! The t-test of a correlation, for all lanes at once. It is ten times as fast as the library's
//! incomplete beta function, which took a third of HAYSTACK's time.

use statrs::function::beta::ln_beta;

use super::lanes::*;

/// The two-sided test, for any number of degrees of freedom up to a limit.
#[derive(Clone, Debug)]
pub struct CorrelationTest {
    /// ln B(df/2, ½), by df.
    ln_betas: Vec<f64>,
}

impl CorrelationTest {
    /// Prepares for 1 to `most_df` degrees of freedom.
    pub fn new(most_df: usize) -> Self {
        Self {
            ln_betas: (0..=most_df)
                .map(|df| ln_beta(df.max(1) as f64 / 2.0, 0.5))
                .collect(),
        }
    }

    /// I(1 − r²; df/2, ½), by the continued fraction 26.5.8 of Abramowitz & Stegun.
    #[simd]
    pub fn p<S: Simd>(&self, simd: S, r: Lanes<S>, df: Lanes<S>) -> Lanes<S> {
        let (one, half) = (splat(simd, 1.0), splat(simd, 0.5));
        let (explained, left) = ((r * r).max(1e-300), ((one - r) * (one + r)).max(1e-300));
        let ln_beta = each(df, |df| self.ln_betas[df as u32 as usize]);
        let front = exp((df * ln(left) + ln(explained)) * 0.5 - ln_beta);
        // The fraction converges quickly on one side of the mean; the other follows by symmetry.
        let direct = (left * (df + 5.0)).simd_lt(df + 2.0);
        let (x, a, b) = (
            direct.select(left, explained),
            direct.select(df * 0.5, half),
            direct.select(half, df * 0.5),
        );
        // The last two convergents are above/below and fraction/1.
        let mut fraction = (one - (a + b) * x / (a + 1.0)).recip();
        let (mut above, mut below) = (fraction, fraction);
        let mut going = one.simd_eq(one);
        for step in 1..1000 {
            let (m, base) = (f64::from(step), a + f64::from(2 * step));
            let shared = x / ((base - 1.0) * base * (base + 1.0));
            let even = (b - m) * m * (base + 1.0) * shared;
            let odd = -(a + m) * (a + b + m) * (base - 1.0) * shared;
            let (top, bottom) = (even.mul_add(above, fraction), even.mul_add(below, one));
            let scale = (odd + bottom).recip();
            let next = odd.mul_add(fraction, top) * scale;
            let moved = (next - fraction).abs().simd_gt(next * 1e-13);
            (above, below, fraction) = (top * scale, bottom * scale, going.select(next, fraction));
            going &= moved;
            if going.all_false() {
                break;
            }
        }
        let tail = only(front.simd_gt(1e-300), front * fraction / a);
        only(left.simd_gt(1e-300), direct.select(tail, one - tail))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::special::regression_p;

    #[test]
    fn agrees_with_the_library() {
        let test = CorrelationTest::new(20_000);
        let r = [0.0, 0.003, 0.05, 0.2, 0.45, 0.8, 0.999, 1.0];
        for df in [1.0, 2.0, 5.0, 10.0, 46.0, 333.0, 5000.0] {
            let p = dispatch!(level(), simd => test.p(simd, Lanes::load_array(simd, r), splat(simd, df)).to_array());
            for (p, r) in p.into_iter().zip(r) {
                let expected = regression_p(1.0 - r * r, 1.0, df);
                assert!(
                    (p - expected).abs() <= 1e-9 * expected + 1e-295,
                    "{r}, {df}: {p} for {expected}"
                );
            }
        }
    }
}
