use std::fmt;

use crate::{Estimate, GroupFit};

/// What became of a row's rhythm, seen from the reference group.
///
/// The first three need a significant test of the difference itself. That one group passes a
/// threshold and another fails it is never enough.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Call {
    /// It differs: the reference shows no rhythm, and another group shows one of clearly larger
    /// amplitude.
    Gained,
    /// It differs: the reference shows a rhythm, and another group shows none and has a clearly
    /// smaller amplitude.
    Lost,
    /// It differs in some other way.
    Changed,
    /// There is a rhythm, and the intervals rule out a change as large as the [`Margin`].
    Same,
    /// There is a rhythm, and a change is neither shown nor ruled out.
    Unclear,
    /// There is no evidence of a rhythm.
    Arrhythmic,
}

impl Call {
    /// Every call.
    pub const ALL: [Self; 6] = [
        Self::Gained,
        Self::Lost,
        Self::Changed,
        Self::Same,
        Self::Unclear,
        Self::Arrhythmic,
    ];

    /// The name in result tables, such as `gained`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Gained => "gained",
            Self::Lost => "lost",
            Self::Changed => "changed",
            Self::Same => "same",
            Self::Unclear => "unclear",
            Self::Arrhythmic => "arrhythmic",
        }
    }

    /// The kind of a difference that has been shown. `cycles` tells which groups show a rhythm.
    pub(crate) fn of_difference(fits: &[GroupFit], cycles: impl Fn(usize) -> bool) -> Self {
        let mut unlike = (1..fits.len())
            .filter(|&group| cycles(group) != cycles(0))
            .filter_map(|group| fits[group].difference?.amplitude.interval);
        match cycles(0) {
            true if unlike.any(|change| change.high < 0.0) => Self::Lost,
            false if unlike.any(|change| change.low > 0.0) => Self::Gained,
            _ => Self::Changed,
        }
    }
}

/// The smallest changes that matter. A rhythm is the [same](Call::Same) only if its 95% intervals
/// rule them out.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Margin {
    /// A change of amplitude, as a share of the larger of the two amplitudes.
    pub amplitude: f64,
    /// A shift of the peak, in the unit of the times.
    pub peak_time: f64,
}

impl Margin {
    /// Whether every group lies within the margin of the reference.
    pub(crate) fn holds(self, fits: &[GroupFit]) -> bool {
        let within = |change: Estimate, margin: f64| {
            (change.interval).is_some_and(|ends| -margin < ends.low && ends.high < margin)
        };
        let is_close = |fit: &GroupFit| {
            let (change, larger) = (
                fit.difference?,
                fit.amplitude?.value.max(fits[0].amplitude?.value),
            );
            Some(
                within(change.amplitude, self.amplitude * larger)
                    && within(change.peak_time?, self.peak_time),
            )
        };
        fits.len() > 1 && fits[1..].iter().all(|fit| is_close(fit) == Some(true))
    }
}

impl fmt::Display for Call {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}
