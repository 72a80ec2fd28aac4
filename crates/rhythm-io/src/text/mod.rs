//! From bytes to lines of cells, for every reader.

mod chunk;
mod decode;
mod head;
mod separator;
#[cfg(feature = "xlsx")]
mod workbook;

use std::io::Read;

pub(crate) use chunk::{Chunk, Dialect, Line};
pub(crate) use head::{Record, dates_a_clock, header_candidates, names_time};

use crate::{Error, Problem, Source, limits};
use decode::Origin;

const CHUNK_BYTES: usize = 128 << 10;

/// A text being read. It yields [`Chunk`]s of whole records.
pub(crate) struct Text<'a> {
    reader: Box<dyn Read + Send + 'a>,
    /// The file, and its worksheet if it has several.
    pub(crate) name: String,
    pub(crate) dialect: Dialect,
    /// The worksheets that were not read.
    pub(crate) unread: Vec<String>,
    origin: Origin,
    pending: Vec<u8>,
    /// The line on which `pending` starts.
    line: usize,
    total: usize,
    ended: bool,
}

impl<'a> Text<'a> {
    /// Opens `source`, runs `read` on it, and names the file in any error.
    pub(crate) fn read<T>(
        source: Source<'a>,
        read: impl FnOnce(Self) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let (file, is_chosen) = (source.name.clone(), source.worksheet.is_some());
        let text = Self::open(source).map_err(|error| error.in_file(&file))?;
        let name = text.name.clone();
        let others = if is_chosen {
            Vec::new()
        } else {
            text.unread.clone()
        };
        read(text).map_err(|error| error.beside(others).in_file(&name))
    }

    fn open(source: Source<'a>) -> Result<Self, Error> {
        let decoded = decode::decode(source)?;
        let mut text = Self {
            reader: decoded.reader,
            name: decoded.name,
            dialect: Dialect::WORKSHEET,
            unread: decoded.unread,
            origin: decoded.origin,
            pending: Vec::new(),
            // The header of a frame is no row.
            line: usize::from(decoded.origin != Origin::Frame),
            total: 0,
            ended: false,
        };
        if !text.is_frame() {
            text.skip_series_matrix_preamble()?;
        }
        text.fill_head()?;
        if text.pending.trim_ascii().is_empty() {
            return Err(Problem::Empty.into());
        }
        if matches!(text.origin, Origin::Utf8 | Origin::OtherEncoding) {
            text.dialect = separator::find(&text.pending);
        }
        Ok(text)
    }

    /// Whether the first line is known to be the header.
    pub(crate) fn is_frame(&self) -> bool {
        self.origin == Origin::Frame
    }

    /// Reads on, by at least as much as is pending so that a long line costs linear time.
    fn fill(&mut self) -> Result<(), Error> {
        let wanted = CHUNK_BYTES.max(self.pending.len());
        self.pending.reserve(wanted);
        let mut reader = self.reader.by_ref().take(wanted as u64);
        let count = reader.read_to_end(&mut self.pending)?;
        self.ended = count < wanted;
        self.total += count;
        if self.origin == Origin::OtherEncoding
            && let Some(at) = memchr::memmem::find(&self.pending, "\u{fffd}".as_bytes())
        {
            let line = self.line + chunk::count_lines(&self.pending[..at]);
            return Err(Problem::WrongEncoding.on_line(line));
        }
        Ok(limits::check("bytes of text", self.total, limits::BYTES)?)
    }

    fn check_line(&self, length: usize) -> Result<(), Error> {
        limits::check("bytes in a line", length, limits::LINE_BYTES)
            .map_err(|problem| problem.on_line(self.line))
    }

    /// Takes the first `count` pending bytes, which end a line.
    fn take_bytes(&mut self, count: usize) -> Chunk {
        let rest = self.pending.split_off(count);
        let bytes = std::mem::replace(&mut self.pending, rest);
        let first_line = self.line;
        self.line += chunk::count_lines(&bytes);
        Chunk {
            bytes,
            first_line,
            dialect: self.dialect,
        }
    }

    /// A GEO series matrix opens with any number of long lines that start with `!`.
    fn skip_series_matrix_preamble(&mut self) -> Result<(), Error> {
        loop {
            self.fill()?;
            let mut start = 0;
            for end in memchr::memchr_iter(b'\n', &self.pending) {
                if !matches!(self.pending[start..end], [b'!', ..] | [] | [b'\r']) {
                    break;
                }
                start = end + 1;
            }
            self.take_bytes(start);
            if self.ended || !matches!(self.pending.first(), None | Some(b'!' | b'\r')) {
                return Ok(());
            }
            limits::check("bytes above the table", self.total, limits::HEAD_BYTES)?;
            if self.pending.starts_with(b"\r") && self.pending.len() > 1 {
                return Ok(());
            }
        }
    }

    /// Reads enough lines to judge the table by.
    fn fill_head(&mut self) -> Result<(), Error> {
        let enough = |bytes: &[u8]| {
            bytes.len() > limits::LINE_BYTES || chunk::count_lines(bytes) > head::RECORDS
        };
        while !self.ended && !enough(&self.pending) {
            self.fill()?;
        }
        let first_line = memchr::memchr2(b'\n', b'\r', &self.pending);
        self.check_line(first_line.unwrap_or(self.pending.len()))
    }

    /// The length of the whole records pending, reading on until there is one.
    fn whole_records(&mut self) -> Result<usize, Error> {
        loop {
            let (end, open_quote) = self.dialect.last_record_end(&self.pending);
            let hopeless = self.ended || self.pending.len() > limits::LINE_BYTES;
            match open_quote {
                None if self.ended => return Ok(self.pending.len()),
                Some(at) if self.ended || (hopeless && end == 0) => {
                    let line = self.line + chunk::count_lines(&self.pending[..at]);
                    return Err(Problem::OpenQuote.on_line(line));
                }
                _ if end > 0 => return Ok(end),
                _ => self.check_line(self.pending.len())?,
            }
            self.fill()?;
        }
    }

    /// The first records that are not blank. They stay in the text.
    pub(crate) fn head(&mut self) -> Result<Vec<Record>, Error> {
        let end = self.whole_records()?;
        head::records(&self.pending[..end], self.line, self.dialect)
    }

    /// Drops everything up to and including a record of [`Text::head`].
    pub(crate) fn skip_past(&mut self, record: &Record) {
        let splits_line_end = self.pending[..record.end].ends_with(b"\r")
            && self.pending[record.end..].starts_with(b"\n");
        self.take_bytes(record.end + usize::from(splits_line_end));
    }

    /// Every record that is not blank, for a file that is small by nature.
    pub(crate) fn all_records(&mut self) -> Result<Vec<Record>, Error> {
        let (mut records, mut cells) = (Vec::new(), 0);
        while let Some(chunk) = self.next() {
            limits::check("bytes in such a file", self.total, limits::HEAD_BYTES)?;
            chunk?.for_each(|line| {
                cells += line.len();
                limits::check("cells in such a file", cells, limits::SMALL_FILE_CELLS)?;
                records.push(Record::new(line)?);
                Ok(())
            })?;
        }
        Ok(records)
    }
}

impl Iterator for Text<'_> {
    type Item = Result<Chunk, Error>;

    fn next(&mut self) -> Option<Self::Item> {
        let mut advance = || {
            if !self.ended && self.pending.len() < CHUNK_BYTES {
                self.fill()?;
            }
            let end = self.whole_records()?;
            Ok((end > 0).then(|| self.take_bytes(end)))
        };
        let next = advance();
        if next.is_err() {
            (self.pending, self.ended) = (Vec::new(), true);
        }
        next.transpose()
    }
}
