//! Each row's own distribution of values, for draws to take on.
//!
//! Skewed, heavy-tailed and sparse rows match peaked templates by chance far more often than normal
//! ones do. A draw that is given a row's sorted values, in the order of its own ranks, does too.

use std::sync::OnceLock;

use rayon::prelude::*;
use rhythm_core::{
    Design, Error, Status,
    ndarray::{Array2, ArrayView2, ArrayViewMut1, CowArray, Ix2},
    numerics::{
        adjust::residuals,
        blocks::block_rows,
        lanes::*,
        observed::Observed,
        observed::gap_class,
        special::{normal_quantile, normal_tail},
    },
};

/// How far a row's values are from normal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Shape {
    /// As normal values would be.
    Normal,
    /// Up to a quarter of the variance departs from the normal scores.
    Mild,
    /// Up to half of it does.
    Strong,
    /// More does.
    Extreme,
}

/// What a row's null distribution depends on, apart from its noise.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Class {
    /// The shape of its values.
    pub shape: Shape,
    gaps: u8,
}

impl Class {
    /// A number that no other class has.
    pub fn number(self) -> u32 {
        4 * u32::from(self.gaps) + self.shape as u32
    }
}

#[derive(Clone, Copy)]
struct Summary {
    count: u16,
    class: Class,
    /// How sure it is that the values are not normal, as a normal score.
    departure: f32,
    /// The share of their variance that departs from normal scores, with the sign of their skew.
    signed_misfit: f32,
}

/// The distributions of values in a table's rows.
pub struct Marginals<'a> {
    design: Design,
    table: CowArray<'a, f64, Ix2>,
    /// `None` for a row that cannot be tested.
    rows: Vec<Option<Summary>>,
    /// Each row's columns, from its smallest value to its largest.
    sorted: Vec<u16>,
    /// See [`Marginals::reliability`].
    reliabilities: Vec<f32>,
    /// The expected sorted values of a normal sample, by its size.
    normal_scores: Vec<OnceLock<Vec<f64>>>,
}

impl<'a> Marginals<'a> {
    /// Classes every row, once the effects of covariates and subjects are removed.
    ///
    /// # Errors
    /// If the table does not have one column a sample.
    pub fn new(design: &Design, table: impl Into<CowArray<'a, f64, Ix2>>) -> Result<Self, Error> {
        let mut table = table.into();
        design.check_columns(table.view())?;
        if design.has_effects() {
            table = residuals(design, table.view())?.into_owned().into();
        }
        let (count, values) = (table.nrows(), table.len());
        let samples = design.samples();
        let mut marginals = Self {
            design: design.clone(),
            table,
            rows: Vec::new(),
            sorted: Vec::new(),
            reliabilities: Vec::new(),
            normal_scores: (0..=samples).map(|_| OnceLock::new()).collect(),
        };
        let (mut rows, mut sorted) = (vec![None; count], vec![0; values]);
        let size = block_rows(samples);
        let blocks = rows
            .par_chunks_mut(size)
            .zip(sorted.par_chunks_mut(size * samples));
        blocks.enumerate().for_each(|(block, (rows, sorted))| {
            let (mut observed, mut ranks, mut values) =
                (Observed::default(), Ranks::default(), Vec::new());
            for (index, (row, sorted)) in rows
                .iter_mut()
                .zip(sorted.chunks_exact_mut(samples))
                .enumerate()
            {
                if observed.load(design, marginals.table.row(block * size + index)) != Status::Ok {
                    continue;
                }
                values.clone_from(&observed.values);
                for (at, &rank) in ranks.of(&observed.values).iter().enumerate() {
                    (sorted[rank], values[rank]) =
                        (observed.columns[at] as u16, observed.values[at]);
                }
                *row = Some(marginals.summarise(&values));
            }
        });
        let least = least_departure(rows.iter().flatten().map(|row| row.departure));
        for row in rows
            .iter_mut()
            .flatten()
            .filter(|row| row.departure.is_nan() || row.departure < least)
        {
            row.class.shape = Shape::Normal;
        }
        marginals.rows = rows;
        marginals.sorted = sorted;
        let rows = (0..count).into_par_iter().with_min_len(1024);
        marginals.reliabilities = rows.map(|row| marginals.share_kept(row) as f32).collect();
        Ok(marginals)
    }

    /// A row's class; `None` if it cannot be tested.
    pub fn class(&self, row: usize) -> Option<Class> {
        self.rows.get(row).copied().flatten().map(|row| row.class)
    }

    /// A number that is close for rows of one class whose values, or gaps, are alike.
    pub fn likeness(&self, row: usize) -> f64 {
        self.rows[row].map_or(0.0, |row| match row.class.shape {
            Shape::Normal => row.count.into(),
            _ => row.signed_misfit.into(),
        })
    }

    /// The table, less the effects of covariates and subjects.
    pub(crate) fn values(&self) -> ArrayView2<'_, f64> {
        self.table.view()
    }

    /// The share of the variance of a row's underlying normal values that its ranks and ties leave. It
    /// is taken to be at least a half, since rows with more ties say next to nothing of their
    /// correlation.
    pub(crate) fn reliability(&self, row: usize) -> f64 {
        self.reliabilities[row].into()
    }

    fn share_kept(&self, row: usize) -> f64 {
        if self
            .class(row)
            .is_none_or(|class| class.shape == Shape::Normal)
        {
            return 1.0;
        }
        let whole: f64 = self
            .scores(self.sorted(row).len())
            .iter()
            .map(|score| score * score)
            .sum();
        let kept: f64 = self
            .ties(row)
            .map(|(tie, score)| tie.len() as f64 * score * score)
            .sum();
        let of_ranks = 1.0 - normal_ln_misfit(self.sorted(row).len() as f64).0.exp();
        (of_ranks * kept / whole).max(0.5)
    }

    /// Each run of a row's columns with equal values, and the mean of their normal scores.
    fn ties(&self, row: usize) -> impl Iterator<Item = (&[u16], f64)> {
        let (values, sorted) = (self.table.row(row), self.sorted(row));
        let mut scores = self.scores(sorted.len());
        let ties = sorted.chunk_by(move |&a, &b| values[usize::from(a)] == values[usize::from(b)]);
        ties.map(move |tie| {
            let shared = scores.split_off(..tie.len()).unwrap_or_default();
            (tie, shared.iter().sum::<f64>() / tie.len() as f64)
        })
    }

    pub(crate) fn has_gaps(&self, row: usize) -> bool {
        self.sorted(row).len() < self.design.samples()
    }

    fn scores(&self, count: usize) -> &[f64] {
        let blom = |rank: usize| normal_quantile((rank as f64 + 0.625) / (count as f64 + 0.25));
        self.normal_scores[count].get_or_init(|| (0..count).map(blom).collect())
    }

    fn sorted(&self, row: usize) -> &[u16] {
        let count = self.rows[row].map_or(0, |row| usize::from(row.count));
        &self.sorted[row * self.design.samples()..][..count]
    }

    /// The shape that a row has if it is not normal, and how sure that is: the Shapiro-Francia
    /// statistic as a normal score (Royston 1993).
    fn summarise(&self, sorted: &[f64]) -> Summary {
        let n = sorted.len() as f64;
        let mean = sorted.iter().sum::<f64>() / n;
        let (mut squares, mut fourths, mut along, mut length) = (0.0, 0.0, 0.0, 0.0);
        for (value, score) in sorted.iter().zip(self.scores(sorted.len())) {
            let square = (value - mean).powi(2);
            (squares, fourths) = (squares + square, fourths + square * square);
            (along, length) = (along + (value - mean) * score, length + score * score);
        }
        let misfit = 1.0 - along * along / (squares * length);
        let (mean_ln, sd_ln) = normal_ln_misfit(n);
        let z = (misfit.ln() - mean_ln) / sd_ln;
        let tied = 2 * sorted.windows(2).filter(|pair| pair[0] == pair[1]).count() >= sorted.len();
        // A rhythm makes its own values light-tailed, and light tails raise no false alarms.
        let light = n * fourths < 2.4 * squares * squares;
        let shape = match misfit {
            ..0.25 => Shape::Mild,
            ..0.5 => Shape::Strong,
            _ => Shape::Extreme,
        };
        let cubes: f64 = sorted.iter().map(|value| (value - mean).powi(3)).sum();
        let gaps = gap_class(sorted.len(), self.design.samples()) as u8;
        Summary {
            count: sorted.len() as u16,
            class: Class { shape, gaps },
            departure: match (tied, light) {
                (true, _) => f32::INFINITY,
                (_, true) => f32::NEG_INFINITY,
                _ => z as f32,
            },
            signed_misfit: misfit.copysign(cubes) as f32,
        }
    }

    /// The rows that look normal as they are, and the others as normal scores.
    pub(crate) fn normalised(&self, rows: &[usize]) -> Array2<f64> {
        let mut table = Array2::zeros((rows.len(), self.design.samples()));
        rows.iter()
            .zip(table.rows_mut())
            .for_each(|(&row, out)| self.normalise(row, out));
        table
    }

    fn normalise(&self, row: usize, mut out: ArrayViewMut1<'_, f64>) {
        let values = self.table.row(row);
        out.assign(&values);
        if self
            .class(row)
            .is_some_and(|class| class.shape != Shape::Normal)
        {
            for (tie, score) in self.ties(row) {
                tie.iter()
                    .for_each(|&column| out[usize::from(column)] = score);
            }
        }
    }

    /// Writes `draw`, which is in time order, with the row's gaps.
    pub(crate) fn with_gaps(&self, row: usize, draw: &[f64], mut out: ArrayViewMut1<'_, f64>) {
        for (&column, &value) in self.design.order().iter().zip(draw) {
            out[column] = value;
        }
        if self.has_gaps(row) {
            out.zip_mut_with(&self.table.row(row), |out, own| {
                *out += if own.is_nan() { *own } else { 0.0 }
            });
        }
    }

    /// Writes the row's own values, in the order of the ranks of `draw`, around the row's gaps.
    pub fn with_values(
        &self,
        row: usize,
        draw: &mut [f64],
        ranks: &mut Ranks,
        mut out: ArrayViewMut1<'_, f64>,
    ) {
        let (values, sorted) = (self.table.row(row), self.sorted(row));
        if self.has_gaps(row) {
            for (value, &column) in draw.iter_mut().zip(self.design.order()) {
                *value = if values[column].is_nan() {
                    f64::INFINITY
                } else {
                    *value
                };
            }
        }
        for (&column, &rank) in self.design.order().iter().zip(ranks.of(draw)) {
            out[column] = sorted
                .get(rank)
                .map_or(f64::NAN, |&source| values[usize::from(source)]);
        }
    }
}

/// The mean and standard deviation of the logarithm of the share by which `n` normal values depart
/// from their normal scores (Royston 1993).
fn normal_ln_misfit(n: f64) -> (f64, f64) {
    let u = n.ln();
    let v = u.ln();
    (1.0521 * (v - u) - 1.2725, 1.0308 - 0.26758 * (v + 2.0 / u))
}

/// The departure from which a table's rows count as not normal: the least at which there are three
/// times as many as chance would give. Ranks blur a correlation, so normal rows are best left alone.
fn least_departure(departures: impl Iterator<Item = f32> + Clone) -> f32 {
    let rows = departures.clone().count() as f64;
    let common = |&least: &f32| {
        departures
            .clone()
            .filter(|&departure| departure >= least)
            .count() as f64
            >= 3.0 * rows * normal_tail(least.into())
    };
    [1.0, 1.5, 2.0, 2.5, 3.0]
        .into_iter()
        .find(common)
        .unwrap_or(3.5)
}

/// Reusable room for ranking.
#[derive(Default)]
pub struct Ranks {
    ranks: Vec<usize>,
    order: Vec<usize>,
}

impl Ranks {
    /// The rank of each value, from 0. Ties are ranked in the order given.
    fn of(&mut self, values: &[f64]) -> &[usize] {
        self.ranks.resize(values.len(), 0);
        self.order.clear();
        if values.len() <= 256 {
            // Counting has no branches to mispredict, so it beats sorting on short rows.
            dispatch!(level(), simd => count_smaller(simd, values, &mut self.ranks));
            self.order.resize(values.len(), 0);
            for rank in &mut self.ranks {
                let earlier_ties = &mut self.order[*rank];
                (*rank, *earlier_ties) = (*rank + *earlier_ties, *earlier_ties + 1);
            }
        } else {
            self.order.extend(0..values.len());
            self.order
                .sort_unstable_by(|&a, &b| values[a].total_cmp(&values[b]).then(a.cmp(&b)));
            self.order
                .iter()
                .enumerate()
                .for_each(|(rank, &index)| self.ranks[index] = rank);
        }
        &self.ranks
    }
}

#[simd]
fn count_smaller<S: Simd>(simd: S, values: &[f64], counts: &mut [usize]) {
    for (chunk, counts) in values.chunks(LANES).zip(counts.chunks_mut(LANES)) {
        let own = Lanes::from_fn(simd, |lane| chunk.get(lane).copied().unwrap_or(0.0));
        let mut negated = fearless_simd::i64x8::splat(simd, 0);
        for &value in values {
            negated += own.simd_gt(value).to_vector();
        }
        for (count, negated) in counts.iter_mut().zip(negated.to_array()) {
            *count = negated.unsigned_abs() as usize;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ranks_are_those_of_a_stable_sort() {
        for len in [1, 7, 48, 256, 300] {
            let values: Vec<f64> = (0..len).map(|i| f64::from(i * 37 % 11)).collect();
            let mut order: Vec<usize> = (0..values.len()).collect();
            order.sort_by(|&a, &b| values[a].total_cmp(&values[b]));
            let mut ranks = Ranks::default();
            let ranks = ranks.of(&values);
            assert!(
                order
                    .iter()
                    .enumerate()
                    .all(|(rank, &index)| ranks[index] == rank)
            );
        }
    }
}
