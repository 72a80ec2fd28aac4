//! Sequencing depth, by the median of ratios (Anders & Huber 2010).
//!
//! The published estimator drops every gene that has a zero, which leaves nothing of a sparse
//! table, and its ratios are biased where counts are low. Here genes with too few reads are summed
//! with others of like expression, and each sum gives one ratio.

use ndarray::{ArrayView1, ArrayView2};
use statrs::statistics::{Data, Median};

use crate::{
    fingerprint::{fingerprint, is_count},
    scale::finite_mean,
};

/// The reads that each ratio should rest on in the shallowest library. With fewer, the median
/// is skewed and moves in visible steps.
const POOL_READS: f64 = 100.0;

/// A library with less than this share of the median depth has failed.
const FAILED: f64 = 0.01;

/// Rounds of estimating genes' levels and libraries' depths from each other.
const ROUNDS: usize = 3;

/// Each column's sequencing depth, scaled to a geometric mean of 1.
///
/// A library that is empty, or has under 1% of the median depth, gets NaN. Gaps and negative
/// values are skipped.
///
/// ```
/// let counts = ndarray::array![[2e3, 8e3, 0.0], [3e3, 12e3, 0.0], [1e3, 9e4, 0.0]];
/// let factors = rhythm_prep::size_factors(counts.view());
/// assert!((factors[1] / factors[0] - 4.0).abs() < 1e-9);
/// assert!(factors[2].is_nan());
/// ```
pub fn size_factors(counts: ArrayView2<'_, f64>) -> Vec<f64> {
    let rough = |column: ArrayView1<'_, f64>| {
        let counts = column.iter().filter(|&&count| is_count(count));
        finite_mean(counts.map(|count| count.ln_1p())).exp_m1()
    };
    let mut factors = rescaled(counts.columns().into_iter().map(rough).collect());
    for _ in 0..ROUNDS {
        factors = rescaled(median_ratios(counts, &factors));
    }
    factors
}

/// The least depth among the libraries that have one.
pub(crate) fn shallowest(factors: &[f64]) -> f64 {
    factors.iter().copied().fold(f64::INFINITY, f64::min)
}

/// A row's counts with their libraries' depths, where both are known.
pub(crate) fn usable<'a>(
    row: ArrayView1<'a, f64>,
    factors: &'a [f64],
) -> impl Iterator<Item = (f64, f64)> + 'a {
    let pairs = row.into_iter().copied().zip(factors.iter().copied());
    pairs.filter(|&(count, factor)| is_count(count) && factor > 0.0)
}

/// A row's expected count at depth 1.
pub(crate) fn level(row: ArrayView1<'_, f64>, factors: &[f64]) -> f64 {
    let add = |(reads, depth), (count, factor)| (reads + count, depth + factor);
    let (reads, depth) = usable(row, factors).fold((0.0, 0.0), add);
    reads / depth
}

/// The median of the positive values; NaN if there are none.
pub(crate) fn positive_median(mut values: Vec<f64>) -> f64 {
    values.retain(|&value| value > 0.0);
    Data::new(values).median()
}

fn rescaled(mut factors: Vec<f64>) -> Vec<f64> {
    let least = FAILED * positive_median(factors.clone());
    for factor in &mut factors {
        *factor = if *factor >= least { *factor } else { f64::NAN };
    }
    let typical = finite_mean(factors.iter().map(|factor| factor.ln())).exp();
    factors.iter().map(|factor| factor / typical).collect()
}

fn median_ratios(counts: ArrayView2<'_, f64>, factors: &[f64]) -> Vec<f64> {
    let pools = pools(counts, factors);
    let ratio = |pool: &Pool, column: usize| {
        let (mut found, mut expected) = (0.0, 0.0);
        for &(level, row) in pool {
            if is_count(counts[[row, column]]) {
                found += counts[[row, column]];
                expected += level;
            }
        }
        found / expected
    };
    let median = |column| positive_median(pools.iter().map(|pool| ratio(pool, column)).collect());
    let known = |column: usize| match factors[column] {
        factor if factor > 0.0 => median(column),
        _ => f64::NAN,
    };
    (0..factors.len()).map(known).collect()
}

/// Levels and rows that together have enough reads.
type Pool = Vec<(f64, usize)>;

fn pools(counts: ArrayView2<'_, f64>, factors: &[f64]) -> Vec<Pool> {
    let mut rows: Pool = (0..counts.nrows())
        .map(|row| (level(counts.row(row), factors), row))
        .filter(|&(level, _)| level > 0.0)
        .collect();
    // Ties are broken by content, so that the order of rows and columns does not matter.
    let keys = crate::fingerprint::column_keys(counts);
    rows.sort_by_cached_key(|&(level, row)| {
        let highest_first = std::cmp::Reverse((level as f32).to_bits());
        (highest_first, fingerprint(counts.row(row), &keys))
    });
    let needed = POOL_READS / shallowest(factors);
    let (mut pools, mut open, mut sum) = (Vec::new(), Pool::new(), 0.0);
    for (level, row) in rows {
        open.push((level, row));
        sum += level;
        if sum >= needed {
            pools.push(std::mem::take(&mut open));
            sum = 0.0;
        }
    }
    match pools.last_mut() {
        Some(last) => last.append(&mut open),
        None => pools.push(open),
    }
    pools
}
