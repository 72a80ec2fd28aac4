//! A Kalman filter that turns a disturbed series into independent noise, for eight disturbances
//! at once.
//!
//! Its state is the baseline with its derivatives (an integrated random walk, whose estimate is a
//! smoothing spline: Wecker & Ansley 1983), the red noise, and the wander of the phase. Ordinary
//! least squares on filtered columns is generalised least squares, exact for any times and gaps.

use rhythm_core::numerics::lanes::*;

use crate::{
    noise::{Disturbance, ORDER},
    timeline::{RESOLUTION, Timeline},
};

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

    /// Takes `state` through this step of `column`, and returns the standardised innovation.
    #[inline(always)]
    fn innovate<S: Simd>(
        &self,
        simd: S,
        column: &[f64],
        state: &mut [Lanes<S>; STATES],
    ) -> Lanes<S> {
        self.advance(load(simd, &self.decay), state);
        let innovation = splat(simd, self.bin.map_or(0.0, |bin| column[bin])) - self.observe(state);
        for (entry, gain) in state.iter_mut().zip(&self.gain) {
            *entry = innovation.mul_add(load(simd, gain), *entry);
        }
        innovation * load(simd, &self.inverse_sd)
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
        for (state, row) in covariance[..ORDER].iter_mut().enumerate() {
            row[state] = zero + UNKNOWN;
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

    /// Filters one or two columns side by side, so that one's step need not wait for the other's, and appends
    /// them to `filtered` one after the other.
    #[simd]
    pub(crate) fn whiten<S: Simd, const COUNT: usize>(
        &self,
        simd: S,
        columns: [&[f64]; COUNT],
        filtered: &mut Vec<Lanes<S>>,
    ) {
        let (zero, start, len) = (splat(simd, 0.0), filtered.len(), self.len());
        filtered.resize(start + COUNT * len, zero);
        let filtered = &mut filtered[start..];
        // Two named states stay in registers, where an array of them would not.
        let (mut first, mut second) = ([zero; STATES], [zero; STATES]);
        for (at, step) in self.steps.iter().enumerate() {
            filtered[at] = step.innovate(simd, columns[0], &mut first);
            if let Some(column) = columns.get(1) {
                filtered[len + at] = step.innovate(simd, column, &mut second);
            }
        }
    }

    /// One column, filtered.
    pub(crate) fn whitened<S: Simd>(&self, simd: S, column: &[f64]) -> Vec<Lanes<S>> {
        let mut filtered = Vec::new();
        self.whiten(simd, [column], &mut filtered);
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

#[cfg(test)]
mod tests {
    use rhythm_core::{
        ndarray::{Array1, Array2},
        numerics::linalg::symmetric_eigen,
    };

    use super::*;
    use crate::noise::Colour;

    const DISTURBANCE: Disturbance = Disturbance {
        roughness: 40.0,
        colour: Colour {
            red: 0.6,
            memory: 0.2,
        },
        wander: 1.5,
    };

    fn timeline() -> Timeline {
        let uneven = |at: i32| f64::from(at - 12) / 10.0 + 0.03 * f64::from(at * at).sin();
        Timeline {
            times: (0..25).map(uneven).collect(),
            variances: (0..25).map(|at| 1.0 + f64::from(at % 3)).collect(),
            step: 0.1,
        }
    }

    /// The inverse covariance times `values`, from the whole matrix and with a parabola removed.
    fn slowly(timeline: &Timeline, slopes: &[f64], values: &Array1<f64>) -> Array1<f64> {
        let (
            times,
            Disturbance {
                roughness,
                colour,
                wander,
            },
        ) = (&timeline.times, DISTURBANCE);
        let covariance = Array2::from_shape_fn((times.len(), times.len()), |(i, j)| {
            let (early, late) = (times[i.min(j)] - times[0], times[i.max(j)] - times[0]);
            let walk =
                early.powi(3) * (10.0 * late * late - 5.0 * early * late + early * early) / 120.0;
            let shared = if times[i] * times[j] > 0.0 {
                times[i].abs().min(times[j].abs())
            } else {
                0.0
            };
            roughness * walk
                + colour.red * ((early - late) / colour.memory).exp()
                + f64::from(i == j) * (1.0 - colour.red) * timeline.variances[i]
                + slopes[i] * slopes[j] * (wander * shared + 1e-3)
        });
        let inverse = |matrix: Array2<f64>| {
            let (values, vectors) = symmetric_eigen(matrix.view()).unwrap();
            (&vectors / &values).dot(&vectors.t())
        };
        let parabola = Array2::from_shape_fn((times.len(), ORDER), |(i, power)| {
            times[i].powi(power as i32)
        });
        let precision = inverse(covariance);
        let weighted = precision.dot(&parabola);
        precision.dot(values)
            - weighted.dot(&inverse(parabola.t().dot(&weighted)).dot(&weighted.t().dot(values)))
    }

    #[test]
    fn filtering_is_generalised_least_squares() {
        let timeline = timeline();
        let values: Array1<f64> = timeline
            .times
            .iter()
            .map(|t| (50.0 * t * t).sin() + t)
            .collect();
        let slopes: Vec<f64> = timeline.times.iter().map(|t| (6.0 * t).cos()).collect();
        dispatch!(level(), simd => {
            let wandering = Filter::new(simd, &timeline, &[DISTURBANCE], Some(&slopes));
            let filtered = wandering.whitened(simd, &values.to_vec());
            let expected = slowly(&timeline, &slopes, &values).dot(&values);
            assert!((dot(simd, &filtered, &filtered)[0] / expected - 1.0).abs() < 1e-5);

            let steady = Filter::new(simd, &timeline, &[DISTURBANCE], None);
            let mut weights = steady.whitened(simd, &values.to_vec());
            steady.unwind(simd, &mut weights);
            for (found, expected) in weights.iter().zip(slowly(&timeline, &[0.0; 25], &values)) {
                assert!((found[0] - expected).abs() < 1e-5, "{} {expected}", found[0]);
            }
        });
    }
}
