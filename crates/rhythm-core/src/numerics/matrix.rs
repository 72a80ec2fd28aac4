//! The product of a fixed matrix with a batch: the inner loop of most methods.

use super::lanes::*;

/// Rows multiplied at once. Six sums of two vectors each fill AVX2's registers.
const TILE: usize = 6;

/// A matrix, stored in the order that [`Matrix::apply`] reads it.
#[derive(Clone, Debug)]
pub struct Matrix {
    rows: usize,
    columns: usize,
    tiles: Vec<[f64; TILE]>,
}

impl Matrix {
    /// The matrix whose entries are `entry(row, column)`.
    pub fn new(rows: usize, columns: usize, entry: impl Fn(usize, usize) -> f64) -> Self {
        let mut tiles = Vec::with_capacity(rows.div_ceil(TILE) * columns);
        for first in (0..rows).step_by(TILE) {
            tiles.extend((0..columns).map(|column| {
                std::array::from_fn(|i| {
                    if first + i < rows {
                        entry(first + i, column)
                    } else {
                        0.0
                    }
                })
            }));
        }
        Self {
            rows,
            columns,
            tiles,
        }
    }

    /// The matrix of `function` of each entry.
    #[must_use]
    pub fn map(&self, function: impl Fn(f64) -> f64) -> Self {
        Self {
            tiles: self
                .tiles
                .iter()
                .map(|entries| entries.map(&function))
                .collect(),
            ..*self
        }
    }

    /// One row's entries.
    #[inline(always)]
    pub fn row(&self, row: usize) -> impl Iterator<Item = f64> + '_ {
        let tile = &self.tiles[row / TILE * self.columns..][..self.columns];
        tile.iter().map(move |entries| entries[row % TILE])
    }

    /// Writes each row's dot product with `input` to `output`.
    #[simd]
    pub fn apply<S: Simd>(&self, simd: S, input: &[Lanes<S>], output: &mut [Lanes<S>]) {
        let tiles = self.tiles.chunks_exact(self.columns);
        for (tile, output) in tiles.zip(output[..self.rows].chunks_mut(TILE)) {
            let mut sums = [splat(simd, 0.0); TILE];
            for (entries, &value) in tile.iter().zip(input) {
                for row in 0..TILE {
                    sums[row] = value.mul_add(entries[row], sums[row]);
                }
            }
            for (row, sum) in sums.into_iter().enumerate() {
                if let Some(output) = output.get_mut(row) {
                    *output = sum;
                }
            }
        }
    }
}
