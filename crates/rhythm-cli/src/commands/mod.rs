//! One file a command.

mod completions;
mod detect;

use clap::Subcommand;

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Find which rows are rhythmic, with what period, peak time and amplitude
    Detect(Box<detect::Detect>),
    /// Print a completion script for a shell
    Completions(completions::Completions),
}

impl Command {
    pub(crate) fn run(self) -> anyhow::Result<()> {
        match self {
            Self::Detect(command) => command.run(),
            Self::Completions(command) => command.run(),
        }
    }
}
