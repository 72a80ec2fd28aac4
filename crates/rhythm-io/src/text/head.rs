use std::collections::BTreeMap;

use super::{Dialect, Line};
use crate::{Error, Problem, limits, names, numbers, times};

/// How many records a table is judged by, unless they hold more than [`CELLS`].
pub(super) const RECORDS: usize = 200;
const CELLS: usize = 400_000;

/// How many full lines may stand above the header.
const HEADER_CANDIDATES: usize = 8;

/// A record kept as trimmed text.
#[derive(Clone, Debug)]
pub(crate) struct Record {
    pub(crate) line: usize,
    pub(crate) cells: Vec<String>,
    /// The offset just past it.
    pub(super) end: usize,
}

impl Record {
    pub(super) fn new(line: &Line<'_>) -> Result<Self, Error> {
        limits::check("columns", line.len(), limits::COLUMNS)
            .map_err(|problem| problem.on_line(line.number()))?;
        let cell = |index| line.text(index).map(str::to_owned);
        Ok(Self {
            line: line.number(),
            cells: (0..line.len()).map(cell).collect::<Result<_, _>>()?,
            end: line.end,
        })
    }

    pub(crate) fn from_cells(line: usize, cells: Vec<String>) -> Self {
        Self {
            line,
            cells,
            end: 0,
        }
    }

    /// A cell, or nothing past the end of the line.
    pub(crate) fn cell(&self, index: usize) -> &str {
        self.cells.get(index).map_or("", String::as_str)
    }

    /// The number of cells up to the last that is filled.
    pub(crate) fn reach(&self) -> usize {
        let last = self.cells.iter().rposition(|cell| !cell.is_empty());
        last.map_or(0, |index| index + 1)
    }

    pub(crate) fn filled(&self) -> impl Iterator<Item = &String> {
        self.cells.iter().filter(|cell| !cell.is_empty())
    }

    pub(crate) fn has_numbers(&self) -> bool {
        self.filled()
            .any(|cell| numbers::is_number(cell.as_bytes()))
    }
}

pub(super) fn records(bytes: &[u8], line: usize, dialect: Dialect) -> Result<Vec<Record>, Error> {
    let (mut records, mut cells) = (Vec::new(), 0);
    dialect.visit(bytes, line, |line| {
        if !line.is_remark() {
            records.push(Record::new(line)?);
            cells += line.len();
        }
        Ok(records.len() < RECORDS && cells < CELLS)
    })?;
    Ok(records)
}

/// The first records that are as wide as the table, unlike titles and export details.
pub(crate) fn header_candidates(records: &[Record]) -> Result<Vec<usize>, Problem> {
    let records = &records[..records.len().min(RECORDS)];
    let mut cells_by_reach = BTreeMap::<usize, usize>::new();
    for record in records {
        *cells_by_reach.entry(record.reach()).or_default() += record.filled().count();
    }
    let usual = cells_by_reach.into_iter().max_by_key(|&(_, cells)| cells);
    let width = usual.map_or(0, |(reach, _)| reach);
    // Columns that are empty throughout, as left of a table that starts at C3, do not count.
    let used = |&at: &usize| records.iter().any(|record| !record.cell(at).is_empty());
    let used = (0..width).filter(used).count();
    let is_full = |&index: &usize| {
        let filled = records[index].filled().count();
        filled >= 2 && 2 * filled > used
    };
    let full: Vec<usize> = (0..records.len()).filter(is_full).collect();
    if full.is_empty() {
        return Err(Problem::NoTable);
    }
    Ok(full.into_iter().take(HEADER_CANDIDATES).collect())
}

/// Whether a record has a column for times, and is not a short line such as `Export time, 12:30`.
pub(crate) fn names_time(records: &[Record], at: usize) -> bool {
    let (record, mut below) = (
        &records[at],
        records[at + 1..].iter().take(HEADER_CANDIDATES),
    );
    record.filled().any(|cell| names::time_rank(cell) > 1)
        && below.all(|next| next.reach() <= record.reach())
}

/// Whether a column holds dates and the next one times of day, whatever the two are called.
pub(crate) fn dates_a_clock(records: &[Record], column: usize) -> bool {
    let fits = |record: &&Record| {
        let (date, clock) = (record.cell(column), record.cell(column + 1));
        !date.contains(':') && clock.contains(':') && times::is_date(&format!("{date} {clock}"))
    };
    let records = &records[..records.len().min(HEADER_CANDIDATES)];
    2 * records.iter().filter(fits).count() > records.len()
}
