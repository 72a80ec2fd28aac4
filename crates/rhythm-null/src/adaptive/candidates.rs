//! The grid of noise models: AR(1) coefficient × a second share × trend.

use rhythm_core::{Design, Error, Noise, Setup};

/// With fewer distinct times, a sharp rhythm cannot be told from correlated noise.
const FEWEST_TIMES: usize = 8;

/// The prior is worth this many rows.
const PRIOR_ROWS: f64 = 2.0;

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
}

pub(super) struct Candidates {
    pub(super) coefficients: Vec<f64>,
    pub(super) shares: Vec<Share>,
    pub(super) trends: Vec<f64>,
    pub(super) learns_correlation: bool,
    /// The mean number of samples at a time.
    replicates: f64,
    /// The prior's rows without a share, for each row of the table.
    doubt_of_shares: f64,
    /// Draws lean this far towards severe models. A row's stratum says little about a short series,
    /// and those that it misjudges as mild are the ones that score highly.
    pub(super) caution: f64,
}

impl Candidates {
    pub(super) fn new(design: &Design) -> Self {
        let times = design.distinct_times().len();
        let learns_correlation = times >= FEWEST_TIMES;
        // Even steps in asin(a) are equally easy to tell apart.
        let step = (0.75 / (times as f64).sqrt()).clamp(0.05, 0.16);
        let angles = (0..)
            .map(|index| f64::from(index) * step)
            .take_while(|&angle| angle < std::f64::consts::FRAC_PI_2);
        let coefficients = angles
            .map(f64::sin)
            .take_while(|&a| a == 0.0 || learns_correlation && 1.0 - a > 0.25 / times as f64);
        let mut shares = vec![Share::None];
        if design.has_replicates() {
            shares.extend([0.15, 0.3, 0.5, 0.7, 0.85, 0.96].map(Share::Common));
        }
        if design.has_replicates() && learns_correlation {
            shares.extend([0.1, 0.2, 0.35, 0.5, 0.7].map(Share::Latent));
            shares.extend(Noise::can_run_through(design).then_some(Share::Serial));
        }
        Self {
            coefficients: coefficients.collect(),
            shares,
            // In coarser steps, slow autocorrelation would be called on to fill the gaps.
            trends: vec![
                0.0, 0.08, 0.25, 0.6, 1.4, 3.2, 7.5, 18.0, 50.0, 200.0, 2000.0,
            ],
            learns_correlation,
            doubt_of_shares: 0.001,
            caution: if times < 20 { 0.12 } else { 0.0 },
            replicates: design.samples() as f64 / times as f64,
        }
    }

    /// Adds measurement error on top of the AR(1) process, where the design can show it. One cycle
    /// shows nothing slower than the rhythm, so there that cautious reading is admitted more readily.
    pub(super) fn with_white_share(mut self, setup: &Setup) -> Self {
        let design = setup.design();
        let one_cycle = design.span() < 1.25 * setup.periods().middle();
        let close_samples = design.samples() >= 20 || design.grid().is_none();
        if self.learns_correlation && !design.has_replicates() && (close_samples || one_cycle) {
            self.shares
                .extend([0.05, 0.2, 0.45, 0.7, 0.9].map(Share::White));
            self.doubt_of_shares = if one_cycle { 0.002 } else { 0.03 };
        }
        self
    }

    /// Leaves slow changes to be explained by autocorrelation, which also puts variance into the
    /// period range, as a bent trend does and a line does not.
    pub(super) fn without_weak_trends(mut self) -> Self {
        self.trends.retain(|&trend| trend == 0.0 || trend > 5.0);
        self
    }

    /// The number of levels of each parameter.
    pub(super) fn shape(&self) -> [usize; 3] {
        [
            self.coefficients.len(),
            self.shares.len(),
            self.trends.len(),
        ]
    }

    pub(super) fn len(&self) -> usize {
        self.correlations() * self.trends.len()
    }

    /// The number of models, trends apart.
    pub(super) fn correlations(&self) -> usize {
        self.coefficients.len() * self.shares.len()
    }

    /// The level of each parameter in a model.
    pub(super) fn levels(&self, model: usize) -> [usize; 3] {
        let [_, shares, trends] = self.shape();
        [
            model / trends / shares,
            model / trends % shares,
            model % trends,
        ]
    }

    /// The prior, as a number of rows at each level of each parameter.
    pub(super) fn prior(&self, rows: usize) -> [Vec<f64>; 3] {
        let mostly_zero = |levels: usize, zero: f64| {
            let other = (1.0 - zero) / (levels - 1) as f64;
            (0..levels)
                .map(|level| if level == 0 { zero } else { other })
                .collect()
        };
        let coefficients = self
            .coefficients
            .iter()
            .map(|a| (1.0 - a).powi(2) + 0.01)
            .collect();
        let mut prior = [
            coefficients,
            mostly_zero(self.shares.len(), 0.7),
            mostly_zero(self.trends.len(), 0.9),
        ]
        .map(|weights: Vec<f64>| -> Vec<f64> {
            let total: f64 = weights.iter().sum();
            weights
                .iter()
                .map(|weight| PRIOR_ROWS * weight / total)
                .collect()
        });
        // A share trades off against a larger coefficient, so it has to earn its place.
        prior[1][0] += self.doubt_of_shares * rows as f64;
        prior
    }

    /// The noise that explains a row with these parameters.
    pub(super) fn noise(&self, coefficient: f64, share: Share, trend: f64) -> Result<Noise, Error> {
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
            Share::Latent(share) => common(share)?.behind_replicates(self.replicates),
            Share::Serial => Noise::through_replicates(coefficient, self.replicates)?,
        };
        noise.with_trend(trend)
    }

    /// The noise that is drawn for a model. With few times, what replicates share may be the
    /// rhythm's own shape: it is fitted so that it does not pass for a trend, but it is not drawn.
    pub(super) fn drawn(&self, model: usize) -> Result<Noise, Error> {
        let [coefficient, share, trend] = self.levels(model);
        let noise = self.noise(
            self.coefficients[coefficient],
            self.shares[share],
            self.trends[trend],
        )?;
        if self.learns_correlation {
            return Ok(noise);
        }
        Noise::INDEPENDENT.with_trend(noise.trend() / (1.0 - noise.shared()))
    }

    /// How much a drawn model's correlation, and its trend, inflate slow variation, as logarithms.
    pub(super) fn severity(&self, model: usize) -> Result<[f64; 2], Error> {
        let noise = self.drawn(model)?;
        let (a, white, shared) = (noise.coefficient(), noise.white(), noise.shared());
        let over_time = (1.0 - white) * (1.0 + a) / (1.0 - a) + white;
        Ok([
            (over_time * (1.0 + self.replicates * shared / (1.0 - shared))).ln(),
            noise.trend().ln_1p(),
        ])
    }
}
