//! One p-value from many, by the adaptive rule of Benjamini & Hochberg (2000).

use rhythm_core::numerics::{lanes::*, sort::SortingNetwork};

pub(super) struct AdaptiveBh {
    network: SortingNetwork,
    /// 1, 1/2, 1/3 and so on.
    inverse_ranks: Vec<f64>,
}

impl AdaptiveBh {
    pub(super) fn new(tests: usize) -> Self {
        Self {
            network: SortingNetwork::new(tests),
            inverse_ranks: (1..=tests).map(|rank| (rank as f64).recip()).collect(),
        }
    }

    /// The smallest adjusted p of each row. It leaves `p` ascending.
    #[simd]
    pub(super) fn combine<S: Simd>(&self, simd: S, p: &mut [Lanes<S>]) -> Lanes<S> {
        self.network.sort(simd, p);
        let mut smallest = splat(simd, 1.0);
        for (&p, &inverse_rank) in p.iter().zip(&self.inverse_ranks) {
            smallest = smallest.min(p * inverse_rank);
        }
        let nulls = true_nulls(simd, p);
        let informative = nulls.simd_gt(0.0) & p[0].simd_lt(p[p.len() - 1]);
        informative.select((nulls * smallest).min(1.0), splat(simd, 1.0))
    }
}

/// The lowest-slope estimate of the number of true nulls, or 0 if the slope never falls.
#[inline(always)]
fn true_nulls<S: Simd>(simd: S, ascending: &[Lanes<S>]) -> Lanes<S> {
    let tests = ascending.len() as f64;
    let (mut nulls, mut last) = (splat(simd, 0.0), splat(simd, f64::INFINITY));
    for (below, &p) in ascending.iter().enumerate() {
        let estimate = splat(simd, tests - below as f64) / (-p + 1.0);
        nulls = (nulls.simd_eq(0.0) & estimate.simd_gt(last)).select(last, nulls);
        if nulls.simd_gt(0.0).all_true() {
            break;
        }
        last = estimate;
    }
    nulls.min(tests).ceil()
}
