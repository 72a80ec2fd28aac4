use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::Args;
use rhythm::{
    io::{self, Dataset},
    report::{Page, Report},
};

use crate::terminal::say;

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

    /// Writes the page that `make` gives, if a report was asked for. Call it before writing the
    /// results, since a closed pipe ends the run.
    pub(crate) fn write(
        &self,
        title: &str,
        input: Option<(&Path, &Dataset)>,
        make: impl FnOnce(Report) -> Result<Page>,
    ) -> Result<()> {
        let Some(path) = &self.report else {
            return Ok(());
        };
        let page = make(Self::report(title, input))?;
        Ok(io::write_file(path, page.to_html())?)
    }

    /// As [`ReportArgs::write`], but the page's conclusion is said whether or not it is written.
    pub(crate) fn conclude(
        &self,
        title: &str,
        input: Option<(&Path, &Dataset)>,
        make: impl FnOnce(Report) -> Result<Page>,
    ) -> Result<()> {
        let page = make(Self::report(title, input))?;
        say(page.conclusion());
        self.write(title, input, |_| Ok(page))
    }

    fn report(title: &str, input: Option<(&Path, &Dataset)>) -> Report {
        let file = input
            .and_then(|input| input.0.file_name())
            .filter(|&name| name != "-");
        let title = file.map_or(title.to_owned(), |file| {
            format!("{title} in {}", file.display())
        });
        let words = std::env::args_os()
            .skip(1)
            .map(|word| word.to_string_lossy().into_owned());
        let command = words.fold("rhythm".to_owned(), |command, word| command + " " + &word);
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
}
