use std::{fmt, ops::RangeInclusive, str::FromStr};

use rand::{Rng, RngExt};
use rhythm_core::PeriodRange;

use crate::Error;

/// A number that is either fixed or drawn for each row from a range.
///
/// ```
/// use rhythm_sim::Spread;
///
/// assert_eq!("1:3".parse(), Ok(Spread::from(1.0..=3.0)));
/// assert_eq!("2".parse(), Ok(Spread::from(2.0)));
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Spread {
    pub(crate) low: f64,
    pub(crate) high: f64,
}

impl Spread {
    /// Halfway between the two ends.
    pub fn middle(self) -> f64 {
        self.low.midpoint(self.high)
    }

    /// The periods to search for a true period of this spread: all of it, and at least a sixth
    /// either side of its middle, as 20 to 28 is for 24.
    ///
    /// # Errors
    /// As for [`PeriodRange::new`].
    pub fn search_range(self) -> Result<PeriodRange, Error> {
        let (middle, sixth) = (self.middle(), self.middle() / 6.0);
        PeriodRange::new(self.low.min(middle - sixth), self.high.max(middle + sixth))
    }

    pub(crate) fn within(
        self,
        allowed: RangeInclusive<f64>,
        name: &'static str,
        expected: &'static str,
    ) -> Result<Self, Error> {
        for end in [self.low, self.high] {
            Error::check(name, end, allowed.contains(&end), expected)?;
        }
        let ordered = self.low <= self.high;
        Error::check(
            "the end of a range",
            self.high,
            ordered,
            "at least its start",
        )?;
        Ok(self)
    }

    pub(crate) fn draw(self, rng: &mut impl Rng) -> f64 {
        self.low + (self.high - self.low) * rng.random::<f64>()
    }

    pub(crate) fn draw_on_log_scale(self, rng: &mut impl Rng) -> f64 {
        self.low * (self.high / self.low).powf(rng.random())
    }
}

impl From<f64> for Spread {
    fn from(value: f64) -> Self {
        (value..=value).into()
    }
}

impl From<RangeInclusive<f64>> for Spread {
    fn from(range: RangeInclusive<f64>) -> Self {
        let (low, high) = range.into_inner();
        Self { low, high }
    }
}

/// Text that is not a [`Spread`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("`{0}` is neither a number such as 2 nor a range such as 1:3")]
pub struct UnreadableSpread(String);

impl FromStr for Spread {
    type Err = UnreadableSpread;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let end = |end: &str| {
            end.trim()
                .parse()
                .map_err(|_| UnreadableSpread(text.to_owned()))
        };
        let (low, high) = text.split_once(':').unwrap_or((text, text));
        Ok((end(low)?..=end(high)?).into())
    }
}

impl fmt::Display for Spread {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.low)?;
        if self.high != self.low {
            write!(f, ":{}", self.high)?;
        }
        Ok(())
    }
}
