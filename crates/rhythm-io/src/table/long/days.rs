//! Days that only the order of a table's lines tells apart.

use super::{entries::Entries, roles::Roles};
use crate::{
    Error, Problem, TableReader, names,
    table::layout::Layout,
    times::{self, Form},
};

/// The day of each entry, if the times of each series start again. `keys` tell samples apart,
/// and `replicated` says that they leave several values at one time.
pub(super) fn by_order(
    entries: &Entries,
    layout: &Layout<'_>,
    roles: &Roles,
    keys: &[usize],
    replicated: bool,
    reader: &TableReader,
) -> Result<Option<Vec<u32>>, Error> {
    let has_days = keys.iter().any(|&at| layout.holds_days(at));
    let Some(time) = roles.time.filter(|_| !has_days) else {
        return Ok(None);
    };
    let cells: Vec<&str> = entries.texts(time).iter().map(String::as_str).collect();
    // A cell that is no time gets its message when the samples are described.
    let Ok(times) = times::read_cells(&cells, reader.timing.dates) else {
        return Ok(None);
    };
    let times = times.labelled(&layout.names[time]);
    let could_be_days =
        replicated || times.form != Form::Number || reader.timing.restarts.is_some();
    if !(could_be_days && times.may_restart(reader.timing.restarts)) {
        return Ok(None);
    }
    // A clock runs on from one sample to the next, whatever each is called.
    let names_each = |at: usize| times.form != Form::Number && entries.levels(at) >= cells.len();
    let mut others = keys.to_vec();
    others.retain(|&at| at != time && !names_each(at));
    let (kinds, _) = entries.combine(&others)?;
    let point = |(entry, kind): (usize, u32)| {
        let id = roles.id.map_or(0, |id| entries.code(id, entry));
        ((id, kind), times.values[entries.code(time, entry) as usize])
    };
    match times.days_by_order(
        kinds.into_iter().enumerate().map(point),
        reader.timing.restarts,
    ) {
        Ok(days) => Ok(days),
        Err(_) if reader.pool => Ok(None),
        Err(entry) => {
            let cell = names::excerpt(cells[entries.code(time, entry) as usize]);
            Err(Problem::TimesRestart(cell).in_cell(entries.line(entry), time))
        }
    }
}
