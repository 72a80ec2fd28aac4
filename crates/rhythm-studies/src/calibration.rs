//! The error rates of the default calibration.

use rhythm::{
    Design, Detector, Findings,
    methods::{self, Omnibus},
    ndarray::Array2,
    null::{Calibration, Gaussian},
    sim::{NoiseModel, Shape, Simulation, measures::Performance},
};

use crate::{
    Result,
    markdown::{Grid, extremes, fixed, percent},
    page::Page,
};

pub(crate) fn fill(page: &mut Page) -> Result<()> {
    let boxed: Vec<_> = methods::NAMES
        .into_iter()
        .filter_map(methods::by_name)
        .collect();
    let detectors: Vec<&dyn Detector> = boxed.iter().map(|detector| &**detector).collect();
    page.set("power", power(&detectors[1..6])?)?;
    page.set("tail", tail(&detectors)?)?;
    page.set("rates", rates(&detectors)?)
}

fn designs() -> Result<Vec<Design>> {
    let even = [
        (6, 4.0, 3),
        (8, 3.0, 2),
        (12, 2.0, 2),
        (12, 4.0, 2),
        (12, 2.0, 1),
        (12, 4.0, 1),
        (24, 1.0, 1),
        (24, 2.0, 1),
        (48, 1.0, 1),
    ];
    let uneven = Design::new((0..24).map(|i| 2.0 * f64::from(i) + 0.9 * f64::from(i * i).sin()));
    let even = even.map(|(times, step, replicates)| Design::replicated(times, step, replicates));
    Ok(even
        .into_iter()
        .chain([uneven])
        .collect::<std::result::Result<_, _>>()?)
}

fn rates(detectors: &[&dyn Detector]) -> Result<Grid> {
    type Suits = fn(&Design) -> bool;
    let (any, long): (Suits, Suits) = (|_| true, |design| design.distinct_times().len() >= 8);
    let replicated: Suits = |design| design.distinct_times().len() >= 8 && design.has_replicates();
    let six_times: Suits = |design| design.distinct_times().len() == 6;
    let (normal, log_normal) = (NoiseModel::default(), NoiseModel::log_normal(1.0)?);
    let sparse = NoiseModel::counts(0.1..=2.0, 0.5)?;
    let cases = [
        ("Independent", normal, 0.0, any),
        ("AR(1), 0.3", normal.ar1(0.3)?, 0.0, long),
        ("AR(1), 0.5", normal.ar1(0.5)?, 0.0, long),
        ("AR(1), 0.8", normal.ar1(0.8)?, 0.0, long),
        ("AR(1), 0 to 0.8", normal.ar1(0.0..=0.8)?, 0.0, long),
        (
            "Student's t, 3 df",
            NoiseModel::heavy_tailed(1.0, 3.0)?,
            0.0,
            any,
        ),
        ("Log-normal", log_normal, 0.0, any),
        ("Counts, mean 0.1 to 2", sparse, 0.0, any),
        ("Trends of 1 SD", normal.trend(1.0)?, 0.0, any),
        ("Trends of 5 SD", normal.trend(5.0)?, 0.0, any),
        ("20% missing", normal, 0.2, any),
        (
            "Half shared by replicates",
            normal.shared(0.5)?,
            0.0,
            replicated,
        ),
        (
            "Half shared, AR(1) 0.5",
            normal.ar1(0.5)?.shared(0.5)?,
            0.0,
            replicated,
        ),
        (
            "Shared AR(1) 0.8, half error",
            normal.ar1(0.8)?.shared(1.0)?.white(0.5)?,
            0.0,
            replicated,
        ),
        (
            "AR(1) 0.8, a third error",
            normal.ar1(0.8)?.white(1.0 / 3.0)?,
            0.0,
            long,
        ),
        (
            "Half shared, at 6 times",
            normal.shared(0.5)?,
            0.0,
            six_times,
        ),
        ("Two hidden factors", normal, 0.0, any),
        ("Two hidden factors, AR(1) 0.5", normal.ar1(0.5)?, 0.0, long),
        ("Trends of 200 SD", normal.trend(200.0)?, 0.0, any),
        ("Log-normal, AR(1) 0.5", log_normal.ar1(0.5)?, 0.0, long),
        ("Counts, AR(1) 0.5", sparse.ar1(0.5)?, 0.0, long),
    ];
    let mut grid = Grid::new(
        &["Noise"],
        detectors
            .iter()
            .map(|detector| format!("`{}`", detector.name())),
    );
    let mut published = Vec::new();
    for (name, noise, missing, suits) in cases {
        let mut runs = Vec::new();
        for (seed, design) in (1..).zip(designs()?).filter(|(_, design)| suits(design)) {
            let simulation = Simulation::new(design)
                .rows(0, 20_000)
                .noise(noise)
                .missing(missing)?;
            let data = simulation.seed(seed).run()?;
            let mut values = data.values().to_owned();
            if name.contains("hidden factors") {
                values += &hidden_factors(values.dim(), seed)?;
            }
            runs.push(
                Calibration::new()
                    .run(detectors, data.setup(), values.view())?
                    .findings,
            );
        }
        let cells = |p: fn(&Findings) -> Vec<f64>| -> Vec<String> {
            (0..detectors.len())
                .map(|method| ranges(runs.iter().map(|run| p(&run[method])).collect()))
                .collect()
        };
        grid.row(&[name], cells(|findings| findings.p().to_vec()));
        if name == "AR(1), 0.5" {
            published = cells(|findings| {
                findings
                    .fits()
                    .iter()
                    .filter_map(|fit| fit.p_nominal)
                    .collect()
            });
        }
    }
    grid.row(&["`p_nominal` on AR(1), 0.5"], published);
    Ok(grid)
}

/// Two factors with normal loadings and values, which together have the noise's variance.
fn hidden_factors((rows, samples): (usize, usize), seed: u64) -> Result<Array2<f64>> {
    let normals = |rows, seed| {
        Simulation::new(Design::even(2, 1.0)?)
            .rows(0, rows)
            .seed(seed)
            .run()
    };
    let (loadings, factors) = (normals(rows, 100 + seed)?, normals(samples, 200 + seed)?);
    Ok(loadings.values().dot(&factors.values().t()) / 2_f64.sqrt())
}

/// The percentages below 0.05 and 0.001, as ranges over the designs.
fn ranges(p_by_design: Vec<Vec<f64>>) -> String {
    let range = |level: f64, decimals| {
        let count = |p: &[f64], level| p.iter().filter(|&&p| p < level).count() as f64;
        let rate = |p: &Vec<f64>| 100.0 * count(p, level) / count(p, f64::INFINITY);
        let (low, high) = extremes(p_by_design.iter().map(rate));
        format!("{}–{}", fixed(low, decimals), fixed(high, decimals))
    };
    if p_by_design.iter().all(Vec::is_empty) {
        return "–".to_owned();
    }
    format!("{}<br>{}", range(0.05, 1), range(0.001, 2))
}

/// How many of 10 million rows without a rhythm get p below 1e-5.
fn tail(detectors: &[&dyn Detector]) -> Result<Grid> {
    let mut grid = Grid::new(
        &["Background"],
        detectors
            .iter()
            .map(|detector| format!("`{}`", detector.name())),
    );
    for (name, calibration) in [
        ("`gaussian`", Calibration::new().background(Gaussian)),
        ("`adaptive`", Calibration::new()),
    ] {
        let mut counts = vec![0; detectors.len()];
        for seed in 1..=50 {
            let simulation = Simulation::new(Design::even(24, 2.0)?).rows(0, 200_000);
            let data = simulation.seed(seed).run()?;
            let calibration = calibration.clone().seed(1000 + seed);
            let calibrated = calibration.run(detectors, data.setup(), data.values())?;
            for (count, findings) in counts.iter_mut().zip(&calibrated.findings) {
                *count += findings.p().iter().filter(|&&p| p < 1e-5).count();
            }
        }
        grid.row(&[name], counts.iter().map(usize::to_string));
    }
    Ok(grid)
}

fn power(five: &[&dyn Detector]) -> Result<Grid> {
    let columns = [
        "False calls",
        "Found",
        "Found by JTK's published p",
        "Calls over `gaussian`'s",
        "AUC",
        "Published",
    ];
    let mut grid = Grid::new(&["Design", "Noise", "Rhythmic"], columns);
    for (name, times, step, amplitude) in [
        ("4 h, 2 days", 12, 4.0, 2.0),
        ("2 h, 1 day", 12, 2.0, 2.0),
        ("2 h, 2 days", 24, 2.0, 1.2),
    ] {
        for (coefficient, rhythmic) in [
            (0.0, 6_000),
            (0.0, 10_000),
            (0.0, 18_000),
            (0.5, 6_000),
            (0.5, 18_000),
        ] {
            let simulation = Simulation::new(Design::even(times, step)?)
                .waveforms(Shape::STATIONARY)
                .amplitude(amplitude)?;
            let data = simulation
                .noise(NoiseModel::default().ar1(coefficient)?)
                .rows(rhythmic, 30_000 - rhythmic)
                .run()?;
            let omnibus = |calibration| {
                data.evaluate(&[&Omnibus::new()], &calibration)
                    .map(|mut all| all.remove(0))
            };
            let (ours, gaussian) = (
                omnibus(Calibration::new())?,
                omnibus(Calibration::new().background(Gaussian))?,
            );
            let published = data.evaluate(five, &Calibration::published())?;
            let jtk = published
                .iter()
                .find(|result| result.method() == "jtk")
                .ok_or("JTK_CYCLE was not run")?;
            let calls = |result: &Performance| result.at_fdr(0.05);
            let if_independent = |value: f64| if coefficient == 0.0 { value } else { f64::NAN };
            let noise = if coefficient == 0.0 {
                "Independent".to_owned()
            } else {
                format!("AR(1), {coefficient}")
            };
            grid.row(
                &[
                    &format!("{name}, amplitude {amplitude}"),
                    &noise,
                    &percent(rhythmic as f64 / 30_000.0, 0),
                ],
                [
                    percent(calls(&ours).false_share(), 1),
                    percent(calls(&ours).sensitivity(), 0),
                    percent(if_independent(calls(jtk).sensitivity()), 0),
                    percent(
                        if_independent(
                            calls(&ours).calls() as f64 / calls(&gaussian).calls() as f64,
                        ),
                        0,
                    ),
                    fixed(ours.roc().auc(), 3),
                    fixed(
                        extremes(published.iter().map(|result| result.roc().auc())).1,
                        3,
                    ),
                ],
            );
        }
    }
    Ok(grid)
}
