//! ARSER (Yang & Su 2010).
//!
//! **Statistic.** After a line is removed, autoregressive models are fitted to the series and to a
//! smoothed copy, by Yule-Walker, maximum likelihood and Burg. Each proposes the peaks of its
//! spectrum within the range as periods. Of the harmonic regressions on those, the one of lowest
//! AIC gives the F ratio. The published p is its F-test, with no allowance for the search.
//!
//! **Assumptions.** Even times. Replicates are averaged, and gaps and uneven times interpolated.
//! The model's order is the middle of the period range, in steps.
//!
//! **Cost.** About 12·n·order operations a row. Maximum likelihood, which is used below 24 times,
//! costs far more than the rest.

mod autoregression;
mod levinson;
mod likelihood;
mod regression;
mod smoothing;
mod spectrum;

use std::sync::Arc;

pub use autoregression::{Autoregression, Estimator};
use regression::{Harmonic, Regression};
use rhythm_core::{
    Design, Error, Fit, Flags, Noise, Plan, Rhythm, Setup,
    numerics::{
        batch::{Batch, Needs},
        kernel::{Kernel, evidence, if_varying},
        lanes::*,
        projector::{Nuisance, Projector},
        special::regression_p,
    },
};
use spectrum::PeakFinder;

use crate::{
    resample::{EvenGrid, interpolating},
    single::planned_detector,
};

pub(crate) const NAME: &str = "arser";

/// Fewer times leave nothing once the line and a cosine are fitted.
const FEWEST: usize = 5;

/// ARSER. See the [module](self) for the method.
///
/// ```
/// use rhythm_core::{Detector, PeriodRange, Series};
///
/// let times: Vec<f64> = (0..12).map(|i| 4.0 * f64::from(i)).collect();
/// let values = [5.1, 4.0, 2.2, 0.9, 2.0, 3.8, 5.0, 4.1, 1.9, 1.2, 2.1, 4.2];
/// let fit = rhythm_methods::Arser::new().fit(Series::new(&times, &values, PeriodRange::CIRCADIAN)?)?;
/// assert!(fit.p_nominal.unwrap() < 1e-4);
/// # Ok::<(), rhythm_core::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Arser {
    maximum_likelihood: Option<bool>,
}

impl Arser {
    /// Uses maximum likelihood when there are fewer than 24 times, as MetaCycle does.
    pub fn new() -> Self {
        Self::default()
    }

    /// Turns the maximum-likelihood estimator on or off, whatever the number of times.
    #[must_use]
    pub fn maximum_likelihood(self, on: bool) -> Self {
        Self {
            maximum_likelihood: Some(on),
        }
    }

    fn changed_settings(&self) -> Option<String> {
        Some(format!("maximum_likelihood={}", self.maximum_likelihood?))
    }

    fn prepare(&self, setup: &Setup) -> Result<Box<dyn Plan>, Error> {
        setup.refuse_covariates(NAME)?;
        setup.require_times(NAME, FEWEST)?;
        let (grid, periods) = (EvenGrid::new(setup.design()), setup.periods());
        let order = match (periods.middle() / grid.step + 0.5 + 1e-9) as usize {
            order if order >= grid.size => grid.size / 2,
            order => order.max(1),
        };
        let mut estimators = vec![Estimator::YuleWalker, Estimator::Burg];
        if self.maximum_likelihood.unwrap_or(grid.size < 24) {
            Error::check_limit(
                "terms in ARSER's maximum likelihood",
                order,
                likelihood::MOST_TERMS,
            )?;
            estimators.insert(1, Estimator::MaximumLikelihood);
        }
        let names = ["smoothed_", ""]
            .iter()
            .flat_map(|kind| estimators.iter().map(move |e| format!("{kind}{e}").into()));
        let kernel = ArserKernel {
            line: Nuisance::new(&Design::even(grid.size, 1.0)?, Noise::INDEPENDENT).with_line(),
            peaks: PeakFinder::new(order, grid.step, periods, (grid.size - 2) / 2),
            names: names.collect(),
            estimators,
            order,
            grid: grid.clone(),
        };
        Ok(interpolating(setup.design(), grid, kernel))
    }
}

planned_detector!(Arser[Linear]; Arser::changed_settings);

struct ArserKernel {
    grid: EvenGrid,
    line: Nuisance,
    order: usize,
    estimators: Vec<Estimator>,
    /// The name of each model, in the order tried.
    names: Vec<Arc<str>>,
    peaks: PeakFinder,
}

struct Work<S: Simd> {
    line: Projector<S>,
    detrended: Vec<Lanes<S>>,
    smoothed: Vec<Lanes<S>>,
    models: autoregression::Work<S>,
    peaks: spectrum::Peaks<S>,
    regression: Regression<S>,
    squares: Lanes<S>,
    best: Harmonic<S>,
    /// The index of the best model's name; negative if its spectrum had no peak in the range.
    model: Lanes<S>,
}

impl Kernel for ArserKernel {
    type Work<S: Simd> = Work<S>;

    fn needs(&self) -> Needs {
        Needs::times(FEWEST)
    }

    fn work<S: Simd>(&self, simd: S) -> Work<S> {
        let mut line = Projector::new(simd);
        line.prepare(simd, &self.line, &vec![splat(simd, 1.0); self.grid.size]);
        Work {
            line,
            detrended: zeros(simd, self.grid.size),
            smoothed: zeros(simd, self.grid.size),
            models: autoregression::Work::new(simd, self.grid.size, self.order),
            peaks: self.peaks.work(simd),
            regression: Regression::default(),
            squares: splat(simd, 0.0),
            best: Harmonic::none(simd),
            model: splat(simd, 0.0),
        }
    }

    #[simd]
    fn score<S: Simd>(&self, batch: &Batch<S>, work: &mut Work<S>) -> Lanes<S> {
        let (simd, n) = (batch.simd, self.grid.size as f64);
        let squares = work
            .line
            .weigh(simd, &self.line, &batch.centred, &mut work.detrended);
        smoothing::smooth_and_centre(simd, &work.detrended, &mut work.smoothed);
        let (mut lowest, mut index) = (splat(simd, f64::INFINITY), 0.0);
        for series in [&work.smoothed, &work.detrended] {
            for &estimator in &self.estimators {
                work.models.fit(simd, series, estimator);
                self.peaks
                    .find(simd, &work.models.coefficients, &mut work.peaks);
                let fit = work
                    .regression
                    .fit(simd, &work.detrended, &work.peaks.frequencies);
                let aic = fit.components * 4.0
                    - evidence(-fit.explained / squares + 1.0, splat(simd, 2.0 * n));
                let better = aic.simd_le(lowest);
                lowest = better.select(aic, lowest);
                work.best = fit.where_else(better, &work.best);
                let model = work
                    .peaks
                    .count
                    .simd_gt(0.0)
                    .select(splat(simd, index), splat(simd, -1.0));
                work.model = better.select(model, work.model);
                index += 1.0;
            }
        }
        work.squares = squares;
        let (unexplained, terms) = (
            -work.best.explained / squares + 1.0,
            work.best.components * 2.0,
        );
        let mut scores = evidence(unexplained, -terms + (n - 1.0));
        for lane in (0..LANES).filter(|&lane| terms[lane] > 2.0) {
            let p = regression_p(
                unexplained[lane].max(1e-13),
                terms[lane],
                n - 1.0 - terms[lane],
            );
            if p > 0.0 {
                scores[lane] = -p.ln();
            }
        }
        if_varying(batch, squares, scores)
    }

    fn describe<S: Simd>(&self, _: &Batch<S>, work: &mut Work<S>, fits: &mut [Fit]) {
        let (best, grid) = (&work.best, &self.grid);
        for (lane, fit) in fits.iter_mut().enumerate() {
            let unexplained = (1.0 - best.explained[lane] / work.squares[lane]).max(f64::EPSILON);
            let terms = 2.0 * best.components[lane];
            let df = grid.size as f64 - 1.0 - terms;
            fit.statistic = Some((1.0 / unexplained - 1.0) * df / terms);
            fit.p_nominal = Some(regression_p(unexplained, terms, df));
            let (cos, sin, period) = (
                best.cos[lane],
                best.sin[lane],
                grid.step / best.frequency[lane],
            );
            let peak_time = grid.start + sin.atan2(cos) / std::f64::consts::TAU * period;
            fit.rhythm = Some(Rhythm::new(
                period,
                peak_time,
                (cos * cos + sin * sin).sqrt(),
                best.intercept[lane],
            ));
            match work.model[lane] {
                ..0.0 => fit.flags |= Flags::DEFAULT_PERIOD,
                model => fit.model = Some(self.names[model as usize].clone()),
            }
        }
    }
}
