//! From an error to a message, the option that settles it, and whose fault it is.

use std::{fmt, io};

use rhythm::io::{Problem, Role};

/// Why a command failed. It prints as the message, and then a line for each hint.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{text}")]
pub struct Failure {
    pub(crate) fault: Fault,
    pub(crate) text: String,
}

/// Where the cause of a [`Failure`] lies.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    /// A call names an option that there is not.
    UnknownOption,
    /// The options are wrong, or do not suit the table.
    Usage,
    /// The input is wrong.
    Data,
    /// A file could not be read or written.
    System(io::ErrorKind),
    /// Rhythm itself is wrong.
    Bug,
}

impl Failure {
    pub(crate) fn bug(text: &str) -> Self {
        Self {
            fault: Fault::Bug,
            text: text.to_owned(),
        }
    }

    /// Where the cause lies.
    pub fn fault(&self) -> Fault {
        self.fault
    }
}

/// A mistake in the options, not in the data.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
struct Usage(String);

pub(crate) fn usage(message: impl fmt::Display) -> anyhow::Error {
    Usage(message.to_string()).into()
}

pub(crate) fn explain(error: anyhow::Error) -> Failure {
    let in_file = error.downcast_ref::<rhythm::io::Error>();
    let (problem, in_analysis) = (
        in_file.map(rhythm::io::Error::problem),
        error.downcast_ref(),
    );
    let mut hints = Vec::from_iter(problem.and_then(hint));
    if let Some(others @ [_, ..]) = in_file.map(rhythm::io::Error::other_worksheets) {
        hints.push(format!(
            "--worksheet chooses another worksheet: {}",
            others.join(", ")
        ));
    }
    if in_analysis == Some(&rhythm::Error::TransformNeeded) {
        hints.push(
            "for read counts add --transform counts, and for measurements --transform log2 or \
             --transform none"
                .to_owned(),
        );
    }
    let fault = match (problem, in_analysis) {
        (Some(Problem::Io(system)), _) => Fault::System(system.kind()),
        (Some(Problem::SheetNeeded(_) | Problem::TimeCount { .. }), _)
        | (
            _,
            Some(
                rhythm::Error::CovariatesUnsupported { .. }
                | rhythm::Error::BackgroundNeeded { .. },
            ),
        ) => Fault::Usage,
        _ if error.is::<Usage>() => Fault::Usage,
        _ => Fault::Data,
    };
    let text = hints
        .iter()
        .fold(format!("{error:#}"), |text, hint| text + "\nhint: " + hint);
    Failure { fault, text }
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
