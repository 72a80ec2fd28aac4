//! The rows of a wide table, parsed chunk by chunk on all threads.

use super::layout::Layout;
use crate::{
    Error,
    limits::{self, reserve},
    numbers::Numbers,
    pipeline,
    text::{Chunk, Text},
};

pub(super) struct Rows {
    pub(super) ids: Vec<String>,
    pub(super) values: Vec<f64>,
    /// The cells of each annotated column.
    pub(super) annotations: Vec<Vec<String>>,
}

pub(super) struct RowParser<'a> {
    pub(super) layout: &'a Layout<'a>,
    pub(super) id: Option<usize>,
    pub(super) samples: &'a [usize],
    pub(super) annotated: &'a [usize],
    pub(super) numbers: Numbers<'a>,
}

impl RowParser<'_> {
    fn no_rows(&self) -> Rows {
        Rows {
            ids: Vec::new(),
            values: Vec::new(),
            annotations: vec![Vec::new(); self.annotated.len()],
        }
    }

    pub(super) fn read(&self, text: Text<'_>) -> Result<Rows, Error> {
        let (mut all, mut id_bytes, mut annotation_bytes) = (self.no_rows(), 0, 0);
        let append = |mut rows: Rows| {
            limits::check("rows", all.ids.len() + rows.ids.len(), limits::ROWS)?;
            limits::check(
                "values",
                all.values.len() + rows.values.len(),
                limits::VALUES,
            )?;
            id_bytes += rows.ids.iter().map(String::len).sum::<usize>();
            limits::check("bytes of ids", id_bytes, limits::ID_BYTES)?;
            for (column, cells) in all.annotations.iter_mut().zip(&mut rows.annotations) {
                // Even an empty cell takes room.
                annotation_bytes += cells.iter().map(|cell| cell.len().max(8)).sum::<usize>();
                limits::check("bytes of annotation", annotation_bytes, limits::ID_BYTES)?;
                reserve(column, cells.len())?;
                column.append(cells);
            }
            reserve(&mut all.ids, rows.ids.len())?;
            reserve(&mut all.values, rows.values.len())?;
            all.ids.append(&mut rows.ids);
            all.values.append(&mut rows.values);
            Ok(())
        };
        pipeline::run(text, |chunk| self.parse(&chunk), append)?;
        all.values.shrink_to_fit();
        Ok(all)
    }

    fn parse(&self, chunk: &Chunk) -> Result<Rows, Error> {
        let needed = self
            .samples
            .iter()
            .chain(&self.id)
            .max()
            .map_or(0, |last| last + 1);
        let mut rows = self.no_rows();
        rows.values.reserve(chunk.bytes.len() / 6);
        chunk.for_each(|line| {
            line.check_shape(needed, self.layout.names.len())?;
            if self.layout.is_repeated_by(line) {
                return Ok(());
            }
            let (id, start) = (
                self.id.map_or(Ok(""), |id| line.text(id))?,
                rows.values.len(),
            );
            self.numbers
                .read_into(&mut rows.values, line, self.samples)?;
            if id.is_empty() && line.is_rule() {
                rows.values.truncate(start);
                return Ok(());
            }
            rows.ids.push(id.to_owned());
            for (cells, &at) in rows.annotations.iter_mut().zip(self.annotated) {
                cells.push(line.text(at)?.to_owned());
            }
            Ok(())
        })?;
        Ok(rows)
    }
}
