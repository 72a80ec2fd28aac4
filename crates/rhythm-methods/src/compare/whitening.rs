//! Makes each group's noise independent and of equal size, one column at a time.

use std::ops::Range;

use rhythm_core::Noise;

use super::layout::Layout;

/// Keeps two almost equal times from dividing by zero.
const LEAST_VARIANCE: f64 = 1e-6;

/// A Kalman filter's coefficients at one time of one group.
#[derive(Debug)]
struct Step {
    replicates: Range<usize>,
    /// The correlation with the time before.
    decay: f64,
    gain: f64,
    /// From the sum of the replicates to a variable of variance 1.
    to_unit: f64,
    /// From the error of prediction to what each replicate receives.
    to_output: f64,
    weight: f64,
}

/// Replaces the mean of each time's replicates by its error of prediction. The noise is scaled to a
/// determinant of 1, so that a row's variance means much the same under any [`Noise`].
#[derive(Debug, Default)]
pub(super) struct Whitening {
    steps: Vec<Step>,
}

impl Whitening {
    /// `weights` are the inverse standard deviations of the groups.
    pub(super) fn prepare(&mut self, layout: &Layout, noise: Noise, step: f64, weights: &[f64]) {
        self.steps.clear();
        let shared = noise.shared() / (1.0 - noise.shared());
        let (mut doubt, mut ln_determinant) = (0.0, 0.0);
        for replicates in layout
            .samples
            .chunk_by(|a, b| (a.group, a.time) == (b.group, b.time))
        {
            let (sample, count) = (replicates[0], replicates.len() as f64);
            let start = self.steps.last().map_or(0, |step| step.replicates.end);
            let decay = match start.checked_sub(1).map(|before| layout.samples[before]) {
                Some(before) if before.group == sample.group => {
                    noise.coefficient().powf((sample.time - before.time) / step)
                }
                _ => 0.0,
            };
            let ahead = doubt * decay * decay + (1.0 - noise.white()) * (1.0 - decay * decay);
            let variance = (ahead + noise.white()).max(LEAST_VARIANCE);
            doubt = ahead * (1.0 - ahead / variance);
            ln_determinant += (variance * (1.0 + count * shared)).ln();
            self.steps.push(Step {
                replicates: start..start + replicates.len(),
                decay,
                gain: ahead / variance,
                to_unit: (count * (1.0 + count * shared)).sqrt().recip(),
                to_output: (count * variance).sqrt().recip(),
                weight: weights[sample.group],
            });
        }
        let scale = (0.5 * ln_determinant / layout.samples.len() as f64).exp();
        self.steps.iter_mut().for_each(|step| step.weight *= scale);
    }

    pub(super) fn apply(&self, values: &mut [f64]) {
        let mut state = 0.0;
        for step in &self.steps {
            let values = &mut values[step.replicates.clone()];
            let sum: f64 = values.iter().sum();
            let surprise = sum * step.to_unit - step.decay * state;
            state = step.decay * state + step.gain * surprise;
            let change = surprise * step.to_output - sum / values.len() as f64;
            for value in values {
                *value = (*value + change) * step.weight;
            }
        }
    }
}
