//! Which groups share a rhythm and which have none, as in dryR (Weger et al. 2021).
//!
//! Every way to split the groups into sets with one rhythm each, and one set without any, gets a
//! weight from the Bayesian information criterion. The groups' estimates are taken as independent.
//! The number of patterns is a Bell number: 52 for four groups, and 4,140 for seven.

use std::ops::RangeInclusive;

use crate::wald::Coefficients;

/// The numbers of groups for which patterns are weighed. With two, the call says it all.
pub(crate) const GROUPS: RangeInclusive<usize> = 3..=7;

/// One way to share rhythms. Sets of groups are bits.
struct Pattern {
    /// Each group's rhythm, numbered from 1 in order of appearance; 0 for none.
    labels: Vec<u8>,
    rhythms: Vec<usize>,
}

pub(crate) struct Patterns(Vec<Pattern>);

/// The sums over some groups of their precision matrices, and of those times their coefficients.
#[derive(Clone, Copy, Default)]
struct Information {
    cos_cos: f64,
    cos_sin: f64,
    sin_sin: f64,
    cos: f64,
    sin: f64,
}

impl Information {
    fn with(self, rhythms: &Coefficients, group: usize) -> Self {
        let (at, covariance) = (2 * group, &rhythms.covariance);
        let (a, b, c) = (
            covariance[[at, at]],
            covariance[[at, at + 1]],
            covariance[[at + 1, at + 1]],
        );
        let (cos, sin, determinant) = (rhythms.values[at], rhythms.values[at + 1], a * c - b * b);
        Self {
            cos_cos: self.cos_cos + c / determinant,
            cos_sin: self.cos_sin - b / determinant,
            sin_sin: self.sin_sin + a / determinant,
            cos: self.cos + (c * cos - b * sin) / determinant,
            sin: self.sin + (a * sin - b * cos) / determinant,
        }
    }

    /// The chi-squared that one rhythm in these groups explains.
    fn explained(self) -> f64 {
        let Self {
            cos_cos,
            cos_sin,
            sin_sin,
            cos,
            sin,
        } = self;
        (sin_sin * cos * cos - 2.0 * cos_sin * cos * sin + cos_cos * sin * sin)
            / (cos_cos * sin_sin - cos_sin * cos_sin)
    }
}

impl Patterns {
    /// None at all unless the number of groups is among [`GROUPS`].
    pub(crate) fn new(groups: usize) -> Self {
        if !GROUPS.contains(&groups) {
            return Self(Vec::new());
        }
        let mut patterns = vec![Pattern {
            labels: Vec::new(),
            rhythms: Vec::new(),
        }];
        for group in 0..groups {
            let extended = |pattern: &Pattern, label: usize| {
                let mut rhythms = pattern.rhythms.clone();
                rhythms.resize(rhythms.len().max(label), 0);
                if label > 0 {
                    rhythms[label - 1] |= 1 << group;
                }
                Pattern {
                    labels: [&pattern.labels[..], &[label as u8]].concat(),
                    rhythms,
                }
            };
            let each = patterns
                .iter()
                .flat_map(|own| (0..=own.rhythms.len() + 1).map(move |label| extended(own, label)));
            patterns = each.collect();
        }
        Self(patterns)
    }

    /// The likeliest pattern and its weight, from so many `values` whose variance has `df`.
    pub(crate) fn best(
        &self,
        rhythms: &Coefficients,
        values: f64,
        df: f64,
    ) -> Option<(&[u8], f64)> {
        let groups = self.0.first()?.labels.len();
        let mut sets = vec![Information::default()];
        for group in 0..groups {
            for set in 0..sets.len() {
                sets.push(sets[set].with(rhythms, group));
            }
        }
        let explained: Vec<f64> = sets.into_iter().map(Information::explained).collect();
        let most: f64 = (0..groups).map(|group| explained[1 << group]).sum();
        let criterion = |pattern: &Pattern| {
            let left = most
                - pattern
                    .rhythms
                    .iter()
                    .map(|&set| explained[set])
                    .sum::<f64>();
            (df + 2.0 * groups as f64) * (left.max(0.0) / df).ln_1p()
                + 2.0 * pattern.rhythms.len() as f64 * values.ln()
        };
        let criteria: Vec<f64> = self.0.iter().map(criterion).collect();
        let best = (0..criteria.len()).min_by(|&a, &b| criteria[a].total_cmp(&criteria[b]))?;
        let total: f64 = criteria
            .iter()
            .map(|own| ((criteria[best] - own) / 2.0).exp())
            .sum();
        (most.is_finite() && total.is_finite()).then(|| (&self.0[best].labels[..], total.recip()))
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn there_are_as_many_as_bell_counted() {
        assert_eq!(
            [2, 3, 4, 7, 8].map(|groups| super::Patterns::new(groups).0.len()),
            [0, 15, 52, 4140, 0]
        );
    }
}
