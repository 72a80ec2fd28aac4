//! Long recordings with a known period, peak time and damping.

use std::{f64::consts::TAU, ops::Range};

use rand::{Rng, RngExt};
use rand_distr::{Poisson, StandardNormal};
use rhythm_core::{DEFAULT_SEED, Design, Rhythm, Setup};

use crate::{Error, Simulated, Spread, Truth, simulation::draw_rows};

/// Simulates luminescence from a plate, or activity from a monitor.
///
/// Each row has its own baseline, waveform and noise, on time scales that follow the period. Rows
/// without a rhythm have everything else.
///
/// ```
/// use rhythm_core::Design;
/// use rhythm_sim::RecordingSimulation;
///
/// let plate = RecordingSimulation::luminescence(Design::even(240, 0.5)?);
/// let data = plate.rows(20, 4).period(22.0..=28.0)?.damping(0.02)?.wander(0.3)?.run()?;
/// assert_eq!(data.truth()[0].damping, Some(0.02));
/// assert_eq!(data.ids()[23], "arrhythmic_24");
/// # Ok::<(), rhythm_core::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct RecordingSimulation {
    design: Design,
    is_activity: bool,
    rhythmic: usize,
    nulls: usize,
    period: Spread,
    damping: Option<Spread>,
    wander: f64,
    seed: u64,
}

/// Cultured cells lose from a tenth to half of their amplitude in a cycle.
const CELLS_DAMPING_PER_CYCLE: [f64; 2] = [0.1, 0.7];

/// A fly's beam crossings in one cycle, if it were always at its peak.
const PEAK_COUNTS_PER_CYCLE: f64 = 2500.0;

/// A row's clock at one sample.
struct Tick {
    /// Since the first sample, in the simulation's middle periods.
    age: f64,
    /// Since the sample before, likewise.
    elapsed: f64,
    /// 0 at each peak.
    angle: f64,
    /// The amplitude, relative to that at the start. It is 0 without a rhythm.
    strength: f64,
}

impl RecordingSimulation {
    /// 48 rhythmic wells and 48 without a rhythm. Each has a decaying or humped baseline several
    /// times its amplitude, a start-up transient, a damped wave, and red and white noise.
    pub fn luminescence(design: Design) -> Self {
        Self {
            design,
            is_activity: false,
            rhythmic: 48,
            nulls: 48,
            period: 24.0.into(),
            damping: None,
            wander: 0.0,
            seed: DEFAULT_SEED,
        }
    }

    /// As many flies. Each moves in bursts, with an evening peak and a lower morning one.
    pub fn activity(design: Design) -> Self {
        Self {
            is_activity: true,
            ..Self::luminescence(design)
        }
    }

    /// The numbers of rows with and without a rhythm.
    pub fn rows(self, rhythmic: usize, nulls: usize) -> Self {
        Self {
            rhythmic,
            nulls,
            ..self
        }
    }

    /// The clock's mean period: 24 by default.
    ///
    /// # Errors
    /// Unless it is between 1e-9 and 1e9.
    pub fn period(self, period: impl Into<Spread>) -> Result<Self, Error> {
        let period = period
            .into()
            .within(1e-9..=1e9, "the period", "between 1e-9 and 1e9")?;
        Ok(Self { period, ..self })
    }

    /// The rate at which the amplitude falls, as exp(−damping · time). By default it is 0.1 to 0.7
    /// a cycle for luminescence, and 0 for activity.
    ///
    /// # Errors
    /// Unless it is between 0 and 1e9.
    pub fn damping(self, damping: impl Into<Spread>) -> Result<Self, Error> {
        let damping = damping
            .into()
            .within(0.0..=1e9, "the damping", "between 0 and 1e9")?;
        Ok(Self {
            damping: Some(damping),
            ..self
        })
    }

    /// The standard deviation of one cycle's length, which makes the phase a random walk: 0 by default.
    ///
    /// # Errors
    /// Unless it is between 0 and 1e9.
    pub fn wander(self, sd: f64) -> Result<Self, Error> {
        let wander = Error::check(
            "the wander",
            sd,
            (0.0..=1e9).contains(&sd),
            "between 0 and 1e9",
        )?;
        Ok(Self { wander, ..self })
    }

    /// Seeds the draws.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Draws the table. A row's true peak time is its first, and its amplitude that at the middle.
    /// For activity, that amplitude is relative to the rate at the first peak.
    ///
    /// # Errors
    /// As for [`Simulation::run`](crate::Simulation::run).
    pub fn run(&self) -> Result<Simulated, Error> {
        let (rows, samples) = (
            self.rhythmic.saturating_add(self.nulls),
            self.design.samples(),
        );
        let (values, truth) = draw_rows(rows, samples, self.seed, |row, values, rng| {
            self.row(row < self.rhythmic, values, rng)
        })?;
        let setup = Setup::new(self.design.clone(), self.period.search_range()?);
        Ok(Simulated {
            setup,
            values,
            truth,
        })
    }

    fn row(&self, is_rhythmic: bool, values: &mut [f64], rng: &mut impl Rng) -> Truth {
        let (design, cycle) = (&self.design, self.period.middle());
        let [least, most] =
            CELLS_DAMPING_PER_CYCLE.map(|rate| if self.is_activity { 0.0 } else { rate / cycle });
        let damping = self.damping.unwrap_or((least..=most).into()).draw(rng);
        let (period, phase) = (self.period.draw(rng), rng.random::<f64>());

        let (mut turns, mut before) = (design.start() / period - phase, design.start());
        let tick = |time: f64| {
            let (age, elapsed) = (
                time - design.start(),
                time - std::mem::replace(&mut before, time),
            );
            turns += (elapsed + self.wander * (elapsed / period).sqrt() * normal(rng)) / period;
            Tick {
                age: age / cycle,
                elapsed: elapsed / cycle,
                angle: TAU * turns,
                strength: f64::from(is_rhythmic) * (-damping * age).exp(),
            }
        };
        let ticks: Vec<Tick> = design
            .in_time_order(design.times())
            .into_iter()
            .map(tick)
            .collect();
        let (drawn, amplitude) = match self.is_activity {
            true => (fly(&ticks, (design.step() / cycle).min(1.0), rng), 0.5),
            false => well(&ticks, design.span() / cycle, rng),
        };
        design
            .order()
            .iter()
            .zip(drawn)
            .for_each(|(&column, value)| values[column] = value);

        let amplitude = amplitude * (-damping * design.span() / 2.0).exp();
        Truth {
            waveform: if is_rhythmic {
                "rhythmic"
            } else {
                "arrhythmic"
            }
            .into(),
            rhythm: is_rhythmic.then(|| Rhythm::new(period, phase * period, amplitude, 0.0)),
            damping: is_rhythmic.then_some(damping),
        }
    }
}

fn normal(rng: &mut impl Rng) -> f64 {
    rng.sample(StandardNormal)
}

/// Noise of variance 1 whose correlation falls to 1/e in `memory`.
fn red_noise(ticks: &[Tick], memory: f64, rng: &mut impl Rng) -> Vec<f64> {
    let mut level = normal(rng);
    let next = |tick: &Tick| {
        let kept = (-tick.elapsed / memory).exp();
        level = kept * level + (1.0 - kept * kept).sqrt() * normal(rng);
        level
    };
    ticks.iter().map(next).collect()
}

/// A well's values, and the amplitude that it starts with.
fn well(ticks: &[Tick], span: f64, rng: &mut impl Rng) -> (Vec<f64>, f64) {
    let is_humped = rng.random_bool(0.5);
    let mut any = |range: Range<f64>| rng.random_range(range);
    let (height, width, summit) = (any(2000.0..8000.0), any(0.9..2.0), span * any(0.3..0.9));
    let (jump, settling) = (any(-1500.0..4000.0), any(0.03..0.12));
    // Below a quarter, the second harmonic moves neither the top nor the bottom.
    let (amplitude, sharpness) = (any(600.0..1500.0), any(0.0..0.2));
    let (red_sd, memory, white_sd) = (any(20.0..100.0), any(0.04..0.25), any(10.0..100.0));
    let red = red_noise(ticks, memory, rng);
    let value = |(tick, red): (&Tick, f64)| {
        let bend = if is_humped {
            ((tick.age - summit) / width).powi(2) / 2.0
        } else {
            tick.age / width
        };
        let baseline = 4000.0 + height * (-bend).exp() + jump * (-tick.age / settling).exp();
        let wave = tick.angle.cos() + sharpness * (2.0 * tick.angle).cos();
        baseline + amplitude * tick.strength * wave + red_sd * red + white_sd * normal(rng)
    };
    (ticks.iter().zip(red).map(value).collect(), amplitude)
}

/// A fly's counts in samples that each last `step`.
fn fly(ticks: &[Tick], step: f64, rng: &mut impl Rng) -> Vec<f64> {
    let mut any = |range: Range<f64>| rng.random_range(range);
    let (sharpness, morning, lead) = (any(2.0..4.0), any(0.2..0.6), TAU * any(0.38..0.5));
    let (vigour, ageing) = (any(0.5..1.5), any(-0.05..0.02));
    let (bouts, moods) = (red_noise(ticks, 0.025, rng), red_noise(ticks, 0.5, rng));
    let count = |((tick, bout), mood): ((&Tick, f64), f64)| {
        let peak = |sharpness: f64, angle: f64| (sharpness * (angle.cos() - 1.0)).exp();
        let shape = peak(sharpness, tick.angle) + morning * peak(8.0, tick.angle + lead);
        let drive = 0.35 + tick.strength * (shape - 0.35);
        // It sleeps while this is below zero.
        let arousal = drive - 0.2 + 0.35 * bout + 0.12 * mood;
        let rate =
            PEAK_COUNTS_PER_CYCLE * step * vigour * arousal * (ageing * tick.age.min(30.0)).exp();
        Poisson::new(rate).map_or(0.0, |counts| rng.sample(counts))
    };
    ticks.iter().zip(bouts).zip(moods).map(count).collect()
}

#[cfg(test)]
mod tests {
    use ndarray::Axis;

    use super::*;

    /// Averaging rows in phase with their truth leaves the waveform, and nothing else.
    #[test]
    fn rows_peak_when_the_truth_says() {
        let design = Design::new((0..240).map(|step| 30.0 + 0.5 * f64::from(step))).unwrap();
        for simulation in [
            RecordingSimulation::luminescence,
            RecordingSimulation::activity,
        ] {
            let data = simulation(design.clone())
                .rows(2000, 0)
                .period(20.0..=28.0)
                .unwrap()
                .run()
                .unwrap();
            let (usual, mut profile) = (data.values().mean_axis(Axis(0)).unwrap(), [0.0; 8]);
            for (row, truth) in data.values().rows().into_iter().zip(data.truth()) {
                let rhythm = truth.rhythm.unwrap();
                for (value, time) in (&row - &usual).iter().zip(design.times()) {
                    let turns = (time - rhythm.peak_time) / rhythm.period;
                    profile[(8.0 * turns).round().rem_euclid(8.0) as usize] += value;
                }
            }
            assert!(
                profile[1..].iter().all(|&other| other < profile[0]),
                "{profile:?}"
            );
        }
    }

    #[test]
    fn flies_sleep_and_settings_are_checked() {
        let flies = RecordingSimulation::activity(Design::even(240, 0.5).unwrap());
        let data = flies.run().unwrap();
        for row in data.values().rows() {
            assert!(
                row.iter().all(|count| count.fract() == 0.0)
                    && row.iter().any(|&count| count == 0.0)
            );
        }
        assert!(flies.clone().damping(-0.1).is_err() && flies.clone().wander(f64::NAN).is_err());
        assert!(flies.rows(usize::MAX, 1).run().is_err());
    }
}
