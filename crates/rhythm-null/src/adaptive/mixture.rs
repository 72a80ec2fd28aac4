//! How often each noise model occurs in a table.
//!
//! The three parameters are taken to vary independently between rows, and their frequencies are
//! fitted in turn.

use rayon::prelude::*;
use rhythm_core::{
    Error, Noise,
    ndarray::{Array1, Array2, array},
};

use super::{
    candidates::Candidates,
    likelihood::Block,
    weights::{TOLERANCE, climb, ln_likelihood},
};

const MOST_SWEEPS: usize = 30;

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
        let margin = CHANCE + GAIN_OF_TRENDS * rows(blocks) as f64;
        // The fit is not concave, and either start may stall. The mild one has the benefit of doubt.
        let onward = [mixture.0[0].clone(), mixture.0[1].clone(), start[2].clone()];
        let mut fresh = Self(start);
        climb(
            &fresh.given_the_others(candidates, blocks, 2),
            &prior[2],
            &mut fresh.0[2],
        );
        let [onward, fresh] =
            [Self(onward), fresh].map(|mut free| (free.ascend(candidates, blocks, &prior), free));
        let (with, free) = if onward.0 > fresh.0 + margin {
            onward
        } else {
            fresh
        };
        if with > without + margin {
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

fn rows(blocks: &[Block]) -> usize {
    blocks.iter().map(|block| block.rows.len()).sum()
}
