use std::fmt;

use rhythm_core::{Background, Findings, Fit, Setup, SharedNoise, ndarray::ArrayView2};
use rhythm_null::Calibrated;
use rhythm_prep::{Applied, Prepared};

/// The results of an [`Analysis`](crate::Analysis), and what it did to get them. It prints as a
/// summary, with any notes on what limits them.
#[derive(Clone, Debug)]
pub struct Outcome {
    calibrated: Calibrated,
    setup: Setup,
    prepared: Prepared,
    has_negatives: bool,
    group: Option<String>,
    samples: Vec<usize>,
}

impl Outcome {
    pub(crate) fn new(
        values: ArrayView2<'_, f64>,
        setup: Setup,
        prepared: Prepared,
        calibrated: Calibrated,
    ) -> Self {
        Self {
            has_negatives: values.fold(false, |any, &value| any | (value < 0.0)),
            samples: (0..values.ncols()).collect(),
            setup: setup.with_noise(calibrated.noise),
            calibrated,
            prepared,
            group: None,
        }
    }

    pub(crate) fn of_group(self, label: &str, samples: Vec<usize>) -> Self {
        Self {
            group: Some(label.to_owned()),
            samples,
            ..self
        }
    }

    /// Each detector's results, in the order added. There is at least one.
    pub fn findings(&self) -> &[Findings] {
        &self.calibrated.findings
    }

    /// The results of the first detector, or of the only one.
    pub fn first(&self) -> &Findings {
        &self.findings()[0]
    }

    /// The results of the detector with this name. Detectors that share one are told apart as in
    /// `cosinor(harmonics=2)`: see [`distinct_names`](rhythm_core::distinct_names).
    pub fn method(&self, name: &str) -> Option<&Findings> {
        self.findings()
            .iter()
            .find(|findings| findings.method() == name)
    }

    /// The design and periods analysed, and the noise that the background found.
    pub fn setup(&self) -> &Setup {
        &self.setup
    }

    /// The background's name, and what it found and did; `None` if p is the published p.
    pub fn background(&self) -> Option<&str> {
        self.calibrated.background.as_deref()
    }

    /// The noise that the rows shared, if it was taken out. Its samples are [`Outcome::samples`].
    pub fn shared_noise(&self) -> Option<&SharedNoise> {
        self.calibrated.shared.as_ref()
    }

    /// The prepared values less that noise, which are what the detectors saw. The columns are
    /// [`Outcome::samples`], and technical replicates all hold their mean.
    pub fn adjusted(&self) -> Option<ArrayView2<'_, f64>> {
        self.calibrated
            .adjusted
            .as_ref()
            .map(|values| values.view())
    }

    /// The background itself, to draw from again.
    pub fn background_model(&self) -> Option<&dyn Background> {
        self.calibrated.model.as_deref()
    }

    /// See [`Calibrated::draws`].
    pub fn draws(&self) -> usize {
        self.calibrated.draws
    }

    /// What was done to the values first. Estimates are on the resulting scale.
    pub fn prepared(&self) -> &Prepared {
        &self.prepared
    }

    /// The transform among those steps.
    pub fn transform(&self) -> &Applied {
        &self.prepared.transform
    }

    /// The group's label, if groups were analysed apart.
    pub fn group(&self) -> Option<&str> {
        self.group.as_deref()
    }

    /// The table's columns that were analysed.
    pub fn samples(&self) -> &[usize] {
        &self.samples
    }

    /// (peak − trough) / (peak + trough), on the scale of the input.
    ///
    /// It is `None` where that scale has no true zero: if the values were standardised, or some are
    /// negative and the logarithm was not taken here. Values that are logarithms already, and all
    /// positive, cannot be told from intensities, and the figure means little for them.
    pub fn relative_amplitude(&self, fit: &Fit) -> Option<f64> {
        let rhythm = fit.rhythm.filter(|_| !self.prepared.is_standardised())?;
        if self.transform().is_log2() {
            Some((rhythm.amplitude * std::f64::consts::LN_2).tanh())
        } else {
            (!self.has_negatives && rhythm.baseline > 0.0)
                .then(|| rhythm.amplitude / rhythm.baseline)
        }
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "transform: {}", self.transform())?;
        writeln!(f, "period: {}", self.setup.periods())?;
        write!(f, "background: {}", self.background().unwrap_or("none"))?;
        for findings in self.findings() {
            let (method, calls) = (findings.method(), findings.discoveries(0.05).len());
            write!(
                f,
                "\n{method}: {calls} of {} tested rows have q < 0.05",
                findings.tested()
            )?;
            for note in findings.notes() {
                write!(f, "\nnote: {note}")?;
            }
        }
        Ok(())
    }
}
