use ndarray::{Array2, ArrayView2};

use crate::scale::varies;

/// Gives every column the same distribution: the mean of all columns' sorted values (Bolstad et
/// al. 2003).
///
/// Tied values take the value at their average rank. A column with gaps is matched by quantile.
/// Rows that are constant or hold an infinity take no part and stay as they are.
///
/// ```
/// let values = ndarray::array![[1.0, 30.0], [3.0, 10.0]];
/// let normalised = rhythm_prep::quantile_normalise(values.view());
/// assert_eq!(normalised, ndarray::array![[5.5, 16.5], [16.5, 5.5]]);
/// ```
pub fn quantile_normalise(values: ArrayView2<'_, f64>) -> Array2<f64> {
    let rows: Vec<usize> = (0..values.nrows())
        .filter(|&row| varies(values.row(row)))
        .collect();
    let sorted_rows = |column: usize| {
        let mut order = rows.clone();
        order.retain(|&row| !values[[row, column]].is_nan());
        order.sort_by(|&a, &b| values[[a, column]].total_cmp(&values[[b, column]]));
        (!order.is_empty()).then_some((column, order))
    };
    let columns: Vec<(usize, Vec<usize>)> = (0..values.ncols()).filter_map(sorted_rows).collect();

    let mut target = vec![0.0; rows.len()];
    for (column, order) in &columns {
        let sorted: Vec<f64> = order.iter().map(|&row| values[[row, *column]]).collect();
        for (rank, mean) in target.iter_mut().enumerate() {
            *mean += at_rank(&sorted, rank as f64, rows.len()) / columns.len() as f64;
        }
    }

    let mut normalised = values.to_owned();
    for (column, order) in &columns {
        let mut below = 0;
        for tied in order.chunk_by(|&a, &b| values[[a, *column]] == values[[b, *column]]) {
            let rank = below as f64 + (tied.len() - 1) as f64 / 2.0;
            let value = at_rank(&target, rank, order.len());
            for &row in tied {
                normalised[[row, *column]] = value;
            }
            below += tied.len();
        }
    }
    normalised
}

/// The value of `sorted` at the quantile that `rank` has among `ranks`, counted from 0.
fn at_rank(sorted: &[f64], rank: f64, ranks: usize) -> f64 {
    let last = (sorted.len() - 1) as f64;
    let position = match ranks {
        1 => last / 2.0,
        _ => rank * last / (ranks - 1) as f64,
    };
    let (low, high) = (sorted[position as usize], sorted[position.ceil() as usize]);
    low + position.fract() * (high - low)
}

#[cfg(test)]
mod tests {
    use ndarray::array;

    use super::*;

    #[test]
    fn ties_gaps_and_constant_rows() {
        let values = array![
            [1.0, 2.0, 0.0],
            [1.0, 4.0, f64::NAN],
            [7.0, 9.0, 8.0],
            [5.0, 5.0, 5.0]
        ];
        // The columns' quantiles are 1 1 7, 2 4 9 and 0 4 8, whose means are 1 3 8.
        let expected = array![
            [2.0, 1.0, 1.0],
            [2.0, 3.0, f64::NAN],
            [8.0, 8.0, 8.0],
            [5.0, 5.0, 5.0]
        ];
        for (found, expected) in quantile_normalise(values.view()).iter().zip(expected) {
            assert!((found - expected).abs() < 1e-12 || (found.is_nan() && expected.is_nan()));
        }
    }
}
