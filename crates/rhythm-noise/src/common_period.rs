//! The period that a table's rhythms have in common.
//!
//! Each clear rhythm's frequency is taken to be either the common one, measured with its standard
//! error, or anywhere in the range. The two parts are fitted by expectation-maximisation.

use std::f64::consts::TAU;

use rhythm_core::{Error, Fit, Setup, numerics::cosine_fit::resolution};

/// The shapes of real rhythms move their common frequency by up to this many cycles over the
/// series, which no number of rows averages out. Two days of mouse liver give 23.5 to 24.25 hours.
const SYSTEMATIC_DRIFT: f64 = 0.06;

/// Frequencies from which the fit is started.
const STARTS: usize = 32;

struct Estimate {
    frequency: f64,
    variance: f64,
}

impl Estimate {
    fn density(&self, frequency: f64) -> f64 {
        (-0.5 * (self.frequency - frequency).powi(2) / self.variance).exp()
            / (TAU * self.variance).sqrt()
    }
}

/// The setup with the common period of `fits`, which are the cosinor's for clear rhythms.
pub(crate) fn with_common_period(setup: &Setup, fits: &[&Fit]) -> Result<Setup, Error> {
    let (design, range) = (setup.design(), setup.periods());
    if range.is_fixed() {
        return Ok(setup.clone());
    }
    let estimates = estimates(setup, fits);
    let anywhere = (range.shortest().recip() - range.longest().recip()).recip();
    let nominal = range.middle().recip();
    let height = |frequency: f64| -> f64 {
        let each = estimates
            .iter()
            .map(|own| (own.density(frequency) + anywhere).ln());
        each.sum()
    };
    let starts = estimates
        .iter()
        .step_by(estimates.len().div_ceil(STARTS).max(1));
    let best = (starts.map(|start| (height(start.frequency), start.frequency)))
        .max_by(|a, b| a.0.total_cmp(&b.0));
    let Some((_, mut frequency)) = best else {
        return setup
            .clone()
            .with_common_period(range.middle(), range.shortest() / range.longest());
    };
    let (mut share, mut information) = (0.5, 0.0);
    for _ in 0..20 {
        let memberships = memberships(&estimates, frequency, share, anywhere);
        let weights = || {
            memberships
                .iter()
                .zip(&estimates)
                .map(|(member, own)| member / own.variance)
        };
        information = weights().sum::<f64>().max(f64::MIN_POSITIVE);
        frequency = weights()
            .zip(&estimates)
            .map(|(weight, own)| weight * own.frequency)
            .sum::<f64>()
            / information;
        share = smoothed_mean(&memberships);
    }

    // The middle of a narrow range is what the user expects, so it stands until the table refutes it.
    let narrowness = (range.shortest() / range.longest() / 0.7).min(1.0);
    let systematic = SYSTEMATIC_DRIFT / (design.span() + design.step());
    let tolerance = (systematic * systematic + 6.0 / information).sqrt() * narrowness;
    let odds = ((frequency - nominal) / tolerance).powi(6);
    let resolved = resolution(design.cycles(frequency.recip()), frequency / nominal);
    let refuted = odds / (1.0 + odds) * (1.0 - narrowness * (1.0 - resolved));
    frequency = nominal + refuted * (frequency - nominal);
    // Rhythms that are spread over the range say nothing of a common period.
    let centre = (nominal + (2.0 * share).min(1.0) * (frequency - nominal)).recip();
    for _ in 0..20 {
        share = smoothed_mean(&memberships(&estimates, centre.recip(), share, anywhere));
    }
    let unresolved = narrowness * (1.0 - resolution(design.cycles(centre), 1.0));
    let period = centre.clamp(range.shortest(), range.longest());
    setup
        .clone()
        .with_common_period(period, share + (1.0 - share) * unresolved * 0.9)
}

/// Each fit's frequency, with its Cramér-Rao variance, in rising order.
fn estimates(setup: &Setup, fits: &[&Fit]) -> Vec<Estimate> {
    let times = rhythm_core::ndarray::aview1(setup.design().times());
    let spread = TAU * TAU * times.var(0.0);
    // No search places a period better than this share of it.
    let floor = |frequency: f64| (1e-4 * frequency).powi(2);
    let estimate = |fit: &&Fit| {
        let (frequency, ratio) = (fit.rhythm?.period.recip(), fit.statistic?);
        Some(Estimate {
            frequency,
            variance: (2.0 * ratio * spread).recip() + floor(frequency),
        })
    };
    let mut estimates: Vec<Estimate> = fits.iter().filter_map(estimate).collect();
    estimates.sort_by(|a, b| a.frequency.total_cmp(&b.frequency));
    estimates
}

fn memberships(estimates: &[Estimate], frequency: f64, share: f64, anywhere: f64) -> Vec<f64> {
    let membership = |own: &Estimate| {
        let common = share * own.density(frequency);
        common / (common + (1.0 - share) * anywhere)
    };
    estimates.iter().map(membership).collect()
}

/// Laplace's rule, which keeps a few rows from settling the share.
fn smoothed_mean(memberships: &[f64]) -> f64 {
    (memberships.iter().sum::<f64>() + 1.0) / (memberships.len() as f64 + 2.0)
}
