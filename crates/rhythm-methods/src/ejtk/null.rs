//! The published p-values of eJTK.

use std::f64::consts::SQRT_2;

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use rhythm_core::{
    DEFAULT_SEED, Design,
    ndarray::Array2,
    numerics::{
        batch::{Batch, Needs},
        lanes::*,
        special::normal_tail,
    },
};

use super::templates::{Correlations, SAME_TAU, TEMPLATES, Templates};

/// The original's value of √2, which shows in the eighth digit of its p-values.
#[expect(clippy::approx_constant)]
const ROUNDED_SQRT_2: f64 = 1.414_213_6;

/// 1 over the variance of τ among this many values without ties.
#[inline(always)]
pub(super) fn tau_precision(values: f64) -> f64 {
    9.0 * values * (values - 1.0) / (4.0 * values + 10.0)
}

/// The original's column `P`: the one-sided normal p of a correlation `tau` among this many
/// `values`. It allows neither for ties nor for the search over templates.
///
/// ```
/// assert!((rhythm_methods::ejtk::raw_p(0.5, 24) - 3.1e-4).abs() < 1e-5);
/// ```
pub fn raw_p(tau: f64, values: usize) -> f64 {
    normal_tail(tau.abs() * tau_precision(values as f64).sqrt() * SQRT_2 / ROUNDED_SQRT_2)
}

pub(super) fn bonferroni_p(tau: f64, values: usize) -> f64 {
    TEMPLATES as f64 * raw_p(tau, values)
}

/// The largest |τ| of many series of independent noise.
pub(super) struct EmpiricalNull {
    ascending: Vec<f64>,
    samples: usize,
}

impl EmpiricalNull {
    pub(super) fn new<S: Simd>(
        simd: S,
        design: &Design,
        templates: &Templates,
        series: usize,
    ) -> Self {
        let samples = design.samples();
        let mut generator = Xoshiro256PlusPlus::seed_from_u64(DEFAULT_SEED);
        let (mut batch, mut found) = (Batch::new(simd, samples), Correlations::new(simd));
        let (mut rows, mut ascending) = (Array2::zeros((LANES, samples)), Vec::new());
        while ascending.len() < series {
            // Only ranks count, so uniform noise is as good as the paper's Gaussian.
            rows.map_inplace(|value| *value = generator.random());
            batch.load(design, Needs::LEAST, rows.view(), 0);
            templates.correlate(simd, &batch, &mut found);
            ascending.extend(found.largest.to_array());
        }
        ascending.truncate(series);
        ascending.sort_by(f64::total_cmp);
        Self { ascending, samples }
    }

    /// The share of the series, the row itself among them, that reach its `tau`.
    pub(super) fn p(&self, tau: f64, values: usize) -> f64 {
        // With gaps, this is the τ that has the same z in a complete row.
        let tau = tau * (tau_precision(values as f64) / tau_precision(self.samples as f64)).sqrt();
        let below = (self.ascending).partition_point(|&null| null < tau - SAME_TAU);
        (self.ascending.len() - below + 1) as f64 / (self.ascending.len() + 1) as f64
    }
}
