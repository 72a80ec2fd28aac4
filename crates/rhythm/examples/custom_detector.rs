//! A detector of your own gets calibrated p-values, an FDR and a ROC comparison with JTK_CYCLE.

use std::f64::consts::TAU;

use rhythm::{
    Design, Detector, Series,
    methods::Jtk,
    null::Calibration,
    sim::{NoiseModel, Simulation, conformance},
};

/// Rayleigh's test of the times at which a series is above its mean.
struct Rayleigh;

impl Detector for Rayleigh {
    fn name(&self) -> &str {
        "rayleigh"
    }

    fn score(&self, series: Series<'_>) -> f64 {
        let (mean, speed) = (series.mean(), TAU / series.periods().middle());
        let (mut x, mut y) = (0.0, 0.0);
        for (time, value) in series.points() {
            let side = if value > mean { 1.0 } else { -1.0 };
            x += side * (speed * time).cos();
            y += side * (speed * time).sin();
        }
        (x * x + y * y) / series.values().len() as f64
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    conformance::check(&Rayleigh)?;

    let noise = NoiseModel::default().ar1(0.3)?;
    let data = Simulation::new(Design::even(24, 2.0)?)
        .rows(1000, 4000)
        .noise(noise)
        .run()?;
    for result in data.evaluate(&[&Rayleigh, &Jtk::new()], &Calibration::new())? {
        let calls = result.at_fdr(0.05);
        println!(
            "{}: AUC {:.3}; {:.1}% of nulls have p < 0.05; {} calls at FDR 0.05, {:.1}% of them false",
            result.method(),
            result.roc().auc(),
            100.0 * result.at_p(0.05).false_positive_rate(),
            calls.calls(),
            100.0 * calls.false_share(),
        );
    }
    Ok(())
}
