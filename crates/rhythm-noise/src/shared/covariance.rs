//! How the samples' residuals vary together, over many rows.

use rayon::prelude::*;
use rhythm_core::{
    ndarray::{Array1, Array2, ArrayView2, Axis},
    numerics::linalg::inverse,
};

use super::{
    Subspaces, gaps,
    quietness::{quietness, rhythm_variance},
    spectrum::harmonic_mean,
};
use crate::{Rows, Variance, VariancePrior, rows::spread};

/// The most values to learn from. More rows would only show the one draw more sharply.
const LEARNING_VALUES: usize = 300_000;

/// A covariance needs at least this many rows, and twice as many as it has directions.
const FEWEST_ROWS: usize = 40;

/// With fewer directions left, a factor cannot be told from the rest.
const FEWEST_DIRECTIONS: usize = 4;

/// Weakly expressed genes have mostly counting noise, and strongly expressed ones mostly factors.
/// So up to this many bands of level each get a covariance, if each has this many rows a direction.
const MOST_BANDS: usize = 3;
const BAND_ROWS: usize = 40;

/// Rounds of estimating the rows' variances and the covariance from each other.
const ROUNDS: usize = 3;

/// The covariance of the samples in the directions that are not tested, by the rows' level.
///
/// Each row counts by the inverse of its moderated variance, and little if it may be rhythmic.
#[derive(Clone, Debug)]
pub struct SampleCovariance {
    pub(super) bands: Vec<Band>,
    /// The mean of the bands' covariances.
    pub(super) pooled: Array2<f64>,
}

/// Rows of similar level. A row's residuals have the covariance times its variance.
#[derive(Clone, Debug)]
pub(super) struct Band {
    pub(super) lowest_level: f64,
    pub(super) covariance: Array2<f64>,
    /// Its inverse, a little regularised, over the samples.
    pub(super) precision: Array2<f64>,
    /// The number of equally weighted rows that would tell as much.
    pub(super) effective_rows: f64,
    /// The rows, centred, with their gaps filled.
    pub(super) values: Array2<f64>,
    pub(super) residuals: Array2<f64>,
    pub(super) variances: Array1<f64>,
    /// The degrees of freedom of those variances.
    pub(super) df: f64,
    pub(super) weights: Array1<f64>,
}

impl SampleCovariance {
    /// The most samples whose covariance is learnt. The work grows with their cube.
    pub const MAX_SAMPLES: usize = 512;

    /// Learns from a sample of the rows. `None` if there are too few of them, or of directions.
    pub fn learn(spaces: &Subspaces, table: ArrayView2<'_, f64>, rows: &Rows) -> Option<Self> {
        let directions = spaces.residual_df();
        let mut sample = spread(
            &rows.telling(),
            (LEARNING_VALUES / table.ncols()).max(12 * directions),
        );
        // Squares of the others would overflow, or rest more on filled gaps than on values.
        sample.retain(|&row| {
            let gaps = table.row(row).iter().filter(|value| value.is_nan()).count();
            rows.ln_variance(row).abs() < 400.0 && 2 * gaps <= directions
        });
        if directions < FEWEST_DIRECTIONS || sample.len() < FEWEST_ROWS.max(2 * directions) {
            return None;
        }
        let count = (sample.len() / (BAND_ROWS * directions.max(20))).clamp(1, MOST_BANDS);
        let bands = sample.par_chunks(sample.len().div_ceil(count));
        let bands: Vec<Band> = bands
            .map(|own| Band::learn(spaces, table, rows, own))
            .collect::<Option<_>>()?;
        let mut pooled = Array2::zeros((directions, directions));
        for band in &bands {
            pooled.scaled_add((count as f64).recip(), &band.covariance);
        }
        Some(Self { bands, pooled })
    }

    /// The mean of the bands' [`Band::harmonic_allowance`].
    pub(super) fn harmonic_allowance(&self, spaces: &Subspaces) -> f64 {
        let each = self
            .bands
            .iter()
            .map(|band| band.harmonic_allowance(spaces));
        each.sum::<f64>() / self.bands.len() as f64
    }
}

impl Band {
    /// How much variance the shapes of faint rhythms may add to the harmonics, as a multiple of the
    /// noise's.
    ///
    /// The harmonics' variance is regressed on the fundamental's, over the rows. Faint rhythms are
    /// allowed to be twice as far from a cosine as that slope says, up to the 0.6 of a sharp peak.
    pub(super) fn harmonic_allowance(&self, spaces: &Subspaces) -> f64 {
        let (count, directions) = (spaces.harmonics.ncols() as f64, spaces.residual_df() as f64);
        let Some(rhythm) = spaces
            .tested
            .first()
            .filter(|_| count > 0.0 && count < directions)
        else {
            return 0.0;
        };
        let harmonics = self
            .residuals
            .dot(&spaces.harmonics)
            .pow2()
            .sum_axis(Axis(1));
        let rest = self.residuals.pow2().sum_axis(Axis(1)) - &harmonics;
        // The other directions, moderated as before, give the noise without the harmonics.
        let typical = (&rest / &self.variances).dot(&self.weights)
            / self.weights.sum()
            / (directions - count);
        let variances =
            (rest + &self.variances * (typical * (self.df - directions))) / (self.df - count);
        let quiet = quietness(
            &self.values.dot(rhythm),
            &variances,
            self.df - count,
            &self.weights,
        );
        let weights = &quiet * &self.weights;
        let sizes = quiet.recip() - self.weights.sum() / weights.sum();
        let slope =
            (&sizes * &weights).dot(&(harmonics / count / &variances)) / sizes.pow2().dot(&weights);
        ((2.0 * slope).clamp(0.0, 0.6) * rhythm_variance(&quiet, &self.weights)).max(0.0)
    }

    fn learn(
        spaces: &Subspaces,
        table: ArrayView2<'_, f64>,
        rows: &Rows,
        own: &[usize],
    ) -> Option<Self> {
        let (samples, directions) = (spaces.order.len(), spaces.residual_df());
        let priors: Vec<_> = own.iter().map(|&row| rows.priors()[row]).collect();
        let mut values = Array2::from_shape_fn((own.len(), samples), |(row, sample)| {
            table[[own[row], spaces.order[sample]]] - priors[row].level
        });
        let gaps: Vec<Vec<usize>> = values.rows().into_iter().map(gaps::of).collect();
        let weights: Array1<f64> = priors.iter().map(|prior| prior.weight).collect();
        let (mut covariance, mut precision) = (Array2::eye(directions), Array2::eye(directions));
        let (mut counts, mut residuals) = (weights.clone(), Array2::zeros((0, 0)));
        for round in 0.. {
            let over_samples = spaces.embed(&precision);
            // What filling leaves unknown is part of the covariance too (the EM algorithm).
            let mut unknown = Array2::zeros((samples, samples));
            for ((row, gaps), count) in values.rows_mut().into_iter().zip(&gaps).zip(&counts) {
                let filled = (!gaps.is_empty()).then(|| gaps::fill(row, gaps, &over_samples));
                for ((a, b), entry) in filled
                    .iter()
                    .flatten()
                    .flat_map(|among| among.indexed_iter())
                {
                    unknown[[gaps[a], gaps[b]]] += count * entry;
                }
            }
            if round == 0 || gaps.iter().any(|gaps| !gaps.is_empty()) {
                residuals = values.dot(&spaces.residual);
            }
            let squares = (residuals.dot(&precision) * &residuals).sum_axis(Axis(1));
            let variance = |row: usize| {
                let df = (directions - gaps[row].len()) as f64;
                // A row that is all rhythm leaves only rounding.
                let ln_value = (squares[row] / df)
                    .ln()
                    .max(rows.ln_variance(own[row]) - 20.0);
                Variance {
                    ln_value,
                    df,
                    level: priors[row].level,
                    weight: weights[row],
                    class: 0,
                }
            };
            let own_variances: Vec<Variance> = (0..own.len()).map(variance).collect();
            let prior = VariancePrior::fit(&own_variances);
            let variances: Array1<f64> = own_variances
                .iter()
                .map(|own| prior.ln_posterior(own).exp())
                .collect();
            let df = directions as f64 + prior.df(0);
            let effective_rows = counts.sum().powi(2) / counts.dot(&counts);
            if round == ROUNDS {
                let (lowest_level, precision) = (priors[0].level, over_samples);
                return Some(Self {
                    lowest_level,
                    covariance,
                    precision,
                    effective_rows,
                    values,
                    residuals,
                    variances,
                    df,
                    weights,
                });
            }
            if round == 0 {
                for tested in &spaces.tested {
                    counts *= &quietness(&values.dot(tested), &variances, df, &weights);
                }
                unknown *= counts.sum() / weights.sum();
            }
            let weighted = &residuals * &(&counts / &variances).insert_axis(Axis(1));
            covariance = (weighted.t().dot(&residuals) + spaces.restrict(&unknown)) / counts.sum();
            // Without a ridge, the directions that are quiet by chance would dominate.
            let ridge = (0.01 + directions as f64 / effective_rows) * covariance.diag().mean()?;
            precision = inverse((&covariance + Array2::<f64>::eye(directions) * ridge).view())?;
            let unit = harmonic_mean(precision.diag().recip().view());
            (covariance, precision) = (covariance / unit, precision * unit);
        }
        None
    }
}
