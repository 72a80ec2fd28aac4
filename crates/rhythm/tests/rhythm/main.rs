//! Tests of the crates together, through the facade.

mod conformance;
mod parity;
mod support;
