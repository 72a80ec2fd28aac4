//! Exact Gaussian maximum likelihood of an autoregression.
//!
//! The sum of squares is a quadratic form in (1, −φ) (Box & Jenkins, appendix A7.4), and the mean
//! has a closed form, so one evaluation with its gradient costs order², whatever the length. BFGS
//! works on u = atanh(partial autocorrelation), which keeps the model stationary. It is written
//! here so that eight rows climb in step, with nothing allocated.

use rhythm_core::numerics::lanes::*;

use super::levinson::extend;

pub(super) const MOST_TERMS: usize = 200;

const MOST_EVALUATIONS: usize = 150;

/// The climb ends when the slope promises less than this, in log likelihood a sample.
const TOLERANCE: f64 = 1e-9;

/// Beyond this, tanh is 1 to rounding.
const LARGEST_U: f64 = 12.0;

pub(super) struct Likelihood<S: Simd> {
    objective: Objective<S>,
    /// The inverse Hessian, then the vectors of the climb.
    room: Vec<Lanes<S>>,
}

struct Objective<S: Simd> {
    samples: f64,
    /// For each pair of lags, the sums of products and of values.
    moments: Vec<[Lanes<S>; 2]>,
    /// The coefficients at each order, one order to a row.
    orders: Vec<Lanes<S>>,
    room: Vec<Lanes<S>>,
}

impl<S: Simd> Default for Likelihood<S> {
    fn default() -> Self {
        Self {
            objective: Objective {
                samples: 0.0,
                moments: Vec::new(),
                orders: Vec::new(),
                room: Vec::new(),
            },
            room: Vec::new(),
        }
    }
}

#[inline(always)]
fn tanh<S: Simd>(u: Lanes<S>) -> Lanes<S> {
    let grown = exp(u.clamp(-LARGEST_U, LARGEST_U) * 2.0);
    (grown - 1.0) / (grown + 1.0)
}

/// Splits `room` into N vectors of one length.
#[inline(always)]
fn split<T, const N: usize>(room: &mut [T]) -> [&mut [T]; N] {
    let mut parts = room.chunks_exact_mut(room.len() / N);
    std::array::from_fn(|_| parts.next().unwrap_or_default())
}

impl<S: Simd> Objective<S> {
    #[inline(always)]
    fn prepare(&mut self, simd: S, values: &[Lanes<S>], order: usize) {
        let (n, zero) = (values.len(), splat(simd, 0.0));
        self.samples = n as f64;
        self.orders.resize(order * order, zero);
        self.room.resize(4 * (order + 1), zero);
        self.moments.clear();
        for i in 0..=order {
            for j in 0..=order {
                // The sum over t from 0 to n − i − j runs backwards when that is negative.
                let (a, b, len, sign) = if i + j <= n {
                    (i, j, n - i - j, 1.0)
                } else {
                    (n - j, n - i, i + j - n, -1.0)
                };
                let (mut products, mut sums) = (zero, zero);
                for (&x, &y) in values[a..a + len].iter().zip(&values[b..]) {
                    (products, sums) = (x.mul_add(y, products), sums + x + y);
                }
                self.moments.push([products * sign, sums * sign]);
            }
        }
    }

    /// Minus the log likelihood a sample, up to a constant, and its gradient. NaN if it is singular.
    #[simd]
    fn evaluate(&mut self, simd: S, u: &[Lanes<S>], gradient: &mut [Lanes<S>]) -> Lanes<S> {
        let (order, n, zero) = (u.len(), self.samples, splat(simd, 0.0));
        let [filter, by_products, by_sums, partials] = split(&mut self.room);
        let (mut remaining, mut determinant) = (zero + 1.0, zero + 1.0);
        for known in 0..order {
            partials[known] = tanh(u[known]);
        }
        for known in 0..order {
            extend(&mut filter[1..known + 2], partials[known]);
            for (kept, &coefficient) in self.orders[known * order..]
                .iter_mut()
                .zip(&filter[1..known + 2])
            {
                *kept = coefficient;
            }
            let last = partials[order - 1 - known];
            remaining *= last.mul_add(-last, 1.0);
            determinant *= remaining;
        }
        // The filter is (−1, φ); the sign does not matter to a quadratic form.
        filter[0] = zero - 1.0;
        let (mut total, mut lagged) = (zero, zero);
        for (lag, moments) in self.moments.chunks_exact(order + 1).enumerate() {
            let (mut products, mut sums) = (zero, zero);
            for (moment, &weight) in moments.iter().zip(&*filter) {
                (products, sums) = (
                    moment[0].mul_add(weight, products),
                    moment[1].mul_add(weight, sums),
                );
            }
            (by_products[lag], by_sums[lag]) = (products, sums);
            (total, lagged) = (total + filter[lag], filter[lag].mul_add(lag as f64, lagged));
        }
        let linear = dot(simd, filter, by_sums);
        let mean = linear * 0.5 * guarded_inverse(total * (total * n - lagged * 2.0), 1e-300);
        let squares = dot(simd, filter, by_products) - mean * linear * 0.5;
        let inverse = squares.recip();
        for (lag, slope) in (1..).zip(gradient.iter_mut()) {
            let constant = total * (n - lag as f64) - lagged;
            *slope = (by_products[lag] + mean * (mean * constant - by_sums[lag])) * inverse;
        }
        // Back through the recursion, from the coefficients to u.
        for known in (0..order).rev() {
            let (partial, mut slope) = (partials[known], gradient[known]);
            let lower = &self.orders[known.saturating_sub(1) * order..][..known];
            for (&by_coefficient, &mirrored) in gradient.iter().zip(lower.iter().rev()) {
                slope -= by_coefficient * mirrored;
            }
            extend(&mut gradient[..=known], partial);
            gradient[known] =
                slope * partial.mul_add(-partial, 1.0) + partial * ((known + 1) as f64 / n);
        }
        let valid = squares.simd_gt(1e-300) & determinant.simd_gt(1e-300);
        valid.select((ln(squares) - ln(determinant) / n) * 0.5, zero + f64::NAN)
    }
}

impl<S: Simd> Likelihood<S> {
    /// Climbs from the partial autocorrelations `start`, and writes the `coefficients` reached.
    #[simd]
    pub(super) fn maximise(
        &mut self,
        simd: S,
        values: &[Lanes<S>],
        start: &[Lanes<S>],
        coefficients: &mut [Lanes<S>],
    ) {
        let (order, zero) = (start.len(), splat(simd, 0.0));
        self.objective.prepare(simd, values, order);
        self.room.clear();
        self.room.resize(order * (order + 6), zero);
        let (inverse_hessian, vectors) = self.room.split_at_mut(order * order);
        let [u, gradient, direction, trial, change, bent] = split(vectors);
        for (index, &partial) in start.iter().enumerate() {
            u[index] = ln((partial + 1.0) / (-partial + 1.0)) * 0.5;
            inverse_hessian[index * (order + 1)] = zero + 1.0;
        }
        let mut height = self.objective.evaluate(simd, u, gradient);
        let (mut length, mut climbing) = (zero + 1.0, !height.is_nan());
        for _ in 0..MOST_EVALUATIONS {
            for (index, row) in inverse_hessian.chunks_exact(order).enumerate() {
                direction[index] = -dot(simd, row, gradient) * length;
                trial[index] = u[index] + direction[index];
            }
            let promised = dot(simd, direction, gradient);
            climbing &= promised.simd_lt(-TOLERANCE);
            if climbing.all_false() {
                break;
            }
            let reached = self.objective.evaluate(simd, trial, change);
            let accepted = climbing & reached.simd_le(promised.mul_add(1e-4, height));
            height = accepted.select(reached, height);
            length = accepted.select(zero + 1.0, length * 0.2);
            for index in 0..order {
                u[index] = accepted.select(trial[index], u[index]);
                let slope = accepted.select(change[index], gradient[index]);
                (change[index], gradient[index]) = (slope - gradient[index], slope);
            }
            let weight = guarded_inverse(dot(simd, direction, change), 1e-300);
            for (bent, row) in bent.iter_mut().zip(inverse_hessian.chunks_exact(order)) {
                *bent = dot(simd, row, change) * weight;
            }
            let stretch = (dot(simd, bent, change) + 1.0) * weight;
            for (index, row) in inverse_hessian.chunks_exact_mut(order).enumerate() {
                add_multiple(row, stretch * direction[index] - bent[index], direction);
                add_multiple(row, -direction[index], bent);
            }
        }
        for (known, &u) in u.iter().enumerate() {
            extend(&mut coefficients[..=known], tanh(u));
        }
    }
}
