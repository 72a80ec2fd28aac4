use ndarray::{Array2, ArrayView2};
use rhythm_core::{Design, Detector, Findings, Setup, Table};
use rhythm_null::Calibration;

use crate::{Error, Truth, measures::Performance};

/// A simulated table with the truth beside it.
#[derive(Clone, Debug)]
pub struct Simulated {
    pub(crate) setup: Setup,
    pub(crate) values: Array2<f64>,
    pub(crate) truth: Vec<Truth>,
}

impl Simulated {
    /// The values: one series a row, NaN for a gap.
    pub fn values(&self) -> ArrayView2<'_, f64> {
        self.values.view()
    }

    /// What each row is.
    pub fn truth(&self) -> &[Truth] {
        &self.truth
    }

    /// The sampling design.
    pub fn design(&self) -> &Design {
        self.setup.design()
    }

    /// The design with the periods to search.
    pub fn setup(&self) -> &Setup {
        &self.setup
    }

    /// Runs each detector on the table.
    ///
    /// # Errors
    /// As for [`Calibration::run`].
    pub fn detect(
        &self,
        detectors: &[&dyn Detector],
        calibration: &Calibration,
    ) -> Result<Vec<Findings>, Error> {
        Ok(calibration
            .run(detectors, &self.setup, self.values())?
            .findings)
    }

    /// Runs each detector on the table, and sets its findings beside the truth.
    ///
    /// # Errors
    /// As for [`Calibration::run`].
    pub fn evaluate(
        &self,
        detectors: &[&dyn Detector],
        calibration: &Calibration,
    ) -> Result<Vec<Performance>, Error> {
        let findings = self.detect(detectors, calibration)?.into_iter();
        findings
            .map(|findings| Performance::new(findings, &self.truth))
            .collect()
    }

    /// An id for each row: its waveform and its number, such as `cosine_0007`.
    pub fn ids(&self) -> Vec<String> {
        let digits = self.truth.len().to_string().len();
        let id = |(row, truth): (usize, &Truth)| format!("{}_{row:0digits$}", truth.waveform);
        (1..).zip(&self.truth).map(id).collect()
    }

    /// The values as a table with [`Simulated::ids`]. Samples are named by their times, as `4`
    /// or, with replicates, `4_rep2`.
    ///
    /// # Errors
    /// As for [`Table::new`].
    pub fn into_table(self) -> Result<Table, Error> {
        let design = self.design().clone();
        let mut names: Vec<String> = design.times().iter().map(f64::to_string).collect();
        for places in design
            .replicates()
            .iter()
            .filter(|_| design.has_replicates())
        {
            for (replicate, &sample) in (1..).zip(&design.order()[places.clone()]) {
                names[sample] += &format!("_rep{replicate}");
            }
        }
        Table::new(self.ids(), design, self.values)?.with_sample_names(names)
    }
}
