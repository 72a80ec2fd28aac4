//! Checks that a detector keeps the promises that calibration relies on. Call [`check`] from a
//! test.
//!
//! ```
//! use rhythm_core::{Detector, Series};
//! use rhythm_sim::conformance::{self, Property};
//!
//! struct Variance;
//!
//! impl Detector for Variance {
//!     fn name(&self) -> &str {
//!         "variance"
//!     }
//!
//!     fn score(&self, series: Series<'_>) -> f64 {
//!         series.sd().powi(2)
//!     }
//! }
//!
//! let failures = conformance::check(&Variance).unwrap_err();
//! assert!(failures.includes(Property::ScaleInvariance));
//! assert!(!failures.includes(Property::ShiftInvariance));
//! ```

mod properties;
#[cfg(test)]
mod tests;

use std::{
    fmt,
    panic::{AssertUnwindSafe, catch_unwind},
};

use properties::Trial;
use rhythm_core::{Design, Detector, Error, PeriodRange, Setup};

/// Something that every detector must do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Property {
    /// It can be planned for at least one of the designs.
    Planning,
    /// Adding a constant to a row leaves its score alone.
    ShiftInvariance,
    /// Multiplying a row by a positive number leaves its score alone.
    ScaleInvariance,
    /// The order of the columns does not matter.
    ColumnOrder,
    /// A row with gaps is scored without them, or gets a status that says why not.
    Gaps,
    /// Constant, empty and infinite rows are not tested.
    UntestableRows,
    /// A row has one score: alone or in a block, from `score` or from `fit`.
    Blocks,
    /// Scores are the same in every run and on any number of threads.
    Determinism,
    /// Each p is in [0, 1], each peak time in [0, period), and each amplitude at least 0. A series
    /// gets the same estimates alone as in a table.
    Estimates,
    /// Strong cosines score higher than noise.
    Sensitivity,
    /// The default calibration gives p < 0.05 to at most 7% of 2,000 rows of noise.
    FalsePositiveRate,
}

/// One property that a detector lacks.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Failure {
    /// Which.
    pub property: Property,
    /// What was seen, and in which design.
    pub detail: String,
}

/// Everything that a check found wrong. It prints one failure a line, also under `unwrap`.
#[derive(Clone, PartialEq, Eq)]
pub struct Failures(Vec<Failure>);

impl Failures {
    /// Whether this property failed.
    pub fn includes(&self, property: Property) -> bool {
        self.0.iter().any(|failure| failure.property == property)
    }

    /// The first failure of each property.
    pub fn as_slice(&self) -> &[Failure] {
        &self.0
    }

    fn add(&mut self, property: Property, detail: String) {
        if !self.includes(property) {
            self.0.push(Failure { property, detail });
        }
    }
}

impl fmt::Display for Failures {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("the detector does not conform")?;
        self.0
            .iter()
            .try_for_each(|failure| write!(f, "\n  {:?}: {}", failure.property, failure.detail))
    }
}

impl fmt::Debug for Failures {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Failures {}

/// Checks every [`Property`] on three circadian designs: even, replicated and uneven. A design that
/// the detector refuses is skipped.
///
/// # Errors
/// The properties that it lacks. A panic in the detector counts against the property under test.
pub fn check(detector: &dyn Detector) -> Result<(), Failures> {
    let uneven = (0..20)
        .map(f64::from)
        .map(|i| 18.0 + 2.4 * i + 0.9 * (i * i).sin());
    let designs = [
        Design::even(24, 2.0),
        Design::replicated(12, 4.0, 2),
        Design::new(uneven),
    ];
    let setup = |design| Setup::new(design, PeriodRange::CIRCADIAN);
    let setups: Vec<Setup> = designs.into_iter().flatten().map(setup).collect();
    check_on(detector, &setups)
}

/// [`check`] on setups of your own, for a detector that is meant for other designs or periods.
///
/// # Errors
/// As for [`check`].
pub fn check_on(detector: &dyn Detector, setups: &[Setup]) -> Result<(), Failures> {
    let mut failures = Failures(Vec::new());
    let (mut planned, mut refusal) = (false, "no setup was given".to_owned());
    for setup in setups {
        let design = setup.design();
        let (samples, times) = (design.samples(), design.distinct_times().len());
        let mut fail = |property, fault: Fault| {
            failures.add(
                property,
                format!("{} ({samples} samples at {times} times)", fault.0),
            );
        };
        match guarded(|| Ok(Trial::new(detector, setup))) {
            Ok(Ok(trial)) => {
                planned = true;
                for (property, test) in properties::ALL {
                    guarded(|| test(&trial)).unwrap_or_else(|fault| fail(property, fault));
                }
            }
            Ok(Err(error)) => refusal = error.to_string(),
            Err(fault) => fail(Property::Planning, fault),
        }
    }
    if !planned {
        failures.add(Property::Planning, refusal);
    }
    if failures.0.is_empty() {
        Ok(())
    } else {
        Err(failures)
    }
}

/// What went wrong in one test.
struct Fault(String);

impl From<Error> for Fault {
    fn from(error: Error) -> Self {
        Self(error.to_string())
    }
}

fn guarded<T>(work: impl FnOnce() -> Result<T, Fault>) -> Result<T, Fault> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|_| Err(Fault("it panicked".to_owned())))
}
