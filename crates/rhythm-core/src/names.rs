//! Names that tell the detectors of one run apart.

use crate::Detector;

/// Each detector's name in the results of a run with all of them.
///
/// That is [`Detector::name`], unless several share it. Those with [`Detector::settings`] are then
/// named like `cosinor(harmonics=2)`, and any that still agree are numbered from `#2`.
///
/// ```
/// use rhythm_core::{Detector, Series, distinct_names};
///
/// struct Lag(usize);
///
/// impl Detector for Lag {
///     fn name(&self) -> &str {
///         "lag"
///     }
///
///     fn settings(&self) -> Option<String> {
///         (self.0 != 1).then(|| format!("steps={}", self.0))
///     }
///
///     fn score(&self, series: Series<'_>) -> f64 {
///         unimplemented!()
///     }
/// }
///
/// assert_eq!(distinct_names(&[&Lag(6)]), ["lag"]);
/// assert_eq!(distinct_names(&[&Lag(6), &Lag(1), &Lag(1)]), ["lag(steps=6)", "lag", "lag#2"]);
/// ```
pub fn distinct_names(detectors: &[&dyn Detector]) -> Vec<String> {
    let mut names = Vec::new();
    for detector in detectors {
        let name = detector.name();
        let namesakes = detectors.iter().filter(|other| other.name() == name);
        let stem = match detector.settings().filter(|_| namesakes.count() > 1) {
            Some(settings) => format!("{name}({settings})"),
            None => name.to_owned(),
        };
        let numbered = (2_usize..).map(|number| format!("{stem}#{number}"));
        let mut candidates = std::iter::once(stem.clone()).chain(numbered);
        let free = candidates.find(|candidate| !names.contains(candidate));
        names.extend(free);
    }
    names
}
