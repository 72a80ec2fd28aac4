//! One file a command.

mod compare;
mod detect;
mod diagnose;
mod evaluate;
mod period;
mod power;
mod simulate;

use clap::{Parser, Subcommand};

use crate::{Context, Failure, Threads, failure::explain, found::Found};

/// A whole command line.
#[derive(Parser)]
#[command(name = "rhythm", no_binary_name = true)]
pub(crate) struct Words {
    #[command(subcommand)]
    pub(crate) command: Command,
    #[command(flatten)]
    pub(crate) threads: Threads,
}

/// A command with its options, as `clap` parses it.
#[derive(Subcommand)]
pub enum Command {
    /// Find which rows are rhythmic, with what period, peak time and amplitude
    Detect(Box<detect::Detect>),
    /// Measure period, peak time and damping in long recordings of luminescence or activity
    Period(Box<period::Period>),
    /// Find which rhythms differ between groups
    Compare(Box<compare::Compare>),
    /// Set the data's autocorrelation and spectrum beside each background's
    Diagnose(Box<diagnose::Diagnose>),
    /// Make a table with known answers
    Simulate(Box<simulate::Simulate>),
    /// Compare methods on simulated rows, or on a table with known genes
    Evaluate(Box<evaluate::Evaluate>),
    /// Estimate what a planned design can detect, beside others of equal cost
    Power(Box<power::Power>),
}

impl Command {
    /// Runs it on the current `rayon` pool, and writes what it finds.
    ///
    /// # Errors
    /// If the options or the input are wrong, or a file cannot be written.
    pub fn run(self, context: &Context) -> Result<(), Failure> {
        self.find(context).map(drop).map_err(explain)
    }

    /// Also gives the findings of the commands that the packages have.
    pub(crate) fn find(self, context: &Context) -> anyhow::Result<Option<Box<dyn Found>>> {
        match self {
            Self::Detect(command) => command.run(context).map(Some),
            Self::Period(command) => command.run(context).map(Some),
            Self::Compare(command) => command.run(context).map(Some),
            Self::Simulate(command) => command.run(context).map(Some),
            Self::Power(command) => command.run(context).map(Some),
            Self::Diagnose(command) => command.run(context).map(|()| None),
            Self::Evaluate(command) => command.run(context).map(|()| None),
        }
    }
}
