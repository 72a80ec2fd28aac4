//! Takes out the noise that rows share, over all groups together.
//!
//! Cleaning each group apart would bend a strong rhythm differently in each, and so make changes.

use rhythm_core::{
    ndarray::{Array2, ArrayView2, Axis, concatenate, s},
    numerics::projector::Nuisance,
};
use rhythm_noise::{Recolouring, Rows, SampleCovariance, Subspaces};

use crate::{
    columns::Columns,
    group_noise::GroupNoise,
    samples::{Samples, append, basis},
};

/// The groups' noise levels are matched in this many bands of rows, as many as the learner has.
pub(crate) const BANDS: usize = 3;

/// The map that takes the factors out, if there are any and the table can show them. `ln_variances`
/// has the typical residual variance of each group, for each band.
pub(crate) fn learn(
    samples: &Samples,
    noises: &[GroupNoise],
    table: ArrayView2<'_, f64>,
    rows: &Rows,
    ln_variances: &[Vec<f64>],
) -> Option<Recolouring> {
    if samples.len() > SampleCovariance::MAX_SAMPLES {
        return None;
    }
    let columns = Columns::new(samples, &vec![true; samples.len()], usize::MAX);
    let mut ignored = Array2::ones((samples.len(), 1));
    append(&mut ignored, columns.nuisance.view());
    let tested = [samples.waves.clone(), columns.rhythms, columns.levels];
    let spaces = Subspaces::new((0..samples.len()).collect(), ignored.view(), &tested);
    let sample = SampleCovariance::learn(&spaces, table, rows)?;

    let orderly = |(band, ln_variances): (usize, &Vec<f64>)| {
        let mut orderly = Array2::zeros((samples.len(), samples.len()));
        for ((span, own), ln_variance) in samples.spans.iter().zip(noises).zip(ln_variances) {
            let learnt = own
                .covariances
                .get((2 * band + 1) * own.covariances.len() / (2 * BANDS));
            let block = learnt
                .cloned()
                .or_else(|| own.strata.last().map(Nuisance::covariance))?;
            let fitted = basis(
                concatenate![
                    Axis(1),
                    Array2::ones((span.len(), 1)),
                    samples.waves.slice(s![span.clone(), ..])
                ]
                .view(),
            );
            let left = block.diag().sum() - (block.dot(&fitted) * &fitted).sum();
            let df = (span.len() - fitted.ncols()) as f64;
            let unit = if df > 0.0 {
                left / df
            } else {
                block.diag().mean()?
            };
            orderly
                .slice_mut(s![span.clone(), span.clone()])
                .assign(&(block * (ln_variance.exp() / unit)));
        }
        Some(orderly)
    };
    let orderly: Vec<_> = ln_variances
        .iter()
        .enumerate()
        .map(orderly)
        .collect::<Option<_>>()?;
    Recolouring::new(&spaces, &sample, &orderly)
}
