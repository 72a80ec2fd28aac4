use std::collections::{HashMap, HashSet};

use rhythm_core::Design;

use super::{
    entries::{self, Entries},
    roles::Roles,
};
use crate::{
    Error, Problem,
    limits::{self, reserve},
    table::layout::Layout,
};

/// The row and the sample of each entry.
pub(super) struct Places {
    rows: Vec<u32>,
    samples: Vec<u32>,
    /// The first entry of each row.
    pub(super) row_firsts: Vec<usize>,
    /// The first entry of each sample.
    pub(super) firsts: Vec<usize>,
    pub(super) repeats_ids: bool,
    /// Whether most ids have several values that no key tells apart.
    pub(super) replicated: bool,
}

impl Places {
    /// Entries that agree in id and in every key are replicates if most ids have such, and
    /// otherwise belong to rows that share an id.
    pub(super) fn find(entries: &Entries, roles: &Roles, keys: &[usize]) -> Result<Self, Error> {
        let (kinds, _) = entries.combine(keys)?;
        let id = |entry: usize| roles.id.map_or(0, |column| entries.code(column, entry));
        let mut seen = HashMap::<(u32, u32), u32>::new();
        seen.try_reserve(kinds.len())
            .map_err(|_| Problem::OutOfMemory)?;
        let count = |(entry, &kind): (usize, &u32)| {
            *seen
                .entry((id(entry), kind))
                .and_modify(|count| *count += 1)
                .or_insert(0)
        };
        let repeats: Vec<u32> = kinds.iter().enumerate().map(count).collect();
        let repeating: HashSet<u32> = (0..kinds.len())
            .filter(|&e| repeats[e] > 0)
            .map(id)
            .collect();
        let ids = roles.id.map_or(1, |column| entries.levels(column));
        let replicated = 2 * repeating.len() > ids;

        let part = |entry: usize, applies: bool| if applies { repeats[entry] } else { 0 };
        let all = || 0..kinds.len();
        let (rows, row_firsts) = entries::number(
            all().map(|e| (id(e), part(e, !replicated))),
            "rows",
            limits::ROWS,
        )?;
        let samples = all().map(|entry| (kinds[entry], part(entry, replicated)));
        let (samples, firsts) = entries::number(samples, "samples", Design::MAX_SAMPLES)?;
        Ok(Self {
            rows,
            samples,
            row_firsts,
            firsts,
            replicated,
            repeats_ids: !replicated && !repeating.is_empty(),
        })
    }

    /// The ids, and the values of the samples in `order`.
    pub(super) fn fill(
        &self,
        entries: &Entries,
        layout: &Layout<'_>,
        roles: &Roles,
        order: &[usize],
    ) -> Result<(Vec<String>, Vec<f64>), Problem> {
        let ids: Vec<&str> = match roles.id {
            Some(id) => self
                .row_firsts
                .iter()
                .filter_map(|&entry| entries.text(id, entry))
                .collect(),
            None => layout.names_of(&roles.values),
        };
        let size = ids.len().saturating_mul(order.len());
        limits::check("values", size, limits::VALUES)?;
        if size > 1_000_000 + 100 * entries.values.len() {
            return Err(Problem::TooSparse);
        }
        let mut values = Vec::new();
        reserve(&mut values, size)?;
        values.resize(size, f64::NAN);
        let mut columns = vec![None; self.firsts.len()];
        for (column, &sample) in order.iter().enumerate() {
            columns[sample] = Some(column);
        }
        for (entry, measured) in entries.values.chunks(roles.values.len()).enumerate() {
            if let Some(column) = columns[self.samples[entry] as usize] {
                for (row, &value) in (self.rows[entry] as usize..).zip(measured) {
                    values[row * order.len() + column] = value;
                }
            }
        }
        Ok((ids.into_iter().map(str::to_owned).collect(), values))
    }
}
