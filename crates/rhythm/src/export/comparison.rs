use rhythm_core::RowNames;
use rhythm_io::{Error, Output, Row};

use super::annotated;
use crate::{Call, Compared, methods::compare::Estimate};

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
/// The annotation of a table comes last.
///
/// ```no_run
/// use rhythm::{Comparison, Groups, export, io::{Output, Source, TableReader}};
///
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
    let header = header(compared.groups().names());
    annotated::write(output, rows, &header, 1, |row, _, cells| {
        let (tests, fits) = (compared.tests()[row], compared.fits(row));
        cells.push(tests.status.name());
        cells.push(tests.p_rhythm).push(compared.q_rhythm()[row]);
        cells
            .push(tests.p_baseline)
            .push(compared.q_baseline()[row]);
        cells.push(compared.calls()[row].map(Call::name));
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
    })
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

fn push_estimates(cells: &mut Row<'_>, estimates: [Option<Estimate>; 3]) {
    for estimate in estimates {
        let interval = estimate.and_then(|estimate| estimate.interval);
        cells.push(estimate.map(|estimate| estimate.value));
        cells
            .push(interval.map(|i| i.low))
            .push(interval.map(|i| i.high));
    }
}
