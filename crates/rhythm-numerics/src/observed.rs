//! One row at a time, without its gaps.

use ndarray::ArrayView1;

use rhythm_types::{Design, PeriodRange, Series, Status};

/// Values that differ by less than this share of their size differ only by rounding.
pub const ROUNDING: f64 = 16.0 * f64::EPSILON;

/// The fewest distinct times at which a row must have values.
pub const FEWEST_TIMES: usize = 3;

/// Rows with similar numbers of values share a class: each is a third smaller than the last.
pub fn gap_class(values: usize, samples: usize) -> u32 {
    ((samples as f64 / values as f64).ln() / 1.5_f64.ln() + 0.2) as u32
}

/// Whether a row can be tested, from its extremes and whether it has enough values.
#[inline]
pub fn status(enough: bool, low: f64, high: f64) -> Status {
    if !enough {
        Status::TooFewValues
    } else if low.is_infinite() || high.is_infinite() {
        Status::NotFinite
    } else if high - low <= (ROUNDING * high.abs().max(low.abs())).max(f64::MIN_POSITIVE) {
        Status::Constant
    } else {
        Status::Ok
    }
}

/// A power of two near `size`. Dividing by it is exact, and keeps squares from overflowing.
#[inline]
pub fn power_of_two(size: f64) -> f64 {
    f64::from_bits(size.to_bits() & f64::INFINITY.to_bits())
        .clamp(f64::MIN_POSITIVE, 1.0 / f64::MIN_POSITIVE)
}

/// Reusable room for the observed part of a row, in time order.
#[derive(Debug, Default)]
pub struct Observed {
    /// The column of each value.
    pub columns: Vec<usize>,
    /// The time of each value.
    pub times: Vec<f64>,
    /// The values, rescaled only if their squares could overflow or underflow.
    pub values: Vec<f64>,
    /// What they were divided by.
    pub scale: f64,
}

impl Observed {
    /// Takes in `row`, and says whether it can be tested.
    pub fn load(&mut self, design: &Design, row: ArrayView1<'_, f64>) -> Status {
        self.columns.clear();
        self.columns.extend(
            design
                .order()
                .iter()
                .filter(|&&column| !row[column].is_nan()),
        );
        self.values.clear();
        self.values
            .extend(self.columns.iter().map(|&column| row[column]));
        self.times.clear();
        self.times
            .extend(self.columns.iter().map(|&column| design.times()[column]));

        let (mut low, mut high) = (f64::INFINITY, f64::NEG_INFINITY);
        for &value in &self.values {
            low = if value < low { value } else { low };
            high = if value > high { value } else { high };
        }
        let size = high.abs().max(low.abs());
        self.scale = 1.0;
        if !(1e-60..1e60).contains(&size) {
            self.scale = power_of_two(size);
            self.values
                .iter_mut()
                .for_each(|value| *value /= self.scale);
        }
        let enough = self
            .times
            .chunk_by(|a, b| a == b)
            .nth(FEWEST_TIMES - 1)
            .is_some();
        status(enough, low, high)
    }

    /// The row as detectors and backgrounds see it.
    pub fn series(&self, periods: PeriodRange) -> Series<'_> {
        Series::new(&self.times, &self.values, periods).expect("each value has its time")
    }
}
