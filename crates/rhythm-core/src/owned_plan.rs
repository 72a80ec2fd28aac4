//! Plans that outlive the place where they were made.

use std::{any::Any, cell::RefCell, fmt, sync::Arc};

use ndarray::ArrayView2;

use crate::{Detector, Error, Fit, PeriodRange, Plan, Series, Setup};

type Borrowing<'a> = Box<dyn Plan + 'a>;

self_cell::self_cell! {
    struct Pair {
        owner: Arc<dyn Detector>,
        #[covariant]
        dependent: Borrowing,
    }
}

/// A [`Plan`] together with its detector, so that it can be kept in a struct or sent to a thread.
/// [`Detector::plan`] gives a plan that borrows the detector.
///
/// ```
/// use rhythm_core::{Design, Detector, OwnedPlan, PeriodRange, Series, Setup, ndarray::array};
///
/// struct Summit;
///
/// impl Detector for Summit {
///     fn name(&self) -> &str {
///         "summit"
///     }
///
///     fn score(&self, series: Series<'_>) -> f64 {
///         (series.values().iter().copied().fold(f64::MIN, f64::max) - series.mean()) / series.sd()
///     }
/// }
///
/// let plan = OwnedPlan::new(Summit, &Setup::new(Design::even(4, 6.0)?, PeriodRange::CIRCADIAN))?;
/// let worker = std::thread::spawn(move || plan.score(array![[0.0, 4.0, 0.0, 0.0]].view()));
/// assert_eq!(worker.join().unwrap()?, [1.5]);
/// # Ok::<(), rhythm_core::Error>(())
/// ```
pub struct OwnedPlan(Pair);

impl OwnedPlan {
    /// Plans `detector` for `setup`.
    ///
    /// # Errors
    /// As for [`Detector::plan`].
    pub fn new(detector: impl Detector + 'static, setup: &Setup) -> Result<Self, Error> {
        Self::shared(Arc::new(detector), setup)
    }

    /// Plans a detector that is shared, or was chosen at run time. A `Box` converts with `into`.
    ///
    /// # Errors
    /// As for [`Detector::plan`].
    pub fn shared(detector: Arc<dyn Detector>, setup: &Setup) -> Result<Self, Error> {
        Pair::try_new(detector, |detector| detector.plan(setup)).map(Self)
    }

    /// Lets the detector learn from `table`, which the plan does not keep.
    ///
    /// # Errors
    /// If `table` does not have one column a sample, or as for [`Detector::learn`].
    pub fn learn(
        detector: Arc<dyn Detector>,
        setup: &Setup,
        table: ArrayView2<'_, f64>,
    ) -> Result<Self, Error> {
        setup.design().check_columns(table)?;
        Pair::try_new(detector, |detector| detector.learn(setup, table)).map(Self)
    }

    /// The detector that was planned.
    pub fn detector(&self) -> &dyn Detector {
        &**self.0.borrow_owner()
    }

    /// The plan itself, for code that takes any plan.
    pub fn plan(&self) -> &dyn Plan {
        &**self.0.borrow_dependent()
    }

    /// Fits every row, on all threads of the current `rayon` pool.
    ///
    /// # Errors
    /// If `rows` does not have one column a sample.
    pub fn fit(&self, rows: ArrayView2<'_, f64>) -> Result<Vec<Fit>, Error> {
        self.plan().fit(rows)
    }

    /// Scores every row, on all threads of the current `rayon` pool.
    ///
    /// # Errors
    /// If `rows` does not have one column a sample.
    pub fn score(&self, rows: ArrayView2<'_, f64>) -> Result<Vec<f64>, Error> {
        self.plan().score(rows)
    }
}

impl fmt::Debug for OwnedPlan {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("OwnedPlan").field(&self.detector()).finish()
    }
}

/// Plans that one thread keeps: enough for a score that combines every built-in method.
const MOST_KEPT: usize = 16;

/// A plan, and what it was made for.
struct Kept {
    detector: Arc<dyn Any>,
    times: Vec<f64>,
    periods: PeriodRange,
    plan: OwnedPlan,
}

thread_local! {
    /// The one used last comes last.
    static KEPT: RefCell<Vec<Kept>> = const { RefCell::new(Vec::new()) };
}

/// [`Detector::score`] for a detector that overrides [`Detector::plan`]: the plan's score, or NaN
/// if it refuses the series' times. The default plan calls `score`, so it would never return.
///
/// Each thread keeps its last 16 plans, and uses one again for an equal detector, times and periods.
///
/// ```
/// use rhythm_core::{Detector, Error, Noise, PeriodRange, Plan, Series, Setup};
/// use rhythm_core::numerics::{cosine_fit::CosineFit, kernel};
///
/// #[derive(Clone, PartialEq)]
/// struct Cosine;
///
/// impl Detector for Cosine {
///     fn name(&self) -> &str {
///         "cosine"
///     }
///
///     fn score(&self, series: Series<'_>) -> f64 {
///         rhythm_core::score_by_plan(self, series)
///     }
///
///     fn plan(&self, setup: &Setup) -> Result<Box<dyn Plan + '_>, Error> {
///         Ok(kernel::plan(setup.design(), CosineFit::new(setup, 1, Noise::INDEPENDENT)?))
///     }
/// }
///
/// let (times, values) = ([0.0, 4.0, 8.0, 12.0, 16.0, 20.0], [3.1, 5.0, 4.8, 2.9, 1.2, 1.0]);
/// assert!(Cosine.score(Series::new(&times, &values, PeriodRange::CIRCADIAN)?) > 3.0);
/// # Ok::<(), Error>(())
/// ```
pub fn score_by_plan<D>(detector: &D, series: Series<'_>) -> f64
where
    D: Detector + Clone + PartialEq + 'static,
{
    let suits = |kept: &Kept| {
        kept.detector.downcast_ref() == Some(detector)
            && kept.times == series.times()
            && kept.periods == series.periods()
    };
    let make = || {
        let detector = Arc::new(detector.clone());
        Some(Kept {
            plan: OwnedPlan::shared(detector.clone(), &series.setup().ok()?).ok()?,
            detector,
            times: series.times().to_vec(),
            periods: series.periods(),
        })
    };
    // The plan is taken out while it runs, as it may itself call another detector's score.
    let found = KEPT.with_borrow_mut(|all| Some(all.remove(all.iter().rposition(suits)?)));
    let Some(kept) = found.or_else(make) else {
        return f64::NAN;
    };
    let mut score = [f64::NAN];
    kept.plan.plan().score_block(series.as_row(), &mut score);
    KEPT.with_borrow_mut(|all| {
        if all.len() >= MOST_KEPT {
            all.remove(0);
        }
        all.push(kept);
    });
    score[0]
}
