use ndarray::Array2;

use crate::Setup;

/// What a [`Sampler`](crate::Sampler) has learnt of its table, beyond how to imitate it.
///
/// Start from [`Learnt::new`], and fill in what your background knows.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Learnt {
    /// What detectors are planned for. It has the table's typical noise, and may have more
    /// covariates than were given.
    pub setup: Setup,
    /// The same for each stratum, by its number, for the detectors that
    /// [use the noise](crate::Detector::uses_noise). If it is empty, `setup` serves for all.
    pub strata: Vec<Setup>,
    /// The values that detectors are to see, if not those of the table.
    pub values: Option<Array2<f64>>,
    /// What is known of each row apart from its rhythm. It may be empty.
    pub rows: Vec<RowPrior>,
    /// How well the variance of the noise at the rhythm's period is known, in degrees of freedom.
    /// Small p-values are raised to allow for it.
    pub null_df: f64,
    /// The noise that the rows had in common.
    pub shared: Option<SharedNoise>,
}

impl Learnt {
    /// Nothing but the setup.
    pub fn new(setup: Setup) -> Self {
        Self {
            setup,
            strata: Vec::new(),
            values: None,
            rows: Vec::new(),
            null_df: f64::INFINITY,
            shared: None,
        }
    }

    /// The p-value of a test that took the variance of the noise as known, once it is averaged over
    /// what that variance may be. This is exact for a chi-squared test with two degrees of freedom.
    ///
    /// ```
    /// use rhythm_core::{Design, Learnt, PeriodRange, Setup};
    ///
    /// let mut learnt = Learnt::new(Setup::new(Design::even(12, 4.0)?, PeriodRange::CIRCADIAN));
    /// assert_eq!(learnt.widen(1e-4), 1e-4);
    /// learnt.null_df = 100.0;
    /// assert!((learnt.widen(1e-4) - 2.1e-4).abs() < 1e-5);
    /// # Ok::<(), rhythm_core::Error>(())
    /// ```
    pub fn widen(&self, p: f64) -> f64 {
        match self.null_df / 2.0 {
            half if half.is_finite() => (-half * (-p.ln() / half).ln_1p()).exp(),
            _ => p,
        }
    }
}

/// What is known of one row without looking at its rhythm.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RowPrior {
    /// Its mean.
    pub level: f64,
    /// How much its values can show, from 0 to 1. It is small for a gene with a few reads.
    pub weight: f64,
    /// The standard deviation expected of its noise, which is the unit of the sampler's draws.
    pub sd: f64,
}

/// Noise that the rows of a table share, because it belongs to the samples.
#[derive(Clone, Debug, PartialEq)]
pub struct SharedNoise {
    /// The hidden factors, strongest first: one a row, with a value for each sample.
    pub factors: Array2<f64>,
    /// How much each sample counts, the median one counting 1.
    pub sample_weights: Vec<f64>,
    /// The share of the rows' noise, as variance, that was taken out.
    pub share_removed: f64,
}

impl SharedNoise {
    /// The samples that count less than a third of a typical one.
    pub fn outlying_samples(&self) -> impl Iterator<Item = usize> {
        (0..self.sample_weights.len()).filter(|&sample| self.sample_weights[sample] < 1.0 / 3.0)
    }

    /// The same noise for other columns, each of which is one of these `samples`.
    #[must_use]
    pub fn select(&self, samples: &[usize]) -> Self {
        Self {
            factors: self.factors.select(ndarray::Axis(1), samples),
            sample_weights: samples
                .iter()
                .map(|&sample| self.sample_weights[sample])
                .collect(),
            share_removed: self.share_removed,
        }
    }
}

impl std::fmt::Display for SharedNoise {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(
            f,
            "removed the {:.0}% of the noise that rows share, with ",
            100.0 * self.share_removed
        )?;
        match self.factors.nrows() {
            0 => f.write_str("no strong hidden factor"),
            1 => f.write_str("1 strong hidden factor"),
            count => write!(f, "{count} strong hidden factors"),
        }
    }
}
