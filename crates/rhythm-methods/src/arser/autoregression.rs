//! Estimators of autoregressive models.

use std::{f64::consts::TAU, fmt};

use rhythm_core::{Error, numerics::lanes::*};

use super::{
    levinson::extend,
    likelihood::{Likelihood, MOST_TERMS},
};
use crate::single::broadcast;

/// A way to fit an [`Autoregression`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Estimator {
    /// From the sample autocovariances, by the Levinson-Durbin recursion.
    YuleWalker,
    /// The exact Gaussian likelihood, climbed by BFGS from the Yule-Walker fit.
    MaximumLikelihood,
    /// Least forward and backward errors of prediction, one order at a time.
    Burg,
}

impl fmt::Display for Estimator {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::YuleWalker => "yule-walker",
            Self::MaximumLikelihood => "mle",
            Self::Burg => "burg",
        })
    }
}

/// The model xₜ = φ₁xₜ₋₁ + … + φₚxₜ₋ₚ + noise, for evenly spaced values less their mean.
///
/// ```
/// use rhythm_methods::arser::{Autoregression, Estimator};
///
/// let values = [1.0, 0.1, -0.9, 0.0, 1.1, -0.1, -1.0, 0.1, 0.9, 0.0, -1.1, -0.1];
/// let model = Autoregression::fit(&values, 2, Estimator::Burg)?;
/// assert!(model.spectrum(0.25) > 10.0 * model.spectrum(0.1));
/// # Ok::<(), rhythm_core::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Autoregression {
    coefficients: Vec<f64>,
}

impl Autoregression {
    /// Fits a model of this `order`. Its coefficients are NaN for constant or missing values.
    ///
    /// # Errors
    /// Unless the order is at least 1 and below the number of values, and at most 200 for maximum
    /// likelihood.
    pub fn fit(values: &[f64], order: usize, estimator: Estimator) -> Result<Self, Error> {
        let valid = (1..values.len()).contains(&order);
        Error::check(
            "the order",
            order as f64,
            valid,
            "at least 1 and below the number of values",
        )?;
        if estimator == Estimator::MaximumLikelihood {
            Error::check_limit("terms for maximum likelihood", order, MOST_TERMS)?;
        }
        let mean = values.iter().sum::<f64>() / values.len() as f64;
        let centred: Vec<f64> = values.iter().map(|value| value - mean).collect();
        let coefficients = dispatch!(level(), simd => {
            let mut work = Work::new(simd, values.len(), order);
            work.fit(simd, &broadcast(simd, &centred), estimator);
            work.coefficients.iter().map(|coefficient| coefficient[0]).collect()
        });
        Ok(Self { coefficients })
    }

    /// φ₁ to φₚ.
    pub fn coefficients(&self) -> &[f64] {
        &self.coefficients
    }

    /// The spectral density at `frequency`, in cycles a step, over the variance of the noise.
    pub fn spectrum(&self, frequency: f64) -> f64 {
        let (mut re, mut im) = (1.0, 0.0);
        for (lag, coefficient) in (1..).zip(&self.coefficients) {
            let (sin, cos) = (TAU * frequency * f64::from(lag)).sin_cos();
            (re, im) = (re - coefficient * cos, im + coefficient * sin);
        }
        1.0 / (re * re + im * im)
    }
}

pub(super) struct Work<S: Simd> {
    pub(super) coefficients: Vec<Lanes<S>>,
    partials: Vec<Lanes<S>>,
    forward: Vec<Lanes<S>>,
    backward: Vec<Lanes<S>>,
    likelihood: Likelihood<S>,
}

impl<S: Simd> Work<S> {
    pub(super) fn new(simd: S, samples: usize, order: usize) -> Self {
        Self {
            coefficients: zeros(simd, order),
            partials: zeros(simd, order),
            forward: zeros(simd, samples),
            backward: zeros(simd, samples),
            likelihood: Likelihood::default(),
        }
    }

    /// Fits `values`, whose mean is 0.
    #[inline(always)]
    pub(super) fn fit(&mut self, simd: S, values: &[Lanes<S>], estimator: Estimator) {
        match estimator {
            Estimator::YuleWalker => self.yule_walker(simd, values),
            Estimator::Burg => self.burg(simd, values),
            Estimator::MaximumLikelihood => {
                self.yule_walker(simd, values);
                self.likelihood
                    .maximise(simd, values, &self.partials, &mut self.coefficients);
            }
        }
    }

    #[simd]
    fn yule_walker(&mut self, simd: S, values: &[Lanes<S>]) {
        let order = self.coefficients.len();
        // Held from the longest lag to the shortest, as the recursion reads them.
        let covariances = &mut self.forward[..order];
        for (lag, covariance) in (1..).zip(covariances.iter_mut().rev()) {
            *covariance = dot(simd, values, &values[lag..]);
        }
        let mut variance = dot(simd, values, values);
        for known in 0..order {
            let predicted = dot(simd, &self.coefficients, &covariances[order - known..]);
            let partial = (covariances[order - known - 1] - predicted) / variance;
            extend(&mut self.coefficients[..=known], partial);
            self.partials[known] = partial;
            variance *= partial.mul_add(-partial, 1.0);
        }
    }

    #[simd]
    fn burg(&mut self, simd: S, values: &[Lanes<S>]) {
        self.forward.copy_from_slice(values);
        self.backward.copy_from_slice(values);
        for known in 0..self.coefficients.len() {
            let forward = &mut self.forward[known + 1..];
            let backward = &mut self.backward[..forward.len()];
            let (mut cross, mut ahead, mut behind) =
                (splat(simd, 0.0), splat(simd, 0.0), splat(simd, 0.0));
            for (&f, &b) in forward.iter().zip(&*backward) {
                (cross, ahead, behind) = (
                    f.mul_add(b, cross),
                    f.mul_add(f, ahead),
                    b.mul_add(b, behind),
                );
            }
            let partial = (cross + cross) / (ahead + behind);
            for (f, b) in forward.iter_mut().zip(backward) {
                (*f, *b) = (b.mul_add(-partial, *f), f.mul_add(-partial, *b));
            }
            extend(&mut self.coefficients[..=known], partial);
        }
    }
}
