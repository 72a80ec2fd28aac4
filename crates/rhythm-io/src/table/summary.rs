//! Puts a table together, with the lines that say how it was read.

use ndarray::Array2;
use rayon::prelude::*;
use rhythm_core::Table;

use super::{Dataset, samples::Samples};
use crate::{
    Error,
    names::{self, plural},
};

/// What a reader found besides the samples.
pub(super) struct Contents {
    pub(super) file: String,
    pub(super) ids: Vec<String>,
    /// Row by row, in the order of the samples.
    pub(super) values: Vec<f64>,
    /// Where the ids and values came from.
    pub(super) origin: String,
    pub(super) left_out: Vec<String>,
}

pub(super) fn dataset(contents: Contents, samples: Samples) -> Result<Dataset, Error> {
    let Contents {
        file,
        ids,
        values,
        origin,
        left_out,
    } = contents;
    let shape = (ids.len(), samples.names.len());
    let count_gaps = |part: &[f64]| part.iter().filter(|value| value.is_nan()).count();
    let gaps = match values.par_chunks(1 << 16).map(count_gaps).sum() {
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
    if !left_out.is_empty() {
        summary.push(format!("left out {}", counted(&left_out, "column")));
    }
    let values = Array2::from_shape_vec(shape, values).expect("each row has a value a sample");
    Ok(Dataset {
        table: Table::new(ids, samples.design, values)?.with_sample_names(samples.names)?,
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

pub(super) fn counted(names: &[String], noun: &str) -> String {
    format!("{}: {}", plural(names.len(), noun), names::list(names))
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
