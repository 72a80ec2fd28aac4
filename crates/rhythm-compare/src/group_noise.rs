//! The noise that a difference between groups is judged against.
//!
//! In one group, the shape of a rhythm passes in part for correlated noise. Between two groups that
//! were sampled alike it cancels, so the noise is learnt from their difference wherever there is one.

use std::f64::consts::FRAC_PI_2;

use rhythm_core::{
    Covariate, Design, Error, Noise, Observer, PeriodRange, Sampler, Setup,
    ndarray::{Array2, ArrayView1, ArrayView2},
    numerics::projector::Nuisance,
};
use rhythm_noise::{Learner, NoiseModel, Rows};
use statrs::statistics::{Data, Median};

use crate::{
    inflation::Inflation,
    samples::{Samples, harmonic},
};

/// A cosine passes through any three times, and leaves nothing to learn their correlation from.
const FEWEST_TIMES: usize = 4;

/// Two groups were sampled alike if this share of each has a partner of the same time in the other.
const PAIRED_SHARE: f64 = 0.75;

/// The learner finds no autocorrelation in fewer times than this.
const CORRELATED_TIMES: usize = 8;

/// An autocorrelation that is too low makes false changes, and one too high only costs power. So its
/// arcsine is raised by this many standard errors, which brings single rows of AR(1) noise near 5%,
/// and near a coefficient of 1, where the least error matters, by a step of the learner's grid.
const STANDARD_ERRORS: f64 = 1.5;
const RESOLUTION: f64 = 0.05;

/// With no more times than this, the shape of a changed rhythm fills all that could show a row's own
/// correlation, and would only mislead the learner about the other rows.
const SHORT_SERIES: usize = 8;

/// Noise alone exceeds this multiple of the median F statistic in about one row in forty.
const PLAIN_CHANGE: f64 = 7.0;

/// One group's noise. Samples are in time order.
pub(crate) struct GroupNoise {
    pub(crate) typical: Noise,
    /// For plain least squares over the same times.
    pub(crate) independent: Nuisance,
    /// The noise of each stratum, then the typical noise; and each row's place among them.
    pub(crate) strata: Vec<Nuisance>,
    pub(crate) of_rows: Vec<usize>,
    /// One for each of `strata`.
    pub(crate) inflations: Vec<Inflation>,
    /// The covariance to expect, for bands of rows from the lowest level to the highest. It may be
    /// empty.
    pub(crate) covariances: Vec<Array2<f64>>,
}

impl GroupNoise {
    /// What a `model` says of so many `rows`, laid over the times of `design`. Without one, the
    /// noise is independent.
    pub(crate) fn new(model: Option<&NoiseModel<'_>>, design: &Design, rows: usize) -> Self {
        let model = model.filter(|_| design.distinct_times().len() >= FEWEST_TIMES);
        let strata = model
            .and_then(Sampler::learnt)
            .map_or(&[][..], |own| &own.strata);
        let typical = model.and_then(Sampler::noise).unwrap_or(Noise::INDEPENDENT);
        let stratum = |row| {
            model
                .and_then(|own| own.stratum(row))
                .map_or(strata.len(), |own| own as usize)
        };
        let covariances = model
            .and_then(NoiseModel::belief)
            .map_or(&[][..], |own| &own.covariances);
        let (noises, design) = (
            strata.iter().map(Setup::noise).chain([typical]),
            design.without_effects(),
        );
        let of_rows: Vec<usize> = (0..rows).map(stratum).collect();
        let inflation = |index: usize| {
            let members: Vec<usize> = (0..rows).filter(|&row| of_rows[row] == index).collect();
            let inflation = Inflation::new(model?, strata.get(index)?, &members)?;
            // In a large table, the misjudged rows of a stratum are mostly changed rhythms with sharp shapes.
            Some(if covariances.is_empty() {
                inflation
            } else {
                Inflation {
                    rhythm: 1.0,
                    ..inflation
                }
            })
        };
        Self {
            typical,
            inflations: (0..=strata.len())
                .map(|index| inflation(index).unwrap_or(Inflation::NONE))
                .collect(),
            independent: Nuisance::none(&design),
            strata: noises
                .map(|noise| Nuisance::new(&design, cautious(noise, &design, rows)))
                .collect(),
            of_rows,
            covariances: covariances
                .iter()
                .filter(|own| own.nrows() == design.samples())
                .cloned()
                .collect(),
        }
    }
}

/// The noise with its autocorrelation at the high end of what so many `rows` leave open.
fn cautious(noise: Noise, design: &Design, rows: usize) -> Noise {
    let (times, learnt) = (design.distinct_times().len(), noise.coefficient());
    let error = (design.samples() as f64 * rows as f64).sqrt().recip();
    let angle = learnt.asin() + STANDARD_ERRORS * error + RESOLUTION * learnt.powi(3);
    let raised = Noise::ar1(angle.min(learnt.asin().midpoint(FRAC_PI_2)).sin()).and_then(|own| {
        own.with_white(noise.white())?
            .with_shared(noise.shared())?
            .with_trend(noise.trend())
    });
    raised
        .ok()
        .filter(|_| times >= CORRELATED_TIMES)
        .unwrap_or(noise)
}

/// The samples of two groups that have a partner of the same time, if the groups were sampled alike.
fn pairs(samples: &Samples, groups: [usize; 2]) -> Option<Vec<[usize; 2]>> {
    let (times, [first, second]) = (
        samples.design.times(),
        groups.map(|own| samples.spans[own].clone()),
    );
    let (mut others, mut pairs) = (second.clone().peekable(), Vec::new());
    for own in first.clone() {
        while others.next_if(|&other| times[other] < times[own]).is_some() {}
        pairs.extend(
            others
                .next_if(|&other| times[other] == times[own])
                .map(|other| [own, other]),
        );
    }
    (pairs.len() as f64 >= PAIRED_SHARE * first.len().max(second.len()) as f64).then_some(pairs)
}

/// The table of differences, in which each row keeps its level. Rows of a few reads are left out.
fn difference(
    samples: &Samples,
    pairs: &[[usize; 2]],
    table: ArrayView2<'_, f64>,
    rows: &Rows,
) -> Result<(Setup, Array2<f64>), Error> {
    let mut design = Design::new(pairs.iter().map(|pair| samples.design.times()[pair[0]]))?;
    for (index, column) in samples.covariates.columns().into_iter().enumerate() {
        let values: Vec<f64> = pairs
            .iter()
            .map(|pair| column[pair[1]] - column[pair[0]])
            .collect();
        if values.iter().any(|&value| value != values[0]) {
            design = design.with_covariate(Covariate::numeric(index.to_string(), values)?)?;
        }
    }
    let mut differences = Array2::from_elem((table.nrows(), pairs.len()), f64::NAN);
    for row in rows.telling() {
        let mut own = differences.row_mut(row);
        own.iter_mut()
            .zip(pairs)
            .for_each(|(own, pair)| *own = table[[row, pair[1]]] - table[[row, pair[0]]]);
        let seen = || own.iter().filter(|value| !value.is_nan());
        let mean = seen().sum::<f64>() / seen().count() as f64;
        own += rows.priors()[row].level - mean;
    }
    if design.distinct_times().len() <= SHORT_SERIES {
        leave_out_changes(
            &mut differences,
            harmonic(design.times(), samples.period).view(),
        );
    }
    Ok((
        Setup::new(design, PeriodRange::fixed(samples.period)?),
        differences,
    ))
}

/// Blanks the rows whose difference is far more of a cosine than is usual in the table. They then
/// get the typical noise.
fn leave_out_changes(differences: &mut Array2<f64>, waves: ArrayView2<'_, f64>) {
    let odds = |row: ArrayView1<'_, f64>| {
        let seen = || row.iter().filter(|value| !value.is_nan());
        let count = seen().count() as f64;
        let mean = seen().sum::<f64>() / count;
        let centred = row.mapv(|value| if value.is_nan() { 0.0 } else { value - mean });
        let explained = 2.0 * centred.dot(&waves).pow2().sum() / count;
        explained / (centred.dot(&centred) - explained).max(0.0)
    };
    let odds: Vec<f64> = differences.rows().into_iter().map(odds).collect();
    let known: Vec<f64> = odds.iter().copied().filter(|own| own.is_finite()).collect();
    let limit = PLAIN_CHANGE * Data::new(known).median();
    for (mut row, _) in differences
        .rows_mut()
        .into_iter()
        .zip(odds)
        .filter(|own| own.1 > limit)
    {
        row.fill(f64::NAN);
    }
}

/// Replaces each group's `noises` by that of its difference from a group that was sampled alike.
pub(crate) fn relearn(
    noises: &mut [GroupNoise],
    samples: &Samples,
    table: ArrayView2<'_, f64>,
    rows: &Rows,
    learner: Learner,
    observer: Option<&dyn Observer>,
) -> Result<(), Error> {
    let mut is_done = vec![false; noises.len()];
    for group in 0..noises.len() {
        let mut others = (group + 1..noises.len())
            .chain(0..group)
            .filter(|_| !is_done[group]);
        let Some((other, pairs)) =
            others.find_map(|other| Some((other, pairs(samples, [group, other])?)))
        else {
            continue;
        };
        let (setup, differences) = difference(samples, &pairs, table, rows)?;
        if setup.design().distinct_times().len() < FEWEST_TIMES {
            continue;
        }
        let models = learner.learn(&[(setup, differences.view())], observer)?;
        for own in [group, other] {
            if !std::mem::replace(&mut is_done[own], true) {
                let design = Design::new(&samples.design.times()[samples.spans[own].clone()])?;
                noises[own] = GroupNoise::new(models.first(), &design, table.nrows());
            }
        }
    }
    Ok(())
}
