//! Quick, seeded versions of the error rates in `docs/calibration.md`.

use rhythm::{
    Analysis, Covariate, Design, Detector, PeriodRange, Series, Setup,
    methods::{self, Cosinor, Haystack, Jtk, Omnibus},
    ndarray::{Array2, Axis},
    null::{Calibration, Gaussian, Permutation},
    sim::{NoiseModel, Shape, Simulated, Simulation, measures::Performance},
};

use crate::support::{close, ordering, share, shared, table};

fn even(count: usize, step: f64) -> Design {
    Design::even(count, step).unwrap()
}

fn ar1(coefficient: impl Into<rhythm::sim::Spread>) -> NoiseModel {
    NoiseModel::default().ar1(coefficient).unwrap()
}

fn nulls(design: Design, noise: NoiseModel) -> Simulation {
    Simulation::new(design).rows(0, 10_000).noise(noise)
}

fn perform(data: &Simulated, detector: &dyn Detector, calibration: Calibration) -> Performance {
    data.evaluate(&[detector], &calibration).unwrap().remove(0)
}

fn check_rates(case: &str, p: &[f64], least: f64) {
    let below = |level: f64| share(p.iter().filter(|p| !p.is_nan()).map(|&p| p < level));
    assert!(
        (least..=0.065).contains(&below(0.05)) && below(0.001) <= 0.003,
        "{case}: {}, {}",
        below(0.05),
        below(0.001)
    );
}

#[test]
fn every_method_is_calibrated_on_correlated_noise() {
    let detectors: Vec<_> = methods::NAMES
        .iter()
        .filter_map(|name| methods::by_name(name))
        .collect();
    let detectors: Vec<&dyn Detector> = detectors.iter().map(|detector| &**detector).collect();
    let six_by_three = Design::replicated(6, 4.0, 3).unwrap();
    for (design, noise) in [
        (six_by_three, ar1(0.0)),
        (even(24, 2.0), ar1(0.0..=0.8)),
        (even(48, 1.0), ar1(0.5)),
    ] {
        for result in nulls(design, noise)
            .run()
            .unwrap()
            .evaluate(&detectors, &Calibration::new())
            .unwrap()
        {
            let least = if ["omnibus", "haystack", "cosinor"].contains(&result.method()) {
                0.035
            } else {
                0.02
            };
            check_rates(
                &format!("{} on {noise:?}", result.method()),
                result.findings().p(),
                least,
            );
        }
    }
}

#[test]
fn the_default_is_calibrated_on_awkward_noise() {
    let uneven = Design::new((0..20).map(|i| 2.4 * f64::from(i) + f64::from(i * i).sin())).unwrap();
    let cases = [
        ("one day", nulls(even(12, 2.0), ar1(0.8))),
        (
            "heavy tails",
            nulls(even(12, 4.0), NoiseModel::heavy_tailed(1.0, 3.0).unwrap()),
        ),
        (
            "log-normal",
            nulls(even(24, 2.0), NoiseModel::log_normal(1.0).unwrap()),
        ),
        (
            "sparse counts",
            nulls(even(24, 2.0), NoiseModel::counts(0.1..=2.0, 0.5).unwrap()),
        ),
        (
            "trends",
            nulls(even(12, 2.0), NoiseModel::default().trend(4.0).unwrap()),
        ),
        ("gaps", nulls(even(24, 2.0), ar1(0.5)).missing(0.2).unwrap()),
        (
            "shared",
            nulls(
                Design::replicated(12, 4.0, 2).unwrap(),
                NoiseModel::default().shared(0.5).unwrap(),
            ),
        ),
        ("uneven", nulls(uneven, ar1(0.5))),
    ];
    for (case, simulation) in cases {
        let data = simulation.run().unwrap();
        check_rates(
            case,
            perform(&data, &Omnibus::new(), Calibration::new())
                .findings()
                .p(),
            0.02,
        );
    }
}

#[test]
fn one_cycle_of_replicates_is_calibrated_however_they_are_correlated() {
    let design = Design::replicated(12, 2.0, 2).unwrap();
    let latent = ar1(0.8).shared(1.0).unwrap().white(0.5).unwrap();
    let cases = [
        ("apart", design.clone(), ar1(0.5)),
        ("in common", design.clone(), ar1(0.5).shared(0.5).unwrap()),
        ("latent", design.clone(), latent),
        ("through the columns", even(24, 1.0), ar1(0.8)),
    ];
    for (case, drawn_on, noise) in cases {
        let data = nulls(drawn_on, noise).run().unwrap();
        let outcome = Analysis::new().run(data.values(), &design).unwrap();
        check_rates(case, outcome.first().p(), 0.035);
    }
}

#[test]
fn replicates_that_are_series_show_their_correlation_at_six_times() {
    let design = Design::replicated(6, 4.0, 3).unwrap();
    let data = nulls(design.clone(), ar1(0.5)).run().unwrap();
    let outcome = Analysis::new().run(data.values(), &design).unwrap();
    check_rates("six times", outcome.first().p(), 0.03);
}

#[test]
fn strongly_correlated_series_are_judged_neither_too_mildly_nor_too_harshly() {
    let design = Design::replicated(12, 2.0, 2).unwrap();
    for noise in [ar1(0.8), ar1(0.8).shared(0.3).unwrap()] {
        let data = nulls(design.clone(), noise).run().unwrap();
        for detector in [&Omnibus::new() as &dyn Detector, &Cosinor::new()] {
            let result = perform(&data, detector, Calibration::new());
            let case = format!("{} on {noise:?}", detector.name());
            check_rates(&case, result.findings().p(), 0.035);
        }
    }
}

#[test]
fn series_that_share_noise_at_six_times_are_calibrated_with_and_without_subjects() {
    let design = Design::replicated(6, 4.0, 3).unwrap();
    let data = nulls(design.clone(), ar1(0.5).shared(0.5).unwrap())
        .run()
        .unwrap();
    let labels = (0..18).map(|sample| (sample % 3).to_string());
    for (case, design) in [
        ("plain", design.clone()),
        ("subjects", design.with_subjects(labels).unwrap()),
    ] {
        let outcome = Analysis::new().run(data.values(), &design).unwrap();
        check_rates(case, outcome.first().p(), 0.035);
    }
}

#[test]
fn a_batch_that_follows_the_time_of_day_is_no_rhythm_once_declared() {
    let is_late = |sample: usize| (sample % 12 >= 6) != sample.is_multiple_of(5);
    let batch = Covariate::categorical(
        "batch",
        (0..24).map(|sample| if is_late(sample) { "late" } else { "early" }),
    );
    let data = nulls(even(24, 2.0), ar1(0.3)).run().unwrap();
    let effects = Array2::from_shape_fn((10_000, 24), |(row, sample)| {
        f64::from(is_late(sample)) * (row % 7) as f64
    });
    let values = &data.values() + effects;
    let run = |design: &Design| {
        Analysis::new()
            .run(values.view(), design)
            .unwrap()
            .first()
            .p()
            .to_vec()
    };
    let undeclared = Cosinor::new()
        .plan(data.setup())
        .unwrap()
        .fit(values.view())
        .unwrap();
    assert!(share(undeclared.iter().map(|fit| fit.p_nominal.unwrap() < 0.05)) > 0.5);
    check_rates(
        "batch",
        &run(&data.design().clone().with_covariate(batch).unwrap()),
        0.035,
    );
}

#[test]
fn the_default_finds_more_than_the_published_methods_and_keeps_its_fdr() {
    for (design, amplitude) in [
        (even(12, 4.0), 2.0),
        (even(12, 2.0), 2.0),
        (even(24, 2.0), 1.2),
    ] {
        let simulation = Simulation::new(design)
            .waveforms(Shape::STATIONARY)
            .amplitude(amplitude)
            .unwrap();
        let data = simulation.rows(3000, 6000).run().unwrap();
        let default = perform(&data, &Omnibus::new(), Calibration::new());
        let found = |result: &Performance| result.at_fdr(0.05).sensitivity();
        assert!(default.at_fdr(0.05).false_share() <= 0.06);
        assert!(
            found(&default)
                >= 0.95
                    * found(&perform(
                        &data,
                        &Omnibus::new(),
                        Calibration::new().background(Gaussian)
                    ))
        );
        assert!(
            found(&default) >= 2.0 * found(&perform(&data, &Jtk::new(), Calibration::published()))
        );
        assert!(
            default.roc().auc()
                >= perform(&data, &Haystack::new(), Calibration::published())
                    .roc()
                    .auc()
        );
    }
}

/// The cosinor's F ratio, from a detector that says nothing about its tail.
struct Ratio;

impl Detector for Ratio {
    fn name(&self) -> &str {
        "ratio"
    }

    fn score(&self, series: Series<'_>) -> f64 {
        crate::slow::cosinor(
            &series.points().collect::<Vec<_>>(),
            &[],
            series.periods().middle(),
            1,
        )
    }
}

#[test]
fn the_far_tail_follows_the_exact_f_test() {
    let simulation = Simulation::new(even(12, 4.0))
        .rows(300, 0)
        .waveform(Shape::Cosine)
        .amplitude(1.0..=30.0)
        .unwrap();
    let data = simulation
        .search(PeriodRange::fixed(24.0).unwrap())
        .run()
        .unwrap();
    let results = data
        .evaluate(
            &[&Cosinor::new(), &Ratio],
            &Calibration::new().background(Gaussian),
        )
        .unwrap();
    let exact: Vec<f64> = results[0]
        .findings()
        .fits()
        .iter()
        .map(|fit| fit.p_nominal.unwrap())
        .collect();
    assert!(exact.iter().any(|&p| p < 1e-12));
    for findings in results.iter().map(Performance::findings) {
        for (&p, &exact) in findings.p().iter().zip(&exact) {
            let factor = if exact >= 1e-5 {
                1.5
            } else if exact >= 1e-8 {
                3.0
            } else {
                20.0
            };
            assert!(
                (p / exact).ln().abs() < f64::ln(factor),
                "{}: {p:e} for {exact:e}",
                findings.method()
            );
        }
        assert!(
            findings
                .ranked()
                .windows(2)
                .all(|pair| exact[pair[0]] < exact[pair[1]])
        );
        assert!(
            findings
                .ranked()
                .windows(2)
                .all(|pair| findings.p()[pair[0]] < findings.p()[pair[1]])
        );
    }
}

#[test]
fn shuffles_give_the_p_of_full_enumeration() {
    let (setup, values) = (
        Setup::new(even(7, 4.0), PeriodRange::CIRCADIAN),
        [0.0, 0.0, 1.0, 9.0, 3.0, 1.0, 0.5],
    );
    let all = Array2::from_shape_fn((5040, 7), |(number, at)| ordering(&values, number)[at]);
    for detector in [&Jtk::new() as &dyn Detector, &Haystack::new()] {
        let scores = detector.plan(&setup).unwrap().score(all.view()).unwrap();
        let exact = share(scores.iter().map(|&score| score >= scores[0] - 1e-9));
        let run = Calibration::new().background(Permutation).run(
            &[detector],
            &setup,
            all.select(Axis(0), &[0]).view(),
        );
        assert!(
            close(run.unwrap().findings[0].p()[0], exact, 0.15),
            "{}",
            detector.name()
        );
    }
}

#[test]
fn tables_of_one_row_or_ten_get_sound_answers() {
    let data = Simulation::new(even(24, 2.0))
        .rows(4, 36)
        .amplitude(3.0)
        .unwrap()
        .noise(ar1(0.2))
        .run()
        .unwrap();
    for size in [1, 10] {
        let p = |rows| {
            Analysis::new()
                .run(rows, data.design())
                .unwrap()
                .first()
                .p()
                .to_vec()
        };
        let p: Vec<f64> = data
            .values()
            .axis_chunks_iter(Axis(0), size)
            .flat_map(p)
            .collect();
        let of = |rhythmic| {
            p.iter()
                .zip(data.truth())
                .filter(move |(_, truth)| truth.is_rhythmic() == rhythmic)
        };
        assert!(of(true).all(|(&p, _)| p < 0.005), "{p:?}");
        assert!(
            of(false).filter(|&(&p, _)| p < 0.05).count() <= 5
                && share(of(false).map(|(&p, _)| p < 0.5)) > 0.25
        );
    }
}

#[test]
fn intervals_cover_the_truth() {
    let designs = [
        even(16, 3.0),
        Design::replicated(8, 3.0, 2).unwrap(),
        even(48, 1.0),
    ];
    for (design, noise) in designs
        .iter()
        .flat_map(|design| [(design, ar1(0.0)), (design, ar1(0.5))])
    {
        let simulation = Simulation::new(design.clone())
            .rows(4000, 0)
            .waveform(Shape::Cosine)
            .noise(noise);
        let data = simulation.amplitude(2.0).unwrap().run().unwrap();
        for findings in data
            .detect(&[&Omnibus::new(), &Cosinor::new()], &Calibration::new())
            .unwrap()
        {
            let pairs = || {
                findings
                    .fits()
                    .iter()
                    .zip(data.truth().iter().map(|truth| truth.rhythm.unwrap()))
            };
            let amplitude = share(
                pairs()
                    .map(|(fit, truth)| fit.amplitude_interval.unwrap().contains(truth.amplitude)),
            );
            let peak = share(pairs().filter_map(|(fit, truth)| {
                Some(fit.peak_time_interval?.contains(truth.peak_time))
            }));
            let case = format!(
                "{} at {:?} with {noise:?}",
                findings.method(),
                design.times()
            );
            assert!(
                [amplitude, peak]
                    .iter()
                    .all(|cover| (0.92..=0.98).contains(cover)),
                "{case}: {amplitude}, {peak}"
            );
        }
    }
}

#[test]
fn noise_seldom_bounds_a_peak_time() {
    let data = nulls(even(24, 2.0), ar1(0.0)).run().unwrap();
    let fits = Cosinor::new()
        .plan(data.setup())
        .unwrap()
        .fit(data.values())
        .unwrap();
    assert!(share(fits.iter().map(|fit| fit.peak_time_interval.is_none())) > 0.7);
}

#[test]
#[ignore = "needs the shared data"]
fn the_default_finds_the_circadian_genes_of_the_liver() {
    let liver = table(&shared("data/liver_genes_1h_log2.tsv.gz"));
    let list = |name| std::fs::read_to_string(shared(&format!("data/wu2014_{name}.txt"))).unwrap();
    for (step, least) in [(1, 55), (2, 42)] {
        let part = liver
            .select_samples(&(0..48).step_by(step).collect::<Vec<_>>())
            .unwrap();
        let called = Analysis::new()
            .run(part.values(), part.design())
            .unwrap()
            .first()
            .discoveries(0.05);
        let count = |list: String| {
            list.lines()
                .filter(|gene| called.iter().any(|&row| part.ids()[row] == *gene))
                .count()
        };
        let hits = count(list("circadian_104"));
        assert!(hits >= least, "every {step} h: {hits}");
    }
}
