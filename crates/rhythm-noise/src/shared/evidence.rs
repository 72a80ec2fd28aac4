//! How far a table's covariance supports each kind of orderly noise.
//!
//! The covariance is taken to be an inverse Wishart draw about the orderly one. With its unknown
//! degrees of freedom profiled out, a model's likelihood is its misfit to the power of −q/2, where q
//! is the number of entries that are free to differ. A simulated table fits its model so closely
//! that the faintest order shows. In a real one, order has to stand out from the factors.

use rayon::prelude::*;
use rhythm_core::{
    Noise, Setup,
    ndarray::{Array1, Array2},
};

use super::{
    SampleCovariance, Subspaces,
    orderly::{FEWEST_TIMES, Fitted, Kinds, Target},
};

/// What each kind must gain in log likelihood to be as probable as not. Fitting its size by chance
/// gains this much in about one table in five hundred.
const OCCAM: f64 = 5.0;

/// The prior probability that one group of a table has other kinds of noise than the rest.
const GROUP_DIFFERS: f64 = 0.05;

/// A hypothesis that is less probable than this is left out of the covariance.
const NEGLIGIBLE: f64 = 0.005;

/// Replicates that share less than this part of their variance are as good as independent.
const TRACE: f64 = 0.03;

/// The likelihood of each combination of autocorrelation, noise shared by replicates and trends.
pub struct Evidence {
    setup: Setup,
    spaces: Subspaces,
    sample: SampleCovariance,
    /// The kinds that the design can show.
    possible: Kinds,
    /// Each hypothesis that is possible, with its log likelihood.
    fits: Vec<(Fitted, f64)>,
}

/// The probability of each kind of orderly noise.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Belief {
    /// That neighbouring times are correlated.
    pub correlation: f64,
    /// That the replicates of a time share noise.
    pub shared: f64,
    /// The part of their variance that they share, if they do.
    pub shared_size: f64,
    /// That rows have linear trends.
    pub trend: f64,
    /// The noise of the most probable hypothesis.
    pub likeliest: Noise,
    /// How far its replicates are series of their own, from 0 to 1.
    pub tracks_share: f64,
    /// The correlation to expect between neighbouring times in such a series, apart from what all
    /// replicates share. It is a mean over the hypotheses.
    pub tracks_correlation: f64,
    /// How many independent rows would scatter as widely about the best fit as the table does.
    pub draws: f64,
    /// The covariance to expect of the samples, in time order, for each band of rows from the
    /// lowest level to the highest.
    pub covariances: Vec<Array2<f64>>,
}

impl Evidence {
    /// Fits every hypothesis. `spaces` must be [`Subspaces::of_rhythm`] for this setup. `None` if the
    /// covariance is degenerate.
    pub fn new(setup: &Setup, spaces: Subspaces, sample: SampleCovariance) -> Option<Self> {
        let (design, mut possible) = (setup.design(), Kinds::TREND);
        possible.set(Kinds::SHARED, design.has_replicates());
        possible.set(
            Kinds::CORRELATION,
            design.distinct_times().len() >= FEWEST_TIMES || design.has_replicates(),
        );
        let target = Target::new(
            setup,
            &spaces,
            &sample.pooled,
            sample.harmonic_allowance(&spaces),
        )?;
        let distinct: Vec<Kinds> = hypotheses()
            .filter(|&kinds| possible.contains(kinds))
            .collect();
        let fits: Vec<Fitted> = distinct
            .into_par_iter()
            .filter_map(|kinds| target.fit(kinds))
            .collect();
        let independent = fits.first().filter(|first| first.kinds.is_empty())?.clone();
        let with_likelihood = |fit: Fitted| {
            let ln_likelihood = fit.ln_likelihood_over(&independent);
            (fit, ln_likelihood)
        };
        let fits = fits.into_iter().map(with_likelihood).collect();
        Some(Self {
            setup: setup.clone(),
            spaces,
            sample,
            possible,
            fits,
        })
    }

    fn fit(&self, kinds: Kinds) -> Option<&(Fitted, f64)> {
        self.fits
            .iter()
            .find(|fit| fit.0.kinds == kinds & self.possible)
    }

    fn ln_likelihood(&self, kinds: Kinds) -> f64 {
        self.fit(kinds).map_or(-1e6, |fit| fit.1)
    }

    /// The posterior, given this group's evidence and that of the table's `others`, whose kinds of
    /// noise it probably has too. Groups are handled alike and so have like hidden factors, whose
    /// chance order would count once for each. The table therefore has only the evidence of its
    /// clearest group, and a copy of a group adds none.
    pub fn belief(&self, others: &[&Self]) -> Belief {
        let ln_prior = |kinds: Kinds| -OCCAM * f64::from(kinds.bits().count_ones());
        let elsewhere = normalised(|kinds| {
            let own = self.ln_likelihood(kinds);
            let clearest = others
                .iter()
                .map(|other| other.ln_likelihood(kinds))
                .fold(own, f64::max);
            ln_prior(kinds) + clearest - own
        });
        let prior = elsewhere * (1.0 - GROUP_DIFFERS) + normalised(ln_prior) * GROUP_DIFFERS;
        let posterior =
            normalised(|kinds| prior[usize::from(kinds.bits())].ln() + self.ln_likelihood(kinds));
        let probability = |holds: &(dyn Fn(Kinds) -> bool + Sync)| {
            let each = hypotheses()
                .zip(&posterior)
                .filter(|own| holds(own.0 & self.possible));
            each.map(|own| own.1).sum::<f64>().min(1.0)
        };

        // The kinds of noise are the whole table's, but their sizes differ with the rows' level.
        let of_band = |band: &super::covariance::Band| {
            let allowance = band.harmonic_allowance(&self.spaces);
            let target = Target::new(&self.setup, &self.spaces, &band.covariance, allowance);
            let mut sum =
                Array2::zeros((self.setup.design().samples(), self.setup.design().samples()));
            for (pooled, _) in &self.fits {
                let weight = probability(&|kinds| kinds == pooled.kinds) - NEGLIGIBLE;
                if weight > 0.0 {
                    let own = target.as_ref().filter(|_| self.sample.bands.len() > 1);
                    let own = own.and_then(|target| target.refit(pooled));
                    sum.scaled_add(weight, own.as_ref().unwrap_or(&pooled.covariance));
                }
            }
            sum
        };
        let [correlation, shared, trend] = [Kinds::CORRELATION, Kinds::SHARED, Kinds::TREND]
            .map(|kind| probability(&|kinds| kinds.contains(kind)));
        // In a simulated table even a trace is significant, and says nothing of any row.
        let sizes = self
            .fits
            .iter()
            .map(|(fit, _)| fit.noise.shared() * probability(&|kinds| kinds == fit.kinds));
        let shared_size = sizes.sum::<f64>() / shared.max(f64::MIN_POSITIVE);
        let size = (shared_size / TRACE).powi(4);
        let of_fit = |fit: &Fitted| probability(&|kinds| kinds == fit.kinds);
        let fits = self.fits.iter().map(|fit| &fit.0);
        let tracks_correlation = fits
            .clone()
            .map(|fit| of_fit(fit) * fit.tracks_correlation())
            .sum();
        let likeliest = fits
            .max_by(|a, b| of_fit(a).total_cmp(&of_fit(b)))
            .unwrap_or(&self.fits[0].0);
        Belief {
            likeliest: likeliest.noise,
            tracks_share: likeliest.tracks_share,
            tracks_correlation,
            correlation,
            shared: shared * size / (1.0 + size),
            shared_size,
            trend,
            draws: self
                .fits
                .iter()
                .map(|(fit, _)| fit.draws())
                .fold(0.0, f64::max),
            covariances: self.sample.bands.par_iter().map(of_band).collect(),
        }
    }

    /// The map that takes out all that the `belief` leaves unexplained.
    pub fn recolouring(&self, belief: &Belief) -> Option<super::Recolouring> {
        super::Recolouring::new(&self.spaces, &self.sample, &belief.covariances)
    }
}

fn hypotheses() -> impl Iterator<Item = Kinds> {
    (0..=Kinds::all().bits()).map(Kinds::from_bits_truncate)
}

fn normalised(ln_weight: impl Fn(Kinds) -> f64) -> Array1<f64> {
    let logs: Array1<f64> = hypotheses().map(ln_weight).collect();
    let weights = (&logs - logs.fold(f64::NEG_INFINITY, |a, &b| a.max(b))).exp();
    &weights / weights.sum()
}
