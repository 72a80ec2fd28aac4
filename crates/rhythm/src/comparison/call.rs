use std::fmt;

use crate::methods::compare::GroupFit;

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
    /// There is a rhythm, and no evidence that it differs. The intervals say how large a difference
    /// could have been missed.
    Same,
    /// There is no evidence of a rhythm.
    Arrhythmic,
}

impl Call {
    /// Every call.
    pub const ALL: [Self; 5] = [
        Self::Gained,
        Self::Lost,
        Self::Changed,
        Self::Same,
        Self::Arrhythmic,
    ];

    /// The name in result tables, such as `gained`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Gained => "gained",
            Self::Lost => "lost",
            Self::Changed => "changed",
            Self::Same => "same",
            Self::Arrhythmic => "arrhythmic",
        }
    }

    /// The kind of a difference that has been shown. `cycles` tells which groups show a rhythm.
    pub(super) fn of_difference(fits: &[GroupFit], cycles: impl Fn(usize) -> bool) -> Self {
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

impl fmt::Display for Call {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}
