use crate::{Design, Error, Noise, PeriodRange};

/// Everything that a detector or background is planned for: the design, the periods to search,
/// and what is known of the noise.
///
/// ```
/// use rhythm_core::{Design, PeriodRange, Setup};
///
/// let setup = Setup::new(Design::even(24, 2.0)?, PeriodRange::CIRCADIAN);
/// assert_eq!(setup.periods().middle(), 24.0);
/// # Ok::<(), rhythm_core::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct Setup {
    design: Design,
    periods: PeriodRange,
    noise: Noise,
}

impl Setup {
    /// A setup with independent noise.
    pub fn new(design: Design, periods: PeriodRange) -> Self {
        Self {
            design,
            periods,
            noise: Noise::INDEPENDENT,
        }
    }

    /// Says what noise to expect. Detectors may use it for power and for intervals.
    #[must_use]
    pub fn with_noise(self, noise: Noise) -> Self {
        Self { noise, ..self }
    }

    /// The sampling design.
    pub fn design(&self) -> &Design {
        &self.design
    }

    /// The periods to search.
    pub fn periods(&self) -> PeriodRange {
        self.periods
    }

    /// The noise to expect.
    pub fn noise(&self) -> Noise {
        self.noise
    }

    /// How many cycles two rhythms would drift apart over the whole series, at most, if their
    /// periods differed by the width of the range. Well below 1, the design cannot tell the periods
    /// of the range apart.
    pub fn drift(&self) -> f64 {
        let (shortest, longest) = (self.periods.shortest(), self.periods.longest());
        (longest - shortest) / shortest * self.design.span() / shortest
    }

    /// For a [`Detector::plan`](crate::Detector::plan) to check that there are enough times.
    ///
    /// # Errors
    /// [`Error::UnsuitableDesign`] with fewer than `needed` distinct times.
    pub fn require_times(&self, method: &str, needed: usize) -> Result<(), Error> {
        match self.design.distinct_times().len() {
            found if found < needed => Err(Error::unsuitable(
                method,
                format!("it needs at least {needed} distinct times, and there are {found}"),
            )),
            _ => Ok(()),
        }
    }

    /// For the plan of a method that cannot adjust for covariates.
    ///
    /// # Errors
    /// [`Error::CovariatesUnsupported`] if the design has any.
    pub fn refuse_covariates(&self, method: &str) -> Result<(), Error> {
        match self.design.covariates() {
            [] => Ok(()),
            _ => Err(Error::CovariatesUnsupported {
                method: method.to_owned(),
            }),
        }
    }
}
