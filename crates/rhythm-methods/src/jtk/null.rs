//! The Jonckheere-Terpstra null distribution, by Harding's (1984) recurrence.

use std::{
    collections::HashMap,
    sync::{OnceLock, PoisonError, RwLock},
};

use num_bigint::BigInt;
use num_traits::ToPrimitive;
use rhythm_core::numerics::special::normal_tail;
use statrs::function::factorial::ln_factorial;

/// The original leaves the exact null when the number of orderings nears the largest double.
const MOST_LN_ORDERINGS: f64 = 708.78;

/// The null distribution of Kendall's S between a series without ties and a reference that ties
/// within groups of replicates.
///
/// ```
/// // One of the 4! orders of four values agrees fully with the reference, and one is its reverse.
/// let null = rhythm_methods::jtk::Null::new(&[1, 1, 1, 1]);
/// assert!((null.p_value(6.0) - 2.0 / 24.0).abs() < 1e-15);
/// ```
#[derive(Clone, Debug)]
pub struct Null {
    /// The number of pairs in different groups.
    pairs: usize,
    /// The standard deviation of the number of discordant pairs.
    sd: f64,
    /// The chance of at most 0, 1, ... discordant pairs, up to half of them. Empty if not exact.
    lower_tail: Vec<f64>,
}

impl Null {
    /// The null for groups of these sizes. It is exact unless they have more than e^708.78
    /// orderings (171 single samples), and normal beyond.
    pub fn new(sizes: &[usize]) -> Self {
        let mut null = Self::normal(sizes);
        let within: f64 = sizes.iter().map(|&size| ln_factorial(size as u64)).sum();
        if ln_factorial(sizes.iter().sum::<usize>() as u64) - within <= MOST_LN_ORDERINGS {
            null.lower_tail = lower_tail(sizes, null.pairs);
        }
        null
    }

    fn normal(sizes: &[usize]) -> Self {
        let n: usize = sizes.iter().sum();
        let cubic = |n: usize| (n as f64).powi(2) * (2.0 * n as f64 + 3.0);
        Self {
            pairs: (n * n - sizes.iter().map(|size| size * size).sum::<usize>()) / 2,
            sd: ((cubic(n) - sizes.iter().copied().map(cubic).sum::<f64>()) / 72.0).sqrt(),
            lower_tail: Vec::new(),
        }
    }

    /// The two-sided p-value of `s` against one reference.
    pub fn p_value(&self, s: f64) -> f64 {
        let s = s.abs().min(self.pairs as f64);
        if s < 1.0 {
            1.0
        } else if self.lower_tail.is_empty() {
            2.0 * normal_tail((s - 1.0) / 2.0 / self.sd)
        } else {
            // Ties in the data can leave half a discordant pair.
            let twice_discordant = self.pairs - s as usize;
            self.lower_tail[twice_discordant / 2] + self.lower_tail[twice_discordant.div_ceil(2)]
        }
    }
}

/// The counts of orderings are the coefficients of a product of terms (1 − qᵃ)/(1 − qᵇ). They are
/// small differences of huge numbers, hence the integers.
fn lower_tail(sizes: &[usize], pairs: usize) -> Vec<f64> {
    let mut sizes = sizes.to_vec();
    sizes.sort_unstable_by(|a, b| b.cmp(a));
    let mut counts = vec![BigInt::ZERO; pairs / 2 + 1];
    counts[0] = 1.into();
    let (mut placed, mut degree, mut orderings) = (sizes.first().copied().unwrap_or(0), 0, 1.0);
    for &size in sizes.iter().skip(1) {
        for added in 1..=size {
            degree += placed;
            orderings *= (placed + added) as f64 / added as f64;
            let counts = &mut counts[..=degree.min(pairs / 2)];
            for index in (placed + added..counts.len()).rev() {
                let (earlier, rest) = counts.split_at_mut(index);
                rest[0] -= &earlier[index - placed - added];
            }
            for index in added..counts.len() {
                let (earlier, rest) = counts.split_at_mut(index);
                rest[0] += &earlier[index - added];
            }
        }
        placed += size;
    }
    let cumulate = |total: &mut f64, count: &BigInt| {
        *total += count.to_f64().unwrap_or(f64::NAN);
        Some(*total / orderings)
    };
    counts.iter().scan(0.0, cumulate).collect()
}

/// The nulls of a design's rows, each built when first needed.
pub(super) struct NullCache {
    sizes: Vec<usize>,
    complete: OnceLock<Null>,
    /// By the number of groups of each size.
    with_gaps: RwLock<HashMap<Vec<usize>, Null>>,
}

/// Gaps in a large replicated design give nearly every row its own null, at 10 ms or more each.
/// Past this many values such rows take the normal one.
const MOST_EXACT_WITH_GAPS: usize = 120;

const MOST_CACHED: usize = 4_000;

impl NullCache {
    pub(super) fn new(sizes: Vec<usize>) -> Self {
        Self {
            sizes,
            complete: OnceLock::new(),
            with_gaps: RwLock::default(),
        }
    }

    pub(super) fn complete(&self) -> &Null {
        self.complete.get_or_init(|| Null::new(&self.sizes))
    }

    /// The p-value of `s` for a row with groups of these `sizes`. `tally` is scratch space.
    pub(super) fn p_value(
        &self,
        sizes: impl Iterator<Item = usize> + Clone,
        s: f64,
        tally: &mut Vec<usize>,
    ) -> f64 {
        tally.clear();
        for size in sizes.clone() {
            tally.resize(tally.len().max(size + 1), 0);
            tally[size] += 1;
        }
        if let Some(null) = self
            .with_gaps
            .read()
            .unwrap_or_else(PoisonError::into_inner)
            .get(tally)
        {
            return null.p_value(s);
        }
        let sizes: Vec<usize> = sizes.collect();
        let too_varied = tally.len() > 2 && sizes.iter().sum::<usize>() > MOST_EXACT_WITH_GAPS;
        let null = if too_varied {
            Null::normal(&sizes)
        } else {
            Null::new(&sizes)
        };
        let p = null.p_value(s);
        let mut cache = self
            .with_gaps
            .write()
            .unwrap_or_else(PoisonError::into_inner);
        if cache.len() < MOST_CACHED {
            cache.insert(tally.clone(), null);
        }
        p
    }
}
