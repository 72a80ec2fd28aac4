//! The test that a rhythm's amplitude exceeds a floor, in the spirit of limma's `treat`.
//!
//! At the floor, the least-squares amplitude has Rice's distribution. Its tail is that of a normal
//! variable times the root of the amplitude over the floor, and never more than Rayleigh's; both are
//! taken in Student's form. A row's p is the larger of this and its detector's own.

use rhythm_core::{
    Detector, Error, Fit, Noise, Plan, Series, Setup,
    numerics::{
        cosine_fit::CosineFit,
        kernel,
        special::{regression_p, t_95},
    },
};

/// The cosine whose amplitude is tested, whatever the detector.
pub(super) struct Cosine;

impl Detector for Cosine {
    fn name(&self) -> &str {
        "the test of the amplitude"
    }

    fn score(&self, series: Series<'_>) -> f64 {
        self.fit(series).map_or(f64::NAN, |fit| fit.score)
    }

    fn plan(&self, setup: &Setup) -> Result<Box<dyn Plan + '_>, Error> {
        // A period that is searched for inflates a faint rhythm's amplitude.
        let setup = &match setup.common_period() {
            Some(common) => setup
                .clone()
                .with_common_period(common.period, common.share.max(0.97))?,
            None => setup.clone(),
        };
        let removed = Noise::INDEPENDENT.with_trend(setup.removable_trend())?;
        Ok(kernel::plan(
            setup.design(),
            CosineFit::new(setup, 1, removed)?,
        ))
    }

    fn uses_noise(&self) -> bool {
        true
    }
}

/// The p-value of a [`Cosine`]'s fit, against its amplitude being at most `floor`.
pub(super) fn p(fit: &Fit, floor: f64) -> f64 {
    let (Some(rhythm), Some(interval)) = (fit.rhythm, fit.amplitude_interval) else {
        return 1.0;
    };
    // The mean, the cosine, the sine and the period were fitted.
    let df = (fit.n as f64 - 4.0).max(1.0);
    let t = (rhythm.amplitude - floor) / (interval.high - rhythm.amplitude) * t_95(df);
    let unexplained = (1.0 + t * t / df).recip().max(1e-13);
    let one_sided = regression_p(unexplained, 1.0, df) / 2.0;
    match t > 0.0 {
        true => {
            (one_sided * (rhythm.amplitude / floor).sqrt()).min(regression_p(unexplained, 2.0, df))
        }
        false => (1.0 - one_sided).min(1.0),
    }
}
