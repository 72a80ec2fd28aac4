//! A worksheet becomes tab-separated text, one line a row, so that one reader serves both.

mod archive;
mod grid;
mod value;

use std::io::{Cursor, Read};

use calamine::{Data, DataRef, Dimensions, Reader, SheetType, SheetVisible, Sheets, Xlsx};

use super::decode::{Decoded, Origin};
use crate::{Error, Problem, Source, limits, names};
use grid::Grid;

type Workbook<'a> = Sheets<Cursor<&'a [u8]>>;

pub(super) fn to_text(mut source: Source<'_>) -> Result<Decoded<'_>, Error> {
    let mut bytes = Vec::new();
    let most = limits::WORKBOOK_BYTES as u64 + 1;
    source.bytes.by_ref().take(most).read_to_end(&mut bytes)?;
    check_size(bytes.len())?;
    let may_merge = archive::survey(&bytes)?;
    let mut workbook = calamine::open_workbook_auto_from_rs(Cursor::new(&bytes[..]))
        .map_err(|_| unreadable("it is damaged, encrypted or another kind of file"))?;
    let mut unread = workbook.sheet_names();
    let several = unread.len() > 1;
    let name = |sheet: &str| match several {
        true => format!("{}, worksheet `{}`", source.name, names::excerpt(sheet)),
        false => source.name.clone(),
    };

    let mut best: Option<(String, Grid)> = None;
    for sheet in worksheets(&workbook, source.worksheet.as_ref())? {
        let grid = cells(&mut workbook, &sheet).map_err(|error| error.in_file(&name(&sheet)))?;
        let is_table = grid.has_columns() && grid.numbers() >= source.fewest_numbers;
        let size = |grid: &Grid| (grid.has_columns(), grid.numbers());
        if is_table
            || best
                .as_ref()
                .is_none_or(|(_, best)| size(&grid) > size(best))
        {
            best = Some((sheet, grid));
        }
        if is_table {
            break;
        }
    }
    let (sheet, mut grid) = best.ok_or(Problem::Empty)?;
    if let Some((row, column)) = grid.uncalculated(|| archive::asks_to_be_calculated(&bytes)) {
        let error = Problem::Uncalculated.in_cell(row as usize + 1, column as usize);
        return Err(error.in_file(&name(&sheet)));
    }
    if may_merge {
        grid.spread(&merged_areas(&mut workbook, &sheet)?)?;
    }
    unread.retain(|other| *other != sheet);
    Ok(Decoded {
        reader: Box::new(Cursor::new(grid.into_text()?)),
        name: name(&sheet),
        origin: Origin::Worksheet,
        unread,
    })
}

fn unreadable(error: impl ToString) -> Problem {
    Problem::Format(format!("not a readable workbook: {}", error.to_string()))
}

fn check_size(bytes: usize) -> Result<(), Problem> {
    limits::check(
        "bytes in a workbook, unpacked",
        bytes,
        limits::WORKBOOK_BYTES,
    )
}

/// The worksheet asked for, or all that are visible.
fn worksheets(workbook: &Workbook<'_>, wanted: Option<&String>) -> Result<Vec<String>, Problem> {
    let Some(name) = wanted.cloned() else {
        let sheets = workbook.sheets_metadata().iter();
        let shown =
            sheets.filter(|s| s.typ == SheetType::WorkSheet && s.visible == SheetVisible::Visible);
        return Ok(shown.map(|sheet| sheet.name.clone()).collect());
    };
    let all = workbook.sheet_names();
    if all.contains(&name) {
        return Ok(vec![name]);
    }
    let found = names::list(&all);
    Err(Problem::NoWorksheet { name, found })
}

fn cells(workbook: &mut Workbook<'_>, sheet: &str) -> Result<Grid, Error> {
    if let Sheets::Xlsx(workbook) = workbook {
        return xlsx_cells(workbook, sheet);
    }
    let values = workbook.worksheet_range(sheet).map_err(unreadable)?;
    let formulas = workbook.worksheet_formula(sheet).unwrap_or_default();
    let place = |start: Option<(u32, u32)>, row: usize, column: usize| {
        let (top, left) = start.unwrap_or_default();
        (top + row as u32, left + column as u32)
    };
    let mut grid = Grid::default();
    for (row, column, value) in values.used_cells() {
        grid.push(place(values.start(), row, column), value)?;
    }
    for (row, column, _) in formulas.used_cells() {
        let place = place(formulas.start(), row, column);
        grid.note_formula(place, values.get_value(place).unwrap_or(&Data::Empty));
    }
    Ok(grid)
}

/// Goes cell by cell: asking for the whole range would allocate up to the farthest cell.
fn xlsx_cells(workbook: &mut Xlsx<Cursor<&[u8]>>, sheet: &str) -> Result<Grid, Error> {
    let mut cells = workbook.worksheet_cells_reader(sheet).map_err(unreadable)?;
    let mut grid = Grid::default();
    while let Some(cell) = cells
        .next_cell_with_formula_metadata()
        .map_err(unreadable)?
    {
        let is_filled = cell.value != DataRef::Empty;
        let value = Data::from(cell.value);
        if cell.formula.is_some() {
            grid.note_formula(cell.pos, &value);
        }
        if is_filled {
            grid.push(cell.pos, &value)?;
        }
    }
    Ok(grid)
}

fn merged_areas(workbook: &mut Workbook<'_>, sheet: &str) -> Result<Vec<Dimensions>, Problem> {
    match workbook {
        Sheets::Xlsx(workbook) => workbook
            .merge_cells_by_sheet_name(sheet)
            .map_err(unreadable),
        Sheets::Xlsb(workbook) => workbook
            .merge_cells_by_sheet_name(sheet)
            .map_err(unreadable),
        Sheets::Xls(workbook) => workbook
            .merge_cells_by_sheet_name(sheet)
            .map_err(unreadable),
        // `calamine` does not give these. The blanks that they leave are refused later.
        Sheets::Ods(_) => Ok(Vec::new()),
    }
}
