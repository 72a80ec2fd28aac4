//! Wald tests and margins of error for coefficients whose variances are estimated group by group.

use rhythm_core::{
    ndarray::Array2,
    numerics::special::{regression_p, t_95},
};

use super::{moderation::Posterior, regression::Terms};

/// One kind of coefficient in every group, with its covariance after moderation.
pub(super) struct Moderated {
    pub(super) variances: Posterior,
    /// The number of coefficients in a group.
    size: usize,
    coefficients: Vec<f64>,
    covariance: Array2<f64>,
    /// The inverse degrees of freedom that come of not knowing the noise's correlation.
    doubt: f64,
    /// Room for a covariance with the tested values as its last column.
    system: Array2<f64>,
}

impl Moderated {
    pub(super) fn new(groups: usize, size: usize) -> Self {
        let all = groups * size;
        Self {
            variances: Posterior::default(),
            size,
            coefficients: vec![0.0; all],
            covariance: Array2::zeros((all, all)),
            doubt: 0.0,
            system: Array2::zeros((all, all + 1)),
        }
    }

    /// Takes in `terms`, which are in units of `scale`, once the variances are set.
    pub(super) fn load(&mut self, terms: &Terms, scale: f64) {
        self.covariance.assign(&terms.covariance);
        for (index, &coefficient) in terms.coefficients.iter().enumerate() {
            let ln_sd = 0.5 * self.variances.groups[index / self.size].ln_value - scale.ln();
            let sd = ln_sd.clamp(-100.0, 100.0).exp();
            self.covariance.row_mut(index).mapv_inplace(|v| v * sd);
            self.covariance.column_mut(index).mapv_inplace(|v| v * sd);
            self.coefficients[index] = coefficient;
        }
        self.doubt = terms.doubt / 2.0;
    }

    pub(super) fn of(&self, group: usize) -> &[f64] {
        &self.coefficients[group * self.size..][..self.size]
    }

    pub(super) fn of_mut(&mut self, group: usize) -> &mut [f64] {
        &mut self.coefficients[group * self.size..][..self.size]
    }

    /// The variance of a weighted sum of some groups' coefficients.
    pub(super) fn variance<const N: usize>(&self, weights: &[(usize, [f64; N])]) -> f64 {
        let each = || (weights.iter()).flat_map(|&(group, weights)| (group * N..).zip(weights));
        let products =
            each().flat_map(|(i, a)| each().map(move |(j, b)| a * b * self.covariance[[i, j]]));
        products.sum()
    }

    /// Half the width of that sum's 95% interval.
    pub(super) fn margin<const N: usize>(&self, weights: &[(usize, [f64; N])]) -> f64 {
        let parts = weights.iter().map(|&part| (part.0, self.variance(&[part])));
        let (common, own) = self.doubts(parts);
        t_95((common + own).recip().max(1.0)) * self.variance(weights).sqrt()
    }

    /// The inverse degrees of freedom of a variance to which each group adds a part: from what the
    /// groups have in common, and from what is their own (Satterthwaite's rule).
    fn doubts(&self, parts: impl Iterator<Item = (usize, f64)>) -> (f64, f64) {
        let (mut total, mut linked, mut own) = (0.0, 0.0, 0.0);
        for (group, part) in parts {
            let variance = self.variances.groups[group];
            total += part;
            linked += part * variance.link;
            own += part * part * variance.doubt;
        }
        let common = (linked / total).powi(2) * self.variances.row_doubt + self.doubt;
        (common, own / (total * total))
    }

    /// Against all coefficients of `groups` being zero.
    pub(super) fn p_zero(&mut self, groups: &[usize]) -> f64 {
        let doubts = self.doubts(groups.iter().map(|&group| (group, 1.0)));
        self.p(groups, None, doubts)
    }

    /// Against `groups` having equal coefficients.
    pub(super) fn p_equal(&mut self, groups: &[usize]) -> f64 {
        let precision = |group: usize| {
            let terms = group * self.size..(group + 1) * self.size;
            terms.map(|i| self.covariance[[i, i]]).sum::<f64>().recip()
        };
        let total: f64 = groups.iter().map(|&group| precision(group)).sum();
        let doubts = self.doubts(groups.iter().map(|&g| (g, 1.0 - precision(g) / total)));
        self.p(&groups[1..], Some(groups[0]), doubts)
    }

    /// Tests the coefficients of `groups`, less those of any `reference`. The statistic is referred
    /// to the multiple of an F distribution that has its mean and variance, which for one
    /// coefficient a group is Welch's analysis of variance.
    fn p(&mut self, groups: &[usize], reference: Option<usize>, (common, own): (f64, f64)) -> f64 {
        let wald = self.wald(groups, reference);
        let (count, size) = ((groups.len() * self.size) as f64, self.size as f64);
        let (a, b) = (count * (common + own), common + count * own / size);
        let df = ((count + 2.0) / (a + 2.0 * b)).max(1.0);
        let multiple = (1.0 + 2.0 * b - 2.0 / df).max(1.0);
        let p = regression_p(df / (df + wald / multiple), count, df);
        p.clamp(f64::MIN_POSITIVE, 1.0)
    }

    /// The squared length of the tested values in units of their covariance, by elimination.
    fn wald(&mut self, groups: &[usize], reference: Option<usize>) -> f64 {
        let (size, count) = (self.size, groups.len() * self.size);
        let contrast = |i: usize| {
            let less = reference.map(|group| (group * size + i % size, -1.0));
            [(groups[i / size] * size + i % size, 1.0)]
                .into_iter()
                .chain(less)
        };
        for i in 0..count {
            self.system[[i, count]] = contrast(i)
                .map(|(k, sign)| sign * self.coefficients[k])
                .sum();
            for j in i..count {
                let pairs = contrast(i).flat_map(|a| contrast(j).map(move |b| (a, b)));
                self.system[[i, j]] = pairs
                    .map(|(a, b)| a.1 * b.1 * self.covariance[[a.0, b.0]])
                    .sum();
            }
        }
        let mut wald = 0.0;
        for i in 0..count {
            let pivot = self.system[[i, i]];
            if pivot <= 0.0 {
                continue;
            }
            wald += self.system[[i, count]].powi(2) / pivot;
            for below in i + 1..count {
                let factor = self.system[[i, below]] / pivot;
                for j in below..=count {
                    self.system[[below, j]] -= factor * self.system[[i, j]];
                }
            }
        }
        wald
    }
}
