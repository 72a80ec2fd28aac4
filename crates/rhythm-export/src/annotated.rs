use rhythm_core::RowNames;
use rhythm_io::{Cell, Error, Output, Row};

/// Writes `lines` lines for each row: its id, the cells that `fill` pushes, then its annotation.
/// `header` names the id and those cells, and `fill` is given the row and which of its lines it is.
pub(crate) fn write(
    output: &Output,
    rows: &(impl RowNames + ?Sized),
    header: &[impl AsRef<str>],
    lines: usize,
    fill: impl Fn(usize, usize, &mut Row<'_>) + Sync,
) -> Result<(), Error> {
    let (ids, annotations) = (rows.ids(), rows.annotations());
    let mut header: Vec<String> = header.iter().map(|name| name.as_ref().to_owned()).collect();
    for annotation in annotations {
        rhythm_core::Error::check_length(
            "cells, one for each id",
            ids.len(),
            annotation.cells.len(),
        )?;
        // An earlier analysis may have left its `period` or `status` in the input.
        let mut name = annotation.name.clone();
        while header.contains(&name) {
            name.insert_str(0, "input_");
        }
        header.push(name);
    }
    output.write_rows(&header, ids.len() * lines, |line, cells| {
        let row = line / lines;
        fill(row, line % lines, cells.push(&ids[row]));
        for annotation in annotations {
            cells.push(Cell::text(
                Some(&*annotation.cells[row]).filter(|cell| !cell.is_empty()),
            ));
        }
    })
}
