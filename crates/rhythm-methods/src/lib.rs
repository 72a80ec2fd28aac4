//! Rhythm detectors: the five methods compared by Wu et al. (2014), the Fourier score, the cosinor,
//! Lomb-Scargle, RAIN, eJTK, the chi-square periodogram, and the omnibus detector for when the
//! waveform is unknown.
//!
//! Each is a [`Detector`]. Its [`Fit::p_nominal`](rhythm_core::Fit::p_nominal) is the published
//! p-value, which is not calibrated; `rhythm-null` gives calibrated ones.
//!
//! ```
//! use rhythm_core::{Design, Detector, PeriodRange, Setup, ndarray::Array2};
//! use rhythm_methods::Jtk;
//!
//! let setup = Setup::new(Design::even(24, 2.0)?, PeriodRange::CIRCADIAN);
//! let wave = |hour: f64| ((hour - 8.0) * std::f64::consts::TAU / 24.0).cos();
//! let data = Array2::from_shape_fn((1, 24), |(_, sample)| wave(2.0 * sample as f64));
//!
//! let fits = Jtk::new().plan(&setup)?.fit(data.view())?;
//! assert!((fits[0].rhythm.unwrap().peak_time - 8.0).abs() <= 1.0);
//! # Ok::<(), rhythm_core::Error>(())
//! ```

pub mod arser;
pub mod chi_square;
pub mod cosinor;
pub mod cosopt;
pub mod ejtk;
pub mod fisher;
pub mod fourier;
pub mod haystack;
pub mod jtk;
pub mod lomb_scargle;
pub mod omnibus;
pub mod rain;

mod digest;
mod pair_counts;
mod resample;
mod shapes;
mod single;

pub use arser::Arser;
pub use chi_square::ChiSquare;
pub use cosinor::Cosinor;
pub use cosopt::Cosopt;
pub use ejtk::Ejtk;
pub use fisher::Fisher;
pub use fourier::Fourier;
pub use haystack::Haystack;
pub use jtk::Jtk;
pub use lomb_scargle::LombScargle;
pub use omnibus::Omnibus;
pub use rain::Rain;
use rhythm_core::Detector;

/// The names of the built-in detectors.
pub const NAMES: [&str; 12] = [
    omnibus::NAME,
    fisher::NAME,
    cosopt::NAME,
    jtk::NAME,
    arser::NAME,
    haystack::NAME,
    fourier::NAME,
    cosinor::NAME,
    lomb_scargle::NAME,
    rain::NAME,
    ejtk::NAME,
    chi_square::NAME,
];

/// The built-in detector with one of the [`NAMES`], with its default settings.
pub fn by_name(name: &str) -> Option<Box<dyn Detector>> {
    Some(match name {
        omnibus::NAME => Box::new(Omnibus::new()),
        fisher::NAME => Box::new(Fisher::new()),
        cosopt::NAME => Box::new(Cosopt::new()),
        jtk::NAME => Box::new(Jtk::new()),
        arser::NAME => Box::new(Arser::new()),
        haystack::NAME => Box::new(Haystack::new()),
        fourier::NAME => Box::new(Fourier::new()),
        cosinor::NAME => Box::new(Cosinor::new()),
        lomb_scargle::NAME => Box::new(LombScargle::new()),
        rain::NAME => Box::new(Rain::new()),
        ejtk::NAME => Box::new(Ejtk::new()),
        chi_square::NAME => Box::new(ChiSquare::new()),
        _ => return None,
    })
}
