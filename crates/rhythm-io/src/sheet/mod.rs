//! Sample sheets: one line a sample, with its time and whatever else is known.

mod columns;
mod matching;

pub use columns::CovariateKind;
pub(crate) use matching::Matches;

use crate::{
    Error, Problem, Source, names,
    text::{Record, Text, header_candidates, names_time},
};

/// A sample sheet, for [`TableReader::sheet`](crate::TableReader::sheet).
///
/// Its lines are matched to a table's columns by name, in any order. Unless they are named, the
/// sample column is the one that holds the table's column names, and the time column the one
/// whose name speaks of time.
///
/// ```
/// use rhythm_io::{SampleSheet, Source, TableReader};
///
/// let sheet = "library,time_h\nC,16\nA,0\nB,8\n";
/// let sheet = SampleSheet::read(Source::new("sheet", sheet.as_bytes()))?;
/// let table = Source::new("table", "id,A,B,C\nDbp,1,9,2\n".as_bytes());
/// let dataset = TableReader::new().sheet(sheet).read(table)?;
/// assert_eq!(dataset.table.design().times(), [0.0, 8.0, 16.0]);
/// # Ok::<(), rhythm_io::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct SampleSheet {
    pub(crate) file: String,
    pub(crate) separator: u8,
    pub(crate) header: Vec<String>,
    pub(crate) rows: Vec<Record>,
}

impl SampleSheet {
    /// Reads any kind of file that a table may be.
    ///
    /// # Errors
    /// If the file cannot be read, has no rows, or has a line longer than its header.
    pub fn read(source: Source<'_>) -> Result<Self, Error> {
        Text::read(source, |mut text| {
            let mut rows = text.all_records()?;
            let candidates = match text.is_frame() && !rows.is_empty() {
                true => vec![0],
                false => header_candidates(&rows)?,
            };
            let is_header = |&&at: &&usize| !rows[at].has_numbers() && names_time(&rows, at);
            let at = *candidates.iter().find(is_header).unwrap_or(&candidates[0]);
            let mut header = rows[at].cells[..rows[at].reach()].to_vec();
            rows.drain(..=at);
            if rows.is_empty() {
                return Err(Problem::NoRows.into());
            }
            // R writes no name over its row names.
            if rows.iter().all(|row| row.reach() == header.len() + 1) {
                header.insert(0, String::new());
            }
            if let Some(row) = rows.iter().find(|row| row.reach() > header.len()) {
                let (expected, found) = (header.len(), row.reach());
                return Err(Problem::Ragged { expected, found }.on_line(row.line));
            }
            Ok(Self {
                file: text.name.clone(),
                separator: text.dialect.separator,
                header,
                rows,
            })
        })
    }

    /// The names of its columns.
    pub fn columns(&self) -> &[String] {
        &self.header
    }

    /// Some of its lines, in the order given.
    pub(crate) fn select(&self, rows: &[usize]) -> Self {
        Self {
            file: self.file.clone(),
            separator: self.separator,
            header: self.header.clone(),
            rows: rows.iter().map(|&row| self.rows[row].clone()).collect(),
        }
    }

    /// Sets sheets of so many `samples` side by side. Of two columns with one name, the later serves.
    pub(crate) fn joined<'a>(
        sheets: impl IntoIterator<Item = &'a Self>,
        samples: usize,
    ) -> Result<Option<Self>, Error> {
        let mut joined: Option<Self> = None;
        for sheet in sheets {
            rhythm_core::Error::check_length(
                "entries, one for each sample",
                samples,
                sheet.rows.len(),
            )
            .map_err(|error| sheet.column_error(error.into()))?;
            let Some(all) = &mut joined else {
                joined = Some(sheet.clone());
                continue;
            };
            for (column, name) in sheet.header.iter().enumerate() {
                let at = all
                    .header
                    .iter()
                    .position(|own| own == name)
                    .unwrap_or_else(|| {
                        all.header.push(name.clone());
                        all.header.len() - 1
                    });
                for (row, cell) in all.rows.iter_mut().zip(sheet.cells(column)) {
                    row.cells.resize(all.header.len(), String::new());
                    cell.clone_into(&mut row.cells[at]);
                }
            }
        }
        Ok(joined)
    }

    /// Whether the name of some column speaks of time.
    pub(crate) fn has_times(&self) -> bool {
        self.header.iter().any(|name| names::time_rank(name) > 0)
    }

    /// The cells of one column. They are empty if there is no such column.
    pub fn cells(&self, column: usize) -> Vec<&str> {
        self.rows.iter().map(|row| row.cell(column)).collect()
    }

    fn error(&self, row: usize, column: usize, problem: Problem) -> Error {
        problem
            .in_cell(self.rows[row].line, column)
            .in_file(&self.file)
    }

    fn column_error(&self, problem: Problem) -> Error {
        Error::from(problem).in_file(&self.file)
    }
}
