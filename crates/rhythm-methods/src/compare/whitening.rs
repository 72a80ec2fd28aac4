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

    /// The factor on the departure of the sample at `place` from the mean of its replicates.
    pub(super) fn weight(&self, place: usize) -> f64 {
        let step = self
            .steps
            .partition_point(|step| step.replicates.end <= place);
        self.steps[step].weight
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

#[cfg(test)]
mod tests {
    use rhythm_core::{Design, ndarray::Array2, numerics::linalg::symmetric_eigen};

    use super::*;
    use crate::compare::{Groups, samples::Samples};

    #[test]
    fn leaves_independent_noise_of_the_same_determinant() {
        let times: [f64; 11] = [0.0, 0.0, 2.0, 7.0, 7.0, 7.0, 1.0, 3.0, 3.0, 4.0, 9.0];
        let group = |sample: usize| usize::from(sample >= 6);
        let groups = Groups::new((0..11).map(|sample| group(sample).to_string())).unwrap();
        let samples = Samples::new(&Design::new(times).unwrap(), &groups, 24.0).unwrap();
        let (mut layout, mut whitening) = (Layout::default(), Whitening::default());
        layout.arrange(&samples, &(0..11).collect::<Vec<_>>());
        let noise = Noise::ar1(0.6).and_then(|noise| noise.with_white(0.3)?.with_shared(0.5));
        whitening.prepare(&layout, noise.unwrap(), 2.0, &[1.0, 1.0]);

        let run = |i: usize| (group(i), times[i]);
        let sd_of_mean =
            |i| (1.0 + 1.0 / (0..11).filter(|&j| run(j) == run(i)).count() as f64).sqrt();
        let covariance = Array2::from_shape_fn((11, 11), |(i, j)| match run(i) == run(j) {
            true => 1.0 + f64::from(i == j),
            false => {
                let correlation = 0.7 * 0.6_f64.powf((times[i] - times[j]).abs() / 2.0);
                f64::from(group(i) == group(j)) * sd_of_mean(i) * sd_of_mean(j) * correlation
            }
        });
        let mut filter = Array2::<f64>::eye(11);
        for mut impulse in filter.rows_mut() {
            whitening.apply(impulse.as_slice_mut().unwrap());
        }
        let variance = symmetric_eigen(covariance.view())
            .unwrap()
            .0
            .product()
            .powf(1.0 / 11.0);
        let error = filter.t().dot(&covariance).dot(&filter) - Array2::<f64>::eye(11) * variance;
        assert!(error.iter().all(|error| error.abs() < 1e-10));
    }
}
