//! Each group's own period, and a test that all are equal.
//!
//! A cosine is fitted by generalised least squares on a grid of frequencies. The parabola through
//! the best three gives the frequency and, from its curvature, the variance. That holds only for a
//! clear rhythm, so others get no period. The cost is O(n) a row and frequency, with eleven
//! frequencies for each cycle of the series.

use rhythm_core::{
    ndarray::{Array1, Array2, ArrayView1, ArrayView2, Axis, s},
    numerics::{linalg::extend_basis, special::t_95},
};

use crate::{
    Estimate,
    regression::{Batch, NoiseOfGroups},
    samples::{Samples, append, basis, harmonic},
    wald::{Coefficients, Residuals, Source, Statistic, equality},
    whitening::whiten,
};

/// Over fewer cycles, a period cannot be told from damping and drift.
const FEWEST_CYCLES: f64 = 3.0;

/// The frequencies searched, as multiples of the given one: 17 to 34 hours about 24.
const LOWEST: f64 = 0.7;
const HIGHEST: f64 = 1.4;

/// Frequencies to the width of one peak, which is enough for a parabola to fit its top.
const OVERSAMPLING: f64 = 16.0;

/// The chi-squared of a clear rhythm. Noise reaches it in less than one search in ten thousand.
const CLEAR: f64 = 30.0;

/// One group's frequency, as a multiple of the given one.
#[derive(Clone, Copy)]
pub(crate) struct Frequency {
    value: f64,
    variance: f64,
    df: f64,
}

impl Frequency {
    pub(crate) fn period(self, given: f64) -> Estimate {
        let margin = t_95(self.df) * self.variance.sqrt();
        Estimate::new(
            [
                self.value,
                self.value + margin,
                (self.value - margin).max(0.0),
            ]
            .map(|end| given / end),
        )
    }
}

/// Whether the design can show periods. Those of subjects differ, which this test would not know.
pub(crate) fn are_comparable(samples: &Samples) -> bool {
    let is_long = |span: &std::ops::Range<usize>| {
        let part = samples.design.select(&span.clone().collect::<Vec<_>>());
        part.is_ok_and(|part| {
            part.cycles(samples.period) >= FEWEST_CYCLES - 1e-9
                && part.step() * HIGHEST < samples.period / 2.0
        })
    };
    samples.visits.is_empty() && samples.spans.len() > 1 && samples.spans.iter().all(is_long)
}

/// For each column of `values`, which are the batch's rows, the frequency in each group. The first
/// `covariates` columns of the samples' are adjusted for.
pub(crate) fn fit(
    samples: &Samples,
    covariates: usize,
    noise: &NoiseOfGroups,
    batch: &Batch,
    values: ArrayView2<'_, f64>,
) -> Vec<Vec<Option<Frequency>>> {
    let mut found = vec![Vec::new(); values.ncols()];
    for (group, span) in samples.spans.iter().enumerate() {
        let (times, seen) = (
            &samples.design.times()[span.clone()],
            &batch.seen[span.clone()],
        );
        let mask = seen
            .iter()
            .map(|&seen| f64::from(seen))
            .collect::<Array1<f64>>()
            .insert_axis(Axis(1));
        // A row's own stratum takes a rhythm of another period for noise, so the typical one is used.
        let strata = &noise.strata[group];
        let whitened = |columns: Array2<f64>| {
            let mut columns = columns * &mask;
            whiten(&strata[strata.len() - 1], seen, columns.view_mut());
            columns
        };
        let mut rest = mask.clone();
        append(
            &mut rest,
            samples.covariates.slice(s![span.clone(), ..covariates]),
        );
        let rest = basis(whitened(rest).view());
        let mut own = whitened(values.slice(s![span.clone(), ..]).to_owned());
        own -= &rest.dot(&rest.t().dot(&own));

        let step = samples.period / (times[times.len() - 1] - times[0]) / OVERSAMPLING;
        let mut explained = Array2::zeros((((HIGHEST - LOWEST) / step) as usize + 1, own.ncols()));
        for (index, mut row) in explained.rows_mut().into_iter().enumerate() {
            let waves = whitened(harmonic(
                times,
                samples.period / (LOWEST + step * index as f64),
            ));
            row.assign(
                &extend_basis(rest.view(), waves.view())
                    .t()
                    .dot(&own)
                    .pow2()
                    .sum_axis(Axis(0)),
            );
        }
        let df = mask.sum() - rest.ncols() as f64 - 3.0;
        for ((found, explained), own) in
            found.iter_mut().zip(explained.columns()).zip(own.columns())
        {
            found.push(peak(explained, own.dot(&own), step, df));
        }
    }
    found
}

fn peak(explained: ArrayView1<'_, f64>, total: f64, step: f64, df: f64) -> Option<Frequency> {
    let best = (0..explained.len()).max_by(|&a, &b| explained[a].total_cmp(&explained[b]))?;
    let (before, top, after) = (
        explained[best.checked_sub(1)?],
        explained[best],
        *explained.get(best + 1)?,
    );
    let (noise, curvature) = ((total - top) / df, 2.0 * top - before - after);
    (df >= 1.0 && noise > 0.0 && curvature > 0.0 && top > CLEAR * noise).then(|| Frequency {
        value: LOWEST + step * (best as f64 + (after - before) / (2.0 * curvature)),
        variance: 2.0 * noise * step * step / curvature,
        df,
    })
}

/// Welch's test that the groups have one frequency, if each has any.
pub(crate) fn test(groups: &[Option<Frequency>]) -> Option<Statistic> {
    let groups: Vec<Frequency> = groups.iter().copied().collect::<Option<_>>()?;
    let df: f64 = groups.iter().map(|own| own.df).sum();
    let coefficients = Coefficients {
        size: 1,
        values: groups.iter().map(|own| own.value).collect(),
        covariance: Array2::from_diag(
            &groups
                .iter()
                .map(|own| own.variance)
                .collect::<Array1<f64>>(),
        ),
        source: Source::Residuals(Residuals {
            common: df.recip(),
            shares: groups.iter().map(|own| own.df / df).collect(),
            own: groups.iter().map(|own| own.df.recip()).collect(),
        }),
    };
    coefficients.test(&equality(
        &(0..groups.len()).collect::<Vec<_>>(),
        groups.len(),
    ))
}
