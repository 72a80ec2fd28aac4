//! The median of all pairwise means, found by counting sums against a trial value. Nothing is
//! stored or sorted, so eight rows go at once.

use rhythm_core::numerics::lanes::*;

use crate::single::broadcast;

/// How many sums up to the trial value a close look keeps.
const KEPT: usize = 4;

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
    8.0 * dispatch!(level(), simd => estimate(simd, &broadcast(simd, &eighths))[0])
}

/// A bound on the middle sums, and how many sums lie below or up to it.
#[derive(Clone, Copy)]
struct Bound<S: Simd> {
    value: Lanes<S>,
    count: Lanes<S>,
}

/// The estimate of each lane, leaving out NaN. Sums of values must not overflow.
#[simd]
pub(super) fn estimate<S: Simd>(simd: S, values: &[Lanes<S>]) -> Lanes<S> {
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
    for (index, &a) in values.iter().enumerate() {
        for &b in &values[index..] {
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
    for (index, &a) in values.iter().enumerate() {
        for &b in &values[index..] {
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
