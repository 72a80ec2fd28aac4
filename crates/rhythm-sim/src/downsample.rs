use rhythm_core::Table;

use crate::Error;

/// The table that sparser sampling would have given: the samples at `start`, `start + step`, and
/// so on, for `times` times at most. Replicates stay together.
///
/// ```
/// use rhythm_core::{Design, Table, ndarray::Array2};
///
/// let hourly = Table::new(vec!["Dbp".into()], Design::even(48, 1.0)?, Array2::zeros((1, 48)))?;
/// let sparse = rhythm_sim::downsample(&hourly, 1.0, 4.0, 3)?;
/// assert_eq!(sparse.design().times(), [1.0, 5.0, 9.0]);
/// assert!(rhythm_sim::downsample(&hourly, 0.5, 4.0, 3).is_err());
/// # Ok::<(), rhythm_core::Error>(())
/// ```
///
/// # Errors
/// If `step` is not positive, or no sample was taken at any of those times.
pub fn downsample(table: &Table, start: f64, step: f64, times: usize) -> Result<Table, Error> {
    Error::check("the step", step, step > 0.0 && step.is_finite(), "positive")?;
    let wanted = |&sample: &usize| {
        let steps = (table.design().times()[sample] - start) / step;
        (steps - steps.round()).abs() < 1e-6 && (0.0..times as f64).contains(&steps.round())
    };
    let samples: Vec<usize> = (0..table.design().samples()).filter(wanted).collect();
    table.select_samples(&samples)
}
