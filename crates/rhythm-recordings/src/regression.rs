//! Generalised least squares under eight disturbances at once.

use rhythm_core::numerics::{
    cholesky::{self, triangle},
    lanes::*,
};

use crate::{
    filter::{Filter, load},
    noise::ORDER,
    timeline::Pair,
};

/// Room for this many columns spares most fits a second allocation.
const USUAL_COLUMNS: usize = 12;

/// The normal equations of some columns.
pub(crate) struct Equations<S: Simd> {
    /// The filtered columns, end to end.
    filtered: Vec<Lanes<S>>,
    /// Their products, as a lower triangle.
    products: Vec<Lanes<S>>,
    len: usize,
}

impl<S: Simd> Equations<S> {
    pub(crate) fn new(filter: &Filter) -> Self {
        Self {
            filtered: Vec::with_capacity(USUAL_COLUMNS * filter.len()),
            products: Vec::with_capacity(triangle(USUAL_COLUMNS)),
            len: 0,
        }
    }

    /// Adds two columns. A `ridge` is the precision of a prior on their coefficients.
    #[simd]
    pub(crate) fn push(&mut self, simd: S, filter: &Filter, pair: &Pair, ridge: f64) {
        filter.whiten(simd, [&pair[0], &pair[1]], &mut self.filtered);
        for new in self.len..self.len + 2 {
            let (earlier, column) =
                self.filtered[..(new + 1) * filter.len()].split_at(new * filter.len());
            for other in earlier.chunks_exact(filter.len()) {
                self.products.push(dot(simd, other, column));
            }
            self.products.push(dot(simd, column, column) + ridge);
        }
        self.len += 2;
    }

    /// Keeps the first `columns`.
    pub(crate) fn truncate(&mut self, filter: &Filter, columns: usize) {
        self.filtered.truncate(columns * filter.len());
        self.products.truncate(triangle(columns));
        self.len = columns;
    }

    /// The Cholesky factor of the products.
    #[simd]
    pub(crate) fn factor(&self, simd: S) -> Vec<Lanes<S>> {
        let mut factor = self.products.clone();
        cholesky::factor(self.len, &mut factor, splat(simd, 1e-14));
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
        let series = filter.whitened(simd, values);
        Self {
            total: dot(simd, &series, &series) + load(simd, &filter.white_gain) * floor,
            filter,
            equations: Equations::new(filter),
            series,
            sums: Vec::with_capacity(USUAL_COLUMNS),
            bins: values.len(),
        }
    }

    #[simd]
    pub(crate) fn push(&mut self, simd: S, pair: &Pair, ridge: f64) {
        self.equations.push(simd, self.filter, pair, ridge);
        for column in self
            .equations
            .filtered
            .chunks_exact(self.filter.len())
            .skip(self.sums.len())
        {
            self.sums.push(dot(simd, column, &self.series));
        }
    }

    /// Keeps the first `columns`.
    pub(crate) fn truncate(&mut self, columns: usize) {
        self.equations.truncate(self.filter, columns);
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
