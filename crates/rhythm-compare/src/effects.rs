//! The contrasts for the factors that make up the groups, their interactions, and the modifiers.
//!
//! A factor's effect is averaged over the levels of the others, each counting the same.

use rhythm_core::{Note, ndarray::Array2};

use crate::{samples::Samples, wald::selection};

/// Rows of weights for the terms, which are all 0 if there is no such effect.
pub(crate) struct Contrast {
    pub(crate) name: String,
    pub(crate) weights: Array2<f64>,
    /// Which modifier it is for, if any.
    pub(crate) modifier: Option<usize>,
}

struct Factor<'a> {
    name: &'a str,
    levels: usize,
    /// Each group's level.
    of_groups: Vec<usize>,
}

impl Factor<'_> {
    /// A group's weight in the contrast of one level with the first.
    fn weight(&self, level: usize, group: usize) -> f64 {
        self.of_groups.get(group).map_or(0.0, |&own| {
            f64::from(own == level + 1) - f64::from(own == 0)
        })
    }
}

/// The conditions that vary between the groups and not within them.
fn factors(samples: &Samples) -> Vec<Factor<'_>> {
    let conditions = samples.design.conditions().iter();
    let factors = conditions.filter_map(|condition| {
        let (labels, classes) = (condition.labels()?, condition.classes()?);
        let level = |span: &std::ops::Range<usize>| {
            let is_constant = span
                .clone()
                .all(|sample| labels[sample] == labels[span.start]);
            classes
                .iter()
                .position(|class| is_constant && class.contains(&span.start))
        };
        let of_groups = samples.spans.iter().map(level).collect::<Option<_>>()?;
        (classes.len() > 1).then_some(Factor {
            name: condition.name(),
            levels: classes.len(),
            of_groups,
        })
    });
    factors.collect()
}

/// All contrasts, and a note if the factors have none.
pub(crate) fn contrasts(samples: &Samples) -> (Vec<Contrast>, Option<Note>) {
    let (factors, groups, terms) = (factors(samples), samples.spans.len(), samples.terms());
    let cell = |group: usize| {
        factors
            .iter()
            .map(|own| own.of_groups[group])
            .collect::<Vec<_>>()
    };
    let cells: std::collections::BTreeSet<_> = (0..groups).map(cell).collect();
    let combinations = factors
        .iter()
        .fold(1_usize, |all, own| all.saturating_mul(own.levels));
    let are_crossed = cells.len() == groups && combinations == groups;

    let mut contrasts = Vec::new();
    if factors.len() > 1 && are_crossed {
        contrasts.extend(factors.iter().map(|factor| Contrast {
            name: factor.name.to_owned(),
            weights: Array2::from_shape_fn((factor.levels - 1, terms), |(level, group)| {
                factor.weight(level, group)
            }),
            modifier: None,
        }));
        for (index, first) in factors.iter().enumerate() {
            contrasts.extend(factors[index + 1..].iter().map(|second| {
                let (rows, columns) = (first.levels - 1, second.levels - 1);
                Contrast {
                    name: format!("{}:{}", first.name, second.name),
                    weights: Array2::from_shape_fn((rows * columns, terms), |(pair, group)| {
                        first.weight(pair / columns, group) * second.weight(pair % columns, group)
                    }),
                    modifier: None,
                }
            }));
        }
    }
    contrasts.extend(
        samples
            .modifiers
            .iter()
            .enumerate()
            .map(|(index, modifier)| Contrast {
                name: modifier.name.clone(),
                weights: selection(groups + index..groups + index + 1, terms),
                modifier: Some(index),
            }),
    );
    (
        contrasts,
        (factors.len() > 1 && !are_crossed).then_some(Note::FactorsNotCrossed),
    )
}
