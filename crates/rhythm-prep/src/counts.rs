//! From read counts to a log scale on which depth leaves no trace.
//!
//! Dividing by a size factor evens out a gene's mean, but not the shape of its distribution. With
//! few reads, shallow libraries have more zeros and lower logarithms, and equal counts are ranked
//! by depth, so a depth that follows the clock shows up as a rhythm. Such rows are therefore
//! redrawn as if all libraries had the median depth. A deeper library keeps each read with the
//! same probability, which is exact for any Poisson mixture. A shallower one gets the reads that
//! further sequencing would bring under the row's own negative binomial.

use ndarray::{Array2, ArrayView1, ArrayView2, ArrayViewMut1};
use rand::{Rng, RngExt, SeedableRng};
use rand_distr::{Binomial, Gamma, Poisson};
use rand_xoshiro::{SplitMix64, Xoshiro256PlusPlus};
use rayon::prelude::*;

use crate::{
    Error,
    size_factors::{ENOUGH_READS, level, positive_median, shallowest, usable},
};

/// Whether `value` can be a number of reads: not negative, and small enough to be exact.
pub(crate) fn is_count(value: f64) -> bool {
    (0.0..=9e15).contains(&value)
}

/// log2(count / size factor + 1), with low counts first brought to a common depth.
///
/// A row that expects fewer than 30 reads in the shallowest library is resampled to the median
/// depth. The draws are seeded by the counts themselves, so a table always gives the same result,
/// whatever the order of its rows and columns. A constant row stays constant. Negative values, and
/// columns whose factor is not positive, become gaps.
///
/// ```
/// let counts = ndarray::array![[127.5, 2046.0], [0.0, 0.0]];
/// let logs = rhythm_prep::log_counts(counts.view(), &[0.5, 2.0])?;
/// assert_eq!(logs, ndarray::array![[8.0, 10.0], [0.0, 0.0]]);
/// # Ok::<(), rhythm_prep::Error>(())
/// ```
///
/// # Errors
/// Unless there is one size factor a column.
pub fn log_counts(counts: ArrayView2<'_, f64>, size_factors: &[f64]) -> Result<Array2<f64>, Error> {
    let columns = counts.ncols();
    Error::check_length("size factors", columns, size_factors.len())?;
    let known = |&factor: &f64| if factor > 0.0 { factor } else { f64::NAN };
    let factors: Vec<f64> = size_factors.iter().map(known).collect();
    let libraries = Libraries {
        common: positive_median(factors.clone()),
        low_level: ENOUGH_READS / shallowest(&factors),
        keys: column_keys(counts),
        factors,
    };
    let mut logs = Array2::zeros(counts.dim());
    let rows: Vec<_> = counts.rows().into_iter().zip(logs.rows_mut()).collect();
    rows.into_par_iter()
        .for_each(|(counts, logs)| libraries.convert(counts, logs));
    Ok(logs)
}

struct Libraries {
    factors: Vec<f64>,
    keys: Vec<u64>,
    common: f64,
    low_level: f64,
}

impl Libraries {
    fn convert(&self, row: ArrayView1<'_, f64>, mut logs: ArrayViewMut1<'_, f64>) {
        let mut counts = usable(row, &self.factors).map(|(count, _)| count);
        let first = counts.next();
        let constant = counts.all(|count| Some(count) == first);
        let level = level(row, &self.factors);
        let low = (level < self.low_level)
            .then(|| (self.dispersion(row, level), fingerprint(row, &self.keys)));
        for (column, log) in logs.iter_mut().enumerate() {
            let (count, factor) = (row[column], self.factors[column]);
            let normalised = match low {
                _ if count < 0.0 || factor.is_nan() => f64::NAN,
                _ if constant || !is_count(count) => count,
                None => count / factor,
                Some((dispersion, key)) => {
                    let mut rng = Xoshiro256PlusPlus::seed_from_u64(key ^ self.keys[column]);
                    self.redraw(count, factor, level, dispersion, &mut rng) / self.common
                }
            };
            *log = (normalised + 1.0).log2();
        }
    }

    /// The negative binomial's dispersion, by moments. A rhythm counts as dispersion, so the reads
    /// added to a rhythmic row follow it.
    fn dispersion(&self, row: ArrayView1<'_, f64>, level: f64) -> f64 {
        let (mut squares, mut depth, mut depth_squares) = (0.0, 0.0, 0.0);
        let mut samples = 0.0;
        for (count, factor) in usable(row, &self.factors) {
            squares += (count - level * factor).powi(2) / factor;
            depth += factor;
            depth_squares += factor * factor;
            samples += 1.0;
        }
        let excess = squares - (samples - 1.0) * level;
        (excess / (level * level * (depth - depth_squares / depth))).max(1e-6)
    }

    /// The count that a library of the common depth would have given.
    fn redraw(
        &self,
        count: f64,
        factor: f64,
        level: f64,
        dispersion: f64,
        rng: &mut impl Rng,
    ) -> f64 {
        // Estimated counts have fractions; random rounding keeps their mean.
        let count = count.floor() + f64::from(rng.random::<f64>() < count.fract());
        if factor >= self.common {
            let kept = Binomial::new(count as u64, self.common / factor);
            return kept.map_or(count, |kept| rng.sample(kept) as f64);
        }
        let shape = dispersion.recip();
        let rate = Gamma::new(shape + count, (shape / level + factor).recip());
        let rate = rate.map_or(level, |rate| rng.sample(rate));
        let further = Poisson::new(rate * (self.common - factor));
        count + further.map_or(0.0, |further| rng.sample(further))
    }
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

#[cfg(test)]
mod tests {
    use ndarray::{Axis, s};

    use super::*;
    use crate::{scale::finite_mean, size_factors};

    const DEPTHS: [f64; 8] = [0.4, 0.5, 0.8, 1.0, 1.0, 1.25, 2.0, 2.5];

    fn counts(rows: usize, mean: f64) -> Array2<f64> {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
        Array2::from_shape_fn((rows, 24), |(_, column)| {
            let rate: f64 = rng.sample(Gamma::new(10.0, mean / 10.0).unwrap());
            rng.sample(Poisson::new(rate * DEPTHS[column % 8]).unwrap())
        })
    }

    #[test]
    fn depth_is_found_and_leaves_no_trace_at_any_level() {
        for mean in [0.2, 1.0, 5.0, 40.0, 200.0] {
            let mut counts = counts(20_000, mean);
            counts
                .iter_mut()
                .step_by(7)
                .for_each(|count| *count = f64::NAN);
            let factors = size_factors(counts.view());
            let error = |start: usize| {
                finite_mean(
                    factors[start..]
                        .iter()
                        .step_by(8)
                        .map(|f| f / DEPTHS[start]),
                )
            };
            assert!(
                (error(0) / error(7) - 1.0).abs() < 0.04,
                "{mean}: {factors:?}"
            );

            let logs = log_counts(counts.view(), &factors).unwrap();
            let at = |start: usize| finite_mean(logs.slice(s![.., start..;8]).iter().copied());
            let sd = finite_mean((&logs - at(3)).pow2()).sqrt();
            assert!(
                (at(0) - at(7)).abs() < 0.06 * sd,
                "{mean}: {} {}",
                at(0),
                at(7)
            );
        }
    }

    #[test]
    fn the_order_of_rows_and_columns_does_not_matter() {
        let convert = |counts: ArrayView2<'_, f64>| log_counts(counts, &size_factors(counts));
        let counts = counts(2000, 2.0);
        let reversed = convert(counts.slice(s![..;-1, ..;-1])).unwrap();
        let difference = convert(counts.view()).unwrap() - reversed.slice(s![..;-1, ..;-1]);
        assert!(difference.iter().all(|difference| difference.abs() < 1e-9));
    }

    #[test]
    fn odd_rows_and_libraries_do_no_harm() {
        let mut counts = counts(2000, 50.0);
        counts.row_mut(0).fill(0.0);
        counts.row_mut(1).fill(700.0);
        counts[[2, 0]] = 1e14;
        counts[[3, 0]] = f64::INFINITY;
        counts.column_mut(5).fill(0.0);
        let factors = size_factors(counts.view());
        assert!(factors[5].is_nan() && (factors[3] / factors[0] - 2.5).abs() < 0.1);
        let mut logs = log_counts(counts.view(), &factors).unwrap();
        assert!(logs.column(5).iter().all(|log| log.is_nan()));
        logs.remove_index(Axis(1), 5);
        assert!(logs.row(0).iter().all(|&log| log == 0.0));
        assert!(logs.row(1).iter().all(|&log| log == 701_f64.log2()));
        assert_eq!(logs.iter().filter(|log| !log.is_finite()).count(), 1);
    }
}
