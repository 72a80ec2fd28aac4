//! Least-squares estimates of a rhythm: the cosinor, which other methods borrow.

mod intervals;
mod pull;

use crate::{
    batch::{Batch, Needs},
    cholesky::{self, PIVOT_FLOOR, triangle},
    cosine_search::{CosineSearch, Found},
    curve::{MOST_TERMS, add_harmonics, extremes, terms_at},
    kernel::{Kernel, evidence, if_varying, prior_squares},
    lanes::*,
    projector::{Nuisance, Projector},
    special::regression_p,
};
use rhythm_types::{CommonPeriod, Error, Fit, Flags, Noise, PeriodRange, Rhythm, Setup, Status};

pub use crate::curve::MOST_HARMONICS;
pub use pull::resolution;

/// A search for the period, then a regression at that period.
///
/// It is a [`Kernel`] itself. Another kernel keeps a [`Work`] from [`Kernel::work`], and calls
/// [`CosineFit::estimate`] or [`CosineFit::estimate_at`] in its `describe`.
///
/// ```
/// use rhythm_numerics::{cosine_fit::CosineFit, kernel};
/// use rhythm_types::{Design, Noise, PeriodRange, Setup};
///
/// let setup = Setup::new(Design::even(6, 4.0)?, PeriodRange::fixed(24.0)?);
/// let plan = kernel::plan(setup.design(), CosineFit::new(&setup, 1, Noise::INDEPENDENT)?);
/// let fits = plan.fit(ndarray::array![[6.0, 7.0, 6.0, 4.0, 3.0, 4.0]].view())?;
/// assert_eq!(format!("{:.0}", fits[0].rhythm.unwrap()), "period 24, peak at 4, amplitude 2, baseline 5");
/// # Ok::<(), rhythm_types::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct CosineFit {
    search: CosineSearch,
    noise: Nuisance,
    independent: bool,
    periods: PeriodRange,
    /// The times in order, counted from the scan's centre.
    times: Vec<f64>,
    /// The median gap between times.
    step: f64,
    prior_df: f64,
    /// The table's period, with the number of its cycles that the design covers.
    common: Option<(CommonPeriod, f64)>,
}

/// Room for a [`CosineFit`].
pub struct Work<S: Simd> {
    found: Found<S>,
    noise: Projector<S>,
    /// How far each row's period is its own: 0 if it is fixed or the table's, 1 if it is free.
    own_period: Lanes<S>,
    /// The period of the fields below.
    period: Lanes<S>,
    /// Each term at the samples.
    columns: Vec<Lanes<S>>,
    means: Vec<Lanes<S>>,
    /// The columns' residuals, and room for one more.
    residuals: Vec<Lanes<S>>,
    scratch: Vec<Lanes<S>>,
    factor: Vec<Lanes<S>>,
}

/// The fitted curve, with room for `ROOM` terms.
struct Curve<S: Simd, const ROOM: usize> {
    coefficients: [Lanes<S>; ROOM],
    /// How much each coefficient adds to the amplitude.
    to_amplitude: [Lanes<S>; ROOM],
    /// The angle of the peak, in turns.
    peak: Lanes<S>,
    residual: Residual<S>,
}

/// What a curve leaves.
#[derive(Clone, Copy)]
pub struct Residual<S: Simd> {
    /// The share of the sum of squares that is left.
    pub unexplained: Lanes<S>,
    /// The residual degrees of freedom, at a known period.
    pub df: Lanes<S>,
}

impl<S: Simd> Residual<S> {
    /// The F-test of a curve of this many terms.
    #[inline(always)]
    pub fn p(&self, terms: f64) -> Lanes<S> {
        if terms == 2.0 {
            return exp(ln(self.unexplained.min(1.0)) * self.df * 0.5);
        }
        Lanes::from_fn(self.df.simd, |lane| {
            regression_p(self.unexplained[lane], terms, self.df[lane])
        })
    }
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
            step: design.step(),
            prior_df: setup.prior_df(),
            common: (setup.common_period())
                .filter(|_| !setup.periods().is_fixed())
                .map(|common| (common, design.cycles(common.period))),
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
        self.conclude(batch, work, fits);
    }

    /// Adds estimates and intervals at the periods found.
    fn conclude<S: Simd>(
        &self,
        batch: &Batch<S>,
        work: &mut Work<S>,
        fits: &mut [Fit],
    ) -> Residual<S> {
        if let Some((common, cycles)) = self.common {
            work.own_period = pull::towards(
                batch.simd,
                common,
                cycles,
                self.periods,
                &self.search,
                &mut work.found,
            );
        }
        match self.search.terms {
            2 => self.add_intervals(batch, &self.regress::<S, 2>(batch, work, fits), work, fits),
            _ => self.add_intervals(
                batch,
                &self.regress::<S, MOST_TERMS>(batch, work, fits),
                work,
                fits,
            ),
        }
    }

    /// The number of terms. For a plain cosine it is a constant, which unrolls the small loops.
    #[inline(always)]
    fn terms<const ROOM: usize>(&self) -> usize {
        if ROOM == 2 { 2 } else { self.search.terms }
    }

    /// Adds a plain cosine's estimates at each row's `period` to `fits`.
    pub fn estimate_at<S: Simd>(
        &self,
        batch: &Batch<S>,
        work: &mut Work<S>,
        period: Lanes<S>,
        fits: &mut [Fit],
    ) -> Residual<S> {
        self.search.profile(batch, &mut work.found);
        work.found.period = period;
        self.regress::<S, 2>(batch, work, fits).residual
    }

    /// Makes the regression's columns and normal equations at each row's period.
    #[simd]
    fn tabulate<S: Simd, const ROOM: usize>(&self, batch: &Batch<S>, work: &mut Work<S>) {
        let (simd, terms, samples) = (batch.simd, self.terms::<ROOM>(), self.times.len());
        let frequency = work.period.recip();
        let (step_cos, step_sin) = cos_sin(frequency * self.step);
        let (mut cos, mut sin, mut before) = (step_cos, step_sin, f64::NAN);
        let (cosines, sines) = work.columns.split_at_mut(samples);
        let waves = cosines.iter_mut().zip(sines).zip(&batch.mask);
        for (sample, (wave, &time)) in waves.zip(&self.times).enumerate() {
            // Turning the last angle is cheaper, but errors would add up without fresh starts.
            if sample % 16 != 0 && (time - before - self.step).abs() <= 1e-13 * self.step {
                (cos, sin) = (
                    cos.mul_sub(step_cos, sin * step_sin),
                    sin.mul_add(step_cos, cos * step_sin),
                );
            } else if time != before {
                (cos, sin) = cos_sin(frequency * time);
            }
            let ((cosine, sine), &mask) = wave;
            (*cosine, *sine, before) = (cos * mask, sin * mask, time);
        }
        add_harmonics(&mut work.columns, samples);

        work.residuals[..terms * samples].copy_from_slice(&work.columns);
        for term in 0..terms {
            let (earlier, rest) = work.residuals.split_at_mut(term * samples);
            let column = &mut rest[..samples];
            work.means[term] = dot(simd, column, &batch.mask) / batch.count;
            if self.search.nuisance.is_at_most_the_mean() {
                add_multiple(column, -work.means[term], &batch.mask);
            } else {
                work.found
                    .projector
                    .residuals(simd, &self.search.nuisance, column);
            }
            for (other, earlier) in earlier.chunks_exact(samples).chain([&*column]).enumerate() {
                work.factor[triangle(term) + other] = dot(simd, earlier, column);
            }
        }
        cholesky::factor(terms, &mut work.factor, batch.count * PIVOT_FLOOR);
    }

    #[simd]
    fn regress<S: Simd, const ROOM: usize>(
        &self,
        batch: &Batch<S>,
        work: &mut Work<S>,
        fits: &mut [Fit],
    ) -> Curve<S, ROOM> {
        let (simd, terms, samples) = (batch.simd, self.terms::<ROOM>(), self.times.len());
        if batch.new_mask || !work.period.simd_eq(work.found.period).all_true() {
            work.period = work.found.period;
            self.tabulate::<S, ROOM>(batch, work);
        }
        let (found, mut at) = (&work.found, [splat(simd, 0.0); ROOM]);
        let mut coefficients = at;
        for (sum, column) in coefficients
            .iter_mut()
            .zip(work.columns.chunks_exact(samples))
        {
            *sum = dot(simd, column, &found.weights);
        }
        let explained = cholesky::solve(&work.factor, &mut coefficients[..terms]);
        let baseline = -dot(simd, &coefficients[..terms], &work.means);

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
            residual: Residual {
                unexplained: (-explained / found.squares + 1.0).max(f64::EPSILON),
                df: found.df,
            },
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
            own_period: splat(simd, f64::from(!self.periods.is_fixed())),
            period: splat(simd, f64::NAN),
            columns: zeros(simd, self.search.terms * self.times.len()),
            means: zeros(simd, self.search.terms),
            residuals: zeros(simd, (self.search.terms + 1) * self.times.len()),
            scratch: zeros(simd, self.times.len()),
            factor: zeros(simd, triangle(self.search.terms)),
        }
    }

    #[simd]
    fn score<S: Simd>(&self, batch: &Batch<S>, work: &mut Work<S>) -> Lanes<S> {
        let found = &mut work.found;
        self.search.run(batch, found);
        let squares = found.squares + prior_squares(batch, self.prior_df);
        let scores = evidence(-found.explained / squares + 1.0, found.df + self.prior_df);
        if_varying(batch, only(found.df.simd_gt(0.0), found.squares), scores)
    }

    #[simd]
    fn describe<S: Simd>(&self, batch: &Batch<S>, work: &mut Work<S>, fits: &mut [Fit]) {
        let left = self.conclude(batch, work, fits);
        let terms = self.search.terms as f64;
        let (ratio, p) = (
            (left.unexplained.recip() - 1.0) * left.df / terms,
            left.p(terms),
        );
        for (lane, fit) in fits.iter_mut().enumerate() {
            (fit.statistic, fit.p_nominal) = (Some(ratio[lane]), Some(p[lane]));
            if left.df[lane] < 1.0 {
                fit.status = Status::TooFewValues;
            }
        }
    }
}
