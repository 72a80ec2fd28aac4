//! One file a command.

mod compare;
mod completions;
mod detect;
mod diagnose;
mod evaluate;
mod period;
mod power;
mod simulate;

use clap::Subcommand;

#[derive(Subcommand)]
pub(crate) enum Command {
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
    /// Print a completion script for a shell
    Completions(completions::Completions),
}

impl Command {
    pub(crate) fn run(self) -> anyhow::Result<()> {
        match self {
            Self::Detect(command) => command.run(),
            Self::Period(command) => command.run(),
            Self::Compare(command) => command.run(),
            Self::Diagnose(command) => command.run(),
            Self::Simulate(command) => command.run(),
            Self::Evaluate(command) => command.run(),
            Self::Power(command) => command.run(),
            Self::Completions(command) => command.run(),
        }
    }
}
