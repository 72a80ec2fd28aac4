//! What every method must do with awkward rows and designs.

use std::f64::consts::TAU;

use rhythm::{
    Analysis, Background, Covariate, Design, Detector, Error, Findings, Fit, Flags, PeriodRange,
    Rhythm, Series, Setup, Status,
    methods::{self, Haystack, Jtk, haystack},
    ndarray::{Array2, ArrayView2, Axis, array},
    null::{self, Calibration},
    sim::{NoiseModel, Simulation},
};

use crate::support::{apart, close};

fn all_methods() -> impl Iterator<Item = Box<dyn Detector>> {
    methods::NAMES
        .iter()
        .filter_map(|name| methods::by_name(name))
}

fn analyse(values: ArrayView2<'_, f64>, design: &Design, periods: PeriodRange) -> Vec<Findings> {
    let analysis = all_methods().fold(Analysis::new().periods(periods), Analysis::boxed_detector);
    analysis.run(values, design).unwrap().findings().to_vec()
}

/// A cosine of amplitude 3 about 10, with a little repeatable noise.
fn wave(time: f64, peak: f64) -> f64 {
    10.0 + 3.0 * (TAU * (time - peak) / 24.0).cos() + 0.3 * (time * time * 12.9898 + peak).sin()
}

/// RAIN and eJTK put peaks on whole hours here, so their smallest miss is exactly one hour.
fn within_an_hour(detector: &dyn Detector, error: f64) -> bool {
    error < 1.0 || (error == 1.0 && ["rain", "ejtk"].contains(&detector.name()))
}

#[test]
fn known_peaks_come_back_in_every_quarter() {
    for (start, peak) in [0.0, 18.0, -30.0]
        .into_iter()
        .flat_map(|start| [2.0, 8.0, 14.0, 20.0].map(|peak| (start, peak)))
    {
        let design = Design::new((0..48).map(|hour| start + f64::from(hour))).unwrap();
        let noise = Simulation::new(design.clone()).rows(0, 41).run().unwrap();
        let values = &noise.values()
            + Array2::from_shape_fn((1, 48), |(_, sample)| wave(design.times()[sample], peak));
        for detector in all_methods() {
            let fits = detector
                .plan(noise.setup())
                .unwrap()
                .fit(values.view())
                .unwrap();
            let median = |measure: &dyn Fn(Rhythm) -> f64| {
                let mut values: Vec<f64> = fits
                    .iter()
                    .map(|fit| measure(fit.rhythm.unwrap()))
                    .collect();
                values.sort_by(f64::total_cmp);
                values[20]
            };
            let case = format!("{} from {start}, peak {peak}", detector.name());
            let middle = start + 24.0;
            let among_samples = |found: Rhythm| {
                let cycles = ((middle - found.peak_time) / found.period).round();
                apart(found.peak_time + cycles * found.period, peak, 24.0)
            };
            assert!(within_an_hour(&*detector, median(&among_samples)), "{case}");
            // ARSER's published period is an hour short, which adds up on the way back to time 0.
            if detector.name() != "arser" || start == 0.0 {
                let from_zero = |found: Rhythm| apart(found.peak_time, peak, 24.0);
                assert!(median(&from_zero) < 1.5, "{case}");
            }
            assert!(close(median(&|found| found.amplitude), 3.0, 0.2), "{case}");
            assert!(close(median(&|found| found.baseline), 10.0, 0.02), "{case}");
        }
    }
}

#[test]
fn bad_rows_get_a_status_and_the_rest_are_analysed() {
    let design = Design::even(24, 2.0).unwrap();
    let cell = |(row, sample): (usize, usize)| {
        let good = wave(2.0 * sample as f64, 5.0);
        let only = |kept: bool| if kept { good } else { f64::NAN };
        let infinite = if sample == 3 { f64::NEG_INFINITY } else { good };
        let rounding = 0.3 + f64::EPSILON / 4.0 * (sample % 2) as f64;
        [
            good,
            good * 1e300,
            good * 1e-300,
            good + 1e9,
            0.0,
            rounding,
            only(false),
            only(sample < 2),
            infinite,
        ][row]
    };
    for findings in analyse(
        Array2::from_shape_fn((9, 24), cell).view(),
        &design,
        PeriodRange::CIRCADIAN,
    ) {
        let (fits, name) = (findings.fits(), findings.method());
        let statuses: Vec<Status> = fits.iter().map(|fit| fit.status).collect();
        let bad = [
            Status::Constant,
            Status::Constant,
            Status::TooFewValues,
            Status::TooFewValues,
            Status::NotFinite,
        ];
        assert_eq!(statuses, [&[Status::Ok; 4][..], &bad].concat(), "{name}");
        assert!(
            findings.p()[..4].iter().all(|&p| 0.0 < p && p < 1e-3),
            "{name}: {:?}",
            findings.p()
        );
        assert!(
            findings.q()[4..].iter().all(|q| q.is_nan())
                && fits[4..].iter().all(|fit| fit.rhythm.is_none())
        );
        for (fit, scale) in fits[1..4].iter().zip([1e300, 1e-300, 1.0]) {
            assert!(
                close(
                    fit.rhythm.unwrap().amplitude / scale,
                    fits[0].rhythm.unwrap().amplitude,
                    1e-5
                ),
                "{name}"
            );
        }
    }
}

#[test]
fn p_depends_on_neither_time_unit_column_order_nor_threads() {
    let simulation = Simulation::new(Design::even(24, 2.0).unwrap())
        .rows(100, 500)
        .missing(0.05)
        .unwrap();
    let data = simulation
        .noise(NoiseModel::default().ar1(0.4).unwrap())
        .run()
        .unwrap();
    let on_threads = |threads| {
        let pool = rayon::ThreadPoolBuilder::new()
            .num_threads(threads)
            .build()
            .unwrap();
        pool.install(|| analyse(data.values(), data.design(), PeriodRange::CIRCADIAN))
    };
    let order: Vec<usize> = (0..24).map(|sample| sample * 7 % 24).collect();
    let minutes = Design::new(order.iter().map(|&sample| 120.0 * sample as f64)).unwrap();
    let moved = analyse(
        data.values().select(Axis(1), &order).view(),
        &minutes,
        PeriodRange::new(1200.0, 1680.0).unwrap(),
    );
    for ((one, three), moved) in on_threads(1).iter().zip(on_threads(3)).zip(moved) {
        assert_eq!((one.p(), one.fits()), (three.p(), three.fits()));
        assert!(
            one.p()
                .iter()
                .zip(moved.p())
                .all(|(&a, &b)| close(a, b, 1e-6)),
            "{}",
            one.method()
        );
    }
}

#[test]
fn a_detectors_p_does_not_depend_on_its_company() {
    let data = Simulation::new(Design::even(24, 2.0).unwrap())
        .rows(20, 80)
        .run()
        .unwrap();
    let alone = Analysis::new()
        .detector(Jtk::new())
        .run(data.values(), data.design())
        .unwrap();
    let together = analyse(data.values(), data.design(), PeriodRange::CIRCADIAN);
    assert_eq!(
        alone.first().p(),
        together
            .iter()
            .find(|findings| findings.method() == "jtk")
            .unwrap()
            .p()
    );
}

#[test]
fn replicates_gaps_and_uneven_times_are_flagged() {
    let times: Vec<f64> = (0..30)
        .map(|i| f64::from(i / 2) * 3.3 + (f64::from(i / 2) * 5.0).sin())
        .collect();
    let values: Vec<f64> = times.iter().map(|&time| wave(time, 9.0)).collect();
    let series = Series::new(&times, &values, PeriodRange::CIRCADIAN).unwrap();
    for detector in all_methods() {
        let expected = match detector.name() {
            "fisher" | "arser" => Flags::AVERAGED | Flags::INTERPOLATED,
            "cosopt" | "fourier" => Flags::AVERAGED,
            "jtk" | "rain" => Flags::TIMES_ROUNDED,
            _ => Flags::empty(),
        };
        let fit = detector.fit(series).unwrap();
        assert_eq!(fit.flags, expected, "{}", detector.name());
        assert!(
            within_an_hour(&*detector, apart(fit.rhythm.unwrap().peak_time, 9.0, 24.0)),
            "{}",
            detector.name()
        );
    }
}

#[test]
fn only_regression_methods_take_covariates() {
    let batch = Covariate::categorical("batch", (0..12).map(|sample| ["a", "b"][sample % 2]));
    let setup = Setup::new(
        Design::even(12, 4.0)
            .unwrap()
            .with_covariate(batch)
            .unwrap(),
        PeriodRange::CIRCADIAN,
    );
    for detector in all_methods() {
        let refused = matches!(
            detector.plan(&setup),
            Err(Error::CovariatesUnsupported { .. })
        );
        assert_eq!(refused, !["omnibus", "cosinor"].contains(&detector.name()));
    }
}

#[test]
fn haystack_takes_user_models_and_applies_its_filters() {
    let (times, values) = ([0.0, 6.0, 12.0, 18.0], [2.0, 8.0, 4.0, 2.5]);
    let models = vec![
        ("late".into(), vec![0.0, 0.0, 1.0, 5.0]),
        ("early".into(), vec![10.0, 40.0, 20.0, 10.0]),
    ];
    let library = haystack::Library::from_samples(times.to_vec(), models).unwrap();
    let fit = |filters: Result<haystack::Filters, Error>| {
        let detector = Haystack::new()
            .library(library.clone())
            .filters(filters.unwrap());
        detector
            .fit(Series::new(&times, &values, PeriodRange::CIRCADIAN).unwrap())
            .unwrap()
    };
    let none = haystack::Filters::new();
    let found = fit(Ok(none));
    assert_eq!(
        (found.model.as_deref(), found.rhythm.unwrap().peak_time),
        (Some("early"), 6.0)
    );
    assert!(close(found.rhythm.unwrap().amplitude, 2.875, 1e-12));
    let passing = [
        none.correlation(0.99),
        none.fold_change(4.0),
        none.p_value(0.01),
        none.background(3.9),
    ];
    let failing = [
        none.correlation(0.999),
        none.fold_change(4.1),
        none.p_value(0.001),
        none.background(4.0),
    ];
    assert!(passing.map(fit).iter().all(|fit| fit.flags.is_empty()));
    assert!(
        failing
            .map(fit)
            .iter()
            .all(|fit| fit.flags == Flags::FILTERED)
    );

    let elsewhere = Series::new(&[0.0, 5.0, 12.0, 18.0], &values, PeriodRange::CIRCADIAN).unwrap();
    assert!(Haystack::new().library(library).fit(elsewhere).is_err());
}

#[test]
fn impossible_requests_are_typed_errors() {
    let (design, values) = (
        Design::even(6, 4.0).unwrap(),
        array![[1.0, 2.0, 3.0, 2.0, 1.0, 0.0]],
    );
    let run = |analysis: Analysis| analysis.run(values.view(), &design).unwrap_err();
    assert!(matches!(
        run(Analysis::with_calibration(Calibration::published())),
        Error::BackgroundNeeded { .. }
    ));
    let off_the_fourier_grid = Analysis::new()
        .detector(methods::Fisher::new())
        .periods(PeriodRange::new(15.0, 20.0).unwrap());
    assert!(matches!(
        run(off_the_fourier_grid),
        Error::UnsuitableDesign { .. }
    ));
    let stop = Calibration::new().observer(|_| std::ops::ControlFlow::Break(()));
    assert_eq!(run(Analysis::with_calibration(stop)), Error::Cancelled);
    let short = Analysis::new().run(values.view(), &Design::even(5, 4.0).unwrap());
    assert!(matches!(
        short,
        Err(Error::LengthMismatch {
            expected: 5,
            found: 6,
            ..
        })
    ));
    let transposed = Analysis::new().run(values.t(), &design).unwrap_err();
    assert_eq!(
        transposed,
        Error::Transposed {
            rows: 6,
            columns: 1
        }
    );
    for in_another_unit in [1.0, 1440.0] {
        let error = run(Analysis::new().period(in_another_unit).unwrap());
        assert!(matches!(error, Error::PeriodOutOfReach { .. }));
    }
    let in_group = Analysis::new().run_groups(&values, &design, &["a", "a", "a", "a", "b", "b"]);
    assert!(
        in_group
            .unwrap_err()
            .to_string()
            .starts_with("in the group `b`")
    );
}

/// A detector that forgets to scale, and a background that forgets to draw.
struct Careless;

impl Detector for Careless {
    fn name(&self) -> &str {
        "careless"
    }

    fn score(&self, series: Series<'_>) -> f64 {
        series.sd()
    }

    fn describe(&self, series: Series<'_>, fit: &mut Fit) {
        fit.rhythm = Some(Rhythm::new(24.0, 1.0, series.sd(), series.mean()));
    }
}

impl Background for Careless {
    fn name(&self) -> &str {
        "careless"
    }

    fn draw(&self, _: Series<'_>, _: &[f64], _: &mut [f64]) {}
}

#[test]
fn careless_extensions_do_not_pass_in_silence() {
    let (times, values) = ([0.0, 6.0, 12.0, 18.0], [1.0, 7.0, 3.0, 1.0]);
    let run = |analysis: Analysis| analysis.run_series(&times, &values);
    assert_eq!(
        run(Analysis::new().background(Careless)).unwrap_err(),
        Error::UnusableBackground
    );
    let warns = |analysis| {
        run(analysis)
            .unwrap()
            .to_string()
            .contains("changes with the scale")
    };
    assert!(warns(Analysis::new().detector(Careless)) && !warns(Analysis::new()));
}

#[test]
fn a_detectors_own_estimates_are_in_the_rows_unit() {
    for unit in [1.0, 1e300, 1e-300] {
        let values = [1.0, 7.0, 3.0, 1.0].map(|value| value * unit);
        let series = Series::new(&[0.0, 6.0, 12.0, 18.0], &values, PeriodRange::CIRCADIAN).unwrap();
        let rhythm = Careless.fit(series).unwrap().rhythm.unwrap();
        assert!(close(rhythm.baseline / unit, 3.0, 1e-12) && rhythm.peak_time == 1.0);
        assert!(close(rhythm.amplitude / unit, 8_f64.sqrt(), 1e-12));
    }
}

#[test]
fn every_background_takes_empty_and_untestable_tables() {
    let design = Design::even(12, 4.0).unwrap();
    for (name, rows) in null::NAMES
        .into_iter()
        .flat_map(|name| [(name, 0), (name, 3)])
    {
        let calibration = Calibration::new().boxed_background(null::by_name(name).unwrap());
        let outcome = Analysis::with_calibration(calibration)
            .run(Array2::zeros((rows, 12)).view(), &design)
            .unwrap();
        assert_eq!(
            (outcome.first().p().len(), outcome.first().tested()),
            (rows, 0)
        );
    }
}
