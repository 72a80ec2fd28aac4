use std::collections::{HashMap, HashSet};

use super::SampleSheet;
use crate::{
    Error, Problem,
    names::{self, mangled},
};

/// Which line of a sheet describes which column of a table.
pub(crate) struct Matches {
    /// The sheet's column of sample names.
    pub(crate) sample_column: usize,
    /// The table's columns that have a line.
    pub(crate) columns: Vec<usize>,
    /// The line of each.
    pub(crate) rows: Vec<usize>,
    /// The sheet's samples that the table lacks.
    pub(crate) absent: Vec<String>,
}

impl SampleSheet {
    /// The column that holds the most of these names, and how many.
    pub(crate) fn best_column(&self, names: &[String]) -> (usize, usize) {
        let wanted: HashSet<String> = names.iter().map(|name| mangled(name)).collect();
        let hits = |column: usize| {
            let cells = self
                .cells(column)
                .into_iter()
                .filter(|cell| !cell.is_empty());
            let found = cells.map(mangled).filter(|name| wanted.contains(name));
            (column, found.collect::<HashSet<_>>().len())
        };
        let all = (0..self.header.len()).rev().map(hits);
        all.max_by_key(|&(_, count)| count).unwrap_or_default()
    }

    /// Finds the line of each name in a table's header.
    pub(crate) fn matches(&self, header: &[String], named: Option<&str>) -> Result<Matches, Error> {
        let sample_column = match named {
            Some(name) => names::position(&self.header, name).map_err(|p| self.column_error(p))?,
            None => self.best_column(header).0,
        };
        let samples = self.cells(sample_column);
        let (mut exact, mut loose) = (HashMap::new(), HashMap::new());
        for (row, &sample) in samples.iter().enumerate().filter(|(_, s)| !s.is_empty()) {
            let first = *exact.entry(sample).or_insert(row);
            if first == row {
                let unclear = |found: &mut Option<usize>| *found = None;
                loose
                    .entry(mangled(sample))
                    .and_modify(unclear)
                    .or_insert(Some(row));
            }
        }
        let spelt_exactly: HashSet<&str> = header.iter().map(String::as_str).collect();
        let row_of = |name: &str| {
            let unclaimed = |&row: &usize| !spelt_exactly.contains(samples[row]);
            let loosely = || (*loose.get(&mangled(name))?).filter(unclaimed);
            exact.get(name).copied().or_else(loosely)
        };
        let found = (0..header.len()).filter_map(|column| Some((column, row_of(&header[column])?)));
        let (columns, rows): (Vec<usize>, Vec<usize>) = found.unzip();
        if columns.is_empty() {
            return Err(self.column_error(Problem::NoSamplesMatch(names::list(header))));
        }

        let used: HashSet<usize> = rows.iter().copied().collect();
        let mut absent = Vec::new();
        for (row, &sample) in samples.iter().enumerate() {
            let Some(&first) = exact.get(sample) else {
                continue;
            };
            if first == row && !used.contains(&row) {
                absent.push(sample.to_owned());
            } else if used.contains(&first) && self.rows[first].cells != self.rows[row].cells {
                let repeated = Problem::Repeated(names::excerpt(sample));
                return Err(self.error(row, sample_column, repeated));
            }
        }
        Ok(Matches {
            sample_column,
            columns,
            rows,
            absent,
        })
    }
}
