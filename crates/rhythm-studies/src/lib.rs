//! Compiles and runs the Rust in the manual, as documentation tests.

#[cfg(doctest)]
#[doc = include_str!("../../../README.md")]
mod readme {}

#[cfg(doctest)]
#[doc = include_str!("../../../docs/compare.md")]
mod compare {}

#[cfg(doctest)]
#[doc = include_str!("../../../docs/extending.md")]
mod extending {}

#[cfg(doctest)]
#[doc = include_str!("../../../docs/input-output.md")]
mod input_output {}

#[cfg(doctest)]
#[doc = include_str!("../../../docs/preprocessing.md")]
mod preprocessing {}

#[cfg(doctest)]
#[doc = include_str!("../../../docs/recordings.md")]
mod recordings {}

#[cfg(doctest)]
#[doc = include_str!("../../../docs/reports.md")]
mod reports {}

#[cfg(doctest)]
#[doc = include_str!("../../../docs/simulation.md")]
mod simulation {}
