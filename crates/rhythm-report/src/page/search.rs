//! The searchable table. Its rows travel as JSON and only a page of them is ever laid out, so it
//! opens at once however many there are.

use std::fmt;

use maud::{Markup, PreEscaped, html};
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
    pub(super) fn is_number(&self) -> bool {
        !matches!(self.0, Content::Text(_))
    }

    fn into_json(self) -> Value {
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

/// The table, with as many of `rows` as fit in `room` bytes.
pub(super) fn table(
    columns: &[impl AsRef<str>],
    rows: impl ExactSizeIterator<Item = Vec<Cell>>,
    room: usize,
) -> Markup {
    /// Bytes for the controls and the note.
    const FRAME: usize = 2_000;

    let total = rows.len();
    let mut rows = rows.peekable();
    let header = header(columns, rows.peek(), true);
    let room = room.saturating_sub(FRAME + header.0.len());
    let (mut json, mut kept) = (String::new(), 0);
    for row in rows {
        // With no `<` in it, no text can end the script element that holds it.
        let row = Value::from_iter(row.into_iter().map(Cell::into_json));
        let row = row.to_string().replace('<', "\\u003c");
        if json.len() + row.len() >= room {
            break;
        }
        json.push_str(if kept == 0 { "" } else { "," });
        json.push_str(&row);
        kept += 1;
    }
    html! {
        .searchable {
            @if kept < total {
                p.note {
                    "To keep this file small, the table holds the first " (count(kept)) " of "
                    (count(total)) " rows. The result table has them all."
                }
            }
            .controls {
                input type="search" aria-label="Search the table"
                    placeholder="Search; separate several ids with commas";
                output aria-live="polite" {}
                button.previous type="button" { "Previous" }
                button.next type="button" { "Next" }
            }
            noscript { "This table needs JavaScript." }
            .wide { table { (header) tbody {} } }
            script type="application/json" { "[" (PreEscaped(json)) "]" }
        }
    }
}
