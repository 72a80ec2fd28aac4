//! A command's options and messages in the words of a function call.

use std::{any::TypeId, path::PathBuf};

use clap::{Arg, CommandFactory, error::ContextKind};

use crate::{Failure, Fault, commands::Words};

pub(super) struct Wording {
    options: Vec<Arg>,
}

impl Wording {
    pub(super) fn new(command: &str) -> Self {
        let all = Words::command();
        let own = all
            .find_subcommand(command)
            .into_iter()
            .flat_map(clap::Command::get_arguments);
        Self {
            options: own.chain(all.get_arguments()).cloned().collect(),
        }
    }

    pub(super) fn option(&self, name: &str) -> Option<&Arg> {
        // `from` is a keyword in Python, where `from_` stands for it.
        let name = name.trim_end_matches('_').replace('_', "-");
        self.options.iter().find(|option| match option.get_long() {
            Some(long) => {
                long == name
                    || option
                        .get_all_aliases()
                        .is_some_and(|all| all.contains(&&*name))
            }
            None => option.get_id() == &name,
        })
    }

    /// Each option's name and help.
    pub(super) fn options(&self) -> Vec<(String, String)> {
        let described = |option: &Arg| {
            let mut help = self.sentence(&option.get_help()?.to_string());
            help = help.replace(" [default: standard output]", "");
            if option.get_action().takes_values() {
                let choices: Vec<String> = option
                    .get_possible_values()
                    .iter()
                    .map(|own| own.get_name().to_owned())
                    .collect();
                if !choices.is_empty() {
                    help += &format!(" [one of: {}]", choices.join(", "));
                }
                if let [default] = option.get_default_values() {
                    help += &format!(" [default: {}]", default.display());
                }
            }
            Some((option.get_long()?.replace('-', "_"), help))
        };
        self.options
            .iter()
            .filter(|option| !option.is_hide_set())
            .filter_map(described)
            .collect()
    }

    pub(super) fn failure(&self, failure: Failure) -> Failure {
        Failure {
            text: self.sentence(&failure.text),
            ..failure
        }
    }

    /// The first paragraph of what `clap` would print.
    pub(super) fn refusal(&self, error: &clap::Error) -> Failure {
        let text = error.to_string();
        let first = text
            .trim_start_matches("error: ")
            .split("\n\n")
            .next()
            .unwrap_or_default();
        let mut text = first.split_whitespace().collect::<Vec<_>>().join(" ");
        // A list of times may fill a screen.
        if let Some(given) = error
            .get(ContextKind::InvalidValue)
            .map(ToString::to_string)
            .filter(|given| given.len() > 40)
        {
            text = text.replacen(&format!(" '{given}' for "), " for ", 1);
        }
        for option in &self.options {
            let (Some(long), names) = (option.get_long(), option.get_value_names()) else {
                continue;
            };
            for name in names.unwrap_or_default() {
                text = text.replace(&format!("--{long} <{name}>"), &format!("--{long}"));
            }
            text = text.replace(&format!("'--{long}'"), &format!("--{long}"));
        }
        self.failure(Failure {
            fault: Fault::Usage,
            text,
        })
    }

    /// Turns `--fdr-level` into `fdr_level`, and `--transform counts` into `transform="counts"`.
    pub(super) fn sentence(&self, text: &str) -> String {
        let mut pieces = text.split("--");
        let mut sentence = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            let end = piece.find(|c: char| !c.is_ascii_alphanumeric() && c != '-');
            let (long, rest) = piece.split_at(end.unwrap_or(piece.len()));
            let name = long.replace('-', "_");
            sentence += &match self.option(long).map(|option| value_of(option, rest)) {
                None => format!("--{piece}"),
                Some(None) => format!("`{name}`{rest}"),
                Some(Some((value, rest))) => format!("{name}=\"{value}\"{rest}"),
            };
        }
        sentence.replace("`rhythm compare`", "`compare`")
    }
}

pub(super) fn names_a_file(option: &Arg) -> bool {
    option.get_value_parser().type_id() == TypeId::of::<PathBuf>()
}

pub(super) fn names_an_input(option: &Arg) -> bool {
    names_a_file(option) && option.get_help_heading() != Some("Output")
}

/// The value that `text` opens with, and the rest of it, unless it goes on as prose.
fn value_of<'a>(option: &Arg, text: &'a str) -> Option<(&'a str, &'a str)> {
    let text = text
        .strip_prefix(' ')
        .filter(|_| option.get_action().takes_values())?;
    if let Some(quoted) = text.strip_prefix('\'') {
        return quoted.split_once('\'');
    }
    let word = text
        .split([' ', '\n'])
        .next()?
        .trim_end_matches([',', ';', '.', ')']);
    let rest = &text[word.len()..];
    let is_value = option
        .get_possible_values()
        .iter()
        .any(|own| own.get_name() == word)
        || !word.chars().all(|c| c.is_ascii_lowercase()) && !word.starts_with(['-', '(', '['])
        || rest.is_empty()
        || rest.starts_with(';');
    (is_value && !word.is_empty()).then_some((word, rest))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn options_in_messages_become_arguments() {
        let wording = Wording::new("detect");
        for (typed, called) in [
            (
                "add --transform counts, or --transform none",
                r#"add transform="counts", or transform="none""#,
            ),
            (
                "give it with --period LO:HI, in hours",
                r#"give it with period="LO:HI", in hours"#,
            ),
            (
                "--pool takes them; --samples picks some",
                "`pool` takes them; `samples` picks some",
            ),
            (
                "use --time-column 'Time (h)'; or --id-column gene",
                r#"use time_column="Time (h)"; or id_column="gene""#,
            ),
            ("`a--b` and -- stay", "`a--b` and -- stay"),
        ] {
            assert_eq!(wording.sentence(typed), called);
        }
    }
}
