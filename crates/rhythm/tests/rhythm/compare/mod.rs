//! The comparison of groups. Run with `--nocapture` to see the figures of docs/compare.md.

mod error_rates;
mod exact;
mod liver;
mod odd_input;
mod power;
mod study;
