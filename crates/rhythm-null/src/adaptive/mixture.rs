//! How often each noise model occurs in a table.
//!
//! The three parameters are taken to vary independently between rows. Given two of them, the third's
//! frequencies maximise a concave function, which Newton's method does in a few steps; EM would
//! take thousands to empty the levels that do not occur.

use rayon::prelude::*;
use rhythm_core::{
    Error, Noise,
    ndarray::{Array1, Array2, Axis, array},
    numerics::linalg::symmetric_eigen,
};

use super::{candidates::Candidates, likelihood::Block};

const MOST_SWEEPS: usize = 30;

/// The fit ends when a sweep gains less than this in log likelihood.
const TOLERANCE: f64 = 0.02;

const LARGE_TABLE: usize = 1000;

/// A gain in log likelihood that chance gives to about one table in fifty.
const CHANCE: f64 = 3.0;

/// From this many rows, trends must show that they are more than slow autocorrelation...
const ROWS_TO_JUDGE_TRENDS: usize = 100;

/// ...by this gain in log likelihood for each row, beyond chance.
const GAIN_OF_TRENDS: f64 = 0.003;

/// The frequency left to a level that is dropped.
const TRACE: f64 = 1e-5;

/// The frequency of each level of each parameter.
pub(super) struct Mixture([Array1<f64>; 3]);

impl Mixture {
    pub(super) fn fit(candidates: &Candidates, blocks: &[Block]) -> Self {
        let prior = candidates.prior(rows(blocks)).map(Array1::from);
        let mut mixture = Self(
            candidates
                .prior(0)
                .map(Array1::from)
                .map(|rows| &rows / rows.sum()),
        );
        if rows(blocks) < ROWS_TO_JUDGE_TRENDS {
            mixture.ascend(candidates, blocks, &prior);
            return mixture;
        }
        // Over one cycle a wander and a trend look nearly alike, but only the wander mimics a
        // rhythm. So it has the first claim.
        let start = mixture.0.clone();
        mixture.0[2] = first_level_only(&start[2]);
        let without = mixture.ascend(candidates, blocks, &prior[..2]);
        // The fit is not concave, and either start may stall.
        let onward = [mixture.0[0].clone(), mixture.0[1].clone(), start[2].clone()];
        let [onward, afresh] = [onward, start].map(|start| {
            let mut free = Self(start);
            (free.ascend(candidates, blocks, &prior), free)
        });
        let (with, free) = if afresh.0 > onward.0 { afresh } else { onward };
        if with - without > CHANCE + GAIN_OF_TRENDS * rows(blocks) as f64 {
            mixture = free;
        }
        for axis in [1, 0] {
            mixture.drop_if_chance(candidates, blocks, axis);
        }
        mixture
    }

    /// Fits the parameters that have a prior, and returns the log likelihood.
    fn ascend(&mut self, candidates: &Candidates, blocks: &[Block], priors: &[Array1<f64>]) -> f64 {
        let mut likelihoods = Vec::new();
        for _ in 0..MOST_SWEEPS {
            let mut gain = 0.0;
            for (axis, prior) in priors.iter().enumerate() {
                likelihoods = self.given_the_others(candidates, blocks, axis);
                gain += climb(&likelihoods, prior, &mut self.0[axis]);
            }
            if gain < TOLERANCE {
                break;
            }
        }
        ln_likelihood(&likelihoods, &self.0[priors.len() - 1])
    }

    /// The frequency of a model.
    pub(super) fn weight(&self, levels: [usize; 3]) -> f64 {
        self.0
            .iter()
            .zip(levels)
            .map(|(weights, level)| weights[level])
            .product()
    }

    /// Whether a model's correlation is worth trying on further rows. Every coefficient is, with
    /// the commonest share, so that a rare row can still show its own.
    pub(super) fn is_plausible(&self, [coefficient, share, _]: [usize; 3]) -> bool {
        let [coefficients, shares, _] = &self.0;
        coefficients[coefficient] * shares[share] > 1e-3
            || shares.iter().all(|&other| other <= shares[share])
    }

    /// The noise whose parameters are the table's means; for trends, on a logarithmic scale.
    pub(super) fn typical(&self, candidates: &Candidates) -> Result<Noise, Error> {
        let mut means = Array1::zeros(4);
        for model in 0..candidates.len() {
            let noise = candidates.drawn(model)?;
            let parameters = array![
                noise.coefficient(),
                noise.white(),
                noise.shared(),
                noise.trend().ln_1p()
            ];
            means.scaled_add(self.weight(candidates.levels(model)), &parameters);
        }
        let rounded = |value: f64| (value.max(0.0) * 100.0).floor() / 100.0;
        Noise::ar1(rounded(means[0]))?
            .with_white(rounded(means[1]))?
            .with_shared(rounded(means[2]))?
            .with_trend(rounded(means[3].exp_m1()))
    }

    /// Chance alone gives a parameter that is 0 throughout a few percent at other levels, which
    /// would double the smallest p-values. If a large table is no worse off without them, they go,
    /// but for a trace that lets a rare row still show its own noise.
    fn drop_if_chance(&mut self, candidates: &Candidates, blocks: &[Block], axis: usize) {
        if rows(blocks) < LARGE_TABLE || !(0.9..1.0).contains(&self.0[axis][0]) {
            return;
        }
        let likelihoods = self.given_the_others(candidates, blocks, axis);
        let plain = first_level_only(&self.0[axis]);
        if ln_likelihood(&likelihoods, &self.0[axis]) - ln_likelihood(&likelihoods, &plain) < CHANCE
        {
            self.0[axis] = plain;
        }
    }

    /// Each block's likelihoods at the levels of one parameter, averaged over the other two.
    fn given_the_others(
        &self,
        candidates: &Candidates,
        blocks: &[Block],
        axis: usize,
    ) -> Vec<Array2<f64>> {
        let collapse = |block: &Block| {
            let mut collapsed = Array2::<f32>::zeros((self.0[axis].len(), block.rows.len()));
            for (model, line) in block.likelihoods.rows().into_iter().enumerate() {
                let levels = candidates.levels(model);
                let weight = self.weight(levels) / self.0[axis][levels[axis]];
                collapsed
                    .row_mut(levels[axis])
                    .scaled_add(weight as f32, &line);
            }
            collapsed.mapv(f64::from)
        };
        blocks.par_iter().map(collapse).collect()
    }
}

fn first_level_only(weights: &Array1<f64>) -> Array1<f64> {
    let mut plain = weights.mapv(|weight| weight.min(TRACE));
    plain[0] += 1.0 - plain.sum();
    plain
}

/// Moves `weights` towards the maximum of Σ ln(likelihood·weights) + Σ prior·ln(weights), and
/// returns the gain.
fn climb(likelihoods: &[Array2<f64>], prior: &Array1<f64>, weights: &mut Array1<f64>) -> f64 {
    let total = likelihoods.iter().map(Array2::ncols).sum::<usize>() as f64 + prior.sum();
    let height =
        |weights: &Array1<f64>| ln_likelihood(likelihoods, weights) + prior.dot(&weights.ln());
    let start = height(weights);
    let mut reached = start;
    for _ in 0..8 {
        // In relative changes of the weights, the slope and curvature are sums of posteriors.
        let moments = |block: &Array2<f64>| {
            let posteriors =
                block * &weights.view().insert_axis(Axis(1)) * mixed(block, weights).recip();
            (
                posteriors.sum_axis(Axis(1)),
                posteriors.dot(&posteriors.t()),
            )
        };
        let (mut slope, mut curvature) = (
            prior - &*weights * total,
            Array2::zeros((prior.len(), prior.len())),
        );
        for (rows, products) in likelihoods.par_iter().map(moments).collect::<Vec<_>>() {
            (slope, curvature) = (slope + rows, curvature + products);
        }
        // The second term keeps a weight that should fall from being sent below zero.
        curvature.diag_mut().zip_mut_with(
            &(prior + &slope.mapv(|slope| (-slope).max(0.0))),
            |c, extra| *c += extra,
        );
        let Some((sizes, axes)) = symmetric_eigen(curvature.view()) else {
            break;
        };
        let step = axes.dot(&(axes.t().dot(&slope) / sizes));
        if step.dot(&slope) < TOLERANCE / 4.0 {
            break;
        }
        let moved = |length: f64| {
            let moved = &*weights * &step.mapv(|change| (1.0 + length * change).max(0.1));
            let moved = &moved / moved.sum();
            (height(&moved), moved)
        };
        match [1.0, 0.4, 0.1, 0.02]
            .into_iter()
            .map(moved)
            .find(|(height, _)| *height > reached)
        {
            Some(better) => (reached, *weights) = better,
            None => break,
        }
    }
    reached - start
}

fn rows(blocks: &[Block]) -> usize {
    blocks.iter().map(|block| block.rows.len()).sum()
}

fn ln_likelihood(likelihoods: &[Array2<f64>], weights: &Array1<f64>) -> f64 {
    let block = |block: &Array2<f64>| mixed(block, weights).ln().sum();
    likelihoods
        .par_iter()
        .map(block)
        .collect::<Vec<f64>>()
        .iter()
        .sum()
}

/// Each row's likelihood under the mixture.
fn mixed(block: &Array2<f64>, weights: &Array1<f64>) -> Array1<f64> {
    let mut mixed = Array1::zeros(block.ncols());
    block
        .rows()
        .into_iter()
        .zip(weights)
        .for_each(|(line, &weight)| mixed.scaled_add(weight, &line));
    mixed
}
