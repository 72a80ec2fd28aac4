//! Times the library for `compare.py`, and prints the least of several runs in seconds.
//!
//! `stopwatch TABLE METHOD WORK`, where WORK is `fit` (plan included), `score`, or `ar1` (100 draws
//! a row and the empirical FDR). `RAYON_NUM_THREADS` sets the threads.

use std::{error::Error, hint::black_box, time::Instant};

use rhythm::{
    PeriodRange, Setup,
    io::{Source, TableReader},
    methods,
    null::{Ar1, Calibration, Fdr},
};

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [path, method, work] = &arguments[..] else {
        return Err("usage: stopwatch TABLE METHOD WORK".into());
    };
    let table = TableReader::new().read(Source::open(path)?)?.table;
    let detector = methods::by_name(method).ok_or("unknown method")?;
    let setup = Setup::new(table.design().clone(), PeriodRange::CIRCADIAN);
    let futschik = Calibration::new()
        .background(Ar1)
        .fdr(Fdr::Empirical)
        .draws(100)?;

    let (began, mut least) = (Instant::now(), f64::INFINITY);
    for _ in (0..15).take_while(|&run| run < 2 || began.elapsed().as_secs() < 1) {
        let start = Instant::now();
        match work.as_str() {
            "fit" => drop(black_box(detector.plan(&setup)?.fit(table.values())?)),
            "score" => drop(black_box(detector.plan(&setup)?.score(table.values())?)),
            "ar1" => drop(black_box(futschik.run(
                &[&*detector],
                &setup,
                table.values(),
            )?)),
            _ => return Err("unknown work".into()),
        }
        least = least.min(start.elapsed().as_secs_f64());
    }
    println!("{least}");
    Ok(())
}
