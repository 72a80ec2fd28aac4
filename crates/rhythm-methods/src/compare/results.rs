use rhythm_core::{Interval, Status};

/// What [`compare`](super::compare) found in a table.
#[derive(Clone, Debug)]
pub struct Differences {
    pub(super) groups: usize,
    pub(super) tests: Vec<Tests>,
    pub(super) fits: Vec<GroupFit>,
    pub(super) summary: String,
    pub(super) notes: Vec<String>,
}

impl Differences {
    /// Each row's tests, in input order.
    pub fn tests(&self) -> &[Tests] {
        &self.tests
    }

    /// One row's fit in each group, the reference first. Empty if there is no such row.
    pub fn fits(&self, row: usize) -> &[GroupFit] {
        let mut rows = self.fits.chunks_exact(self.groups);
        rows.nth(row).unwrap_or_default()
    }

    /// One line on what was learnt of the noise.
    pub fn summary(&self) -> &str {
        &self.summary
    }

    /// What the user should know about these results, such as a design that limits them.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }
}

/// One row's tests over all groups. A p-value is NaN where its test could not be made.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Tests {
    /// [`Status::Ok`], or why the row was not tested.
    pub status: Status,
    /// Against all groups having the same amplitude and peak time.
    pub p_rhythm: f64,
    /// Against all groups having the same baseline.
    pub p_baseline: f64,
    /// Against no group having a rhythm.
    pub p_cycling: f64,
}

impl Tests {
    pub(super) fn untested(status: Status) -> Self {
        Self {
            status,
            p_rhythm: f64::NAN,
            p_baseline: f64::NAN,
            p_cycling: f64::NAN,
        }
    }
}

impl Default for Tests {
    fn default() -> Self {
        Self::untested(Status::TooFewValues)
    }
}

/// The cosine that fits one row in one group. A row that was not tested has only `n`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct GroupFit {
    /// The number of values.
    pub n: usize,
    /// Against this group having no rhythm.
    pub p_cycling: Option<f64>,
    /// The level about which it swings, at the average of any covariates.
    pub baseline: Option<Estimate>,
    /// Half of peak to trough.
    pub amplitude: Option<Estimate>,
    /// In [0, period), and absent for a constant group. An interval with `low > high` runs through
    /// the end of the cycle.
    pub peak_time: Option<Estimate>,
    /// This group less the reference; absent for the reference itself.
    pub difference: Option<Difference>,
}

/// How one group differs from the reference.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Difference {
    /// Against these two groups having the same amplitude and peak time.
    pub p_rhythm: f64,
    /// Absent if the covariates cannot be told from the groups.
    pub baseline: Option<Estimate>,
    /// Positive for a stronger rhythm.
    pub amplitude: Estimate,
    /// Positive for a later peak, and at most half a period either way. The interval lies about the
    /// value, so it may reach beyond half a period.
    pub peak_time: Option<Estimate>,
}

/// A value with its uncertainty.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Estimate {
    /// The best estimate.
    pub value: f64,
    /// A 95% interval, absent when the data do not bound it.
    pub interval: Option<Interval>,
}
