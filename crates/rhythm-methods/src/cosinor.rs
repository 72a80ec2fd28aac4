//! The cosinor (Halberg, Tong & Johnson 1967): a cosine, and optionally its harmonics, fitted by
//! least squares.
//!
//! **Statistic.** The regression's F ratio at the best period of the range. The published p is its
//! F-test, which makes no allowance for the search.
//!
//! **Assumptions.** Any times, replicates, gaps and covariates. With harmonics, the peak time and
//! amplitude are those of the whole fitted curve.
//!
//! **Cost.** About 35 n multiplications a row for two days of even samples; twice that if uneven.

use rhythm_core::{
    Error, Noise, Plan, Setup,
    numerics::{
        cosine_fit::{CosineFit, MOST_HARMONICS},
        kernel,
    },
};

use crate::single::planned_detector;

pub(crate) const NAME: &str = "cosinor";

/// The cosinor. See the [module](self) for the method.
///
/// ```
/// use rhythm_core::{Detector, PeriodRange, Series};
///
/// let times = [0.0, 3.5, 8.0, 11.0, 17.0, 19.5, 23.0];
/// let values = [2.1, 3.7, 3.6, 2.4, 0.1, 0.3, 1.4];
/// let fit = rhythm_methods::Cosinor::new().fit(Series::new(&times, &values, PeriodRange::fixed(24.0)?)?)?;
/// assert!(fit.peak_time_interval.unwrap().contains(6.0));
/// # Ok::<(), rhythm_core::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cosinor {
    harmonics: usize,
}

impl Default for Cosinor {
    fn default() -> Self {
        Self { harmonics: 1 }
    }
}

impl Cosinor {
    /// A plain cosine.
    pub fn new() -> Self {
        Self::default()
    }

    /// Fits this many harmonics together, the cosine itself being the first.
    ///
    /// # Errors
    /// Unless `harmonics` is from 1 to 8.
    pub fn harmonics(self, harmonics: usize) -> Result<Self, Error> {
        let valid = (1..=MOST_HARMONICS).contains(&harmonics);
        Error::check(
            "the number of harmonics",
            harmonics as f64,
            valid,
            "from 1 to 8",
        )?;
        Ok(Self { harmonics })
    }

    fn changed_settings(&self) -> Option<String> {
        (*self != Self::new()).then(|| format!("harmonics={}", self.harmonics))
    }

    fn prepare(&self, setup: &Setup) -> Result<Box<dyn Plan>, Error> {
        setup.require_times(NAME, 2 * self.harmonics + 1)?;
        let fit = CosineFit::new(setup, self.harmonics, Noise::INDEPENDENT)?;
        Ok(kernel::plan(setup.design(), fit))
    }
}

planned_detector!(Cosinor[Scan], uses_noise; Cosinor::changed_settings);
