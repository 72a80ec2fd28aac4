use std::sync::Arc;

use rhythm_compare::Groups;
use rhythm_core::{
    Background, Design, Detector, Error, PeriodRange, Setup,
    ndarray::{ArrayView2, AsArray, Axis, Ix2, aview1},
    numerics::blocks::columns,
};
use rhythm_methods::Omnibus;
use rhythm_null::{Calibration, Fdr};
use rhythm_prep::{Pipeline, Transform};
use rhythm_recordings::{self as recordings, DampedWave, SmoothBaseline};

use crate::Outcome;

/// The whole way from a table to its results: preparation, fits, calibrated p-values and q-values.
///
/// By default it finds the scale of the values ([`Transform::Auto`]), searches 20 to 28
/// hours with the [`Omnibus`] detector, and calibrates against the
/// [`Adaptive`](rhythm_null::Adaptive) background. Where the times are those of a
/// [recording](recordings::suits), the defaults are 18 to 34 hours, [`DampedWave`] and
/// [`SmoothBaseline`].
///
/// ```
/// # use {rhythm_analysis::Analysis, rhythm_core::{Design, PeriodRange}, rhythm_methods::{Cosinor, Jtk}};
/// # use {rhythm_null::Permutation, rhythm_sim::Simulation};
/// let data = Simulation::new(Design::even(24, 2.0)?).rows(20, 80).run()?;
/// let outcome = Analysis::new()
///     .detector(Jtk::new())
///     .detector(Cosinor::new())
///     .periods(PeriodRange::fixed(24.0)?)
///     .background(Permutation)
///     .run(data.values(), data.design())?;
/// assert!(outcome.method("cosinor").unwrap().discoveries(0.05).len() >= 18);
/// # Ok::<(), rhythm_core::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Analysis {
    detectors: Vec<Arc<dyn Detector>>,
    periods: Option<PeriodRange>,
    calibration: Calibration,
    is_background_chosen: bool,
    pipeline: Pipeline,
}

impl Analysis {
    /// The default analysis.
    pub fn new() -> Self {
        Self::default()
    }

    /// The default analysis with another calibration, such as [`Calibration::published`] or one that
    /// reports its progress.
    pub fn with_calibration(calibration: Calibration) -> Self {
        Self {
            calibration,
            is_background_chosen: true,
            ..Self::default()
        }
    }

    /// Adds a detector. The default one runs only if none is added.
    pub fn detector(self, detector: impl Detector + 'static) -> Self {
        self.boxed_detector(Box::new(detector))
    }

    /// Adds a detector that was chosen at run time.
    pub fn boxed_detector(mut self, detector: Box<dyn Detector>) -> Self {
        self.detectors.push(detector.into());
        self
    }

    /// Searches these periods. They are needed unless the times are the hours of a circadian study.
    pub fn periods(mut self, periods: PeriodRange) -> Self {
        self.periods = Some(periods);
        self
    }

    /// Tests one known period.
    ///
    /// # Errors
    /// As for [`PeriodRange::fixed`].
    pub fn period(self, period: f64) -> Result<Self, Error> {
        Ok(self.periods(PeriodRange::fixed(period)?))
    }

    /// Calibrates against this background.
    pub fn background(mut self, background: impl Background + 'static) -> Self {
        self.calibration = self.calibration.background(background);
        self.is_background_chosen = true;
        self
    }

    /// Makes q-values this way.
    pub fn fdr(mut self, fdr: Fdr) -> Self {
        self.calibration = self.calibration.fdr(fdr);
        self
    }

    /// Draws this many background series for each row.
    ///
    /// # Errors
    /// As for [`Calibration::draws`].
    pub fn draws(mut self, per_row: usize) -> Result<Self, Error> {
        self.calibration = self.calibration.draws(per_row)?;
        Ok(self)
    }

    /// Tests for a rhythm with more than this amplitude, on the scale that is tested.
    ///
    /// # Errors
    /// As for [`Calibration::min_amplitude`].
    pub fn min_amplitude(mut self, amplitude: f64) -> Result<Self, Error> {
        self.calibration = self.calibration.min_amplitude(amplitude)?;
        Ok(self)
    }

    /// Seeds the draws.
    pub fn seed(mut self, seed: u64) -> Self {
        self.calibration = self.calibration.seed(seed);
        self
    }

    /// Looks for rhythms on this scale.
    pub fn transform(mut self, transform: Transform) -> Self {
        self.pipeline = self.pipeline.transform(transform);
        self
    }

    /// Prepares the values with these steps, in place of any [transform](Analysis::transform).
    pub fn pipeline(self, pipeline: Pipeline) -> Self {
        Self { pipeline, ..self }
    }

    /// Analyses `values`: one series a row, one sample of `design` a column, NaN for a gap. They
    /// are copied only if preparation changes them, or there are covariates.
    ///
    /// # Errors
    /// If the shapes disagree, a period is needed, or as for [`Pipeline::run`] and
    /// [`Calibration::run`]. A row that cannot be tested is not an error.
    pub fn run<'a>(
        &self,
        values: impl AsArray<'a, f64, Ix2>,
        design: &Design,
    ) -> Result<Outcome, Error> {
        let values = values.into();
        design.check_columns(values)?;
        let run = self.resolve(values, design, std::slice::from_ref(design))?;
        let (values, prepared) = run
            .pipeline
            .run_observed(values, run.calibration.observed_by())?;
        let setup = Setup::new(design.clone(), run.periods);
        let calibrated = run.calibration.run(&run.detectors, &setup, values.view())?;
        Ok(Outcome::new(values.view(), setup, prepared, calibrated))
    }

    /// Analyses one series. A whole table says far more about the noise, so do not loop over this.
    ///
    /// ```
    /// # use rhythm_analysis::Analysis;
    /// let times = [0.0, 4.0, 8.0, 12.0, 16.0, 20.0, 24.0, 28.0];
    /// let values = [3.1, 5.0, 4.8, 2.9, f64::NAN, 1.0, 3.0, 4.7];
    /// assert!(Analysis::new().run_series(&times, &values)?.first().p()[0] < 0.05);
    /// # Ok::<(), rhythm_core::Error>(())
    /// ```
    ///
    /// # Errors
    /// As for [`Design::new`] and [`Analysis::run`].
    pub fn run_series(&self, times: &[f64], values: &[f64]) -> Result<Outcome, Error> {
        self.run(aview1(values).insert_axis(Axis(0)), &Design::new(times)?)
    }

    /// Prepares the whole table, then analyses each group of samples apart. There is one label a
    /// column, and one outcome for each label, in order of first appearance.
    ///
    /// # Errors
    /// As for [`Analysis::run`], or [`Error::InGroup`] where only a group is at fault.
    pub fn run_groups<'a>(
        &self,
        values: impl AsArray<'a, f64, Ix2>,
        design: &Design,
        labels: &[impl AsRef<str>],
    ) -> Result<Vec<Outcome>, Error> {
        let values = values.into();
        Error::check_length(
            "group labels, one for each time",
            design.samples(),
            labels.len(),
        )?;
        design.check_columns(values)?;
        let members = Groups::split(labels);
        let designs = members.iter().map(|(_, samples)| design.select(samples));
        let designs: Vec<Design> = designs.collect::<Result<_, _>>()?;
        let run = self.resolve(values, design, &designs)?;
        let (values, prepared) = run
            .pipeline
            .run_observed(values, run.calibration.observed_by())?;
        let tables: Vec<_> = members
            .iter()
            .map(|(_, samples)| columns(values.view(), samples))
            .collect();
        let mut groups = Vec::new();
        for (((label, _), design), table) in members.iter().zip(designs).zip(&tables) {
            let setup = Setup::new(design, run.periods);
            Calibration::check_setup(&run.detectors, &setup)
                .map_err(|error| error.in_group(label))?;
            groups.push((setup, table.view()));
        }
        let results = run.calibration.run_groups(&run.detectors, &groups)?;
        let mut outcomes = Vec::new();
        for (((label, samples), (setup, table)), result) in
            members.into_iter().zip(groups).zip(results)
        {
            let calibrated = result.map_err(|error| error.in_group(label))?;
            outcomes.push(
                Outcome::new(table, setup, prepared.clone(), calibrated).of_group(label, samples),
            );
        }
        Ok(outcomes)
    }

    /// The periods to search if `values` are long recordings, and `None` if they are not. They are if
    /// the `designs` of all groups [suit](recordings::suits), unless the table is a transcriptome:
    /// thousands of rows, or read counts. Without `periods`, those of recordings are tried.
    pub fn recording_periods(
        values: ArrayView2<'_, f64>,
        designs: &[Design],
        periods: Option<PeriodRange>,
    ) -> Option<PeriodRange> {
        let periods = periods.or_else(|| recordings::default_periods(designs.first()?).ok())?;
        let are_counts = || {
            values.ncols() <= MOST_LIBRARIES && Transform::Auto.resolve(values) == Transform::Counts
        };
        let suits = designs
            .iter()
            .all(|design| recordings::suits(design, periods));
        (suits && values.nrows() <= MOST_RECORDINGS && !are_counts()).then_some(periods)
    }

    /// Settles the defaults that depend on the table.
    fn resolve(
        &self,
        values: ArrayView2<'_, f64>,
        design: &Design,
        groups: &[Design],
    ) -> Result<Run<'_>, Error> {
        static OMNIBUS: Omnibus = Omnibus::new();
        let recording = Self::recording_periods(values, groups, self.periods);
        let (mut calibration, mut pipeline) = (self.calibration.clone(), self.pipeline.clone());
        if recording.is_some() && !self.is_background_chosen {
            calibration = calibration.background(SmoothBaseline);
        }
        // Recordings have a model of their own scale, and published p-values are for the values as
        // the original programs would take them.
        if recording.is_some() || calibration.is_published() {
            pipeline = pipeline.without_guessing();
        }
        Ok(Run {
            periods: recording
                .or(self.periods)
                .map_or_else(|| PeriodRange::default_for(design), Ok)?,
            detectors: match &self.detectors[..] {
                [] if recording.is_some() => vec![&DampedWave],
                [] => vec![&OMNIBUS],
                chosen => chosen.iter().map(|detector| &**detector).collect(),
            },
            calibration,
            pipeline,
        })
    }
}

/// More series than the largest plates hold are genes.
const MOST_RECORDINGS: usize = 2000;

/// Whole numbers at more times than this are beam crossings, and not sequenced libraries.
const MOST_LIBRARIES: usize = 200;

/// An [`Analysis`] with every default settled.
struct Run<'a> {
    periods: PeriodRange,
    detectors: Vec<&'a dyn Detector>,
    calibration: Calibration,
    pipeline: Pipeline,
}
