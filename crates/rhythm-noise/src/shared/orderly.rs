//! Fits the covariance of a [`Noise`] to a table's.

use argmin::{
    core::{CostFunction, Executor},
    solver::neldermead::NelderMead,
};
use rhythm_core::{
    Design, Error, Noise, Setup,
    ndarray::{Array1, Array2, s},
    numerics::{
        linalg::{symmetric_eigen, symmetric_eigenvalues, whitening},
        projector::Nuisance,
    },
};

use super::{
    Subspaces, nuisance_and_rhythm,
    spectrum::{floored, misfit},
    tracks::Tracks,
};

bitflags::bitflags! {
    /// The kinds of order that a hypothesis allows.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub(super) struct Kinds: u8 {
        const CORRELATION = 1;
        const SHARED = 1 << 1;
        const TREND = 1 << 2;
    }
}

/// With fewer distinct times, a sharp rhythm cannot be told from correlated noise, unless the
/// replicates are series that show the correlation too.
pub(crate) const FEWEST_TIMES: usize = 8;

/// Noise between times must show in this many directions that are no harmonics, before the harmonics
/// may be put down to rhythms. With fewer it is given all of them, which errs on the side of caution.
const OTHER_DIRECTIONS: usize = 4;

/// An allowance for harmonics below this changes no fit.
const LEAST_ALLOWANCE: f64 = 0.02;

/// The best covariance under one hypothesis.
#[derive(Clone, Debug)]
pub(super) struct Fitted {
    pub(super) kinds: Kinds,
    /// Over the samples, on the scale of the table's covariance.
    pub(super) covariance: Array2<f64>,
    pub(super) noise: Noise,
    /// The share of its correlation that [`Tracks`] have.
    pub(super) tracks_share: f64,
    /// Where the search ended, and whether the harmonics were put down to rhythms.
    point: Vec<f64>,
    shaped: bool,
    /// The eigenvalues of the table's covariance against it: in all directions, and in those that
    /// set the times apart.
    left: Array1<f64>,
    left_between_times: Array1<f64>,
}

impl Fitted {
    /// The degrees of freedom of the Wishart distribution that would miss by as much.
    pub(super) fn draws(&self) -> f64 {
        free_entries(self.left.len()) / misfit(self.left.view())
    }

    /// The correlation of [`Tracks`] over one step.
    pub(super) fn tracks_correlation(&self) -> f64 {
        self.tracks_share * (1.0 - self.noise.white()) * self.noise.coefficient()
    }

    /// How much better it fits than `other`. A few strong factors can drown a close fit in all other
    /// directions, and so can order among replicates, so the directions without each are also judged
    /// alone.
    pub(super) fn ln_likelihood_over(&self, other: &Self) -> f64 {
        let ratio = |own: &Array1<f64>, other: &Array1<f64>, largest: usize| {
            let ratio = misfit(other.slice(s![largest..])) / misfit(own.slice(s![largest..]));
            free_entries(own.len() - largest) / 2.0 * ratio.ln()
        };
        let between = (self.left_between_times.len() > OTHER_DIRECTIONS)
            .then(|| ratio(&self.left_between_times, &other.left_between_times, 0));
        let largest =
            [0, self.left.len() / 3].map(|largest| ratio(&self.left, &other.left, largest));
        largest
            .into_iter()
            .chain(between)
            .fold(f64::NEG_INFINITY, f64::max)
    }
}

/// The entries of a covariance matrix of this size, less one for its scale.
fn free_entries(size: usize) -> f64 {
    (size * (size + 1) / 2 - 1) as f64
}

/// A covariance that hypotheses are fitted to.
pub(super) struct Target<'a> {
    design: &'a Design,
    spaces: &'a Subspaces,
    nuisance: Nuisance,
    tracks: Option<Tracks<'a>>,
    whole: Reading,
    /// The same, less the harmonics' excess that the table's rhythms may explain.
    shaped: Option<Reading>,
}

struct Reading {
    covariance: Array2<f64>,
    /// Its inverse, over the samples.
    precision: Array2<f64>,
}

impl<'a> Target<'a> {
    /// Rhythms may have added up to `allowance` times the noise's variance to the harmonics.
    pub(super) fn new(
        setup: &'a Setup,
        spaces: &'a Subspaces,
        covariance: &Array2<f64>,
        allowance: f64,
    ) -> Option<Self> {
        let (values, vectors) = symmetric_eigen(covariance.view())?;
        let precision = (&vectors / &floored(&values)).dot(&vectors.t());
        let harmonics = spaces.harmonics.dot(&spaces.harmonics.t());
        let others = Array2::<f64>::eye(values.len()) - &harmonics;
        let mean = |part: &Array2<f64>| (&precision * part).sum() / part.diag().sum();
        let excess = (mean(&others) / mean(&harmonics) - 1.0)
            .max(0.0)
            .min(allowance);
        let reading = |excess: f64| {
            let scale = |power: f64| &others + &harmonics * (1.0 + excess).powf(power);
            Reading {
                covariance: scale(-0.5).dot(covariance).dot(&scale(-0.5)),
                precision: spaces.embed(&scale(0.5).dot(&precision).dot(&scale(0.5))),
            }
        };
        Some(Self {
            design: setup.design(),
            spaces,
            nuisance: nuisance_and_rhythm(setup, Noise::INDEPENDENT),
            tracks: Tracks::new(setup.design()),
            whole: reading(0.0),
            shaped: (excess > LEAST_ALLOWANCE).then(|| reading(excess)),
        })
    }

    fn reading(&self, shaped: bool) -> &Reading {
        self.shaped
            .as_ref()
            .filter(|_| shaped)
            .unwrap_or(&self.whole)
    }

    /// The best covariance with these kinds of order.
    pub(super) fn fit(&self, kinds: Kinds) -> Option<Fitted> {
        let of_correlation =
            usize::from(kinds.contains(Kinds::CORRELATION)) * (1 + self.tracks.iter().len());
        let parameters = kinds.bits().count_ones() as usize + of_correlation;
        let start = vec![0.5; parameters];
        if self.shaped.is_none() || !kinds.intersects(Kinds::CORRELATION | Kinds::SHARED) {
            return self.judge(kinds, true, &start);
        }
        let whole = self.judge(kinds, false, &start)?;
        if self.spaces.between_times.ncols() < self.spaces.harmonics.ncols() + OTHER_DIRECTIONS {
            return Some(whole);
        }
        let shaped = self.judge(kinds, true, &whole.point)?;
        Some(if misfit(shaped.left.view()) < misfit(whole.left.view()) {
            shaped
        } else {
            whole
        })
    }

    /// The covariance under a hypothesis that was fitted to a similar target.
    pub(super) fn refit(&self, similar: &Fitted) -> Option<Array2<f64>> {
        Some(
            self.search(similar.kinds, similar.shaped, &similar.point)?
                .1,
        )
    }

    fn search(&self, kinds: Kinds, shaped: bool, start: &[f64]) -> Option<(Vec<f64>, Array2<f64>)> {
        let search = Search {
            target: self,
            reading: self.reading(shaped),
            kinds,
        };
        let corner = |moved: usize| {
            (0..start.len())
                .map(|at| start[at] + 0.3 * f64::from(at == moved))
                .collect::<Vec<f64>>()
        };
        let mut point = Vec::new();
        if !start.is_empty() {
            let solver =
                NelderMead::new((0..=start.len()).map(corner).collect()).with_sd_tolerance(1e-5);
            let run = Executor::new(search, solver.ok()?)
                .configure(|state| state.max_iters(60 * start.len() as u64));
            point = run.run().ok()?.state.best_param?;
        }
        let (covariance, _) = search.covariance(&point).ok()?;
        let scale =
            self.spaces.residual_df() as f64 / (&covariance * &search.reading.precision).sum();
        Some((point, covariance * scale))
    }

    fn judge(&self, kinds: Kinds, shaped: bool, start: &[f64]) -> Option<Fitted> {
        let (point, covariance) = self.search(kinds, shaped, start)?;
        let (orderly, measured) = (
            self.spaces.restrict(&covariance),
            &self.reading(shaped).covariance,
        );
        let eigenvalues = |orderly: &Array2<f64>, measured: &Array2<f64>| {
            let whitening = whitening(orderly.view())?;
            symmetric_eigenvalues(whitening.dot(measured).dot(&whitening.t()).view())
                .map(|values| floored(&values))
        };
        let between = |matrix: &Array2<f64>| {
            self.spaces
                .between_times
                .t()
                .dot(matrix)
                .dot(&self.spaces.between_times)
        };
        let left_between_times = (self.design.has_replicates())
            .then(|| eigenvalues(&between(&orderly), &between(measured)))
            .flatten()
            .unwrap_or_default();
        let (noise, tracks_share) = noise_at(self.design, kinds, &point).ok()?;
        Some(Fitted {
            noise,
            tracks_share,
            kinds,
            left: eigenvalues(&orderly, measured)?,
            covariance,
            point,
            shaped,
            left_between_times,
        })
    }
}

#[derive(Clone, Copy)]
struct Search<'a> {
    target: &'a Target<'a>,
    reading: &'a Reading,
    kinds: Kinds,
}

/// The noise at a point of the search, whose coordinates are free of bounds, and the share of its
/// correlation that [`Tracks`] have.
fn noise_at(design: &Design, kinds: Kinds, point: &[f64]) -> Result<(Noise, f64), Error> {
    let mut point = point.iter().copied();
    let mut next = |kind: Kinds| {
        kinds
            .contains(kind)
            .then(|| point.next())
            .flatten()
            .unwrap_or(0.0)
    };
    let share = |angle: f64| 0.99 * angle.sin().powi(2);
    let noise = Noise::ar1(share(next(Kinds::CORRELATION)))?
        .with_white(share(next(Kinds::CORRELATION)))?
        .with_shared(share(next(Kinds::SHARED)))?
        .with_trend(next(Kinds::TREND).sinh().powi(2).min(1e6))?;
    let tracks_share = share(next(Kinds::CORRELATION));
    // With few times, only the tracks can tell correlation from a sharp rhythm.
    let is_short = design.distinct_times().len() < FEWEST_TIMES;
    Ok((noise, if is_short { 1.0 } else { tracks_share }))
}

impl Search<'_> {
    /// The covariance at a point of the search, with the
    /// logarithm of its determinant in the residual directions.
    fn covariance(&self, point: &[f64]) -> Result<(Array2<f64>, f64), Error> {
        let (noise, tracks_share) = noise_at(self.target.design, self.kinds, point)?;
        let nuisance = self.target.nuisance.with_noise(self.target.design, noise);
        let (mut covariance, mut ln_determinant) =
            (nuisance.covariance(), nuisance.ln_determinant());
        if let Some(tracks) = self
            .target
            .tracks
            .as_ref()
            .filter(|_| noise.coefficient() > 0.0)
        {
            let (addition, ln_factor) = tracks.addition(noise, tracks_share)?;
            covariance += &addition;
            ln_determinant += ln_factor;
        }
        Ok((covariance, ln_determinant))
    }
}

impl CostFunction for Search<'_> {
    type Param = Vec<f64>;
    type Output = f64;

    /// The [`misfit`], but for a constant, without the cost of eigenvalues.
    fn cost(&self, point: &Vec<f64>) -> Result<f64, argmin::core::Error> {
        let misfit = self.covariance(point).map(|(covariance, ln_determinant)| {
            let trace = (covariance * &self.reading.precision).sum();
            self.target.spaces.residual_df() as f64 * trace.ln() - ln_determinant
        });
        // The solver takes neither errors nor NaN.
        Ok(misfit.map_or(f64::MAX, |misfit| misfit.min(f64::MAX)))
    }
}
