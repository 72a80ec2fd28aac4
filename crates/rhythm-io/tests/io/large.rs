//! Files of many chunks, and input past the limits.

use std::io::{self, Read};

use rhythm_io::{Problem, Source, TableReader, limits};

use crate::{on_threads, read};

const ROWS: usize = 40_000;

/// Each row takes two lines, since its quoted note holds a line end.
fn many_rows(line_end: &str) -> String {
    let row =
        |n| format!("g{n},\"a \"\"note\"\",{line_end}on {n}\",{n},5\" UTR,0.5,-{n}{line_end}");
    format!("id,note,0,end,8,16{line_end}") + &(0..ROWS).map(row).collect::<String>()
}

#[test]
fn every_row_arrives_in_order_at_any_thread_count() {
    for (threads, line_end) in [(1, "\n"), (2, "\r\n"), (5, "\r")] {
        let text = many_rows(line_end);
        let table = on_threads(threads, || read(text.as_bytes())).unwrap().table;
        assert_eq!(table.ids().len(), ROWS);
        for (n, values) in table.values().rows().into_iter().enumerate() {
            assert_eq!(table.ids()[n], format!("g{n}"));
            assert_eq!(values.to_vec(), [n as f64, 0.5, -(n as f64)]);
        }
    }
}

#[test]
fn the_first_bad_cell_is_reported_with_its_line_and_column() {
    for line_end in ["\n", "\r\n", "\r"] {
        let text = many_rows(line_end)
            .replace("-31234", "oops")
            .replace("-39000", "later");
        let error = on_threads(3, || read(text.as_bytes())).unwrap_err();
        assert_eq!(
            (error.line(), error.column()),
            (Some(2 + 2 * 31_234), Some(6))
        );
        assert!(
            error
                .to_string()
                .starts_with("table, line 62470, column 6: `oops`")
        );
    }
}

#[test]
fn a_long_series_matrix_preamble_is_skipped_and_counted() {
    let preamble = format!("!Sample_protocol\t\"{}\r\n\r\n", "word ".repeat(50_000)).repeat(4);
    let error =
        read(format!("{preamble}id\t0\t8\t16\na\t1\t2\t3\nb\t1\tx\t3\n").as_bytes()).unwrap_err();
    assert_eq!((error.line(), error.column()), (Some(11), Some(3)));
}

fn limit_passed(bytes: impl Read + Send) -> usize {
    let error = TableReader::new()
        .read(Source::new("endless", bytes))
        .unwrap_err();
    match error.problem() {
        Problem::TooLarge { limit, .. } => *limit,
        _ => panic!("{error}"),
    }
}

#[test]
fn endless_input_is_refused() {
    let start = "id,0,8,16\na,1,2,3\n".as_bytes();
    assert_eq!(limit_passed(io::repeat(b'7')), limits::LINE_BYTES);
    assert_eq!(
        limit_passed(start.chain(io::repeat(b'7'))),
        limits::LINE_BYTES
    );
    assert_eq!(limit_passed(io::repeat(b'\n')), limits::HEAD_BYTES);
    assert_eq!(limit_passed(io::repeat(b'!')), limits::HEAD_BYTES);
}

#[test]
fn too_many_columns_are_refused() {
    let line: String = (0..=limits::COLUMNS).map(|n| format!("{n},")).collect();
    assert_eq!(
        limit_passed(format!("{line}\n{line}\n").as_bytes()),
        limits::COLUMNS
    );
}

#[test]
fn a_gzip_bomb_is_refused_early() {
    let pack = |text: &[u8]| {
        let mut packer = flate2::read::GzEncoder::new(text, flate2::Compression::default());
        let mut packed = Vec::new();
        packer.read_to_end(&mut packed).unwrap();
        packed
    };
    let bomb = [
        pack(b"id,0,8,16\na,1,2,3\n"),
        pack(&[b'\n'; 1 << 20]).repeat(4000),
    ]
    .concat();
    let error = read(&bomb).unwrap_err().to_string();
    assert!(error.contains("limit of 200 unpacked bytes"), "{error}");
}
