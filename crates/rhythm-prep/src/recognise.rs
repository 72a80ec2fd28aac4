//! What kind of values a table holds.
//!
//! Logarithms are taken where the noise grows in proportion to the level. Whole numbers are read
//! counts where they look like a transcriptome's: many rows, some with few reads or with levels far
//! apart. The difference matters, because a rise that all rows share is depth in counts, and is
//! removed, but is the rhythm itself in a plate of wells.

use ndarray::{ArrayView2, Axis};
use statrs::statistics::{Data, OrderStatistics};

use crate::{Error, scale::finite_mean};

/// Rows enough to judge by. They are taken at even steps through the levels.
const SAMPLE_ROWS: usize = 2000;

/// Size factors need about this many rows.
const PANEL_ROWS: usize = 100;

/// From this many rows, even rows of one level are more likely to be genes than wells or animals,
/// unless each has more samples than a sequencing study would.
const GENOME_ROWS: usize = 500;
const RECORDING_SAMPLES: usize = 200;

/// No plate has more wells than this, so more rows are genes.
const LARGEST_PLATE: usize = 2000;

/// Estimated counts have fractions where reads are ambiguous. At least this share is still whole,
/// twice what values with one decimal reach by chance.
const WHOLE_SHARE: f64 = 0.2;

/// A table whose weakest rows have more than this has been filtered, or is no table of reads.
const FEW_READS: f64 = 100.0;

/// Genes' levels span at least this ratio, and the wells of a plate less.
const WIDE_LEVELS: f64 = 30.0;

/// No assay spans this ratio, so rows that do are in different units.
const WIDEST_ASSAY: f64 = 1e15;

/// Replicate libraries differ by more than this share, and readings of an instrument by less.
const INSTRUMENT_NOISE: f64 = 0.1;

/// Columns whose common levels differ by less than this share give the same results either way.
const SAME_DEPTH: f64 = 0.03;

/// Base-2 logarithms of anything that is measured stay below this.
const LARGEST_LOGARITHM: f64 = 32.0;

/// Neighbouring values of an expressed gene's logarithm differ by less than this share.
const LOGARITHM_NOISE: f64 = 0.25;

/// What a table's values are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    /// Their noise does not grow with their level.
    Additive,
    /// It grows in proportion.
    Multiplicative,
    /// Numbers of reads.
    Counts,
}

/// The kind of `values`.
///
/// # Errors
/// [`Error::TransformNeeded`] for whole numbers that may be either kind, if it matters.
pub(crate) fn kind(values: ArrayView2<'_, f64>) -> Result<Kind, Error> {
    let mean = |row: usize| finite_mean(values.row(row).iter().copied());
    let mut levels: Vec<(f64, usize)> = (0..values.nrows()).map(|row| (mean(row), row)).collect();
    levels.retain(|level| level.0.is_finite() && level.0 != 0.0);
    levels.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
    let sample: Vec<_> = levels
        .iter()
        .step_by(levels.len().div_ceil(SAMPLE_ROWS).max(1))
        .collect();
    let rows = values.select(Axis(0), &sample.iter().map(|own| own.1).collect::<Vec<_>>());
    let share = |is: fn(f64) -> bool| {
        finite_mean(
            rows.iter()
                .filter(|v| v.is_finite() && **v != 0.0)
                .map(|&v| f64::from(is(v))),
        )
    };
    // A stray negative value, as background subtraction leaves, becomes a gap.
    if sample.is_empty() || share(|value| value < 0.0) > 0.001 {
        return Ok(Kind::Additive);
    }
    let level = |quantile: f64| sample[(quantile * (sample.len() - 1) as f64) as usize].0;
    let one_unit = level(1.0) < WIDEST_ASSAY * level(0.1);
    let measured = match one_unit && is_multiplicative(rows.view(), level(0.999)) {
        true => Kind::Multiplicative,
        false => Kind::Additive,
    };
    if levels.len() < PANEL_ROWS
        || values.ncols() < 3
        || share(|value| value.fract() == 0.0) < WHOLE_SHARE
    {
        return Ok(measured);
    }
    let (low, wide) = (
        level(0.05) < FEW_READS,
        level(0.99) > WIDE_LEVELS * level(0.05),
    );
    if wide
        || levels.len() > LARGEST_PLATE
        || low && levels.len() >= GENOME_ROWS && values.ncols() <= RECORDING_SAMPLES
    {
        return Ok(Kind::Counts);
    }
    let ratios =
        &rows / &ndarray::Array2::from_shape_fn((sample.len(), 1), |(row, _)| sample[row].0);
    let depths = ratios.map_axis(Axis(0), |column| finite_mean(column.iter().copied()));
    // Second differences leave out what is smooth, such as a well's own amplitude and phase.
    let bends = (&ratios / &depths)
        .diff(2, Axis(1))
        .abs()
        .into_iter()
        .filter(|bend| bend.is_finite());
    let noise = Data::new(bends.collect::<Vec<_>>()).median() / (0.6745 * 6_f64.sqrt());
    let by_chance = 2.0 * noise / (sample.len() as f64).sqrt();
    let swing = finite_mean(depths.iter().map(|depth| (depth - 1.0).powi(2))).sqrt();
    let matters = swing > SAME_DEPTH + by_chance;
    match matters && noise > INSTRUMENT_NOISE && values.ncols() <= RECORDING_SAMPLES {
        true => Err(Error::TransformNeeded),
        false => Ok(measured),
    }
}

/// Whether neighbouring columns differ in proportion to their level, more nearly than by a constant.
/// `rows` rise in level, to about `highest`.
fn is_multiplicative(rows: ArrayView2<'_, f64>, highest: f64) -> bool {
    let pairs = |rows: ArrayView2<'_, f64>| -> Vec<(f64, f64)> {
        let all = rows
            .rows()
            .into_iter()
            .flat_map(|row| (1..row.len()).map(move |at| (row[at - 1], row[at])));
        let logs = all.map(|(a, b)| (a.midpoint(b).ln(), (a - b).abs().ln()));
        logs.filter(|(level, step)| level.is_finite() && step.is_finite())
            .collect()
    };
    if highest < LARGEST_LOGARITHM {
        let upper = pairs(rows.slice(ndarray::s![rows.nrows() / 2.., ..]));
        let mut shares = Data::new(
            upper
                .iter()
                .map(|(level, step)| step - level)
                .collect::<Vec<_>>(),
        );
        if shares.median().exp() < LOGARITHM_NOISE {
            return false;
        }
    }
    // The slope of the step on the level, as logarithms, is 0 for additive noise and 1 otherwise.
    let pairs = pairs(rows);
    let (level, step) = (
        finite_mean(pairs.iter().map(|pair| pair.0)),
        finite_mean(pairs.iter().map(|pair| pair.1)),
    );
    let squares: f64 = pairs.iter().map(|pair| (pair.0 - level).powi(2)).sum();
    let slope = pairs
        .iter()
        .map(|pair| (pair.0 - level) * (pair.1 - step))
        .sum::<f64>()
        / squares;
    // The logarithm of a normal number's size has the standard deviation π/√8.
    let standard_error = std::f64::consts::PI / (8.0 * squares).sqrt();
    slope > 0.5 && slope > 5.0 * standard_error
}

/// What to add before taking logarithms of a table with zeros: the lowest tenth of its other values,
/// which is about its limit of detection in whatever unit it has.
pub(crate) fn detection_limit(values: ArrayView2<'_, f64>) -> f64 {
    let positive = values
        .iter()
        .copied()
        .filter(|value| *value > 0.0 && value.is_finite());
    Data::new(positive.collect::<Vec<_>>()).quantile(0.1)
}

#[cfg(test)]
mod tests {
    use ndarray::Array2;
    use rand::{RngExt, SeedableRng};
    use rand_distr::StandardNormal;

    use super::*;

    /// A table from each row's place between 0 and 1, a shared wave, and standard normal noise.
    fn kind_of(rows: usize, value: impl Fn(f64, f64, f64) -> f64) -> Result<Kind, Error> {
        let mut rng = rand_xoshiro::Xoshiro256PlusPlus::seed_from_u64(1);
        let table = Array2::from_shape_fn((rows, 24), |(row, sample)| {
            value(
                row as f64 / rows as f64,
                (sample as f64 / 2.0).sin(),
                rng.sample(StandardNormal),
            )
        });
        kind(table.view())
    }

    #[test]
    fn each_kind_of_table_gets_its_scale() {
        let linear = |place: f64, wave: f64, noise: f64| {
            (1.0 + 9.0 * place + 0.4 * wave + 0.3 * noise).exp2()
        };
        assert_eq!(
            kind_of(300, |p, w, z| linear(p, w, z).round()),
            Ok(Kind::Counts)
        );
        let estimated = |p, w, z: f64| linear(p, w, z).round() + 0.37 * f64::from(z > 0.0);
        assert_eq!(kind_of(300, estimated), Ok(Kind::Counts));
        assert_eq!(kind_of(300, linear), Ok(Kind::Multiplicative));
        assert_eq!(
            kind_of(10, |p, w, z| linear(p, w, z).round()),
            Ok(Kind::Multiplicative)
        );
        assert_eq!(
            kind_of(300, |p, w, z| linear(p, w, z).log2()),
            Ok(Kind::Additive)
        );
        assert_eq!(
            kind_of(300, |p, w, z| (linear(p, w, z) / 30.0).ln_1p()),
            Ok(Kind::Additive)
        );
        assert_eq!(kind_of(300, |_, w, z| w + z), Ok(Kind::Additive));
        assert_eq!(
            kind_of(300, |p, w, z| 50.0 + 500.0 * p + 20.0 * w + 5.0 * z),
            Ok(Kind::Additive)
        );
        assert_eq!(kind_of(300, |_, _, _| 0.0), Ok(Kind::Additive));
    }

    #[test]
    fn whole_numbers_of_one_level_are_light_if_precise_and_otherwise_open() {
        let plate = |noise: f64, swing: f64| {
            kind_of(1536, |_, wave, z| {
                (5e3 * (swing * wave + noise * z).exp()).round()
            })
        };
        assert_eq!(plate(0.05, 0.5), Ok(Kind::Multiplicative));
        assert_eq!(plate(0.25, 0.5), Err(Error::TransformNeeded));
        assert_eq!(plate(0.25, 0.0), Ok(Kind::Multiplicative));
    }
}
