//! Allows for not knowing a row's noise exactly.
//!
//! A row is whitened for its stratum's average noise, but has one of many. Draws from the learnt
//! mixture show how much larger that makes its statistics. They are set beside those of the normal
//! numbers that made them, which cancels most of their chance.

use rhythm_core::{
    Sampler, Setup,
    ndarray::{Array1, Array2, ArrayView2, Axis, concatenate, s},
    numerics::{
        projector::Nuisance,
        random::{Stream, normal_table},
    },
};

use crate::{columns::Estimator, samples::harmonic, whitening::whiten};

/// A thousand draws give the factor to a few percent. Long series get fewer, to bound the work.
const DRAWS: std::ops::RangeInclusive<usize> = 128..=1024;
const DRAWN_VALUES: usize = 400_000;

/// A squared t statistic counts as at most this, so that one draw cannot set the factor.
const LARGEST: f64 = 30.0;

/// What the variances of a group's coefficients are multiplied by.
#[derive(Clone, Copy)]
pub(crate) struct Inflation {
    pub(crate) level: f64,
    pub(crate) rhythm: f64,
}

impl Inflation {
    pub(crate) const NONE: Self = Self {
        level: 1.0,
        rhythm: 1.0,
    };

    /// For the stratum that has this `setup` and these `members`.
    pub(crate) fn new(model: &dyn Sampler, setup: &Setup, members: &[usize]) -> Option<Self> {
        let (design, priors) = (setup.design().without_effects(), &model.learnt()?.rows);
        let count = (DRAWN_VALUES / design.samples()).clamp(*DRAWS.start(), *DRAWS.end());
        let rows: Vec<usize> = (0..count)
            .map(|draw| members.get(draw * members.len() / count).copied())
            .collect::<Option<_>>()?;
        let normals = normal_table(&mut Stream(0).leaf(0), (count, model.normals()));
        let mut drawn = Array2::zeros((count, design.samples()));
        model.draw_block(&rows, normals.view(), drawn.view_mut());

        // A draw that rearranges a row's own values has no level of its own, and one with gaps
        // would need its own fit.
        let is_free = |&draw: &usize| {
            let (mean, sd) = (
                drawn.row(draw).sum() / design.samples() as f64,
                drawn.row(draw).std(0.0),
            );
            [0.0, priors[rows[draw]].level]
                .iter()
                .all(|fixed| (mean - fixed).abs() > 1e-6 * sd)
        };
        let free: Vec<usize> = (0..count).filter(is_free).collect();
        if 4 * free.len() < count {
            return None;
        }
        let waves = harmonic(
            &design.in_time_order(design.times()),
            setup.likeliest_period(),
        );
        let drawn = drawn.select(Axis(0), &free).select(Axis(1), design.order());
        let plain = normals
            .slice(s![.., ..design.samples()])
            .select(Axis(0), &free);
        let drawn = squared_statistics(
            &Nuisance::new(&design, setup.noise()),
            waves.view(),
            drawn.t(),
        )?;
        let plain = squared_statistics(&Nuisance::none(&design), waves.view(), plain.t())?;
        Some(Self {
            level: (drawn[0] / plain[0]).max(1.0),
            rhythm: ((drawn[1] + drawn[2]) / (plain[1] + plain[2])).max(1.0),
        })
    }
}

/// The sums, over the columns of `series`, of the squared t statistics of the level, cosine and sine.
fn squared_statistics(
    noise: &Nuisance,
    waves: ArrayView2<'_, f64>,
    series: ArrayView2<'_, f64>,
) -> Option<Array1<f64>> {
    let samples = waves.nrows();
    let mut all = concatenate![Axis(1), Array2::ones((samples, 1)), waves, series];
    whiten(noise, &vec![true; samples], all.view_mut());
    let (columns, series) = all.view().split_at(Axis(1), 3);
    let estimator = Estimator::new(columns.slice(s![.., ..0]), columns)?;
    let variances = estimator.residuals(series).pow2().sum_axis(Axis(0)) / (samples as f64 - 3.0);
    let squares = estimator.weights.dot(&series).pow2()
        / variances
        / estimator.covariance.diag().insert_axis(Axis(1));
    Some(squares.mapv(|square| square.min(LARGEST)).sum_axis(Axis(1)))
}
