use clap::Args;
use rhythm::{
    Design, Error,
    sim::{RecordingSimulation, Spread},
};

use super::one_of;

type Kind = fn(Design) -> RecordingSimulation;

/// Long recordings to simulate, in place of short time courses.
#[derive(Args)]
#[command(next_help_heading = "Recordings")]
pub(crate) struct RecordingArgs {
    /// Simulate wells or flies, by default every half hour for five days
    #[arg(long, value_name = "KIND", value_parser = one_of([
        ("luminescence", RecordingSimulation::luminescence as Kind),
        ("activity", RecordingSimulation::activity),
    ]))]
    #[arg(conflicts_with_all = [
        "shape", "amplitude", "null", "noise", "sd", "ar1", "df", "mean_count", "dispersion",
        "shared", "white", "trend", "drift", "gaps",
    ])]
    recording: Option<Kind>,

    /// The amplitude falls as exp(-RATE * time); LO:HI draws it for each row [default: as in cells or flies]
    #[arg(long, value_name = "RATE", requires = "recording")]
    damping: Option<Spread>,

    /// The standard deviation of one cycle's length [default: 0]
    #[arg(long, value_name = "SD", requires = "recording")]
    wander: Option<f64>,
}

impl RecordingArgs {
    /// The simulation, if one was asked for.
    pub(crate) fn simulation(
        &self,
        design: &Design,
        period: Spread,
    ) -> Result<Option<RecordingSimulation>, Error> {
        let with_settings = |kind: Kind| {
            let simulation = kind(design.clone())
                .period(period)?
                .wander(self.wander.unwrap_or(0.0))?;
            self.damping
                .into_iter()
                .try_fold(simulation, RecordingSimulation::damping)
        };
        self.recording.map(with_settings).transpose()
    }
}
