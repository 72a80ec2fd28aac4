//! The `rhythm` command: arguments in, library calls out.

mod args;
mod commands;
mod failure;
mod signals;
mod terminal;

use std::process::ExitCode;

use clap::Parser;

const EXAMPLES: &str = "\
Examples:
  rhythm simulate | rhythm detect -
  rhythm detect liver.tsv -o results.tsv
  rhythm detect counts.csv.gz --samples samples.csv --group genotype
  rhythm detect --help

Results go to standard output, and the summary to standard error.
The exit status is 0 on success, 1 for bad data and 2 for bad usage.";

/// Find the rhythmic series among many noisy time courses, with calibrated p-values.
#[derive(Parser)]
#[command(name = "rhythm", version, after_help = EXAMPLES, max_term_width = 100)]
struct Cli {
    #[command(subcommand)]
    command: commands::Command,

    /// Threads to use; results do not depend on it [default: one a core]
    #[arg(long, global = true, value_name = "N", help_heading = "General")]
    #[arg(value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
}

fn main() -> ExitCode {
    match run(Cli::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => failure::report(&error),
    }
}

fn run(cli: Cli) -> anyhow::Result<()> {
    signals::watch()?;
    rayon::ThreadPoolBuilder::new()
        .num_threads(cli.threads.map_or(0, usize::from))
        .use_current_thread()
        .build_global()?;
    cli.command.run()
}
