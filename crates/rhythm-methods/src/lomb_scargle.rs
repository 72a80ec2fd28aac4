//! The Lomb-Scargle periodogram, as used by Glynn, Chen & Mushegian (2006).
//!
//! **Statistic.** The largest normalised power z among 4N frequencies, N being the number of
//! samples. The published p is 1 − (1 − e⁻ᶻ)ᴷ, with Horne & Baliunas's estimate K of the number of
//! independent frequencies. Amplitude and peak time are by least squares at the best period.
//!
//! **Assumptions.** Any times, replicates and gaps.
//!
//! **Cost.** About 35 (n + 4N) multiplications a row for two days of samples.

use rhythm_core::{
    Error, Fit, Flags, Plan, Setup,
    ndarray::linspace,
    numerics::{
        batch::{Batch, Needs},
        cosine_fit::{self, CosineFit},
        cosine_search::{CosineSearch, Found},
        kernel::{self, Kernel, evidence},
        lanes::*,
        observed::FEWEST_TIMES,
        projector::Nuisance,
        scan::Scan,
        special::any_of,
    },
};

use crate::single::planned_detector;

pub(crate) const NAME: &str = "lomb-scargle";

/// The Lomb-Scargle test. See the [module](self) for the method.
///
/// ```
/// use rhythm_core::{Detector, PeriodRange, Series};
///
/// let times = [0.0, 5.0, 7.5, 13.0, 18.0, 21.0, 27.5, 31.0, 36.0, 42.5, 47.0];
/// let values = times.map(|t: f64| (t * std::f64::consts::TAU / 22.0).sin());
/// let fit = rhythm_methods::LombScargle::new().fit(Series::new(&times, &values, PeriodRange::CIRCADIAN)?)?;
/// assert!((fit.rhythm.unwrap().period - 22.0).abs() < 0.3);
/// # Ok::<(), rhythm_core::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct LombScargle;

impl LombScargle {
    /// The test has no settings.
    pub const fn new() -> Self {
        Self
    }

    fn prepare(&self, setup: &Setup) -> Result<Box<dyn Plan>, Error> {
        setup.refuse_covariates(NAME)?;
        setup.require_times(NAME, FEWEST_TIMES)?;
        let (design, range) = (setup.design(), setup.periods());
        let periods = if range.is_fixed() {
            vec![range.middle()]
        } else {
            let frequencies = linspace(
                range.longest().recip(),
                range.shortest().recip(),
                4 * design.samples(),
            );
            frequencies.map(f64::recip).collect()
        };
        let kernel = LombScargleKernel {
            search: CosineSearch::over(Scan::new(design, periods, 1)?, Nuisance::none(design)),
            cosine: CosineFit::at_known_periods(setup)?,
            samples: design.samples() as f64,
        };
        Ok(kernel::plan(design, kernel))
    }
}

planned_detector!(LombScargle[Scan]);

fn p_value(power: f64, n: f64) -> f64 {
    let independent = (-6.362 + 1.193 * n + 0.00098 * n * n).trunc().max(1.0);
    any_of((-power).exp(), independent)
}

struct LombScargleKernel {
    search: CosineSearch,
    cosine: CosineFit,
    samples: f64,
}

struct Work<S: Simd> {
    found: Found<S>,
    winner: Lanes<S>,
    cosine: cosine_fit::Work<S>,
}

impl Kernel for LombScargleKernel {
    type Work<S: Simd> = Work<S>;

    fn needs(&self) -> Needs {
        self.cosine.needs()
    }

    fn work<S: Simd>(&self, simd: S) -> Work<S> {
        Work {
            found: self.search.work(simd),
            winner: splat(simd, 0.0),
            cosine: self.cosine.work(simd),
        }
    }

    #[simd]
    fn score<S: Simd>(&self, batch: &Batch<S>, work: &mut Work<S>) -> Lanes<S> {
        self.search.profile(batch, &mut work.found);
        (work.found.explained, work.winner) = largest(batch.simd, &work.found.profile);
        evidence(
            -work.found.explained / batch.squares + 1.0,
            batch.count - 3.0,
        )
    }

    fn describe<S: Simd>(&self, batch: &Batch<S>, work: &mut Work<S>, fits: &mut [Fit]) {
        let periods = self.search.periods();
        let best = each(work.winner, |index| periods[index as usize]);
        self.cosine.estimate_at(batch, &mut work.cosine, best, fits);
        for (lane, fit) in fits.iter_mut().enumerate() {
            let n = batch.count[lane];
            let power = work.found.explained[lane] * (n - 1.0) / (2.0 * batch.squares[lane]);
            fit.statistic = Some(power);
            fit.p_nominal = Some(p_value(power, n));
            let at_end = [0, periods.len() - 1].contains(&(work.winner[lane] as usize));
            fit.flags
                .set(Flags::PERIOD_AT_BOUND, at_end && periods.len() > 1);
        }
    }

    fn smallest_p_nominal(&self) -> f64 {
        p_value((self.samples - 1.0) / 2.0, self.samples)
    }
}
