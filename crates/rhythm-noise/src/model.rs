//! All that was learnt of one group, and draws from it.

use rayon::prelude::*;
use rhythm_core::{
    Design, Error, Learnt, Noise, Sampler, Setup,
    ndarray::{Array2, ArrayView1, ArrayView2, ArrayViewMut1, ArrayViewMut2, Axis, CowArray, s},
    numerics::{
        batch::{Batch, Needs},
        blocks::block_rows,
        lanes::*,
        projector::{Nuisance, Projector},
        random::{Stream, normal_table},
    },
};

use crate::{
    Belief, FirstLook, Mixture, Recolouring, Rows, Variance, VariancePrior,
    marginals::{Marginals, Ranks, Shape},
    rows::{moments, spread},
    shared::nuisance_and_rhythm,
    variance::Predictive,
};

/// The normal numbers that a draw takes beyond one a sample: to choose the model, for the slope, and
/// for the variance.
const EXTRA_NORMALS: usize = 3;

/// Draws from which a stratum's unit is found. They are compared with the numbers that made them,
/// which cancels most of their chance.
const PILOT_DRAWS: usize = 256;

/// The noise of one group of samples, as a [`Sampler`].
pub struct NoiseModel<'a> {
    learnt: Learnt,
    belief: Option<Belief>,
    mixture: Mixture,
    marginals: Marginals<'a>,
    /// For each stratum, the variances of its draws; absent if they do not matter.
    variances: Vec<Option<Predictive>>,
}

impl<'a> NoiseModel<'a> {
    pub(crate) fn new(
        table: ArrayView2<'a, f64>,
        rows: &Rows,
        look: &FirstLook,
        belief: Option<Belief>,
        recolouring: Option<Recolouring>,
    ) -> Result<Self, Error> {
        let mut learnt = Learnt::new(look.setup().clone());
        let mut quiet = look.without_distant_rhythms(table);
        if let Some(recolouring) = recolouring {
            let adjusted = recolouring.apply(quiet.view(), rows);
            // The rhythms that were set aside are put back as they were.
            learnt.values = Some(match quiet.is_view() {
                true => adjusted.clone(),
                false => &adjusted + &table - &quiet,
            });
            (learnt.null_df, learnt.shared) =
                (recolouring.null_df(), Some(recolouring.shared().clone()));
            quiet = CowArray::from(adjusted);
        }
        let marginals = Marginals::new(look.setup().design(), quiet)?;
        let mixture = Mixture::fit(
            look.setup(),
            look.rhythmic(),
            rows,
            &marginals,
            belief.as_ref(),
        )?;
        learnt.setup = learnt.setup.with_noise(mixture.typical());
        learnt.rows = rows.priors().to_vec();
        let mut model = Self {
            learnt,
            belief,
            mixture,
            marginals,
            variances: Vec::new(),
        };
        model.moderate(rows)?;
        Ok(model)
    }

    /// How far the table supports each kind of orderly noise; `None` if it is too small to say.
    pub fn belief(&self) -> Option<&Belief> {
        self.belief.as_ref()
    }

    /// Learns the variance to expect of each row, and the setup of each stratum.
    fn moderate(&mut self, rows: &Rows) -> Result<(), Error> {
        let (setup, noises) = (&self.learnt.setup, self.mixture.noises());
        let mut members = vec![Vec::new(); noises.len()];
        for &row in rows.by_level() {
            self.mixture
                .stratum(row)
                .into_iter()
                .for_each(|stratum| members[stratum as usize].push(row));
        }
        let mut variances = vec![Variance::default(); rows.priors().len()];
        for (class, (members, &noise)) in members.iter().zip(noises).enumerate() {
            let nuisance = nuisance_and_rhythm(setup, noise);
            let blocks = members
                .par_chunks(block_rows(setup.design().samples()))
                .map(|block| {
                    residual_variances(
                        setup.design(),
                        &nuisance,
                        self.marginals.values().select(Axis(0), block).view(),
                    )
                });
            for (&row, own) in members
                .iter()
                .zip(blocks.collect::<Vec<_>>().into_iter().flatten())
            {
                let (level, weight) = (rows.priors()[row].level, rows.priors()[row].weight);
                variances[row] = Variance {
                    level,
                    weight,
                    class,
                    ..own
                };
            }
        }
        let by_level: Vec<Variance> = rows.by_level().iter().map(|&row| variances[row]).collect();
        let prior = match rows.are_standardised(setup.design()) {
            true => VariancePrior::default(),
            false => VariancePrior::fit(&by_level),
        };
        self.learnt
            .rows
            .par_iter_mut()
            .zip(&variances)
            .with_min_len(1024)
            .for_each(|(row, variance)| {
                let sd = (prior.ln_prior(variance) / 2.0).exp();
                if variance.df > 0.0 && prior.df(variance.class) > 0.0 && sd.is_normal() {
                    row.sd = sd;
                }
            });
        let stratum = |(class, &noise): (usize, &Noise)| {
            setup
                .clone()
                .with_noise(noise)
                .with_prior_df(prior.df(class))
        };
        let strata: Vec<Setup> = noises
            .iter()
            .enumerate()
            .map(stratum)
            .collect::<Result<_, _>>()?;
        let predictive = |class: usize| {
            self.predictive(
                &prior,
                class,
                &strata[class],
                &spread(&members[class], PILOT_DRAWS),
            )
        };
        self.variances = (0..strata.len()).into_par_iter().map(predictive).collect();
        self.learnt.strata = strata;
        Ok(())
    }

    /// The variances to give a stratum's draws, so that once whitened they vary as its rows do.
    fn predictive(
        &self,
        prior: &VariancePrior,
        class: usize,
        setup: &Setup,
        members: &[usize],
    ) -> Option<Predictive> {
        prior.predictive(class, 0.0)?;
        let (design, samples) = (setup.design(), setup.design().samples());
        let normals = normal_table(&mut Stream(0).leaf(0), (PILOT_DRAWS, self.normals()));
        let [mut drawn, mut plain] = [(); 2].map(|()| Array2::zeros((PILOT_DRAWS, samples)));
        let (mut room, mut ranks) = (vec![0.0; samples], Ranks::default());
        for (index, (&row, normals)) in members.iter().cycle().zip(normals.rows()).enumerate() {
            self.draw(
                row,
                normals,
                Some(1.0),
                &mut room,
                &mut ranks,
                drawn.row_mut(index),
            );
            self.marginals
                .with_gaps(row, &normals.to_vec(), plain.row_mut(index));
        }
        let [drawn, plain] =
            [(drawn, setup.noise()), (plain, Noise::INDEPENDENT)].map(|(values, noise)| {
                residual_variances(design, &nuisance_and_rhythm(setup, noise), values.view())
            });
        let [drawn, plain] = [drawn, plain].map(|own| moments(own.iter().map(|row| row.ln_value)));
        let mut predictive =
            prior.predictive(class, (drawn.squares - plain.squares) / PILOT_DRAWS as f64)?;
        predictive.scale *= ((plain.mean - drawn.mean) / 2.0).exp();
        Some(predictive)
    }

    /// One draw like `row`. It has the standard deviation `sd` if that is given, and otherwise any.
    fn draw(
        &self,
        row: usize,
        normals: ArrayView1<'_, f64>,
        sd: Option<f64>,
        room: &mut [f64],
        ranks: &mut Ranks,
        mut out: ArrayViewMut1<'_, f64>,
    ) {
        let samples = room.len();
        ArrayViewMut1::from(&mut *room).assign(&normals.slice(s![..samples]));
        self.mixture
            .colour(row, normals[samples], normals[samples + 1], room);
        // Ranks and ties blurred the correlation that was learnt, and will blur the draw's once more.
        let sharpening = self.marginals.reliability(row).recip() - 1.0;
        let unit = sd.unwrap_or(1.0);
        for (value, normal) in room.iter_mut().zip(normals) {
            *value = (*value + sharpening * (*value - normal)) * unit;
        }
        if self
            .marginals
            .class(row)
            .is_some_and(|class| class.shape == Shape::Normal)
        {
            return self.marginals.with_gaps(row, room, out);
        }
        self.marginals.with_values(row, room, ranks, out.view_mut());
        if sd.is_some() {
            let (wanted, own) = (moments(room.iter().copied()), moments(out.iter().copied()));
            let factor = (wanted.squares / own.squares).sqrt();
            out.mapv_inplace(|value| (value - own.mean) * factor);
        }
    }
}

impl Sampler for NoiseModel<'_> {
    fn normals(&self) -> usize {
        self.learnt.setup.design().samples() + EXTRA_NORMALS
    }

    fn stratum(&self, row: usize) -> Option<u32> {
        self.mixture.stratum(row)
    }

    fn likeness(&self, row: usize) -> f64 {
        self.marginals.likeness(row)
    }

    fn draw_block(
        &self,
        rows: &[usize],
        normals: ArrayView2<'_, f64>,
        mut out: ArrayViewMut2<'_, f64>,
    ) {
        let (mut room, mut ranks) = (vec![0.0; out.ncols()], Ranks::default());
        for ((&row, normals), out) in rows.iter().zip(normals.rows()).zip(out.rows_mut()) {
            let variances = self
                .stratum(row)
                .and_then(|stratum| self.variances[stratum as usize]);
            let sd = variances.map(|variances| variances.sd(normals[room.len() + 2]));
            self.draw(row, normals, sd, &mut room, &mut ranks, out);
        }
    }

    fn learnt(&self) -> Option<&Learnt> {
        Some(&self.learnt)
    }

    fn summary(&self) -> Option<String> {
        Some(crate::summary::of(&self.learnt))
    }
}

/// The mean square, with its degrees of freedom, of what the nuisance leaves of each row.
fn residual_variances(
    design: &Design,
    nuisance: &Nuisance,
    rows: ArrayView2<'_, f64>,
) -> Vec<Variance> {
    dispatch!(level(), simd => in_lanes(simd, design, nuisance, rows))
}

#[simd]
fn in_lanes<S: Simd>(
    simd: S,
    design: &Design,
    nuisance: &Nuisance,
    rows: ArrayView2<'_, f64>,
) -> Vec<Variance> {
    let (mut batch, mut projector) = (Batch::new(simd, rows.ncols()), Projector::new(simd));
    let mut variances = Vec::with_capacity(rows.nrows() + LANES);
    for first in (0..rows.nrows()).step_by(LANES) {
        batch.load(design, Needs::LEAST, rows, first);
        if batch.new_mask {
            projector.prepare(simd, nuisance, &batch.mask);
        }
        projector.residuals(simd, nuisance, &mut batch.centred);
        // A row that is all rhythm leaves only rounding.
        let squares = dot(simd, &batch.centred, &batch.centred).max(batch.squares * 1e-18);
        let logs =
            ln(squares / projector.df.max(1.0)) + ln(Lanes::load_array(simd, batch.scale)) * 2.0;
        let own = |lane: usize| Variance {
            ln_value: logs[lane],
            df: projector.df[lane],
            ..Variance::default()
        };
        variances.extend((0..LANES).map(own));
    }
    variances.truncate(rows.nrows());
    variances
}
