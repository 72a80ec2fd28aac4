//! The times of one stretch of a recording, and the curves that depend on nothing else.

use std::f64::consts::TAU;

use crate::bins::Bins;

/// The time constants of a start-up transient, in cycles: about 1 and 2.5 hours. Two exponentials
/// come close to any one in between.
const TRANSIENT_MEMORIES: [f64; 2] = [0.04, 0.1];

/// The precision of the prior on a transient's size, which may be some tens of noise SDs.
pub(crate) const TRANSIENT_RIDGE: f64 = 1e-3;

/// Times are rounded to this share of a cycle, so that stretches with equal steps are equal.
pub(crate) const RESOLUTION: f64 = 1.0 / (1 << 24) as f64;

/// A cosine and a sine, or any two columns of a regression that come and go together.
pub(crate) type Pair = [Vec<f64>; 2];

#[derive(Clone, Debug)]
pub(crate) struct Timeline {
    /// In cycles from the middle.
    pub(crate) times: Vec<f64>,
    /// The relative variance of independent noise at each.
    pub(crate) variances: Vec<f64>,
    /// The usual distance between times.
    pub(crate) step: f64,
}

impl Timeline {
    /// The timeline of some bins, by their rising numbers.
    pub(crate) fn new(bins: &Bins, numbers: &[usize]) -> Self {
        let (own, middle) = (
            numbers.iter().map(|&number| &bins.all()[number]),
            bins.middle(numbers),
        );
        let rounded = |time: f64| (time / RESOLUTION).round_ties_even() * RESOLUTION + 0.0;
        Self {
            times: own.clone().map(|bin| rounded(bin.time - middle)).collect(),
            variances: own.map(|bin| bin.variance).collect(),
            step: bins.width,
        }
    }

    /// What tells it from the design's other timelines.
    pub(crate) fn key(&self) -> Vec<u64> {
        self.times
            .iter()
            .chain(&self.variances)
            .map(|each| each.to_bits())
            .collect()
    }

    pub(crate) fn len(&self) -> usize {
        self.times.len()
    }

    pub(crate) fn span(&self) -> f64 {
        -2.0 * self.times[0]
    }

    /// How many harmonics of `frequency` the times resolve and leave room for, up to `most`.
    pub(crate) fn harmonics(&self, frequency: f64, most: usize) -> usize {
        // Just under the Nyquist frequency, and at most a fifth of the degrees of freedom.
        let resolved = (0.45 / (self.step * frequency)) as usize;
        resolved.min(self.len() / 10).clamp(1, most)
    }

    /// The shapes that a start-up transient is a sum of.
    pub(crate) fn transient(&self) -> Pair {
        let fade = |memory: f64| {
            // Subnormal numbers are slow, and the curve is nothing long before them.
            let left = move |time: &f64| ((self.times[0] - time) / memory).max(-100.0).exp();
            self.times.iter().map(left).collect()
        };
        TRANSIENT_MEMORIES.map(fade)
    }

    /// The first `count` harmonics of `frequency`, under an envelope that is 1 at the middle.
    pub(crate) fn waves(&self, frequency: f64, damping: f64, count: usize) -> Vec<Pair> {
        let (sines, cosines): (Vec<f64>, Vec<f64>) = self
            .times
            .iter()
            .map(|time| (TAU * frequency * time).sin_cos())
            .unzip();
        let envelope = self.times.iter().map(|time| (-damping * time).exp());
        let mut wave = [envelope.collect(), vec![0.0; self.len()]];
        let next = |_| {
            let [real, imaginary]: &mut Pair = &mut wave;
            for (((x, y), cos), sin) in real.iter_mut().zip(imaginary).zip(&cosines).zip(&sines) {
                (*x, *y) = (*x * cos - *y * sin, *x * sin + *y * cos);
            }
            wave.clone()
        };
        (0..count).map(next).collect()
    }
}
