use std::{f64::consts::PI, fmt};

/// The noiseless course of one kind of series.
///
/// ```
/// use rhythm_core::Design;
/// use rhythm_sim::{Moment, Simulation, Waveform};
///
/// struct HalfWave;
///
/// impl Waveform for HalfWave {
///     fn name(&self) -> &str {
///         "half-wave"
///     }
///
///     fn value(&self, at: Moment) -> f64 {
///         at.amplitude * (2.0 * at.angle.cos().max(0.0) - 1.0)
///     }
/// }
///
/// let data = Simulation::new(Design::even(12, 4.0)?).waveform(HalfWave).run()?;
/// assert_eq!(&*data.truth()[0].waveform, "half-wave");
/// # Ok::<(), rhythm_core::Error>(())
/// ```
pub trait Waveform: Send + Sync {
    /// The name in ids and tables.
    fn name(&self) -> &str;

    /// The signal at one moment of one series.
    fn value(&self, at: Moment) -> f64;

    /// Where the curve peaks, as a share of the cycle after angle 0, or `None` if it has no rhythm.
    fn peak(&self) -> Option<f64> {
        Some(0.0)
    }
}

/// One moment of one simulated series, as a [`Waveform`] sees it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Moment {
    /// 2π (time − phase) / period, where the phase is uniform over the cycle.
    pub angle: f64,
    /// The time divided by the period.
    pub cycles: f64,
    /// The series' amplitude.
    pub amplitude: f64,
    /// A uniform number in [0, 1), drawn once a series, for a curve's random parameter.
    pub chance: f64,
}

/// The curves of Wu et al. (2014), and a sawtooth.
///
/// In the formulas A is the amplitude, x the angle, and t the time in 24ths of the period. The
/// slope s is uniform between −0.05 and 0. The non-stationary curves are inferred: the paper gives
/// them only in a supplement that was not available.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Shape {
    /// A cos x.
    Cosine,
    /// A (cos x + ½ sin 3x) / 1.39.
    Cosine2,
    /// A (2 cos¹⁰(x/2) − 1).
    Peak,
    /// A triangle wave's first three terms.
    Triangle,
    /// A square wave's first three terms.
    Square,
    /// A cos x + s t.
    LinearDown,
    /// A cos x + 5 exp(−0.01 t).
    ExpDown,
    /// A cos x · exp(−0.01 t).
    Damp,
    /// (A cos x + 5) exp(−0.01 t).
    DampExpDown,
    /// A jump to A, then a steady fall to −A.
    Sawtooth,
    /// No rhythm: 0.
    Flat,
    /// No rhythm: s t.
    Linear,
}

impl Shape {
    /// Wu's five stationary curves.
    pub const STATIONARY: [Self; 5] = [
        Self::Cosine,
        Self::Cosine2,
        Self::Peak,
        Self::Triangle,
        Self::Square,
    ];

    /// Wu's four non-stationary curves.
    pub const NON_STATIONARY: [Self; 4] = [
        Self::LinearDown,
        Self::ExpDown,
        Self::Damp,
        Self::DampExpDown,
    ];

    /// The curves that have no rhythm.
    pub const NULLS: [Self; 2] = [Self::Flat, Self::Linear];

    /// Every curve that has a rhythm.
    pub fn rhythmic() -> impl Iterator<Item = Self> {
        let wu = Self::STATIONARY.into_iter().chain(Self::NON_STATIONARY);
        wu.chain([Self::Sawtooth])
    }

    /// The name on the command line, such as `linear-down`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Cosine => "cosine",
            Self::Cosine2 => "cosine2",
            Self::Peak => "peak",
            Self::Triangle => "triangle",
            Self::Square => "square",
            Self::LinearDown => "linear-down",
            Self::ExpDown => "exp-down",
            Self::Damp => "damp",
            Self::DampExpDown => "damp-exp-down",
            Self::Sawtooth => "sawtooth",
            Self::Flat => "flat",
            Self::Linear => "linear",
        }
    }
}

impl fmt::Display for Shape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(Self::name(*self))
    }
}

impl Waveform for Shape {
    fn name(&self) -> &str {
        Self::name(*self)
    }

    fn value(&self, at: Moment) -> f64 {
        let (a, x, t) = (at.amplitude, at.angle, 24.0 * at.cycles);
        let sine = |harmonic: f64| (harmonic * x).sin();
        let (line, decay) = (-0.05 * at.chance * t, || (-0.01 * t).exp());
        match self {
            Self::Cosine => a * x.cos(),
            Self::Cosine2 => a / 1.39 * (x.cos() + 0.5 * sine(3.0)),
            Self::Peak => a * (2.0 * (x / 2.0).cos().powi(10) - 1.0),
            Self::Triangle => {
                8.0 * a / (PI * PI) * (sine(1.0) - sine(3.0) / 9.0 + sine(5.0) / 25.0)
            }
            Self::Square => 4.0 * a / PI * (sine(1.0) + sine(3.0) / 3.0 + sine(5.0) / 5.0),
            Self::LinearDown => a * x.cos() + line,
            Self::ExpDown => a * x.cos() + 5.0 * decay(),
            Self::Damp => a * x.cos() * decay(),
            Self::DampExpDown => (a * x.cos() + 5.0) * decay(),
            Self::Sawtooth => a * (1.0 - (x / PI).rem_euclid(2.0)),
            Self::Flat => 0.0,
            Self::Linear => line,
        }
    }

    fn peak(&self) -> Option<f64> {
        match self {
            Self::Flat | Self::Linear => None,
            Self::Cosine2 => Some(1.642 / 24.0),
            // For the square, the middle of its plateau.
            Self::Triangle | Self::Square => Some(0.25),
            _ => Some(0.0),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn curves_peak_where_they_say_and_as_high_as_known() {
        let heights = [
            (Shape::Cosine, 1.0),
            (Shape::Cosine2, 1.0),
            (Shape::Peak, 1.0),
            (Shape::Triangle, 0.933),
            (Shape::Square, 1.188),
            (Shape::Sawtooth, 1.0),
        ];
        for (shape, height) in heights {
            let at = |share: f64| {
                let angle = 2.0 * PI * share;
                shape.value(Moment {
                    angle,
                    cycles: 0.0,
                    amplitude: 1.0,
                    chance: 0.0,
                })
            };
            let top = (0..10_000)
                .map(|i| at(f64::from(i) / 1e4))
                .fold(0.0, f64::max);
            assert!((top - height).abs() < 6e-3, "{shape}: {top}");
            let peak = shape.peak().unwrap();
            match shape {
                Shape::Square => assert!((at(peak - 0.1) - at(peak + 0.1)).abs() < 1e-12),
                _ => assert!(top - at(peak) < 1e-6, "{shape}"),
            }
        }
    }
}
