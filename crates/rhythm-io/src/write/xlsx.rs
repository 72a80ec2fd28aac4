use std::io::Write;

use rust_xlsxwriter::{DocProperties, ExcelDateTime, Workbook, Worksheet, XlsxError};

use super::cell::{Cell, Fill, Row};
use crate::{Error, Problem, limits};

pub(super) const MOST_ROWS: usize = 1_048_575;
const MOST_COLUMNS: usize = 16_384;
const MOST_CHARACTERS: usize = 32_767;

pub(super) fn write(
    out: &mut (dyn Write + Send),
    header: &[&str],
    count: usize,
    fill: &Fill<'_>,
) -> Result<(), Error> {
    limits::check("rows in a worksheet", count, MOST_ROWS)?;
    limits::check("columns in a worksheet", header.len(), MOST_COLUMNS)?;
    let mut workbook = Workbook::new();
    // The default is the present time, which would make each run's bytes differ.
    let created = ExcelDateTime::from_ymd(2000, 1, 1).map_err(problem)?;
    workbook.set_properties(&DocProperties::new().set_creation_datetime(&created));
    let sheet = workbook
        .add_worksheet_with_constant_memory()
        .map_err(problem)?;
    sheet.set_freeze_panes(1, 1).map_err(problem)?;
    for (column, name) in header.iter().enumerate() {
        put(sheet, 0, column, Cell::Text(name))?;
    }
    for index in 0..count {
        let mut written = Ok(());
        Row::visit(fill, index, header.len(), |column, cell| {
            if written.is_ok() {
                written = put(sheet, index + 1, column, cell);
            }
        })?;
        written?;
    }
    Ok(out.write_all(&workbook.save_to_buffer().map_err(problem)?)?)
}

fn put(sheet: &mut Worksheet, row: usize, column: usize, cell: Cell<'_>) -> Result<(), Error> {
    let (y, x) = (row as u32, column as u16);
    let written = match cell {
        Cell::Text(text)
            if text.len() > MOST_CHARACTERS && text.chars().count() > MOST_CHARACTERS =>
        {
            let start: String = text.chars().take(MOST_CHARACTERS - 1).collect();
            sheet.write_string(y, x, start + "…")
        }
        Cell::Text(text) => sheet.write_string(y, x, text),
        Cell::Number(value) => sheet.write_number(y, x, value),
        Cell::Count(count) => sheet.write_number(y, x, count as f64),
        Cell::Missing | Cell::MissingText => return Ok(()),
    };
    written.map_err(|error| problem(error).in_cell(row + 1, column))?;
    Ok(())
}

fn problem(error: XlsxError) -> Problem {
    Problem::Format(error.to_string())
}
