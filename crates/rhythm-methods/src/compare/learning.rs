//! What a table teaches about its rows' noise: how it differs between the groups, how it is
//! correlated, and how its size varies from row to row.

use rayon::prelude::*;
use rhythm_core::{
    Noise,
    ndarray::{Array2, ArrayView2},
};

use super::{
    correlation,
    fitter::{Fitter, NoiseModel},
    moderation::{Prior, Spread},
    regression::{BASELINE, RHYTHM},
    samples::Samples,
};

/// The most rows looked at for the groups' weights, for correlation and for the variances' prior.
const WEIGHT_ROWS: usize = 600;
const CORRELATION_ROWS: usize = 4_000;
const PRIOR_ROWS: usize = 12_000;

/// Multiplications to spend on learning the correlation, unless that allows fewer rows than this.
const CORRELATION_BUDGET: usize = 1_500_000_000;
const FEWEST_CORRELATION_ROWS: usize = 20;

/// This many kinds of noise at a time share each row's layout, without holding all factorisations.
const BATCH: usize = 8;

pub(super) struct Learnt {
    pub(super) noise: NoiseModel,
    /// For the baselines and for the rhythms.
    pub(super) priors: [Prior; 2],
}

/// A table to learn from, with its [`varying_rows`].
struct Teacher<'a> {
    samples: &'a Samples,
    table: ArrayView2<'a, f64>,
    rows: &'a [usize],
}

impl Learnt {
    /// Also returns the samples, with a line for each group if the table asks for that.
    pub(super) fn new(
        samples: Samples,
        table: ArrayView2<'_, f64>,
        period: f64,
    ) -> (Samples, Self) {
        let rows = varying_rows(table);
        let spreads = |samples: &Samples| {
            let teacher = Teacher {
                samples,
                table: table.view(),
                rows: &rows,
            };
            let [_, spreads] = teacher.spreads(&NoiseModel::plain(samples.groups), WEIGHT_ROWS);
            spreads
        };
        let lined = samples.with_lines(period);
        let lined =
            lined.filter(|lined| lines_help(&spreads(&samples), &spreads(lined), samples.groups));
        let samples = lined.unwrap_or(samples);
        let learnt = Self::taught_by(Teacher {
            samples: &samples,
            table: table.view(),
            rows: &rows,
        });
        (samples, learnt)
    }

    fn taught_by(teacher: Teacher<'_>) -> Self {
        let samples = teacher.samples;
        let mut noise = NoiseModel::plain(samples.groups);
        // Shared terms carry noise from one group's residuals into another's, until they are weighted.
        for _ in 0..4 {
            teacher.reweigh(&mut noise);
        }
        let kinds = correlation::candidates(samples, teacher.rows.len());
        if kinds.len() > 1 {
            let ln_likelihoods = teacher.ln_likelihoods(&noise, &kinds);
            (noise.kinds, noise.is_mixed) = correlation::choose(&kinds, ln_likelihoods);
        }
        let spreads = teacher.spreads(&noise, PRIOR_ROWS);
        let priors = spreads.map(|spreads| Prior::new(&spreads, samples.groups));
        Self { noise, priors }
    }

    pub(super) fn summary(&self, samples: &Samples) -> String {
        let correlation = match samples.subject_rhythms {
            true => "measured between subjects".to_owned(),
            false => correlation::describe(&self.noise.kinds),
        };
        let variances = match self.priors[RHYTHM].rows {
            0 => "too few rows to share variances between them",
            _ => "variances moderated towards a trend in the mean",
        };
        let lines = if samples.has_lines {
            " about a straight line in each group"
        } else {
            ""
        };
        format!("{correlation}{lines}; {variances}")
    }
}

/// Whether the rows' mean F statistic for the groups' own lines is well above 1. In few rows it must
/// be far above, as lines would also hide their serial correlation.
fn lines_help(without: &[Spread], with: &[Spread], groups: usize) -> bool {
    let statistic = |(without, with): (&[Spread], &[Spread])| {
        let gain = |(a, b): (&Spread, &Spread)| b.df * (a.ln_variance - b.ln_variance).exp_m1();
        let is_seen = without.iter().chain(with).all(|spread| spread.df > 0.0);
        let gain = without.iter().zip(with).map(gain).sum::<f64>() / (groups - 1) as f64;
        is_seen.then_some((1.0 + gain).min(30.0))
    };
    let rows = without.chunks(groups).zip(with.chunks(groups));
    let statistics: Vec<f64> = rows.filter_map(statistic).collect();
    let count = statistics.len() as f64;
    statistics.iter().sum::<f64>() / count > 2.0 + 20.0 / count.sqrt()
}

/// The rows that vary, by their mean. Even picks from them cover every level, and do not depend on
/// the order of the table.
fn varying_rows(table: ArrayView2<'_, f64>) -> Vec<usize> {
    let mean_if_varying = |index: usize| {
        let row = table.row(index);
        let values = row.iter().copied().filter(|value| !value.is_nan());
        let first = values.clone().next()?;
        let mean = values.clone().sum::<f64>() / values.clone().count() as f64;
        (values.clone().any(|value| value != first)).then_some((mean, index))
    };
    let rows = (0..table.nrows()).into_par_iter().with_min_len(1024);
    let mut rows: Vec<_> = rows.filter_map(mean_if_varying).collect();
    rows.sort_by(|a, b| a.0.total_cmp(&b.0));
    rows.into_iter().map(|row| row.1).collect()
}

impl Teacher<'_> {
    fn pick(&self, most: usize) -> Vec<usize> {
        let (all, count) = (self.rows.len(), self.rows.len().min(most));
        (0..count)
            .map(|i| self.rows[(2 * i + 1) * all / (2 * count)])
            .collect()
    }

    /// The spreads of up to `most` rows, group by group, for the baselines and for the rhythms.
    fn spreads(&self, noise: &NoiseModel, most: usize) -> [Vec<Spread>; 2] {
        let of_block = |rows: &[usize]| {
            let mut fitter = Fitter::new(self.samples, noise);
            let mut spreads = [Vec::new(), Vec::new()];
            for &row in rows {
                let fit = fitter.fit(self.table.row(row));
                for kind in [BASELINE, RHYTHM] {
                    spreads[kind].extend(fit.spreads(kind));
                }
            }
            spreads
        };
        let blocks: Vec<_> = self.pick(most).par_chunks(300).map(of_block).collect();
        [BASELINE, RHYTHM].map(|kind| blocks.iter().flat_map(|b| &b[kind]).copied().collect())
    }

    /// Moves the weights by the typical ratio of the groups' variances under them.
    fn reweigh(&self, noise: &mut NoiseModel) {
        let [_, spreads] = self.spreads(noise, WEIGHT_ROWS);
        let rows = spreads.chunks_exact(self.samples.groups);
        let rows: Vec<_> = rows.filter(|row| row.iter().all(|s| s.df > 0.0)).collect();
        for (group, weight) in noise.weights.iter_mut().enumerate() {
            let ln_ratio = |row: &&[Spread]| {
                let mean = row.iter().map(|s| s.unbiased()).sum::<f64>() / row.len() as f64;
                (row[group].unbiased() - mean).clamp(-3.0, 3.0)
            };
            // One imagined row of equal variances steadies a small table.
            let mean = rows.iter().map(ln_ratio).sum::<f64>() / (rows.len() + 1) as f64;
            *weight *= (-0.5 * mean).exp();
        }
    }

    /// One line for each row picked that can be fitted, and one column for each kind of noise.
    fn ln_likelihoods(&self, noise: &NoiseModel, kinds: &[(Noise, f64)]) -> Array2<f64> {
        let probe = self.pick(100);
        let gaps = |row: usize| self.table.row(row).into_iter().map(|value| value.is_nan());
        let changes = probe
            .windows(2)
            .filter(|pair| gaps(pair[0]).ne(gaps(pair[1])));
        let (samples, terms) = (self.samples.all.len(), self.samples.terms);
        let per_row = kinds.len() * samples * terms * (2 + 3 * terms * changes.count() / 100);
        let rows = self
            .pick((CORRELATION_BUDGET / per_row).clamp(FEWEST_CORRELATION_ROWS, CORRELATION_ROWS));

        let of_kinds = |kinds: &[(Noise, f64)]| {
            let noise = NoiseModel {
                kinds: kinds.to_vec(),
                ..noise.clone()
            };
            let mut fitter = Fitter::new(self.samples, &noise);
            let mut found = Vec::new();
            for &row in &rows {
                found.extend(
                    fitter
                        .ln_likelihoods(self.table.row(row))
                        .unwrap_or_default(),
                );
            }
            (kinds.len(), found)
        };

        let batches: Vec<(usize, Vec<f64>)> = kinds.par_chunks(BATCH).map(of_kinds).collect();
        let shape = (batches[0].1.len() / batches[0].0, kinds.len());
        Array2::from_shape_fn(shape, |(row, kind)| {
            let (width, found) = &batches[kind / BATCH];
            found[row * width + kind % BATCH]
        })
    }
}
