mod summary;

use std::path::PathBuf;

use anyhow::Result;
use clap::{Args, CommandFactory};
use rhythm::{
    Analysis, Design, Detector, Outcome, PeriodRange, Setup,
    export::{self, Record},
    io::{self, Dataset, Output},
};

use crate::{
    args::{
        CalibrationArgs, InputArgs, InputFile, MethodArgs, OutputArgs, PeriodArgs, PreparationArgs,
        check_outputs,
    },
    failure::usage,
    terminal::{Bar, say},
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
    methods: MethodArgs,
    #[command(flatten)]
    periods: PeriodArgs,
    #[command(flatten)]
    calibration: CalibrationArgs,
    #[command(flatten)]
    preparation: PreparationArgs,
    #[command(flatten)]
    output: OutputArgs,

    /// Also write the fitted value of each row at each sample
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    fitted: Option<PathBuf>,

    /// Also write the version, checksums, options, seed, transform and numbers of tests as JSON
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    record: Option<PathBuf>,
}

impl Detect {
    pub(crate) fn run(self) -> Result<()> {
        let outputs = self
            .output
            .path()
            .into_iter()
            .chain(&self.fitted)
            .chain(&self.record);
        check_outputs(outputs, self.input.paths().chain(&self.methods.models))?;
        let output = self.output.output()?;
        let fitted = self
            .fitted
            .as_ref()
            .map(Output::file)
            .transpose()
            .map_err(usage)?;
        let analysis = Analysis::new().pipeline(self.preparation.pipeline()?);
        let calibration = self.calibration.calibration()?;

        let mut files = self.record.is_some().then(Vec::new);
        let detectors = self
            .methods
            .detectors(self.calibration.is_published(), files.as_mut())?;
        let dataset = self.input.read(files.as_mut())?;
        let periods = self.periods.resolve(dataset.table.design(), dataset.unit)?;
        let detectors = self.usable(detectors, &dataset, periods)?;

        let bar = Bar::new();
        let analysis = analysis
            .periods(periods)
            .calibration(calibration.observer(bar.observer()));
        let analysis = detectors
            .into_iter()
            .fold(analysis, Analysis::boxed_detector);
        let (values, design) = (dataset.table.values(), dataset.table.design());
        let outcomes = match &dataset.groups {
            Some(labels) => analysis.run_groups(values, design, labels)?,
            None => vec![analysis.run(values, design)?],
        };
        drop(bar);
        summary::print(&outcomes);

        // The results come last, since a closed pipe ends the run.
        if let Some(fitted) = fitted {
            export::write_fitted(&fitted, &dataset.table, &outcomes)?;
        }
        if let Some((path, files)) = self.record.as_ref().zip(files) {
            io::write_file(path, self.record(&dataset, &outcomes, &files).to_string())?;
        }
        Ok(export::write_results(
            &output,
            dataset.table.ids(),
            &outcomes,
        )?)
    }

    /// Of several detectors, leaves out those that cannot run, unless that is all of them.
    fn usable(
        &self,
        mut detectors: Vec<Box<dyn Detector>>,
        dataset: &Dataset,
        periods: PeriodRange,
    ) -> Result<Vec<Box<dyn Detector>>> {
        if detectors.len() == 1 {
            return Ok(detectors);
        }
        let designs = group_designs(dataset)?;
        let check = |detector: &dyn Detector| {
            if self.calibration.is_published() && detector.name() == "omnibus" {
                let method = detector.name().to_owned();
                return Err(rhythm::Error::BackgroundNeeded { method });
            }
            let plan = |design: &Design| {
                detector
                    .plan(&Setup::new(design.clone(), periods))
                    .map(drop)
            };
            designs.iter().try_for_each(plan)
        };
        detectors.retain(|detector| {
            let tell = |error: &_| say(format_args!("left out {}: {error}", detector.name()));
            check(&**detector).inspect_err(tell).is_ok()
        });
        anyhow::ensure!(
            !detectors.is_empty(),
            "none of the methods can use this design"
        );
        Ok(detectors)
    }

    /// Takes the options from clap, defaults included, so that none can be forgotten.
    fn record(&self, dataset: &Dataset, outcomes: &[Outcome], files: &[InputFile]) -> Record {
        let mut record = Record::new(outcomes, self.calibration.seed).reading(&dataset.summary);
        for file in files {
            record = record.input(&file.path.to_string_lossy(), &file.checksum);
        }
        let given = crate::Cli::command().get_matches();
        let given = given.subcommand().map_or(&given, |(_, own)| own);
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

fn group_designs(dataset: &Dataset) -> Result<Vec<Design>, rhythm::Error> {
    let design = dataset.table.design();
    let mut groups = std::collections::BTreeMap::<_, Vec<usize>>::new();
    for sample in 0..design.samples() {
        let label = dataset.groups.as_ref().map(|labels| &labels[sample]);
        groups.entry(label).or_default().push(sample);
    }
    groups
        .values()
        .map(|samples| design.select(samples))
        .collect()
}
