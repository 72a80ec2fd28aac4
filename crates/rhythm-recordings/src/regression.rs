//! Generalised least squares under eight disturbances at once.

use rhythm_core::numerics::{
    cholesky::{self, triangle},
    lanes::*,
};

use crate::{
    filter::{Filter, ORDER, load},
    timeline::Pair,
};

/// The normal equations of some columns.
#[derive(Clone)]
pub(crate) struct Equations<S: Simd> {
    filtered: Vec<Vec<Lanes<S>>>,
    /// The products of the filtered columns, as a lower triangle.
    products: Vec<Lanes<S>>,
}

impl<S: Simd> Equations<S> {
    pub(crate) fn new() -> Self {
        Self {
            filtered: Vec::new(),
            products: Vec::new(),
        }
    }

    pub(crate) fn len(&self) -> usize {
        self.filtered.len()
    }

    /// Adds two columns. A `ridge` is the precision of a prior on their coefficients.
    #[simd]
    pub(crate) fn push(&mut self, simd: S, filter: &Filter, pair: &Pair, ridge: f64) {
        for column in filter.whiten(simd, [&pair[0], &pair[1]]) {
            for earlier in &self.filtered {
                self.products.push(dot(simd, earlier, &column));
            }
            self.products.push(dot(simd, &column, &column) + ridge);
            self.filtered.push(column);
        }
    }

    /// The Cholesky factor of the products.
    #[simd]
    pub(crate) fn factor(&self, simd: S) -> Vec<Lanes<S>> {
        let mut factor = self.products.clone();
        cholesky::factor(self.len(), &mut factor, splat(simd, 1e-14));
        factor
    }
}

/// A series regressed on columns that are added pair by pair.
pub(crate) struct Regression<'a, S: Simd> {
    filter: &'a Filter,
    equations: Equations<S>,
    /// The filtered series.
    series: Vec<Lanes<S>>,
    /// Its product with each column.
    sums: Vec<Lanes<S>>,
    /// Its sum of squares, with that of the least noise believed.
    total: Lanes<S>,
    bins: usize,
}

/// A [`Regression`]'s answer.
pub(crate) struct Solution<S: Simd> {
    factor: Vec<Lanes<S>>,
    pub(crate) coefficients: Vec<Lanes<S>>,
    /// The variance of the red and white noise.
    pub(crate) variance: Lanes<S>,
    /// −2 ln of the likelihood at the best coefficients, but for a constant.
    pub(crate) deviance: Lanes<S>,
    /// −2 ln of the restricted likelihood, in which the coefficients are integrated out.
    pub(crate) restricted: Lanes<S>,
}

impl<'a, S: Simd> Regression<'a, S> {
    /// `floor` is the variance of white noise that is believed to be there even if none is seen.
    #[simd]
    pub(crate) fn new(simd: S, filter: &'a Filter, values: &[f64], floor: f64) -> Self {
        let [series] = filter.whiten(simd, [values]);
        Self {
            total: dot(simd, &series, &series) + load(simd, &filter.white_gain) * floor,
            filter,
            equations: Equations::new(),
            series,
            sums: Vec::new(),
            bins: values.len(),
        }
    }

    #[simd]
    pub(crate) fn push(&mut self, simd: S, pair: &Pair, ridge: f64) {
        self.equations.push(simd, self.filter, pair, ridge);
        for column in &self.equations.filtered[self.sums.len()..] {
            self.sums.push(dot(simd, column, &self.series));
        }
    }

    /// Keeps the first `columns`.
    pub(crate) fn truncate(&mut self, columns: usize) {
        self.equations.filtered.truncate(columns);
        self.equations.products.truncate(triangle(columns));
        self.sums.truncate(columns);
    }

    #[simd]
    pub(crate) fn solve(&self, simd: S) -> Solution<S> {
        let (factor, mut coefficients) = (self.equations.factor(simd), self.sums.clone());
        let explained = cholesky::solve(&factor, &mut coefficients);
        // An exact fit leaves only rounding, which may be negative.
        let residual = (self.total - explained).max(self.total * 1e-13).max(1e-200);
        let mut pivots = splat(simd, 1.0);
        for row in 0..coefficients.len() {
            let inverse = factor[triangle(row) + row];
            pivots *= inverse.simd_gt(0.0).select(inverse, splat(simd, 1.0));
        }
        let contrasts = (self.bins - ORDER) as f64;
        let freedom = (contrasts - coefficients.len() as f64).max(1.0);
        let determinant = load(simd, &self.filter.ln_determinant);
        Solution {
            variance: residual / freedom,
            deviance: ln(residual).mul_add(contrasts, determinant),
            restricted: ln(residual).mul_add(freedom, determinant) - ln(pivots) * 2.0,
            factor,
            coefficients,
        }
    }
}

impl<S: Simd> Solution<S> {
    /// The estimate and the variance of the sum of `weights` times the coefficients.
    #[simd]
    pub(crate) fn contrast(&self, simd: S, weights: &[f64]) -> (Lanes<S>, Lanes<S>) {
        let mut weights: Vec<Lanes<S>> =
            weights.iter().map(|&weight| splat(simd, weight)).collect();
        let estimate = dot(simd, &weights, &self.coefficients);
        (
            estimate,
            cholesky::explain(&self.factor, &mut weights) * self.variance,
        )
    }
}
