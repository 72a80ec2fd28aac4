use ndarray::{ArrayView1, ArrayView2, Axis};

use crate::{Design, Error, PeriodRange, Setup};

/// One time course, as a detector or background sees
/// it.
///
/// A series that the rhythm crates hand to your code is in time order, has no gaps, is not
/// constant, and has values at three or more distinct times.
///
/// ```
/// use rhythm_types::{PeriodRange, Series};
///
/// let series = Series::new(&[0.0, 8.0, 16.0], &[1.0, 2.0, 6.0], PeriodRange::CIRCADIAN)?;
/// assert_eq!(series.mean(), 3.0);
/// # Ok::<(), rhythm_types::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Series<'a> {
    times: &'a [f64],
    values: &'a [f64],
    periods: PeriodRange,
}

impl<'a> Series<'a> {
    /// Pairs times with values, as they are. `Detector::fit` takes any order
    /// and NaN for a gap, but [`Series::mean`] and a detector's own `score` need not.
    ///
    /// # Errors
    /// If their lengths differ.
    pub fn new(times: &'a [f64], values: &'a [f64], periods: PeriodRange) -> Result<Self, Error> {
        Error::check_length("values, one for each time", times.len(), values.len())?;
        Ok(Self {
            times,
            values,
            periods,
        })
    }

    /// The time of each value. Replicates repeat a time.
    pub fn times(self) -> &'a [f64] {
        self.times
    }

    /// The values, in their own unit.
    pub fn values(self) -> &'a [f64] {
        self.values
    }

    /// The periods asked for.
    pub fn periods(self) -> PeriodRange {
        self.periods
    }

    /// Each time with its value.
    pub fn points(self) -> impl Iterator<Item = (f64, f64)> + 'a {
        self.times.iter().copied().zip(self.values.iter().copied())
    }

    /// The mean of the values.
    pub fn mean(self) -> f64 {
        self.values.iter().sum::<f64>() / self.values.len() as f64
    }

    /// The standard deviation of the values, with divisor n − 1.
    pub fn sd(self) -> f64 {
        let mean = self.mean();
        let squares: f64 = self.values.iter().map(|v| (v - mean).powi(2)).sum();
        (squares / (self.values.len() as f64 - 1.0)).sqrt()
    }

    /// The values as a table of one row.
    pub fn as_row(self) -> ArrayView2<'a, f64> {
        ArrayView1::from(self.values).insert_axis(Axis(0))
    }

    /// The setup of a table that holds only this series.
    ///
    /// # Errors
    /// As for [`Design::new`].
    pub fn setup(self) -> Result<Setup, Error> {
        Ok(Setup::new(Design::new(self.times)?, self.periods))
    }
}
