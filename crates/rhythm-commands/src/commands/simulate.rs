use std::path::PathBuf;

use anyhow::Result;
use clap::{Args, builder::ArgPredicate};
use rhythm::{
    Table,
    io::{Output, parse_times},
    sim::{Spread, Truth},
};

use crate::{
    Context,
    args::{OutputArgs, RecordingArgs, SimulationArgs, TIMES},
    failure::usage,
    found::{Found, Outputs, SideFiles},
};

const EXAMPLES: &str = "\
Examples:
  rhythm simulate | rhythm detect -
  rhythm simulate --times 0,4,...,44 --replicates 2 --shape cosine,peak --ar1 0.5 -o table.tsv
  rhythm simulate --noise counts --rows 20000 --amplitude 0.5:1.5 -o counts.tsv --truth truth.tsv
  rhythm simulate --recording luminescence --period 22:28 --wander 0.3 --rows 96 -o plate.tsv

Each id names the row's shape; `flat` and `linear` rows have no rhythm.";

#[derive(Args)]
#[command(after_help = EXAMPLES, next_help_heading = "Simulation")]
pub struct Simulate {
    /// The sampling times
    #[arg(long, value_name = "LIST", default_value = TIMES, allow_hyphen_values = true)]
    #[arg(value_parser = parse_times)]
    #[arg(default_value_if("recording", ArgPredicate::IsPresent, "0,0.5,...,119.5"))]
    times: std::vec::Vec<f64>,

    /// The rhythms' period, or LO:HI to draw it for each row
    #[arg(
        long,
        value_name = "PERIOD",
        default_value = "24",
        alias = "true-period"
    )]
    period: Spread,

    #[command(flatten)]
    simulation: SimulationArgs,

    /// The seed of all random draws
    #[arg(long, value_name = "N", default_value_t = rhythm::DEFAULT_SEED)]
    seed: u64,

    #[command(flatten)]
    recording: RecordingArgs,
    #[command(flatten)]
    output: OutputArgs,

    /// Also write each row's shape, period, peak time and amplitude
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    truth: Option<PathBuf>,
}

impl Simulate {
    pub(crate) fn run(self, context: &Context) -> Result<Box<dyn Found>> {
        let sides = SideFiles {
            second: self.truth.as_ref(),
            ..SideFiles::default()
        };
        let outputs = Outputs::new(context, &self.output, sides, [])?;
        let design = self.simulation.design(&self.times)?;
        let [simulation] = &self
            .simulation
            .simulations(&design, self.period, self.seed)?[..]
        else {
            return Err(usage(
                "simulate takes one --amplitude; write LO:HI for a range",
            ));
        };
        let ((rhythmic, nulls), samples) = (self.simulation.rows(), design.samples());
        let data = match self
            .recording
            .simulation(&design, self.period)
            .map_err(usage)?
        {
            Some(recordings) => recordings.rows(rhythmic, nulls).seed(self.seed).run(),
            None => simulation.run(),
        };
        let data = data.map_err(usage)?;
        context.say(format_args!(
            "simulated {rhythmic} rhythmic and {nulls} null rows of {samples} samples"
        ));
        outputs.write(Made {
            truth: data.truth().to_vec(),
            table: data.into_table()?,
        })
    }
}

struct Made {
    table: Table,
    truth: Vec<Truth>,
}

impl Found for Made {
    fn write(&self, output: &Output) -> Result<()> {
        Ok(output.write_table(&self.table)?)
    }

    fn write_second(&self, output: &Output) -> Result<()> {
        write_truth(output, self.table.ids(), &self.truth)
    }
}

fn write_truth(output: &Output, ids: &[String], truths: &[Truth]) -> Result<()> {
    let header = [
        "id",
        "shape",
        "rhythmic",
        "period",
        "peak_time",
        "amplitude",
    ];
    let is_damped = truths.iter().any(|truth| truth.damping.is_some());
    let header: Vec<&str> = header
        .into_iter()
        .chain(is_damped.then_some("damping"))
        .collect();
    Ok(output.write_rows(&header, ids.len(), |index, row| {
        let truth = &truths[index];
        row.push(&ids[index])
            .push(&*truth.waveform)
            .push(usize::from(truth.is_rhythmic()))
            .push(truth.rhythm.map(|rhythm| rhythm.period))
            .push(truth.rhythm.map(|rhythm| rhythm.peak_time))
            .push(truth.rhythm.map(|rhythm| rhythm.amplitude));
        if is_damped {
            row.push(truth.damping);
        }
    })?)
}
