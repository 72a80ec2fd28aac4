use std::sync::Arc;

use crate::{
    Background, Design, Detector, Error, Groups, Outcome, PeriodRange, Setup,
    methods::Omnibus,
    ndarray::{Array2, ArrayView2, AsArray, Axis, Ix2, aview1},
    null::{Calibration, Fdr},
    prep::{Pipeline, Prepared, Transform},
    recordings::{self, DampedWave, SmoothBaseline},
};

/// The whole way from a table to its results: preparation, fits, calibrated p-values and q-values.
///
/// By default it transforms only large tables of counts ([`Transform::Auto`]), searches 20 to 28
/// hours with the [`Omnibus`] detector, and calibrates against the
/// [`Adaptive`](crate::null::Adaptive) background. Where the times are those of a
/// [recording](recordings::suits), the defaults are 18 to 34 hours, [`DampedWave`] and
/// [`SmoothBaseline`].
///
/// ```
/// use rhythm::{Analysis, Design, PeriodRange, methods::{Cosinor, Jtk}, null::Permutation, sim::Simulation};
///
/// let data = Simulation::new(Design::even(24, 2.0)?).rows(20, 80).run()?;
/// let outcome = Analysis::new()
///     .detector(Jtk::new())
///     .detector(Cosinor::new())
///     .periods(PeriodRange::fixed(24.0)?)
///     .background(Permutation)
///     .run(data.values(), data.design())?;
/// assert!(outcome.method("cosinor").unwrap().discoveries(0.05).len() >= 18);
/// # Ok::<(), rhythm::Error>(())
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
        let periods = self.checked_periods(values, design)?;
        let (values, prepared) = self.pipeline.run(values)?;
        self.test(values.view(), Setup::new(design.clone(), periods), prepared)
    }

    /// Analyses one series. A whole table says far more about the noise, so do not loop over this.
    ///
    /// ```
    /// let times = [0.0, 4.0, 8.0, 12.0, 16.0, 20.0, 24.0, 28.0];
    /// let values = [3.1, 5.0, 4.8, 2.9, f64::NAN, 1.0, 3.0, 4.7];
    /// assert!(rhythm::Analysis::new().run_series(&times, &values)?.first().p()[0] < 0.05);
    /// # Ok::<(), rhythm::Error>(())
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
        let periods = self.checked_periods(values, design)?;
        let (values, prepared) = self.pipeline.run(values)?;
        let analyse = |(label, samples): (&str, Vec<usize>)| {
            let own = Array2::from_shape_fn((values.nrows(), samples.len()), |(row, at)| {
                values[[row, samples[at]]]
            });
            let setup = Setup::new(design.select(&samples)?, periods);
            let outcome = self
                .test(own.view(), setup, prepared.clone())
                .map_err(|error| match error {
                    Error::UnsuitableDesign { .. } | Error::PeriodOutOfReach { .. } => {
                        Error::InGroup {
                            group: label.to_owned(),
                            cause: Box::new(error),
                        }
                    }
                    error => error,
                })?;
            Ok(outcome.of_group(label, samples))
        };
        Groups::split(labels).into_iter().map(analyse).collect()
    }

    fn detectors(&self, is_recording: bool) -> Vec<&dyn Detector> {
        static DEFAULT: Omnibus = Omnibus::new();
        match &self.detectors[..] {
            [] if is_recording => vec![&DampedWave],
            [] => vec![&DEFAULT],
            chosen => chosen.iter().map(|detector| &**detector).collect(),
        }
    }

    fn checked_periods(
        &self,
        values: ArrayView2<'_, f64>,
        design: &Design,
    ) -> Result<PeriodRange, Error> {
        design.check_columns(values)?;
        let wide = recordings::default_periods(design).ok();
        self.periods
            .or(wide.filter(|&wide| recordings::suits(design, wide)))
            .map_or_else(|| PeriodRange::default_for(design), Ok)
    }

    fn test(
        &self,
        values: ArrayView2<'_, f64>,
        setup: Setup,
        prepared: Prepared,
    ) -> Result<Outcome, Error> {
        let is_recording = recordings::suits(setup.design(), setup.periods());
        let mut calibration = self.calibration.clone();
        if is_recording && !self.is_background_chosen {
            calibration = calibration.background(SmoothBaseline);
        }
        let calibrated = calibration.run(&self.detectors(is_recording), &setup, values)?;
        Ok(Outcome::new(values, setup, prepared, calibrated))
    }
}
