//! Rows kept in memory, column by column.

use std::{collections::HashSet, sync::Arc};

use super::cell::{Cell, Fill, Row};
use crate::Error;

/// One column of a result table, from [`Output::columns`](crate::Output::columns).
#[derive(Clone, Debug, PartialEq)]
pub enum Column {
    /// Numbers at their full precision, with NaN for no value.
    Numbers(Vec<f64>),
    /// Whole numbers, likewise.
    Counts(Vec<f64>),
    /// Text. Cells that repeat may share it.
    Text(Vec<Option<Arc<str>>>),
}

/// A column of labels has fewer different ones than this, and ids are not worth looking up.
const MOST_LABELS: usize = 256;

struct Growing {
    column: Column,
    labels: HashSet<Arc<str>>,
}

impl Growing {
    fn push(&mut self, cell: Cell<'_>) {
        match (&mut self.column, cell) {
            (Column::Text(_), Cell::Text(text)) => self.push_text(text),
            (Column::Text(_), Cell::Number(value)) => self.push_text(&value.to_string()),
            (Column::Text(_), Cell::Count(count)) => self.push_text(&count.to_string()),
            (Column::Text(cells), Cell::Missing | Cell::MissingText) => cells.push(None),
            (Column::Numbers(values) | Column::Counts(values), Cell::Missing) => {
                values.push(f64::NAN)
            }
            (Column::Numbers(values) | Column::Counts(values), Cell::Count(count)) => {
                values.push(count as f64)
            }
            (Column::Numbers(values), Cell::Number(value)) => values.push(value),
            (Column::Counts(values), Cell::Number(_)) => {
                self.column = Column::Numbers(std::mem::take(values));
                self.push(cell);
            }
            (
                Column::Numbers(values) | Column::Counts(values),
                Cell::Text(_) | Cell::MissingText,
            ) => {
                let written = |value: &f64| (!value.is_nan()).then(|| value.to_string().into());
                self.column = Column::Text(values.iter().map(written).collect());
                self.push(cell);
            }
        }
    }

    fn push_text(&mut self, text: &str) {
        let is_labels = self.labels.len() < MOST_LABELS;
        let known = is_labels.then(|| self.labels.get(text).cloned()).flatten();
        let shared = known.unwrap_or_else(|| text.into());
        if is_labels {
            self.labels.insert(shared.clone());
        }
        if let Column::Text(cells) = &mut self.column {
            cells.push(Some(shared));
        }
    }

    /// Nothing shows that a column without values is one of counts.
    fn finish(self) -> Column {
        match self.column {
            Column::Counts(values) if values.iter().all(|value| value.is_nan()) => {
                Column::Numbers(values)
            }
            column => column,
        }
    }
}

/// Each column is of the narrowest kind that holds its cells.
pub(super) fn collect(columns: usize, count: usize, fill: &Fill<'_>) -> Result<Vec<Column>, Error> {
    let empty = |_| Growing {
        column: Column::Counts(Vec::with_capacity(count)),
        labels: HashSet::new(),
    };
    let mut growing: Vec<Growing> = (0..columns).map(empty).collect();
    for index in 0..count {
        Row::visit(fill, index, columns, |at, cell| growing[at].push(cell))?;
    }
    Ok(growing.into_iter().map(Growing::finish).collect())
}
