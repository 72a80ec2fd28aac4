//! Groups rows whose noise is probably alike, and says which models each group draws from.

use std::collections::BTreeMap;

use rayon::prelude::*;
use rhythm_core::{
    Error, Noise,
    ndarray::{Array1, Array2, Axis, concatenate},
    numerics::special::normal_quantile,
};

use super::{candidates::Candidates, likelihood::Block};
use crate::marginals::{Class, Marginals};

/// The width of a cell in each [`Candidates::severity`]. The first is about as fine as 48 samples
/// can place a row.
const WIDTHS: [f64; 2] = [0.35, 1.0];

/// Cells are widened until there are no more than this, or one for each class.
const MOST_STRATA: usize = 24;

/// Models beyond this normal number, which one row in 700 would have, are not drawn. So small a
/// weight is mostly the prior's, yet it would decide the far tail, and differently for each seed.
const FARTHEST_CHOICE: f64 = 3.0;

/// A class, and how many widths a row's expected severities are from the table's.
type Cell = (Class, [i16; 2]);

pub(super) struct Strata {
    of_row: Vec<Option<u32>>,
    /// The models from mild to severe, so that a small change in a normal number is a small change
    /// in the noise.
    models: Vec<usize>,
    /// For each stratum, the normal numbers at which each of `models` gives way to the next.
    boundaries: Vec<Vec<f64>>,
    /// For each stratum, the mean of its rows' probable models.
    noises: Vec<Noise>,
}

impl Strata {
    pub(super) fn new(
        candidates: &Candidates,
        weights: &Array1<f64>,
        marginals: &Marginals<'_>,
        rows: usize,
        rounds: impl Iterator<Item = impl ParallelIterator<Item = Block>>,
    ) -> Result<Self, Error> {
        let severities = (0..candidates.len()).map(|model| {
            let severity = candidates.severity(model)?;
            Ok::<_, Error>([severity.correlation, severity.trend])
        });
        let severities = Array2::from(severities.collect::<Result<Vec<_>, _>>()?);
        let offsets = (&severities - weights.dot(&severities)) / Array1::from(WIDTHS.to_vec());
        let column = weights.view().insert_axis(Axis(1));
        let moments = concatenate![Axis(1), &offsets * &column, column].mapv(|v| v as f32);

        let (mut cell_of, mut posteriors) =
            (vec![None; rows], BTreeMap::<Cell, Array1<f64>>::new());
        let place = |block: Block| {
            let moments = moments.t().dot(&block.likelihoods);
            // For each cell, 1 over the total likelihood of each of its rows.
            let (mut cells, mut members) = (Vec::new(), BTreeMap::<Cell, Array1<f32>>::new());
            for (index, &row) in block.rows.iter().enumerate() {
                let Some(class) = marginals.class(row) else {
                    continue;
                };
                let share = moments[[2, index]].recip();
                let cell = (
                    class,
                    [0, 1].map(|axis| (moments[[axis, index]] * share).round() as i16),
                );
                members
                    .entry(cell)
                    .or_insert_with(|| Array1::zeros(block.rows.len()))[index] = share;
                cells.push((row, cell));
            }
            let mut shares = Array2::zeros((members.len(), block.rows.len()));
            for (mut line, members) in shares.rows_mut().into_iter().zip(members.values()) {
                line.assign(members);
            }
            let sums = shares.dot(&block.likelihoods.t());
            (cells, members.into_keys().collect::<Vec<_>>(), sums)
        };
        for blocks in rounds {
            for (cells, distinct, sums) in blocks.map(place).collect::<Vec<_>>() {
                cells
                    .into_iter()
                    .for_each(|(row, cell)| cell_of[row] = Some(cell));
                for (cell, sum) in distinct.into_iter().zip(sums.rows()) {
                    *posteriors
                        .entry(cell)
                        .or_insert_with(|| Array1::zeros(sum.len())) +=
                        &(sum.mapv(f64::from) * weights);
                }
            }
        }

        let stratum_of = merge(&posteriors);
        let mut pooled = vec![
            Array1::zeros(weights.len());
            stratum_of
                .values()
                .max()
                .map_or(0, |&last| last as usize + 1)
        ];
        for (cell, sum) in &posteriors {
            pooled[stratum_of[cell] as usize] += sum;
        }
        let overall = severities.sum_axis(Axis(1));
        let mut models: Vec<usize> = (0..weights.len()).collect();
        models.sort_by(|&a, &b| overall[a].total_cmp(&overall[b]));
        let leaning = (&severities.column(0) * candidates.leaning).exp();
        let boundaries = |pooled: &Array1<f64>| {
            let pooled = pooled * &leaning;
            let (total, mut below) = (pooled.sum(), 0.0);
            let boundary = |&model: &usize| {
                below += pooled[model];
                normal_quantile((below / total).min(1.0))
            };
            models[..models.len() - 1].iter().map(boundary).collect()
        };
        Ok(Self {
            of_row: cell_of
                .iter()
                .map(|cell| cell.as_ref().map(|cell| stratum_of[cell]))
                .collect(),
            boundaries: pooled.iter().map(boundaries).collect(),
            noises: pooled
                .iter()
                .map(|pooled| candidates.mean(pooled))
                .collect::<Result<_, _>>()?,
            models,
        })
    }

    pub(super) fn noises(&self) -> &[Noise] {
        &self.noises
    }

    pub(super) fn of(&self, row: usize) -> Option<u32> {
        self.of_row.get(row).copied().flatten()
    }

    /// The model that a standard normal number picks for `row`.
    pub(super) fn model(&self, row: usize, normal: f64) -> usize {
        let passed = |stratum: u32| {
            self.boundaries[stratum as usize]
                .partition_point(|&edge| edge < normal.min(FARTHEST_CHOICE))
        };
        self.models[self.of(row).map_or(0, passed)]
    }
}

/// Numbers the cells so that there are few enough strata. A cell with under 0.5% of the rows first
/// joins a coarser one. Pooling keeps the share of false calls right within each stratum.
fn merge(posteriors: &BTreeMap<Cell, Array1<f64>>) -> BTreeMap<Cell, u32> {
    let rows: f64 = posteriors.values().map(|sum| sum.sum()).sum();
    let mut numbered = BTreeMap::new();
    for width in [1.0, 1.5, 2.0, 3.0, 5.0, 1e3] {
        let mut numbers = BTreeMap::new();
        numbered.clear();
        for (&(class, place), sum) in posteriors {
            let rare = sum.sum() < 0.005 * rows;
            let coarse = place.map(|place| {
                (f64::from(place) / width / if rare { 3.0 } else { 1.0 }).round_ties_even() as i16
            });
            let next = numbers.len() as u32;
            let key = (class, coarse, rare && coarse != [0, 0]);
            numbered.insert((class, place), *numbers.entry(key).or_insert(next));
        }
        if numbers.len() <= MOST_STRATA {
            break;
        }
    }
    numbered
}
