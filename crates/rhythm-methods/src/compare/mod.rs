//! Tests of whether a rhythm differs between groups.
//!
//! **Model.** Each group has its own baseline, cosine and sine at one known period (the
//! cosinor), and its own noise level. The groups share the covariates and whatever departs from a
//! cosine: higher harmonics, drift and damping. The same rhythm in each group therefore leaves
//! neither a difference nor inflated residuals, whatever its shape. Where a table's groups drift
//! apart over several cycles, each also gets a straight line.
//!
//! **Statistic.** A Wald test that the cosine and sine terms are equal, and another for the
//! baselines, with Welch's allowance for unequal noise. Variances are moderated towards a trend in
//! the mean, as in limma. Serial correlation, and disturbances that replicates share, are learnt
//! from the table and removed by generalised least squares. Where a covariate's classes are subjects,
//! nested within the groups or followed across them, they are the unit of replication.
//!
//! **Assumptions.** One period for all groups, and roughly normal noise that is independent between
//! them.
//!
//! **Cost.** For n samples and k terms (some 10 to 35, plus covariates), O(nk) a complete row and
//! O(nk²) a row with gaps.

mod basis;
mod correlation;
mod covariates;
mod fitter;
mod groups;
mod inference;
mod layout;
mod learning;
mod moderation;
mod regression;
mod results;
mod samples;
mod trend;
mod wald;
mod whitening;

use rayon::prelude::*;
use rhythm_core::{
    Design, Error, PeriodRange,
    ndarray::{ArrayView2, Axis},
    numerics::blocks::block_rows,
};

pub use groups::Groups;
pub use results::{Difference, Differences, Estimate, GroupFit, Tests};

use fitter::Fitter;
use inference::Inference;
use learning::Learnt;
use samples::Samples;

/// The name in error messages.
const METHOD: &str = "compare";

/// Compares the groups in every row of `table`, on all threads of the current `rayon` pool.
///
/// ```
/// use rhythm_core::{Design, Rhythm, ndarray::Array2};
/// use rhythm_methods::compare::{Groups, compare};
///
/// let design = Design::replicated(8, 3.0, 2)?;
/// let groups = Groups::new(["wild type", "mutant"].repeat(8))?;
/// let table = Array2::from_shape_fn((1, 16), |(_, sample)| {
///     let rhythm = Rhythm::new(24.0, [4.0, 10.0][sample % 2], 1.0, 5.0);
///     rhythm.value_at(design.times()[sample]) + 0.1 * (sample as f64).powi(2).sin()
/// });
/// let found = compare(table.view(), &design, &groups, 24.0)?;
/// assert!(found.tests()[0].p_rhythm < 0.01);
/// let shift = found.fits(0)[1].difference.unwrap().peak_time.unwrap();
/// assert!(shift.interval.unwrap().contains(6.0));
/// # Ok::<(), rhythm_core::Error>(())
/// ```
///
/// # Errors
/// If the table, design and groups differ in their number of samples, `period` is not a period, or
/// the design leaves a group's rhythm or the noise unknown.
pub fn compare(
    table: ArrayView2<'_, f64>,
    design: &Design,
    groups: &Groups,
    period: f64,
) -> Result<Differences, Error> {
    PeriodRange::fixed(period)?;
    Error::check_length(
        "columns, one for each time",
        design.samples(),
        table.ncols(),
    )?;
    Error::check_length("group labels", design.samples(), groups.of_samples().len())?;
    let samples = Samples::new(design, groups, period)?;
    let (samples, learnt) = Learnt::new(samples, table, period);

    let mut tests = vec![Tests::default(); table.nrows()];
    let mut fits = vec![GroupFit::default(); table.nrows() * samples.groups];
    let size = block_rows(table.ncols());
    let outputs = (tests.par_chunks_mut(size)).zip(fits.par_chunks_mut(size * samples.groups));
    let blocks: Vec<_> = table.axis_chunks_iter(Axis(0), size).collect();
    outputs.zip(blocks).for_each(|((tests, fits), block)| {
        let mut fitter = Fitter::new(&samples, &learnt.noise);
        let mut inference = Inference::new(&learnt.priors, samples.groups, period);
        let outputs = tests.iter_mut().zip(fits.chunks_mut(samples.groups));
        for ((tests, fits), row) in outputs.zip(block.rows()) {
            *tests = inference.describe(fitter.fit(row), fits);
        }
    });
    Ok(Differences {
        groups: samples.groups,
        tests,
        fits,
        summary: learnt.summary(&samples),
        notes: samples.notes,
    })
}
