//! The types that the rhythm crates speak in. `rhythm-core` and `rhythm` re-export them.
//!
//! Data are [`ndarray`] views with one series a row, one sample a column, and NaN for a gap.

#[cfg(feature = "serde")]
mod any_float;
mod covariate;
mod design;
mod error;
mod estimate;
mod findings;
mod fit;
mod grid;
mod noise;
mod note;
mod observer;
mod period;
mod series;
mod setup;
mod table;
mod values;

pub use covariate::Covariate;
pub use design::Design;
pub use error::Error;
pub use estimate::Estimate;
pub use findings::{Finding, Findings};
pub use fit::{Fit, Flags, Interval, Rhythm, Status};
pub use grid::Grid;
pub use ndarray;
pub use noise::Noise;
pub use note::Note;
pub use observer::{Meter, Observer, Progress, Stage};
pub use period::PeriodRange;
pub use series::Series;
pub use setup::{CommonPeriod, Setup};
pub use table::{Annotation, RowNames, Table};
pub use values::SharedValues;

/// The seed of every random draw, unless the caller gives another.
pub const DEFAULT_SEED: u64 = 1;
