//! False discovery rates.

use rhythm_core::numerics::fdr::step_up;

/// How q-values are made.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Fdr {
    /// By [`weighted_q_values`], from the rows' levels and weights. With a background that has not
    /// learnt those, this is [`Fdr::BenjaminiHochberg`].
    #[default]
    Weighted,
    /// From the p-values, by Benjamini & Hochberg (1995).
    BenjaminiHochberg,
    /// As in Futschik & Herzel (2008): the number of rows that the background would put at or above
    /// a score, over the number found there. Unlike theirs it is capped at 1, never falls as the
    /// score does, and is never 0.
    Empirical,
}

/// The p-values above this are counted to find the share of rows without an effect. It is lower
/// than the usual 0.5, which is safer when rows are dependent.
const NULL_FROM: f64 = 0.3;

/// The points of the covariate at which the share of small p-values is measured, and what counts
/// as small.
const KNOTS: usize = 8;
const SMALL_P: f64 = 0.01;

/// Each knot leans on this many imaginary small p-values, so that no row moves its own weight by
/// more than a twentieth.
const PRIOR_HITS: f64 = 20.0;

/// Benjamini-Hochberg q-values with weights, and with Storey's estimate of the share of rows that
/// have no effect. No q is below its p, and NaN stays NaN.
///
/// `prior` gives a row's covariate and its weight, both of which must be independent of p in rows
/// without an effect. The weight is multiplied by how often rows with such a covariate have small
/// p-values.
///
/// ```
/// let weights = [1.0, 0.01, 0.01, 0.01];
/// let q = rhythm_null::weighted_q_values(&[0.02, 0.9, 0.6, 0.7], |row| (0.0, weights[row]));
/// assert!(q[0] < 0.025);
/// ```
pub fn weighted_q_values(p: &[f64], prior: impl Fn(usize) -> (f64, f64)) -> Vec<f64> {
    struct Test {
        row: usize,
        covariate: f64,
        weight: f64,
        /// Its rank, from the first knot to the last. Ties stand together.
        position: f64,
    }
    let test = |row: usize| {
        let (covariate, weight) = prior(row);
        // Even a row of one read can be called, on overwhelming evidence.
        Test {
            row,
            covariate,
            weight: weight.max(1e-4),
            position: 0.0,
        }
    };
    let mut tests: Vec<Test> = (0..p.len())
        .filter(|&row| !p[row].is_nan())
        .map(test)
        .collect();
    tests.sort_unstable_by(|a, b| a.covariate.total_cmp(&b.covariate));
    let (total, mut passed) = (tests.iter().map(|test| test.weight).sum::<f64>(), 0.0);
    for tie in tests.chunk_by_mut(|a, b| a.covariate == b.covariate) {
        let weight: f64 = tie.iter().map(|test| test.weight).sum();
        tie.iter_mut()
            .for_each(|test| test.position = (passed + weight / 2.0) / total * (KNOTS - 1) as f64);
        passed += weight;
    }
    let knots = |test: &Test| {
        let below = (test.position as usize).min(KNOTS - 2);
        let onward = test.position - below as f64;
        [
            (below, (1.0 - onward) * test.weight),
            (below + 1, onward * test.weight),
        ]
    };
    let (mut hits, mut mass) = ([0.0; KNOTS], [0.0; KNOTS]);
    for test in &tests {
        for (knot, weight) in knots(test) {
            hits[knot] += weight * (f64::from(p[test.row] < SMALL_P) - SMALL_P);
            mass[knot] += weight / total;
        }
    }
    let all_hits = hits.iter().sum::<f64>().max(0.0);
    let rate =
        |knot: usize| (hits[knot].max(0.0) + PRIOR_HITS) / (all_hits * mass[knot] + PRIOR_HITS);

    let (mut keys, mut sum, mut null, mut largest) = (vec![f64::NAN; p.len()], 0.0, 0.0, 0.0_f64);
    for test in &tests {
        let weight: f64 = knots(test)
            .iter()
            .map(|&(knot, weight)| weight * rate(knot))
            .sum();
        keys[test.row] = p[test.row] / weight;
        (sum, largest) = (sum + weight, largest.max(weight));
        null += weight * f64::from(p[test.row] > NULL_FROM);
    }
    let null = ((null + largest) / (1.0 - NULL_FROM)).min(sum);
    let q = step_up(&keys, |key| key * null);
    q.iter().zip(p).map(|(q, &p)| q.max(p)).collect()
}

#[cfg(test)]
mod tests {
    use rhythm_core::numerics::fdr::benjamini_hochberg;

    use super::*;

    /// Evenly spread p-values, in a jumbled order.
    fn uniform(row: usize, rows: usize) -> f64 {
        ((row * 7919 % rows) as f64 + 0.5) / rows as f64
    }

    #[test]
    fn without_effects_or_weights_it_is_benjamini_hochberg() {
        let mut p: Vec<f64> = (0..1000).map(|row| uniform(row, 1000)).collect();
        (p[0], p[1]) = (1e-6, f64::NAN);
        let q = weighted_q_values(&p, |_| (0.0, 1.0));
        approx::assert_relative_eq!(q[0], benjamini_hochberg(&p)[0], max_relative = 0.01);
        assert!(q[1].is_nan());
    }

    #[test]
    fn effects_at_one_level_are_found_more_often_and_the_rate_holds() {
        let is_true = |row: usize| row >= 8000 && row.is_multiple_of(2);
        let p: Vec<f64> = (0..10_000)
            .map(|row| uniform(row, 10_000).powi(if is_true(row) { 6 } else { 1 }))
            .collect();
        let calls = |q: Vec<f64>| {
            (0..q.len())
                .filter(|&row| q[row] < 0.05)
                .collect::<Vec<_>>()
        };
        let (weighted, plain) = (
            calls(weighted_q_values(&p, |row| (row as f64, 1.0))),
            calls(benjamini_hochberg(&p)),
        );
        let false_calls = weighted.iter().filter(|&&row| !is_true(row)).count();
        assert!(10 * weighted.len() > 11 * plain.len() && 20 * false_calls <= weighted.len());
    }
}
