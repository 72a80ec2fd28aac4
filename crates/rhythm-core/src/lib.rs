//! The two traits of the rhythm crates, and the types they speak in.
//!
//! A [`Detector`] scores a series. A [`Background`] makes series that have no rhythm. Calibration,
//! simulation and reports are written against these two traits, so this crate alone is enough to
//! write a detector that works with all of them.
//!
//! Data are [`ndarray`] views with one series a row, one sample a column, and NaN for a gap.

mod background;
mod detector;
mod imitation;
mod learnt;
mod names;
mod owned_plan;
mod row_by_row;

pub use background::{Background, Sampler};
pub use detector::{Detector, Invariance};
pub use learnt::{Learnt, RowPrior, SharedNoise};
pub use names::distinct_names;
pub use owned_plan::{OwnedPlan, score_by_plan};
pub use rhythm_numerics::{self as numerics, Plan};
pub use rhythm_types::*;
