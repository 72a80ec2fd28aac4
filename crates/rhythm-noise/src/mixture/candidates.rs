//! The grid of noise models: AR(1) coefficient × a second share × trend.

use rhythm_core::{
    Design, Error, Noise, Setup,
    ndarray::{Array1, array},
};

use super::parameter::{ByParameter, Parameter};
use crate::{Belief, shared::FEWEST_TIMES};

/// The prior is worth this many rows, which is all that a table of one row or ten has to lean on.
const PRIOR_ROWS: f64 = 2.0;

/// A kind of noise that the table as a whole does not support gets this many imaginary rows without
/// it for each real row. Only rows that show it beyond doubt then keep it.
const DISBELIEF: f64 = 3.0;

/// The variances of trends. In coarser steps, slow autocorrelation would be called on to fill in.
const TRENDS: [f64; 13] = [
    0.0, 0.08, 0.25, 0.6, 1.4, 3.2, 7.5, 18.0, 50.0, 200.0, 2e3, 3e4, 1e6,
];

/// Under this many samples, a row's stratum says little about it, and those that it misjudges as mild
/// are the ones that score highly. Draws then lean towards severe models, by the power that brought
/// simulated mixtures of coefficients to 5%.
const SHORT_SERIES: usize = 20;
const LEANING: f64 = 0.12;

/// What goes with the AR(1) process.
#[derive(Clone, Copy)]
pub(super) enum Share {
    /// Nothing. Any replicates are processes of their own, like animals followed over time.
    None,
    /// Measurement error, where there are no replicates.
    White(f64),
    /// A second such process, which the replicates have in common.
    Common(f64),
    /// The process is common to the replicates, and they differ by independent errors.
    Latent(f64),
    /// One process runs through all samples, as a drift in the order of measuring does.
    Serial,
    /// As fitted to the whole table, which then needs no mixture of its neighbours on the grid.
    Fitted {
        white: f64,
        shared: f64,
        has_tracks: bool,
    },
}

/// How much a model inflates slow variation, as logarithms.
pub(super) struct Severity {
    pub(super) correlation: f64,
    pub(super) trend: f64,
}

pub(super) struct Candidates {
    pub(super) coefficients: Vec<f64>,
    pub(super) shares: Vec<Share>,
    pub(super) trend_variances: Vec<f64>,
    /// The levels of the model that was fitted to the whole table.
    pub(super) fitted: ByParameter<usize>,
    /// The power of its severity by which a model is drawn more often than it occurs.
    pub(super) leaning: f64,
    /// The mean number of samples at a time.
    replicates: f64,
    /// Imaginary rows at each parameter's first level, which is 0, for each real row.
    penalties: ByParameter<f64>,
    /// The share of the correlation that rows' likelihoods give to replicates as series.
    tracks_share: f64,
    /// Imaginary rows at the `fitted` levels.
    rows_at_fit: f64,
    /// The most that replicates can share as noise. The rest is the rhythm's own shape.
    most_shared: f64,
}

/// Adds a level to a parameter, unless its `size` is as good as the first level's 0.
fn level_of<T>(levels: &mut Vec<T>, level: T, size: f64) -> usize {
    if size < 0.03 {
        return 0;
    }
    levels.push(level);
    levels.len() - 1
}

impl Candidates {
    pub(super) fn new(design: &Design, belief: Option<&Belief>) -> Self {
        let times = design.distinct_times().len();
        let learns_correlation = times >= FEWEST_TIMES;
        let replicates = design.samples() as f64 / times as f64;
        // Even steps in asin(a) are equally easy to tell apart.
        let mut step = (0.75 / (times as f64).sqrt()).clamp(0.05, 0.16);
        // Noise that only a few rows can have needs no fine grid.
        let is_rare = |probability: fn(&Belief) -> f64| {
            belief.is_some_and(|belief| probability(belief) < 0.05)
        };
        if is_rare(|belief| belief.correlation) {
            step = 0.35;
        }
        let angles = (0..)
            .map(|index| f64::from(index) * step)
            .take_while(|&angle| angle < std::f64::consts::FRAC_PI_2);
        let coefficients = angles
            .map(f64::sin)
            .take_while(|&a| a == 0.0 || learns_correlation && 1.0 - a > 0.25 / times as f64);
        let mut shares = vec![Share::None];
        if design.has_replicates() && is_rare(|belief| belief.shared) {
            shares.extend([0.5, 0.9].map(Share::Common));
        } else if design.has_replicates() {
            shares.extend([0.15, 0.3, 0.5, 0.7, 0.85, 0.96].map(Share::Common));
        }
        if design.has_replicates()
            && learns_correlation
            && !is_rare(|belief| belief.shared.min(belief.correlation))
        {
            shares.extend([0.1, 0.2, 0.35, 0.5, 0.7].map(Share::Latent));
            let even = design
                .grid()
                .is_some_and(|grid| grid.step() > 0.999 * design.step());
            shares.extend((even && design.samples() >= 2 * times).then_some(Share::Serial));
        }
        let penalty = |probability: fn(&Belief) -> f64| {
            belief.map_or(0.0, |belief| {
                DISBELIEF * (1.0 - probability(belief)).powi(4)
            })
        };
        let (mut coefficients, mut trend_variances) =
            (coefficients.collect::<Vec<_>>(), TRENDS.to_vec());
        let noise = belief.map_or(Noise::INDEPENDENT, |belief| belief.likeliest);
        let share = Share::Fitted {
            white: noise.white(),
            shared: noise.shared(),
            has_tracks: belief.is_some_and(|belief| belief.tracks_share > 0.5),
        };
        // Rows cannot be followed along their tracks past covariates and subjects, which differ within
        // a time and would have to be whitened too.
        let (followed, unfollowed) = match design.has_effects() {
            true => (None, belief),
            false => (belief, None),
        };
        Self {
            fitted: ByParameter {
                coefficient: level_of(&mut coefficients, noise.coefficient(), noise.coefficient()),
                share: level_of(&mut shares, share, noise.white().max(noise.shared())),
                trend: level_of(&mut trend_variances, noise.trend(), noise.trend()),
            },
            coefficients,
            shares,
            trend_variances,
            leaning: if design.samples() < SHORT_SERIES {
                LEANING
            } else {
                0.0
            },
            replicates,
            // A share trades off against a larger coefficient, and over one cycle a trend against a
            // wander. Only the coefficient mimics a rhythm, so the others have to earn their place.
            penalties: ByParameter {
                coefficient: penalty(|belief| belief.correlation),
                share: 0.001
                    + if design.has_replicates() {
                        penalty(|belief| belief.shared)
                    } else {
                        0.0
                    },
                trend: 0.003 + penalty(|belief| belief.trend),
            },
            tracks_share: followed.map_or(0.0, |belief| belief.tracks_share),
            // Without the tracks, a row's coefficient trades off against what replicates share. The
            // table's fit has them, and stands in: as the rows that it is worth, times the two sizes.
            rows_at_fit: unfollowed.map_or(0.0, |belief| {
                belief.draws * belief.tracks_correlation * belief.shared * belief.shared_size
            }),
            // With few times, only a whole table can tell noise from shape. As far as it does, a row
            // may share up to twice the table's odds.
            most_shared: if learns_correlation {
                1.0
            } else {
                belief.map_or(0.0, |belief| {
                    belief.shared * 2.0 * belief.shared_size / (1.0 + belief.shared_size)
                })
            },
        }
    }

    /// Adds measurement error on top of the AR(1) process, where the design can show it. One cycle
    /// shows nothing slower than the rhythm, so there that cautious reading is admitted more readily.
    pub(super) fn with_white_share(mut self, setup: &Setup) -> Self {
        let design = setup.design();
        let one_cycle = design.span() < 1.25 * setup.likeliest_period();
        let close_samples = design.samples() >= SHORT_SERIES || design.grid().is_none();
        if self.coefficients.len() > 1
            && self.penalties.coefficient < 1.0
            && !design.has_replicates()
            && (close_samples || one_cycle)
        {
            self.shares
                .extend([0.05, 0.2, 0.45, 0.7, 0.9].map(Share::White));
            self.penalties.share = if one_cycle { 0.0 } else { 0.03 };
        }
        self
    }

    /// How much of a model's correlation the replicates' departures from their mean have too.
    pub(super) fn in_tracks(&self, share: Share) -> f64 {
        match share {
            Share::None | Share::Common(_) => self.tracks_share,
            Share::Fitted { white, .. } => self.tracks_share * (1.0 - white),
            Share::White(_) | Share::Latent(_) | Share::Serial => 0.0,
        }
    }

    pub(super) fn len(&self) -> usize {
        self.coefficients.len() * self.shares.len() * self.trend_variances.len()
    }

    /// The level of each parameter in a model.
    pub(super) fn levels(&self, model: usize) -> ByParameter<usize> {
        let (shares, trends) = (self.shares.len(), self.trend_variances.len());
        ByParameter {
            coefficient: model / trends / shares,
            share: model / trends % shares,
            trend: model % trends,
        }
    }

    /// The frequencies to expect of a parameter's levels in any table. Their mean coefficient is
    /// about 0.2.
    pub(super) fn expected(&self, parameter: Parameter) -> Array1<f64> {
        let mostly_zero = |levels: usize, zero: f64| {
            let other = (1.0 - zero) / (levels - 1) as f64;
            Array1::from_shape_fn(levels, |level| if level == 0 { zero } else { other })
        };
        let weights = match parameter {
            Parameter::Coefficient => self
                .coefficients
                .iter()
                .map(|a| (1.0 - a).powi(2) + 0.01)
                .collect(),
            Parameter::Share => mostly_zero(self.shares.len(), 0.7),
            Parameter::Trend => mostly_zero(self.trend_variances.len(), 0.9),
        };
        &weights / weights.sum()
    }

    /// The Dirichlet prior for this table of so many `rows`, as a number of rows at each level.
    pub(super) fn prior(&self, parameter: Parameter, rows: usize) -> Array1<f64> {
        let mut prior = self.expected(parameter) * PRIOR_ROWS;
        prior[0] += self.penalties[parameter] * rows as f64;
        prior[self.fitted[parameter]] += self.rows_at_fit;
        prior
    }

    /// The noise that explains a row with these parameters.
    pub(super) fn noise(
        &self,
        coefficient: f64,
        share: Share,
        trend_variance: f64,
    ) -> Result<Noise, Error> {
        // A share is given as rows show it, in the quick variation. Otherwise a row that fits one
        // coefficient and share would fit a slanting ridge of them, along which the fit stalls.
        let squared = coefficient * coefficient;
        let odds =
            |share: f64| share / (1.0 - share) * (1.0 + coefficient + squared) / (1.0 - squared);
        let plain = Noise::ar1(coefficient)?;
        let common = |share: f64| plain.with_shared(odds(share) / (1.0 + odds(share)));
        let noise = match share {
            Share::None => plain,
            Share::White(white) => plain.with_white(white)?,
            Share::Common(share) => common(share)?,
            Share::Latent(share) => common(share)?.behind_replicates(self.replicates)?,
            Share::Fitted { white, shared, .. } => plain.with_white(white)?.with_shared(shared)?,
            Share::Serial => Noise::through_replicates(coefficient, self.replicates)?,
        };
        noise.with_trend(trend_variance)
    }

    /// The noise that is drawn for a model. What replicates share is fitted even where it may be
    /// the rhythm's shape, so that it does not pass for a trend, but only its noise is drawn.
    pub(super) fn drawn(&self, model: usize) -> Result<Noise, Error> {
        let ByParameter {
            coefficient,
            share,
            trend,
        } = self.levels(model);
        let noise = self.noise(
            self.coefficients[coefficient],
            self.shares[share],
            self.trend_variances[trend],
        )?;
        let shared = noise.shared().min(self.most_shared);
        let trend = noise.trend() * (1.0 - shared) / (1.0 - noise.shared());
        noise
            .with_shared(shared)?
            .with_trend(trend.min(Noise::MAX_TREND))
    }

    pub(super) fn severity(&self, model: usize) -> Result<Severity, Error> {
        let noise = self.drawn(model)?;
        let (a, white, shared) = (noise.coefficient(), noise.white(), noise.shared());
        let over_time = (1.0 - white) * (1.0 + a) / (1.0 - a) + white;
        Ok(Severity {
            correlation: (over_time * (1.0 + self.replicates * shared / (1.0 - shared))).ln(),
            trend: noise.trend().ln_1p(),
        })
    }

    /// The noise whose parameters are the means of the models with these `weights`; for trends, on
    /// a logarithmic scale. They are rounded down, so that a trace of order costs no time.
    pub(super) fn mean(&self, weights: &Array1<f64>) -> Result<Noise, Error> {
        let (mut means, total) = (Array1::zeros(4), weights.sum());
        for (model, weight) in weights
            .iter()
            .enumerate()
            .filter(|(_, weight)| **weight > 1e-9 * total)
        {
            let noise = self.drawn(model)?;
            let parameters = array![
                noise.coefficient(),
                noise.white(),
                noise.shared(),
                noise.trend().ln_1p()
            ];
            means.scaled_add(weight / total, &parameters);
        }
        let rounded = |value: f64| (value.max(0.0) * 100.0).floor() / 100.0;
        Noise::ar1(rounded(means[0]))?
            .with_white(rounded(means[1]))?
            .with_shared(rounded(means[2]))?
            .with_trend(rounded(means[3].exp_m1()))
    }
}
