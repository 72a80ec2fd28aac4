//! Tables with one column a sample.

use std::collections::HashSet;

use super::{
    Dataset, TableReader,
    layout::{Kind, Layout},
    samples::Samples,
    summary::{self, Contents},
    values::{RowParser, Rows},
};
use crate::{
    Error, Problem, names,
    text::Text,
    times::{self, Reading},
};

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
    let is_sample: HashSet<usize> = samples.columns.iter().copied().collect();
    let mut others: Vec<usize> = layout
        .columns()
        .filter(|at| !is_sample.contains(at))
        .collect();
    others.retain(|&at| layout.kinds[at] != Kind::Empty || !layout.names[at].is_empty());
    let id = named_id.or_else(|| id_column(layout, &others));
    others.retain(|&at| Some(at) != id);
    let is_unnamed =
        |&&at: &&usize| layout.names[at].is_empty() && layout.kinds[at] == Kind::Numbers;
    if let Some(&at) = others.iter().filter(|&&at| at > 0).find(is_unnamed) {
        return Err(Problem::UnnamedColumn.in_cell(layout.header.line, at));
    }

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
    let covariates = reader.covariates.iter().map(|(name, _)| name);
    if let Some(name) = reader.group.iter().chain(covariates).next() {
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

/// The columns whose names hold times; or, with the reason why not, all that may be samples.
pub(super) fn header_times(
    layout: &Layout<'_>,
    id: Option<usize>,
) -> (Vec<usize>, Result<Reading, String>) {
    let shapes: Vec<String> = layout.names.iter().map(|name| names::shape(name)).collect();
    let holds = |kind| layout.columns().filter(move |&at| layout.kinds[at] == kind);
    let measured: HashSet<&String> = holds(Kind::Numbers).map(|at| &shapes[at]).collect();
    // A sample full of words is an error to report, not annotation to pass over.
    let may_be_sample = |&at: &usize| {
        let alike =
            shapes[at].contains('0') && (measured.is_empty() || measured.contains(&shapes[at]));
        let names_ids = !shapes[at].contains('0') && names::is_id(&layout.names[at]);
        Some(at) != id
            && !shapes[at].is_empty()
            && !names_ids
            && (layout.kinds[at] != Kind::Text || alike)
    };
    let columns: Vec<usize> = layout.columns().filter(may_be_sample).collect();
    let reading = times::read_names(&layout.names_of(&columns)).and_then(|reading| {
        let untimed = (0..columns.len()).filter(|at| reading.indices.binary_search(at).is_err());
        let untimed: Vec<usize> = untimed
            .map(|at| columns[at])
            .filter(|&at| shapes[at].contains('0'))
            .collect();
        if untimed.len() > reading.indices.len() {
            return Err(format!(
                "some names hold one, but not {}",
                names::list(layout.names_of(&untimed))
            ));
        }
        Ok(reading)
    });
    match &reading {
        Ok(found) => (
            found.indices.iter().map(|&at| columns[at]).collect(),
            reading,
        ),
        Err(_) => (columns, reading),
    }
}

/// The columns that a list of `count` times is meant for: all that may be samples, or those of
/// them whose names are numbered. Otherwise a list that is one short could pass unnoticed.
fn columns_for(
    count: usize,
    columns: Vec<usize>,
    layout: &Layout<'_>,
) -> Result<Vec<usize>, Problem> {
    let is_numbered = |at: &usize| names::shape(&layout.names[*at]).contains('0');
    let numbered: Vec<usize> = columns.iter().copied().filter(is_numbered).collect();
    let mostly_numbered = 2 * numbered.len() > columns.len();
    let columns = if columns.len() != count && mostly_numbered {
        numbered
    } else {
        columns
    };
    if columns.len() == count {
        return Ok(columns);
    }
    Err(Problem::TimeCount {
        expected: columns.len(),
        found: count,
        columns: names::list(layout.names_of(&columns)),
    })
}

/// A column called `id`; else the first that is named or filled like one; else the first.
fn id_column(layout: &Layout<'_>, others: &[usize]) -> Option<usize> {
    let name = |at: usize| layout.names[at].as_str();
    let numbers_rows = |at: usize| {
        let from = |first: usize| {
            layout
                .cells(at)
                .zip(first..)
                .all(|(cell, n)| cell.parse() == Ok(n))
        };
        matches!(name(at), "" | "X" | "index" | "Unnamed: 0") && (from(0) || from(1))
    };
    let holds_ids = |at: usize| {
        let distinct: HashSet<&str> = layout.cells(at).filter(|c| !c.contains(' ')).collect();
        layout.kinds[at] == Kind::Text && 10 * distinct.len() > 9 * layout.rows.len()
    };
    let likely = |at: usize| {
        (name(at).is_empty() || names::is_id(name(at)) || holds_ids(at)) && !numbers_rows(at)
    };
    let varies = |at: usize| layout.cells(at).any(|cell| cell != layout.rows[0].cell(at));
    let find = |test: &dyn Fn(usize) -> bool| others.iter().copied().find(|&at| test(at));
    find(&|at| names::is_plain_id(name(at)))
        .or_else(|| find(&|at| likely(at) && varies(at)))
        .or_else(|| find(&likely))
        .or_else(|| find(&|at| layout.kinds[at] == Kind::Text))
        .or_else(|| find(&|at| at == 0))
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
