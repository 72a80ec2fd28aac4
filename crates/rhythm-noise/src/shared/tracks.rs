//! Replicates that are series of their own, like animals followed over time.
//!
//! How such replicates differ from their mean is correlated from one time to the next. That says
//! nothing of a rhythm, which is in the mean, but it is order, and must not pass for hidden factors.

use rhythm_core::{
    Design, Error, Noise,
    ndarray::{Array2, Axis},
    numerics::projector::Nuisance,
};

/// The series that each sample belongs to: its subject, or else its place among the replicates.
pub(super) struct Tracks<'a> {
    design: &'a Design,
    /// Each sample's time and track, in time order.
    places: Vec<(usize, usize)>,
    /// The design of a single track, and what is removed from it.
    single: Design,
    nuisance: Nuisance,
}

impl<'a> Tracks<'a> {
    /// `None` without replicates.
    pub(super) fn new(design: &'a Design) -> Option<Self> {
        let single = Design::new(design.distinct_times())
            .ok()
            .filter(|_| design.has_replicates())?;
        let mut subject_of = vec![None; design.samples()];
        for (subject, samples) in design
            .subjects()
            .and_then(|own| own.classes())
            .iter()
            .flatten()
            .enumerate()
        {
            samples
                .iter()
                .for_each(|&sample| subject_of[sample] = Some(subject));
        }
        let mut places = Vec::new();
        for (time, replicates) in design.replicates().iter().enumerate() {
            let samples = design.order()[replicates.clone()].iter().enumerate();
            places.extend(
                samples.map(|(place, &sample)| (time, subject_of[sample].unwrap_or(place))),
            );
        }
        let nuisance = match design.subjects() {
            Some(_) => Nuisance::new(&single, Noise::INDEPENDENT),
            None => Nuisance::none(&single),
        };
        Some(Self {
            design,
            places,
            single,
            nuisance,
        })
    }

    /// What it adds to the samples' covariance, and to the logarithm of its determinant, if the
    /// tracks have this `share` of the correlation of `noise`. The second is exact for equal tracks.
    pub(super) fn addition(&self, noise: Noise, share: f64) -> Result<(Array2<f64>, f64), Error> {
        let own = Noise::ar1(noise.coefficient())?
            .with_white((1.0 - share * (1.0 - noise.white())).min(0.999))?;
        let nuisance = self.nuisance.with_noise(&self.single, own);
        let (correlation, samples) = (nuisance.covariance(), self.places.len());
        let mut addition = Array2::from_shape_fn((samples, samples), |(row, column)| {
            let ((early, track), (late, other)) = (self.places[row], self.places[column]);
            correlation[[early, late]] * f64::from(track == other && early != late)
        });
        for axis in [Axis(0), Axis(1)] {
            for replicates in self.design.replicates() {
                let mut block = addition.slice_axis_mut(axis, replicates.clone().into());
                let mean = block.sum_axis(axis).insert_axis(axis) / replicates.len() as f64;
                block -= &mean;
            }
        }
        let free_tracks = samples as f64 / self.single.samples() as f64 - 1.0;
        Ok((addition, free_tracks * nuisance.ln_determinant()))
    }
}
