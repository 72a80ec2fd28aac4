//! How often the values of one class of samples exceed those of another: all that RAIN and eJTK
//! know of a row.

use rhythm_core::numerics::{batch::Batch, lanes::*};

/// Up to this many samples every pair is compared, eight rows at a time. Beyond it, sorting each
/// row is cheaper.
const MOST_COMPARED: usize = 160;

/// A division of the samples into classes.
pub(crate) struct Classes {
    /// The class of each sample, in time order.
    pub(crate) of_sample: Vec<usize>,
    pub(crate) count: usize,
}

impl Classes {
    /// Writes the number of values in each class.
    #[inline(always)]
    pub(crate) fn sizes<S: Simd>(&self, batch: &Batch<S>, sizes: &mut [Lanes<S>]) {
        sizes.fill(splat(batch.simd, 0.0));
        for (&class, &mask) in self.of_sample.iter().zip(&batch.mask) {
            sizes[class] += mask;
        }
    }
}

/// The counts of one batch.
pub(crate) struct PairCounts<S: Simd> {
    /// At `g * classes + h`, the pairs in which a value of class g is strictly above one of class h.
    pub(crate) above: Vec<Lanes<S>>,
    /// The values of each long row, ascending, with their samples.
    sorted: [Vec<(f64, usize)>; LANES],
    /// One long row's `above`, and the number of lower values in each class.
    of_row: Vec<u32>,
    lower: Vec<u32>,
}

impl<S: Simd> PairCounts<S> {
    pub(crate) fn new() -> Self {
        Self {
            above: Vec::new(),
            sorted: Default::default(),
            of_row: Vec::new(),
            lower: Vec::new(),
        }
    }

    /// Takes in a batch, which can then be counted with any classes.
    pub(crate) fn load(&mut self, batch: &Batch<S>) {
        if batch.raw.len() <= MOST_COMPARED {
            return;
        }
        for (lane, sorted) in self.sorted.iter_mut().enumerate() {
            let values = batch.raw.iter().map(|values| values[lane]);
            sorted.clear();
            sorted.extend(values.zip(0..).filter(|(value, _)| !value.is_nan()));
            sorted.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        }
    }

    /// Fills [`PairCounts::above`].
    #[simd]
    pub(crate) fn count(&mut self, simd: S, batch: &Batch<S>, classes: &Classes) {
        let (size, one) = (classes.count, splat(simd, 1.0));
        self.above.clear();
        self.above.resize(size * size, splat(simd, 0.0));
        if batch.raw.len() > MOST_COMPARED {
            return self.count_sorted(classes);
        }
        let samples = batch.raw.iter().zip(&classes.of_sample);
        for (&value, &class) in samples.clone() {
            let counts = &mut self.above[class * size..][..size];
            for (&other, &other_class) in samples.clone() {
                counts[other_class] += only(value.simd_gt(other), one);
            }
        }
    }

    /// Walks up each row's values, knowing how many of each class lie below.
    #[inline(always)]
    fn count_sorted(&mut self, classes: &Classes) {
        let size = classes.count;
        for (lane, sorted) in self.sorted.iter().enumerate() {
            self.of_row.clear();
            self.of_row.resize(size * size, 0);
            self.lower.clear();
            self.lower.resize(size, 0);
            for tied in sorted.chunk_by(|a, b| a.0 == b.0) {
                for &(_, sample) in tied {
                    let counts = &mut self.of_row[classes.of_sample[sample] * size..];
                    for (count, lower) in counts.iter_mut().zip(&self.lower) {
                        *count += lower;
                    }
                }
                for &(_, sample) in tied {
                    self.lower[classes.of_sample[sample]] += 1;
                }
            }
            for (above, &count) in self.above.iter_mut().zip(&self.of_row) {
                above[lane] = f64::from(count);
            }
        }
    }

    /// The number of pairs of unequal values.
    #[inline(always)]
    pub(crate) fn untied(&self, simd: S) -> Lanes<S> {
        let mut sum = splat(simd, 0.0);
        for &count in &self.above {
            sum += count;
        }
        sum
    }
}

/// The number of pairs among `count` values.
#[inline(always)]
pub(crate) fn pairs<S: Simd>(count: Lanes<S>) -> Lanes<S> {
    count * (count - 1.0) * 0.5
}

/// The share of a rank statistic's variance that is left when only `untied_share` of the pairs
/// differ. It takes the ties for one group, as the zeros of a table of counts are.
#[inline(always)]
pub(crate) fn tie_correction<S: Simd>(untied_share: Lanes<S>) -> Lanes<S> {
    let tied_share = -untied_share + 1.0;
    -tied_share * tied_share.sqrt() + 1.0
}
