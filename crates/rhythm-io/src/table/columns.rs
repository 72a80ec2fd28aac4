//! Which columns of a wide table are samples, and which holds the ids.

use std::collections::HashSet;

use super::layout::{Kind, Layout};
use crate::{
    Problem, names,
    times::{self, Reading, Settings},
};

/// The columns that may be samples, whatever their times.
pub(super) fn possible_samples(layout: &Layout<'_>, id: Option<usize>) -> Vec<usize> {
    let shapes: Vec<String> = layout.names.iter().map(|name| names::shape(name)).collect();
    let holds = |kind| layout.columns().filter(move |&at| layout.kinds[at] == kind);
    let measured: HashSet<&String> = holds(Kind::Numbers).map(|at| &shapes[at]).collect();
    // A sample full of words is an error to report, not annotation to pass over.
    let may_be_sample = |&at: &usize| {
        let alike = names::is_numbered(&shapes[at])
            && (measured.is_empty() || measured.contains(&shapes[at]));
        let names_ids = !names::is_numbered(&shapes[at]) && names::is_id(&layout.names[at]);
        Some(at) != id
            && !shapes[at].is_empty()
            && !names_ids
            && (layout.kinds[at] != Kind::Text || alike)
    };
    layout.columns().filter(may_be_sample).collect()
}

/// The columns whose names hold times; or, with the reason why not, all that may be samples.
pub(super) fn header_times(
    layout: &Layout<'_>,
    id: Option<usize>,
    settings: Settings,
) -> (Vec<usize>, Result<Reading, Problem>) {
    let columns = possible_samples(layout, id);
    let reading =
        times::read_header(&layout.names_of(&columns), settings).and_then(|mut reading| {
            let untimed =
                (0..columns.len()).filter(|at| reading.indices.binary_search(at).is_err());
            let untimed: Vec<usize> = untimed
                .map(|at| columns[at])
                .filter(|&at| names::is_numbered(&layout.names[at]))
                .collect();
            if untimed.len() > reading.indices.len() {
                return Err(Problem::NoTimes(format!(
                    "some names hold one, but not {}",
                    names::list(layout.names_of(&untimed))
                )));
            }
            if names::time_rank(&layout.names[0]) > 0 {
                reading.times = reading.times.labelled(&layout.names[0]);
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

/// The columns of text about the rows, and numbers that are named like ids.
pub(super) fn annotates(layout: &Layout<'_>, column: usize) -> bool {
    let name = &layout.names[column];
    !name.is_empty()
        && match layout.kinds[column] {
            Kind::Text => true,
            Kind::Empty => !names::is_numbered(name),
            Kind::Numbers => names::is_id(name) && !names::is_numbered(name),
        }
}

/// A column called `id`, unless it numbers the rows from behind the samples, as in MaxQuant's
/// tables; else the first that is named or filled like one; else the first.
pub(super) fn id_column(
    layout: &Layout<'_>,
    others: &[usize],
    first_sample: usize,
) -> Option<usize> {
    let name = |at: usize| layout.names[at].as_str();
    let numbers_rows = |at: usize| {
        let from = |first: usize| {
            layout
                .cells(at)
                .zip(first..)
                .all(|(cell, n)| cell.parse() == Ok(n))
        };
        (at > first_sample || matches!(name(at), "" | "X" | "index" | "Unnamed: 0"))
            && (from(0) || from(1))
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
    find(&|at| names::is_plain_id(name(at)) && !numbers_rows(at))
        .or_else(|| find(&|at| likely(at) && varies(at) && !layout.is_mostly_blank(at)))
        .or_else(|| find(&|at| names::is_plain_id(name(at))))
        .or_else(|| find(&likely))
        .or_else(|| find(&|at| layout.kinds[at] == Kind::Text))
        .or_else(|| find(&|at| at == 0))
}
