//! From read counts to a log scale on which depth leaves no trace.
//!
//! Dividing by a size factor evens out a gene's mean, but not the shape of its distribution. With
//! few reads, shallow libraries have more zeros and lower logarithms, and equal counts are ranked
//! by depth, so a depth that follows the clock shows up as a rhythm. Such rows are therefore
//! redrawn as if all libraries had one depth, that of the shallow ones. A deeper library keeps each
//! read with the same probability, which is exact whatever else differs between the samples. The
//! few that are shallower still get the reads that further sequencing would bring under the row's
//! own negative binomial, so that one poor library does not cost all the others their reads.

use ndarray::{Array2, ArrayView1, ArrayView2, ArrayViewMut1};
use rand::{Rng, RngExt, SeedableRng};
use rand_distr::{Binomial, Gamma, Poisson};
use rand_xoshiro::Xoshiro256PlusPlus;
use rayon::prelude::*;

use crate::{
    Error,
    fingerprint::{column_keys, fingerprint, is_count},
    size_factors::{level, positive_median, shallowest, usable},
};

/// The count, in the shallowest library, from which depth no longer shows in a logarithm.
const ENOUGH_READS: f64 = 6.0;

/// Reads added to a count before scaling, and taken off after. Counting noise lowers a shallow
/// library's mean logarithm by about half a read, and its rank by less; this lies between.
const LIFT: f64 = 0.25;

/// log2(normalised count + 1), with low counts first brought to a common depth.
///
/// A positive count is normalised as (count + ¼) / size factor − ¼, which offsets the logarithm's
/// bias against shallow libraries.
///
/// A row is low if a quarter of its normalised counts would be under 6 reads in the shallowest
/// library. It is resampled to a depth that nine tenths of the libraries reach. The draws are
/// seeded by the counts themselves, so a table always gives the same result, whatever the order of
/// its rows and columns. A constant row stays constant. Negative values, and columns whose factor
/// is not positive, become gaps.
///
/// ```
/// let counts = ndarray::array![[127.375, 2046.25], [0.0, 0.0]];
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
        common: common_depth(&factors),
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

/// The depth that all but one, or all but a tenth, of the libraries reach; at least a quarter of the
/// median.
fn common_depth(factors: &[f64]) -> f64 {
    let mut known: Vec<f64> = factors.iter().copied().filter(|&f| f > 0.0).collect();
    known.sort_unstable_by(f64::total_cmp);
    let reached = known.get((known.len() / 10).max(1)).copied();
    reached.unwrap_or(0.0).max(positive_median(known) / 4.0)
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
        let low = self
            .is_low(row)
            .then(|| (self.dispersion(row, level), fingerprint(row, &self.keys)));
        for (column, log) in logs.iter_mut().enumerate() {
            let (count, factor) = (row[column], self.factors[column]);
            let normalised = match low {
                _ if count < 0.0 || factor.is_nan() => f64::NAN,
                _ if constant || !is_count(count) => count,
                None if count == 0.0 => 0.0,
                None => (count + LIFT) / factor - LIFT,
                Some((dispersion, key)) => {
                    let mut rng = Xoshiro256PlusPlus::seed_from_u64(key ^ self.keys[column]);
                    self.redraw(count, factor, level, dispersion, &mut rng) / self.common
                }
            };
            *log = (normalised + 1.0).log2();
        }
    }

    /// The mean would not do: a gene may be high in one group of samples and low in another.
    fn is_low(&self, row: ArrayView1<'_, f64>) -> bool {
        let counts = || usable(row, &self.factors);
        let low = counts().filter(|&(count, factor)| count < self.low_level * factor);
        4 * low.count() >= counts().count()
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
    fn a_difference_between_groups_does_not_bring_depth_back() {
        let counts = ndarray::concatenate![Axis(1), counts(5000, 0.5), counts(5000, 500.0)];
        let logs = log_counts(counts.view(), &DEPTHS.repeat(6)).unwrap();
        let at = |start: usize| logs.slice(s![.., start..24;8]).mean().unwrap();
        assert!((at(0) - at(7)).abs() < 0.03, "{} {}", at(0), at(7));
    }

    #[test]
    fn one_shallow_library_is_filled_up_to_the_others() {
        let counts = counts(20_000, 5.0).select(Axis(1), &[0, 7, 15, 23]);
        let logs = log_counts(counts.view(), &[0.4, 2.5, 2.5, 2.5]).unwrap();
        assert_eq!(logs[[0, 1]], (counts[[0, 1]] / 2.5 + 1.0).log2());
        let means = logs.mean_axis(Axis(0)).unwrap();
        assert!((means[0] - means[1]).abs() < 0.03, "{means}");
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
