//! Prepares a table of time courses for analysis.
//!
//! Each step is a function of an [`ndarray`] view with one series a row and NaN for a gap.
//! [`Transform`] chooses the scale, and [`Pipeline`] runs several steps in their proper order. No
//! step adds, removes or reorders rows, so results still line up with the ids.
//!
//! ```
//! use rhythm_core::ndarray::array;
//! use rhythm_prep::Transform;
//!
//! let intensities = array![[2.0, 8.0, 32.0]];
//! let (values, applied) = Transform::Log2.apply(intensities.view())?;
//! assert_eq!(values, array![[1.0, 3.0, 5.0]]);
//! assert!(applied.is_log2());
//! # Ok::<(), rhythm_core::Error>(())
//! ```

mod counts;
mod filter;
mod fingerprint;
mod impute;
mod pipeline;
mod quantile;
mod recognise;
mod scale;
mod size_factors;
mod transform;

pub use counts::log_counts;
pub use filter::well_observed;
pub use impute::impute;
pub use pipeline::{Pipeline, Prepared};
pub use quantile::quantile_normalise;
pub use rhythm_core::Error;
pub use scale::{log2, ratio_to_mean, standardise};
pub use size_factors::size_factors;
pub use transform::{Applied, Transform};
