//! The restricted likelihood of each row under each noise model.
//!
//! It is the likelihood of the direction of what the mean, the covariates and the rhythm space
//! leave. So it does not depend on a row's level, scale or rhythm, and it is exact for gaps and
//! uneven times. Where the table shows replicates to be series of their own, it follows each from
//! one gap to the next.

use rayon::prelude::*;
use rhythm_core::{
    Design, Error, Noise,
    ndarray::{Array2, ArrayView2},
    numerics::{
        batch::{Batch, Needs},
        blocks::block_rows,
        lanes::*,
        projector::{Nuisance, Projector},
    },
};

use super::{candidates::Candidates, continuation::Continuation};
use crate::marginals::Marginals;

pub(super) struct Likelihood<'a, 't> {
    design: &'a Design,
    marginals: &'a Marginals<'t>,
    trends: &'a [f64],
    /// One for each model without its trend.
    nuisances: Vec<Option<Nuisance>>,
    /// For each of those, the times at which its replicates go on.
    tracks: Vec<Vec<Continuation>>,
}

/// Some rows' likelihoods, each row scaled so that its largest is 1.
pub(super) struct Block {
    pub(super) rows: Vec<usize>,
    /// One line a model, one column a row.
    pub(super) likelihoods: Array2<f32>,
}

impl<'a, 't> Likelihood<'a, 't> {
    pub(super) fn new(
        design: &'a Design,
        rhythm_space: Vec<Vec<f64>>,
        candidates: &'a Candidates,
        marginals: &'a Marginals<'t>,
    ) -> Result<Self, Error> {
        let columns = Nuisance::new(design, Noise::INDEPENDENT).with_columns(rhythm_space);
        let (mut nuisances, mut tracks) = (Vec::new(), Vec::new());
        for &coefficient in &candidates.coefficients {
            for &share in &candidates.shares {
                tracks.push(Continuation::all(
                    design,
                    coefficient,
                    candidates.in_tracks(share),
                ));
                nuisances.push(Some(
                    columns.with_noise(design, candidates.noise(coefficient, share, 1.0)?),
                ));
            }
        }
        Ok(Self {
            design,
            marginals,
            trends: &candidates.trend_variances,
            nuisances,
            tracks,
        })
    }

    /// From now on, gives the other models no likelihood. `wanted` is asked about the first of each
    /// run of models that differ only in trend.
    pub(super) fn keep(&mut self, wanted: impl Fn(usize) -> bool) {
        for (index, nuisance) in self.nuisances.iter_mut().enumerate() {
            nuisance.take_if(|_| !wanted(index * self.trends.len()));
        }
    }

    /// The rows' blocks, each worked out only when it is taken.
    pub(super) fn of(&self, mut rows: Vec<usize>) -> impl ParallelIterator<Item = Block> {
        // Rows without gaps share their filters, so they go together.
        rows.sort_by_key(|&row| self.marginals.has_gaps(row));
        let block = |rows: Vec<usize>| {
            let table = self.marginals.normalised(&rows);
            Block {
                rows,
                likelihoods: dispatch!(level(), simd => self.evaluate(simd, table.view())),
            }
        };
        // Smaller blocks than usual keep every model's likelihoods in the cache.
        rows.into_par_iter()
            .chunks(block_rows(self.design.samples()).min(256))
            .map(block)
    }

    #[simd]
    fn evaluate<S: Simd>(&self, simd: S, table: ArrayView2<'_, f64>) -> Array2<f32> {
        let load = |first| {
            let mut batch = Batch::new(simd, table.ncols());
            batch.load(self.design, Needs::LEAST, table, first);
            batch
        };
        let batches: Vec<Batch<S>> = (0..table.nrows()).step_by(LANES).map(load).collect();
        let models = self.nuisances.len() * self.trends.len();
        let mut logs = vec![splat(simd, f64::NEG_INFINITY); models * batches.len()];
        let (mut projector, mut residuals) = (Projector::new(simd), zeros(simd, table.ncols()));
        // For each trend: the share of the line that it explains, and its part of the determinant.
        let mut by_trend = vec![[splat(simd, 0.0); 2]; self.trends.len()];
        for (index, nuisance) in self.nuisances.iter().enumerate() {
            let Some(nuisance) = nuisance else { continue };
            let mut reusable = false;
            for (batch, logs) in batches.iter().zip(logs.chunks_exact_mut(models)) {
                if !(std::mem::replace(&mut reusable, batch.complete) && batch.complete) {
                    projector.prepare(simd, nuisance, &batch.mask);
                    let determinants = projector.ln_determinants(simd);
                    for (terms, trend) in by_trend.iter_mut().zip(self.trends) {
                        let spread = projector.line_squares * (trend * nuisance.slope_variance());
                        *terms = [spread / (spread + 1.0), determinants + ln(spread + 1.0)];
                    }
                }
                residuals.copy_from_slice(&batch.centred);
                let mut of_tracks = splat(simd, 0.0);
                for time in self.tracks[index].iter().rev() {
                    of_tracks += time.whiten(simd, &batch.mask, &mut residuals);
                }
                projector.remove_columns(simd, nuisance, &mut residuals);
                let (squares, line) = (
                    dot(simd, &residuals, &residuals),
                    projector.along_line(simd, &residuals),
                );
                // A row that is all rhythm, or has one value to spare, says nothing about its noise.
                let telling = projector.df.simd_ge(2.0) & squares.simd_gt(batch.squares * 1e-18);
                for (log, &[explained, determinants]) in
                    logs[index * self.trends.len()..].iter_mut().zip(&by_trend)
                {
                    *log = only(
                        telling,
                        ln(squares - explained * line * line)
                            .mul_add(projector.df, determinants + of_tracks)
                            * -0.5,
                    );
                }
            }
        }

        let mut likelihoods = Array2::zeros((models, table.nrows()));
        for (batch, logs) in logs.chunks_exact(models).enumerate() {
            let (highest, _) = largest(simd, logs);
            for (&log, mut line) in logs
                .iter()
                .zip(likelihoods.rows_mut())
                .filter(|(log, _)| log[0] > f64::NEG_INFINITY)
            {
                // The floor keeps products of these from becoming slow, subnormal numbers.
                let scaled = exp((log - highest).max(-40.0));
                for (out, value) in line.as_slice_mut().unwrap_or_default()[batch * LANES..]
                    .iter_mut()
                    .zip(scaled.to_array())
                {
                    *out = value as f32;
                }
            }
        }
        likelihoods
    }
}
