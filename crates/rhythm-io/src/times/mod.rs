//! Times in column names, cells and lists.

mod calendar;
mod candidate;
pub(crate) mod conditions;
mod days;
mod header;
mod list;
mod rounding;
mod token;

use std::fmt;

pub use calendar::DateOrder;
pub(crate) use calendar::is_date;
pub use days::Restarts;
pub(crate) use header::{Reading, read_counters, read_header, read_names};
pub use list::parse_times;
pub(crate) use rounding::unround;

use crate::{Error, Problem, names};

/// What the user has said about the times.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Settings {
    pub(crate) dates: Option<DateOrder>,
    pub(crate) restarts: Option<Restarts>,
}

/// Times as a file gives them.
#[derive(Clone, Debug)]
pub(crate) struct Times {
    pub(crate) values: Vec<f64>,
    pub(crate) unit: Option<TimeUnit>,
    pub(crate) form: Form,
    /// Lines for the summary.
    pub(crate) notes: Vec<String>,
}

/// How all the times are written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Form {
    Number,
    /// `8:30`, which may also be minutes and seconds.
    ShortClock,
    /// `8:30:00` or `8pm`.
    Clock,
    Date,
}

impl Times {
    pub(crate) fn plain(values: Vec<f64>) -> Self {
        Self {
            values,
            unit: None,
            form: Form::Number,
            notes: Vec::new(),
        }
    }

    /// Keeps the unit that all share, and turns a mixture into hours. `texts` are as written.
    fn in_one_unit<'a>(
        times: &[(f64, Option<TimeUnit>)],
        mut texts: impl Iterator<Item = &'a str> + Clone,
    ) -> Self {
        let mut units = times.iter().filter_map(|&(_, unit)| unit);
        let first = units.next();
        let is_shared = units.all(|unit| Some(unit) == first);
        let value = |&(time, unit): &(f64, Option<TimeUnit>)| match unit {
            Some(unit) if !is_shared => time * 24.0 / unit.per_day(),
            _ => time,
        };
        let has_half =
            |text: &str| text.to_lowercase().ends_with("am") || text.to_lowercase().ends_with("pm");
        let form = if texts
            .clone()
            .all(|text| text.matches(':').count() == 1 && !has_half(text))
        {
            Form::ShortClock
        } else if texts.all(|text| text.contains(':') || has_half(text)) {
            Form::Clock
        } else {
            Form::Number
        };
        Self {
            unit: if is_shared {
                first
            } else {
                Some(TimeUnit::Hours)
            },
            form,
            ..Self::plain(times.iter().map(value).collect())
        }
    }

    /// Takes the unit from a name such as `Time (min)` or `Time (mm:ss)`.
    pub(crate) fn labelled(mut self, name: &str) -> Self {
        let named = TimeUnit::from_column(name);
        if self.form == Form::ShortClock && named == Some(TimeUnit::Minutes) {
            (self.unit, self.form) = (named, Form::Number);
        }
        self.unit = self.unit.or(named);
        self
    }
}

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
        let words = names::words(name);
        let has = |word: &str| words.iter().any(|own| own == word);
        if has("mm") && has("ss") && !has("hh") && !has("h") {
            return Some(Self::Minutes);
        }
        // A `time of day` is not in days.
        let mut units = words.iter().filter(|word| !(has("of") && *word == "day"));
        units.find_map(|word| Self::from_word(word))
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
    let reading = read_names(names)?;
    let mut times = vec![None; names.len()];
    for (&index, &time) in reading.indices.iter().zip(&reading.times.values) {
        times[index] = Some(time);
    }
    Ok(times)
}

/// The times in a column of cells such as `4`, `0,5`, `ZT4`, `30 min` or dates, or the first cell
/// that is in the way.
pub(crate) fn read_cells(
    cells: &[&str],
    dates: Option<DateOrder>,
) -> Result<Times, (usize, Problem)> {
    if cells.first().is_some_and(|cell| is_date(cell)) {
        return calendar::read(cells, dates);
    }
    let read = |(at, cell): (usize, &&str)| {
        token::whole_cell(cell).ok_or_else(|| (at, Problem::NotATime(names::excerpt(cell))))
    };
    let times: Vec<_> = cells
        .iter()
        .enumerate()
        .map(read)
        .collect::<Result<_, _>>()?;
    Ok(Times::in_one_unit(&times, cells.iter().copied()))
}

/// Each value once, ascending.
pub(crate) fn distinct(values: impl IntoIterator<Item = f64>) -> Vec<f64> {
    let mut values: Vec<f64> = values.into_iter().collect();
    values.sort_by(f64::total_cmp);
    values.dedup();
    values
}
