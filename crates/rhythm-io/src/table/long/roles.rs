use std::collections::BTreeSet;

use crate::{
    Problem, Role, TableReader, limits, names,
    table::layout::{Kind, Layout},
    times,
};

/// What each column of a long table is for.
pub(super) struct Roles {
    /// `None` where each column of values is a series.
    pub(super) id: Option<usize>,
    /// Ascending.
    pub(super) values: Vec<usize>,
    /// `None` where a sheet gives the times.
    pub(super) time: Option<usize>,
    pub(super) sample: Option<usize>,
    /// The group and covariates asked for.
    pub(super) asked: Vec<usize>,
    /// The columns that surely tell samples apart.
    pub(super) keys: Vec<usize>,
    /// Those, and the other columns of text, which may describe either samples or ids.
    pub(super) described: Vec<usize>,
}

/// Text columns beyond these are passed over unread.
const MOST_UNKNOWN_COLUMNS: usize = 16;

const MOST_DESCRIBING_COLUMNS: usize = 1000;

/// The column whose cells name samples.
pub(super) fn sample_column(layout: &Layout<'_>, reader: &TableReader) -> Option<usize> {
    let Some(sheet) = &reader.sheet else {
        let is_sample = |name: &String| {
            names::words(name)
                .first()
                .is_some_and(|w| w.starts_with("sample"))
        };
        return layout.names.iter().position(is_sample);
    };
    let in_sheet = |&at: &usize| {
        let cells: Vec<String> = layout.cells(at).map(str::to_owned).collect();
        sheet.best_column(&cells).1
    };
    let may_name_samples = |&at: &usize| {
        let name = &layout.names[at];
        let names_ids = names::is_id(name) && !names::is_replicate(name) && name != "name";
        layout.kinds[at] == Kind::Text && !names_ids
    };
    let text = layout.columns().filter(may_name_samples);
    text.take(MOST_UNKNOWN_COLUMNS)
        .max_by_key(in_sheet)
        .filter(|at| in_sheet(at) > 0)
}

/// Whether a column is called `time` and has times below it, unlike a corner cell so called.
pub(super) fn holds_times(layout: &Layout<'_>) -> bool {
    let rises = |at: usize| {
        let cells: Vec<&str> = layout.cells(at).collect();
        times::read_cells(&cells).is_ok_and(|(times, _)| {
            times.len() > 3 && times.is_sorted() && times[0] < times[times.len() - 1]
        })
    };
    // Not a `peak_time` by which a wide table was sorted.
    let is_time = |at: usize| names::time_rank(&layout.names[at]) > if at == 0 { 1 } else { 2 };
    layout.columns().any(|at| is_time(at) && rises(at))
}

impl Roles {
    pub(super) fn find(layout: &Layout<'_>, reader: &TableReader) -> Result<Self, Problem> {
        let header = &layout.names;
        let position = |name: &String| names::position(header, name);
        let named = |name: &Option<String>| name.as_ref().map(position).transpose();
        let (id, value) = (named(&reader.id_column)?, named(&reader.value_column)?);
        let (mut sample, mut time, mut asked) = (sample_column(layout, reader), None, Vec::new());
        if reader.sheet.is_none() {
            sample = named(&reader.sample_column)?.or(sample);
            time = Some(names::time_column(header, reader.time_column.as_deref())?);
            asked = reader
                .asked_columns()
                .map(position)
                .collect::<Result<_, _>>()?;
        }
        let is_free = |at: &usize| ![time, id, value].contains(&Some(*at)) && !asked.contains(at);
        let mut free = Free::sort(layout, layout.columns().filter(is_free), sample);

        let id = id.or_else(|| free.id(layout, sample, value.is_some()));
        for columns in [&mut free.keys, &mut free.text, &mut free.numbers] {
            columns.retain(|&at| Some(at) != id);
        }
        let values = match value {
            Some(value) => vec![value],
            None if id.is_none() && !free.numbers.is_empty() => free.numbers,
            None => vec![names::only(header, &free.values(header), Role::Value)?],
        };
        let keys: Vec<usize> = free
            .keys
            .iter()
            .chain(&time)
            .chain(&asked)
            .copied()
            .collect();
        let unknown = free.text.iter().take(MOST_UNKNOWN_COLUMNS);
        let described: BTreeSet<usize> = keys.iter().chain(unknown).copied().collect();
        limits::check(
            "columns that describe the samples",
            described.len(),
            MOST_DESCRIBING_COLUMNS,
        )?;
        Ok(Self {
            id,
            values,
            time,
            sample: sample.filter(|&at| Some(at) != id),
            asked,
            keys,
            described: described.into_iter().collect(),
        })
    }
}

/// The columns that the user has not named.
#[derive(Default)]
struct Free {
    /// Samples, replicates and conditions, by their names.
    keys: Vec<usize>,
    text: Vec<usize>,
    numbers: Vec<usize>,
}

/// `mouse1` beside `mouse2` is a series, whatever the word means.
fn is_called(name: &str, test: fn(&str) -> bool) -> bool {
    test(name) && !names::is_numbered(name)
}

impl Free {
    fn sort(
        layout: &Layout<'_>,
        columns: impl Iterator<Item = usize>,
        sample: Option<usize>,
    ) -> Self {
        let mut free = Self::default();
        for at in columns {
            let name = &layout.names[at];
            if Some(at) == sample
                || is_called(name, names::is_replicate)
                || is_called(name, names::is_condition)
            {
                free.keys.push(at);
            } else if layout.kinds[at] == Kind::Text {
                free.text.push(at);
            } else if !name.is_empty() {
                free.numbers.push(at);
            }
        }
        free
    }

    /// The columns of numbers that are named like measurements, or else all of them.
    fn values(&self, header: &[String]) -> Vec<usize> {
        let mut likely = self.numbers.clone();
        likely.retain(|&at| is_called(&header[at], names::is_value));
        if likely.is_empty() {
            self.numbers.clone()
        } else {
            likely
        }
    }

    /// A column named like ids; else text, if it repeats or there is one column of values; else
    /// individuals, such as `subject`, that are not the samples themselves.
    fn id(&self, layout: &Layout<'_>, sample: Option<usize>, value_named: bool) -> Option<usize> {
        let header = &layout.names;
        let called = |test: fn(&str) -> bool| {
            let all = self.text.iter().chain(&self.numbers).copied();
            all.filter(|&at| is_called(&header[at], test)).min()
        };
        let one_value = value_named || self.values(header).len() == 1;
        let text = self
            .text
            .first()
            .copied()
            .filter(|&at| one_value || !unique(layout, at));
        let individuals = self.keys.iter().copied().find(|&at| {
            let are_samples = Some(at) == sample && unique(layout, at);
            one_value
                && layout.kinds[at] == Kind::Text
                && !names::is_condition(&header[at])
                && !are_samples
        });
        called(names::is_plain_id)
            .or_else(|| called(|name| names::is_id(name) && !names::is_value(name)))
            .or(text)
            .or(individuals)
    }
}

fn unique(layout: &Layout<'_>, column: usize) -> bool {
    names::classes(layout.cells(column)).len() == layout.rows.len()
}
