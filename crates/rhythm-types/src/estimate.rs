use std::fmt;

use crate::{Interval, Rhythm};

/// A value and its 95% interval.
///
/// ```
/// let peak_time = rhythm_types::Estimate::on_clock(23.5, 1.0, 24.0);
/// assert_eq!(format!("{peak_time:.1}"), "23.5 (22.5 to 0.5)");
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Estimate {
    /// The best guess.
    pub value: f64,
    /// Absent if the data do not bound the value.
    pub interval: Option<Interval>,
}

impl Estimate {
    /// From the value and the interval's low and high ends, which are dropped unless finite.
    pub fn new([value, low, high]: [f64; 3]) -> Self {
        let interval = (low.is_finite() && high.is_finite()).then_some(Interval { low, high });
        Self { value, interval }
    }

    /// `value`, give or take `reach`.
    pub fn around(value: f64, reach: f64) -> Self {
        Self::new([value, value - reach, value + reach])
    }

    /// The same on a clock that turns in `period`. An interval that meets itself bounds nothing.
    pub fn on_clock(value: f64, reach: f64, period: f64) -> Self {
        let wrap = |time| Rhythm::wrap(time, period);
        let interval = Interval {
            low: wrap(value - reach),
            high: wrap(value + reach),
        };
        Self {
            value: wrap(value),
            interval: (2.0 * reach < period).then_some(interval),
        }
    }
}

/// Prints as `24.31 (23.90 to 24.72)`, to two decimals unless another precision is given.
impl fmt::Display for Estimate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let digits = f.precision().unwrap_or(2);
        write!(f, "{:.digits$}", self.value)?;
        self.interval
            .iter()
            .try_for_each(|interval| write!(f, " ({interval:.digits$})"))
    }
}
