use std::fmt;

use statrs::statistics::{Data, OrderStatistics};

use super::share;

/// The share of errors of one sign from which a method counts as biased.
const BIASED: f64 = 0.55;

/// The errors of a set of estimates: estimate minus truth. Every summary of no errors is NaN.
///
/// ```
/// use rhythm_sim::measures::{Bias, Errors};
///
/// let errors = Errors::new([-3.0, -1.0, 2.0]);
/// assert_eq!((errors.mean_absolute(), errors.percentiles()[2]), (2.0, -1.0));
/// assert_eq!(errors.bias(), Bias::Under);
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Errors {
    sorted: Vec<f64>,
}

/// Which way estimates lean.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bias {
    /// At least 55% of errors are positive.
    Over,
    /// At least 55% of errors are negative.
    Under,
    /// Neither.
    None,
}

impl fmt::Display for Bias {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Over => "over",
            Self::Under => "under",
            Self::None => "none",
        })
    }
}

impl Errors {
    /// Collects errors, leaving out NaN.
    pub fn new(errors: impl IntoIterator<Item = f64>) -> Self {
        let mut sorted: Vec<f64> = errors.into_iter().filter(|e| !e.is_nan()).collect();
        sorted.sort_unstable_by(f64::total_cmp);
        Self { sorted }
    }

    /// The errors, ascending.
    pub fn values(&self) -> &[f64] {
        &self.sorted
    }

    /// The mean absolute error.
    pub fn mean_absolute(&self) -> f64 {
        self.sorted.iter().map(|error| error.abs()).sum::<f64>() / self.sorted.len() as f64
    }

    /// Percentiles 5, 25, 50, 75 and 95.
    pub fn percentiles(&self) -> [f64; 5] {
        let mut errors = Data::new(self.sorted.clone());
        [5, 25, 50, 75, 95].map(|level| errors.percentile(level))
    }

    /// The share of errors below 0.
    pub fn share_negative(&self) -> f64 {
        share(self.sorted.partition_point(|&e| e < 0.0), self.sorted.len())
    }

    /// The share of errors above 0.
    pub fn share_positive(&self) -> f64 {
        share(
            self.sorted.iter().filter(|&&e| e > 0.0).count(),
            self.sorted.len(),
        )
    }

    /// Which way the estimates lean.
    pub fn bias(&self) -> Bias {
        if self.share_positive() >= BIASED {
            Bias::Over
        } else if self.share_negative() >= BIASED {
            Bias::Under
        } else {
            Bias::None
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn zeros_count_against_a_bias() {
        let errors = |positive, zero| Errors::new([vec![1.0; positive], vec![0.0; zero]].concat());
        assert_eq!(errors(11, 9).bias(), Bias::Over);
        assert_eq!(errors(10, 9).bias(), Bias::None);
        assert!(errors(0, 0).mean_absolute().is_nan() && errors(0, 0).percentiles()[0].is_nan());
    }

    #[test]
    fn percentiles_are_in_place() {
        let errors = Errors::new((1..=99).map(f64::from));
        assert_eq!(
            errors.percentiles().map(f64::round),
            [5.0, 25.0, 50.0, 75.0, 95.0]
        );
    }
}
