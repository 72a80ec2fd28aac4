//! The README's figure, from simulated rows.

use std::path::Path;

use rhythm::{
    Analysis, Design, Error,
    methods::{Arser, Jtk},
    null::Calibration,
    report::{Axis, Figure, LineChart},
    sim::{NoiseModel, Simulation},
};

pub(crate) fn draw(docs: &Path) -> crate::Result<()> {
    let simulation = Simulation::new(Design::even(24, 2.0)?);
    let figure = Figure::grid(&[rhythms(&simulation)?, false_alarms(&simulation)?], 2);
    Ok(rhythm::io::write_file(
        docs.join("figures/readme.svg"),
        figure.to_string(),
    )?)
}

fn rhythms(simulation: &Simulation) -> Result<Figure, Error> {
    let data = simulation.clone().rows(50, 200).amplitude(3.0)?.run()?;
    let outcome = Analysis::new().run(data.values(), data.design())?;
    let mut chart = LineChart::new(
        "Rhythms found",
        Axis::new("Time (h)").step(12.0),
        "Level (noise SD)",
    );
    for hours in [4.0..7.0, 13.0..16.0] {
        let findings = outcome.first();
        let mut fits = findings
            .ranked()
            .into_iter()
            .filter_map(|row| Some((row, findings.fits()[row].rhythm?)));
        let Some((row, rhythm)) = fits.find(|(_, rhythm)| hours.contains(&rhythm.peak_time)) else {
            continue;
        };
        let label = format!("peak at {:.1} h", rhythm.peak_time);
        let times = data.design().times().iter().copied();
        let curve = (0..=92)
            .map(|half| f64::from(half) / 2.0)
            .map(|time| (time, rhythm.value_at(time)));
        chart = chart
            .line(&label, curve)
            .points(&label, times.zip(data.values().row(row).to_vec()));
    }
    Ok(chart.size(420, 290).draw())
}

fn false_alarms(simulation: &Simulation) -> Result<Figure, Error> {
    let published = Analysis::with_calibration(Calibration::published());
    let analyses = [
        ("rhythm", Analysis::new()),
        ("ARSER's p", published.clone().detector(Arser::new())),
        ("JTK_CYCLE's p", published.detector(Jtk::new())),
    ];
    let percent = Axis::new("Rows with p < 0.05 (%)").range(0.0, 50.0);
    let chart = LineChart::new(
        "False alarms on pure noise",
        "Correlation of neighbouring samples",
        percent,
    );
    let mut chart = chart.guide([(0.0, 5.0), (0.8, 5.0)]);
    for (label, analysis) in analyses {
        let mut points = Vec::new();
        for coefficient in [0.0, 0.2, 0.4, 0.6, 0.8] {
            let data = simulation
                .clone()
                .rows(0, 10_000)
                .noise(NoiseModel::default().ar1(coefficient)?)
                .run()?;
            let outcome = analysis.run(data.values(), data.design())?;
            let alarms = outcome.first().p().iter().filter(|&&p| p < 0.05).count();
            points.push((coefficient, alarms as f64 / 100.0));
        }
        chart = chart.line(label, points.clone()).points(label, points);
    }
    Ok(chart.size(420, 290).draw())
}
