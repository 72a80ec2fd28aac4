//! Numerics that the rhythm crates share. Not part of the stable interface.
//!
//! The fast paths put eight rows side by side in the lanes of one vector, so a kernel reads like
//! scalar code for one series, and gaps are a mask.

pub mod batch;
pub mod blocks;
pub mod cholesky;
pub mod correlation_test;
pub mod cosine_fit;
pub mod cosine_search;
pub mod imitation;
pub mod kernel;
pub mod lanes;
pub mod linalg;
pub mod matrix;
pub mod observed;
pub mod projector;
pub(crate) mod row_by_row;
pub mod scan;
pub mod special;
pub mod whitener;

mod cosine_intervals;
mod curve;
mod elementary;
mod level;
