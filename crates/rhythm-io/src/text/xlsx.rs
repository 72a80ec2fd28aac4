//! A worksheet becomes tab-separated text, one line a row, so that one reader serves both.

use std::io::{self, Cursor, Read, Write};

use calamine::{DataRef, Reader, SheetType, SheetVisible, Xlsx};

use super::decode::Decoded;
use crate::{Error, Problem, Source, limits, names, write};

type Workbook = Xlsx<Cursor<Vec<u8>>>;

pub(super) fn to_text(source: Source<'_>) -> Result<Decoded<'_>, Error> {
    let mut bytes = Vec::new();
    let most = limits::WORKBOOK_BYTES as u64 + 1;
    source.bytes.take(most).read_to_end(&mut bytes)?;
    check_size(bytes.len())?;
    check_unpacked_size(&bytes)?;
    let mut workbook = Xlsx::new(Cursor::new(bytes)).map_err(unreadable)?;
    let sheets = worksheets(&workbook, source.worksheet)?;
    let several = workbook.sheets_metadata().len() > 1;

    let (mut text, mut name) = (Vec::new(), source.name.clone());
    for sheet in sheets {
        let candidate = worksheet_text(&mut workbook, &sheet)?;
        let is_table = candidate.contains(&b'\t');
        if is_table || text.is_empty() {
            text = candidate;
            if several {
                name = format!("{}, worksheet `{sheet}`", source.name);
            }
        }
        if is_table {
            break;
        }
    }
    Ok(Decoded {
        reader: Box::new(Cursor::new(text)),
        name,
        is_worksheet: true,
    })
}

fn unreadable(error: impl ToString) -> Problem {
    Problem::Format(format!(
        "not a readable xlsx workbook: {}",
        error.to_string()
    ))
}

fn check_size(bytes: usize) -> Result<(), Problem> {
    limits::check(
        "bytes in a workbook, unpacked",
        bytes,
        limits::WORKBOOK_BYTES,
    )
}

/// Unpacks without keeping anything, since the sizes that an archive declares may be false.
fn check_unpacked_size(bytes: &[u8]) -> Result<(), Problem> {
    let mut archive = zip::ZipArchive::new(Cursor::new(bytes)).map_err(unreadable)?;
    let mut total = 0;
    for index in 0..archive.len() {
        let entry = archive.by_index(index).map_err(unreadable)?;
        let mut entry = entry.take((limits::WORKBOOK_BYTES + 1 - total) as u64);
        total += io::copy(&mut entry, &mut io::sink()).map_err(unreadable)? as usize;
        check_size(total)?;
    }
    Ok(())
}

/// The worksheet asked for, or all that are visible.
fn worksheets(workbook: &Workbook, wanted: Option<String>) -> Result<Vec<String>, Problem> {
    let Some(name) = wanted else {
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

/// Goes cell by cell: asking for the whole range would allocate up to the farthest cell.
fn worksheet_text(workbook: &mut Workbook, sheet: &str) -> Result<Vec<u8>, Problem> {
    let mut cells = workbook.worksheet_cells_reader(sheet).map_err(unreadable)?;
    let (mut text, mut last) = (Vec::new(), None);
    while let Some(cell) = cells.next_cell().map_err(unreadable)? {
        if *cell.get_value() == DataRef::Empty {
            continue;
        }
        let (row, column) = cell.get_position();
        let (rows, columns) = match last.replace((row, column)) {
            None => (row, column),
            Some((above, _)) if above < row => (row - above, column),
            Some((same, left)) if same == row && left < column => (0, column - left),
            Some(_) => return Err(unreadable("its cells are out of order")),
        };
        check_size(text.len() + rows as usize + columns as usize)?;
        text.resize(text.len() + rows as usize, b'\n');
        text.resize(text.len() + columns as usize, b'\t');
        put(&mut text, cell.get_value())?;
    }
    Ok(text)
}

fn put(text: &mut Vec<u8>, value: &DataRef<'_>) -> io::Result<()> {
    match value {
        DataRef::SharedString(words) => write::put_text(text, words, b'\t'),
        DataRef::String(words) | DataRef::DateTimeIso(words) | DataRef::DurationIso(words) => {
            write::put_text(text, words, b'\t');
        }
        DataRef::Int(number) => write!(text, "{number}")?,
        DataRef::Float(number) => write!(text, "{number}")?,
        DataRef::Bool(truth) => write!(text, "{}", if *truth { "TRUE" } else { "FALSE" })?,
        DataRef::Error(error) => write!(text, "{error}")?,
        DataRef::DateTime(time) if time.is_duration() || time.as_f64().abs() < 31.0 => {
            let seconds = (time.as_f64() * 86_400.0).round() as i64;
            let (hours, minutes) = (seconds / 3600, seconds / 60 % 60);
            write!(text, "{hours}:{minutes:02}:{:02}", seconds % 60)?;
        }
        DataRef::DateTime(date) if (31.0..3e6).contains(&date.as_f64()) => {
            let (year, month, day, hour, minute, ..) = date.to_ymd_hms_milli();
            write!(text, "{year}-{month:02}-{day:02}")?;
            if (hour, minute) != (0, 0) {
                write!(text, " {hour:02}:{minute:02}")?;
            }
        }
        DataRef::DateTime(date) => write!(text, "{}", date.as_f64())?,
        DataRef::Empty => {}
    }
    Ok(())
}
