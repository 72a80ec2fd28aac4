//! The searchable table and its plots, in a real browser.

use rhythm_core::Rhythm;
use rhythm_report::{Cell, Course, Filter, Listing, Page, RowPlots};
use serde_json::json;

use crate::{HOSTILE, chromium::read};

/// An id, a symbol, a call, q, and the peak time in each of two groups.
const GENES: [(&str, &str, &str, f64, [f64; 2]); 6] = [
    ("g0", "Per10", "same", 0.001, [23.0, 6.0]),
    ("ENSMUSG001.4", "Per1", "lost", 0.04999, [1.0, 12.0]),
    ("g2", "Catsper2", "same", 0.05, [12.0, 23.5]),
    ("1,2-diol", "Arntl /// Bmal1", "lost", 0.5, [6.0, 6.0]),
    ("=1+1", "a \"b\"", "per2 remark", f64::NAN, [f64::NAN; 2]),
    ("<b>\u{1}</b>", "", "same", 0.9, [9.0, 9.0]),
];

/// Every row is a cosine about 100 that peaks at 6, of amplitude 2 as measured and 1 as adjusted.
/// The second group lacks its last value.
fn plots(times: usize) -> RowPlots<'static> {
    let times: Vec<f64> = (0..times).map(|time| 6.0 * time as f64).collect();
    let cosine = |amplitude| Rhythm::new(24.0, 6.0, amplitude, 100.0);
    let course = |times: &[f64]| Course {
        views: [2.0, 1.0]
            .map(|own| {
                times
                    .iter()
                    .map(|&time| cosine(own).value_at(time))
                    .collect()
            })
            .into(),
        rhythm: Some(cosine(2.0)),
    };
    let courses = vec![course(&times), course(&times[..times.len() - 1])];
    RowPlots {
        time_label: "Time".into(),
        level_label: "Level".into(),
        period: 24.0,
        views: vec!["as measured".into(), "as adjusted".into()],
        series: vec![("WT".into(), times.clone()), ("KO".into(), times)],
        quoted: vec![3],
        footnote: "Called at q < 0.05".into(),
        courses: Box::new(move |_| courses.clone()),
    }
}

fn genes() -> Page {
    let listing = Listing::new(&["id", "symbol", "call", "q", "peak WT", "peak KO"])
        .names(2)
        .groups(["WT", "KO"])
        .filter(
            "call",
            Filter::OneOf(vec!["same".into(), "lost".into()]),
            [2],
        )
        .filter("q below", Filter::Below, [3])
        .filter("peak from", Filter::PartOfCycle(24.0), [4, 5])
        .filter("peak at least", Filter::AtLeast, [4, 5])
        .plots(plots(4));
    let row = |(id, symbol, call, q, [wild, mutant]): (&str, &str, &str, f64, [f64; 2])| {
        vec![
            id.into(),
            symbol.into(),
            call.into(),
            Cell::rounded_down(q),
            wild.into(),
            mutant.into(),
        ]
    };
    Page::new("Liver").lookup(listing, GENES.into_iter().map(row))
}

#[test]
#[ignore = "needs Chromium, on PATH or named by CHROMIUM"]
fn a_long_table_is_paged_searched_and_sorted() {
    let row = |row: usize| match HOSTILE.get(row) {
        Some(&id) => vec![Cell::from(id), Cell::from(f64::NAN)],
        None => vec![format!("gene{}", 50_002 - row).into(), row.into()],
    };
    let page = Page::new("").searchable(&["id", "rank"], (0..50_000).map(row));
    let steps = r#"
        const look = () => [count(), ...ids().slice(0, 3)];
        const seen = [look(), (click(".next"), look())];
        for (const text of ["GENE4999", "<b>x</b>&, </script><!--", "none", "gene1234"]) seen.push((type(text), look()));
        return [...seen, (click("th.number"), click("th.number"), look()), all("b").length];"#;
    let expected = json!([
        ["Rows 1–25 of 50,000", HOSTILE[0], HOSTILE[1], HOSTILE[2]],
        [
            "Rows 26–50 of 50,000",
            "gene49977",
            "gene49976",
            "gene49975"
        ],
        ["Rows 1–11 of 11", "gene4999", "gene49999", "gene49998"],
        ["Rows 1–2 of 2", HOSTILE[0], HOSTILE[1]],
        ["No rows match"],
        ["Rows 1–11 of 11", "gene1234", "gene12349", "gene12348"],
        ["Rows 1–11 of 11", "gene1234", "gene12340", "gene12341"],
        0
    ]);
    assert_eq!(read(&page, steps), expected);
}

#[test]
#[ignore = "needs Chromium, on PATH or named by CHROMIUM"]
fn exact_names_come_first_and_absent_ones_are_listed() {
    let steps = r#"
        const column = 'Per1\r\n"bmal1"\r\nNope\r\n\r\n';
        const texts = ["Per2", "per1", column, "g0\tg2 x;y", "1,2-diol", "ensmusg001", "ENSMUSG001.7"];
        return texts.map((text) => [set("names", text), said()]);"#;
    let expected = json!([
        [[], "Not in the table (1): Per2."],
        [
            ["ENSMUSG001.4", "g0"],
            "Longer names that begin with it are shown."
        ],
        [["ENSMUSG001.4", "1,2-diol"], "Not in the table (1): Nope."],
        [["g0", "g2"], "Not in the table (2): x, y."],
        [["1,2-diol"], ""],
        [["ENSMUSG001.4"], ""],
        [["ENSMUSG001.4"], ""],
    ]);
    assert_eq!(read(&genes(), steps), expected);
}

#[test]
#[ignore = "needs Chromium, on PATH or named by CHROMIUM"]
fn filters_hold_within_one_group() {
    let steps = r#"
        const seen = [set("filter-1", "0.05"), set("filter-0", "lost"), (set("names", "g2"), said())];
        click(".clear");
        set("filter-2", "22");
        return [...seen, set("filter-2-to", "2"), set("filter-3", "12"), set("group", "KO")];"#;
    let expected = json!([
        ["g0", "ENSMUSG001.4"],
        ["ENSMUSG001.4"],
        "Hidden by the filters (1): g2.",
        ["g0", "ENSMUSG001.4", "g2"],
        ["g0", "g2"],
        ["g2"],
    ]);
    assert_eq!(read(&genes(), steps), expected);
}

#[test]
#[ignore = "needs Chromium, on PATH or named by CHROMIUM"]
fn the_rows_shown_are_taken_away_as_text() {
    let steps = r#"set("names", "=1+1\n1,2-diol"); return [saved(".download"), copied()];"#;
    let cells = "id|symbol|call|q|peak WT|peak KO\n\
                 \"1,2-diol\"|Arntl /// Bmal1|lost|0.5|6|6\n\
                 '=1+1|\"a \"\"b\"\"\"|per2 remark|NA|NA|NA\n";
    let file = format!("\u{FEFF}{}", cells.replace('|', ","));
    assert_eq!(
        read(&genes(), steps),
        json!([file, cells.replace('|', "\t")])
    );
}

#[test]
#[ignore = "needs Chromium, on PATH or named by CHROMIUM"]
fn any_row_is_plotted_and_saved_with_its_groups_and_threshold() {
    let steps = r#"click("tbody tr:last-child td:last-child");
        return [saved(".row-plots figure .save"), saved(".row-plots figure + figure .save")];"#;
    let files = read(&genes(), steps);
    for (file, view, amplitude) in [
        (&files[0], "as measured", 2.0),
        (&files[1], "as adjusted", 1.0),
    ] {
        let svg = roxmltree::Document::parse(file.as_str().unwrap()).expect("well-formed XML");
        let labelled = |text| {
            svg.descendants()
                .find(|own| own.is_element() && own.text() == Some(text))
        };
        for text in [
            "<b> </b>",
            view,
            "WT",
            "KO",
            "q = 0.9",
            "Called at q < 0.05",
        ] {
            assert!(labelled(text).is_some(), "{text}");
        }

        // The axis turns pixels back into levels. Its labels stand 5 pixels below their lines.
        let height = |tick| {
            labelled(tick)
                .unwrap()
                .attribute("y")
                .unwrap()
                .parse::<f64>()
                .unwrap()
                - 5.0
        };
        let level = |place: &str| {
            let y: f64 = place.split([',', 'm']).nth(1).unwrap().parse().unwrap();
            100.0 + (y - height("100")) / (height("101") - height("100"))
        };
        let points = svg
            .descendants()
            .filter(|own| own.attribute("class") == Some("point"));
        let levels: Vec<f64> = points
            .map(|own| level(own.attribute("d").unwrap()))
            .collect();
        let expected = [0.0, 1.0, 0.0, -1.0, 0.0, 1.0, 0.0].map(|wave| 100.0 + amplitude * wave);
        assert_eq!(levels.len(), expected.len());
        assert!(
            levels
                .iter()
                .zip(expected)
                .all(|(a, b)| (a - b).abs() < 0.01),
            "{levels:?}"
        );

        let curve = svg
            .descendants()
            .find_map(|own| own.attribute("points"))
            .unwrap();
        let curve: Vec<f64> = curve.split(' ').map(level).collect();
        let third = (curve.len() - 1) / 3;
        assert!((curve[third] - 102.0).abs() < 0.01 && (curve[3 * third] - 98.0).abs() < 0.01);
    }
}

#[test]
#[ignore = "needs Chromium, on PATH or named by CHROMIUM"]
fn a_row_whose_values_did_not_fit_says_so() {
    let listing = Listing::new(&["id", "a", "b", "q"])
        .names(1)
        .plots(plots(1000));
    let row = |row: usize| vec![format!("g{row}").into(), row.into(), row.into(), row.into()];
    let page = Page::new("").lookup(listing, (0..5000).map(row));
    assert!(page.to_html().len() < Page::MAX_BYTES);
    let steps = r#"return [texts()[0], (type("g4999"), one(".row-plots").textContent), one(".note").textContent];"#;
    let seen = read(&page, steps);
    assert_eq!(seen[0], "g0");
    assert!(seen[1].as_str().unwrap().starts_with("g4999 has no plot"));
    assert!(seen[2].as_str().unwrap().contains("only the first 1,7"));
}

#[test]
#[ignore = "needs Chromium, on PATH or named by CHROMIUM"]
fn going_back_restores_the_table_and_the_chosen_row() {
    let steps = r#"
        type("g0 g2 1,2"); set("filter-0", "same"); click("th.number"); click("th.number");
        click("tbody tr:last-child button");
        const look = () => [ids(), texts()[0]];
        const before = look();
        frame.contentWindow.location.href = "elsewhere.html";
        await loaded();
        frame.contentWindow.history.back();
        await loaded();
        return [before, look()];"#;
    let expected = json!([["g2", "g0"], "g0 Per10"]);
    assert_eq!(read(&genes(), steps), json!([expected, expected]));
}

#[test]
#[ignore = "needs Chromium, on PATH or named by CHROMIUM"]
fn the_page_fits_a_phone_and_its_rows_follow_the_arrow_keys() {
    let steps = r#"
        const stops = () => all("tbody button").filter((own) => own.tabIndex === 0);
        stops()[0].focus();
        ["ArrowUp", "ArrowDown", "ArrowDown"].forEach(press);
        const { scrollWidth, clientWidth } = one("html");
        return [texts()[0], stops().map((own) => own.textContent), one("tbody :focus").textContent, scrollWidth - clientWidth];"#;
    assert_eq!(
        read(&genes(), steps),
        json!(["g2 Catsper2", ["g2"], "g2", 0])
    );
}
