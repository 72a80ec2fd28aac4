//! Noise that the rows of a table share.
//!
//! **Model.** A batch, a poor library or the mix of cells in a biopsy moves thousands of rows at
//! once. The samples' covariance is therefore a random draw about the orderly covariance of a
//! [`Noise`](rhythm_core::Noise), and however many rows show it, it is a single draw.
//!
//! 1. [`SampleCovariance`] measures it in the directions that no rhythm reaches.
//! 2. [`Evidence`] asks which kinds of order fit it better than chance would.
//! 3. [`Recolouring`] turns it into that orderly covariance, and leaves any rhythm as it is.
//!
//! The part of a factor that lies in the rhythm's own directions is found by regression over the
//! rows, as in RUV-4 and CATE. Unlike those methods this one chooses no number of factors: every
//! direction is scaled by its own variance.
//!
//! **Assumptions.** Given the orderly noise, the samples could have been dealt to the times at
//! random, and most rows' rhythms are unrelated to their loadings.
//!
//! **Cost.** Some 20 n² operations for each row learnt from, and n² for each row adjusted.

mod covariance;
mod evidence;
mod gaps;
mod orderly;
mod quietness;
mod recolouring;
mod spectrum;
mod subspaces;
mod tracks;

pub use covariance::SampleCovariance;
pub use evidence::{Belief, Evidence};
pub(crate) use orderly::FEWEST_TIMES;
pub use recolouring::Recolouring;
pub use subspaces::Subspaces;
pub(crate) use subspaces::nuisance_and_rhythm;

#[cfg(test)]
mod tests;
