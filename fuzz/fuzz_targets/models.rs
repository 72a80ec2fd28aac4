//! Any model file is refused, or makes a library in which each model finds its match.

#![no_main]

use rhythm::{
    Design, Detector, PeriodRange, Setup, Status,
    io::Models,
    methods::{Haystack, haystack::Library},
    ndarray::ArrayView2,
};
use rhythm_fuzz::{source, use_one_thread};

fn match_first_model(bytes: &[u8]) -> Option<()> {
    let models = Models::read(source(bytes)).ok()?;
    let setup = Setup::new(
        Design::new(models.times.clone()).unwrap(),
        PeriodRange::CIRCADIAN,
    );
    let first = models.rows[0].1.clone();
    let detector = Haystack::new().library(Library::from_samples(models.times, models.rows).ok()?);
    let row = ArrayView2::from_shape((1, first.len()), &first).unwrap();
    let fit = detector.plan(&setup).ok()?.fit(row).unwrap().remove(0);
    if fit.status == Status::Ok {
        let rhythm = fit.rhythm.unwrap();
        assert!(fit.statistic.unwrap() > 0.999, "{fit:?}");
        assert!((0.0..=1.0).contains(&fit.p_nominal.unwrap()), "{fit:?}");
        assert!((0.0..rhythm.period).contains(&rhythm.peak_time), "{fit:?}");
    }
    Some(())
}

libfuzzer_sys::fuzz_target!(init: use_one_thread(), |bytes: &[u8]| {
    match_first_model(bytes);
});
