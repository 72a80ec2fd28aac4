//! A rhythm at another period than those searched is not noise.

use rhythm_core::{
    Design, Error, Noise, PeriodRange, Setup,
    ndarray::ArrayView2,
    numerics::{
        batch::{Batch, Needs},
        cosine_search::CosineSearch,
        kernel::evidence,
        lanes::*,
        projector::Nuisance,
        scan::Scan,
    },
};

/// Frequencies tried for each cycle over the series. The nearest then leaves 1% of a rhythm.
const OVERSAMPLING: usize = 8;

/// Quicker rhythms than this many cycles over the series are not looked for.
const MOST_CYCLES: usize = 64;

/// The mean evidence, which is 1 for noise, from which a rhythm is worth two degrees of freedom.
const LEAST_EVIDENCE: f64 = 3.0;

/// The period of a rhythm outside the setup's range that is stronger in `rows` than any within.
///
/// It must be a peak of their mean periodogram, twice as high as its neighbours, since trends and
/// autocorrelation rise towards long periods without one. A single cycle has no neighbour on that
/// side, and counts only if it is a day.
///
/// # Errors
/// If the design is too large to scan.
pub fn other_rhythm(setup: &Setup, rows: ArrayView2<'_, f64>) -> Result<Option<f64>, Error> {
    let (design, range) = (setup.design(), setup.periods());
    let (length, times) = (design.span() + design.step(), design.distinct_times().len());
    // Two rhythms and the mean need five times, and the noise some more.
    if times < 6 || design.samples() < 10 || rows.nrows() == 0 {
        return Ok(None);
    }
    let most = OVERSAMPLING * (times / 2).min(MOST_CYCLES);
    let cycles = |index: usize| 1.0 + index as f64 / OVERSAMPLING as f64;
    let periods: Vec<f64> = (0..=most - OVERSAMPLING)
        .map(|index| length / cycles(index))
        .collect();
    let nuisance = Nuisance::new(design, Noise::INDEPENDENT);
    let search = CosineSearch::over(Scan::new(design, periods.clone(), 1)?, nuisance);
    let power = dispatch!(level(), simd => mean_evidence(simd, design, &search, rows));

    let peak = (0..power.len())
        .max_by(|&a, &b| power[a].total_cmp(&power[b]))
        .unwrap_or(0);
    let apart =
        (length / range.longest() - cycles(peak)).max(cycles(peak) - length / range.shortest());
    let is_lower = |index: usize| {
        power
            .get(index)
            .is_none_or(|other| 2.0 * other < power[peak])
    };
    let falls_again = match peak.checked_sub(OVERSAMPLING) {
        Some(slower) => is_lower(slower),
        None => PeriodRange::CIRCADIAN.contains(periods[peak]),
    };
    // The Chernoff bound of a mean of exponential variables, for one table in a thousand.
    let surprisal = rows.nrows() as f64 * (power[peak] - 1.0 - power[peak].ln());
    let beyond_chance = surprisal > (1000.0 * times as f64).ln();
    let stands_out = power[peak] > LEAST_EVIDENCE && falls_again && is_lower(peak + OVERSAMPLING);
    Ok((apart >= 0.75 && stands_out && beyond_chance).then_some(periods[peak]))
}

#[simd]
fn mean_evidence<S: Simd>(
    simd: S,
    design: &Design,
    search: &CosineSearch,
    rows: ArrayView2<'_, f64>,
) -> Vec<f64> {
    let (mut batch, mut found) = (Batch::new(simd, design.samples()), search.work(simd));
    let mut sums = zeros(simd, search.periods().len());
    for first in (0..rows.nrows()).step_by(LANES) {
        batch.load(design, Needs::LEAST, rows, first);
        search.profile(&batch, &mut found);
        let real = Lanes::from_fn(simd, |lane| f64::from(first + lane < rows.nrows()));
        let counts = (real * found.df).simd_gt(0.0) & found.squares.simd_gt(0.0);
        let to_share = -found.squares.recip();
        for (sum, explained) in sums.iter_mut().zip(&found.profile) {
            *sum += only(counts, evidence(explained.mul_add(to_share, 1.0), found.df));
        }
    }
    sums.iter()
        .map(|sum| sum.reduce_sum() / rows.nrows() as f64)
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{add_rhythms, circadian, noise};

    #[test]
    fn a_daily_rhythm_is_found_and_slow_noise_is_not() {
        let daily = circadian(48, 1.0, 1);
        let tidal = Setup::new(daily.design().clone(), PeriodRange::fixed(12.0).unwrap());
        let mut table = noise(&daily, 200, Noise::INDEPENDENT);
        add_rhythms(&mut table, &daily, 2, 24.0, 2.0);
        assert_eq!(other_rhythm(&tidal, table.view()), Ok(Some(24.0)));
        assert_eq!(other_rhythm(&daily, table.view()), Ok(None));
        let wander = noise(&daily, 200, Noise::ar1(0.9).unwrap());
        assert_eq!(other_rhythm(&tidal, wander.view()), Ok(None));
    }
}
