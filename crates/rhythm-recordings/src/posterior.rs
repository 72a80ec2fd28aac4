//! How well a stretch pins its wave down.
//!
//! A clock's cycles differ in length, so its phase is a random walk about the steady wave. A few
//! cycles barely measure that wander, and intervals that ignore it are far too narrow. The model is
//! made linear about the steady wave, and averaged over disturbances and sizes of wander by their
//! restricted likelihood.

use std::f64::consts::{PI, TAU};

use rhythm_core::numerics::lanes::*;

use crate::{
    filter::Filter,
    noise::Disturbance,
    refine::{DAMPINGS, Parts, combine, shares},
    regression::{Regression, Solution},
    scan::Scan,
    timeline::{Pair, TRANSIENT_RIDGE},
    waveform::Waveform,
};

/// The scale of the half-Cauchy prior on the SD of one cycle's length, in cycles: about 0.3 hours.
const USUAL_WANDER: f64 = 0.0125;

/// The SDs that are tried, evenly spaced on a log scale.
const WANDERS: [f64; 5] = [0.003, 0.0075, 0.019, 0.047, 0.12];

/// The prior SD of the first harmonic that was not fitted, as a share of the wave's RMS. It is too
/// weak to be seen, and can still move the peak.
const NEXT_HARMONIC: f64 = 0.2;

/// An estimate and its variance.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Moments {
    pub(crate) mean: f64,
    pub(crate) variance: f64,
}

/// The estimates of one stretch, in cycles from its middle.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Posterior {
    pub(crate) frequency: Moments,
    pub(crate) damping: Moments,
    /// Half of peak to trough, at the middle.
    pub(crate) amplitude: Moments,
    /// The time of the peak nearest the middle.
    pub(crate) peak: Moments,
    /// The covariance of that time and the frequency.
    pub(crate) covariance: f64,
    /// The variance of one cycle's length.
    pub(crate) wander: f64,
}

/// The regression whose coefficients are the waveform's, the transient's, and last the changes in
/// frequency and damping.
struct Linearised<'a> {
    scan: &'a Scan,
    values: &'a [f64],
    parts: &'a Parts,
    /// The wave's, with zeros for the next harmonic if the times resolve it.
    waveform: Waveform,
    /// Each with its ridge.
    columns: Vec<(Pair, f64)>,
    /// How the wave changes with its phase, scaled to an RMS of 1 at the middle.
    slopes: Vec<f64>,
    slope_rms: f64,
}

/// Solutions, and the posterior probability of each of their lanes.
struct Mixture<S: Simd> {
    simd: S,
    solutions: Vec<Solution<S>>,
    shares: Vec<f64>,
    wander: f64,
}

impl<'a> Linearised<'a> {
    fn new(scan: &'a Scan, values: &'a [f64], parts: &'a Parts) -> Self {
        let (timeline, wave) = (&scan.timeline, &parts.wave);
        let fitted = wave.waveform.harmonics();
        let count = timeline.harmonics(wave.frequency, fitted + 1).max(fitted);
        let harmonics = timeline.waves(wave.frequency, wave.damping, count);
        let mut waveform = wave.waveform.clone();
        waveform.0.resize(2 * count, 0.0);

        let slope = waveform.slope();
        let slope_rms = slope.mean_square().sqrt();
        let slopes = combine(&harmonics, &slope.0)
            .iter()
            .map(|each| each / slope_rms)
            .collect();
        let derivatives = wave.derivatives(scan, &harmonics);
        let next = parts.variance / (NEXT_HARMONIC.powi(2) * waveform.mean_square());
        let ridges = std::iter::repeat_n(0.0, fitted).chain([next]);
        let mut columns: Vec<_> = harmonics.into_iter().zip(ridges).collect();
        columns.extend(
            wave.has_transient
                .then(|| (timeline.transient(), TRANSIENT_RIDGE)),
        );
        columns.push((derivatives, 0.0));
        Self {
            scan,
            values,
            parts,
            waveform,
            columns,
            slopes,
            slope_rms,
        }
    }

    /// Solves it under `disturbances`, for a cycle's length with about the SD `wander`.
    fn solve<S: Simd>(&self, simd: S, disturbances: &[Disturbance], wander: f64) -> Solution<S> {
        let wander = (TAU * wander * self.slope_rms).powi(2) / self.parts.variance;
        let wandering: Vec<_> = disturbances
            .iter()
            .map(|each| Disturbance { wander, ..*each })
            .collect();
        let filter = Filter::new(simd, &self.scan.timeline, &wandering, Some(&self.slopes));
        let mut regression = Regression::new(simd, &filter, self.values, self.parts.wave.floor());
        self.columns
            .iter()
            .for_each(|(pair, ridge)| regression.push(simd, pair, *ridge));
        regression.solve(simd)
    }

    /// Tries every wander with the eight disturbances that do best under the usual one.
    fn mixture<S: Simd>(&self, simd: S) -> Mixture<S> {
        let all = &self.scan.disturbances;
        let deviances = all
            .chunks(LANES)
            .flat_map(|some| *self.solve(simd, some, USUAL_WANDER).restricted);
        let mut ranked: Vec<(f64, &Disturbance)> = deviances.zip(all).collect();
        ranked.sort_by(|a, b| a.0.total_cmp(&b.0));
        let likeliest: Vec<Disturbance> = ranked[..LANES].iter().map(|each| *each.1).collect();

        let solutions: Vec<_> = WANDERS
            .iter()
            .map(|&wander| self.solve(simd, &likeliest, wander))
            .collect();
        let (mut deviances, mut variances) = (Vec::new(), Vec::new());
        for (solution, nominal) in solutions.iter().zip(WANDERS) {
            for lane in 0..LANES {
                // The filter fixes only the ratio of wander to noise.
                let wander = nominal * (solution.variance[lane] / self.parts.variance).sqrt();
                let prior = (wander / USUAL_WANDER + USUAL_WANDER / wander).recip();
                deviances.push(solution.restricted[lane] - 2.0 * prior.ln());
                variances.push(wander * wander);
            }
        }
        let shares = shares(&deviances);
        let wander = variances.iter().zip(&shares).map(|(a, b)| a * b).sum();
        Mixture {
            simd,
            solutions,
            shares,
            wander,
        }
    }

    fn posterior<S: Simd>(&self, simd: S) -> Posterior {
        let (mixture, wave, waveform) = (self.mixture(simd), &self.parts.wave, &self.waveform);
        let size = 2 * self.columns.len();
        let padded = |weights: &mut dyn Iterator<Item = f64>| -> Vec<f64> {
            weights.chain(std::iter::repeat(0.0)).take(size).collect()
        };
        let only = |column: usize| padded(&mut std::iter::repeat_n(0.0, column).chain([1.0]));
        let [top, bottom] = waveform.extremes();
        let swing = padded(
            &mut waveform
                .weights(top, 0)
                .zip(waveform.weights(bottom, 0))
                .map(|(a, b)| (a - b) / 2.0),
        );
        // A slope at the top moves it by the slope over the curvature.
        let speed = TAU * wave.frequency;
        let per_slope = -1.0 / (waveform.at(top, 2) * speed);
        let mut delay = padded(&mut waveform.weights(top, 1).map(|weight| weight * per_slope));

        let (change, damping) = (mixture.of(&only(size - 2)), mixture.of(&only(size - 1)));
        let peak = mixture.of(&delay);
        delay[size - 2] = 1.0;
        let covariance = (mixture.of(&delay).variance - peak.variance - change.variance) / 2.0;
        let shift = (peak.mean * speed).clamp(-PI / 2.0, PI / 2.0);
        Posterior {
            // The steady wave's frequency is as accurate, and differs less between replicates.
            frequency: Moments {
                mean: wave.frequency,
                variance: change.variance + change.mean.powi(2),
            },
            damping: Moments {
                mean: (wave.damping + damping.mean).clamp(*DAMPINGS.start(), *DAMPINGS.end()),
                ..damping
            },
            amplitude: mixture.of(&swing),
            peak: Moments {
                mean: ((top + shift + PI).rem_euclid(TAU) - PI) / speed,
                ..peak
            },
            covariance,
            wander: mixture.wander,
        }
    }
}

impl<S: Simd> Mixture<S> {
    /// The moments of the sum of `weights` times the coefficients.
    fn of(&self, weights: &[f64]) -> Moments {
        let (mut mean, mut square) = (0.0, 0.0);
        for (solution, shares) in self.solutions.iter().zip(self.shares.chunks(LANES)) {
            let (means, variances) = solution.contrast(self.simd, weights);
            for (lane, share) in shares.iter().enumerate() {
                mean += share * means[lane];
                square += share * (variances[lane] + means[lane].powi(2));
            }
        }
        Moments {
            mean,
            variance: (square - mean * mean).max(0.0),
        }
    }
}

pub(crate) fn posterior(scan: &Scan, values: &[f64], parts: &Parts) -> Posterior {
    let linearised = Linearised::new(scan, values, parts);
    dispatch!(level(), simd => linearised.posterior(simd))
}
