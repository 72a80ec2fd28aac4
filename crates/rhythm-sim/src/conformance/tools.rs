//! What the checks of detectors and of backgrounds share.

use std::panic::{AssertUnwindSafe, catch_unwind};

use ndarray::Array2;
use rhythm_core::{Error, Setup};

use crate::{Shape, Simulation, measures::Roc};

/// What went wrong in one test.
pub(super) struct Fault(pub(super) String);

impl From<Error> for Fault {
    fn from(error: Error) -> Self {
        Self(error.to_string())
    }
}

pub(super) fn guarded<T>(work: impl FnOnce() -> Result<T, Fault>) -> Result<T, Fault> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|_| Err(Fault("it panicked".to_owned())))
}

pub(super) fn require(holds: bool, otherwise: impl FnOnce() -> String) -> Result<(), Fault> {
    holds.then_some(()).ok_or_else(|| Fault(otherwise()))
}

pub(super) fn on_threads<T: Send>(
    threads: usize,
    work: impl FnOnce() -> Result<T, Error> + Send,
) -> Result<T, Fault> {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build();
    let pool = pool.map_err(|error| Fault(error.to_string()))?;
    Ok(pool.install(work)?)
}

/// Cosines of amplitude 3 SD, and then rows of noise.
pub(super) fn cosines(
    setup: &Setup,
    (rhythmic, null): (usize, usize),
) -> Result<Simulation, Error> {
    Ok(Simulation::new(setup.design().clone())
        .rows(rhythmic, null)
        .waveform(Shape::Cosine)
        .amplitude(3.0)?
        .period(setup.periods().middle())?
        .search(setup.periods()))
}

/// Makes the first rows untestable, and says what each now holds.
pub(super) fn spoil(table: &mut Array2<f64>) -> [&'static str; 6] {
    let fillings = [0.0, 0.1, -1e300, f64::NAN, f64::NAN];
    for (mut row, value) in table.rows_mut().into_iter().zip(fillings) {
        row.fill(value);
    }
    (table[[4, 0]], table[[5, 0]]) = (1.0, f64::INFINITY);
    [
        "zeros",
        "0.1s",
        "-1e300s",
        "gaps",
        "one value",
        "values with an infinity",
    ]
}

/// How well the first `rhythmic` scores stand out from the rest. NaN comes last.
pub(super) fn auc(scores: Vec<f64>, rhythmic: usize) -> f64 {
    let rank = |score: f64| {
        if score.is_nan() {
            f64::INFINITY
        } else {
            -score
        }
    };
    let ranked = scores.into_iter().map(rank).enumerate();
    Roc::new(ranked.map(|(row, rank)| (rank, row < rhythmic))).auc()
}
