mod summary;

use std::path::PathBuf;

use anyhow::Result;
use clap::{Args, CommandFactory};
use rhythm::{
    Outcome, Table,
    export::{self, Record},
    io::{self, Dataset, Output},
    report::{Figure, Page, Report},
};

use super::Words;
use crate::{
    Context,
    args::{AnalysisArgs, InputArgs, InputFile, OutputArgs, ReportArgs, groups, report},
    found::{Found, Outputs, SideFiles},
};

const EXAMPLES: &str = "\
Examples:
  rhythm detect liver.tsv -o results.tsv
  rhythm detect liver.xlsx --method jtk,arser --record run.json -o results.xlsx
  rhythm detect counts.csv.gz --samples samples.csv --group diet --covariate batch
  rhythm detect series_matrix.txt.gz --times 0,25,...,875 --period 270:330
  rhythm detect liver.tsv --method jtk --background none     # the published p

Each fit is: baseline + amplitude * cos(2 pi (time - peak_time) / period)";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Detect {
    #[command(flatten)]
    input: InputArgs,
    #[command(flatten)]
    analysis: AnalysisArgs,
    #[command(flatten)]
    output: OutputArgs,
    #[command(flatten)]
    report: ReportArgs,

    /// Count and plot the rows whose q is below this; the results hold every row
    #[arg(long, value_name = "Q", default_value = "0.05", value_parser = level, help_heading = "Analysis")]
    fdr_level: f64,

    /// Also write the fitted value of each row at each sample
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    fitted: Option<PathBuf>,

    /// Also write the version, checksums, options, seed, transform and numbers of tests as JSON
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    #[arg(value_parser = crate::args::file_of(&["json"]))]
    record: Option<PathBuf>,
}

fn level(text: &str) -> Result<f64, &'static str> {
    let level = text
        .parse()
        .ok()
        .filter(|&level| level > 0.0 && level < 1.0);
    level.ok_or("it must lie between 0 and 1, such as 0.05")
}

impl Detect {
    pub(crate) fn run(self, context: &Context) -> Result<Box<dyn Found>> {
        let sides = SideFiles {
            second: self.fitted.as_ref(),
            report: self.report.path(),
            record: self.record.as_ref(),
        };
        let AnalysisArgs {
            methods,
            calibration,
            ..
        } = &self.analysis;
        let outputs = Outputs::new(
            context,
            &self.output,
            sides,
            self.input.paths().chain(&methods.models),
        )?;
        self.analysis.check(context)?;

        let mut files = self.record.is_some().then(Vec::new);
        let dataset = self.input.read(context, files.as_mut())?;
        let detectors =
            methods.names(context, calibration.is_published()).len() + context.functions.len();
        outputs.check_room(detectors * groups(&dataset).len() * dataset.table.ids().len())?;
        let outcomes = self.analysis.analyse(context, &dataset, files.as_mut())?;
        summary::print(
            context,
            &outcomes,
            dataset.table.sample_names(),
            self.fdr_level,
        );

        if let Some((path, files)) = self.record.as_ref().zip(files) {
            io::write_file(
                path,
                self.record(context, &dataset, &outcomes, &files)?
                    .to_string(),
            )?;
        }
        outputs.write(Detected {
            report: report(context, "Rhythms", Some((&self.input.table, &dataset)))
                .setting("Seed", calibration.seed)
                .fdr_level(self.fdr_level)?,
            table: dataset.table,
            outcomes,
        })
    }

    /// Takes the options from clap, defaults included, so that none can be forgotten.
    fn record(
        &self,
        context: &Context,
        dataset: &Dataset,
        outcomes: &[Outcome],
        files: &[InputFile],
    ) -> Result<Record> {
        let mut record =
            Record::new(outcomes, self.analysis.calibration.seed).reading(&dataset.summary);
        for file in files {
            record = record.input(&file.path.to_string_lossy(), &file.checksum);
        }
        let given = Words::command().try_get_matches_from(&context.words)?;
        let given = given.subcommand().map_or(&given, |(_, own)| own);
        // These two defaults depend on the times. What was given replaces them below.
        for outcome in outcomes.iter().take(1) {
            let background = outcome.background().and_then(|line| line.split(':').next());
            record = record
                .option("method", outcome.first().method())
                .option("background", background.unwrap_or("none"));
        }
        for option in Self::augment_args(clap::Command::default()).get_arguments() {
            if let Some((name, values)) = option
                .get_long()
                .zip(given.get_raw(option.get_id().as_str()))
            {
                let values: Vec<_> = values.map(|value| value.to_string_lossy()).collect();
                record = record.option(name, &values.join(","));
            }
        }
        Ok(record)
    }
}

struct Detected {
    table: Table,
    outcomes: Vec<Outcome>,
    report: Report,
}

impl Found for Detected {
    fn write(&self, output: &Output) -> Result<()> {
        Ok(export::write_results(output, &self.table, &self.outcomes)?)
    }

    fn write_second(&self, output: &Output) -> Result<()> {
        Ok(export::write_fitted(output, &self.table, &self.outcomes)?)
    }

    fn page(&self) -> Result<Page> {
        Ok(self.report.detection(&self.table, &self.outcomes)?)
    }

    fn table(&self) -> Option<&Table> {
        Some(&self.table)
    }

    fn plots(&self, rows: &[usize]) -> Result<Vec<Figure>> {
        Ok(self
            .report
            .detection_plots(&self.table, &self.outcomes, rows)?)
    }
}
