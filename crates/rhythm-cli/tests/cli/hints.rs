//! Each hint, followed as it is printed, gives the right result.

use crate::harness::{Folder, Grid, PEAKS, assert_close, times};

const DETECT: &str = "detect table --method cosinor --background none";

/// Two days, every four hours.
fn table() -> Grid {
    Grid::cosines(&times(12, 4.0, 1), 4)
}

fn transposed(Grid(lines): Grid) -> Grid {
    let column = |at: usize| lines.iter().map(|line| line[at].clone()).collect();
    Grid((0..lines[0].len()).map(column).collect())
}

/// The run must fail with `option` in its hint, and find the known peaks with it and `value`.
#[track_caller]
fn follow_in(folder: &Folder, given: &str, option: &str, value: &str) {
    let refused = folder.run(&format!("{DETECT} {given}"));
    assert_ne!(refused.status, Some(0), "{}", refused.stderr);
    refused.says(option);
    let results = folder
        .run(&format!("{DETECT} {given} {option} {value}"))
        .results();
    assert_close(&results.numbers("peak_time"), &PEAKS, 0.7);
}

#[track_caller]
fn follow(table: impl AsRef<[u8]>, option: &str, value: &str) {
    follow_in(&Folder::new().with("table", table), "", option, value);
}

#[test]
fn hints_about_times() {
    let counted = table().named(|sample, _| format!("T{}", sample + 1));
    follow(counted.tsv(), "--times 0,4,...,44", "");
    let daily = table().named(|sample, _| format!("ZT{}", sample % 6 * 4));
    follow(daily.tsv(), "--restarts days", "");
    follow(daily.tsv(), "--restarts replicates", "");
    let dated =
        table().named(|sample, _| format!("0{}/02/2024 {}:00", sample / 6 + 1, sample % 6 * 4));
    follow(dated.tsv(), "--dates day-first", "");
    follow(Grid::cosines(&times(50, 5.0, 1), 4).tsv(), "--period", "24");
}

#[test]
fn hints_about_the_layout() {
    let upright = transposed(table());
    follow(upright.tsv(), "--time-column id", "");
    let mut stacked = upright
        .named(|series, _| (series + 1).to_string())
        .with_cell(0, 0, "Donor");
    stacked.0.insert(
        1,
        ["Arm", "sham", "sham", "drug", "drug"]
            .map(String::from)
            .into(),
    );
    follow(stacked.tsv(), "--time-column Donor", "");

    let mut doses = Grid::cosines(&times(48, 1.0, 1), 4);
    (1..=4).for_each(|line| doses.0[line][0] = (10 * line).to_string());
    follow(doses.tsv(), "--id-column id", "");

    let strays = table()
        .named(|sample, time| format!("{time}h{}", if sample == 5 { "_redone" } else { "" }));
    follow(strays.tsv(), "--pool", "");

    let mut labelled = table();
    labelled
        .0
        .insert(1, (0..13).map(|at| format!("rep{}", at % 2 + 1)).collect());
    Folder::new()
        .with("table", labelled.tsv())
        .run(DETECT)
        .fails(1)
        .says("empty its first cell");
    let mended = Folder::new()
        .with("table", labelled.with_cell(1, 0, "").tsv())
        .run(DETECT);
    assert_close(&mended.results().numbers("peak_time"), &PEAKS, 0.7);
}

#[test]
fn hints_about_cells() {
    follow(
        table().with_cell(2, 3, "Filtered").tsv(),
        "--missing",
        "Filtered",
    );
    let text = table().with_cell(1, 0, "Tië").tsv();
    follow(
        text.chars().map(|c| c as u8).collect::<Vec<_>>(),
        "--encoding windows-1252",
        "",
    );
    follow(
        text.encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect::<Vec<_>>(),
        "--encoding",
        "utf-16le",
    );
    let wave = |row: usize, at: usize| {
        5.0 + 3.0 * ((4.0 * at as f64 - PEAKS[row]) * std::f64::consts::TAU / 24.0).cos()
    };
    let mut commas = table();
    for (row, line) in commas.0[1..].iter_mut().enumerate() {
        (0..12).for_each(|at| line[at + 1] = format!("{:.3}", wave(row, at)).replace('.', ","));
    }
    follow(commas.tsv(), "--decimal comma", "");
}

#[test]
fn hints_about_sheets() {
    let line = |at: usize| format!("s{at},{}\n", 4 * at);
    let sheet = format!("sample,when\n{}", (0..12).map(line).collect::<String>());
    let folder = Folder::new()
        .with("table", table().named(|at, _| format!("s{at}")).tsv())
        .with("sheet", sheet);
    follow_in(&folder, "--samples sheet", "--time-column", "when");
    let sheet = folder.read("sheet").replace("when", "time");
    follow_in(&folder.with("sheet", sheet), "", "--samples", "sheet");
}

#[test]
fn text_that_the_named_encoding_cannot_hold_is_refused() {
    let folder = Folder::new().with("table", b"id,0,8,16\na,1,2,3\n\x81,1,2,3\n");
    folder
        .run(&format!("{DETECT} --encoding shift_jis"))
        .fails(1)
        .says("line 3: the text is not valid");
    folder.run(&format!("{DETECT} --encoding klingon")).fails(2);
}
