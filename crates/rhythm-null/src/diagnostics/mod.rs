//! Does a background look like the data? The checks of Futschik & Herzel (2008),
//! *Bioinformatics* 24:1063.
//!
//! Compute [`Diagnostics`] for the data and for an imitation by each background, and compare. Time
//! grows with the rows times the square of the distinct times.

mod correlations;
mod spectrum;

use std::f64::consts::TAU;

pub use correlations::Correlations;
use rhythm_core::ndarray::{Array2, ArrayView1, ArrayView2, Axis};
use rhythm_core::{Background, Design, Error, Setup, Status, numerics::observed::Observed};

/// How a table's rows are correlated in time. Replicates are averaged and each row is standardised
/// first; rows that cannot be tested are left out.
///
/// ```
/// use rhythm_core::{Design, PeriodRange, Setup, ndarray::Array2};
/// use rhythm_null::{Permutation, diagnostics::Diagnostics};
///
/// let setup = Setup::new(Design::even(24, 2.0)?, PeriodRange::CIRCADIAN);
/// let smooth = Array2::from_shape_fn((200, 24), |(row, at)| (row as f64 + at as f64 / 3.0).sin());
/// let data = Diagnostics::new(&setup, smooth.view())?;
/// let shuffled = Diagnostics::of_background(&Permutation, &setup, smooth.view(), 1)?;
/// assert!(data.correlations.at_lag(1).0 > 0.9 && shuffled.correlations.at_lag(1).0 < 0.0);
/// # Ok::<(), rhythm_core::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Diagnostics {
    /// `data`, or the background's name.
    pub source: String,
    /// The correlation, across rows, between every two distinct times.
    pub correlations: Correlations,
    /// Each row's Yule-Walker AR(1) coefficient.
    pub coefficients: Vec<f64>,
    /// Frequencies in cycles per unit of time, each with the rows' mean periodogram. White noise has
    /// a power of 1 throughout.
    pub spectrum: Vec<(f64, f64)>,
}

impl Diagnostics {
    /// The most distinct times that a design may have.
    pub const MAX_TIMES: usize = 3000;

    /// Examines a table.
    ///
    /// # Errors
    /// Unless `table` has one column a sample, and the design 3 to [`Self::MAX_TIMES`] times.
    pub fn new(setup: &Setup, table: ArrayView2<'_, f64>) -> Result<Self, Error> {
        let design = setup.design();
        Error::check_length(
            "columns, one for each time",
            design.samples(),
            table.ncols(),
        )?;
        Error::check_limit(
            "distinct times",
            design.distinct_times().len(),
            Self::MAX_TIMES,
        )?;
        setup.require_times("diagnosis", 3)?;
        let scores = standardised_means(setup, table)?;
        Ok(Self {
            source: "data".to_owned(),
            correlations: Correlations::new(scores.view()),
            coefficients: scores.rows().into_iter().map(coefficient).collect(),
            spectrum: spectrum::mean_power(design.distinct_times(), scores.view()),
        })
    }

    /// Examines one imitation of each row of a table.
    ///
    /// # Errors
    /// As for [`Diagnostics::new`] and [`Background::plan`].
    pub fn of_background(
        background: &dyn Background,
        setup: &Setup,
        table: ArrayView2<'_, f64>,
        seed: u64,
    ) -> Result<Self, Error> {
        let imitation = crate::draw(background, setup, table, seed)?;
        Ok(Self {
            source: background.name().to_owned(),
            ..Self::new(setup, imitation.view())?
        })
    }

    /// The mean and standard deviation of the coefficients.
    pub fn coefficient_summary(&self) -> (f64, f64) {
        mean_and_sd(&self.coefficients)
    }

    /// The mean power at the frequency nearest to that of `period`.
    pub fn power_at(&self, period: f64) -> f64 {
        let distance = |point: &(f64, f64)| (point.0 - period.recip()).abs();
        let nearest = self
            .spectrum
            .iter()
            .min_by(|a, b| distance(a).total_cmp(&distance(b)));
        nearest.map_or(f64::NAN, |point| point.1)
    }
}

/// The power of AR(1) noise at `period`, relative to white noise of the same variance.
pub fn ar1_power(coefficient: f64, step: f64, period: f64) -> f64 {
    let square = coefficient * coefficient;
    (1.0 - square)
        / (1.0 + square - 2.0 * coefficient * largest_inflating_coefficient(step, period))
}

/// AR(1) noise has more power at `period` than white noise if its coefficient lies between 0 and
/// this.
///
/// ```
/// use rhythm_null::diagnostics::{ar1_power, largest_inflating_coefficient};
///
/// let limit = largest_inflating_coefficient(10.0, 85.0);
/// assert!(ar1_power(limit - 0.01, 10.0, 85.0) > 1.0 && ar1_power(limit + 0.01, 10.0, 85.0) < 1.0);
/// ```
pub fn largest_inflating_coefficient(step: f64, period: f64) -> f64 {
    (TAU * step / period).cos()
}

fn mean_and_sd(values: &[f64]) -> (f64, f64) {
    let known = known(values);
    let known = ArrayView1::from(&known);
    let sd = if known.len() > 1 {
        known.std(1.0)
    } else {
        f64::NAN
    };
    (known.mean().unwrap_or(f64::NAN), sd)
}

/// A row's coefficient as the AR(1) background fits it, with its gaps closed up.
fn coefficient(scores: ArrayView1<'_, f64>) -> f64 {
    crate::Ar1::fit(&known(scores)).coefficient
}

fn known<'a>(values: impl IntoIterator<Item = &'a f64>) -> Vec<f64> {
    values
        .into_iter()
        .copied()
        .filter(|value| !value.is_nan())
        .collect()
}

/// One column for each distinct time, and one row for each row that varies between times.
fn standardised_means(setup: &Setup, table: ArrayView2<'_, f64>) -> Result<Array2<f64>, Error> {
    let design = setup.design();
    let by_time = Design::new(design.distinct_times())?;
    let mut scores = Array2::from_elem((table.nrows(), by_time.samples()), f64::NAN);
    let (mut observed, mut kept) = (Observed::default(), 0);
    for row in table.rows() {
        let mut means = scores.row_mut(kept);
        for (mean, places) in means.iter_mut().zip(design.replicates()) {
            let values = design.order()[places.clone()]
                .iter()
                .map(|&column| row[column]);
            let known = values.filter(|value| !value.is_nan());
            *mean = known.clone().sum::<f64>() / known.count() as f64;
        }
        if observed.load(&by_time, means.view()) == Status::Ok {
            let series = observed.series(setup.periods());
            let (mean, sd) = (series.mean(), series.sd());
            for (&column, value) in observed.columns.iter().zip(series.values()) {
                means[column] = (value - mean) / sd;
            }
            kept += 1;
        }
    }
    scores.slice_axis_inplace(Axis(0), (..kept).into());
    Ok(scores)
}

/// Rows in each of the matrix products that the diagnostics add up.
const BLOCK_ROWS: usize = 1024;

/// A block's values with 0 for a gap, and 1 where there is a value.
fn filled_and_present(block: ArrayView2<'_, f64>) -> (Array2<f64>, Array2<f64>) {
    let filled = block.mapv(|value| if value.is_finite() { value } else { 0.0 });
    (filled, block.mapv(|value| f64::from(value.is_finite())))
}

#[cfg(test)]
mod tests {
    use rhythm_core::PeriodRange;
    use rhythm_core::ndarray::array;

    use super::*;

    #[test]
    fn replicates_are_averaged_in_time_order_and_dull_rows_left_out() {
        let design = Design::new([8.0, 0.0, 0.0, 4.0, 12.0]).unwrap();
        let table = array![
            [3.0, 0.0, 2.0, 2.0, 4.0],
            [7.0, 7.0, 7.0, 7.0, 7.0],
            [1.0, f64::NAN, 1.0, -1.0, -1.0]
        ];
        let found = Diagnostics::new(&Setup::new(design, PeriodRange::CIRCADIAN), table.view());
        let coefficients = found.unwrap().coefficients;
        assert_eq!(coefficients.len(), 2);
        assert!((coefficients[0] - 0.25).abs() < 1e-12 && (coefficients[1] + 0.75).abs() < 1e-12);
    }

    #[test]
    fn a_table_with_nothing_to_examine_gives_no_figures() {
        let setup = Setup::new(Design::even(4, 6.0).unwrap(), PeriodRange::CIRCADIAN);
        let found = Diagnostics::new(&setup, Array2::zeros((2, 4)).view()).unwrap();
        assert!(found.coefficient_summary().0.is_nan() && found.power_at(24.0).is_nan());
        assert!(found.correlations.at_lag(1).0.is_nan());
    }
}
