//! Find the rhythmic series among many noisy time courses, with calibrated p-values.
//!
//! An [`Analysis`] takes an array with one series a row, and the times of its columns:
//!
//! ```
//! use rhythm::{Analysis, Design, ndarray::array};
//!
//! let values = array![
//!     [0.2, -0.4, 0.1, 0.5, -0.3, 0.0, 0.4, -0.1, -0.5, 0.3, 0.1, -0.2],
//!     [3.1, 5.0, 4.8, 2.9, 1.2, 1.0, 3.0, 4.7, 5.1, 3.2, 0.9, 1.1],
//! ];
//! let outcome = Analysis::new().run(&values, &Design::even(12, 4.0)?)?;
//! println!("{outcome}"); // what was done and found, and what limits the design
//!
//! let findings = outcome.first();
//! assert_eq!(findings.discoveries(0.05), [1]);
//! assert_eq!(findings.fits()[1].rhythm.unwrap().peak_time.round(), 6.0);
//! # Ok::<(), rhythm::Error>(())
//! ```
//!
//! [`Table::from_rows`] makes such an array from vectors.
//!
//! Any [`Detector`] runs against any [`Background`], your own included.
//!
//! | Module | Holds |
//! |---|---|
//! | [`methods`] | The detectors, and their internals |
//! | [`null`] | Backgrounds, calibration, false discovery rates, noise diagnostics |
//! | [`noise`] | The steps by which a table's noise is learnt |
//! | [`numerics`] | Vector kernels, whitening and cosine fits, to build detectors from |
//! | [`prep`] | Filtering, transforms, imputation, normalisation |
//! | [`recordings`] | Period, peak time and damping of luminescence and activity |
//! | [`sim`] | Simulation, measures of performance, the conformance check |
//! | `io` | Tables and sample sheets in, results out; needs the feature `io` |
//! | `export` | Outcomes as result tables, fitted values and a record; needs the feature `io` |
//! | `report` | SVG plots and HTML reports; needs the feature `report` |
//!
//! No feature is on by default. The others are `xlsx` (Excel files), `serde`, and `lapack` (the
//! system's OpenBLAS for factorisations). Work is spread over the current `rayon` pool.

pub use rhythm_analysis::{Analysis, Outcome};
pub use rhythm_compare::{Call, Compared, Comparison, Groups};
pub use rhythm_core::{
    Annotation, Background, CommonPeriod, Covariate, DEFAULT_SEED, Design, Detector, Error,
    Estimate, Finding, Findings, Fit, Flags, Grid, Interval, Invariance, Learnt, Noise, Note,
    Observer, OwnedPlan, PeriodRange, Plan, Progress, Rhythm, RowNames, RowPrior, Sampler, Series,
    Setup, SharedNoise, SharedValues, Stage, Status, Table, distinct_names, ndarray, numerics,
    score_by_plan,
};
#[cfg(feature = "io")]
pub use rhythm_export as export;
#[cfg(feature = "io")]
pub use rhythm_io as io;
pub use rhythm_noise as noise;
pub use rhythm_null as null;
pub use rhythm_prep as prep;
pub use rhythm_recordings as recordings;
#[cfg(feature = "report")]
pub use rhythm_report as report;
pub use rhythm_sim as sim;

/// The detectors with their internals, and the comparison of groups.
pub mod methods {
    pub use rhythm_compare as compare;
    pub use rhythm_methods::*;
}
