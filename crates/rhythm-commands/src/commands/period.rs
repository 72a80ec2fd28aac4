use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use rhythm::{
    Groups, PeriodRange, Table, export,
    io::{Dataset, Output},
    null::Calibration,
    recordings::{Group, Measured, PeriodAnalysis, SmoothBaseline, default_periods},
    report::{Figure, Page, Report},
};

use crate::{
    Context,
    args::{InputArgs, OutputArgs, PeriodArgs, ReportArgs, SeriesArgs, report},
    failure::usage,
    found::{Found, Outputs, SideFiles},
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
pub struct Period {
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
    pub(crate) fn run(self, context: &Context) -> Result<Box<dyn Found>> {
        let sides = SideFiles {
            second: self.group_results.as_ref(),
            report: self.report.path(),
            record: None,
        };
        let outputs = Outputs::new(
            context,
            &self.output,
            sides,
            self.input.paths().chain(&self.series.series),
        )?;
        let analysis = self.analysis(context).map_err(usage)?;

        let mut dataset = self.input.read(context, None)?;
        let conditions = split_conditions(&mut dataset)?;
        let table = &dataset.table;
        let labels = self.series.labels(context, table.ids(), conditions)?;
        if self.group_results.is_some() && labels.iter().all(Option::is_none) {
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
        let groups = measured.groups(&labels, self.series.reference.as_deref())?;
        summarise(context, &measured, &groups);
        outputs.write(Periods {
            report: report(context, "Periods", Some((&self.input.table, &dataset)))
                .setting("Seed", self.seed),
            table: dataset.table,
            measured,
            groups,
        })
    }

    fn analysis(&self, context: &Context) -> Result<PeriodAnalysis, rhythm::Error> {
        let calibration = Calibration::new()
            .background(SmoothBaseline)
            .seed(self.seed);
        let analysis = match self.no_test {
            true => PeriodAnalysis::new().untested(),
            false => PeriodAnalysis::new().calibration(calibration),
        }
        .observer(context.observer());
        let analysis = self
            .from
            .into_iter()
            .try_fold(analysis, PeriodAnalysis::from)?;
        self.to.into_iter().try_fold(analysis, PeriodAnalysis::to)
    }
}

struct Periods {
    table: Table,
    measured: Measured,
    groups: Vec<Group>,
    report: Report,
}

impl Found for Periods {
    fn write(&self, output: &Output) -> Result<()> {
        Ok(export::write_recordings(
            output,
            self.table.ids(),
            &self.measured,
            &self.groups,
        )?)
    }

    fn write_second(&self, output: &Output) -> Result<()> {
        Ok(export::write_recording_groups(output, &self.groups)?)
    }

    fn page(&self) -> Result<Page> {
        Ok(self
            .report
            .recordings(&self.table, &self.measured, &self.groups)?)
    }

    fn table(&self) -> Option<&Table> {
        Some(&self.table)
    }

    fn plots(&self, rows: &[usize]) -> Result<Vec<Figure>> {
        Ok(self
            .report
            .recording_plots(&self.table, &self.measured, rows)?)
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

fn summarise(context: &Context, measured: &Measured, groups: &[Group]) {
    context.say(format_args!("period: {}", measured.setup().periods()));
    if let Some(background) = measured.background() {
        context.say(format_args!("background: {background}"));
    }
    context.say(measured);
    groups
        .iter()
        .take(MOST_GROUPS_TOLD)
        .for_each(|group| context.say(group));
    if groups.len() > MOST_GROUPS_TOLD {
        context.say(format_args!(
            "--group-results writes all {} groups",
            groups.len()
        ));
    }
}
