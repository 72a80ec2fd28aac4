use anyhow::Result;
use clap::Args;
use rhythm::{
    Call, Compared, Comparison, Groups, Status, Table, export,
    io::Output,
    report::{Figure, Page, Report},
};

use crate::{
    Context,
    args::{InputArgs, OutputArgs, PeriodArgs, PreparationArgs, ReportArgs, report},
    failure::usage,
    found::{Found, Outputs, SideFiles},
};

const EXAMPLES: &str = "\
Examples:
  rhythm compare counts.tsv.gz --samples samples.tsv --group diet --reference chow
  rhythm compare blood.csv --samples design.csv --group sleep --subject person
  rhythm compare counts.tsv.gz --samples samples.tsv --group diet,sex --modifier age
  rhythm compare liver.tsv --report liver.html -o changes.xlsx   # headers such as KO_ZT4_2

p_rhythm tests for any change of amplitude or peak time, and p_baseline for a change of level.";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
#[command(mut_arg("period", |period| period
    .value_name("PERIOD")
    .help("The period of all groups, or LO:HI for its middle [default: 24, for circadian times in hours]")))]
#[command(mut_arg("pool", |pool| pool.hide(true)))]
pub struct Compare {
    #[command(flatten)]
    input: InputArgs,
    #[command(flatten)]
    periods: PeriodArgs,

    /// The group that differences are counted from [default: the first]
    #[arg(long, value_name = "GROUP", help_heading = "Analysis")]
    reference: Option<String>,

    /// Call the rows whose q is below this
    #[arg(
        long,
        value_name = "Q",
        default_value_t = 0.05,
        help_heading = "Analysis"
    )]
    fdr_level: f64,

    /// Say `same` only if a change of amplitude this large is ruled out, as a share of the larger
    /// amplitude [default: 0.5]
    #[arg(long, value_name = "SHARE", help_heading = "Analysis")]
    amplitude_margin: Option<f64>,

    /// Say `same` only if a shift of the peak this large is ruled out [default: a twelfth of the
    /// period]
    #[arg(long, value_name = "TIME", help_heading = "Analysis")]
    peak_time_margin: Option<f64>,

    /// Leave in the noise that rows share, such as hidden factors and poor samples
    #[arg(long, help_heading = "Analysis")]
    no_factors: bool,

    /// Seeds the draws behind p_cycling
    #[arg(
        long,
        value_name = "N",
        hide_short_help = true,
        help_heading = "Analysis"
    )]
    seed: Option<u64>,

    #[command(flatten)]
    preparation: PreparationArgs,
    #[command(flatten)]
    output: OutputArgs,
    #[command(flatten)]
    report: ReportArgs,
}

impl Compare {
    fn comparison(&self) -> Result<Comparison, rhythm::Error> {
        let mut comparison = Comparison::new()
            .hidden_factors(!self.no_factors)
            .seed(self.seed.unwrap_or(rhythm::DEFAULT_SEED))
            .fdr_level(self.fdr_level)?;
        if let Some(share) = self.amplitude_margin {
            comparison = comparison.amplitude_margin(share)?;
        }
        if let Some(time) = self.peak_time_margin {
            comparison = comparison.peak_time_margin(time)?;
        }
        Ok(comparison)
    }

    pub(crate) fn run(self, context: &Context) -> Result<Box<dyn Found>> {
        let sides = SideFiles {
            report: self.report.path(),
            ..SideFiles::default()
        };
        let outputs = Outputs::new(context, &self.output, sides, self.input.paths())?;
        let comparison = self.comparison().map_err(usage)?;
        self.preparation.check()?;

        let dataset = self.input.read(context, None)?;
        let table = &dataset.table;
        let mut groups = match &dataset.groups {
            Some(labels) => Groups::new(labels)?,
            None if !table.design().conditions().is_empty() => {
                Groups::single(table.design().samples())
            }
            None => {
                return Err(usage(
                    "there are no groups to compare; name a sheet with --samples and its column of \
                     groups with --group",
                ));
            }
        };
        if let Some(name) = &self.reference {
            groups = groups.with_reference(name).map_err(usage)?;
        }
        let period = self.periods.resolve(table.design(), dataset.unit)?.middle();
        let compared = comparison
            .pipeline(self.preparation.pipeline_for(&dataset)?)
            .observer(context.observer())
            .period(period)?
            .run(table.values(), table.design(), &groups)?;
        summarise(context, &compared);
        outputs.write(Changes {
            report: report(
                context,
                "Changes of rhythm",
                Some((&self.input.table, &dataset)),
            ),
            table: dataset.table,
            compared,
        })
    }
}

struct Changes {
    table: Table,
    compared: Compared,
    report: Report,
}

impl Found for Changes {
    fn write(&self, output: &Output) -> Result<()> {
        Ok(export::write_comparison(
            output,
            &self.table,
            &self.compared,
        )?)
    }

    fn page(&self) -> Result<Page> {
        Ok(self.report.comparison(&self.table, &self.compared)?)
    }

    fn table(&self) -> Option<&Table> {
        Some(&self.table)
    }

    fn plots(&self, rows: &[usize]) -> Result<Vec<Figure>> {
        Ok(self
            .report
            .comparison_plots(&self.table, &self.compared, rows)?)
    }
}

fn summarise(context: &Context, compared: &Compared) {
    context.say(format_args!("transform: {}", compared.prepared().transform));
    context.say_all(&compared.prepared().steps);
    context.say(format_args!("period: {}", compared.period()));
    context.say(format_args!(
        "reference: {}; differences are counted from it",
        compared.groups().names()[0]
    ));
    context.say(format_args!("noise: {}", compared.noise()));

    let mut statuses = std::collections::BTreeMap::<Status, usize>::new();
    for tests in compared.tests() {
        *statuses.entry(tests.status).or_default() += 1;
    }
    let (tested, fdr) = (
        statuses.remove(&Status::Ok).unwrap_or(0),
        compared.fdr_level(),
    );
    let below = |q: &[f64]| q.iter().filter(|&&q| q < fdr).count();
    let (rhythms, baselines) = (below(compared.q_rhythm()), below(compared.q_baseline()));
    let untested: String = statuses
        .iter()
        .map(|(status, rows)| format!("; {rows} {status}"))
        .collect();
    context.say(format_args!(
        "of {tested} tested rows, {rhythms} have q_rhythm < {fdr} and {baselines} have q_baseline < {fdr}{untested}"
    ));
    let calls = Call::ALL.map(|call| format!("{} {call}", compared.count(call)));
    context.say(format_args!("calls: {}", calls.join(", ")));
    context.say(format_args!(
        "same: the intervals rule out a change of {:.0}% in amplitude and of {} in peak time",
        100.0 * compared.margin().amplitude,
        compared.margin().peak_time as f32
    ));
    if !compared.q_period().is_empty() {
        context.say(format_args!(
            "periods: {} rows have q_period < {fdr}",
            below(compared.q_period())
        ));
    }
    for effect in compared.effects() {
        context.say(format_args!(
            "effect of {}: {} rows have q < {fdr}",
            effect.name,
            below(&effect.q)
        ));
    }
    for (group, name) in compared.groups().names().iter().enumerate().skip(1) {
        let Some(shift) = compared.shift(group) else {
            continue;
        };
        let (share, way) = match shift.peak_time < 0.0 {
            true => (shift.earlier, "earlier"),
            false => (1.0 - shift.earlier, "later"),
        };
        context.say(format_args!(
            "{name}: of {} rhythms shared with the reference, {:.0}% peak {way}; the median is {:.2} \
             {way}, with {:.2} times the amplitude",
            shift.rows,
            100.0 * share,
            shift.peak_time.abs(),
            shift.amplitude_ratio
        ));
    }
    for note in compared.notes() {
        context.say(format_args!("note: {note}"));
    }
}
