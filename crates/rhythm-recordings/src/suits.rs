//! Which designs are recordings, and which periods to search in them.

use rhythm_core::{Design, Error, PeriodRange, Setup};

use crate::{DampedWave, model::Model};

/// With fewer cycles, a bend in the baseline and a rhythm cannot be told apart in one series.
const FEWEST_CYCLES: f64 = 3.0;

/// Every two hours is dense enough, and every three is not.
const STEPS_PER_CYCLE: f64 = 10.0;

/// One series must show its own baseline and noise. Studies that collect tissue stop short of this
/// (three days every two hours are 36 times), and gain more from what the whole table says.
const FEWEST_TIMES: usize = 48;

/// Whether the times are those of a recording, so that [`DampedWave`] and
/// [`SmoothBaseline`](crate::SmoothBaseline) are the better defaults.
///
/// A recording covers three or more cycles, with at least ten times a cycle and 48 in all. It has no
/// covariates or subjects, and its longest period is at most four times its shortest.
///
/// ```
/// use rhythm_core::{Design, PeriodRange};
/// use rhythm_recordings::suits;
///
/// assert!(suits(&Design::even(72, 1.0)?, PeriodRange::CIRCADIAN));
/// assert!(!suits(&Design::replicated(18, 4.0, 3)?, PeriodRange::CIRCADIAN));
/// assert!(!suits(&Design::even(48, 1.0)?, PeriodRange::CIRCADIAN));
/// # Ok::<(), rhythm_core::Error>(())
/// ```
pub fn suits(design: &Design, periods: PeriodRange) -> bool {
    // The period at the middle frequency.
    let cycle = periods.shortest() * periods.longest() / periods.middle();
    let (times, step) = (design.distinct_times().len(), design.step());
    let cycles = (design.span() + step) / cycle;
    // Times may have been rounded, and up to half of them may be lost to pauses.
    let is_dense =
        step * STEPS_PER_CYCLE <= 1.001 * cycle && 2.0 * times as f64 >= STEPS_PER_CYCLE * cycles;
    times >= FEWEST_TIMES
        && 1.001 * cycles >= FEWEST_CYCLES
        && is_dense
        && design.subjects().is_none()
        && Model::new(DampedWave::NAME, &Setup::new(design.clone(), periods)).is_ok()
}

/// 18 to 34 hours, which holds the common clock mutants, if the times can be hours.
///
/// # Errors
/// As for [`PeriodRange::default_for`].
pub fn default_periods(design: &Design) -> Result<PeriodRange, Error> {
    PeriodRange::default_for(design)?;
    PeriodRange::new(18.0, 34.0)
}
