//! The commands of rhythm, with their options, defaults and messages.
//!
//! The command line parses a [`Command`] and runs it. The Python and R packages make a [`Call`],
//! whose options go through the same parser, so the three cannot disagree. To use rhythm from Rust,
//! take the crate `rhythm`: this one changes with the programs that it serves.

mod args;
mod call;
mod commands;
mod context;
mod failure;
mod found;

pub use args::Threads;
pub use call::{Block, Call, Event, Job, Results, Value, options};
pub use commands::Command;
pub use context::{Context, Listener};
pub use failure::{Failure, Fault};
