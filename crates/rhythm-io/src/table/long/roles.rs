use crate::{
    Problem, Role, TableReader, names,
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
    layout
        .columns()
        .any(|at| names::time_rank(&layout.names[at]) > 1 && rises(at))
}

impl Roles {
    pub(super) fn find(layout: &Layout<'_>, reader: &TableReader) -> Result<Self, Problem> {
        let header = &layout.names;
        let position = |name: &String| names::position(header, name);
        let named = |name: &Option<String>| name.as_ref().map(position).transpose();
        let (named_id, named_value) = (named(&reader.id_column)?, named(&reader.value_column)?);
        let (mut sample, mut time, mut asked) = (sample_column(layout, reader), None, Vec::new());
        if reader.sheet.is_none() {
            sample = named(&reader.sample_column)?.or(sample);
            time = Some(names::time_column(header, reader.time_column.as_deref())?);
            let covariates = reader.covariates.iter().map(|(name, _)| name);
            asked = reader
                .group
                .iter()
                .chain(covariates)
                .map(position)
                .collect::<Result<_, _>>()?;
        }
        let taken = [time, named_id, named_value];
        let free = layout
            .columns()
            .filter(|at| !taken.contains(&Some(*at)) && !asked.contains(at));
        let free = free.filter(|&at| !header[at].is_empty() || layout.kinds[at] == Kind::Text);
        // `mouse1` beside `mouse2` is a series, not a replicate's number.
        let unnumbered = |at: usize| !names::shape(&header[at]).contains('0');
        let (mut keys, mut rest): (Vec<usize>, Vec<usize>) = free.partition(|&at| {
            let describes = names::is_replicate(&header[at]) || names::is_condition(&header[at]);
            Some(at) == sample || describes && unnumbered(at)
        });

        let is_text = |at: &usize| layout.kinds[*at] == Kind::Text;
        let find = |test: &dyn Fn(&usize) -> bool| rest.iter().copied().find(test);
        let mut id = named_id
            .or_else(|| find(&|&at| names::is_plain_id(&header[at])))
            .or_else(|| {
                find(&|&at| {
                    names::is_id(&header[at]) && unnumbered(at) && !names::is_value(&header[at])
                })
            });
        rest.retain(|&at| Some(at) != id);
        let (mut text, mut values): (Vec<usize>, Vec<usize>) = rest.into_iter().partition(is_text);
        let likely: Vec<usize> = values
            .iter()
            .copied()
            .filter(|&at| names::is_value(&header[at]) && unnumbered(at))
            .collect();
        let one_value = named_value.is_some() || values.len() == 1 || likely.len() == 1;
        let names_series = text.first().is_some_and(|&at| !unique(layout, at));
        if id.is_none() && (one_value || names_series) {
            let mut individuals = keys
                .iter()
                .filter(|&&at| is_text(&at) && !names::is_condition(&header[at]));
            id = text
                .first()
                .or(individuals.next())
                .copied()
                .filter(|&at| !unique(layout, at) || Some(at) != sample);
        }
        if id.is_some() || named_value.is_some() || values.is_empty() {
            let candidates = if likely.is_empty() { &values } else { &likely };
            values =
                vec![named_value.map_or_else(|| names::only(header, candidates, Role::Value), Ok)?];
        }

        keys.extend(time.iter().chain(&asked));
        keys.retain(|&at| Some(at) != id);
        text.retain(|&at| Some(at) != id);
        text.truncate(MOST_UNKNOWN_COLUMNS);
        let mut described = [keys.clone(), text].concat();
        described.sort_unstable();
        described.dedup();
        crate::limits::check("columns that describe the samples", described.len(), 1000)?;
        Ok(Self {
            id,
            values,
            time,
            sample: sample.filter(|&at| Some(at) != id),
            asked,
            keys,
            described,
        })
    }
}

fn unique(layout: &Layout<'_>, column: usize) -> bool {
    names::classes(layout.cells(column)).len() == layout.rows.len()
}
