use super::or_one;

const BINS: usize = 20;

/// Which shapes a method favours: where each one's log10 p falls in the range of them all.
///
/// ```
/// use rhythm_sim::measures::Preference;
///
/// let preference = Preference::new(&[&[1e-20, 1e-20, 1e-19], &[1e-5, 1.0]]);
/// assert_eq!(preference.range, (-20.0, 0.0));
/// assert_eq!(preference.counts[0][..2], [2, 1]);
/// assert_eq!((preference.counts[1][15], preference.counts[1][20]), (1, 1));
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Preference {
    /// The lowest and highest log10 p over all shapes, with p no less than 1e-300.
    pub range: (f64, f64),
    /// For each shape, the rows at the lowest score, then the rows in each of 20 equal bins of the
    /// range. A bin includes its upper end.
    pub counts: Vec<[usize; BINS + 1]>,
}

impl Preference {
    /// Takes one method's p-values on each shape.
    pub fn new(p_by_shape: &[&[f64]]) -> Self {
        let score = |p: &f64| or_one(*p).max(1e-300).log10();
        let scores = p_by_shape.iter().copied().flatten().map(score);
        let low = scores.clone().fold(f64::NAN, f64::min);
        let high = scores.fold(f64::NAN, f64::max);
        let count = |p: &&[f64]| {
            let mut counts = [0; BINS + 1];
            for score in p.iter().map(score) {
                // Scores that differ from a bin's upper end only by rounding belong to that bin.
                let bin = ((score - low) * BINS as f64 / (high - low) - 1e-9).ceil();
                counts[(bin as usize).min(BINS)] += 1;
            }
            counts
        };
        Self {
            range: (low, high),
            counts: p_by_shape.iter().map(count).collect(),
        }
    }

    /// Each shape's mean bin, from 0 to 20. The lowest is the favourite.
    pub fn mean_bins(&self) -> Vec<f64> {
        let mean = |counts: &[usize; BINS + 1]| {
            let total = counts
                .iter()
                .enumerate()
                .map(|(bin, count)| bin * count)
                .sum();
            super::share(total, counts.iter().sum())
        };
        self.counts.iter().map(mean).collect()
    }
}
