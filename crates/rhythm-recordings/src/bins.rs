//! A design's samples, gathered into bins of about an hour.
//!
//! The bins fix the crate's own unit of time, the *cycle*: the geometric middle of the periods
//! searched. Every constant is in that unit, so no result depends on the unit of the times.

use std::{borrow::Cow, ops::Range};

use rhythm_core::{
    Design, PeriodRange,
    ndarray::{ArrayView1, ArrayViewMut1},
};

/// Bins in the shortest period. Eighteen resolve five harmonics, and are hours by default.
const BINS_PER_PERIOD: f64 = 18.0;

/// Neighbouring samples that are averaged.
#[derive(Clone, Debug)]
pub(crate) struct Bin {
    /// Where they stand in [`Bins::columns`].
    pub(crate) samples: Range<usize>,
    /// Their mean time, in cycles since the first sample.
    pub(crate) time: f64,
    /// The variance of independent noise in their mean, relative to an ordinary bin's.
    pub(crate) variance: f64,
}

#[derive(Clone, Debug)]
pub(crate) struct Bins {
    bins: Vec<Bin>,
    /// The table's columns in time order.
    pub(crate) columns: Vec<usize>,
    are_in_order: bool,
    /// Their times, in cycles since the first.
    pub(crate) times: Vec<f64>,
    /// The first sample's time, in the design's unit.
    pub(crate) start: f64,
    /// One cycle, in the design's unit.
    pub(crate) cycle: f64,
    /// The usual distance between bins, in cycles.
    pub(crate) width: f64,
    /// The variance of the times within a bin, which blurs a waveform.
    pub(crate) blur: f64,
}

impl Bins {
    pub(crate) fn new(design: &Design, periods: PeriodRange) -> Self {
        let (start, cycle) = (
            design.start(),
            (periods.shortest() * periods.longest()).sqrt(),
        );
        let times: Vec<f64> = design.in_time_order(design.times());
        let times: Vec<f64> = times.iter().map(|time| (time - start) / cycle).collect();
        let (step, widest) = (
            design.step() / cycle,
            periods.shortest() / cycle / BINS_PER_PERIOD,
        );
        // Whole steps, so that even samples fill equal bins although their times were rounded.
        let steps = (1.01 * widest / step).floor().max(1.0);
        let reach = (steps - 0.5) * step.min(widest);

        let (mut bins, mut first, mut blur) = (Vec::new(), 0, 0.0);
        while first < times.len() {
            let count = times[first..].partition_point(|time| time - times[first] <= reach);
            let own = &times[first..first + count.max(1)];
            let time = own.iter().sum::<f64>() / own.len() as f64;
            blur += own.iter().map(|each| (each - time).powi(2)).sum::<f64>();
            bins.push(Bin {
                samples: first..first + own.len(),
                time,
                variance: (own.len() as f64).recip(),
            });
            first += own.len();
        }
        let usual_count = times.len() as f64 / bins.len() as f64;
        bins.iter_mut().for_each(|bin| bin.variance *= usual_count);
        let mut distances: Vec<f64> = bins
            .windows(2)
            .map(|two| two[1].time - two[0].time)
            .collect();
        distances.sort_by(f64::total_cmp);
        Self {
            width: distances
                .get(distances.len() / 2)
                .copied()
                .unwrap_or(widest),
            blur: blur / times.len() as f64,
            columns: design.order().to_vec(),
            are_in_order: design.order().is_sorted(),
            bins,
            times,
            start,
            cycle,
        }
    }

    pub(crate) fn all(&self) -> &[Bin] {
        &self.bins
    }

    pub(crate) fn in_time_order<'a>(&self, row: ArrayView1<'a, f64>) -> Cow<'a, [f64]> {
        match row.to_slice() {
            Some(values) if self.are_in_order => values.into(),
            _ => self.columns.iter().map(|&column| row[column]).collect(),
        }
    }

    /// Undoes [`Bins::in_time_order`].
    pub(crate) fn restore_order(&self, values: &[f64], mut row: ArrayViewMut1<'_, f64>) {
        match row.as_slice_mut() {
            Some(row) if self.are_in_order => row.copy_from_slice(values),
            _ => self
                .columns
                .iter()
                .zip(values)
                .for_each(|(&column, &value)| row[column] = value),
        }
    }

    /// Halfway between the first and the last of some bins.
    pub(crate) fn middle(&self, numbers: &[usize]) -> f64 {
        self.bins[numbers[0]]
            .time
            .midpoint(self.bins[numbers[numbers.len() - 1]].time)
    }

    /// A time in cycles, in the design's unit.
    pub(crate) fn clock(&self, time: f64) -> f64 {
        self.start + time * self.cycle
    }
}
