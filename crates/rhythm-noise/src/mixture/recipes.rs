//! Draws from the candidate noise models.

use rhythm_core::{
    Design, Error, Noise,
    numerics::{
        projector::Nuisance,
        whitener::{Colouring, Correlation},
    },
};

use super::candidates::Candidates;

pub(super) struct Recipes {
    /// One for each run of models that differ only in trend.
    colourings: Vec<Colouring>,
    /// One for each model.
    slope_sds: Vec<f64>,
    line: Vec<f64>,
}

impl Recipes {
    pub(super) fn new(design: &Design, candidates: &Candidates) -> Result<Self, Error> {
        let noises: Vec<Noise> = (0..candidates.len())
            .map(|model| candidates.drawn(model))
            .collect::<Result<_, _>>()?;
        let colouring = |&noise| Colouring::new(&Correlation::new(design, noise));
        Ok(Self {
            colourings: noises
                .iter()
                .step_by(candidates.trend_variances.len())
                .map(colouring)
                .collect(),
            slope_sds: noises
                .iter()
                .map(|noise| (noise.trend() / (1.0 - noise.shared())).sqrt())
                .collect(),
            line: Nuisance::new(design, Noise::INDEPENDENT).line().to_vec(),
        })
    }

    /// Turns normal numbers, one a sample in time order and one for the slope, into a model's noise.
    pub(super) fn apply(&self, model: usize, slope: f64, values: &mut [f64]) {
        self.colourings[model / (self.slope_sds.len() / self.colourings.len())].apply(values);
        let slope = slope * self.slope_sds[model];
        values
            .iter_mut()
            .zip(&self.line)
            .for_each(|(value, time)| *value += slope * time);
    }
}
