//! Reports made from real results.

use rhythm::{
    Analysis, Comparison, Design, Groups, PeriodRange, Rhythm, Table, methods,
    ndarray::Array2,
    null::Calibration,
    prep::{Pipeline, Transform},
    report::Report,
    sim::Simulation,
};

fn simulated(design: Design, rows: usize) -> Table {
    let simulation = Simulation::new(design).rows(rows / 2, rows - rows / 2);
    simulation
        .amplitude(3.0)
        .unwrap()
        .run()
        .unwrap()
        .into_table()
        .unwrap()
}

fn with_ids(table: &Table, id: impl Fn(usize) -> String) -> Table {
    let ids = (0..table.ids().len()).map(id).collect();
    Table::new(ids, table.design().clone(), table.values().to_owned()).unwrap()
}

/// The titles of a page's figures.
fn figures(html: &str) -> Vec<&str> {
    let labels = html.split("role=\"img\" aria-label=\"").skip(1);
    labels.map(|rest| rest.split_once('"').unwrap().0).collect()
}

#[test]
fn fifty_thousand_rows_by_all_methods_fit_in_ten_megabytes() {
    let table = simulated(Design::even(12, 4.0).unwrap(), 50_000);
    let table = with_ids(&table, |row| format!("ENSMUSG{row:011}.10"));
    let analysis = Analysis::with_calibration(Calibration::new().draws(1).unwrap());
    let analysis = methods::NAMES
        .into_iter()
        .filter_map(methods::by_name)
        .fold(analysis, Analysis::boxed_detector);
    let outcome = analysis.run(table.values(), table.design()).unwrap();
    let html = Report::new("")
        .detection(&table, &[outcome])
        .unwrap()
        .to_html();
    println!("{} bytes", html.len());
    assert!(html.len() < 10_000_000);
    let plots = &listing(&html)["plots"];
    let plotted =
        plots["records"].as_str().unwrap().len() as u64 / plots["recordLength"].as_u64().unwrap();
    println!("{plotted} rows have a plot");
    assert!(plotted > 25_000);
    assert!(html.matches("[\"ENSMUSG").count() == 50_000);

    let figures = figures(&html);
    for title in [
        "Rhythmic rows",
        "Peak times",
        "p-values of omnibus",
        "Autocorrelation",
        "Agreement between methods",
    ] {
        assert!(figures.contains(&title), "{title}");
    }
    assert!(html.contains("adaptive background"));
    let without_namespaces = html.replace("http://www.w3.org/", "");
    assert!(!without_namespaces.contains("http:") && !without_namespaces.contains("https:"));
}

#[test]
fn ids_and_group_names_stay_text() {
    let table = simulated(Design::replicated(8, 3.0, 4).unwrap(), 12);
    let table = with_ids(&table, |row| ["<b>x</b>&", "</script>"][row % 2].to_owned());
    let (values, design, labels) = (table.values(), table.design(), ["<i>", "<u>"].repeat(16));
    let outcomes = Analysis::new().run_groups(values, design, &labels).unwrap();
    let compared = Comparison::new()
        .run(values, design, &Groups::new(labels).unwrap())
        .unwrap();
    let report = Report::new("<b>").unit("<b>");
    for page in [
        report.detection(&table, &outcomes),
        report.comparison(&table, &compared),
    ] {
        let html = page.unwrap().to_html();
        assert!(["<b>", "<i>", "<u>"].iter().all(|tag| !html.contains(tag)));
        assert_eq!(html.matches("</script>").count(), 2);
        assert!(html.contains("&lt;b&gt;x&lt;/b&gt;&amp;") && html.contains("&lt;u&gt;"));
    }
}

#[test]
fn a_table_with_nothing_to_show_still_gets_its_report() {
    let design = Design::replicated(6, 4.0, 2).unwrap();
    let groups = Groups::new(["a", "b"].repeat(6)).unwrap();
    for rows in [0, 1, 30] {
        let table = Table::new(
            vec!["flat".into(); rows],
            design.clone(),
            Array2::ones((rows, 12)),
        )
        .unwrap();
        let outcome = Analysis::new().run(table.values(), &design).unwrap();
        let compared = Comparison::new()
            .run(table.values(), &design, &groups)
            .unwrap();
        let report = Report::new("");
        for page in [
            report.detection(&table, &[outcome]),
            report.comparison(&table, &compared),
        ] {
            assert_eq!(
                page.unwrap().to_html().matches("\"constant\"").count(),
                rows
            );
        }
    }
}

#[test]
fn results_are_never_drawn_over_other_values() {
    let table = simulated(Design::even(12, 4.0).unwrap(), 20);
    let pipeline = Pipeline::new().transform(Transform::None).standardise(true);
    let outcomes = [Analysis::new()
        .pipeline(pipeline)
        .run(table.values(), table.design())
        .unwrap()];
    let report = Report::new("");
    assert!(report.detection(&table, &outcomes).is_ok());
    assert!(
        report
            .detection(&table.select_rows(&[0]).unwrap(), &outcomes)
            .is_err()
    );
}

/// The columns and rows of a page's searchable table.
fn listing(html: &str) -> serde_json::Value {
    let json = html.split_once("application/json\">").unwrap().1;
    serde_json::from_str(json.split_once("</script>").unwrap().0).unwrap()
}

#[test]
fn the_table_gives_the_peak_that_the_clock_face_counts() {
    // Its first peak is at 2, but those seen are at 2 + 21 n, and 65 is 17 by the clock.
    let design = Design::new((20..44).map(|step| 2.0 * f64::from(step))).unwrap();
    let rhythm = Rhythm::new(21.0, 2.0, 1.0, 0.0);
    let values = Array2::from_shape_fn((1, 24), |(_, i)| rhythm.value_at(design.times()[i]));
    let table = Table::new(vec!["g".into()], design, values).unwrap();
    let analysis = Analysis::new().periods(PeriodRange::new(20.0, 30.0).unwrap());
    let outcome = analysis.run(table.values(), table.design()).unwrap();
    let listing = listing(
        &Report::new("")
            .detection(&table, &[outcome])
            .unwrap()
            .to_html(),
    );
    assert_eq!(listing["columns"][2], "peak time (h)");
    assert!((listing["rows"][0][2].as_f64().unwrap() - 17.0).abs() < 0.3);
}

#[test]
fn groups_that_do_not_differ_are_not_shown_as_if_they_did() {
    let table = simulated(Design::replicated(8, 3.0, 4).unwrap(), 200);
    let (values, design, labels) = (table.values(), table.design(), ["a", "b"].repeat(16));
    let outcomes = Analysis::new().run_groups(values, design, &labels).unwrap();
    let page = Report::new("").detection(&table, &outcomes).unwrap();
    assert!(
        page.conclusion()
            .contains("only “rhythm compare” tests that")
    );

    let groups = Groups::new(labels).unwrap();
    let compared = Comparison::new().run(values, design, &groups).unwrap();
    let page = Report::new("").comparison(&table, &compared).unwrap();
    assert!(page.conclusion().contains(" 0 differ in rhythm"));
    assert!(!page.to_html().contains("The clearest changes"));
}

#[test]
fn a_bad_sample_is_named_and_its_technical_replicates_are_adjusted_alike() {
    let clean = simulated(Design::replicated(12, 4.0, 2).unwrap(), 2000);
    let noise = Simulation::new(clean.design().clone())
        .rows(0, 2000)
        .seed(9)
        .run()
        .unwrap();
    // Each animal is measured twice, and the sixth is four times as noisy as the others.
    let values = Array2::from_shape_fn((2000, 48), |(row, column)| {
        let extra = if column / 2 == 5 { 4.0 } else { 0.0 };
        clean.values()[[row, column / 2]] + extra * noise.values()[[row, 0]]
    });
    let animals = (0..48).map(|column| format!("mouse{}", column / 2));
    let design = Design::replicated(12, 4.0, 4)
        .unwrap()
        .with_subjects(animals)
        .unwrap();
    let table = Table::new(clean.ids().to_vec(), design, values).unwrap();
    let table = table
        .with_sample_names((0..48).map(|column| format!("s{column}")).collect())
        .unwrap();
    let outcome = Analysis::new().run(table.values(), table.design()).unwrap();

    let adjusted = outcome.adjusted().unwrap();
    assert_eq!(adjusted.dim(), (2000, 48));
    assert_eq!(adjusted.column(10), adjusted.column(11));
    assert!(adjusted.column(10).std(1.0) < 0.8 * table.values().column(10).std(1.0));
    let html = Report::new("")
        .detection(&table, &[outcome])
        .unwrap()
        .to_html();
    assert!(html.contains("count for little: s10 (0.") && html.contains("), s11 (0."));
    assert!(figures(&html).contains(&"Sample weights"));
    assert_eq!(
        listing(&html)["plots"]["views"].as_array().unwrap().len(),
        2
    );
}
