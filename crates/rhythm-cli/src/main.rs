//! The `rhythm` command: the commands of `rhythm-commands` on a terminal.

mod completions;
mod signals;
mod terminal;

use std::{io, process::ExitCode, sync::Arc};

use clap::{Parser, Subcommand};
use rhythm_commands::{Context, Fault, Listener, Threads};

use terminal::Terminal;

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
    command: Command,
    #[command(flatten)]
    threads: Threads,
}

#[derive(Subcommand)]
enum Command {
    #[command(flatten)]
    Work(rhythm_commands::Command),
    /// Print a completion script for a shell
    Completions(completions::Completions),
}

fn main() -> ExitCode {
    let terminal = Arc::new(Terminal::default());
    let (fault, message) = match run(Cli::parse(), terminal.clone()) {
        Ok(()) | Err((Fault::System(io::ErrorKind::BrokenPipe), _)) => return ExitCode::SUCCESS,
        Err(failure) => failure,
    };
    terminal.say(&format!("error: {message}"));
    ExitCode::from(if fault == Fault::Usage { 2 } else { 1 })
}

fn run(cli: Cli, terminal: Arc<Terminal>) -> Result<(), (Fault, String)> {
    let system = |error: io::Error| (Fault::System(error.kind()), error.to_string());
    signals::watch().map_err(system)?;
    let pool = cli.threads.pool().use_current_thread().build_global();
    pool.map_err(io::Error::other).map_err(system)?;
    let words = std::env::args_os()
        .skip(1)
        .map(|word| word.to_string_lossy().into_owned());
    match cli.command {
        Command::Work(command) => command
            .run(&Context::new(words.collect(), terminal))
            .map_err(|failure| (failure.fault(), failure.to_string())),
        Command::Completions(command) => command.run().map_err(system),
    }
}
