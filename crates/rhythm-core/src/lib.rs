//! The two traits of the rhythm crates, and the types they speak in.
//!
//! A [`Detector`] scores a series. A [`Background`] makes series that have no rhythm. Calibration,
//! simulation and reports are written against these two traits, so this crate alone is enough to
//! write a detector that works with all of them.
//!
//! Data are [`ndarray`] views with one series a row, one sample a column, and NaN for a gap.

mod background;
mod covariate;
mod design;
mod detector;
mod error;
mod findings;
mod fit;
mod grid;
mod noise;
mod observer;
mod period;
mod series;
mod setup;
mod table;

#[doc(hidden)]
pub mod numerics;

pub use background::{Background, Sampler};
pub use covariate::Covariate;
pub use design::Design;
pub use detector::{Detector, Plan};
pub use error::Error;
pub use findings::{Finding, Findings};
pub use fit::{Fit, Flags, Interval, Rhythm, Status};
pub use grid::Grid;
pub use ndarray;
pub use noise::Noise;
pub use observer::{Observer, Progress, Stage};
pub use period::PeriodRange;
pub use series::Series;
pub use setup::Setup;
pub use table::Table;

/// The seed of every random draw, unless the caller gives another.
pub const DEFAULT_SEED: u64 = 1;
