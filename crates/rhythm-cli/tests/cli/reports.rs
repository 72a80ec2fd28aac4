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
