use anyhow::Result;
use clap::Args;
use rhythm::{Design, PeriodRange, io::TimeUnit};

use crate::failure::usage;

/// The periods to search.
#[derive(Args)]
#[command(next_help_heading = "Analysis")]
pub(crate) struct PeriodArgs {
    /// LO:HI or one value, in the unit of the times [default: 20:28, for circadian times in hours]
    #[arg(long, value_name = "RANGE")]
    pub(crate) period: Option<PeriodRange>,
}

impl PeriodArgs {
    /// The range given, or the default where the times and their `unit` allow it.
    pub(crate) fn resolve(&self, design: &Design, unit: Option<TimeUnit>) -> Result<PeriodRange> {
        let ask = |error| {
            usage(format_args!(
                "{error}; give it with --period LO:HI, in the unit of the times"
            ))
        };
        match (self.period, unit) {
            (Some(periods), _) => Ok(periods),
            (None, None) => PeriodRange::default_without_unit(design).map_err(ask),
            (None, Some(TimeUnit::Hours)) => PeriodRange::default_for(design).map_err(ask),
            (None, Some(unit)) => Err(usage(format_args!(
                "a period is needed: the times are in {unit}, and the default is in hours; \
                 give it in {unit} with --period LO:HI (a day is {})",
                unit.per_day()
            ))),
        }
    }
}
