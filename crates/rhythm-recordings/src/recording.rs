//! What is found in one recording.

use std::fmt;

use rhythm_core::{Estimate, Status};

/// The rhythm of one recording, in the units of its times and values.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Oscillation {
    /// The clock's mean period.
    pub period: Estimate,
    /// The first peak at or after time 0, so in [0, period). Its interval is circular: `low > high`
    /// means that it runs through the end of the cycle.
    pub peak_time: Estimate,
    /// The time of the peak nearest the middle of the recording. It owes little to the period, so
    /// it is known better than `peak_time`.
    pub middle_peak: Estimate,
    /// Half of peak to trough, at the middle.
    pub amplitude: Estimate,
    /// The rate at which the amplitude falls, as exp(−damping · time).
    pub damping: Estimate,
    /// The mean of the baseline.
    pub baseline: f64,
    /// The number of harmonics in the waveform, the cosine being the first.
    pub harmonics: usize,
}

bitflags::bitflags! {
    /// What to know before relying on a recording's estimates. They print as a comma list in lower
    /// case.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Remarks: u16 {
        /// The recording starts with a jump or a dip, which was fitted apart from the rhythm.
        const TRANSIENT = 1;
        /// Activity stops for good, and what follows was left out.
        const DIED = 1 << 1;
        /// The period is an end of the range searched; the true one may lie beyond.
        const PERIOD_AT_BOUND = 1 << 2;
        /// The period's interval is wider than a fifth of the period.
        const WIDE_INTERVAL = 1 << 3;
        /// Nearly all of the waveform repeats within a cycle, so the true period may be a half or a
        /// third of the one given.
        const SHORTER_PERIOD = 1 << 4;
    }
}

impl fmt::Display for Remarks {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names: Vec<&str> = self.iter_names().map(|(name, _)| name).collect();
        f.write_str(&names.join(",").to_ascii_lowercase())
    }
}

/// One bin of a recording, for plots.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Point {
    /// The mean time of its samples.
    pub time: f64,
    /// Their mean value.
    pub value: f64,
    /// The baseline, with any transient. NaN where nothing was fitted.
    pub baseline: f64,
    /// The baseline plus the rhythm.
    pub fitted: f64,
}

/// The results for one series.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Recording {
    /// [`Status::Ok`], or why there are no estimates.
    pub status: Status,
    /// The number of samples used.
    pub n: usize,
    /// The log likelihood ratio of a rhythm against none, less the cost of its terms.
    pub score: Option<f64>,
    /// The calibrated p-value, if the series was tested.
    pub p: Option<f64>,
    /// The smallest false discovery rate at which the series is called rhythmic.
    pub q: Option<f64>,
    /// The estimates. They mean little unless `p` is small.
    pub oscillation: Option<Oscillation>,
    /// What to know before relying on them.
    pub remarks: Remarks,
    /// Whether the series is activity: counts that rest at their lowest value, and come in bursts.
    pub is_activity: bool,
    /// The time of the last activity, if the animal died.
    pub death: Option<f64>,
    /// The binned values up to then, with the baseline and the fit.
    pub trace: Vec<Point>,
}

impl Recording {
    /// Whether q is below `fdr`, a share such as 0.05.
    pub fn is_rhythmic(&self, fdr: f64) -> bool {
        self.q.is_some_and(|q| q < fdr)
    }
}
