//! Makes correlated [`Noise`] independent, and back, in time linear in the number of samples.
//!
//! The mean of each time's replicates is replaced by its error of prediction from the earlier
//! times (a Kalman filter). Deviations from that mean are independent already.

use std::ops::Range;

use ndarray::Array2;

use super::lanes::*;
use rhythm_types::{Design, Noise};

/// A [`Noise`] laid over a design's times, without its trend.
#[derive(Clone, Debug)]
pub struct Correlation {
    replicates: Vec<Range<usize>>,
    /// The correlation of each time with the one before.
    decay: Vec<f64>,
    white: f64,
    /// The variance common to replicates, that of one replicate being 1.
    shared: f64,
    pub(super) independent: bool,
}

impl Correlation {
    /// Lays `noise` over `design`.
    pub fn new(design: &Design, noise: Noise) -> Self {
        let step = design.step();
        let gaps = design
            .distinct_times()
            .windows(2)
            .map(|t| (t[1] - t[0]) / step);
        let decay: Vec<f64> = [0.0]
            .into_iter()
            .chain(gaps.map(|gap| noise.coefficient().powf(gap)))
            .collect();
        // Below this, the quickest alternation between the closest times has a negative variance.
        let closest = decay.iter().fold(0.0, |a, &b| b.max(a));
        let least_white = (closest - 1.0) / (2.0 * closest);
        Self {
            replicates: design.replicates().to_vec(),
            decay,
            white: noise.white().max(least_white),
            shared: noise.shared() / (1.0 - noise.shared()),
            independent: noise.coefficient() == 0.0 && noise.shared() == 0.0,
        }
    }

    /// The variance of one sample.
    pub fn variance(&self) -> f64 {
        1.0 + self.shared
    }

    /// The covariance of the samples in time order, as a dense matrix.
    pub fn covariance(&self) -> Array2<f64> {
        let samples = self.replicates.last().map_or(0, |last| last.end);
        let mut covariance = Array2::eye(samples);
        let sds: Vec<f64> = (self.replicates.iter())
            .map(|replicates| (self.shared + 1.0 / replicates.len() as f64).sqrt())
            .collect();
        for (early, rows) in self.replicates.iter().enumerate() {
            let mut correlation = 1.0 - self.white;
            for (late, columns) in self.replicates.iter().enumerate().skip(early) {
                let entry = if late == early {
                    self.shared / 2.0
                } else {
                    correlation *= self.decay[late];
                    correlation * sds[early] * sds[late]
                };
                for (row, column) in rows
                    .clone()
                    .flat_map(|r| columns.clone().map(move |c| (r, c)))
                {
                    covariance[[row, column]] += entry;
                    covariance[[column, row]] += entry;
                }
            }
        }
        covariance
    }

    /// The variance of the next time's correlated part, given that of the last estimate.
    #[inline(always)]
    fn predicted_variance<T>(&self, decay: f64, error_variance: T) -> T
    where
        T: std::ops::Mul<f64, Output = T> + std::ops::Add<f64, Output = T>,
    {
        error_variance * (decay * decay) + (1.0 - self.white) * (1.0 - decay * decay)
    }
}

/// Makes noise with a given [`Correlation`]: the inverse of whitening a row without gaps.
#[derive(Clone, Debug)]
pub struct Colouring(Vec<ColouringStep>);

#[derive(Clone, Debug)]
struct ColouringStep {
    replicates: Range<usize>,
    to_mean: f64,
    /// From the sum of the replicates to the error of prediction.
    to_innovation: f64,
    decay: f64,
    gain: f64,
    sd: f64,
}

impl Colouring {
    /// Works out the filter's coefficients.
    pub fn new(model: &Correlation) -> Self {
        let step = |error_variance: &mut f64, (replicates, &decay): (&Range<usize>, &f64)| {
            let to_mean = 1.0 / replicates.len() as f64;
            let predicted = model.predicted_variance(decay, *error_variance);
            let variance = (predicted + model.white).max(LEAST_VARIANCE);
            *error_variance = predicted * (1.0 - predicted / variance);
            (!model.independent).then(|| ColouringStep {
                replicates: replicates.clone(),
                to_mean,
                to_innovation: (variance * to_mean).sqrt(),
                decay,
                gain: predicted / variance,
                sd: (model.shared + to_mean).sqrt(),
            })
        };
        Self(
            model
                .replicates
                .iter()
                .zip(&model.decay)
                .scan(0.0, step)
                .collect(),
        )
    }

    /// Turns independent normal numbers, one a sample in time order, into the noise.
    pub fn apply(&self, values: &mut [f64]) {
        let mut state = 0.0;
        for step in &self.0 {
            let mut level = |sum: f64| {
                let (expected, innovation) = (step.decay * state, sum * step.to_innovation);
                state = expected + step.gain * innovation;
                (expected + innovation) * step.sd
            };
            match &mut values[step.replicates.clone()] {
                [value] => *value = level(*value),
                values => {
                    let sum: f64 = values.iter().sum();
                    let change = level(sum) - sum * step.to_mean;
                    values.iter_mut().for_each(|value| *value += change);
                }
            }
        }
    }
}

/// Keeps two almost equal times from dividing by zero.
const LEAST_VARIANCE: f64 = 1e-6;

/// The filter's coefficients at one time. All but `carry` are 0 where it has no value.
#[derive(Clone, Copy)]
struct Step<S: Simd> {
    /// From the sum of the replicates to their mean.
    to_mean: Lanes<S>,
    /// From that sum to a variable of variance 1.
    to_unit: Lanes<S>,
    /// From the error of prediction to what each replicate receives.
    to_output: Lanes<S>,
    gain: Lanes<S>,
    carry: Lanes<S>,
    /// The standard deviation of the mean.
    sd: Lanes<S>,
}

/// A [`Correlation`] fitted to the gaps of one batch.
pub struct Whitener<S: Simd> {
    steps: Vec<Step<S>>,
}

impl<S: Simd> Default for Whitener<S> {
    fn default() -> Self {
        Self { steps: Vec::new() }
    }
}

#[inline(always)]
fn sum<S: Simd>(values: &[Lanes<S>]) -> Lanes<S> {
    let mut sum = values[0];
    for &value in &values[1..] {
        sum += value;
    }
    sum
}

impl<S: Simd> Whitener<S> {
    /// Fits the filter to `mask`.
    #[simd]
    pub fn prepare(&mut self, simd: S, model: &Correlation, mask: &[Lanes<S>]) {
        self.steps.clear();
        if model.independent {
            return;
        }
        let mut error_variance = splat(simd, 0.0);
        for (replicates, &decay) in model.replicates.iter().zip(&model.decay) {
            let count = sum(&mask[replicates.clone()]);
            let seen = count.simd_gt(0.0);
            let (to_mean, sd, to_unit) = if replicates.len() == 1 {
                let sd = model.variance().sqrt();
                (count, count * sd, count * sd.recip())
            } else {
                let to_mean = only(seen, count.recip());
                let sd = only(seen, (to_mean + model.shared).sqrt());
                (to_mean, sd, only(seen, to_mean / sd))
            };
            let predicted = model.predicted_variance(decay, error_variance);
            let precision = (predicted + model.white).max(LEAST_VARIANCE).recip();
            let gain = only(seen, predicted * precision);
            error_variance = predicted - predicted * gain;
            self.steps.push(Step {
                to_mean,
                to_unit,
                to_output: (precision * to_mean).sqrt(),
                gain,
                carry: (-gain + 1.0) * decay,
                sd,
            });
        }
    }

    /// Whitens `values`, which are 0 in gaps.
    #[simd]
    pub fn apply(&self, simd: S, model: &Correlation, mask: &[Lanes<S>], values: &mut [Lanes<S>]) {
        let mut state = splat(simd, 0.0);
        for ((step, replicates), &decay) in
            self.steps.iter().zip(&model.replicates).zip(&model.decay)
        {
            let total = sum(&values[replicates.clone()]);
            let unit = total * step.to_unit;
            let change = state
                .mul_add(-decay, unit)
                .mul_sub(step.to_output, total * step.to_mean);
            state = state.mul_add(step.carry, unit * step.gain);
            add_multiple(
                &mut values[replicates.clone()],
                change,
                &mask[replicates.clone()],
            );
        }
    }

    /// Applies the transpose of [`Whitener::apply`].
    #[simd]
    pub fn transposed(
        &self,
        simd: S,
        model: &Correlation,
        mask: &[Lanes<S>],
        values: &mut [Lanes<S>],
    ) {
        let mut later = splat(simd, 0.0);
        let steps = self.steps.iter().zip(&model.replicates).zip(&model.decay);
        for ((step, replicates), &decay) in steps.rev() {
            let total = sum(&values[replicates.clone()]);
            let own = total * step.to_output;
            let change = later
                .mul_add(step.gain, own)
                .mul_sub(step.to_unit, total * step.to_mean);
            later = later.mul_add(step.carry, own * -decay);
            add_multiple(
                &mut values[replicates.clone()],
                change,
                &mask[replicates.clone()],
            );
        }
    }

    /// The variance of the sum of the noise times `weights`, which are 0 in gaps.
    #[simd]
    pub fn variance_of(&self, simd: S, model: &Correlation, weights: &[Lanes<S>]) -> Lanes<S> {
        let mut variance = dot(simd, weights, weights);
        let mut earlier = splat(simd, 0.0);
        for ((step, replicates), &decay) in
            self.steps.iter().zip(&model.replicates).zip(&model.decay)
        {
            let total = sum(&weights[replicates.clone()]);
            let weight = total * step.sd;
            earlier *= decay;
            let between = weight * earlier.mul_add(2.0 * (1.0 - model.white), weight);
            variance += between - total * total * step.to_mean;
            earlier += weight;
        }
        variance
    }

    /// The logarithm of the determinant of the noise's covariance.
    #[simd]
    pub fn ln_determinant(&self, simd: S) -> Lanes<S> {
        let mut total = splat(simd, 0.0);
        // One logarithm serves as many factors as cannot overflow.
        for steps in self.steps.chunks(24) {
            let (mut above, mut below) = (splat(simd, 1.0), splat(simd, 1.0));
            for step in steps {
                let unseen = only(step.to_mean.simd_eq(0.0), splat(simd, 1.0));
                above *= step.sd + unseen;
                below *= step.to_output + unseen;
            }
            total += ln(above / below) * 2.0;
        }
        total
    }
}
