//! The outcomes of an [`Analysis`](rhythm_analysis::Analysis) as files: results, fitted values and a record.
//!
//! Each takes a slice of outcomes: one, or one for each group.

mod annotated;
mod comparison;
mod estimates;
mod record;
mod recordings;
mod results;

pub use comparison::write_comparison;
pub use record::Record;
pub use recordings::{write_recording_groups, write_recordings};
pub use results::{write_fitted, write_results};
