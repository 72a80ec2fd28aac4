//! Learns the noise of a table of time courses. Both detection and comparison stand on it.
//!
//! [`Learner::learn`] takes these steps, each of which can also be called alone:
//!
//! | Step | Finds |
//! |---|---|
//! | [`other_rhythm`] | A stronger rhythm outside the period range, which becomes a covariate |
//! | [`FirstLook`] | The rows that may be rhythmic, and the period that they have in common |
//! | [`SampleCovariance`] | How the samples' residuals vary together, over many rows |
//! | [`Evidence`] | How far that supports autocorrelation, trends and noise shared by replicates |
//! | [`Recolouring`] | The linear map that takes out whatever else the rows share |
//! | [`Mixture`] | How the noise that is left differs from row to row |
//! | [`VariancePrior`] | The variance to expect of each row |
//!
//! The result, a [`NoiseModel`], is a [`Sampler`](rhythm_core::Sampler): it holds the adjusted table,
//! and draws series like its rows.

mod common_period;
mod first_look;
mod individuals;
mod learner;
pub mod marginals;
mod mixture;
mod model;
mod other_rhythm;
mod rows;
mod shared;
mod summary;
mod variance;

pub use first_look::FirstLook;
pub use individuals::Individuals;
pub use learner::Learner;
pub use mixture::Mixture;
pub use model::NoiseModel;
pub use other_rhythm::other_rhythm;
pub use rows::Rows;
pub use shared::{Belief, Evidence, Recolouring, SampleCovariance, Subspaces};
pub use variance::{Variance, VariancePrior};

#[cfg(test)]
mod testing;
