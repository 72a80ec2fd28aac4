//! Which kinds of correlated noise a table has, judged by their restricted likelihoods.
//!
//! Either all rows have one kind, about which a small table leaves doubt, or they are a mixture of a
//! few. The mixture has to fit clearly better to be believed.

use rhythm_core::{
    Noise,
    ndarray::{Array1, Array2, Axis},
};

use super::{fitter::to_probabilities, samples::Samples};

/// With fewer distinct times than this, serial correlation cannot be told from a change of shape.
const FEWEST_TIMES: usize = 8;

/// In fewer rows than this, neither can a disturbance that replicates share.
const FEWEST_ROWS: usize = 50;

/// The shares of the variance that such a disturbance may have.
const SHARES: [f64; 15] = [
    0.0, 0.04, 0.09, 0.15, 0.22, 0.3, 0.39, 0.48, 0.57, 0.65, 0.72, 0.78, 0.83, 0.88, 0.93,
];

/// The prior probability of independent noise. The other kinds share the rest evenly.
const INDEPENDENT: f64 = 0.7;

/// The gain in log likelihood for which one more kind joins a mixture. Less is asked of a table that
/// is plainly correlated, whose rows are unlikely to be so all alike.
const GAIN: f64 = 4.0;
const GAIN_IF_CORRELATED: f64 = 1.5;
const MOST_KINDS: usize = 6;

/// Rounds of EM for a mixture's shares, and the share below which a kind is dropped.
const EM_ROUNDS: usize = 120;
const LEAST_SHARE: f64 = 0.002;

/// Doubt about a single kind is carried by at most this many.
const QUANTILES: usize = 32;

/// The kinds that a design can tell apart, with their prior probabilities; independence first.
pub(super) fn candidates(samples: &Samples, rows: usize) -> Vec<(Noise, f64)> {
    let (times, can_share) = (
        samples.times,
        samples.shows_disturbances && rows >= FEWEST_ROWS,
    );
    let ratio: f64 = if can_share { 0.8 } else { 0.89 };
    let whites: &[f64] = match times {
        48.. if !can_share => &[0.0, 0.15, 0.3, 0.5, 0.7, 0.85],
        16.. => &[0.0, 0.5],
        _ => &[0.0],
    };
    let shares: &[f64] = match can_share {
        true => &SHARES,
        false => &[0.0],
    };
    // Even steps in the logarithm of 1 − a are even steps in the power of slow noise.
    let closest = (3.0 / times as f64).clamp(0.005, 0.1);
    let coefficients = (1..)
        .map(|step| ratio.powi(step))
        .take_while(|&rest| rest >= closest && times >= FEWEST_TIMES)
        .map(|rest| 1.0 - rest);
    let serial = coefficients
        .clone()
        .flat_map(|a| whites.iter().map(move |&white| (a, white)));
    let kind = |(a, white), shared| Noise::ar1(a)?.with_white(white)?.with_shared(shared);
    let mut kinds: Vec<Noise> = ([(0.0, 0.0)].into_iter().chain(serial))
        .flat_map(|serial| shares.iter().flat_map(move |&shared| kind(serial, shared)))
        .collect();
    for a in coefficients.filter(|_| can_share) {
        let common = SHARES[2..]
            .iter()
            .flat_map(|&shared| kind((a, 0.0), shared));
        kinds.extend(common.flat_map(|common| common.behind_replicates(samples.replicates)));
    }
    // Here one number fixes both the share and the correlation, so its steps are finer.
    for step in (2..24).filter(|_| can_share && samples.may_be_serial && times >= FEWEST_TIMES) {
        let a = (0.04 * f64::from(step)).powf(samples.replicates.round());
        kinds.extend(Noise::through_replicates(a, samples.replicates));
    }
    if samples.subject_rhythms {
        kinds.truncate(1);
    }
    let others = (1.0 - INDEPENDENT) / (kinds.len() - 1).max(1) as f64;
    let prior = |kind| {
        if kind == Noise::INDEPENDENT {
            INDEPENDENT
        } else {
            others
        }
    };
    kinds.into_iter().map(|kind| (kind, prior(kind))).collect()
}

/// The kinds to use with their probabilities, and whether they are a mixture. `ln_likelihoods` has a
/// line for each row and a column for each of `kinds`.
pub(super) fn choose(
    kinds: &[(Noise, f64)],
    ln_likelihoods: Array2<f64>,
) -> (Vec<(Noise, f64)>, bool) {
    let totals = ln_likelihoods.sum_axis(Axis(0));
    let mut posterior: Vec<f64> = kinds
        .iter()
        .zip(totals)
        .map(|(k, total)| k.1.ln() + total)
        .collect();
    to_probabilities(&mut posterior);

    let mut likelihoods = ln_likelihoods;
    for mut row in likelihoods.rows_mut() {
        let best = row.fold(f64::MIN, |best, &value| best.max(value));
        row.mapv_inplace(|value| (value - best).max(-600.0).exp());
    }
    let mixture = grow_mixture(&likelihoods, largest(&posterior));
    let is_mixed = mixture.len() > 1;
    let chosen = if is_mixed {
        with_one_disturbance(kinds, mixture, likelihoods)
    } else if posterior[0] >= 0.5 {
        // Slight doubt about independence would cost a strong change most of its significance.
        vec![(0, 1.0)]
    } else {
        quantiles(&posterior)
    };
    let chosen = chosen
        .into_iter()
        .map(|(kind, share)| (kinds[kind].0, share));
    (chosen.collect(), is_mixed)
}

/// A sharp rhythm that has changed looks like a row with a disturbance of its own. So all rows are
/// given that of the median row, and differ only in their serial correlation.
fn with_one_disturbance(
    kinds: &[(Noise, f64)],
    mut mixture: Vec<(usize, f64)>,
    mut likelihoods: Array2<f64>,
) -> Vec<(usize, f64)> {
    let shared = |kind: usize| kinds[kind].0.shared();
    mixture.sort_by(|a, b| shared(a.0).total_cmp(&shared(b.0)));
    let mut total = 0.0;
    let median = mixture.iter().find(|kind| {
        total += kind.1;
        total >= 0.5
    });
    let median = median.map_or(0, |kind| kind.0);
    for kind in (0..kinds.len()).filter(|&kind| shared(kind) != shared(median)) {
        likelihoods.column_mut(kind).fill(0.0);
    }
    grow_mixture(&likelihoods, median)
}

fn largest<'a>(values: impl IntoIterator<Item = &'a f64>) -> usize {
    let best = values
        .into_iter()
        .enumerate()
        .max_by(|a, b| a.1.total_cmp(b.1));
    best.map_or(0, |best| best.0)
}

/// A few kinds that stand for the whole posterior: those at its even quantiles.
fn quantiles(posterior: &[f64]) -> Vec<(usize, f64)> {
    let (mut total, mut taken) = (0.0, 0.0);
    let share = |(kind, probability): (usize, &f64)| {
        total += probability;
        let before = std::mem::replace(&mut taken, (total * QUANTILES as f64).round());
        (taken > before).then_some((kind, (taken - before) / QUANTILES as f64))
    };
    posterior.iter().enumerate().filter_map(share).collect()
}

/// Adds the most promising kind again and again, and keeps the mixture that is best for its size.
fn grow_mixture(likelihoods: &Array2<f64>, first: usize) -> Vec<(usize, f64)> {
    let mut best = Mixture::fit(likelihoods, vec![first]);
    let is_correlated = first > 0 && likelihoods.nrows() >= FEWEST_ROWS;
    let gain = if is_correlated {
        GAIN_IF_CORRELATED
    } else {
        GAIN
    };
    let mut trial = best.clone();
    // A second kind may help only once a third has come, so a step without gain is not the end.
    for _ in 0..2 * MOST_KINDS {
        let promise = trial.densities.mapv(f64::recip).dot(likelihoods);
        let mut kinds = trial.kinds_in_use();
        let next = largest(&promise);
        if kinds.contains(&next) {
            break;
        }
        kinds.push(next);
        trial = Mixture::fit(likelihoods, kinds);
        trial = Mixture::fit(likelihoods, trial.kinds_in_use());
        if trial.kinds.len() <= MOST_KINDS && trial.merit(gain) > best.merit(gain) {
            best = trial.clone();
        }
    }
    best.kinds.into_iter().zip(best.shares).collect()
}

#[derive(Clone)]
struct Mixture {
    kinds: Vec<usize>,
    shares: Array1<f64>,
    /// Each row's likelihood under it.
    densities: Array1<f64>,
}

impl Mixture {
    /// Finds the shares by EM.
    fn fit(likelihoods: &Array2<f64>, kinds: Vec<usize>) -> Self {
        let part = likelihoods.t().select(Axis(0), &kinds);
        let mut shares = Array1::from_elem(kinds.len(), 1.0 / kinds.len() as f64);
        let densities = |shares: &Array1<f64>| {
            let mut densities = Array1::zeros(part.ncols());
            for (kind, &share) in part.rows().into_iter().zip(shares) {
                densities.scaled_add(share, &kind);
            }
            densities
        };
        let rounds = if kinds.len() > 1 { EM_ROUNDS } else { 0 };
        for _ in 0..rounds {
            shares *= &(part.dot(&densities(&shares).mapv_into(f64::recip)) / part.ncols() as f64);
        }
        Self {
            kinds,
            densities: densities(&shares),
            shares,
        }
    }

    fn kinds_in_use(&self) -> Vec<usize> {
        let kept = self
            .kinds
            .iter()
            .zip(&self.shares)
            .filter(|kind| *kind.1 > LEAST_SHARE);
        kept.map(|kind| *kind.0).collect()
    }

    fn merit(&self, gain: f64) -> f64 {
        self.densities
            .iter()
            .map(|density| density.ln())
            .sum::<f64>()
            - gain * self.kinds.len() as f64
    }
}

/// The average noise, in words.
pub(super) fn describe(kinds: &[(Noise, f64)]) -> String {
    let mean = |of: fn(Noise) -> f64| {
        kinds
            .iter()
            .map(|&(kind, share)| share * of(kind))
            .sum::<f64>()
    };
    let serial = mean(|kind| kind.coefficient() * (1.0 - kind.white()));
    let shared = 100.0 * mean(Noise::shared);
    let serial =
        (serial >= 0.005).then(|| format!("correlation {serial:.2} between neighbouring times"));
    let shared =
        (shared >= 0.5).then(|| format!("{shared:.0}% of the variance common to replicates"));
    match serial.into_iter().chain(shared).collect::<Vec<_>>() {
        parts if parts.is_empty() => "independent".to_owned(),
        parts => format!("on average {}", parts.join(" and ")),
    }
}
