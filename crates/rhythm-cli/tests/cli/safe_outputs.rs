//! Outputs that other programs can trust.

use std::io::read_to_string;

use flate2::read::GzDecoder;
use serde_json::Value;

use crate::harness::{Folder, Grid, times};

const DETECT: &str = "detect table --method cosinor --background none";

fn with_ids(ids: &[&str]) -> Folder {
    let mut table = Grid::cosines(&times(12, 4.0, 1), ids.len());
    for (line, id) in table.0[1..].iter_mut().zip(ids) {
        line[0] = (*id).to_owned();
    }
    Folder::new().with("table", table.tsv())
}

#[test]
fn text_is_never_evaluated_and_json_keeps_it_exact() {
    let ids = ["=1+1", "+a", "-a", "@a", "-5", "a-b", "5\"UTR"];
    let folder = with_ids(&ids);
    let written = ["'=1+1", "'+a", "'-a", "'@a", "-5", "a-b", "\"5\"\"UTR\""];
    assert_eq!(
        folder
            .run(DETECT)
            .says("apostrophe keeps 4 cells")
            .results()
            .text("id"),
        written
    );
    let run = folder.run(&format!("{DETECT} -o r.json"));
    assert!(!run.stderr.contains("apostrophe"));
    let rows: Vec<Value> = serde_json::from_str(&folder.read("r.json")).unwrap();
    assert_eq!(
        rows.iter()
            .map(|row| row["id"].as_str().unwrap())
            .collect::<Vec<_>>(),
        ids
    );
}

#[test]
fn an_extension_tells_the_truth_or_is_refused() {
    let folder = with_ids(&["a"]);
    for option in [
        "-o r.xz",
        "-o r.tsv.bz2",
        "-o r.gz.gz",
        "-o r.xlsx --format csv",
        "--fitted f.zst",
        "--report r.pdf",
        "--record r.xlsx",
    ] {
        folder
            .run(&format!("{DETECT} {option}"))
            .fails(2)
            .says("is not written as");
    }
    let _ = folder
        .run(&format!("{DETECT} --report r.html.gz --record r.json.gz"))
        .results();
    let unpacked = |name| {
        read_to_string(GzDecoder::new(
            std::fs::File::open(folder.path(name)).unwrap(),
        ))
        .unwrap()
    };
    assert!(unpacked("r.html.gz").starts_with("<!DOCTYPE"));
    assert!(
        serde_json::from_str::<Value>(&unpacked("r.json.gz"))
            .unwrap()
            .is_object()
    );
}

#[test]
fn annotation_reaches_the_results_and_the_report() {
    let table = Grid::cosines(&times(6, 4.0, 2), 2)
        .named(|sample, time| format!("{}_ZT{time}", ["WT", "KO"][sample % 2]))
        .with_column(1, "symbol", |row| format!("Per{row}"))
        .with_column(1, "status", |_| "known".into());
    let folder = Folder::new().with("table", table.tsv());
    for (command, symbols) in [
        (DETECT, &["Per0", "Per0", "Per1", "Per1"][..]),
        ("compare table", &["Per0", "Per1"]),
    ] {
        let results = folder.run(&format!("{command} --report r.html")).results();
        assert_eq!(results.text("symbol"), symbols);
        assert_eq!(
            [results.text("status")[0], results.text("input_status")[0]],
            ["ok", "known"]
        );
        assert!(folder.read("r.html").contains(r#"["g1","known","Per1","#));
    }
}

#[test]
fn more_lines_than_a_worksheet_holds_are_refused_before_the_analysis() {
    let folder = Folder::new().with(
        "table",
        format!("id,0,8,16\n{}", "g,1,2,3\n".repeat(600_000)),
    );
    let run = folder.run("detect table --method cosinor,jtk -o r.xlsx");
    assert!(
        !run.fails(1)
            .says("limit of 1048575 rows")
            .stderr
            .contains("background")
    );
}

#[cfg(unix)]
#[test]
fn a_link_to_a_file_that_does_not_exist_yet_is_written_through() {
    let folder = with_ids(&["a"]);
    std::os::unix::fs::symlink("target.tsv", folder.path("link.tsv")).unwrap();
    folder
        .run(&format!("{DETECT} -o link.tsv --fitted target.tsv"))
        .fails(2)
        .says("two outputs");
    let _ = folder.run(&format!("{DETECT} -o link.tsv")).results();
    assert!(folder.path("link.tsv").is_symlink());
    assert_eq!(folder.read("target.tsv"), folder.run(DETECT).stdout);
}
