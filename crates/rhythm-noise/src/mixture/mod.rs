//! How the noise differs from row to row.
//!
//! 1. A cosine of the period range is removed from each row, and its harmonics too if the row looks
//!    rhythmic, so that a rhythm is not taken for autocorrelation.
//! 2. What is left gives the row's likelihood under each of a grid of [`Noise`] models.
//! 3. All rows together give the models' frequencies in the table.
//! 4. Rows that are alike form a stratum, which draws from the models that are probable for them.

mod candidates;
mod continuation;
mod frequencies;
mod likelihood;
mod newton;
mod parameter;
mod recipes;
mod rhythm_space;
mod strata;

use candidates::Candidates;
use frequencies::Frequencies;
use likelihood::Likelihood;
use rayon::{iter::Either, prelude::*};
use recipes::Recipes;
use rhythm_core::{
    Design, Error, Noise, Setup,
    ndarray::{Array1, Array2, ArrayView2},
    numerics::random::{Stream, normal_table},
};
pub(crate) use rhythm_space::near;
use rhythm_space::{CLEAR, FAINT, rhythm_space};
use strata::Strata;

use crate::{Belief, Rows, marginals::Marginals};

/// The most values, and the most likelihoods, that the models' frequencies are estimated from.
const LEARNING_VALUES: usize = 400_000;
const LEARNING_LIKELIHOODS: usize = 14_000_000;

/// Where rows share noise, this many say all that the one experiment can.
const DEPENDENT_ROWS: usize = 2048;

/// The most sweeps over the parameters, in the real fit and in a rough one.
const SWEEPS: usize = 30;
const ROUGH_SWEEPS: usize = 3;

/// The noise models of a table's rows, in strata.
pub struct Mixture {
    strata: Strata,
    recipes: Recipes,
    typical: Noise,
}

impl Mixture {
    /// Fits the rows of `marginals`, of which some may be `rhythmic`. Without a `belief`, every kind
    /// of noise is as plausible as the rows make it.
    ///
    /// # Errors
    /// Unless there is one entry of `rhythmic` a row.
    pub fn fit(
        setup: &Setup,
        rhythmic: &[bool],
        rows: &Rows,
        marginals: &Marginals<'_>,
        belief: Option<&Belief>,
    ) -> Result<Self, Error> {
        Error::check_length(
            "flags, one for each row",
            rows.priors().len(),
            rhythmic.len(),
        )?;
        let design = setup.design();
        let candidates = Candidates::new(design, belief).with_white_share(setup);
        let [faint, clear] = [FAINT, CLEAR].map(|allowance| {
            Likelihood::new(
                design,
                rhythm_space(setup, allowance)?,
                &candidates,
                marginals,
            )
        });
        let mut likelihoods = [faint?, clear?];
        let learning_rows =
            (LEARNING_VALUES / design.samples()).min(LEARNING_LIKELIHOODS / candidates.len());
        let is_dependent = belief.is_some_and(|belief| belief.draws < DEPENDENT_ROWS as f64 / 2.0);
        let learning = rows.sample(learning_rows.clamp(
            1024,
            if is_dependent {
                DEPENDENT_ROWS
            } else {
                usize::MAX
            },
        ));
        let mut is_left = vec![true; rhythmic.len()];
        learning.iter().for_each(|&row| is_left[row] = false);
        let split = |rows: Vec<usize>| -> (Vec<usize>, Vec<usize>) {
            let usable = rows
                .into_iter()
                .filter(|&row| marginals.class(row).is_some());
            usable.partition(|&row| rhythmic[row])
        };

        let (clear, faint) = split(learning);
        let sample: Vec<_> = likelihoods[0]
            .of(faint)
            .chain(likelihoods[1].of(clear))
            .collect();
        let frequencies = Frequencies::fit(&candidates, &sample, SWEEPS);
        for likelihood in &mut likelihoods {
            likelihood.keep(|model| frequencies.is_plausible(candidates.levels(model)));
        }
        let (clear, faint) = split((0..is_left.len()).filter(|&row| is_left[row]).collect());
        let rest = likelihoods[0].of(faint).chain(likelihoods[1].of(clear));
        let all = [Either::Left(sample.into_par_iter()), Either::Right(rest)];
        let weights = frequencies.of_models(&candidates);
        Ok(Self {
            strata: Strata::new(
                &candidates,
                &weights,
                marginals,
                is_left.len(),
                all.into_iter(),
            )?,
            recipes: Recipes::new(design, &candidates)?,
            typical: candidates.mean(&weights)?,
        })
    }

    /// The noise whose parameters are the table's means.
    pub fn typical(&self) -> Noise {
        self.typical
    }

    /// The same for each stratum.
    pub fn noises(&self) -> &[Noise] {
        self.strata.noises()
    }

    /// A row's stratum; `None` if it cannot be tested.
    pub fn stratum(&self, row: usize) -> Option<u32> {
        self.strata.of(row)
    }

    /// Turns normal numbers, one a sample in time order, into noise like that of `row`. Two more
    /// choose the model and the slope.
    pub(crate) fn colour(&self, row: usize, choice: f64, slope: f64, values: &mut [f64]) {
        self.recipes
            .apply(self.strata.model(row, choice), slope, values);
    }
}

/// The models' frequencies alone, from a few rows and a coarser grid.
pub(crate) struct RoughMixture<'a> {
    design: &'a Design,
    candidates: Candidates,
    weights: Array1<f64>,
}

impl<'a> RoughMixture<'a> {
    pub(crate) fn fit(setup: &'a Setup, rows: ArrayView2<'_, f64>) -> Result<Self, Error> {
        let design = setup.design();
        let (candidates, marginals) =
            (Candidates::new(design, None), Marginals::new(design, rows)?);
        let usable = (0..rows.nrows()).filter(|&row| marginals.class(row).is_some());
        let likelihood =
            Likelihood::new(design, rhythm_space(setup, FAINT)?, &candidates, &marginals)?;
        let blocks: Vec<_> = likelihood.of(usable.collect()).collect();
        let weights = Frequencies::fit(&candidates, &blocks, ROUGH_SWEEPS).of_models(&candidates);
        Ok(Self {
            design,
            candidates,
            weights,
        })
    }

    pub(crate) fn typical(&self) -> Result<Noise, Error> {
        self.candidates.mean(&self.weights)
    }

    /// Series from each model in proportion to its frequency. They are the same for every seed.
    pub(crate) fn draws(&self, count: usize) -> Result<Array2<f64>, Error> {
        let (recipes, samples) = (
            Recipes::new(self.design, &self.candidates)?,
            self.design.samples(),
        );
        let normals = normal_table(&mut Stream(0).leaf(0), (count, samples + 1));
        let mut draws = Array2::zeros((count, samples));
        let (mut model, mut passed) = (0, self.weights[0]);
        for (index, mut draw) in draws.rows_mut().into_iter().enumerate() {
            while passed < (index as f64 + 0.5) / count as f64 && model + 1 < self.weights.len() {
                model += 1;
                passed += self.weights[model];
            }
            let mut normals = normals.row(index).to_vec();
            recipes.apply(model, normals[samples], &mut normals[..samples]);
            for (&column, &value) in self.design.order().iter().zip(&normals) {
                draw[column] = value;
            }
        }
        Ok(draws)
    }
}

#[cfg(test)]
mod tests {
    use rhythm_core::ndarray::{Axis, concatenate};

    use super::*;
    use crate::testing::{circadian, noise};

    #[test]
    fn two_kinds_of_rows_get_their_own_noise() {
        let setup = circadian(48, 1.0, 1);
        let [calm, slow] = [0.0, 0.7].map(|a| noise(&setup, 1000, Noise::ar1(a).unwrap()));
        let table = concatenate![Axis(0), calm, slow];
        let rows = Rows::new(setup.design(), table.view()).unwrap();
        let marginals = Marginals::new(setup.design(), table.view()).unwrap();
        let mixture = Mixture::fit(&setup, &[false; 2000], &rows, &marginals, None).unwrap();
        let mean = |rows: std::ops::Range<usize>| {
            let own = rows.map(|row| mixture.noises()[mixture.stratum(row).unwrap() as usize]);
            own.map(Noise::coefficient).sum::<f64>() / 1000.0
        };
        assert!(mean(0..1000) < 0.1 && (0.6..0.8).contains(&mean(1000..2000)));
    }
}
