//! Least-squares estimates of a rhythm, with intervals that allow for correlated noise and for the
//! period having been estimated.
//!
//! To first order each estimate is a weighted sum of the values. Its variance is that of the same
//! sum of the noise (the delta method).

use std::f64::consts::TAU;

use super::{
    CosineSearch,
    batch::{Batch, Needs},
    cholesky::{self, triangle},
    cosine_search::Found,
    curve::{differentiate, extremes, terms_at},
    kernel::{Kernel, evidence, if_varying},
    lanes::*,
    projector::{Nuisance, Projector},
    special::{regression_p, t_95},
};
use crate::{Error, Fit, Flags, Interval, Noise, PeriodRange, Rhythm, Setup, Status};

/// The most harmonics that a curve may have.
pub const MOST_HARMONICS: usize = 8;
pub(super) const MOST_TERMS: usize = 2 * MOST_HARMONICS;

/// A cosine or sine whose sum of squares is below this, per value, is not seen by the design.
pub const PIVOT_FLOOR: f64 = 1e-9;

/// The cosinor: a search for the period, then a regression at that period.
#[derive(Clone, Debug)]
pub struct CosineFit {
    search: CosineSearch,
    noise: Nuisance,
    periods: PeriodRange,
    /// The times in order, counted from the scan's centre.
    times: Vec<f64>,
}

/// Room for a [`CosineFit`].
pub struct Work<S: Simd> {
    /// The search's result.
    pub found: Found<S>,
    noise: Projector<S>,
    /// The residuals of each term, then of the curve's derivative by frequency.
    columns: Vec<Lanes<S>>,
    scratch: Vec<Lanes<S>>,
    factor: Vec<Lanes<S>>,
}

type Terms<S> = [Lanes<S>; MOST_TERMS];

/// The regression at the best period.
struct Regression<S: Simd> {
    coefficients: Terms<S>,
    /// How the coefficients give way as the frequency rises.
    give: Terms<S>,
    baseline: Lanes<S>,
    explained: Lanes<S>,
    /// The variance of a whitened sample.
    variance: Lanes<S>,
    df: Lanes<S>,
}

impl CosineFit {
    /// Estimates by ordinary least squares, but for any trend in `removed`. The intervals take the
    /// setup's noise.
    ///
    /// # Errors
    /// As for [`CosineSearch::new`].
    pub fn new(setup: &Setup, harmonics: usize, removed: Noise) -> Result<Self, Error> {
        let design = setup.design();
        let search = CosineSearch::new(setup, harmonics, removed)?;
        let centre = search.scan.centre();
        Ok(Self {
            search,
            noise: Nuisance::new(design, setup.noise()),
            periods: setup.periods(),
            times: design
                .order()
                .iter()
                .map(|&i| design.times()[i] - centre)
                .collect(),
        })
    }

    /// Searches, and adds estimates, intervals and flags to `fits`.
    pub fn estimate<S: Simd>(&self, batch: &Batch<S>, work: &mut Work<S>, fits: &mut [Fit]) {
        self.search.run(batch, &mut work.found);
        self.add_estimates(batch, work, fits);
    }

    #[simd]
    fn regress<S: Simd>(&self, batch: &Batch<S>, work: &mut Work<S>) -> Regression<S> {
        let (simd, terms, samples) = (batch.simd, self.search.terms, self.times.len());
        let (projector, nuisance) = (&work.found.projector, &self.search.nuisance);
        let (columns, derivative) = work.columns.split_at_mut(terms * samples);
        let frequency = work.found.period.recip();
        let mut at = [splat(simd, 0.0); MOST_TERMS];
        for (sample, (&time, &mask)) in self.times.iter().zip(&batch.mask).enumerate() {
            terms_at(frequency * time, &mut at[..terms]);
            for term in 0..terms {
                columns[term * samples + sample] = at[term] * mask;
            }
        }

        // The weights of a column give its cross products while the plain columns are still there.
        let (mut coefficients, mut means, mut give) = (at, at, at);
        for (term, column) in columns.chunks_exact(samples).enumerate() {
            coefficients[term] = dot(simd, column, &work.found.weights);
            means[term] = dot(simd, column, &batch.mask) / batch.count;
            projector.weigh(simd, nuisance, column, &mut work.scratch);
            for (other, column) in columns.chunks_exact(samples).take(term + 1).enumerate() {
                work.factor[triangle(term) + other] = dot(simd, column, &work.scratch);
            }
        }
        cholesky::factor(terms, &mut work.factor, batch.count * PIVOT_FLOOR);
        let explained = cholesky::solve(&work.factor, &mut coefficients[..terms]);

        let mut turned = coefficients;
        differentiate(&mut turned[..terms]);
        work.scratch.copy_from_slice(&batch.centred);
        derivative.fill(splat(simd, 0.0));
        for (term, column) in columns.chunks_exact_mut(samples).enumerate() {
            add_multiple(&mut work.scratch, -coefficients[term], column);
            add_multiple(derivative, -turned[term], column);
            projector.residuals(simd, nuisance, column);
        }
        for (value, &time) in derivative.iter_mut().zip(&self.times) {
            *value *= time;
        }
        projector.residuals(simd, nuisance, derivative);
        for (term, column) in columns.chunks_exact(samples).enumerate() {
            give[term] = dot(simd, column, derivative);
        }
        cholesky::solve(&work.factor, &mut give[..terms]);
        for (term, column) in columns.chunks_exact(samples).enumerate() {
            add_multiple(derivative, -give[term], column);
        }

        if batch.new_mask {
            work.noise.prepare(simd, &self.noise, &batch.mask);
        }
        work.noise.residuals(simd, &self.noise, &mut work.scratch);
        let df = work.found.df - f64::from(!self.periods.is_fixed());
        Regression {
            coefficients,
            give,
            baseline: -dot(simd, &coefficients[..terms], &means),
            explained,
            variance: dot(simd, &work.scratch, &work.scratch) / df,
            df,
        }
    }

    /// The standard error of `gradient`·coefficients + `by_frequency`·frequency, where the second
    /// moves by `to_frequency` times the derivative column's sum with the values.
    #[simd]
    fn standard_error<S: Simd>(
        &self,
        simd: S,
        work: &mut Work<S>,
        regression: &Regression<S>,
        mut gradient: Terms<S>,
        [by_frequency, to_frequency]: [Lanes<S>; 2],
    ) -> Lanes<S> {
        let terms = self.search.terms;
        let through_frequency = by_frequency - dot(simd, &gradient[..terms], &regression.give);
        cholesky::solve(&work.factor, &mut gradient[..terms]);
        let factors = gradient[..terms]
            .iter()
            .copied()
            .chain([through_frequency * to_frequency]);
        work.scratch.fill(splat(simd, 0.0));
        for (column, factor) in work.columns.chunks_exact(self.times.len()).zip(factors) {
            add_multiple(&mut work.scratch, factor, column);
        }
        work.found
            .projector
            .to_weights(simd, &self.search.nuisance, &mut work.scratch);
        (work.noise.variance_of(simd, &self.noise, &work.scratch) * regression.variance).sqrt()
    }

    /// Returns the sum of squares explained.
    #[simd]
    fn add_estimates<S: Simd>(
        &self,
        batch: &Batch<S>,
        work: &mut Work<S>,
        fits: &mut [Fit],
    ) -> Lanes<S> {
        let (simd, terms) = (batch.simd, self.search.terms);
        let (zero, one) = (splat(simd, 0.0), splat(simd, 1.0));
        let regression = self.regress(batch, work);
        let (coefficients, period) = (&regression.coefficients[..terms], work.found.period);

        let [peak, trough] = extremes(simd, coefficients);
        let (mut by_height, mut at_trough) = ([zero; MOST_TERMS], [zero; MOST_TERMS]);
        terms_at(peak, &mut by_height[..terms]);
        terms_at(trough, &mut at_trough[..terms]);
        let mut by_angle = by_height;
        differentiate(&mut by_angle[..terms]);
        let mut bends = by_angle;
        differentiate(&mut bends[..terms]);
        let sharpness = -dot(simd, &bends[..terms], coefficients);
        for term in 0..terms {
            by_height[term] = (by_height[term] - at_trough[term]) * 0.5;
            by_angle[term] /= sharpness;
        }
        let amplitude = dot(simd, &by_height[..terms], coefficients);
        let centre = self.search.scan.centre();
        let any_peak = peak.mul_add(period, centre);
        let peak_time = any_peak - period * (any_peak / period).floor();

        // The estimated frequency cannot leave the range, which bounds its error.
        let derivative = &work.columns[terms * self.times.len()..];
        let mut to_frequency = guarded_inverse(dot(simd, derivative, derivative), 1e-100);
        if self.periods.is_fixed() {
            to_frequency = zero;
        } else {
            let reach =
                TAU / 2.0 * (self.periods.shortest().recip() - self.periods.longest().recip());
            let free = self.standard_error(
                simd,
                work,
                &regression,
                [zero; MOST_TERMS],
                [one, to_frequency],
            );
            to_frequency /= (free * free / (reach * reach) + 1.0).sqrt();
        }
        let multiple = each(regression.df, t_95);
        let lever = -peak_time + centre;
        let amplitude_margin = multiple
            * self.standard_error(simd, work, &regression, by_height, [zero, to_frequency]);
        let angle_margin = multiple
            * self.standard_error(simd, work, &regression, by_angle, [lever, to_frequency]);

        for (lane, fit) in fits.iter_mut().enumerate() {
            let (period, amplitude, margin) =
                (period[lane], amplitude[lane], amplitude_margin[lane]);
            fit.rhythm = Some(Rhythm::new(
                period,
                peak_time[lane],
                amplitude,
                regression.baseline[lane],
            ));
            let inside = self.periods.shortest() < period && period < self.periods.longest();
            fit.flags
                .set(Flags::PERIOD_AT_BOUND, !inside && !self.periods.is_fixed());
            fit.amplitude_interval = margin.is_finite().then(|| Interval {
                low: (amplitude - margin).max(0.0),
                high: amplitude + margin,
            });
            let reach = angle_margin[lane] / TAU * period;
            fit.peak_time_interval =
                (margin < amplitude && reach < period / 2.0).then(|| Interval {
                    low: Rhythm::wrap(peak_time[lane] - reach, period),
                    high: Rhythm::wrap(peak_time[lane] + reach, period),
                });
        }
        regression.explained
    }
}

impl Kernel for CosineFit {
    type Work<S: Simd> = Work<S>;

    fn needs(&self) -> Needs {
        Needs {
            values: self.search.terms + 2,
            times: self.search.terms + 1,
        }
    }

    fn work<S: Simd>(&self, simd: S) -> Work<S> {
        Work {
            found: self.search.work(simd),
            noise: Projector::new(simd),
            columns: zeros(simd, (self.search.terms + 1) * self.times.len()),
            scratch: zeros(simd, self.times.len()),
            factor: zeros(simd, triangle(self.search.terms)),
        }
    }

    #[simd]
    fn score<S: Simd>(&self, batch: &Batch<S>, work: &mut Work<S>) -> Lanes<S> {
        let found = &mut work.found;
        self.search.run(batch, found);
        let scores = evidence(-found.explained / found.squares + 1.0, found.df);
        if_varying(batch, only(found.df.simd_gt(0.0), found.squares), scores)
    }

    fn describe<S: Simd>(&self, batch: &Batch<S>, work: &mut Work<S>, fits: &mut [Fit]) {
        let explained = self.add_estimates(batch, work, fits);
        let terms = self.search.terms as f64;
        for (lane, fit) in fits.iter_mut().enumerate() {
            let df = work.found.df[lane];
            let unexplained =
                (1.0 - explained[lane] / work.found.squares[lane]).clamp(f64::EPSILON, 1.0);
            fit.statistic = Some((1.0 / unexplained - 1.0) * df / terms);
            fit.p_nominal = Some(regression_p(unexplained, terms, df));
            if df < 1.0 {
                fit.status = Status::TooFewValues;
            }
        }
    }
}
