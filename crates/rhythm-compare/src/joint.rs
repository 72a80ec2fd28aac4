//! Fits every row of a table, in batches on all threads.

use rayon::prelude::*;
use rhythm_core::{Error, Meter, Stage, Status, ndarray::ArrayView2};
use rhythm_noise::{Recolouring, Rows};

use crate::{
    group_noise::GroupNoise,
    hidden_factors,
    inference::{Inference, RowResult},
    moderation::{FEWEST_ROWS, Moderation, Spread},
    periods,
    regression::{Batch, NoiseOfGroups, Regression, RowFit, Summary},
    samples::Samples,
    sandwich,
};

/// Enough rows to know the ratio of two groups' variances to a few percent.
const PILOT_ROWS: usize = 1500;

/// A table with one column for each of the [`Samples`], and what is known of it.
pub(crate) struct Joint<'a> {
    pub(crate) samples: &'a Samples,
    pub(crate) table: ArrayView2<'a, f64>,
    pub(crate) rows: &'a Rows,
    /// The rows that have enough values to be tried.
    pub(crate) usable: &'a [usize],
}

impl Joint<'_> {
    /// Each row's residual variances in `batches`, with at most so many shared `shapes`.
    fn variances(
        &self,
        noise: &NoiseOfGroups,
        batches: &[Batch],
        shapes: usize,
        meter: &Meter<'_>,
    ) -> Result<Vec<Vec<Spread>>, Error> {
        let of_batch = |batch: &Batch| {
            let regression = Regression::new(self.samples, noise, batch, self.table, shapes);
            let mut variances = regression.map(|own| own.variances).unwrap_or_default();
            for (own, &row) in variances.iter_mut().zip(&batch.rows) {
                own.iter_mut()
                    .for_each(|own| own.weight = self.rows.priors()[row].weight);
            }
            meter.advance(batch.rows.len()).map(|()| variances)
        };
        Ok(batches
            .par_iter()
            .map(of_batch)
            .collect::<Result<Vec<_>, _>>()?
            .concat())
    }

    /// The logarithm of each group's typical variance among some `rows`, relative to the others.
    fn ln_variances(
        &self,
        noise: &NoiseOfGroups,
        rows: &[usize],
        strata: impl Fn(usize) -> Vec<usize>,
    ) -> Vec<f64> {
        let rows: Vec<usize> = rows
            .iter()
            .copied()
            .filter(|row| self.usable.binary_search(row).is_ok())
            .collect();
        let (batches, unobserved) = (
            Batch::sort(self.table, &rows, strata),
            Meter::new(None, Stage::Learning, 0),
        );
        let mut variances = self
            .variances(noise, &batches, 0, &unobserved)
            .unwrap_or_default();
        variances.retain(|row| row.iter().all(|own| own.df > 0.0));
        let typical = |group: usize| {
            let relative = |row: &Vec<Spread>| {
                row[group].unbiased()
                    - row.iter().map(Spread::unbiased).sum::<f64>() / row.len() as f64
            };
            match variances.len() {
                ..FEWEST_ROWS => 0.0,
                count => variances.iter().map(relative).sum::<f64>() / count as f64,
            }
        };
        (0..self.samples.spans.len()).map(typical).collect()
    }

    pub(crate) fn hidden_factors(&self, noises: &[GroupNoise]) -> Option<Recolouring> {
        let independent = NoiseOfGroups {
            strata: noises
                .iter()
                .map(|own| vec![own.independent.clone()])
                .collect(),
            ln_variances: vec![0.0; noises.len()],
        };
        let (pilot, bands) = (self.rows.sample(PILOT_ROWS), hidden_factors::BANDS);
        let of_band = |band: usize| {
            let rows = &pilot[band * pilot.len() / bands..(band + 1) * pilot.len() / bands];
            self.ln_variances(&independent, rows, |_| vec![0; noises.len()])
        };
        let ln_variances: Vec<_> = (0..bands).map(of_band).collect();
        hidden_factors::learn(self.samples, noises, self.table, self.rows, &ln_variances)
    }

    /// Judges each row against its residuals. The first `given` covariates are the user's.
    pub(crate) fn by_residuals(
        &self,
        noises: &[GroupNoise],
        factors: Option<&Recolouring>,
        given: usize,
        inference: &Inference<'_>,
        meter: &Meter<'_>,
    ) -> Result<Vec<(usize, RowResult)>, Error> {
        let adjusted = factors.map(|own| own.apply(self.table, self.rows));
        let clean = Joint {
            table: adjusted
                .as_ref()
                .map_or(self.table.view(), |own| own.view()),
            samples: self.samples,
            rows: self.rows,
            usable: self.usable,
        };
        let strata = |row: usize| noises.iter().map(|own| own.of_rows[row]).collect();
        let mut noise = NoiseOfGroups {
            strata: noises.iter().map(|own| own.strata.clone()).collect(),
            ln_variances: vec![0.0; noises.len()],
        };
        noise.ln_variances = clean.ln_variances(&noise, &self.rows.sample(PILOT_ROWS), strata);
        let batches = Batch::sort(clean.table, self.usable, strata);
        let variances = clean.variances(&noise, &batches, usize::MAX, meter)?;
        let moderation = match self.rows.are_standardised(&self.samples.design) {
            true => Moderation::default(),
            false => Moderation::new(&variances),
        };
        let moderate = |row: &[Spread]| {
            let (ln_variances, mut residuals) = moderation.apply(row)?;
            residuals.common += factors.map_or(0.0, |own| own.null_df().recip());
            Some((ln_variances, residuals))
        };
        let has_periods = periods::are_comparable(self.samples);
        self.for_batches(&batches, meter, |batch| {
            let regression = Regression::new(self.samples, &noise, batch, clean.table, usize::MAX)?;
            let inflations = noises
                .iter()
                .zip(&batch.strata)
                .map(|(own, &stratum)| own.inflations[stratum])
                .collect();
            let mut results = self.describe(
                inference,
                batch,
                &regression.summaries,
                regression.fits(inflations, moderate),
            );
            if has_periods {
                let values = batch.load(self.samples, clean.table).0;
                let frequencies = periods::fit(self.samples, given, &noise, batch, values.view());
                for (result, own) in results
                    .iter_mut()
                    .zip(frequencies)
                    .filter(|own| own.0.tests.status == Status::Ok)
                {
                    result.tests.p_period = periods::test(&own).map_or(f64::NAN, |own| own.p());
                    for (fit, own) in result.fits.iter_mut().zip(own) {
                        fit.period = own.map(|own| own.period(self.samples.period));
                    }
                }
            }
            Some(results)
        })
    }

    /// Judges each row against the scatter between its subjects.
    pub(crate) fn by_subjects(
        &self,
        inference: &Inference<'_>,
        meter: &Meter<'_>,
    ) -> Result<Vec<(usize, RowResult)>, Error> {
        meter.advance(self.usable.len())?;
        self.for_batches(
            &Batch::sort(self.table, self.usable, |_| Vec::new()),
            meter,
            |batch| {
                let (values, summaries) = batch.load(self.samples, self.table);
                let fits = sandwich::fit(self.samples, batch, values)?;
                Some(self.describe(inference, batch, &summaries, fits.into_iter().map(Some)))
            },
        )
    }

    fn for_batches(
        &self,
        batches: &[Batch],
        meter: &Meter<'_>,
        work: impl Fn(&Batch) -> Option<Vec<RowResult>> + Sync,
    ) -> Result<Vec<(usize, RowResult)>, Error> {
        let of_batch = |batch: &Batch| {
            let results: Vec<_> = batch
                .rows
                .iter()
                .copied()
                .zip(work(batch).unwrap_or_default())
                .collect();
            meter.advance(batch.rows.len()).map(|()| results)
        };
        let results: Vec<_> = batches.par_iter().map(of_batch).collect::<Result<_, _>>()?;
        Ok(results.into_iter().flatten().collect())
    }

    fn describe(
        &self,
        inference: &Inference<'_>,
        batch: &Batch,
        summaries: &[Summary],
        fits: impl Iterator<Item = Option<RowFit>>,
    ) -> Vec<RowResult> {
        let describe = |((fit, summary), &row): ((Option<RowFit>, &Summary), &usize)| match fit {
            Some(fit) => inference.describe(fit, summary, self.table.row(row)),
            None => RowResult::untested(Status::TooFewValues, summary.groups.len()),
        };
        fits.zip(summaries).zip(&batch.rows).map(describe).collect()
    }
}
