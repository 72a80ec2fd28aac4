//! Tail probabilities and quantiles that stay accurate far out and never panic.
//!
//! ```
//! use rhythm_numerics::special::{normal_quantile, normal_tail, regression_p};
//!
//! assert!((normal_tail(normal_quantile(0.975)) - 0.025).abs() < 1e-9);
//! // A cosine that leaves a tenth of the variance, with 6 degrees of freedom.
//! assert!((regression_p(0.1, 2.0, 6.0) - 0.001).abs() < 1e-12);
//! ```

use std::f64::consts::SQRT_2;

use statrs::function::{beta, erf};

/// P(Z > z) for a standard normal Z.
pub fn normal_tail(z: f64) -> f64 {
    0.5 * erf::erfc(z / SQRT_2)
}

/// The z with P(Z ≤ z) = `probability`.
pub fn normal_quantile(probability: f64) -> f64 {
    -SQRT_2 * erf::erfc_inv(2.0 * probability)
}

/// The F-test of a regression whose `terms` leave the share `unexplained` of the sum of squares,
/// with `df` residual degrees of freedom. NaN if an argument is out of range.
pub fn regression_p(unexplained: f64, terms: f64, df: f64) -> f64 {
    let unexplained = unexplained.clamp(0.0, 1.0);
    if unexplained.is_nan() || !(df > 0.0 && terms > 0.0) {
        f64::NAN
    } else if terms == 2.0 {
        unexplained.powf(df / 2.0)
    } else {
        beta::checked_beta_reg(df / 2.0, terms / 2.0, unexplained).unwrap_or(f64::NAN)
    }
}

/// The multiple of a standard error that gives a 95% interval with `df` degrees of freedom.
pub fn t_95(df: f64) -> f64 {
    if df.is_nan() || df <= 0.0 {
        return f64::NAN;
    }
    // The expansion in 1/df (Abramowitz & Stegun 26.7.5) is within 0.1% from 3 upwards. It runs
    // for every row with gaps, where the iteration in `statrs` would cost more than the whole fit.
    if df >= 3.0 {
        let terms = [
            1.589_534_05,
            2.555_849_68,
            2.822_498_62,
            2.372_271_23,
            1.959_963_98,
        ];
        return terms.iter().fold(0.0, |sum, term| sum / df + term);
    }
    let unexplained = beta::inv_beta_reg(df / 2.0, 0.5, 0.05);
    (df * (1.0 / unexplained - 1.0)).sqrt()
}

/// The second derivative of ln Γ at a positive `x`.
pub fn trigamma(x: f64) -> f64 {
    let steps = (8.0 - x).ceil().clamp(0.0, 8.0);
    let near: f64 = (0..steps as u8).map(|k| (x + f64::from(k)).powi(-2)).sum();
    let y = (x + steps).recip();
    let series = [-1.0 / 30.0, 1.0 / 42.0, -1.0 / 30.0, 1.0 / 6.0];
    near + y + y * y * (0.5 + y * series.iter().fold(0.0, |sum, term| sum * y * y + term))
}

/// The `x` at which [`trigamma`] has a positive `value`, to within 0.1%.
pub fn inverse_trigamma(value: f64) -> f64 {
    // Trigamma is close to 1/x + c/x², with c between 1/2 and 1.
    let root = |c: f64| (1.0 + (1.0 + 4.0 * c * value).sqrt()) / (2.0 * value);
    (0..4).fold(root(0.6), |x, _| {
        root((x * (x * trigamma(x) - 1.0)).clamp(0.5, 1.0))
    })
}

/// 1 − (1 − p)^tests, without losing a small p.
pub fn any_of(p: f64, tests: f64) -> f64 {
    -(tests * (-p).ln_1p()).exp_m1()
}

#[cfg(test)]
mod tests {
    use approx::assert_relative_eq;
    use statrs::distribution::{ContinuousCDF, StudentsT};

    use super::*;

    #[test]
    fn the_t_multiple_leaves_five_percent() {
        for df in [1.0, 2.0, 2.9, 3.0, 7.5, 30.0, 1e4] {
            let p = regression_p(df / (df + t_95(df).powi(2)), 1.0, df);
            assert!((p - 0.05).abs() < 3e-4, "{df}: {p}");
            let exact = StudentsT::new(0.0, 1.0, df).unwrap().inverse_cdf(0.975);
            assert_relative_eq!(t_95(df), exact, max_relative = 2e-3);
        }
    }

    #[test]
    fn trigamma_has_its_known_values_and_inverts() {
        let pi_squared = std::f64::consts::PI.powi(2);
        assert!((trigamma(0.5) - pi_squared / 2.0).abs() < 1e-9);
        assert!((trigamma(1.0) - pi_squared / 6.0).abs() < 1e-9);
        for x in [1e-3, 0.1, 0.5, 2.0, 9.0, 1e4] {
            assert!(
                (inverse_trigamma(trigamma(x)) / x - 1.0).abs() < 1e-3,
                "{x}"
            );
        }
    }

    #[test]
    fn the_normal_quantile_inverts_the_tail() {
        for p in [1e-12, 0.01, 0.5, 0.9] {
            assert!((normal_tail(-normal_quantile(p)) / p - 1.0).abs() < 1e-8);
        }
    }
}
