use crate::Error;

/// One value of a result table.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Cell<'a> {
    /// Text, which stays text whatever it looks like.
    Text(&'a str),
    /// A number, written with 10 significant digits.
    Number(f64),
    /// No value. `None` and NaN convert to this.
    Missing,
    /// A whole number.
    Count(usize),
    /// No value, in a column of text.
    MissingText,
}

impl<'a> Cell<'a> {
    /// Text that may be absent. A [`Column`](crate::Column) of these is text even if all are.
    pub fn text(text: Option<&'a str>) -> Self {
        text.map_or(Self::MissingText, Self::Text)
    }
}

impl<'a> From<&'a str> for Cell<'a> {
    fn from(text: &'a str) -> Self {
        Self::Text(text)
    }
}

impl<'a> From<&'a String> for Cell<'a> {
    fn from(text: &'a String) -> Self {
        Self::Text(text)
    }
}

impl From<f64> for Cell<'_> {
    fn from(number: f64) -> Self {
        if number.is_nan() {
            Self::Missing
        } else {
            Self::Number(number)
        }
    }
}

impl From<usize> for Cell<'_> {
    fn from(count: usize) -> Self {
        Self::Count(count)
    }
}

impl<T: Into<Self>> From<Option<T>> for Cell<'_> {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Missing, Into::into)
    }
}

/// Pushes the cells of the row with a given index.
pub(super) type Fill<'a> = dyn Fn(usize, &mut Row<'_>) + Sync + 'a;

/// A row being written, from left to right.
pub struct Row<'a> {
    put: &'a mut dyn FnMut(usize, Cell<'_>),
    columns: usize,
    pushed: usize,
}

impl Row<'_> {
    /// Adds the next cell: text, a number, a count, or an `Option` of one.
    pub fn push<'c>(&mut self, cell: impl Into<Cell<'c>>) -> &mut Self {
        if self.pushed < self.columns {
            (self.put)(self.pushed, cell.into());
        }
        self.pushed += 1;
        self
    }

    /// Hands each cell of row `index` to `put`, with its column.
    pub(super) fn visit(
        fill: &Fill<'_>,
        index: usize,
        columns: usize,
        mut put: impl FnMut(usize, Cell<'_>),
    ) -> Result<(), Error> {
        let mut row = Row {
            put: &mut put,
            columns,
            pushed: 0,
        };
        fill(index, &mut row);
        let what = "cells, one for each column";
        Ok(rhythm_core::Error::check_length(what, columns, row.pushed)?)
    }
}
