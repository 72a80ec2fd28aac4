//! The median of all pairwise means, found by counting sums against a trial value. No sum is
//! stored, and eight rows go at once. Long rows are sorted first, so that only the sums near the
//! trial value need a look.

use std::ops::Range;

use rhythm_core::numerics::lanes::*;

use crate::single::broadcast;

/// How many sums up to the trial value a close look keeps.
const KEPT: usize = 4;

/// Beyond this many values, sorting pays.
const LONG: usize = 100;

/// Counts after which ties must be to blame, and only close looks can make progress.
const MOST_COUNTS: usize = 7;

/// The Hodges-Lehmann estimate: the median of (a + b)/2 over all pairs of values, each value with
/// itself included. Values that are not finite are left out; with none left it is NaN.
///
/// ```
/// assert_eq!(rhythm_methods::jtk::hodges_lehmann(&[1.0, 2.0, 3.0, 100.0]), 2.75);
/// ```
pub fn hodges_lehmann(values: &[f64]) -> f64 {
    let eighths: Vec<f64> = values
        .iter()
        .filter(|value| value.is_finite())
        .map(|value| value / 8.0)
        .collect();
    8.0 * dispatch!(level(), simd => estimate(simd, &broadcast(simd, &eighths), &mut Sorted::default())[0])
}

/// Room for each lane's values in rising order, NaN last.
pub(super) struct Sorted<S: Simd> {
    lanes: Vec<Lanes<S>>,
    one_lane: Vec<f64>,
}

impl<S: Simd> Default for Sorted<S> {
    fn default() -> Self {
        Self {
            lanes: Vec::new(),
            one_lane: Vec::new(),
        }
    }
}

impl<S: Simd> Sorted<S> {
    fn fill(&mut self, simd: S, values: &[Lanes<S>]) -> &[Lanes<S>] {
        self.lanes.clear();
        self.lanes.resize(values.len(), splat(simd, f64::NAN));
        for lane in 0..LANES {
            self.one_lane.clear();
            self.one_lane.extend(
                values
                    .iter()
                    .map(|value| value[lane])
                    .filter(|value| !value.is_nan()),
            );
            self.one_lane.sort_unstable_by(f64::total_cmp);
            self.lanes
                .iter_mut()
                .zip(&self.one_lane)
                .for_each(|(sorted, &value)| sorted[lane] = value);
        }
        &self.lanes
    }
}

/// The partners of `values[index]` that need a look. Sums with earlier ones are at most `trial`, and
/// those with later ones above it, in every lane. `undecided` carries over from the index before.
#[inline(always)]
fn partners<S: Simd>(
    values: &[Lanes<S>],
    index: usize,
    trial: Lanes<S>,
    undecided: &mut Range<usize>,
) -> Range<usize> {
    if values.len() <= LONG {
        return index..values.len();
    }
    while undecided.end > 0
        && (values[index] + values[undecided.end - 1])
            .simd_le(trial)
            .all_false()
    {
        undecided.end -= 1;
    }
    while undecided.start > 0
        && (values[index] + values[undecided.start - 1])
            .simd_le(trial)
            .any_false()
    {
        undecided.start -= 1;
    }
    undecided.start.saturating_sub(KEPT).max(index)
        ..(undecided.end + 1).clamp(index + 1, values.len())
}

/// A bound on the middle sums, and how many sums lie below or up to it.
#[derive(Clone, Copy)]
struct Bound<S: Simd> {
    value: Lanes<S>,
    count: Lanes<S>,
}

/// The estimate of each lane, leaving out NaN. Sums of values must not overflow.
#[simd]
pub(super) fn estimate<S: Simd>(simd: S, values: &[Lanes<S>], sorted: &mut Sorted<S>) -> Lanes<S> {
    let values = if values.len() > LONG {
        sorted.fill(simd, values)
    } else {
        values
    };
    let zero = splat(simd, 0.0);
    let (mut n, mut total) = (zero, zero);
    let (mut least, mut most) = (splat(simd, f64::INFINITY), splat(simd, f64::NEG_INFINITY));
    for &value in values {
        n += only(!value.is_nan(), zero + 1.0);
        total += only(!value.is_nan(), value);
        least = value.simd_lt(least).select(value, least);
        most = value.simd_gt(most).select(value, most);
    }
    let sums = n * (n + 1.0) * 0.5;
    let middle_ranks = [((sums + 1.0) * 0.5).floor(), (sums * 0.5).floor() + 1.0];
    // With a count in this window, a close look sees both middle sums.
    let (fewest, most_counted) = (middle_ranks[1] - 1.0, middle_ranks[0] + (KEPT - 1) as f64);
    let mut low = Bound {
        value: least + least,
        count: zero,
    };
    let mut high = Bound {
        value: most + most,
        count: sums,
    };
    let mut trial = ((total + total) / n).max(low.value).min(high.value);
    let (mut done, mut result) = (n.simd_eq(0.0), splat(simd, f64::NAN));
    let mut close = false;
    for round in 1.. {
        let (count, below, above) = if close {
            let (count, kept, above) = look_closely(simd, values, trial);
            let mut middle = zero;
            for rank in middle_ranks {
                let mut sum = above;
                for (back, &kept) in kept.iter().enumerate() {
                    sum = (count - rank).simd_eq(back as f64).select(kept, sum);
                }
                middle += sum;
            }
            let seen = count.simd_ge(fewest) & count.simd_le(most_counted) & !done;
            (result, done) = (seen.select(middle * 0.25, result), done | seen);
            (count, kept[0], above)
        } else {
            (count_up_to(simd, values, trial), trial, trial)
        };
        let (too_few, too_many) = (count.simd_lt(fewest), count.simd_gt(most_counted));
        (low.value, low.count) = (
            too_few.select(above, low.value),
            too_few.select(count, low.count),
        );
        (high.value, high.count) = (
            too_many.select(below, high.value),
            too_many.select(count, high.count),
        );
        let pinned = low.value.simd_ge(high.value) & !done;
        (result, done) = (pinned.select(high.value * 0.5, result), done | pinned);
        if done.all_true() {
            break;
        }
        let missed = (too_few | too_many) & !done;
        // Halving now and then bounds the rounds, whatever the values.
        let share = if close && round % 2 == 0 {
            zero + 0.5
        } else {
            ((fewest + most_counted) * 0.5 - low.count) / (high.count - low.count)
        };
        let next = (high.value - low.value).mul_add(share, low.value);
        trial = missed.select(next.simd_lt(high.value).select(next, low.value), trial);
        close = round >= MOST_COUNTS || missed.all_false();
    }
    result
}

#[inline(always)]
fn count_up_to<S: Simd>(simd: S, values: &[Lanes<S>], trial: Lanes<S>) -> Lanes<S> {
    let mut negated = fearless_simd::i64x8::splat(simd, 0);
    let mut undecided = values.len()..values.len();
    for (index, &a) in values.iter().enumerate() {
        let partners = partners(values, index, trial, &mut undecided);
        negated -= (partners.start - index) as i64;
        for &b in &values[partners] {
            negated += (a + b).simd_le(trial).to_vector();
        }
    }
    (-negated).to_float()
}

/// The count, the largest sums up to `trial` from the top down, and the smallest above it.
#[inline(always)]
fn look_closely<S: Simd>(
    simd: S,
    values: &[Lanes<S>],
    trial: Lanes<S>,
) -> (Lanes<S>, [Lanes<S>; KEPT], Lanes<S>) {
    let (bottom, top) = (splat(simd, f64::NEG_INFINITY), splat(simd, f64::INFINITY));
    let (mut negated, mut kept, mut above) =
        (fearless_simd::i64x8::splat(simd, 0), [bottom; KEPT], top);
    let mut undecided = values.len()..values.len();
    for (index, &a) in values.iter().enumerate() {
        let partners = partners(values, index, trial, &mut undecided);
        negated -= (partners.start - index) as i64;
        for &b in &values[partners] {
            let sum = a + b;
            let counted = sum.simd_le(trial);
            negated += counted.to_vector();
            above = above.min(sum.simd_gt(trial).select(sum, top));
            let mut falling = counted.select(sum, bottom);
            for kept in &mut kept {
                (*kept, falling) = (kept.max(falling), kept.min(falling));
            }
        }
    }
    ((-negated).to_float(), kept, above)
}
