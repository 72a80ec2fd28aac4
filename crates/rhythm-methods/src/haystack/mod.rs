//! HAYSTACK (Mockler et al. 2007; Michael et al. 2008).
//!
//! **Statistic.** The largest correlation r between the series and a library of models. The
//! published p is the two-sided t-test of r, with no allowance for the search, so about half of
//! pure noise passes it at 0.05.
//!
//! **Departures.** The original library is not available. The built-in one is a stand-in of the
//! same size: 15 shapes at 24 phases, at the middle of the period range. The amplitude, half the
//! slope on the winning model, is our addition.
//!
//! **Assumptions.** Any times, replicates and gaps.
//!
//! **Cost.** One multiplication for each model and distinct time of the half cycle.

mod filters;
mod library;
mod paired;

pub use filters::Filters;
use library::Models;
pub use library::{Library, LibraryError};
use paired::PairedSums;
use rhythm_core::{
    Error, Fit, Flags, Plan, Rhythm, Setup, Status,
    numerics::{
        batch::{Batch, Needs},
        correlation_test::CorrelationTest,
        kernel::{self, Kernel, evidence},
        lanes::*,
        observed::FEWEST_TIMES,
    },
};

use crate::single::planned_detector;

pub(crate) const NAME: &str = "haystack";

/// HAYSTACK. See the [module](self) for the method.
///
/// ```
/// use rhythm_core::{Detector, PeriodRange, Series};
///
/// let times: Vec<f64> = (0..12).map(|i| 2.0 * f64::from(i)).collect();
/// let values = [1.0, 1.1, 0.9, 1.0, 3.0, 5.0, 3.1, 1.0, 0.9, 1.0, 1.1, 1.0];
/// let fit = rhythm_methods::Haystack::new().fit(Series::new(&times, &values, PeriodRange::CIRCADIAN)?)?;
/// assert_eq!(fit.model.as_deref(), Some("spike"));
/// assert_eq!(fit.rhythm.unwrap().peak_time, 10.0);
/// # Ok::<(), rhythm_core::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Haystack {
    library: Option<Library>,
    filters: Filters,
}

impl Haystack {
    /// The built-in library, and no filters.
    pub fn new() -> Self {
        Self::default()
    }

    /// Matches against these models instead.
    #[must_use]
    pub fn library(self, library: Library) -> Self {
        Self {
            library: Some(library),
            ..self
        }
    }

    /// Gives [`Flags::FILTERED`] to rows that fail any of these.
    #[must_use]
    pub fn filters(self, filters: Filters) -> Self {
        Self { filters, ..self }
    }

    fn changed_settings(&self) -> Option<String> {
        let library = self
            .library
            .as_ref()
            .map(|library| format!("models={}", library.len()));
        let settings: Vec<String> = library.into_iter().chain(self.filters.settings()).collect();
        (!settings.is_empty()).then(|| settings.join(" "))
    }

    fn prepare(&self, setup: &Setup) -> Result<Box<dyn Plan>, Error> {
        setup.refuse_covariates(NAME)?;
        setup.require_times(NAME, FEWEST_TIMES)?;
        let (design, period) = (setup.design(), setup.periods().middle());
        let kernel = HaystackKernel {
            models: match &self.library {
                Some(library) => library.models(design)?,
                None => Models::built_in(design, period),
            },
            test: CorrelationTest::new(design.samples()),
            period,
            filters: self.filters,
        };
        Ok(kernel::plan(design, kernel))
    }
}

planned_detector!(Haystack; Haystack::changed_settings);

struct HaystackKernel {
    models: Models,
    test: CorrelationTest,
    period: f64,
    filters: Filters,
}

struct Work<S: Simd> {
    /// Each model's sum over a row's samples.
    sums: PairedSums<S>,
    /// 1 over each model's length, once centred; 0 if it is constant.
    inverse_lengths: Vec<[Lanes<S>; 2]>,
    /// The sum of each model times the centred row.
    products: PairedSums<S>,
    /// The largest product over a model's length, in each run of models.
    best_of_runs: Vec<[Lanes<S>; 2]>,
    /// The largest of all, or 0.
    best: Lanes<S>,
}

impl HaystackKernel {
    #[simd]
    fn fit_to_gaps<S: Simd>(&self, batch: &Batch<S>, work: &mut Work<S>) {
        let (simd, models) = (batch.simd, &self.models);
        models.values.apply(simd, &batch.mask, &mut work.sums);
        models.squares.apply(simd, &batch.mask, &mut work.products);
        let (share, floor) = (batch.count.recip(), batch.count * 1e-12);
        for (pair, inverses) in work.inverse_lengths.iter_mut().enumerate() {
            let (sums, squares) = (work.sums.of(pair), work.products.of(pair));
            for side in 0..2 {
                let centred = squares[side] - sums[side] * sums[side] * share;
                inverses[side] = guarded_inverse(centred, floor).sqrt();
            }
        }
    }

    /// Each row's first run of models to reach `level`.
    #[inline(always)]
    fn first_run<S: Simd>(&self, work: &Work<S>, level: Lanes<S>) -> Lanes<S> {
        let mut first = splat(level.simd, 0.0);
        for (run, best) in work.best_of_runs.as_flattened().iter().enumerate().rev() {
            first = best
                .simd_ge(level)
                .select(splat(level.simd, run as f64), first);
        }
        first
    }
}

impl Kernel for HaystackKernel {
    type Work<S: Simd> = Work<S>;

    fn needs(&self) -> Needs {
        Needs::times(FEWEST_TIMES)
    }

    fn work<S: Simd>(&self, simd: S) -> Work<S> {
        let (models, zero) = (&self.models, splat(simd, 0.0));
        Work {
            sums: models.values.sums(simd),
            inverse_lengths: vec![[zero; 2]; models.values.pairs],
            products: models.values.sums(simd),
            best_of_runs: vec![[zero; 2]; models.values.pairs / models.run],
            best: zero,
        }
    }

    #[simd]
    fn score<S: Simd>(&self, batch: &Batch<S>, work: &mut Work<S>) -> Lanes<S> {
        let (simd, models) = (batch.simd, &self.models);
        if batch.new_mask {
            self.fit_to_gaps(batch, work);
        }
        models
            .values
            .apply(simd, &batch.centred, &mut work.products);
        let (mut best, mut pair) = (splat(simd, 0.0), 0);
        let runs = work.inverse_lengths.chunks_exact(models.run);
        for (inverses, best_of_runs) in runs.zip(&mut work.best_of_runs) {
            let (mut first, mut second) = (splat(simd, 0.0), splat(simd, 0.0));
            for inverse in inverses {
                let products = work.products.of(pair);
                first = first.max(products[0] * inverse[0]);
                second = second.max(products[1] * inverse[1]);
                pair += 1;
            }
            *best_of_runs = [first, second];
            best = best.max(first.max(second));
        }
        work.best = best;
        let explained = best * best / batch.squares;
        let scores = evidence(-explained + 1.0, batch.count - 2.0);
        explained
            .simd_gt(1e-20)
            .select(scores, splat(simd, f64::NEG_INFINITY))
    }

    #[simd]
    fn describe<S: Simd>(&self, batch: &Batch<S>, work: &mut Work<S>, fits: &mut [Fit]) {
        // Several models often coincide on the samples; the first of them wins.
        let nearly_best = work.best - batch.squares.sqrt() * 1e-12;
        let (runs, length) = (self.first_run(work, nearly_best), self.models.run);
        let r = (work.best / batch.squares.sqrt()).min(1.0);
        let p = self.test.p(batch.simd, r, batch.count - 2.0);
        for (lane, fit) in fits.iter_mut().enumerate() {
            let (r, p) = (r[lane], p[lane]);
            fit.p_nominal = Some(p);
            let values = batch
                .raw
                .iter()
                .map(|value| value[lane] * batch.scale[lane]);
            fit.flags
                .set(Flags::FILTERED, !self.filters.keep(r, p, values));
            if fit.status == Status::Ok {
                let run = runs[lane] as u32 as usize;
                let (first, side) = (run / 2 * length, run % 2);
                let inverse = |pair: usize| work.inverse_lengths[pair][side][lane];
                let wins = |&pair: &usize| {
                    work.products.at(pair, side, lane) * inverse(pair) >= nearly_best[lane]
                };
                let pair = (first..first + length).find(wins).unwrap_or(first);
                let labels = &self.models.labels;
                let (name, peak_time) =
                    &labels[(run * length + pair - first).min(labels.len() - 1)];
                let slope = work.best[lane] * inverse(pair);
                let baseline = slope * (0.5 - work.sums.at(pair, side, lane) / batch.count[lane]);
                fit.statistic = Some(r);
                fit.rhythm = Some(Rhythm::new(self.period, *peak_time, slope / 2.0, baseline));
                fit.model = Some(name.clone());
            }
        }
    }
}
