//! How far log2(x + 1) flattens a rhythm in few reads.
//!
//! If x is Poisson with a mean that may itself vary, the slope of the expected ln(x + 1) in the
//! logarithm of that mean is the expected x ln(1 + 1/x), by the Stein-Chen identity.

/// Keeps a group without reads from dividing by zero. It says next to nothing either way.
const LEAST_SLOPE: f64 = 0.02;

/// The share of a small rhythm that is left in these values of log2(x + 1), which may have gaps.
pub(crate) fn slope(logs: impl Iterator<Item = f64>) -> f64 {
    let (mut count, mut sum) = (0.0, 0.0);
    for reads in logs.filter(|log| !log.is_nan()).map(|log| log.exp2() - 1.0) {
        count += 1.0;
        if reads > 0.0 {
            sum += reads * reads.recip().ln_1p();
        }
    }
    f64::max(sum / count, LEAST_SLOPE)
}

#[cfg(test)]
mod tests {
    use statrs::distribution::{Discrete, Poisson};

    #[test]
    fn is_the_slope_of_the_expected_logarithm() {
        let expected = |mean: f64, of: &dyn Fn(f64) -> f64| {
            let poisson = Poisson::new(mean).unwrap();
            (0..200)
                .map(|x| poisson.pmf(x) * of((x as f64 + 1.0).log2()))
                .sum::<f64>()
        };
        for mean in [0.5, 3.0, 40.0] {
            let rise = expected(mean * 1.001, &|log| log) - expected(mean, &|log| log);
            let slope = expected(mean, &|log| super::slope([log].into_iter()));
            approx::assert_abs_diff_eq!(slope, rise / 1.001_f64.log2(), epsilon = 0.015);
        }
    }
}
