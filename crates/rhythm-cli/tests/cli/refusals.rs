//! What cannot be read gets a message that names the place, the cause and the way out.

use crate::{
    files::gzip,
    harness::{Folder, Grid, detect, times},
};

fn table() -> Grid {
    Grid::cosines(&times(6, 4.0, 1), 4)
}

#[test]
fn a_word_among_the_numbers() {
    let run = detect(table().with_cell(3, 2, "Filtered").tsv(), "");
    run.fails(1)
        .says("table, line 4, column 3: `Filtered`")
        .says("--missing");
    let mut words = table().named(|_, time| format!("ZT{time}"));
    words.0[1..]
        .iter_mut()
        .for_each(|line| line[2] = "failed".into());
    detect(words.tsv(), "")
        .fails(1)
        .says("line 2, column 3: `failed`");
}

#[test]
fn lines_of_the_wrong_length() {
    let text = table().tsv();
    detect(&text[..text.len() - 20], "")
        .fails(1)
        .says("line 5: expected 7 cells");
    detect(text.replace("g2", "g\t2"), "")
        .fails(1)
        .says("line 4: expected 7 cells as in the header, found 8");
    detect(text.replacen("\t20", "", 1).replacen("id", "curve", 1), "")
        .fails(1)
        .says("column 7: this column holds numbers but has no name");
}

#[test]
fn a_stray_quotation_mark_swallows_no_rows() {
    let once = table().with_cell(2, 0, "\"g1");
    detect(once.tsv(), "")
        .fails(1)
        .says("line 3: a quotation mark");
    detect(once.with_cell(3, 0, "g2\"").tsv(), "")
        .fails(1)
        .says("line 3, column 1: a quotation mark");
}

#[test]
fn thousands_or_decimals() {
    let text = "id\t0\t6\t12\t18\ng\t1,200\t950\t2,400\t1,000\n";
    detect(text, "")
        .fails(1)
        .says("line 2, column 2")
        .says("`1,200`")
        .says("--decimal");
    let options = "--method cosinor --period 24 --background none --decimal";
    let baseline = |mark| {
        detect(text, &format!("{options} {mark}"))
            .results()
            .numbers("baseline")
    };
    assert_eq!([baseline("point"), baseline("comma")], [[1387.5], [238.65]]);
    detect(table().with_cell(4, 1, "1,5").tsv(), "")
        .fails(1)
        .says("line 5, column 2")
        .says("--decimal");
}

#[test]
fn numbers_that_are_not_times() {
    for prefix in ["GSM96883", "sample_", "T", "X"] {
        let numbered = table().named(|sample, _| format!("{prefix}{}", sample + 1));
        detect(numbered.tsv(), "--period 24")
            .fails(1)
            .says("no times")
            .says("--times");
    }
}

#[test]
fn a_first_row_is_not_taken_for_the_header() {
    let Grid(lines) = table();
    let headless = Grid(lines[1..].to_vec()).tsv();
    detect(headless, "--times 0,4,...,20")
        .fails(1)
        .says("line 1: this line looks like data");
}

#[test]
fn a_header_in_minutes_never_gets_the_default_period() {
    let minutes = table().named(|_, time| format!("recov_{time}min"));
    detect(minutes.tsv(), "")
        .fails(2)
        .says("minutes")
        .says("--period");
    detect(minutes.tsv(), "--times 0,4,...,20")
        .fails(2)
        .says("minutes");
    detect(table().with_cell(0, 0, "Time (min)").tsv(), "")
        .fails(2)
        .says("minutes");
    detect(Grid::cosines(&times(17, 10.0, 1), 1).tsv(), "")
        .fails(2)
        .says("--period");
}

#[test]
fn files_that_hold_no_table() {
    let packed = gzip(&table().tsv());
    detect("", "").fails(1).says("table: the file is empty");
    detect("id\t0\t4\n", "").fails(1).says("no rows");
    detect("Dbp\nNr1d1\n", "").fails(1).says("no table");
    detect(&packed[..packed.len() - 12], "")
        .fails(1)
        .says("error: table: ");
    detect(b"PK\x03\x04 and no more", "")
        .fails(1)
        .says("not a readable workbook");
    detect(b"\xd0\xcf\x11\xe0", "")
        .fails(1)
        .says("not a readable workbook");
    detect(b"id,0,8,16\nTi\xeb,1,2,3\n", "")
        .fails(1)
        .says("line 2, column 1: the text is not UTF-8");
    Folder::new()
        .run("detect absent.tsv")
        .fails(1)
        .says("absent.tsv");
}

#[test]
fn bad_usage_exits_with_2() {
    for (options, message) in [
        ("--method jtk2", "lomb-scargle"),
        ("--period 28:20", "at least the shortest"),
        ("--draws 0", "draws"),
        ("--draws 99999999999", "draws"),
        ("--threads 0", "--threads"),
        ("--times 0,4,x", "`x` is not a time"),
        ("--group diet", "--samples"),
        ("--harmonics 2", "--method cosinor"),
        ("--method cosinor --harmonics 99", "harmonics"),
        ("--background none", "omnibus has no published p-value"),
        (
            "--method jtk --background none --fdr empirical",
            "need a background",
        ),
        ("--max-missing 25", "25"),
        ("-o results.xls", ".xlsx"),
        ("-o nowhere/results.tsv", "no such folder"),
        ("--record -", "standard output"),
        ("-o same --fitted same", "two outputs"),
    ] {
        detect(table().tsv(), options).fails(2).says(message);
    }
}
