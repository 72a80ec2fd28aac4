//! Tests of the crates together, through the facade.

mod api;
mod behaviour;
mod calibration;
mod compare;
mod conformance;
mod kernels;
mod parity;
mod rain_ejtk;
mod real_noise;
#[cfg(feature = "report")]
mod reports;
mod slow;
mod support;
