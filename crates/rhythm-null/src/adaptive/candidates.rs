//! The grid of noise models: AR(1) coefficient × a second share × trend.

use rhythm_core::{Design, Error, Noise};

/// With fewer distinct times, a sharp rhythm cannot be told from correlated noise.
const FEWEST_TIMES: usize = 8;

/// The prior is worth this many rows.
const PRIOR_ROWS: f64 = 2.0;

pub(super) struct Candidates {
    pub(super) coefficients: Vec<f64>,
    /// The share that replicates have in common or, without replicates, the white share.
    pub(super) shares: Vec<f64>,
    pub(super) trends: Vec<f64>,
    pub(super) learns_correlation: bool,
    /// The mean number of samples at a time.
    replicates: f64,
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
        Self {
            coefficients: coefficients.collect(),
            shares: if design.has_replicates() {
                vec![0.0, 0.15, 0.3, 0.5, 0.7, 0.85, 0.96]
            } else {
                vec![0.0]
            },
            trends: vec![0.0, 0.1, 0.4, 1.6, 8.0, 100.0],
            learns_correlation,
            replicates: design.samples() as f64 / times as f64,
        }
    }

    /// Adds measurement error on top of the AR(1) process, where the design can show it.
    pub(super) fn with_white_share(mut self, design: &Design) -> Self {
        let close_samples = design.samples() >= 20 || design.grid().is_none();
        if self.learns_correlation && !design.has_replicates() && close_samples {
            self.shares = vec![0.0, 0.05, 0.2, 0.45, 0.7, 0.9];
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
        let mostly_zero = |levels: &[f64], zero: f64| {
            let other = (1.0 - zero) / (levels.len() - 1) as f64;
            levels
                .iter()
                .map(|&level| if level == 0.0 { zero } else { other })
                .collect()
        };
        let coefficients = self
            .coefficients
            .iter()
            .map(|a| (1.0 - a).powi(2) + 0.01)
            .collect();
        let mut prior = [
            coefficients,
            mostly_zero(&self.shares, 0.7),
            mostly_zero(&self.trends, 0.9),
        ]
        .map(|weights: Vec<f64>| -> Vec<f64> {
            let total: f64 = weights.iter().sum();
            weights
                .iter()
                .map(|weight| PRIOR_ROWS * weight / total)
                .collect()
        });
        // A share trades off against a larger coefficient, so it has to earn its place.
        prior[1][0] += if self.replicates > 1.0 { 0.005 } else { 0.03 } * rows as f64;
        prior
    }

    /// The noise that explains a row with these parameters.
    pub(super) fn noise(&self, coefficient: f64, share: f64, trend: f64) -> Result<Noise, Error> {
        let noise = Noise::ar1(coefficient)?.with_trend(trend)?;
        if self.replicates > 1.0 {
            noise.with_shared(share)
        } else {
            noise.with_white(share)
        }
    }

    /// The noise that is drawn for it. With few times, what replicates share may be the rhythm's
    /// own shape: it is fitted so that it does not pass for a trend, but it is not drawn.
    pub(super) fn noise_to_draw(
        &self,
        coefficient: f64,
        share: f64,
        trend: f64,
    ) -> Result<Noise, Error> {
        if self.learns_correlation {
            self.noise(coefficient, share, trend)
        } else {
            self.noise(coefficient, 0.0, trend / (1.0 - share))
        }
    }

    pub(super) fn drawn(&self, model: usize) -> Result<Noise, Error> {
        let [coefficient, share, trend] = self.levels(model);
        self.noise_to_draw(
            self.coefficients[coefficient],
            self.shares[share],
            self.trends[trend],
        )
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
