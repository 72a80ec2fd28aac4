//! From a table to its findings.

use std::sync::Arc;

use rhythm_core::{
    Detector, Error, Findings, Fit, Learnt, Note, Sampler, Setup, Stage,
    ndarray::{ArrayView2, Axis},
    numerics::observed::FEWEST_TIMES,
};
use rhythm_noise::Individuals;

use super::{Calibrated, Calibration, floor, method::Method, notes, verdict::published};
use crate::Fdr;

impl Calibration {
    /// Fits and tests every row of `table` with every detector.
    ///
    /// # Errors
    /// If the table does not have one column a sample, the period is out of the times' reach,
    /// a detector or the background cannot use the setup, a background is needed and there is
    /// none, there are too many draws, or the observer cancels.
    pub fn run(
        &self,
        detectors: &[&dyn Detector],
        setup: &Setup,
        table: ArrayView2<'_, f64>,
    ) -> Result<Calibrated, Error> {
        self.run_groups(detectors, &[(setup.clone(), table)])?
            .remove(0)
    }

    /// As [`Calibration::run`], for several groups of samples from one table. Their noise is learnt
    /// together, and each is then tested apart, with a result or an error of its own.
    ///
    /// # Errors
    /// As for [`Calibration::check_setup`], or if the background cannot be planned, there are too
    /// many draws, or the observer cancels the learning.
    pub fn run_groups(
        &self,
        detectors: &[&dyn Detector],
        groups: &[(Setup, ArrayView2<'_, f64>)],
    ) -> Result<Vec<Result<Calibrated, Error>>, Error> {
        for (setup, table) in groups {
            setup.design().check_columns(*table)?;
            Self::check_setup(detectors, setup)?;
            let asked = self.draws.unwrap_or(0).saturating_mul(table.nrows());
            Error::check_limit("draws in all", asked, Self::MAX_TOTAL_DRAWS)?;
        }
        let Some(background) = &self.background else {
            if self.fdr == Fdr::Empirical {
                return Err(Error::EmpiricalFdrNeedsBackground);
            }
            return Ok(groups
                .iter()
                .map(|(setup, table)| self.as_published(detectors, setup, *table))
                .collect());
        };
        let individuals = groups
            .iter()
            .map(|(setup, _)| Individuals::new(setup.design()));
        let individuals: Vec<Individuals> = individuals.collect::<Result<_, _>>()?;
        let averaged: Vec<_> = individuals
            .iter()
            .zip(groups)
            .map(|(own, group)| own.average(group.1))
            .collect();
        let reduced: Vec<_> = (groups.iter().zip(&individuals).zip(&averaged))
            .map(|((group, own), table)| {
                (
                    group.0.clone().with_design(own.design().clone()),
                    table.view(),
                )
            })
            .collect();
        let samplers = background.plan_groups(&reduced, self.observer.as_deref())?;
        Error::check_length("samplers, one for each group", groups.len(), samplers.len())?;
        let test = |group: usize| {
            let (setup, table) = &reduced[group];
            let mut calibrated = self.against(&*samplers[group], detectors, setup, *table)?;
            calibrated.shared = calibrated
                .shared
                .map(|shared| shared.select(individuals[group].columns()));
            let columns = individuals[group].columns();
            if let Some(values) = calibrated
                .adjusted
                .as_mut()
                .filter(|_| columns.len() > table.ncols())
            {
                *values = Arc::new(values.select(Axis(1), columns));
            }
            Ok(calibrated)
        };
        Ok((0..groups.len()).map(test).collect())
    }

    /// Checks what no detector can do without, which is quick.
    ///
    /// # Errors
    /// If the period is out of the times' reach, or there are under three distinct times.
    pub fn check_setup(detectors: &[&dyn Detector], setup: &Setup) -> Result<(), Error> {
        setup.periods().within_reach_of(setup.design())?;
        let first = detectors
            .first()
            .map_or("calibration", |first| first.name());
        setup.require_times(first, FEWEST_TIMES)
    }

    /// Tests one table against a sampler that was planned for it.
    ///
    /// # Errors
    /// As for [`Calibration::run`].
    pub fn against(
        &self,
        sampler: &dyn Sampler,
        detectors: &[&dyn Detector],
        setup: &Setup,
        table: ArrayView2<'_, f64>,
    ) -> Result<Calibrated, Error> {
        let bare = Learnt::new(
            setup
                .clone()
                .with_noise(sampler.noise().unwrap_or(setup.noise())),
        );
        self.test(
            detectors,
            Some(sampler),
            sampler.learnt().unwrap_or(&bare),
            table,
        )
    }

    fn as_published(
        &self,
        detectors: &[&dyn Detector],
        setup: &Setup,
        table: ArrayView2<'_, f64>,
    ) -> Result<Calibrated, Error> {
        let design = setup.design();
        let plain = design
            .covariates()
            .iter()
            .cloned()
            .try_fold(design.without_effects(), |plain, own| {
                plain.with_covariate(own)
            })?;
        let mut calibrated = self.test(
            detectors,
            None,
            &Learnt::new(setup.clone().with_design(plain)),
            table,
        )?;
        let ignored = design.subjects().map(|_| Note::SubjectsIgnored);
        calibrated.findings = calibrated
            .findings
            .into_iter()
            .map(|own| own.with_notes(ignored.clone()))
            .collect();
        Ok(calibrated)
    }

    fn test(
        &self,
        detectors: &[&dyn Detector],
        sampler: Option<&dyn Sampler>,
        learnt: &Learnt,
        table: ArrayView2<'_, f64>,
    ) -> Result<Calibrated, Error> {
        let values = learnt
            .values
            .as_ref()
            .map_or(table.view(), |values| values.view());
        let plan = |detector| Method::new(detector, learnt, values, sampler.is_some());
        let methods: Vec<Method<'_>> = detectors
            .iter()
            .copied()
            .map(plan)
            .collect::<Result<_, _>>()?;
        let cosine = (self.min_amplitude > 0.0)
            .then(|| plan(&floor::Cosine))
            .transpose()?;

        let meter = self.meter(
            Stage::Fitting,
            (methods.len() + cosine.iter().len()) * values.nrows(),
        );
        let fit = |method: &Method<'_>| method.fit(sampler, values, &meter);
        let fits: Vec<Vec<Fit>> = methods.iter().map(fit).collect::<Result<_, _>>()?;
        let cosines = cosine.as_ref().map(fit).transpose()?.unwrap_or_default();

        let (verdicts, draws) = match sampler {
            Some(sampler) => self.judge(sampler, &methods, &fits, values.nrows())?,
            None => {
                let each = detectors.iter().zip(&methods).zip(&fits);
                let verdicts = each.map(|((detector, method), fits)| {
                    published(detector.name(), &*method.general, fits)
                });
                (verdicts.collect::<Result<_, _>>()?, 0)
            }
        };
        let (mut findings, names) = (Vec::new(), rhythm_core::distinct_names(detectors));
        for (((detector, method), fits), mut verdict) in
            detectors.iter().zip(&methods).zip(fits).zip(verdicts)
        {
            for (p, cosine) in verdict
                .p
                .iter_mut()
                .zip(&cosines)
                .filter(|own| !own.0.is_nan())
            {
                *p = p.max(floor::p(cosine, self.min_amplitude));
            }
            verdict.p.iter_mut().for_each(|p| *p = learnt.widen(*p));
            let q = verdict.q_values(self.fdr, learnt, cosines.is_empty());
            let found = Findings::new(&names[findings.len()], fits, verdict.p, q)?;
            let notes = [
                sampler.and_then(|_| notes::on_invariance(*detector, &*method.general, values)),
                Note::on_smallest_p(verdict.floor, found.tested()),
                notes::on_design(&learnt.setup),
            ];
            findings.push(found.with_notes(notes.into_iter().flatten()));
        }
        let summary = self
            .background
            .as_ref()
            .zip(sampler)
            .map(|(background, sampler)| match sampler.summary() {
                Some(summary) => format!("{}: {summary}", background.name()),
                None => background.name().to_owned(),
            });
        Ok(Calibrated {
            findings,
            background: summary,
            model: self.background.clone(),
            noise: learnt.setup.noise(),
            draws,
            shared: learnt.shared.clone(),
            adjusted: learnt.values.clone().map(Arc::new),
            rows: learnt.rows.clone(),
        })
    }
}
