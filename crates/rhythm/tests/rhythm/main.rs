//! Tests of the crates together, through the facade.

mod parity;
mod support;
