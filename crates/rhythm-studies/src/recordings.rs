//! Accuracy, coverage and error rates on long recordings, and the periods of three real ones.

use rhythm::{
    Analysis, Design, Detector, Interval, Setup,
    methods::{ChiSquare, LombScargle},
    ndarray::{Array2, ArrayView2, Axis},
    recordings::{FDR, Oscillation, PeriodAnalysis, Point, default_periods, groups_in_names},
    report::{Actogram, Figure, LineChart},
    sim::{RecordingSimulation, Simulated, Simulation, Truth},
};

use crate::{
    Result,
    data::Data,
    markdown::{Grid, fixed, percent},
    page::Page,
};

/// Rows with a rhythm in each scenario, and rows without.
const ROWS: usize = 1000;

const PLANTS: &str = "lum_arabidopsis_prr79.tsv.gz";
const CELLS: &str = "lum_u2os_sirna.tsv.gz";
const FLIES: &str = "dam_period_groups.tsv.gz";

pub(crate) fn fill(page: &mut Page, data: &Data) -> Result<()> {
    page.plot(
        "example",
        "A well with its fit and baseline, and a fly's actogram",
        &example(data)?,
    )?;
    page.set("accuracy", accuracy()?)?;
    page.set("nulls", other_nulls()?)?;
    page.set("real", real(data)?)
}

fn share(holds: impl ExactSizeIterator<Item = bool>) -> String {
    let count = holds.len() as f64;
    percent(holds.filter(|&holds| holds).count() as f64 / count, 1)
}

fn median(values: impl Iterator<Item = f64>) -> String {
    let mut values: Vec<f64> = values.collect();
    values.sort_by(f64::total_cmp);
    fixed(values[values.len() / 2], 2)
}

fn accuracy() -> Result<Grid> {
    let wells = |count, step| Design::even(count, step).map(RecordingSimulation::luminescence);
    let flies = RecordingSimulation::activity(Design::even(336, 0.5)?);
    let scenarios = [
        ("Wells, 5 days every 10 min", wells(720, 1.0 / 6.0)?),
        ("Wells, 3 days every hour", wells(72, 1.0)?),
        (
            "Wandering wells, 6 days every 2 h",
            wells(72, 2.0)?.wander(0.5)?,
        ),
        ("Flies, 7 days every 30 min", flies.wander(0.3)?),
    ];
    let mut grid = Grid::new(&[""], scenarios.iter().map(|scenario| scenario.0));
    let columns = scenarios
        .into_iter()
        .map(|(_, simulation)| measures(simulation.period(21.0..=30.0)?));
    let columns: Vec<_> = columns.collect::<Result<_>>()?;
    for (line, (label, _)) in columns[0].iter().enumerate() {
        grid.row(&[label], columns.iter().map(|column| &column[line].1));
    }
    Ok(grid)
}

/// One column of the table, with the label of each line.
fn measures(simulation: RecordingSimulation) -> Result<Vec<(&'static str, String)>> {
    let (data, nulls) = (
        simulation.clone().rows(ROWS, 0).run()?,
        simulation.rows(0, ROWS).seed(2).run()?,
    );
    let measured = PeriodAnalysis::new().run(data.values(), data.design())?;
    let both = measured.recordings().iter().zip(data.truth());
    let pairs = both.map(|(recording, truth)| recording.oscillation.zip(Some(truth)));
    let pairs: Vec<(Oscillation, &Truth)> = pairs
        .collect::<Option<_>>()
        .ok_or("a row has no estimates")?;
    let covered = |pick: fn(&Oscillation, &Truth) -> Option<(Interval, f64)>| {
        share(pairs.iter().map(|(found, truth)| {
            pick(found, truth).is_none_or(|(ends, truth)| ends.contains(truth))
        }))
    };
    let reaches = pairs.iter().filter_map(|pair| pair.0.period.interval);
    Ok(vec![
        (
            "Median error of the period, h",
            period_error(&rhythm::recordings::DampedWave, &data)?,
        ),
        (
            "The same for `lomb-scargle`",
            period_error(&LombScargle::new(), &data)?,
        ),
        (
            "The same for `chi-square`",
            period_error(&ChiSquare::new(), &data)?,
        ),
        (
            "Median half-width of the period's interval, h",
            median(reaches.map(|ends| (ends.high - ends.low) / 2.0)),
        ),
        (
            "Intervals that hold the true period",
            covered(|it, truth| it.period.interval.zip(Some(truth.rhythm?.period))),
        ),
        (
            "… the true peak time",
            covered(|it, truth| it.peak_time.interval.zip(Some(truth.rhythm?.peak_time))),
        ),
        (
            "… the true damping",
            covered(|it, truth| it.damping.interval.zip(truth.damping)),
        ),
        (
            "Rhythms with q < 0.05",
            share(
                measured
                    .recordings()
                    .iter()
                    .map(|each| each.is_rhythmic(FDR)),
            ),
        ),
        (
            "Series without a rhythm that have p < 0.05",
            false_alarms(nulls.values(), nulls.design())?,
        ),
    ])
}

fn period_error(detector: &dyn Detector, data: &Simulated) -> Result<String> {
    let setup = Setup::new(data.design().clone(), default_periods(data.design())?);
    let fits = detector.plan(&setup)?.fit(data.values())?;
    let errors = fits.iter().zip(data.truth()).map(|(fit, truth)| {
        let both = fit.rhythm.zip(truth.rhythm);
        both.map_or(f64::INFINITY, |(found, truth)| {
            (found.period - truth.period).abs()
        })
    });
    Ok(median(errors))
}

/// By way of [`Analysis`], which `rhythm detect` uses.
fn false_alarms(values: ArrayView2<'_, f64>, design: &Design) -> Result<String> {
    let analysis = Analysis::new()
        .detector(rhythm::recordings::DampedWave)
        .background(rhythm::recordings::SmoothBaseline)
        .periods(default_periods(design)?);
    Ok(share(
        analysis
            .run(values, design)?
            .first()
            .p()
            .iter()
            .map(|&p| p < 0.05),
    ))
}

fn other_nulls() -> Result<Grid> {
    let (hours, margin) = (120, 60);
    let design = Design::even(hours, 1.0)?;
    let white = Simulation::new(Design::even(hours + 2 * margin, 1.0)?)
        .rows(0, ROWS)
        .run()?;
    let filtered = |weight: &dyn Fn(f64) -> f64| {
        let lag = |source: usize, hour: usize| (hour + margin) as f64 - source as f64;
        let weights = Array2::from_shape_fn((hours + 2 * margin, hours), |(source, hour)| {
            weight(lag(source, hour))
        });
        false_alarms(white.values().dot(&weights).view(), &design)
    };
    let mut grid = Grid::new(&["Five days, every hour, of"], ["p < 0.05"]);
    grid.row(&["White noise"], [filtered(&|lag| f64::from(lag == 0.0))?]);
    grid.row(
        &["Red noise that lasts 4 h"],
        [filtered(&|lag| f64::from(lag >= 0.0) * (-lag / 4.0).exp())?],
    );
    grid.row(
        &["A random walk"],
        [filtered(&|lag| f64::from(lag >= 0.0))?],
    );
    for width in [4.0, 8.0, 16.0] {
        let label = format!("White noise smoothed by a Gaussian with an SD of {width} h");
        grid.row(
            &[&label],
            [filtered(&|lag| (-0.5 * (lag / width).powi(2)).exp())?],
        );
    }
    Ok(grid)
}

fn real(data: &Data) -> Result<Grid> {
    let mut grid = Grid::new(
        &["Recording", "Group"],
        ["Rhythmic", "Mean period, h (95% interval)", "SD, h"],
    );
    for (name, file) in [
        ("Arabidopsis", PLANTS),
        ("Flies", FLIES),
        ("U2OS cells", CELLS),
    ] {
        let table = data.table(file)?;
        let labels: Vec<Option<&str>> = match groups_in_names(table.ids()) {
            Some(labels) => labels.into_iter().map(Some).collect(),
            None => table
                .ids()
                .iter()
                .map(|id| id.contains("neg").then_some("controls"))
                .collect(),
        };
        let measured = PeriodAnalysis::new().run(table.values(), table.design())?;
        for group in measured.groups(&labels, None)? {
            let period = group.period.ok_or("a group has no rhythm")?;
            let rhythmic = format!("{} of {}", group.averaged, group.rows.len());
            grid.row(
                &[name, &group.name],
                [
                    rhythmic,
                    period.to_string(),
                    fixed(group.period_sd.unwrap_or(f64::NAN), 2),
                ],
            );
        }
    }
    Ok(grid)
}

fn example(data: &Data) -> Result<Figure> {
    let (cells, flies) = (data.table(CELLS)?, data.table(FLIES)?);
    let well = cells.values().select(Axis(0), &[2]);
    let measured = PeriodAnalysis::new()
        .untested()
        .run(&well, cells.design())?;
    let curve = |pick: fn(&Point) -> f64| {
        measured.recordings()[0]
            .trace
            .iter()
            .map(move |point| (point.time, pick(point)))
    };
    let trace = LineChart::new("U2OS cells without CRY1", "Time (h)", "Luminescence")
        .size(356, 280)
        .points("", curve(|point| point.value))
        .line("", curve(|point| point.fitted))
        .dashed("Baseline", curve(|point| point.baseline));
    let counts = flies
        .design()
        .times()
        .iter()
        .copied()
        .zip(flies.values().row(0).to_vec());
    Ok(Figure::grid(
        &[
            trace.draw(),
            Actogram::new("A fly with a long period", "Time (h)", 24.0, counts).draw(),
        ],
        2,
    ))
}
