//! Cells that steer the readers, in any arrangement, give a table or an error and never a panic.

use proptest::prelude::*;
use rhythm_io::{CovariateKind, SampleSheet, Source, TableReader};

#[rustfmt::skip]
const CELLS: &[&str] = &[
    "", "", "0", "1", "2", "4", "8", "4.1", "-2", "0.33", "1,234", "1e308", "NA", "Inf", "\"", "#",
    "id", "time", "value", "sample", "group", "rep", "Total", "a", "b", "é",
    "ZT0", "ZT4", "WT_ZT8_1", "KO_ZT8_1", "day2_4h", "30min", "8pm", "X.4",
    "day", "date", "D1_CT0", "D2_CT0", "1/2/24", "2024-03-05", "23:00", "1:00", "Cq", "4.1.1",
];

fn text() -> impl Strategy<Value = String> {
    let lines = |width: usize| {
        let line = prop::collection::vec(prop::sample::select(CELLS), width..=width + 1);
        let numbers = prop::collection::vec(prop::sample::select(&CELLS[..13]), width);
        (
            line.clone(),
            prop::collection::vec(prop_oneof![1 => line, 3 => numbers], 0..6),
        )
    };
    let separator = prop::sample::select(&["\t", ",", ";", " "][..]);
    ((1..6_usize).prop_flat_map(lines), separator).prop_map(|((header, rows), separator)| {
        let lines = [header].into_iter().chain(rows);
        lines.map(|line| line.join(separator) + "\n").collect()
    })
}

proptest! {
    #![proptest_config(crate::seeded(1000))]

    #[test]
    fn any_table_with_any_sheet(table in text(), sheet in text()) {
        let mut readers = vec![TableReader::new(), TableReader::new().times([0.0, 8.0, 16.0])];
        if let Ok(sheet) = SampleSheet::read(Source::new("file", sheet.as_bytes())) {
            let column = sheet.columns()[0].clone();
            let reader = TableReader::new().sheet(sheet).time_column(&column);
            readers.push(reader.group(&column).covariate(column, CovariateKind::Auto));
        }
        for reader in readers {
            match reader.read(Source::new("file", table.as_bytes())) {
                Ok(dataset) => prop_assert!(dataset.table.design().order().is_sorted()),
                Err(error) => prop_assert!(error.to_string().starts_with("file"), "{error}"),
            }
        }
    }
}
