//! What can be said of each row without looking at the times.

use rayon::prelude::*;
use rhythm_core::{
    Design, Error, RowPrior, Status,
    ndarray::ArrayView2,
    numerics::{blocks::map_rows, observed::Observed, special::trigamma},
};

/// Each row's level and weight, and a way to sample rows that does not depend on their order.
#[derive(Clone, Debug)]
pub struct Rows {
    priors: Vec<RowPrior>,
    /// The logarithm of each row's variance about its mean.
    ln_variances: Vec<f64>,
    /// The rows that can be tested, from the lowest level to the highest.
    by_level: Vec<usize>,
}

/// A row with less weight than this says too little to be learnt from, or adjusted.
const LEAST_WEIGHT: f64 = 0.5;

impl Rows {
    /// Looks at every row of `table`.
    ///
    /// # Errors
    /// If it does not have one column a sample.
    pub fn new(design: &Design, table: ArrayView2<'_, f64>) -> Result<Self, Error> {
        design.check_columns(table)?;
        let summaries = map_rows(table, |rows, summaries| {
            let mut observed = Observed::default();
            for (row, summary) in rows.rows().into_iter().zip(summaries) {
                *summary = (observed.load(design, row) == Status::Ok).then(|| summarise(&observed));
            }
            Ok(())
        })?;
        let untested = RowPrior {
            level: 0.0,
            weight: 0.0,
            sd: 1.0,
        };
        let (priors, ln_variances): (Vec<_>, Vec<_>) = (summaries.iter())
            .map(|summary| summary.unwrap_or((untested, f64::NAN)))
            .unzip();
        let testable = (0..table.nrows()).filter(|&row| summaries[row].is_some());
        let mut keyed: Vec<_> = testable.map(|row| (priors[row].level, row)).collect();
        keyed.par_sort_unstable_by(|a, b| {
            let by_variance = || ln_variances[a.1].total_cmp(&ln_variances[b.1]);
            a.0.total_cmp(&b.0)
                .then_with(by_variance)
                .then(a.1.cmp(&b.1))
        });
        let by_level = keyed.into_iter().map(|(_, row)| row).collect();
        Ok(Self {
            priors,
            ln_variances,
            by_level,
        })
    }

    /// Each row's level and weight. Nothing is known yet of its noise, so its SD is 1.
    pub fn priors(&self) -> &[RowPrior] {
        &self.priors
    }

    /// The rows that can be tested, from the lowest level to the highest.
    pub fn by_level(&self) -> &[usize] {
        &self.by_level
    }

    /// Whether a row has enough different values to be learnt from and adjusted.
    pub fn is_informative(&self, row: usize) -> bool {
        self.priors[row].weight >= LEAST_WEIGHT
    }

    /// The rows to learn from, in order of level: the informative ones, unless they are under a
    /// tenth of the table.
    pub fn telling(&self) -> Vec<usize> {
        let rows = self.by_level.iter().copied();
        let informative: Vec<usize> = rows.filter(|&row| self.is_informative(row)).collect();
        match 10 * informative.len() >= self.by_level.len() {
            true => informative,
            false => self.by_level.clone(),
        }
    }

    /// At most this many of the [telling](Rows::telling) rows, evenly spread over the levels.
    pub fn sample(&self, most: usize) -> Vec<usize> {
        spread(&self.telling(), most)
    }

    /// Whether the rows' variances are more alike than chance allows. They were then scaled to be so,
    /// and say nothing of each other's noise.
    pub fn are_standardised(&self, design: &Design) -> bool {
        let logs = self.by_level.iter().map(|&row| self.ln_variances[row]);
        let by_chance = trigamma((design.samples() - 1) as f64 / 2.0);
        moments(logs).squares < 0.25 * by_chance * self.by_level.len() as f64
    }

    /// The logarithm of a row's variance about its mean.
    pub(crate) fn ln_variance(&self, row: usize) -> f64 {
        self.ln_variances[row]
    }
}

/// At most so many of `rows`, at even steps.
pub(crate) fn spread(rows: &[usize], most: usize) -> Vec<usize> {
    let count = rows.len().min(most);
    (0..count)
        .map(|index| rows[index * rows.len() / count])
        .collect()
}

pub(crate) struct Moments {
    pub(crate) mean: f64,
    pub(crate) squares: f64,
}

/// The mean of the finite values, and their sum of squares about it.
pub(crate) fn moments(values: impl Iterator<Item = f64> + Clone) -> Moments {
    let values = values.filter(|value| value.is_finite());
    let (count, sum) = values
        .clone()
        .fold((0.0, 0.0), |(count, sum), value| (count + 1.0, sum + value));
    let mean = sum / f64::max(count, 1.0);
    Moments {
        mean,
        squares: values.map(|value| (value - mean).powi(2)).sum(),
    }
}

fn summarise(observed: &Observed) -> (RowPrior, f64) {
    let (values, count) = (&observed.values, observed.values.len() as f64);
    let Moments { mean, squares } = moments(values.iter().copied());
    let lowest = values.iter().fold(f64::INFINITY, |a, &b| a.min(b));
    let ties = values.iter().filter(|&&value| value == lowest).count() as f64 - 1.0;
    // Values at the floor are reads that were not seen. The fourth power gives a gene with a mean of
    // one read a sixth of the weight, and one with three reads nearly all.
    let weight = (1.0 - ties / (count - 1.0)).powi(4);
    let prior = RowPrior {
        level: mean * observed.scale,
        weight,
        sd: 1.0,
    };
    (
        prior,
        (squares / (count - 1.0)).ln() + 2.0 * observed.scale.ln(),
    )
}

#[cfg(test)]
mod tests {
    use rhythm_core::ndarray::{array, s};

    use super::*;

    #[test]
    fn few_reads_weigh_little_and_the_order_of_rows_does_not_matter() {
        let table = array![
            [9.0, 7.0, 8.0, 6.0, 5.0],
            [0.0, 0.0, 1.0, 0.0, 0.0],
            [2.0, 2.0, 2.0, 2.0, 2.0],
            [1.0, 4.0, 2.0, 3.0, f64::NAN]
        ];
        let design = Design::even(5, 4.0).unwrap();
        let rows = Rows::new(&design, table.view()).unwrap();
        let weights: Vec<f64> = rows.priors().iter().map(|prior| prior.weight).collect();
        assert_eq!(weights, [1.0, 0.25_f64.powi(4), 0.0, 1.0]);
        assert_eq!(
            (rows.by_level(), &rows.sample(9)[..]),
            (&[1, 3, 0][..], &[3, 0][..])
        );
        let reversed = Rows::new(&design, table.slice(s![..;-1, ..])).unwrap();
        assert_eq!(reversed.by_level(), [2, 0, 3]);
    }
}
