//! What only a workbook can hold.

use std::io::{Cursor, Write};

use rhythm_io::Problem;
use rust_xlsxwriter::{Format, Formula, Workbook, Worksheet};

use crate::{assert_says, read, row, times};

fn workbook(fill: impl FnOnce(&mut Worksheet)) -> Vec<u8> {
    let mut workbook = Workbook::new();
    fill(workbook.add_worksheet());
    workbook.save_to_buffer().unwrap()
}

/// Three rows of four values, below a header of these numbers in this format.
fn table(sheet: &mut Worksheet, header: [f64; 4], format: &str) {
    let format = Format::new().set_num_format(format);
    sheet.write_column(0, 0, ["id", "a", "b", "c"]).unwrap();
    sheet.write_row_with_format(0, 1, header, &format).unwrap();
    sheet.write_row_matrix(1, 1, [[1, 2, 3, 4]; 3]).unwrap();
}

const HOURS: [f64; 4] = [0.0, 6.0, 12.0, 18.0];

#[test]
fn dates_and_durations_are_hours() {
    let dates = [45356.75, 45357.0, 45357.08333333, 45357.5];
    let dataset = read(&workbook(|sheet| table(sheet, dates, "yyyy-mm-dd hh:mm"))).unwrap();
    assert_eq!(times(&dataset), [18.0, 24.0, 26.0, 36.0]);
    let durations = [-1.0 / 48.0, 0.0, 0.5, 1.25];
    let dataset = read(&workbook(|sheet| table(sheet, durations, "[h]:mm"))).unwrap();
    assert_eq!(times(&dataset), [-0.5, 0.0, 12.0, 30.0]);
}

#[test]
fn merged_cells_cover_their_area_but_a_title_stays_a_title() {
    let bytes = workbook(|sheet| {
        let plain = Format::new();
        sheet
            .merge_range(0, 0, 0, 6, "Liver at time 4", &plain)
            .unwrap();
        sheet.write(1, 0, "id").unwrap();
        for (at, time) in [(1, "ZT0"), (3, "ZT8"), (5, "ZT16")] {
            sheet.merge_range(1, at, 1, at + 1, time, &plain).unwrap();
        }
        sheet.merge_range(2, 0, 3, 0, "Dbp", &plain).unwrap();
        sheet
            .write_row_matrix(2, 1, [[1, 2, 3, 4, 5, 6]; 2])
            .unwrap();
    });
    let dataset = read(&bytes).unwrap();
    assert_eq!(times(&dataset), [0.0, 0.0, 8.0, 8.0, 16.0, 16.0]);
    assert_eq!(dataset.table.ids(), ["Dbp", "Dbp"]);
}

#[test]
fn a_formula_needs_its_result() {
    let with = |formula: Formula| {
        read(&workbook(|sheet| {
            table(sheet, HOURS, "0");
            sheet.write_formula(1, 2, formula).unwrap();
        }))
    };
    let error = with(Formula::new("=3+4")).unwrap_err();
    assert!(matches!(error.problem(), Problem::Uncalculated));
    assert_eq!((error.line(), error.column()), (Some(2), Some(3)));
    assert_eq!(
        row(&with(Formula::new("=3+4").set_result("7")).unwrap(), 0)[1],
        7.0
    );
    for error in ["#REF!", "#NAME?", "#SPILL!", "#GETTING_DATA"] {
        assert!(row(&with(Formula::new("=X").set_result(error)).unwrap(), 0)[1].is_nan());
    }
}

#[test]
fn a_cover_with_columns_is_passed_over_and_named_even_in_gzip() {
    let mut workbook = Workbook::new();
    let cover = workbook.add_worksheet().set_name("About").unwrap();
    cover
        .write_row_matrix(0, 0, [["Year", "2020"], ["Mice", "24"]])
        .unwrap();
    table(
        workbook.add_worksheet().set_name("liver").unwrap(),
        HOURS,
        "0",
    );
    table(
        workbook.add_worksheet().set_name("heart").unwrap(),
        HOURS,
        "0",
    );
    let mut packer = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    packer
        .write_all(&workbook.save_to_buffer().unwrap())
        .unwrap();
    let dataset = read(&packer.finish().unwrap()).unwrap();
    assert_says(&dataset, "worksheet `liver`: 3 rows");
    assert_says(&dataset, "did not read 2 worksheets: `About`, `heart`");
}

#[test]
fn an_open_document_spreadsheet() {
    let cell = |kind: &str, attribute: &str, value: &str| {
        format!(r#"<table:table-cell office:value-type="{kind}" office:{attribute}="{value}"/>"#)
    };
    let line = |id, cells: [String; 3]| {
        format!(
            "<table:table-row>{}{}</table:table-row>",
            cell("string", "string-value", id),
            cells.concat()
        )
    };
    let header = line(
        "id",
        ["PT0H", "PT08H30M00S", "PT26H"].map(|time| cell("time", "time-value", time)),
    );
    let values = line(
        "Dbp",
        ["1", "2.5", "3"].map(|value| cell("float", "value", value)),
    );
    let content = format!(
        r#"<office:document-content><table:table table:name="a">{header}{values}</table:table></office:document-content>"#
    );
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, text) in [
        ("mimetype", "application/vnd.oasis.opendocument.spreadsheet"),
        ("META-INF/manifest.xml", "<manifest:manifest/>"),
        ("content.xml", &content),
    ] {
        archive
            .start_file(name, zip::write::SimpleFileOptions::default())
            .unwrap();
        archive.write_all(text.as_bytes()).unwrap();
    }
    let dataset = read(&archive.finish().unwrap().into_inner()).unwrap();
    assert_eq!(
        (times(&dataset), row(&dataset, 0)),
        (&[0.0, 8.5, 26.0][..], vec![1.0, 2.5, 3.0])
    );
}
