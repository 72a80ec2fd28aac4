//! The steps of a comparison, in order.

use std::{ops::ControlFlow, sync::Arc};

use rayon::prelude::*;
use rhythm_core::{
    Design, Error, Meter, Note, Observer, Progress, Stage, Status,
    ndarray::{Array2, ArrayView2},
};
use rhythm_noise::{Learner, Recolouring, Rows, Variance};
use rhythm_null::Calibration;
use statrs::statistics::{Data, Median};

use crate::{
    Differences, Groups, METHOD,
    columns::Columns,
    cycling::{self, Detected, Part},
    effects, hidden_factors,
    inference::{Inference, RowResult},
    moderation::{FEWEST_ROWS, Moderation},
    periods,
    regression::{Batch, NoiseOfGroups, Regression, RowFit, Summary},
    samples::{Samples, append},
    sandwich,
    table_tests::TableTests,
};

/// Enough rows to know the ratio of two groups' variances to a few percent.
const PILOT_ROWS: usize = 1500;

/// The variances of a table whose values lie beyond this, or below its inverse, would overflow.
const EXTREME: f64 = 1e60;

pub(crate) struct Engine {
    pub(crate) period: f64,
    pub(crate) hidden_factors: bool,
    /// Whether the values are log2(x + 1) of counts.
    pub(crate) counts: bool,
    pub(crate) seed: u64,
    pub(crate) observer: Option<Arc<dyn Observer>>,
}

/// A table with one column for each of the [`Samples`], and what is known of it.
struct Joint<'a> {
    samples: &'a Samples,
    table: ArrayView2<'a, f64>,
    rows: &'a Rows,
    /// The rows that have enough values to be tried.
    usable: &'a [usize],
}

impl Engine {
    pub(crate) fn run(
        &self,
        values: ArrayView2<'_, f64>,
        design: &Design,
        groups: &Groups,
    ) -> Result<Differences, Error> {
        Error::check_length("group labels", design.samples(), groups.of_samples().len())?;
        if let Some(unit) = extreme_unit(values) {
            return Ok(self
                .run((&values / unit).view(), design, groups)?
                .rescaled(unit));
        }
        let part = |group| Part::new(values, design, &groups.samples(group), self.period);
        let parts: Vec<Part> = (0..groups.names().len())
            .map(part)
            .collect::<Result<_, _>>()?;
        let order: Vec<usize> = parts.iter().flat_map(|part| part.samples.clone()).collect();
        let mut samples = Samples::new(design, groups, &order, self.period)?;
        check(&mut samples)?;
        let detected = self.detect(&parts)?;
        let given = samples.covariates.ncols();
        for (group, own) in detected.iter().enumerate() {
            own.other_rhythm
                .iter()
                .for_each(|column| samples.adjust_group(group, column));
        }

        let mut table = Array2::zeros((values.nrows(), 0));
        parts
            .iter()
            .for_each(|part| append(&mut table, part.values().view()));
        let table = table.as_standard_layout();
        let rows = Rows::new(&samples.design, table.view())?;
        let untested = |row| RowResult::untested(Summary::new(&samples, row).status, parts.len());
        let mut results: Vec<RowResult> = table.rows().into_iter().map(untested).collect();
        let usable: Vec<usize> = (0..results.len())
            .filter(|&row| results[row].tests.status == Status::Ok)
            .collect();
        // They keep this status if their gaps leave a rhythm unknown.
        usable
            .iter()
            .for_each(|&row| results[row].tests.status = Status::TooFewValues);

        let joint = Joint {
            samples: &samples,
            table: table.view(),
            rows: &rows,
            usable: &usable,
        };
        let (contrasts, uncrossed) = effects::contrasts(&samples);
        let inference = Inference::new(&samples, &contrasts, self.counts);
        let meter = Meter::new(self.observer.as_deref(), Stage::Fitting, 2 * usable.len());
        let (found, summary) = if samples.visits.is_empty() {
            let factors = self
                .hidden_factors
                .then(|| joint.hidden_factors(&parts, &detected))
                .flatten();
            (
                joint.by_residuals(&detected, factors.as_ref(), given, &inference, &meter)?,
                summarise(&detected, factors.as_ref()),
            )
        } else {
            (
                joint.by_subjects(&inference, &meter)?,
                "from the scatter between subjects".to_owned(),
            )
        };
        found
            .into_iter()
            .for_each(|(row, result)| results[row] = result);
        for (result, row) in results.iter_mut().zip(table.rows()) {
            for (fit, span) in result.fits.iter_mut().zip(&samples.spans) {
                fit.n = span.clone().filter(|&sample| !row[sample].is_nan()).count();
            }
        }
        let notes = samples.notes.iter().cloned().chain(uncrossed).collect();
        let tests = TableTests {
            samples: &samples,
            rows: &rows,
            detected: &detected,
            contrasts: &contrasts,
        };
        Ok(tests.finish(results, summary, notes))
    }

    fn detect(&self, parts: &[Part]) -> Result<Vec<Detected>, Error> {
        let observer = self.observer.clone();
        let relay = move |progress: Progress| {
            observer
                .as_ref()
                .map_or(ControlFlow::Continue(()), |own| own.progress(progress))
        };
        let calibration = Calibration::new().seed(self.seed).observer(relay);
        let learner = Learner::new().hidden_factors(self.hidden_factors);
        cycling::detect(parts, learner, &calibration, self.observer.as_deref())
    }
}

/// Refuses a design in which not even a complete row could be tested.
fn check(samples: &mut Samples) -> Result<(), Error> {
    let columns = Columns::new(samples, &vec![true; samples.len()], 0);
    let Some(estimator) = columns.rhythm_estimator() else {
        let reason = match samples.modifiers.is_empty() {
            true => "its covariates cannot be told from the time of day",
            false => {
                "its modifiers and covariates cannot be told from the groups or the time of day"
            }
        };
        return Err(Error::unsuitable(METHOD, reason));
    };
    if estimator.basis.ncols() >= samples.len() {
        return Err(Error::unsuitable(
            METHOD,
            "it has no samples to spare for measuring the noise",
        ));
    }
    if samples.spans.len() > 1 && columns.level_estimator().is_none() {
        samples.notes.push(Note::BaselinesConfounded);
    }
    Ok(())
}

/// A power of two near the size of a table's values, if that is extreme.
fn extreme_unit(values: ArrayView2<'_, f64>) -> Option<f64> {
    let sizes = values.rows().into_iter().filter_map(|row| {
        row.iter()
            .find(|value| value.is_normal())
            .map(|value| value.abs().log2())
    });
    let sizes: Vec<f64> = sizes.collect();
    let exponent = (!sizes.is_empty()).then(|| Data::new(sizes).median().floor())?;
    (exponent.abs() > EXTREME.log2()).then(|| exponent.min(1023.0).exp2())
}

fn summarise(detected: &[Detected], factors: Option<&Recolouring>) -> String {
    let mean =
        |of: fn(&Detected) -> f64| detected.iter().map(of).sum::<f64>() / detected.len() as f64;
    let mut summary = format!(
        "autocorrelation {:.2}, {:.0}% shared by replicates",
        mean(|own| own.typical.coefficient()),
        100.0 * mean(|own| own.typical.shared())
    );
    if let Some(factors) = factors {
        summary += &format!("; {}", factors.shared());
    }
    summary
}

impl Joint<'_> {
    /// Each row's residual variances in `batches`, with at most so many shared `shapes`.
    fn variances(
        &self,
        noise: &NoiseOfGroups,
        batches: &[Batch],
        shapes: usize,
        meter: &Meter<'_>,
    ) -> Result<Vec<Vec<Variance>>, Error> {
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
            let unbiased = |own: &Variance| own.ln_value - crate::moderation::ln_bias(own.df);
            let relative = |row: &Vec<Variance>| {
                unbiased(&row[group]) - row.iter().map(unbiased).sum::<f64>() / row.len() as f64
            };
            match variances.len() {
                ..FEWEST_ROWS => 0.0,
                count => variances.iter().map(relative).sum::<f64>() / count as f64,
            }
        };
        (0..self.samples.spans.len()).map(typical).collect()
    }

    fn hidden_factors(&self, parts: &[Part], detected: &[Detected]) -> Option<Recolouring> {
        let independent = NoiseOfGroups {
            strata: parts.iter().map(|part| vec![part.independent()]).collect(),
            ln_variances: vec![0.0; parts.len()],
        };
        let (pilot, bands) = (self.rows.sample(PILOT_ROWS), hidden_factors::BANDS);
        let of_band = |band: usize| {
            let rows = &pilot[band * pilot.len() / bands..(band + 1) * pilot.len() / bands];
            self.ln_variances(&independent, rows, |_| vec![0; parts.len()])
        };
        let ln_variances: Vec<_> = (0..bands).map(of_band).collect();
        hidden_factors::learn(self.samples, detected, self.table, self.rows, &ln_variances)
    }

    /// Judges each row against its residuals. The first `given` covariates are the user's.
    fn by_residuals(
        &self,
        detected: &[Detected],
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
        let strata = |row: usize| detected.iter().map(|own| own.of_rows[row]).collect();
        let mut noise = NoiseOfGroups {
            strata: detected.iter().map(|own| own.strata.clone()).collect(),
            ln_variances: vec![0.0; detected.len()],
        };
        noise.ln_variances = clean.ln_variances(&noise, &self.rows.sample(PILOT_ROWS), strata);
        let batches = Batch::sort(clean.table, self.usable, strata);
        let variances = clean.variances(&noise, &batches, usize::MAX, meter)?;
        let moderation = match self.rows.are_standardised(&self.samples.design) {
            true => Moderation::default(),
            false => Moderation::new(&variances),
        };
        let moderate = |row: &[Variance]| {
            let (ln_variances, mut residuals) = moderation.apply(row)?;
            residuals.common += factors.map_or(0.0, |own| own.null_df().recip());
            Some((ln_variances, residuals))
        };
        let has_periods = periods::are_comparable(self.samples);
        self.for_batches(&batches, meter, |batch| {
            let regression = Regression::new(self.samples, &noise, batch, clean.table, usize::MAX)?;
            let mut results = self.describe(
                inference,
                batch,
                &regression.summaries,
                regression.fits(moderate),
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
    fn by_subjects(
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
