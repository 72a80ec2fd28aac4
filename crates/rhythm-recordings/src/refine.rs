//! From the scan's first guess to the best steady wave: Gauss-Newton steps in frequency and damping,
//! and the choice of harmonics and of a transient.

use std::{f64::consts::TAU, ops::RangeInclusive};

use rhythm_core::numerics::lanes::*;

use crate::{
    filter::Filter,
    noise::Colour,
    regression::{Regression, Solution},
    scan::{Candidate, Scan, ln_sum},
    timeline::{Pair, TRANSIENT_RIDGE, Timeline},
    waveform::Waveform,
};

/// More harmonics than this follow noise, and blur the peak.
const MOST_HARMONICS: usize = 5;

/// The deviance that a harmonic must gain to be fitted: the 95th percentile of chance.
const HARMONIC_COST: f64 = 6.0;

/// The deviance that a transient must gain. It is flagged, so chance should rarely find one.
const TRANSIENT_COST: f64 = 12.0;

/// Damping per cycle. Beyond, a wave is one swing at an end of the recording, and has no period.
pub(crate) const DAMPINGS: RangeInclusive<f64> = -0.5..=1.5;

/// The longest step, in radians by which it turns the wave over the stretch. The wave is linear
/// in its frequency only so far.
const LONGEST_STEP: f64 = 1.9;

/// A step this short, on the same scale, leaves a next one that no result would show.
const LAST_STEP: f64 = 0.1;
const MOST_STEPS: usize = 8;

/// The least noise believed, as a share of the rhythm's RMS. Luminescence can be far smoother than
/// the model is exact.
const LEAST_NOISE: f64 = 0.03;

/// A steady wave under an exponential envelope.
#[derive(Clone, Debug)]
pub(crate) struct Wave {
    pub(crate) frequency: f64,
    pub(crate) damping: f64,
    /// At the middle of the stretch.
    pub(crate) waveform: Waveform,
    pub(crate) has_transient: bool,
}

/// A stretch, taken apart.
#[derive(Clone, Debug)]
pub(crate) struct Parts {
    pub(crate) wave: Wave,
    /// The wave at each time.
    pub(crate) rhythm: Vec<f64>,
    /// The baseline at each time, with any transient.
    pub(crate) baseline: Vec<f64>,
    pub(crate) colour: Colour,
    /// The variance of the noise.
    pub(crate) variance: f64,
}

/// The sum of the columns of `pairs`, each times its coefficient.
pub(crate) fn combine(pairs: &[Pair], coefficients: &[f64]) -> Vec<f64> {
    let mut sum = vec![0.0; pairs[0][0].len()];
    for (column, coefficient) in pairs.iter().flatten().zip(coefficients) {
        sum.iter_mut()
            .zip(column)
            .for_each(|(sum, value)| *sum += coefficient * value);
    }
    sum
}

/// Shares that are proportional to the likelihoods with these deviances.
pub(crate) fn shares(deviances: &[f64]) -> Vec<f64> {
    let logarithms: Vec<f64> = deviances.iter().map(|deviance| -0.5 * deviance).collect();
    let total = ln_sum(&logarithms);
    logarithms.iter().map(|each| (each - total).exp()).collect()
}

/// Each of `values`, averaged over the disturbances by how well they did in `solution`.
fn averaged<S: Simd>(solution: &Solution<S>, values: &[Lanes<S>]) -> Vec<f64> {
    let shares = shares(&*solution.restricted);
    let mean = |lanes: &Lanes<S>| lanes.iter().zip(&shares).map(|(a, b)| a * b).sum();
    values.iter().map(mean).collect()
}

impl Wave {
    pub(crate) fn harmonics(&self, timeline: &Timeline) -> Vec<Pair> {
        timeline.waves(self.frequency, self.damping, self.waveform.harmonics())
    }

    /// How the wave changes with its frequency, if that is free, and with its damping.
    pub(crate) fn derivatives(&self, scan: &Scan, harmonics: &[Pair]) -> Pair {
        let turning = if scan.band.lowest < scan.band.highest {
            TAU
        } else {
            0.0
        };
        [(&self.waveform.slope(), turning), (&self.waveform, -1.0)].map(|(waveform, factor)| {
            let values = combine(harmonics, &waveform.0)
                .into_iter()
                .zip(&scan.timeline.times);
            values.map(|(value, time)| factor * time * value).collect()
        })
    }

    /// The variance of the least noise believed.
    pub(crate) fn floor(&self) -> f64 {
        LEAST_NOISE.powi(2) * self.waveform.mean_square()
    }

    /// Takes a step within the bounds, and returns its length.
    fn step(&mut self, scan: &Scan, frequency: f64, damping: f64) -> f64 {
        let (span, band, before) = (scan.timeline.span(), scan.band, self.clone());
        let reach = LONGEST_STEP / span;
        self.frequency += (TAU * frequency).clamp(-reach, reach) / TAU;
        self.frequency = self.frequency.clamp(band.lowest, band.highest);
        self.damping += damping.clamp(-reach, reach);
        self.damping = self.damping.clamp(*DAMPINGS.start(), *DAMPINGS.end());
        span * (TAU * (self.frequency - before.frequency)).hypot(self.damping - before.damping)
    }
}

/// One stretch, under the eight baselines of one colour.
struct Refiner<'a, S> {
    simd: S,
    scan: &'a Scan,
    values: &'a [f64],
    filter: Filter,
    transient: Pair,
}

/// `disturbance` is a place in [`Scan::disturbances`].
pub(crate) fn refine(scan: &Scan, values: &[f64], guess: Candidate, disturbance: usize) -> Parts {
    let disturbances = &scan.disturbances[disturbance / LANES * LANES..][..LANES];
    let mut wave = Wave {
        frequency: guess.frequency,
        damping: guess.damping,
        waveform: Waveform::default(),
        has_transient: false,
    };
    dispatch!(level(), simd => {
        let refiner = Refiner {
            simd,
            scan,
            values,
            filter: Filter::new(simd, &scan.timeline, disturbances, None),
            transient: scan.timeline.transient(),
        };
        refiner.choose_terms(&mut wave);
        refiner.descend(&mut wave);
        // Terms chosen at the first guess may only have been making up for its error.
        let terms = |wave: &Wave| (wave.waveform.harmonics(), wave.has_transient);
        let first = terms(&wave);
        refiner.choose_terms(&mut wave);
        if terms(&wave) != first {
            refiner.descend(&mut wave);
        }
        refiner.take_apart(wave, disturbances[0].colour)
    })
}

impl<S: Simd> Refiner<'_, S> {
    /// The regression on `harmonics`, and then on the wave's transient.
    fn regress(&self, wave: &Wave, harmonics: &[Pair]) -> Regression<'_, S> {
        let mut regression = Regression::new(self.simd, &self.filter, self.values, wave.floor());
        harmonics
            .iter()
            .for_each(|pair| regression.push(self.simd, pair, 0.0));
        if wave.has_transient {
            regression.push(self.simd, &self.transient, TRANSIENT_RIDGE);
        }
        regression
    }

    /// Chooses the number of harmonics, and whether there is a transient, by penalised deviance.
    fn choose_terms(&self, wave: &mut Wave) {
        let (simd, timeline) = (self.simd, &self.scan.timeline);
        let most = timeline.harmonics(wave.frequency, MOST_HARMONICS);
        let mut regression = Regression::new(simd, &self.filter, self.values, wave.floor());
        let mut least = None;
        for (count, pair) in (1..).zip(timeline.waves(wave.frequency, wave.damping, most)) {
            regression.push(simd, &pair, 0.0);
            for (has_transient, cost) in [(false, 0.0), (true, TRANSIENT_COST)] {
                if has_transient {
                    regression.push(simd, &self.transient, TRANSIENT_RIDGE);
                }
                let solution = regression.solve(simd);
                let deviance = -2.0 * ln_sum(&solution.deviance.map(|each| -0.5 * each));
                let cost = deviance + cost + HARMONIC_COST * count as f64;
                if least.is_none_or(|least| cost < least) {
                    (least, wave.has_transient) = (Some(cost), has_transient);
                    wave.waveform =
                        Waveform(averaged(&solution, &solution.coefficients[..2 * count]));
                }
            }
            regression.truncate(2 * count);
        }
    }

    /// Variable projection: the waveform is solved for at every step.
    fn descend(&self, wave: &mut Wave) {
        for _ in 0..MOST_STEPS {
            let harmonics = wave.harmonics(&self.scan.timeline);
            let mut regression = self.regress(wave, &harmonics);
            let solution = regression.solve(self.simd);
            wave.waveform = Waveform(averaged(
                &solution,
                &solution.coefficients[..2 * harmonics.len()],
            ));
            regression.push(self.simd, &wave.derivatives(self.scan, &harmonics), 0.0);
            let solution = regression.solve(self.simd);
            let step = averaged(
                &solution,
                &solution.coefficients[solution.coefficients.len() - 2..],
            );
            if wave.step(self.scan, step[0], step[1]) < LAST_STEP {
                break;
            }
        }
    }

    fn take_apart(&self, mut wave: Wave, colour: Colour) -> Parts {
        let harmonics = wave.harmonics(&self.scan.timeline);
        let solution = self.regress(&wave, &harmonics).solve(self.simd);
        let coefficients = averaged(&solution, &solution.coefficients);
        let (waveform, transient) = coefficients.split_at(2 * harmonics.len());
        wave.waveform = Waveform(waveform.to_vec());
        let rhythm = combine(&harmonics, waveform);

        let less = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a - b).collect::<Vec<_>>();
        let without_rhythm = less(self.values, &rhythm);
        let residuals = less(
            &without_rhythm,
            &combine(std::slice::from_ref(&self.transient), transient),
        );
        // The best guess of the noise is its covariance times the inverse of the whole covariance.
        let mut weights = self.filter.whitened(self.simd, &residuals);
        self.filter.unwind(self.simd, &mut weights);
        let noise = colour.spread(&self.scan.timeline, &averaged(&solution, &weights));
        Parts {
            baseline: less(&without_rhythm, &noise),
            variance: averaged(&solution, &[solution.variance])[0],
            wave,
            rhythm,
            colour,
        }
    }
}
