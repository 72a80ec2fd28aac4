//! Finds who was measured more than once.

use std::collections::HashSet;

use rhythm_core::{Covariate, Design};

/// A covariate with one of these in its name holds subjects, however few they are.
const NAMES: [&str; 8] = [
    "subject",
    "participant",
    "patient",
    "donor",
    "individual",
    "animal",
    "mouse",
    "volunteer",
];

/// Two classes that each run through all groups are far more often batches than subjects.
const FEWEST_FOLLOWED: usize = 3;

/// From this many classes, judging against their scatter costs little even if they are batches.
const MANY_CLASSES: usize = 16;

/// The design's subjects or, failing those, the covariate that evidently holds them. `groups` has
/// each sample's group.
pub(crate) fn find<'a>(design: &'a Design, groups: &[usize]) -> Option<&'a Covariate> {
    let candidates = design
        .covariates()
        .iter()
        .filter(|own| are_subjects(own, design, groups));
    let finest = || candidates.max_by_key(|own| own.classes().map(|classes| classes.len()));
    design.subjects().or_else(finest)
}

fn are_subjects(covariate: &Covariate, design: &Design, groups: &[usize]) -> bool {
    let Some(classes) = covariate.classes() else {
        return false;
    };
    let (name, times) = (covariate.name().to_lowercase(), design.times());
    let in_one_group =
        |class: &Vec<usize>| class.iter().all(|&own| groups[own] == groups[class[0]]);
    let once_a_time = |class: &Vec<usize>| {
        let mut seen = HashSet::new();
        class
            .iter()
            .all(|&own| seen.insert((groups[own], times[own].to_bits())))
    };
    let at_one_time = |class: &Vec<usize>| class.iter().all(|&own| times[own] == times[class[0]]);
    let count = groups.iter().max().map_or(0, |last| last + 1);
    NAMES.iter().any(|known| name.contains(known))
        || classes.len() >= MANY_CLASSES
        || classes.iter().all(at_one_time)
        || (classes.len() > count && classes.iter().all(in_one_group))
        || (classes.len() >= FEWEST_FOLLOWED && classes.iter().all(once_a_time))
}

/// The samples of one subject in one group.
#[derive(Debug)]
pub(crate) struct Visit {
    pub(crate) subject: usize,
    pub(crate) group: usize,
    pub(crate) samples: Vec<usize>,
}

/// Splits each subject's samples by group.
pub(crate) fn visits(subjects: &[Vec<usize>], groups: &[usize]) -> Vec<Visit> {
    let mut visits = Vec::new();
    for (subject, samples) in subjects.iter().enumerate() {
        visits.extend(
            samples
                .chunk_by(|&a, &b| groups[a] == groups[b])
                .map(|samples| Visit {
                    subject,
                    group: groups[samples[0]],
                    samples: samples.to_vec(),
                }),
        );
    }
    visits
}
