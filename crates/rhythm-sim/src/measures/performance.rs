use rhythm_core::{Findings, Rhythm};

use super::{Confusion, Errors, Roc};
use crate::{Error, Truth};

/// Estimates are judged on the rhythms whose p is below this.
const DETECTED: f64 = 0.05;

/// One method's findings on a simulated table, beside the truth.
#[derive(Clone, Debug)]
pub struct Performance {
    findings: Findings,
    truth: Vec<Option<Rhythm>>,
}

impl Performance {
    /// Pairs findings with the truth.
    ///
    /// # Errors
    /// If they differ in length.
    pub fn new(findings: Findings, truth: &[Truth]) -> Result<Self, Error> {
        Error::check_length("rows of findings", truth.len(), findings.p().len())?;
        let truth = truth.iter().map(|truth| truth.rhythm).collect();
        Ok(Self { findings, truth })
    }

    /// The detector's name.
    pub fn method(&self) -> &str {
        self.findings.method()
    }

    /// What the method found.
    pub fn findings(&self) -> &Findings {
        &self.findings
    }

    /// How well p ranks the rhythms above the nulls.
    pub fn roc(&self) -> Roc {
        Roc::new(self.beside_truth(self.findings.p()))
    }

    /// The calls with q below `fdr`.
    pub fn at_fdr(&self, fdr: f64) -> Confusion {
        Confusion::new(
            self.beside_truth(self.findings.q())
                .map(|(q, real)| (q < fdr, real)),
        )
    }

    /// The calls with p below `level`.
    pub fn at_p(&self, level: f64) -> Confusion {
        Confusion::new(
            self.beside_truth(self.findings.p())
                .map(|(p, real)| (p < level, real)),
        )
    }

    /// The errors in peak time of the rhythms with p < 0.05, within half a true period of 0.
    pub fn peak_time_errors(&self) -> Errors {
        self.errors(|found, real| {
            let half = real.period / 2.0;
            (found.peak_time - real.peak_time + half).rem_euclid(real.period) - half
        })
    }

    /// The errors in amplitude of the rhythms with p < 0.05.
    pub fn amplitude_errors(&self) -> Errors {
        self.errors(|found, real| found.amplitude - real.amplitude)
    }

    /// The errors in period of the rhythms with p < 0.05.
    pub fn period_errors(&self) -> Errors {
        self.errors(|found, real| found.period - real.period)
    }

    fn beside_truth(&self, values: &[f64]) -> impl Iterator<Item = (f64, bool)> {
        values
            .iter()
            .copied()
            .zip(self.truth.iter().map(Option::is_some))
    }

    fn errors(&self, error: impl Fn(Rhythm, Rhythm) -> f64) -> Errors {
        let detected = (0..self.truth.len()).filter(|&row| self.findings.p()[row] < DETECTED);
        Errors::new(
            detected
                .filter_map(|row| Some(error(self.findings.fits()[row].rhythm?, self.truth[row]?))),
        )
    }
}

#[cfg(test)]
mod tests {
    use rhythm_core::Fit;

    use super::*;

    #[test]
    fn errors_wrap_and_count_only_detected_rhythms() {
        let rhythm = |peak_time, amplitude| Some(Rhythm::new(24.0, peak_time, amplitude, 0.0));
        let truth = [rhythm(23.0, 2.0), rhythm(1.0, 2.0), rhythm(5.0, 2.0), None];
        let truth = truth.map(|rhythm| Truth {
            damping: None,
            waveform: "any".into(),
            rhythm,
        });
        let fits = [1.0, 22.0, 9.0, 9.0].map(|peak_time| {
            let mut fit = Fit::new(12, 1.0);
            fit.rhythm = rhythm(peak_time, 2.5);
            fit
        });
        let (p, q) = (vec![0.01, 0.02, 0.5, 0.03], vec![0.04, 0.04, 0.5, 0.06]);
        let findings = Findings::new("test", fits.to_vec(), p, q).unwrap();
        let performance = Performance::new(findings, &truth).unwrap();
        assert_eq!(performance.peak_time_errors().values(), [-3.0, 2.0]);
        assert_eq!(performance.amplitude_errors().values(), [0.5, 0.5]);
        assert_eq!(performance.at_p(0.05).false_share(), 1.0 / 3.0);
        assert_eq!(performance.at_fdr(0.05).false_positive_rate(), 0.0);
        assert_eq!(performance.at_fdr(0.05).sensitivity(), 2.0 / 3.0);
    }
}
