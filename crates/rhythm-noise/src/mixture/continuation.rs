//! Replicates that are series of their own, so that their departures from each time's mean are an
//! AR(1) process too. A replicate is known by its place among those of its time.

use std::ops::Range;

use rhythm_core::{Design, numerics::lanes::*};

/// A correlation below this explains under a 400th of the variance, and is not worth its time.
const LEAST_CORRELATION: f64 = 0.05;

/// A time that has as many replicates as the one before.
pub(super) struct Continuation {
    replicates: Range<usize>,
    correlation: f64,
    /// The standard deviation of what is new in a departure, and the logarithm of its variance.
    fresh: f64,
    ln_variance: f64,
}

impl Continuation {
    /// All such times, for departures that have this `share` of the correlation of an AR(1) process.
    pub(super) fn all(design: &Design, coefficient: f64, share: f64) -> Vec<Self> {
        let (step, pairs) = (
            design.step(),
            design
                .replicates()
                .windows(2)
                .zip(design.distinct_times().windows(2)),
        );
        let continued = pairs.filter(|(two, _)| {
            share * coefficient > LEAST_CORRELATION
                && two[0].len() == two[1].len()
                && two[1].len() > 1
        });
        let each = continued.map(|(two, times)| {
            let correlation = share * coefficient.powf((times[1] - times[0]) / step);
            // Times that are all but equal would otherwise leave nothing to divide by.
            let variance = (1.0 - correlation * correlation).max(1e-12);
            Self {
                replicates: two[1].clone(),
                correlation,
                fresh: variance.sqrt(),
                ln_variance: variance.ln(),
            }
        });
        each.collect()
    }

    /// Correlates the replicates' departures from their mean with those at the time before.
    pub(super) fn apply(&self, values: &mut [f64]) {
        let count = self.replicates.len();
        let (before, now) =
            values[self.replicates.start - count..self.replicates.end].split_at_mut(count);
        let [earlier, mean] = [&*before, &*now].map(|own| own.iter().sum::<f64>() / count as f64);
        for (value, before) in now.iter_mut().zip(before) {
            *value = mean + self.fresh * (*value - mean) + self.correlation * (*before - earlier);
        }
    }

    /// Undoes [`Continuation::apply`] among the replicates that `mask` has at both times, and returns
    /// what this time adds to the logarithm of the covariance's determinant. Later times go first.
    #[inline(always)]
    pub(super) fn whiten<S: Simd>(
        &self,
        simd: S,
        mask: &[Lanes<S>],
        values: &mut [Lanes<S>],
    ) -> Lanes<S> {
        let (back, gain) = (self.replicates.len(), self.fresh.recip());
        let carried = gain * self.correlation;
        let (mut count, mut sum) = (splat(simd, 0.0), splat(simd, 0.0));
        for sample in self.replicates.clone() {
            let seen = mask[sample] * mask[sample - back];
            count += seen;
            sum += seen * (values[sample] * (gain - 1.0) - values[sample - back] * carried);
        }
        let mean = sum / count.max(1.0);
        for sample in self.replicates.clone() {
            let departure = values[sample] * (gain - 1.0) - values[sample - back] * carried - mean;
            values[sample] += departure * mask[sample] * mask[sample - back];
        }
        (count - 1.0).max(0.0) * self.ln_variance
    }
}

#[cfg(test)]
mod tests {
    use approx::assert_abs_diff_eq;

    use super::*;

    #[test]
    fn whitening_undoes_the_draw_and_passes_over_gaps() {
        let times = Continuation::all(&Design::replicated(4, 6.0, 3).unwrap(), 0.6, 1.0);
        let plain: Vec<f64> = (0..12)
            .map(|sample| f64::from(sample * sample).sin())
            .collect();
        let mut drawn = plain.clone();
        times.iter().for_each(|time| time.apply(&mut drawn));
        dispatch!(level(), simd => {
            let whitened = |gap: Option<usize>| {
                let mask: Vec<_> = (0..12).map(|at| splat(simd, f64::from(Some(at) != gap))).collect();
                let mut values: Vec<_> = mask.iter().zip(&drawn).map(|(&seen, &value)| seen * value).collect();
                let each = times.iter().rev().map(|time| time.whiten(simd, &mask, &mut values)[0]);
                let directions = each.sum::<f64>() / 0.64_f64.ln();
                (directions, values)
            };
            let (directions, values) = whitened(None);
            assert_abs_diff_eq!(directions, 6.0, epsilon = 1e-12);
            for (value, plain) in values.iter().zip(&plain) {
                assert_abs_diff_eq!(value[0], plain, epsilon = 1e-12);
            }
            let (directions, values) = whitened(Some(4));
            assert_abs_diff_eq!(directions, 4.0, epsilon = 1e-12);
            assert_eq!(values[4][0], 0.0);
            assert_abs_diff_eq!(values[6][0] - values[8][0], plain[6] - plain[8], epsilon = 1e-12);
        });
    }
}
