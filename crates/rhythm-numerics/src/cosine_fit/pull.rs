//! Pulls a row's period towards the table's, as far as the row cannot tell the two apart.

use rhythm_types::{CommonPeriod, PeriodRange};

use crate::{
    cosine_search::{CosineSearch, Found},
    kernel::evidence,
    lanes::*,
};

/// Within one cycle, the shape of a rhythm can move the best cosine's period by about this much, as
/// a logarithm: the clock genes of a mouse liver sampled for one day fit 20 hours as well as 24.
const SHAPE_BIAS: f64 = 0.4;

/// How far a series of so many `cycles` can tell two periods in this `ratio` apart, from 0 to 1.
///
/// A period is measured by what repeats. In a single cycle nothing does, and a slightly different
/// period cannot be told from a different shape, however little noise there is.
///
/// ```
/// use rhythm_numerics::cosine_fit::resolution;
///
/// assert!(resolution(1.0, 22.0 / 24.0) < 0.01);
/// assert_eq!(resolution(1.0, 12.0 / 24.0), 1.0);
/// assert_eq!(resolution(2.0, 22.0 / 24.0), 1.0);
/// ```
pub fn resolution(cycles: f64, ratio: f64) -> f64 {
    let repeated = (cycles - 1.0).clamp(0.0, 1.0).powi(2);
    repeated + (1.0 - repeated) * (ratio.ln() / SHAPE_BIAS).powi(6).min(1.0)
}

/// Moves the period found to its posterior mean, given that it is either the `common` one or
/// anywhere in the range. Returns the probability of the second.
#[simd]
pub(super) fn towards<S: Simd>(
    simd: S,
    common: CommonPeriod,
    cycles: f64,
    range: PeriodRange,
    search: &CosineSearch,
    found: &mut Found<S>,
) -> Lanes<S> {
    let to_share = -found.squares.recip();
    let best = evidence(found.explained.mul_add(to_share, 1.0), found.df);
    let mut total = splat(simd, 0.0);
    for explained in &found.profile {
        total += exp((evidence(explained.mul_add(to_share, 1.0), found.df) - best).max(-700.0));
    }
    // A peak that is narrower than the grid still counts as one of its points.
    let anywhere = total.max(1.0) * ((1.0 - common.share) / found.profile.len() as f64);
    let at_common = search
        .explained_at(found, common.period)
        .mul_add(to_share, 1.0);
    let at_common = exp((evidence(at_common, found.df) - best).clamp(-700.0, 0.0)) * common.share;
    let resolved = each(found.period / common.period, |ratio| {
        resolution(cycles, ratio)
    });
    let own = resolved * anywhere / (anywhere + at_common);
    // A row whose rhythm probably lies beyond the range stays at its end, where it is flagged.
    let at_end = each(found.period, |period| {
        f64::from(period <= range.shortest() || period >= range.longest())
    });
    let own = only(own.simd_gt(0.0), own).max(only(own.simd_gt(0.5), at_end));
    found.period += (-own + 1.0) * (-found.period + common.period);
    own
}
