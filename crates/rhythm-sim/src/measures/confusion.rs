use super::share;

/// Calls against the truth.
///
/// ```
/// use rhythm_sim::measures::Confusion;
///
/// let calls = Confusion {
///     true_positives: 66,
///     false_positives: 13,
///     false_negatives: 21,
///     true_negatives: 77,
/// };
/// assert!((calls.mcc() - 0.618).abs() < 1e-3);
/// assert_eq!(calls.ppv(), 66.0 / 79.0);
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Confusion {
    /// Rhythms called.
    pub true_positives: usize,
    /// Nulls called.
    pub false_positives: usize,
    /// Rhythms missed.
    pub false_negatives: usize,
    /// Nulls not called.
    pub true_negatives: usize,
}

impl Confusion {
    /// Counts rows by whether each was called, and whether it is truly rhythmic.
    pub fn new(rows: impl IntoIterator<Item = (bool, bool)>) -> Self {
        let mut counts = Self::default();
        for row in rows {
            match row {
                (true, true) => counts.true_positives += 1,
                (true, false) => counts.false_positives += 1,
                (false, true) => counts.false_negatives += 1,
                (false, false) => counts.true_negatives += 1,
            }
        }
        counts
    }

    /// The number of calls.
    pub fn calls(self) -> usize {
        self.true_positives + self.false_positives
    }

    /// The share of rhythms called; NaN if there are none.
    pub fn sensitivity(self) -> f64 {
        share(
            self.true_positives,
            self.true_positives + self.false_negatives,
        )
    }

    /// The share of nulls called; NaN if there are none.
    pub fn false_positive_rate(self) -> f64 {
        share(
            self.false_positives,
            self.false_positives + self.true_negatives,
        )
    }

    /// The positive predictive value: the share of calls that are true; NaN if there are none.
    pub fn ppv(self) -> f64 {
        share(self.true_positives, self.calls())
    }

    /// The realised false discovery rate: the share of calls that are false; 0 if there are none.
    pub fn false_share(self) -> f64 {
        share(self.false_positives, self.calls().max(1))
    }

    /// Matthews' correlation between calls and truth; 0 if either does not vary.
    pub fn mcc(self) -> f64 {
        let (hits, false_alarms) = (self.true_positives as f64, self.false_positives as f64);
        let (misses, rejections) = (self.false_negatives as f64, self.true_negatives as f64);
        let by_call = (hits + false_alarms) * (misses + rejections);
        let by_truth = (hits + misses) * (false_alarms + rejections);
        (hits * rejections - false_alarms * misses) / (by_call * by_truth).sqrt().max(1.0)
    }
}
