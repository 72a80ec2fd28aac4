//! The rows of a wide table, parsed chunk by chunk on all threads.

use std::sync::Arc;

use rhythm_core::{SharedValues, numerics::blocks};

use super::{layout::Layout, measurements::Numbers};
use crate::{
    Error, Frame,
    limits::{self, reserve},
    names, pipeline,
    text::{Chunk, Text},
};

pub(super) struct Rows {
    pub(super) ids: Vec<String>,
    pub(super) values: Vec<f64>,
    /// Stands for `values`, where a frame holds them as they are needed.
    pub(super) shared: Option<Arc<dyn SharedValues>>,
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
            shared: None,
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

    /// The rows of a frame, unless some of its samples have to be read as text.
    pub(super) fn take(&self, frame: &Frame) -> Result<Option<Rows>, Error> {
        let places = self.samples.iter().map(|&at| frame.place_in_numbers(at));
        let Some(places) = places
            .collect::<Option<Vec<_>>>()
            .filter(|_| self.numbers.missing.is_empty())
        else {
            return Ok(None);
        };
        limits::check("rows", frame.rows(), limits::ROWS)?;
        limits::check("values", frame.rows() * places.len(), limits::VALUES)?;
        let mut rows = Rows {
            ids: self
                .id
                .map_or_else(|| vec![String::new(); frame.rows()], |id| frame.text(id)),
            annotations: self.annotated.iter().map(|&at| frame.text(at)).collect(),
            ..self.no_rows()
        };
        let numbers = frame.numbers.view();
        let may_lose_totals = rows.ids.last().is_some_and(|id| names::is_total(id));
        if places.iter().copied().eq(0..numbers.ncols()) && !may_lose_totals {
            rows.shared = Some(frame.numbers.clone());
        } else {
            (rows.values, _) = blocks::columns(numbers, &places).into_raw_vec_and_offset();
        }
        Ok(Some(rows))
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
