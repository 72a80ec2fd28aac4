use std::io::Write;

use super::{
    cell::{Cell, Fill, Row},
    number,
};
use crate::{Error, pipeline};

const CELLS_PER_BLOCK: usize = 16_384;

pub(super) fn write_separated(
    out: &mut (dyn Write + Send),
    separator: u8,
    header: &[&str],
    count: usize,
    fill: &Fill<'_>,
) -> Result<(), Error> {
    let put = |line: &mut Vec<u8>, column: usize, cell: Cell<'_>| {
        match cell {
            Cell::Text(text) => put_text(line, text, separator),
            Cell::Number(value) => number::write(line, value),
            Cell::Missing => line.extend_from_slice(b"NA"),
        }
        let last = column + 1 == header.len();
        line.push(if last { b'\n' } else { separator });
    };
    let mut line = Vec::new();
    for (column, name) in header.iter().enumerate() {
        put(&mut line, column, Cell::Text(name));
    }
    out.write_all(&line)?;
    write_blocks(out, header.len(), count, fill, put)
}

/// Quotes only what would otherwise be misread. In tab-separated text a quotation mark inside a
/// cell is left bare, so that `cut` and `join` see the id as it came.
pub(crate) fn put_text(line: &mut Vec<u8>, text: &str, separator: u8) {
    let special = |byte| match byte {
        b'\n' | b'\r' => true,
        b'"' => separator != b'\t' || text.starts_with('"'),
        _ => byte == separator,
    };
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
    let key = |name: &&str| format!("{}:", serde_json::Value::from(*name));
    let keys: Vec<String> = header.iter().map(key).collect();
    write_blocks(out, keys.len(), count, fill, |line, column, cell| {
        line.push(if column == 0 { b'{' } else { b',' });
        line.extend_from_slice(keys[column].as_bytes());
        match cell {
            Cell::Text(text) => {
                serde_json::to_writer(&mut *line, text).expect("writing to memory cannot fail");
            }
            Cell::Number(value) if value.is_finite() => number::write(line, value),
            Cell::Number(_) | Cell::Missing => line.extend_from_slice(b"null"),
        }
        if column + 1 == keys.len() {
            line.extend_from_slice(b"}\n");
        }
    })
}

fn write_blocks(
    out: &mut (dyn Write + Send),
    columns: usize,
    count: usize,
    fill: &Fill<'_>,
    put: impl Fn(&mut Vec<u8>, usize, Cell<'_>) + Sync,
) -> Result<(), Error> {
    let rows = CELLS_PER_BLOCK.div_ceil(columns.max(1));
    let format_block = |start: usize| {
        let indices = start..count.min(start + rows);
        let mut text = Vec::with_capacity(12 * columns * indices.len());
        for index in indices {
            Row::visit(fill, index, columns, |at, cell| put(&mut text, at, cell))?;
        }
        Ok(text)
    };
    let starts = (0..count).step_by(rows).map(Ok);
    pipeline::run(starts, format_block, |text| Ok(out.write_all(&text)?))
}
