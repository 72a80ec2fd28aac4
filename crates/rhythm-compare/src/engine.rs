//! The steps of a comparison, in order.

use std::{ops::ControlFlow, sync::Arc};

use rhythm_core::{
    Design, Error, Meter, Note, Observer, Progress, Stage, Status,
    ndarray::{Array2, ArrayView2},
};
use rhythm_noise::{Learner, Recolouring, Rows};
use rhythm_null::Calibration;
use statrs::statistics::{Data, Median};

use crate::{
    Differences, Groups, METHOD,
    columns::Columns,
    cycling::{self, Detected, Part},
    effects,
    group_noise::{self, GroupNoise},
    inference::{Inference, RowResult},
    joint::Joint,
    regression::Summary,
    samples::{Samples, append},
    table_tests::TableTests,
};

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
        let (detected, mut noises) = self.detect(&parts)?;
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
            group_noise::relearn(
                &mut noises,
                &samples,
                table.view(),
                &rows,
                self.learner(),
                self.observer.as_deref(),
            )?;
            let factors = self
                .hidden_factors
                .then(|| joint.hidden_factors(&noises))
                .flatten();
            (
                joint.by_residuals(&noises, factors.as_ref(), given, &inference, &meter)?,
                summarise(&noises, factors.as_ref()),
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

    fn learner(&self) -> Learner {
        Learner::new().hidden_factors(self.hidden_factors)
    }

    fn detect(&self, parts: &[Part]) -> Result<(Vec<Detected>, Vec<GroupNoise>), Error> {
        let observer = self.observer.clone();
        let relay = move |progress: Progress| {
            observer
                .as_ref()
                .map_or(ControlFlow::Continue(()), |own| own.progress(progress))
        };
        let calibration = Calibration::new().seed(self.seed).observer(relay);

        cycling::detect(
            parts,
            self.learner(),
            &calibration,
            self.observer.as_deref(),
        )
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

fn summarise(noises: &[GroupNoise], factors: Option<&Recolouring>) -> String {
    let mean =
        |of: fn(&GroupNoise) -> f64| noises.iter().map(of).sum::<f64>() / noises.len() as f64;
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
