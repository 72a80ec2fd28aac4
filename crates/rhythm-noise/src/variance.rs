//! Shares information on variances between rows (Smyth 2004).
//!
//! A row's variance is a trend in its level times a scaled inverse chi-squared variable, whose
//! degrees of freedom follow from how widely the log variances scatter. A row that does not fit that
//! distribution takes its own variance for its prior, in proportion to the odds that it does not.

use rhythm_core::numerics::special::{inverse_trigamma, trigamma};
use statrs::function::{beta::ln_beta, gamma::digamma};

/// With fewer rows than this, each keeps its own variance.
const FEWEST_ROWS: f64 = 8.0;

/// More gains no power, and would trust the model further than it deserves.
const MOST_DF: f64 = 60.0;

/// The trend joins the means of bins of at least this many rows, which are known to a few percent.
const BIN_ROWS: f64 = 200.0;
const MOST_BINS: f64 = 20.0;

/// The density of the log variances of outlying rows, all together: one row in fifty, spread over
/// a factor of 150 above the trend.
const HIGH_OUTLIERS: f64 = 0.02 / 5.0;

/// The same below the trend. A variance that is small by chance makes a false call, so it is
/// believed only when chance is all but excluded.
const LOW_OUTLIERS: f64 = 1e-9;

/// What one row's residuals say of its variance.
#[derive(Clone, Copy, Debug, Default)]
pub struct Variance {
    /// The logarithm of their mean square.
    pub ln_value: f64,
    /// Their degrees of freedom.
    pub df: f64,
    /// The row's mean.
    pub level: f64,
    /// How much the row counts, from 0 to 1.
    pub weight: f64,
    /// Rows of different classes share the trend, but not its height or its degrees of freedom.
    pub class: usize,
}

impl Variance {
    fn is_known(&self) -> bool {
        self.df > 0.0 && self.ln_value.is_finite()
    }
}

/// What a table says of its rows' variances.
///
/// ```
/// use rhythm_noise::{Variance, VariancePrior};
///
/// let row = |index: usize| Variance {
///     ln_value: (index as f64).sin(),
///     df: 10.0,
///     level: index as f64,
///     weight: 1.0,
///     class: 0,
/// };
/// let rows: Vec<Variance> = (0..100).map(row).collect();
/// let prior = VariancePrior::fit(&rows);
/// assert!(prior.df(0) > 2.0 && prior.ln_posterior(&rows[2]) < rows[2].ln_value);
/// ```
#[derive(Clone, Debug, Default)]
pub struct VariancePrior {
    /// Levels, rising, with the mean log variance at each.
    trend: Vec<(f64, f64)>,
    classes: Vec<Class>,
}

#[derive(Clone, Copy, Debug, Default)]
struct Class {
    /// From the trend to the logarithm of the prior variance.
    offset: f64,
    df: f64,
    /// The variance of the logarithms of its rows' true variances.
    scatter: f64,
}

/// Remembers a function of the degrees of freedom, which neighbouring rows mostly share.
fn remembering<T: Copy>(function: impl Fn(f64) -> T) -> impl FnMut(f64) -> T {
    let mut last: Option<(f64, T)> = None;
    move |df| {
        last.take_if(|last| last.0 != df);
        last.get_or_insert_with(|| (df, function(df))).1
    }
}

/// The mean logarithm of a chi-squared variable over its degrees of freedom.
fn ln_bias(df: f64) -> f64 {
    digamma(df / 2.0) - (df / 2.0).ln()
}

impl VariancePrior {
    /// Learns from `rows`, which must be in order of level.
    pub fn fit(rows: &[Variance]) -> Self {
        let rows: Vec<&Variance> = rows.iter().filter(|row| row.is_known()).collect();
        let mut bias = remembering(ln_bias);
        let unbiased: Vec<f64> = rows.iter().map(|row| row.ln_value - bias(row.df)).collect();
        let mut prior = Self {
            trend: trend(&rows, &unbiased),
            classes: Vec::new(),
        };
        let mut members: Vec<Vec<Departure>> = Vec::new();
        for (row, unbiased) in rows.iter().zip(unbiased) {
            members.resize_with(members.len().max(row.class + 1), Vec::new);
            let expected = prior.trend_at(row.level);
            members[row.class].push(Departure {
                raw: row.ln_value - expected,
                unbiased: unbiased - expected,
                df: row.df,
                weight: row.weight,
            });
        }
        prior.classes = members.iter().map(|members| Class::fit(members)).collect();
        prior
    }

    fn trend_at(&self, level: f64) -> f64 {
        let above = self.trend.partition_point(|knot| knot.0 <= level);
        match (self.trend.get(above.wrapping_sub(1)), self.trend.get(above)) {
            (Some(low), Some(high)) => {
                low.1 + (high.1 - low.1) * (level - low.0) / (high.0 - low.0)
            }
            (Some(end), None) | (None, Some(end)) => end.1,
            (None, None) => 0.0,
        }
    }

    /// The prior degrees of freedom of a class; 0 if its rows say nothing of each other.
    pub fn df(&self, class: usize) -> f64 {
        self.classes.get(class).map_or(0.0, |class| class.df)
    }

    /// The distribution of a class's variances over their priors, for draws whose logarithms scatter
    /// by `already` for other reasons. `None` if its rows say nothing of each other.
    pub(crate) fn predictive(&self, class: usize, already: f64) -> Option<Predictive> {
        let class = self.classes.get(class).filter(|class| class.df > 0.0)?;
        let df = 2.0 * inverse_trigamma((class.scatter - already.max(0.0)).max(1e-4));
        Some(Predictive {
            df,
            scale: ((ln_bias(df) - ln_bias(class.df)) / 2.0).exp(),
        })
    }

    /// The logarithm of a row's prior variance.
    pub fn ln_prior(&self, row: &Variance) -> f64 {
        let class = self.classes.get(row.class).copied().unwrap_or_default();
        let expected = self.trend_at(row.level) + class.offset;
        if class.df == 0.0 || !row.is_known() {
            return expected;
        }
        // A variance that stands alone is less sure than the prior's degrees of freedom claim.
        let own = row.ln_value + (4.0 / row.df).ln_1p();
        let typical = class.typical(row.ln_value - expected, row.df, class.ln_constant(row.df));
        own + typical * (expected - own)
    }

    /// The logarithm of a row's moderated variance, which has its own degrees of freedom and the
    /// prior's.
    pub fn ln_posterior(&self, row: &Variance) -> f64 {
        let (prior_df, ln_prior) = (self.df(row.class), self.ln_prior(row));
        if prior_df == 0.0 {
            return row.ln_value;
        }
        let own = row.df * (row.ln_value - ln_prior).exp();
        ln_prior + ((prior_df + own.max(0.0)) / (prior_df + row.df)).ln()
    }
}

/// A scaled inverse chi-squared distribution.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Predictive {
    df: f64,
    pub(crate) scale: f64,
}

impl Predictive {
    /// The root of a draw, from a normal number (Wilson & Hilferty 1931).
    pub(crate) fn sd(self, normal: f64) -> f64 {
        let variance = 2.0 / (9.0 * self.df);
        let root = (1.0 - variance + normal * variance.sqrt()).max(0.01);
        self.scale / (root * root.sqrt())
    }
}

/// A row's log variance, less the trend.
struct Departure {
    raw: f64,
    unbiased: f64,
    df: f64,
    weight: f64,
}

impl Class {
    /// The method of moments, in rounds that leave out the outliers of the round before.
    fn fit(rows: &[Departure]) -> Self {
        let mut class = Self::moments(rows, |_| 1.0);
        for _ in 0..3 {
            if class.df == 0.0 {
                break;
            }
            let mut constant = remembering(|df| class.ln_constant(df));
            let next = Self::moments(rows, |row| {
                class.typical(row.raw - class.offset, row.df, constant(row.df))
            });
            drop(constant);
            class = next;
        }
        class
    }

    fn moments(rows: &[Departure], mut typical: impl FnMut(&Departure) -> f64) -> Self {
        let mut by_chance = remembering(|df| trigamma(df / 2.0));
        let (mut count, mut sum, mut squares, mut chance) = (0.0, 0.0, 0.0, 0.0);
        for row in rows {
            let weight = row.weight * typical(row);
            count += weight;
            sum += weight * row.unbiased;
            squares += weight * row.unbiased * row.unbiased;
            chance += weight * by_chance(row.df);
        }
        if count < FEWEST_ROWS {
            return Self::default();
        }
        let mean = sum / count;
        // Few rows may agree by chance, so their scatter is taken a standard error and a half higher.
        let scatter = (squares - sum * mean) / (count - 1.0) * (1.0 + 1.5 * (2.0 / count).sqrt());
        let scatter = scatter - chance / count;
        match 2.0 * inverse_trigamma(scatter.max(trigamma(MOST_DF / 2.0))) {
            df if df >= 1.0 => Self {
                offset: mean + ln_bias(df),
                df,
                scatter,
            },
            _ => Self::default(),
        }
    }

    fn ln_constant(&self, df: f64) -> f64 {
        -ln_beta(df / 2.0, self.df / 2.0)
    }

    /// The probability that a log variance this far above the prior's comes from the F distribution
    /// that the prior predicts, and is no outlier.
    fn typical(&self, above: f64, df: f64, ln_constant: f64) -> f64 {
        let odds = df / self.df * above.clamp(-300.0, 300.0).exp();
        let density =
            (ln_constant + df / 2.0 * odds.ln() - (df + self.df) / 2.0 * odds.ln_1p()).exp();
        density
            / (density
                + if above > 0.0 {
                    HIGH_OUTLIERS
                } else {
                    LOW_OUTLIERS
                })
    }
}

/// The mean level and log variance of bins of equal weight.
fn trend(rows: &[&Variance], ln_values: &[f64]) -> Vec<(f64, f64)> {
    let total: f64 = rows.iter().map(|row| row.weight).sum();
    let bins = (total / BIN_ROWS).clamp(1.0, MOST_BINS).floor();
    let (mut sums, mut passed) = (vec![[0.0; 3]; bins as usize], 0.0);
    for (row, ln_value) in rows.iter().zip(ln_values) {
        let [weight, level, value] = &mut sums[(passed / total * bins).min(bins - 1.0) as usize];
        *weight += row.weight;
        *level += row.weight * row.level;
        *value += row.weight * ln_value;
        passed += row.weight;
    }
    let means = sums
        .iter()
        .map(|[weight, level, value]| (level / weight, value / weight));
    means
        .filter(|knot| knot.0.is_finite() && knot.1.is_finite())
        .collect()
}

#[cfg(test)]
mod tests {
    use approx::assert_abs_diff_eq;

    use super::*;
    use crate::testing::normals;

    /// Rows of 9 degrees of freedom, whose prior has 6 and a log variance equal to the level.
    fn rows() -> Vec<Variance> {
        let (own, prior) = (normals(20_000, 9, 1).pow2(), normals(20_000, 6, 2).pow2());
        let row = |index: usize| {
            let (level, ratio) = (
                index as f64 / 1e4,
                own.row(index).sum() / 9.0 / (prior.row(index).sum() / 6.0),
            );
            Variance {
                ln_value: level + ratio.ln(),
                df: 9.0,
                level,
                weight: 1.0,
                class: 0,
            }
        };
        (0..20_000).map(row).collect()
    }

    #[test]
    fn drawn_variances_follow_the_prior() {
        use statrs::distribution::{ChiSquared, ContinuousCDF, Normal};
        for (df, normal) in [(4.0, -1.0), (4.0, 2.0), (30.0, -3.0)] {
            let exact = ChiSquared::new(df)
                .unwrap()
                .inverse_cdf(Normal::standard().cdf(normal));
            let drawn = Predictive { df, scale: 1.0 }.sd(normal);
            approx::assert_relative_eq!(drawn, (df / exact).sqrt(), max_relative = 0.01);
        }
    }

    #[test]
    fn the_prior_is_recovered() {
        let rows = rows();
        let prior = VariancePrior::fit(&rows);
        assert_abs_diff_eq!(prior.df(0), 6.0, epsilon = 1.0);
        let typical = Variance {
            ln_value: 1.0,
            ..rows[10_000]
        };
        assert_abs_diff_eq!(prior.ln_prior(&typical), 1.0, epsilon = 0.07);
    }

    #[test]
    fn an_outlier_keeps_its_variance_and_a_few_rows_keep_theirs() {
        let rows = rows();
        let noisy = Variance {
            ln_value: 8.0,
            ..rows[0]
        };
        assert!(VariancePrior::fit(&rows).ln_posterior(&noisy) >= 8.0);
        assert_eq!(
            VariancePrior::fit(&rows[..5]).ln_posterior(&rows[0]),
            rows[0].ln_value
        );
    }
}
