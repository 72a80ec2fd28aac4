//! The columns of the regression for one pattern of gaps, and least squares on them.

use rhythm_core::{
    ndarray::{Array2, ArrayView2, ArrayViewMut2, Axis, concatenate, s},
    numerics::linalg::{extend_basis, inverse},
};

use crate::samples::{Samples, append, basis};

/// How much of the information on the differences the shared shapes may cost, as a sum of squared
/// canonical correlations. They cost nothing when all groups are sampled alike.
const MOST_OVERLAP: f64 = 0.6;

/// Shared shapes leave at least this share of the residual degrees of freedom.
const LEAST_DF_SHARE: f64 = 0.34;

/// One row a sample, which is 0 in a gap.
#[derive(Clone)]
pub(crate) struct Columns {
    /// The covariates, then the shared shapes.
    pub(crate) nuisance: Array2<f64>,
    pub(crate) levels: Array2<f64>,
    pub(crate) rhythms: Array2<f64>,
    pub(crate) aliases: Array2<f64>,
}

/// Least squares for some tested columns.
pub(crate) struct Estimator {
    /// From a row's values to the coefficients.
    pub(crate) weights: Array2<f64>,
    /// Their covariance under independent noise of variance 1.
    pub(crate) covariance: Array2<f64>,
    /// Orthonormal columns for all that is fitted.
    pub(crate) basis: Array2<f64>,
}

impl Estimator {
    /// `None` unless the `tested` columns can be told from each other and from the `rest`.
    pub(crate) fn new(rest: ArrayView2<'_, f64>, tested: ArrayView2<'_, f64>) -> Option<Self> {
        let mut basis = basis(rest);
        let own = extend_basis(basis.view(), tested);
        if own.ncols() < tested.ncols() {
            return None;
        }
        let triangle = own.t().dot(&tested);
        let covariance = inverse(triangle.t().dot(&triangle).view())?;
        let weights = covariance.dot(&triangle.t()).dot(&own.t());
        append(&mut basis, own.view());
        Some(Self {
            weights,
            covariance,
            basis,
        })
    }

    /// What the fit leaves of each column of `values`.
    pub(crate) fn residuals(&self, values: ArrayView2<'_, f64>) -> Array2<f64> {
        &values - self.basis.dot(&self.basis.t().dot(&values))
    }
}

impl Columns {
    /// With as many of the first `shapes` as the samples that are `seen` have room for.
    pub(crate) fn new(samples: &Samples, seen: &[bool], shapes: usize) -> Self {
        let masked = |mut columns: Array2<f64>| {
            let rows = columns.rows_mut().into_iter().zip(seen);
            rows.filter(|own| !own.1)
                .for_each(|mut own| own.0.fill(0.0));
            columns
        };
        let mut columns = Self {
            nuisance: masked(samples.covariates.clone()),
            levels: masked(samples.levels()),
            rhythms: masked(samples.rhythms()),
            aliases: masked(samples.aliases.clone()),
        };
        let mean = columns.levels.sum_axis(Axis(1)).insert_axis(Axis(1));
        let common = basis(
            concatenate![
                Axis(1),
                mean,
                columns.nuisance,
                masked(samples.waves.clone())
            ]
            .view(),
        );
        let differences = extend_basis(
            common.view(),
            concatenate![Axis(1), columns.levels, columns.rhythms].view(),
        );
        let df = (mean.sum() as usize).saturating_sub(common.ncols() + differences.ncols());
        let room = df.saturating_sub((LEAST_DF_SHARE * df as f64).ceil().max(2.0) as usize);

        // Shapes enter without their part along the common cosine, which so stays the best-fitting one.
        let shapes = masked(
            samples
                .shapes
                .slice(s![.., ..shapes.min(samples.shapes.ncols())])
                .to_owned(),
        );
        let (shapes, mut overlap) = (extend_basis(common.view(), shapes.view()), 0.0);
        let costs = differences.t().dot(&shapes).pow2().sum_axis(Axis(0));
        let affordable = (0..shapes.ncols()).filter(|&shape| {
            let fits = overlap + costs[shape] <= MOST_OVERLAP;
            overlap += f64::from(fits) * costs[shape];
            fits
        });
        for shape in affordable.take(room) {
            append(&mut columns.nuisance, shapes.slice(s![.., shape..=shape]));
        }
        columns
    }

    /// Applies one linear map of the samples to all columns.
    pub(crate) fn transform(&mut self, map: impl Fn(ArrayViewMut2<'_, f64>)) {
        for columns in [
            &mut self.nuisance,
            &mut self.levels,
            &mut self.rhythms,
            &mut self.aliases,
        ] {
            map(columns.view_mut());
        }
    }

    /// For the groups' baselines.
    pub(crate) fn level_estimator(&self) -> Option<Estimator> {
        Estimator::new(
            concatenate![Axis(1), self.nuisance, self.rhythms].view(),
            self.levels.view(),
        )
    }

    /// For the cosines and sines.
    pub(crate) fn rhythm_estimator(&self) -> Option<Estimator> {
        Estimator::new(
            concatenate![Axis(1), self.levels, self.nuisance].view(),
            self.rhythms.view(),
        )
    }

    /// The covariance that the harmonics of a sharp rhythm of amplitude 1 add to the coefficients,
    /// of which each of the `groups` has `size`. What they add to all groups alike is left out.
    pub(crate) fn aliasing(
        &self,
        estimator: &Estimator,
        groups: usize,
        size: usize,
    ) -> Array2<f64> {
        let mut leaks = estimator.weights.dot(&self.aliases);
        if !leaks.is_empty() {
            for part in 0..size {
                let mut own = leaks.slice_mut(s![part..groups * size;size, ..]);
                let mean = own.sum_axis(Axis(0)) / groups as f64;
                own -= &mean;
            }
        }
        leaks.dot(&leaks.t())
    }
}
