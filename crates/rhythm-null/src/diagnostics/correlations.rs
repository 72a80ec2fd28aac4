use rhythm_core::ndarray::{Array2, ArrayView2, Axis, linalg::general_mat_mul};

use super::{BLOCK_ROWS, filled_and_present, mean_and_sd};

/// Pearson's correlation between every two columns of a table, over the rows that have both.
#[derive(Clone, Debug, PartialEq)]
pub struct Correlations {
    matrix: Array2<f64>,
}

impl Correlations {
    /// Correlates the columns as they are. A pair with no variation gets NaN.
    pub fn new(table: ArrayView2<'_, f64>) -> Self {
        let zeros = || Array2::zeros((table.ncols(), table.ncols()));
        let (mut counts, mut sums, mut squares, mut products) =
            (zeros(), zeros(), zeros(), zeros());
        for block in table.axis_chunks_iter(Axis(0), BLOCK_ROWS) {
            let (values, present) = filled_and_present(block);
            general_mat_mul(1.0, &present.t(), &present, 1.0, &mut counts);
            general_mat_mul(1.0, &values.t(), &present, 1.0, &mut sums);
            general_mat_mul(1.0, &values.pow2().t(), &present, 1.0, &mut squares);
            general_mat_mul(1.0, &values.t(), &values, 1.0, &mut products);
        }
        let scatter = |a, b| -> f64 { squares[[a, b]] - sums[[a, b]].powi(2) / counts[[a, b]] };
        for ((a, b), product) in products.indexed_iter_mut() {
            let cross = *product - sums[[a, b]] * sums[[b, a]] / counts[[a, b]];
            *product = (cross / (scatter(a, b) * scatter(b, a)).sqrt()).clamp(-1.0, 1.0);
        }
        Self { matrix: products }
    }

    /// The correlation of each column with each.
    pub fn matrix(&self) -> ArrayView2<'_, f64> {
        self.matrix.view()
    }

    /// The mean and standard deviation of the correlations between columns `lag` apart.
    pub fn at_lag(&self, lag: usize) -> (f64, f64) {
        let pairs = (lag..self.matrix.ncols()).map(|later| self.matrix[[later - lag, later]]);
        mean_and_sd(&pairs.collect::<Vec<_>>())
    }
}

#[cfg(test)]
mod tests {
    use rhythm_core::ndarray::Array1;

    use super::*;

    #[test]
    fn agrees_with_correlating_each_pair_apart() {
        let value = |(row, at): (usize, usize)| match (row * 7 + at * 3) % 11 {
            0 => f64::NAN,
            _ => ((row * row) as f64 + at as f64).sin() + at as f64,
        };
        let table = Array2::from_shape_fn((1500, 4), value);
        for ((a, b), found) in Correlations::new(table.view()).matrix().indexed_iter() {
            let shared = table
                .rows()
                .into_iter()
                .filter(|row| !(row[a] + row[b]).is_nan());
            let (x, y): (Vec<f64>, Vec<f64>) = shared.map(|row| (row[a], row[b])).unzip();
            let [x, y] = [x, y]
                .map(Array1::from)
                .map(|v| (&v - v.mean().unwrap()) / v.std(0.0));
            assert!((found - x.dot(&y) / x.len() as f64).abs() < 1e-10);
        }
    }
}
