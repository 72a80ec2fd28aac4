//! [`Analysis`] settles the defaults for a table, and runs preparation, detectors and calibration
//! in order. Its result is an [`Outcome`]. The crate `rhythm` re-exports both.

mod analysis;
mod outcome;

pub use analysis::Analysis;
pub use outcome::Outcome;
