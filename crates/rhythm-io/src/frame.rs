//! Tables that are in memory already.

use std::{
    io::{self, Read, Write},
    sync::Arc,
};

use rhythm_core::SharedValues;

use crate::{Error, write::put_text};

/// Named columns of numbers and of text, as in a data frame.
///
/// As a [`Source`](crate::Source) it is read by the same rules as a file with these columns. If its
/// numbers are the samples of a wide table, in order of time, they are read in place.
///
/// ```
/// use std::sync::Arc;
/// use rhythm_core::ndarray::array;
/// use rhythm_io::{Frame, Source, TableReader};
///
/// let values = Arc::new(array![[1.5, 9.0, 2.0]]);
/// let frame = Frame::new(["ZT0", "ZT8", "ZT16"].map(String::from).into(), values.clone())?;
/// let frame = frame.with_text(0, "gene", vec!["Dbp".into()])?;
/// let table = TableReader::new().read(Source::frame("liver", frame))?.table;
/// assert_eq!(table.design().times(), [0.0, 8.0, 16.0]);
/// assert_eq!(table.values().as_ptr(), values.as_ptr());
/// # Ok::<(), rhythm_io::Error>(())
/// ```
#[derive(Clone)]
pub struct Frame {
    header: Vec<String>,
    columns: Vec<Cells>,
    pub(crate) numbers: Arc<dyn SharedValues>,
}

#[derive(Clone)]
enum Cells {
    /// This column of the frame's numbers.
    Numbers(usize),
    Text(Arc<[String]>),
}

impl Frame {
    /// A frame of these columns of numbers, with NaN for a gap. There may be none.
    ///
    /// # Errors
    /// Unless there is one name a column.
    pub fn new(names: Vec<String>, numbers: Arc<dyn SharedValues>) -> Result<Self, Error> {
        rhythm_core::Error::check_length("column names", numbers.view().ncols(), names.len())?;
        Ok(Self {
            columns: (0..names.len()).map(Cells::Numbers).collect(),
            header: names,
            numbers,
        })
    }

    /// Adds a column of text before the column at `position`, or else at the end.
    ///
    /// # Errors
    /// Unless it has one cell a row.
    pub fn with_text(
        mut self,
        position: usize,
        name: impl Into<String>,
        cells: Vec<String>,
    ) -> Result<Self, Error> {
        rhythm_core::Error::check_length("cells, one for each row", self.rows(), cells.len())?;
        let position = position.min(self.header.len());
        self.header.insert(position, name.into());
        self.columns.insert(position, Cells::Text(cells.into()));
        Ok(self)
    }

    pub(crate) fn rows(&self) -> usize {
        self.numbers.view().nrows()
    }

    /// Where a column stands among the numbers, unless it is text.
    pub(crate) fn place_in_numbers(&self, column: usize) -> Option<usize> {
        match self.columns.get(column)? {
            Cells::Numbers(at) => Some(*at),
            Cells::Text(_) => None,
        }
    }

    /// A column's cells, as they would be read from a file.
    pub(crate) fn text(&self, column: usize) -> Vec<String> {
        let trimmed = |cell: &String| crate::names::trim(cell).to_owned();
        let written = |value: &f64| match value.is_nan() {
            true => String::new(),
            false => value.to_string(),
        };
        match &self.columns[column] {
            Cells::Text(cells) => cells.iter().map(trimmed).collect(),
            Cells::Numbers(at) => self
                .numbers
                .view()
                .column(*at)
                .iter()
                .map(written)
                .collect(),
        }
    }

    /// The frame as tab-separated text, made only as far as it is read.
    pub(crate) fn into_lines(self) -> impl Read + Send {
        let mut line = Vec::new();
        for name in &self.header {
            put_text(&mut line, name, b'\t');
            line.push(b'\t');
        }
        end_line(&mut line);
        Lines {
            frame: self,
            next_row: 0,
            line: io::Cursor::new(line),
        }
    }

    fn write_row(&self, row: usize, line: &mut Vec<u8>) -> io::Result<()> {
        let numbers = self.numbers.view();
        for column in &self.columns {
            match column {
                Cells::Text(cells) => put_text(line, &cells[row], b'\t'),
                Cells::Numbers(at) if numbers[[row, *at]].is_nan() => line.extend(b"NA"),
                Cells::Numbers(at) => write!(line, "{}", numbers[[row, *at]])?,
            }
            line.push(b'\t');
        }
        // A blank line would be skipped, and the rows below it would move up.
        if line.trim_ascii().is_empty() {
            *line = b"NA\t".repeat(self.columns.len());
        }
        end_line(line);
        Ok(())
    }
}

/// Puts a line end in place of the last separator.
fn end_line(line: &mut Vec<u8>) {
    line.pop();
    line.push(b'\n');
}

struct Lines {
    frame: Frame,
    next_row: usize,
    line: io::Cursor<Vec<u8>>,
}

impl Read for Lines {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let is_spent = self.line.position() == self.line.get_ref().len() as u64;
        if is_spent && self.next_row < self.frame.rows() {
            self.line.get_mut().clear();
            self.line.set_position(0);
            self.frame.write_row(self.next_row, self.line.get_mut())?;
            self.next_row += 1;
        }
        self.line.read(buffer)
    }
}
