//! The parts of the methods can be called, and timed, one by one.

use std::{hint::black_box, time::Instant};

use rhythm::{
    Design,
    methods::{
        arser::{Autoregression, Estimator},
        fisher, jtk,
    },
    sim::Simulation,
};

fn timed<T>(name: &str, work: impl Fn() -> T) -> T {
    let start = Instant::now();
    (0..100).for_each(|_| drop(black_box(work())));
    print!("{name} ({:.1?} a call): ", start.elapsed() / 100);
    work()
}

fn main() -> Result<(), rhythm::Error> {
    let data = Simulation::new(Design::even(24, 2.0)?).rows(1, 0).run()?;
    let values = data.values().row(0).to_vec();

    let references = jtk::References::new(data.setup())?;
    let statistics = timed("Kendall's S", || references.statistics(&values))?;
    let largest = statistics.iter().map(|s| s.abs()).max().unwrap_or(0);
    println!("at most {largest} over {} references", statistics.len());

    let null = timed("its exact null", || references.null());
    println!("p = {:.1e} for one reference", null.p_value(largest as f64));

    let level = timed("Hodges-Lehmann", || jtk::hodges_lehmann(&values));
    println!("{level:.2}");

    let ordinates = timed("periodogram", || fisher::periodogram(&values));
    println!("{ordinates:.1?}");

    let model = timed("Burg", || Autoregression::fit(&values, 12, Estimator::Burg))?;
    println!("spectral density {:.1} at 24 h", model.spectrum(2.0 / 24.0));
    Ok(())
}
