//! Tests of the crates together, through the facade.

mod behaviour;
mod calibration;
mod conformance;
mod kernels;
mod parity;
mod slow;
mod support;
