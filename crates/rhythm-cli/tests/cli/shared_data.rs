//! Published tables, as they are.

use crate::harness::{Folder, Results};

fn detect(arguments: &str) -> Results {
    Folder::new().run(&format!("detect {arguments}")).results()
}

#[test]
#[ignore = "needs the shared data"]
fn every_expression_table_runs_as_it_is() {
    for (arguments, lines, samples) in [
        (
            "GSE3431_series_matrix_300.txt --times 0,25,...,875 --period 300",
            300,
            36,
        ),
        ("arser_ath1_input.txt.gz", 22_810, 13),
        ("jtk_Example1_data.txt", 250, 48),
        ("jtk_Example2_data.txt", 250, 26),
        ("liver_diet_counts.tsv.gz", 2 * 37_310, 18),
        ("liver_expressed_1h_log2.tsv.gz", 7822, 48),
        ("liver_genes_1h_log2.tsv.gz", 12_868, 48),
        ("liver_probes_1h_linear.tsv.gz", 5000, 48),
        ("liver_probes_2h_linear.tsv.gz", 27_705, 24),
        ("metacycle_cycMouseLiverProtein.csv", 5, 48),
        ("metacycle_cycMouseLiverRNA.csv", 10, 48),
        ("metacycle_cycSimu4h2d.csv", 20, 12),
        ("metacycle_cycYeastCycle.csv --period 80:96", 10, 11),
        ("yeast_alpha.tsv --period 55:70", 6178, 18),
        ("yeast_cdc15.tsv --period 100:130", 6178, 24),
        ("yeast_cdc28.tsv --period 75:95", 6178, 17),
    ] {
        let results = detect(&format!("@data/{arguments}"));
        let most = results.numbers("n").into_iter().fold(0.0, f64::max);
        assert_eq!(
            (results.rows.len(), most),
            (lines, f64::from(samples)),
            "{arguments}"
        );
        assert!(
            2 * results.having("status", "ok").rows.len() > lines,
            "{arguments}"
        );
    }
}

#[test]
#[ignore = "needs the shared data"]
fn the_diet_sheet_gives_the_groups_that_the_header_shows() {
    let counts = "@data/liver_diet_counts.tsv.gz --method cosinor --background none";
    let by_sheet = detect(&format!(
        "{counts} --samples @data/liver_diet_samples.tsv --group condition"
    ));
    assert!(by_sheet == detect(counts));
}

#[test]
#[ignore = "needs the shared data"]
fn the_blood_table_gains_from_each_subject_s_baseline() {
    let blood =
        "@data/metacycle_cycHumanBloodData.csv --samples @data/metacycle_cycHumanBloodDesign.csv";
    let adjusted = detect(&format!("{blood} --covariate subject"));
    assert_eq!(adjusted.text("n"), ["399"; 10]);
    let evidence = |options: &str| -> f64 {
        let results = detect(&format!(
            "{blood} --method cosinor --background none {options}"
        ));
        results.numbers("p").iter().map(|p| -p.ln()).sum()
    };
    assert!(evidence("--covariate subject") > evidence(""));
}

#[test]
#[ignore = "needs the shared data"]
fn cdc28_calls_match_futschik_and_herzel() {
    for (background, expected) in [
        ("permutation", 620..=690),
        ("gaussian", 585..=650),
        ("ar1", 100..=150),
    ] {
        let options = "--method fourier --period 85 --fdr empirical --draws 100";
        let calls = detect(&format!(
            "@reference/cdc28_prepared.tsv.gz {options} --background {background}"
        ))
        .calls(0.1);
        assert!(expected.contains(&calls), "{background}: {calls}");
    }
}

#[test]
#[ignore = "needs the shared data"]
fn the_published_haystack_p_passes_most_probe_sets() {
    let calls = detect("@data/liver_probes_1h_linear.tsv.gz --method haystack --background none")
        .calls(0.05);
    assert!((4400..=4500).contains(&calls), "{calls} of 5000");
}

#[test]
#[ignore = "needs the shared data"]
fn clock_genes_lead_for_every_method_at_any_thread_count() {
    let methods = "fisher,cosopt,jtk,arser,haystack";
    let run = |threads| {
        detect(&format!(
            "@data/liver_genes_1h_log2.tsv.gz --method {methods} --threads {threads}"
        ))
    };
    let results = run(3);
    assert!(results == run(1));
    for method in methods.split(',') {
        let results = results.having("method", method);
        for gene in ["Dbp", "Nr1d1"] {
            let own = results.having("id", gene).numbers("p")[0];
            let ahead = results.numbers("p").iter().filter(|&&p| p < own).count();
            assert!(
                ahead < 12_868 / 50,
                "{method}: {ahead} genes are ahead of {gene}"
            );
        }
    }
}

#[test]
#[ignore = "needs the shared data"]
fn a_real_monitor_file_gives_the_periods_of_its_transposed_twin() {
    let periods = |file: &str| {
        let options = "--method cosinor --background none --transform none --period 17:30";
        detect(&format!("@data/{file} {options}")).numbers("period")
    };
    let twin = periods("dam_period_groups.tsv.gz");
    assert_eq!(twin.len(), 32);
    crate::harness::assert_close(&periods("dam_period_groups_monitor.txt.gz"), &twin, 0.01);
}

#[test]
#[ignore = "needs the shared data"]
fn two_groups_with_a_trace_of_order_each_do_not_cost_one_another_their_rhythms() {
    // Each age shows too little autocorrelation to be believed, but the sum would show enough.
    let both = detect("@data/liver_young_aged_fpkm.csv.gz");
    for group in ["LVY", "LVA"] {
        let q = both.having("group", group).numbers("q");
        assert!(q.iter().filter(|&&q| q < 0.05).count() > 2000, "{group}");
    }
}
