use std::{f64::consts::TAU, fmt, sync::Arc};

/// What a detector found in one row.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Fit {
    /// [`Status::Ok`], or why there are no estimates.
    pub status: Status,
    /// The number of values used.
    pub n: usize,
    /// The method's own statistic, as its paper defines it.
    pub statistic: Option<f64>,
    /// The published method's p-value. It is not calibrated.
    pub p_nominal: Option<f64>,
    /// The estimates.
    pub rhythm: Option<Rhythm>,
    /// A 95% interval for the amplitude.
    pub amplitude_interval: Option<Interval>,
    /// A 95% interval for the peak time, absent when the data do not bound it. It is circular:
    /// `low > high` means that it runs through the end of the cycle.
    pub peak_time_interval: Option<Interval>,
    /// The name of the winning model, for methods that choose one.
    pub model: Option<Arc<str>>,
    /// What to know before relying on the estimates.
    pub flags: Flags,
    /// What calibration compares with the background; larger is more rhythmic. It is −∞ for a row
    /// that was tested and shows no rhythm in the range, and NaN for one that was not tested.
    ///
    /// Formats such as JSON store `-inf`, `inf` and `NaN` as those strings. A fit that was stored
    /// without a score opens with NaN.
    // Last, so that a fit stored as a list without it still opens.
    #[cfg_attr(
        feature = "serde",
        serde(with = "crate::any_float", default = "not_stored")
    )]
    pub score: f64,
}

#[cfg(feature = "serde")]
fn not_stored() -> f64 {
    f64::NAN
}

impl Fit {
    /// A row of `n` values that was tested, with `score` as its statistic and no estimates yet.
    /// A score of −∞ gives [`Status::NoPeak`], and NaN gives [`Status::NoScore`].
    #[inline]
    pub fn new(n: usize, score: f64) -> Self {
        let status = match score {
            f64::NEG_INFINITY => Status::NoPeak,
            _ if score.is_nan() => Status::NoScore,
            _ => Status::Ok,
        };
        Self {
            score,
            statistic: score.is_finite().then_some(score),
            ..Self::untested(n, status)
        }
    }

    /// A row of `n` values that could not be tested.
    #[inline]
    pub fn untested(n: usize, status: Status) -> Self {
        Self {
            status,
            n,
            score: f64::NAN,
            statistic: None,
            p_nominal: None,
            rhythm: None,
            amplitude_interval: None,
            peak_time_interval: None,
            model: None,
            flags: Flags::empty(),
        }
    }

    /// Whether the row gets a p-value and counts towards the false discovery rate.
    pub fn is_tested(&self) -> bool {
        matches!(self.status, Status::Ok | Status::NoPeak)
    }

    /// Multiplies whatever is in the unit of the values.
    #[inline(always)]
    pub fn rescale(&mut self, factor: f64) {
        if let Some(rhythm) = &mut self.rhythm {
            rhythm.amplitude *= factor;
            rhythm.baseline *= factor;
        }
        if let Some(interval) = &mut self.amplitude_interval {
            interval.low *= factor;
            interval.high *= factor;
        }
    }
}

impl Default for Fit {
    fn default() -> Self {
        Self::untested(0, Status::TooFewValues)
    }
}

/// A rhythm's estimates, in the one convention that every method uses:
///
/// `value(t) = baseline + amplitude · cos(2π (t − peak_time) / period)`
///
/// ```
/// let rhythm = rhythm_types::Rhythm::new(24.0, -2.0, 3.0, 10.0);
/// assert_eq!(rhythm.peak_time, 22.0);
/// assert_eq!(rhythm.value_at(22.0), 13.0);
/// assert_eq!(format!("{rhythm:.0}"), "period 24, peak at 22, amplitude 3, baseline 10");
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Rhythm {
    /// In the unit of the times.
    pub period: f64,
    /// The first peak at or after time 0, so in [0, period).
    pub peak_time: f64,
    /// Half of peak to trough.
    pub amplitude: f64,
    /// The level about which the series swings.
    pub baseline: f64,
}

impl Rhythm {
    /// Takes the time of any peak, and wraps it into [0, period).
    #[inline]
    pub fn new(period: f64, peak_time: f64, amplitude: f64, baseline: f64) -> Self {
        Self {
            period,
            peak_time: Self::wrap(peak_time, period),
            amplitude,
            baseline,
        }
    }

    /// `time` modulo `period`. A time within rounding of a whole cycle gives 0, so that it does not
    /// print as the period.
    #[inline]
    pub fn wrap(time: f64, period: f64) -> f64 {
        let wrapped = time - period * (time / period).floor();
        if wrapped <= 0.0 || wrapped >= period * (1.0 - 1e-7) {
            0.0
        } else {
            wrapped
        }
    }

    /// The fitted value at `time`.
    pub fn value_at(&self, time: f64) -> f64 {
        self.baseline + self.amplitude * (TAU * (time - self.peak_time) / self.period).cos()
    }
}

/// Prints the four estimates, to two decimals unless another precision is given.
impl fmt::Display for Rhythm {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let digits = f.precision().unwrap_or(2);
        let Self {
            period,
            peak_time,
            amplitude,
            baseline,
        } = self;
        write!(
            f,
            "period {period:.digits$}, peak at {peak_time:.digits$}, amplitude {amplitude:.digits$}, baseline {baseline:.digits$}"
        )
    }
}

/// The two ends of a confidence interval.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Interval {
    /// Where it starts.
    pub low: f64,
    /// Where it ends.
    pub high: f64,
}

impl Interval {
    /// Whether `value` is inside. With `low > high` the interval is circular.
    pub fn contains(&self, value: f64) -> bool {
        if self.low <= self.high {
            self.low <= value && value <= self.high
        } else {
            self.low <= value || value <= self.high
        }
    }
}

impl fmt::Display for Interval {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let digits = f.precision().unwrap_or(2);
        write!(f, "{:.digits$} to {:.digits$}", self.low, self.high)
    }
}

/// Whether a row has a fit, and if not, why.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "snake_case"))]
#[non_exhaustive]
pub enum Status {
    /// Tested, with estimates.
    Ok,
    /// Tested, but no period in the range stands out. Its p is 1.
    NoPeak,
    /// Nothing varies, beyond rounding and what the method removes first (a line, covariates).
    Constant,
    /// Too few values or distinct times for the method.
    TooFewValues,
    /// The row holds an infinite value, or its estimates would overflow.
    NotFinite,
    /// The detector returned NaN.
    NoScore,
}

impl Status {
    /// The name in result tables, such as `too_few_values`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Ok => "ok",
            Self::NoPeak => "no_peak",
            Self::Constant => "constant",
            Self::TooFewValues => "too_few_values",
            Self::NotFinite => "not_finite",
            Self::NoScore => "no_score",
        }
    }
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

bitflags::bitflags! {
    /// Remarks on a fit. They print as a comma list in lower case.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    #[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
    pub struct Flags: u16 {
        /// The period is an end of the range searched; the true one may lie beyond.
        const PERIOD_AT_BOUND = 1;
        /// The strongest period is outside the range asked for, so p is 1.
        const OUTSIDE_RANGE = 1 << 1;
        /// Replicates were averaged first.
        const AVERAGED = 1 << 2;
        /// Gaps or uneven times were filled by linear interpolation.
        const INTERPOLATED = 1 << 3;
        /// Uneven times were rounded to a grid.
        const TIMES_ROUNDED = 1 << 4;
        /// No spectral peak lay in the range, so its middle was used.
        const DEFAULT_PERIOD = 1 << 5;
        /// The row failed one of the method's optional filters.
        const FILTERED = 1 << 6;
    }
}

impl fmt::Display for Flags {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, (name, _)) in self.iter_names().enumerate() {
            if index > 0 {
                f.write_str(",")?;
            }
            name.chars()
                .try_for_each(|c| fmt::Write::write_char(f, c.to_ascii_lowercase()))?;
        }
        Ok(())
    }
}
