//! Benchmarks of every part, on one thread. `cargo bench -- jtk` runs some of them.

mod calibration;
mod detectors;
mod files;
mod internals;
mod noise;

use std::time::Duration;

use criterion::Criterion;
use rhythm::{
    Design, Error,
    sim::{NoiseModel, Simulated, Simulation},
};

const ROWS: usize = 2048;

/// Two days of samples, with a quarter of the rows rhythmic.
fn data(samples: usize, missing: f64) -> Result<Simulated, Error> {
    Simulation::new(Design::even(samples, 48.0 / samples as f64)?)
        .rows(ROWS / 4, ROWS - ROWS / 4)
        .noise(NoiseModel::default().ar1(0.0..=0.6)?)
        .missing(missing)?
        .run()
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    rayon::ThreadPoolBuilder::new()
        .num_threads(1)
        .build_global()?;
    let mut criterion = Criterion::default()
        .warm_up_time(Duration::from_millis(200))
        .measurement_time(Duration::from_secs(1))
        .sample_size(10)
        .configure_from_args();
    detectors::run(&mut criterion)?;
    internals::run(&mut criterion)?;
    calibration::run(&mut criterion)?;
    noise::run(&mut criterion)?;
    files::run(&mut criterion)?;
    criterion.final_summary();
    Ok(())
}
