use std::{
    io::Write,
    ops::Range,
    sync::atomic::{AtomicUsize, Ordering},
};

use super::{
    cell::{Cell, Fill, Row},
    number,
};
use crate::{Error, pipeline};

const CELLS_PER_BLOCK: usize = 16_384;

/// Gives the number of cells that got an apostrophe.
pub(super) fn write_separated(
    out: &mut (dyn Write + Send),
    separator: u8,
    header: &[&str],
    count: usize,
    fill: &Fill<'_>,
) -> Result<usize, Error> {
    let marked = AtomicUsize::new(0);
    let put = |line: &mut Vec<u8>, column: usize, cell: Cell<'_>| {
        match cell {
            Cell::Text(text) if is_formula(text) => {
                marked.fetch_add(1, Ordering::Relaxed);
                put_text(line, &format!("'{text}"), separator);
            }
            Cell::Text(text) => put_text(line, text, separator),
            Cell::Number(value) => number::write(line, value),
            Cell::Count(count) => number::write(line, count as f64),
            Cell::Missing | Cell::MissingText => line.extend_from_slice(b"NA"),
        }
        let last = column + 1 == header.len();
        line.push(if last { b'\n' } else { separator });
    };
    let mut line = Vec::new();
    for (column, name) in header.iter().enumerate() {
        put(&mut line, column, Cell::Text(name));
    }
    out.write_all(&line)?;
    write_blocks(out, header.len(), 0..count, fill, put)?;
    Ok(marked.into_inner())
}

/// Whether a spreadsheet would evaluate this text.
fn is_formula(text: &str) -> bool {
    text.trim_ascii_start().starts_with(['=', '+', '-', '@'])
        && !text.parse().is_ok_and(f64::is_finite)
}

/// Quotes only what would otherwise be misread. R takes a bare quotation mark anywhere in a cell
/// for the start of a quotation.
pub(crate) fn put_text(line: &mut Vec<u8>, text: &str, separator: u8) {
    let special = |byte| matches!(byte, b'\n' | b'\r' | b'"') || byte == separator;
    if text.bytes().any(special) {
        line.extend_from_slice(format!("\"{}\"", text.replace('"', "\"\"")).as_bytes());
    } else {
        line.extend_from_slice(text.as_bytes());
    }
}

pub(super) fn write_json_lines(
    out: &mut (dyn Write + Send),
    header: &[&str],
    count: usize,
    fill: &Fill<'_>,
) -> Result<(), Error> {
    write_objects(out, header, 0..count, fill, b"}\n")
}

pub(super) fn write_json(
    out: &mut (dyn Write + Send),
    header: &[&str],
    count: usize,
    fill: &Fill<'_>,
) -> Result<(), Error> {
    let last = count.saturating_sub(1);
    out.write_all(b"[\n")?;
    write_objects(out, header, 0..last, fill, b"},\n")?;
    write_objects(out, header, last..count, fill, b"}\n")?;
    Ok(out.write_all(b"]\n")?)
}

fn write_objects(
    out: &mut (dyn Write + Send),
    header: &[&str],
    rows: Range<usize>,
    fill: &Fill<'_>,
    end: &[u8],
) -> Result<(), Error> {
    let key = |name: &&str| format!("{}:", serde_json::Value::from(*name));
    let keys: Vec<String> = header.iter().map(key).collect();
    write_blocks(out, keys.len(), rows, fill, |line, column, cell| {
        line.push(if column == 0 { b'{' } else { b',' });
        line.extend_from_slice(keys[column].as_bytes());
        match cell {
            Cell::Text(text) => {
                serde_json::to_writer(&mut *line, text).expect("writing to memory cannot fail");
            }
            Cell::Number(value) if value.is_finite() => number::write(line, value),
            Cell::Count(count) => number::write(line, count as f64),
            Cell::Number(_) | Cell::Missing | Cell::MissingText => line.extend_from_slice(b"null"),
        }
        if column + 1 == keys.len() {
            line.extend_from_slice(end);
        }
    })
}

fn write_blocks(
    out: &mut (dyn Write + Send),
    columns: usize,
    all: Range<usize>,
    fill: &Fill<'_>,
    put: impl Fn(&mut Vec<u8>, usize, Cell<'_>) + Sync,
) -> Result<(), Error> {
    let rows = CELLS_PER_BLOCK.div_ceil(columns.max(1));
    let format_block = |start: usize| {
        let indices = start..all.end.min(start + rows);
        let mut text = Vec::with_capacity(12 * columns * indices.len());
        for index in indices {
            Row::visit(fill, index, columns, |at, cell| put(&mut text, at, cell))?;
        }
        Ok(text)
    };
    let starts = all.clone().step_by(rows).map(Ok);
    pipeline::run(starts, format_block, |text| Ok(out.write_all(&text)?))
}
