//! Fits row after row, averaging over the models of the noise.

use rhythm_core::{
    Noise, Status,
    ndarray::ArrayView1,
    numerics::observed::{FEWEST_TIMES, power_of_two, status},
};

use super::{
    layout::Layout,
    moderation::Spread,
    regression::{LEAST_VARIANCE, Regression, Terms},
    samples::Samples,
};

/// What is believed of a table's noise.
#[derive(Clone, Debug)]
pub(super) struct NoiseModel {
    /// The inverse of each group's typical standard deviation, relative to the others.
    pub(super) weights: Vec<f64>,
    /// The kinds of correlation, each with its probability.
    pub(super) kinds: Vec<(Noise, f64)>,
    /// Whether rows differ in kind, so that each row's own residuals have a say.
    pub(super) is_mixed: bool,
}

impl NoiseModel {
    /// Independent, and equal in all groups.
    pub(super) fn plain(groups: usize) -> Self {
        Self {
            weights: vec![1.0; groups],
            kinds: vec![(Noise::INDEPENDENT, 1.0)],
            is_mixed: false,
        }
    }
}

/// One row in one group, before any fitting.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Values {
    pub(super) count: usize,
    pub(super) mean: f64,
    pub(super) is_constant: bool,
}

/// The fit of one row. Its terms are those of (value − `centre`) / `scale`.
#[derive(Debug)]
pub(super) struct RowFit {
    pub(super) status: Status,
    pub(super) groups: Vec<Values>,
    pub(super) centre: f64,
    pub(super) scale: f64,
    pub(super) terms: [Terms; 2],
    pub(super) tells_baselines: bool,
}

impl RowFit {
    /// What each group's residuals say of its variance, for one kind of term.
    pub(super) fn spreads(&self, kind: usize) -> impl Iterator<Item = Spread> {
        let terms = &self.terms[kind];
        self.groups.iter().enumerate().map(move |(group, values)| {
            // A constant group, such as one with no reads, is not free of noise: its noise is unseen.
            let is_seen = self.status == Status::Ok && !values.is_constant && terms.df[group] > 0.2;
            let variance = (terms.squares[group] / terms.df[group]).max(LEAST_VARIANCE);
            let unshared = values.count as f64 - 3.0;
            let split = terms.shared.min(unshared);
            let kept = 1.0 - (unshared - terms.df[group]) / split.max(1.0);
            Spread {
                split: (split, kept.clamp(0.0, 1.0)),
                mean: values.mean,
                ln_variance: variance.ln() + 2.0 * self.scale.ln(),
                df: if is_seen { terms.df[group] } else { 0.0 },
            }
        })
    }
}

/// The regressions for one pattern of gaps.
struct Prepared {
    layout: Layout,
    regressions: Vec<Regression>,
}

/// One thread's room.
pub(super) struct Fitter<'a> {
    samples: &'a Samples,
    noise: &'a NoiseModel,
    /// For the last row with gaps, and for complete rows.
    prepared: [Prepared; 2],
    seen: Vec<usize>,
    values: Vec<f64>,
    ln_likelihoods: Vec<f64>,
    posterior: Vec<f64>,
    fit: RowFit,
}

impl<'a> Fitter<'a> {
    pub(super) fn new(samples: &'a Samples, noise: &'a NoiseModel) -> Self {
        let prepared = || Prepared {
            layout: Layout::default(),
            regressions: (noise.kinds.iter().map(|_| Regression::new(samples.groups))).collect(),
        };
        Self {
            samples,
            noise,
            prepared: [prepared(), prepared()],
            seen: Vec::new(),
            values: Vec::new(),
            ln_likelihoods: vec![0.0; noise.kinds.len()],
            posterior: vec![0.0; noise.kinds.len()],
            fit: RowFit {
                status: Status::TooFewValues,
                groups: vec![Values::default(); samples.groups],
                centre: 0.0,
                scale: 1.0,
                terms: Terms::pair(samples.groups),
                tells_baselines: false,
            },
        }
    }

    pub(super) fn fit(&mut self, row: ArrayView1<'_, f64>) -> &RowFit {
        self.fit.status = match self.load(row) {
            Status::Ok => self.regress(),
            other => other,
        };
        if self.fit.status == Status::Ok {
            self.average();
        }
        &self.fit
    }

    /// The row's log likelihood under each kind of noise, if all its groups have noise.
    pub(super) fn ln_likelihoods(&mut self, row: ArrayView1<'_, f64>) -> Option<&[f64]> {
        let is_noisy =
            self.load(row) == Status::Ok && self.fit.groups.iter().all(|group| !group.is_constant);
        (is_noisy && self.regress() == Status::Ok).then_some(&self.ln_likelihoods)
    }

    /// Takes in the row's values, centred and scaled.
    fn load(&mut self, row: ArrayView1<'_, f64>) -> Status {
        let all = &self.samples.all;
        self.seen.clear();
        self.seen
            .extend((0..all.len()).filter(|&i| !row[all[i].column].is_nan()));
        self.values.clear();
        self.values
            .extend(self.seen.iter().map(|&i| row[all[i].column]));

        let mut rest = &self.values[..];
        for (group, summary) in self.fit.groups.iter_mut().enumerate() {
            let count = self.seen.iter().filter(|&&i| all[i].group == group).count();
            let values;
            (values, rest) = rest.split_at(count);
            let (low, high) = extremes(values);
            *summary = Values {
                count,
                mean: values.iter().map(|value| value / count as f64).sum(),
                is_constant: status(true, low, high) == Status::Constant,
            };
        }
        let (low, high) = extremes(&self.values);
        let enough = self
            .fit
            .groups
            .iter()
            .all(|group| group.count >= FEWEST_TIMES);
        match status(enough, low, high) {
            Status::Ok if self.fit.groups.iter().all(|group| group.is_constant) => Status::Constant,
            Status::Ok => {
                let (centre, scale) = (low.midpoint(high), power_of_two(high.max(-low)));
                self.values
                    .iter_mut()
                    .for_each(|v| *v = (*v - centre) / scale);
                (self.fit.centre, self.fit.scale) = (centre, scale);
                Status::Ok
            }
            other => other,
        }
    }

    fn slot(&self) -> usize {
        usize::from(self.seen.len() == self.samples.all.len())
    }

    fn regress(&mut self) -> Status {
        let (samples, noise) = (self.samples, self.noise);
        let Prepared {
            layout,
            regressions,
        } = &mut self.prepared[self.slot()];
        let is_new = layout.seen != self.seen;
        if is_new {
            layout.arrange(samples, &self.seen);
        }
        if !layout.tells_rhythms || layout.df == 0 {
            return Status::TooFewValues;
        }
        for (index, regression) in regressions.iter_mut().enumerate() {
            if is_new {
                regression.prepare(samples, layout, noise.kinds[index].0, &noise.weights);
            }
            self.ln_likelihoods[index] = regression.fit(samples, layout, &self.values);
        }
        Status::Ok
    }

    fn average(&mut self) {
        let Prepared {
            layout,
            regressions,
        } = &self.prepared[self.slot()];
        let noise = self.noise;
        for (index, probability) in self.posterior.iter_mut().enumerate() {
            let own = if noise.is_mixed {
                self.ln_likelihoods[index]
            } else {
                0.0
            };
            *probability = noise.kinds[index].1.ln() + own;
        }
        to_probabilities(&mut self.posterior);
        for (kind, terms) in self.fit.terms.iter_mut().enumerate() {
            let each = regressions.iter().map(|regression| &regression.terms[kind]);
            average(each.zip(self.posterior.iter().copied()), terms);
        }
        self.fit.tells_baselines = layout.tells_baselines;
    }
}

fn extremes(values: &[f64]) -> (f64, f64) {
    let widen = |(low, high): (f64, f64), &value: &f64| (low.min(value), high.max(value));
    values
        .iter()
        .fold((f64::INFINITY, f64::NEG_INFINITY), widen)
}

/// Turns logarithms of weights into probabilities, and returns the logarithm of their sum.
pub(super) fn to_probabilities(weights: &mut [f64]) -> f64 {
    let (_, largest) = extremes(weights);
    weights.iter_mut().for_each(|w| *w = (*w - largest).exp());
    let total: f64 = weights.iter().sum();
    weights.iter_mut().for_each(|weight| *weight /= total);
    largest + total.ln()
}

/// Averages the fits under several kinds of noise. Their disagreement on the size of the errors
/// becomes [`Terms::doubt`], and the covariance is scaled so that a variance with that much doubt
/// has the right mean logarithm.
fn average<'a>(fits: impl Iterator<Item = (&'a Terms, f64)>, mean: &mut Terms) {
    mean.coefficients.fill(0.0);
    mean.covariance.fill(0.0);
    mean.squares.fill(0.0);
    mean.df.fill(0.0);
    let ln_size = |terms: &Terms| {
        (terms.covariance.diag().sum() * terms.squares.sum().max(LEAST_VARIANCE)).ln()
    };
    let (mut first, mut second) = (0.0, 0.0);
    for (terms, probability) in fits {
        mean.coefficients
            .scaled_add(probability, &terms.coefficients);
        mean.covariance.scaled_add(probability, &terms.covariance);
        mean.squares.scaled_add(probability, &terms.squares);
        mean.df.scaled_add(probability, &terms.df);
        mean.shared = terms.shared;
        let size = ln_size(terms);
        first += probability * size;
        second += probability * size * size;
    }
    mean.doubt = (second - first * first).max(0.0);
    mean.covariance *= (first - mean.doubt / 2.0 - ln_size(mean)).exp();
}
