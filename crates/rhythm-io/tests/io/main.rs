//! The readers and writers through the public API. The command line's tests cover each kind of file.

mod conditions;
mod days;
mod jumbled;
mod large;
mod layouts;
mod meanings;
mod round_trip;
mod subjects;
#[cfg(feature = "xlsx")]
mod workbooks;

use proptest::test_runner::{Config, RngSeed};
use rhythm_io::{Dataset, Error, Source, TableReader};

fn read(bytes: &[u8]) -> Result<Dataset, Error> {
    TableReader::new().read(Source::new("table", bytes))
}

fn read_with(reader: TableReader, text: &str) -> Dataset {
    reader.read(Source::new("table", text.as_bytes())).unwrap()
}

fn times(dataset: &Dataset) -> &[f64] {
    dataset.table.design().times()
}

fn row(dataset: &Dataset, row: usize) -> Vec<f64> {
    dataset.table.values().row(row).to_vec()
}

#[track_caller]
fn assert_says(dataset: &Dataset, words: &str) {
    let summary = dataset.summary.join("\n");
    assert!(summary.contains(words), "no `{words}` in:\n{summary}");
}

/// A header, and `count` lines made from their numbers.
fn lines(header: &str, count: usize, line: impl Fn(usize) -> String) -> String {
    format!("{header}\n") + &(0..count).map(|at| line(at) + "\n").collect::<String>()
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
