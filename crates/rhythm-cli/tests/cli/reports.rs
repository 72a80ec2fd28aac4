//! `--report`.

use crate::{compare::mutants, harness::Folder};

#[test]
fn each_command_writes_its_report_and_the_same_results() {
    let folder = Folder::new()
        .with("table", mutants().tsv())
        .with("known", "g0\ng1\n");
    for (command, figure) in [
        ("detect table --transform log2", "Peak times: KO"),
        ("compare table --transform log2", "Shifts of peak time"),
        ("diagnose table", "Power spectrum: WT"),
        (
            "evaluate --rows 60 --shape cosine --amplitude 2 --method cosinor,jtk",
            "ROC: cosine, amplitude 2",
        ),
        (
            "evaluate table --positives known --method cosinor,jtk",
            "Known genes: WT",
        ),
        (
            "power --rows 2000 --rhythmic 0.9 --planned-only --amplitude 1,2 --method cosinor",
            "Power of cosinor",
        ),
    ] {
        let with_report = folder.run(&format!("{command} --report report.html"));
        assert_eq!(with_report.results(), folder.run(command).results());
        let html = folder.read("report.html");
        assert!(
            html.contains(&format!("aria-label=\"{figure}\"")),
            "{command}"
        );
        assert!(html.contains(&format!("rhythm {command}")));
    }
}

#[test]
fn a_report_replaces_neither_input_nor_results() {
    let table = mutants().tsv();
    let folder = Folder::new().with("table", &table);
    for command in ["detect", "compare", "diagnose"] {
        folder
            .run(&format!("{command} table --report table"))
            .fails(2);
        folder
            .run(&format!("{command} table --report a.tsv -o a.tsv"))
            .fails(2);
    }
    assert_eq!(folder.read("table"), table);
}

fn simulate(folder: &Folder, options: &str) {
    folder.run(&format!("simulate {options}")).fails(0);
}

#[test]
fn detect_counts_and_plots_at_the_level_asked_for() {
    let folder = Folder::new();
    simulate(&folder, "--noise counts --amplitude 0.4 -o table.tsv");
    let run = folder.run("detect table.tsv --fdr-level 0.2 --report r.html");
    let calls = run.results().calls(0.2);
    assert!(calls > run.results().calls(0.05));
    run.says(&format!("omnibus: {calls} of "))
        .says("have q < 0.2");
    let html = folder.read("r.html");
    assert!(html.contains(&format!(
        "The {calls} rows with q &lt; 0.2 by omnibus.</text>"
    )));
    assert!(html.contains("aria-label=\"Library sizes\""));
    folder.run("detect table.tsv --fdr-level 5").fails(2);
}

#[test]
fn a_design_or_method_that_calls_too_freely_is_flagged() {
    let (folder, noise) = (
        Folder::new(),
        "--ar1 0.6 --background permutation --method cosinor",
    );
    let run = folder.run(&format!("power {noise} --amplitude 1 --planned-only"));
    run.says("of its calls were false");
    assert_eq!(run.results().text("caution"), ["too many false calls"]);
    folder
        .run(&format!("evaluate {noise}"))
        .says("cosinor made too many false calls");
    folder
        .run("evaluate --method cosinor")
        .says("No method clearly made too many");

    let run = folder.run("power --times 0,6,12,18 --replicates 3 --amplitude 2 --planned-only");
    run.says("only one cycle and few times a cycle");
}

#[test]
fn diagnose_names_the_backgrounds_that_fall_short() {
    let folder = Folder::new();
    simulate(&folder, "--ar1 0.6 --rhythmic 0 -o table.tsv");
    (folder.run("diagnose table.tsv --background adaptive,permutation"))
        .says("matched to within 0.05, or exceeded, by adaptive")
        .says("With permutation the correlation is lower");
}

#[test]
fn a_pilot_gives_the_power_of_the_noise_that_made_it() {
    let folder = Folder::new();
    for (design, noise) in [
        ("", "--sd 0.4 --ar1 0.5"),
        ("--replicates 2", "--sd 0.4 --ar1 0.5 --shared 0.7"),
    ] {
        simulate(
            &folder,
            &format!("--rows 4000 --amplitude 0.6 {design} {noise} -o pilot.tsv"),
        );
        let found = |options: &str| {
            let run = folder.run(&format!("power {design} {options} --planned-only"));
            run.results().numbers("found")
        };
        // The pilot's noise must be right to a tenth of the amplitude.
        let known = found(&format!("{noise} --amplitude 0.45,0.55"));
        let learnt = found("--pilot pilot.tsv --amplitude 0.5")[0];
        assert!((known[0]..known[1]).contains(&learnt), "{known:?} {learnt}");
    }
    folder.run("power --pilot pilot.tsv --sd 1").fails(2);
    folder.run("power --pilot pilot.tsv -o pilot.tsv").fails(2);
    simulate(&folder, "--rows 2 -o pilot.tsv");
    folder
        .run("power --pilot pilot.tsv")
        .fails(1)
        .says("too few rows");
}
