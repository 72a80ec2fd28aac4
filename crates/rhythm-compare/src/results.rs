use rhythm_core::{Estimate, Note, Status};

/// What [`compare`](crate::compare) found in a table.
#[derive(Clone, Debug)]
pub struct Differences {
    pub(crate) groups: usize,
    pub(crate) tests: Vec<Tests>,
    pub(crate) fits: Vec<GroupFit>,
    pub(crate) summary: String,
    pub(crate) notes: Vec<Note>,
    pub(crate) effects: Vec<Effect>,
    pub(crate) q_rhythm: Vec<f64>,
    pub(crate) q_baseline: Vec<f64>,
    pub(crate) q_cycling: Vec<f64>,
    pub(crate) q_cycling_in: Vec<Vec<f64>>,
    /// Empty unless periods were compared.
    pub(crate) q_period: Vec<f64>,
}

impl Differences {
    /// The results for values that are `unit` times as large.
    pub(crate) fn rescaled(mut self, unit: f64) -> Self {
        let rescale = |own: &mut Estimate| {
            let [low, high] = own
                .interval
                .map_or([f64::NAN; 2], |ends| [ends.low, ends.high]);
            *own = Estimate::new(
                [own.value, low, high].map(|end| (end * unit).clamp(f64::MIN, f64::MAX)),
            );
        };
        for fit in &mut self.fits {
            fit.baseline
                .iter_mut()
                .chain(&mut fit.amplitude)
                .for_each(rescale);
            if let Some(change) = &mut fit.difference {
                change
                    .baseline
                    .iter_mut()
                    .chain([&mut change.amplitude])
                    .for_each(rescale);
            }
        }
        let slopes = self
            .effects
            .iter_mut()
            .flat_map(|own| &mut own.amplitude_slopes);
        slopes.flatten().for_each(rescale);
        self
    }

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
    pub fn notes(&self) -> &[Note] {
        &self.notes
    }
}

/// One row's tests over all groups. A p-value is NaN where its test could not be made.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Tests {
    /// [`Status::Ok`], or why the row was not tested.
    pub status: Status,
    /// Against all groups having the same amplitude and peak time. With a
    /// [single](crate::Groups::single) group, against no modifier changing them.
    pub p_rhythm: f64,
    /// Against all groups having the same baseline.
    pub p_baseline: f64,
    /// Against no group having a rhythm.
    pub p_cycling: f64,
    /// Against all groups having the same period. It needs three cycles, and a clear rhythm in each
    /// group.
    pub p_period: f64,
    /// The BIC weight of the [pattern](GroupFit::pattern), from 0 to 1.
    pub pattern_weight: f64,
}

impl Tests {
    pub(crate) fn untested(status: Status) -> Self {
        Self {
            status,
            p_rhythm: f64::NAN,
            p_baseline: f64::NAN,
            p_cycling: f64::NAN,
            p_period: f64::NAN,
            pattern_weight: f64::NAN,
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
    /// With three to seven groups, the likeliest way in which they share rhythms: 0 for no rhythm,
    /// and otherwise a number that groups with the same rhythm have in common.
    pub pattern: Option<u8>,
    /// The group's own period, where the series is long enough and the rhythm clear.
    pub period: Option<Estimate>,
    /// How much more than in the other groups the logarithm flattens a rhythm at so few reads, as a
    /// share of the amplitude. The amplitudes are corrected for it.
    pub flattening: f64,
}

/// The test, in every row, of what one factor, interaction or modifier does to the rhythm.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Effect {
    /// The condition's name. An interaction joins two, as in `diet:sex`.
    pub name: String,
    /// Against it changing neither amplitude nor peak time. NaN for a row that was not tested.
    pub p: Vec<f64>,
    /// The false discovery rate at which each row would be called.
    pub q: Vec<f64>,
    /// For a modifier, each row's change of amplitude for one unit more. Otherwise empty.
    pub amplitude_slopes: Vec<Option<Estimate>>,
    /// The same for the peak time.
    pub peak_time_slopes: Vec<Option<Estimate>>,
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
