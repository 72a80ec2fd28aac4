use crate::PeriodRange;

/// Why an analysis could not start or finish.
///
/// A single row that cannot be tested is not an error: it gets a [`Status`](crate::Status).
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A parameter lies outside its range.
    #[error("{name} must be {expected}, not {value}")]
    InvalidParameter {
        /// What the value stands for.
        name: &'static str,
        /// The value given.
        value: f64,
        /// The values allowed.
        expected: &'static str,
    },
    /// Two things that go together differ in length.
    #[error("expected {expected} {what}, found {found}")]
    LengthMismatch {
        /// What was counted, in the plural.
        what: &'static str,
        /// The number needed.
        expected: usize,
        /// The number given.
        found: usize,
    },
    /// A table has one row a sample, not one column.
    #[error(
        "the table's {rows} rows match the times, and its {columns} columns do not: transpose it"
    )]
    Transposed {
        /// The number of rows, and of times.
        rows: usize,
        /// The number of columns.
        columns: usize,
    },
    /// An input is larger than a stated limit.
    #[error("{found} {what} are more than the limit of {limit}")]
    TooLarge {
        /// What was counted, in the plural.
        what: &'static str,
        /// The number given.
        found: usize,
        /// The largest number accepted.
        limit: usize,
    },
    /// Text that should hold a period or a range of periods does not.
    #[error("`{0}` is neither a period such as 24 nor a range such as 20:28")]
    UnreadablePeriod(String),
    /// No period was given, and the times are not those of a circadian study in hours.
    #[error(
        "a period is needed: with a step of {} and a span of {}, \
         these times are not the hours of a circadian study",
        *step as f32, *span as f32
    )]
    PeriodNeeded {
        /// The median step between distinct times.
        step: f64,
        /// The last time minus the first.
        span: f64,
    },
    /// The period is so long or so short that the times cannot show it.
    #[error(
        "times with a step of {} and a span of {} cannot show a period of {periods}; \
         are they in the same unit?",
        *step as f32, *span as f32
    )]
    PeriodOutOfReach {
        /// The periods asked for.
        periods: PeriodRange,
        /// The median step between distinct times.
        step: f64,
        /// The last time minus the first.
        span: f64,
    },
    /// A method cannot work with this design and period range.
    #[error("{method} cannot use this design: {reason}")]
    UnsuitableDesign {
        /// The method's name.
        method: String,
        /// What it lacks.
        reason: String,
    },
    /// A method that cannot adjust for covariates was given some.
    #[error("{method} cannot take covariates without a background; cosinor can")]
    CovariatesUnsupported {
        /// The method's name.
        method: String,
    },
    /// A method that has no published p-value was run without a background.
    #[error("{method} has no published p-value, so it needs a background")]
    BackgroundNeeded {
        /// The method's name.
        method: String,
    },
    /// A method could test rows of the table, but none of the background's series.
    #[error("none of the background's series could be scored: they may be constant or NaN")]
    UnusableBackground,
    /// The empirical false discovery rate was asked for without a background.
    #[error("the empirical false discovery rate needs a background")]
    EmpiricalFdrNeedsBackground,
    /// One of several groups that are analysed apart could not be.
    #[error("in the group `{group}`, {cause}")]
    InGroup {
        /// Its label.
        group: String,
        /// What went wrong.
        cause: Box<Error>,
    },
    /// The values may be read counts or measurements, and the results depend on which.
    #[error(
        "these whole numbers rise and fall together from sample to sample: in read counts that is \
         sequencing depth, and in measurements it may be the rhythm"
    )]
    TransformNeeded,
    /// An [`Observer`](crate::Observer) stopped the run.
    #[error("the run was cancelled")]
    Cancelled,
}

impl Error {
    /// Builds [`Error::UnsuitableDesign`].
    pub fn unsuitable(method: &str, reason: impl Into<String>) -> Self {
        Self::UnsuitableDesign {
            method: method.to_owned(),
            reason: reason.into(),
        }
    }

    /// Names the group, if the error is about one group's design.
    #[must_use]
    pub fn in_group(self, group: &str) -> Self {
        match self {
            Self::UnsuitableDesign { .. } | Self::PeriodOutOfReach { .. } => Self::InGroup {
                group: group.to_owned(),
                cause: Box::new(self),
            },
            other => other,
        }
    }

    /// Passes `value` on if it is `valid`.
    ///
    /// # Errors
    /// [`Error::InvalidParameter`] otherwise.
    pub fn check(
        name: &'static str,
        value: f64,
        valid: bool,
        expected: &'static str,
    ) -> Result<f64, Self> {
        valid.then_some(value).ok_or(Self::InvalidParameter {
            name,
            value,
            expected,
        })
    }

    /// Checks that two lengths agree.
    ///
    /// # Errors
    /// [`Error::LengthMismatch`] otherwise.
    pub fn check_length(what: &'static str, expected: usize, found: usize) -> Result<(), Self> {
        (expected == found)
            .then_some(())
            .ok_or(Self::LengthMismatch {
                what,
                expected,
                found,
            })
    }

    /// Checks that a count is within its limit.
    ///
    /// # Errors
    /// [`Error::TooLarge`] otherwise.
    pub fn check_limit(what: &'static str, found: usize, limit: usize) -> Result<(), Self> {
        (found <= limit)
            .then_some(())
            .ok_or(Self::TooLarge { what, found, limit })
    }
}
