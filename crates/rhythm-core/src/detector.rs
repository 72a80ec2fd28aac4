use std::fmt;

use ndarray::ArrayView2;

use crate::{Error, Fit, Series, Setup};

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

    /// How rhythmic one series is: larger is more rhythmic.
    ///
    /// The score must not change when a constant is added to the values, or when they are
    /// multiplied by a positive number. Return −∞ for no rhythm at all, and NaN if the series
    /// cannot be tested.
    fn score(&self, series: Series<'_>) -> f64;

    /// Adds your own estimates, statistic or published p to the fit of a series that was scored.
    /// `fit` arrives with the score and the best cosine's estimates. Only the default
    /// [`Detector::plan`] calls this, and never for background series.
    fn describe(&self, _series: Series<'_>, _fit: &mut Fit) {}

    /// Prepares for many rows that share one setup.
    ///
    /// The default calls [`Detector::score`] and [`Detector::describe`] on each row's observed
    /// values. Override it to compute references once, or to score several rows at a time.
    ///
    /// # Errors
    /// If the method cannot use this design. The default needs three distinct times and refuses
    /// covariates.
    fn plan(&self, setup: &Setup) -> Result<Box<dyn Plan + '_>, Error> {
        crate::numerics::row_by_row::plan(self, setup)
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

/// A [`Detector`] made ready for one [`Setup`]. Threads share it.
///
/// Implement the two `_block` methods. Call [`fit`](#method.fit) and [`score`](#method.score),
/// which check the data's shape and spread the blocks over threads.
pub trait Plan: Send + Sync {
    /// The number of samples that it was planned for.
    fn samples(&self) -> usize;

    /// Writes each row's [`Fit::score`]. This is all that calibration needs, so make it fast.
    ///
    /// `rows` has [`Plan::samples`] columns, in the design's order, and `scores` one entry a row.
    fn score_block(&self, rows: ArrayView2<'_, f64>, scores: &mut [f64]);

    /// Writes each row's fit, with the same score as [`Plan::score_block`].
    fn fit_block(&self, rows: ArrayView2<'_, f64>, fits: &mut [Fit]);

    /// Whether high scores grow like −ln p, or more slowly. Calibration then extends the far tail
    /// as an exponential, and otherwise, more cautiously, as a power law.
    fn has_exponential_tail(&self) -> bool {
        false
    }

    /// The smallest [`Fit::p_nominal`] that any row could reach in this design.
    fn smallest_p_nominal(&self) -> f64 {
        0.0
    }
}

impl dyn Plan + '_ {
    /// Fits every row, on all threads of the current `rayon` pool.
    ///
    /// # Errors
    /// If `rows` does not have one column a sample.
    pub fn fit(&self, rows: ArrayView2<'_, f64>) -> Result<Vec<Fit>, Error> {
        self.check(rows)?;
        crate::numerics::blocks::map_rows(rows, |block, fits| {
            self.fit_block(block, fits);
            Ok(())
        })
    }

    /// Scores every row, on all threads of the current `rayon` pool.
    ///
    /// # Errors
    /// If `rows` does not have one column a sample.
    pub fn score(&self, rows: ArrayView2<'_, f64>) -> Result<Vec<f64>, Error> {
        self.check(rows)?;
        crate::numerics::blocks::map_rows(rows, |block, scores| {
            self.score_block(block, scores);
            Ok(())
        })
    }

    fn check(&self, rows: ArrayView2<'_, f64>) -> Result<(), Error> {
        Error::check_length("columns, one for each time", self.samples(), rows.ncols())
    }
}
