//! Sample sheets, groups and covariates.

use crate::harness::{Folder, Grid, Run, assert_close, detect, noise, times};

const OPTIONS: &str = "--method cosinor --background none --period 24";

/// Negative, fractional and out of order.
const TIMES: [f64; 8] = [7.5, -2.0, 13.0, 0.25, 22.0, 4.0, 18.5, 10.0];

fn table() -> Grid {
    Grid::cosines(&TIMES, 4).named(|sample, _| format!("S-{sample}"))
}

/// From the last sample to the first.
fn sheet(header: &str, line: impl Fn(usize, f64) -> String) -> String {
    let lines = (0..TIMES.len())
        .rev()
        .map(|sample| line(sample, TIMES[sample]) + "\n");
    format!("{header}\n{}", lines.collect::<String>())
}

fn plain() -> String {
    sheet("sample,time", |sample, time| format!("S-{sample},{time}"))
}

fn run(table: &Grid, sheet: &str, options: &str) -> Run {
    let folder = Folder::new()
        .with("table", table.tsv())
        .with("sheet", sheet);
    folder.run(&format!("detect table --samples sheet {options}"))
}

#[test]
fn samples_are_matched_by_name() {
    let expected = detect(Grid::cosines(&TIMES, 4).tsv(), OPTIONS).results();
    let sheets = [
        plain(),
        format!("Exported,2024\nBy,the core facility\n{}", plain()),
        format!(
            "My study\n\n{}",
            plain().replace(',', ";").replace('.', ",")
        ),
        sheet("Time_hoursawake\tnote\tlibrary", |sample, time| {
            format!("{time}\tok\tS-{sample}")
        }),
        sheet("note,timepoint", |sample, time| {
            format!("S-{sample},ok,{time}h")
        }),
    ];
    for sheet in sheets {
        assert_eq!(
            run(&table(), &sheet, OPTIONS).results(),
            expected,
            "{sheet}"
        );
    }
    let as_r_writes = table().named(|_, name| name.replace('-', "."));
    assert_eq!(run(&as_r_writes, &plain(), OPTIONS).results(), expected);

    let two_times = sheet("name,time_a,time_b", |sample, time| {
        format!("S-{sample},1,{time}")
    });
    run(&table(), &two_times, OPTIONS)
        .fails(1)
        .says("`time_a`, `time_b`")
        .says("--time-column");
    let options = format!("{OPTIONS} --time-column time_b --sample-column name");
    assert_eq!(run(&table(), &two_times, &options).results(), expected);
}

#[test]
fn what_only_one_file_has_is_named() {
    let fewer = run(&table(), &plain().replace("S-3,0.25\n", ""), OPTIONS);
    assert_eq!(
        fewer.says("left out 1 column: `S-3`").results().text("n"),
        ["7"; 4]
    );
    let more = run(&table(), &(plain() + "S-9,3\n"), OPTIONS);
    assert_eq!(more.says("`S-9`").results().text("n"), ["8"; 4]);
    run(&table(), &plain().replace("S-3", "S-33"), OPTIONS)
        .fails(1)
        .says("`S-3`")
        .says("`S-33`");
    run(&table(), &plain().replace("S-", "Q"), OPTIONS)
        .fails(1)
        .says("names none");
}

#[test]
fn faults_in_a_sheet_are_located() {
    let fails = |sheet: String, message| {
        run(&table(), &sheet, OPTIONS).fails(1).says(message);
    };
    fails(
        plain().replace(",18.5", ",late"),
        "sheet, line 3, column 2: `late` is not a time",
    );
    fails(
        plain().replace(",18.5", ","),
        "sheet, line 3, column 2: `time` has no value",
    );
    fails(
        plain() + "S-1,5\n",
        "sheet, line 10, column 1: `S-1` appears twice",
    );
    run(&table(), &plain(), "--group diet")
        .fails(1)
        .says("the columns are `sample`, `time`");
    run(&table(), &plain().replace("time", "time_min"), "")
        .fails(2)
        .says("minutes");
}

#[test]
fn groups_are_fitted_apart() {
    let diets = sheet("sample,time,diet", |sample, time| {
        format!("S-{sample},{time},{}", ["chow", "fat"][sample / 4])
    });
    let grouped = run(&table(), &diets, &format!("{OPTIONS} --group diet")).results();
    let alone = detect(Grid::cosines(&TIMES[..4], 4).tsv(), OPTIONS).results();
    assert_eq!(grouped.having("group", "chow").text("p"), alone.text("p"));
    assert_eq!(grouped.text("id")[..3], ["g0", "g0", "g1"]);
    run(&table(), &diets, OPTIONS)
        .says("pooled")
        .says("`diet` holds");
    run(&table(), &diets.replacen("fat", "Fat", 1), "--group diet")
        .fails(1)
        .says("line 2, column 3: `Fat` and `fat`");
}

#[test]
fn subject_numbers_are_labels_and_ages_are_quantities() {
    let times = times(8, 3.0, 3);
    let level = |sample: usize| [0.0, 50.0, 10.0][sample % 3];
    let wave = |sample: usize| (times[sample] * std::f64::consts::TAU / 24.0).sin();
    let table = Grid::new(&times, 1, |row, sample| {
        level(sample) + wave(sample) + 0.1 * noise(row, sample)
    });
    let table = table.named(|sample, _| format!("s{sample}"));
    let line = |sample: usize| {
        let number = [101, 102, 107][sample % 3];
        format!("s{sample},{},{number},{number}\n", times[sample])
    };
    let sheet = format!(
        "sample,time,subject,age\n{}",
        (0..24).map(line).collect::<String>()
    );
    let adjusted = |covariate| {
        run(
            &table,
            &sheet,
            &format!("{OPTIONS} --covariate {covariate}"),
        )
    };

    let by_subject = adjusted("subject").says("`subject`: 3 labels").results();
    assert!(by_subject.numbers("p")[0] < 1e-15);
    assert_close(&by_subject.numbers("peak_time"), &[6.0], 0.1);
    assert_eq!(adjusted("age:labels").results(), by_subject);
    assert!(
        adjusted("age")
            .says("`age`: a quantity")
            .results()
            .numbers("p")[0]
            > 0.5
    );
    run(
        &table,
        &sheet,
        "--covariate subject --method jtk --background none",
    )
    .fails(2)
    .says("jtk cannot take covariates");
}

#[test]
fn a_sheet_gives_the_times_of_a_long_table() {
    let Grid(lines) = table();
    let mut long = Grid(vec![["gene", "name", "value"].map(String::from).to_vec()]);
    for row in &lines[1..] {
        let line = |at: usize| vec![row[0].clone(), lines[0][at].clone(), row[at].clone()];
        long.0.extend((1..row.len()).map(line));
    }
    assert_eq!(
        run(&long, &plain(), OPTIONS).results(),
        run(&table(), &plain(), OPTIONS).results()
    );
}
