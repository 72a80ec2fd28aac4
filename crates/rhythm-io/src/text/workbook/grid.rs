//! The filled cells of one worksheet.

use std::ops::Range;

use calamine::{Data, Dimensions};

use super::{check_size, value};
use crate::{Problem, limits, numbers};

/// A row and a column, counted from 0.
type Place = (u32, u32);

/// The cells that all merged areas may cover together.
const MOST_MERGED: usize = limits::VALUES / 10;

#[derive(Default)]
pub(super) struct Grid {
    /// In reading order, each with its part of `text`.
    cells: Vec<(Place, Range<u32>)>,
    text: Vec<u8>,
    numbers: usize,
    formula_without_result: Option<Place>,
    formula_giving_zero: Option<Place>,
    has_results: bool,
}

impl Grid {
    pub(super) fn push(&mut self, place: Place, value: &Data) -> Result<(), Problem> {
        if self.cells.last().is_some_and(|(last, _)| *last >= place) {
            return Err(super::unreadable("its cells are out of order"));
        }
        let start = self.text.len();
        value::put(&mut self.text, value)?;
        check_size(self.text.len())?;
        limits::reserve(&mut self.cells, 1)?;
        self.cells
            .push((place, start as u32..self.text.len() as u32));
        let is_number = matches!(value, Data::Float(_)) || numbers::is_number(&self.text[start..]);
        self.numbers += usize::from(is_number);
        Ok(())
    }

    pub(super) fn note_formula(&mut self, place: Place, result: &Data) {
        match result {
            Data::Empty => _ = self.formula_without_result.get_or_insert(place),
            Data::Float(0.0) => _ = self.formula_giving_zero.get_or_insert(place),
            _ => self.has_results = true,
        }
    }

    /// The first formula that was never calculated. Some libraries store 0 for every formula.
    pub(super) fn uncalculated(&self, is_stale: impl FnOnce() -> bool) -> Option<Place> {
        let stand_in = self
            .formula_giving_zero
            .filter(|_| !self.has_results && is_stale());
        self.formula_without_result.or(stand_in)
    }

    /// How many cells hold a number, or a formula that may give one.
    pub(super) fn numbers(&self) -> usize {
        match self.formula_without_result {
            Some(_) => self.cells.len(),
            None => self.numbers,
        }
    }

    pub(super) fn has_columns(&self) -> bool {
        self.cells.windows(2).any(|pair| pair[0].0.0 == pair[1].0.0)
    }

    fn last_place(&self) -> Place {
        let places = self.cells.iter().map(|(place, _)| *place);
        places.fold((0, 0), |last, (row, column)| (row, last.1.max(column)))
    }

    /// Gives each cell of a merged area the value that the area shows. A title stays one cell.
    pub(super) fn spread(&mut self, areas: &[Dimensions]) -> Result<(), Problem> {
        let (last, mut copies) = (self.last_place(), Vec::new());
        for &Dimensions { start, end } in areas {
            let Ok(at) = self.cells.binary_search_by_key(&start, |(place, _)| *place) else {
                continue;
            };
            let in_row = |at: usize| self.cells.get(at).is_some_and(|cell| cell.0.0 == start.0);
            if !in_row(at + 1) && !in_row(at.wrapping_sub(1)) {
                continue;
            }
            for row in start.0..=end.0.min(last.0) {
                for column in start.1..=end.1.min(last.1) {
                    limits::check("merged cells", copies.len() + 1, MOST_MERGED)?;
                    copies.push(((row, column), self.cells[at].1.clone()));
                }
            }
        }
        // The sort is stable, so a copy wins over whatever is hidden beneath it.
        copies.append(&mut self.cells);
        copies.sort_by_key(|(place, _)| *place);
        copies.dedup_by_key(|(place, _)| *place);
        self.cells = copies;
        Ok(())
    }

    pub(super) fn into_text(self) -> Result<Vec<u8>, Problem> {
        let (mut text, mut last) = (Vec::new(), (0, 0));
        for ((row, column), part) in self.cells {
            let rows = (row - last.0) as usize;
            let columns = if rows > 0 { column } else { column - last.1 } as usize;
            check_size(text.len() + rows + columns + part.len())?;
            text.resize(text.len() + rows, b'\n');
            text.resize(text.len() + columns, b'\t');
            text.extend_from_slice(&self.text[part.start as usize..part.end as usize]);
            last = (row, column);
        }
        Ok(text)
    }
}
