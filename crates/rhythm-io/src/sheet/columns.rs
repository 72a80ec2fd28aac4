//! A sheet's columns as times, labels and covariates.

use std::collections::HashMap;

use rhythm_core::Covariate;
use unicode_normalization::UnicodeNormalization;

use super::SampleSheet;
use crate::{
    Decimal, Error, Problem, names, numbers,
    text::dates_a_clock,
    times::{self, Settings, Times},
};

/// How to take a covariate whose values are numbers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum CovariateKind {
    /// As labels if its name is like `subject`, `batch` or `group`, or if its values are codes
    /// that run 1, 2, 3 without a gap. Otherwise as quantities.
    #[default]
    Auto,
    /// Each value has its own level.
    Labels,
    /// The effect is linear in the value.
    Numbers,
}

impl SampleSheet {
    pub(crate) fn position(&self, name: &str) -> Result<usize, Error> {
        names::position(&self.header, name).map_err(|problem| self.column_error(problem))
    }

    pub(crate) fn time_column(&self, named: Option<&str>) -> Result<usize, Error> {
        let found = names::time_column(&self.header, named);
        let at = found.map_err(|problem| self.column_error(problem))?;
        Ok(at + usize::from(dates_a_clock(&self.rows, at)))
    }

    /// A column that has a value on every line. `none` and `-` can be the names of treatments.
    fn complete(&self, column: usize) -> Result<Vec<&str>, Error> {
        let cells = self.cells(column);
        let is_gap = |cell: &&str| ["", "NA", "NaN", "N/A", "n/a", "#N/A"].contains(cell);
        if let Some(row) = cells.iter().position(is_gap) {
            let name = names::excerpt(&self.header[column]);
            return Err(self.error(row, column, Problem::MissingValue(name)));
        }
        Ok(cells)
    }

    pub(crate) fn times(&self, column: usize, settings: Settings) -> Result<Times, Error> {
        let times = times::read_cells(&self.complete(column)?, settings.dates);
        let times = times.map_err(|(row, problem)| self.error(row, column, problem))?;
        Ok(times.labelled(&self.header[column]))
    }

    /// The number of each line's day, if the column holds dates or cells such as `2` and `D2`.
    pub(crate) fn days(
        &self,
        column: usize,
        settings: Settings,
    ) -> Result<Option<Vec<f64>>, Error> {
        let cells = self.cells(column);
        if cells.iter().all(|cell| times::is_date(cell)) {
            return Ok(Some(self.times(column, settings)?.whole_days()));
        }
        let day = |cell: &&str| {
            let number = cell.trim_matches(|c: char| c.is_alphabetic() || " _".contains(c));
            number.parse().ok().filter(|day: &f64| day.fract() == 0.0)
        };
        Ok(cells.iter().map(day).collect())
    }

    /// A label that stands alone beside its near twin, as `hfd` beside `HFD`, is a slip of the
    /// hand that would silently make a group of one.
    pub(crate) fn labels(&self, column: usize) -> Result<Vec<String>, Error> {
        let cells = self.complete(column)?;
        let labels: Vec<String> = cells.iter().map(|cell| cell.nfc().collect()).collect();
        let mut spellings = HashMap::<String, Vec<usize>>::new();
        for class in names::classes(&labels) {
            let label = labels[class[0]].trim_end_matches('.');
            let folded = label.nfkc().flat_map(char::to_lowercase).collect();
            let other = spellings.entry(folded).or_insert_with(|| class.clone());
            let (rare, usual) = if class.len() <= other.len() {
                (&class, &*other)
            } else {
                (&*other, &class)
            };
            if 2 * rare.len() < usual.len() {
                let [a, b] = [rare[0], usual[0]].map(|row| names::excerpt(&labels[row]));
                return Err(self.error(rare[0], column, Problem::TwoSpellings(a, b)));
            }
        }
        Ok(labels)
    }

    /// Columns of labels, each under its name.
    pub(crate) fn conditions(&self, columns: &[usize]) -> Result<Vec<Covariate>, Error> {
        let condition =
            |&at: &usize| Ok(Covariate::categorical(&self.header[at], self.labels(at)?));
        columns.iter().map(condition).collect()
    }

    pub(crate) fn modifier(&self, column: usize) -> Result<Covariate, Error> {
        let values = self.quantities(column, &self.complete(column)?, Problem::NotAQuantity)?;
        Ok(Covariate::numeric(&self.header[column], values)?)
    }

    /// The covariate, and how it was taken.
    pub(crate) fn covariate(
        &self,
        column: usize,
        kind: CovariateKind,
    ) -> Result<(Covariate, String), Error> {
        let name = &self.header[column];
        let cells = self.complete(column)?;
        let numbers = cells
            .iter()
            .filter(|c| numbers::is_number(c.as_bytes()))
            .count();
        let names_labels = names::is_label(name);
        let quantities = || self.quantities(column, &cells, Problem::MixedCovariate);
        let values = match kind {
            CovariateKind::Numbers => Some(quantities()?),
            CovariateKind::Auto if !names_labels && 2 * numbers > cells.len() => {
                Some(quantities()?).filter(|values| !are_codes(values))
            }
            CovariateKind::Auto | CovariateKind::Labels => None,
        };
        if let Some(values) = values {
            return Ok((Covariate::numeric(name, values)?, "a quantity".to_owned()));
        }
        let labels = self.labels(column)?;
        let how = format!("{} labels", names::classes(&labels).len());
        Ok((Covariate::categorical(name, labels), how))
    }

    fn quantities(
        &self,
        column: usize,
        cells: &[&str],
        not_a_number: fn(String) -> Problem,
    ) -> Result<Vec<f64>, Error> {
        let error = |row: usize, problem: fn(String) -> Problem| {
            self.error(row, column, problem(names::excerpt(cells[row])))
        };
        let decimal = Decimal::find(cells, self.separator);
        let decimal = decimal.map_err(|row| error(row, Problem::AmbiguousDecimal))?;
        let parse = |(row, cell): (usize, &&str)| {
            let value = decimal.parse(cell.as_bytes()).filter(|v| v.is_finite());
            value.ok_or_else(|| error(row, not_a_number))
        };
        cells.iter().enumerate().map(parse).collect()
    }
}

fn are_codes(values: &[f64]) -> bool {
    let levels = times::distinct(values.iter().copied());
    let steps_by_one = levels.windows(2).all(|pair| pair[1] - pair[0] == 1.0);
    matches!(levels[..], [0.0 | 1.0, ..]) && steps_by_one && 2 * levels.len() <= values.len()
}
