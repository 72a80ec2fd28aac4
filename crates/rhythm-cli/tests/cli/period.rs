//! `rhythm period`, and the recordings that `rhythm simulate` makes for it.

use crate::harness::{Folder, Results, assert_close};

/// Four wild-type wells of 24 h, four mutants of 27 h, and an empty well.
fn plate() -> Folder {
    let folder = Folder::new();
    let mut table = String::new();
    for (name, period) in [("wt", 24), ("<b>mutant", 27)] {
        let options =
            format!("--rows 4 --rhythmic 1 --period {period} --seed {period} -o part.tsv");
        folder
            .run(&format!("simulate --recording luminescence {options}"))
            .says("simulated 4");
        let part = folder.read("part.tsv").replace("rhythmic", name);
        table.extend(
            part.split_inclusive('\n')
                .skip(usize::from(!table.is_empty())),
        );
    }
    table += &format!("empty{}\n", "\t0".repeat(240));
    folder.with("plate.tsv", table)
}

#[test]
fn measures_each_well_and_compares_the_groups_in_their_names() {
    let folder = plate();
    let run = folder.run("period plate.tsv --group-results groups.tsv --report plate.html");
    let wells = run
        .says("8 of 8 tested series have q < 0.05; 1 constant")
        .results();
    assert_close(
        &wells.numbers("period")[..8],
        &[[24.0; 4], [27.0; 4]].concat(),
        0.8,
    );
    assert_eq!(
        (wells.text("status")[8], wells.text("group")[0]),
        ("constant", "wt")
    );

    let mutant = Results::parse(&folder.read("groups.tsv")).having("group", "<b>mutant");
    assert_eq!(
        (mutant.text("reference"), mutant.numbers("rhythmic_share")),
        (vec!["wt"], vec![1.0])
    );
    assert!(
        (mutant.numbers("period_difference_low")[0]..mutant.numbers("period_difference_high")[0])
            .contains(&3.0)
    );

    let page = folder.read("plate.html");
    assert!(
        page.contains("&lt;b&gt;mutant_1")
            && !page.contains("<b>mutant")
            && !page.contains("Actograms")
    );
}

#[test]
fn a_sheet_names_the_groups() {
    let sheet =
        "\u{feff}dose,well,line\nlow,wt_1,a\nhigh,wt_2,a\nlow,wt_3,a\n,wt_4,a\nlow,absent,b\n";
    let folder = plate()
        .with("sheet.csv", sheet)
        .with("twice.tsv", "id\tx\nwt_1\ta\nwt_1\tb\n");
    let run =
        folder.run("period plate.tsv --no-test --series sheet.csv --by dose --reference high");
    let wells = run
        .says("6 series have no group")
        .says("[low] 2 of 2 measured")
        .results();
    assert_eq!(wells.text("group")[..4], ["low", "high", "low", "NA"]);
    assert_eq!(wells.text("p")[0], "NA");

    folder
        .run("period plate.tsv --series sheet.csv")
        .fails(2)
        .says("--by");
    folder
        .run("period plate.tsv --series twice.tsv")
        .fails(1)
        .says("both `a` and `b`");
    folder
        .run("period plate.tsv --reference absent")
        .fails(2)
        .says("no group `absent`");
}

#[test]
fn detect_gives_the_same_answers_unless_told_otherwise() {
    let folder = plate();
    let [period, detect] =
        ["period", "detect"].map(|command| folder.run(&format!("{command} plate.tsv")).results());
    for column in ["p", "period", "peak_time", "peak_time_low", "amplitude"] {
        assert_eq!(period.text(column), detect.text(column), "{column}");
    }
    let chosen = folder.run("detect plate.tsv --method cosinor --background gaussian --period 24");
    let results = chosen.says("background: gaussian").results();
    assert_eq!(results.text("method")[0], "cosinor");
}

#[test]
fn a_window_leaves_out_the_rest() {
    let folder = plate();
    assert_eq!(
        folder
            .run("period plate.tsv --no-test --from 12 --to 100")
            .results()
            .numbers("n")[0],
        177.0
    );
    folder.run("period plate.tsv --from 50 --to 40").fails(2);
    folder
        .run("period plate.tsv --from 100")
        .fails(1)
        .says("less than 1.5 cycles");
}

#[test]
fn simulated_flies_come_with_their_truth_and_get_actograms() {
    let folder = Folder::new();
    let options = "--times 0,0.5,...,200 --rows 3 --rhythmic 1 --period 21:28 --wander 0.1";
    folder
        .run(&format!(
            "simulate --recording activity {options} -o flies.tsv --truth truth.tsv"
        ))
        .says("simulated 3");
    let (truth, flies) = (
        Results::parse(&folder.read("truth.tsv")),
        folder.run("period flies.tsv --report flies.html").results(),
    );
    assert_close(&flies.numbers("period"), &truth.numbers("period"), 0.5);
    assert_eq!(truth.numbers("damping"), [0.0; 3]);
    assert!(folder.read("flies.html").contains("Actograms"));

    folder
        .run("simulate --recording activity --ar1 0.5")
        .fails(2);
    folder.run("simulate --wander 0.5").fails(2);
}

#[test]
#[ignore = "needs the shared data"]
fn agrees_with_biodare2_on_its_rhythmic_series() {
    let ours = Folder::new()
        .run("period @reference/biodare2_a_input.tsv.gz")
        .results();
    let path = concat!(
        env!("CARGO_MANIFEST_DIR"),
        "/../../../shared/reference/biodare2_a_results.tsv"
    );
    let theirs = Results::parse(&std::fs::read_to_string(path).unwrap());
    for method in ["NLLS", "MESA"] {
        assert_close(
            &ours.numbers("period")[..9],
            &theirs.having("method", method).numbers("period")[..9],
            0.1,
        );
    }
    assert_eq!(ours.calls(0.05), 9);
}

#[test]
#[ignore = "needs the shared data"]
fn finds_the_period_mutants_among_real_flies() {
    let folder = Folder::new();
    folder
        .run("period @data/dam_period_groups.tsv.gz --group-results groups.tsv")
        .says("2 died");
    assert_close(
        &Results::parse(&folder.read("groups.tsv")).numbers("period"),
        &[27.8, 19.23, 24.28],
        0.3,
    );
}
