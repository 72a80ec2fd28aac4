use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::{
    Args,
    builder::{PathBufValueParser, TypedValueParser},
};
use rhythm::io::{self, Format, Output};
use same_file::Handle;

use super::one_of;
use crate::{Context, failure::usage};

/// Where the results go.
#[derive(Args)]
#[command(next_help_heading = "Output")]
pub(crate) struct OutputArgs {
    /// Write to a .tsv, .csv, .json, .jsonl or .xlsx file; add .gz to compress [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,

    /// The format of standard output, or of a file whose extension names none [default: tsv]
    #[arg(long, hide_short_help = true, value_parser = one_of([
        ("tsv", Format::Tsv),
        ("csv", Format::Csv),
        ("json", Format::Json),
        ("jsonl", Format::JsonLines),
        ("xlsx", Format::Xlsx),
    ]))]
    format: Option<Format>,
}

impl OutputArgs {
    /// The file, unless results go to standard output.
    pub(crate) fn path(&self) -> Option<&PathBuf> {
        self.output.as_ref().filter(|path| path.as_os_str() != "-")
    }

    /// Nothing is created until rows are written.
    pub(crate) fn output(&self, context: &Context) -> Result<Output> {
        let output = self.path().map_or(Ok(Output::stdout()), Output::file);
        let output = self
            .format
            .into_iter()
            .fold(output.map_err(usage)?, Output::with_format);
        output.check(0).map_err(usage)?;
        let listener = context.listener.clone();
        Ok(output.with_notes(move |note| listener.say(note)))
    }
}

/// A parser for the name of a file that is written in one of these formats.
pub(crate) fn file_of(formats: &'static [&'static str]) -> impl TypedValueParser<Value = PathBuf> {
    PathBufValueParser::new().try_map(|path| io::check_extension(&path, formats).map(|()| path))
}

/// Checks, before any work, that each output has a folder and replaces neither an input nor
/// another output.
pub(crate) fn check_outputs<'a>(
    outputs: impl IntoIterator<Item = &'a PathBuf>,
    inputs: impl IntoIterator<Item = &'a PathBuf>,
) -> Result<()> {
    let inputs: Vec<Handle> = inputs.into_iter().filter_map(|path| handle(path)).collect();
    let is_input = |handle: Option<Handle>| handle.is_some_and(|handle| inputs.contains(&handle));
    let mut places = Vec::new();
    for path in outputs {
        let refuse = |reason| {
            Err(usage(format_args!(
                "cannot write {}: {reason}",
                path.display()
            )))
        };
        if path.as_os_str() == "-" {
            return refuse("only the results can go to standard output");
        }
        let Some(place) = io::destination(path).ok().filter(|_| !path.is_dir()) else {
            return refuse(if path.is_dir() {
                "it is a folder"
            } else {
                "there is no such folder"
            });
        };
        if path.is_file() && is_input(handle(path)) {
            return refuse("it is an input of this run");
        }
        if places.contains(&place) && (path.is_file() || !path.exists()) {
            return refuse("it is named for two outputs");
        }
        places.push(place);
    }
    Ok(())
}

/// Only plain files are opened, since opening a named pipe would wait for its writer.
fn handle(path: &Path) -> Option<Handle> {
    if path.as_os_str() == "-" {
        return Handle::stdin().ok();
    }
    Handle::from_path(Some(path).filter(|path| path.is_file())?).ok()
}
