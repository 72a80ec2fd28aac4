//! Runs detectors against a background.

mod notes;
mod progress;
mod splitting;
mod stratum;
mod tail;
mod tally;
mod verdict;

use std::{fmt, sync::Arc};

use progress::Meter;
use rhythm_core::{
    Background, DEFAULT_SEED, Detector, Error, Findings, Fit, Noise, Observer, Plan, Sampler,
    Setup, Stage, ndarray::ArrayView2, numerics::blocks::map_rows,
};
use verdict::published;

use crate::{Adaptive, Fdr};

/// Runs detectors on a table, and judges their scores against a background.
///
/// Background series are scored in blocks and dropped, and all detectors share them. Results depend
/// on the seed, but not on the number of threads or on which other detectors run.
///
/// ```
/// use rhythm_core::{Design, Detector, PeriodRange, Series, Setup, ndarray::array};
/// use rhythm_null::{Calibration, Permutation};
///
/// /// Whether the first half of the samples is the higher one.
/// struct DayOverNight;
///
/// impl Detector for DayOverNight {
///     fn name(&self) -> &str {
///         "day-over-night"
///     }
///
///     fn score(&self, series: Series<'_>) -> f64 {
///         let day = series.points().filter(|(time, _)| *time < 12.0);
///         day.map(|(_, value)| (value - series.mean()) / series.sd()).sum()
///     }
/// }
///
/// let setup = Setup::new(Design::even(6, 4.0)?, PeriodRange::CIRCADIAN);
/// let table = array![[7.0, 9.0, 8.0, 2.0, 1.0, 3.0]];
/// let run = Calibration::new().background(Permutation).run(&[&DayOverNight], &setup, table.view())?;
/// // One of the 20 ways to choose three of six.
/// assert!((run.findings[0].p()[0] - 0.05).abs() < 0.01);
/// # Ok::<(), rhythm_core::Error>(())
/// ```
#[derive(Clone)]
pub struct Calibration {
    background: Option<Arc<dyn Background>>,
    fdr: Fdr,
    draws: Option<usize>,
    seed: u64,
    observer: Option<Arc<dyn Observer>>,
}

/// The results of a [`Calibration`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Calibrated {
    /// One for each detector, in the order given.
    pub findings: Vec<Findings>,
    /// The background's name, and what it found and did.
    pub background: Option<String>,
    /// The background itself.
    pub model: Option<Arc<dyn Background>>,
    /// The noise that the detectors were told to expect.
    pub noise: Noise,
    /// The number of background series that every detector scored, not counting those for its far
    /// tail.
    pub draws: usize,
}

impl Default for Calibration {
    fn default() -> Self {
        Self::published().background(Adaptive)
    }
}

impl fmt::Debug for Calibration {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Calibration")
            .field("background", &self.background)
            .field("fdr", &self.fdr)
            .field("draws", &self.draws)
            .field("seed", &self.seed)
            .finish_non_exhaustive()
    }
}

impl Calibration {
    /// The most draws a row that can be asked for.
    pub const MAX_DRAWS: usize = 10_000_000;

    /// The most draws in all, over the rows of a table.
    pub const MAX_TOTAL_DRAWS: usize = 4_000_000_000;

    /// The [`Adaptive`] background, with Benjamini-Hochberg q-values.
    pub fn new() -> Self {
        Self::default()
    }

    /// No background: p is each method's published p, which is not calibrated.
    pub fn published() -> Self {
        Self {
            background: None,
            fdr: Fdr::default(),
            draws: None,
            seed: DEFAULT_SEED,
            observer: None,
        }
    }

    /// Uses this background.
    #[must_use]
    pub fn background(self, background: impl Background + 'static) -> Self {
        self.boxed_background(Box::new(background))
    }

    /// Uses a background that was chosen at run time.
    #[must_use]
    pub fn boxed_background(mut self, background: Box<dyn Background>) -> Self {
        self.background = Some(background.into());
        self
    }

    /// Makes q-values this way.
    #[must_use]
    pub fn fdr(self, fdr: Fdr) -> Self {
        Self { fdr, ..self }
    }

    /// Draws this many background series for each row, or more where a stratum would have under
    /// 2,048. By default there are enough for a p of 0.05 to be within about 2%.
    ///
    /// # Errors
    /// Unless it is from 1 to [`Calibration::MAX_DRAWS`].
    pub fn draws(mut self, per_row: usize) -> Result<Self, Error> {
        Error::check("the number of draws", 0.0, per_row > 0, "at least 1")?;
        Error::check_limit("draws a row", per_row, Self::MAX_DRAWS)?;
        self.draws = Some(per_row);
        Ok(self)
    }

    /// Seeds the draws.
    #[must_use]
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Reports progress to `observer`, which may cancel the run.
    #[must_use]
    pub fn observer(mut self, observer: impl Observer + 'static) -> Self {
        self.observer = Some(Arc::new(observer));
        self
    }

    /// Fits and tests every row of `table` with every detector.
    ///
    /// # Errors
    /// If the table does not have one column a sample, the period is out of the times' reach,
    /// a detector or the background cannot use the setup, a background is needed and there is
    /// none, there are too many draws, or the observer cancels.
    pub fn run(
        &self,
        detectors: &[&dyn Detector],
        setup: &Setup,
        table: ArrayView2<'_, f64>,
    ) -> Result<Calibrated, Error> {
        setup.design().check_columns(table)?;
        setup.periods().within_reach_of(setup.design())?;
        let asked = self.draws.unwrap_or(0).saturating_mul(table.nrows());
        Error::check_limit("draws in all", asked, Self::MAX_TOTAL_DRAWS)?;
        if self.background.is_none() && self.fdr == Fdr::Empirical {
            return Err(Error::EmpiricalFdrNeedsBackground);
        }
        let sampler = self
            .background
            .as_ref()
            .map(|background| background.plan(setup, table.view()))
            .transpose()?;
        let noise = sampler
            .as_ref()
            .and_then(|sampler| sampler.noise())
            .unwrap_or(setup.noise());
        let setup = setup.clone().with_noise(noise);
        let plans: Vec<_> = detectors
            .iter()
            .map(|detector| detector.plan(&setup))
            .collect::<Result<_, _>>()?;

        let meter = self.meter(Stage::Fitting, plans.len() * table.nrows());
        let fit = |plan: &dyn Plan| {
            map_rows(table, |rows, fits| {
                plan.fit_block(rows, fits);
                meter.advance(rows.nrows())
            })
        };
        let fits: Vec<Vec<Fit>> = plans
            .iter()
            .map(|plan| fit(&**plan))
            .collect::<Result<_, _>>()?;

        let (verdicts, draws) = match &sampler {
            Some(sampler) => self.judge(&**sampler, &plans, &fits, table.nrows())?,
            None => {
                let each = detectors.iter().zip(&plans).zip(&fits);
                let verdicts =
                    each.map(|((detector, plan), fits)| published(detector.name(), &**plan, fits));
                (verdicts.collect::<Result<_, _>>()?, 0)
            }
        };
        let mut findings = Vec::new();
        for (((detector, plan), fits), verdict) in
            detectors.iter().zip(&plans).zip(fits).zip(verdicts)
        {
            let scale = sampler
                .as_ref()
                .and_then(|_| notes::on_invariance(*detector, &**plan, table));
            let found = Findings::new(detector.name(), fits, verdict.p, verdict.q)?;
            let notes = [
                scale,
                rhythm_core::Note::on_smallest_p(verdict.floor, found.tested()),
                notes::on_design(&setup),
            ];
            findings.push(found.with_notes(notes.into_iter().flatten()));
        }
        let summary =
            |(background, sampler): (&Arc<dyn Background>, Box<dyn Sampler + '_>)| match sampler
                .summary()
            {
                Some(summary) => format!("{}: {summary}", background.name()),
                None => background.name().to_owned(),
            };
        Ok(Calibrated {
            findings,
            background: self.background.as_ref().zip(sampler).map(summary),
            model: self.background.clone(),
            noise,
            draws,
        })
    }

    fn meter(&self, stage: Stage, total: usize) -> Meter<'_> {
        Meter::new(self.observer.as_deref(), stage, total)
    }
}
