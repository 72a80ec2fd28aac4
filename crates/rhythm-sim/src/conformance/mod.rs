//! Checks that a detector or a background keeps the promises that calibration relies on. Call
//! [`check`] or [`check_background`] from a test.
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

mod background;
mod properties;
#[cfg(test)]
mod tests;
mod tools;

use std::fmt;

use rhythm_core::{Background, Design, Detector, Error, PeriodRange, Setup};
use tools::{Fault, guarded};

/// Something that every detector must do, or, where it says so, every background.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Property {
    /// It can be planned for at least one of the designs. So can a background, which also refuses
    /// a table of the wrong width.
    Planning,
    /// Adding a constant to a row leaves its score alone, if [`Detector::invariance`] says so.
    ShiftInvariance,
    /// Multiplying a row by a positive number leaves its score alone, if it says so.
    ScaleInvariance,
    /// The order of the columns does not matter.
    ColumnOrder,
    /// A row with gaps is scored without them, or gets a status that says why not. A background
    /// keeps the gaps.
    Gaps,
    /// Constant, empty and infinite rows are not tested. They do not stop a background from
    /// imitating the others.
    UntestableRows,
    /// A row has one score: alone or in a block, from `score` or from `fit`. So has it one draw.
    Blocks,
    /// Scores, and draws, are the same in every run and on any number of threads.
    Determinism,
    /// Each p is in [0, 1], each peak time in [0, period), and each amplitude at least 0. A series
    /// gets the same estimates alone as in a table.
    Estimates,
    /// Strong cosines score higher than noise, and than a background's imitations of them.
    Sensitivity,
    /// The default calibration gives p < 0.05 to at most 7% of 2,000 rows of noise. For a detector
    /// that depends on a row's level, the background is permutation.
    FalsePositiveRate,
    /// A background imitates ordinary rows by finite series that vary with its normal numbers.
    Draws,
}

/// One property that is lacking.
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
        f.write_str("it does not conform")?;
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

/// Checks a detector on three circadian designs: even, replicated and uneven. A design that
/// the detector refuses is skipped.
///
/// # Errors
/// The properties that it lacks. A panic in the detector counts against the property under test.
pub fn check(detector: &dyn Detector) -> Result<(), Failures> {
    check_on(detector, &usual_setups())
}

/// [`check`] on setups of your own, for a detector that is meant for other designs or periods.
///
/// # Errors
/// As for [`check`].
pub fn check_on(detector: &dyn Detector, setups: &[Setup]) -> Result<(), Failures> {
    run(
        setups,
        |setup| properties::Trial::new(detector, setup),
        &properties::ALL,
    )
}

/// Checks a background on the designs of [`check`]. Whether it resembles your data's noise is
/// another question, which `rhythm_null`'s diagnostics answer.
///
/// ```
/// rhythm_sim::conformance::check_background(&rhythm_null::Permutation).unwrap();
/// ```
///
/// # Errors
/// As for [`check`].
pub fn check_background(background: &dyn Background) -> Result<(), Failures> {
    check_background_on(background, &usual_setups())
}

/// [`check_background`] on setups of your own.
///
/// # Errors
/// As for [`check`].
pub fn check_background_on(background: &dyn Background, setups: &[Setup]) -> Result<(), Failures> {
    run(
        setups,
        |setup| background::Trial::new(background, setup),
        &background::ALL,
    )
}

fn usual_setups() -> Vec<Setup> {
    let uneven = (0..20)
        .map(f64::from)
        .map(|i| 18.0 + 2.4 * i + 0.9 * (i * i).sin());
    let designs = [
        Design::even(24, 2.0),
        Design::replicated(12, 4.0, 2),
        Design::new(uneven),
    ];
    let setup = |design| Setup::new(design, PeriodRange::CIRCADIAN);
    designs.into_iter().flatten().map(setup).collect()
}

/// Runs each of the `tests` on each setup that `prepare` accepts.
fn run<'a, Trial>(
    setups: &'a [Setup],
    prepare: impl Fn(&'a Setup) -> Result<Trial, Error>,
    tests: &[(Property, impl Fn(&Trial) -> Result<(), Fault>)],
) -> Result<(), Failures> {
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
        match guarded(|| Ok(prepare(setup))) {
            Ok(Ok(trial)) => {
                planned = true;
                for (property, test) in tests {
                    guarded(|| test(&trial)).unwrap_or_else(|fault| fail(*property, fault));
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
