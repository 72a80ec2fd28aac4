//! What can be had of a finished command, besides its columns.

use std::collections::HashMap;

use rhythm::{
    Table,
    io::{Column, Output},
    report::Figure,
};

use super::pool::on_threads;
use crate::{Failure, Threads, failure::usage, found::Found};

/// More plots than this make no figure that anyone could read.
const MOST_PLOTS: usize = 300;
const PLOTS_IN_A_LINE: usize = 3;

/// A command's findings. They keep the table that was analysed, and read it again when asked.
pub struct Results {
    found: Box<dyn Found>,
    threads: Threads,
}

impl Results {
    pub(super) fn new(found: Box<dyn Found>, threads: Threads) -> Self {
        Self { found, threads }
    }

    /// The columns of the file that `--fitted`, `--group-results` or `--truth` would write.
    ///
    /// # Errors
    /// If the command has no such option.
    pub fn second_table(&self) -> Result<Vec<(String, Column)>, Failure> {
        on_threads(self.threads, || {
            Output::columns(|output| self.found.write_second(output))
        })
    }

    /// The report, as one HTML page.
    ///
    /// # Errors
    /// If the command has none.
    pub fn report(&self) -> Result<String, Failure> {
        on_threads(self.threads, || Ok(self.found.page()?.to_html()))
    }

    /// An SVG figure of the rows that have these ids, or else these cells of annotation.
    ///
    /// # Errors
    /// If a name is that of no row, or the command plots no rows.
    pub fn plot(&self, names: &[String]) -> Result<String, Failure> {
        on_threads(self.threads, || {
            let rows = self
                .found
                .table()
                .map(|table| rows_named(table, names))
                .transpose()?;
            let plots = self.found.plots(&rows.unwrap_or_default())?;
            Ok(Figure::grid(&plots, PLOTS_IN_A_LINE).to_string())
        })
    }
}

fn rows_named(table: &Table, names: &[String]) -> anyhow::Result<Vec<usize>> {
    let mut found: HashMap<&String, Vec<usize>> =
        names.iter().map(|name| (name, Vec::new())).collect();
    let annotations = table.annotations().iter().map(|own| &own.cells[..]);
    for cells in [table.ids()].into_iter().chain(annotations) {
        let mut in_column: HashMap<&String, Vec<usize>> = HashMap::new();
        for (row, cell) in cells.iter().enumerate() {
            if found.get(cell).is_some_and(Vec::is_empty) {
                in_column.entry(cell).or_default().push(row);
            }
        }
        found.extend(in_column);
    }
    if let Some(name) = names.iter().find(|name| found[name].is_empty()) {
        return Err(usage(format_args!("no row is called `{name}`")));
    }
    let rows: Vec<usize> = names
        .iter()
        .flat_map(|name| &found[name])
        .copied()
        .take(MOST_PLOTS + 1)
        .collect();
    match rows.len() {
        1..=MOST_PLOTS => Ok(rows),
        _ => Err(usage(format_args!(
            "a figure shows from 1 to {MOST_PLOTS} rows"
        ))),
    }
}
