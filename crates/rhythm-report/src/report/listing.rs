//! The searchable table of a detection.

use rhythm_analysis::Outcome;
use rhythm_core::{Rhythm, Status};

use super::{
    MOST_GROUPS, Report, Time, of_group,
    rows::{Part, Rows},
};
use crate::{Cell, Filter, Listing, Page, RowPlots};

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
    pub(super) fn all_rows(
        &self,
        page: Page,
        rows: &Rows<'_>,
        parts: &[Part<'_>],
        outcomes: &[Outcome],
    ) -> Page {
        let lowest = |row: usize| {
            outcomes
                .iter()
                .map(|o| o.first().p()[row])
                .fold(f64::INFINITY, f64::min)
        };
        let mut order: Vec<(f64, usize)> =
            (0..rows.ids.len()).map(|row| (lowest(row), row)).collect();
        order.sort_by(|a, b| a.0.total_cmp(&b.0));
        let order: Vec<usize> = order.into_iter().map(|(_, row)| row).collect();

        let columns: Vec<Column<'_>> = match outcomes {
            [only] if only.group().is_none() => columns_of_methods(only, &rows.time),
            groups => groups
                .iter()
                .flat_map(|group| columns_of_group(group, &rows.time, self.fdr))
                .collect(),
        };
        let names = columns.iter().map(|column| &*column.0);
        let names: Vec<&str> = rows.headings().chain(names).collect();
        let naming = rows.headings().count();
        let in_each_group = |name: &str| -> Vec<usize> {
            let headings = outcomes.iter().map(|own| of_group(name, own.group()));
            let place = |heading| Some(naming + columns.iter().position(|own| own.0 == heading)?);
            headings.filter_map(place).collect()
        };

        let parts = &parts[..parts.len().min(MOST_GROUPS)];
        let adjusted: Vec<_> = outcomes.iter().map(Outcome::adjusted).collect();
        let rhythm = |row: usize, group: usize| outcomes[group].first().fits()[row].rhythm;
        let method = outcomes[0].first().method();
        let plots = RowPlots {
            quoted: in_each_group("q").into_iter().take(MOST_GROUPS).collect(),
            footnote: format!("Rows are called at q < {} by {method}.", self.fdr),
            ..rows.plots(&order, parts, &adjusted, rhythm)
        };
        let peak = rows.time.label("peak time");
        let listing = Listing::new(&names)
            .names(naming)
            .groups(outcomes.iter().filter_map(Outcome::group))
            .filter("q below", Filter::Below, in_each_group("q"))
            .filter(
                "amplitude at least",
                Filter::AtLeast,
                in_each_group("amplitude"),
            )
            .filter(
                &format!("{peak} from"),
                Filter::PartOfCycle(rows.time.period),
                in_each_group(&peak),
            )
            .help(format!(
                "Choose a row to plot it, or a heading to sort. The curve is the plain cosine of \
                 the estimates of {method}, without any trend or damping. \
                 An amplitude is half of peak to trough, in the units of the plot. \
                 The peak time is that of the peak nearest to the middle of the study, as on the \
                 clock face. The result table's peak_time is the first peak after time 0, which \
                 differs where a row's period is not {}.",
                crate::rounded(rows.time.period, 4)
            ))
            .plots(plots);
        let line = |&row: &usize| {
            let cells = columns.iter().map(|column| column.1(row));
            rows.naming(row).chain(cells).collect()
        };
        page.lookup(listing, order.iter().map(line))
    }
}

/// The time within a cycle of `period` at which a row peaks.
///
/// Peak times are counted from time 0 in each row's own period. The peak nearest to the middle of
/// the study is the one that rows of different periods can be compared by.
pub(super) fn central_peak(outcome: &Outcome, row: usize, period: f64) -> Option<f64> {
    let (own, design) = (
        outcome.first().fits()[row].rhythm?,
        outcome.setup().design(),
    );
    let middle = design.start() + design.span() / 2.0;
    let cycles = ((middle - own.peak_time) / own.period).round();
    Some(Rhythm::wrap(own.peak_time + own.period * cycles, period))
}

/// A heading, and the cell below it in each row.
type Column<'a> = (String, Box<dyn Fn(usize) -> Cell + 'a>);

fn column<'a, T: Into<Cell>>(
    name: impl Into<String>,
    cell: impl Fn(usize) -> T + 'a,
) -> Column<'a> {
    (name.into(), Box::new(move |row| cell(row).into()))
}

fn estimate<'a>(name: String, outcome: &'a Outcome, of: fn(Rhythm) -> f64) -> Column<'a> {
    column(name, move |row| outcome.first().fits()[row].rhythm.map(of))
}

fn peak_time<'a>(outcome: &'a Outcome, time: &Time) -> Column<'a> {
    let (name, period) = (
        of_group(&time.label("peak time"), outcome.group()),
        time.period,
    );
    column(name, move |row| central_peak(outcome, row, period))
}

fn q<'a>(name: String, q: &'a [f64]) -> Column<'a> {
    column(name, |row| Cell::rounded_down(q[row]))
}

/// The first method in full, and the q of the others.
fn columns_of_methods<'a>(outcome: &'a Outcome, time: &Time) -> Vec<Column<'a>> {
    let first = outcome.first();
    let mut columns = vec![
        q("q".into(), first.q()),
        peak_time(outcome, time),
        estimate("amplitude".into(), outcome, |rhythm| rhythm.amplitude),
        estimate(time.label("period"), outcome, |rhythm| rhythm.period),
        estimate("baseline".into(), outcome, |rhythm| rhythm.baseline),
        column("p", |row| first.p()[row]),
    ];
    let others = outcome.findings()[1..].iter();
    columns.extend(others.map(|other| q(format!("q {}", other.method()), other.q())));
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
        q(name("q"), first.q()),
        peak_time(outcome, time),
        estimate(name("amplitude"), outcome, |rhythm| rhythm.amplitude),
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
