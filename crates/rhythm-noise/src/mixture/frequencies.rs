//! How often each noise model occurs in a table.
//!
//! The three parameters are taken to vary independently between rows, and their frequencies are
//! fitted in turn.

use rayon::prelude::*;
use rhythm_core::ndarray::{Array1, Array2};

use super::{
    candidates::Candidates,
    likelihood::Block,
    newton::{TOLERANCE, climb, ln_likelihood},
    parameter::{ByParameter, Parameter},
};

/// A correlation that fewer rows than this share have is not tried on further rows.
const RARE: f64 = 1e-3;

/// A model that is rarer than this is left out while the others' frequencies are fitted.
const NEGLIGIBLE: f64 = 1e-8;

/// The frequency of each level of each parameter.
#[derive(Clone)]
pub(super) struct Frequencies(ByParameter<Array1<f64>>);

/// What they are fitted to.
struct Problem<'a> {
    candidates: &'a Candidates,
    blocks: &'a [Block],
    priors: ByParameter<Array1<f64>>,
    most_sweeps: usize,
}

impl Frequencies {
    /// The mode of the posterior. It is not concave, since a wander and a trend look alike, so it is
    /// sought twice: with the wander having the first claim, and from the fit to the whole table with
    /// the trend having it.
    pub(super) fn fit(candidates: &Candidates, blocks: &[Block], most_sweeps: usize) -> Self {
        let rows = blocks.iter().map(|block| block.rows.len()).sum();
        let priors = ByParameter::from_fn(|parameter| candidates.prior(parameter, rows));
        let problem = Problem {
            candidates,
            blocks,
            priors,
            most_sweeps,
        };
        let start = Self(ByParameter::from_fn(|parameter| {
            candidates.expected(parameter)
        }));
        let (mut wander, mut trend) = (start.clone(), start.clone());
        wander.0.trend.fill(0.0);
        wander.0.trend[0] = 1.0;
        wander.ascend(&problem, &[Parameter::Coefficient, Parameter::Share]);
        wander.0.trend = start.0.trend;
        for parameter in Parameter::ALL {
            trend.0[parameter] *= 0.1;
            trend.0[parameter][candidates.fitted[parameter]] += 0.9;
        }
        trend.ascend(&problem, &[Parameter::Trend]);
        match wander.ascend(&problem, &Parameter::ALL) >= trend.ascend(&problem, &Parameter::ALL) {
            true => wander,
            false => trend,
        }
    }

    /// Fits some of the parameters, and returns the log posterior of those.
    fn ascend(&mut self, problem: &Problem<'_>, parameters: &[Parameter]) -> f64 {
        let mut last = (Vec::new(), parameters[0]);
        for _ in 0..problem.most_sweeps {
            let mut gain = 0.0;
            for &parameter in parameters {
                last = (self.given_the_others(problem, parameter), parameter);
                gain += climb(&last.0, &problem.priors[parameter], &mut self.0[parameter]);
            }
            if gain < TOLERANCE {
                break;
            }
        }
        let ln_prior =
            |&parameter: &Parameter| problem.priors[parameter].dot(&self.0[parameter].ln());
        ln_likelihood(&last.0, &self.0[last.1]) + parameters.iter().map(ln_prior).sum::<f64>()
    }

    /// The frequency of each model.
    pub(super) fn of_models(&self, candidates: &Candidates) -> Array1<f64> {
        Array1::from_shape_fn(candidates.len(), |model| {
            let levels = candidates.levels(model);
            Parameter::ALL
                .map(|parameter| self.0[parameter][levels[parameter]])
                .iter()
                .product()
        })
    }

    /// Whether a model's correlation is worth trying on further rows. Every coefficient is, with
    /// the commonest share, so that a rare row can still show its own.
    pub(super) fn is_plausible(&self, levels: ByParameter<usize>) -> bool {
        let (shares, own) = (&self.0.share, self.0.share[levels.share]);
        self.0.coefficient[levels.coefficient] * own > RARE
            || shares.iter().all(|&other| other <= own)
    }

    /// Each block's likelihoods at the levels of one parameter, averaged over the other two.
    fn given_the_others(&self, problem: &Problem<'_>, parameter: Parameter) -> Vec<Array2<f64>> {
        let mut others = self.clone();
        others.0[parameter].fill(1.0);
        let weights = others.of_models(problem.candidates);
        let collapse = |block: &Block| {
            let mut collapsed = Array2::<f32>::zeros((self.0[parameter].len(), block.rows.len()));
            for (model, line) in block.likelihoods.rows().into_iter().enumerate() {
                if weights[model] > NEGLIGIBLE {
                    let level = problem.candidates.levels(model)[parameter];
                    collapsed
                        .row_mut(level)
                        .scaled_add(weights[model] as f32, &line);
                }
            }
            collapsed.mapv(f64::from)
        };
        problem.blocks.par_iter().map(collapse).collect()
    }
}
