//! Each template's count of pairs in order, and its mean and variance by chance.

use rhythm_core::numerics::{batch::Batch, lanes::*};

use super::templates::Cycle;

/// Of a template's count, when the values are in random order and have no ties.
#[derive(Clone, Copy)]
pub(super) struct Moments<S: Simd> {
    pub(super) mean: Lanes<S>,
    /// 0 if there is no pair to count.
    pub(super) inverse_sd: Lanes<S>,
}

/// Room for the sums over one cycle.
pub(super) struct Slopes<S: Simd> {
    /// At `steps * period + first`, the pairs in order among the groups `first..=first + steps`.
    falling: Vec<Lanes<S>>,
    rising: Vec<Lanes<S>>,
    sizes: Vec<Lanes<S>>,
    /// The number of values before each group, twice round the cycle.
    before: Vec<Lanes<S>>,
}

/// `group` modulo `period`, for a group in the first two cycles.
#[inline(always)]
fn wrap(group: usize, period: usize) -> usize {
    if group < period {
        group
    } else {
        group - period
    }
}

impl<S: Simd> Slopes<S> {
    pub(super) fn new(simd: S, longest: usize) -> Self {
        Self {
            falling: zeros(simd, longest * longest),
            rising: zeros(simd, longest * longest),
            sizes: zeros(simd, longest),
            before: zeros(simd, 2 * longest + 1),
        }
    }

    /// Writes the count of each of the cycle's templates, from the pair counts of its groups.
    #[simd]
    pub(super) fn count(&mut self, _: S, cycle: &Cycle, above: &[Lanes<S>], out: &mut [Lanes<S>]) {
        let period = cycle.groups.count;
        let longest = cycle.falls[0].max(period - cycle.falls[cycle.falls.len() - 1]);
        let (falling, rising) = (&mut self.falling[..], &mut self.rising[..]);
        // A slope's pairs lack its first group, or its last, or join the two. Slopes of no steps
        // are never written, but another period's may lie there.
        falling[..period].fill(splat(above[0].simd, 0.0));
        rising[..period].fill(splat(above[0].simd, 0.0));
        for steps in 1..=longest {
            let (own, shorter) = (steps * period, (steps - 1) * period);
            let inner = steps.saturating_sub(2) * period;
            for first in 0..period {
                let (second, last) = (wrap(first + 1, period), wrap(first + steps, period));
                falling[own + first] = falling[shorter + first] + falling[shorter + second]
                    - falling[inner + second]
                    + above[first * period + last];
                rising[own + first] = rising[shorter + first] + rising[shorter + second]
                    - rising[inner + second]
                    + above[last * period + first];
            }
        }
        for (peak, out) in out.chunks_exact_mut(cycle.falls.len()).enumerate() {
            for (&fall, out) in cycle.falls.iter().zip(out) {
                let trough = wrap(peak + fall, period);
                // Both slopes hold the pairs of peak and trough.
                *out = falling[fall * period + peak] + rising[(period - fall) * period + trough]
                    - above[peak * period + trough];
            }
        }
    }

    /// Appends the moments of each of the cycle's templates.
    ///
    /// They are those of the original's null, which adds three rankings: the fall with the trough,
    /// the rise with both ends, and the peak against the fall. A ranking of N values in groups of nᵢ
    /// has mean (N² − Σnᵢ²)/4 and variance (N²(2N + 3) − Σnᵢ²(2nᵢ + 3))/72.
    #[simd]
    pub(super) fn moments(
        &mut self,
        simd: S,
        batch: &Batch<S>,
        cycle: &Cycle,
        out: &mut Vec<Moments<S>>,
    ) {
        let period = cycle.groups.count;
        let (sizes, before) = (&mut self.sizes[..period], &mut self.before);
        cycle.groups.sizes(batch, sizes);
        let (mut squares, mut cubes) = (splat(simd, 0.0), splat(simd, 0.0));
        for &size in &*sizes {
            squares += size * size;
            cubes += size * size * size;
        }
        for group in 0..2 * period {
            before[group + 1] = before[group] + sizes[wrap(group, period)];
        }
        for peak in 0..period {
            for &fall in &cycle.falls {
                let (top, bottom) = (sizes[peak], sizes[wrap(peak + fall, period)]);
                let on_fall = before[peak + fall] - before[peak + 1];
                let (mut squares, mut cubes) = (-squares, -cubes);
                for whole in [on_fall + bottom, batch.count - on_fall, on_fall + top] {
                    squares += whole * whole;
                    cubes += whole * whole * whole;
                }
                // The parts that the second and third rankings add to the cycle's groups.
                for part in [on_fall, top, bottom] {
                    squares -= part * part;
                    cubes -= part * part * part;
                }
                let variance = (cubes * 2.0 + squares * 3.0) / 72.0;
                out.push(Moments {
                    mean: squares * 0.25,
                    inverse_sd: guarded_inverse(variance.sqrt(), 0.0),
                });
            }
        }
    }
}
