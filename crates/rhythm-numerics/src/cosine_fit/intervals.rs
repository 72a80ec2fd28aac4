//! Intervals for amplitude and peak time that allow for correlated noise, and for the period having
//! been estimated.
//!
//! To first order each estimate is a weighted sum of the values, so its variance is that of the
//! same sum of the noise (the delta method).

use std::f64::consts::TAU;

use super::{CosineFit, Curve, Residual, Work};
use crate::{
    batch::Batch,
    cholesky,
    curve::{differentiate, terms_at},
    lanes::*,
    special::t_95,
};
use rhythm_types::{Fit, Interval, Rhythm};

/// How the estimates respond to noise.
struct Response<S: Simd, const ROOM: usize> {
    /// How far each coefficient falls as the angular frequency rises.
    give: [Lanes<S>; ROOM],
    /// From the sum of the values times the last column to the change in angular frequency.
    to_frequency: Lanes<S>,
    /// The last column's sum of squares.
    information: Lanes<S>,
    /// The variance of a whitened sample.
    variance: Lanes<S>,
}

impl CosineFit {
    /// Follows the regression that made `curve`.
    #[simd]
    pub(super) fn add_intervals<S: Simd, const ROOM: usize>(
        &self,
        batch: &Batch<S>,
        curve: &Curve<S, ROOM>,
        work: &mut Work<S>,
        fits: &mut [Fit],
    ) -> Residual<S> {
        let (simd, terms, zero) = (batch.simd, self.terms::<ROOM>(), splat(batch.simd, 0.0));
        let df = curve.residual.df - work.own_period;
        let response = self.response(batch, work, curve, df);

        let mut to_angle = [zero; ROOM];
        terms_at(curve.peak, &mut to_angle[..terms]);
        differentiate(&mut to_angle[..terms]);
        let mut bends = to_angle;
        differentiate(&mut bends[..terms]);
        let sharpness = -dot(simd, &bends[..terms], &curve.coefficients);
        for slope in &mut to_angle[..terms] {
            *slope /= sharpness;
        }
        // An error in the period moves a peak the more, the farther it is from the data's centre.
        let peak_time = |lane: usize| {
            fits.get(lane)
                .and_then(|f| f.rhythm)
                .map_or(0.0, |r| r.peak_time)
        };
        let lever = -Lanes::from_fn(simd, peak_time) + self.search.scan.centre();

        let multiple = if batch.complete {
            splat(simd, t_95(df[0]))
        } else {
            each(df, t_95)
        };
        let margins =
            multiple * self.standard_error(simd, work, &response, curve.to_amplitude, zero);
        // Like Fieller's interval, this widens as the amplitude nears its margin.
        let share = margins / dot(simd, &curve.to_amplitude[..terms], &curve.coefficients);
        let to_turns = multiple * polynomial(share * share, [1.0, 1.0 / 6.0, 0.075, 0.33]) / TAU;
        let turns = to_turns * self.standard_error(simd, work, &response, to_angle, lever);
        let turns_before = to_turns
            * self.standard_error(simd, work, &response, to_angle, lever + work.found.period);
        for (lane, fit) in fits.iter_mut().enumerate() {
            let (Some(rhythm), margin) = (fit.rhythm, margins[lane]) else {
                continue;
            };
            fit.amplitude_interval = margin.is_finite().then(|| Interval {
                low: (rhythm.amplitude - margin).max(0.0),
                high: rhythm.amplitude + margin,
            });
            // If the peak before time 0 may really be after it, that one's uncertainty counts too.
            let (phase, earlier, before) = (
                rhythm.peak_time / rhythm.period,
                turns[lane],
                turns_before[lane],
            );
            let later = if phase + before > 1.0 {
                earlier.max(before)
            } else {
                earlier
            };
            let end = |turns: f64| Rhythm::wrap(turns * rhythm.period, rhythm.period);
            fit.peak_time_interval =
                (margin < rhythm.amplitude && earlier + later < 1.0).then(|| Interval {
                    low: end(phase - earlier),
                    high: end(phase + later),
                });
        }
        curve.residual
    }

    /// Adds to the residual columns what they leave of the curve's derivative by angular frequency.
    #[inline(always)]
    fn response<S: Simd, const ROOM: usize>(
        &self,
        batch: &Batch<S>,
        work: &mut Work<S>,
        curve: &Curve<S, ROOM>,
        df: Lanes<S>,
    ) -> Response<S, ROOM> {
        let (simd, terms, samples) = (batch.simd, self.terms::<ROOM>(), self.times.len());
        let zero = splat(simd, 0.0);
        let mut response = Response {
            give: [zero; ROOM],
            to_frequency: zero,
            information: zero,
            variance: self.whitened_squares(batch, work, curve) / df.max(0.0),
        };
        if self.periods.is_fixed() {
            return response;
        }

        let (columns, derivative) = work.residuals.split_at_mut(terms * samples);
        let mut turned = curve.coefficients;
        differentiate(&mut turned[..terms]);
        derivative.fill(zero);
        let harmonics = work.columns.chunks_exact(2 * samples);
        for (waves, &[a, b]) in harmonics.zip(turned.as_chunks::<2>().0) {
            let (cosines, sines) = waves.split_at(samples);
            let waves = cosines.iter().zip(sines).zip(&self.times);
            for (value, ((cos, &sin), &time)) in derivative.iter_mut().zip(waves) {
                *value = cos.mul_add(a, sin * b).mul_add(-time, *value);
            }
        }
        work.found
            .projector
            .residuals(simd, &self.search.nuisance, derivative);
        for (give, column) in response.give.iter_mut().zip(columns.chunks_exact(samples)) {
            *give = dot(simd, column, derivative);
        }
        let explained = cholesky::solve(&work.factor, &mut response.give[..terms]);
        response.information = if self.independent {
            (dot(simd, derivative, derivative) - explained).max(0.0)
        } else {
            for (&give, column) in response.give.iter().zip(columns.chunks_exact(samples)) {
                add_multiple(derivative, -give, column);
            }
            dot(simd, derivative, derivative)
        };
        response.to_frequency = guarded_inverse(response.information, 1e-100);
        // The estimate cannot leave the range, which bounds its error.
        let reach = TAU / 2.0 * (self.periods.shortest().recip() - self.periods.longest().recip());
        let free = self.standard_error(simd, work, &response, [zero; ROOM], zero + 1.0) / reach;
        response.to_frequency /= (free * free).mul_add(free * free, 1.0).sqrt().sqrt();
        response.to_frequency *= work.own_period.sqrt();
        response
    }

    /// The sum of squares of what the curve leaves, whitened with the setup's noise.
    #[inline(always)]
    fn whitened_squares<S: Simd, const ROOM: usize>(
        &self,
        batch: &Batch<S>,
        work: &mut Work<S>,
        curve: &Curve<S, ROOM>,
    ) -> Lanes<S> {
        if self.independent {
            return work.found.squares * curve.residual.unexplained;
        }
        work.scratch.copy_from_slice(&batch.centred);
        let columns = work.columns.chunks_exact(self.times.len());
        for (column, &coefficient) in columns.zip(&curve.coefficients) {
            add_multiple(&mut work.scratch, -coefficient, column);
        }
        if batch.new_mask {
            work.noise.prepare(batch.simd, &self.noise, &batch.mask);
        }
        work.noise
            .residuals(batch.simd, &self.noise, &mut work.scratch);
        dot(batch.simd, &work.scratch, &work.scratch)
    }

    /// The standard error of `gradient`·coefficients + `by_frequency`·(angular frequency).
    #[inline(always)]
    fn standard_error<S: Simd, const ROOM: usize>(
        &self,
        simd: S,
        work: &mut Work<S>,
        response: &Response<S, ROOM>,
        mut gradient: [Lanes<S>; ROOM],
        by_frequency: Lanes<S>,
    ) -> Lanes<S> {
        let gradient = &mut gradient[..self.terms::<ROOM>()];
        let last = (by_frequency - dot(simd, gradient, &response.give)) * response.to_frequency;
        let known_period = cholesky::solve(&work.factor, gradient);
        if self.independent {
            // The last column is orthogonal to the others, so the sum need not be formed.
            return (last.mul_add(last * response.information, known_period) * response.variance)
                .sqrt();
        }
        work.scratch.fill(splat(simd, 0.0));
        let factors = gradient.iter().chain([&last]);
        for (column, &factor) in work.residuals.chunks_exact(self.times.len()).zip(factors) {
            add_multiple(&mut work.scratch, factor, column);
        }
        work.found
            .projector
            .to_weights(simd, &self.search.nuisance, &mut work.scratch);
        (work.noise.variance_of(simd, &self.noise, &work.scratch) * response.variance).sqrt()
    }
}
