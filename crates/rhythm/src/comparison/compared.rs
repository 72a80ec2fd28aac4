use super::{Call, Comparison};
use crate::{
    Rhythm, Status,
    methods::compare::{Differences, GroupFit, Groups, Tests},
    null::benjamini_hochberg,
    prep::Prepared,
};

/// The results of a [`Comparison`]. Rows are in input order, and q-values (Benjamini and
/// Hochberg's, over the rows tested) are NaN where there was no test.
#[derive(Clone, Debug)]
pub struct Compared {
    differences: Differences,
    groups: Groups,
    period: f64,
    fdr: f64,
    prepared: Prepared,
    q_rhythm: Vec<f64>,
    q_baseline: Vec<f64>,
    q_cycling: Vec<f64>,
    q_cycling_in: Vec<Vec<f64>>,
    calls: Vec<Option<Call>>,
}

impl Compared {
    pub(super) fn new(
        settings: &Comparison,
        differences: Differences,
        groups: Groups,
        period: f64,
        prepared: Prepared,
    ) -> Self {
        let tests = differences.tests();
        let q = |p: &dyn Fn(usize) -> f64| {
            benjamini_hochberg(&(0..tests.len()).map(p).collect::<Vec<_>>())
        };
        let in_group =
            |group: usize| q(&|row| differences.fits(row)[group].p_cycling.unwrap_or(f64::NAN));
        let mut compared = Self {
            q_rhythm: q(&|row| tests[row].p_rhythm),
            q_baseline: q(&|row| tests[row].p_baseline),
            q_cycling: q(&|row| tests[row].p_cycling),
            q_cycling_in: (0..groups.names().len()).map(in_group).collect(),
            calls: Vec::new(),
            differences,
            groups,
            period,
            fdr: settings.fdr,
            prepared,
        };
        compared.calls = (0..compared.tests().len())
            .map(|row| compared.call(row))
            .collect();
        compared
    }

    fn call(&self, row: usize) -> Option<Call> {
        let cycles = |group: usize| self.q_cycling_in[group][row] < self.fdr;
        (self.tests()[row].status == Status::Ok).then(|| {
            if self.q_rhythm[row] < self.fdr {
                Call::of_difference(self.fits(row), cycles)
            } else if self.q_cycling[row] < self.fdr {
                Call::Same
            } else {
                Call::Arrhythmic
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
            fit.amplitude?.value,
            fit.baseline?.value,
        ))
    }

    /// For any change of amplitude or peak time.
    pub fn q_rhythm(&self) -> &[f64] {
        &self.q_rhythm
    }

    /// For any change of baseline.
    pub fn q_baseline(&self) -> &[f64] {
        &self.q_baseline
    }

    /// For a rhythm in any group.
    pub fn q_cycling(&self) -> &[f64] {
        &self.q_cycling
    }

    /// For a rhythm in one group. Empty if there is no such group.
    pub fn q_cycling_in(&self, group: usize) -> &[f64] {
        self.q_cycling_in.get(group).map_or(&[], Vec::as_slice)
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
    pub fn notes(&self) -> &[String] {
        self.differences.notes()
    }
}
