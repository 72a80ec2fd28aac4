//! Time courses with known answers, and measures of how well a detector finds them.
//!
//! A [`Simulation`] draws [`Waveform`]s and a [`NoiseModel`] on any design. The curves and
//! [`measures`] are those of Wu et al. (2014), *J. Biol. Rhythms* 29:231. [`conformance`] tests a detector of your own.
//!
//! ```
//! use rhythm_core::Design;
//! use rhythm_methods::{Fisher, Jtk};
//! use rhythm_null::Calibration;
//! use rhythm_sim::Simulation;
//!
//! let data = Simulation::new(Design::even(12, 4.0)?).run()?;
//! for method in data.evaluate(&[&Fisher::new(), &Jtk::new()], &Calibration::new())? {
//!     println!("{}: AUC {:.3}", method.method(), method.roc().auc());
//! #   assert!(method.roc().auc() > 0.85);
//! }
//! # Ok::<(), rhythm_core::Error>(())
//! ```

pub mod conformance;
mod downsample;
pub mod measures;
mod noise;
mod pilot;
mod power;
mod recording;
mod schedule;
mod simulated;
mod simulation;
mod spread;
mod truth;
mod waveform;

pub use downsample::downsample;
pub use noise::NoiseModel;
pub use pilot::Pilot;
pub use power::Power;
pub use recording::RecordingSimulation;
pub use rhythm_core::Error;
pub use schedule::Schedule;
pub use simulated::Simulated;
pub use simulation::Simulation;
pub use spread::{Spread, UnreadableSpread};
pub use truth::Truth;
pub use waveform::{Moment, Shape, Waveform};
