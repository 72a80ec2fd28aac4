//! A null distribution, as the chance of reaching each score.

/// The smallest p given: far below any that matters, and far above underflow.
const SMALLEST_P: f64 = 1e-300;

/// A little below `score`, so that scores which differ only by rounding count as equal.
pub(super) fn lowered(score: f64) -> f64 {
    score * (1.0 - 1e-9_f64.copysign(score))
}

/// Some of the `falling` scores, each with the number that reach it. That number is at least
/// `fewest`, and grows by about 2% from one to the next.
pub(super) fn knots(falling: &[f64], fewest: usize) -> impl Iterator<Item = (f64, usize)> + '_ {
    let mut next = fewest.saturating_sub(1);
    std::iter::from_fn(move || {
        let score = *falling.get(next)?;
        let reached = next + falling[next..].partition_point(|&other| other >= lowered(score));
        next = (reached + reached / 50).min(falling.len() - 1).max(reached);
        Some((score, reached))
    })
}

/// ln p at rising scores: linear between them, and extended beyond the last.
pub(super) struct Tail {
    scores: Vec<f64>,
    ln_p: Vec<f64>,
    exponential: bool,
    /// Whether the last score is the highest possible.
    complete: bool,
    /// The most that ln p may fall for each unit of an exponential score beyond the last.
    steepest: f64,
}

impl Tail {
    pub(super) fn new(exponential: bool) -> Self {
        Self {
            scores: Vec::new(),
            ln_p: Vec::new(),
            exponential,
            complete: false,
            steepest: f64::INFINITY,
        }
    }

    /// Replaces what is known from the lowest of these `falling` scores on, with their p.
    pub(super) fn refine(&mut self, falling: impl Iterator<Item = (f64, f64)>) {
        let points: Vec<(f64, f64)> = falling.filter(|(score, _)| score.is_finite()).collect();
        if let Some(&(lowest, p)) = points.last() {
            let by_score = self
                .scores
                .partition_point(|&score| score < lowered(lowest));
            let kept = by_score.min(self.ln_p.partition_point(|&ln_p| ln_p > p.ln()));
            self.scores.truncate(kept);
            self.ln_p.truncate(kept);
        }
        for (score, p) in points.into_iter().rev() {
            self.scores.push(score);
            self.ln_p.push(p.ln());
        }
    }

    /// Forgets what is known beyond `score`. From there, an exponential tail falls no faster than
    /// scores that are −ln p.
    pub(super) fn extend_cautiously(&mut self, score: f64) {
        let kept = self.scores.partition_point(|&knot| knot <= score).max(1);
        self.scores.truncate(kept);
        self.ln_p.truncate(kept);
        self.steepest = 1.0;
    }

    /// Records that no draw can pass the last score.
    pub(super) fn close(&mut self) {
        self.complete = true;
    }

    /// The smallest p that a draw can have, or 0 if the tail was not followed to its end.
    pub(super) fn floor(&self) -> f64 {
        self.ln_p
            .last()
            .filter(|_| self.complete)
            .map_or(0.0, |ln_p| ln_p.exp())
    }

    pub(super) fn p(&self, score: f64) -> f64 {
        let ln_p = match self.scores.partition_point(|&knot| knot <= score) {
            _ if score == f64::NEG_INFINITY || self.scores.is_empty() => 0.0,
            0 => self.ln_p[0],
            above if above == self.scores.len() => self.beyond(score),
            above => self.line(above - 1, above, score, |score| score),
        };
        ln_p.exp().clamp(SMALLEST_P, 1.0)
    }

    /// Continues the slope of the last two factors of ten.
    fn beyond(&self, score: f64) -> f64 {
        let last = self.scores.len() - 1;
        let earlier = self
            .ln_p
            .partition_point(|&ln_p| ln_p > self.ln_p[last] + 100_f64.ln());
        let middle = self
            .ln_p
            .partition_point(|&ln_p| ln_p > self.ln_p[0] - 2_f64.ln());
        if earlier == last {
            self.ln_p[last]
        } else if self.exponential {
            let least = self.ln_p[last] - self.steepest * (score - self.scores[last]);
            self.line(earlier, last, score, |score| score).max(least)
        } else if middle >= earlier {
            self.line(earlier, last, score, |score| score)
        } else {
            self.line(earlier, last, score, |score| {
                (score - self.scores[middle]).ln()
            })
        }
    }

    fn line(&self, from: usize, to: usize, score: f64, scale: impl Fn(f64) -> f64) -> f64 {
        let start = scale(self.scores[from]);
        let share = (scale(score) - start) / (scale(self.scores[to]) - start);
        self.ln_p[from] + share * (self.ln_p[to] - self.ln_p[from])
    }
}

#[cfg(test)]
mod tests {
    use approx::assert_relative_eq;

    use super::*;

    /// A tail whose p is exp(−2·score), known up to 5.
    fn steep() -> Tail {
        let mut tail = Tail::new(true);
        tail.refine(
            (0..=10)
                .rev()
                .map(|step| (f64::from(step) / 2.0, f64::from(-step).exp())),
        );
        tail
    }

    #[test]
    fn an_exponential_tail_is_interpolated_and_extended() {
        for score in [0.0, 1.3, 5.0, 9.0] {
            assert_relative_eq!(steep().p(score), (-2.0 * score).exp(), max_relative = 1e-9);
        }
        assert_eq!(steep().p(f64::NEG_INFINITY), 1.0);
    }

    #[test]
    fn a_cautious_extension_is_no_steeper_than_one() {
        let mut tail = steep();
        tail.extend_cautiously(4.0);
        assert_relative_eq!(tail.p(7.0), (-8.0 - 3.0_f64).exp(), max_relative = 1e-9);
    }

    #[test]
    fn knots_count_ties_together() {
        let found: Vec<_> = knots(&[3.0, 2.0, 2.0, 1.0], 0).collect();
        assert_eq!(found, [(3.0, 1), (2.0, 3), (1.0, 4)]);
    }
}
