//! The zip archive that holds every kind of workbook but xls.

use std::io::{self, Cursor, Read};

use zip::ZipArchive;

use super::{check_size, unreadable};
use crate::{Problem, limits};

/// Unpacks without keeping anything, since the sizes that an archive declares may be false.
pub(super) fn check_unpacked_size(bytes: &[u8]) -> Result<(), Problem> {
    if !bytes.starts_with(b"PK") {
        return Ok(());
    }
    let mut archive = ZipArchive::new(Cursor::new(bytes)).map_err(unreadable)?;
    let mut total = 0;
    for index in 0..archive.len() {
        let entry = archive.by_index(index).map_err(unreadable)?;
        let mut entry = entry.take((limits::WORKBOOK_BYTES + 1 - total) as u64);
        total += io::copy(&mut entry, &mut io::sink()).map_err(unreadable)? as usize;
        check_size(total)?;
    }
    Ok(())
}

/// Whether the program that wrote an xlsx file left the formulas to the one that opens it.
pub(super) fn asks_to_be_calculated(bytes: &[u8]) -> bool {
    let settings = || {
        let mut archive = ZipArchive::new(Cursor::new(bytes)).ok()?;
        io::read_to_string(archive.by_name("xl/workbook.xml").ok()?).ok()
    };
    settings().is_some_and(|settings| settings.contains(r#"fullCalcOnLoad="1""#))
}
