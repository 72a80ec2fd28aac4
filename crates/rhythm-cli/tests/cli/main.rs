//! Runs the real binary on files in a folder of each test's own.

mod compare;
mod detect;
mod files;
mod harness;
mod hints;
mod outputs;
mod period;
mod refusals;
mod reports;
mod safe_outputs;
mod shared_data;
mod sheets;
mod simulation;
mod situations;
