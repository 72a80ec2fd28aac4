use proptest::prelude::*;
use rhythm_core::{Design, Table, ndarray::Array2};
use rhythm_io::{Format, Output, Source, read_ids};

use crate::read;

const NAMES: &[&str] = &[
    "a.tsv",
    "a.CSV",
    "a.csv.gz",
    #[cfg(feature = "xlsx")]
    "a.xlsx",
];

fn value() -> impl Strategy<Value = f64> {
    prop_oneof![6 => -1e3..1e3, 2 => prop::num::f64::NORMAL, 1 => Just(f64::NAN)]
}

proptest! {
    #![proptest_config(crate::seeded(64))]

    #[test]
    fn what_is_written_is_read_back(
        rows in prop::collection::vec(("[a-z0=\"é<][0-9a-z,;\"' .-]{0,6}[a-z0-9]", [value(), value(), value()]), 1..20),
    ) {
        let ids: Vec<String> = rows.iter().map(|row| row.0.clone()).collect();
        let values = Array2::from_shape_fn((rows.len(), 3), |(row, at)| rows[row].1[at]);
        let table = Table::new(ids, Design::even(3, 0.5).unwrap(), values).unwrap();
        let folder = tempfile::tempdir().unwrap();
        for name in NAMES {
            let path = folder.path().join(name);
            Output::file(&path).unwrap().write_table(&table).unwrap();
            let back = read(&std::fs::read(path).unwrap()).unwrap().table;
            let as_written = |id: &String| match id.starts_with('=') && !name.ends_with("xlsx") {
                true => format!("'{id}"),
                false => id.clone(),
            };
            prop_assert_eq!(back.ids(), table.ids().iter().map(as_written).collect::<Vec<_>>());
            prop_assert_eq!(back.design(), table.design());
            for (a, b) in back.values().iter().zip(table.values()) {
                prop_assert!((a - b).abs() <= 1e-9 * b.abs() || a.is_nan() && b.is_nan(), "{a} {b}");
            }
        }
    }
}

#[test]
fn json_lines_keep_their_types() {
    let mut out = Vec::new();
    let written = Format::JsonLines.write_rows(&mut out, &["id", "n", "p", "x"], 1, |_, row| {
        row.push("007 \"a\"")
            .push(3_usize)
            .push(None::<f64>)
            .push(f64::INFINITY);
    });
    written.unwrap();
    let expected = r#"{"id":"007 \"a\"","n":3,"p":null,"x":null}"#;
    assert_eq!(String::from_utf8(out).unwrap(), format!("{expected}\n"));
}

#[test]
fn a_row_of_the_wrong_length_is_an_error() {
    let written = Format::Tsv.write_rows(&mut Vec::new(), &["id", "n"], 1, |_, row| {
        row.push("a");
    });
    assert!(
        written
            .unwrap_err()
            .to_string()
            .contains("expected 2 cells")
    );
}

#[test]
fn id_lists_may_have_a_header_comments_and_more_columns() {
    for text in [
        "Dbp\n007\n",
        "\u{feff}gene_id\r\n# clock\r\n\"Dbp\"\r\n\r\n 007 ",
        "symbol,score\nDbp,1.5\n007,2\n",
    ] {
        assert_eq!(
            read_ids(Source::new("ids", text.as_bytes())).unwrap(),
            ["Dbp", "007"],
            "{text}"
        );
    }
}
