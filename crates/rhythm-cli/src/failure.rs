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
    if let Some(others @ [_, ..]) = error
        .downcast_ref()
        .map(rhythm::io::Error::other_worksheets)
    {
        say(format_args!(
            "hint: --worksheet chooses another worksheet: {}",
            others.join(", ")
        ));
    }
    if error.downcast_ref() == Some(&rhythm::Error::TransformNeeded) {
        say(
            "hint: for read counts add --transform counts, and for measurements --transform log2 or --transform none",
        );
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

fn hint(problem: &Problem) -> Option<String> {
    if let Problem::TimesInColumn(name) = problem {
        let name = quoted(name);
        return Some(format!(
            "if it does, use --time-column {name}; if it holds ids, use --id-column {name}"
        ));
    }
    fixed_hint(problem).map(str::to_owned)
}

/// A word as a shell needs it.
fn quoted(word: &str) -> String {
    if !word.is_empty()
        && word
            .chars()
            .all(|c| c.is_alphanumeric() || "_.".contains(c))
    {
        return word.to_owned();
    }
    format!("'{}'", word.replace('\'', r"'\''"))
}

fn fixed_hint(problem: &Problem) -> Option<&'static str> {
    Some(match problem {
        Problem::NoTimes(_) => {
            "give the times with --times 0,4,...,44, or a sheet of samples and times with \
             --samples; if a column holds them, name it with --time-column"
        }
        Problem::TimeCount { .. } => {
            "--times takes one time for each sample or set of replicates; --samples picks columns by name"
        }
        Problem::TimesRestart(_) => "say which, with --restarts days or --restarts replicates",
        Problem::AmbiguousDate(_) => {
            "give their order, with --dates day-first, month-first or year-first"
        }
        Problem::NotUtf8 | Problem::WrongEncoding => {
            "name the encoding of the table and the sheet, as in --encoding windows-1252 (Western), \
             windows-1251 (Cyrillic), shift_jis, gbk or utf-16le; or save the file as UTF-8"
        }
        Problem::Uncalculated => "open the workbook in a spreadsheet, recalculate it and save it",
        Problem::BlankIds(_) => "put an id on every line, or name another column with --id-column",
        Problem::SideBySide => {
            "lay it out as one table: one column of ids, and one header with names such as WT_ZT0 \
             and KO_ZT0; or one line a value, with the columns id, group, time and value"
        }
        Problem::SecondHeader => {
            "empty its first cell to have it read as labels, or remove it; if the first column \
             holds the times, name it with --time-column"
        }
        Problem::NotANumber(_) => "if it stands for a missing value, name it with --missing",
        Problem::AmbiguousDecimal(_) | Problem::MixedDecimals(_) => {
            "say which is the decimal mark, with --decimal point or --decimal comma"
        }
        Problem::UnevenConditions(_) => {
            "--pool takes them as replicates; --samples picks the columns to analyse"
        }
        Problem::UnclearColumn { role, .. } => match role {
            Role::Time => "name it with --time-column; if none does, give a sheet with --samples",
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
