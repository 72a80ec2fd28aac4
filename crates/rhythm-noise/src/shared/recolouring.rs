//! The linear map that turns a table's covariance into the orderly one.
//!
//! In the eigenvectors of the table's covariance against the orderly one, each residual direction is
//! scaled to the harmonic mean of their variances. That is the variance to expect of the tested
//! directions once they are regressed on the residual ones, which the map also does.

use rayon::prelude::*;
use rhythm_core::{
    SharedNoise,
    ndarray::{Array1, Array2, ArrayView2, ArrayViewMut2, Axis, s},
    numerics::{
        blocks::block_rows,
        linalg::{inverse, symmetric_eigen, symmetric_eigenvalues, whitening},
    },
};
use statrs::statistics::{Data, Median};

use super::{
    SampleCovariance, Subspaces,
    covariance::Band,
    gaps,
    quietness::{quietness, rhythm_variance},
    spectrum::{floored, harmonic_mean, shrunk},
};
use crate::Rows;

/// Variances that differ by less than this, as logarithms, beyond what chance gives, are left alone:
/// a mixture of orderly noises misses a single one by as much.
const TOLERANCE: f64 = 0.1;

/// The variance of a regression coefficient that comes from rhythms going with loadings, which no
/// number of rows averages out. It was chosen on mouse livers.
const CONFOUNDING: f64 = 0.002;

/// A factor whose tested part has this many times the variance that chance would give it is the
/// shape of a rhythm, and stays. Chance exceeds it about once in a thousand factors.
const RHYTHMIC_FACTOR: f64 = 15.0;

/// Where rhythms have this many times the noise's variance even in the quieter rows, the residuals
/// show their shapes, and not the noise.
const ALL_RHYTHMIC: f64 = 15.0;

/// Rounds of reweighting the rows in the regression.
const ROUNDS: usize = 4;

/// A direction is reported as a factor from this many times the usual variance.
const FACTOR: f64 = 2.0;

/// Takes out of each row the noise that it shares with the others.
#[derive(Clone, Debug)]
pub struct Recolouring {
    bands: Vec<BandMap>,
    shared: SharedNoise,
}

/// The map for rows from one level up, over the table's columns.
#[derive(Clone, Debug)]
struct BandMap {
    lowest_level: f64,
    /// From a centred row to its change; absent if there is none.
    change: Option<Array2<f64>>,
    precision: Array2<f64>,
    /// The variance of the logarithm of the tested directions' variance, between experiments.
    uncertainty: f64,
    share_removed: f64,
}

/// The eigenvectors of a covariance against the orderly one.
struct Directions {
    /// From residuals to uncorrelated scores, and back.
    to_scores: Array2<f64>,
    from_scores: Array2<f64>,
    /// The scores' variances, falling: as measured, and as they would be in further rows.
    measured: Array1<f64>,
    variances: Array1<f64>,
    /// The harmonic mean of `variances`.
    unit: f64,
}

impl Directions {
    fn new(covariance: &Array2<f64>, orderly: &Array2<f64>, rows: f64) -> Option<Self> {
        let whitening = whitening(orderly.view())?;
        let (values, vectors) =
            symmetric_eigen(whitening.dot(covariance).dot(&whitening.t()).view())?;
        let (to_scores, measured) = (whitening.t().dot(&vectors), floored(&values));
        let variances = shrunk(&measured, rows);
        let (from_scores, unit) = (to_scores.t().dot(orderly), harmonic_mean(variances.view()));
        Some(Self {
            to_scores,
            from_scores,
            measured,
            variances,
            unit,
        })
    }

    /// How far the variances differ beyond doubt, from 0 to 1.
    fn clarity(&self, rows: f64) -> f64 {
        let median = self.variances[self.variances.len() / 2];
        let farthest = (&self.variances / median)
            .ln()
            .fold(0.0, |far, ln| ln.abs().max(far));
        let by_chance = (self.variances.len() as f64 / rows).sqrt();
        (1.0 - ((TOLERANCE + by_chance) / farthest).powi(2)).max(0.0)
    }
}

impl Recolouring {
    /// The map from the `sample` covariance to the `orderly` one, which is over the samples in the
    /// order of `spaces`. That is given for equal bands of rows, from the lowest level to the highest.
    /// `None` if either is degenerate, or there is nothing to take out.
    pub fn new(
        spaces: &Subspaces,
        sample: &SampleCovariance,
        orderly: &[Array2<f64>],
    ) -> Option<Self> {
        let of_band =
            |band: usize| orderly.get((2 * band + 1) * orderly.len() / (2 * sample.bands.len()));
        let bands = sample
            .bands
            .par_iter()
            .enumerate()
            .map(|(index, band)| BandMap::new(spaces, band, of_band(index)?));
        let bands: Vec<BandMap> = bands.collect::<Option<_>>()?;
        bands.iter().find(|band| band.change.is_some())?;
        let share_removed =
            bands.iter().map(|band| band.share_removed).sum::<f64>() / bands.len() as f64;
        let shared = describe(
            spaces,
            sample,
            &spaces.restrict(&orderly[orderly.len() / 2]),
            share_removed,
        )?;
        Some(Self { bands, shared })
    }

    /// The factors and the samples' weights.
    pub fn shared(&self) -> &SharedNoise {
        &self.shared
    }

    /// How well the variance of the tested directions is known, in degrees of freedom. It is that of
    /// a random plane, and varies as much as the precisions of the other directions do.
    pub fn null_df(&self) -> f64 {
        2.0 * self.bands.len() as f64 / self.bands.iter().map(|band| band.uncertainty).sum::<f64>()
    }

    /// The adjusted table. Each row keeps its mean and its gaps, and those that are not
    /// [informative](Rows::is_informative) keep their values.
    pub fn apply(&self, table: ArrayView2<'_, f64>, rows: &Rows) -> Array2<f64> {
        let mut adjusted = table.as_standard_layout().into_owned();
        let size = block_rows(table.ncols());
        let blocks: Vec<_> = adjusted.axis_chunks_iter_mut(Axis(0), size).collect();
        blocks
            .into_par_iter()
            .enumerate()
            .for_each(|(block, mut values)| {
                let level = |row: usize| rows.priors()[block * size + row].level;
                let band_of = |row: usize| {
                    self.bands[1..].partition_point(|band| band.lowest_level <= level(row))
                };
                for (index, band) in self.bands.iter().enumerate() {
                    let members = (0..values.nrows()).filter(|&row| {
                        band_of(row) == index && rows.is_informative(block * size + row)
                    });
                    let members: Vec<(usize, f64)> = members.map(|row| (row, level(row))).collect();
                    band.apply(values.view_mut(), &members);
                }
            });
        adjusted
    }
}

impl BandMap {
    fn new(spaces: &Subspaces, band: &Band, orderly: &Array2<f64>) -> Option<Self> {
        let places = spaces.places();
        let by_column = |matrix: &Array2<f64>| {
            Array2::from_shape_fn(matrix.dim(), |(row, column)| {
                matrix[[places[row], places[column]]]
            })
        };
        let restricted = spaces.restrict(orderly);
        let directions = Directions::new(&band.covariance, &restricted, band.effective_rows)?;
        let mut map = Self {
            lowest_level: band.lowest_level,
            change: None,
            precision: by_column(&band.precision),
            uncertainty: 0.0,
            share_removed: 0.0,
        };
        let mut strength = directions.clarity(band.effective_rows);
        if strength == 0.0 {
            return Some(map);
        }

        // Each tested block, less what the orderly noise predicts of it, is regressed on the scores.
        let (scores, mut blocks) = (band.residuals.dot(&directions.to_scores), Vec::new());
        let mut inflation = 1.0;
        let to_prediction = inverse(restricted.view())?
            .dot(&spaces.residual.t())
            .dot(orderly);
        for tested in &spaces.tested {
            let predicted = to_prediction.dot(tested);
            let left = tested
                .t()
                .dot(orderly)
                .dot(&(tested - spaces.residual.dot(&predicted)));
            let whitening = whitening(left.view())?;
            let errors =
                (band.values.dot(tested) - band.residuals.dot(&predicted)).dot(&whitening.t());
            let (coefficients, rhythms) = regress(&errors, &scores, band, &directions)?;
            if spaces.tested.len() == 1 {
                inflation = passed_on(&coefficients, &directions)?;
            }
            // The first block is the rhythm itself.
            if blocks.is_empty() {
                strength /= 1.0 + (rhythms / ALL_RHYTHMIC).powi(4);
            }
            blocks.push((tested, predicted, coefficients.dot(&whitening).dot(&left)));
        }

        let precisions = directions.variances.recip() * directions.unit;
        let mut scales = precisions.powf(strength);
        let (before, count) = (directions.measured.mean()?, scales.len() as f64);
        let after = before + strength * (inflation * directions.unit - before);
        scales *= after * count / scales.dot(&directions.measured);
        let of_residuals =
            (&directions.to_scores * &(scales.sqrt() - 1.0)).dot(&directions.from_scores);
        let mut change = of_residuals.dot(&spaces.residual.t());
        for (tested, predicted, coefficients) in blocks {
            let of_tested =
                of_residuals.dot(&predicted) - directions.to_scores.dot(&coefficients) * strength;
            change += &of_tested.dot(&tested.t());
        }
        map.change = Some(by_column(&spaces.residual.dot(&change)));
        map.uncertainty = strength * precisions.var(0.0) / count;
        map.share_removed = (1.0 - after / before).max(0.0);
        Some(map)
    }

    /// Adjusts some rows of `values`, each given with its level.
    fn apply(&self, mut values: ArrayViewMut2<'_, f64>, members: &[(usize, f64)]) {
        let Some(change) = &self.change else { return };
        let mut centred = Array2::zeros((members.len(), values.ncols()));
        for (mut row, &(member, level)) in centred.rows_mut().into_iter().zip(members) {
            row.zip_mut_with(&values.row(member), |centred, value| {
                *centred = value - level
            });
            let gaps = gaps::of(row.view());
            if !gaps.is_empty() && gaps::fill(row.view_mut(), &gaps, &self.precision).is_none() {
                row.fill(0.0);
            }
        }
        for (change, &(member, _)) in centred.dot(change).rows().into_iter().zip(members) {
            values.row_mut(member).scaled_add(1.0, &change);
        }
    }
}

/// The coefficients of `tested` values on the scores, from the rows that have no rhythm in them, and
/// the [`rhythm_variance`] that is left.
fn regress(
    tested: &Array2<f64>,
    scores: &Array2<f64>,
    band: &Band,
    directions: &Directions,
) -> Option<(Array2<f64>, f64)> {
    let (variances, count) = (&band.variances * directions.unit, scores.ncols());
    let (mut coefficients, mut errors) =
        (Array2::zeros((count, tested.ncols())), Array1::zeros(count));
    for _ in 0..ROUNDS {
        let quiet = quietness(
            &(tested - scores.dot(&coefficients)),
            &variances,
            band.df,
            &band.weights,
        );
        let weighted = scores * &(quiet * &band.weights / &variances).insert_axis(Axis(1));
        // A slight ridge keeps the system regular where a direction has no variance.
        let covariance =
            inverse((weighted.t().dot(scores) + Array2::<f64>::eye(count) * 0.01).view())?;
        coefficients = covariance.dot(&weighted.t().dot(tested));
        errors = covariance.diag().to_owned();
    }
    for (index, mut row) in coefficients.rows_mut().into_iter().enumerate() {
        // The variance that the coefficient has over all the ways to deal samples to times.
        let by_chance =
            (1.0 - directions.unit / directions.variances[index]).powi(2) / count as f64;
        let size = row.pow2().mean()? * count as f64 / RHYTHMIC_FACTOR;
        row *= by_chance / (by_chance + errors[index] + CONFOUNDING) / (1.0 + size.powi(4));
    }
    let quiet = quietness(
        &(tested - scores.dot(&coefficients)),
        &variances,
        band.df,
        &band.weights,
    );
    Some((coefficients, rhythm_variance(&quiet, &band.weights)))
}

/// The regression passes the scores' own noise on to the tested directions. The harmonic mean allows
/// for that on average; this is the factor for the coefficients that were found. Small p-values
/// come from the direction that gets most, so it counts for more.
fn passed_on(coefficients: &Array2<f64>, directions: &Directions) -> Option<f64> {
    let shared = directions
        .variances
        .mapv(|variance| (1.0 - directions.unit / variance).max(0.0));
    let on_average = shared.powi(6).mean()?;
    // Only strong factors: the coefficients of weak ones are mostly their own error.
    let found = symmetric_eigenvalues(
        (coefficients.t().to_owned() * &shared.powi(4))
            .dot(coefficients)
            .view(),
    )?;
    Some((1.0 + found[0].midpoint(found.mean()?)) / (1.0 + on_average))
}

fn describe(
    spaces: &Subspaces,
    sample: &SampleCovariance,
    orderly: &Array2<f64>,
    share_removed: f64,
) -> Option<SharedNoise> {
    let rows = sample.bands.iter().map(|band| band.effective_rows).sum();
    let Directions {
        to_scores,
        from_scores,
        variances,
        unit,
        ..
    } = Directions::new(&sample.pooled, orderly, rows)?;
    let count = variances
        .iter()
        .take_while(|&&variance| variance > FACTOR * unit)
        .count();
    let mut factors = from_scores.slice(s![..count, ..]).dot(&spaces.residual.t());
    for mut factor in factors.rows_mut() {
        // An eigenvector's sign is arbitrary, so its largest entry is made positive.
        let largest = factor.fold(
            0.0_f64,
            |far, &value| if value.abs() > far.abs() { value } else { far },
        );
        factor *= largest.signum();
    }
    // A sample counts by its precision given all the others, against what the orderly noise gives it.
    let entries = spaces.residual.dot(&to_scores).pow2();
    let weights =
        (entries.dot(&variances.recip()) + 1e-9 / unit) / (entries.sum_axis(Axis(1)) + 1e-9);
    let sample_weights = (&weights / Data::new(weights.to_vec()).median()).to_vec();
    Some(
        SharedNoise {
            factors,
            sample_weights,
            share_removed,
        }
        .select(&spaces.places()),
    )
}
