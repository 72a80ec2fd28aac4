use anyhow::Result;
use clap::{Args, builder::ArgPredicate};
use rhythm::{
    Design,
    io::{Output, parse_times},
    prep::Pipeline,
    report::{Page, PlannedPower, Report},
    sim::{Pilot, Schedule},
};

use crate::{
    Context,
    args::{OutputArgs, PilotArgs, ReportArgs, ScenarioArgs, TIMES, report},
    failure::usage,
    found::{Found, Outputs, SideFiles},
};

const EXAMPLES: &str = "\
Examples:
  rhythm power --times 0,4,...,44 --replicates 2
  rhythm power --times 0,3,...,21 --replicates 3 --amplitude 0.5,1 --sd 0.4 --ar1 0.3
  rhythm power --noise counts --amplitude 0.25,0.5 --rows 15000 --rhythmic 0.1 --planned-only
  rhythm power --times 0,4,...,44 --replicates 2 --pilot liver.tsv

`found` is the share of rhythms called, and `false_share` the share of calls that are false.
Beside the planned design stand even ones with the same number of samples.";

#[derive(Args)]
#[command(after_help = EXAMPLES, next_help_heading = "Simulation")]
#[command(mut_arg("rows", |rows| rows.default_value("10000")))]
#[command(mut_arg("amplitude", |amplitude| amplitude
    .default_value("1,1.5,2")
    .default_value_if("pilot", ArgPredicate::IsPresent, "0.25,0.5,1")
    .help("A comma list of amplitudes to try, each one value or LO:HI")))]
pub struct Power {
    /// The planned sampling times
    #[arg(long, value_name = "LIST", default_value = TIMES, allow_hyphen_values = true)]
    #[arg(value_parser = parse_times)]
    times: std::vec::Vec<f64>,

    /// Leave out the other designs of equal cost
    #[arg(long)]
    planned_only: bool,

    #[command(flatten)]
    pilot: PilotArgs,
    #[command(flatten)]
    scenario: ScenarioArgs,
    #[command(flatten)]
    output: OutputArgs,
    #[command(flatten)]
    report: ReportArgs,
}

impl Power {
    pub(crate) fn run(self, context: &Context) -> Result<Box<dyn Found>> {
        let (scenario, fdr) = (&self.scenario, self.scenario.fdr_level);
        let sides = SideFiles {
            report: self.report.path(),
            ..SideFiles::default()
        };
        let inputs = self.pilot.paths().chain(&scenario.analysis.methods.models);
        let outputs = Outputs::new(context, &self.output, sides, inputs)?;
        let (pilot, noise) = self.pilot.learn(context, &scenario.analysis)?.unzip();
        let assumptions = [
            scenario.simulation.describe_rows(),
            noise.unwrap_or_else(|| scenario.simulation.describe_noise()),
        ];
        context.say_all(&assumptions);
        let (period, lines) = self.lines(context, pilot.as_ref())?;
        let report = report(context, "What a design can detect", None).fdr_level(fdr)?;
        let report = assumptions.into_iter().fold(report, Report::assumption);
        let found = Powers {
            lines,
            period,
            fdr,
            report,
        };
        context.say(found.page()?.conclusion());
        outputs.write(found)
    }

    /// The period, and each method's power in each design at each amplitude.
    fn lines(&self, context: &Context, pilot: Option<&Pilot>) -> Result<(f64, Vec<PlannedPower>)> {
        let scenario = &self.scenario;
        let planned = scenario.simulation.design(&self.times)?;
        let (periods, simulations) = scenario.simulations(&planned)?;

        let mut lines = Vec::new();
        for design in self.designs(&planned, periods.middle())? {
            let analysis = scenario.analysis.analysis(
                context,
                std::slice::from_ref(&design),
                periods,
                false,
                None,
            )?;
            // The options prepared the pilot, and its imitations are on the resulting scale.
            let analysis = match pilot {
                Some(_) => analysis.pipeline(Pipeline::new().without_guessing()),
                None => analysis,
            };
            for (simulation, &amplitude) in simulations.iter().zip(&scenario.simulation.amplitude) {
                let estimates = simulation.clone().design(design.clone()).power_like(
                    pilot,
                    scenario.fdr_level,
                    |data| {
                        Ok::<_, rhythm::Error>(
                            analysis
                                .run(data.values(), data.design())?
                                .findings()
                                .to_vec(),
                        )
                    },
                );
                let estimates = match estimates {
                    Err(error) if design != planned => {
                        let (times, step) = (design.distinct_times().len(), design.step());
                        context.say(format_args!("left out {times} times {step} apart: {error}"));
                        break;
                    }
                    estimates => estimates.map_err(usage)?,
                };
                lines.extend(estimates.into_iter().map(|estimate| PlannedPower {
                    planned: design == planned,
                    design: design.clone(),
                    amplitude,
                    estimate,
                }));
            }
        }
        Ok((periods.middle(), lines))
    }

    /// The planned design, then its rivals.
    fn designs(&self, planned: &Design, period: f64) -> Result<Vec<Design>> {
        let mut designs = vec![planned.clone()];
        for schedule in Schedule::equal_cost(planned.samples(), period) {
            let design = schedule.design()?;
            if !self.planned_only && design != *planned {
                designs.push(design);
            }
        }
        Ok(designs)
    }
}

struct Powers {
    lines: Vec<PlannedPower>,
    period: f64,
    fdr: f64,
    report: Report,
}

impl Found for Powers {
    fn write(&self, output: &Output) -> Result<()> {
        let header = [
            "design",
            "times",
            "step",
            "replicates",
            "amplitude",
            "method",
            "found",
            "false_share",
            "found_standard_error",
            "false_share_standard_error",
            "caution",
        ];
        Ok(output.write_rows(&header, self.lines.len(), |index, row| {
            let PlannedPower {
                planned,
                design,
                amplitude,
                estimate,
            } = &self.lines[index];
            let times = design.distinct_times().len();
            row.push(if *planned { "planned" } else { "equal_cost" })
                .push(times)
                .push(design.step())
                .push(design.samples() as f64 / times as f64)
                .push(&amplitude.to_string())
                .push(&estimate.method)
                .push(estimate.found)
                .push(estimate.false_share)
                .push(estimate.standard_error)
                .push(estimate.false_share_error)
                .push(&self.lines[index].cautions(self.period, self.fdr).join("; "));
        })?)
    }

    fn page(&self) -> Result<Page> {
        Ok(self.report.power(self.period, &self.lines))
    }
}
