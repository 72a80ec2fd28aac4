//! Every built-in detector and background keeps the promises asked of anyone else's.

use rhythm::{
    methods::{self, Cosinor},
    null,
    sim::conformance,
};

#[test]
fn every_built_in_detector_conforms() {
    let mut detectors: Vec<_> = methods::NAMES
        .into_iter()
        .filter_map(methods::by_name)
        .collect();
    assert_eq!(detectors.len(), methods::NAMES.len());
    detectors.push(Box::new(Cosinor::new().harmonics(2).unwrap()));
    let failure = |detector: &dyn rhythm::Detector| {
        Some(format!(
            "{}: {}",
            detector.name(),
            conformance::check(detector).err()?
        ))
    };
    let failures: Vec<String> = detectors.iter().filter_map(|one| failure(&**one)).collect();
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn every_built_in_background_conforms() {
    for name in null::NAMES {
        let result = conformance::check_background(&*null::by_name(name).unwrap());
        assert_eq!(result, Ok(()), "{name}");
    }
}
