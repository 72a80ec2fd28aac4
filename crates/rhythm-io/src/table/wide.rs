//! Tables with one column a sample.

use std::collections::HashSet;

use rhythm_core::Annotation;

use super::{
    Dataset, TableReader,
    columns::{annotates, header_times, id_column, possible_samples},
    doubts::Course,
    layout::{Kind, Layout},
    listed,
    samples::Samples,
    summary::{self, Contents},
    values::{RowParser, Rows},
};
use crate::{
    Error, Frame, Problem, Restarts, SampleSheet, names,
    text::{Record, Text},
    times::{Reading, Times},
};

pub(super) fn read(
    mut text: Text<'_>,
    frame: Option<&Frame>,
    layout: &Layout<'_>,
    reader: &TableReader,
) -> Result<Dataset, Error> {
    let on_header = |problem: Problem| problem.on_line(layout.header.line);
    let named_id = reader
        .id_column
        .as_ref()
        .map(|name| names::position(&layout.names, name));
    let named_id = named_id.transpose().map_err(on_header)?;
    let below = layout.lines_below(|row| {
        layout.opens_as_labels(row)
            && layout.is_wordy(row, &reader.missing)
            && row.cells != layout.header.cells
    });
    let samples = match (find_samples(layout, named_id, below, reader), &reader.times) {
        (Err(error), Some(list)) if matches!(error.problem(), Problem::TimeCount { .. }) => {
            return listed::for_lines(text, layout, list, reader, error);
        }
        (samples, _) => samples?,
    };
    let is_sample: HashSet<usize> = samples.columns.iter().copied().collect();
    let mut others: Vec<usize> = layout
        .columns()
        .filter(|at| !is_sample.contains(at))
        .collect();
    others.retain(|&at| layout.kinds[at] != Kind::Empty || !layout.names[at].is_empty());
    let id = named_id.or_else(|| id_column(layout, &others, samples.columns[0]));
    others.retain(|&at| Some(at) != id);
    layout.check_named(others.iter().copied())?;
    layout.doubt_rows(below.len(), &reader.missing)?;
    if let Some(id) = id.filter(|_| named_id.is_none()) {
        layout.doubt_ids(id)?;
    }
    let (annotated, left_out): (Vec<usize>, Vec<usize>) =
        others.iter().partition(|&&at| annotates(layout, at));

    let mut samples = samples.into_time_order()?;
    samples.find_subjects(&samples.names.clone(), false)?;
    let file = text.name.clone();
    let parser = RowParser {
        layout,
        id,
        samples: &samples.columns,
        annotated: &annotated,
        numbers: layout.numbers(&samples.columns, reader)?,
    };
    text.skip_past(below.last().unwrap_or(layout.header));
    let taken = frame
        .filter(|_| below.is_empty())
        .map(|frame| parser.take(frame));
    let mut rows = taken
        .transpose()?
        .flatten()
        .map_or_else(|| parser.read(text), Ok)?;
    if rows.ids.is_empty() {
        return Err(on_header(Problem::NoRows));
    }
    let total = take_totals(&mut rows, samples.design.times());
    samples.notes.extend(total.as_deref().map(summary::totals));
    samples.notes.extend(
        below
            .iter()
            .map(|row| format!("line {} is read as labels", row.line)),
    );
    let origin = match id {
        Some(at) if layout.names[at].is_empty() => format!("ids from column {}", at + 1),
        Some(at) => format!("ids from {}", names::list([&layout.names[at]])),
        None => {
            rows.ids = (1..=rows.ids.len()).map(|row| row.to_string()).collect();
            "no column holds ids, so the rows are numbered".to_owned()
        }
    };
    let name = |&at: &usize| layout.names[at].clone();
    let annotations = annotated.iter().map(name).zip(rows.annotations);
    let contents = Contents {
        file,
        ids: rows.ids,
        values: rows.values,
        shared: rows.shared,
        origin,
        left_out: left_out.iter().map(name).collect(),
        annotations: annotations
            .map(|(name, cells)| Annotation { name, cells })
            .collect(),
        clues: layout.captions(&layout.names_of(&samples.columns)),
    };
    summary::dataset(contents, samples, reader)
}

/// The samples in the order of their columns. `below` are lines that continue the header.
fn find_samples(
    layout: &Layout<'_>,
    id: Option<usize>,
    below: &[Record],
    reader: &TableReader,
) -> Result<Samples, Error> {
    let on_header = |problem: Problem| problem.on_line(layout.header.line);
    if let Some(sheet) = &reader.sheet {
        let measured = |at| layout.kinds[at] == Kind::Numbers && Some(at) != id;
        return Samples::matched(&layout.names, measured, sheet, reader);
    }
    let in_order = |samples| SampleSheet::joined(&reader.sheets_in_order, samples);
    let has_times =
        reader.time_column.is_some() || reader.sheets_in_order.iter().any(SampleSheet::has_times);
    let possible = possible_samples(layout, id);
    if reader.times.is_none()
        && has_times
        && let Some(sheet) = in_order(possible.len())?
    {
        let mut samples = Samples::described(&layout.names, possible, &sheet, None, reader)?;
        samples.note_pooled_conditions(&sheet, reader);
        return Ok(samples);
    }
    if let Some(name) = reader
        .asked_columns()
        .next()
        .filter(|_| reader.sheets_in_order.is_empty())
    {
        return Err(Problem::SheetNeeded(name.clone()).into());
    }
    let (reading, origin) = match &reader.times {
        Some(list) => (
            listed::for_columns(layout, id, list, reader),
            listed::ORIGIN,
        ),
        None => (in_header(layout, id, reader), "the header"),
    };
    let Reading {
        indices: columns,
        mut times,
        remainders,
    } = reading.map_err(on_header)?;
    layout.doubt_blocks(&columns)?;
    let mut above = layout.labels(&columns, below);
    if reader.times.is_none() {
        times
            .add_labelled_days(&mut above, reader.timing, "as the labels say")
            .map_err(on_header)?;
    }
    let sheet = in_order(columns.len())?;
    let mut labels: Vec<String> = above
        .into_iter()
        .zip(remainders)
        .map(|(label, rest)| label + &rest)
        .collect();
    // Times that start again in another group or subject are not another day.
    if let Some(sheet) = &sheet {
        for name in reader.groups.iter().chain(&reader.subject) {
            let cells = sheet.cells(sheet.position(name)?);
            labels
                .iter_mut()
                .zip(cells)
                .for_each(|(label, cell)| *label += cell);
        }
    }
    if reader.times.is_none() {
        follow_runs(&mut times, &labels, reader).map_err(|at| {
            let problem = Problem::TimesRestart(names::excerpt(&layout.names[columns[at]]));
            problem.in_cell(layout.header.line, columns[at])
        })?;
    }
    let mut samples = Samples::new(&layout.names, columns, times, origin.to_owned())?;
    if let Some(sheet) = &sheet {
        samples.describe(sheet, reader)?;
    }
    if !reader.pool && reader.groups.is_empty() && reader.subject.is_none() {
        samples.part_conditions(&labels).map_err(on_header)?;
        if reader.timing.restarts != Some(Restarts::Days) || samples.design.has_replicates() {
            samples.note_pooled(&labels);
        }
    }
    if let Some(sheet) = sheet.filter(|_| samples.groups.is_none()) {
        samples.note_pooled_conditions(&sheet, reader);
    }
    Ok(samples)
}

/// Adds a day wherever the times of one label start again, or gives the sample that leaves it open.
fn follow_runs(times: &mut Times, labels: &[String], reader: &TableReader) -> Result<(), usize> {
    let pairs = labels
        .iter()
        .zip(times.values.iter().map(|time| time.to_bits()));
    let has_repeats = names::classes(pairs).len() < labels.len();
    // Once the runs are said to be days, the number in `cycle1`, `cycle2` counts them.
    let series = |label: &String| match reader.timing.restarts {
        Some(Restarts::Days) if !has_repeats => names::shape(label),
        _ => label.clone(),
    };
    let points = labels.iter().map(series).zip(times.values.iter().copied());
    match times.days_by_order(points, reader.timing.restarts) {
        Ok(Some(days)) => times.add_runs(days),
        Err(at) if !reader.pool => return Err(at),
        _ => {}
    }
    Ok(())
}

/// The columns whose names hold times. Naming the ids settles that the times are not down there.
fn in_header(
    layout: &Layout<'_>,
    id: Option<usize>,
    reader: &TableReader,
) -> Result<Reading, Problem> {
    let (indices, reading) = header_times(layout, id, reader.timing);
    let is_sample = reading.is_ok() && indices[0] == 0;
    if is_sample && layout.course(0) > Some(Course::Rises) {
        return Err(Problem::NoHeader);
    }
    if id.is_none() && !is_sample {
        let times = reading.as_ref().ok().map(|reading| &*reading.times.values);
        layout.doubt_direction(times)?;
    }
    Ok(Reading {
        indices,
        ..reading?
    })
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
    rows.annotations
        .iter_mut()
        .for_each(|cells| _ = cells.pop());
    rows.ids.pop()
}
