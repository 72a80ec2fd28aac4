//! What a recording may hold besides its rhythm: a smooth baseline, red noise and white noise.
//!
//! Their sizes are not optimised. Each of a few dozen combinations is tried, and weighed by its
//! likelihood, which cannot fail to converge and carries the doubt into the intervals.

use std::f64::consts::TAU;

use rhythm_core::numerics::lanes::LANES;

use crate::timeline::Timeline;

/// The baseline's value and its derivatives. A baseline this smooth can bend over days and still
/// leave a cycle alone.
pub(crate) const ORDER: usize = 3;

/// The periods, in cycles, at which the baseline's spectrum may fall to the noise's. The first is
/// all but a parabola. The last still leaves most of a rhythm alone.
const CUTOFFS: [f64; LANES] = [10.0, 5.0, 3.6, 2.8, 2.3, 1.9, 1.6, 1.3];

/// Cutoffs of baselines that bend as fast as a rhythm does. They explain a curve that is smooth
/// but irregular, so the test needs them. An estimate does not, as they would take up its rhythm.
const ROUGH_CUTOFFS: [f64; LANES / 2] = [1.0, 0.7, 0.5, 0.3];

/// The mix of red and white noise.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Colour {
    /// The share of the variance that is red.
    pub(crate) red: f64,
    /// The time in which the red noise's correlation falls to 1/e, in cycles.
    pub(crate) memory: f64,
}

/// White; bursts of an hour; half, and then mostly, noise that lasts for hours; and nearly a random
/// walk. They are in the order of how often they give a high score by chance. With fewer,
/// correlated noise passes for a rhythm more often.
const COLOURS: [Colour; 5] = [
    Colour {
        red: 0.0,
        memory: 0.04,
    },
    Colour {
        red: 0.7,
        memory: 0.04,
    },
    Colour {
        red: 0.5,
        memory: 0.2,
    },
    Colour {
        red: 0.85,
        memory: 0.17,
    },
    Colour {
        red: 0.97,
        memory: 0.3,
    },
];

/// One combination. Variances are relative to that of the red and white noise together.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Disturbance {
    /// The variance that the baseline's highest derivative gains in a cycle.
    pub(crate) roughness: f64,
    pub(crate) colour: Colour,
    /// The variance that the rhythm's phase gains in a cycle.
    pub(crate) wander: f64,
}

impl Disturbance {
    fn new(colour: Colour, cutoff: f64, step: f64) -> Self {
        let (Colour { red, memory }, speed) = (colour, TAU / cutoff);
        let spectrum = (1.0 - red) * step + red * 2.0 * memory / (1.0 + (speed * memory).powi(2));
        Self {
            roughness: spectrum * speed.powi(2 * ORDER as i32),
            colour,
            wander: 0.0,
        }
    }

    /// The combinations under which a rhythm is measured, for bins that are `step` apart. Each
    /// eight share a colour.
    pub(crate) fn smooth(step: f64) -> Vec<Self> {
        let all = |colour| CUTOFFS.map(|cutoff| Self::new(colour, cutoff, step));
        COLOURS.into_iter().flat_map(all).collect()
    }

    /// Eight more, for the test alone.
    pub(crate) fn rough(step: f64) -> Vec<Self> {
        let all = |colour| ROUGH_CUTOFFS.map(|cutoff| Self::new(colour, cutoff, step));
        [COLOURS[0], COLOURS[3]].into_iter().flat_map(all).collect()
    }
}

impl Colour {
    /// The covariance of the noise at the `timeline`'s times, times `weights`.
    pub(crate) fn spread(self, timeline: &Timeline, weights: &[f64]) -> Vec<f64> {
        let decays: Vec<f64> = self.decays(timeline).collect();
        let own =
            |(weight, variance): (&f64, &f64)| weight * (self.red + (1.0 - self.red) * variance);
        let mut sums: Vec<f64> = weights.iter().zip(&timeline.variances).map(own).collect();
        let (mut earlier, mut later) = (0.0, 0.0);
        for at in 1..sums.len() {
            let back = sums.len() - 1 - at;
            earlier = (earlier + weights[at - 1]) * decays[at];
            later = (later + weights[back + 1]) * decays[back + 1];
            sums[at] += self.red * earlier;
            sums[back] += self.red * later;
        }
        sums
    }

    /// How much of the red noise lasts from the time before to each time.
    pub(crate) fn decays(self, timeline: &Timeline) -> impl Iterator<Item = f64> {
        let decay = move |two: &[f64]| ((two[0] - two[1]) / self.memory).exp();
        std::iter::once(0.0).chain(timeline.times.windows(2).map(decay))
    }
}
