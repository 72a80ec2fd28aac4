//! A rough fit of the noise, to decide how the real one should be made.

use rayon::prelude::*;
use rhythm_core::{
    Design, Error, Setup,
    ndarray::{Array2, ArrayView2},
    numerics::{
        batch::Batch,
        batch::Needs,
        cosine_fit::CosineFit,
        kernel,
        lanes::*,
        projector::{Nuisance, Projector},
    },
};

use super::{candidates::Candidates, likelihood::Likelihood, mixture::Mixture, recipes::Recipes};
use crate::{benjamini_hochberg, marginals::Marginals, normals::normal_table, streams::Stream};

const ROWS: usize = 2048;

/// Generous, since a row that is wrongly taken for rhythmic only says less about the noise.
const RHYTHMIC_FDR: f64 = 0.5;

/// Where trends bend, the rows that carry the bend look rhythmic, and they are the ones to learn from.
const RHYTHMIC_FDR_IF_BENT: f64 = 0.15;

/// Trends count as bent when what goes with their lines has this share of the lines' variance.
const BENT: f64 = 0.1;

pub(super) struct FirstLook {
    /// Whether each row may be rhythmic. In a table without rhythms, next to none is.
    pub(super) rhythmic: Vec<bool>,
    /// Whether the rows have trends in common that are not straight, as a drifting batch gives.
    pub(super) trends_bend: bool,
}

impl FirstLook {
    pub(super) fn new(
        setup: &Setup,
        table: ArrayView2<'_, f64>,
        marginals: &Marginals<'_>,
        usable: &[usize],
        [faint, clear]: &[Vec<Vec<f64>>; 2],
    ) -> Result<Self, Error> {
        let (design, candidates) = (setup.design(), Candidates::new(setup.design()));
        let sample: Vec<usize> = usable
            .iter()
            .copied()
            .step_by(usable.len().div_ceil(ROWS).max(1))
            .collect();
        let likelihoods: Vec<_> = Likelihood::new(design, faint.clone(), &candidates, marginals)?
            .of(sample.clone())
            .collect();
        let mixture = Mixture::fit(&candidates, &likelihoods);
        let noise = mixture.typical(&candidates)?;

        let cosine = kernel::plan(design, CosineFit::new(setup, 1, noise)?);
        let mut null = cosine.score(draws(design, &candidates, &mixture)?.view())?;
        null.sort_unstable_by(f64::total_cmp);
        let p = |score: &f64| match score.is_nan() {
            true => *score,
            false => 1.0 - null.partition_point(|null| null < score) as f64 / null.len() as f64,
        };
        let p: Vec<f64> = cosine.score(table)?.iter().map(p).collect();

        let trends_bend = noise.trend() >= 0.02 && {
            let nuisance = Nuisance::new(design, noise).with_columns(clear.clone());
            let rows = marginals.normalised(&sample);
            let by_chance = 3.0 * design.samples() as f64 / sample.len() as f64;
            dispatch!(level(), simd => bend(simd, design, &nuisance, rows.view()))
                > BENT + by_chance
        };
        let fdr = if trends_bend {
            RHYTHMIC_FDR_IF_BENT
        } else {
            RHYTHMIC_FDR
        };
        Ok(Self {
            rhythmic: benjamini_hochberg(&p).iter().map(|&q| q < fdr).collect(),
            trends_bend,
        })
    }
}

/// Series from each model in proportion to its frequency. They are the same for every seed.
fn draws(
    design: &Design,
    candidates: &Candidates,
    mixture: &Mixture,
) -> Result<Array2<f64>, Error> {
    let (recipes, samples) = (Recipes::new(design, candidates)?, design.samples());
    let count = (200_000 / samples).clamp(256, ROWS);
    let normals = normal_table(&mut Stream(0).leaf(0), (count, samples + 1));
    let mut draws = Array2::zeros((count, samples));
    let (mut model, mut passed) = (0, mixture.weight([0; 3]));
    for (index, mut draw) in draws.rows_mut().into_iter().enumerate() {
        while passed < (index as f64 + 0.5) / count as f64 && model + 1 < candidates.len() {
            model += 1;
            passed += mixture.weight(candidates.levels(model));
        }
        let mut normals = normals.row(index).to_vec();
        recipes.apply(model, normals[samples], &mut normals[..samples]);
        design
            .order()
            .iter()
            .zip(&normals)
            .for_each(|(&column, &value)| draw[column] = value);
    }
    Ok(draws)
}

/// Regresses the rows' residuals on their slopes. Straight trends give back the line alone; this is
/// the variance of whatever else comes with it, over that of the line.
#[simd]
fn bend<S: Simd>(simd: S, design: &Design, nuisance: &Nuisance, rows: ArrayView2<'_, f64>) -> f64 {
    let (mut batch, mut projector) = (Batch::new(simd, rows.ncols()), Projector::new(simd));
    let (mut shape, mut slopes) = (zeros(simd, rows.ncols()), splat(simd, 0.0));
    for first in (0..rows.nrows()).step_by(LANES) {
        batch.load(design, Needs::LEAST, rows, first);
        if batch.new_mask {
            projector.prepare(simd, nuisance, &batch.mask);
        }
        let residuals = &mut batch.centred;
        projector.remove_columns(simd, nuisance, residuals);
        let slope = projector.along_line(simd, residuals);
        let weight =
            slope * guarded_inverse(dot(simd, residuals, residuals), batch.squares * 1e-18);
        add_multiple(&mut shape, weight, residuals);
        slopes += weight * slope;
    }
    shape
        .iter()
        .map(|value| value.reduce_sum().powi(2))
        .sum::<f64>()
        / slopes.reduce_sum().powi(2)
        - 1.0
}
