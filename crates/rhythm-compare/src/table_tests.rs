//! From all rows' statistics to their p- and q-values.

use rhythm_core::{Note, Status};
use rhythm_noise::Rows;
use rhythm_null::{benjamini_hochberg, weighted_q_values};

use crate::{
    Differences, Effect,
    cycling::{Detected, combined},
    effects::Contrast,
    inference::RowResult,
    moderation::moderate_statistics,
    periods,
    samples::Samples,
    wald::Statistic,
};

pub(crate) struct TableTests<'a> {
    pub(crate) samples: &'a Samples,
    pub(crate) rows: &'a Rows,
    pub(crate) detected: &'a [Detected],
    pub(crate) contrasts: &'a [Contrast],
}

impl TableTests<'_> {
    pub(crate) fn finish(
        &self,
        mut results: Vec<RowResult>,
        summary: String,
        notes: Vec<Note>,
    ) -> Differences {
        let (p_rhythm, p_baseline) = (
            self.p(&results, |row| row.rhythm),
            self.p(&results, |row| row.baseline),
        );
        let q_cycling_in = (0..self.detected.len())
            .map(|group| self.cycling_in(&mut results, group))
            .collect();
        for (row, RowResult { tests, fits, .. }) in results.iter_mut().enumerate() {
            if tests.status == Status::Ok {
                (tests.p_rhythm, tests.p_baseline) = (p_rhythm[row], p_baseline[row]);
                tests.p_cycling = combined(fits.iter().filter_map(|fit| fit.p_cycling));
            }
        }
        let p_cycling: Vec<f64> = results.iter().map(|row| row.tests.p_cycling).collect();
        let p_period: Vec<f64> = results.iter().map(|row| row.tests.p_period).collect();
        Differences {
            groups: self.detected.len(),
            effects: (0..self.contrasts.len())
                .map(|index| self.effect(&results, index))
                .collect(),
            q_rhythm: self.q_by_common_rhythm(&results, &p_rhythm),
            q_baseline: self.q_by_level(&p_baseline),
            q_cycling: self.q_by_level(&p_cycling),
            q_cycling_in,
            q_period: match periods::are_comparable(self.samples) {
                true => benjamini_hochberg(&p_period),
                false => Vec::new(),
            },
            tests: results.iter().map(|row| row.tests).collect(),
            fits: results.into_iter().flat_map(|row| row.fits).collect(),
            summary,
            notes,
        }
    }

    fn p(&self, results: &[RowResult], of: impl Fn(&RowResult) -> Option<Statistic>) -> Vec<f64> {
        let mut statistics: Vec<_> = results.iter().map(of).collect();
        if !self.rows.are_standardised(&self.samples.design) {
            moderate_statistics(&mut statistics, self.rows.priors());
        }
        statistics
            .iter()
            .map(|own| own.map_or(f64::NAN, Statistic::p))
            .collect()
    }

    fn q_by_level(&self, p: &[f64]) -> Vec<f64> {
        let priors = self.rows.priors();
        weighted_q_values(p, |row| (priors[row].level, priors[row].weight))
    }

    /// A rhythm must be there to change, so rows with a common rhythm may count for more.
    fn q_by_common_rhythm(&self, results: &[RowResult], p: &[f64]) -> Vec<f64> {
        weighted_q_values(p, |row| {
            (results[row].common, self.rows.priors()[row].weight)
        })
    }

    /// Puts detection's p-values for one group in place of the Wald test's, and gives their q.
    fn cycling_in(&self, results: &mut [RowResult], group: usize) -> Vec<f64> {
        let Some(findings) = &self.detected[group].findings else {
            let p: Vec<f64> = results
                .iter()
                .map(|row| row.fits[group].p_cycling.unwrap_or(f64::NAN))
                .collect();
            return self.q_by_level(&p);
        };
        let each = results.iter_mut().zip(findings.p()).zip(findings.q());
        let replace = |((row, &p), &q): ((&mut RowResult, &f64), &f64)| {
            let is_tested = row.tests.status == Status::Ok;
            row.fits[group].p_cycling = (is_tested && !p.is_nan()).then_some(p);
            if is_tested { q } else { f64::NAN }
        };
        each.map(replace).collect()
    }

    fn effect(&self, results: &[RowResult], index: usize) -> Effect {
        let contrast = &self.contrasts[index];
        let p = self.p(results, |row| *row.effects.get(index)?);
        let slopes = |kind: usize| {
            let of_rows = |modifier: usize| {
                results
                    .iter()
                    .map(|row| row.slopes.get(modifier)?[kind])
                    .collect()
            };
            contrast.modifier.map(of_rows).unwrap_or_default()
        };
        Effect {
            name: contrast.name.clone(),
            q: self.q_by_common_rhythm(results, &p),
            p,
            amplitude_slopes: slopes(0),
            peak_time_slopes: slopes(1),
        }
    }
}
