//! Harmonic regression, at frequencies that differ from lane to lane.

use rhythm_core::numerics::{
    cholesky::PIVOT_FLOOR,
    cholesky::{self, triangle},
    lanes::*,
};

/// A fit, and its component of largest amplitude.
#[derive(Clone, Copy)]
pub(super) struct Harmonic<S: Simd> {
    pub(super) components: Lanes<S>,
    pub(super) explained: Lanes<S>,
    pub(super) intercept: Lanes<S>,
    pub(super) frequency: Lanes<S>,
    pub(super) cos: Lanes<S>,
    pub(super) sin: Lanes<S>,
}

impl<S: Simd> Harmonic<S> {
    #[inline(always)]
    pub(super) fn none(simd: S) -> Self {
        let zero = splat(simd, 0.0);
        Self {
            components: zero,
            explained: zero,
            intercept: zero,
            frequency: zero,
            cos: zero,
            sin: zero,
        }
    }

    #[inline(always)]
    pub(super) fn where_else(&self, chosen: fearless_simd::mask64x8<S>, other: &Self) -> Self {
        Self {
            components: chosen.select(self.components, other.components),
            explained: chosen.select(self.explained, other.explained),
            intercept: chosen.select(self.intercept, other.intercept),
            frequency: chosen.select(self.frequency, other.frequency),
            cos: chosen.select(self.cos, other.cos),
            sin: chosen.select(self.sin, other.sin),
        }
    }
}

pub(super) struct Regression<S: Simd> {
    columns: Vec<Lanes<S>>,
    gram: Vec<Lanes<S>>,
    means: Vec<Lanes<S>>,
    coefficients: Vec<Lanes<S>>,
}

impl<S: Simd> Default for Regression<S> {
    fn default() -> Self {
        Self {
            columns: Vec::new(),
            gram: Vec::new(),
            means: Vec::new(),
            coefficients: Vec::new(),
        }
    }
}

impl<S: Simd> Regression<S> {
    /// Fits `values`, whose mean is 0. `frequencies` are in cycles a step, and 0 where unused.
    #[simd]
    pub(super) fn fit(
        &mut self,
        simd: S,
        values: &[Lanes<S>],
        frequencies: &[Lanes<S>],
    ) -> Harmonic<S> {
        let (n, terms, zero) = (values.len(), 2 * frequencies.len(), splat(simd, 0.0));
        self.columns.resize(terms * n, zero);
        self.gram.resize(triangle(terms), zero);
        self.means.clear();
        self.coefficients.clear();
        for (pair, &frequency) in self.columns.chunks_exact_mut(2 * n).zip(frequencies) {
            let (cosines, sines) = pair.split_at_mut(n);
            let (step_cos, step_sin) = cos_sin(frequency);
            let (mut cos, mut sin) = (only(frequency.simd_gt(0.0), zero + 1.0), zero);
            let (mut cos_sum, mut sin_sum) = (zero, zero);
            for (cosine, sine) in cosines.iter_mut().zip(sines) {
                (*cosine, *sine, cos_sum, sin_sum) = (cos, sin, cos_sum + cos, sin_sum + sin);
                (cos, sin) = (
                    cos.mul_sub(step_cos, sin * step_sin),
                    sin.mul_add(step_cos, cos * step_sin),
                );
            }
            self.means.extend([cos_sum / n as f64, sin_sum / n as f64]);
        }
        for (term, column) in self.columns.chunks_exact(n).enumerate() {
            self.coefficients.push(dot(simd, column, values));
            for (other, earlier) in self.columns.chunks_exact(n).take(term + 1).enumerate() {
                let centring = self.means[term] * self.means[other] * n as f64;
                self.gram[triangle(term) + other] = dot(simd, column, earlier) - centring;
            }
        }
        cholesky::factor(terms, &mut self.gram, zero + n as f64 * PIVOT_FLOOR);

        let mut fit = Harmonic::none(simd);
        fit.explained = cholesky::solve(&self.gram, &mut self.coefficients);
        fit.intercept = -dot(simd, &self.coefficients, &self.means);
        let mut largest = zero - 1.0;
        for (&[cos, sin], &frequency) in
            self.coefficients.as_chunks::<2>().0.iter().zip(frequencies)
        {
            let size = cos.mul_add(cos, sin * sin);
            let larger = size.simd_gt(largest);
            largest = larger.select(size, largest);
            fit = Harmonic {
                frequency,
                cos,
                sin,
                ..fit
            }
            .where_else(larger, &fit);
            fit.components += only(frequency.simd_gt(0.0), zero + 1.0);
        }
        fit
    }
}
