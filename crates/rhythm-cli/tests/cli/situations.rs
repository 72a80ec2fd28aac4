//! Situations that trip up users of other tools.

use std::f64::consts::TAU;

use crate::harness::{Folder, Grid, Results, assert_close, detect, noise, times};

fn with_gaps(times: Vec<f64>) -> Vec<f64> {
    let kept = times
        .into_iter()
        .enumerate()
        .filter(|(slot, _)| slot % 11 != 7);
    kept.map(|(_, time)| time).collect()
}

/// Weak rhythms, so that p is far from both 0 and 1.
fn faint(times: &[f64]) -> Grid {
    Grid::new(times, 3, |row, sample| {
        0.1 * (TAU * times[sample] / 24.0).cos() + noise(row, sample)
    })
}

#[test]
fn half_hours_give_the_same_p_in_minutes() {
    let hours = faint(&with_gaps(times(96, 0.5, 1))).with_cell(1, 5, "NA");
    let minutes = hours
        .clone()
        .named(|_, time| format!("{}min", 60.0 * time.parse::<f64>().unwrap()));
    let hours = detect(hours.tsv(), "--method all --draws 200").results();
    let minutes = detect(minutes.tsv(), "--method all --draws 200 --period 1200:1680").results();
    assert_eq!(hours.rows.len(), 30);
    assert_close(&minutes.numbers("p"), &hours.numbers("p"), 1e-5);
    assert_close(
        &minutes.numbers("p_nominal"),
        &hours.numbers("p_nominal"),
        1e-5,
    );
}

#[test]
fn a_rounded_header_gives_the_result_of_the_exact_times() {
    let exact = faint(&with_gaps(
        (0..90).map(|slot| f64::from(slot) / 3.0).collect(),
    ));
    let options = "--method all --background none";
    for decimals in [1, 2] {
        let rounded = exact
            .clone()
            .named(|_, time| format!("{:.decimals$}", time.parse::<f64>().unwrap()));
        let run = detect(rounded.tsv(), options);
        assert_eq!(
            run.says("rounded").results(),
            detect(exact.tsv(), options).results()
        );
    }
}

#[test]
fn jtk_takes_a_long_series_with_gaps_and_a_narrow_range() {
    let times = with_gaps(times(240, 1.0, 1));
    let table = Grid::new(&times, 2, |row, at| {
        (TAU * (times[at] - 5.0) / 18.0).cos() + noise(row, at)
    });
    let results = detect(
        table.with_cell(1, 9, "").tsv(),
        "--method jtk --period 17:19 --draws 200",
    )
    .results();
    assert_eq!(results.text("period"), ["18", "18"]);
    assert_close(&results.numbers("peak_time"), &[5.0, 5.0], 1.0);
}

#[test]
fn rows_that_cannot_be_tested_get_a_status_and_end_nothing() {
    let rows = [
        (
            "single",
            format!("4{}", "\tNA".repeat(11)),
            "too_few_values",
        ),
        ("empty", "\t".repeat(11), "too_few_values"),
        ("zeros", format!("0{}", "\t0".repeat(11)), "constant"),
        (
            "infinite",
            format!("Inf{}", "\t1\t2".repeat(5) + "\t3"),
            "not_finite",
        ),
    ];
    let mut text = Grid::cosines(&times(12, 4.0, 1), 4).tsv();
    text.extend(
        rows.iter()
            .map(|(id, values, _)| format!("{id}\t{values}\n")),
    );
    let run = detect(text, "--method all");
    let results = run.says("2 too_few_values").says("1 constant").results();
    for (id, _, status) in rows {
        let lines = results.having("id", id);
        assert_eq!(lines.text("status"), [status; 10], "{id}");
        for column in ["statistic", "p", "q", "period", "peak_time", "amplitude"] {
            assert_eq!(lines.text(column), ["NA"; 10], "{id} {column}");
        }
    }
    assert_eq!(results.having("id", "g3").text("status"), ["ok"; 10]);
}

#[test]
fn huge_tiny_and_nearly_constant_values_give_the_right_answer_or_a_status() {
    let Grid(mut lines) = Grid::cosines(&times(24, 2.0, 1), 1);
    let changes: [fn(f64) -> f64; 4] = [
        |v| v * 1e300,
        |v| v * 1e-300,
        |v| 1e9 + v * 1e-3,
        |v| 1.0 + v * 1e-16,
    ];
    for change in changes {
        let values = lines[1][1..]
            .iter()
            .map(|cell| format!("{:e}", change(cell.parse().unwrap())));
        lines.push(["changed".to_owned()].into_iter().chain(values).collect());
    }
    let results = detect(Grid(lines).tsv(), "--method all").results();
    let (peaks, p) = (results.numbers("peak_time"), results.numbers("p"));
    for (row, scale) in [(1, 1e300), (2, 1e-300), (3, 1e-3)] {
        let lines = 10 * row..10 * (row + 1);
        assert_close(&peaks[lines.clone()], &peaks[..10], 1e-3);
        assert!(p[lines.clone()].iter().all(|&p| p > 0.0 && p < 0.05));
        let amplitudes: Vec<f64> = results.numbers("amplitude")[lines]
            .iter()
            .map(|a| a / scale)
            .collect();
        assert_close(&amplitudes, &results.numbers("amplitude")[..10], 1e-3);
    }
    assert_eq!(results.text("status")[40..], ["constant"; 10]);
}

#[test]
fn a_design_too_small_for_discoveries_says_so() {
    let table = Grid::new(&times(4, 6.0, 3), 5000, noise);
    let run = detect(table.tsv(), "--method jtk --background none");
    assert_eq!(run.says("smallest").results().calls(0.05), 0);
    assert!(
        !detect(
            Grid::new(&times(24, 2.0, 1), 50, noise).tsv(),
            "--method jtk --background none"
        )
        .stderr
        .contains("smallest")
    );
}

#[test]
fn one_number_for_a_list_of_times_gives_both_counts() {
    let table = Grid::cosines(&times(12, 4.0, 1), 2);
    detect(table.tsv(), "--times 4")
        .fails(2)
        .says("expected 12 times")
        .says("found 1");
    let numbered = table.named(|sample, _| format!("S{sample}"));
    detect(numbered.tsv(), "--times 0,4,...,40")
        .fails(2)
        .says("expected 12 times")
        .says("found 11");
}

#[test]
fn periods_at_the_end_of_the_range_are_flagged_and_counted() {
    let times = times(24, 2.0, 1);
    let slow = Grid::new(&times, 3, |row, at| {
        5.0 * (TAU * times[at] / 32.0).cos() + noise(row, at)
    });
    let run = detect(slow.tsv(), "--method cosinor");
    let results = run.says("3 period_at_bound").results();
    assert_eq!(results.text("flags"), ["period_at_bound"; 3]);
    assert_eq!(results.text("period"), ["28"; 3]);
    detect(Grid::cosines(&times[..10], 3).tsv(), "--method cosinor").says("resolve");
}

#[test]
fn the_one_formula_redraws_the_data() {
    let times: Vec<f64> = times(24, 2.0, 1).iter().map(|time| time + 18.0).collect();
    let table = Grid::cosines(&times, 4);
    let folder = Folder::new().with("table", table.tsv());
    let results = folder
        .run("detect table --method all --fitted fitted.tsv")
        .results();
    let (data, fitted) = (
        Results::parse(&table.tsv()),
        Results::parse(&folder.read("fitted.tsv")),
    );
    assert_eq!(
        (fitted.text("id"), fitted.text("method")),
        (results.text("id"), results.text("method"))
    );
    let [period, peak, amplitude, baseline] =
        ["period", "peak_time", "amplitude", "baseline"].map(|c| results.numbers(c));
    for time in times {
        let redrawn =
            |at: usize| baseline[at] + amplitude[at] * (TAU * (time - peak[at]) / period[at]).cos();
        let redrawn: Vec<f64> = (0..4 * 10).map(redrawn).collect();
        assert_close(&fitted.numbers(&time.to_string()), &redrawn, 1e-6);
        let measured: Vec<f64> = data
            .numbers(&time.to_string())
            .iter()
            .flat_map(|&value| [value; 10])
            .collect();
        assert_close(&redrawn, &measured, 1.8);
    }
}

#[test]
fn the_record_keeps_what_a_rerun_needs() {
    let text = "id,0,4,8,12,16,20\na,1,3,4,3,1,0\nb,0,0,0,0,0,0\n";
    let folder = Folder::new().with("table.csv", text);
    let run =
        folder.run("detect table.csv --method jtk --seed 7 --transform log2 --record run.json");
    assert_eq!(run.results().rows.len(), 2);
    let record: serde_json::Value = serde_json::from_str(&folder.read("run.json")).unwrap();
    assert_eq!(record["version"], env!("CARGO_PKG_VERSION"));
    // From sha256sum.
    assert_eq!(
        record["inputs"][0]["sha256"],
        "753d4d4745b95b0d9e3e661e637722af1621ecf772807290a15f0d801a65fd91"
    );
    assert_eq!(record["seed"], 7);
    assert_eq!(record["options"]["background"], "adaptive");
    let analysis = &record["analyses"][0];
    assert_eq!(analysis["transform"], "log2");
    assert_eq!(analysis["period"], "20:28");
    assert_eq!(analysis["methods"][0]["tests"], 1);
}
