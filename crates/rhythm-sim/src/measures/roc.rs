use super::{or_one, share};

/// A receiver operating characteristic: how well p-values rank rhythms above nulls.
///
/// ```
/// use rhythm_sim::measures::Roc;
///
/// let roc = Roc::new([(0.01, true), (0.2, false), (0.2, true), (f64::NAN, false)]);
/// assert_eq!(roc.points(), [(0.0, 0.0), (0.0, 0.5), (0.5, 1.0), (1.0, 1.0)]);
/// assert_eq!(roc.auc(), 0.875);
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Roc {
    points: Vec<(f64, f64)>,
}

impl Roc {
    /// Takes each row's p-value and whether it is truly rhythmic. Tied rows move together.
    pub fn new(rows: impl IntoIterator<Item = (f64, bool)>) -> Self {
        let mut rows: Vec<_> = rows
            .into_iter()
            .map(|(p, real)| (or_one(p), real))
            .collect();
        rows.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        let real = |rows: &[(f64, bool)]| rows.iter().filter(|row| row.1).count();
        let (positives, negatives) = (real(&rows), rows.len() - real(&rows));
        let (mut called, mut right) = (0, 0);
        let mut points = vec![(share(0, negatives), share(0, positives))];
        for tied in rows.chunk_by(|a, b| a.0 == b.0) {
            called += tied.len();
            right += real(tied);
            points.push((share(called - right, negatives), share(right, positives)));
        }
        Self { points }
    }

    /// The false-positive and true-positive rate at each threshold, from (0, 0) to (1, 1).
    pub fn points(&self) -> &[(f64, f64)] {
        &self.points
    }

    /// The area under the curve; NaN unless there are both rhythms and nulls.
    pub fn auc(&self) -> f64 {
        let trapezoid =
            |ends: &[(f64, f64)]| (ends[1].0 - ends[0].0) * ends[0].1.midpoint(ends[1].1);
        let areas = self.points.windows(2).map(trapezoid);
        areas.reduce(|sum, area| sum + area).unwrap_or(f64::NAN)
    }

    /// The true-positive rate at a false-positive rate, by linear interpolation.
    pub fn sensitivity_at(&self, false_positive_rate: f64) -> f64 {
        let reached = self
            .points
            .partition_point(|point| point.0 <= false_positive_rate);
        match self.points[reached.saturating_sub(1)..] {
            _ if reached == 0 => f64::NAN,
            [(x0, y0), (x1, y1), ..] => y0 + (y1 - y0) * (false_positive_rate - x0) / (x1 - x0),
            _ => self.points[reached - 1].1,
        }
    }

    /// The curve at 101 false-positive rates, closer together near 0: enough for a plot.
    pub fn outline(&self) -> Vec<(f64, f64)> {
        let rates = (0..=100).map(|step| (f64::from(step) / 100.0).powi(2));
        rates
            .map(|rate| (rate, self.sensitivity_at(rate)))
            .collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_area_is_the_chance_of_ranking_a_pair_right() {
        let rows: Vec<(f64, bool)> = (0..200)
            .map(|i| (f64::from(i * i % 17), i % 3 == 0))
            .collect();
        let (mut right, mut pairs) = (0.0, 0.0);
        for rhythm in rows.iter().filter(|row| row.1) {
            for null in rows.iter().filter(|row| !row.1) {
                right += f64::from(rhythm.0 < null.0) + 0.5 * f64::from(rhythm.0 == null.0);
                pairs += 1.0;
            }
        }
        assert!((Roc::new(rows).auc() - right / pairs).abs() < 1e-12);
    }

    #[test]
    fn ties_are_interpolated_and_one_class_has_no_curve() {
        let tied = Roc::new([(0.5, true), (0.5, false)]);
        assert_eq!(
            (tied.sensitivity_at(0.25), tied.sensitivity_at(1.0)),
            (0.25, 1.0)
        );
        for roc in [
            Roc::new([]),
            Roc::new([(0.1, true)]),
            Roc::new([(0.1, false)]),
        ] {
            assert!(roc.auc().is_nan() && roc.sensitivity_at(0.1).is_nan());
        }
    }
}
