use rhythm_io::{Cell, Error, Output};
use rhythm_recordings::{Group, Measured};

use crate::estimates::push_estimates;

#[rustfmt::skip]
const SERIES_COLUMNS: [&str; 25] = [
    "id", "status", "p", "q",
    "period", "period_low", "period_high",
    "peak_time", "peak_time_low", "peak_time_high",
    "amplitude", "amplitude_low", "amplitude_high",
    "damping", "damping_low", "damping_high",
    "middle_peak", "middle_peak_low", "middle_peak_high",
    "baseline", "harmonics", "n", "statistic", "flags", "death",
];

/// The estimates of a group, each of which has an interval and a difference from the reference.
const GROUP_ESTIMATES: [&str; 5] = [
    "period",
    "peak_time",
    "rhythmic_share",
    "amplitude",
    "damping",
];

/// Writes one line for each series, in input order. With groups, there is a last column `group`.
///
/// ```no_run
/// # use {rhythm_export as export, rhythm_recordings::PeriodAnalysis};
/// # use rhythm_io::{Output, Source, TableReader};
/// let table = TableReader::new().read(Source::open("plate.csv")?)?.table;
/// let measured = PeriodAnalysis::new().run(table.values(), table.design())?;
/// export::write_recordings(&Output::file("periods.csv")?, table.ids(), &measured, &[])?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Errors
/// If there is not one id a series, or the output cannot be written.
pub fn write_recordings(
    output: &Output,
    ids: &[String],
    measured: &Measured,
    groups: &[Group],
) -> Result<(), Error> {
    let recordings = measured.recordings();
    rhythm_core::Error::check_length("ids, one for each row", recordings.len(), ids.len())?;
    let labels = Group::labels(groups, ids.len());
    let header: Vec<&str> = SERIES_COLUMNS
        .into_iter()
        .chain(groups.first().map(|_| "group"))
        .collect();
    output.write_rows(&header, ids.len(), |row, cells| {
        let (recording, found) = (&recordings[row], recordings[row].oscillation);
        cells
            .push(&ids[row])
            .push(recording.status.name())
            .push(recording.p)
            .push(recording.q);
        let estimates = found.map(|it| {
            [
                it.period,
                it.peak_time,
                it.amplitude,
                it.damping,
                it.middle_peak,
            ]
            .map(Some)
        });
        push_estimates(cells, estimates.unwrap_or_default());
        let flags = (!recording.remarks.is_empty()).then(|| recording.remarks.to_string());
        cells
            .push(found.map(|found| found.baseline))
            .push(found.map(|found| found.harmonics))
            .push(recording.n)
            .push(recording.score)
            .push(Cell::text(flags.as_deref()))
            .push(recording.death);
        if !groups.is_empty() {
            cells.push(labels[row]);
        }
    })
}

/// Writes one line for each group of series: its means, and their differences from the reference.
///
/// # Errors
/// If the output cannot be written.
pub fn write_recording_groups(output: &Output, groups: &[Group]) -> Result<(), Error> {
    let mut header = Vec::from(["group", "reference", "series", "averaged"].map(String::from));
    for kind in ["", "_difference"] {
        let with_ends = |name| ["", "_low", "_high"].map(|end| format!("{name}{kind}{end}"));
        header.extend(GROUP_ESTIMATES.into_iter().flat_map(with_ends));
    }
    header.extend(["period_sd", "period_difference_p"].map(String::from));
    let header: Vec<&str> = header.iter().map(String::as_str).collect();
    let reference = groups
        .iter()
        .find(|group| group.difference.is_none())
        .map(|group| &group.name);
    output.write_rows(&header, groups.len(), |line, cells| {
        let (it, difference) = (&groups[line], groups[line].difference);
        cells
            .push(&it.name)
            .push(reference)
            .push(it.rows.len())
            .push(it.averaged);
        push_estimates(
            cells,
            [
                it.period,
                it.peak_time,
                it.rhythmic_share,
                it.amplitude,
                it.damping,
            ],
        );
        let differences = difference.map(|it| {
            [
                it.period,
                it.peak_time,
                it.rhythmic_share,
                it.amplitude,
                it.damping,
            ]
        });
        push_estimates(cells, differences.unwrap_or_default());
        cells
            .push(it.period_sd)
            .push(difference.and_then(|it| it.period_p));
    })
}
