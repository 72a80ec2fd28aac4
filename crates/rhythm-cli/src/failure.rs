//! From an error to a message, the option that settles it, and an exit status.

use std::{fmt, io, process::ExitCode};

use rhythm::io::{Problem, Role};

use crate::terminal::say;

/// A mistake in the arguments, not in the data.
#[derive(Debug)]
struct Usage(String);

impl fmt::Display for Usage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Usage {}

/// An error that exits with status 2. Any other exits with 1.
pub(crate) fn usage(message: impl fmt::Display) -> anyhow::Error {
    Usage(message.to_string()).into()
}

pub(crate) fn report(error: &anyhow::Error) -> ExitCode {
    let problem = error.downcast_ref().map(rhythm::io::Error::problem);
    let system = match problem {
        Some(Problem::Io(system)) => Some(system),
        _ => error.downcast_ref::<io::Error>(),
    };
    if system.is_some_and(|system| system.kind() == io::ErrorKind::BrokenPipe) {
        return ExitCode::SUCCESS;
    }
    say(format_args!("error: {error:#}"));
    if let Some(hint) = problem.and_then(hint) {
        say(format_args!("hint: {hint}"));
    }
    let misused = matches!(
        problem,
        Some(Problem::SheetNeeded(_) | Problem::TimeCount { .. })
    );
    let misused = misused
        || matches!(
            error.downcast_ref(),
            Some(
                rhythm::Error::CovariatesUnsupported { .. }
                    | rhythm::Error::BackgroundNeeded { .. }
            )
        );
    ExitCode::from(if misused || error.is::<Usage>() { 2 } else { 1 })
}

fn hint(problem: &Problem) -> Option<&'static str> {
    Some(match problem {
        Problem::NoTimes(_) => {
            "give the times with --times 0,4,...,44, or a sheet of samples and times with --samples"
        }
        Problem::TimeCount { .. } => {
            "--times takes one time for each sample column; --samples picks columns by name"
        }
        Problem::NotANumber(_) => "if it stands for a missing value, name it with --missing",
        Problem::AmbiguousDecimal(_) | Problem::MixedDecimals(_) => {
            "say which is the decimal mark, with --decimal point or --decimal comma"
        }
        Problem::UnevenConditions(_) => {
            "--pool takes them as replicates; --samples picks the columns to analyse"
        }
        Problem::UnclearColumn { role, .. } => match role {
            Role::Time => "name it with --time-column",
            _ => "name it with --value-column",
        },
        Problem::UnnamedColumn => "name it in the header, or remove it",
        Problem::SheetNeeded(_) => "give the sheet with --samples",
        Problem::NoSamplesMatch(_) | Problem::SheetMismatch { .. } => {
            "samples are matched by name; --sample-column names the sheet's column of names"
        }
        Problem::MixedCovariate(_) => "to take its values as labels, write --covariate NAME:labels",
        Problem::NotAQuantity(_) => "for a column of labels, use --group",
        _ => return None,
    })
}
