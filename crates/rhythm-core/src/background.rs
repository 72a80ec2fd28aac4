use std::fmt;

use ndarray::{ArrayView2, ArrayViewMut2};

use crate::{Error, Learnt, Noise, Observer, Series, Setup};

/// A model of series that have no rhythm.
///
/// A background turns standard normal numbers into a series. It holds no generator, so results
/// depend on the seed alone, and calibration can reach very small p-values by nudging the numbers
/// behind a high score. That works best when a small change in them is a small change in the
/// series.
///
/// ```
/// use rhythm_core::{Background, Series};
///
/// struct RandomWalk;
///
/// impl Background for RandomWalk {
///     fn name(&self) -> &str {
///         "random-walk"
///     }
///
///     fn draw(&self, _like: Series<'_>, normals: &[f64], out: &mut [f64]) {
///         let mut level = 0.0;
///         for (value, step) in out.iter_mut().zip(normals) {
///             level += step;
///             *value = level;
///         }
///     }
/// }
/// ```
pub trait Background: Send + Sync {
    /// The name in summaries.
    fn name(&self) -> &str;

    /// Fills `out` with a series that resembles `like` but has no rhythm. `normals` and `out` have
    /// the length of `like`.
    fn draw(&self, like: Series<'_>, normals: &[f64], out: &mut [f64]);

    /// Prepares to imitate the rows of one table.
    ///
    /// The default calls [`Background::draw`] on a row's observed values, less the effect of any
    /// covariates, and keeps its gaps. Override it to learn from the whole table.
    ///
    /// # Errors
    /// If `table` does not have one column a sample, or the model cannot use this design.
    fn plan<'a>(
        &'a self,
        setup: &Setup,
        table: ArrayView2<'a, f64>,
    ) -> Result<Box<dyn Sampler + 'a>, Error> {
        crate::imitation::plan(self, setup, table)
    }

    /// Prepares for several groups of samples from one table, which may learn from each other.
    /// Calibration calls this, also for a single group. The default plans each group apart.
    ///
    /// # Errors
    /// As for [`Background::plan`], or [`Error::Cancelled`] if the observer says so.
    fn plan_groups<'a>(
        &'a self,
        groups: &[(Setup, ArrayView2<'a, f64>)],
        _observer: Option<&dyn Observer>,
    ) -> Result<Vec<Box<dyn Sampler + 'a>>, Error> {
        let plans = groups.iter().map(|(setup, table)| self.plan(setup, *table));
        plans.collect()
    }
}

impl fmt::Debug for dyn Background + '_ {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

/// A [`Background`] made ready for one table. Threads share it.
pub trait Sampler: Send + Sync {
    /// How many standard normal numbers one draw takes.
    fn normals(&self) -> usize;

    /// Which null distribution `row` is judged against, or `None` if it cannot be imitated. The
    /// draws for all rows of one stratum are pooled.
    fn stratum(&self, row: usize) -> Option<u32>;

    /// A number that is close for rows of one stratum whose draws are alike. The far tail is explored
    /// by moving from row to row in its order, which is steadier than jumping.
    fn likeness(&self, _row: usize) -> f64 {
        0.0
    }

    /// Fills line `i` of `out` with an imitation of the table's row `rows[i]`, gaps included, from
    /// line `i` of `normals`. Only rows that have a stratum are asked for.
    fn draw_block(&self, rows: &[usize], normals: ArrayView2<'_, f64>, out: ArrayViewMut2<'_, f64>);

    /// The table's typical noise, for the detectors' [`Setup`], if the background has learnt it.
    fn noise(&self) -> Option<Noise> {
        self.learnt().map(|learnt| learnt.setup.noise())
    }

    /// All else that the background has learnt: adjusted values, each stratum's noise, and the
    /// rows' expected variances.
    fn learnt(&self) -> Option<&Learnt> {
        None
    }

    /// One line on what the background found and does.
    fn summary(&self) -> Option<String> {
        None
    }
}
