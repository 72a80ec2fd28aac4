//! Draws from the candidate noise models.

use rhythm_core::{
    Design, Error, Noise,
    numerics::{
        projector::Nuisance,
        whitener::{Colouring, Correlation},
    },
};

use super::{
    candidates::{Candidates, Share},
    continuation::Continuation,
};

pub(super) struct Recipes {
    /// One for each run of models that differ only in trend.
    colourings: Vec<Colouring>,
    /// One for each model.
    slope_sds: Vec<f64>,
    line: Vec<f64>,
    /// For each colouring whose replicates are series of their own, the times at which they go on.
    tracks: Vec<Vec<Continuation>>,
}

impl Recipes {
    pub(super) fn new(design: &Design, candidates: &Candidates) -> Result<Self, Error> {
        let noises: Vec<Noise> = (0..candidates.len())
            .map(|model| candidates.drawn(model))
            .collect::<Result<_, _>>()?;
        let colouring = |&noise| Colouring::new(&Correlation::new(design, noise));
        let tracks = |model: usize| match candidates.shares[candidates.levels(model).share] {
            Share::None
            | Share::Common(_)
            | Share::Fitted {
                has_tracks: true, ..
            } => Continuation::all(design, noises[model].coefficient(), 1.0),
            _ => Vec::new(),
        };
        Ok(Self {
            tracks: (0..noises.len())
                .step_by(candidates.trend_variances.len())
                .map(tracks)
                .collect(),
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
        let correlation = model / (self.slope_sds.len() / self.colourings.len());
        self.colourings[correlation].apply(values);
        self.tracks[correlation]
            .iter()
            .for_each(|time| time.apply(values));
        let slope = slope * self.slope_sds[model];
        values
            .iter_mut()
            .zip(&self.line)
            .for_each(|(value, time)| *value += slope * time);
    }
}
