//! The entries and headings of tables.

use std::fmt;

use maud::{Markup, html};
use serde_json::Value;

use crate::{count, number::significant, rounded};

/// One entry of a table. It converts from text, a count or a float; NaN and `None` show as `NA`.
#[derive(Clone, Debug, PartialEq)]
pub struct Cell(Content);

#[derive(Clone, Debug, PartialEq)]
enum Content {
    Text(String),
    Count(usize),
    Number(f64),
}

/// Significant digits of a float.
const DIGITS: usize = 3;

impl Cell {
    /// A positive number that is rounded down, so that a q just below a threshold still looks it.
    ///
    /// ```
    /// assert_eq!(rhythm_report::Cell::rounded_down(0.04999).to_string(), "0.0499");
    /// assert_eq!(rhythm_report::Cell::rounded_down(0.09999).to_string(), "0.0999");
    /// ```
    pub fn rounded_down(value: f64) -> Self {
        let nearest = significant(value, DIGITS);
        match nearest > value && value > 0.0 {
            true => nearest - 10_f64.powf(value.log10().floor() + 1.0 - DIGITS as f64),
            false => nearest,
        }
        .into()
    }

    pub(super) fn is_number(&self) -> bool {
        !matches!(self.0, Content::Text(_))
    }

    pub(super) fn into_json(self) -> Value {
        match self.0 {
            Content::Text(text) => text.into(),
            Content::Count(count) => count.into(),
            Content::Number(value) => significant(value, DIGITS).into(),
        }
    }
}

impl fmt::Display for Cell {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            Content::Text(text) => f.write_str(text),
            Content::Count(number) => f.write_str(&count(*number)),
            Content::Number(value) => f.write_str(&rounded(*value, DIGITS)),
        }
    }
}

impl From<&str> for Cell {
    fn from(text: &str) -> Self {
        text.to_owned().into()
    }
}

impl From<String> for Cell {
    fn from(text: String) -> Self {
        Self(Content::Text(text))
    }
}

impl From<usize> for Cell {
    fn from(count: usize) -> Self {
        Self(Content::Count(count))
    }
}

impl From<f64> for Cell {
    fn from(value: f64) -> Self {
        Self(Content::Number(value))
    }
}

impl From<Option<f64>> for Cell {
    fn from(value: Option<f64>) -> Self {
        value.unwrap_or(f64::NAN).into()
    }
}

/// Column names, aligned like the cells of the `first` row.
pub(super) fn header(
    columns: &[impl AsRef<str>],
    first: Option<&Vec<Cell>>,
    sortable: bool,
) -> Markup {
    let is_number = |column: usize| {
        first
            .and_then(|row| row.get(column))
            .is_some_and(Cell::is_number)
    };
    html! {
        thead { tr { @for (column, name) in columns.iter().map(AsRef::as_ref).enumerate() {
            th.number[is_number(column)] scope="col" {
                @if sortable { button type="button" { (name) } } @else { (name) }
            }
        } } }
    }
}

/// With no `<` in it, no text can end the script element that holds it.
pub(super) fn embedded(json: Value) -> String {
    json.to_string().replace('<', "\\u003c")
}
