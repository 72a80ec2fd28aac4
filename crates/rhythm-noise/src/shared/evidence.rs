//! How far a table's covariance supports each kind of orderly noise.
//!
//! The covariance is taken to be an inverse Wishart draw about the orderly one. With its unknown
//! degrees of freedom profiled out, a model's likelihood is its misfit to the power of −q/2, where q
//! is the number of entries that are free to differ. A simulated table fits its model so closely
//! that the faintest order shows. In a real one, order has to stand out from the factors.

use argmin::{
    core::{CostFunction, Executor},
    solver::neldermead::NelderMead,
};
use rayon::prelude::*;
use rhythm_core::{
    Design, Error, Noise, Setup,
    ndarray::{Array1, Array2, s},
    numerics::{
        lanes::*,
        linalg::{symmetric_eigen, symmetric_eigenvalues, whitening},
        projector::{Nuisance, Projector},
    },
};

use super::{
    SampleCovariance, Subspaces, nuisance_and_rhythm,
    spectrum::{floored, harmonic_mean, misfit},
};

/// With fewer distinct times, a sharp rhythm cannot be told from correlated noise.
pub(crate) const FEWEST_TIMES: usize = 8;

/// The kinds of order, as the bits of a hypothesis.
const CORRELATION: usize = 1;
const SHARED: usize = 2;
const TREND: usize = 4;
const HYPOTHESES: usize = 8;

/// What each kind must gain in log likelihood to be as probable as not. Fitting its size by chance
/// gains this much in about one table in five hundred.
const OCCAM: f64 = 5.0;

/// The prior probability that one group of a table has other kinds of noise than the rest.
const GROUP_DIFFERS: f64 = 0.05;

/// The likelihood of each combination of autocorrelation, noise shared by replicates and trends.
#[derive(Clone, Debug)]
pub struct Evidence {
    /// The kinds that the design can show.
    possible: usize,
    /// By hypothesis. Those with an impossible kind are absent.
    fits: Vec<Option<Fitted>>,
}

#[derive(Clone, Debug)]
struct Fitted {
    ln_likelihood: f64,
    /// Over the samples, on the scale of the table's covariance.
    covariance: Array2<f64>,
}

/// The probability of each kind of orderly noise.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Belief {
    /// That neighbouring times are correlated.
    pub correlation: f64,
    /// That the replicates of a time share noise.
    pub shared: f64,
    /// That rows have linear trends.
    pub trend: f64,
    /// The covariance to expect of the samples, in time order.
    pub covariance: Array2<f64>,
}

impl Evidence {
    /// Fits every hypothesis. `spaces` must be [`Subspaces::of_rhythm`] for this setup. `None` if the
    /// covariance is degenerate.
    pub fn new(setup: &Setup, spaces: &Subspaces, sample: &SampleCovariance) -> Option<Self> {
        let design = setup.design();
        let possible = TREND
            + SHARED * usize::from(design.has_replicates())
            + CORRELATION * usize::from(design.distinct_times().len() >= FEWEST_TIMES);
        let whole = Target::new(setup, spaces, sample.pooled.clone())?;
        let shaped = Target::new(
            setup,
            spaces,
            whole.without_harmonics(sample.harmonic_allowance(spaces)),
        )?;
        let fit = |kinds: usize| {
            // Noise between times is given all of the harmonics, which errs on the side of caution.
            let target = if kinds & (CORRELATION | SHARED) == 0 {
                &shaped
            } else {
                &whole
            };
            (kinds & !possible == 0)
                .then(|| target.fit(kinds))
                .flatten()
        };
        let fits: Vec<_> = (0..HYPOTHESES).into_par_iter().map(fit).collect();
        let (_, independent) = fits[0].as_ref()?;
        let fitted = |(covariance, values): &(Array2<f64>, Array1<f64>)| Fitted {
            ln_likelihood: ln_likelihood_ratio(values, independent),
            covariance: covariance * harmonic_mean(values.view()),
        };
        let fits = fits.iter().map(|fit| fit.as_ref().map(fitted)).collect();
        Some(Self { possible, fits })
    }

    fn ln_likelihood(&self, kinds: usize) -> f64 {
        let fit = self.fits[kinds & self.possible].as_ref();
        fit.map_or(-1e6, |fit| fit.ln_likelihood)
    }

    /// The posterior, given this group's evidence and that of the table's `others`, whose kinds of
    /// noise it probably has too.
    pub fn belief(&self, others: &[&Self]) -> Belief {
        let ln_prior = |kinds: usize| -crate::knob("OCC", OCCAM) * f64::from(kinds.count_ones());
        let elsewhere = normalised(|kinds| {
            ln_prior(kinds)
                + others
                    .iter()
                    .map(|other| other.ln_likelihood(kinds))
                    .sum::<f64>()
        });
        let alone = normalised(ln_prior);
        let posterior = normalised(|kinds| {
            let prior = (1.0 - GROUP_DIFFERS) * elsewhere[kinds] + GROUP_DIFFERS * alone[kinds];
            prior.ln() + self.ln_likelihood(kinds)
        });
        if crate::knob("V", 0.0) > 0.0 {
            eprintln!(
                "LR {:.1?} {:.2}",
                (0..8).map(|k| self.ln_likelihood(k)).collect::<Vec<_>>(),
                posterior
            );
        }
        let of = |kind: usize| {
            let with = (0..HYPOTHESES).filter(|kinds| kinds & self.possible & kind != 0);
            with.map(|kinds| posterior[kinds]).sum::<f64>().min(1.0)
        };
        let parts = (0..HYPOTHESES).filter_map(|kinds| {
            Some(&self.fits[kinds & self.possible].as_ref()?.covariance * posterior[kinds])
        });
        Belief {
            correlation: of(CORRELATION),
            shared: of(SHARED),
            trend: of(TREND),
            covariance: parts.reduce(|sum, part| sum + part).unwrap_or_default(),
        }
    }
}

fn normalised(ln_weight: impl Fn(usize) -> f64) -> Array1<f64> {
    let logs = Array1::from_shape_fn(HYPOTHESES, ln_weight);
    let weights = (&logs - logs.fold(f64::NEG_INFINITY, |a, &b| a.max(b))).exp();
    &weights / weights.sum()
}

/// How much better one model fits than another, from the eigenvalues that each leaves. A few strong
/// factors can drown a close fit in all other directions, so those are also judged alone.
fn ln_likelihood_ratio(values: &Array1<f64>, other: &Array1<f64>) -> f64 {
    let without_largest = |largest: usize| {
        let left = (values.len() - largest) as f64;
        let ratio = misfit(other.slice(s![largest..])) / misfit(values.slice(s![largest..]));
        (left * (left + 1.0) / 2.0 - 1.0) / 2.0 * ratio.ln()
    };
    without_largest(0).max(without_largest(values.len() / 3))
}

/// A covariance that models are fitted to.
struct Target<'a> {
    design: &'a Design,
    spaces: &'a Subspaces,
    nuisance: Nuisance,
    covariance: Array2<f64>,
    /// Its inverse, over the samples.
    precision: Array2<f64>,
}

impl<'a> Target<'a> {
    fn new(setup: &'a Setup, spaces: &'a Subspaces, covariance: Array2<f64>) -> Option<Self> {
        let (values, vectors) = symmetric_eigen(covariance.view())?;
        Some(Self {
            design: setup.design(),
            spaces,
            nuisance: nuisance_and_rhythm(setup, Noise::INDEPENDENT),
            covariance,
            precision: spaces.embed(&(&vectors / &floored(&values)).dot(&vectors.t())),
        })
    }

    /// The covariance less the harmonics' excess over the other directions, up to an `allowance`.
    fn without_harmonics(&self, allowance: f64) -> Array2<f64> {
        let (harmonics, precision) = (
            &self.spaces.harmonics,
            self.spaces.restrict(&self.precision),
        );
        let (projector, identity) = (
            harmonics.dot(&harmonics.t()),
            Array2::<f64>::eye(precision.nrows()),
        );
        let mean = |part: &Array2<f64>| (&precision * part).sum() / part.diag().sum();
        let excess = (mean(&(&identity - &projector)) / mean(&projector) - 1.0)
            .max(0.0)
            .min(allowance);
        let shrink = identity + projector * ((1.0 + excess).sqrt().recip() - 1.0);
        shrink.dot(&self.covariance).dot(&shrink)
    }

    /// The best covariance with these kinds of order, and the eigenvalues that it leaves.
    fn fit(&self, kinds: usize) -> Option<(Array2<f64>, Array1<f64>)> {
        let hypothesis = Hypothesis {
            target: self,
            kinds,
        };
        let parameters = kinds.count_ones() as usize + usize::from(kinds & CORRELATION != 0);
        let corner = |moved: usize| {
            (0..parameters)
                .map(|at| 0.5 + 0.4 * f64::from(at == moved))
                .collect::<Vec<f64>>()
        };
        let mut best = Vec::new();
        if parameters > 0 {
            let solver =
                NelderMead::new((0..=parameters).map(corner).collect()).with_sd_tolerance(1e-5);
            let run =
                Executor::new(hypothesis, solver.ok()?).configure(|state| state.max_iters(150));
            best = run.run().ok()?.state.best_param?;
        }
        let noise = hypothesis.noise(&best).ok()?;
        if crate::knob("V", 0.0) > 1.0 {
            eprintln!("{kinds} {noise:.2?}");
        }
        let covariance = self.nuisance.with_noise(self.design, noise).covariance();
        let whitening = whitening(self.spaces.restrict(&covariance).view())?;
        let values =
            symmetric_eigenvalues(whitening.dot(&self.covariance).dot(&whitening.t()).view())?;
        Some((covariance, floored(&values)))
    }

    /// The [`misfit`] of `noise`, but for a constant, without the cost of eigenvalues.
    fn misfit(&self, noise: Noise) -> f64 {
        let nuisance = self.nuisance.with_noise(self.design, noise);
        let ln_determinant = dispatch!(level(), simd => {
            let mut projector = Projector::new(simd);
            projector.prepare(simd, &nuisance, &vec![splat(simd, 1.0); self.design.samples()]);
            let along_line = projector.line_squares[0] * nuisance.slope_variance();
            projector.ln_determinants(simd)[0] + along_line.ln_1p()
        });
        let trace = (nuisance.covariance() * &self.precision).sum();
        self.spaces.residual_df() as f64 * trace.ln() - ln_determinant
    }
}

#[derive(Clone, Copy)]
struct Hypothesis<'a> {
    target: &'a Target<'a>,
    kinds: usize,
}

impl Hypothesis<'_> {
    /// The noise at a point of the search, whose coordinates are free of bounds.
    fn noise(&self, point: &[f64]) -> Result<Noise, Error> {
        let mut point = point.iter().copied();
        let mut next = |kind: usize| {
            (self.kinds & kind != 0)
                .then(|| point.next())
                .flatten()
                .unwrap_or(0.0)
        };
        let share = |angle: f64| 0.99 * angle.sin().powi(2);
        Noise::ar1(share(next(CORRELATION)))?
            .with_white(share(next(CORRELATION)))?
            .with_shared(share(next(SHARED)))?
            .with_trend(next(TREND).sinh().powi(2).min(1e6))
    }
}

impl CostFunction for Hypothesis<'_> {
    type Param = Vec<f64>;
    type Output = f64;

    fn cost(&self, point: &Vec<f64>) -> Result<f64, argmin::core::Error> {
        // The solver takes neither errors nor NaN.
        Ok(self
            .noise(point)
            .map_or(f64::MAX, |noise| self.target.misfit(noise).min(f64::MAX)))
    }
}
