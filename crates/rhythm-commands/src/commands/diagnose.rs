use anyhow::Result;
use clap::{Args, ValueEnum, builder::PossibleValuesParser};
use rhythm::{
    Setup,
    io::{Dataset, Output},
    null::{self, diagnostics::Diagnostics},
    report::Diagnosis,
};

use crate::{
    Context,
    args::{
        InputArgs, OutputArgs, PeriodArgs, PreparationArgs, ReportArgs, check_outputs, groups,
        name_left_out, report,
    },
};

const EXAMPLES: &str = "\
Examples:
  rhythm diagnose liver.tsv
  rhythm diagnose cdc28.tsv --period 85 --max-missing 0.25 --impute 10
  rhythm diagnose liver.tsv --show spectrum -o spectrum.csv

A background that is less correlated than the data's noise makes p-values too small.
Real rhythms add correlation, and power at their period, that no background should have.";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Diagnose {
    #[command(flatten)]
    input: InputArgs,
    #[command(flatten)]
    periods: PeriodArgs,

    /// A comma list of the backgrounds to set beside the data
    #[arg(
        long,
        value_name = "LIST",
        value_delimiter = ',',
        help_heading = "Analysis"
    )]
    #[arg(default_values = null::NAMES, value_parser = PossibleValuesParser::new(null::NAMES))]
    background: Vec<String>,

    /// The seed of all random draws
    #[arg(long, value_name = "N", default_value_t = rhythm::DEFAULT_SEED, help_heading = "Analysis")]
    seed: u64,

    #[command(flatten)]
    preparation: PreparationArgs,
    #[command(flatten)]
    output: OutputArgs,
    #[command(flatten)]
    report: ReportArgs,

    /// Which table to write
    #[arg(
        long,
        value_name = "WHAT",
        value_enum,
        default_value = "summary",
        help_heading = "Output"
    )]
    show: Show,
}

#[derive(Clone, Copy, ValueEnum)]
enum Show {
    /// Adjacent samples' correlation, the rows' AR(1) coefficients, and the power at the period
    Summary,
    /// The correlation between samples, by how many times lie between them
    Lags,
    /// The correlation between every two times
    Correlations,
    /// Each row's AR(1) coefficient
    Coefficients,
    /// The mean power at each Fourier period; white noise has 1
    Spectrum,
}

impl Diagnose {
    pub(crate) fn run(self, context: &Context) -> Result<()> {
        let outputs = self.output.path().into_iter().chain(self.report.path());
        check_outputs(outputs, self.input.paths())?;
        let output = self.output.output(context)?;
        let (dataset, examined) = self.examine(context)?;
        let report = report(context, "Noise", Some((&self.input.table, &dataset)));
        self.report
            .conclude(context, &report.diagnosis(&examined))?;
        write(&output, self.show, &examined)
    }

    fn examine(&self, context: &Context) -> Result<(Dataset, Vec<Diagnosis>)> {
        self.preparation.check()?;
        let mut dataset = self.input.read(context, None)?;
        let pipeline = self.preparation.pipeline_for(&dataset)?;
        let periods = self.periods.resolve(dataset.table.design(), dataset.unit)?;
        let prepared = pipeline.apply(&mut dataset.table)?;
        name_left_out(context, &dataset, &prepared.transform);
        context.say(format_args!("transform: {}", prepared.transform));
        context.say_all(&prepared.steps);

        let examine = |(group, samples): (Option<&str>, Vec<usize>)| {
            let table = dataset.table.select_samples(&samples)?;
            let setup = Setup::new(table.design().clone(), periods);
            let mut sources = vec![Diagnostics::new(&setup, table.values())?];
            for background in self
                .background
                .iter()
                .filter_map(|name| null::by_name(name))
            {
                match Diagnostics::of_background(&*background, &setup, table.values(), self.seed) {
                    Ok(diagnostics) => sources.push(diagnostics),
                    Err(error) => {
                        context.say(format_args!("left out {}: {error}", background.name()))
                    }
                }
            }
            Ok(Diagnosis {
                group: group.map(str::to_owned),
                setup,
                sources,
            })
        };
        let examined = groups(&dataset)
            .into_iter()
            .map(examine)
            .collect::<Result<_>>()?;
        Ok((dataset, examined))
    }
}

impl Show {
    fn columns(self) -> &'static [&'static str] {
        match self {
            Self::Summary => &[
                "rows",
                "adjacent_correlation",
                "adjacent_correlation_sd",
                "coefficient",
                "coefficient_sd",
                "power_at_period",
            ],
            Self::Lags => &["lag", "correlation", "correlation_sd"],
            Self::Correlations => &["time", "other_time", "correlation"],
            Self::Coefficients => &["coefficient"],
            Self::Spectrum => &["frequency", "period", "power"],
        }
    }

    /// The numbers of all lines, one line after another.
    fn numbers(self, found: &Diagnostics, setup: &Setup) -> Vec<f64> {
        let times = setup.design().distinct_times();
        match self {
            Self::Summary => {
                let (adjacent, coefficient) =
                    (found.correlations.at_lag(1), found.coefficient_summary());
                let (rows, power) = (
                    found.coefficients.len(),
                    found.power_at(setup.periods().middle()),
                );
                vec![
                    rows as f64,
                    adjacent.0,
                    adjacent.1,
                    coefficient.0,
                    coefficient.1,
                    power,
                ]
            }
            Self::Lags => {
                let lags = (1..times.len()).map(|lag| (lag as f64, found.correlations.at_lag(lag)));
                lags.flat_map(|(lag, (mean, sd))| [lag, mean, sd]).collect()
            }
            Self::Correlations => {
                let matrix = found.correlations.matrix();
                let pairs = matrix.indexed_iter().filter(|((a, b), _)| a < b);
                pairs
                    .flat_map(|((a, b), &correlation)| [times[a], times[b], correlation])
                    .collect()
            }
            Self::Coefficients => found.coefficients.clone(),
            Self::Spectrum => {
                let line = |&(frequency, power): &(f64, f64)| [frequency, frequency.recip(), power];
                found.spectrum.iter().flat_map(line).collect()
            }
        }
    }
}

fn write(output: &Output, show: Show, examined: &[Diagnosis]) -> Result<()> {
    let mut header = [&["source"], show.columns()].concat();
    header.extend(
        examined
            .iter()
            .any(|one| one.group.is_some())
            .then_some("group"),
    );
    let mut blocks = Vec::new();
    for Diagnosis {
        group,
        setup,
        sources,
    } in examined
    {
        blocks.extend(
            sources
                .iter()
                .map(|found| ((&found.source, group), show.numbers(found, setup))),
        );
    }
    let lines = blocks.iter().flat_map(|(labels, numbers)| {
        numbers
            .chunks(show.columns().len())
            .map(move |line| (labels, line))
    });
    let lines: Vec<_> = lines.collect();
    Ok(output.write_rows(&header, lines.len(), |index, row| {
        let (&(source, group), numbers) = lines[index];
        row.push(source);
        for &number in numbers {
            row.push(number);
        }
        if let Some(group) = group {
            row.push(group);
        }
    })?)
}
