//! Period, peak time, amplitude and damping of long recordings: luminescence from a plate, or
//! activity from a monitor.
//!
//! [`PeriodAnalysis`] gives each series' estimates with intervals and a calibrated p, and
//! [`Measured::groups`] compares groups of series. [`DampedWave`] and [`SmoothBaseline`] are the
//! same model as a detector and a background.
//!
//! **Model.** Samples are averaged into bins of about an hour, and activity is square-rooted and
//! cut at a death. The bins are the sum of a smooth baseline (an integrated random walk, as in
//! Wecker & Ansley 1983), a start-up transient, red and white noise, and up to five harmonics under
//! one exponential envelope. A Kalman filter gives the exact likelihood at any times. Estimates are
//! averaged over a grid of baselines and noises, and intervals also over a random walk of the phase.
//!
//! **Statistic.** The log likelihood ratio of the model with a rhythm against the model without,
//! less a cost for each harmonic and for damping.
//!
//! **Assumptions.** One rhythm, whose period is steady within 14 cycles. A longer recording is cut
//! into stretches, whose estimates are pooled.
//!
//! **Cost.** Linear in the samples. Rows with the same gaps share the work on the times.

mod analysis;
mod background;
mod binned;
mod bins;
mod detector;
mod filter;
mod groups;
mod measure;
mod model;
mod names;
mod noise;
mod posterior;
mod recording;
mod refine;
mod regression;
mod scan;
mod suits;
mod timeline;
mod waveform;

pub use analysis::{Measured, PeriodAnalysis};
pub use background::SmoothBaseline;
pub use detector::DampedWave;
pub use groups::{Difference, FDR, Group};
pub use names::groups_in_names;
pub use recording::{Oscillation, Point, Recording, Remarks};
pub use rhythm_core::Estimate;
pub use suits::{default_periods, suits};
