use std::{fmt, str::FromStr};

use crate::{Design, Error};

/// The periods to search, in the unit of the sample times.
///
/// ```
/// use rhythm_types::PeriodRange;
///
/// let periods: PeriodRange = "20:28".parse()?;
/// assert_eq!(periods, PeriodRange::CIRCADIAN);
/// assert_eq!(periods.middle(), 24.0);
/// assert!(PeriodRange::new(28.0, 20.0).is_err());
/// # Ok::<(), rhythm_types::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct PeriodRange {
    shortest: f64,
    longest: f64,
}

impl PeriodRange {
    /// 20 to 28 hours.
    pub const CIRCADIAN: Self = Self {
        shortest: 20.0,
        longest: 28.0,
    };

    /// All periods from `shortest` to `longest`, both included.
    ///
    /// # Errors
    /// If a period is not between 1e-12 and 1e12, or the two are in the wrong order.
    pub fn new(shortest: f64, longest: f64) -> Result<Self, Error> {
        for period in [shortest, longest] {
            let valid = (1e-12..=1e12).contains(&period);
            Error::check("a period", period, valid, "between 1e-12 and 1e12")?;
        }
        let ordered = longest >= shortest;
        Error::check(
            "the longest period",
            longest,
            ordered,
            "at least the shortest",
        )?;
        Ok(Self { shortest, longest })
    }

    /// One known period.
    ///
    /// # Errors
    /// As for [`PeriodRange::new`].
    pub fn fixed(period: f64) -> Result<Self, Error> {
        Self::new(period, period)
    }

    /// [`PeriodRange::CIRCADIAN`], if the times can be the hours of a circadian study: a median
    /// step of at most 6 and a span of at least 16.
    ///
    /// # Errors
    /// [`Error::PeriodNeeded`] for any other times.
    pub fn default_for(design: &Design) -> Result<Self, Error> {
        let (step, span) = (design.step(), design.span());
        if step <= 6.0 && span >= 16.0 {
            Ok(Self::CIRCADIAN)
        } else {
            Err(Error::PeriodNeeded { step, span })
        }
    }

    /// As [`PeriodRange::default_for`], for times whose unit is not known. Minutes are the likelier
    /// unit where they run past 720, or past 60 in steps such as 5 that do not divide a day.
    ///
    /// # Errors
    /// [`Error::PeriodNeeded`] for such times too.
    pub fn default_without_unit(design: &Design) -> Result<Self, Error> {
        let (step, span) = (design.step(), design.span());
        let per_day = 24.0 / step;
        let is_odd = step > 2.0 && (per_day - per_day.round()).abs() > 0.1;
        if span > 720.0 || span > 60.0 && is_odd {
            return Err(Error::PeriodNeeded { step, span });
        }
        Self::default_for(design)
    }

    /// Passes the range on, unless it looks as if it were in another unit than the times.
    ///
    /// # Errors
    /// [`Error::PeriodOutOfReach`] if the series is under a quarter of the shortest period, or even
    /// its closest times are more than one and a half of the longest apart.
    pub fn within_reach_of(self, design: &Design) -> Result<Self, Error> {
        let (times, step, span) = (design.distinct_times(), design.step(), design.span());
        let too_coarse = times
            .windows(2)
            .all(|two| two[1] - two[0] > 1.5 * self.longest);
        // Too few times are the methods' to report.
        if times.len() > 2 && (too_coarse || span + step < self.shortest / 4.0) {
            return Err(Error::PeriodOutOfReach {
                periods: self,
                step,
                span,
            });
        }
        Ok(self)
    }

    /// The lower end.
    pub fn shortest(self) -> f64 {
        self.shortest
    }

    /// The upper end.
    pub fn longest(self) -> f64 {
        self.longest
    }

    /// The period that fixed-period methods use.
    pub fn middle(self) -> f64 {
        self.shortest.midpoint(self.longest)
    }

    /// Whether the range is a single period.
    pub fn is_fixed(self) -> bool {
        self.shortest == self.longest
    }

    /// Whether `period` lies in the range, allowing for rounding.
    pub fn contains(self, period: f64) -> bool {
        (self.shortest * (1.0 - 1e-9)..=self.longest * (1.0 + 1e-9)).contains(&period)
    }

    /// `count` periods spaced evenly from end to end; only the middle if `count` is 1 or the
    /// range is fixed.
    pub fn spaced(self, count: usize) -> Vec<f64> {
        if self.is_fixed() || count < 2 {
            return vec![self.middle()];
        }
        ndarray::linspace(self.shortest, self.longest, count).collect()
    }
}

impl FromStr for PeriodRange {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let (shortest, longest) = text.split_once(':').unwrap_or((text, text));
        match (shortest.trim().parse(), longest.trim().parse()) {
            (Ok(shortest), Ok(longest)) => Self::new(shortest, longest),
            _ => Err(Error::UnreadablePeriod(text.to_owned())),
        }
    }
}

impl fmt::Display for PeriodRange {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.is_fixed() {
            write!(f, "{}", self.shortest)
        } else {
            write!(f, "{}:{}", self.shortest, self.longest)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn refuses_what_is_not_a_range() {
        for text in ["0", "-1", "NaN", "inf", "28:20", "20:NaN", "20-28", ""] {
            assert!(text.parse::<PeriodRange>().is_err(), "{text}");
        }
    }

    #[test]
    fn the_default_needs_circadian_times() {
        let default = |count, step| PeriodRange::default_for(&Design::even(count, step).unwrap());
        assert_eq!(default(4, 6.0), Ok(PeriodRange::CIRCADIAN));
        assert!(default(17, 10.0).is_err());
        assert!(default(12, 1.0).is_err());
    }

    #[test]
    fn bare_times_that_look_like_minutes_get_no_default() {
        let is_hours = |count, step| {
            PeriodRange::default_without_unit(&Design::even(count, step).unwrap()).is_ok()
        };
        assert!(!is_hours(50, 5.0) && !is_hours(1440, 1.0));
        assert!(
            is_hours(10, 5.0) && is_hours(80, 2.0) && is_hours(25, 4.02) && is_hours(200, 0.83)
        );
    }
}
