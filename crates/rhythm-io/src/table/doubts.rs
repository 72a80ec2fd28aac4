//! Signs that a table is not laid out as it was read.

use super::layout::{Kind, Layout};
use crate::{Error, Problem, names, text::Record, times};

/// How a column that reads as times goes on from line to line.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Course {
    /// Mostly upwards.
    Rises,
    /// By 1, as the numbers of the lines do.
    Counts,
    /// By another even step.
    Steps,
    /// With a unit, a clock or a date.
    Marked,
}

impl Layout<'_> {
    /// The course of a column in the first rows, if it may hold times. Lines of labels may lead.
    pub(super) fn course(&self, column: usize) -> Option<Course> {
        let cells = self
            .cells(column)
            .skip_while(|cell| !names::is_numbered(cell));
        let cells: Vec<&str> = cells.filter(|cell| !names::is_total(cell)).collect();
        let mut times = match times::read_cells(&cells, None) {
            Err((_, Problem::AmbiguousDate(_))) => return Some(Course::Marked),
            read => read.ok()?,
        };
        times.values.dedup();
        let mut steps: Vec<f64> = times
            .values
            .windows(2)
            .map(|pair| pair[1] - pair[0])
            .collect();
        steps.sort_by(f64::total_cmp);
        if steps.len() < 3 || steps[steps.len() / 4] < 0.0 || 2 * cells.len() < self.rows.len() {
            return None;
        }
        let usual = steps[steps.len() / 2];
        let even = steps
            .iter()
            .filter(|step| (*step - usual).abs() < 0.02 * usual)
            .count();
        Some(match times.unit {
            Some(_) => Course::Marked,
            None if 5 * even < 4 * steps.len() => Course::Rises,
            None if usual == 1.0 => Course::Counts,
            None => Course::Steps,
        })
    }

    /// Refuses a first column that looks more like times than the header does. `header` is the
    /// times that were read there, if any.
    pub(super) fn doubt_direction(&self, header: Option<&[f64]>) -> Result<(), Problem> {
        let only_counts = |times: &[f64]| {
            let numbers = times::distinct(times.iter().copied());
            numbers[0] <= 1.0 && numbers.windows(2).all(|pair| pair[1] - pair[0] == 1.0)
        };
        let is_weak = header.is_none_or(only_counts);
        let in_column = match self.course(0) {
            Some(Course::Marked) => true,
            Some(Course::Steps) => is_weak,
            Some(_) => is_weak && names::time_rank(&self.names[0]) > 0,
            None => false,
        };
        if in_column {
            return Err(Problem::TimesInColumn(self.names[0].clone()));
        }
        Ok(())
    }

    /// Refuses blocks that each have their own ids: a line may then hold two different series.
    pub(super) fn doubt_blocks(&self, samples: &[usize]) -> Result<(), Error> {
        let (before, last) = (&self.names[..samples[0]], samples[samples.len() - 1]);
        let opens_block = |&at: &usize| {
            let name = &self.names[at];
            samples.binary_search(&at).is_err()
                && before.contains(name)
                && (!name.is_empty() || self.kinds[at] == Kind::Text)
        };
        match (samples[0]..last).find(opens_block) {
            Some(at) => Err(Problem::SideBySide.in_cell(self.header.line, at)),
            None => Ok(()),
        }
    }

    /// Refuses a line of labels just after the `skipped` ones, which no list of missing values would mend.
    pub(super) fn doubt_rows(&self, skipped: usize, missing: &[String]) -> Result<(), Error> {
        let has_labels = |row: &&Record| {
            let words = self.columns().filter(|&at| self.kinds[at] == Kind::Numbers);
            row.cells != self.header.cells
                && self.is_wordy(row, missing)
                && names::classes(words.map(|at| row.cell(at))).len() > 1
        };
        match self.rows[skipped..].iter().take(3).find(has_labels) {
            Some(row) => Err(Problem::SecondHeader.on_line(row.line)),
            None => Ok(()),
        }
    }

    pub(super) fn is_mostly_blank(&self, column: usize) -> bool {
        let blank = self.cells(column).filter(|cell| cell.is_empty()).count();
        blank > 1 && 2 * blank >= self.rows.len()
    }

    /// Refuses ids that stand only on the first line of each series, as merged cells leave them.
    pub(super) fn doubt_ids(&self, column: usize) -> Result<(), Error> {
        let blank = self.rows.iter().find(|row| row.cell(column).is_empty());
        match blank.filter(|_| self.is_mostly_blank(column)) {
            Some(row) => {
                Err(Problem::BlankIds(names::excerpt(&self.names[column]))
                    .in_cell(row.line, column))
            }
            None => Ok(()),
        }
    }
}
