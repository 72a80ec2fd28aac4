//! What a command found, and the files that it goes to.

use std::path::PathBuf;

use anyhow::{Result, bail, ensure};
use rhythm::{
    Table,
    io::{self, Output},
    report::{Figure, Page},
};

use crate::{
    Context,
    args::{OutputArgs, check_outputs},
    failure::usage,
};

/// A command's findings, which can be written at once or asked for later.
pub(crate) trait Found: Send + Sync {
    fn write(&self, output: &Output) -> Result<()>;

    /// The second table: fitted values, the means of groups, or the truth of a simulation.
    fn write_second(&self, _output: &Output) -> Result<()> {
        bail!("these results have no second table")
    }

    fn page(&self) -> Result<Page> {
        bail!("these results have no report")
    }

    /// The table that was analysed.
    fn table(&self) -> Option<&Table> {
        None
    }

    /// One plot for each of these rows of that table.
    fn plots(&self, _rows: &[usize]) -> Result<Vec<Figure>> {
        bail!("these results have no plots of rows")
    }
}

/// The files besides the results that a command may be asked for.
#[derive(Default)]
pub(crate) struct SideFiles<'a> {
    pub(crate) second: Option<&'a PathBuf>,
    pub(crate) report: Option<&'a PathBuf>,
    /// The command writes this one itself.
    pub(crate) record: Option<&'a PathBuf>,
}

/// Where findings go. Nothing is created until they are written.
pub(crate) struct Outputs<'a> {
    context: &'a Context,
    results: Option<Output>,
    second: Option<Output>,
    report: Option<&'a PathBuf>,
}

impl<'a> Outputs<'a> {
    /// Finds any mistake in the files' names before the work starts.
    pub(crate) fn new(
        context: &'a Context,
        results: &'a OutputArgs,
        sides: SideFiles<'a>,
        inputs: impl IntoIterator<Item = &'a PathBuf>,
    ) -> Result<Self> {
        let paths = [results.path(), sides.second, sides.record, sides.report];
        check_outputs(paths.into_iter().flatten(), inputs)?;
        let is_wanted = context.prints_results || results.path().is_some();
        Ok(Self {
            context,
            results: is_wanted.then(|| results.output(context)).transpose()?,
            second: sides.second.map(Output::file).transpose().map_err(usage)?,
            report: sides.report,
        })
    }

    /// Refuses more lines of results than their format holds.
    pub(crate) fn check_room(&self, lines: usize) -> Result<()> {
        Ok(self
            .results
            .iter()
            .try_for_each(|output| output.check(lines))?)
    }

    pub(crate) fn write(self, found: impl Found + 'static) -> Result<Box<dyn Found>> {
        ensure!(!self.context.listener.has_left(), rhythm::Error::Cancelled);
        if let Some(output) = &self.second {
            found.write_second(output)?;
        }
        if let Some(path) = self.report {
            io::write_file(path, found.page()?.to_html())?;
        }
        // The results come last, since a closed pipe ends the run.
        if let Some(output) = &self.results {
            found.write(output)?;
        }
        Ok(Box::new(found))
    }
}
