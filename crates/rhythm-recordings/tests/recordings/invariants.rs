use rhythm_core::{Design, PeriodRange, Setup};
use rhythm_recordings::{DampedWave, Oscillation, PeriodAnalysis};
use rhythm_sim::{RecordingSimulation, conformance};

use crate::{measure, measure_by};

/// A well and a fly, with their times.
fn series() -> [(Vec<f64>, Vec<f64>); 2] {
    [
        RecordingSimulation::luminescence,
        RecordingSimulation::activity,
    ]
    .map(|simulation| {
        let data = simulation(Design::even(480, 0.25).unwrap())
            .rows(1, 0)
            .run()
            .unwrap();
        (
            data.design().times().to_vec(),
            data.values().row(0).to_vec(),
        )
    })
}

/// The estimates and their upper ends, given how many units make an hour and a level of 1.
fn numbers(found: Option<Oscillation>, hour: f64, level: f64) -> Vec<f64> {
    let found = found.unwrap();
    let scaled = [
        (found.period, hour),
        (found.peak_time, hour),
        (found.amplitude, level),
        (found.damping, hour.recip()),
    ];
    scaled
        .iter()
        .flat_map(|(it, unit)| [it.value / unit, it.interval.unwrap().high / unit])
        .collect()
}

#[track_caller]
fn assert_same(a: &[f64], b: &[f64]) {
    assert!(
        a.iter()
            .zip(b)
            .all(|(a, b)| (a - b).abs() < 1e-4 * a.abs() + 1e-6),
        "{a:?}\n{b:?}"
    );
}

#[test]
fn units_and_the_order_of_columns_do_not_matter() {
    for (times, values) in series() {
        let expected = numbers(measure(&times, &values).oscillation, 1.0, 1.0);
        for level in [1e-200, 1e3, 1e200] {
            let moved: Vec<f64> = values.iter().map(|value| (value + 100.0) * level).collect();
            assert_same(
                &expected,
                &numbers(measure(&times, &moved).oscillation, 1.0, level),
            );
        }

        let minutes: Vec<f64> = times.iter().map(|time| 60.0 * time).collect();
        let in_minutes =
            PeriodAnalysis::new().periods(PeriodRange::new(18.0 * 60.0, 34.0 * 60.0).unwrap());
        assert_same(
            &expected,
            &numbers(
                measure_by(in_minutes, &minutes, &values).oscillation,
                60.0,
                1.0,
            ),
        );

        let shuffled = |all: &[f64]| {
            (0..all.len())
                .map(|at| all[at * 7 % all.len()])
                .collect::<Vec<_>>()
        };
        assert_eq!(
            measure(&times, &values),
            measure(&shuffled(&times), &shuffled(&values))
        );
    }
}

#[test]
fn a_window_is_the_same_as_a_shorter_table() {
    let [(times, values), _] = series();
    let window = PeriodAnalysis::new().from(12.0).unwrap().to(100.0).unwrap();
    assert_eq!(
        measure_by(window, &times, &values),
        measure(&times[48..=400], &values[48..=400])
    );
}

#[test]
fn results_do_not_depend_on_the_threads() {
    let data = RecordingSimulation::activity(Design::even(120, 1.0).unwrap())
        .rows(3, 3)
        .run()
        .unwrap();
    let run = |threads| {
        let pool = rayon::ThreadPoolBuilder::new()
            .num_threads(threads)
            .build()
            .unwrap();
        pool.install(|| {
            PeriodAnalysis::new()
                .run(data.values(), data.design())
                .unwrap()
        })
    };
    assert_eq!(run(1).recordings(), run(3).recordings());
}

#[test]
fn the_detector_conforms() {
    let setup = Setup::new(Design::even(40, 2.0).unwrap(), PeriodRange::CIRCADIAN);
    conformance::check_on(&DampedWave, &[setup]).unwrap();
}
