use std::fmt;

/// Something that limits a result. It prints as a sentence for the user.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "snake_case"))]
#[non_exhaustive]
pub enum Note {
    /// A detector's score depends on the scale of the values, though it does not say so.
    DependsOnScale {
        /// The detector's name.
        method: String,
    },
    /// A detector's score depends on the level of the values, which the background does not keep.
    DependsOnLevel {
        /// The detector's name.
        method: String,
    },
    /// The design allows no p small enough for a lone rhythm to be called at FDR 0.05.
    SmallestP {
        /// The smallest p possible.
        p: f64,
        /// The number of rows tested.
        tested: usize,
    },
    /// Some periods of the range are two steps or shorter.
    Aliased {
        /// The step between times.
        step: f64,
    },
    /// The series is too short to tell a rhythm from a drift.
    PartOfCycle {
        /// How much of a cycle it covers.
        cycles: f64,
    },
    /// The series is too short to tell the periods of the range apart.
    PeriodUnresolved {
        /// How many cycles it covers.
        cycles: f64,
    },
    /// The design has subjects, of which published p-values know nothing.
    SubjectsIgnored,
    /// The groups compared were sampled at different points of the cycle.
    DifferentPhases,
    /// A covariate cannot be told from the groups compared.
    BaselinesConfounded,
    /// Subjects are the unit of replication in a comparison.
    JudgedAgainstSubjects {
        /// The column that names them.
        column: String,
        /// How many there are.
        count: usize,
    },
    /// A group compared has only one subject.
    OneSubject,
    /// Some combination of the factors compared has no samples.
    FactorsNotCrossed,
}

impl Note {
    /// [`Note::SmallestP`], if `p` is large enough to matter among so many tests.
    pub fn on_smallest_p(p: f64, tested: usize) -> Option<Self> {
        (rows_needed(p, tested) >= 2.0).then_some(Self::SmallestP { p, tested })
    }
}

/// How many rows must reach `p` before any is called at FDR 0.05.
fn rows_needed(p: f64, tested: usize) -> f64 {
    (p * tested as f64 / 0.05).ceil()
}

impl fmt::Display for Note {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::DependsOnScale { method } => write!(
                f,
                "the score of {method} changes with the scale of the values, so its p is not calibrated"
            ),
            Self::DependsOnLevel { method } => write!(
                f,
                "the score of {method} changes with the level of the values, so its p is calibrated \
                 only by a background that keeps the level, such as permutation"
            ),
            Self::SmallestP { p, tested } => {
                write!(f, "the smallest possible p in this design is {p:.1e}, so ")?;
                if *p >= 0.05 {
                    f.write_str("no row can be called at FDR 0.05")?;
                } else {
                    let needed = rows_needed(*p, *tested);
                    write!(
                        f,
                        "nothing is called at FDR 0.05 unless at least {needed} of the {tested} rows reach it"
                    )?;
                }
                f.write_str("; more samples lower it")
            }
            Self::Aliased { step } => write!(
                f,
                "a step of {step} cannot resolve periods of twice that or less: they pass for longer ones"
            ),
            Self::PartOfCycle { cycles } => write!(
                f,
                "the series covers {cycles:.2} of a cycle, too little to tell a rhythm from a slow drift"
            ),
            Self::PeriodUnresolved { cycles } => write!(
                f,
                "the series covers {cycles:.1} cycles, too few to resolve the period, so the period \
                 column is not a measurement"
            ),
            Self::SubjectsIgnored => f.write_str(
                "published p-values take every sample for an individual of its own, so the subjects were not used",
            ),
            Self::DifferentPhases => f.write_str(
                "the groups were sampled at different points of the cycle, where one sharp rhythm can \
                 look like two; the tests allow for that, and so miss small changes",
            ),
            Self::BaselinesConfounded => f.write_str(
                "the covariates cannot be told from the groups, so baselines are not compared",
            ),
            Self::JudgedAgainstSubjects { column, count } => write!(
                f,
                "differences are judged against the variation between the {count} subjects in `{column}`"
            ),
            Self::OneSubject => f.write_str(
                "a group has only one subject, so the results hold for these subjects and not for others",
            ),
            Self::FactorsNotCrossed => f.write_str(
                "some combination of the factors has no samples, so their effects are not tested apart",
            ),
        }
    }
}
