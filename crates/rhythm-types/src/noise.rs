use crate::{Design, Error};

/// How the noise of one series is correlated between its samples.
///
/// The mean of the replicates at each time follows an AR(1) process, whose correlation decays as
/// `coefficient ^ (gap / median step)`. The other three parameters are 0 unless set. A
/// background may learn the table's typical noise and hand it to the
/// detectors through the [`Setup`](crate::Setup).
///
/// ```
/// let noise = rhythm_types::Noise::ar1(0.5)?.with_trend(1.0)?;
/// assert_eq!(noise.coefficient(), 0.5);
/// assert!(rhythm_types::Noise::ar1(1.0).is_err());
/// # Ok::<(), rhythm_types::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct Noise {
    coefficient: f64,
    white: f64,
    shared: f64,
    trend: f64,
}

fn share(name: &'static str, value: f64) -> Result<f64, Error> {
    Error::check(
        name,
        value,
        (0.0..1.0).contains(&value),
        "at least 0 and below 1",
    )
}

fn check_replicates(replicates: f64) -> Result<f64, Error> {
    let valid = (1.0..=Design::MAX_SAMPLES as f64).contains(&replicates);
    Error::check(
        "the number of replicates",
        replicates,
        valid,
        "from 1 to 20,000",
    )
}

impl Noise {
    /// The largest variance of a trend. Beside such a line, the rest of the noise is all but lost.
    pub const MAX_TREND: f64 = 1e9;

    /// No correlation at all.
    pub const INDEPENDENT: Self = Self {
        coefficient: 0.0,
        white: 0.0,
        shared: 0.0,
        trend: 0.0,
    };

    /// AR(1) noise.
    ///
    /// # Errors
    /// Unless 0 ≤ `coefficient` < 1.
    pub fn ar1(coefficient: f64) -> Result<Self, Error> {
        Ok(Self {
            coefficient: share("the AR(1) coefficient", coefficient)?,
            ..Self::INDEPENDENT
        })
    }

    /// Puts the correlation wholly into the shared part, from which this many replicates differ by
    /// independent errors.
    ///
    /// # Errors
    /// Unless there is at least one replicate.
    pub fn behind_replicates(self, replicates: f64) -> Result<Self, Error> {
        let own = 1.0 - self.shared;
        let white = own / (own + self.shared * check_replicates(replicates)?);
        Ok(Self { white, ..self })
    }

    /// An AR(1) process that takes a step at every sample, with about this many samples at each time
    /// and `coefficient` from one time to the next. Their means are smoother than an AR(1) process,
    /// so the white share is negative. A design with closer times than usual gets as much of that
    /// smoothness as a covariance can have.
    ///
    /// # Errors
    /// As for [`Noise::ar1`] and [`Noise::behind_replicates`].
    pub fn through_replicates(coefficient: f64, replicates: f64) -> Result<Self, Error> {
        let (noise, replicates) = (
            Self::ar1(coefficient)?,
            check_replicates(replicates)?.round() as usize,
        );
        if coefficient == 0.0 || replicates < 2 {
            return Ok(noise);
        }
        let count = replicates as f64;
        let lags = (0..replicates).map(|lag| (lag as f64, coefficient.powf(lag as f64 / count)));
        let of_sum = lags
            .clone()
            .map(|(lag, r)| 2.0 * (count - lag) * r)
            .sum::<f64>()
            - count;
        let with_next = coefficient.powf(count.recip()) * lags.map(|(_, r)| r).sum::<f64>().powi(2);
        Ok(Self {
            white: 1.0 - with_next / of_sum / coefficient,
            shared: (of_sum / count - 1.0) / (count - 1.0),
            ..noise
        })
    }

    /// Makes a share of the variance between times independent, as measurement error is.
    ///
    /// # Errors
    /// Unless 0 ≤ `white` < 1.
    pub fn with_white(self, white: f64) -> Result<Self, Error> {
        let white = share("the white share", white)?;
        Ok(Self { white, ..self })
    }

    /// Makes a share of the variance common to the replicates of each time.
    ///
    /// # Errors
    /// Unless 0 ≤ `shared` < 1.
    pub fn with_shared(self, shared: f64) -> Result<Self, Error> {
        let shared = share("the share common to replicates", shared)?;
        Ok(Self { shared, ..self })
    }

    /// Adds a line of random slope, whose variance over the samples is `trend` times that of the
    /// rest of the noise.
    ///
    /// # Errors
    /// Unless 0 ≤ `trend` ≤ 1e9.
    pub fn with_trend(self, trend: f64) -> Result<Self, Error> {
        let valid = (0.0..=Self::MAX_TREND).contains(&trend);
        let trend = Error::check("the trend variance", trend, valid, "between 0 and 1e9")?;
        Ok(Self { trend, ..self })
    }

    /// The AR(1) coefficient over one median step.
    pub fn coefficient(self) -> f64 {
        self.coefficient
    }

    /// See [`Noise::with_white`].
    pub fn white(self) -> f64 {
        self.white
    }

    /// See [`Noise::with_shared`].
    pub fn shared(self) -> f64 {
        self.shared
    }

    /// See [`Noise::with_trend`].
    pub fn trend(self) -> f64 {
        self.trend
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_process_through_two_replicates_has_its_known_correlations() {
        // Neighbouring samples correlate by 0.8, so neighbouring means by 0.8 (1 + 0.8) / 2.
        let noise = Noise::through_replicates(0.64, 2.0).unwrap();
        assert!((noise.shared() - 0.8).abs() < 1e-12);
        assert!((noise.coefficient() * (1.0 - noise.white()) - 0.72).abs() < 1e-12);
    }
}
