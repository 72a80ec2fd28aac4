//! The original's null distribution of one template's count.

/// The sizes of a template's groups, which are all that its null depends on.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Sizes {
    /// Of the peak and the trough, ascending: the null is the same either way round.
    ends: [u8; 2],
    /// Of the groups between them, ascending.
    falling: Vec<u8>,
    rising: Vec<u8>,
}

impl Sizes {
    /// Takes the template with this `peak` and `fall` from the sizes of a cycle's `groups`.
    pub(super) fn load(&mut self, groups: &[u8], peak: usize, fall: usize) {
        self.rising.clear();
        self.rising.extend(&groups[peak..]);
        self.rising.extend(&groups[..peak]);
        self.ends = [self.rising[0], self.rising[fall]];
        self.falling.clear();
        self.falling.extend(&self.rising[1..fall]);
        self.rising.drain(..=fall);
        self.ends.sort_unstable();
        self.falling.sort_unstable();
        self.rising.sort_unstable();
    }

    /// Exchanges the two slopes.
    pub(super) fn mirror(&mut self) {
        std::mem::swap(&mut self.falling, &mut self.rising);
    }

    /// The p-value of each count, from 0 to the number of pairs.
    pub(super) fn p_values(&self) -> Vec<f64> {
        let [peak, trough] = self.ends;
        let on_fall = self.falling.iter().sum();
        let mut weights = inversions(&[
            [&self.falling[..], &[trough]].concat(),
            [&self.rising[..], &self.ends].concat(),
            vec![on_fall, peak],
        ]);
        // The original drops the middle weight, which moves those below it up by one count.
        let middle = weights.len() / 2;
        weights.copy_within(..middle, 1);
        weights[0] = 0.0;
        let mut total = 0.0;
        for weight in weights.iter_mut().rev() {
            total += *weight;
            *weight = total;
        }
        let share = |&tail: &f64| if total > 0.0 { tail / total } else { 1.0 };
        weights.iter().map(share).collect()
    }
}

/// The number of ways to have 0, 1, 2, ... pairs out of order in several independent rankings, each
/// of groups of the sizes given: the coefficients of a product of q-multinomials (Harding 1984).
///
/// Only the lower half is computed, where little cancels, and the upper is its mirror image.
fn inversions(rankings: &[Vec<u8>]) -> Vec<f64> {
    let mut factors = Vec::new();
    for groups in rankings {
        let mut groups: Vec<usize> = groups.iter().copied().map(usize::from).collect();
        groups.sort_unstable();
        let mut placed = groups.pop().unwrap_or(0);
        for &size in groups.iter().rev() {
            factors.extend((1..=size).map(|added| (placed, added)));
            placed += size;
        }
    }
    let pairs: usize = factors.iter().map(|&(placed, _)| placed).sum();
    let mut ways = vec![0.0; pairs + 1];
    ways[0] = 1.0;
    let mut degree = 0;
    for (placed, added) in factors {
        // Multiplies by (1 − q^(placed + added)) / (1 − q^added).
        degree += placed;
        let lower = &mut ways[..=degree / 2];
        for count in (placed + added..lower.len()).rev() {
            lower[count] -= lower[count - placed - added];
        }
        for count in added..lower.len() {
            lower[count] += lower[count - added];
        }
        for count in degree / 2 + 1..=degree {
            ways[count] = ways[degree - count];
        }
    }
    ways
}

#[cfg(test)]
mod tests {
    use approx::assert_relative_eq;

    use super::*;
    use crate::jtk::Null;

    /// JTK_CYCLE's null is one such ranking, computed in big integers.
    #[test]
    fn doubles_are_as_good_as_integers_up_to_the_largest_exact_design() {
        for groups in [
            vec![1; 150],
            vec![6; 25],
            vec![25; 6],
            vec![50; 3],
            vec![75; 2],
            vec![3, 0, 40, 1, 17],
        ] {
            let exact = Null::new(&groups.iter().copied().map(usize::from).collect::<Vec<_>>());
            let ways = inversions(&[groups]);
            let (pairs, total) = (ways.len() - 1, ways.iter().sum::<f64>());
            let mut tail = 0.0;
            for (count, ways) in ways[..pairs / 2].iter().enumerate() {
                tail += ways / total;
                let two_sided = exact.p_value((pairs - 2 * count) as f64);
                assert_relative_eq!(2.0 * tail, two_sided, epsilon = 0.0, max_relative = 1e-10);
            }
        }
    }
}
