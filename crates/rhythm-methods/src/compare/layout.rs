//! The columns of the regression for one pattern of gaps.
//!
//! In order: contrasts between the subjects of each group, covariates, shared shapes, each group's
//! baseline, and each group's cosine and sine.

use std::ops::Range;

use super::{
    basis::{Basis, dot},
    samples::{Sample, Samples},
};

/// How much of the information on the differences the shared shapes may cost, as a sum of squared
/// canonical correlations. They cost nothing when all groups are sampled alike.
const MOST_OVERLAP: f64 = 0.6;

/// Shared shapes leave at least this share of the residual degrees of freedom.
const LEAST_DF_SHARE: f64 = 0.34;

#[derive(Debug, Default)]
pub(super) struct Layout {
    /// The samples that have a value, as places in [`Samples::all`].
    pub(super) seen: Vec<usize>,
    /// Those samples themselves.
    pub(super) samples: Vec<Sample>,
    /// Where each group stands among them.
    pub(super) spans: Vec<Range<usize>>,
    /// Where the samples of each subject stand among them, one subject after another.
    members: Vec<usize>,
    /// Each subject's stretch of `members`. Those with no values are left out.
    subjects: Vec<Range<usize>>,
    /// The group of each contrast between subjects.
    pub(super) contrasts: Vec<usize>,
    /// The number of shared shapes.
    pub(super) shapes: usize,
    /// Whether some shape looks like a difference between the groups at these times.
    pub(super) is_aliased: bool,
    /// The residual degrees of freedom.
    pub(super) df: usize,
    pub(super) tells_baselines: bool,
    pub(super) tells_rhythms: bool,
    columns: Vec<f64>,
    basis: Basis,
    /// Orthonormal vectors for the differences between groups.
    differences: Vec<f64>,
}

impl Layout {
    pub(super) fn columns(&self) -> std::slice::ChunksExact<'_, f64> {
        self.columns.chunks_exact(self.seen.len())
    }

    /// Where the samples of each subject stand.
    pub(super) fn subjects(&self) -> impl Iterator<Item = &[usize]> {
        self.subjects.iter().map(|span| &self.members[span.clone()])
    }

    /// Lays out the regression on `seen`, which holds samples of every group.
    pub(super) fn arrange(&mut self, samples: &Samples, seen: &[usize]) {
        seen.clone_into(&mut self.seen);
        self.samples.clear();
        self.samples.extend(seen.iter().map(|&i| samples.all[i]));
        self.spans.clear();
        for members in self.samples.chunk_by(|a, b| a.group == b.group) {
            let start = self.spans.last().map_or(0, |span| span.end);
            self.spans.push(start..start + members.len());
        }
        self.columns.clear();
        self.basis.clear(seen.len());
        self.basis.push(seen.iter().map(|_| 1.0));

        self.add_subjects(samples);
        for covariate in &samples.covariates {
            let values = seen.iter().map(|&sample| covariate[sample]);
            let mean = values.clone().sum::<f64>() / seen.len() as f64;
            if self.basis.push(values.clone()) {
                // At unit length, a covariate that varies little is not taken for rounding error.
                let length = self.basis.pivot(self.basis.columns() - 1);
                self.columns
                    .extend(values.map(|value| (value - mean) / length));
            }
        }
        self.find_differences();
        self.add_shapes(samples);

        for group in 0..samples.groups {
            (self.columns).extend(self.samples.iter().map(|s| f64::from(s.group == group)));
        }
        for (group, term) in (0..samples.groups).flat_map(|group| [(group, 0), (group, 1)]) {
            let wave = |s: &Sample| f64::from(s.group == group) * s.wave[term];
            self.columns.extend(self.samples.iter().map(wave));
        }
    }

    /// The subjects' levels sum to zero in each group, whose baseline is then their average.
    fn add_subjects(&mut self, samples: &Samples) {
        self.members.clear();
        self.subjects.clear();
        self.contrasts.clear();
        let mut first: Option<(usize, Range<usize>)> = None;
        for subject in &samples.subjects {
            let start = self.members.len();
            let places = subject
                .iter()
                .filter_map(|i| self.seen.binary_search(i).ok());
            self.members.extend(places);
            let (span, group) = (start..self.members.len(), samples.all[subject[0]].group);
            if span.is_empty() {
                continue;
            }
            self.subjects.push(span.clone());
            let Some((_, first_span)) = first.clone().filter(|first| first.0 == group) else {
                first = Some((group, span));
                continue;
            };
            let start = self.columns.len();
            self.columns.resize(start + self.seen.len(), 0.0);
            for (span, sign) in [(span, 1.0), (first_span, -1.0)] {
                for &place in &self.members[span] {
                    self.columns[start + place] = sign;
                }
            }
            self.basis.push(self.columns[start..].iter().copied());
            self.contrasts.push(group);
        }
    }

    /// Adds the rhythm common to all groups to the basis, and finds out which differences from it
    /// the samples can show.
    fn find_differences(&mut self) {
        let (basis, samples) = (&mut self.basis, &self.samples);
        self.tells_rhythms = (0..2).all(|term| basis.push(samples.iter().map(|s| s.wave[term])));
        self.tells_baselines = true;
        let common = basis.columns();
        for group in 1..self.spans.len() {
            self.tells_baselines &= basis.push(samples.iter().map(|s| f64::from(s.group == group)));
        }
        for (group, term) in (1..self.spans.len()).flat_map(|group| [(group, 0), (group, 1)]) {
            let wave = |s: &Sample| f64::from(s.group == group) * s.wave[term];
            self.tells_rhythms &= basis.push(samples.iter().map(wave));
        }
        let rank = (0..basis.columns()).filter(|&column| basis.pivot(column) > 0.0);
        self.df = samples.len().saturating_sub(rank.count());
        self.differences.clear();
        self.differences
            .extend(basis.vectors().skip(common).flatten());
        basis.truncate(common);
    }

    /// Shapes enter without their part along the common cosine, which so stays the best-fitting one.
    fn add_shapes(&mut self, samples: &Samples) {
        let least_df = (LEAST_DF_SHARE * self.df as f64).ceil().max(2.0) as usize;
        let mut overlap = 0.0;
        (self.shapes, self.is_aliased) = (0, false);
        for shape in &samples.shapes {
            if self.df <= least_df {
                break;
            }
            let before = self.basis.columns();
            let is_new = self
                .basis
                .push(self.seen.iter().map(|&sample| shape[sample]));
            let vector = self.basis.vectors().last().unwrap_or_default();
            let differences = self.differences.chunks_exact(vector.len());
            let cost: f64 = differences.map(|other| dot(other, vector).powi(2)).sum();
            if is_new && overlap + cost <= MOST_OVERLAP {
                self.columns.extend(vector);
                overlap += cost;
                self.shapes += 1;
                self.df -= 1;
            } else {
                self.is_aliased |= cost > MOST_OVERLAP / 3.0;
                self.basis.truncate(before);
            }
        }
    }
}
