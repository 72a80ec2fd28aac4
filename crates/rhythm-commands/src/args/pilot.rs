use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use rhythm::{
    Learnt, Sampler, Setup,
    io::{SampleSheet, TableReader},
    noise::{Individuals, Learner},
    sim::Pilot,
};

use super::{AnalysisArgs, groups, name_left_out};
use crate::Context;

/// A real table to take the noise from.
#[derive(Args)]
#[command(next_help_heading = "Simulation")]
pub(crate) struct PilotArgs {
    /// Take the noise from this real table; amplitudes are then on its tested scale [default: 0.25,0.5,1]
    #[arg(long, value_name = "TABLE")]
    #[arg(conflicts_with_all = ["noise", "sd", "ar1", "df", "mean_count", "dispersion", "shared", "white", "trend"])]
    pilot: Option<PathBuf>,

    /// The pilot's sample sheet, if its header does not give the times
    #[arg(long, value_name = "FILE", requires = "pilot")]
    pilot_samples: Option<PathBuf>,

    /// That sheet's columns of groups; the first group is the pilot
    #[arg(
        long,
        value_name = "COLUMNS",
        value_delimiter = ',',
        requires = "pilot",
        hide_short_help = true
    )]
    pilot_group: Vec<String>,
}

impl PilotArgs {
    /// The files that will be read, which no output may replace.
    pub(crate) fn paths(&self) -> impl Iterator<Item = &PathBuf> {
        self.pilot.iter().chain(&self.pilot_samples)
    }

    /// The pilot's noise, and a sentence on it. The table is prepared as `detect` would.
    pub(crate) fn learn(
        &self,
        context: &Context,
        analysis: &AnalysisArgs,
    ) -> Result<Option<(Pilot, String)>> {
        let Some(path) = &self.pilot else {
            return Ok(None);
        };
        let mut reader = self
            .pilot_group
            .iter()
            .fold(TableReader::new(), TableReader::group);
        reader = context
            .sheets_in_order
            .iter()
            .cloned()
            .fold(reader, TableReader::sheet_in_order);
        if let Some(sheet) = &self.pilot_samples {
            reader = reader.sheet(SampleSheet::read(context.open(sheet)?)?);
        }
        let mut dataset = reader.read(context.open(path)?)?;
        context.say_all(&dataset.summary);
        let periods = analysis
            .periods
            .resolve(dataset.table.design(), dataset.unit)?;
        let prepared = analysis
            .preparation
            .pipeline_for(&dataset)?
            .apply(&mut dataset.table)?;
        name_left_out(context, &dataset, &prepared.transform);

        let (group, samples) = groups(&dataset).swap_remove(0);
        let table = dataset.table.select_samples(&samples)?;
        let individuals = Individuals::new(table.design())?;
        let setup = Setup::new(individuals.design().clone(), periods);
        let values = individuals.average(table.values());
        let models = Learner::new().learn(&[(setup.clone(), values.view())], None)?;
        let nothing = Learnt::new(setup);
        let learnt = models[0].learnt().unwrap_or(&nothing);
        let pilot = Pilot::new(learnt)?;

        let sentence = format!(
            "The noise is like that of {} rows of {}{}, leaving out those with few reads or many \
             ties. Its typical SD is {}, and like the amplitudes it is in {}. Noise that rows share \
             is taken to be removed as well as it was there. The analysis of the pilot says: {}.",
            rhythm::report::count(pilot.rows()),
            group.map_or(String::new(), |group| format!("the group {group} in ")),
            path.display(),
            rhythm::report::rounded(pilot.typical_sd(), 2),
            match prepared.transform.is_log2() {
                true => "log2 units",
                false => "the table's own units",
            },
            models[0].summary().unwrap_or_default(),
        );
        Ok(Some((pilot, sentence)))
    }
}
