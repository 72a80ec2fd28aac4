use std::{collections::HashMap, hash::Hash};

use rhythm_core::Design;

use super::roles::Roles;
use crate::{
    Error, Problem, TableReader,
    limits::{self, reserve},
    names,
    table::layout::Layout,
    text::Text,
};

/// The lines of a long table, with each distinct text kept once.
pub(super) struct Entries {
    columns: Vec<Option<Coded>>,
    lines: Vec<u32>,
    /// The day of each line, where only their order tells it.
    pub(super) days: Option<Vec<u32>>,
    /// The measurements of each line in turn.
    pub(super) values: Vec<f64>,
}

#[derive(Default)]
struct Coded {
    codes: Vec<u32>,
    texts: Vec<String>,
    known: HashMap<String, u32>,
    bytes: usize,
}

impl Coded {
    fn push(&mut self, text: &str) -> Result<(), Problem> {
        let same_as_last = self
            .codes
            .last()
            .filter(|&&code| self.texts[code as usize] == text);
        let code = match same_as_last.or_else(|| self.known.get(text)) {
            Some(&code) => code,
            None => {
                limits::check(
                    "different texts in a column",
                    self.texts.len() + 1,
                    limits::ROWS,
                )?;
                self.bytes += text.len();
                limits::check("bytes of ids", self.bytes, limits::ID_BYTES)?;
                self.known.insert(text.to_owned(), self.texts.len() as u32);
                self.texts.push(text.to_owned());
                self.texts.len() as u32 - 1
            }
        };
        reserve(&mut self.codes, 1)?;
        self.codes.push(code);
        Ok(())
    }
}

impl Entries {
    pub(super) fn read(
        text: Text<'_>,
        layout: &Layout<'_>,
        roles: &Roles,
        reader: &TableReader,
    ) -> Result<Self, Error> {
        let numbers = layout.numbers(&roles.values, reader)?;
        let kept =
            |at| (roles.id == Some(at) || roles.described.contains(&at)).then(Coded::default);
        let mut columns: Vec<Option<Coded>> = layout.columns().map(kept).collect();
        let essential = roles.keys.iter().chain(&roles.values).chain(&roles.id);
        let needed = essential.max().map_or(0, |last| last + 1);
        let is_key: Vec<bool> = layout
            .columns()
            .map(|at| roles.keys.contains(&at))
            .collect();
        let (mut lines, mut values) = (Vec::new(), Vec::new());
        for chunk in text {
            chunk?.for_each(|line| {
                line.check_shape(needed, layout.names.len())?;
                if layout.is_repeated_by(line) {
                    return Ok(());
                }
                limits::check("lines in a long table", lines.len() + 1, limits::LONG_LINES)?;
                limits::check(
                    "values",
                    (lines.len() + 1) * (roles.values.len() + roles.described.len()),
                    limits::VALUES,
                )?;
                // Whatever follows, these lines already need so large a table.
                let levels = |at: Option<usize>| {
                    let coded = at.and_then(|at| columns[at].as_ref());
                    coded.map_or(1, |coded| coded.texts.len().max(1))
                };
                let (ids, times) = (levels(roles.id), levels(roles.time));
                limits::check("samples", lines.len() / ids, Design::MAX_SAMPLES)?;
                limits::check("values", ids * times, limits::VALUES)?;
                reserve(&mut lines, 1)?;
                lines.push(line.number() as u32);
                for (at, column) in columns.iter_mut().enumerate() {
                    if let Some(column) = column {
                        column.push(line.text(at)?)?;
                        if is_key[at] {
                            limits::check("samples", column.texts.len(), Design::MAX_SAMPLES)?;
                        }
                    }
                }
                numbers.read_into(&mut values, line, &roles.values)
            })?;
        }
        if lines.is_empty() {
            return Err(Problem::NoRows.on_line(layout.header.line));
        }
        Ok(Self {
            columns,
            lines,
            days: None,
            values,
        })
    }

    /// Removes a last line whose id is a word for a total, and stands on no other line.
    pub(super) fn take_totals(&mut self, id: usize) -> Option<String> {
        let ids = self.columns[id].as_mut()?;
        let (last, others) = ids.codes.split_last()?;
        if others.is_empty() || others.contains(last) || !names::is_total(ids.texts.last()?) {
            return None;
        }
        let total = ids.texts.last().cloned();
        for column in self.columns.iter_mut().flatten() {
            // Texts that only this line has go with it.
            if column
                .codes
                .pop()
                .is_some_and(|code| !column.codes.contains(&code))
            {
                column.texts.pop();
            }
        }
        let width = self.values.len() / self.lines.len();
        self.lines.pop();
        self.values.truncate(width * self.lines.len());
        total
    }

    pub(super) fn line(&self, entry: usize) -> usize {
        self.lines[entry] as usize
    }

    /// A cell, if its column was kept.
    pub(super) fn text(&self, column: usize, entry: usize) -> Option<&str> {
        let coded = self.columns[column].as_ref()?;
        Some(&coded.texts[coded.codes[entry] as usize])
    }

    pub(super) fn code(&self, column: usize, entry: usize) -> u32 {
        self.columns[column]
            .as_ref()
            .map_or(0, |coded| coded.codes[entry])
    }

    /// Each text of a kept column once, in the order of their codes.
    pub(super) fn texts(&self, column: usize) -> &[String] {
        self.columns[column]
            .as_ref()
            .map_or(&[], |coded| &coded.texts)
    }

    pub(super) fn len(&self) -> usize {
        self.lines.len()
    }

    /// Whether all the lines of each id have one text in this column, as with a gene's symbol.
    pub(super) fn describes_ids(&self, column: usize, id: usize) -> bool {
        let mut own = vec![None; self.levels(id)];
        (0..self.len()).all(|entry| {
            let code = self.code(column, entry);
            *own[self.code(id, entry) as usize].get_or_insert(code) == code
        })
    }

    pub(super) fn levels(&self, column: usize) -> usize {
        self.columns[column]
            .as_ref()
            .map_or(1, |coded| coded.texts.len())
    }

    /// A code for each entry's combination of cells in `columns`, and how many there are.
    pub(super) fn combine(&self, columns: &[usize]) -> Result<(Vec<u32>, usize), Problem> {
        let days = self.days.clone();
        let mut combined = (days.unwrap_or_else(|| vec![0; self.lines.len()]), 1);
        for &column in columns {
            let pairs = combined
                .0
                .iter()
                .enumerate()
                .map(|(entry, &code)| (code, self.code(column, entry)));
            let (codes, firsts) = number(pairs, "samples", Design::MAX_SAMPLES)?;
            combined = (codes, firsts.len());
        }
        Ok(combined)
    }

    /// Whether most ids have a value for each text of this column at each time. That is so for a
    /// condition, and not for a gene's symbol or a flag on single values.
    pub(super) fn describes_samples(&self, column: usize, roles: &Roles) -> bool {
        let ids = roles.id.map_or(1, |id| self.levels(id));
        let Ok((kinds, count)) = self.combine(&[&roles.keys[..], &[column]].concat()) else {
            return false;
        };
        let id = |entry| roles.id.map_or(0, |id| self.code(id, entry));
        let mut filled: Vec<(u32, u32)> = kinds
            .iter()
            .enumerate()
            .map(|(e, &kind)| (id(e), kind))
            .collect();
        filled.sort_unstable();
        filled.dedup();
        self.levels(column) > 1 && 10 * filled.len() >= 8 * ids * count
    }
}

/// Numbers the distinct keys in order of appearance. Gives each key's number, and the place where
/// each number first appears.
pub(super) fn number<K: Hash + Eq>(
    keys: impl Iterator<Item = K>,
    what: &'static str,
    limit: usize,
) -> Result<(Vec<u32>, Vec<usize>), Problem> {
    let (mut known, mut codes, mut firsts) = (HashMap::new(), Vec::new(), Vec::new());
    reserve(&mut codes, keys.size_hint().0)?;
    for (place, key) in keys.enumerate() {
        codes.push(*known.entry(key).or_insert_with(|| {
            firsts.push(place);
            firsts.len() as u32 - 1
        }));
        limits::check(what, firsts.len(), limit)?;
    }
    Ok((codes, firsts))
}
