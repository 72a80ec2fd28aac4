//! What the tests share.

use std::{
    collections::HashMap,
    io::Read,
    path::{Path, PathBuf},
};

use rhythm::{Detector, Fit, PeriodRange, Setup, Table};
use rhythm_io::{Source, TableReader};

/// A file among the shared data, which lie beside the checkout.
pub(crate) fn shared(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("../../../shared")
        .join(path)
}

pub(crate) fn table(path: &Path) -> Table {
    TableReader::new()
        .read(Source::open(path).unwrap())
        .unwrap()
        .table
}

pub(crate) fn fits(detector: &dyn Detector, table: &Table, periods: PeriodRange) -> Vec<Fit> {
    let setup = Setup::new(table.design().clone(), periods);
    detector.plan(&setup).unwrap().fit(table.values()).unwrap()
}

/// One line of another program's results.
pub(crate) struct Answer {
    pub(crate) id: String,
    numbers: HashMap<String, f64>,
}

impl std::ops::Index<&str> for Answer {
    type Output = f64;

    fn index(&self, column: &str) -> &f64 {
        &self.numbers[column]
    }
}

/// Reads a TSV file, gzipped or not. Cells that are not numbers become NaN.
pub(crate) fn answers(path: &Path) -> Vec<Answer> {
    let (file, mut text) = (std::fs::File::open(path).unwrap(), String::new());
    match path.extension().is_some_and(|extension| extension == "gz") {
        true => flate2::read::GzDecoder::new(file).read_to_string(&mut text),
        false => (&file).read_to_string(&mut text),
    }
    .unwrap();
    let mut lines = text.lines().map(|line| line.split('\t'));
    let header = lines.next().unwrap();
    let number = |(name, cell): (&str, &str)| (name.to_owned(), cell.parse().unwrap_or(f64::NAN));
    let answer = |cells: std::str::Split<'_, char>| Answer {
        id: cells.clone().next().unwrap().to_owned(),
        numbers: header.clone().zip(cells).map(number).collect(),
    };
    lines.map(answer).collect()
}

pub(crate) fn close(ours: f64, theirs: f64, relative: f64) -> bool {
    (ours - theirs).abs() <= relative * theirs.abs() + 1e-12
}

/// The distance between two times on a circle.
pub(crate) fn apart(a: f64, b: f64, period: f64) -> f64 {
    ((a - b + period / 2.0).rem_euclid(period) - period / 2.0).abs()
}

pub(crate) fn share(outcomes: impl IntoIterator<Item = bool>) -> f64 {
    let outcomes: Vec<bool> = outcomes.into_iter().collect();
    assert!(!outcomes.is_empty());
    outcomes.iter().filter(|&&outcome| outcome).count() as f64 / outcomes.len() as f64
}

pub(crate) fn spearman(pairs: &[(f64, f64)]) -> f64 {
    let rank = |pick: fn(&(f64, f64)) -> f64, own| {
        pairs
            .iter()
            .filter(|&other| pick(other) < pick(own))
            .count() as f64
    };
    let squares: f64 = pairs
        .iter()
        .map(|own| (rank(|p| p.0, own) - rank(|p| p.1, own)).powi(2))
        .sum();
    let n = pairs.len() as f64;
    1.0 - 6.0 * squares / (n * (n * n - 1.0))
}

/// The values in the order with this number; 0 leaves them as they are.
pub(crate) fn ordering(values: &[f64], mut number: usize) -> Vec<f64> {
    let mut pool = values.to_vec();
    let pick = |left: usize| {
        let value = pool.remove(number % left);
        number /= left;
        value
    };
    (1..=values.len()).rev().map(pick).collect()
}
