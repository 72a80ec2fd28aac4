use std::collections::BTreeMap;

use rhythm_core::{
    Plan, Sampler,
    ndarray::{Array2, ArrayView2},
    numerics::random::{Stream, normal_rows},
};

/// The rows that share one null distribution, and the work to spend on it.
pub(super) struct Stratum<'a> {
    pub(super) sampler: &'a dyn Sampler,
    /// What the sampler calls it.
    pub(super) number: u32,
    pub(super) rows: Vec<usize>,
    /// The number of plain draws.
    pub(super) draws: usize,
    /// The number of high-scoring draws that each level of the far tail starts from.
    pub(super) seeds: usize,
    pub(super) stream: Stream,
}

/// Plain draws for each seed, so that the far tail starts at a p of about 0.03.
const DRAWS_PER_SEED: usize = 32;

impl<'a> Stratum<'a> {
    pub(super) fn all(
        sampler: &'a dyn Sampler,
        rows: usize,
        per_row: Option<usize>,
        stream: Stream,
    ) -> Vec<Self> {
        let mut members = BTreeMap::<u32, Vec<usize>>::new();
        for row in 0..rows {
            if let Some(number) = sampler.stratum(row) {
                members.entry(number).or_default().push(row);
            }
        }
        // A small table should be quick, and a long series costs more a draw.
        let effort = if rows < 100 { 1024.0 } else { 2048.0 }
            * (100.0 / sampler.normals() as f64).clamp(0.1, 1.0);
        let least = (effort / 4.0).clamp(64.0, 256.0);
        let weight = |rows: &Vec<usize>| (rows.len() as f64).sqrt();
        let total: f64 = members.values().map(weight).sum();
        // Many strata may cost twice what one does.
        let effort = effort * (members.len() as f64).sqrt().min(2.0);
        let stratum = |(number, rows): (u32, Vec<usize>)| {
            let seeds = (effort * weight(&rows) / total).clamp(least, 2048.0) as usize / 64 * 64;
            Self {
                sampler,
                number,
                draws: per_row.map_or(seeds * DRAWS_PER_SEED, |draws| {
                    draws.max(2048_usize.div_ceil(rows.len())) * rows.len()
                }),
                seeds,
                rows,
                stream: stream.branch(number.into()),
            }
        };
        members.into_iter().map(stratum).collect()
    }

    /// The rows imitated by the plain draws with these numbers, and their normal numbers.
    pub(super) fn plain(&self, numbers: impl ExactSizeIterator<Item = usize>) -> Draws {
        let (stream, rows_per_draw) = (
            self.stream.branch(0),
            self.rows.len() as f64 / self.draws as f64,
        );
        let mut rows = Vec::with_capacity(numbers.len());
        let generators = numbers.map(|number| {
            rows.push(self.rows[((number as f64 + 0.5) * rows_per_draw) as usize]);
            stream.leaf(number)
        });
        Draws {
            normals: normal_rows(generators, self.sampler.normals()),
            rows,
        }
    }
}

/// Background series, as the numbers that make them.
#[derive(Clone)]
pub(super) struct Draws {
    pub(super) rows: Vec<usize>,
    pub(super) normals: Array2<f64>,
}

impl Draws {
    pub(super) fn series(&self, sampler: &dyn Sampler, samples: usize) -> Array2<f64> {
        let mut series = Array2::zeros((self.rows.len(), samples));
        sampler.draw_block(&self.rows, self.normals.view(), series.view_mut());
        series
    }
}

pub(super) fn scores(plan: &dyn Plan, series: ArrayView2<'_, f64>) -> Vec<f64> {
    let mut scores = vec![f64::NAN; series.nrows()];
    plan.score_block(series, &mut scores);
    scores
}
