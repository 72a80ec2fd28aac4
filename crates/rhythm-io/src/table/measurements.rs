//! The cells of a line as measurements.

use crate::{
    Decimal, Error, Problem, limits, names,
    numbers::{is_missing, is_number},
    text::Line,
};

/// Reads the measurements of one file.
pub(super) struct Numbers<'a> {
    pub(super) decimal: Decimal,
    /// The user's own spellings of a missing value.
    pub(super) missing: &'a [String],
}

impl Numbers<'_> {
    /// Appends the values in some columns of a line, with NaN for a missing one.
    #[inline]
    pub(super) fn read_into(
        &self,
        values: &mut Vec<f64>,
        line: &Line<'_>,
        columns: &[usize],
    ) -> Result<(), Error> {
        limits::reserve(values, columns.len())?;
        for &column in columns {
            let value = self.read(line.bytes(column));
            values.push(value.map_err(|problem| line.error(column, problem))?);
        }
        Ok(())
    }

    #[inline]
    fn read(&self, cell: &[u8]) -> Result<f64, Problem> {
        if matches!(cell, b"" | b"NA") || (!self.missing.is_empty() && self.is_declared(cell)) {
            return Ok(f64::NAN);
        }
        match self.decimal.parse(cell) {
            Some(value) => Ok(value),
            None => not_a_number(cell),
        }
    }

    fn is_declared(&self, cell: &[u8]) -> bool {
        self.missing.iter().any(|word| {
            let number = Decimal::Point.parse(word.as_bytes());
            word.as_bytes() == cell.trim_ascii()
                || number.is_some_and(|number| self.decimal.parse(cell) == Some(number))
        })
    }
}

#[cold]
fn not_a_number(cell: &[u8]) -> Result<f64, Problem> {
    if is_missing(cell) {
        return Ok(f64::NAN);
    }
    let text = names::excerpt(std::str::from_utf8(cell).map_err(|_| Problem::NotUtf8)?);
    Err(if is_number(cell) {
        Problem::MixedDecimals(text)
    } else {
        Problem::NotANumber(text)
    })
}
