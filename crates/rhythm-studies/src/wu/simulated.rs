//! Every method on every simulated data set.

use rhythm::{
    report::{Axis, BoxPlot, Figure, LineChart},
    sim::{
        Shape,
        measures::{Bias, Errors, Performance, Preference},
    },
};

use super::{
    DEFAULT, FOUR_HOURLY, METHODS, ONE_DAY, PATTERNS,
    cases::{Case, Study, noiseless},
};
use crate::{
    Page, Result,
    markdown::{Grid, extremes, fixed, percent},
};

pub(super) fn fill(page: &mut Page, study: &Study) -> Result<()> {
    page.set("aucs", aucs(study))?;
    page.set("losses", losses(study))?;
    page.set("calls", calls(study))?;
    page.set("estimates", estimates(study))?;
    page.set("preference", preference()?)?;
    page.plot("roc", "ROC curves of the eight methods", &roc_curves(study))?;
    page.plot(
        "errors",
        "Errors in peak time and amplitude",
        &error_boxes(study),
    )
}

fn areas(methods: &[Performance]) -> Vec<f64> {
    methods.iter().map(|method| method.roc().auc()).collect()
}

fn aucs(study: &Study) -> Grid {
    let mut grid = Grid::new(&["Sampling", "Shape", "A"], METHODS);
    for (case, methods) in &study.0 {
        let best = fixed(extremes(areas(methods)).1, 3);
        let cells = areas(methods).into_iter().map(|auc| match fixed(auc, 3) {
            cell if cell == best => format!("**{cell}**"),
            cell => cell,
        });
        grid.row(
            &[
                case.pattern.0,
                case.shape.name(),
                &case.amplitude.to_string(),
            ],
            cells,
        );
    }
    grid
}

/// The data sets on which a published method ranks better than the default, by more than 0.002.
fn losses(study: &Study) -> String {
    let mut grid = Grid::new(
        &["Sampling", "Shape", "A", "Best method"],
        ["Its AUC", "Default"],
    );
    let mut count = 0;
    for (case, methods) in &study.0 {
        let areas = areas(methods);
        let best = (0..DEFAULT)
            .max_by(|&a, &b| areas[a].total_cmp(&areas[b]))
            .unwrap_or(0);
        if areas[best] > areas[DEFAULT] + 0.002 {
            count += 1;
            let labels = [
                case.pattern.0,
                case.shape.name(),
                &case.amplitude.to_string(),
                METHODS[best],
            ];
            grid.row(
                &labels,
                [best, DEFAULT].map(|method| fixed(areas[method], 3)),
            );
        }
    }
    let all = study.0.len();
    format!(
        "A published method beats the default by more than 0.002 on {count} of the {all} data sets.\n\n{grid}"
    )
}

/// The share of rhythms found at FDR 0.05 and the share of calls that are false, as means over shapes.
fn calls(study: &Study) -> Grid {
    let mut grid = Grid::new(&["Sampling", "Shapes"], METHODS);
    let stationary = PATTERNS.map(|pattern| (pattern, "stationary", &Shape::STATIONARY[..]));
    let drifting =
        [FOUR_HOURLY, ONE_DAY].map(|p| (p, "non-stationary", &Shape::NON_STATIONARY[..]));
    let sawtooth = PATTERNS.map(|pattern| (pattern, "sawtooth", &[Shape::Sawtooth][..]));
    for (pattern, kind, shapes) in stationary.into_iter().chain(drifting).chain(sawtooth) {
        let cell = |method: usize| {
            let (mut found, mut wrong) = (0.0, 0.0);
            for &shape in shapes {
                let calls = study.get(Case::new(shape, pattern))[method].at_fdr(0.05);
                found += calls.sensitivity() / shapes.len() as f64;
                wrong += calls.false_share() / shapes.len() as f64;
            }
            format!("{} ({})", percent(found, 0), percent(wrong, 1))
        };
        grid.row(&[pattern.0, kind], (0..METHODS.len()).map(cell));
    }
    grid
}

type Measure = (&'static str, fn(&Performance) -> Errors);

const MEASURES: [Measure; 2] = [
    ("Peak time (h)", Performance::peak_time_errors),
    ("Amplitude", Performance::amplitude_errors),
];

fn estimates(study: &Study) -> Grid {
    let mut grid = Grid::new(&["Error in", "Shape"], METHODS);
    for (name, errors) in MEASURES {
        for shape in Shape::rhythmic() {
            let cell = |errors: Errors| {
                let lean = match errors.bias() {
                    Bias::Over => " ↑",
                    Bias::Under => " ↓",
                    Bias::None => "",
                };
                fixed(errors.mean_absolute(), 2) + lean
            };
            let methods = study.get(Case::new(shape, FOUR_HOURLY));
            grid.row(&[name, shape.name()], methods.iter().map(errors).map(cell));
        }
    }
    grid
}

fn preference() -> Result<Grid> {
    let shapes: Vec<_> = Shape::STATIONARY
        .into_iter()
        .map(noiseless)
        .collect::<Result<_>>()?;
    let mut grid = Grid::new(&["Method"], Shape::STATIONARY);
    for (method, name) in METHODS.into_iter().enumerate() {
        let p: Vec<&[f64]> = shapes
            .iter()
            .map(|all| all[method].findings().p())
            .collect();
        grid.row(
            &[name],
            Preference::new(&p)
                .mean_bins()
                .into_iter()
                .map(|bin| fixed(bin, 1)),
        );
    }
    Ok(grid)
}

fn title(case: Case) -> String {
    format!("{}, {}", case.shape, case.pattern.0)
}

fn roc_curves(study: &Study) -> Figure {
    let chart = |case: Case| {
        let methods = METHODS.into_iter().zip(study.get(case));
        let add = |chart: LineChart, (name, method): (_, &Performance)| {
            chart.line(name, method.roc().outline())
        };
        methods.fold(LineChart::roc(title(case)), add).draw()
    };
    let cases = [Shape::Triangle, Shape::Sawtooth, Shape::DampExpDown]
        .map(|shape| [FOUR_HOURLY, ONE_DAY].map(|pattern| chart(Case::new(shape, pattern))));
    Figure::grid(cases.as_flattened(), 2)
}

fn error_boxes(study: &Study) -> Figure {
    let plot = |case: Case, (measure, errors): Measure| {
        let axis = Axis::new(format!("{measure}: estimate minus truth"));
        let add = |plot: BoxPlot, (name, method)| plot.summary(name, errors(method).percentiles());
        let methods = METHODS.into_iter().zip(study.get(case));
        methods
            .fold(BoxPlot::new(title(case), axis).guide(0.0), add)
            .draw()
    };
    let plots = [Shape::Triangle, Shape::Cosine2]
        .map(|shape| MEASURES.map(|measure| plot(Case::new(shape, FOUR_HOURLY), measure)));
    Figure::grid(plots.as_flattened(), 2)
}
