//! The shape of one cycle, as a sum of harmonics.

use std::f64::consts::TAU;

/// Points at which a cycle is searched for its top and bottom.
const POINTS: usize = 48;

/// The coefficients of cos θ, sin θ, cos 2θ, sin 2θ and so on.
#[derive(Clone, Debug, Default)]
pub(crate) struct Waveform(pub(crate) Vec<f64>);

impl Waveform {
    pub(crate) fn harmonics(&self) -> usize {
        self.0.len() / 2
    }

    /// The weights on the coefficients that give the waveform's `derivative` at `angle`.
    pub(crate) fn weights(&self, angle: f64, derivative: i32) -> impl Iterator<Item = f64> + use<> {
        let (sin, cos) = angle.sin_cos();
        let first = [(1.0, 0.0), (0.0, 1.0), (-1.0, 0.0)][derivative as usize];
        let turn = move |(x, y): &mut (f64, f64), harmonic: usize| {
            (*x, *y) = (*x * cos - *y * sin, *x * sin + *y * cos);
            let size = (harmonic as f64).powi(derivative);
            Some([*x * size, *y * size])
        };
        (1..=self.harmonics()).scan(first, turn).flatten()
    }

    pub(crate) fn at(&self, angle: f64, derivative: i32) -> f64 {
        self.weights(angle, derivative)
            .zip(&self.0)
            .map(|(a, b)| a * b)
            .sum()
    }

    /// The waveform's slope, as a waveform.
    pub(crate) fn slope(&self) -> Self {
        let pairs = self.0.chunks(2).zip(1..);
        Self(
            pairs
                .flat_map(|(pair, k)| [f64::from(k) * pair[1], -f64::from(k) * pair[0]])
                .collect(),
        )
    }

    pub(crate) fn mean_square(&self) -> f64 {
        self.0.iter().map(|each| each * each).sum::<f64>() / 2.0
    }

    /// The angles of the top and of the bottom.
    pub(crate) fn extremes(&self) -> [f64; 2] {
        let spacing = TAU / POINTS as f64;
        let heights: [f64; POINTS] =
            std::array::from_fn(|point| self.at(point as f64 * spacing, 0));
        [1.0, -1.0].map(|sign| {
            let higher =
                |a: &usize, b: &usize| (sign * heights[*a]).total_cmp(&(sign * heights[*b]));
            let start = (0..POINTS).max_by(higher).unwrap_or(0) as f64 * spacing;
            let newton = |angle: f64, _| match self.at(angle, 2) {
                bend if sign * bend < 0.0 => {
                    angle - (self.at(angle, 1) / bend).clamp(-spacing, spacing)
                }
                _ => angle,
            };
            (0..3).fold(start, newton)
        })
    }
}
