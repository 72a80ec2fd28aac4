//! The library call: every series of a table measured and tested.

use std::{collections::BTreeSet, fmt, sync::Arc};

use rayon::prelude::*;
use rhythm_core::{
    Design, Detector, Error, Fit, Meter, Observer, PeriodRange, Plan, Progress, Series, Setup,
    Stage, Status,
    ndarray::{ArrayView2, AsArray, Axis, CowArray, Ix2},
};
use rhythm_null::Calibration;

use crate::{
    DampedWave, FDR, Recording, Remarks, SmoothBaseline, binned::Binned, default_periods,
    model::Model,
};

/// Period, peak time, amplitude and damping of long recordings, with intervals and calibrated p.
///
/// ```
/// use rhythm_core::Design;
/// use rhythm_recordings::PeriodAnalysis;
/// use rhythm_sim::RecordingSimulation;
///
/// let design = Design::even(240, 0.5)?;
/// let plate = RecordingSimulation::luminescence(design.clone()).rows(4, 0).period(25.0)?.run()?;
///
/// let measured = PeriodAnalysis::new().from(6.0)?.run(plate.values(), &design)?;
/// for well in measured.recordings() {
///     assert!(well.is_rhythmic(0.05));
///     assert!((well.oscillation.unwrap().period.value - 25.0).abs() < 1.0);
/// }
/// # Ok::<(), rhythm_core::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct PeriodAnalysis {
    periods: Option<PeriodRange>,
    from: f64,
    to: f64,
    calibration: Option<Calibration>,
    observer: Option<Arc<dyn Observer>>,
}

/// The results of a [`PeriodAnalysis`].
#[derive(Clone, Debug)]
pub struct Measured {
    recordings: Vec<Recording>,
    setup: Setup,
    background: Option<String>,
}

impl Default for PeriodAnalysis {
    fn default() -> Self {
        Self {
            periods: None,
            from: f64::NEG_INFINITY,
            to: f64::INFINITY,
            calibration: Some(Calibration::new().background(SmoothBaseline)),
            observer: None,
        }
    }
}

impl PeriodAnalysis {
    /// Searches 18 to 34 hours in the whole recording, and tests against [`SmoothBaseline`].
    pub fn new() -> Self {
        Self::default()
    }

    /// Searches these periods. They are needed unless the times are hours.
    pub fn periods(mut self, periods: PeriodRange) -> Self {
        self.periods = Some(periods);
        self
    }

    /// Leaves out the samples before `time`.
    ///
    /// # Errors
    /// If it is NaN, or not before the end of the window.
    pub fn from(mut self, time: f64) -> Result<Self, Error> {
        self.from = Error::check(
            "the start of the window",
            time,
            time < self.to,
            "before its end",
        )?;
        Ok(self)
    }

    /// Leaves out the samples after `time`.
    ///
    /// # Errors
    /// If it is NaN, or not after the start of the window.
    pub fn to(mut self, time: f64) -> Result<Self, Error> {
        self.to = Error::check(
            "the end of the window",
            time,
            time > self.from,
            "after its start",
        )?;
        Ok(self)
    }

    /// Makes p and q this way. Its background is used as it is, so give it [`SmoothBaseline`]
    /// unless you mean another.
    pub fn calibration(mut self, calibration: Calibration) -> Self {
        self.calibration = Some(calibration);
        self
    }

    /// Gives estimates and intervals without p and q, which take most of the time.
    pub fn untested(mut self) -> Self {
        self.calibration = None;
        self
    }

    /// Reports the progress of measuring and testing to `observer`, which may cancel the run.
    pub fn observer(mut self, observer: impl Observer + 'static) -> Self {
        self.observer = Some(Arc::new(observer));
        self
    }

    /// Analyses `values`: one series a row, one sample of `design` a column, NaN for a gap.
    ///
    /// # Errors
    /// If the shapes disagree, a period is needed, the window is too short or too sparse for the
    /// periods, the design has covariates, or as for [`Calibration::run`]. A row that cannot be
    /// measured is not an error.
    pub fn run<'a>(
        &self,
        values: impl AsArray<'a, f64, Ix2>,
        design: &Design,
    ) -> Result<Measured, Error> {
        let mut values = CowArray::from(values.into());
        design.check_columns(values.view())?;
        let periods = self.periods.map_or_else(|| default_periods(design), Ok)?;
        let is_inside = |&column: &usize| (self.from..=self.to).contains(&design.times()[column]);
        let window: Vec<usize> = (0..design.samples()).filter(is_inside).collect();
        if window.is_empty() {
            let (first, last) = (
                design.start() as f32,
                (design.start() + design.span()) as f32,
            );
            let reason =
                format!("the window holds none of the times, which run from {first} to {last}");
            return Err(Error::unsuitable(DampedWave::NAME, reason));
        }
        if window.len() < design.samples() {
            values = values
                .select(Axis(1), &window)
                .as_standard_layout()
                .into_owned()
                .into();
        }
        let setup = Setup::new(design.select(&window)?, periods);
        let model = Model::new(DampedWave::NAME, &setup)?;
        let meter = Meter::new(self.observer.as_deref(), Stage::Fitting, values.nrows());
        let measure = |row: usize| meter.advance(1).map(|()| model.measure(values.row(row)));
        let mut measured = Measured {
            recordings: (0..values.nrows())
                .into_par_iter()
                .map(measure)
                .collect::<Result<_, _>>()?,
            setup,
            background: None,
        };
        if let Some(mut calibration) = self.calibration.clone() {
            if let Some(observer) = self.observer.clone() {
                calibration =
                    calibration.observer(move |progress: Progress| observer.progress(progress));
            }
            let run = calibration.run(&[&Scores(&model)], &measured.setup, values.view())?;
            let verdicts = run
                .findings
                .iter()
                .flat_map(|found| found.p().iter().zip(found.q()));
            for (recording, (&p, &q)) in measured.recordings.iter_mut().zip(verdicts) {
                if recording.score.is_some() && !p.is_nan() {
                    (recording.p, recording.q) = (Some(p), Some(q));
                }
            }
            measured.background = run.background;
        }
        Ok(measured)
    }
}

impl Measured {
    /// Each row's results, in input order.
    pub fn recordings(&self) -> &[Recording] {
        &self.recordings
    }

    /// The times within the window, and the periods searched.
    pub fn setup(&self) -> &Setup {
        &self.setup
    }

    /// The background's name and what it did, if the rows were tested.
    pub fn background(&self) -> Option<&str> {
        self.background.as_deref()
    }
}

/// Prints one line: how many series are rhythmic, and how many have each status and remark.
impl fmt::Display for Measured {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let count = |holds: &dyn Fn(&Recording) -> bool| {
            self.recordings.iter().filter(|each| holds(each)).count()
        };
        let measured = count(&|each| each.status == Status::Ok);
        match self.background {
            Some(_) => write!(
                f,
                "{} of {measured} tested series have q < {FDR}",
                count(&|each| each.is_rhythmic(FDR))
            )?,
            None => write!(f, "{measured} series were measured, and none was tested")?,
        }
        let statuses: BTreeSet<Status> = self.recordings.iter().map(|each| each.status).collect();
        for status in statuses.into_iter().filter(|&status| status != Status::Ok) {
            write!(f, "; {} {status}", count(&|each| each.status == status))?;
        }
        for remark in Remarks::all() {
            match count(&|each| each.remarks.contains(remark)) {
                0 => {}
                flagged => write!(f, "; {flagged} {remark}")?,
            }
        }
        Ok(())
    }
}

/// [`DampedWave`] for calibration, without the estimates that are already made.
#[derive(Clone, Copy)]
struct Scores<'a>(&'a Model);

impl Detector for Scores<'_> {
    fn name(&self) -> &str {
        DampedWave::NAME
    }

    fn score(&self, series: Series<'_>) -> f64 {
        DampedWave.score(series)
    }

    fn plan(&self, _: &Setup) -> Result<Box<dyn Plan + '_>, Error> {
        Ok(Box::new(*self))
    }
}

impl Plan for Scores<'_> {
    fn samples(&self) -> usize {
        self.0.samples()
    }

    fn score_block(&self, rows: ArrayView2<'_, f64>, scores: &mut [f64]) {
        self.0.score_block(rows, scores);
    }

    fn fit_block(&self, rows: ArrayView2<'_, f64>, fits: &mut [Fit]) {
        let mut row = Binned::default();
        for (fit, values) in fits.iter_mut().zip(rows.rows()) {
            *fit = self.0.tested(values, &mut row);
        }
    }

    fn has_exponential_tail(&self) -> bool {
        self.0.has_exponential_tail()
    }
}
