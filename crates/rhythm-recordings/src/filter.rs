//! A Kalman filter that turns a disturbed series into independent noise, for eight disturbances
//! at once.
//!
//! Its state is the baseline with its derivatives (an integrated random walk, whose estimate is a
//! smoothing spline: Wecker & Ansley 1983), the red noise, and the wander of the phase. Ordinary
//! least squares on filtered columns is generalised least squares, exact for any times and gaps.

use rhythm_core::numerics::lanes::*;

use crate::{
    noise::Disturbance,
    timeline::{RESOLUTION, Timeline},
};

/// The baseline's value and its derivatives. A baseline this smooth can bend over days and still
/// leave a cycle alone.
pub(crate) const ORDER: usize = 3;
const RED: usize = ORDER;
const PHASE: usize = ORDER + 1;
const STATES: usize = ORDER + 2;

/// The variance of what is unknown at the start: far above any signal that matters, and far enough
/// below 1/ε for the updates to keep their digits.
const UNKNOWN: f64 = 1e9;

const FACTORIALS: [f64; ORDER] = [1.0, 1.0, 2.0];

/// One number a lane, in a form that does not depend on the instruction set.
pub(crate) type Stored = [f64; LANES];

#[derive(Clone, Copy, Debug)]
#[repr(align(64))]
struct Step {
    gain: [Stored; STATES],
    /// What is left of the red noise since the step before.
    decay: Stored,
    inverse_sd: Stored,
    /// The time since the step before, to each power and over its factorial.
    taylor: [f64; ORDER],
    /// The bin that is observed. `None` observes that the wander is zero at the middle, which makes
    /// the fitted phase the one that the clock had there.
    bin: Option<usize>,
    /// How much the value changes with the phase.
    slope: f64,
}

#[derive(Clone, Debug)]
pub(crate) struct Filter {
    steps: Vec<Step>,
    /// The log determinant of the disturbance's covariance.
    pub(crate) ln_determinant: Stored,
    /// What white noise of variance 1 adds to a filtered sum of squares, roughly.
    pub(crate) white_gain: Stored,
}

#[inline(always)]
pub(crate) fn load<S: Simd>(simd: S, stored: &Stored) -> Lanes<S> {
    Lanes::load_array_ref(simd, stored)
}

impl Step {
    #[inline(always)]
    fn advance<S: Simd>(&self, decay: Lanes<S>, state: &mut [Lanes<S>; STATES]) {
        for low in 0..ORDER {
            for high in low + 1..ORDER {
                state[low] = state[high].mul_add(self.taylor[high - low], state[low]);
            }
        }
        state[RED] *= decay;
    }

    #[inline(always)]
    fn observe<S: Simd>(&self, state: &[Lanes<S>; STATES]) -> Lanes<S> {
        match self.bin {
            Some(_) => state[PHASE].mul_add(self.slope, state[RED]) + state[0],
            None => state[PHASE],
        }
    }
}

impl Filter {
    /// The filter for up to [`LANES`] disturbances. The phase wanders if the rhythm's `slopes` are
    /// given.
    #[simd]
    pub(crate) fn new<S: Simd>(
        simd: S,
        timeline: &Timeline,
        disturbances: &[Disturbance],
        slopes: Option<&[f64]>,
    ) -> Self {
        let own = |lane: usize| disturbances[lane.min(disturbances.len() - 1)];
        let roughness = Lanes::from_fn(simd, |lane| own(lane).roughness);
        let red = Lanes::from_fn(simd, |lane| own(lane).colour.red);
        let forgetting = Lanes::from_fn(simd, |lane| -own(lane).colour.memory.recip());
        let wander = Lanes::from_fn(simd, |lane| own(lane).wander);
        let zero = splat(simd, 0.0);

        let mut covariance = [[zero; STATES]; STATES];
        for state in 0..ORDER {
            covariance[state][state] = zero + UNKNOWN;
        }
        covariance[RED][RED] = red;
        let mut bins: Vec<Option<usize>> = (0..timeline.len()).map(Some).collect();
        if slopes.is_some() {
            covariance[PHASE][PHASE] = zero + UNKNOWN;
            bins.insert(timeline.times.partition_point(|&time| time < 0.0), None);
        }

        let mut steps = Vec::with_capacity(bins.len());
        let (mut ln_determinant, mut product, mut white_gain) = (zero, zero + 1.0, zero);
        let (mut previous, mut elapsed) = (timeline.times[0], f64::INFINITY);
        let (mut decay, mut bend, mut taylor) = (zero, [[0.0; ORDER]; ORDER], [0.0; ORDER]);
        for (count, bin) in bins.into_iter().enumerate() {
            let time = bin.map_or(0.0, |bin| timeline.times[bin]);
            if (time - previous - elapsed).abs() > 2.0 * RESOLUTION {
                elapsed = time - previous;
                decay = exp(forgetting * elapsed);
                taylor =
                    std::array::from_fn(|power| elapsed.powi(power as i32) / FACTORIALS[power]);
                bend = integrated_walk(&taylor, elapsed);
            }
            previous = time;
            let mut step = Step {
                gain: [[0.0; LANES]; STATES],
                decay: decay.into(),
                inverse_sd: [0.0; LANES],
                taylor,
                bin,
                slope: slopes.zip(bin).map_or(0.0, |(slopes, bin)| slopes[bin]),
            };

            for row in &mut covariance {
                step.advance(decay, row);
            }
            let mut next = covariance;
            for row in 0..STATES {
                for column in 0..STATES {
                    next[row][column] = covariance[column][row];
                }
                step.advance(decay, &mut next[row]);
            }
            for row in 0..ORDER {
                for column in 0..ORDER {
                    next[row][column] = roughness.mul_add(bend[row][column], next[row][column]);
                }
            }
            next[RED][RED] += red - red * decay * decay;
            next[PHASE][PHASE] += wander * elapsed;

            let mut shared = [zero; STATES];
            for row in 0..STATES {
                shared[row] = step.observe(&next[row]);
            }
            // Beside the wander, this much doubt about its zero is nothing.
            let white = bin.map_or(zero + 1e-3, |bin| (-red + 1.0) * timeline.variances[bin]);
            // Rounding must not take the variance below what is certain to be there.
            let variance = step.observe(&shared).max(zero) + white;
            let precision = variance.recip();
            for row in 0..STATES {
                let gain = shared[row] * precision;
                step.gain[row] = gain.into();
                for column in 0..=row {
                    covariance[row][column] = (-gain).mul_add(shared[column], next[row][column]);
                    covariance[column][row] = covariance[row][column];
                }
            }
            step.inverse_sd = precision.sqrt().into();
            steps.push(step);

            white_gain += if bin.is_some() { precision } else { zero };
            product *= variance;
            // Eight variances cannot overflow, and share the cost of a logarithm.
            if count % 8 == 7 {
                (ln_determinant, product) = (ln_determinant + ln(product), zero + 1.0);
            }
        }
        Self {
            steps,
            ln_determinant: (ln_determinant + ln(product)).into(),
            white_gain: white_gain.into(),
        }
    }

    /// The length of a filtered column.
    pub(crate) fn len(&self) -> usize {
        self.steps.len()
    }

    /// Filters columns side by side, so that one's step need not wait for the other's.
    #[simd]
    pub(crate) fn whiten<S: Simd, const COUNT: usize>(
        &self,
        simd: S,
        columns: [&[f64]; COUNT],
    ) -> [Vec<Lanes<S>>; COUNT] {
        let mut filtered = [(); COUNT].map(|()| Vec::with_capacity(self.len()));
        let mut states = [[splat(simd, 0.0); STATES]; COUNT];
        for step in &self.steps {
            for at in 0..COUNT {
                let state = &mut states[at];
                step.advance(load(simd, &step.decay), state);
                let value = splat(simd, step.bin.map_or(0.0, |bin| columns[at][bin]));
                let innovation = value - step.observe(state);
                for (entry, gain) in state.iter_mut().zip(&step.gain) {
                    *entry = innovation.mul_add(load(simd, gain), *entry);
                }
                filtered[at].push(innovation * load(simd, &step.inverse_sd));
            }
        }
        filtered
    }

    /// Applies the transpose of the filter to a filtered column, which makes it the inverse
    /// covariance times the original. Its products with unfiltered columns are then those of
    /// generalised least squares. Only for a filter without wander.
    #[simd]
    pub(crate) fn unwind<S: Simd>(&self, simd: S, column: &mut [Lanes<S>]) {
        let mut state = [splat(simd, 0.0); PHASE];
        for (step, value) in self.steps.iter().zip(column).rev() {
            *value *= load(simd, &step.inverse_sd);
            for (entry, gain) in state.iter().zip(&step.gain).rev() {
                *value = entry.mul_add(load(simd, gain), *value);
            }
            state[0] -= *value;
            state[RED] = (state[RED] - *value) * load(simd, &step.decay);
            for high in (0..ORDER).rev() {
                for low in 0..high {
                    state[high] = state[low].mul_add(step.taylor[high - low], state[high]);
                }
            }
        }
    }
}

/// The covariance that an integrated random walk and its derivatives gain in `elapsed`.
fn integrated_walk(taylor: &[f64; ORDER], elapsed: f64) -> [[f64; ORDER]; ORDER] {
    std::array::from_fn(|row| {
        std::array::from_fn(|column| {
            let (a, b) = (ORDER - 1 - row, ORDER - 1 - column);
            taylor[a] * taylor[b] * elapsed / (a + b + 1) as f64
        })
    })
}
