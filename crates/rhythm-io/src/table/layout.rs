//! What the first lines of a table show: where the header is, and what each column holds.

use rhythm_core::Design;

use super::{TableReader, measurements::Numbers};
use crate::{
    Decimal, Error, Problem, names, numbers,
    text::{Line, Record, Text, dates_a_clock, header_candidates, names_time},
    times,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Numbers,
    Text,
    /// Nothing but missing values so far.
    Empty,
}

pub(super) struct Layout<'a> {
    pub(super) header: &'a Record,
    /// The lines above the header, which may name conditions.
    pub(super) above: &'a [Record],
    /// The first rows.
    pub(super) rows: &'a [Record],
    pub(super) names: Vec<String>,
    pub(super) kinds: Vec<Kind>,
    pub(super) separator: u8,
}

impl<'a> Layout<'a> {
    pub(super) fn find(
        head: &'a [Record],
        text: &Text<'_>,
        reader: &TableReader,
    ) -> Result<Self, Error> {
        let (separator, is_frame) = (text.dialect.separator, text.is_frame());
        let at = match is_frame && !head.is_empty() {
            true => 0,
            false => header_among(head, &header_candidates(head)?, reader),
        };
        let (header, rows) = (&head[at], &head[at + 1..]);
        if rows.is_empty() {
            return Err(Problem::NoRows.on_line(header.line));
        }
        let reach = rows.iter().map(Record::reach).max().unwrap_or(0);
        let columns = 0..reach.max(header.reach()) + 1;
        let mut kinds: Vec<Kind> = columns.map(|at| kind(rows, at, &reader.missing)).collect();
        let mut names = header.cells[..header.reach()].to_vec();
        if !is_frame && lacks_corner(&names, rows, &kinds) {
            names.insert(0, String::new());
        }
        // A column without a name is one that most rows have room for.
        let has =
            |column: usize| 2 * rows.iter().filter(|r| r.cells.len() > column).count() > rows.len();
        while names.len() < reach && has(names.len()) {
            names.push(String::new());
        }
        kinds.truncate(names.len());
        if !is_frame && is_data(&names, &kinds, rows) {
            return Err(Problem::NoHeader.on_line(header.line));
        }
        Ok(Self {
            header,
            above: &head[..at],
            rows,
            names,
            kinds,
            separator,
        })
    }

    pub(super) fn columns(&self) -> std::ops::Range<usize> {
        0..self.names.len()
    }

    /// The cells of one column in the first rows.
    pub(super) fn cells(&self, column: usize) -> impl Iterator<Item = &'a str> + use<'a> {
        self.rows.iter().map(move |row| row.cell(column))
    }

    /// How many different cells a column has in the first rows.
    pub(super) fn levels(&self, column: usize) -> usize {
        names::classes(self.cells(column)).len()
    }

    pub(super) fn holds_days(&self, column: usize) -> bool {
        names::is_day(&self.names[column]) || dates_a_clock(self.rows, column)
    }

    pub(super) fn names_of(&self, columns: &[usize]) -> Vec<&str> {
        columns.iter().map(|&at| self.names[at].as_str()).collect()
    }

    /// Refuses a column of numbers without a name, other than R's row numbers: it may be a sample.
    pub(super) fn check_named(
        &self,
        mut columns: impl Iterator<Item = usize>,
    ) -> Result<(), Error> {
        match columns
            .find(|&at| at > 0 && self.names[at].is_empty() && self.kinds[at] == Kind::Numbers)
        {
            Some(at) => Err(Problem::UnnamedColumn.in_cell(self.header.line, at)),
            None => Ok(()),
        }
    }

    /// Whether a line is the header again, as where several files were joined.
    #[inline]
    pub(super) fn is_repeated_by(&self, line: &Line<'_>) -> bool {
        let mut names = self.names.iter().enumerate();
        names.all(|(at, name)| line.bytes(at).trim_ascii() == name.as_bytes())
    }

    /// How to read the measurements in these columns.
    pub(super) fn numbers<'r>(
        &self,
        columns: &[usize],
        reader: &'r TableReader,
    ) -> Result<Numbers<'r>, Error> {
        let cells = self
            .rows
            .iter()
            .flat_map(|row| columns.iter().map(|&at| row.cell(at)));
        let cells: Vec<&str> = cells.collect();
        let found = reader
            .decimal
            .map_or_else(|| Decimal::find(&cells, self.separator), Ok);
        let decimal = found.map_err(|at| {
            let (line, column) = (
                self.rows[at / columns.len()].line,
                columns[at % columns.len()],
            );
            Problem::AmbiguousDecimal(names::excerpt(cells[at])).in_cell(line, column)
        })?;
        Ok(Numbers {
            decimal,
            missing: &reader.missing,
        })
    }
}

/// The first full line that names samples or times. Lines of numbers below the first are data,
/// unless they open as a header does.
fn header_among(head: &[Record], candidates: &[usize], reader: &TableReader) -> usize {
    for &at in candidates {
        let record = &head[at];
        let cells: Vec<&str> = record.cells.iter().map(String::as_str).collect();
        // pandas writes each level of its columns on a line of its own, with no corner cell.
        let is_next_level = |above: &Record| {
            let repeats = names::classes(&above.cells).len() + 1 < above.cells.len();
            cells[0].is_empty() && above.cell(0).is_empty() && repeats
        };
        let opens_as_header = heads_table(cells[0]) || head[..at].last().is_some_and(is_next_level);
        // The numbers on a line such as `day, 1, 1, 2, 2` are labels of the header below it.
        if (names::is_day(cells[0]) || names::is_label(cells[0]))
            && head
                .get(at + 1)
                .is_some_and(|next| heads_table(next.cell(0)))
        {
            continue;
        }
        let below_header = at != candidates[0] && head[candidates[0]].reach() + 1 >= record.reach();
        if below_header && record.has_numbers() && !opens_as_header {
            break;
        }
        let fits = match &reader.sheet {
            Some(sheet) => sheet.best_column(&record.cells).1 > 1,
            None => !matches!(times::read_names(&cells), Err(Problem::NoTimes(_))),
        };
        if fits || names_time(head, at) {
            return at;
        }
    }
    candidates[0]
}

fn heads_table(corner: &str) -> bool {
    names::is_plain_id(corner) || names::time_rank(corner) > 1
}

fn kind(rows: &[Record], column: usize, missing: &[String]) -> Kind {
    let (mut numbers, mut words) = (0, 0);
    for cell in rows.iter().map(|row| row.cell(column)) {
        if numbers::is_number(cell.as_bytes()) {
            numbers += 1;
        } else if !numbers::is_missing(cell.as_bytes()) && !missing.iter().any(|m| m == cell) {
            words += 1;
        }
    }
    match (numbers, words) {
        (0, 0) => Kind::Empty,
        _ if numbers >= words => Kind::Numbers,
        _ => Kind::Text,
    }
}

/// Whether the header starts with the name of the second column, as R writes it.
fn lacks_corner(names: &[String], rows: &[Record], kinds: &[Kind]) -> bool {
    let (first, last) = (&names[0], &names[names.len() - 1]);
    let count = |longer: &dyn Fn(&Record) -> bool| rows.iter().filter(|row| longer(row)).count();
    let longer = count(&|row| row.cells.len() > names.len());
    let filled = count(&|row| row.reach() > names.len());
    // Then the header has its corner, and has lost a name elsewhere.
    let unlike_samples =
        !names::is_numbered(first) && names::is_numbered(last) && names::time_rank(first) == 0;
    let heads_ids = kinds[1] != Kind::Text && (names::is_id(first) || unlike_samples);
    if first.is_empty() || heads_ids || 2 * longer <= rows.len() {
        return false;
    }
    let like_the_next = kinds[0] == Kind::Text && names::shape(first) == names::shape(&names[1]);
    like_the_next
        || match kinds[names.len()] {
            Kind::Text => 2 * filled > rows.len() && names::is_numbered(first),
            Kind::Numbers | Kind::Empty => filled > 0,
        }
}

/// Whether the header is really a row of data. It is if it has numbers over the numbers, and its
/// id looks like those below it, or nothing names the ids and the numbers keep no order.
fn is_data(names: &[String], kinds: &[Kind], rows: &[Record]) -> bool {
    let columns = || names.iter().zip(kinds).enumerate();
    let measured = columns()
        .skip(1)
        .filter(|(_, (_, kind))| **kind == Kind::Numbers);
    let cells = measured.map(|(_, (name, _))| name.as_str());
    let cells: Vec<&str> = cells
        .filter(|cell| !numbers::is_missing(cell.as_bytes()))
        .collect();
    if cells.is_empty() || !cells.iter().all(|cell| numbers::is_number(cell.as_bytes())) {
        return false;
    }
    if let Some((at, (name, _))) = columns().find(|(_, (_, kind))| **kind == Kind::Text) {
        let shape = names::shape(name);
        let alike = rows
            .iter()
            .filter(|row| names::shape(row.cell(at)) == shape);
        if !name.is_empty() && (2 * alike.count() > rows.len() || rows[0].cell(at) == name) {
            return true;
        }
    }
    let labels = |name: &String| names::is_id(name) || names::time_rank(name) > 0;
    if names[0].is_empty() || names.iter().any(labels) || cells.len() < 3 {
        return false;
    }
    let Ok(Ok(design)) = times::read_cells(&cells, None).map(|times| Design::new(times.values))
    else {
        return false;
    };
    let turns = design
        .times()
        .windows(2)
        .filter(|pair| pair[1] < pair[0])
        .count();
    let (count, distinct) = (design.samples(), design.distinct_times().len());
    let is_ordered = 4 * turns < count || turns + 1 == count;
    let is_balanced = design
        .replicates()
        .iter()
        .all(|set| set.len() * distinct == count);
    let is_regular = distinct < count || design.grid().is_some_and(|grid| grid.size() == distinct);
    distinct < 3 && count > 3 || !(is_ordered || is_balanced && is_regular)
}
