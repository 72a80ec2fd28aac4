//! The comparison of groups.

mod cases;
mod designs;
mod error_rates;
mod exact;
mod liver;
mod odd_input;
mod power;
mod study;
