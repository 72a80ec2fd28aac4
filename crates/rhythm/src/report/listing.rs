//! The searchable table of a detection.

use super::{Cell, Page, Report, Time, of_group, rows::Rows};
use crate::{Findings, Outcome, Rhythm, Status};

/// More annotation than this would crowd the results out of the table.
const MOST_ANNOTATIONS: usize = 4;
const MOST_CHARACTERS: usize = 80;

impl Rows<'_> {
    /// The headings of the id and the annotation.
    pub(super) fn headings(&self) -> impl Iterator<Item = &str> {
        let annotations = self.annotations.iter().take(MOST_ANNOTATIONS);
        ["id"]
            .into_iter()
            .chain(annotations.map(|annotation| &*annotation.name))
    }

    /// The cells below [`Rows::headings`].
    pub(super) fn naming(&self, row: usize) -> impl Iterator<Item = Cell> {
        let shortened = |text: &str| match text.char_indices().nth(MOST_CHARACTERS) {
            Some((end, _)) => Cell::from(format!("{}…", &text[..end])),
            None => Cell::from(text),
        };
        let annotations = self.annotations.iter().take(MOST_ANNOTATIONS);
        let cells = annotations.map(move |annotation| shortened(&annotation.cells[row]));
        [Cell::from(&*self.ids[row])].into_iter().chain(cells)
    }
}

impl Report {
    pub(super) fn all_rows(&self, page: Page, rows: &Rows<'_>, outcomes: &[Outcome]) -> Page {
        let lowest = |row: usize| {
            outcomes
                .iter()
                .map(|o| o.first().p()[row])
                .fold(f64::INFINITY, f64::min)
        };
        let mut order: Vec<(f64, usize)> =
            (0..rows.ids.len()).map(|row| (lowest(row), row)).collect();
        order.sort_by(|a, b| a.0.total_cmp(&b.0));

        let columns: Vec<Column<'_>> = match outcomes {
            [only] if only.group().is_none() => columns_of_methods(only, &rows.time),
            groups => groups
                .iter()
                .flat_map(|group| columns_of_group(group, &rows.time, self.fdr))
                .collect(),
        };
        let names = columns.iter().map(|column| &*column.0);
        let names: Vec<&str> = rows.headings().chain(names).collect();
        let line = |(_, row): (f64, usize)| {
            let cells = columns.iter().map(|column| column.1(row));
            rows.naming(row).chain(cells).collect()
        };
        let method = outcomes[0].first().method();
        page.section("All rows")
            .paragraph(&format!(
                "By the p-value of {method}, whose estimates these are. Click a heading to sort."
            ))
            .searchable(&names, order.into_iter().map(line))
    }
}

/// A heading, and the cell below it in each row.
type Column<'a> = (String, Box<dyn Fn(usize) -> Cell + 'a>);

fn column<'a, T: Into<Cell>>(
    name: impl Into<String>,
    cell: impl Fn(usize) -> T + 'a,
) -> Column<'a> {
    (name.into(), Box::new(move |row| cell(row).into()))
}

fn estimate<'a>(name: String, findings: &'a Findings, of: fn(Rhythm) -> f64) -> Column<'a> {
    column(name, move |row| findings.fits()[row].rhythm.map(of))
}

/// The first method in full, and the q of the others.
fn columns_of_methods<'a>(outcome: &'a Outcome, time: &Time) -> Vec<Column<'a>> {
    let first = outcome.first();
    let mut columns = vec![
        column("p", |row| first.p()[row]),
        column("q", |row| first.q()[row]),
        estimate(time.label("period"), first, |rhythm| rhythm.period),
        estimate(time.label("peak time"), first, |rhythm| rhythm.peak_time),
        estimate("amplitude".into(), first, |rhythm| rhythm.amplitude),
        estimate("baseline".into(), first, |rhythm| rhythm.baseline),
    ];
    let others = outcome.findings()[1..].iter();
    columns
        .extend(others.map(|other| column(format!("q {}", other.method()), |row| other.q()[row])));
    columns.push(column("remarks", |row| match &first.fits()[row] {
        fit if fit.status == Status::Ok => fit.flags.to_string(),
        fit => fit.status.to_string(),
    }));
    columns
}

/// The first method in brief, and how many methods call the row.
fn columns_of_group<'a>(outcome: &'a Outcome, time: &Time, fdr: f64) -> Vec<Column<'a>> {
    let (first, name) = (outcome.first(), |name: &str| {
        of_group(name, outcome.group())
    });
    let mut columns = vec![
        column(name("q"), |row| first.q()[row]),
        estimate(name(&time.label("peak time")), first, |rhythm| {
            rhythm.peak_time
        }),
        estimate(name("amplitude"), first, |rhythm| rhythm.amplitude),
    ];
    if outcome.findings().len() > 1 {
        let callers = move |row: usize| {
            outcome
                .findings()
                .iter()
                .filter(|f| f.q()[row] < fdr)
                .count()
        };
        columns.push(column(name("methods calling"), callers));
    }
    columns
}
