//! The options and columns of `detect`.

use crate::harness::{Folder, Grid, PEAKS, assert_close, detect, noise, times};

fn table() -> Grid {
    Grid::cosines(&times(24, 2.0, 1), 4)
}

#[test]
fn the_defaults_give_every_column() {
    let run = detect(table().tsv(), "");
    let results = run.says("omnibus: 4 of 4").says("adaptive").results();
    let columns = "id method status n statistic p_nominal p q period peak_time amplitude baseline flags \
                   amplitude_low amplitude_high peak_time_low peak_time_high relative_amplitude model";
    assert_eq!(results.header.join(" "), columns);
    assert_close(&results.numbers("peak_time"), &PEAKS, 0.5);
    for column in ["amplitude", "peak_time"] {
        let [low, estimate, high] =
            ["_low", "", "_high"].map(|end| results.numbers(&format!("{column}{end}")));
        assert!(
            (0..4).all(|row| low[row] < estimate[row] && estimate[row] < high[row]),
            "{column}"
        );
    }
}

#[test]
fn rows_keep_their_order_and_methods_run_once() {
    let results = detect(table().tsv(), "--method jtk,fisher,jtk --background none").results();
    assert_eq!(results.text("id")[..4], ["g0", "g0", "g1", "g1"]);
    assert_eq!(results.text("method")[..3], ["jtk", "fisher", "jtk"]);
    assert_eq!(results.text("p"), results.text("p_nominal"));
    let all = detect(table().tsv(), "--method all --background none").results();
    assert_eq!(
        (all.rows.len(), all.having("method", "omnibus").rows.len()),
        (4 * 9, 0)
    );
}

#[test]
fn results_depend_on_the_seed_and_not_on_the_threads() {
    let text = Grid::new(&times(12, 4.0, 1), 3000, noise).tsv();
    let run = |options| detect(&text, &format!("--method omnibus,jtk {options}")).results();
    let one = run("--threads 1");
    assert!(one == run("--threads 3") && one != run("--threads 1 --seed 2"));
}

#[test]
fn a_method_that_cannot_use_the_design_is_left_out() {
    let models = "model\t0\t8\t16\nspike\t0\t1\t0\n";
    let folder = Folder::new()
        .with("table", table().tsv())
        .with("models", models);
    let run = folder.run("detect table --models models --method haystack,jtk");
    assert_eq!(
        run.says("left out haystack").results().text("method"),
        ["jtk"; 4]
    );
    folder
        .run("detect table --models models --method haystack")
        .fails(1)
        .says("times");
}

#[test]
fn haystack_takes_models_and_filters() {
    let models = table().with_cell(1, 0, "dawn").with_cell(2, 0, "noon");
    let folder = Folder::new()
        .with("table", table().tsv())
        .with("models", models.tsv());
    let run = |options| {
        folder.run(&format!(
            "detect table --method haystack --background none {options}"
        ))
    };
    assert_eq!(
        run("--models models").results().text("model"),
        ["dawn", "noon", "g2", "g3"]
    );
    for (filter, flags) in [
        (
            "--min-correlation 0.8 --max-p-nominal 0.05 --min-level 3",
            "NA",
        ),
        ("--min-correlation 1", "filtered"),
        ("--min-fold-change 2", "filtered"),
        ("--max-p-nominal 1e-99", "filtered"),
        ("--min-level 9", "filtered"),
    ] {
        assert_eq!(run(filter).results().text("flags"), [flags; 4], "{filter}");
    }
    let repeated = folder.with("models", models.with_cell(2, 0, "dawn").tsv());
    repeated
        .run("detect table --method haystack --models models")
        .fails(1)
        .says("dawn");
}

#[test]
fn each_setting_reaches_its_method() {
    for (method, setting) in [
        ("cosinor", "--harmonics 2"),
        ("arser", "--maximum-likelihood"),
        ("cosopt", "--period-count 4"),
    ] {
        let text = Grid::new(&times(24, 2.0, 1), 40, noise).tsv();
        let run = |setting| {
            detect(
                &text,
                &format!("--method {method} --background none {setting}"),
            )
            .results()
        };
        assert_ne!(run(setting), run(""), "{setting}");
    }
}

#[test]
fn preparation_steps_are_applied_and_named() {
    let sparse = (1..=10).fold(table().with_cell(1, 4, "NA"), |table, at| {
        table.with_cell(2, at, "NA")
    });
    let options = "--method cosinor --max-missing 0.25 --impute 2 --standardise";
    let run = detect(sparse.tsv(), options);
    let results = run.says("imputed 1 value").says("standardised").results();
    assert_eq!(results.text("n"), ["24", "0", "24", "24"]);
    assert_close(&results.numbers("amplitude")[2..], &[1.38; 2], 0.05);
}
