//! Numbers that stand for the rows and columns of a table of counts, in whatever order it is.

use ndarray::{ArrayView1, ArrayView2};
use rand::{Rng, SeedableRng};
use rand_xoshiro::SplitMix64;

/// Whether `value` can be a number of reads: not negative, and small enough to be exact.
pub(crate) fn is_count(value: f64) -> bool {
    (0.0..=9e15).contains(&value)
}

fn mix(bits: u64) -> u64 {
    SplitMix64::seed_from_u64(bits).next_u64()
}

fn bits(count: f64) -> u64 {
    if is_count(count) {
        (count + 0.0).to_bits()
    } else {
        u64::MAX
    }
}

/// A number for each column that depends on its values, and not on their order.
pub(crate) fn column_keys(counts: ArrayView2<'_, f64>) -> Vec<u64> {
    let add = |key: &u64, &count: &f64| key.wrapping_add(mix(bits(count)));
    counts.fold_axis(ndarray::Axis(0), 0, add).to_vec()
}

/// A number for a row that depends on which column has which value, and not on their order.
pub(crate) fn fingerprint(row: ArrayView1<'_, f64>, keys: &[u64]) -> u64 {
    let cells = row.iter().zip(keys);
    cells.fold(0, |sum, (&count, key)| {
        sum.wrapping_add(mix(bits(count) ^ key))
    })
}
