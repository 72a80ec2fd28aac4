//! Runs detectors against a background.

mod floor;
mod method;
mod notes;
mod run;
mod splitting;
mod stratum;
mod tail;
mod tally;
mod verdict;

use std::{fmt, sync::Arc};

use rhythm_core::{
    Background, DEFAULT_SEED, Error, Findings, Meter, Noise, Observer, RowPrior, SharedNoise,
    Stage, ndarray::Array2,
};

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
    min_amplitude: f64,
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
    /// The noise that the rows shared, if the background took it out.
    pub shared: Option<SharedNoise>,
    /// The values that the detectors saw, if the background changed them. Technical replicates all
    /// hold their mean.
    pub adjusted: Option<Arc<Array2<f64>>>,
    /// Each row's level and weight, if the background learnt them.
    pub rows: Vec<RowPrior>,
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

    /// The [`Adaptive`] background, with [weighted](Fdr::Weighted) q-values.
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
            min_amplitude: 0.0,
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

    /// Tests for a rhythm whose cosine has more than this amplitude, on the scale of the table.
    ///
    /// # Errors
    /// Unless it is finite and not negative.
    pub fn min_amplitude(self, amplitude: f64) -> Result<Self, Error> {
        let valid = amplitude >= 0.0 && amplitude.is_finite();
        let min_amplitude = Error::check("the least amplitude", amplitude, valid, "at least 0")?;
        Ok(Self {
            min_amplitude,
            ..self
        })
    }

    /// Whether p is each method's published p.
    pub fn is_published(&self) -> bool {
        self.background.is_none()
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

    /// The observer, for steps before calibration to report to as well.
    pub fn observed_by(&self) -> Option<&dyn Observer> {
        self.observer.as_deref()
    }

    fn meter(&self, stage: Stage, total: usize) -> Meter<'_> {
        Meter::new(self.observer.as_deref(), stage, total)
    }
}
