//! Runs the real binary on files in a folder of each test's own.

mod compare;
mod detect;
mod files;
mod harness;
mod outputs;
mod period;
mod refusals;
mod reports;
mod shared_data;
mod sheets;
mod simulation;
mod situations;
