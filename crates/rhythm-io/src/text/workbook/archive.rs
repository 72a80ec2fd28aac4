//! The zip archive that holds every kind of workbook but xls.

use std::io::{self, Cursor, Read, Write};

use zip::ZipArchive;

use super::{check_size, unreadable};
use crate::{Problem, limits};

/// Opens the list of merged cells in xlsx.
const MERGES: &[u8] = b"mergeCells";

/// Checks the size by unpacking, since the sizes that an archive declares may be false. Says
/// whether cells may be merged, because `calamine` reads a worksheet once more to find those.
pub(super) fn survey(bytes: &[u8]) -> Result<bool, Problem> {
    if !bytes.starts_with(b"PK") {
        return Ok(true);
    }
    let mut archive = ZipArchive::new(Cursor::new(bytes)).map_err(unreadable)?;
    let (mut total, mut lookout) = (0, Lookout::default());
    for index in 0..archive.len() {
        let entry = archive.by_index(index).map_err(unreadable)?;
        let mut entry = entry.take((limits::WORKBOOK_BYTES + 1 - total) as u64);
        total += io::copy(&mut entry, &mut lookout).map_err(unreadable)? as usize;
        check_size(total)?;
    }
    Ok(lookout.found || archive.index_for_name("xl/workbook.bin").is_some())
}

/// Looks for [`MERGES`] in what is written to it, and keeps only the last few bytes.
#[derive(Default)]
struct Lookout {
    recent: Vec<u8>,
    found: bool,
}

impl Write for Lookout {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.recent.extend_from_slice(bytes);
        self.found |= memchr::memmem::find(&self.recent, MERGES).is_some();
        self.recent
            .drain(..self.recent.len().saturating_sub(MERGES.len()));
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Whether the program that wrote an xlsx file left the formulas to the one that opens it.
pub(super) fn asks_to_be_calculated(bytes: &[u8]) -> bool {
    let settings = || {
        let mut archive = ZipArchive::new(Cursor::new(bytes)).ok()?;
        io::read_to_string(archive.by_name("xl/workbook.xml").ok()?).ok()
    };
    settings().is_some_and(|settings| settings.contains(r#"fullCalcOnLoad="1""#))
}
