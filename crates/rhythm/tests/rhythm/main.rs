//! Tests of the crates together, through the facade.

mod behaviour;
mod calibration;
mod compare;
mod conformance;
mod kernels;
mod parity;
mod slow;
#[cfg(feature = "report")]
mod reports;
mod support;
