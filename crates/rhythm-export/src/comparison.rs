use rhythm_compare::{Call, Compared};
use rhythm_core::RowNames;
use rhythm_io::{Cell, Error, Output, Row};

use crate::{annotated, estimates::push_estimates};

const TESTS: [&str; 9] = [
    "id",
    "status",
    "p_rhythm",
    "q_rhythm",
    "p_baseline",
    "q_baseline",
    "call",
    "p_cycling",
    "q_cycling",
];

/// Writes one line for each row, in input order: the tests and the call, each group's estimates,
/// then each group's differences from the reference. Their columns end in the group's name.
/// Patterns, periods and effects follow where the design has them. The annotation of a table comes
/// last.
///
/// ```no_run
/// # use {rhythm_compare::{Comparison, Groups}, rhythm_export as export};
/// # use rhythm_io::{Output, Source, TableReader};
/// let data = TableReader::new().read(Source::open("liver.tsv")?)?;
/// let groups = Groups::new(data.groups.unwrap_or_default())?;
/// let compared = Comparison::new().run(data.table.values(), data.table.design(), &groups)?;
/// export::write_comparison(&Output::stdout(), &data.table, &compared)?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Errors
/// If there is not one id a row, or the output cannot be written.
pub fn write_comparison(
    output: &Output,
    rows: &(impl RowNames + ?Sized),
    compared: &Compared,
) -> Result<(), Error> {
    let ids = rows.ids();
    rhythm_core::Error::check_length("ids, one for each row", compared.tests().len(), ids.len())?;
    let header = [header(compared.groups().names()), further_header(compared)].concat();
    annotated::write(output, rows, &header, 1, |row, _, cells| {
        let (tests, fits) = (compared.tests()[row], compared.fits(row));
        cells.push(tests.status.name());
        cells.push(tests.p_rhythm).push(compared.q_rhythm()[row]);
        cells
            .push(tests.p_baseline)
            .push(compared.q_baseline()[row]);
        cells.push(Cell::text(compared.calls()[row].map(Call::name)));
        cells.push(tests.p_cycling).push(compared.q_cycling()[row]);
        for (group, fit) in fits.iter().enumerate() {
            cells
                .push(fit.n)
                .push(fit.p_cycling)
                .push(compared.q_cycling_in(group)[row]);
            push_estimates(cells, [fit.baseline, fit.amplitude, fit.peak_time]);
        }
        for change in fits[1..].iter().map(|fit| fit.difference) {
            if fits.len() > 2 {
                cells.push(change.map(|change| change.p_rhythm));
            }
            push_estimates(
                cells,
                change.map_or([None; 3], |c| [c.baseline, Some(c.amplitude), c.peak_time]),
            );
        }
        push_further(cells, compared, row);
    })
}

/// The columns that only some designs have.
fn further_header(compared: &Compared) -> Vec<String> {
    let (groups, mut header) = (compared.groups().names(), Vec::new());
    let with_ends =
        |name: &str, of: &str| ["", "_low", "_high"].map(|end| format!("{name}{end}_{of}"));
    if compared.has_patterns() {
        header.extend(groups.iter().map(|group| format!("pattern_in_{group}")));
        header.push("pattern_weight".to_owned());
    }
    if !compared.q_period().is_empty() {
        header.extend(["p_period", "q_period"].map(String::from));
        header.extend(groups.iter().flat_map(|group| with_ends("period", group)));
    }
    for effect in compared.effects() {
        header.extend(["p", "q"].map(|kind| format!("{kind}_effect_{}", effect.name)));
        if !effect.amplitude_slopes.is_empty() {
            header.extend(with_ends("amplitude_slope", &effect.name));
            header.extend(with_ends("peak_time_slope", &effect.name));
        }
    }
    header
}

fn push_further(cells: &mut Row<'_>, compared: &Compared, row: usize) {
    let (tests, fits) = (compared.tests()[row], compared.fits(row));
    if compared.has_patterns() {
        for fit in fits {
            cells.push(fit.pattern.map(usize::from));
        }
        cells.push(tests.pattern_weight);
    }
    if let Some(&q) = compared.q_period().get(row) {
        cells.push(tests.p_period).push(q);
        push_estimates(cells, fits.iter().map(|fit| fit.period));
    }
    for effect in compared.effects() {
        cells.push(effect.p[row]).push(effect.q[row]);
        let slopes = [&effect.amplitude_slopes, &effect.peak_time_slopes];
        push_estimates(cells, slopes.iter().filter_map(|own| own.get(row).copied()));
    }
}

fn header(groups: &[String]) -> Vec<String> {
    let estimates = |kind: &'static str| {
        let with_ends = move |name| ["", "_low", "_high"].map(|end| format!("{name}{kind}{end}"));
        ["baseline", "amplitude", "peak_time"]
            .into_iter()
            .flat_map(with_ends)
    };
    let mut header: Vec<String> = TESTS.map(String::from).into();
    for group in groups {
        let names = ["n", "p_cycling", "q_cycling"]
            .map(String::from)
            .into_iter()
            .chain(estimates(""));
        header.extend(names.map(|name| format!("{name}_{group}")));
    }
    for group in &groups[1..] {
        // With two groups, this test is the overall one.
        let names = (groups.len() > 2)
            .then(|| "p_rhythm".to_owned())
            .into_iter()
            .chain(estimates("_diff"));
        header.extend(names.map(|name| format!("{name}_{group}")));
    }
    header
}
