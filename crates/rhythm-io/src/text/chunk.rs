use std::cell::Cell;

use csv::ByteRecord;
use memchr::{memchr, memchr_iter, memrchr};

use crate::{Error, Problem, numbers};

/// How a text parts its cells.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Dialect {
    pub(crate) separator: u8,
    /// Whether a short line means empty cells, as in a worksheet, and not a damaged file.
    pub(crate) short_lines: bool,
}

impl Dialect {
    pub(super) const WORKSHEET: Self = Self {
        separator: b'\t',
        short_lines: true,
    };

    /// Where the last whole record ends (0 if none does), and where a quotation that is still open
    /// began. It follows the `csv` crate: a quotation mark opens only at the start of a cell.
    pub(super) fn last_record_end(self, bytes: &[u8]) -> (usize, Option<usize>) {
        let (mut end, mut outside) = (0, 0);
        let mut search = 0;
        loop {
            let quote = memchr(b'"', &bytes[search..]).map(|at| search + at);
            if let Some(at) = quote.filter(|&at| at > 0)
                && ![self.separator, b'\n', b'\r'].contains(&bytes[at - 1])
            {
                search = at + 1;
                continue;
            }
            // A final CR may be the first half of a line end.
            let stop = quote.unwrap_or(bytes.len() - usize::from(bytes.ends_with(b"\r")));
            let plain = &bytes[outside..stop.max(outside)];
            if let Some(at) = memrchr(b'\n', plain).or_else(|| memrchr(b'\r', plain)) {
                end = outside + at + 1;
            }
            match quote.map(|open| closing_quote(bytes, open)) {
                Some(Some(close)) => (outside, search) = (close + 1, close + 1),
                _ => return (end, quote),
            }
        }
    }

    /// Calls `visit` on each record that is not blank, until it returns false.
    pub(super) fn visit(
        self,
        bytes: &[u8],
        first_line: usize,
        mut visit: impl FnMut(&Line<'_>) -> Result<bool, Error>,
    ) -> Result<(), Error> {
        let mut reader = csv::ReaderBuilder::new()
            .has_headers(false)
            .flexible(true)
            .delimiter(self.separator)
            .from_reader(bytes);
        let (mut cells, mut start) = (ByteRecord::new(), 0);
        let counted = Cell::new((0, first_line));
        while reader
            .read_byte_record(&mut cells)
            .map_err(std::io::Error::from)?
        {
            if self.separator == b' ' {
                cells = cells.iter().filter(|cell| !cell.is_empty()).collect();
            }
            let end = reader.position().byte() as usize;
            let line = Line {
                cells: &cells,
                dialect: self,
                chunk: bytes,
                counted: &counted,
                start,
                end,
            };
            if !cells.as_slice().trim_ascii().is_empty() && !visit(&line)? {
                break;
            }
            start = end;
        }
        Ok(())
    }
}

fn closing_quote(bytes: &[u8], open: usize) -> Option<usize> {
    let mut at = open;
    loop {
        at += 1 + memchr(b'"', &bytes[at + 1..])?;
        if bytes.get(at + 1) != Some(&b'"') {
            return Some(at);
        }
        at += 1;
    }
}

/// The line ends in `bytes`: LF, CRLF or CR.
pub(super) fn count_lines(bytes: &[u8]) -> usize {
    let lone = memchr_iter(b'\r', bytes).filter(|&at| bytes.get(at + 1) != Some(&b'\n'));
    memchr_iter(b'\n', bytes).count() + lone.count()
}

/// Whole records that can be parsed apart from the rest.
pub(crate) struct Chunk {
    pub(crate) bytes: Vec<u8>,
    pub(super) first_line: usize,
    pub(super) dialect: Dialect,
}

impl Chunk {
    /// Calls `visit` on each record that is neither blank nor a remark.
    pub(crate) fn for_each(
        &self,
        mut visit: impl FnMut(&Line<'_>) -> Result<(), Error>,
    ) -> Result<(), Error> {
        self.dialect.visit(&self.bytes, self.first_line, |line| {
            if !line.is_remark() {
                visit(line)?;
            }
            Ok(true)
        })
    }
}

/// One record of a chunk.
pub(crate) struct Line<'a> {
    cells: &'a ByteRecord,
    dialect: Dialect,
    chunk: &'a [u8],
    /// An offset and its line, so that line numbers cost nothing until they are asked for.
    counted: &'a Cell<(usize, usize)>,
    start: usize,
    pub(super) end: usize,
}

impl Line<'_> {
    pub(crate) fn len(&self) -> usize {
        self.cells.len()
    }

    /// A cell, or nothing past the end of the line.
    #[inline]
    pub(crate) fn bytes(&self, index: usize) -> &[u8] {
        self.cells.get(index).unwrap_or_default()
    }

    /// A cell's text, trimmed.
    pub(crate) fn text(&self, index: usize) -> Result<&str, Error> {
        let text = std::str::from_utf8(self.bytes(index));
        Ok(crate::names::trim(
            text.map_err(|_| self.error(index, Problem::NotUtf8))?,
        ))
    }

    fn raw(&self) -> &[u8] {
        let raw = &self.chunk[self.start..self.end];
        &raw[raw.iter().take_while(|b| b"\r\n".contains(b)).count()..]
    }

    /// The line on which the record starts.
    pub(crate) fn number(&self) -> usize {
        let start = self.end - self.raw().len();
        let (offset, line) = self.counted.get();
        let line = line + count_lines(&self.chunk[offset..start]);
        self.counted.set((start, line));
        line
    }

    pub(crate) fn error(&self, index: usize, problem: Problem) -> Error {
        problem.in_cell(self.number(), index)
    }

    /// Whether the line is only a rule, as of dashes under a header.
    pub(crate) fn is_rule(&self) -> bool {
        !self.cells.as_slice().iter().any(u8::is_ascii_alphanumeric)
    }

    /// A comment, a series matrix's end marker or a code fence. An id or a header may start with
    /// `#` too, but then further cells follow.
    pub(super) fn is_remark(&self) -> bool {
        let rest = &self.cells.as_slice()[self.bytes(0).len()..];
        matches!(self.bytes(0), [b'#' | b'!', ..] | [b'`', b'`', b'`', ..])
            && (rest.is_empty() || self.bytes(0).starts_with(b"# ") && self.len() < 4)
    }

    /// Checks that the record has the `needed` first cells, nothing beyond `width`, and no other
    /// record swallowed by a stray quotation mark.
    #[inline]
    pub(crate) fn check_shape(&self, needed: usize, width: usize) -> Result<(), Error> {
        let short = self.len() < needed && !self.dialect.short_lines;
        if short || (width..self.len()).any(|at| !self.bytes(at).trim_ascii().is_empty()) {
            let (expected, found) = (width, self.len());
            return Err(Problem::Ragged { expected, found }.on_line(self.number()));
        }
        if memchr(b'\n', self.cells.as_slice()).is_some() {
            // A note on two lines may have as many separators, but has no row of numbers.
            let swallows = |cell: &[u8]| {
                let pieces = || cell.split(|&b| b == self.dialect.separator || b == b'\n');
                let is_value = |piece: &&[u8]| numbers::is_number(piece) || *piece == b"NA";
                cell.contains(&b'\n')
                    && pieces().count() > width
                    && pieces().filter(is_value).count() >= (width / 3).clamp(1, 3)
            };
            if let Some(index) = self.cells.iter().position(swallows) {
                return Err(self.error(index, Problem::OpenQuote));
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    const COMMAS: Dialect = Dialect {
        separator: b',',
        short_lines: false,
    };

    fn records(bytes: &[u8], first_line: usize) -> Vec<(usize, Vec<Vec<u8>>)> {
        let mut all = Vec::new();
        let collect = |line: &Line<'_>| {
            all.push((line.number(), line.cells.iter().map(Vec::from).collect()));
            Ok(true)
        };
        COMMAS.visit(bytes, first_line, collect).unwrap();
        all
    }

    #[test]
    fn counts_every_kind_of_line_end() {
        let lines = records(b"a\r\n\r\nb\rc\n\n\"d\ne\"\nf", 1);
        let numbers: Vec<usize> = lines.iter().map(|record| record.0).collect();
        assert_eq!(numbers, [1, 3, 4, 6, 8]);
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn cutting_changes_no_record(text in "[a,\"\r\n]{0,30}", seen in 0..=30_usize) {
            let bytes = text.as_bytes();
            let (end, _) = COMMAS.last_record_end(&bytes[..seen.min(bytes.len())]);
            let mut pieces = records(&bytes[..end], 1);
            pieces.extend(records(&bytes[end..], 1 + count_lines(&bytes[..end])));
            prop_assert_eq!(pieces, records(bytes, 1));
        }
    }
}
