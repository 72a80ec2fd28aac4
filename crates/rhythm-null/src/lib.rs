//! Background models, calibrated p-values and false discovery rates for any rhythm detector.
//!
//! A [`Calibration`] fits a table with any [`Detector`](rhythm_core::Detector)s, scores series
//! drawn from any [`Background`], and compares the two. The default background, [`Adaptive`],
//! learns the table's noise. [`Permutation`], [`Gaussian`] and [`Ar1`] are those of Futschik &
//! Herzel (2008).

mod adaptive;
mod ar1;
mod calibration;
pub mod diagnostics;
mod draw;
mod fdr;
mod gaussian;
mod permutation;

pub use adaptive::Adaptive;
pub use ar1::{Ar1, Ar1Fit};
pub use calibration::{Calibrated, Calibration};
pub use draw::draw;
pub use fdr::{Fdr, weighted_q_values};
pub use gaussian::Gaussian;
pub use permutation::Permutation;
use rhythm_core::Background;
pub use rhythm_core::numerics::fdr::benjamini_hochberg;

/// The names of the built-in backgrounds.
pub const NAMES: [&str; 4] = [adaptive::NAME, permutation::NAME, gaussian::NAME, ar1::NAME];

/// The built-in background with one of the [`NAMES`].
pub fn by_name(name: &str) -> Option<Box<dyn Background>> {
    Some(match name {
        adaptive::NAME => Box::new(Adaptive),
        permutation::NAME => Box::new(Permutation),
        gaussian::NAME => Box::new(Gaussian),
        ar1::NAME => Box::new(Ar1),
        _ => return None,
    })
}
