//! The largest input that the readers accept. Past these they stop with
//! [`Problem::TooLarge`](crate::Problem::TooLarge).

/// Bytes of text in one file, after decompression.
pub const BYTES: usize = 2 << 30;

/// How many times its own size a gzip file may unpack to, once past [`HEAD_BYTES`]. Real tables
/// stay under 20.
pub const EXPANSION: usize = 200;

/// Bytes in a workbook, unpacked.
pub const WORKBOOK_BYTES: usize = 1 << 30;

/// Bytes in one line.
pub const LINE_BYTES: usize = 4 << 20;

/// Bytes before a table's first rows, and in the whole of a sample sheet or id list.
pub const HEAD_BYTES: usize = 64 << 20;

/// Columns in one line, samples and annotation together.
pub const COLUMNS: usize = rhythm_core::Design::MAX_SAMPLES + 1_000;

/// Series in one table.
pub const ROWS: usize = 5_000_000;

/// Bytes in all the ids of one table, and again in all its annotation.
pub const ID_BYTES: usize = 256 << 20;

/// Lines in a table in long format.
pub const LONG_LINES: usize = 50_000_000;

/// Values in one table.
pub const VALUES: usize = 250_000_000;

/// Cells in a sample sheet or id list.
pub const SMALL_FILE_CELLS: usize = 2_000_000;

pub(crate) fn check(what: &'static str, found: usize, limit: usize) -> Result<(), crate::Problem> {
    if found > limit {
        return Err(crate::Problem::TooLarge { what, limit });
    }
    Ok(())
}

/// Makes room, or gives an error where a plain `reserve` would abort the program.
pub(crate) fn reserve<T>(items: &mut Vec<T>, more: usize) -> Result<(), crate::Problem> {
    items
        .try_reserve(more)
        .map_err(|_| crate::Problem::OutOfMemory)
}
