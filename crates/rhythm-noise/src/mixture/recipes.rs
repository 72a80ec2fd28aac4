//! Draws from the candidate noise models.

use std::ops::Range;

use rhythm_core::{
    Design, Error, Noise,
    numerics::{
        projector::Nuisance,
        whitener::{Colouring, Correlation},
    },
};

use super::candidates::{Candidates, Share};

pub(super) struct Recipes {
    /// One for each run of models that differ only in trend.
    colourings: Vec<Colouring>,
    /// One for each model.
    slope_sds: Vec<f64>,
    line: Vec<f64>,
    /// For each colouring whose replicates are series of their own, the times at which they go on.
    tracks: Vec<Vec<Continuation>>,
}

/// A time that has as many replicates as the one before.
struct Continuation {
    replicates: Range<usize>,
    correlation: f64,
}

impl Continuation {
    fn all(design: &Design, coefficient: f64) -> Vec<Self> {
        let (step, pairs) = (
            design.step(),
            design
                .replicates()
                .windows(2)
                .zip(design.distinct_times().windows(2)),
        );
        let continued = pairs.filter(|(two, _)| {
            coefficient > 0.0 && two[0].len() == two[1].len() && two[1].len() > 1
        });
        let each = continued.map(|(two, times)| Self {
            replicates: two[1].clone(),
            correlation: coefficient.powf((times[1] - times[0]) / step),
        });
        each.collect()
    }

    /// Correlates the replicates' departures from their mean with those at the time before.
    fn apply(&self, values: &mut [f64]) {
        let count = self.replicates.len();
        let (before, now) =
            values[self.replicates.start - count..self.replicates.end].split_at_mut(count);
        let [earlier, mean] = [&*before, &*now].map(|own| own.iter().sum::<f64>() / count as f64);
        let fresh = (1.0 - self.correlation * self.correlation).sqrt();
        for (value, before) in now.iter_mut().zip(before) {
            *value = mean + fresh * (*value - mean) + self.correlation * (*before - earlier);
        }
    }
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
            } => Continuation::all(design, noises[model].coefficient()),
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
