//! Keeping plans, scoring single series, naming results and storing fits.

use std::sync::atomic::{AtomicUsize, Ordering};

use approx::assert_relative_eq;
use rhythm::{
    Analysis, Design, Detector, Error, OwnedPlan, PeriodRange, Plan, Series, Setup,
    methods::{self, Arser, Cosinor, Cosopt, Ejtk, Haystack, haystack::Filters},
    sim::{Simulated, Simulation},
};

fn data() -> Simulated {
    Simulation::new(Design::even(24, 2.0).unwrap())
        .rows(5, 15)
        .run()
        .unwrap()
}

#[test]
fn an_owned_plan_works_on_another_thread() {
    let data = data();
    for detector in methods::NAMES.into_iter().filter_map(methods::by_name) {
        let here = detector.plan(data.setup()).unwrap().fit(data.values());
        let plan = OwnedPlan::learn(detector.into(), data.setup(), data.values()).unwrap();
        let values = data.values().to_owned();
        let there = std::thread::spawn(move || plan.fit(values.view()));
        assert_eq!(there.join().unwrap(), here);
    }
}

#[test]
fn a_kept_plan_serves_only_its_own_settings_times_and_periods() {
    let (data, day) = (data(), PeriodRange::fixed(24.0).unwrap());
    let (times, values) = (data.design().times(), data.values().row(0).to_vec());
    let stretched: Vec<f64> = times.iter().map(|time| 1.2 * time).collect();
    let cases = [
        (times, day),
        (times, PeriodRange::CIRCADIAN),
        (&stretched, day),
    ];
    // Eight settings make more plans than are kept.
    for settings in [2, 2, 8] {
        for (times, periods) in cases {
            let series = Series::new(times, &values, periods).unwrap();
            for harmonics in 1..=settings {
                let detector = Cosinor::new().harmonics(harmonics).unwrap();
                assert_relative_eq!(detector.score(series), detector.fit(series).unwrap().score);
            }
        }
    }
    assert!(
        Cosinor::new()
            .score(Series::new(&[0.0], &[1.0], day).unwrap())
            .is_nan()
    );
}

#[test]
fn series_of_the_same_times_are_planned_for_once() {
    static PLANS: AtomicUsize = AtomicUsize::new(0);

    #[derive(Clone, PartialEq)]
    struct Counting(Cosinor);

    impl Detector for Counting {
        fn name(&self) -> &str {
            "counting"
        }

        fn score(&self, series: Series<'_>) -> f64 {
            rhythm::score_by_plan(self, series)
        }

        fn plan(&self, setup: &Setup) -> Result<Box<dyn Plan + '_>, Error> {
            PLANS.fetch_add(1, Ordering::Relaxed);
            self.0.plan(setup)
        }
    }

    let data = data();
    for row in data.values().rows() {
        let series = Series::new(
            data.design().times(),
            row.as_slice().unwrap(),
            PeriodRange::CIRCADIAN,
        );
        assert!(Counting(Cosinor::new()).score(series.unwrap()).is_finite());
    }
    assert_eq!(PLANS.load(Ordering::Relaxed), 1);
}

#[test]
fn settings_tell_namesakes_apart() -> Result<(), Error> {
    let (data, two) = (data(), Cosinor::new().harmonics(2)?);
    let alone = Analysis::new()
        .detector(two)
        .run(data.values(), data.design())?;
    assert_eq!(alone.first().method(), "cosinor");
    let both = Analysis::new()
        .detector(two)
        .detector(Cosinor::new())
        .run(data.values(), data.design())?;
    assert_eq!(
        both.method("cosinor(harmonics=2)").unwrap().p(),
        alone.first().p()
    );
    assert_ne!(both.method("cosinor").unwrap().p(), alone.first().p());

    let filtered = Haystack::new().filters(Filters::new().correlation(0.8)?);
    let cases: [(&dyn Detector, &str); 4] = [
        (
            &Arser::new().maximum_likelihood(true),
            "arser(maximum_likelihood=true)",
        ),
        (&Cosopt::new().period_count(41)?, "cosopt(period_count=41)"),
        (&Ejtk::new().null_series(99)?, "ejtk(null_series=99)"),
        (&filtered, "haystack(correlation=0.8)"),
    ];
    for (changed, name) in cases {
        let plain = methods::by_name(changed.name()).unwrap();
        assert_eq!(
            rhythm::distinct_names(&[&*plain, changed]),
            [changed.name(), name]
        );
    }
    Ok(())
}

#[cfg(feature = "serde")]
#[test]
fn a_fit_keeps_its_score_in_json() {
    use rhythm::{Fit, Status};

    for score in [2.5, 0.0, f64::NEG_INFINITY, f64::INFINITY, f64::NAN] {
        let fit = Fit::new(12, score);
        let back: Fit = serde_json::from_str(&serde_json::to_string(&fit).unwrap()).unwrap();
        assert_eq!(format!("{back:?}"), format!("{fit:?}"));
    }
    // Version 0.1.0 stored no score, whether by name or as a list.
    for stored in [
        r#"{"status":"ok","n":12,"statistic":2.5,"p_nominal":null,"rhythm":null,
            "amplitude_interval":null,"peak_time_interval":null,"model":null,"flags":"AVERAGED"}"#,
        r#"["ok",12,2.5,null,null,null,null,null,"AVERAGED"]"#,
    ] {
        let fit: Fit = serde_json::from_str(stored).unwrap();
        assert!(fit.status == Status::Ok && fit.statistic == Some(2.5) && fit.score.is_nan());
    }
}

#[test]
fn imputation_and_the_measuring_of_recordings_can_be_cancelled() {
    use std::ops::ControlFlow;

    use rhythm::{
        Progress, Stage, null::Calibration, prep::Pipeline, recordings::PeriodAnalysis, sim,
    };

    let stop_at = |stage| {
        move |progress: Progress| match progress.stage == stage {
            true => ControlFlow::Break(()),
            false => ControlFlow::Continue(()),
        }
    };
    let gappy = sim::Simulation::new(Design::even(12, 4.0).unwrap())
        .rows(0, 50)
        .missing(0.1)
        .unwrap()
        .run()
        .unwrap();
    let analysis =
        Analysis::with_calibration(Calibration::new().observer(stop_at(Stage::Imputing)));
    assert!(analysis.run(gappy.values(), gappy.design()).is_ok());
    let imputing = analysis.pipeline(Pipeline::new().impute(3).unwrap());
    assert_eq!(
        imputing.run(gappy.values(), gappy.design()).unwrap_err(),
        Error::Cancelled
    );

    let plate = sim::RecordingSimulation::luminescence(Design::even(240, 0.5).unwrap())
        .rows(2, 0)
        .run()
        .unwrap();
    for (analysis, stage) in [
        (PeriodAnalysis::new().untested(), Stage::Fitting),
        (PeriodAnalysis::new(), Stage::Drawing),
    ] {
        let measured = analysis
            .observer(stop_at(stage))
            .run(plate.values(), plate.design());
        assert_eq!(measured.unwrap_err(), Error::Cancelled);
    }
}
