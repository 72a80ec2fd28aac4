use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::Args;
use rhythm::{
    io::{self, Dataset},
    report::{Page, Report},
};

use crate::Context;

/// Whether to write a report, and where.
#[derive(Args)]
pub(crate) struct ReportArgs {
    /// Also write a report with plots, as one HTML file that needs no network
    #[arg(long, value_name = "FILE.html", help_heading = "Output")]
    #[arg(value_parser = super::file_of(&["html", "htm"]))]
    report: Option<PathBuf>,
}

impl ReportArgs {
    pub(crate) fn path(&self) -> Option<&PathBuf> {
        self.report.as_ref()
    }

    /// Says the page's conclusion, and writes it if a report was asked for. Call it before writing
    /// the results, since a closed pipe ends the run.
    pub(crate) fn conclude(&self, context: &Context, page: &Page) -> Result<()> {
        context.say(page.conclusion());
        Ok(self
            .report
            .iter()
            .try_for_each(|path| io::write_file(path, page.to_html()))?)
    }
}

/// A report that names the command, and the table if there is one.
pub(crate) fn report(context: &Context, title: &str, input: Option<(&Path, &Dataset)>) -> Report {
    let file = input
        .and_then(|input| input.0.file_name())
        .filter(|&name| name != "-");
    let title = file.map_or(title.to_owned(), |file| {
        format!("{title} in {}", file.display())
    });
    let command = format!("rhythm {}", context.words.join(" "));
    let mut report = Report::new(title).setting("Command", command);
    if let Some((_, dataset)) = input {
        report = report.setting("Input", dataset.summary.join("\n"));
        report = dataset
            .unit
            .iter()
            .fold(report, |report, unit| report.unit(unit.to_string()));
    }
    report
}
