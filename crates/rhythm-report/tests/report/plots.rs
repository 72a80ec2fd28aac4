use ndarray::Array2;
use rhythm_report::{Axis, BarChart, BoxPlot, Clock, Figure, HeatMap, Histogram, LineChart};
use roxmltree::Document;

use crate::HOSTILE;

/// Every kind of plot, with `label` wherever text goes.
fn every_plot(label: &str, values: &[f64], axis: &Axis) -> Vec<Figure> {
    let values = || values.iter().copied();
    let pairs = || values().zip(values().rev());
    let matrix = Array2::from_shape_vec((values().len(), 1), values().collect()).unwrap();
    let chart = LineChart::new(label, axis.clone(), axis.clone());
    let bars = BarChart::new(label, axis.clone());
    let map = HeatMap::new(label, matrix.view(), Axis::categories([label]), label);
    vec![
        chart.line(label, pairs()).points(label, pairs()).draw(),
        LineChart::roc(label).dashed(label, pairs()).draw(),
        (Histogram::new(label, axis.clone(), label).series(label, values())).draw(),
        (BoxPlot::new(label, axis.clone()).group(label, values())).draw(),
        (values().take(9).fold(bars, |bars, v| bars.bar(label, v))).draw(),
        map.annotate(1).draw(),
        (Clock::new(label, label, 24.0).series(label, values())).draw(),
    ]
}

fn texts(svg: &str) -> Vec<String> {
    let document = Document::parse(svg).expect("well-formed XML");
    let texts = document.descendants().filter(|n| n.has_tag_name("text"));
    texts.map(|n| n.text().unwrap().trim().to_owned()).collect()
}

/// The corners of each element of one kind and colour.
fn shapes(figure: &Figure, tag: &str, colour: &str) -> Vec<Vec<(f64, f64)>> {
    let svg = figure.to_string();
    let corner = |pair: &str| {
        let (x, y) = pair.split_once(',').unwrap();
        (x.parse().unwrap(), y.parse().unwrap())
    };
    let document = Document::parse(&svg).unwrap();
    (document.descendants())
        .filter(|n| n.has_tag_name(tag) && n.attributes().any(|a| a.value() == colour))
        .map(|n| {
            n.attribute("points")
                .unwrap()
                .split_whitespace()
                .map(corner)
                .collect()
        })
        .collect()
}

const FIRST_COLOUR: &str = "#0072B2";

#[test]
fn labels_stay_text() {
    for label in HOSTILE {
        let figures = every_plot(label, &[1.0, 2.0, 4.0], &Axis::new(label));
        for figure in figures.iter().chain([&Figure::grid(&figures, 3)]) {
            let found = texts(&figure.to_string());
            assert!(found.iter().filter(|text| *text == label).count() >= 2);
        }
    }
    for figure in every_plot("a\0b\u{1b}c", &[1.0], &Axis::default()) {
        assert_eq!(texts(&figure.to_string())[0], "a b c");
    }
}

#[test]
fn any_values_give_a_sound_file() {
    let cases: [&[f64]; 7] = [
        &[],
        &[0.0, 0.0],
        &[f64::NAN, f64::INFINITY, f64::NEG_INFINITY],
        &[1e300, -1e300, f64::MAX],
        &[5e-324, 1e-300, 1.0],
        &[1e9, 1e9 + 1e-6],
        &[-3.0, -1.0],
    ];
    let axes = [
        Axis::default(),
        Axis::default().log(),
        Axis::default().range(2.0, f64::NAN).step(1e-300),
    ];
    for (values, axis) in cases.iter().flat_map(|v| axes.iter().map(move |a| (v, a))) {
        for figure in every_plot("x", values, axis) {
            let svg = figure.to_string();
            assert!(texts(&svg).iter().all(|text| text != "NaN"), "{values:?}");
            assert!(!svg.contains("\"NaN") && svg.len() < 100_000, "{values:?}");
        }
    }
}

#[test]
fn files_do_not_grow_with_the_data() {
    let values: Vec<f64> = (0..200_000).map(|i| f64::from(i) / 2e5).collect();
    let cloud = values.iter().map(|&x| (x, (1e4 * x).fract()));
    let cloud = LineChart::new("", "", "").points("", cloud).draw();
    for figure in every_plot("x", &values, &Axis::default())
        .iter()
        .chain([&cloud])
    {
        assert!(figure.to_string().len() < 100_000);
    }
}

#[test]
fn bars_are_as_tall_as_their_counts() {
    let values = [0.1, 0.2, 0.3, 0.6, 1.0, 0.4, 0.45, 0.0, 7.0, f64::NAN];
    let histogram = Histogram::new("", Axis::default().range(0.0, 1.0), "").bins(2);
    let bars = shapes(
        &histogram.series("", values).draw(),
        "polygon",
        FIRST_COLOUR,
    );
    let heights: Vec<f64> = bars.iter().map(|bar| bar[2].1 - bar[0].1).collect();
    assert_eq!(heights.len(), 2);
    assert!((heights[0] / heights[1] - 3.0).abs() < 0.01);
}

#[test]
fn lines_break_at_gaps_and_are_cut_at_the_axes() {
    let unit = Axis::default().range(0.0, 1.0);
    let line = |points: &[(f64, f64)]| {
        let chart = LineChart::new("", unit.clone(), unit.clone());
        shapes(
            &chart.line("", points.to_vec()).draw(),
            "polyline",
            FIRST_COLOUR,
        )
    };
    assert_eq!(
        line(&[(0.0, 0.0), (1.0, 2.0)]),
        line(&[(0.0, 0.0), (0.5, 1.0)])
    );
    let broken = [
        (0.0, 0.0),
        (0.2, 0.2),
        (0.4, f64::NAN),
        (0.6, 0.6),
        (1.0, 1.0),
    ];
    assert_eq!(line(&broken).len(), 2);
    assert!(line(&[(0.0, 2.0), (1.0, 2.0)]).is_empty());
}

#[test]
fn the_clock_runs_clockwise_from_the_top() {
    let tip = |time: f64| {
        let face = Clock::new("", "", 24.0).series("", [time]).draw();
        let outline = &shapes(&face, "polygon", FIRST_COLOUR)[0];
        let centre = outline[outline.len() / 8 * 3];
        let tip = outline.iter().find(|&&corner| corner != centre).unwrap();
        ((tip.0 - centre.0).round(), (tip.1 - centre.1).round())
    };
    assert!(matches!(tip(24.5), (0.0, ..0.0)));
    assert!(matches!(tip(6.5), (1.0.., 0.0)));
}
