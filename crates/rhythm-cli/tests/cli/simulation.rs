//! `simulate`, `evaluate`, `power` and `diagnose`.

use std::process::Stdio;

use crate::harness::{Folder, Grid, Results, Run, assert_close, detect, noise, times};

fn run(arguments: &str) -> Run {
    Folder::new().run(arguments)
}

/// A folder that holds a simulated `table.tsv` and its `truth.tsv`.
fn simulated(options: &str) -> Folder {
    let folder = Folder::new();
    folder
        .run(&format!(
            "simulate -o table.tsv --truth truth.tsv {options}"
        ))
        .results();
    folder
}

#[test]
fn the_first_command_finds_the_simulated_rhythms() {
    let folder = Folder::new();
    let mut simulate = folder
        .command("simulate")
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    let results = Run::of(
        folder
            .command("detect -")
            .stdin(simulate.stdout.take().unwrap()),
    )
    .results();
    assert!(simulate.wait().unwrap().success());
    let called = results
        .text("id")
        .into_iter()
        .zip(results.numbers("q"))
        .filter(|row| row.1 < 0.05);
    let (right, wrong): (Vec<_>, Vec<_>) = called.partition(|row| row.0.starts_with("cosine"));
    assert!(
        right.len() >= 190 && wrong.len() <= 20,
        "{} and {}",
        right.len(),
        wrong.len()
    );
}

#[test]
fn any_simulated_design_is_read_back_with_its_truth() {
    for design in [
        "--times 18,22,...,62 --replicates 3",
        "--times -6,-2.5,1,4,9.25,15,20,31 --replicates 2",
        "--gaps 0.1",
    ] {
        let folder = simulated(&format!(
            "--rows 20 --rhythmic 1 --sd 0.001 --amplitude 1:3 {design}"
        ));
        let truth = Results::parse(&folder.read("truth.tsv"));
        let found = folder
            .run("detect table.tsv --method cosinor --period 24 --background none")
            .results();
        assert_eq!(found.text("id"), truth.text("id"));
        for column in ["peak_time", "amplitude"] {
            assert_close(&found.numbers(column), &truth.numbers(column), 0.01);
        }
    }
}

#[test]
fn a_simulation_depends_on_the_seed_and_not_on_the_threads() {
    let table = |options| {
        run(&format!(
            "simulate --noise heavy-tailed --ar1 0:0.6 {options}"
        ))
        .results()
    };
    assert_eq!(table("--threads 1"), table("--threads 3"));
    assert_ne!(table("--seed 1"), table("--seed 2"));
}

#[test]
fn drifting_depth_makes_rhythms_only_without_the_transform() {
    let folder =
        simulated("--noise counts --mean-count 0.2:500 --drift 1 --rows 2000 --rhythmic 0");
    assert!(
        folder
            .run("detect table.tsv")
            .says("size factors")
            .results()
            .calls(0.05)
            <= 2
    );
    assert!(
        folder
            .run("detect table.tsv --transform none")
            .results()
            .calls(0.05)
            > 500
    );
}

#[test]
fn an_empty_library_is_left_out_by_name() {
    let count = |row, sample| {
        if sample == 2 {
            0.0
        } else {
            (100.0 + 50.0 * noise(row, sample)).round()
        }
    };
    let table = Grid::new(&times(8, 6.0, 1), 1000, count).named(|_, time| format!("ZT{time}"));
    let results = detect(table.tsv(), "--method cosinor")
        .says("too few reads: `ZT12`")
        .results();
    assert_eq!(results.numbers("n"), [7.0; 1000]);
}

#[test]
fn impossible_simulations_are_usage_errors() {
    for (arguments, cause) in [
        ("simulate --rhythmic 20", "between 0 and 1"),
        ("simulate --amplitude 3:1", "at least its start"),
        ("simulate --amplitude 1,2", "one --amplitude"),
        ("simulate --ar1 1.5", "AR(1) coefficient"),
        ("simulate --noise counts --sd 2", "--dispersion"),
        ("simulate --df 4", "--noise heavy-tailed"),
        ("simulate --rows 4000000000", "limit"),
        ("simulate -o same.tsv --truth same.tsv", "two outputs"),
        ("evaluate table.tsv", "--positives"),
        ("evaluate --samples sheet.tsv", "--positives"),
        (
            "evaluate table.tsv --positives list.txt --ar1 0.5",
            "cannot be used with",
        ),
        ("evaluate --times 0,10,...,160", "--period"),
        ("power --rhythmic 0", "rhythmic rows"),
    ] {
        run(arguments).fails(2).says(cause);
    }
}

#[test]
fn evaluate_shows_what_calibration_mends() {
    let rate = |background| {
        let options = format!(
            "evaluate --method haystack,jtk --shape cosine,peak --amplitude 2 --background {background}"
        );
        let results = run(&options).results();
        assert_eq!(results.text("shape"), ["cosine", "cosine", "peak", "peak"]);
        assert!(results.numbers("auc").iter().all(|&auc| auc > 0.95));
        assert!(
            results
                .numbers("peak_time_error")
                .iter()
                .all(|&error| error < 1.5)
        );
        results
            .having("method", "haystack")
            .numbers("false_positive_rate")[0]
    };
    assert!(rate("none") > 0.4 && rate("gaussian") < 0.07);
}

#[test]
fn evaluate_searches_around_the_true_period() {
    let results =
        run("evaluate --method cosinor --true-period 8 --amplitude 2 --times 0,1,...,23").results();
    assert!(results.numbers("auc")[0] > 0.99 && results.numbers("period_error")[0] < 0.5);
}

#[test]
fn evaluate_scores_a_table_against_lists() {
    let folder = simulated("--rows 50 --amplitude 4")
        .with("yes.txt", "cosine_01\ncosine_02\nflat_50\nabsent\n")
        .with("no.txt", "flat_49\ncosine_03\n");
    let run = folder.run("evaluate table.tsv --method cosinor --fdr-level 0.001 --positives yes.txt --negatives no.txt");
    let results = run.says("3 of the positives and 2 negatives").results();
    let counts =
        ["calls", "true_positives", "false_positives"].map(|name| results.numbers(name)[0]);
    assert_eq!(counts, [10.0, 2.0, 1.0]);
    let alone =
        folder.run("evaluate table.tsv --method cosinor --fdr-level 0.001 --positives yes.txt");
    assert_eq!(alone.results().numbers("ppv"), [0.2]);
    folder
        .with("yes.txt", "Dbp\n")
        .run("evaluate table.tsv --positives yes.txt")
        .fails(1)
        .says("match exactly");
}

#[test]
fn power_rises_with_amplitude_and_rivals_cost_the_same() {
    let results =
        run("power --times 0,4,...,44 --amplitude 1,4 --rows 4000 --rhythmic 0.5").results();
    let planned = results.having("design", "planned").numbers("found");
    assert!(
        planned.len() == 2 && planned[0] < 0.5 && planned[1] > 0.95,
        "{planned:?}"
    );
    let errors = results.numbers("found_standard_error");
    assert!(errors[0] < 0.012 && errors.iter().any(|&error| error > 0.0));
    assert!(results.having("design", "equal_cost").rows.len() >= 6);
    for (times, replicates) in results
        .numbers("times")
        .iter()
        .zip(results.numbers("replicates"))
    {
        assert_eq!(times * replicates, 12.0);
    }
    assert!(
        results
            .having("amplitude", "4")
            .numbers("false_share")
            .iter()
            .all(|&share| share < 0.06)
    );
}

#[test]
fn diagnose_tells_the_backgrounds_apart() {
    let folder = simulated("--ar1 0.6 --rhythmic 0 --rows 2000");
    let summary = folder.run("diagnose table.tsv").results();
    assert_eq!(
        summary.text("source"),
        ["data", "adaptive", "permutation", "gaussian", "ar1"]
    );
    let adjacent = summary.numbers("adjacent_correlation");
    assert!(adjacent[0] > 0.4);
    assert_close(
        &adjacent[1..4],
        &[adjacent[0], -1.0 / 23.0, -1.0 / 23.0],
        0.04,
    );
    for (show, lines) in [
        ("lags", 23),
        ("correlations", 276),
        ("coefficients", 2000),
        ("spectrum", 12),
    ] {
        let table = folder
            .run(&format!(
                "diagnose table.tsv --background ar1 --show {show}"
            ))
            .results();
        assert_eq!(
            (table.having("source", "data").rows.len(), table.rows.len()),
            (lines, 2 * lines)
        );
    }
}

#[test]
#[ignore = "needs the shared data"]
fn diagnose_takes_groups_and_raw_yeast() {
    let diet = run(
        "diagnose @data/liver_diet_counts.tsv.gz --samples @data/liver_diet_samples.tsv --group condition",
    );
    assert_eq!(
        diet.results().having("source", "data").text("group").len(),
        2
    );
    let yeast = run("diagnose @data/yeast_cdc28.tsv --period 85 --max-missing 0.25 --impute 10");
    assert_close(
        &yeast
            .results()
            .having("source", "data")
            .numbers("adjacent_correlation"),
        &[0.289],
        0.002,
    );
}
