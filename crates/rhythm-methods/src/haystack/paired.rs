//! Sums of a batch against models, two models at a time.
//!
//! A pair of models is their mean, plus and minus half their difference. For one shape at opposite
//! phases, the mean repeats every half cycle and the difference changes sign. Samples half a cycle
//! apart can then share a column, which halves the work.

use rhythm_core::numerics::{lanes::*, matrix::Matrix};

/// Where a sample goes: its column, and −1 if the two models of each pair swap values there.
pub(super) type Place = (usize, f64);

pub(super) struct PairedModels {
    places: Vec<Place>,
    columns: usize,
    pub(super) pairs: usize,
    /// The means, and the half differences.
    parts: [Matrix; 2],
}

/// Room for [`PairedModels::apply`], and its result.
pub(super) struct PairedSums<S: Simd> {
    folded: [Vec<Lanes<S>>; 2],
    parts: [Vec<Lanes<S>>; 2],
}

impl PairedModels {
    /// `values(pair, column)` gives the values of both models.
    pub(super) fn new(
        places: Vec<Place>,
        pairs: usize,
        columns: usize,
        values: impl Fn(usize, usize) -> [f64; 2],
    ) -> Self {
        let part = |sign: f64| {
            Matrix::new(pairs, columns, |pair, column| {
                let [first, second] = values(pair, column);
                (first + sign * second) / 2.0
            })
        };
        Self {
            places,
            columns,
            pairs,
            parts: [part(1.0), part(-1.0)],
        }
    }

    pub(super) fn sums<S: Simd>(&self, simd: S) -> PairedSums<S> {
        PairedSums {
            folded: [(); 2].map(|()| zeros(simd, self.columns)),
            parts: [(); 2].map(|()| zeros(simd, self.pairs)),
        }
    }

    #[simd]
    pub(super) fn apply<S: Simd>(&self, simd: S, values: &[Lanes<S>], sums: &mut PairedSums<S>) {
        let [even, odd] = &mut sums.folded;
        even.fill(splat(simd, 0.0));
        odd.fill(splat(simd, 0.0));
        for (&value, &(column, sign)) in values.iter().zip(&self.places) {
            even[column] += value;
            odd[column] = value.mul_add(sign, odd[column]);
        }
        self.parts[0].apply(simd, even, &mut sums.parts[0]);
        self.parts[1].apply(simd, odd, &mut sums.parts[1]);
    }
}

impl<S: Simd> PairedSums<S> {
    /// The sums against both models of a pair.
    #[inline(always)]
    pub(super) fn of(&self, pair: usize) -> [Lanes<S>; 2] {
        let (mean, half_difference) = (self.parts[0][pair], self.parts[1][pair]);
        [mean + half_difference, mean - half_difference]
    }

    /// One row's sum against the first (0) or second (1) model of a pair.
    #[inline(always)]
    pub(super) fn at(&self, pair: usize, side: usize, lane: usize) -> f64 {
        self.parts[0][pair][lane] + [1.0, -1.0][side] * self.parts[1][pair][lane]
    }
}
