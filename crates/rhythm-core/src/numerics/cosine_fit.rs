//! Least-squares estimates of a rhythm: the cosinor, which other methods borrow.

use super::{
    batch::{Batch, Needs},
    cholesky::{self, triangle},
    cosine_search::{CosineSearch, Found},
    curve::{extremes, terms_at},
    kernel::{Kernel, evidence, if_varying},
    lanes::*,
    projector::{Nuisance, Projector},
    special::regression_p,
};
use crate::{Error, Fit, Flags, Noise, PeriodRange, Rhythm, Setup, Status};

/// The most harmonics that a curve may have.
pub const MOST_HARMONICS: usize = 8;
pub(super) const MOST_TERMS: usize = 2 * MOST_HARMONICS;

/// A cosine or sine whose sum of squares is below this, per value, is not seen by the design.
pub const PIVOT_FLOOR: f64 = 1e-9;

/// A search for the period, then a regression at that period.
#[derive(Clone, Debug)]
pub struct CosineFit {
    pub(super) search: CosineSearch,
    pub(super) noise: Nuisance,
    pub(super) independent: bool,
    pub(super) periods: PeriodRange,
    /// The times in order, counted from the scan's centre.
    pub(super) times: Vec<f64>,
}

/// Room for a [`CosineFit`].
pub struct Work<S: Simd> {
    pub(super) found: Found<S>,
    pub(super) noise: Projector<S>,
    /// Each term at the samples, and room for one column more.
    pub(super) columns: Vec<Lanes<S>>,
    pub(super) scratch: Vec<Lanes<S>>,
    pub(super) factor: Vec<Lanes<S>>,
}

pub(super) type Terms<S> = [Lanes<S>; MOST_TERMS];

/// The fitted curve.
pub struct Curve<S: Simd> {
    pub(super) coefficients: Terms<S>,
    /// How much each coefficient adds to the amplitude.
    pub(super) to_amplitude: Terms<S>,
    /// The angle of the peak, in turns.
    pub(super) peak: Lanes<S>,
    /// The share of the sum of squares that is left.
    pub unexplained: Lanes<S>,
    /// The residual degrees of freedom, at a known period.
    pub df: Lanes<S>,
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
            independent: [setup.noise(), removed] == [Noise::INDEPENDENT; 2],
            periods: setup.periods(),
            times: design
                .order()
                .iter()
                .map(|&i| design.times()[i] - centre)
                .collect(),
        })
    }

    /// A plain cosine, for [`CosineFit::estimate_at`].
    ///
    /// # Errors
    /// As for [`CosineSearch::new`].
    pub fn at_known_periods(setup: &Setup) -> Result<Self, Error> {
        let fixed = Setup::new(
            setup.design().clone(),
            PeriodRange::fixed(setup.periods().middle())?,
        );
        Self::new(&fixed, 1, Noise::INDEPENDENT)
    }

    /// Searches, and adds estimates, intervals and flags to `fits`.
    pub fn estimate<S: Simd>(&self, batch: &Batch<S>, work: &mut Work<S>, fits: &mut [Fit]) {
        self.search.run(batch, &mut work.found);
        let curve = self.regress(batch, work, fits);
        self.add_intervals(batch, work, &curve, fits);
    }

    /// Adds the estimates at each row's `period` to `fits`.
    pub fn estimate_at<S: Simd>(
        &self,
        batch: &Batch<S>,
        work: &mut Work<S>,
        period: Lanes<S>,
        fits: &mut [Fit],
    ) -> Curve<S> {
        self.search.profile(batch, &mut work.found);
        work.found.period = period;
        self.regress(batch, work, fits)
    }

    #[simd]
    fn regress<S: Simd>(&self, batch: &Batch<S>, work: &mut Work<S>, fits: &mut [Fit]) -> Curve<S> {
        let (simd, terms, samples) = (batch.simd, self.search.terms, self.times.len());
        let found = &work.found;
        let columns = &mut work.columns[..terms * samples];
        let frequency = found.period.recip();
        let mut at = [splat(simd, 0.0); MOST_TERMS];
        for (sample, (&time, &mask)) in self.times.iter().zip(&batch.mask).enumerate() {
            terms_at(frequency * time, &mut at[..terms]);
            for term in 0..terms {
                columns[term * samples + sample] = at[term] * mask;
            }
        }
        let mut coefficients = at;
        for (term, column) in columns.chunks_exact(samples).enumerate() {
            coefficients[term] = dot(simd, column, &found.weights);
            at[term] = dot(simd, column, &batch.mask) / batch.count;
            found
                .projector
                .weigh(simd, &self.search.nuisance, column, &mut work.scratch);
            for (other, column) in columns.chunks_exact(samples).take(term + 1).enumerate() {
                work.factor[triangle(term) + other] = dot(simd, column, &work.scratch);
            }
        }
        cholesky::factor(terms, &mut work.factor, batch.count * PIVOT_FLOOR);
        let explained = cholesky::solve(&work.factor, &mut coefficients[..terms]);
        let baseline = -dot(simd, &coefficients[..terms], &at);

        let [peak, trough] = extremes(simd, &coefficients[..terms]);
        let mut to_amplitude = at;
        terms_at(peak, &mut to_amplitude[..terms]);
        terms_at(trough, &mut at[..terms]);
        for term in 0..terms {
            to_amplitude[term] = (to_amplitude[term] - at[term]) * 0.5;
        }
        let amplitude = dot(simd, &to_amplitude[..terms], &coefficients);
        let peak_time = peak.mul_add(found.period, self.search.scan.centre());
        for (lane, fit) in fits.iter_mut().enumerate() {
            let period = found.period[lane];
            fit.rhythm = Some(Rhythm::new(
                period,
                peak_time[lane],
                amplitude[lane],
                baseline[lane],
            ));
            let inside = self.periods.shortest() < period && period < self.periods.longest();
            fit.flags
                .set(Flags::PERIOD_AT_BOUND, !inside && !self.periods.is_fixed());
        }
        Curve {
            coefficients,
            to_amplitude,
            peak,
            unexplained: (-explained / found.squares + 1.0).max(f64::EPSILON),
            df: found.df,
        }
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
        let curve = self.regress(batch, work, fits);
        self.add_intervals(batch, work, &curve, fits);
        let terms = self.search.terms as f64;
        for (lane, fit) in fits.iter_mut().enumerate() {
            let (unexplained, df) = (curve.unexplained[lane], curve.df[lane]);
            fit.statistic = Some((1.0 / unexplained - 1.0) * df / terms);
            fit.p_nominal = Some(regression_p(unexplained, terms, df));
            if df < 1.0 {
                fit.status = Status::TooFewValues;
            }
        }
    }
}
