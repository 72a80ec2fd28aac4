mod summary;

use std::path::PathBuf;

use anyhow::Result;
use clap::{Args, CommandFactory};
use rhythm::{
    Outcome,
    export::{self, Record},
    io::{self, Dataset, Output},
};

use crate::{
    args::{AnalysisArgs, InputArgs, InputFile, OutputArgs, ReportArgs, check_outputs},
    failure::usage,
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
pub(crate) struct Detect {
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
    pub(crate) fn run(self) -> Result<()> {
        let outputs = self
            .output
            .path()
            .into_iter()
            .chain(&self.fitted)
            .chain(&self.record)
            .chain(self.report.path());
        check_outputs(
            outputs,
            self.input.paths().chain(&self.analysis.methods.models),
        )?;
        let output = self.output.output()?;
        let fitted = self
            .fitted
            .as_ref()
            .map(Output::file)
            .transpose()
            .map_err(usage)?;
        self.analysis.check()?;

        let mut files = self.record.is_some().then(Vec::new);
        let dataset = self.input.read(files.as_mut())?;
        let methods = self
            .analysis
            .methods
            .names(self.analysis.calibration.is_published());
        let parts = methods.len() * crate::args::groups(&dataset).len();
        output.check(parts * dataset.table.ids().len())?;
        let outcomes = self.analysis.analyse(&dataset, files.as_mut())?;
        summary::print(&outcomes, dataset.table.sample_names(), self.fdr_level);

        // The results come last, since a closed pipe ends the run.
        if let Some(fitted) = fitted {
            export::write_fitted(&fitted, &dataset.table, &outcomes)?;
        }
        if let Some((path, files)) = self.record.as_ref().zip(files) {
            io::write_file(path, self.record(&dataset, &outcomes, &files).to_string())?;
        }
        self.report
            .write("Rhythms", Some((&self.input.table, &dataset)), |report| {
                let report = report.setting("Seed", self.analysis.calibration.seed);
                Ok(report
                    .fdr_level(self.fdr_level)?
                    .detection(&dataset.table, &outcomes)?)
            })?;
        Ok(export::write_results(&output, &dataset.table, &outcomes)?)
    }

    /// Takes the options from clap, defaults included, so that none can be forgotten.
    fn record(&self, dataset: &Dataset, outcomes: &[Outcome], files: &[InputFile]) -> Record {
        let mut record =
            Record::new(outcomes, self.analysis.calibration.seed).reading(&dataset.summary);
        for file in files {
            record = record.input(&file.path.to_string_lossy(), &file.checksum);
        }
        let given = crate::Cli::command().get_matches();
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
        record
    }
}
