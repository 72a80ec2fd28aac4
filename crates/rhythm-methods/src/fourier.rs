//! The Fourier score (Spellman et al. 1998; Futschik & Herzel 2008).
//!
//! **Statistic.** The length of the Fourier sum of the standardised values, at the middle of the
//! period range. The papers judge it by a background alone; as `p_nominal` we give the F-test of a
//! cosine of that period, which is its exact Gaussian p when whole cycles are sampled evenly.
//!
//! **Assumptions.** Any times. Replicates are averaged. The estimates are by least squares.
//!
//! **Cost.** 2n multiplications a row.

use std::f64::consts::TAU;

use rhythm_core::{
    Error, Fit, Plan, Setup,
    numerics::{
        batch::{Batch, Needs},
        cosine_fit::{CosineFit, Work},
        kernel::{Kernel, if_varying},
        lanes::*,
    },
};

use crate::{
    resample::{averaged_setup, averaging},
    single::planned_detector,
};

pub(crate) const NAME: &str = "fourier";

/// Fewer times leave the cosine no residual.
const FEWEST: usize = 4;

/// The Fourier score. See the [module](self) for the method.
///
/// ```
/// use rhythm_core::{Detector, PeriodRange, Series};
///
/// let (minutes, values) = ([0.0, 20.0, 40.0, 60.0], [0.0, 1.0, 0.0, -1.0]);
/// let fit = rhythm_methods::Fourier::new().fit(Series::new(&minutes, &values, PeriodRange::fixed(80.0)?)?)?;
/// assert!((fit.statistic.unwrap() - 6_f64.sqrt()).abs() < 1e-12);
/// # Ok::<(), rhythm_core::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Fourier;

impl Fourier {
    /// The score has no settings.
    pub const fn new() -> Self {
        Self
    }

    fn prepare(&self, setup: &Setup) -> Result<Box<dyn Plan>, Error> {
        setup.refuse_covariates(NAME)?;
        setup.require_times(NAME, FEWEST)?;
        let (averaged, period) = (averaged_setup(setup)?, setup.periods().middle());
        let angles = averaged
            .design()
            .times()
            .iter()
            .map(|time| TAU * (time - setup.design().start()) / period);
        let kernel = FourierKernel {
            period,
            wave: angles.map(f64::sin_cos).collect(),
            cosine: CosineFit::at_known_periods(&averaged)?,
        };
        Ok(averaging(setup.design(), kernel))
    }
}

planned_detector!(Fourier);

struct FourierKernel {
    period: f64,
    wave: Vec<(f64, f64)>,
    cosine: CosineFit,
}

impl Kernel for FourierKernel {
    type Work<S: Simd> = Work<S>;

    fn needs(&self) -> Needs {
        Needs::times(FEWEST)
    }

    fn work<S: Simd>(&self, simd: S) -> Work<S> {
        self.cosine.work(simd)
    }

    /// The squared statistic over n, which is comparable between rows with different gaps.
    #[simd]
    fn score<S: Simd>(&self, batch: &Batch<S>, _: &mut Work<S>) -> Lanes<S> {
        let (mut sin_sum, mut cos_sum) = (splat(batch.simd, 0.0), splat(batch.simd, 0.0));
        for (value, &(sin, cos)) in batch.centred.iter().zip(&self.wave) {
            (sin_sum, cos_sum) = (value.mul_add(sin, sin_sum), value.mul_add(cos, cos_sum));
        }
        let power = sin_sum.mul_add(sin_sum, cos_sum * cos_sum);
        if_varying(
            batch,
            batch.squares,
            power * (batch.count - 1.0) / (batch.squares * batch.count),
        )
    }

    #[simd]
    fn describe<S: Simd>(&self, batch: &Batch<S>, work: &mut Work<S>, fits: &mut [Fit]) {
        let left = self
            .cosine
            .estimate_at(batch, work, splat(batch.simd, self.period), fits);
        let p = left.p(2.0);
        for (lane, fit) in fits.iter_mut().enumerate() {
            fit.statistic = Some((fit.score * batch.count[lane]).sqrt());
            fit.p_nominal = Some(p[lane]);
        }
    }
}
