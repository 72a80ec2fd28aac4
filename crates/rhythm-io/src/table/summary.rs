//! Puts a table together, with the lines that say how it was read.

use std::sync::Arc;

use ndarray::Array2;
use rhythm_core::{Annotation, SharedValues, Table};

use super::{
    Dataset, TableReader,
    meaning::{self, Clue},
    samples::Samples,
};
use crate::{
    Error,
    names::{self, counted, plural},
};

/// What a reader found besides the samples.
#[derive(Default)]
pub(super) struct Contents {
    pub(super) file: String,
    pub(super) ids: Vec<String>,
    /// Row by row, in the order of the samples.
    pub(super) values: Vec<f64>,
    /// Stands for `values`, if there is such an array.
    pub(super) shared: Option<Arc<dyn SharedValues>>,
    /// Where the ids and values came from.
    pub(super) origin: String,
    pub(super) left_out: Vec<String>,
    pub(super) annotations: Vec<Annotation>,
    pub(super) clues: Vec<Clue>,
}

/// From one line a sample, each with `series` values, to one row a series of the samples in `order`.
pub(super) fn transposed(lines: &[f64], series: usize, order: &[usize]) -> Vec<f64> {
    let row = |row: usize| order.iter().map(move |&line| lines[line * series + row]);
    (0..series).flat_map(row).collect()
}

pub(super) fn dataset(
    contents: Contents,
    samples: Samples,
    reader: &TableReader,
) -> Result<Dataset, Error> {
    let Contents {
        file,
        ids,
        values,
        shared,
        origin,
        left_out,
        annotations,
        clues,
    } = contents;
    let shape = (ids.len(), samples.names.len());
    let design = samples.design.clone();
    let mut table = match shared {
        Some(shared) => Table::sharing(ids, design, shared),
        None => {
            let values = Array2::from_shape_vec(shape, values);
            Table::new(ids, design, values.expect("each row has a value a sample"))
        }
    }?;
    let gaps = match meaning::count(table.values(), f64::is_nan) {
        0 => String::new(),
        gaps => format!(", {} missing", plural(gaps, "value")),
    };
    let mut summary = vec![
        format!("read {file}: {}{gaps}; {origin}", plural(shape.0, "row")),
        counted(&samples.names, "sample"),
        times(&samples),
    ];
    summary.extend(replicates(&samples));
    summary.extend(samples.notes);
    summary.extend(meaning::blank_tallies(&mut table));
    let (value_kind, notes) = meaning::settle(&mut table, &clues, reader.value_kind);
    summary.extend(notes);
    match table.ids().iter().filter(|id| id.is_empty()).count() {
        0 => {}
        blank => summary.push(format!("there is no id in {}", plural(blank, "row"))),
    }
    if !annotations.is_empty() {
        let names: Vec<String> = annotations.iter().map(|a| a.name.clone()).collect();
        summary.push(format!("kept as annotation {}", counted(&names, "column")));
    }
    if !left_out.is_empty() {
        summary.push(format!("left out {}", counted(&left_out, "column")));
    }
    let table = table.with_sample_names(samples.names)?;
    Ok(Dataset {
        table: annotations
            .into_iter()
            .try_fold(table, Table::with_annotation)?,
        value_kind,
        groups: samples.groups,
        unit: samples.unit,
        summary,
    })
}

pub(super) fn totals(id: &str) -> String {
    format!(
        "left out the last line, {}, as a line of totals",
        names::list([id])
    )
}

fn times(samples: &Samples) -> String {
    let times = samples.design.distinct_times();
    let short = |time: &f64| (*time as f32).to_string();
    let listed = names::list(times.iter().map(short)).replace('`', "");
    let unit = samples
        .unit
        .map_or(String::new(), |unit| format!(" {unit}"));
    format!(
        "{}, from {}: {listed}{unit}",
        plural(times.len(), "time"),
        samples.origin
    )
}

/// Shows one set of replicates, so that nothing is pooled unseen.
fn replicates(samples: &Samples) -> Option<String> {
    let group = |sample: usize| samples.groups.as_ref().map(|groups| &groups[sample]);
    let times = samples.design.times().iter().enumerate();
    let sets = names::classes(times.map(|(sample, time)| (time.to_bits(), group(sample))));
    let largest = sets
        .iter()
        .rev()
        .max_by_key(|set| set.len())
        .filter(|set| set.len() > 1)?;
    let example = names::list(largest.iter().map(|&sample| &samples.names[sample]));
    Some(format!(
        "up to {} replicates a time, such as {example}",
        largest.len()
    ))
}
