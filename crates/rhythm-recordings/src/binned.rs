//! One row as the model sees it: binned, cut short at a death, scaled, and split into stretches.

use std::ops::Range;

use rhythm_core::{Status, ndarray::ArrayView1, numerics::observed::status};

use crate::bins::Bins;

/// A row is activity if this share of its samples rest at its lowest value. Counts of an animal
/// that sleeps do; a measured level does not. Unlike a test for whole numbers, this ignores the unit.
const RESTING_SHARE: f64 = 0.05;

/// An animal is dead once it stays still for this many cycles, to the end. Sleep is shorter.
const STILL_CYCLES: f64 = 0.95;

/// Stillness allows this share of the mean activity, for a monitor's stray counts.
const STRAY_SHARE: f64 = 0.01;

/// The baseline, the transient and one wave take nine numbers; the noise needs a few more.
pub(crate) const FEWEST_BINS: usize = 14;

/// In fewer cycles, no rhythm can be told from a bend in the baseline.
pub(crate) const FEWEST_CYCLES: f64 = 1.5;

/// The most cycles fitted as one. Over more, a clock wanders too far from a steady wave, and the
/// cost of the search, which grows with the square of the length, is no longer small.
const MOST_CYCLES: f64 = 14.0;

/// A pause of more cycles than this ends a stretch, as the cycles in it cannot be counted.
const LONGEST_PAUSE: f64 = 4.0;

/// Means that differ by less than this share of the range differ only by rounding.
const ROUNDING: f64 = 1e-12;

#[derive(Clone, Debug, Default)]
pub(crate) struct Binned {
    /// The number of samples used.
    pub(crate) samples: usize,
    /// The bins that have values.
    pub(crate) bins: Vec<usize>,
    /// Their means, from 0 at the lowest sample to 1 at the highest.
    pub(crate) means: Vec<f64>,
    /// The lowest sample.
    pub(crate) lowest: f64,
    /// The highest sample less the lowest.
    pub(crate) range: f64,
    pub(crate) is_activity: bool,
    /// The time of the last activity, if the animal died.
    pub(crate) death: Option<f64>,
    /// The parts of `bins` that are fitted, each on its own.
    pub(crate) stretches: Vec<Range<usize>>,
    /// For a bin with gaps, how much later than its values its own time is.
    lags: Vec<f64>,
}

impl Binned {
    /// Takes in `row`, and says whether it can be tested.
    pub(crate) fn load(&mut self, bins: &Bins, row: ArrayView1<'_, f64>) -> Status {
        (self.is_activity, self.death) = (false, None);
        self.stretches.clear();
        self.bins.clear();
        self.means.clear();
        self.lags.clear();
        let ordered = bins.in_time_order(row);
        let (lowest, highest) = extremes(&ordered);
        (self.lowest, self.range) = (lowest, highest - lowest);
        self.samples = ordered.iter().filter(|value| !value.is_nan()).count();
        match status(self.samples >= FEWEST_BINS, lowest, highest) {
            Status::Ok if self.range.is_finite() => {}
            Status::Ok => return Status::NotFinite,
            status => return status,
        }
        let resting = ordered.iter().filter(|&&value| value == lowest).count();
        // An exact wave also repeats its lowest value, but never three times running.
        self.is_activity = resting as f64 > RESTING_SHARE * self.samples as f64
            && ordered.windows(3).any(|three| three == [lowest; 3]);
        self.average(bins, &ordered);
        if self.is_activity {
            self.cut_at_death(bins, &ordered);
        } else {
            self.recentre(bins);
        }
        self.split(bins);
        let (lowest, highest) = extremes(&self.means);
        match self.stretches[..] {
            [] if highest - lowest <= ROUNDING && self.death.is_none() => Status::Constant,
            [] => Status::TooFewValues,
            _ => Status::Ok,
        }
    }

    /// What is fitted: the means, or their square roots, which tame the bursts of activity.
    pub(crate) fn values(&self, stretch: Range<usize>) -> Vec<f64> {
        let steady = |&mean: &f64| if self.is_activity { mean.sqrt() } else { mean };
        self.means[stretch].iter().map(steady).collect()
    }

    fn average(&mut self, bins: &Bins, ordered: &[f64]) {
        let scale = self.range.recip();
        let scaled = |value: &f64| (value - self.lowest) * scale;
        for (number, bin) in bins.all().iter().enumerate() {
            let values = &ordered[bin.samples.clone()];
            let (mut mean, mut lag) = (
                values.iter().map(scaled).sum::<f64>() / values.len() as f64,
                0.0,
            );
            if mean.is_nan() {
                let present = values.iter().zip(&bins.times[bin.samples.clone()]);
                let present = present.filter(|(value, _)| !value.is_nan());
                let count = present.clone().count() as f64;
                mean = present.clone().map(|(value, _)| scaled(value)).sum::<f64>() / count;
                lag = bin.time - present.map(|(_, time)| time).sum::<f64>() / count;
            }
            if !mean.is_nan() {
                self.bins.push(number);
                self.means.push(mean);
                self.lags.push(lag);
            }
        }
    }

    /// Moves the mean of a bin with gaps along the local slope, to the bin's own time. On a steep
    /// baseline the gaps would otherwise add more noise than the instrument does.
    fn recentre(&mut self, bins: &Bins) {
        for at in (0..self.means.len()).filter(|&at| self.lags[at] != 0.0) {
            let (before, after) = (at.saturating_sub(1), (at + 1).min(self.means.len() - 1));
            let time = |at: usize| bins.all()[self.bins[at]].time;
            let run = (time(after) - time(before)).max(bins.width);
            self.means[at] += self.lags[at] * (self.means[after] - self.means[before]) / run;
        }
    }

    fn cut_at_death(&mut self, bins: &Bins, ordered: &[f64]) {
        let count = self.means.len();
        let stray = STRAY_SHARE * self.means.iter().sum::<f64>() / count as f64;
        let (mut alive, mut since) = (count, 0.0);
        for at in (1..count).rev() {
            since += self.means[at];
            if since <= stray * (count - at) as f64 {
                alive = at;
            }
        }
        let [last_active, last] = [alive, count].map(|end| &bins.all()[self.bins[end - 1]]);
        if last.time - last_active.time >= STILL_CYCLES {
            self.death = Some(last_active.time);
            self.bins.truncate(alive);
            self.means.truncate(alive);
            let used = ordered[..last_active.samples.end].iter();
            self.samples = used.filter(|value| !value.is_nan()).count();
        }
    }

    fn split(&mut self, bins: &Bins) {
        let time = |bin: &usize| bins.all()[*bin].time;
        let span = |run: &[usize]| time(&run[run.len() - 1]) - time(&run[0]) + bins.width;
        let mut first = 0;
        for run in self
            .bins
            .chunk_by(|a, b| time(b) - time(a) <= LONGEST_PAUSE)
        {
            let length = span(run) / (span(run) / MOST_CYCLES).ceil();
            let part = |bin: &usize| ((time(bin) - time(&run[0])) / length) as usize;
            for stretch in run.chunk_by(|a, b| part(a) == part(b)) {
                let (lowest, highest) = extremes(&self.means[first..first + stretch.len()]);
                let varies = highest - lowest > ROUNDING;
                if stretch.len() >= FEWEST_BINS && span(stretch) >= FEWEST_CYCLES && varies {
                    self.stretches.push(first..first + stretch.len());
                }
                first += stretch.len();
            }
        }
    }
}

/// The lowest and the highest value, passing over NaN.
pub(crate) fn extremes(values: &[f64]) -> (f64, f64) {
    // Eight running pairs, so that one comparison need not wait for the last.
    let (mut lowest, mut highest) = ([f64::INFINITY; 8], [f64::NEG_INFINITY; 8]);
    let (chunks, rest) = values.as_chunks::<8>();
    let mut last = [f64::NAN; 8];
    last[..rest.len()].copy_from_slice(rest);
    for chunk in chunks.iter().chain([&last]) {
        for at in 0..8 {
            lowest[at] = if chunk[at] < lowest[at] {
                chunk[at]
            } else {
                lowest[at]
            };
            highest[at] = if chunk[at] > highest[at] {
                chunk[at]
            } else {
                highest[at]
            };
        }
    }
    (
        lowest.into_iter().fold(f64::INFINITY, f64::min),
        highest.into_iter().fold(f64::NEG_INFINITY, f64::max),
    )
}
