use anyhow::Result;
use clap::Args;
use rhythm::{Call, Compared, Comparison, Groups, Status, export};

use crate::{
    args::{InputArgs, OutputArgs, PeriodArgs, PreparationArgs, ReportArgs, check_outputs},
    failure::usage,
    terminal::say,
};

const EXAMPLES: &str = "\
Examples:
  rhythm compare counts.tsv.gz --samples samples.tsv --group diet --reference chow
  rhythm compare blood.csv --samples design.csv --group sleep --covariate subject
  rhythm compare liver.tsv --report liver.html -o changes.xlsx   # headers such as KO_ZT4_2

p_rhythm tests for any change of amplitude or peak time, and p_baseline for a change of level.";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
#[command(mut_arg("period", |period| period
    .value_name("PERIOD")
    .help("The period of all groups, or LO:HI for its middle [default: 24, for circadian times in hours]")))]
#[command(mut_arg("pool", |pool| pool.hide(true)))]
pub(crate) struct Compare {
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

    /// Taken, as by every command, but the comparison draws nothing at random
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
    pub(crate) fn run(self) -> Result<()> {
        let outputs = self.output.path().into_iter().chain(self.report.path());
        check_outputs(outputs, self.input.paths())?;
        let output = self.output.output()?;
        let comparison = Comparison::new().pipeline(self.preparation.pipeline()?);
        let comparison = comparison.fdr_level(self.fdr_level).map_err(usage)?;

        let dataset = self.input.read(None)?;
        let Some(labels) = &dataset.groups else {
            return Err(usage(
                "there are no groups to compare; name a sheet with --samples and its column of \
                 groups with --group",
            ));
        };
        let mut groups = Groups::new(labels)?;
        if let Some(name) = &self.reference {
            groups = groups.with_reference(name).map_err(usage)?;
        }
        let table = &dataset.table;
        let period = self.periods.resolve(table.design(), dataset.unit)?.middle();
        let compared = comparison
            .period(period)?
            .run(table.values(), table.design(), &groups)?;
        summarise(&compared);

        self.report.write(
            "Changes of rhythm",
            Some((&self.input.table, &dataset)),
            |report| Ok(report.comparison(table, &compared)?),
        )?;
        Ok(export::write_comparison(&output, table, &compared)?)
    }
}

fn summarise(compared: &Compared) {
    say(format_args!("transform: {}", compared.prepared().transform));
    compared.prepared().steps.iter().for_each(say);
    say(format_args!("period: {}", compared.period()));
    say(format_args!(
        "reference: {}; differences are counted from it",
        compared.groups().names()[0]
    ));
    say(format_args!("noise: {}", compared.noise()));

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
    say(format_args!(
        "of {tested} tested rows, {rhythms} have q_rhythm < {fdr} and {baselines} have q_baseline < {fdr}{untested}"
    ));
    let calls = Call::ALL.map(|call| format!("{} {call}", compared.count(call)));
    say(format_args!("calls: {}", calls.join(", ")));
    for note in compared.notes() {
        say(format_args!("note: {note}"));
    }
}
