use anyhow::Result;
use clap::Args;
use rhythm::{
    Analysis, Design, Detector, Groups, Outcome, PeriodRange, Setup, io::Dataset, prep::Applied,
    recordings::DampedWave,
};

use super::{CalibrationArgs, InputFile, MethodArgs, PeriodArgs, PreparationArgs};
use crate::Context;

/// Everything between a table and its findings.
#[derive(Args)]
pub(crate) struct AnalysisArgs {
    #[command(flatten)]
    pub(crate) methods: MethodArgs,
    #[command(flatten)]
    pub(crate) periods: PeriodArgs,
    #[command(flatten)]
    pub(crate) calibration: CalibrationArgs,
    #[command(flatten)]
    pub(crate) preparation: PreparationArgs,
}

impl AnalysisArgs {
    /// Finds mistakes in the options, so that they can be told before a table is read.
    pub(crate) fn check(&self, context: &Context) -> Result<()> {
        self.preparation.check()?;
        self.calibration.calibration(false).map(drop)?;
        self.methods
            .check_settings_apply(&self.methods.names(context, self.calibration.is_published()))
    }

    /// Analyses a table, each of its groups apart. Pass a `log` to have the model file's checksum.
    pub(crate) fn analyse(
        &self,
        context: &Context,
        dataset: &Dataset,
        log: Option<&mut Vec<InputFile>>,
    ) -> Result<Vec<Outcome>> {
        let (values, design) = (dataset.table.values(), dataset.table.design());
        let periods = self.periods.resolve(design, dataset.unit)?;
        let designs = groups(dataset)
            .into_iter()
            .map(|(_, samples)| design.select(&samples));
        let designs: Vec<Design> = designs.collect::<Result<_, _>>()?;
        let recording =
            Analysis::recording_periods(values, &designs, self.periods.period.map(|_| periods));
        let periods = recording.unwrap_or(periods);
        let analysis = self
            .analysis(context, &designs, periods, recording.is_some(), log)?
            .pipeline(self.preparation.pipeline_for(dataset)?);
        let outcomes = match &dataset.groups {
            Some(labels) => analysis.run_groups(values, design, labels)?,
            None => vec![analysis.run(values, design)?],
        };
        if let Some(first) = outcomes.first() {
            name_left_out(context, dataset, first.transform());
        }
        Ok(outcomes)
    }

    /// The analysis, with the methods that can use all of `designs`.
    pub(crate) fn analysis(
        &self,
        context: &Context,
        designs: &[Design],
        periods: PeriodRange,
        is_recording: bool,
        log: Option<&mut Vec<InputFile>>,
    ) -> Result<Analysis> {
        let calibration = self
            .calibration
            .calibration(is_recording)?
            .observer(context.observer());
        let analysis = Analysis::with_calibration(calibration)
            .pipeline(self.preparation.pipeline()?)
            .periods(periods);
        let detectors =
            self.methods
                .detectors(context, self.calibration.is_published(), is_recording, log)?;
        let usable = self.usable(context, detectors, designs, periods)?;
        Ok(usable.into_iter().fold(analysis, Analysis::boxed_detector))
    }

    /// Of several detectors, leaves out those that cannot run, unless that is all of them.
    fn usable(
        &self,
        context: &Context,
        mut detectors: Vec<Box<dyn Detector>>,
        designs: &[Design],
        periods: PeriodRange,
    ) -> Result<Vec<Box<dyn Detector>>> {
        if detectors.len() == 1 {
            return Ok(detectors);
        }
        let check = |detector: &dyn Detector| {
            if self.calibration.is_published()
                && ["omnibus", DampedWave::NAME].contains(&detector.name())
            {
                let method = detector.name().to_owned();
                return Err(rhythm::Error::BackgroundNeeded { method });
            }
            let plan = |design: &Design| {
                // Calibration removes the effects for a detector that cannot fit them.
                let keeps_effects =
                    self.calibration.is_published() && !design.covariates().is_empty();
                let design = if keeps_effects {
                    design.clone()
                } else {
                    design.without_effects()
                };
                detector.plan(&Setup::new(design, periods)).map(drop)
            };
            designs.iter().try_for_each(plan)
        };
        detectors.retain(|detector| {
            let tell =
                |error: &_| context.say(format_args!("left out {}: {error}", detector.name()));
            check(&**detector).inspect_err(tell).is_ok()
        });
        anyhow::ensure!(
            !detectors.is_empty(),
            "none of the methods can use this design"
        );
        Ok(detectors)
    }
}

/// Names the libraries that the transform could not use.
pub(crate) fn name_left_out(context: &Context, dataset: &Dataset, transform: &Applied) {
    for sample in transform.left_out() {
        context.say(format_args!(
            "left out a sample with too few reads: `{}`",
            dataset.table.sample_names()[sample]
        ));
    }
}

/// Names the samples that count little, each with its weight.
pub(crate) fn say_outlying<'a>(
    context: &Context,
    prefix: &str,
    shared: &rhythm::SharedNoise,
    name: impl Fn(usize) -> &'a str,
) {
    let weighed = |sample| format!("`{}` ({:.2})", name(sample), shared.sample_weights[sample]);
    let outlying: Vec<String> = shared.outlying_samples().map(weighed).collect();
    if !outlying.is_empty() {
        let list = outlying.join(", ");
        context.say(format_args!(
            "{prefix}outlying samples, with how much each counts: {list}"
        ));
    }
}

/// Each group's label and columns, in order of first appearance; all columns if there are no groups.
pub(crate) fn groups(dataset: &Dataset) -> Vec<(Option<&str>, Vec<usize>)> {
    match &dataset.groups {
        Some(labels) => Groups::split(labels)
            .into_iter()
            .map(|(label, samples)| (Some(label), samples))
            .collect(),
        None => vec![(None, (0..dataset.table.design().samples()).collect())],
    }
}
