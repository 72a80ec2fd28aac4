//! Lines of labels above and below the header.

use super::{
    layout::{Kind, Layout},
    meaning::Clue,
};
use crate::{names, numbers, text::Record};

/// No real header has more lines.
const MOST_LINES: usize = 8;

impl<'a> Layout<'a> {
    /// Whether most columns of numbers have a word on this line.
    pub(super) fn is_wordy(&self, row: &Record, missing: &[String]) -> bool {
        let measured = self.columns().filter(|&at| self.kinds[at] == Kind::Numbers);
        let cells = measured
            .map(|at| row.cell(at))
            .filter(|cell| !cell.is_empty());
        let is_word = |cell: &&str| {
            let bytes = cell.as_bytes();
            !numbers::is_number(bytes)
                && !numbers::is_missing(bytes)
                && !missing.iter().any(|m| m == cell)
        };
        2 * cells.clone().filter(is_word).count() > cells.count()
    }

    /// The first rows, as long as they continue the header.
    pub(super) fn lines_below(&self, continues: impl Fn(&Record) -> bool) -> &'a [Record] {
        let candidates = self.rows[..self.rows.len() - 1].iter().take(MOST_LINES);
        &self.rows[..candidates.take_while(|row| continues(row)).count()]
    }

    /// Whether a line of a wide table opens as a line of labels does, and not with an id.
    pub(super) fn opens_as_labels(&self, row: &Record) -> bool {
        let first = row.cell(0);
        let names_labels =
            names::is_day(first) || names::is_label(first) && !names::is_numbered(first);
        first.is_empty() || first == self.names[0] || names_labels
    }

    /// The titles, the corner cell, and the words that all these column `names` share.
    pub(super) fn captions(&self, names: &[&str]) -> Vec<Clue> {
        let titles = self.above.iter().filter_map(|row| row.filled().next());
        let is_shared =
            |part: &&str| !names::is_numbered(part) && names.iter().all(|name| name.contains(part));
        let shared = names[0]
            .split(['_', ' ', '.'])
            .take(names::MOST_PARTS)
            .filter(is_shared);
        let texts = titles
            .chain(self.names.first())
            .map(String::as_str)
            .chain(shared);
        texts.map(|text| Clue::Caption(text.to_owned())).collect()
    }

    /// Each column's labels on the lines above the header and on those `below` it. A label is
    /// carried to the right, as in a merged cell.
    pub(super) fn labels(&self, columns: &[usize], below: &[Record]) -> Vec<String> {
        let labels_samples = |row: &&Record| {
            let adjoins = row.line + 1 == self.header.line && !row.cell(columns[0]).is_empty();
            adjoins || self.opens_as_labels(row)
        };
        let above = self
            .above
            .iter()
            .rev()
            .take(MOST_LINES)
            .rev()
            .filter(labels_samples);
        let mut labels = vec![String::new(); columns.len()];
        for row in above.chain(below) {
            let mut label = "";
            for (all, &column) in labels.iter_mut().zip(columns) {
                label = Some(row.cell(column))
                    .filter(|cell| !cell.is_empty())
                    .unwrap_or(label);
                // Alone, the 2 of `day, 1, 2` would look like the number of a replicate.
                if numbers::is_number(label.as_bytes()) {
                    all.extend(names::words(row.cell(0)));
                }
                all.extend([label, "_"]);
            }
        }
        labels
    }
}
