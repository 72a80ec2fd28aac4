//! Tables with one column a sample.

use std::collections::HashSet;

use super::{
    Dataset, TableReader,
    columns::{columns_for, header_times, id_column},
    layout::{Kind, Layout},
    samples::Samples,
    summary::{self, Contents},
    values::{RowParser, Rows},
};
use crate::{Error, Problem, names, text::Text, times::Reading};

pub(super) fn read(
    text: Text<'_>,
    layout: &Layout<'_>,
    reader: &TableReader,
) -> Result<Dataset, Error> {
    let on_header = |problem: Problem| problem.on_line(layout.header.line);
    let named_id = reader
        .id_column
        .as_ref()
        .map(|name| names::position(&layout.names, name));
    let named_id = named_id.transpose().map_err(on_header)?;
    let mut samples = find_samples(layout, named_id, reader)?.into_time_order()?;
    samples.find_subjects(&samples.names.clone(), false)?;
    let is_sample: HashSet<usize> = samples.columns.iter().copied().collect();
    let mut others: Vec<usize> = layout
        .columns()
        .filter(|at| !is_sample.contains(at))
        .collect();
    others.retain(|&at| layout.kinds[at] != Kind::Empty || !layout.names[at].is_empty());
    let id = named_id.or_else(|| id_column(layout, &others));
    others.retain(|&at| Some(at) != id);
    layout.check_named(others.iter().copied())?;

    let file = text.name.clone();
    let parser = RowParser {
        layout,
        id,
        samples: &samples.columns,
        numbers: layout.numbers(&samples.columns, reader)?,
    };
    let mut rows = parser.read(text)?;
    if rows.ids.is_empty() {
        return Err(on_header(Problem::NoRows));
    }
    let total = take_totals(&mut rows, samples.design.times());
    samples.notes.extend(total.as_deref().map(summary::totals));
    let origin = match id {
        Some(at) if layout.names[at].is_empty() => format!("ids from column {}", at + 1),
        Some(at) => format!("ids from {}", names::list([&layout.names[at]])),
        None => {
            rows.ids = (1..=rows.ids.len()).map(|row| row.to_string()).collect();
            "no column holds ids, so the rows are numbered".to_owned()
        }
    };
    let contents = Contents {
        file,
        ids: rows.ids,
        values: rows.values,
        origin,
        left_out: others.iter().map(|&at| layout.names[at].clone()).collect(),
    };
    summary::dataset(contents, samples)
}

fn find_samples(
    layout: &Layout<'_>,
    id: Option<usize>,
    reader: &TableReader,
) -> Result<Samples, Error> {
    let on_header = |problem: Problem| problem.on_line(layout.header.line);
    if let Some(sheet) = &reader.sheet {
        let measured = |at| layout.kinds[at] == Kind::Numbers && Some(at) != id;
        return Samples::matched(&layout.names, measured, sheet, reader);
    }
    if let Some(name) = reader.asked_columns().next() {
        return Err(Problem::SheetNeeded(name.clone()).into());
    }
    let (columns, reading) = header_times(layout, id);
    let (mut samples, remainders) = match (&reader.times, reading) {
        (None, Err(reason)) => return Err(on_header(Problem::NoTimes(reason))),
        (
            None,
            Ok(Reading {
                times,
                unit,
                remainders,
                notes,
                ..
            }),
        ) => {
            let mut samples =
                Samples::new(&layout.names, columns, (times, unit), "the header".into())?;
            samples.notes.extend(notes);
            (samples, remainders)
        }
        (Some(times), reading) => {
            let timed = reading.ok().filter(|_| columns.len() == times.len());
            let columns = match timed {
                Some(_) => columns,
                None => columns_for(times.len(), columns, layout).map_err(on_header)?,
            };
            let samples = Samples::new(
                &layout.names,
                columns,
                (times.clone(), None),
                "the list given".into(),
            )?;
            let remainders = timed.map_or_else(|| samples.names.clone(), |r| r.remainders);
            (samples, remainders)
        }
    };
    if !reader.pool {
        let above = layout.labels_above(&samples.columns);
        let prefixed = |(at, rest): (usize, &String)| {
            format!("{}_{rest}", above.as_ref().map_or("", |labels| labels[at]))
        };
        let remainders: Vec<String> = remainders.iter().enumerate().map(prefixed).collect();
        samples.part_conditions(&remainders).map_err(on_header)?;
    }
    Ok(samples)
}

/// Removes a last row that is called a total and is one. A spreadsheet's automatic sum takes in
/// a header of numbers too.
fn take_totals(rows: &mut Rows, times: &[f64]) -> Option<String> {
    if !names::is_total(rows.ids.last()?) {
        return None;
    }
    let width = times.len();
    let (others, totals) = rows.values.split_at(rows.values.len() - width);
    let is_sum = |(column, total): (usize, &f64)| {
        let above = others
            .iter()
            .skip(column)
            .step_by(width)
            .filter(|value| !value.is_nan());
        let (sum, size) = above.fold((0.0, 0.0), |(sum, size), v| (sum + v, size + v.abs()));
        let is_near = |sum: f64| (sum - total).abs() <= 1e-3 * size;
        total.is_nan() || is_near(sum) || is_near(sum + times[column])
    };
    if rows.ids.len() < 3 || !totals.iter().enumerate().all(is_sum) {
        return None;
    }
    rows.values.truncate(others.len());
    rows.ids.pop()
}
