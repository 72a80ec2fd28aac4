mod benchmark;
mod simulated;

use std::path::PathBuf;

use anyhow::Result;
use clap::{Arg, Args};
use rhythm::io::parse_times;

use crate::{
    Context,
    args::{InputArgs, OutputArgs, ReportArgs, ScenarioArgs, TIMES, check_outputs},
};

const EXAMPLES: &str = "\
Examples:
  rhythm evaluate
  rhythm evaluate --times 0,4,...,44 --shape peak --amplitude 2 --method jtk,arser --background none
  rhythm evaluate --ar1 0.5 --method jtk,omnibus --background permutation
  rhythm evaluate liver.tsv --positives circadian.txt --negatives steady.txt

With no TABLE, each shape and amplitude is simulated apart.";

#[derive(Args)]
#[command(after_help = EXAMPLES, mut_args = adapt)]
pub struct Evaluate {
    #[command(flatten)]
    input: InputArgs,

    /// The ids in TABLE that are known to be rhythmic, one a line
    #[arg(long, value_name = "FILE", help_heading = "Benchmark")]
    #[arg(conflicts_with_all = ["SimulationArgs", "true_period"])]
    positives: Option<PathBuf>,

    /// The ids known not to be [default: all others]
    #[arg(
        long,
        value_name = "FILE",
        help_heading = "Benchmark",
        requires = "positives"
    )]
    negatives: Option<PathBuf>,

    #[command(flatten)]
    scenario: ScenarioArgs,
    #[command(flatten)]
    output: OutputArgs,
    #[command(flatten)]
    report: ReportArgs,
}

/// Makes the table optional, and gives the shared options the defaults of a comparison.
fn adapt(arg: Arg) -> Arg {
    match arg.get_id().as_str() {
        "table" => arg
            .required(false)
            .default_value("-")
            .hide_default_value(true)
            .requires("positives"),
        "times" => {
            arg.help("The times to simulate [default: 0,2,...,46], or those of TABLE's samples")
        }
        "method" => arg.default_value("all"),
        "rows" => arg.default_value("2000"),
        "amplitude" => arg
            .default_value("1")
            .help("A comma list of amplitudes to try, each one value or LO:HI"),
        "rhythmic" => arg.default_value("0.5"),
        _ if arg.get_help_heading() == Some("Input") => {
            arg.requires("positives").hide_short_help(true)
        }
        _ => arg,
    }
}

impl Evaluate {
    pub(crate) fn run(self, context: &Context) -> Result<()> {
        let lists = self.positives.iter().chain(&self.negatives);
        let inputs = self
            .input
            .paths()
            .chain(lists)
            .chain(&self.scenario.analysis.methods.models);
        let outputs = self.output.path().into_iter().chain(self.report.path());
        check_outputs(outputs, inputs)?;
        let output = self.output.output(context)?;
        match &self.positives {
            Some(positives) => {
                benchmark::write(&output, &benchmark::evaluate(context, &self, positives)?)
            }
            None => {
                let times = self
                    .input
                    .times
                    .clone()
                    .map_or_else(|| parse_times(TIMES), Ok)?;
                let trials = simulated::evaluate(context, &self.scenario, &times, &self.report)?;
                simulated::write(&output, &trials, self.scenario.fdr_level)
            }
        }
    }
}
