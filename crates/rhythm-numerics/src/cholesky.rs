//! Small normal equations, one system a lane.
//!
//! A symmetric matrix is its lower triangle, row by row. A term that the earlier ones explain is
//! dropped, and gets the coefficient 0.

use super::lanes::*;

/// A cosine or sine whose sum of squares is below this, per value, is not seen by the design.
pub const PIVOT_FLOOR: f64 = 1e-9;

/// The entries in the triangle of a matrix with `size` rows; also where row `size` starts.
#[inline(always)]
pub const fn triangle(size: usize) -> usize {
    size * (size + 1) / 2
}

/// Replaces `matrix` by its factor L, with the diagonal inverted. Pivots up to `floor` are dropped.
#[inline(always)]
pub fn factor<S: Simd>(size: usize, matrix: &mut [Lanes<S>], floor: Lanes<S>) {
    for row in 0..size {
        for column in 0..=row {
            let mut rest = matrix[triangle(row) + column];
            for k in 0..column {
                rest -= matrix[triangle(row) + k] * matrix[triangle(column) + k];
            }
            matrix[triangle(row) + column] = if column == row {
                guarded_inverse(rest, floor).sqrt()
            } else {
                rest * matrix[triangle(column) + column]
            };
        }
    }
}

/// Replaces `sums` by L⁻¹·`sums`, and returns its squared length: the sum of squares explained.
#[inline(always)]
pub fn explain<S: Simd>(factor: &[Lanes<S>], sums: &mut [Lanes<S>]) -> Lanes<S> {
    let mut explained = splat(sums[0].simd, 0.0);
    for row in 0..sums.len() {
        let mut rest = sums[row];
        for k in 0..row {
            rest -= factor[triangle(row) + k] * sums[k];
        }
        sums[row] = rest * factor[triangle(row) + row];
        explained = sums[row].mul_add(sums[row], explained);
    }
    explained
}

/// Replaces `sums` by the regression's coefficients, and returns the sum of squares explained.
#[inline(always)]
pub fn solve<S: Simd>(factor: &[Lanes<S>], sums: &mut [Lanes<S>]) -> Lanes<S> {
    let explained = explain(factor, sums);
    for row in (0..sums.len()).rev() {
        let mut rest = sums[row];
        for k in row + 1..sums.len() {
            rest -= factor[triangle(k) + row] * sums[k];
        }
        sums[row] = rest * factor[triangle(row) + row];
    }
    explained
}
