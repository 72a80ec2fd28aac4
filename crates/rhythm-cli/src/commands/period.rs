use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use rhythm::{
    Groups, PeriodRange, Table, export,
    io::{Dataset, Output},
    null::Calibration,
    recordings::{Group, Measured, PeriodAnalysis, SmoothBaseline, default_periods},
};

use crate::{
    args::{InputArgs, OutputArgs, PeriodArgs, ReportArgs, SeriesArgs, check_outputs},
    failure::usage,
    terminal::{Bar, say},
};

const EXAMPLES: &str = "\
Examples:
  rhythm period plate.csv -o periods.tsv --report plate.html
  rhythm period plate.csv --from 12 --to 120 --series layout.csv --by genotype --reference wt
  rhythm period flies.tsv --group-results groups.tsv
  rhythm simulate --recording luminescence --rows 24 --rhythmic 0.5 | rhythm period -

Each fit is: a smooth baseline + exp(-damping * time) * a wave of any shape";

/// The groups that the summary lists.
const MOST_GROUPS_TOLD: usize = 24;

#[derive(Args)]
#[command(after_help = EXAMPLES, next_help_heading = "Analysis")]
pub(crate) struct Period {
    /// LO:HI or one value, in the unit of the times [default: 18:34, for times in hours]
    #[arg(long, value_name = "RANGE")]
    period: Option<PeriodRange>,

    /// Leave out the samples before this time
    #[arg(long, value_name = "TIME", allow_negative_numbers = true)]
    from: Option<f64>,

    /// Leave out the samples after this time
    #[arg(long, value_name = "TIME", allow_negative_numbers = true)]
    to: Option<f64>,

    /// Give estimates and intervals without p and q, which take most of the time
    #[arg(long, conflicts_with = "seed")]
    no_test: bool,

    /// The seed of all random draws
    #[arg(long, value_name = "N", default_value_t = rhythm::DEFAULT_SEED)]
    seed: u64,

    #[command(flatten)]
    series: SeriesArgs,
    #[command(flatten)]
    input: InputArgs,
    #[command(flatten)]
    output: OutputArgs,
    #[command(flatten)]
    report: ReportArgs,

    /// Also write each group's means, and their differences from the reference
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    group_results: Option<PathBuf>,
}

impl Period {
    pub(crate) fn run(self) -> Result<()> {
        let outputs = self
            .output
            .path()
            .into_iter()
            .chain(&self.group_results)
            .chain(self.report.path());
        check_outputs(outputs, self.input.paths().chain(&self.series.series))?;
        let output = self.output.output()?;
        let group_output = self
            .group_results
            .as_ref()
            .map(Output::file)
            .transpose()
            .map_err(usage)?;
        let bar = Bar::new();
        let analysis = self.analysis(&bar).map_err(usage)?;

        let mut dataset = self.input.read(None)?;
        let conditions = split_conditions(&mut dataset)?;
        let table = &dataset.table;
        let labels = self.series.labels(table.ids(), conditions)?;
        if group_output.is_some() && labels.iter().all(Option::is_none) {
            return Err(usage(
                "--group-results needs groups, from --series or from names such as wt_1",
            ));
        }
        // The default is in hours, and this explains what to do in any other unit.
        let given = PeriodArgs {
            period: self.period,
        }
        .resolve(table.design(), dataset.unit)?;
        let periods = self
            .period
            .map_or_else(|| default_periods(table.design()), |_| Ok(given))?;
        let measured = analysis
            .periods(periods)
            .run(table.values(), table.design())?;
        drop(bar);
        let groups = measured.groups(&labels, self.series.reference.as_deref())?;
        summarise(&measured, &groups);

        // The results come last, since a closed pipe ends the run.
        if let Some(output) = group_output {
            export::write_recording_groups(&output, &groups)?;
        }
        self.report
            .write("Periods", Some((&self.input.table, &dataset)), |report| {
                Ok(report
                    .setting("Seed", self.seed)
                    .recordings(table, &measured, &groups)?)
            })?;
        Ok(export::write_recordings(
            &output,
            table.ids(),
            &measured,
            &groups,
        )?)
    }

    fn analysis(&self, bar: &Bar) -> Result<PeriodAnalysis, rhythm::Error> {
        let calibration = Calibration::new()
            .background(SmoothBaseline)
            .seed(self.seed);
        let analysis = match self.no_test {
            true => PeriodAnalysis::new().untested(),
            false => PeriodAnalysis::new().calibration(calibration.observer(bar.observer())),
        };
        let analysis = self
            .from
            .into_iter()
            .try_fold(analysis, PeriodAnalysis::from)?;
        self.to.into_iter().try_fold(analysis, PeriodAnalysis::to)
    }
}

/// Where the columns fall into conditions, a row holds one series for each. Gives each its own row,
/// and returns their conditions.
fn split_conditions(dataset: &mut Dataset) -> Result<Option<Vec<String>>> {
    let Some(labels) = dataset.groups.take() else {
        return Ok(None);
    };
    let (table, parts) = (&dataset.table, Groups::split(&labels));
    let (mut rows, mut conditions) = (Vec::new(), Vec::new());
    for (id, values) in table.ids().iter().zip(table.values().rows()) {
        for (label, columns) in &parts {
            if columns.iter().any(|&column| !values[column].is_nan()) {
                let mut own = vec![f64::NAN; values.len()];
                columns
                    .iter()
                    .for_each(|&column| own[column] = values[column]);
                rows.push((id, own));
                conditions.push((*label).to_owned());
            }
        }
    }
    dataset.table = Table::from_rows(table.design().clone(), rows)?;
    Ok(Some(conditions))
}

fn summarise(measured: &Measured, groups: &[Group]) {
    say(format_args!("period: {}", measured.setup().periods()));
    if let Some(background) = measured.background() {
        say(format_args!("background: {background}"));
    }
    say(measured);
    groups.iter().take(MOST_GROUPS_TOLD).for_each(say);
    if groups.len() > MOST_GROUPS_TOLD {
        say(format_args!(
            "--group-results writes all {} groups",
            groups.len()
        ));
    }
}
