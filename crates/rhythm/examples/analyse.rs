//! From an array in memory to ranked genes.

use rhythm::{Analysis, Design, sim::Simulation};

fn main() -> Result<(), rhythm::Error> {
    // Every 2 hours for two days. Any `ArrayView2<f64>` with one gene a row will do for the values.
    let design = Design::even(24, 2.0)?;
    let data = Simulation::new(design.clone()).rows(100, 900).run()?;

    let outcome = Analysis::new().run(data.values(), &design)?;
    let findings = outcome.first();
    println!("{} genes at FDR 0.05", findings.discoveries(0.05).len());
    for gene in findings.ranked().into_iter().take(5) {
        if let Some(rhythm) = findings.fits()[gene].rhythm {
            println!(
                "gene {gene}: q = {:.1e}, peak at {:.1} h",
                findings.q()[gene],
                rhythm.peak_time
            );
        }
    }
    Ok(())
}
