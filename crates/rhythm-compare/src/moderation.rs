//! Shares information on variances between rows, and between the groups of a row.
//!
//! A group's variance is a trend in its level, times a factor of the row's, times a factor of its
//! own. The trends and the row's factor are [`VariancePrior`]s. Where groups keep the same ratio in
//! every row this is limma's moderation; with too few rows to learn from it is Welch's separate
//! variances.

use rhythm_core::{
    RowPrior,
    numerics::special::{inverse_trigamma, trigamma},
};
use rhythm_noise::{Variance, VariancePrior};
use statrs::function::gamma::digamma;

use crate::wald::{Residuals, Statistic};

/// With fewer rows than this, each keeps its own variances.
pub(crate) const FEWEST_ROWS: usize = 8;

/// The groups' own factors are never taken to agree more closely than this many degrees of freedom.
const MOST_OWN_DF: f64 = 200.0;

/// What the residuals of one row in one group say of its variance; nothing if `df` is 0.
#[derive(Clone, Copy)]
pub(crate) struct Spread {
    pub(crate) ln_value: f64,
    /// The group's share of the row's residual degrees of freedom.
    pub(crate) df: f64,
    /// Those of the nearest chi-squared distribution (Satterthwaite's). They are more than `df`
    /// where the group splits residuals with others.
    pub(crate) shape_df: f64,
    pub(crate) level: f64,
    pub(crate) weight: f64,
}

impl Spread {
    /// An unbiased estimate of the logarithm of the variance.
    pub(crate) fn unbiased(&self) -> f64 {
        self.ln_value - ln_bias(self.shape_df)
    }

    fn variance(&self) -> Variance {
        Variance {
            ln_value: self.ln_value,
            df: self.shape_df,
            level: self.level,
            weight: self.weight,
            class: 0,
        }
    }
}

/// What a table says of its rows' variances.
#[derive(Default)]
pub(crate) struct Moderation {
    groups: Vec<VariancePrior>,
    rows: VariancePrior,
    /// The prior degrees of freedom of a group's own factor.
    own_df: f64,
}

/// The mean logarithm of a chi-squared variable over its degrees of freedom; 0 if there are none.
fn ln_bias(df: f64) -> f64 {
    if df > 0.0 {
        digamma(df / 2.0) - (df / 2.0).ln()
    } else {
        0.0
    }
}

fn fit(rows: impl Iterator<Item = Variance>) -> VariancePrior {
    let mut rows: Vec<Variance> = rows.collect();
    rows.sort_by(|a, b| a.level.total_cmp(&b.level));
    VariancePrior::fit(&rows)
}

impl Moderation {
    /// Learns from each row's variance in each group.
    pub(crate) fn new(rows: &[Vec<Spread>]) -> Self {
        let complete = |row: &&Vec<Spread>| !row.is_empty() && row.iter().all(|own| own.df > 0.0);
        let rows: Vec<&Vec<Spread>> = rows.iter().filter(complete).collect();
        let total: f64 = rows.iter().map(|row| row[0].weight).sum();
        if total < FEWEST_ROWS as f64 {
            return Self::default();
        }
        let count = rows[0].len();
        let mut moderation = Self {
            groups: (0..count)
                .map(|group| fit(rows.iter().map(|row| row[group].variance())))
                .collect(),
            ..Self::default()
        };
        moderation.rows = fit(rows.iter().map(|row| pooled(row, &moderation.trends(row))));

        // Few rows may agree by chance, so their scatter is taken to be larger than it looks.
        let (caution, mut excess) = (1.0 + 6.0 / total, 0.0);
        for row in rows.iter().filter(|_| count > 1) {
            let logs = row.iter().zip(moderation.trends(row));
            let logs: Vec<f64> = logs.map(|(own, trend)| own.unbiased() - trend).collect();
            let mean = logs.iter().sum::<f64>() / count as f64;
            let scatter =
                logs.iter().map(|log| (log - mean).powi(2)).sum::<f64>() / (count - 1) as f64;
            let chance = row
                .iter()
                .map(|own| trigamma(own.shape_df / 2.0))
                .sum::<f64>()
                / count as f64;
            excess += row[0].weight / total * (caution * scatter - chance);
        }
        moderation.own_df = 2.0 * inverse_trigamma(excess.max(2.0 / MOST_OWN_DF));
        moderation
    }

    /// The mean log variance of each group at its level.
    fn trends(&self, row: &[Spread]) -> Vec<f64> {
        let trend = |(group, own): (usize, &Spread)| {
            let unseen = Variance {
                df: 0.0,
                ..own.variance()
            };
            (self.groups.get(group))
                .map_or(0.0, |prior| prior.ln_prior(&unseen) - ln_bias(prior.df(0)))
        };
        row.iter().enumerate().map(trend).collect()
    }

    /// The logarithms of one row's moderated variances, and how well they are known. `None` if no
    /// group shows its noise.
    pub(crate) fn apply(&self, row: &[Spread]) -> Option<(Vec<f64>, Residuals)> {
        let trends = self.trends(row);
        let pooled = Some(pooled(row, &trends)).filter(|pooled| pooled.df > 0.0)?;
        // A group whose noise is unseen can only be taken to be like the others.
        let unseen = row.iter().any(|own| own.df == 0.0);
        let own_df = self.own_df.max(f64::from(unseen) * pooled.df);
        let moderated = |(own, trend): (&Spread, &f64)| {
            let squares = if own.df > 0.0 {
                own.df * (own.ln_value - trend - pooled.ln_value).exp()
            } else {
                0.0
            };
            trend + self.rows.ln_posterior(&pooled) + ((own_df + squares) / (own_df + own.df)).ln()
        };
        let residuals = Residuals {
            common: (self.rows.df(0) + pooled.df).recip(),
            shares: row.iter().map(|own| own.df / pooled.df).collect(),
            own: row
                .iter()
                .map(|own| f64::from(own.df > 0.0) / (own_df + own.df))
                .collect(),
        };
        Some((row.iter().zip(&trends).map(moderated).collect(), residuals))
    }
}

/// The variance of all groups together, over their `trends`.
fn pooled(row: &[Spread], trends: &[f64]) -> Variance {
    let seen = || row.iter().zip(trends).filter(|own| own.0.df > 0.0);
    let df: f64 = seen().map(|own| own.0.df).sum();
    let largest = seen()
        .map(|(own, trend)| own.ln_value - trend)
        .fold(f64::MIN, f64::max);
    let squares: f64 = seen()
        .map(|(own, trend)| own.df * (own.ln_value - trend - largest).exp())
        .sum();
    Variance {
        ln_value: largest + (squares / df).ln(),
        df,
        level: seen().map(|own| own.0.level * (own.0.df / df)).sum(),
        weight: row.first().map_or(0.0, |own| own.weight),
        class: 0,
    }
}

/// Moderates the denominators that came from the scatter between subjects, in one test of all rows.
pub(crate) fn moderate_statistics(statistics: &mut [Option<Statistic>], rows: &[RowPrior]) {
    let variance = |statistic: &Option<Statistic>, row: &RowPrior| {
        Some(Variance {
            ln_value: (*statistic)?
                .ln_variance
                .filter(|value| value.is_finite())?,
            df: (*statistic)?.df,
            level: row.level,
            weight: row.weight,
            class: 0,
        })
    };
    let prior = fit(statistics
        .iter()
        .zip(rows)
        .filter_map(|(statistic, row)| variance(statistic, row)));
    for (statistic, row) in statistics.iter_mut().zip(rows) {
        if let (Some(own), Some(statistic)) = (variance(statistic, row), statistic) {
            statistic.f *= (own.ln_value - prior.ln_posterior(&own)).exp();
            statistic.df += prior.df(0);
        }
    }
}
