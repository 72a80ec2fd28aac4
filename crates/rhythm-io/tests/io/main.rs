//! The readers and writers through the public API. The command line's tests cover each kind of file.

mod conditions;
mod jumbled;
mod large;
mod round_trip;
mod subjects;

use proptest::test_runner::{Config, RngSeed};
use rhythm_io::{Dataset, Error, Source, TableReader};

fn read(bytes: &[u8]) -> Result<Dataset, Error> {
    TableReader::new().read(Source::new("table", bytes))
}

fn on_threads<T: Send>(threads: usize, work: impl FnOnce() -> T + Send) -> T {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads);
    pool.build().unwrap().install(work)
}

fn seeded(cases: u32) -> Config {
    Config {
        rng_seed: RngSeed::Fixed(1),
        ..Config::with_cases(cases)
    }
}
