//! The few columns that span most of any rhythm in the period range.

use std::f64::consts::TAU;

use rhythm_core::{
    Setup,
    ndarray::{Array2, Axis},
    numerics::linalg::symmetric_eigen,
};

/// The variance that a typical rhythm has in each harmonic, relative to the first.
const HARMONICS: [f64; 3] = [1.0, 0.15, 0.07];

/// A direction with less than this share of the leading one's variance is left to the noise.
const NEGLIGIBLE: f64 = 0.004;

const MOST_COLUMNS: usize = 20;

/// The principal components of rhythms of all phases and periods, as columns in time order. They
/// take at most half of the distinct times, so that the rest can show the noise.
pub(super) fn rhythm_space(setup: &Setup) -> Vec<Vec<f64>> {
    let (design, range) = (setup.design(), setup.periods());
    let periods = range.spaced(5 + 2 * (3.0 * setup.drift() + 0.7).min(10.0) as usize);
    let times = design.in_time_order(design.times());
    let mut waves = Array2::from_shape_fn(
        (2 * HARMONICS.len() * periods.len(), times.len()),
        |(wave, sample)| {
            let (period, harmonic) = (periods[wave / 2 % periods.len()], wave / 2 / periods.len());
            let off_centre = 2.0 * (period - range.middle())
                / (range.longest() - range.shortest()).max(f64::MIN_POSITIVE);
            let angle = TAU * (harmonic + 1) as f64 * (times[sample] - design.start()) / period;
            let size = (HARMONICS[harmonic] / (1.0 + 12.0 * off_centre * off_centre)).sqrt();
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
        return Vec::new();
    };
    let tune =
        |name: &str, default: f64| std::env::var(name).map_or(default, |v| v.parse().unwrap());
    let room = ((design.distinct_times().len() as f64 * tune("ROOM", 0.5)) as usize)
        .clamp(2, MOST_COLUMNS);
    let count = variances
        .iter()
        .take(room)
        .filter(|&&variance| variance > tune("NEG", NEGLIGIBLE) * variances[0])
        .count();
    mixtures
        .axis_iter(Axis(1))
        .take(count)
        .map(|mixture| mixture.dot(&waves).to_vec())
        .collect()
}
