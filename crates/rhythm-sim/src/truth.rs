use std::sync::Arc;

use rhythm_core::Rhythm;

/// What one simulated row really is.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Truth {
    /// The name of its waveform.
    pub waveform: Arc<str>,
    /// Its period, peak time and amplitude, if it has a rhythm.
    pub rhythm: Option<Rhythm>,
    /// The rate at which the amplitude falls, if it is a recording with a rhythm.
    pub damping: Option<f64>,
}

impl Truth {
    /// Whether the row has a rhythm.
    pub fn is_rhythmic(&self) -> bool {
        self.rhythm.is_some()
    }
}
