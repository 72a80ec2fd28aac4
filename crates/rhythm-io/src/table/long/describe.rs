//! The samples of a long table: their names, groups and subjects.

use rhythm_core::Covariate;

use super::roles::Roles;
use crate::{
    Error, SampleSheet, TableReader, names, numbers, table::samples::Samples, text::Record,
    times::conditions,
};

/// `own` has the first line of each sample, `keys` are its columns that tell samples apart, and
/// `runs` the days that the order of the lines has shown.
pub(super) fn samples(
    own: &SampleSheet,
    roles: &Roles,
    keys: &[usize],
    runs: Option<Vec<u32>>,
    reader: &TableReader,
) -> Result<Samples, Error> {
    let names = roles
        .sample
        .map_or_else(|| joined(own, keys, false), |at| joined(own, &[at], false));
    if let Some(sheet) = &reader.sheet {
        let mut samples = Samples::matched(&names, |_| true, sheet, reader)?;
        samples.find_subjects(&samples.names.clone(), false)?;
        return Ok(samples);
    }
    let mut samples = Samples::described(&names, (0..names.len()).collect(), own, runs, reader)?;
    let mut free = keys.to_vec();
    free.retain(|at| !samples.used.contains(at));
    let counts = |&at: &usize| Some(at) != roles.sample && names::is_replicate(&own.header[at]);
    let (counters, mut labels): (Vec<usize>, Vec<usize>) = free.iter().partition(|at| counts(at));
    // The names of the samples may only repeat a column that was asked for.
    labels.retain(|&at| Some(at) != roles.sample || roles.asked.is_empty());
    if !reader.pool {
        if samples.groups.is_none() {
            part(&mut samples, own, &labels, roles)?;
        }
        samples.note_pooled(&joined(own, &labels, true));
    }
    match roles.sample {
        Some(_) => samples.find_subjects(&names, true)?,
        None if counters.is_empty() => {}
        None => {
            let others = Vec::from_iter(keys.iter().copied().filter(|&at| Some(at) != roles.time));
            samples.find_subjects(&joined(own, &others, false), false)?;
        }
    }
    Ok(samples)
}

/// Makes groups of the columns that are named like conditions, and of those whose labels show some.
fn part(
    samples: &mut Samples,
    own: &SampleSheet,
    labels: &[usize],
    roles: &Roles,
) -> Result<(), Error> {
    let times = samples.design.times();
    let at_each_time = |at: usize| {
        let cells = own.cells(at).into_iter().zip(times);
        names::classes(cells.map(|(cell, time)| (cell, time.to_bits()))).len()
    };
    let mut found = Vec::new();
    for &at in labels.iter().filter(|&&at| Some(at) != roles.sample) {
        let name = &own.header[at];
        let is_dated =
            names::is_day(name) && conditions::overlap(&names::classes(own.cells(at)), times);
        if names::is_condition(name) || is_dated {
            if names::classes(own.cells(at)).len() > 1 {
                found.extend(own.conditions(&[at])?);
            }
        // A column such as `lights` has one label at each time, and parts nothing.
        } else if at_each_time(at) > samples.design.distinct_times().len()
            && let Some(groups) = conditions::find(&joined(own, &[at], true), times)?
        {
            found.push(Covariate::categorical(name, groups));
        }
    }
    // Of two columns that say the same, one is enough.
    let mut seen = Vec::new();
    found.retain(|condition| {
        let is_new = !seen.contains(&condition.classes());
        seen.push(condition.classes());
        is_new
    });
    if !found.is_empty() {
        let columns = names::list(found.iter().map(Covariate::name));
        samples.group_by(found, &format!("shown by {columns}, and so not pooled"))?;
    } else if let Some(at) = roles.sample.filter(|at| labels.contains(at)) {
        samples.part_conditions(&joined(own, &[at], false))?;
    }
    Ok(())
}

/// Each sample's cells in these columns. If `worded`, a bare number gets its column's name in front.
fn joined(own: &SampleSheet, columns: &[usize], worded: bool) -> Vec<String> {
    let cell = |row: &Record, at: usize| match row.cell(at) {
        number if worded && numbers::is_number(number.as_bytes()) => {
            names::words(&own.header[at]).concat() + number
        }
        text => text.to_owned(),
    };
    let join = |row: &Record| Vec::from_iter(columns.iter().map(|&at| cell(row, at))).join("_");
    own.rows.iter().map(join).collect()
}
