use std::collections::BTreeSet;

use crate::{
    Problem, Role, TableReader, limits, names,
    table::{
        doubts::Course,
        layout::{Kind, Layout},
        meaning,
    },
    text::dates_a_clock,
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
    /// Those, and the other columns of labels, which may describe either samples or ids.
    pub(super) described: Vec<usize>,
}

/// Text columns beyond these are passed over unread.
const MOST_UNKNOWN_COLUMNS: usize = 16;

/// A column with more different numbers in its first lines holds measurements.
const MOST_LEVELS: usize = 8;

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
    // Not a `peak_time` by which a wide table was sorted.
    let is_time = |at: usize| names::time_rank(&layout.names[at]) > if at == 0 { 1 } else { 2 };
    layout
        .columns()
        .any(|at| is_time(at) && layout.course(at).is_some())
}

/// The column of times. `Ct` is not, if it holds the values.
fn time_column(
    header: &[String],
    value: Option<usize>,
    reader: &TableReader,
) -> Result<usize, Problem> {
    let mut others = header.to_vec();
    if let Some(value) = value {
        others.remove(value);
    }
    let times = others.iter().filter(|name| names::time_rank(name) > 1);
    if names::classes(times).iter().any(|class| class.len() > 1) {
        return Err(Problem::SideBySide);
    }
    let at = names::time_column(&others, reader.time_column.as_deref())?;
    Ok(at + usize::from(value.is_some_and(|value| value <= at)))
}

/// Whether a column of numbers is the time in another unit, or only numbers the readings.
fn keeps_time(layout: &Layout<'_>, column: usize, time: usize) -> bool {
    let name = &layout.names[column];
    let may_count = column <= time + 1 || names::time_rank(name) > 0;
    match layout.course(column) {
        Some(Course::Counts) => true,
        Some(Course::Steps) if may_count => true,
        _ => names::time_rank(name) > 1,
    }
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
            let at = time_column(header, value, reader)?;
            time = Some(at + usize::from(dates_a_clock(layout.rows, at)));
            asked = reader
                .asked_columns()
                .map(position)
                .collect::<Result<_, _>>()?;
        }
        let is_free = |at: &usize| ![time, id, value].contains(&Some(*at)) && !asked.contains(at);
        let mut free = Free::sort(layout, layout.columns().filter(is_free), sample, time);

        let id = id.or_else(|| free.id(layout, sample, time, value.is_some()));
        for columns in [&mut free.keys, &mut free.text, &mut free.numbers] {
            columns.retain(|&at| Some(at) != id);
        }
        let measures = |&at: &usize| time.is_none_or(|time| !keeps_time(layout, at, time));
        if id.is_none() && free.numbers.iter().any(measures) {
            free.numbers.retain(measures);
        }
        let values = match value {
            Some(value) => vec![value],
            None if id.is_none() && !free.numbers.is_empty() => std::mem::take(&mut free.numbers),
            None => vec![names::only(header, &free.values(header), Role::Value)?],
        };
        let keys: Vec<usize> = free
            .keys
            .iter()
            .chain(&time)
            .chain(&asked)
            .copied()
            .collect();
        // A temperature or a dose has few values.
        free.numbers.retain(|&at| {
            let levels = layout.levels(at);
            id.is_some()
                && !values.contains(&at)
                && levels <= MOST_LEVELS
                && 2 * levels <= layout.rows.len()
        });
        let unknown = free
            .text
            .iter()
            .chain(&free.numbers)
            .take(MOST_UNKNOWN_COLUMNS);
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
    /// Samples, replicates, days and conditions, by their names.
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
        time: Option<usize>,
    ) -> Self {
        let mut free = Self::default();
        for at in columns {
            let name = &layout.names[at];
            if Some(at) == sample
                || is_called(name, names::is_replicate)
                || is_called(name, names::is_condition)
                || time.is_some() && layout.holds_days(at)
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
        let called = |test| {
            Vec::from_iter(
                self.numbers
                    .iter()
                    .copied()
                    .filter(|&at| is_called(&header[at], test)),
            )
        };
        let mut likely = [called(names::is_value), called(meaning::names_cycles)].into_iter();
        likely
            .find(|columns| !columns.is_empty())
            .unwrap_or_else(|| self.numbers.clone())
    }

    /// A column named like ids; else text, if it repeats or there is one column of values; else
    /// individuals, such as `subject`, that are not the samples themselves.
    fn id(
        &self,
        layout: &Layout<'_>,
        sample: Option<usize>,
        time: Option<usize>,
        value_named: bool,
    ) -> Option<usize> {
        let header = &layout.names;
        let called = |test: fn(&str) -> bool| {
            let all = self.text.iter().chain(&self.numbers).copied();
            all.filter(|&at| is_called(&header[at], test)).min()
        };
        let one_value = value_named || self.values(header).len() == 1;
        // Ids share their times, unlike the `on` and `off` of a lamp.
        let follows_time = |at: usize| {
            let pairs = |time| names::classes(layout.cells(time).zip(layout.cells(at))).len();
            layout.levels(at) > 1 && time.is_some_and(|time| pairs(time) == layout.levels(time))
        };
        let text = self
            .text
            .iter()
            .copied()
            .find(|&at| !names::is_remark(&header[at]))
            .filter(|&at| one_value || !unique(layout, at) && !follows_time(at));
        let individuals = self.keys.iter().copied().find(|&at| {
            let are_samples = Some(at) == sample && unique(layout, at);
            one_value
                && layout.kinds[at] == Kind::Text
                && !names::is_condition(&header[at])
                && !layout.holds_days(at)
                && !are_samples
        });
        called(names::is_plain_id)
            .or_else(|| called(|name| names::is_id(name) && !names::is_value(name)))
            .or(text)
            .or(individuals)
    }
}

fn unique(layout: &Layout<'_>, column: usize) -> bool {
    layout.levels(column) == layout.rows.len()
}
