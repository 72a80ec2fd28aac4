//! JTK_CYCLE (Hughes, Hogenesch & Kornacker 2010).
//!
//! **Statistic.** Kendall's S between the series and cosines of every whole period, in sampling
//! steps, at every half-step phase; the largest |S| counts. The published p is its exact
//! Jonckheere-Terpstra tail times the number of references. Amplitude and baseline are
//! Hodges-Lehmann estimates.
//!
//! **Assumptions.** Times on an even grid, which may have empty slots, with any replicates and
//! gaps. Other times are rounded to a grid of about 1/48 of the period. Ties are not corrected for.
//!
//! **Departures.** Where its p is capped at 1, the original chooses among all references by
//! amplitude, and where no amplitude is positive it prints period 0. We choose among those of
//! largest |S|, and report an amplitude of 0.
//!
//! **Cost.** One comparison for each pair of samples, however many references there are. Past 2,000
//! samples, the score that is calibrated compares at most 1,000 means of neighbouring samples.

mod hodges_lehmann;
mod null;
mod references;

use hodges_lehmann::Sorted;
pub use hodges_lehmann::hodges_lehmann;
pub use null::Null;
use null::NullCache;
use references::Tallies;
pub use references::{Reference, References};
use rhythm_core::{
    Error, Fit, Flags, Plan, Rhythm, Setup,
    numerics::{
        batch::{Batch, Needs},
        kernel::{self, Kernel},
        lanes::*,
        observed::FEWEST_TIMES,
    },
};

use crate::single::planned_detector;

pub(crate) const NAME: &str = "jtk";

/// JTK_CYCLE. See the [module](self) for the method, and the [crate] for an example.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Jtk;

impl Jtk {
    /// The method has no settings.
    pub const fn new() -> Self {
        Self
    }

    fn prepare(&self, setup: &Setup) -> Result<Box<dyn Plan>, Error> {
        setup.refuse_covariates(NAME)?;
        let references = References::new(setup)?;
        let kernel = JtkKernel {
            nulls: NullCache::new(references.sizes()),
            references,
        };
        Ok(kernel::plan(setup.design(), kernel))
    }
}

planned_detector!(Jtk[Linear]);

struct JtkKernel {
    references: References,
    nulls: NullCache,
}

/// A reference that reaches a row's largest |S|, and so competes by amplitude.
#[derive(Clone, Copy)]
struct Contender {
    lane: usize,
    reference: Reference,
    sign: f64,
}

struct Work<S: Simd> {
    tallies: Tallies<S>,
    /// The number of values at each slot of the grid.
    sizes: Vec<Lanes<S>>,
    /// The variance of S.
    variance: Lanes<S>,
    largest: Lanes<S>,
    contenders: Vec<Contender>,
    values: Vec<Lanes<S>>,
    sorted: Sorted<S>,
    tally_of_sizes: Vec<usize>,
}

impl JtkKernel {
    #[simd]
    fn find_contenders<S: Simd>(&self, _: S, rows: usize, work: &mut Work<S>) {
        // A long, mostly constant row can tie on thousands of references that cost n² each.
        let most = ((1 << 22) / work.values.len().pow(2)).max(8);
        let mut room: [usize; LANES] =
            std::array::from_fn(|lane| if lane < rows { most } else { 0 });
        work.contenders.clear();
        for (reference, s) in self.references.iter().zip(&work.tallies.statistics) {
            let mut lanes = s.abs().simd_eq(work.largest).to_bitmask();
            while lanes != 0 {
                let lane = lanes.trailing_zeros() as usize;
                lanes &= lanes - 1;
                if room[lane] > 0 {
                    room[lane] = if s[lane] == 0.0 { 0 } else { room[lane] - 1 };
                    let sign = if s[lane] < 0.0 { -1.0 } else { 1.0 };
                    work.contenders.push(Contender {
                        lane,
                        reference,
                        sign,
                    });
                }
            }
        }
    }

    /// The baseline and amplitude of up to [`LANES`] contenders, each over its whole cycles.
    #[simd]
    fn weigh<S: Simd>(
        &self,
        batch: &Batch<S>,
        contenders: &[Contender],
        values: &mut [Lanes<S>],
        sorted: &mut Sorted<S>,
    ) -> [Lanes<S>; 2] {
        let simd = batch.simd;
        let contenders: [Contender; LANES] =
            std::array::from_fn(|i| contenders[i.min(contenders.len() - 1)]);
        let period = Lanes::from_fn(simd, |i| contenders[i].reference.period as f64);
        let phase = Lanes::from_fn(simd, |i| contenders[i].reference.phase as f64);
        let sign = Lanes::from_fn(simd, |i| contenders[i].sign) * std::f64::consts::SQRT_2;
        let end = (splat(simd, self.references.size() as f64) / period)
            .floor()
            .max(1.0)
            * period;
        let slots = self.references.slots();
        let values = &mut values[..slots.partition_point(|&slot| (slot as f64) < end.reduce_max())];
        for ((value, raw), &slot) in values.iter_mut().zip(&batch.raw).zip(slots) {
            let own = Lanes::from_fn(simd, |i| raw[contenders[i].lane]);
            *value = end.simd_gt(slot as f64).select(own, splat(simd, f64::NAN));
        }
        let baseline = hodges_lehmann::estimate(simd, values, sorted);
        let per_half_step = (period + period).recip();
        for (value, &slot) in values.iter_mut().zip(slots) {
            // As π is rounded up, a reference is just past each zero crossing that it would meet.
            let turns = (phase + 2.0 * slot as f64).mul_add(per_half_step, 0.25 + 1e-9);
            *value = (*value - baseline) * (turns - turns.floor()).simd_lt(0.5).select(sign, -sign);
        }
        [baseline, hodges_lehmann::estimate(simd, values, sorted)]
    }
}

/// The share of a row's values that repeat its lowest.
#[inline(always)]
fn share_at_lowest<S: Simd>(batch: &Batch<S>) -> Lanes<S> {
    let (mut lowest, mut repeats) = (splat(batch.simd, f64::INFINITY), splat(batch.simd, -1.0));
    for &value in &batch.raw {
        lowest = value.simd_lt(lowest).select(value, lowest);
    }
    for value in &batch.raw {
        repeats += only(value.simd_eq(lowest), splat(batch.simd, 1.0));
    }
    repeats / batch.count
}

impl Kernel for JtkKernel {
    type Work<S: Simd> = Work<S>;

    fn needs(&self) -> Needs {
        Needs::times(FEWEST_TIMES)
    }

    fn work<S: Simd>(&self, simd: S) -> Work<S> {
        Work {
            tallies: self.references.tallies(simd),
            sizes: zeros(simd, self.references.groups().count()),
            variance: splat(simd, 0.0),
            largest: splat(simd, 0.0),
            contenders: Vec::new(),
            values: zeros(simd, self.references.slots().len()),
            sorted: Sorted::default(),
            tally_of_sizes: Vec::new(),
        }
    }

    /// Half the square of the standardised S, which needs no exact null. Its variance allows for
    /// ties at the lowest value, so that rows with more and fewer zeros can share a null.
    #[simd]
    fn score<S: Simd>(&self, batch: &Batch<S>, work: &mut Work<S>) -> Lanes<S> {
        let simd = batch.simd;
        if batch.new_mask {
            let cubic = |n: Lanes<S>| n * n * n.mul_add(2.0 / 18.0, 3.0 / 18.0);
            work.variance = cubic(batch.count);
            for (size, group) in work.sizes.iter_mut().zip(self.references.groups()) {
                *size = dot(simd, &batch.mask[group.clone()], &batch.mask[group]);
                work.variance -= cubic(*size);
            }
        }
        self.references.tally(simd, &batch.raw, &mut work.tallies);
        let mut largest = splat(simd, 0.0);
        for s in &work.tallies.statistics {
            largest = largest.max(s.abs());
        }
        work.largest = largest;
        let tied = share_at_lowest(batch);
        largest * largest / (work.variance * (-tied * tied * tied + 1.0) * 2.0)
    }

    fn describe<S: Simd>(&self, batch: &Batch<S>, work: &mut Work<S>, fits: &mut [Fit]) {
        for (lane, fit) in fits.iter_mut().enumerate() {
            let s = work.largest[lane];
            let p = if batch.count[lane] == batch.raw.len() as f64 {
                self.nulls.complete().p_value(s)
            } else {
                let sizes = work.sizes.iter().map(|size| size[lane] as u32 as usize);
                self.nulls.p_value(sizes, s, &mut work.tally_of_sizes)
            };
            fit.statistic = Some(s);
            fit.p_nominal = Some((p * self.references.len() as f64).min(1.0));
        }
        self.find_contenders(batch.simd, fits.len(), work);
        let mut best = [f64::NEG_INFINITY; LANES];
        for contenders in work.contenders.chunks(LANES) {
            let [baselines, amplitudes] =
                self.weigh(batch, contenders, &mut work.values, &mut work.sorted);
            for (
                index,
                &Contender {
                    lane,
                    reference,
                    sign,
                },
            ) in contenders.iter().enumerate()
            {
                // A row with no value in the reference's whole cycles has no estimates from it.
                let (amplitude, baseline) = match amplitudes[index] {
                    amplitude if amplitude.is_nan() => (0.0, 0.0),
                    amplitude => (amplitude, baselines[index] - batch.mean[lane]),
                };
                if amplitude > best[lane] {
                    best[lane] = amplitude;
                    let (period, peak_time) = self.references.period_and_peak(reference, sign);
                    fits[lane].rhythm =
                        Some(Rhythm::new(period, peak_time, amplitude.max(0.0), baseline));
                    fits[lane].flags.set(
                        Flags::PERIOD_AT_BOUND,
                        self.references.is_at_bound(reference),
                    );
                    fits[lane]
                        .flags
                        .set(Flags::TIMES_ROUNDED, self.references.rounds_times());
                }
            }
        }
    }

    fn smallest_p_nominal(&self) -> f64 {
        (self.nulls.complete().p_value(f64::INFINITY) * self.references.len() as f64).min(1.0)
    }
}
