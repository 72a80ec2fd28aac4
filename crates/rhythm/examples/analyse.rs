//! From an array in memory to ranked genes.

use rhythm::{Analysis, Design, sim::Simulation};

fn main() -> Result<(), rhythm::Error> {
    // Any `ndarray` array with one gene a row will do; `Table::from_rows` makes one from vectors.
    let design = Design::even(24, 2.0)?; // every 2 hours for two days
    let data = Simulation::new(design.clone()).rows(100, 900).run()?;

    let outcome = Analysis::new().run(data.values(), &design)?;
    println!("{outcome}");
    for gene in outcome.first().top(5) {
        println!("gene {}: {gene}", gene.row);
    }
    Ok(())
}
