//! Imputation by k nearest neighbours (Troyanskaya et al. 2001).
//!
//! Every row with a gap is compared with every other row, so the time grows with the square of the
//! rows. The comparisons are matrix products, a tile at a time, so the memory does not.

use ndarray::{Array2, ArrayView2, Axis, linalg::general_mat_mul, s};
use rayon::prelude::*;
use rhythm_core::{Meter, Observer, Stage};

use crate::{
    Error,
    scale::{finite_mean, varies},
};

/// Rows to fill, and candidate neighbours, in one tile of distances.
const TILE: (usize, usize) = (256, 512);

pub(crate) fn check_neighbours(neighbours: usize) -> Result<usize, Error> {
    let valid = (1..=1000).contains(&neighbours);
    let name = "the number of neighbours";
    Error::check(name, neighbours as f64, valid, "between 1 and 1000").map(|_| neighbours)
}

/// Fills each gap with the mean of that column in the row's nearest `neighbours`.
///
/// The distance between two rows is their mean squared difference over the columns that both
/// have. If no neighbour has the column, its mean is used. Imputed values are never reused. An
/// empty row or column stays empty, and a constant row stays constant.
///
/// ```
/// let values = ndarray::array![[1.0, 2.0, f64::NAN], [1.1, 2.1, 3.0], [9.0, 7.0, 5.0]];
/// assert_eq!(rhythm_prep::impute(values.view(), 1)?[[0, 2]], 3.0);
/// # Ok::<(), rhythm_prep::Error>(())
/// ```
///
/// # Errors
/// Unless 1 ≤ `neighbours` ≤ 1000.
pub fn impute(values: ArrayView2<'_, f64>, neighbours: usize) -> Result<Array2<f64>, Error> {
    impute_observed(values, neighbours, None)
}

pub(crate) fn impute_observed(
    values: ArrayView2<'_, f64>,
    neighbours: usize,
    observer: Option<&dyn Observer>,
) -> Result<Array2<f64>, Error> {
    check_neighbours(neighbours)?;
    let mut filled = values.to_owned();
    let mut wanting: Vec<usize> = (0..values.nrows()).collect();
    wanting.retain(|&row| {
        values.row(row).iter().any(|value| value.is_nan()) && varies(values.row(row))
    });
    if wanting.is_empty() {
        return Ok(filled);
    }

    let search = Search::new(values, neighbours);
    let meter = Meter::new(observer, Stage::Imputing, wanting.len());
    let nearest: Vec<Vec<Nearest>> = wanting
        .par_chunks(TILE.0)
        .map(|rows| meter.advance(rows.len()).map(|()| search.nearest(rows)))
        .collect::<Result<_, _>>()?;
    let column_means = values.map_axis(Axis(0), |column| finite_mean(column.iter().copied()));
    for (&row, nearest) in wanting.iter().zip(nearest.into_iter().flatten()) {
        for (column, value) in filled.row_mut(row).indexed_iter_mut() {
            if value.is_nan() {
                let mean = finite_mean(nearest.iter().map(|&(_, other)| values[[other, column]]));
                *value = if mean.is_nan() {
                    column_means[column]
                } else {
                    mean
                };
            }
        }
    }
    Ok(filled)
}

/// Distances and rows, nearest first.
type Nearest = Vec<(f64, usize)>;

/// With gaps set to 0 and m marking the values present, Σ (x − y)² over shared columns is the
/// product of [x², −2x, m] with [m, y, y²], and their number is that of m with m.
struct Search {
    terms: Array2<f64>,
    present: Array2<f32>,
    neighbours: usize,
}

impl Search {
    fn new(values: ArrayView2<'_, f64>, neighbours: usize) -> Self {
        let (rows, columns) = values.dim();
        let term = |(row, at): (usize, usize)| match values[[row, at % columns]] {
            value if value.is_finite() => [1.0, value, value * value][at / columns],
            _ => 0.0,
        };
        Self {
            terms: Array2::from_shape_fn((rows, 3 * columns), term),
            present: values.mapv(|value| f32::from(value.is_finite())),
            neighbours,
        }
    }

    fn nearest(&self, rows: &[usize]) -> Vec<Nearest> {
        let (candidates, columns) = self.present.dim();
        let terms = Array2::from_shape_fn((rows.len(), 3 * columns), |(row, at)| {
            let part = at / columns;
            [1.0, -2.0, 1.0][part] * self.terms[[rows[row], (2 - part) * columns + at % columns]]
        });
        let present = self.present.select(Axis(0), rows);
        let mut squares = Array2::zeros((rows.len(), TILE.1));
        let mut shared = Array2::zeros((rows.len(), TILE.1));
        let mut nearest = vec![Nearest::new(); rows.len()];
        for start in (0..candidates).step_by(TILE.1) {
            let width = TILE.1.min(candidates - start);
            let (others, tile) = (s![start..start + width, ..], s![.., ..width]);
            let (mut squares, mut shared) = (squares.slice_mut(tile), shared.slice_mut(tile));
            let (other_terms, other_present) =
                (self.terms.slice(others), self.present.slice(others));
            general_mat_mul(1.0, &terms, &other_terms.t(), 0.0, &mut squares);
            general_mat_mul(1.0, &present, &other_present.t(), 0.0, &mut shared);
            for (line, nearest) in nearest.iter_mut().enumerate() {
                let (squares, shared) = (squares.row(line), shared.row(line));
                let mut bound = self.bound(nearest);
                for (other, (&squares, &shared)) in (start..).zip(squares.iter().zip(shared)) {
                    // With no shared column both sides are 0 or NaN, so the test fails.
                    if squares < bound * f64::from(shared) && other != rows[line] {
                        let distance = squares / f64::from(shared);
                        let place = nearest.partition_point(|near| near.0 <= distance);
                        nearest.insert(place, (distance, other));
                        nearest.truncate(self.neighbours);
                        bound = self.bound(nearest);
                    }
                }
            }
        }
        nearest
    }

    /// The distance that a new neighbour has to beat.
    fn bound(&self, nearest: &Nearest) -> f64 {
        let farthest = nearest.get(self.neighbours - 1);
        farthest.map_or(f64::INFINITY, |near| near.0)
    }
}

#[cfg(test)]
mod tests {
    use ndarray::array;
    use rand::{RngExt, SeedableRng};
    use rand_xoshiro::Xoshiro256PlusPlus;

    use super::*;

    #[test]
    fn agrees_with_comparing_every_pair() {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
        let values = Array2::from_shape_simple_fn((700, 9), || match rng.random_bool(0.2) {
            true => f64::NAN,
            false => rng.random_range(5.0..9.0),
        });
        let filled = impute(values.view(), 10).unwrap();
        for (row, own) in values.rows().into_iter().enumerate() {
            let distance = |other| finite_mean((&own - &values.row(other)).pow2());
            let mut others: Vec<(f64, usize)> = (0..700).map(|o| (distance(o), o)).collect();
            others.retain(|&(distance, other)| other != row && !distance.is_nan());
            others.sort_by(|a, b| a.0.total_cmp(&b.0));
            for column in 0..9 {
                let expected = match own[column] {
                    value if !value.is_nan() => value,
                    _ => finite_mean(others[..10].iter().map(|&(_, o)| values[[o, column]])),
                };
                assert!((filled[[row, column]] - expected).abs() < 1e-12);
            }
        }
    }

    #[test]
    fn falls_back_on_the_column_mean_and_invents_no_rows() {
        let gap = f64::NAN;
        let values = array![
            [1.0, 2.0, gap],
            [1.0, 2.1, gap],
            [9.0, 8.0, 4.0],
            [9.0, 7.0, 6.0],
            [gap, gap, gap],
            [0.0, 0.0, gap]
        ];
        let filled = impute(values.view(), 1).unwrap();
        assert_eq!(filled[[0, 2]], 5.0);
        assert!(filled[[4, 0]].is_nan() && filled[[5, 2]].is_nan());
        assert!(impute(values.view(), 0).is_err());
    }
}
