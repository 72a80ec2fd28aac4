use std::ops::RangeInclusive;

use rand::{Rng, RngExt};
use rand_distr::{ChiSquared, Gamma, Poisson, StandardNormal};
use rhythm_core::{Design, numerics::special::normal_tail};
use statrs::distribution::ContinuousCDF;

use crate::{Error, Spread};

const SIZES: RangeInclusive<f64> = 0.0..=1e9;

/// What is added to a signal: a distribution of values, and how they are correlated.
///
/// The default is independent Gaussian noise with a standard deviation of 1. Correlation and
/// trends go with any distribution.
///
/// ```
/// use rhythm_sim::NoiseModel;
///
/// let mixture = NoiseModel::gaussian(1.0)?.ar1(0.0..=0.7)?;
/// let sparse = NoiseModel::counts(0.1..=5.0, 0.2)?.shared(0.5)?;
/// # Ok::<(), rhythm_core::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct NoiseModel {
    values: Values,
    coefficient: Spread,
    shared: f64,
    white: f64,
    trend: f64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Values {
    Gaussian { sd: f64 },
    HeavyTailed { sd: f64, df: f64 },
    LogNormal { sd: f64 },
    Counts { mean: Spread, dispersion: f64 },
}

impl Default for NoiseModel {
    fn default() -> Self {
        Self::new(Values::Gaussian { sd: 1.0 })
    }
}

fn size(name: &'static str, value: f64) -> Result<f64, Error> {
    Error::check(name, value, SIZES.contains(&value), "between 0 and 1e9")
}

impl NoiseModel {
    fn new(values: Values) -> Self {
        Self {
            values,
            coefficient: 0.0.into(),
            shared: 0.0,
            white: 0.0,
            trend: 0.0,
        }
    }

    /// Normal noise.
    ///
    /// # Errors
    /// Unless 0 ≤ `sd` ≤ 1e9.
    pub fn gaussian(sd: f64) -> Result<Self, Error> {
        Ok(Self::new(Values::Gaussian {
            sd: size("the noise SD", sd)?,
        }))
    }

    /// Student's t with `df` degrees of freedom, scaled to the standard deviation `sd`.
    ///
    /// # Errors
    /// Unless 0 ≤ `sd` ≤ 1e9 and 2 < `df` ≤ 1e9.
    pub fn heavy_tailed(sd: f64, df: f64) -> Result<Self, Error> {
        let valid = df > 2.0 && df <= 1e9;
        Error::check(
            "the degrees of freedom",
            df,
            valid,
            "above 2 and at most 1e9",
        )?;
        Ok(Self::new(Values::HeavyTailed {
            sd: size("the noise SD", sd)?,
            df,
        }))
    }

    /// exp(signal + normal noise): the signal and `sd` are on the natural log scale.
    ///
    /// # Errors
    /// Unless 0 ≤ `sd` ≤ 1e9.
    pub fn log_normal(sd: f64) -> Result<Self, Error> {
        Ok(Self::new(Values::LogNormal {
            sd: size("the noise SD", sd)?,
        }))
    }

    /// Negative binomial counts with expectation μ = `mean` · 2^signal and variance μ +
    /// `dispersion` · μ². A range of means is drawn from evenly on the log scale. Correlation acts
    /// on the extra-Poisson part.
    ///
    /// # Errors
    /// Unless 1e-9 ≤ `mean` ≤ 1e9 and 0 ≤ `dispersion` ≤ 10.
    pub fn counts(mean: impl Into<Spread>, dispersion: f64) -> Result<Self, Error> {
        let mean = mean
            .into()
            .within(1e-9..=1e9, "the mean count", "between 1e-9 and 1e9")?;
        let valid = (0.0..=10.0).contains(&dispersion);
        Error::check("the dispersion", dispersion, valid, "between 0 and 10")?;
        Ok(Self::new(Values::Counts { mean, dispersion }))
    }

    /// Makes the noise a stationary AR(1) process, with one coefficient or one drawn for each row.
    ///
    /// The correlation across a gap is `coefficient ^ (gap / median step)`. The first replicates
    /// of all times form one process, the second replicates another, and so on.
    ///
    /// # Errors
    /// Unless 0 ≤ `coefficient` ≤ 1.
    pub fn ar1(self, coefficient: impl Into<Spread>) -> Result<Self, Error> {
        let name = "the AR(1) coefficient";
        let coefficient = coefficient
            .into()
            .within(0.0..=1.0, name, "between 0 and 1")?;
        Ok(Self {
            coefficient,
            ..self
        })
    }

    /// Makes a share of the variance common to the replicates of each time.
    ///
    /// # Errors
    /// Unless 0 ≤ `shared` ≤ 1.
    pub fn shared(self, shared: f64) -> Result<Self, Error> {
        let valid = (0.0..=1.0).contains(&shared);
        Error::check(
            "the share common to replicates",
            shared,
            valid,
            "between 0 and 1",
        )?;
        Ok(Self { shared, ..self })
    }

    /// Makes a share of the variance independent for every sample, as measurement error is. The
    /// AR(1) process, and what replicates share, then divide the rest.
    ///
    /// # Errors
    /// Unless 0 ≤ `white` ≤ 1.
    pub fn white(self, white: f64) -> Result<Self, Error> {
        let valid = (0.0..=1.0).contains(&white);
        Error::check("the white share", white, valid, "between 0 and 1")?;
        Ok(Self { white, ..self })
    }

    /// Adds a line to each row's signal. Its change from the first time to the last is normal,
    /// with the standard deviation `trend`.
    ///
    /// # Errors
    /// Unless 0 ≤ `trend` ≤ 1e9.
    pub fn trend(self, trend: f64) -> Result<Self, Error> {
        Ok(Self {
            trend: size("the trend", trend)?,
            ..self
        })
    }

    /// Whether the values are read counts.
    pub fn is_counts(self) -> bool {
        matches!(self.values, Values::Counts { .. })
    }

    /// Turns a row's signal into its values. The coefficient applies over the time `step`.
    pub(crate) fn add(&self, design: &Design, step: f64, row: &mut [f64], rng: &mut impl Rng) {
        if self.trend > 0.0 && design.span() > 0.0 {
            let change = self.trend * rng.sample::<f64, _>(StandardNormal);
            for (value, time) in row.iter_mut().zip(design.times()) {
                *value += change * ((time - design.start()) / design.span() - 0.5);
            }
        }
        let level = match self.values {
            Values::Counts { mean, .. } => mean.draw_on_log_scale(rng),
            _ => 0.0,
        };
        let coefficient = self.coefficient.draw(rng);
        let (mut common, mut own) = (Process::default(), Vec::<Process>::new());
        for (time, places) in design.distinct_times().iter().zip(design.replicates()) {
            let now = (time - design.start()) / step.max(f64::MIN_POSITIVE);
            own.resize(own.len().max(places.len()), Process::default());
            let common = self.shared.sqrt() * common.advance(now, coefficient, rng);
            for (&column, own) in design.order()[places.clone()].iter().zip(&mut own) {
                let mut z =
                    common + (1.0 - self.shared).sqrt() * own.advance(now, coefficient, rng);
                if self.white > 0.0 {
                    let error: f64 = rng.sample(StandardNormal);
                    z = (1.0 - self.white).sqrt() * z + self.white.sqrt() * error;
                }
                row[column] = self.value(row[column], z, level, rng);
            }
        }
    }

    /// One value, from its signal and a standard normal `z` that carries the correlation.
    fn value(&self, signal: f64, z: f64, level: f64, rng: &mut impl Rng) -> f64 {
        match self.values {
            Values::Gaussian { sd } => signal + sd * z,
            Values::LogNormal { sd } => (signal + sd * z).exp(),
            Values::HeavyTailed { sd, df } => {
                let squares = ChiSquared::new(df).map_or(df, |squares| rng.sample(squares));
                signal + sd * z * ((df - 2.0) / squares).sqrt()
            }
            Values::Counts { dispersion, .. } => {
                let rate = level * signal.exp2() * self.gamma(dispersion, z, rng);
                Poisson::new(rate).map_or(rate.round(), |reads| rng.sample(reads))
            }
        }
    }

    /// A gamma number of mean 1. Its quantile function is slow, so only correlated noise uses it.
    fn gamma(&self, variance: f64, z: f64, rng: &mut impl Rng) -> f64 {
        let shape = variance.recip();
        if variance < 1e-3 {
            1.0 + variance.sqrt() * z
        } else if self.coefficient.high == 0.0 && self.shared == 0.0 {
            Gamma::new(shape, variance).map_or(1.0, |gamma| rng.sample(gamma))
        } else {
            let quantile = normal_tail(-z).clamp(1e-12, 1.0 - 1e-12);
            statrs::distribution::Gamma::new(shape, shape)
                .map_or(1.0, |gamma| gamma.inverse_cdf(quantile).max(0.0))
        }
    }
}

/// A standard normal AR(1) process in continuous time: when it was last seen, and its value then.
#[derive(Clone, Copy, Default)]
struct Process(Option<(f64, f64)>);

impl Process {
    fn advance(&mut self, now: f64, coefficient: f64, rng: &mut impl Rng) -> f64 {
        let fresh: f64 = rng.sample(StandardNormal);
        let value = match self.0 {
            Some((then, value)) if coefficient > 0.0 => {
                let kept = coefficient.powf(now - then);
                kept * value + (1.0 - kept * kept).sqrt() * fresh
            }
            _ => fresh,
        };
        self.0 = Some((now, value));
        value
    }
}

#[cfg(test)]
mod tests {
    use ndarray::{Array2, Axis};

    use super::*;
    use crate::Simulation;

    fn draw(times: &[f64], noise: Result<NoiseModel, Error>) -> Array2<f64> {
        let simulation = Simulation::new(Design::new(times).unwrap());
        let data = simulation
            .rows(0, 20_000)
            .noise(noise.unwrap())
            .run()
            .unwrap();
        data.values().to_owned()
    }

    fn covariance(values: &Array2<f64>, a: usize, b: usize) -> f64 {
        let centred = values - values.mean_axis(Axis(0)).unwrap();
        centred.column(a).dot(&centred.column(b)) / values.nrows() as f64
    }

    #[test]
    fn correlation_decays_with_the_gap_and_is_shared_by_replicates() {
        let noise = NoiseModel::default().ar1(0.7).unwrap().shared(0.4);
        let values = draw(&[10.0, 0.0, 2.0, 4.0, 0.0], noise);
        for (a, b, expected) in [
            (0, 0, 1.0),
            (1, 2, 0.7),
            (3, 0, 0.343),
            (1, 4, 0.4),
            (4, 2, 0.28),
        ] {
            assert!(
                (covariance(&values, a, b) - expected).abs() < 0.03,
                "{a} {b}"
            );
        }
    }

    #[test]
    fn mixtures_and_trends_have_their_moments() {
        let mixture = draw(&[0.0, 1.0, 2.0], NoiseModel::default().ar1(0.0..=1.0));
        assert!((covariance(&mixture, 0, 2) - 1.0 / 3.0).abs() < 0.03);
        let blurred = draw(
            &[0.0, 1.0],
            NoiseModel::default().ar1(0.8).unwrap().white(0.25),
        );
        assert!((covariance(&blurred, 0, 1) - 0.6).abs() < 0.03);
        assert!((covariance(&blurred, 0, 0) - 1.0).abs() < 0.03);
        let trends = draw(&[0.0, 1.0, 2.0], NoiseModel::default().trend(2.0));
        assert!((covariance(&trends, 0, 2) + 1.0).abs() < 0.06);
    }

    #[test]
    fn distributions_have_their_moments() {
        let counts = || NoiseModel::counts(4.0, 0.5);
        let cases = [
            (NoiseModel::gaussian(2.0), 0.0, 4.0),
            (NoiseModel::heavy_tailed(2.0, 6.0), 0.0, 4.0),
            (NoiseModel::log_normal(0.5), 1.133, 0.365),
            (NoiseModel::counts(4.0, 0.0), 4.0, 4.0),
            (counts(), 4.0, 12.0),
            (counts().unwrap().ar1(0.5), 4.0, 12.0),
        ];
        for (noise, mean, variance) in cases {
            let values = draw(&[0.0, 1.0], noise.clone());
            assert!((values.mean().unwrap() - mean).abs() < 0.06, "{noise:?}");
            assert!((values.var(1.0) / variance - 1.0).abs() < 0.05, "{noise:?}");
        }
    }

    #[test]
    fn refuses_impossible_parameters() {
        for bad in [-1.0, f64::NAN, f64::INFINITY] {
            let noise = NoiseModel::default();
            assert!(NoiseModel::gaussian(bad).is_err() && NoiseModel::log_normal(bad).is_err());
            assert!(NoiseModel::counts(bad, 0.1).is_err() && NoiseModel::counts(1.0, bad).is_err());
            assert!(noise.ar1(bad).is_err() && noise.shared(bad).is_err());
            assert!(noise.trend(bad).is_err() && NoiseModel::heavy_tailed(1.0, bad).is_err());
        }
        assert!(NoiseModel::heavy_tailed(1.0, 2.0).is_err());
        assert!(NoiseModel::default().ar1(0.7..=0.2).is_err());
    }
}
