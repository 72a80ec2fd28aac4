use rhythm_analysis::Outcome;
use rhythm_core::{Findings, Interval, RowNames, Table};
use rhythm_io::{Cell, Error, Output, Row};

use crate::annotated;

#[rustfmt::skip]
const COLUMNS: [&str; 19] = [
    "id", "method", "status", "n", "statistic", "p_nominal", "p", "q",
    "period", "peak_time", "amplitude", "baseline", "flags",
    "amplitude_low", "amplitude_high", "peak_time_low", "peak_time_high",
    "relative_amplitude", "model",
];

/// Writes one line for each row and method, rows in input order. With groups there is a line for
/// each of them too, and a column `group`. The annotation of a table comes last.
///
/// ```no_run
/// # use {rhythm_analysis::Analysis, rhythm_export as export};
/// # use rhythm_io::{Output, Source, TableReader};
/// let table = TableReader::new().read(Source::open("liver.tsv")?)?.table;
/// let outcome = Analysis::new().run(table.values(), table.design())?;
/// export::write_results(&Output::file("results.csv")?, &table, &[outcome])?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Errors
/// If there is not one id a row, or the output cannot be written.
pub fn write_results(
    output: &Output,
    rows: &(impl RowNames + ?Sized),
    outcomes: &[Outcome],
) -> Result<(), Error> {
    let parts = outcomes.iter().flat_map(|outcome| {
        let with_outcome = move |findings| (outcome, findings);
        outcome.findings().iter().map(with_outcome)
    });
    let parts: Vec<(&Outcome, &Findings)> = parts.collect();
    check_rows(rows.ids(), outcomes)?;
    let grouped = outcomes.iter().any(|outcome| outcome.group().is_some());
    let header: Vec<&str> = COLUMNS
        .into_iter()
        .chain(grouped.then_some("group"))
        .collect();
    annotated::write(output, rows, &header, parts.len(), |row, part, cells| {
        let (outcome, findings) = parts[part];
        cells.push(findings.method());
        push_fit(cells, outcome, findings, row);
        if grouped {
            cells.push(outcome.group());
        }
    })
}

fn push_fit(cells: &mut Row<'_>, outcome: &Outcome, findings: &Findings, row: usize) {
    let fit = &findings.fits()[row];
    let flags = (!fit.flags.is_empty()).then(|| fit.flags.to_string());
    cells
        .push(fit.status.name())
        .push(fit.n)
        .push(fit.statistic)
        .push(fit.p_nominal)
        .push(findings.p()[row])
        .push(findings.q()[row])
        .push(fit.rhythm.map(|rhythm| rhythm.period))
        .push(fit.rhythm.map(|rhythm| rhythm.peak_time))
        .push(fit.rhythm.map(|rhythm| rhythm.amplitude))
        .push(fit.rhythm.map(|rhythm| rhythm.baseline))
        .push(Cell::text(flags.as_deref()));
    for interval in [fit.amplitude_interval, fit.peak_time_interval] {
        cells.push(interval.map(|Interval { low, .. }| low));
        cells.push(interval.map(|Interval { high, .. }| high));
    }
    cells
        .push(outcome.relative_amplitude(fit))
        .push(Cell::text(fit.model.as_deref()));
}

/// Writes the fitted cosine at each sample's time, on the scale that was tested: one line for each
/// row and method, and one column for each sample. Each sample takes its own group's fit.
///
/// # Errors
/// If the outcomes are not those of `table` and of one list of methods, or the output cannot be
/// written.
pub fn write_fitted(output: &Output, table: &Table, outcomes: &[Outcome]) -> Result<(), Error> {
    let (ids, times) = (table.ids(), table.design().times());
    check_rows(ids, outcomes)?;
    let methods = outcomes.first().map_or(&[][..], Outcome::findings);
    let mut owners = vec![None; times.len()];
    for outcome in outcomes {
        rhythm_core::Error::check_length("methods", methods.len(), outcome.findings().len())?;
        table.design().select(outcome.samples())?;
        outcome
            .samples()
            .iter()
            .for_each(|&sample| owners[sample] = Some(outcome));
    }
    let names = table.sample_names().iter().map(String::as_str);
    let header: Vec<&str> = ["id", "method"].into_iter().chain(names).collect();
    output.write_rows(&header, ids.len() * methods.len(), |line, cells| {
        let (row, method) = (line / methods.len(), line % methods.len());
        cells.push(&ids[row]).push(methods[method].method());
        for (owner, &time) in owners.iter().zip(times) {
            let rhythm = owner.and_then(|outcome| outcome.findings()[method].fits()[row].rhythm);
            cells.push(rhythm.map(|rhythm| rhythm.value_at(time)));
        }
    })
}

fn check_rows(ids: &[String], outcomes: &[Outcome]) -> Result<(), rhythm_core::Error> {
    let mut all = outcomes.iter().flat_map(Outcome::findings);
    all.try_for_each(|findings| {
        rhythm_core::Error::check_length("ids, one for each row", findings.fits().len(), ids.len())
    })
}
