//! Generalised least squares for one pattern of gaps and one model of the noise.

use std::ops::Range;

use rhythm_core::{
    Noise,
    ndarray::{Array1, Array2, aview1},
};

use super::{
    basis::{Basis, dot},
    layout::Layout,
    samples::Samples,
    whitening::Whitening,
};

/// Values are scaled to about 1, so a variance below this is rounding error.
pub(super) const LEAST_VARIANCE: f64 = 1e-27;

/// The places of the two kinds of [`Terms`].
pub(super) const BASELINE: usize = 0;
pub(super) const RHYTHM: usize = 1;

/// One kind of coefficient in every group, with what measures its error.
#[derive(Clone, Debug)]
pub(super) struct Terms {
    /// Group by group: a baseline, or a cosine and a sine.
    pub(super) coefficients: Array1<f64>,
    /// Their covariance, if each group's variance were 1.
    pub(super) covariance: Array2<f64>,
    /// Each group's sum of squares for error.
    pub(super) squares: Array1<f64>,
    /// Its degrees of freedom.
    pub(super) df: Array1<f64>,
    /// The terms that the groups share, each of which splits a residual dimension between them.
    pub(super) shared: f64,
    /// The variance of the covariance's logarithm, from not knowing the noise's correlation.
    pub(super) doubt: f64,
}

impl Terms {
    fn forget_errors(&mut self) {
        self.squares.fill(0.0);
        self.df.fill(0.0);
    }

    fn add_error(&mut self, group: usize, [squares, df]: [f64; 2]) {
        self.squares[group] += squares;
        self.df[group] += df;
    }

    /// Room for the baselines and for the rhythms.
    pub(super) fn pair(groups: usize) -> [Self; 2] {
        [groups, 2 * groups].map(|size| Self {
            coefficients: Array1::zeros(size),
            covariance: Array2::zeros((size, size)),
            squares: Array1::zeros(groups),
            df: Array1::zeros(groups),
            shared: 0.0,
            doubt: 0.0,
        })
    }
}

#[derive(Debug)]
pub(super) struct Regression {
    /// The last row's coefficients.
    pub(super) terms: [Terms; 2],
    whitening: Whitening,
    basis: Basis,
    ln_determinant: f64,
    /// Each group's residual degrees of freedom.
    df: Array1<f64>,
    residuals: Vec<f64>,
    parts: Vec<f64>,
    subject: Basis,
    places: Vec<usize>,
}

impl Regression {
    pub(super) fn new(groups: usize) -> Self {
        Self {
            terms: Terms::pair(groups),
            whitening: Whitening::default(),
            basis: Basis::default(),
            ln_determinant: 0.0,
            df: Array1::zeros(groups),
            residuals: Vec::new(),
            parts: Vec::new(),
            subject: Basis::default(),
            places: Vec::new(),
        }
    }

    /// Does all that does not depend on a row's values.
    pub(super) fn prepare(
        &mut self,
        samples: &Samples,
        layout: &Layout,
        noise: Noise,
        weights: &[f64],
    ) {
        self.whitening.prepare(layout, noise, samples.step, weights);
        self.basis.clear(layout.seen.len());
        for column in layout.columns() {
            column.clone_into(&mut self.residuals);
            self.whitening.apply(&mut self.residuals);
            self.basis.push(self.residuals.iter().copied());
        }
        let pivots = (0..self.basis.columns()).map(|column| self.basis.pivot(column));
        self.ln_determinant = pivots
            .filter(|&pivot| pivot > 0.0)
            .map(|p| 2.0 * p.ln())
            .sum();

        for (group, span) in layout.spans.iter().enumerate() {
            let parts = self.basis.vectors().map(|vector| &vector[span.clone()]);
            let leverage: f64 = parts.map(|part| dot(part, part)).sum();
            self.df[group] = span.len() as f64 - leverage;
        }
        let shared = (self.basis.columns() - 3 * samples.groups) as f64;
        self.terms[BASELINE].shared = if samples.subjects.is_empty() && samples.followed.is_empty()
        {
            shared
        } else {
            0.0
        };
        self.terms[RHYTHM].shared = if samples.subject_rhythms { 0.0 } else { shared };
        self.find_covariances(samples.groups);
    }

    /// The covariance is R⁻¹R⁻ᵀ, of which the last columns need only the last corner of R.
    fn find_covariances(&mut self, groups: usize) {
        self.terms.iter_mut().for_each(|t| t.covariance.fill(0.0));
        for column in 0..3 * groups {
            self.parts.clear();
            self.parts
                .extend((0..3 * groups).map(|i| f64::from(i == column)));
            self.basis.solve(&mut self.parts);
            let (baselines, rhythms) = self.parts.split_at(groups);
            for (terms, part) in self.terms.iter_mut().zip([baselines, rhythms]) {
                for (mut line, &factor) in terms.covariance.rows_mut().into_iter().zip(part) {
                    line.scaled_add(factor, &aview1(part));
                }
            }
        }
    }

    /// Fits one row, and returns the logarithm of the noise model's restricted likelihood.
    pub(super) fn fit(&mut self, samples: &Samples, layout: &Layout, values: &[f64]) -> f64 {
        values.clone_into(&mut self.residuals);
        self.whitening.apply(&mut self.residuals);
        self.basis.project(&mut self.residuals, &mut self.parts);
        let first = self.parts.len() - 3 * samples.groups;
        let needed = if layout.contrasts.is_empty() {
            first
        } else {
            0
        };
        self.basis.solve(&mut self.parts[needed..]);

        let (baselines, rhythms) = self.parts[first..].split_at(samples.groups);
        for (terms, coefficients) in self.terms.iter_mut().zip([baselines, rhythms]) {
            terms.coefficients.assign(&aview1(coefficients));
            terms.df.assign(&self.df);
            for (squares, span) in terms.squares.iter_mut().zip(&layout.spans) {
                *squares = dot(&self.residuals[span.clone()], &self.residuals[span.clone()]);
            }
        }
        let df = layout.df as f64;
        let variance = (self.terms[RHYTHM].squares.sum() / df).max(LEAST_VARIANCE);

        if !samples.subjects.is_empty() {
            self.compare_subject_levels(layout);
        }

        if !samples.followed.is_empty() {
            self.compare_followed(samples, layout);
        } else if samples.subject_rhythms {
            self.compare_subject_rhythms(layout);
        }
        -0.5 * (self.ln_determinant + df * variance.ln())
    }

    /// A group's baseline is the mean of its subjects' levels, and as uncertain as they vary.
    fn compare_subject_levels(&mut self, layout: &Layout) {
        let terms = &mut self.terms[BASELINE];
        terms.covariance.fill(0.0);
        for group in 0..layout.spans.len() {
            let [start, end] = [0, 1].map(|i| layout.contrasts.partition_point(|&g| g < group + i));
            let levels = &self.parts[start..end];
            terms.squares[group] = dot(levels, levels) + levels.iter().sum::<f64>().powi(2);
            terms.df[group] = levels.len() as f64;
            terms.covariance[[group, group]] = 1.0 / (levels.len() + 1) as f64;
        }
    }

    /// The error for a group's rhythm is how far its subjects' own rhythms depart from it, as in a
    /// split-plot analysis. Correlation within a subject is part of that.
    fn compare_subject_rhythms(&mut self, layout: &Layout) {
        self.terms[RHYTHM].forget_errors();
        for members in layout.subjects() {
            self.subject.clear(members.len());
            self.subject.push(members.iter().map(|_| 1.0));
            for term in 0..2 {
                self.subject
                    .push(members.iter().map(|&i| layout.samples[i].wave[term]));
            }
            let error = self.error_along(members, 1..3);
            self.terms[RHYTHM].add_error(layout.samples[members[0]].group, error);
        }
    }

    /// For subjects followed in several groups, the error is how much their own changes vary, as in
    /// a paired test.
    fn compare_followed(&mut self, samples: &Samples, layout: &Layout) {
        self.terms.iter_mut().for_each(Terms::forget_errors);
        self.terms[BASELINE].covariance.fill(0.0);
        let mut places = std::mem::take(&mut self.places);
        for subject in &samples.followed {
            places.clear();
            places.extend(
                subject
                    .iter()
                    .filter_map(|i| layout.seen.binary_search(i).ok()),
            );
            let group = |place: usize| layout.samples[place].group;
            let visits = places.chunk_by(|&a, &b| group(a) == group(b));
            let count = visits.clone().count();
            if count < 2 {
                continue;
            }
            // Each visit's level, the subject's rhythm, then each visit's departure from it.
            let wave =
                |i: usize, term: usize| layout.samples[i].wave[term] * self.whitening.weight(i);
            let within = |visit: &[usize], i: usize| f64::from(group(i) == group(visit[0]));
            self.subject.clear(places.len());
            for visit in visits.clone() {
                self.subject.push(places.iter().map(|&i| within(visit, i)));
            }
            for term in 0..2 {
                self.subject.push(places.iter().map(|&i| wave(i, term)));
            }
            for (visit, term) in visits.clone().flat_map(|visit| [(visit, 0), (visit, 1)]) {
                self.subject
                    .push(places.iter().map(|&i| within(visit, i) * wave(i, term)));
            }
            let share = self
                .error_along(&places, count + 2..3 * count + 2)
                .map(|sum| sum / count as f64);
            for (index, visit) in visits.enumerate() {
                let (group, level) = (group(visit[0]), self.error_along(&places, index..index + 1));
                self.terms[RHYTHM].add_error(group, share);
                self.terms[BASELINE].add_error(group, level);
                let precision = visit.len() as f64 * self.whitening.weight(visit[0]).powi(2);
                self.terms[BASELINE].covariance[[group, group]] += precision;
            }
        }
        self.places = places;
        let mut precisions = self.terms[BASELINE].covariance.diag_mut();
        precisions.mapv_inplace(|precision| precision.max(1e-9).recip());
    }

    /// The residuals' sum of squares along some of a subject's vectors, and the degrees of freedom
    /// that the regression leaves there.
    fn error_along(&self, places: &[usize], columns: Range<usize>) -> [f64; 2] {
        let (mut squares, mut df) = (0.0, 0.0);
        for vector in self.subject.vectors().take(columns.end).skip(columns.start) {
            let along = |values: &[f64]| {
                places
                    .iter()
                    .zip(vector)
                    .map(|(&i, v)| values[i] * v)
                    .sum::<f64>()
                    .powi(2)
            };
            squares += along(&self.residuals);
            df += dot(vector, vector) - self.basis.vectors().map(along).sum::<f64>();
        }
        [squares, df]
    }
}
