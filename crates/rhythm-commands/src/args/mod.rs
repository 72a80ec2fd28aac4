//! Groups of options that several commands share. Each turns what was typed into library objects.

mod analysis;
mod calibration;
mod input;
mod methods;
mod output;
mod period;
mod pilot;
mod preparation;
mod recording;
mod report;
mod scenario;
mod series;
mod simulation;
mod threads;

pub(crate) use analysis::{AnalysisArgs, groups, name_left_out, say_outlying};
pub(crate) use calibration::CalibrationArgs;
pub(crate) use input::{InputArgs, InputFile};
pub(crate) use methods::MethodArgs;
pub(crate) use output::{OutputArgs, check_outputs, file_of};
pub(crate) use period::PeriodArgs;
pub(crate) use pilot::PilotArgs;
pub(crate) use preparation::PreparationArgs;
pub(crate) use recording::RecordingArgs;
pub(crate) use report::{ReportArgs, report};
pub(crate) use scenario::ScenarioArgs;
pub(crate) use series::SeriesArgs;
pub(crate) use simulation::{SimulationArgs, TIMES};
pub use threads::Threads;

use clap::builder::{PossibleValuesParser, TypedValueParser};

/// A parser for an option with a few named values, which `--help` and completions then list.
pub(crate) fn one_of<T: Clone + Send + Sync + 'static>(
    choices: impl IntoIterator<Item = (&'static str, T)>,
) -> impl TypedValueParser<Value = T> {
    let choices: Vec<_> = choices.into_iter().collect();
    PossibleValuesParser::new(choices.iter().map(|choice| choice.0)).map(move |name| {
        let chosen = choices.iter().find(|choice| choice.0 == name);
        chosen.expect("clap has checked the name").1.clone()
    })
}
