//! Empirical JTK_CYCLE with asymmetry, or eJTK (Hutchison et al. 2015).
//!
//! **Statistic.** The largest |τ|, Kendall's tau-b, between the series and 66 lopsided cosines: one
//! for each peak and trough among 12 phases. The published p is the share of 1,000 series of
//! independent noise that reach it, or 66 times its [`raw_p`] if that is smaller. The fit's model
//! names the time from peak to trough, as in `fall_8`.
//!
//! **Assumptions.** One period, which is the middle of the range. Any times and replicates.
//!
//! **Departures.** The original takes no gaps: we compare such a row with the same noise, by its
//! z. The noise has a fixed seed. Amplitude and baseline are those of the least-squares cosine.
//! More than 100 distinct times are rounded to 1/48 of the period.
//!
//! **Cost.** One comparison for each pair of samples (one sort beyond 160 samples), and 66
//! multiplications for each pair of times.

mod null;
mod templates;

use std::sync::OnceLock;

use rhythm_core::{
    Design, Detector, Error, Fit, Flags, Plan, Rhythm, Series, Setup,
    numerics::{
        batch::{Batch, Needs},
        cosine_fit::{self, CosineFit},
        kernel::{self, Kernel},
        lanes::*,
    },
    score_by_plan,
};

use crate::pair_counts::{pairs, tie_correction};
pub use null::raw_p;
use null::{EmpiricalNull, bonferroni_p, tau_precision};
use templates::{Correlations, TEMPLATES, Templates};

pub(crate) const NAME: &str = "ejtk";

/// The original's number of noise series.
const NULL_SERIES: usize = 1_000;

/// The weight of the mean τ² beside the largest in the score. The largest has few values in a short
/// series, and this is enough to order the rows that share one.
const TIE_BREAK: f64 = 0.01;

/// eJTK. See the [module](self) for the method.
///
/// ```
/// use rhythm_core::{Detector, PeriodRange, Series};
///
/// let times: Vec<f64> = (0..12).map(|i| 2.0 * f64::from(i)).collect();
/// let values = [1.0, 5.5, 9.0, 8.5, 8.0, 7.0, 6.0, 5.0, 4.0, 3.0, 2.0, 1.5];
/// let fit = rhythm_methods::Ejtk::new().fit(Series::new(&times, &values, PeriodRange::CIRCADIAN)?)?;
/// assert_eq!(fit.rhythm.unwrap().peak_time, 4.0);
/// assert_eq!(fit.model.as_deref(), Some("fall_20"));
/// # Ok::<(), rhythm_core::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Ejtk {
    null_series: Option<usize>,
}

impl Ejtk {
    /// The published method.
    pub fn new() -> Self {
        Self::default()
    }

    /// Estimates the published p from this many series of noise, and not from 1,000. Calibrated
    /// p-values do not depend on it.
    ///
    /// # Errors
    /// Unless `count` is from 1 to 10,000,000.
    pub fn null_series(self, count: usize) -> Result<Self, Error> {
        let (name, valid) = ("the number of series", (1..=10_000_000).contains(&count));
        Error::check(name, count as f64, valid, "from 1 to 10,000,000")?;
        Ok(Self {
            null_series: Some(count).filter(|&count| count != NULL_SERIES),
        })
    }
}

impl Detector for Ejtk {
    fn name(&self) -> &str {
        NAME
    }

    fn settings(&self) -> Option<String> {
        Some(format!("null_series={}", self.null_series?))
    }

    fn score(&self, series: Series<'_>) -> f64 {
        score_by_plan(self, series)
    }

    fn plan(&self, setup: &Setup) -> Result<Box<dyn Plan + '_>, Error> {
        setup.refuse_covariates(NAME)?;
        setup.require_times(NAME, Needs::LEAST.times)?;
        let (design, period) = (setup.design(), setup.periods().middle());
        let kernel = EjtkKernel {
            templates: Templates::new(NAME, design, period)?,
            in_time_order: Design::new(design.in_time_order(design.times()))?,
            period,
            null_series: self.null_series.unwrap_or(NULL_SERIES),
            null: OnceLock::new(),
            cosine: CosineFit::at_known_periods(setup)?,
        };
        Ok(kernel::plan(design, kernel))
    }
}

struct EjtkKernel {
    templates: Templates,
    in_time_order: Design,
    period: f64,
    null_series: usize,
    /// Drawn for the first fit, as scoring never needs it.
    null: OnceLock<EmpiricalNull>,
    cosine: CosineFit,
}

struct Work<S: Simd> {
    correlations: Correlations<S>,
    cosine: cosine_fit::Work<S>,
}

impl Kernel for EjtkKernel {
    type Work<S: Simd> = Work<S>;

    fn needs(&self) -> Needs {
        Needs::LEAST
    }

    fn work<S: Simd>(&self, simd: S) -> Work<S> {
        Work {
            correlations: Correlations::new(simd),
            cosine: self.cosine.work(simd),
        }
    }

    /// Half the square of the standardised τ, allowing for ties.
    #[simd]
    fn score<S: Simd>(&self, batch: &Batch<S>, work: &mut Work<S>) -> Lanes<S> {
        let (simd, found) = (batch.simd, &mut work.correlations);
        self.templates.correlate(simd, batch, found);
        let mean_square = dot(simd, &found.taus, &found.taus) / TEMPLATES as f64;
        let square = mean_square.mul_add(TIE_BREAK, found.largest * found.largest);
        let untied_share = found.untied / pairs(batch.count);
        square * each(batch.count, tau_precision) * untied_share / tie_correction(untied_share)
            * 0.5
    }

    fn describe<S: Simd>(&self, batch: &Batch<S>, work: &mut Work<S>, fits: &mut [Fit]) {
        let (simd, design) = (batch.simd, &self.in_time_order);
        let draw = || EmpiricalNull::new(simd, design, &self.templates, self.null_series);
        let null = self.null.get_or_init(draw);
        (self.cosine).estimate_at(batch, &mut work.cosine, splat(simd, self.period), fits);
        for (lane, fit) in fits.iter_mut().enumerate() {
            let (tau, values) = (work.correlations.largest[lane], batch.count[lane] as usize);
            fit.statistic = Some(tau);
            fit.p_nominal = Some(null.p(tau, values).min(bonferroni_p(tau, values)));
            let best = self.templates.best(batch, &work.correlations, lane);
            if let Some(rhythm) = &mut fit.rhythm {
                rhythm.peak_time = Rhythm::wrap(best.peak_time, self.period);
            }
            fit.model = Some(best.name.clone());
            (fit.flags).set(Flags::TIMES_ROUNDED, self.templates.rounds_times);
        }
    }

    fn smallest_p_nominal(&self) -> f64 {
        bonferroni_p(1.0, self.in_time_order.samples()).min(1.0 / (self.null_series + 1) as f64)
    }
}
