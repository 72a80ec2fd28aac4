//! Result files, pipes and interruptions.

use std::{fs, process::Stdio};

use calamine::{Data, Reader, Xlsx};

use crate::harness::{Folder, Grid, Run, times};

const DETECT: &str = "detect table --method cosinor --background none";

fn folder(rows: usize) -> Folder {
    let table = Grid::cosines(&times(12, 4.0, 1), rows);
    let table = table.with_cell(1, 0, "007").with_cell(2, 0, "=SUM(1,2)");
    Folder::new().with("table", table.tsv())
}

fn files(folder: &Folder) -> usize {
    fs::read_dir(folder.path("")).unwrap().count()
}

#[test]
fn the_extension_gives_the_format() {
    let folder = folder(2);
    let expected = folder.run(DETECT);
    let p = expected.results().numbers("p")[1];
    for name in ["r.tsv", "r.csv", "r.jsonl", "r.xlsx"] {
        assert!(
            folder
                .run(&format!("{DETECT} -o {name}"))
                .results()
                .header
                .is_empty()
        );
    }
    assert_eq!(folder.read("r.tsv"), expected.stdout);
    assert_eq!(
        folder.read("r.csv"),
        expected
            .stdout
            .replace("'=SUM(1,2)", "\"'=SUM(1,2)\"")
            .replace('\t', ",")
    );

    let json = folder.read("r.jsonl");
    let second: serde_json::Value = serde_json::from_str(json.lines().nth(1).unwrap()).unwrap();
    assert_eq!(
        (&second["id"], &second["n"]),
        (&"=SUM(1,2)".into(), &12.into())
    );
    assert!((second["p"].as_f64().unwrap() / p - 1.0).abs() < 1e-12 && second["model"].is_null());

    let mut workbook: Xlsx<_> = calamine::open_workbook(folder.path("r.xlsx")).unwrap();
    let cells = workbook.worksheet_range_at(0).unwrap().unwrap();
    assert_eq!(cells[(1, 0)], Data::String("007".into()));
    assert_eq!(cells[(2, 0)], Data::String("=SUM(1,2)".into()));
    assert!(matches!(cells[(2, 6)], Data::Float(found) if (found / p - 1.0).abs() < 1e-9));
}

#[test]
fn the_input_is_never_overwritten() {
    let folder = folder(2);
    let before = folder.read("table");
    fs::hard_link(folder.path("table"), folder.path("link")).unwrap();
    for option in [
        "-o table",
        "-o ./table",
        "-o link",
        "--fitted table",
        "--record table",
    ] {
        folder
            .run(&format!("{DETECT} {option}"))
            .fails(2)
            .says("it is an input");
    }
    let input = fs::File::open(folder.path("table")).unwrap();
    Run::of(folder.command("detect - -o table").stdin(input)).fails(2);
    assert_eq!(folder.read("table"), before);
}

#[test]
fn a_failed_run_leaves_an_old_result_whole() {
    let folder = Folder::new()
        .with("table", "id,0,8,16\na,1,2,3\nb,1,x,3\n")
        .with("r.tsv", "old");
    folder.run(&format!("{DETECT} -o r.tsv")).fails(1);
    assert_eq!(
        (folder.read("r.tsv"), files(&folder)),
        ("old".to_owned(), 2)
    );
}

#[test]
fn a_closed_pipe_exits_quietly() {
    let folder = folder(5000);
    let mut command = folder.command(DETECT);
    let mut child = command
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    drop(child.stdout.take());
    let output = child.wait_with_output().unwrap();
    let summary = String::from_utf8(output.stderr).unwrap();
    assert!(
        output.status.success() && !summary.contains("error"),
        "{summary}"
    );
    assert!(
        !summary.contains(['\r', '\x1b']),
        "progress was drawn on a pipe"
    );
}

#[cfg(unix)]
#[test]
fn a_write_that_runs_out_of_room_leaves_the_old_file_whole() {
    let folder = folder(5000).with("r.tsv", "old");
    let binary = env!("CARGO_BIN_EXE_rhythm");
    let script = format!("trap '' XFSZ; ulimit -f 16; exec '{binary}' {DETECT} -o r.tsv");
    let mut shell = std::process::Command::new("sh");
    Run::of(shell.current_dir(folder.path("")).args(["-c", &script]))
        .fails(1)
        .says("r.tsv: ");
    assert_eq!(
        (folder.read("r.tsv"), files(&folder)),
        ("old".to_owned(), 2)
    );
}

#[cfg(unix)]
#[test]
fn an_interrupted_write_leaves_nothing_behind() {
    use std::os::unix::process::ExitStatusExt;

    let folder = folder(60_000).with("r.xlsx", "old");
    // As under `nohup`, a hang-up must be ignored and the other signals still be handled.
    let binary = env!("CARGO_BIN_EXE_rhythm");
    let script = format!("trap '' HUP; exec '{binary}' {DETECT} -o r.xlsx");
    let mut shell = std::process::Command::new("sh");
    let command = shell.current_dir(folder.path("")).args(["-c", &script]);
    let mut child = command.stderr(Stdio::null()).spawn().unwrap();
    while files(&folder) == 2 {
        assert!(
            child.try_wait().unwrap().is_none(),
            "no temporary file was seen"
        );
        std::thread::sleep(std::time::Duration::from_millis(1));
    }
    let interrupt = format!("kill -HUP {0}; kill -TERM {0}", child.id());
    std::process::Command::new("sh")
        .args(["-c", &interrupt])
        .status()
        .unwrap();
    assert_eq!(child.wait().unwrap().signal(), Some(15));
    assert_eq!(
        (folder.read("r.xlsx"), files(&folder)),
        ("old".to_owned(), 2)
    );
}

#[test]
fn help_has_examples_and_completions_know_the_methods() {
    let folder = Folder::new();
    for arguments in ["--help", "detect --help"] {
        assert!(
            folder
                .run(arguments)
                .stdout
                .contains("Examples:\n  rhythm ")
        );
    }
    assert!(
        folder
            .run("completions bash")
            .stdout
            .contains("lomb-scargle")
    );
}
