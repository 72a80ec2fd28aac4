//! The few columns that span most of any rhythm in the period range.

use std::f64::consts::TAU;

use rhythm_core::{
    Error, PeriodRange, Setup,
    ndarray::{Array2, Axis},
    numerics::linalg::symmetric_eigen,
};

const MOST_COLUMNS: usize = 20;

/// Periods within this ratio of the common one are allowed for in every row, as 20 and 28 hours are
/// about 24. More would leave little to learn the noise from.
const NEAR: f64 = 1.2 + 1e-9;

/// The part of the range that is near the likeliest period.
pub(crate) fn near(setup: &Setup) -> Result<PeriodRange, Error> {
    let (range, centre) = (setup.periods(), setup.likeliest_period());
    if range.longest() / range.shortest() <= NEAR * NEAR {
        return Ok(range);
    }
    PeriodRange::new(
        range.shortest().max(centre / NEAR),
        range.longest().min(centre * NEAR),
    )
}

/// How much of a rhythm to allow for.
#[derive(Clone, Copy)]
pub(super) struct Allowance {
    /// The variance of a typical rhythm in each harmonic, relative to the first.
    harmonics: &'static [f64],
    /// A direction with less than this share of the leading one's variance is left to the noise.
    negligible: f64,
}

/// For rows that show no rhythm. Little is removed, so they show the noise well.
pub(super) const FAINT: Allowance = Allowance {
    harmonics: &[1.0],
    negligible: 0.1,
};

/// For rows that may be rhythmic, whose shape and exact period must not pass for noise.
pub(super) const CLEAR: Allowance = Allowance {
    harmonics: &[1.0, 0.15, 0.07],
    negligible: 0.01,
};

/// The principal components of rhythms of all phases and periods, as columns in time order. They
/// leave some of the distinct times to show the noise.
pub(super) fn rhythm_space(setup: &Setup, allowance: Allowance) -> Result<Vec<Vec<f64>>, Error> {
    let (design, range) = (setup.design(), near(setup)?);
    let drift = Setup::new(design.clone(), range).drift();
    let periods = range.spaced(5 + 2 * (3.0 * drift + 0.7).min(10.0) as usize);
    let times = design.in_time_order(design.times());
    let mut waves = Array2::from_shape_fn(
        (2 * allowance.harmonics.len() * periods.len(), times.len()),
        |(wave, sample)| {
            let (period, harmonic) = (periods[wave / 2 % periods.len()], wave / 2 / periods.len());
            let off_centre = 2.0 * (period - range.middle())
                / (range.longest() - range.shortest()).max(f64::MIN_POSITIVE);
            let angle = TAU * (harmonic + 1) as f64 * (times[sample] - design.start()) / period;
            let size =
                (allowance.harmonics[harmonic] / (1.0 + 12.0 * off_centre * off_centre)).sqrt();
            size * if wave.is_multiple_of(2) {
                angle.cos()
            } else {
                angle.sin()
            }
        },
    );
    for mut wave in waves.rows_mut() {
        wave -= wave.mean().unwrap_or(0.0);
    }
    let Some((variances, mixtures)) = symmetric_eigen(waves.dot(&waves.t()).view()) else {
        return Ok(Vec::new());
    };
    let distinct = design.distinct_times().len();
    let room = (distinct / 4)
        .max(distinct.saturating_sub(2).min(6))
        .clamp(2, MOST_COLUMNS);
    let count = variances
        .iter()
        .take(room)
        .filter(|&&variance| variance > allowance.negligible * variances[0])
        .count();
    Ok(mixtures
        .axis_iter(Axis(1))
        .take(count)
        .map(|mixture| mixture.dot(&waves).to_vec())
        .collect())
}
