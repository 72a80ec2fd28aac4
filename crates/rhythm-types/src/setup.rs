use crate::{Design, Error, Noise, PeriodRange};

/// Everything that a detector or background is planned for: the design, the periods to search,
/// and what is known of the noise.
///
/// ```
/// use rhythm_types::{Design, PeriodRange, Setup};
///
/// let setup = Setup::new(Design::even(24, 2.0)?, PeriodRange::CIRCADIAN);
/// assert_eq!(setup.periods().middle(), 24.0);
/// # Ok::<(), rhythm_types::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct Setup {
    design: Design,
    periods: PeriodRange,
    noise: Noise,
    prior_df: f64,
    common_period: Option<CommonPeriod>,
}

/// The period that a table's rhythms have in common.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct CommonPeriod {
    /// The period, which lies in the range searched.
    pub period: f64,
    /// The share of the rhythms that have it. The others may have any period of the range.
    pub share: f64,
}

impl Setup {
    /// A setup with independent noise.
    pub fn new(design: Design, periods: PeriodRange) -> Self {
        Self {
            design,
            periods,
            noise: Noise::INDEPENDENT,
            prior_df: 0.0,
            common_period: None,
        }
    }

    /// Says what noise to expect. Detectors may use it for power and for intervals.
    #[must_use]
    pub fn with_noise(self, noise: Noise) -> Self {
        Self { noise, ..self }
    }

    /// Says that the rows come in units in which their noise is expected to have the variance 1,
    /// and that this expectation is worth `prior_df` degrees of freedom (Smyth 2004).
    ///
    /// # Errors
    /// Unless 0 ≤ `prior_df` ≤ 1e6.
    pub fn with_prior_df(self, prior_df: f64) -> Result<Self, Error> {
        let (name, valid) = (
            "the prior degrees of freedom",
            (0.0..=1e6).contains(&prior_df),
        );
        let prior_df = Error::check(name, prior_df, valid, "between 0 and 1e6")?;
        Ok(Self { prior_df, ..self })
    }

    /// Says that a `share` of the rhythms have one `period`. Estimates are then pulled towards it.
    ///
    /// # Errors
    /// Unless the period is in the range, and the share from 0 to 1.
    pub fn with_common_period(self, period: f64, share: f64) -> Result<Self, Error> {
        Error::check(
            "the common period",
            period,
            self.periods.contains(period),
            "in the range",
        )?;
        Error::check(
            "its share",
            share,
            (0.0..=1.0).contains(&share),
            "between 0 and 1",
        )?;
        let common_period = Some(CommonPeriod { period, share });
        Ok(Self {
            common_period,
            ..self
        })
    }

    /// The same setup for other samples, or with other covariates.
    #[must_use]
    pub fn with_design(self, design: Design) -> Self {
        Self { design, ..self }
    }

    /// See [`Setup::with_prior_df`]. It is 0 if nothing is known of the rows' variances.
    pub fn prior_df(&self) -> f64 {
        self.prior_df
    }

    /// See [`Setup::with_common_period`].
    pub fn common_period(&self) -> Option<CommonPeriod> {
        self.common_period
    }

    /// The common period if one is known, and otherwise the middle of the range.
    pub fn likeliest_period(&self) -> f64 {
        self.common_period
            .map_or(self.periods.middle(), |common| common.period)
    }

    /// The variance of the trend that estimates may lose. A few times in one cycle cannot tell a line
    /// from a rhythm that rises slowly and falls quickly, so there it is 0.
    pub fn removable_trend(&self) -> f64 {
        let repeats = self.design.span() >= self.likeliest_period();
        let told_apart = repeats || self.design.distinct_times().len() >= 8;
        if told_apart { self.noise.trend() } else { 0.0 }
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

    /// For a `Detector::plan` to check that there are enough times.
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

    /// For the plan of a method that cannot adjust for covariates or subjects. Calibration then
    /// removes their effects for it.
    ///
    /// # Errors
    /// [`Error::CovariatesUnsupported`] if the design has any.
    pub fn refuse_covariates(&self, method: &str) -> Result<(), Error> {
        match self.design.has_effects() {
            false => Ok(()),
            true => Err(Error::CovariatesUnsupported {
                method: method.to_owned(),
            }),
        }
    }
}
