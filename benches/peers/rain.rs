//! Times RAIN beside the R package: `cargo run --release -p rhythm-benches --bin rain`.
//!
//! Each figure is the least of 15 runs on one thread, for planning and fitting 20,000 rows of noise.

use std::{error::Error, hint::black_box, time::Instant};

use rhythm::{Design, Detector, Setup, methods::Rain, sim::Simulation};

const ROWS: usize = 20_000;

/// Two days of samples, and what the R package took on one core.
struct Case {
    samples: usize,
    periods: &'static str,
    r_microseconds_a_row: f64,
    r_setup_seconds: f64,
}

const fn case(samples: usize, periods: &'static str, a_row: f64, setup: f64) -> Case {
    Case {
        samples,
        periods,
        r_microseconds_a_row: a_row,
        r_setup_seconds: setup,
    }
}

const CASES: [Case; 6] = [
    case(12, "20:28", 510.0, 0.13),
    case(24, "20:28", 4_100.0, 3.2),
    case(48, "20:28", 40_000.0, 350.0),
    case(12, "24", 290.0, 0.03),
    case(24, "24", 930.0, 0.21),
    case(48, "24", 5_300.0, 6.6),
];

fn main() -> Result<(), Box<dyn Error>> {
    rayon::ThreadPoolBuilder::new()
        .num_threads(1)
        .build_global()?;
    println!("| Samples | Periods | R (s) | rhythm (ms) | Times as fast |\n|---|---|---|---|---|");
    for case in CASES {
        let design = Design::even(case.samples, 48.0 / case.samples as f64)?;
        let data = Simulation::new(design.clone()).rows(0, ROWS).run()?;
        let (setup, mut least) = (Setup::new(design, case.periods.parse()?), f64::INFINITY);
        for _ in 0..15 {
            let start = Instant::now();
            black_box(Rain::new().plan(&setup)?.fit(data.values())?);
            least = least.min(start.elapsed().as_secs_f64());
        }
        let r = case.r_setup_seconds + 1e-6 * case.r_microseconds_a_row * ROWS as f64;
        let (
            Case {
                samples, periods, ..
            },
            ours,
            ratio,
        ) = (case, 1e3 * least, r / least);
        println!("| {samples} | {periods} | {r:.1} | {ours:.1} | {ratio:.0} |");
    }
    Ok(())
}
