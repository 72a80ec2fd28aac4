use std::collections::HashSet;

use anyhow::Result;
use rhythm::io::{Frame, parse_times};

use crate::failure::usage;

/// What an option is given.
#[derive(Clone)]
pub enum Value {
    /// Yes or no.
    Flag(bool),
    /// A number, or NaN for a gap in a list.
    Number(f64),
    /// A word or a path, as it would be typed.
    Text(String),
    /// Several values. Two for an option that takes one are its range.
    List(Vec<Value>),
    /// Columns with one entry a sample, and their names.
    Columns(Vec<(String, Vec<Value>)>),
    /// A table, in place of a file.
    Frame(Frame),
    /// A detector with this name, whose scores [`Event::Score`](crate::Event::Score) asks for.
    Function(String),
}

impl Value {
    /// As it would be typed for the option `name`.
    pub(super) fn word(&self, name: &str) -> Result<String> {
        match self {
            Self::Flag(flag) => Ok(flag.to_string()),
            Self::Number(number) => Ok(number.to_string()),
            Self::Text(text) => Ok(text.clone()),
            Self::List(ends) if ends.len() == 2 => {
                Ok(ends[0].word(name)? + ":" + &ends[1].word(name)?)
            }
            _ => Err(usage(format_args!(
                "`{name}` cannot take this kind of value"
            ))),
        }
    }

    /// Whether it is a word that `--times` cannot read, such as a date or the name of a column.
    pub(super) fn is_no_time(&self) -> bool {
        matches!(self, Self::Text(text) if !text.contains(',') && parse_times(text).is_err())
    }

    /// Names of columns are words that all differ, which the groups or subjects of samples never do.
    pub(super) fn are_names(values: &[Self]) -> bool {
        let mut seen = HashSet::new();
        values
            .iter()
            .all(|value| matches!(value, Self::Text(text) if seen.insert(text)))
    }
}
