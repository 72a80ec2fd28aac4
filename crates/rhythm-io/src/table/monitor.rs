//! Files of TriKinetics' Drosophila activity monitors.
//!
//! They have no header. A line is one reading: its number, date, time and status, six further
//! cells of which the fourth is the kind of measurement, and then 32 channels.

use rhythm_core::{Covariate, Design};

use super::{
    Dataset, TableReader,
    measurements::Numbers,
    samples::Samples,
    summary::{self, Contents},
};
use crate::{
    Decimal, Error, limits, names,
    text::{Record, Text, dates_a_clock},
    times,
};

const DATE: usize = 1;
const CLOCK: usize = 2;
const STATUS: usize = 3;
const KIND: usize = 7;
const CHANNELS: std::ops::Range<usize> = 10..42;

/// The titles above the first reading, if this is such a file and no setting says otherwise.
pub(super) fn titles<'a>(head: &'a [Record], reader: &TableReader) -> Option<&'a [Record]> {
    if reader.times.is_some() || reader.sheet.is_some() || reader.asked_columns().next().is_some() {
        return None;
    }
    let first = head
        .iter()
        .position(|record| record.reach() > CHANNELS.start)?;
    let is_monitor = head[first].cells.len() >= CHANNELS.end
        && head[first].reach() <= CHANNELS.end
        && dates_a_clock(&head[first..=first], DATE);
    is_monitor.then(|| &head[..first])
}

pub(super) fn read(
    mut text: Text<'_>,
    titles: &[Record],
    reader: &TableReader,
) -> Result<Dataset, Error> {
    if let Some(last) = titles.last() {
        text.skip_past(last);
    }
    let (file, channels) = (text.name.clone(), Vec::from_iter(CHANNELS));
    let numbers = Numbers {
        decimal: reader.decimal.unwrap_or(Decimal::Point),
        missing: &reader.missing,
    };
    let (mut lines, mut stamps, mut kinds, mut values) = (vec![], vec![], vec![], vec![]);
    let mut faults = 0;
    for chunk in text {
        chunk?.for_each(|line| {
            line.check_shape(CHANNELS.end, CHANNELS.end)?;
            limits::check("samples", lines.len() + 1, Design::MAX_SAMPLES)?;
            lines.push(line.number());
            stamps.push(format!("{} {}", line.text(DATE)?, line.text(CLOCK)?));
            kinds.push(line.text(KIND)?.to_owned());
            if numbers.decimal.parse(line.bytes(STATUS)) == Some(1.0) {
                return numbers.read_into(&mut values, line, &channels);
            }
            // The monitor writes zeros for a reading that failed.
            faults += 1;
            values.resize(values.len() + CHANNELS.len(), f64::NAN);
            Ok(())
        })?;
    }
    let cells: Vec<&str> = stamps.iter().map(String::as_str).collect();
    let times = times::read_cells(&cells, reader.timing.dates)
        .map_err(|(at, problem)| problem.in_cell(lines[at], DATE))?;
    let origin = "the date and the clock".to_owned();
    let mut samples = Samples::new(&stamps, (0..stamps.len()).collect(), times, origin)?;
    if names::classes(&kinds).len() > 1 && !reader.pool {
        let kinds = Covariate::categorical("measurement", kinds);
        samples.group_by(vec![kinds], "for the kinds of measurement")?;
    }
    if faults > 0 {
        let faults = names::plural(faults, "reading");
        samples
            .notes
            .push(format!("gaps stand for {faults} whose status is not 1"));
    }
    let samples = samples.into_time_order()?;
    let contents = Contents {
        file,
        ids: (1..=CHANNELS.len())
            .map(|n| format!("channel_{n}"))
            .collect(),
        values: summary::transposed(&values, CHANNELS.len(), &samples.columns),
        origin: "a Drosophila activity monitor file, with one row a channel".to_owned(),
        ..Contents::default()
    };
    summary::dataset(contents, samples, reader)
}
