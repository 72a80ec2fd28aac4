//! Tests and margins of error for contrasts between coefficients.
//!
//! With variances from residuals, the Wald statistic is referred to the multiple of an F
//! distribution that has its mean and variance. For one coefficient a group and no moderation, that
//! is Welch's analysis of variance. With variances from a few subjects, whose covariance is too
//! rough to invert, the statistic is that of a repeated-measures analysis of variance, with Huynh
//! and Feldt's correction.

use rhythm_core::{
    ndarray::{Array1, Array2, ArrayView1, Axis, linalg::kron, s},
    numerics::{
        linalg::inverse,
        special::{regression_p, t_95},
    },
};

/// One kind of coefficient, `size` to a term, in one row.
pub(crate) struct Coefficients {
    pub(crate) size: usize,
    pub(crate) values: Array1<f64>,
    pub(crate) covariance: Array2<f64>,
    pub(crate) source: Source,
}

/// What a covariance was estimated from, which sets its degrees of freedom.
pub(crate) enum Source {
    Residuals(Residuals),
    Subjects(Subjects),
}

#[derive(Clone)]
pub(crate) struct Residuals {
    /// The inverse degrees of freedom of the variance that all groups have in common.
    pub(crate) common: f64,
    /// Each group's share in that variance, and the inverse degrees of freedom of its own factor.
    pub(crate) shares: Vec<f64>,
    pub(crate) own: Vec<f64>,
}

pub(crate) struct Subjects {
    /// The covariance that independent samples of variance 1 would give.
    pub(crate) working: Array2<f64>,
    /// Each subject's share in the variance of each term.
    pub(crate) shares: Array2<f64>,
    pub(crate) leverages: Array1<f64>,
    /// The share of a term's coefficients that one subject can show.
    pub(crate) rank: f64,
}

impl Subjects {
    /// Satterthwaite's degrees of freedom for a variance to which the terms add these `parts`.
    fn df(&self, parts: &Array1<f64>) -> f64 {
        let weights = self.shares.dot(parts);
        weights.sum().powi(2) / (weights.pow2() / (1.0 - &self.leverages)).sum()
    }
}

/// An F statistic.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Statistic {
    pub(crate) f: f64,
    pub(crate) terms: f64,
    pub(crate) df: f64,
    /// The logarithm of its denominator, if that is yet to be moderated.
    pub(crate) ln_variance: Option<f64>,
}

impl Statistic {
    pub(crate) fn p(self) -> f64 {
        let unexplained = self.df / (self.df + self.f * self.terms);
        regression_p(unexplained, self.terms, self.df).clamp(f64::MIN_POSITIVE, 1.0)
    }
}

/// Each of the other `groups` less the first, as rows of weights for so many `terms`.
pub(crate) fn equality(groups: &[usize], terms: usize) -> Array2<f64> {
    Array2::from_shape_fn((groups.len() - 1, terms), |(row, term)| {
        f64::from(term == groups[row + 1]) - f64::from(term == groups[0])
    })
}

/// Rows of weights that pick out some of so many `terms`.
pub(crate) fn selection(chosen: std::ops::Range<usize>, terms: usize) -> Array2<f64> {
    Array2::eye(terms).slice_move(s![chosen, ..])
}

impl Coefficients {
    /// Multiplies one term's coefficients by `factor`.
    pub(crate) fn rescale(&mut self, term: usize, factor: f64) {
        let own = term * self.size..(term + 1) * self.size;
        self.values
            .slice_mut(s![own.clone()])
            .mapv_inplace(|value| value * factor);
        for axis in [Axis(0), Axis(1)] {
            self.covariance
                .slice_axis_mut(axis, own.clone().into())
                .mapv_inplace(|value| value * factor);
        }
    }

    /// Against all of `contrast`, whose rows are weights for the terms, being zero.
    pub(crate) fn test(&self, contrast: &Array2<f64>) -> Option<Statistic> {
        let contrast = kron(contrast, &Array2::eye(self.size));
        let over = |covariance: &Array2<f64>| contrast.dot(covariance).dot(&contrast.t());
        let (tested, covariance) = (contrast.dot(&self.values), over(&self.covariance));
        let precision = match &self.source {
            Source::Residuals(_) => inverse(covariance.view()),
            Source::Subjects(subjects) => inverse(over(&subjects.working).view()),
        }?;
        let (squares, count) = (
            tested.dot(&precision.dot(&tested)).max(0.0),
            tested.len() as f64,
        );
        let form = contrast.t().dot(&precision).dot(&contrast);
        let parts = self.parts(|row, column| form[[row, column]]);
        let statistic = match &self.source {
            Source::Residuals(residuals) => {
                let (mut along, mut across) = (count * residuals.common, residuals.common);
                for ((&share, own), part) in residuals
                    .shares
                    .iter()
                    .zip(&residuals.own)
                    .zip(self.of_groups(&parts, residuals, count))
                {
                    along += own * (part - share * count).powi(2) / count;
                    let size = self.size as f64;
                    across += own
                        * (part * part / size - 2.0 * share * part + share * share * count)
                            .max(0.0)
                        / count;
                }
                let df = ((count + 2.0) / (along + 2.0 * across)).max(1.0);
                let multiple = (1.0 + 2.0 * across - 2.0 / df).max(1.0);
                Statistic {
                    f: squares / multiple / count,
                    terms: count,
                    df,
                    ln_variance: None,
                }
            }
            Source::Subjects(subjects) => {
                let (relative, df) = (precision.dot(&covariance), subjects.df(&parts));
                let total = relative.diag().sum();
                let box_terms = total * total / (&relative * &relative.t()).sum();
                let terms = match df > box_terms {
                    true => (((df + 1.0) * box_terms - 2.0) / (df - box_terms))
                        .max(1.0)
                        .min(count),
                    false => count,
                };
                let df = (df * terms * subjects.rank).max(1.0);
                Statistic {
                    f: squares / total,
                    terms,
                    df,
                    ln_variance: Some((total / count).ln()),
                }
            }
        };
        (!statistic.f.is_nan() && statistic.df.is_finite()).then_some(statistic)
    }

    /// The variance of a weighted sum of the coefficients.
    pub(crate) fn variance(&self, weights: ArrayView1<'_, f64>) -> f64 {
        let used = || weights.iter().enumerate().filter(|own| *own.1 != 0.0);
        let products =
            used().flat_map(|(i, a)| used().map(move |(j, b)| a * b * self.covariance[[i, j]]));
        products.sum::<f64>().max(0.0)
    }

    /// Half the width of that sum's 95% interval.
    pub(crate) fn margin(&self, weights: ArrayView1<'_, f64>) -> f64 {
        let parts = self.parts(|row, column| weights[row] * weights[column]);
        let df = match &self.source {
            Source::Residuals(residuals) => {
                let groups = residuals
                    .shares
                    .iter()
                    .zip(&residuals.own)
                    .zip(self.of_groups(&parts, residuals, 1.0));
                let own: f64 = groups
                    .map(|((share, own), part)| own * (part - share).powi(2))
                    .sum();
                (residuals.common + own).recip()
            }
            Source::Subjects(subjects) => subjects.df(&parts),
        };
        t_95(df.max(1.0)) * self.variance(weights).sqrt()
    }

    /// What each term's own variance adds to the expected value of a quadratic form.
    fn parts(&self, form: impl Fn(usize, usize) -> f64) -> Array1<f64> {
        let part = |term: usize| {
            let own = || term * self.size..(term + 1) * self.size;
            let entries = own().flat_map(|row| own().map(move |column| (row, column)));
            entries
                .map(|(row, column)| form(row, column) * self.covariance[[row, column]])
                .sum::<f64>()
        };
        (0..self.values.len() / self.size).map(part).collect()
    }

    /// The groups' parts, scaled to this `total`. A modifier's part is shared out among them.
    fn of_groups(&self, parts: &Array1<f64>, residuals: &Residuals, total: f64) -> Vec<f64> {
        let modifiers = parts.slice(s![residuals.shares.len()..]).sum();
        let groups = parts.iter().zip(&residuals.shares);
        groups
            .map(|(part, share)| (part + share * modifiers) * total / parts.sum())
            .collect()
    }
}
