//! Tests of whether a rhythm differs between groups. Start from [`Comparison`].
//!
//! **Model.** Each group has its own baseline, cosine and sine at one known period (the cosinor),
//! and its own noise level. The groups share the covariates and whatever departs from a cosine:
//! higher harmonics, drift and damping. The same rhythm in each group therefore leaves neither a
//! difference nor inflated residuals, whatever its shape.
//!
//! **Statistic.** Wald tests of contrasts between the groups' coefficients, by generalised least
//! squares under the noise that [`rhythm_noise`] learns, with moderated variances and Welch's
//! degrees of freedom. Hidden factors are learnt over all groups together and taken out first. Where
//! subjects are measured repeatedly, the variances come from the scatter between subjects. Whether a
//! group cycles at all is the default detector's answer for that group.
//!
//! **Assumptions.** Roughly normal noise, which is independent between groups apart from subjects,
//! covariates and factors that many rows share.
//!
//! **Cost.** That of detection in each group and, for n samples and k terms (some 10 to 35, plus
//! covariates), O(nk) a complete row and O(nk²) a row with gaps. Subjects add no terms.

mod attenuation;
mod call;
mod columns;
mod compared;
mod comparison;
mod cycling;
mod effects;
mod engine;
mod estimates;
mod group_noise;
mod groups;
mod hidden_factors;
mod inference;
mod inflation;
mod joint;
mod moderation;
mod patterns;
mod periods;
mod regression;
mod results;
mod samples;
mod sandwich;
mod subjects;
mod table_tests;
mod wald;
mod whitening;

pub use call::{Call, Margin};
pub use compared::{Compared, Shift};
pub use comparison::{Comparison, compare};
pub use groups::Groups;
pub use results::{Difference, Differences, Effect, GroupFit, Tests};
pub use rhythm_core::Estimate;

/// The name in error messages.
const METHOD: &str = "compare";
