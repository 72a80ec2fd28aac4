//! From a row to its [`Recording`], in the units of its times and values.

use std::f64::consts::TAU;

use rhythm_core::{Interval, Status, ndarray::ArrayView1};

use crate::{
    Estimate, Oscillation, Point, Recording, Remarks,
    binned::Binned,
    model::{Model, Stretch, scored},
    posterior::{Moments, Posterior, posterior},
    refine::Wave,
};

/// Standard deviations that hold 95% of a normal distribution.
pub(crate) const Z_95: f64 = 1.959_964;

/// Evidence that noise reaches about once in thirty. Stretches of a long row with less would only
/// add the periods of noise to its mean.
const CLEAR_EVIDENCE: f64 = 8.0;

/// An interval wider than this share of the period says little more than "circadian".
const WIDE: f64 = 0.2;

/// With less than this share of the waveform's variance, the first harmonic may be noise.
const WEAK_FUNDAMENTAL: f64 = 0.05;

/// What is kept of one stretch.
struct Piece {
    /// In cycles since the first sample.
    middle: f64,
    span: f64,
    evidence: f64,
    wave: Wave,
    posterior: Posterior,
    /// The amplitude in the unit of the values, over that on the scale of the fit.
    gain: f64,
}

impl Model {
    /// Everything but p and q.
    pub(crate) fn measure(&self, values: ArrayView1<'_, f64>) -> Recording {
        let mut row = Binned::default();
        let mut recording = Recording {
            status: row.load(&self.bins, values),
            n: row.samples,
            score: None,
            p: None,
            q: None,
            oscillation: None,
            remarks: Remarks::empty(),
            is_activity: row.is_activity,
            death: row.death.map(|time| self.bins.clock(time)),
            trace: self.trace(&row),
        };
        recording.remarks.set(Remarks::DIED, row.death.is_some());
        let piece = |stretch| self.piece(&row, stretch, &mut recording.trace);
        let pieces: Vec<Piece> = self
            .stretches(&row, |best| best.disturbance)
            .map(piece)
            .collect();
        if let Some((oscillation, remarks)) = self.summarise(&pieces, &recording.trace) {
            let Oscillation {
                period,
                peak_time,
                amplitude,
                damping,
                baseline,
                ..
            } = oscillation;
            let numbers = [
                period.value,
                peak_time.value,
                amplitude.value,
                damping.value,
                baseline,
            ];
            if numbers.iter().all(|number| number.is_finite()) {
                recording.score = Some(scored(&pieces).map(|piece| piece.evidence).sum());
                recording.oscillation = Some(oscillation);
                recording.remarks |= remarks;
            } else {
                recording.status = Status::NotFinite;
            }
        }
        recording
    }

    fn trace(&self, row: &Binned) -> Vec<Point> {
        let point = |(&bin, mean): (&usize, &f64)| Point {
            time: self.bins.clock(self.bins.all()[bin].time),
            value: row.lowest + mean * row.range,
            baseline: f64::NAN,
            fitted: f64::NAN,
        };
        row.bins.iter().zip(&row.means).map(point).collect()
    }

    /// Also draws the stretch's baseline and fit into `trace`.
    fn piece(&self, row: &Binned, stretch: Stretch, trace: &mut [Point]) -> Piece {
        let Stretch {
            range,
            values,
            scan,
            best,
            parts,
        } = stretch;
        let (wave, times) = (&parts.wave, &scan.timeline.times);
        // The mean of a square is the square of the mean plus the variance.
        let restore = |mean: f64, variance: f64| match row.is_activity {
            true => row.lowest + row.range * (mean.max(0.0).powi(2) + variance),
            false => row.lowest + row.range * mean,
        };
        let power = wave.waveform.mean_square();
        for (at, point) in trace[range.clone()].iter_mut().enumerate() {
            let swing = power * (-2.0 * wave.damping * times[at]).exp();
            point.baseline = restore(parts.baseline[at], parts.variance + swing);
            point.fitted = restore(parts.baseline[at] + parts.rhythm[at], parts.variance);
        }
        let level = parts.baseline[times.partition_point(|&time| time < 0.0)];
        let [top, bottom] = wave
            .waveform
            .extremes()
            .map(|angle| wave.waveform.at(angle, 0));
        let gain = match row.is_activity {
            true => {
                ((level + top).max(0.0).powi(2) - (level + bottom).max(0.0).powi(2))
                    / (top - bottom)
            }
            false => 1.0,
        };
        // Averaging within bins flattens the wave a little.
        let sharpening = 1.0 + (TAU * wave.frequency).powi(2) * self.bins.blur / 2.0;
        Piece {
            middle: self.bins.middle(&row.bins[range]),
            span: scan.timeline.span(),
            evidence: best.evidence,
            posterior: posterior(&scan, &values, &parts),
            gain: gain * sharpening * row.range,
            wave: parts.wave,
        }
    }

    /// `None` if there are no pieces.
    fn summarise(&self, pieces: &[Piece], trace: &[Point]) -> Option<(Oscillation, Remarks)> {
        let strongest = pieces
            .iter()
            .max_by(|a, b| a.evidence.total_cmp(&b.evidence))?;
        let is_clear = |piece: &&Piece| piece.evidence >= CLEAR_EVIDENCE.min(strongest.evidence);
        let clear: Vec<&Piece> = pieces.iter().filter(is_clear).collect();
        let (first, central) = (*clear.first()?, clear[(clear.len() - 1) / 2]);
        let frequency = pooled(clear.iter().map(|piece| piece.posterior.frequency));
        let damping = pooled(clear.iter().map(|piece| piece.posterior.damping));
        let (cycle, posterior) = (self.bins.cycle, central.posterior);
        let reach = |moments: Moments| Z_95 * moments.variance.sqrt();

        let period = self.period(frequency);
        let mut amplitude = Estimate::around(
            central.gain * posterior.amplitude.mean.max(0.0),
            central.gain * reach(posterior.amplitude),
        );
        amplitude
            .interval
            .iter_mut()
            .for_each(|interval| interval.low = interval.low.max(0.0));
        let mut middle_peak = Estimate::around(
            self.bins.clock(central.middle + posterior.peak.mean),
            cycle * reach(posterior.peak),
        );
        middle_peak
            .interval
            .take_if(|ends| ends.high - ends.low >= period.value);
        let baselines = trace
            .iter()
            .map(|point| point.baseline)
            .filter(|level| !level.is_nan());
        let count = baselines.clone().count() as f64;
        let oscillation = Oscillation {
            period,
            peak_time: self.first_peak(first, period.value),
            middle_peak,
            amplitude,
            damping: Estimate::around(damping.mean / cycle, reach(damping) / cycle),
            baseline: baselines.map(|level| level / count).sum(),
            harmonics: central.wave.waveform.harmonics(),
        };

        let (waveform, mut remarks) = (&central.wave.waveform, Remarks::empty());
        let fundamental = (waveform.0[0].powi(2) + waveform.0[1].powi(2)) / 2.0;
        let at = |bound: f64| (period.value / bound - 1.0).abs() < 1e-9;
        remarks.set(Remarks::TRANSIENT, pieces[0].wave.has_transient);
        remarks.set(
            Remarks::PERIOD_AT_BOUND,
            at(self.periods.shortest()) != at(self.periods.longest()),
        );
        remarks.set(
            Remarks::WIDE_INTERVAL,
            period
                .interval
                .is_none_or(|ends| ends.high - ends.low > WIDE * period.value),
        );
        remarks.set(
            Remarks::SHORTER_PERIOD,
            fundamental < WEAK_FUNDAMENTAL * waveform.mean_square(),
        );
        Some((oscillation, remarks))
    }

    fn period(&self, frequency: Moments) -> Estimate {
        let value = (self.bins.cycle / frequency.mean)
            .clamp(self.periods.shortest(), self.periods.longest());
        // On a log scale, the interval cannot reach zero.
        let factor = (Z_95 * frequency.variance.sqrt() / frequency.mean).exp();
        let interval = Interval {
            low: value / factor,
            high: value * factor,
        };
        Estimate {
            value,
            interval: interval.high.is_finite().then_some(interval),
        }
    }

    /// Counts whole cycles from a piece's middle peak to time 0.
    fn first_peak(&self, piece: &Piece, period: f64) -> Estimate {
        let Posterior {
            frequency,
            peak,
            covariance,
            wander,
            ..
        } = piece.posterior;
        let (cycle, known) = (self.bins.cycle, self.bins.clock(piece.middle + peak.mean));
        let own_period = cycle / frequency.mean;
        let time = known - (known / own_period).floor() * own_period;
        let distance = (known - time) / cycle;
        let lever = distance / frequency.mean;
        // Outside the recording the clock has wandered unseen.
        let unseen = (distance.abs() - piece.span / 2.0).max(0.0);
        let variance = peak.variance
            + lever * (2.0 * covariance + lever * frequency.variance)
            + unseen * wander;
        Estimate::on_clock(time, Z_95 * variance.max(0.0).sqrt() * cycle, period)
    }
}

/// The mean weighted by precision. Its variance grows if they differ more than theirs allow.
fn pooled(all: impl ExactSizeIterator<Item = Moments> + Clone) -> Moments {
    let precision: f64 = all.clone().map(|each| each.variance.recip()).sum();
    let mean = all
        .clone()
        .map(|each| each.mean / each.variance)
        .sum::<f64>()
        / precision;
    if all.len() == 1 || !mean.is_finite() {
        return all.into_iter().next().unwrap_or_default();
    }
    let freedom = (all.len() - 1) as f64;
    let scatter: f64 = all
        .map(|each| (each.mean - mean).powi(2) / each.variance)
        .sum();
    Moments {
        mean,
        variance: (scatter / freedom).max(1.0) / precision,
    }
}
