//! Tests of the crates together, through the facade.

mod behaviour;
mod calibration;
mod compare;
mod conformance;
mod kernels;
mod parity;
#[cfg(feature = "report")]
mod reports;
mod slow;
mod support;
