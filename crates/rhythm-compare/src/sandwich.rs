//! Least squares whose covariance comes from the scatter between subjects.
//!
//! Each subject's residuals, corrected for its leverage (Bell & McCaffrey 2002), give its share in
//! the error of the coefficients. In a balanced design this is the same as fitting each visit and
//! comparing the fits by Welch's test or a paired test. It holds whatever the noise within a
//! subject is, and its cost does not depend on the number of subjects.

use rhythm_core::ndarray::{Array1, Array2, ArrayView2, ArrayViewMut2, Axis};

use crate::{
    columns::{Columns, Estimator},
    regression::{Batch, RowFit},
    samples::Samples,
    subjects::Visit,
    wald::{Coefficients, Source, Subjects},
};

/// The second and third harmonics. The rest cancel between visits, or count as their scatter.
const SHAPES: usize = 4;

/// A visit with more leverage than this is fitted exactly, and so shows no scatter.
const MOST_LEVERAGE: f64 = 0.999;

/// One kind of coefficient, for one pattern of gaps.
struct Sandwich<'a> {
    size: usize,
    visits: &'a [Visit],
    estimator: Estimator,
    /// What each visit's residuals are multiplied by.
    corrections: Vec<f64>,
    shares: Array2<f64>,
    leverages: Array1<f64>,
    rank: f64,
}

impl<'a> Sandwich<'a> {
    /// `directions` are the columns along which a visit departs from its group.
    fn new(
        estimator: Estimator,
        visits: &'a [Visit],
        directions: ArrayView2<'_, f64>,
        rank: f64,
    ) -> Option<Self> {
        let (size, subjects) = (directions.ncols(), visits.last()?.subject + 1);
        let mut shares = Array2::<f64>::zeros((subjects, estimator.weights.nrows() / size));
        let (mut leverages, mut corrections) = (Array1::<f64>::zeros(subjects), Vec::new());
        for visit in visits {
            let own = directions.select(Axis(0), &visit.samples);
            let fitted = estimator
                .basis
                .select(Axis(0), &visit.samples)
                .t()
                .dot(&own);
            let leverage = fitted.pow2().sum() / own.pow2().sum().max(1e-12);
            if leverage > MOST_LEVERAGE {
                return None;
            }
            corrections.push((1.0 - leverage).sqrt().recip());
            leverages[visit.subject] = leverages[visit.subject].max(leverage);
            for (index, weights) in estimator.weights.rows().into_iter().enumerate() {
                shares[[visit.subject, index / size]] += visit
                    .samples
                    .iter()
                    .map(|&sample| weights[sample].powi(2))
                    .sum::<f64>();
            }
        }
        shares /= &shares.sum_axis(Axis(0));
        Some(Self {
            size,
            visits,
            estimator,
            corrections,
            shares,
            leverages,
            rank,
        })
    }

    /// The coefficients of each column of `values`.
    fn fit(&self, values: ArrayView2<'_, f64>) -> Vec<Coefficients> {
        let (weights, residuals) = (&self.estimator.weights, self.estimator.residuals(values));
        let coefficients = |at: usize| {
            let mut errors = Array2::<f64>::zeros((self.leverages.len(), weights.nrows()));
            for (visit, correction) in self.visits.iter().zip(&self.corrections) {
                for &sample in &visit.samples {
                    errors.row_mut(visit.subject).scaled_add(
                        correction * residuals[[sample, at]],
                        &weights.column(sample),
                    );
                }
            }
            Coefficients {
                size: self.size,
                values: weights.dot(&values.column(at)),
                covariance: errors.t().dot(&errors),
                source: Source::Subjects(Subjects {
                    working: self.estimator.covariance.clone(),
                    shares: self.shares.clone(),
                    leverages: self.leverages.clone(),
                    rank: self.rank,
                }),
            }
        };
        (0..values.ncols()).map(coefficients).collect()
    }
}

/// Takes from each visit its own mean.
fn centre(visits: &[Visit], mut columns: ArrayViewMut2<'_, f64>) {
    for mut column in columns.columns_mut() {
        for visit in visits {
            let mean = visit
                .samples
                .iter()
                .map(|&sample| column[sample])
                .sum::<f64>()
                / visit.samples.len() as f64;
            visit
                .samples
                .iter()
                .for_each(|&sample| column[sample] -= mean);
        }
    }
}

/// Fits the columns of `values`, which are the batch's rows. `None` if the gaps leave a rhythm, or
/// its scatter, unknown.
pub(crate) fn fit(
    samples: &Samples,
    batch: &Batch,
    mut values: Array2<f64>,
) -> Option<Vec<RowFit>> {
    let seen = |visit: &Visit| Visit {
        samples: visit
            .samples
            .iter()
            .copied()
            .filter(|&own| batch.seen[own])
            .collect(),
        ..*visit
    };
    let visits: Vec<Visit> = samples
        .visits
        .iter()
        .map(seen)
        .filter(|visit| !visit.samples.is_empty())
        .collect();
    let (groups, mut columns) = (
        samples.spans.len(),
        Columns::new(samples, &batch.seen, SHAPES),
    );
    let ones = Array2::ones((samples.len(), 1));
    let levels = columns
        .level_estimator()
        .and_then(|own| Sandwich::new(own, &visits, ones.view(), 1.0));
    let level_aliasing = levels
        .as_ref()
        .map(|own| columns.aliasing(&own.estimator, groups, 1));
    let mut levels = levels.map(|own| own.fit(values.view()).into_iter());

    // A visit's own level is fitted where that leaves it enough samples to show a rhythm.
    let mut per_visit = visits
        .iter()
        .map(|visit| visit.samples.len())
        .sum::<usize>() as f64
        / visits.len() as f64;
    let mut waves = samples.waves.clone();
    if per_visit > 2.0 {
        columns.transform(|own| centre(&visits, own));
        centre(&visits, values.view_mut());
        centre(&visits, waves.view_mut());
        per_visit -= 1.0;
    }
    let rhythms = Sandwich::new(
        columns.rhythm_estimator()?,
        &visits,
        waves.view(),
        (per_visit / 2.0).min(1.0),
    )?;
    let rhythm_aliasing = columns.aliasing(&rhythms.estimator, groups, 2);
    let fit = |rhythms| {
        let mut fit = RowFit {
            levels: levels.as_mut().and_then(Iterator::next),
            rhythms,
        };
        fit.allow_for_aliasing(groups, level_aliasing.as_ref(), &rhythm_aliasing);
        fit
    };
    Some(rhythms.fit(values.view()).into_iter().map(fit).collect())
}
