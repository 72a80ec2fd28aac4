use std::fmt;

use ndarray::ArrayView2;

use crate::{Error, Fit, Plan, Series, Setup};

/// A test for rhythm.
///
/// Give it a name and one function from a series to a score. Blocks, threads, gaps, estimates and
/// calibrated p-values then come for free.
///
/// ```
/// use rhythm_core::{Design, Detector, PeriodRange, Series, Setup, ndarray::Array2};
///
/// /// How far the values lean towards one time of the cycle.
/// struct Lean;
///
/// impl Detector for Lean {
///     fn name(&self) -> &str {
///         "lean"
///     }
///
///     fn score(&self, series: Series<'_>) -> f64 {
///         let speed = std::f64::consts::TAU / series.periods().middle();
///         let (mean, sd) = (series.mean(), series.sd());
///         let pull = |wave: fn(f64) -> f64| -> f64 {
///             series.points().map(|(t, y)| wave(speed * t) * (y - mean) / sd).sum()
///         };
///         pull(f64::cos).hypot(pull(f64::sin))
///     }
/// }
///
/// let setup = Setup::new(Design::even(12, 4.0)?, PeriodRange::fixed(24.0)?);
/// let row = Array2::from_shape_fn((1, 12), |(_, i)| [1.0, 3.0, 1.0, 0.0, 0.0, 0.0][i % 6]);
/// let fits = Lean.plan(&setup)?.fit(row.view())?;
/// assert!((fits[0].rhythm.unwrap().peak_time - 4.0).abs() < 1e-9);
/// # Ok::<(), rhythm_core::Error>(())
/// ```
pub trait Detector: Send + Sync {
    /// The name in the `method` column.
    fn name(&self) -> &str;

    /// The settings that are not the defaults, such as `harmonics=2`. They are added to the name
    /// if another detector of the run has the same one: see [`distinct_names`](crate::distinct_names).
    fn settings(&self) -> Option<String> {
        None
    }

    /// How rhythmic one series is: larger is more rhythmic.
    ///
    /// Unless [`Detector::invariance`] says otherwise, the score must not change when a constant
    /// is added to the values, or when they are multiplied by a positive number. Return −∞ for no
    /// rhythm at all, and NaN if the series cannot be tested.
    fn score(&self, series: Series<'_>) -> f64;

    /// Adds your own estimates, statistic or published p to the fit of a series that was scored.
    /// `fit` arrives with the score and the best cosine's estimates. Only the default
    /// [`Detector::plan`] calls this, and never for background series.
    fn describe(&self, _series: Series<'_>, _fit: &mut Fit) {}

    /// Prepares for many rows that share one setup.
    ///
    /// The default calls [`Detector::score`] and [`Detector::describe`] on each row's observed
    /// values. Override it to compute references once, or to score several rows at a time.
    /// [`OwnedPlan`](crate::OwnedPlan) makes a plan that does not borrow the detector.
    ///
    /// # Errors
    /// If the method cannot use this design. The default needs three distinct times and refuses
    /// covariates and subjects, whose effects calibration then removes for it.
    fn plan(&self, setup: &Setup) -> Result<Box<dyn Plan + '_>, Error> {
        crate::row_by_row::plan(self, setup)
    }

    /// Prepares for one table, which it may learn from. Calibration calls this, and scores the
    /// background's series with the same plan. The default is [`Detector::plan`].
    ///
    /// Learn only what many rows agree on: a plan that favours the table's own rows over others
    /// like them gives p-values that are too small.
    ///
    /// # Errors
    /// As for [`Detector::plan`].
    fn learn(
        &self,
        setup: &Setup,
        _table: ArrayView2<'_, f64>,
    ) -> Result<Box<dyn Plan + '_>, Error> {
        self.plan(setup)
    }

    /// What the score ignores. The conformance check holds the detector to this.
    fn invariance(&self) -> Invariance {
        Invariance::all()
    }

    /// Whether the plan reads [`Setup::noise`] or [`Setup::prior_df`]. It is then made once for
    /// each kind of noise in a table, and sees rows in units of the noise expected of them.
    fn uses_noise(&self) -> bool {
        false
    }

    /// Plans for one series and fits it. For more than a few, plan once.
    ///
    /// Do not override this: tables never pass through it. Nor may `score` call it, unless you
    /// override `plan`.
    ///
    /// # Errors
    /// As for [`Design::new`](crate::Design::new) and [`Detector::plan`].
    fn fit(&self, series: Series<'_>) -> Result<Fit, Error> {
        let mut fit = [Fit::default()];
        self.plan(&series.setup()?)?
            .fit_block(series.as_row(), &mut fit);
        let [fit] = fit;
        Ok(fit)
    }
}

impl fmt::Debug for dyn Detector + '_ {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

bitflags::bitflags! {
    /// The changes to a series that leave a detector's score as it is.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    pub struct Invariance: u8 {
        /// Adding a constant. A detector without it can be calibrated only against a background
        /// that keeps each row's level, as permutation does.
        const SHIFT = 1;
        /// Multiplying by a positive number. A detector without it sees rows in units of the noise
        /// expected of them, where the background has learnt that.
        const SCALE = 1 << 1;
    }
}
