//! Tables with a column of times: one line a value, or one line a sample and one column a series.

mod entries;
mod places;
mod roles;

use super::{
    Dataset, TableReader, columns,
    layout::Layout,
    samples::Samples,
    summary::{self, Contents},
};
use crate::{
    Error, SampleSheet, limits, names,
    text::{Record, Text},
};
use entries::Entries;
use places::Places;
use roles::Roles;

pub(super) fn applies(layout: &Layout<'_>, reader: &TableReader) -> bool {
    if reader.value_column.is_some() {
        return true;
    }
    let names_time = |name: &String| names::time_rank(name) > 0;
    match &reader.sheet {
        _ if reader.times.is_some() => false,
        Some(sheet) => {
            sheet.best_column(&layout.names).1 < 2 && roles::sample_column(layout, reader).is_some()
        }
        None if reader.time_column.is_some() => true,
        // Beside a `time` column, names such as `X1` or `well_4h` are series, not samples.
        None => {
            layout.names.iter().any(names_time)
                && (columns::header_times(layout, None).1.is_err() || roles::holds_times(layout))
        }
    }
}

pub(super) fn read(
    text: Text<'_>,
    layout: &Layout<'_>,
    reader: &TableReader,
) -> Result<Dataset, Error> {
    layout.check_named(layout.columns())?;
    let roles = Roles::find(layout, reader).map_err(|p| p.on_line(layout.header.line))?;
    let file = text.name.clone();
    let mut entries = Entries::read(text, layout, &roles, reader)?;
    let total = roles.id.and_then(|id| entries.take_totals(id));
    let keys: Vec<usize> = roles
        .described
        .iter()
        .copied()
        .filter(|&column| roles.keys.contains(&column) || entries.describes_samples(column, &roles))
        .collect();
    let places = Places::find(&entries, &roles, &keys)?;

    let describe = |&entry: &usize| {
        let cell = |column| entries.text(column, entry).unwrap_or_default().to_owned();
        Record::from_cells(entries.line(entry), layout.columns().map(cell).collect())
    };
    limits::check(
        "cells that describe the samples",
        places.firsts.len() * layout.names.len(),
        limits::VALUES / 10,
    )?;
    let sheet = SampleSheet {
        file: file.clone(),
        separator: layout.separator,
        header: layout.names.clone(),
        rows: places.firsts.iter().map(describe).collect(),
    };
    let mut samples = samples(&sheet, &roles, &keys, reader)?.into_time_order()?;
    let (ids, values) = places.fill(&entries, layout, &roles, &samples.columns)?;
    samples.notes.extend(total.as_deref().map(summary::totals));
    if places.repeats_ids {
        samples.notes.push(
            "an id with more values at one time than most ids have makes further rows".into(),
        );
    }
    let used = |at: &usize| {
        keys.contains(at) || roles.values.binary_search(at).is_ok() || roles.id == Some(*at)
    };
    let name = |at: usize| names::list([&layout.names[at]]);
    let origin = match roles.id {
        Some(id) => format!(
            "long format, with ids from {} and values from {}",
            name(id),
            name(roles.values[0])
        ),
        None => "each column of numbers is a series".to_owned(),
    };
    let left_out = layout
        .columns()
        .filter(|at| !used(at))
        .map(|at| layout.names[at].clone());
    let left_out = left_out.filter(|name| !name.is_empty()).collect();
    summary::dataset(
        Contents {
            file,
            ids,
            values,
            origin,
            left_out,
        },
        samples,
    )
}

fn samples(
    own: &SampleSheet,
    roles: &Roles,
    keys: &[usize],
    reader: &TableReader,
) -> Result<Samples, Error> {
    let joined = |columns: &[usize]| -> Vec<String> {
        let join = |row: &Record| {
            columns
                .iter()
                .map(|&at| row.cell(at))
                .collect::<Vec<_>>()
                .join("_")
        };
        own.rows.iter().map(join).collect()
    };
    let names = roles
        .sample
        .map_or_else(|| joined(keys), |at| joined(&[at]));
    if let Some(sheet) = &reader.sheet {
        let mut samples = Samples::matched(&names, |_| true, sheet, reader)?;
        samples.find_subjects(&samples.names.clone(), false)?;
        return Ok(samples);
    }
    let mut samples = Samples::described(&names, (0..names.len()).collect(), own, reader)?;
    let free = keys
        .iter()
        .copied()
        .filter(|at| Some(*at) != roles.time && !roles.asked.contains(at));
    let (conditions, rest): (Vec<usize>, Vec<usize>) =
        free.partition(|&at| names::is_condition(&own.header[at]));
    let (counters, labels): (Vec<usize>, Vec<usize>) = rest
        .iter()
        .partition(|&&at| Some(at) != roles.sample && names::is_replicate(&own.header[at]));
    if samples.groups.is_none() && !reader.pool {
        if names::classes(joined(&conditions)).len() > 1 {
            let columns = names::list(conditions.iter().map(|&at| &own.header[at]));
            let origin = format!("shown by {columns}, and so not pooled");
            samples.group_by(own.conditions(&conditions)?, &origin)?;
        } else if roles.asked.is_empty() {
            samples.part_conditions(&joined(&labels))?;
        }
    }
    match roles.sample {
        Some(_) => samples.find_subjects(&names, true)?,
        None if counters.is_empty() => {}
        None => {
            let others: Vec<usize> = keys
                .iter()
                .copied()
                .filter(|&at| Some(at) != roles.time)
                .collect();
            samples.find_subjects(&joined(&others), false)?;
        }
    }
    Ok(samples)
}
