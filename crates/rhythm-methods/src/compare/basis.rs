//! A QR factorisation that grows a column at a time (modified Gram-Schmidt), in reusable room.

use rhythm_core::ndarray::aview1;

/// A column is dropped when the earlier ones leave less than this share of its sum of squares.
const DEPENDENT: f64 = 1e-10;

pub(super) fn dot(a: &[f64], b: &[f64]) -> f64 {
    aview1(a).dot(&aview1(b))
}

/// Orthonormal vectors, and how the columns given are made of them. A dropped column keeps its
/// place, as a vector of zeros.
#[derive(Debug, Default)]
pub(super) struct Basis {
    length: usize,
    vectors: Vec<f64>,
    /// The upper triangle R, column by column.
    triangle: Vec<f64>,
}

fn start(column: usize) -> usize {
    column * (column + 1) / 2
}

/// Takes from `values` their part along each of `vectors`, and reports its size.
fn reduce(vectors: &[f64], values: &mut [f64], mut report: impl FnMut(f64)) {
    for vector in vectors.chunks_exact(values.len().max(1)) {
        let along = dot(vector, values);
        for (value, unit) in values.iter_mut().zip(vector) {
            *value -= along * unit;
        }
        report(along);
    }
}

impl Basis {
    /// Starts again, for columns of `length` values.
    pub(super) fn clear(&mut self, length: usize) {
        self.length = length.max(1);
        self.truncate(0);
    }

    /// Keeps the first `columns`.
    pub(super) fn truncate(&mut self, columns: usize) {
        self.vectors.truncate(columns * self.length);
        self.triangle.truncate(start(columns));
    }

    pub(super) fn columns(&self) -> usize {
        self.vectors.len() / self.length
    }

    pub(super) fn vectors(&self) -> std::slice::ChunksExact<'_, f64> {
        self.vectors.chunks_exact(self.length)
    }

    /// The length of what the earlier columns leave of this one; 0 if it was dropped.
    pub(super) fn pivot(&self, column: usize) -> f64 {
        self.triangle[start(column) + column]
    }

    /// Adds a column, and says whether it brings anything new. Columns of size near 1 that are only
    /// rounding error, such as a sine at its zeros, do not.
    pub(super) fn push(&mut self, column: impl IntoIterator<Item = f64>) -> bool {
        let earlier = self.vectors.len();
        self.vectors.extend(column);
        let (earlier, new) = self.vectors.split_at_mut(earlier);
        let floor = (DEPENDENT * dot(new, new)).max(1e-18);
        reduce(earlier, new, |along| self.triangle.push(along));
        let squares = dot(new, new);
        let is_new = squares > floor;
        let pivot = if is_new { squares.sqrt() } else { 0.0 };
        let scale = if is_new { pivot.recip() } else { 0.0 };
        new.iter_mut().for_each(|value| *value *= scale);
        self.triangle.push(pivot);
        is_new
    }

    /// Leaves the residuals in `values`, and their parts along each vector in `parts`.
    pub(super) fn project(&self, values: &mut [f64], parts: &mut Vec<f64>) {
        parts.clear();
        reduce(&self.vectors, values, |along| parts.push(along));
    }

    /// Turns the parts along the last vectors into the coefficients of the last columns.
    pub(super) fn solve(&self, parts: &mut [f64]) {
        let first = self.columns() - parts.len();
        for index in (0..parts.len()).rev() {
            let (column, pivot) = (first + index, self.pivot(first + index));
            let coefficient = if pivot > 0.0 {
                parts[index] / pivot
            } else {
                0.0
            };
            parts[index] = coefficient;
            for (part, entry) in parts[..index]
                .iter_mut()
                .zip(&self.triangle[start(column) + first..])
            {
                *part -= coefficient * entry;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn recovers_coefficients_past_a_dependent_column() {
        let columns = [
            [1.0, 1.0, 1.0, 1.0],
            [2.0, 2.0, 2.0, 2.0],
            [0.0, 1.0, 2.0, 3.0],
        ];
        let mut basis = Basis::default();
        basis.clear(4);
        assert_eq!(
            columns.map(|column| basis.push(column)),
            [true, false, true]
        );

        // 3 + 2x, plus residuals that neither column explains.
        let (mut values, mut parts) = ([4.0, 4.0, 6.0, 10.0], Vec::new());
        basis.project(&mut values, &mut parts);
        basis.solve(&mut parts);
        let expected = [3.0, 0.0, 2.0, 1.0, -1.0, -1.0, 1.0];
        let found = parts.iter().chain(&values);
        assert!(found.zip(expected).all(|(a, b)| (a - b).abs() < 1e-12));
    }
}
