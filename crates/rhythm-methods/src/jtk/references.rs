//! Kendall's S against every reference at once.
//!
//! For samples in slots a < b, the difference of the reference with period P and phase j is
//! −2·sin(π(a + b + j)/P)·sin(π(b − a)/P). Its sign depends only on the sum and the lag of the
//! slots, so pairs are compared once, tallied by their sum, and folded into each period whenever
//! the lag passes a multiple of it. The original rounds π up to 3.1416, which breaks every tie
//! between different slots: sin(πu/P) then has the sign (−1)^⌊u/P⌋.

use std::ops::{Range, RangeInclusive};

use fearless_simd::{i32x8, i32x16};
use rhythm_core::{
    Error, Setup,
    numerics::{lanes::*, observed::FEWEST_TIMES},
};

use super::{NAME, Null};
use crate::single::broadcast;

const MOST_SLOTS: usize = 100_000;
const MOST_REFERENCES: usize = 2_000_000;

/// The cosine cos(2·3.1416·(slot + `phase`/2) / `period`).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Reference {
    /// In steps.
    pub period: usize,
    /// In half steps, below `period`. The other half of the phases are these, negated.
    pub phase: usize,
}

/// The references of JTK_CYCLE for one setup.
///
/// ```
/// use rhythm_core::{Design, PeriodRange, Setup};
/// use rhythm_methods::jtk::References;
///
/// let references = References::new(&Setup::new(Design::even(6, 4.0)?, PeriodRange::CIRCADIAN))?;
/// assert_eq!(references.iter().count(), 5 + 6);
/// let statistics = references.statistics(&[6.0, 4.0, 2.0, 1.0, 3.0, 5.0])?;
/// assert_eq!(statistics.iter().max(), Some(&15));
/// # Ok::<(), rhythm_core::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct References {
    start: f64,
    step: f64,
    rounds_times: bool,
    order: Vec<usize>,
    /// Each sample's slot, in time order.
    slots: Vec<usize>,
    periods: RangeInclusive<usize>,
    count: usize,
    folds: Vec<Fold>,
}

/// Adds `factor` times the tally of all pairs with a lag below `lag` to one period.
#[derive(Clone, Copy, Debug)]
struct Fold {
    lag: usize,
    period: usize,
    first_reference: usize,
    factor: i32,
}

pub(super) struct Tallies<S: Simd> {
    by_sum: Vec<i32x8<S>>,
    /// For each sample, the first later one that it has not been compared with.
    next: Vec<usize>,
    folded: Vec<i32x8<S>>,
    pub(super) statistics: Vec<Lanes<S>>,
}

impl References {
    /// Every whole period from the shortest to the longest, rounded to steps, but none longer than
    /// the series unless all are.
    ///
    /// # Errors
    /// If the design has fewer than three times, is sampled too coarsely for the periods, or would
    /// need more than 100,000 slots or 2,000,000 references.
    pub fn new(setup: &Setup) -> Result<Self, Error> {
        setup.require_times(NAME, FEWEST_TIMES)?;
        let (design, range) = (setup.design(), setup.periods());
        let (times, grid) = (design.distinct_times(), design.grid());
        let (step, slots) = match &grid {
            Some(grid) => (grid.step(), grid.slots().to_vec()),
            None => {
                // A sparse, long series gets a coarser grid, as the cost grows with its square.
                let per_cycle = 16.0 * times.len() as f64 * range.middle() / design.span();
                let step = range.middle() / (per_cycle + 0.3).floor().clamp(12.0, 48.0);
                let step = step.min(range.shortest() / 4.0);
                (
                    step,
                    times
                        .iter()
                        .map(|time| steps(time - design.start(), step))
                        .collect(),
                )
            }
        };
        let size = slots[slots.len() - 1].saturating_add(1);
        Error::check_limit("steps in JTK_CYCLE's grid", size, MOST_SLOTS)?;
        if steps(range.longest(), step) < 2 || size < FEWEST_TIMES {
            let reason = format!(
                "a step of {step} and a span of {} cannot show a period of {range}",
                design.span()
            );
            return Err(Error::unsuitable(NAME, reason));
        }
        let shortest = steps(range.shortest(), step).max(2);
        let periods = shortest..=steps(range.longest(), step).min(size).max(shortest);
        let count = periods.clone().sum();
        Error::check_limit("JTK_CYCLE references", count, MOST_REFERENCES)?;
        let slots = slots
            .iter()
            .zip(design.replicates())
            .flat_map(|(&slot, group)| group.clone().map(move |_| slot));
        Ok(Self {
            start: design.start(),
            step,
            rounds_times: grid.is_none(),
            order: design.order().to_vec(),
            slots: slots.collect(),
            folds: folds(periods.clone(), size),
            periods,
            count,
        })
    }

    /// The references, by period and then by phase.
    pub fn iter(&self) -> impl Iterator<Item = Reference> + use<> {
        self.periods
            .clone()
            .flat_map(|period| (0..period).map(move |phase| Reference { period, phase }))
    }

    /// The time between slots.
    pub fn step(&self) -> f64 {
        self.step
    }

    /// The null distribution of S against any one reference, for a row without gaps.
    pub fn null(&self) -> Null {
        Null::new(&self.sizes())
    }

    /// Kendall's S of one row against each reference. Pairs with a NaN are skipped.
    ///
    /// # Errors
    /// Unless there is one value a sample.
    pub fn statistics(&self, values: &[f64]) -> Result<Vec<i64>, Error> {
        Error::check_length("values, one for each time", self.order.len(), values.len())?;
        let values: Vec<f64> = self.order.iter().map(|&sample| values[sample]).collect();
        Ok(dispatch!(level(), simd => {
            let mut tallies = self.tallies(simd);
            self.tally(simd, &broadcast(simd, &values), &mut tallies);
            tallies.statistics.iter().map(|s| s[0] as i64).collect()
        }))
    }

    pub(super) fn len(&self) -> usize {
        self.count
    }

    pub(super) fn size(&self) -> usize {
        self.slots[self.slots.len() - 1] + 1
    }

    pub(super) fn slots(&self) -> &[usize] {
        &self.slots
    }

    pub(super) fn rounds_times(&self) -> bool {
        self.rounds_times
    }

    /// The samples of each occupied slot.
    pub(super) fn groups(&self) -> impl Iterator<Item = Range<usize>> + '_ {
        self.slots.chunk_by(|a, b| a == b).scan(0, |end, group| {
            *end += group.len();
            Some(*end - group.len()..*end)
        })
    }

    /// The number of samples in each occupied slot.
    pub(super) fn sizes(&self) -> Vec<usize> {
        self.groups().map(|group| group.len()).collect()
    }

    pub(super) fn is_at_bound(&self, reference: Reference) -> bool {
        (reference.period == *self.periods.start()) != (reference.period == *self.periods.end())
    }

    /// The period and a peak time of `reference` times `sign`.
    pub(super) fn period_and_peak(&self, reference: Reference, sign: f64) -> (f64, f64) {
        let period = reference.period as f64;
        let lag = (1.0 - sign) * period / 4.0 - reference.phase as f64 / 2.0;
        (period * self.step, self.start + lag * self.step)
    }

    pub(super) fn tallies<S: Simd>(&self, simd: S) -> Tallies<S> {
        Tallies {
            by_sum: vec![i32x8::splat(simd, 0); 2 * self.size()],
            next: vec![0; self.slots.len()],
            folded: vec![i32x8::splat(simd, 0); self.count],
            statistics: zeros(simd, self.count),
        }
    }

    #[simd]
    pub(super) fn tally<S: Simd>(&self, simd: S, values: &[Lanes<S>], tallies: &mut Tallies<S>) {
        let zero = i32x8::splat(simd, 0);
        let Tallies {
            by_sum,
            next,
            folded,
            statistics,
        } = tallies;
        let (slots, values) = (&self.slots[..], &values[..self.slots.len()]);
        by_sum.fill(zero);
        folded.fill(zero);
        for group in self.groups() {
            next[group.clone()].fill(group.end);
        }
        let mut reached = 0;
        for fold in &self.folds {
            if std::mem::replace(&mut reached, fold.lag) < fold.lag {
                for ((&earlier, &slot), next) in values.iter().zip(slots).zip(next.iter_mut()) {
                    let mut later = *next;
                    while later < slots.len() && slots[later] < slot + fold.lag {
                        let (up, down) = (
                            values[later].simd_gt(earlier),
                            values[later].simd_lt(earlier),
                        );
                        // A mask is −1 where it holds. Narrow tallies keep a long series in cache.
                        let (low, high) = (down.to_vector() - up.to_vector())
                            .bitcast::<i32x16<S>>()
                            .split();
                        by_sum[slot + slots[later]] += low.unzip_low(high);
                        later += 1;
                    }
                    *next = later;
                }
            }
            let mut factor = i32x8::splat(simd, fold.factor);
            for cycle in by_sum.chunks(fold.period) {
                for (residue, &tally) in folded[fold.first_reference..].iter_mut().zip(cycle) {
                    *residue += tally * factor;
                }
                factor = -factor;
            }
        }
        // Each half step of phase flips the pairs of one residue.
        let mut first = 0;
        for period in self.periods.clone() {
            let residues = &folded[first..first + period];
            let mut s = zero;
            for &residue in residues {
                s -= residue;
            }
            for (statistic, residue) in statistics[first..].iter_mut().zip(residues.iter().rev()) {
                *statistic = Lanes::from_fn(simd, |lane| f64::from(s[lane]));
                s += *residue + *residue;
            }
            first += period;
        }
    }
}

/// `length` in whole steps. Halves go to the even number, as in R, whatever rounding `step` has.
fn steps(length: f64, step: f64) -> usize {
    ((length / step * 1e6).round() / 1e6).round_ties_even() as usize
}

/// Lags from qP up to (q + 1)P count with the sign (−1)^q. This writes that in running totals.
fn folds(periods: RangeInclusive<usize>, size: usize) -> Vec<Fold> {
    let (mut folds, mut first_reference) = (Vec::new(), 0);
    for period in periods {
        let bands = size.div_ceil(period);
        folds.extend((1..=bands).map(|band| Fold {
            lag: (band * period).min(size),
            period,
            first_reference,
            factor: if band == bands { 1 } else { 2 } * if band.is_multiple_of(2) { -1 } else { 1 },
        }));
        first_reference += period;
    }
    folds.sort_by_key(|fold| fold.lag);
    folds
}
