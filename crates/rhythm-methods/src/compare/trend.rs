//! A quantity's local average along the mean of the rows.

/// Points to a knot: enough for a steady average of log variances, and of their squares.
const POINTS: usize = 300;
const MOST_KNOTS: usize = 40;

/// Straight lines between the averages of equal shares of the points, and level beyond them.
#[derive(Debug, Default)]
pub(super) struct Trend {
    knots: Vec<(f64, f64)>,
}

impl Trend {
    pub(super) fn new(points: impl Iterator<Item = (f64, f64)>) -> Self {
        let mut points: Vec<_> = points.collect();
        points.sort_by(|a, b| a.0.total_cmp(&b.0));
        let knots = (points.len() / POINTS).clamp(1, MOST_KNOTS);
        let average = |share: &[(f64, f64)]| {
            let height = share.iter().map(|point| point.1).sum::<f64>() / share.len() as f64;
            (share[share.len() / 2].0, height)
        };
        let size = points.len().div_ceil(knots).max(1);
        let knots = points.chunks(size).map(average).collect();
        Self { knots }
    }

    /// 0 if there were no points.
    pub(super) fn at(&self, x: f64) -> f64 {
        let (below, above) = self
            .knots
            .split_at(self.knots.partition_point(|knot| knot.0 < x));
        match (below.last(), above.first()) {
            (Some(a), Some(b)) => a.1 + (b.1 - a.1) * ((x - a.0) / (b.0 - a.0)).min(1.0),
            (a, b) => a.or(b).map_or(0.0, |knot| knot.1),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn follows_a_line_and_levels_off() {
        let trend = Trend::new((0..3000).rev().map(|i| (f64::from(i), 2.0 * f64::from(i))));
        assert!((trend.at(1234.0) - 2468.0).abs() < 2.0);
        assert_eq!(trend.at(-1e9), 299.0);
        assert_eq!(Trend::default().at(1.0), 0.0);
    }
}
