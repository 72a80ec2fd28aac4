use std::sync::Arc;

use ndarray::{Array2, ArrayView2};
use rhythm_core::{Design, Rhythm, Setup, Table};

use crate::Error;

/// What one simulated row really is.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Truth {
    /// The name of its waveform.
    pub waveform: Arc<str>,
    /// Its period, peak time and amplitude, if it has a rhythm.
    pub rhythm: Option<Rhythm>,
}

impl Truth {
    /// Whether the row has a rhythm.
    pub fn is_rhythmic(&self) -> bool {
        self.rhythm.is_some()
    }
}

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

    /// An id for each row: its waveform and its number, such as `cosine_0007`.
    pub fn ids(&self) -> Vec<String> {
        let digits = self.truth.len().to_string().len();
        let id = |(row, truth): (usize, &Truth)| format!("{}_{row:0digits$}", truth.waveform);
        (1..).zip(&self.truth).map(id).collect()
    }

    /// The values as a table with [`Simulated::ids`].
    ///
    /// # Errors
    /// As for [`Table::new`].
    pub fn into_table(self) -> Result<Table, Error> {
        Table::new(self.ids(), self.design().clone(), self.values)
    }
}
