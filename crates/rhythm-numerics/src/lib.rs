//! What detectors are built from: regression on correlated noise, cosine fits and vector kernels.
//! `rhythm-core` and `rhythm` re-export this crate as `numerics`.
//!
//! The fast paths put eight rows side by side in the lanes of one vector, so a kernel reads like
//! scalar code for one series, and gaps are a mask. These are the parts that a detector starts from:
//!
//! | Item | Does |
//! |---|---|
//! | [`kernel::Kernel`], [`kernel::plan`] | Turns code for one batch into a [`Plan`], for every instruction set |
//! | [`batch::Batch`], [`lanes`] | Eight rows in time order, and arithmetic on them |
//! | [`projector::Nuisance`], [`projector::Projector`] | Removes the mean, covariates, subjects, trend and correlated noise |
//! | [`cosine_fit::CosineFit`] | Estimates period, peak time and amplitude, with intervals |
//! | [`matrix::Matrix`], [`sort::SortingNetwork`] | Multiplies by fixed templates, and sorts, in all lanes at once |
//! | [`linalg`], [`special`] | Factorisations and tail probabilities |
//!
//! The other modules are the steps that those are made of, open so that they can be measured and
//! reused. They may change between minor versions.

pub mod adjust;
pub mod batch;
pub mod blocks;
pub mod cholesky;
pub mod correlation_test;
pub mod cosine_fit;
pub mod cosine_search;
pub mod fdr;
pub mod kernel;
pub mod lanes;
pub mod linalg;
pub mod matrix;
pub mod observed;
pub mod projector;
pub mod random;
pub mod scan;
pub mod sort;
pub mod special;
pub mod whitener;

mod curve;
mod elementary;
mod level;
mod plan;

pub use plan::Plan;
