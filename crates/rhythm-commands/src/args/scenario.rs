use anyhow::Result;
use clap::Args;
use rhythm::{
    Design, PeriodRange,
    sim::{Simulation, Spread},
};

use super::{AnalysisArgs, SimulationArgs, simulation::share};

/// Rows to simulate, and how to analyse and judge them.
#[derive(Args)]
pub(crate) struct ScenarioArgs {
    #[command(flatten)]
    pub(crate) simulation: SimulationArgs,

    /// The rhythms' period, or LO:HI to draw it for each row [default: the middle of --period]
    #[arg(
        long,
        value_name = "PERIOD",
        help_heading = "Simulation",
        hide_short_help = true
    )]
    true_period: Option<Spread>,

    #[command(flatten)]
    pub(crate) analysis: AnalysisArgs,

    /// Call the rows whose q is below this
    #[arg(long, value_name = "Q", default_value = "0.05", value_parser = share, help_heading = "Analysis")]
    pub(crate) fdr_level: f64,
}

impl ScenarioArgs {
    /// The periods to search, and one simulation for each amplitude.
    pub(crate) fn simulations(&self, design: &Design) -> Result<(PeriodRange, Vec<Simulation>)> {
        let periods = match (self.analysis.periods.period, self.true_period) {
            (None, Some(period)) => period.search_range().map_err(crate::failure::usage)?,
            _ => self
                .analysis
                .periods
                .resolve(design, Some(rhythm::io::TimeUnit::Hours))?,
        };
        let period = self.true_period.unwrap_or(periods.middle().into());
        Ok((
            periods,
            self.simulation
                .simulations(design, period, self.analysis.calibration.seed)?,
        ))
    }
}
