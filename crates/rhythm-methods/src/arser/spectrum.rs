//! The peaks of an autoregressive spectrum that lie in the period range.

use std::f64::consts::TAU;

use rhythm_core::{
    PeriodRange,
    numerics::{lanes::*, matrix::Matrix},
};

/// The spectrum is seen at this many frequencies, from 0 to half a cycle a step.
const FREQUENCIES: usize = 500;

pub(super) struct PeakFinder {
    /// The frequencies in the range and one on either side, in cycles a step.
    frequencies: Vec<f64>,
    /// The cosine and the sine of each frequency, at each lag.
    waves: Matrix,
    default_frequency: f64,
    most_peaks: usize,
}

pub(super) struct Peaks<S: Simd> {
    sums: Vec<Lanes<S>>,
    /// Each lane's first peak, its second, and so on; 0 where it has no more. A lane without peaks
    /// has the middle of the range.
    pub(super) frequencies: Vec<Lanes<S>>,
    pub(super) count: Lanes<S>,
}

impl PeakFinder {
    pub(super) fn new(order: usize, step: f64, periods: PeriodRange, most_peaks: usize) -> Self {
        let frequency = |index: usize| 0.5 * index as f64 / (FREQUENCIES - 1) as f64;
        let inside: Vec<usize> = (1..FREQUENCIES - 1)
            .filter(|&i| periods.contains(step / frequency(i)))
            .collect();
        let frequencies: Vec<f64> = match (inside.first(), inside.last()) {
            (Some(first), Some(last)) => (first - 1..=last + 1).map(frequency).collect(),
            _ => Vec::new(),
        };
        let waves = Matrix::new(2 * frequencies.len(), order, |row, lag| {
            let angle = TAU * frequencies[row / 2] * (lag + 1) as f64;
            if row.is_multiple_of(2) {
                angle.cos()
            } else {
                angle.sin()
            }
        });
        Self {
            frequencies,
            waves,
            default_frequency: step / periods.middle(),
            most_peaks,
        }
    }

    pub(super) fn work<S: Simd>(&self, simd: S) -> Peaks<S> {
        Peaks {
            sums: zeros(simd, 2 * self.frequencies.len()),
            frequencies: Vec::new(),
            count: splat(simd, 0.0),
        }
    }

    #[simd]
    pub(super) fn find<S: Simd>(&self, simd: S, coefficients: &[Lanes<S>], peaks: &mut Peaks<S>) {
        self.waves.apply(simd, coefficients, &mut peaks.sums);
        // The spectrum is 1 over this.
        for index in 0..self.frequencies.len() {
            let (re, im) = (peaks.sums[2 * index] - 1.0, peaks.sums[2 * index + 1]);
            peaks.sums[index] = re.mul_add(re, im * im);
        }
        peaks.frequencies.clear();
        peaks.frequencies.push(splat(simd, self.default_frequency));
        let mut count = splat(simd, 0.0);
        for (near, &frequency) in peaks.sums[..self.frequencies.len()]
            .windows(3)
            .zip(self.frequencies.iter().skip(1))
        {
            let found = near[1].simd_lt(near[0])
                & near[1].simd_lt(near[2])
                & count.simd_lt(self.most_peaks as f64);
            if (found & count.simd_eq(peaks.frequencies.len() as f64)).any_true() {
                peaks.frequencies.push(splat(simd, 0.0));
            }
            for (rank, slot) in peaks.frequencies.iter_mut().enumerate() {
                *slot = (found & count.simd_eq(rank as f64)).select(splat(simd, frequency), *slot);
            }
            count += only(found, splat(simd, 1.0));
        }
        peaks.count = count;
    }
}
