//! Sorts every lane at once.

use crate::lanes::*;

/// Batcher's merge exchange (Knuth's algorithm 5.2.2M): a fixed list of about n·log₂²(n)/4
/// comparisons that sorts any n values, and so needs no branches.
///
/// ```
/// use rhythm_numerics::{lanes::*, sort::SortingNetwork};
///
/// dispatch!(level(), simd => {
///     let mut values = [3.0, 1.0, 2.0].map(|value| splat(simd, value));
///     SortingNetwork::new(3).sort(simd, &mut values);
///     assert_eq!(values.map(|lanes| lanes[0]), [1.0, 2.0, 3.0]);
/// });
/// ```
#[derive(Clone, Debug)]
pub struct SortingNetwork {
    comparisons: Vec<[u32; 2]>,
}

impl SortingNetwork {
    /// The network for `len` values.
    pub fn new(len: usize) -> Self {
        let top = len.next_power_of_two() / 2;
        let halvings = || std::iter::successors(Some(top), |bit| Some(bit / 2));
        let mut comparisons = Vec::new();
        for bit in halvings().take_while(|&bit| bit > 0) {
            let merges = halvings().take_while(|&higher| higher > bit);
            let passes = merges.map(|higher| (higher - bit, bit));
            for (distance, wanted) in std::iter::once((bit, 0)).chain(passes) {
                let lower = (0..len - distance).filter(|low| low & bit == wanted);
                comparisons.extend(lower.map(|low| [low as u32, (low + distance) as u32]));
            }
        }
        Self { comparisons }
    }

    /// Puts each lane in ascending order. A lane that holds NaN ends up in no particular state.
    ///
    /// # Panics
    /// If there are fewer values than the network was made for.
    #[simd]
    pub fn sort<S: Simd>(&self, _: S, values: &mut [Lanes<S>]) {
        for &[low, high] in &self.comparisons {
            let (a, b) = (values[low as usize], values[high as usize]);
            (values[low as usize], values[high as usize]) = (a.min(b), a.max(b));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    proptest::proptest! {
        #[test]
        fn agrees_with_the_standard_sort(mut values in proptest::collection::vec(-9..9, 0..200)) {
            let sorted: Vec<i32> = dispatch!(level(), simd => {
                let mut lanes: Vec<_> = values.iter().map(|&v| splat(simd, f64::from(v))).collect();
                SortingNetwork::new(values.len()).sort(simd, &mut lanes);
                lanes.iter().map(|lanes| lanes[0] as i32).collect()
            });
            values.sort_unstable();
            assert_eq!(sorted, values);
        }
    }
}
