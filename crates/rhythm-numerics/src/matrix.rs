//! The product of a fixed matrix with a batch: the inner loop of most methods.

use super::lanes::*;

/// Rows multiplied at once. Six sums of two vectors each fill AVX2's registers.
pub(super) const TILE: usize = 6;

/// A matrix, stored in the order that [`Matrix::apply`] reads it.
///
/// ```
/// use rhythm_numerics::{lanes::*, matrix::Matrix};
///
/// let sum_and_difference = Matrix::new(2, 2, |row, column| [[1.0, 1.0], [1.0, -1.0]][row][column]);
/// dispatch!(level(), simd => {
///     let mut products = zeros(simd, 2);
///     sum_and_difference.apply(simd, &[splat(simd, 5.0), splat(simd, 2.0)], &mut products);
///     assert_eq!([products[0][0], products[1][0]], [7.0, 3.0]);
/// });
/// ```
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

    /// One row's entries.
    #[inline(always)]
    pub fn row(&self, row: usize) -> impl Iterator<Item = f64> + '_ {
        let tile = &self.tiles[row / TILE * self.columns..][..self.columns];
        tile.iter().map(move |entries| entries[row % TILE])
    }

    /// Writes each row's dot product with `input` to `output`.
    #[simd]
    pub fn apply<S: Simd>(&self, simd: S, input: &[Lanes<S>], output: &mut [Lanes<S>]) {
        let (mut tiles, mut output) = (&self.tiles[..], &mut output[..self.rows]);
        while !output.is_empty() {
            // Where one register holds all lanes, one tile has too few sums to keep the core busy.
            let done = if S::f64s::LEN == LANES && output.len() > TILE {
                multiply::<S, 2>(simd, tiles, &input[..self.columns], output)
            } else {
                multiply::<S, 1>(simd, tiles, &input[..self.columns], output)
            };
            let rows = output.len().min(done * TILE);
            (tiles, output) = (&tiles[done * self.columns..], &mut output[rows..]);
        }
    }
}

/// Fills the start of `output` from the first `COUNT` tiles, and returns `COUNT`.
#[inline(always)]
fn multiply<S: Simd, const COUNT: usize>(
    simd: S,
    tiles: &[[f64; TILE]],
    input: &[Lanes<S>],
    output: &mut [Lanes<S>],
) -> usize {
    let tiles: [_; COUNT] = std::array::from_fn(|tile| &tiles[tile * input.len()..][..input.len()]);
    let mut sums = [[splat(simd, 0.0); TILE]; COUNT];
    for (column, &value) in input.iter().enumerate() {
        for (sums, tile) in sums.iter_mut().zip(tiles) {
            for row in 0..TILE {
                sums[row] = value.mul_add(tile[column][row], sums[row]);
            }
        }
    }
    for row in 0..COUNT * TILE {
        if let Some(output) = output.get_mut(row) {
            *output = sums[row / TILE][row % TILE];
        }
    }
    COUNT
}
