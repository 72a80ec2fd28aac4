//! Shares information on variances between rows, and between the groups of a row.
//!
//! A group's variance is a trend in its mean, times a factor of the row's, times a factor of its
//! own. Both factors have scaled inverse chi-squared priors, whose degrees of freedom are found from
//! the spread of the log variances. Where groups keep the same ratio in every row this is limma's
//! moderation with a trend; with too few rows to learn from it is Welch's separate variances.

use rhythm_core::numerics::special::{inverse_trigamma, regression_p, trigamma};
use statrs::function::gamma::digamma;

use super::trend::Trend;

/// With fewer rows than this, each keeps its own variances.
const FEWEST_ROWS: usize = 8;

/// The range of a prior's degrees of freedom.
const LEAST_DF: f64 = 1e-3;
const MOST_DF: f64 = 500.0;

/// A row whose variance lies further out in the prior's upper or lower tail than this is not like
/// the others, and takes that much less from them.
const HIGH_OUTLIER: f64 = 5e-3;
const LOW_OUTLIER: f64 = 1e-6;

/// What the residuals of one row in one group say of its variance; nothing if `df` is 0.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Spread {
    pub(super) mean: f64,
    pub(super) ln_variance: f64,
    pub(super) df: f64,
    /// The residual dimensions that it splits with other groups, and the part of each that it keeps.
    pub(super) split: (f64, f64),
}

impl Spread {
    /// The sum of the squared weights of the chi-squared variables that make up its sum of squares.
    fn squared_weights(self) -> f64 {
        let (count, kept) = self.split;
        self.df - count * kept * (1.0 - kept)
    }

    /// The degrees of freedom of the chi-squared distribution nearest to its own (Satterthwaite's).
    fn shape(self) -> f64 {
        self.df * self.df / self.squared_weights()
    }

    /// How far chance alone sets its log variance apart from those of the `others`.
    fn chance_scatter(self, others: f64) -> f64 {
        let correlation = (self.df / self.squared_weights() - 1.0) / others;
        ln_scatter(self.shape()) * (1.0 - correlation).max(0.0)
    }
    /// An unbiased estimate of the logarithm of the variance.
    pub(super) fn unbiased(self) -> f64 {
        self.ln_variance - ln_bias(self.shape())
    }
}

/// The mean logarithm of a chi-squared variable over its degrees of freedom.
fn ln_bias(df: f64) -> f64 {
    digamma(df / 2.0) - (df / 2.0).ln()
}

/// The variance of that logarithm.
fn ln_scatter(df: f64) -> f64 {
    trigamma(df / 2.0)
}

fn df_of(ln_scatter: f64) -> f64 {
    (2.0 * inverse_trigamma(ln_scatter.max(2.0 / MOST_DF))).max(LEAST_DF)
}

/// What a table says of its rows' variances.
#[derive(Debug, Default)]
pub(super) struct Prior {
    /// The number of rows learnt from.
    pub(super) rows: usize,
    /// Each group's log variance.
    trends: Vec<Trend>,
    /// The mean, and the excess variance, of the logarithm of a row's pooled variance over the trends.
    level: Trend,
    row_scatter: Trend,
    /// The variance of the logarithm of a group's own factor.
    own_scatter: Trend,
}

/// One row's variances after moderation.
#[derive(Debug, Default)]
pub(super) struct Posterior {
    pub(super) groups: Vec<Variance>,
    /// The inverse degrees of freedom of the row's factor.
    pub(super) row_doubt: f64,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Variance {
    pub(super) ln_value: f64,
    /// How far it follows the row's factor, from 0 to 1.
    pub(super) link: f64,
    /// The inverse degrees of freedom of its own factor.
    pub(super) doubt: f64,
}

/// The groups of a row taken together.
struct Pooled {
    /// Their variance over the trends.
    spread: Spread,
    /// The sum of the squares of their shares of the degrees of freedom.
    concentration: f64,
}

impl Prior {
    /// Learns from the rows whose groups all show their noise.
    pub(super) fn new(spreads: &[Spread], groups: usize) -> Self {
        let rows = spreads.chunks_exact(groups);
        let rows: Vec<_> = rows.filter(|row| row.iter().all(|s| s.df > 0.0)).collect();
        if rows.len() < FEWEST_ROWS {
            return Self::default();
        }
        let trend = |group: usize| {
            Trend::new(
                rows.iter()
                    .map(|row| (row[group].mean, row[group].unbiased())),
            )
        };
        let mut prior = Self {
            rows: rows.len(),
            trends: (0..groups).map(trend).collect(),
            ..Self::default()
        };
        let pooled: Vec<Spread> = rows.iter().map(|row| prior.pool(row).spread).collect();
        prior.level = Trend::new(pooled.iter().map(|row| (row.mean, row.unbiased())));

        // Few rows may agree by chance, so their scatter is taken to be larger than it looks.
        let caution = 1.0 + 6.0 / rows.len() as f64;
        prior.row_scatter = Trend::new(pooled.iter().map(|row| {
            let square = (row.unbiased() - prior.level.at(row.mean)).powi(2);
            (row.mean, caution * square - ln_scatter(row.df))
        }));
        prior.own_scatter = Trend::new(rows.iter().zip(&pooled).map(|(row, pooled)| {
            let departures =
                (0..groups).map(|g| row[g].unbiased() - prior.expected(g, row[g].mean));
            let mean = departures.clone().sum::<f64>() / groups as f64;
            let scatter = departures.map(|d| (d - mean).powi(2)).sum::<f64>() / (groups - 1) as f64;
            let chance = row
                .iter()
                .map(|s| s.chance_scatter((groups - 1) as f64))
                .sum::<f64>()
                / groups as f64;
            (pooled.mean, caution * scatter - chance)
        }));
        prior
    }

    fn expected(&self, group: usize, mean: f64) -> f64 {
        self.trends.get(group).map_or(0.0, |trend| trend.at(mean))
    }

    /// The groups that show their noise, with variances over the trends.
    fn departures(&self, row: &[Spread]) -> impl Iterator<Item = Spread> + Clone {
        let seen = row.iter().enumerate().filter(|(_, spread)| spread.df > 0.0);
        seen.map(|(group, &spread)| Spread {
            ln_variance: spread.ln_variance - self.expected(group, spread.mean),
            ..spread
        })
    }

    fn pool(&self, row: &[Spread]) -> Pooled {
        let df: f64 = row.iter().map(|spread| spread.df).sum();
        let seen = self.departures(row);
        let largest = seen.clone().map(|s| s.ln_variance).fold(f64::MIN, f64::max);
        let squares: f64 = seen.map(|s| s.df * (s.ln_variance - largest).exp()).sum();
        Pooled {
            spread: Spread {
                mean: row.iter().map(|s| s.mean * (s.df / df)).sum(),
                ln_variance: largest + (squares / df).ln(),
                df,
                split: (0.0, 0.0),
            },
            concentration: row.iter().map(|s| (s.df / df).powi(2)).sum(),
        }
    }

    /// The priors' degrees of freedom for the row's factor and the groups' own, and the centre of
    /// the first over the row's pooled variance.
    fn beliefs(
        &self,
        Pooled {
            spread,
            concentration,
        }: &Pooled,
    ) -> (f64, f64, f64) {
        if self.rows == 0 {
            return (0.0, LEAST_DF, 1.0);
        }
        let own_scatter = self.own_scatter.at(spread.mean).max(0.0);
        let scatter = self.row_scatter.at(spread.mean);
        let (row_df, own_df) = (
            df_of(scatter - concentration * own_scatter),
            df_of(own_scatter),
        );
        let level = self.level.at(spread.mean) - spread.ln_variance;
        let from_pooling = 0.5 * (own_scatter * (1.0 - concentration)).ln_1p() - ln_bias(own_df);
        let centre = (level + ln_bias(row_df) - from_pooling).min(200.0).exp();

        let all_df = df_of(scatter);
        let odds = spread.df / all_df * (-level - ln_bias(all_df)).exp();
        let above = regression_p(1.0 / (1.0 + odds), spread.df, all_df);
        let below = regression_p(1.0 / (1.0 + odds.recip()), all_df, spread.df);
        let trust = (above / HIGH_OUTLIER).min(below / LOW_OUTLIER).min(1.0);
        (trust * row_df, (trust * own_df).max(LEAST_DF), centre)
    }

    /// Moderates one row's variances. `false` if no group shows its noise.
    pub(super) fn moderate(&self, row: &[Spread], posterior: &mut Posterior) -> bool {
        if row.iter().all(|spread| spread.df == 0.0) {
            return false;
        }
        let pooled = self.pool(row);
        let (row_df, mut own_df, centre) = self.beliefs(&pooled);
        let Spread {
            ln_variance: unit,
            df,
            ..
        } = pooled.spread;
        if row.iter().any(|spread| spread.df == 0.0) {
            // A group whose noise is unseen can only be taken to be like the others.
            own_df = own_df.max(df);
        }
        let squares = |s: &Spread| s.df * (s.ln_variance - unit).exp();
        let own_factor = |s: &Spread, factor: f64| (own_df + squares(s) / factor) / (own_df + s.df);
        let mut factor = 1.0;
        for _ in 0..8 {
            let seen = self.departures(row);
            let total: f64 = seen.map(|s| squares(&s) / own_factor(&s, factor)).sum();
            factor = (row_df * centre + total) / (row_df + df);
        }

        let link = |spread: &Spread| own_df / (own_df + spread.df);
        posterior.row_doubt = (row_df + row.iter().map(|s| s.df * link(s)).sum::<f64>()).recip();
        posterior.groups.clear();
        let mut seen = self.departures(row);
        for (group, spread) in row.iter().enumerate() {
            let own = (spread.df > 0.0).then(|| seen.next()).flatten();
            let own_factor = own.map_or(1.0, |own| own_factor(&own, factor));
            posterior.groups.push(Variance {
                ln_value: self.expected(group, spread.mean) + unit + (factor * own_factor).ln(),
                link: link(spread),
                doubt: own.map_or(0.0, |own| (own_df + own.df).recip()),
            });
        }
        true
    }
}
