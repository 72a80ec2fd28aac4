use rhythm_core::{Note, Rhythm, Status};
use rhythm_prep::Prepared;
use statrs::statistics::{Data, Median};

use crate::{Call, Differences, Effect, GroupFit, Groups, Margin, Tests, patterns};

/// The results of a [`Comparison`](crate::Comparison). Rows are in input order, and q-values
/// ([weighted](rhythm_null::weighted_q_values), over the rows tested) are NaN where there was no test.
#[derive(Clone, Debug)]
pub struct Compared {
    pub(crate) differences: Differences,
    pub(crate) groups: Groups,
    pub(crate) period: f64,
    pub(crate) fdr: f64,
    pub(crate) margin: Margin,
    pub(crate) prepared: Prepared,
    pub(crate) calls: Vec<Option<Call>>,
}

/// How the rows that cycle both in one group and in the reference differ between the two.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Shift {
    /// The number of such rows.
    pub rows: usize,
    /// The share of them that peak earlier in the group.
    pub earlier: f64,
    /// The median change of peak time, which is positive for a later peak.
    pub peak_time: f64,
    /// The median amplitude, as a multiple of the reference's.
    pub amplitude_ratio: f64,
}

impl Compared {
    pub(crate) fn with_calls(mut self) -> Self {
        self.calls = (0..self.tests().len()).map(|row| self.call(row)).collect();
        self
    }

    fn call(&self, row: usize) -> Option<Call> {
        let shown = |q: &[f64]| q.get(row).is_some_and(|&q| q < self.fdr);
        (self.tests()[row].status == Status::Ok).then(|| {
            // A rhythm of another period fades from the fit, but is not lost.
            if shown(self.q_period()) {
                Call::Changed
            } else if shown(self.q_rhythm()) {
                Call::of_difference(self.fits(row), |group| shown(self.q_cycling_in(group)))
            } else if !shown(self.q_cycling()) {
                Call::Arrhythmic
            } else if self.margin.holds(self.fits(row)) {
                Call::Same
            } else {
                Call::Unclear
            }
        })
    }

    /// Each row's call; `None` if it was not tested.
    pub fn calls(&self) -> &[Option<Call>] {
        &self.calls
    }

    /// The number of rows with one call.
    pub fn count(&self, call: Call) -> usize {
        self.calls.iter().filter(|&&own| own == Some(call)).count()
    }

    /// Each row's status and p-values.
    pub fn tests(&self) -> &[Tests] {
        self.differences.tests()
    }

    /// One row's estimates in each group, with their differences from the reference.
    pub fn fits(&self, row: usize) -> &[GroupFit] {
        self.differences.fits(row)
    }

    /// The curve fitted to one row in one group.
    pub fn rhythm(&self, row: usize, group: usize) -> Option<Rhythm> {
        let fit = self.fits(row).get(group)?;
        let peak_time = fit.peak_time.map_or(0.0, |peak| peak.value);
        Some(Rhythm::new(
            self.period,
            peak_time,
            fit.amplitude?.value * (1.0 - fit.flattening),
            fit.baseline?.value,
        ))
    }

    /// For any change of amplitude or peak time.
    pub fn q_rhythm(&self) -> &[f64] {
        &self.differences.q_rhythm
    }

    /// For any change of baseline.
    pub fn q_baseline(&self) -> &[f64] {
        &self.differences.q_baseline
    }

    /// For a rhythm in any group.
    pub fn q_cycling(&self) -> &[f64] {
        &self.differences.q_cycling
    }

    /// For a rhythm in one group. Empty if there is no such group.
    pub fn q_cycling_in(&self, group: usize) -> &[f64] {
        self.differences
            .q_cycling_in
            .get(group)
            .map_or(&[], Vec::as_slice)
    }

    /// For any change of period. Empty unless the series are long enough to compare periods.
    pub fn q_period(&self) -> &[f64] {
        &self.differences.q_period
    }

    /// With several factors among the design's conditions, the effect of each and the interaction
    /// of each two; then the effect of each numeric condition.
    pub fn effects(&self) -> &[Effect] {
        &self.differences.effects
    }

    /// Whether the groups are of a number for which [patterns](GroupFit::pattern) are given.
    pub fn has_patterns(&self) -> bool {
        patterns::GROUPS.contains(&self.groups.names().len())
    }

    /// What the rhythms that a group shares with the reference do as a whole. `None` if there are
    /// none.
    pub fn shift(&self, group: usize) -> Option<Shift> {
        let cycles = |group, row| {
            self.q_cycling_in(group)
                .get(row)
                .is_some_and(|&q| q < self.fdr)
        };
        let change = |row: usize| {
            let (reference, fit) = (self.fits(row)[0], self.fits(row)[group]);
            Some((
                fit.difference?.peak_time?.value,
                fit.amplitude?.value / reference.amplitude?.value,
            ))
        };
        let shared = (0..self.calls.len()).filter(|&row| cycles(0, row) && cycles(group, row));
        let (shifts, ratios): (Vec<f64>, Vec<f64>) = shared.filter_map(change).unzip();
        (!shifts.is_empty()).then(|| Shift {
            rows: shifts.len(),
            earlier: shifts.iter().filter(|&&shift| shift < 0.0).count() as f64
                / shifts.len() as f64,
            peak_time: Data::new(shifts).median(),
            amplitude_ratio: Data::new(ratios).median(),
        })
    }

    /// The changes that a call of [`Call::Same`] rules out.
    pub fn margin(&self) -> Margin {
        self.margin
    }

    /// The rows tested, the clearest change of rhythm first.
    pub fn ranked(&self) -> Vec<usize> {
        let mut rows: Vec<usize> = (0..self.calls.len())
            .filter(|&row| self.calls[row].is_some())
            .collect();
        rows.sort_by(|&a, &b| {
            self.tests()[a]
                .p_rhythm
                .total_cmp(&self.tests()[b].p_rhythm)
        });
        rows
    }

    /// The groups compared.
    pub fn groups(&self) -> &Groups {
        &self.groups
    }

    /// The period fitted.
    pub fn period(&self) -> f64 {
        self.period
    }

    /// The false discovery rate of the calls.
    pub fn fdr_level(&self) -> f64 {
        self.fdr
    }

    /// What was done to the values first. Estimates are on the resulting scale.
    pub fn prepared(&self) -> &Prepared {
        &self.prepared
    }

    /// One line on what was learnt of the noise.
    pub fn noise(&self) -> &str {
        self.differences.summary()
    }

    /// What the user should know about these results, such as a design that limits them.
    pub fn notes(&self) -> &[Note] {
        self.differences.notes()
    }
}
