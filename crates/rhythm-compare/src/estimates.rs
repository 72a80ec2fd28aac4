//! Amplitudes, peak times and baselines with their intervals, by the delta method.

use std::f64::consts::TAU;

use rhythm_core::{Rhythm, ndarray::Array1};

use crate::{Estimate, wald::Coefficients};

/// One row's cosines and sines.
pub(crate) struct Rhythms<'a> {
    pub(crate) coefficients: &'a Coefficients,
    /// The unit of the coefficients.
    pub(crate) scale: f64,
    pub(crate) period: f64,
}

/// A cosine and sine in polar form.
#[derive(Clone, Copy)]
struct Polar {
    amplitude: f64,
    angle: f64,
}

impl Polar {
    fn new(cos: f64, sin: f64) -> Self {
        Self {
            amplitude: cos.hypot(sin),
            angle: sin.atan2(cos),
        }
    }
}

impl Rhythms<'_> {
    fn polar(&self, term: usize) -> Polar {
        Polar::new(
            self.coefficients.values[2 * term],
            self.coefficients.values[2 * term + 1],
        )
    }

    /// The weights that give the part of one term in the direction of `angle`.
    fn along(&self, term: usize, angle: f64) -> Array1<f64> {
        let mut weights = Array1::zeros(self.coefficients.values.len());
        (weights[2 * term + 1], weights[2 * term]) = angle.sin_cos();
        weights
    }

    /// How a group's amplitude changes with the coefficients.
    fn outward(&self, group: usize) -> Array1<f64> {
        self.along(group, self.polar(group).angle)
    }

    /// The direction in which its angle grows.
    fn onward(&self, group: usize) -> Array1<f64> {
        self.along(group, self.polar(group).angle + TAU / 4.0)
    }

    /// Noise across a rhythm's direction adds to its amplitude; this takes that out again.
    fn unbiased(&self, group: usize, amplitude: f64) -> f64 {
        let across = self.coefficients.variance(self.onward(group).view());
        (amplitude.max(0.0).powi(2) - across).max(0.0).sqrt()
    }

    pub(crate) fn amplitude(&self, group: usize) -> Estimate {
        let (value, margin) = (
            self.polar(group).amplitude,
            self.coefficients.margin(self.outward(group).view()),
        );
        let [low, high] = [-margin, margin].map(|by| self.unbiased(group, value + by));
        Estimate::new([value, low, high.max(value)].map(|end| self.scale * end))
    }

    /// A group's amplitude less the reference's.
    pub(crate) fn amplitude_difference(&self, group: usize) -> Estimate {
        let margin = self
            .coefficients
            .margin((self.outward(group) - self.outward(0)).view());
        let [own, reference] = [group, 0].map(|group| self.polar(group).amplitude);
        let (value, centre) = (
            own - reference,
            self.unbiased(group, own) - self.unbiased(0, reference),
        );
        let ends = [
            value,
            (centre - margin).min(value),
            (centre + margin).max(value),
        ];
        Estimate::new(ends.map(|end| self.scale * end))
    }

    /// An angle as a time, with an interval unless it may be anything (as in Fieller's theorem).
    fn as_time(&self, angle: f64, gradient: &Array1<f64>) -> [f64; 3] {
        let reach = self.coefficients.margin(gradient.view()).asin();
        [angle, angle - reach, angle + reach].map(|end| end / TAU * self.period)
    }

    pub(crate) fn peak_time(&self, group: usize) -> Option<Estimate> {
        let polar = Some(self.polar(group)).filter(|polar| polar.amplitude > 0.0)?;
        let ends = self.as_time(polar.angle, &(self.onward(group) / polar.amplitude));
        Some(Estimate::new(
            ends.map(|end| Rhythm::wrap(end, self.period)),
        ))
    }

    /// A group's peak time less the reference's.
    pub(crate) fn peak_time_difference(&self, group: usize) -> Option<Estimate> {
        let (own, reference) = (self.polar(group), self.polar(0));
        (own.amplitude > 0.0 && reference.amplitude > 0.0).then(|| {
            let turns = (own.angle - reference.angle) / TAU;
            let gradient =
                self.onward(group) / own.amplitude - self.onward(0) / reference.amplitude;
            Estimate::new(self.as_time((turns - turns.round()) * TAU, &gradient))
        })
    }

    /// What a modifier's `term` does to the amplitude and the peak time of the mean rhythm of the
    /// `groups`, when the modifier grows by 1 and the term stands for `unit`.
    pub(crate) fn slopes(&self, term: usize, groups: usize, unit: f64) -> [Option<Estimate>; 2] {
        let values = &self.coefficients.values;
        let mean = |part: usize| {
            (0..groups)
                .map(|group| values[2 * group + part])
                .sum::<f64>()
                / groups as f64
        };
        let mean = Polar::new(mean(0), mean(1));
        let slope = |angle: f64, factor: f64| {
            let weights = self.along(term, angle);
            let (value, margin) = (
                weights.dot(values),
                self.coefficients.margin(weights.view()),
            );
            let ends = [value, value - margin, value + margin].map(|end| end * factor / unit);
            ends[0].is_finite().then(|| Estimate::new(ends))
        };
        [
            slope(mean.angle, self.scale),
            slope(mean.angle + TAU / 4.0, self.period / TAU / mean.amplitude),
        ]
    }
}

/// A group's level, less that of any `reference`, on a scale that `unit` gives.
pub(crate) fn level(
    levels: &Coefficients,
    group: usize,
    reference: Option<usize>,
    unit: impl Fn(f64) -> f64,
) -> Estimate {
    let weight = |own: usize| f64::from(own == group) - f64::from(Some(own) == reference);
    let weights: Array1<f64> = (0..levels.values.len()).map(weight).collect();
    let (value, margin) = (weights.dot(&levels.values), levels.margin(weights.view()));
    Estimate::new([value, value - margin, value + margin].map(unit))
}
