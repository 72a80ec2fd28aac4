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
//! **Cost.** One multiplication for each model and distinct time of the cycle.

mod filters;
mod library;

pub use filters::Filters;
use library::Models;
pub use library::{Library, LibraryError};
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
#[derive(Clone, Debug, Default)]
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

planned_detector!(Haystack);

struct HaystackKernel {
    models: Models,
    test: CorrelationTest,
    period: f64,
    filters: Filters,
}

struct Work<S: Simd> {
    folded: Vec<Lanes<S>>,
    /// Each model's sum over a row's samples.
    sums: Vec<Lanes<S>>,
    /// 1 over each model's length, once centred; 0 if it is constant.
    inverse_lengths: Vec<Lanes<S>>,
    /// The sum of each model times the centred row.
    products: Vec<Lanes<S>>,
    /// The largest product over a model's length.
    best: Lanes<S>,
}

impl HaystackKernel {
    /// Adds up the samples at which all models agree.
    #[inline(always)]
    fn fold<S: Simd>(&self, simd: S, values: &[Lanes<S>], folded: &mut [Lanes<S>]) {
        folded.fill(splat(simd, 0.0));
        for (&value, &column) in values.iter().zip(&self.models.column_of) {
            folded[column] += value;
        }
    }

    #[simd]
    fn winners<S: Simd>(&self, batch: &Batch<S>, work: &Work<S>) -> Lanes<S> {
        // Several models often coincide on the samples; the first of them wins.
        let nearly_best = work.best - batch.squares.sqrt() * 1e-12;
        let (mut winner, mut index) = (
            splat(batch.simd, 0.0),
            splat(batch.simd, work.sums.len() as f64),
        );
        for (&product, &inverse) in work.products.iter().zip(&work.inverse_lengths).rev() {
            index -= 1.0;
            winner = (product * inverse)
                .simd_ge(nearly_best)
                .select(index, winner);
        }
        winner
    }
}

impl Kernel for HaystackKernel {
    type Work<S: Simd> = Work<S>;

    fn needs(&self) -> Needs {
        Needs::times(FEWEST_TIMES)
    }

    fn work<S: Simd>(&self, simd: S) -> Work<S> {
        let count = self.models.labels.len();
        Work {
            folded: zeros(simd, self.models.columns),
            sums: zeros(simd, count),
            inverse_lengths: zeros(simd, count),
            products: zeros(simd, count),
            best: splat(simd, 0.0),
        }
    }

    #[simd]
    fn score<S: Simd>(&self, batch: &Batch<S>, work: &mut Work<S>) -> Lanes<S> {
        let simd = batch.simd;
        if batch.new_mask {
            self.fold(simd, &batch.mask, &mut work.folded);
            self.models.values.apply(simd, &work.folded, &mut work.sums);
            self.models
                .squares
                .apply(simd, &work.folded, &mut work.inverse_lengths);
            let (share, floor) = (batch.count.recip(), batch.count * 1e-12);
            for (length, &sum) in work.inverse_lengths.iter_mut().zip(&work.sums) {
                *length = guarded_inverse(*length - sum * sum * share, floor).sqrt();
            }
        }
        self.fold(simd, &batch.centred, &mut work.folded);
        self.models
            .values
            .apply(simd, &work.folded, &mut work.products);
        let mut best = splat(simd, 0.0);
        for (&product, &inverse) in work.products.iter().zip(&work.inverse_lengths) {
            best = best.max(product * inverse);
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
        let winners = self.winners(batch, work);
        let r = (work.best / batch.squares.sqrt()).min(1.0);
        let p = self.test.p(batch.simd, r, batch.count - 2.0);
        for (lane, fit) in fits.iter_mut().enumerate() {
            let (model, n) = (winners[lane] as usize, batch.count[lane]);
            let (r, p) = (r[lane], p[lane]);
            fit.p_nominal = Some(p);
            let values = batch
                .raw
                .iter()
                .map(|value| value[lane] * batch.scale[lane]);
            fit.flags
                .set(Flags::FILTERED, !self.filters.keep(r, p, values));
            if fit.status == Status::Ok {
                let (name, peak_time) = &self.models.labels[model];
                let slope = work.best[lane] * work.inverse_lengths[model][lane];
                let baseline = slope * (0.5 - work.sums[model][lane] / n);
                fit.statistic = Some(r);
                fit.rhythm = Some(Rhythm::new(self.period, *peak_time, slope / 2.0, baseline));
                fit.model = Some(name.clone());
            }
        }
    }
}
