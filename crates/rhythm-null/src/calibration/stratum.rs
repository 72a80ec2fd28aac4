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
    /// Whether it has under a quarter of the rows.
    pub(super) is_minor: bool,
    pub(super) stream: Stream,
}

/// Plain draws for each unit of a stratum's effort. The far tail starts at a p of 0.015 to 0.06.
const DRAWS_PER_EFFORT: usize = 32;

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
        // Every stratum's far tail must be steady, however few its rows.
        let least = (effort / 3.0).clamp(64.0, 640.0);
        let imitated: usize = members.values().map(Vec::len).sum();
        let weight = |rows: &Vec<usize>| (rows.len() as f64).sqrt();
        let total: f64 = members.values().map(weight).sum();
        // Many strata may cost twice what one does.
        let effort = effort * (members.len() as f64).sqrt().min(2.0);
        let stratum = |(number, mut rows): (u32, Vec<usize>)| {
            rows.sort_by(|&a, &b| sampler.likeness(a).total_cmp(&sampler.likeness(b)));
            let share = (effort * weight(&rows) / total).min(2048.0);
            let seeds = (share / 2.0).max(least) as usize / 64 * 64;
            let draws = (DRAWS_PER_EFFORT * share as usize).max(seeds * DRAWS_PER_EFFORT / 2);
            Self {
                sampler,
                number,
                draws: per_row.map_or(draws, |draws| {
                    draws.max(2048_usize.div_ceil(rows.len())) * rows.len()
                }),
                seeds,
                is_minor: 4 * rows.len() < imitated,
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
        let mut places = Vec::with_capacity(numbers.len());
        let generators = numbers.map(|number| {
            places.push(((number as f64 + 0.5) * rows_per_draw) as usize);
            stream.leaf(number)
        });
        Draws {
            normals: normal_rows(generators, self.sampler.normals()),
            places,
        }
    }
}

/// Background series, as the numbers that make them.
#[derive(Clone)]
pub(super) struct Draws {
    /// Where each one's row stands in the stratum.
    pub(super) places: Vec<usize>,
    pub(super) normals: Array2<f64>,
}

impl Draws {
    pub(super) fn series(&self, stratum: &Stratum<'_>, samples: usize) -> Array2<f64> {
        let rows: Vec<usize> = self
            .places
            .iter()
            .map(|&place| stratum.rows[place])
            .collect();
        let mut series = Array2::zeros((rows.len(), samples));
        stratum
            .sampler
            .draw_block(&rows, self.normals.view(), series.view_mut());
        series
    }
}

pub(super) fn scores(plan: &dyn Plan, series: ArrayView2<'_, f64>) -> Vec<f64> {
    let mut scores = vec![f64::NAN; series.nrows()];
    plan.score_block(series, &mut scores);
    scores
}
