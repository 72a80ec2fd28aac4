//! How well methods do, on simulated rows or against lists of known genes.
//!
//! A row that was not tested counts as p = 1 throughout.

mod benchmark;
mod confusion;
mod errors;
mod genes;
mod overlap;
mod performance;
mod preference;
mod roc;

pub use benchmark::Benchmark;
pub use confusion::Confusion;
pub use errors::{Bias, Errors};
pub use genes::probes_to_genes;
pub use overlap::Overlap;
pub use performance::Performance;
pub use preference::Preference;
pub use roc::Roc;

/// A p-value, or 1 if there is none.
fn or_one(p: f64) -> f64 {
    if p.is_nan() { 1.0 } else { p }
}

/// `part / whole`; NaN if `whole` is 0.
fn share(part: usize, whole: usize) -> f64 {
    part as f64 / whole as f64
}

#[cfg(test)]
fn findings(p: &[f64]) -> rhythm_core::Findings {
    let fits = p.iter().map(|p| rhythm_core::Fit::new(12, -p)).collect();
    rhythm_core::Findings::new("test", fits, p.to_vec(), p.to_vec()).unwrap()
}
