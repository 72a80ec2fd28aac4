//! Times in column names, cells and lists.

mod candidate;
pub(crate) mod conditions;
mod header;
mod list;
mod rounding;
mod token;

use std::fmt;

pub(crate) use header::{Reading, read_names};
pub use list::parse_times;
pub(crate) use rounding::unround;

use crate::{Error, Problem, names};

/// The unit that a file gives for its times.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "the names say it all")]
pub enum TimeUnit {
    Seconds,
    Minutes,
    Hours,
    Days,
}

impl TimeUnit {
    pub(crate) fn from_word(word: &str) -> Option<Self> {
        Some(match word {
            "s" | "sec" | "secs" | "second" | "seconds" => Self::Seconds,
            "m" | "min" | "mins" | "minute" | "minutes" => Self::Minutes,
            "h" | "hr" | "hrs" | "hour" | "hours" | "hpi" | "hpf" => Self::Hours,
            "d" | "day" | "days" | "dpi" | "dpf" => Self::Days,
            _ => return None,
        })
    }

    /// The unit in a column name such as `Time (min)`.
    pub(crate) fn from_column(name: &str) -> Option<Self> {
        names::words(name).iter().find_map(|w| Self::from_word(w))
    }

    /// A unit that stands apart from the number in a sample's name, as in `5 (min)`. Days there
    /// date the sample, and single letters could be anything.
    fn spelt_in(name: &str) -> Option<Self> {
        let words = names::words(name).into_iter().filter(|word| word.len() > 1);
        words
            .filter_map(|word| Self::from_word(&word))
            .find(|&unit| unit != Self::Days)
    }

    /// How many of this unit make a day.
    pub fn per_day(self) -> f64 {
        match self {
            Self::Seconds => 86_400.0,
            Self::Minutes => 1440.0,
            Self::Hours => 24.0,
            Self::Days => 1.0,
        }
    }
}

impl fmt::Display for TimeUnit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Seconds => "seconds",
            Self::Minutes => "minutes",
            Self::Hours => "hours",
            Self::Days => "days",
        })
    }
}

/// The time in each of a header's names, or `None` for a name without one.
///
/// Names are judged together: `T1`, `T2`, `T3` only count the samples, while `T0`, `T4`, `T8` are
/// times.
///
/// ```
/// let times = rhythm_io::times_from_names(&["length", "HFD_ZT8_2", "HFD_ZT12_1"])?;
/// assert_eq!(times, [None, Some(8.0), Some(12.0)]);
/// assert!(rhythm_io::times_from_names(&["sample_7", "sample_8"]).is_err());
/// # Ok::<(), rhythm_io::Error>(())
/// ```
///
/// # Errors
/// If the names hold no times, or hold numbers that may or may not be times.
pub fn times_from_names(names: &[&str]) -> Result<Vec<Option<f64>>, Error> {
    let reading = read_names(names).map_err(Problem::NoTimes)?;
    let mut times = vec![None; names.len()];
    for (&index, &time) in reading.indices.iter().zip(&reading.times) {
        times[index] = Some(time);
    }
    Ok(times)
}

/// The times in a column of cells such as `4`, `0,5`, `ZT4` or `30 min`, or the first cell that
/// holds none.
pub(crate) fn read_cells(cells: &[&str]) -> Result<(Vec<f64>, Option<TimeUnit>), usize> {
    let read = |(index, cell): (usize, &&str)| token::whole_cell(cell).ok_or(index);
    let times = cells.iter().enumerate().map(read);
    Ok(in_one_unit(&times.collect::<Result<Vec<_>, _>>()?))
}

/// Keeps the unit that all share, and turns a mixture into hours.
fn in_one_unit(times: &[(f64, Option<TimeUnit>)]) -> (Vec<f64>, Option<TimeUnit>) {
    let mut units = times.iter().filter_map(|&(_, unit)| unit);
    let first = units.next();
    if units.all(|unit| Some(unit) == first) {
        return (times.iter().map(|&(time, _)| time).collect(), first);
    }
    let hours = |&(time, unit): &(f64, Option<TimeUnit>)| {
        unit.map_or(time, |unit| time * 24.0 / unit.per_day())
    };
    (times.iter().map(hours).collect(), Some(TimeUnit::Hours))
}

/// Each value once, ascending.
pub(crate) fn distinct(values: impl IntoIterator<Item = f64>) -> Vec<f64> {
    let mut values: Vec<f64> = values.into_iter().collect();
    values.sort_by(f64::total_cmp);
    values.dedup();
    values
}
