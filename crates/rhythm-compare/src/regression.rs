//! Generalised least squares for rows that have the same gaps and the same kind of noise.

use std::collections::BTreeMap;

use rhythm_core::{
    Status,
    ndarray::{Array1, Array2, ArrayView1, ArrayView2, ArrayViewMut2, Axis, s},
    numerics::projector::Nuisance,
};

use crate::{
    columns::{Columns, Estimator},
    inflation::Inflation,
    moderation::Spread,
    samples::Samples,
    wald::{Coefficients, Residuals, Source},
    whitening::whiten,
};

/// The most rows that are fitted together. It spreads the cost of the columns, and leaves work for
/// all threads.
const BATCH_ROWS: usize = 256;

/// A residual sum of squares is at least this, in a row of size 1. Less is rounding error.
const LEAST_SQUARES: f64 = 1e-24;

/// Rows that can be fitted together.
pub(crate) struct Batch {
    pub(crate) rows: Vec<usize>,
    pub(crate) seen: Vec<bool>,
    /// The stratum of noise in each group.
    pub(crate) strata: Vec<usize>,
}

impl Batch {
    /// Sorts some `rows` of `table` into batches.
    pub(crate) fn sort(
        table: ArrayView2<'_, f64>,
        rows: &[usize],
        strata: impl Fn(usize) -> Vec<usize>,
    ) -> Vec<Self> {
        let mut alike: BTreeMap<_, Vec<usize>> = BTreeMap::new();
        for &row in rows {
            let seen: Vec<bool> = table.row(row).iter().map(|value| !value.is_nan()).collect();
            alike.entry((seen, strata(row))).or_default().push(row);
        }
        let mut batches = Vec::new();
        for ((seen, strata), rows) in alike {
            batches.extend(rows.chunks(BATCH_ROWS).map(|rows| Self {
                rows: rows.to_vec(),
                seen: seen.clone(),
                strata: strata.clone(),
            }));
        }
        batches
    }

    /// The rows as columns, each centred and scaled, with 0 in the gaps.
    pub(crate) fn load(
        &self,
        samples: &Samples,
        table: ArrayView2<'_, f64>,
    ) -> (Array2<f64>, Vec<Summary>) {
        let summary = |&row: &usize| Summary::new(samples, table.row(row));
        let summaries: Vec<Summary> = self.rows.iter().map(summary).collect();
        let values = Array2::from_shape_fn((samples.len(), self.rows.len()), |(sample, at)| {
            let Summary { centre, scale, .. } = summaries[at];
            if self.seen[sample] {
                table[[self.rows[at], sample]] / scale - centre / scale
            } else {
                0.0
            }
        });
        (values, summaries)
    }
}

/// What one row's values say without a model.
pub(crate) struct Summary {
    pub(crate) status: Status,
    pub(crate) centre: f64,
    pub(crate) scale: f64,
    pub(crate) groups: Vec<GroupSummary>,
}

#[derive(Clone, Copy)]
pub(crate) struct GroupSummary {
    pub(crate) mean: f64,
    pub(crate) is_constant: bool,
}

impl Summary {
    pub(crate) fn new(samples: &Samples, row: ArrayView1<'_, f64>) -> Self {
        let (mut low, mut high, mut groups) = (f64::INFINITY, f64::NEG_INFINITY, Vec::new());
        let mut fewest = usize::MAX;
        for span in &samples.spans {
            let seen = || {
                span.clone()
                    .map(|sample| row[sample])
                    .filter(|value| !value.is_nan())
            };
            let (least, most) = (
                seen().fold(f64::INFINITY, f64::min),
                seen().fold(f64::NEG_INFINITY, f64::max),
            );
            let count = seen().count();
            (low, high, fewest) = (low.min(least), high.max(most), fewest.min(count));
            groups.push(GroupSummary {
                mean: seen().map(|value| value / count as f64).sum(),
                is_constant: least == most,
            });
        }
        let (centre, scale) = (low / 2.0 + high / 2.0, high / 2.0 - low / 2.0);
        let status = if row.iter().any(|value| value.is_infinite()) {
            Status::NotFinite
        } else if fewest < 3 {
            Status::TooFewValues
        } else if groups.iter().all(|group| group.is_constant) || !scale.is_normal() {
            Status::Constant
        } else {
            Status::Ok
        };
        Self {
            status,
            centre,
            scale,
            groups,
        }
    }
}

/// One row's coefficients, in units of its [`Summary::scale`].
pub(crate) struct RowFit {
    /// Absent if the covariates cannot be told from the groups.
    pub(crate) levels: Option<Coefficients>,
    pub(crate) rhythms: Coefficients,
}

/// The noise to expect in each group.
pub(crate) struct NoiseOfGroups {
    /// For each group, that of each stratum.
    pub(crate) strata: Vec<Vec<Nuisance>>,
    /// The logarithm of each group's typical variance once whitened, relative to the others.
    pub(crate) ln_variances: Vec<f64>,
}

impl NoiseOfGroups {
    fn whiten(&self, samples: &Samples, batch: &Batch, mut columns: ArrayViewMut2<'_, f64>) {
        for (group, span) in samples.spans.iter().enumerate() {
            let mut own = columns.slice_mut(s![span.clone(), ..]);
            whiten(
                &self.strata[group][batch.strata[group]],
                &batch.seen[span.clone()],
                own.view_mut(),
            );
            own *= (-self.ln_variances[group] / 2.0).exp();
        }
    }
}

/// The fit of one batch.
pub(crate) struct Regression<'a> {
    samples: &'a Samples,
    noise: &'a NoiseOfGroups,
    pub(crate) columns: Columns,
    rhythms: Estimator,
    /// The whitened rows, as columns.
    values: Array2<f64>,
    pub(crate) summaries: Vec<Summary>,
    /// Each row's residual variance in each group.
    pub(crate) variances: Vec<Vec<Spread>>,
}

impl<'a> Regression<'a> {
    /// With at most so many shared `shapes`. `None` if the gaps leave a rhythm unknown.
    pub(crate) fn new(
        samples: &'a Samples,
        noise: &'a NoiseOfGroups,
        batch: &Batch,
        table: ArrayView2<'_, f64>,
        shapes: usize,
    ) -> Option<Self> {
        let mut columns = Columns::new(samples, &batch.seen, shapes);
        columns.transform(|own| noise.whiten(samples, batch, own));
        let rhythms = columns.rhythm_estimator()?;
        let (mut values, summaries) = batch.load(samples, table);
        noise.whiten(samples, batch, values.view_mut());

        let (squares, mut variances) = (
            rhythms.residuals(values.view()).pow2(),
            vec![Vec::new(); batch.rows.len()],
        );
        for (group, span) in samples.spans.iter().enumerate() {
            let count = batch.seen[span.clone()]
                .iter()
                .filter(|&&seen| seen)
                .count() as f64;
            let basis = rhythms.basis.slice(s![span.clone(), ..]);
            let df = count - basis.pow2().sum();
            let shape_df = df * df / (2.0 * df - count + basis.t().dot(&basis).pow2().sum());
            let squares = squares.slice(s![span.clone(), ..]).sum_axis(Axis(0));
            for ((row, summary), squares) in variances.iter_mut().zip(&summaries).zip(squares) {
                let own = summary.groups[group];
                row.push(Spread {
                    ln_value: (squares.max(LEAST_SQUARES) / df).ln()
                        + 2.0 * summary.scale.ln()
                        + noise.ln_variances[group],
                    // A sliver of a degree of freedom says nothing of the noise.
                    df: if own.is_constant || df < 0.25 {
                        0.0
                    } else {
                        df
                    },
                    level: own.mean,
                    weight: 1.0,
                    shape_df,
                });
            }
        }
        Some(Self {
            samples,
            noise,
            columns,
            rhythms,
            values,
            summaries,
            variances,
        })
    }

    /// Each row's coefficients, given the logarithms of its groups' variances from `moderate`.
    pub(crate) fn fits(
        &self,
        inflations: Vec<Inflation>,
        moderate: impl Fn(&[Spread]) -> Option<(Vec<f64>, Residuals)>,
    ) -> impl Iterator<Item = Option<RowFit>> {
        let levels = self.columns.level_estimator();
        let groups = self.samples.spans.len();
        let level_aliasing = levels
            .as_ref()
            .map(|own| self.columns.aliasing(own, groups, 1));
        let rhythm_aliasing = self.columns.aliasing(&self.rhythms, groups, 2);
        (0..self.summaries.len()).map(move |at| {
            let (ln_variances, residuals) = moderate(&self.variances[at])?;
            let ln_unit = 2.0 * self.summaries[at].scale.ln();
            let relative = ln_variances.iter().zip(&self.noise.ln_variances);
            let variances: Vec<f64> = relative
                .map(|(own, typical)| (own - typical - ln_unit).clamp(-200.0, 200.0).exp())
                .collect();
            let coefficients =
                |estimator: &Estimator, size: usize, factor: fn(&Inflation) -> f64| {
                    let variances: Vec<f64> = variances
                        .iter()
                        .zip(&inflations)
                        .map(|(own, inflation)| own * factor(inflation))
                        .collect();
                    let pooled: f64 = variances
                        .iter()
                        .zip(&residuals.shares)
                        .map(|(own, share)| own * share)
                        .sum();
                    let sd = |index: usize| variances.get(index / size).unwrap_or(&pooled).sqrt();
                    let sds: Array1<f64> = (0..estimator.weights.nrows()).map(sd).collect();
                    Coefficients {
                        size,
                        values: estimator.weights.dot(&self.values.column(at)),
                        covariance: &estimator.covariance * &sds * sds.view().insert_axis(Axis(1)),
                        source: Source::Residuals(residuals.clone()),
                    }
                };
            let mut fit = RowFit {
                levels: levels
                    .as_ref()
                    .map(|own| coefficients(own, 1, |own| own.level)),
                rhythms: coefficients(&self.rhythms, 2, |own| own.rhythm),
            };
            fit.allow_for_aliasing(groups, level_aliasing.as_ref(), &rhythm_aliasing);
            Some(fit)
        })
    }
}

impl RowFit {
    /// Adds the [aliasing](Columns::aliasing) of a rhythm as large as the groups' mean one.
    pub(crate) fn allow_for_aliasing(
        &mut self,
        groups: usize,
        levels: Option<&Array2<f64>>,
        rhythms: &Array2<f64>,
    ) {
        let mean =
            |part: usize| self.rhythms.values.slice(s![part..2 * groups;2]).sum() / groups as f64;
        let square = mean(0).powi(2) + mean(1).powi(2);
        self.rhythms.covariance.scaled_add(square, rhythms);
        if let (Some(own), Some(aliasing)) = (&mut self.levels, levels) {
            own.covariance.scaled_add(square, aliasing);
        }
    }
}
