//! A detector, planned for one table.

use rayon::prelude::*;
use rhythm_core::{
    Detector, Error, Fit, Invariance, Learnt, Meter, Plan, Sampler, Setup,
    ndarray::{Array2, ArrayView2},
    numerics::{
        adjust::Adjustment,
        blocks::{block_rows, map_rows},
    },
};

pub(super) struct Method<'a> {
    /// The plan for the table's typical noise.
    pub(super) general: Box<dyn Plan + 'a>,
    /// One for each stratum, if the detector tells them apart.
    by_stratum: Vec<Box<dyn Plan + 'a>>,
}

impl<'a> Method<'a> {
    /// Plans for what was `learnt`. With `adjusts`, a detector that cannot fit the effects of
    /// covariates and subjects has them removed for it.
    pub(super) fn new(
        detector: &'a dyn Detector,
        learnt: &Learnt,
        table: ArrayView2<'_, f64>,
        adjusts: bool,
    ) -> Result<Self, Error> {
        let plan = |setup: &Setup| match detector.learn(setup, table) {
            Err(Error::CovariatesUnsupported { .. }) if adjusts => {
                let adjustment = Adjustment::new(setup.design(), Some(setup.likeliest_period()));
                let plain = setup.clone().with_design(setup.design().without_effects());
                let plan = detector.learn(&plain, adjustment.apply(table).view())?;
                Ok(Box::new(Adjusted { adjustment, plan }) as Box<dyn Plan>)
            }
            other => other,
        };
        let tells_apart =
            detector.uses_noise() || !detector.invariance().contains(Invariance::SCALE);
        let strata = if tells_apart { &learnt.strata[..] } else { &[] };
        Ok(Self {
            general: plan(&learnt.setup)?,
            by_stratum: strata.par_iter().map(plan).collect::<Result<_, _>>()?,
        })
    }

    /// The plan for a stratum's rows and draws.
    pub(super) fn plan(&self, stratum: u32) -> &dyn Plan {
        &**self
            .by_stratum
            .get(stratum as usize)
            .unwrap_or(&self.general)
    }

    /// Fits every row with its own stratum's plan, in the unit of that stratum's draws.
    pub(super) fn fit(
        &self,
        sampler: Option<&dyn Sampler>,
        table: ArrayView2<'_, f64>,
        meter: &Meter<'_>,
    ) -> Result<Vec<Fit>, Error> {
        let Some(sampler) = sampler.filter(|_| !self.by_stratum.is_empty()) else {
            return map_rows(table, |rows, fits| {
                self.general.fit_block(rows, fits);
                meter.advance(rows.nrows())
            });
        };
        let priors = sampler.learnt().map_or(&[][..], |learnt| &learnt.rows);
        let unit = |row: usize| priors.get(row).map_or(1.0, |prior| prior.sd);
        let mut all = vec![Fit::default(); table.nrows()];
        let mut members: Vec<Vec<(usize, &mut Fit)>> =
            (0..=self.by_stratum.len()).map(|_| Vec::new()).collect();
        for (row, fit) in all.iter_mut().enumerate() {
            let stratum = sampler
                .stratum(row)
                .map_or(usize::MAX, |stratum| stratum as usize);
            members[stratum.min(self.by_stratum.len())].push((row, fit));
        }
        members
            .par_iter_mut()
            .enumerate()
            .try_for_each(|(stratum, members)| {
                members
                    .par_chunks_mut(block_rows(table.ncols()))
                    .try_for_each(|block| {
                        let mut rows = Array2::zeros((block.len(), table.ncols()));
                        for (mut scaled, &(row, _)) in rows.rows_mut().into_iter().zip(&*block) {
                            scaled.scaled_add(unit(row).recip(), &table.row(row));
                        }
                        let mut fits = vec![Fit::default(); block.len()];
                        self.plan(stratum as u32).fit_block(rows.view(), &mut fits);
                        for ((row, slot), mut fit) in block.iter_mut().zip(fits) {
                            fit.rescale(unit(*row));
                            **slot = fit;
                        }
                        meter.advance(block.len())
                    })
            })?;
        Ok(all)
    }
}

/// A plan for rows and draws that first lose the effects of covariates and subjects.
struct Adjusted<'a> {
    adjustment: Adjustment,
    plan: Box<dyn Plan + 'a>,
}

impl Plan for Adjusted<'_> {
    fn samples(&self) -> usize {
        self.plan.samples()
    }

    fn score_block(&self, rows: ArrayView2<'_, f64>, scores: &mut [f64]) {
        self.plan
            .score_block(self.adjustment.apply(rows).view(), scores);
    }

    fn fit_block(&self, rows: ArrayView2<'_, f64>, fits: &mut [Fit]) {
        self.plan
            .fit_block(self.adjustment.apply(rows).view(), fits);
    }

    fn has_exponential_tail(&self) -> bool {
        self.plan.has_exponential_tail()
    }
}
