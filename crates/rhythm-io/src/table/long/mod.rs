//! Tables with a column of times: one line a value, or one line a sample and one column a series.

mod days;
mod describe;
mod entries;
mod places;
mod roles;

use rhythm_core::Annotation;

use super::{
    Dataset, TableReader, columns,
    layout::Layout,
    meaning::Clue,
    summary::{self, Contents},
};
use crate::{
    Error, Problem, SampleSheet, TimeUnit, limits, names, numbers,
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
        _ if reader.times.is_some() || !reader.sheets_in_order.is_empty() => false,
        Some(sheet) => {
            sheet.best_column(&layout.names).1 < 2 && roles::sample_column(layout, reader).is_some()
        }
        None if reader.time_column.is_some() => true,
        // Beside a `time` column, names such as `X1` or `well_4h` are series, not samples.
        None => {
            layout.names.iter().any(names_time)
                && (columns::header_times(layout, None, reader.timing)
                    .1
                    .is_err_and(|problem| matches!(problem, Problem::NoTimes(_)))
                    || roles::holds_times(layout))
        }
    }
}

pub(super) fn read(
    mut text: Text<'_>,
    layout: &Layout<'_>,
    reader: &TableReader,
) -> Result<Dataset, Error> {
    layout.check_named(layout.columns())?;
    let roles = Roles::find(layout, reader).map_err(|p| p.on_line(layout.header.line))?;
    let below = layout.lines_below(|row| continues_header(row, layout, &roles));
    if let Some(id) = roles.id {
        layout.doubt_ids(id)?;
    }
    let file = text.name.clone();
    text.skip_past(below.last().unwrap_or(layout.header));
    let mut entries = Entries::read(text, layout, &roles, reader)?;
    let total = entries.take_totals(roles.id.unwrap_or(0));
    let keys: Vec<usize> = roles
        .described
        .iter()
        .copied()
        .filter(|&column| roles.keys.contains(&column) || entries.describes_samples(column, &roles))
        .collect();
    let mut places = Places::find(&entries, &roles, &keys)?;
    entries.days = days::by_order(&entries, layout, &roles, &keys, places.replicated, reader)?;
    if entries.days.is_some() {
        places = Places::find(&entries, &roles, &keys)?;
    }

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
    let runs = entries.days.as_ref();
    let runs = runs.map(|days| places.firsts.iter().map(|&entry| days[entry]).collect());
    let mut samples = describe::samples(&sheet, &roles, &keys, runs, reader)?.into_time_order()?;
    for unit in below.iter().filter_map(|row| unit_on(row, &roles)) {
        // `8:30` has been read as hours, and is the same number as minutes and seconds.
        samples.unit = samples
            .unit
            .filter(|_| unit != TimeUnit::Minutes)
            .or(Some(unit));
    }
    let (ids, values) = places.fill(&entries, layout, &roles, &samples.columns)?;
    samples.notes.extend(total.as_deref().map(summary::totals));
    if places.repeats_ids {
        samples.notes.push(
            "an id with more values at one time than most ids have makes further rows".into(),
        );
    }
    samples.notes.extend(
        below
            .iter()
            .map(|row| format!("line {} is read as labels", row.line)),
    );
    let (annotated, annotations) = match roles.id {
        Some(id) => {
            let mut columns = roles.described.clone();
            columns.retain(|&at| {
                !keys.contains(&at)
                    && columns::annotates(layout, at)
                    && entries.describes_ids(at, id)
            });
            let annotations = columns
                .iter()
                .map(|&at| annotation(&entries, &places, at, &layout.names[at]));
            (columns.clone(), annotations.collect())
        }
        None => (
            Vec::new(),
            below
                .iter()
                .map(|row| line_of_labels(row, &roles))
                .collect(),
        ),
    };
    let used = |at: &usize| {
        keys.contains(at)
            || annotated.contains(at)
            || roles.values.binary_search(at).is_ok()
            || roles.id == Some(*at)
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
    let contents = Contents {
        shared: None,
        file,
        ids,
        values,
        origin,
        left_out,
        annotations,
        clues: clues(layout, &roles),
    };
    summary::dataset(contents, samples, reader)
}

/// Whether a line holds units or labels: it has no time, and either no value or a word for its time.
fn continues_header(row: &Record, layout: &Layout<'_>, roles: &Roles) -> bool {
    let Some(time) = roles.time.map(|at| row.cell(at)) else {
        return false;
    };
    let has_value = roles
        .values
        .iter()
        .any(|&at| numbers::is_number(row.cell(at).as_bytes()));
    let is_labelled = roles.id.is_none() && !numbers::is_missing(time.as_bytes());
    row.cells != layout.header.cells && !names::is_numbered(time) && (is_labelled || !has_value)
}

fn annotation(entries: &Entries, places: &Places, column: usize, name: &str) -> Annotation {
    let cell = |&entry: &usize| entries.text(column, entry).unwrap_or_default().to_owned();
    Annotation {
        name: name.to_owned(),
        cells: places.row_firsts.iter().map(cell).collect(),
    }
}

/// The unit of the times, on a line of units below the header.
fn unit_on(row: &Record, roles: &Roles) -> Option<TimeUnit> {
    TimeUnit::from_column(row.cell(roles.time?))
}

/// What a line below the header says of each series, under the name in its column of times.
fn line_of_labels(row: &Record, roles: &Roles) -> Annotation {
    let name = roles
        .time
        .map(|at| row.cell(at))
        .filter(|name| !name.is_empty());
    let name = unit_on(row, roles).map(|_| "unit").or(name);
    Annotation {
        name: name.unwrap_or("label").to_owned(),
        cells: roles
            .values
            .iter()
            .map(|&at| row.cell(at).to_owned())
            .collect(),
    }
}

fn clues(layout: &Layout<'_>, roles: &Roles) -> Vec<Clue> {
    match layout.names_of(&roles.values)[..] {
        [only] => vec![Clue::Column(only.to_owned())],
        ref series => layout.captions(series),
    }
}
