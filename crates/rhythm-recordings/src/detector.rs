//! The model as a [`Detector`].

use rhythm_core::{
    Detector, Error, Fit, Flags, Plan, Rhythm, Series, Setup, Status,
    ndarray::{ArrayView1, ArrayView2},
};

use crate::{Recording, Remarks, binned::Binned, model::Model};

/// A damped wave of any shape on a smooth baseline. See the [crate] for the method.
///
/// A [`Fit`] has no place for the damping or the period's interval, which
/// [`PeriodAnalysis`](crate::PeriodAnalysis) gives. Its `model` names the number of harmonics and
/// the [`Remarks`].
///
/// ```
/// use rhythm_core::{Detector, PeriodRange, Series};
/// use rhythm_recordings::DampedWave;
///
/// let times: Vec<f64> = (0..120).map(f64::from).collect();
/// let wave = |t: f64| (-t / 60.0).exp() * ((t - 6.0) * std::f64::consts::TAU / 25.0).cos();
/// let values: Vec<f64> = times.iter().map(|&t| 9.0 * (-t / 40.0).exp() + wave(t)).collect();
///
/// let fit = DampedWave.fit(Series::new(&times, &values, PeriodRange::CIRCADIAN)?)?;
/// let rhythm = fit.rhythm.unwrap();
/// assert!((rhythm.period - 25.0).abs() < 0.1 && (rhythm.peak_time - 6.0).abs() < 0.3);
/// # Ok::<(), rhythm_core::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default)]
pub struct DampedWave;

impl DampedWave {
    /// The name in the `method` column.
    pub const NAME: &str = "damped-wave";
}

impl Detector for DampedWave {
    fn name(&self) -> &str {
        Self::NAME
    }

    fn score(&self, series: Series<'_>) -> f64 {
        let model = series
            .setup()
            .and_then(|setup| Model::new(Self::NAME, &setup));
        model.map_or(f64::NAN, |model| {
            model
                .tested(series.values().into(), &mut Binned::default())
                .score
        })
    }

    fn plan(&self, setup: &Setup) -> Result<Box<dyn Plan + '_>, Error> {
        Ok(Box::new(Model::new(Self::NAME, setup)?))
    }
}

impl Model {
    /// A row's fit without estimates. `row` is scratch space.
    pub(crate) fn tested(&self, values: ArrayView1<'_, f64>, row: &mut Binned) -> Fit {
        match row.load(&self.bins, values) {
            Status::Ok => Fit::new(row.samples, self.score(row)),
            status => Fit::untested(row.samples, status),
        }
    }
}

impl Plan for Model {
    fn samples(&self) -> usize {
        self.bins.columns.len()
    }

    fn score_block(&self, rows: ArrayView2<'_, f64>, scores: &mut [f64]) {
        let mut row = Binned::default();
        for (score, values) in scores.iter_mut().zip(rows.rows()) {
            *score = self.tested(values, &mut row).score;
        }
    }

    fn fit_block(&self, rows: ArrayView2<'_, f64>, fits: &mut [Fit]) {
        for (fit, values) in fits.iter_mut().zip(rows.rows()) {
            *fit = as_fit(&self.measure(values));
        }
    }

    fn has_exponential_tail(&self) -> bool {
        true
    }
}

fn as_fit(recording: &Recording) -> Fit {
    let remarks = recording.remarks - Remarks::PERIOD_AT_BOUND;
    let Some((score, found)) = recording.score.zip(recording.oscillation) else {
        let mut fit = Fit::untested(recording.n, recording.status);
        fit.model = (!remarks.is_empty()).then(|| remarks.to_string().into());
        return fit;
    };
    let mut fit = Fit::new(recording.n, score);
    fit.rhythm = Some(Rhythm::new(
        found.period.value,
        found.peak_time.value,
        found.amplitude.value,
        found.baseline,
    ));
    fit.amplitude_interval = found.amplitude.interval;
    fit.peak_time_interval = found.peak_time.interval;
    fit.flags.set(
        Flags::PERIOD_AT_BOUND,
        recording.remarks.contains(Remarks::PERIOD_AT_BOUND),
    );
    let shape = match found.harmonics {
        1 => "cosine".to_owned(),
        count => format!("{count} harmonics"),
    };
    fit.model = Some(
        if remarks.is_empty() {
            shape
        } else {
            format!("{shape},{remarks}")
        }
        .into(),
    );
    fit
}
