//! What a list of times is meant for: the columns, their sets of replicates, or the lines.

use super::{
    Dataset, TableReader,
    columns::header_times,
    doubts::Course,
    layout::{Kind, Layout},
    samples::Samples,
    summary::{self, Contents},
    values::RowParser,
};
use crate::{
    Error, Problem, names,
    text::Text,
    times::{self, Reading, Times},
};

pub(super) const ORIGIN: &str = "the list given";

/// The sample columns, each with its time from `list`.
pub(super) fn for_columns(
    layout: &Layout<'_>,
    id: Option<usize>,
    list: &[f64],
    reader: &TableReader,
) -> Result<Reading, Problem> {
    let (mut columns, reading) = header_times(layout, id, reader.timing);
    // Unnumbered columns count only if the list fits them, or one that is short could pass.
    let is_numbered = |at: &usize| names::is_numbered(&layout.names[*at]);
    if columns.len() != list.len()
        && 2 * columns.iter().filter(|at| is_numbered(at)).count() > columns.len()
    {
        columns.retain(is_numbered);
    }
    let names = layout.names_of(&columns);
    let reading = reading.ok().or_else(|| times::read_counters(&names));
    let reading = reading.filter(|reading| reading.indices.len() == columns.len());
    let sets = replicate_sets(&names, reading.as_ref());
    let mut values = list.to_vec();
    if columns.len() != list.len() {
        if sets.len() != list.len() || sets.len() < 3 {
            return Err(Problem::TimeCount {
                expected: columns.len(),
                found: list.len(),
                columns: names::list(names),
            });
        }
        values = vec![0.0; columns.len()];
        for (set, &time) in sets.iter().zip(list) {
            set.iter().for_each(|&at| values[at] = time);
        }
    }
    // In `18C_a`, `25C_a` the number that looked like a time is a label.
    let is_time = |reading: &Reading| {
        let pairs = reading.times.values.iter().zip(&values);
        let pairs = names::classes(pairs.map(|(read, given)| (read.to_bits(), given.to_bits())));
        pairs.len() == times::distinct(reading.times.values.iter().copied()).len()
    };
    let whole = || names.iter().map(|&name| name.to_owned()).collect();
    Ok(Reading {
        remainders: reading
            .filter(is_time)
            .map_or_else(whole, |reading| reading.remainders),
        times: Times::plain(values),
        indices: columns,
    })
}

/// The columns that share a point, as in `T1_a`, `T1_b`, or else all but the last part of a name.
/// There are none if the points are out of order, since the list could follow either order.
fn replicate_sets(names: &[&str], reading: Option<&Reading>) -> Vec<Vec<usize>> {
    let Some(points) = reading.map(|reading| &reading.times.values) else {
        let stem = |name: &&str| {
            name.rfind(['_', '.', '-', ' '])
                .map_or(name.to_string(), |end| name[..end].to_owned())
        };
        return names::classes(names.iter().map(stem));
    };
    let mut sets = names::classes(points.iter().map(|point| point.to_bits()));
    if !sets.is_sorted_by_key(|set| points[set[0]]) {
        sets.clear();
    }
    sets
}

/// Reads a table that is nothing but a column of numbers a series, with a time for each line.
/// `mismatch` is the error for any other table.
pub(super) fn for_lines(
    mut text: Text<'_>,
    layout: &Layout<'_>,
    list: &[f64],
    reader: &TableReader,
    mismatch: Error,
) -> Result<Dataset, Error> {
    let counts = |&at: &usize| at == 0 && layout.course(at) > Some(Course::Rises);
    let (left_out, series): (Vec<usize>, Vec<usize>) = layout
        .columns()
        .partition(|at| layout.names[*at].is_empty() || counts(at));
    let holds_ids = |&at: &usize| {
        let name = &layout.names[at];
        layout.kinds[at] == Kind::Text || names::is_id(name) && !names::is_numbered(name)
    };
    if series.is_empty()
        || layout.columns().any(|at| holds_ids(&at))
        || layout.rows.len() > list.len()
    {
        return Err(mismatch);
    }
    layout.check_named(layout.columns())?;
    let file = text.name.clone();
    text.skip_past(layout.header);
    let parser = RowParser {
        layout,
        id: None,
        samples: &series,
        annotated: &[],
        numbers: layout.numbers(&series, reader)?,
    };
    let lines = parser.read(text)?;
    if lines.ids.len() != list.len() {
        return Err(mismatch);
    }
    let names: Vec<String> = list.iter().map(f64::to_string).collect();
    let times = Times::plain(list.to_vec());
    let samples =
        Samples::new(&names, (0..list.len()).collect(), times, ORIGIN.into())?.into_time_order()?;
    let owned = |columns: &[usize]| columns.iter().map(|&at| layout.names[at].clone()).collect();
    let contents = Contents {
        file,
        values: summary::transposed(&lines.values, series.len(), &samples.columns),
        ids: owned(&series),
        origin: "each column is a series, and each line a sample".to_owned(),
        left_out: owned(&left_out),
        ..Contents::default()
    };
    summary::dataset(contents, samples, reader)
}
