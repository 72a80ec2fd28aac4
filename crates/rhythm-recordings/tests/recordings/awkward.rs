use rhythm_core::{Covariate, Design, Error, PeriodRange, Status, ndarray::Array2};
use rhythm_recordings::{PeriodAnalysis, Recording, Remarks, suits};
use rhythm_sim::RecordingSimulation;

use crate::{measure, measure_by, times, well};

fn of(times: &[f64], value: impl Fn(f64) -> f64) -> Recording {
    measure(
        times,
        &times.iter().map(|&time| value(time)).collect::<Vec<_>>(),
    )
}

#[track_caller]
fn assert_period(recording: &Recording, period: f64, tolerance: f64) {
    let found = recording.oscillation.unwrap().period;
    assert!((found.value - period).abs() < tolerance, "{found}");
}

#[test]
fn a_transient_is_fitted_apart_and_flagged() {
    let recording = of(&times(240, 0.5), |time| {
        well(time) + 15.0 * (-time / 1.7).exp()
    });
    assert_eq!(recording.remarks, Remarks::TRANSIENT);
    assert_period(&recording, 25.0, 0.1);
}

#[test]
fn a_dead_fly_counts_until_its_death() {
    let data = RecordingSimulation::activity(Design::even(480, 0.5).unwrap())
        .rows(1, 0)
        .run()
        .unwrap();
    let (times, mut counts) = (data.design().times(), data.values().row(0).to_vec());
    counts[290..].fill(0.0);
    counts[400] = 1.0;
    let fly = measure(times, &counts);
    assert!(fly.remarks.contains(Remarks::DIED) && (130.0..145.0).contains(&fly.death.unwrap()));
    assert_period(&fly, 24.0, 0.6);

    counts[40..].fill(0.0);
    let fly = measure(times, &counts);
    assert_eq!(
        (fly.status, fly.remarks),
        (Status::TooFewValues, Remarks::DIED)
    );
}

#[test]
fn gaps_and_uneven_times_are_no_obstacle() {
    let is_lost = |time: f64| (50.0..62.0).contains(&time) || (77.0 * time).sin() > 0.6;
    assert_period(
        &of(&times(720, 1.0 / 6.0), |time| {
            if is_lost(time) { f64::NAN } else { well(time) }
        }),
        25.0,
        0.1,
    );
    let uneven: Vec<f64> = times(90, 1.5)
        .iter()
        .map(|time| time + 0.7 * (time * time).sin())
        .collect();
    assert_period(&of(&uneven, well), 25.0, 0.1);
}

#[test]
fn months_are_fitted_in_stretches() {
    let mouse = RecordingSimulation::activity(Design::even(2400, 1.0).unwrap());
    let data = mouse
        .rows(1, 0)
        .period(23.6)
        .unwrap()
        .wander(0.2)
        .unwrap()
        .run()
        .unwrap();
    let recording = measure(data.design().times(), &data.values().row(0).to_vec());
    assert_period(&recording, 23.6, 0.1);
    assert!(
        recording
            .oscillation
            .unwrap()
            .period
            .interval
            .unwrap()
            .contains(23.6)
    );
    assert!(recording.trace.iter().all(|point| point.fitted.is_finite()));
}

#[test]
fn periods_outside_the_range_are_flagged() {
    let cosine = |period: f64| {
        move |time: f64| (time * std::f64::consts::TAU / period).cos() + 0.1 * (time * time).sin()
    };
    assert!(
        of(&times(144, 1.0), cosine(37.0))
            .remarks
            .contains(Remarks::PERIOD_AT_BOUND)
    );
    assert!(
        of(&times(144, 1.0), cosine(12.0))
            .remarks
            .contains(Remarks::SHORTER_PERIOD)
    );
}

#[test]
fn a_known_period_is_not_estimated() {
    let (times, known) = (
        times(120, 1.0),
        PeriodAnalysis::new().periods(PeriodRange::fixed(25.0).unwrap()),
    );
    let recording = measure_by(
        known,
        &times,
        &times.iter().map(|&time| well(time)).collect::<Vec<_>>(),
    );
    let found = recording.oscillation.unwrap();
    assert_eq!(
        (found.period.value, recording.remarks),
        (25.0, Remarks::empty())
    );
    assert!((found.peak_time.value - 6.0).abs() < 0.1);
}

#[test]
fn bad_rows_get_a_status_and_spoil_nothing() {
    type Curve = fn(f64) -> f64;
    let rows: [(Curve, Status); 10] = [
        (well, Status::Ok),
        (|_| 3.0, Status::Constant),
        (|_| f64::NAN, Status::TooFewValues),
        (
            |time| if time < 20.0 { well(time) } else { f64::NAN },
            Status::TooFewValues,
        ),
        (
            |time| if time == 9.0 { f64::INFINITY } else { 1.0 },
            Status::NotFinite,
        ),
        (|time| f64::MAX * time.cos(), Status::NotFinite),
        (|time| time, Status::Ok),
        (|time| time * time, Status::Ok),
        (|time| f64::from(time == 110.0), Status::Ok),
        (|time| 2.0 * time % 2.0, Status::Constant),
    ];
    let values = Array2::from_shape_fn((rows.len(), 240), |(row, at)| rows[row].0(0.5 * at as f64));
    let measured = PeriodAnalysis::new()
        .run(&values, &Design::even(240, 0.5).unwrap())
        .unwrap();
    for (row, recording) in measured.recordings().iter().enumerate() {
        assert_eq!(recording.status, rows[row].1, "row {row}");
        assert_eq!(
            recording.p.is_some(),
            recording.status == Status::Ok,
            "row {row}"
        );
        assert_eq!(recording.is_rhythmic(0.05), row == 0, "row {row}");
    }
}

#[test]
fn designs_that_cannot_show_a_rhythm_are_refused() {
    let run = |analysis: PeriodAnalysis, count, step| {
        analysis.run(
            &Array2::zeros((1, count)),
            &Design::even(count, step).unwrap(),
        )
    };
    let range = |shortest, longest| {
        PeriodAnalysis::new().periods(PeriodRange::new(shortest, longest).unwrap())
    };
    for refused in [
        run(PeriodAnalysis::new(), 10, 4.0),
        run(PeriodAnalysis::new(), 60, 0.5),
        run(PeriodAnalysis::new().from(500.0).unwrap(), 120, 1.0),
        run(range(2.0, 48.0), 240, 0.5),
        run(range(18.0, 34.0), 40, 12.0),
    ] {
        assert!(
            matches!(refused, Err(Error::UnsuitableDesign { .. })),
            "{refused:?}"
        );
    }
    assert!(PeriodAnalysis::new().from(f64::NAN).is_err());
    assert!(PeriodAnalysis::new().from(9.0).unwrap().to(9.0).is_err());
}

#[test]
fn studies_of_tissue_are_not_recordings() {
    let even = |count, step| Design::even(count, step).unwrap();
    let wide = PeriodRange::new(18.0, 34.0).unwrap();
    for periods in [
        wide,
        PeriodRange::CIRCADIAN,
        PeriodRange::fixed(24.0).unwrap(),
    ] {
        assert!(
            [even(72, 1.0), even(48, 2.0), even(20_000, 1.0 / 60.0)]
                .iter()
                .all(|design| suits(design, periods))
        );
        let batch = Covariate::categorical("batch", ["a", "b"].repeat(60));
        let adjusted = even(120, 1.0).with_covariate(batch).unwrap();
        assert!(
            ![
                even(18, 4.0),
                even(36, 2.0),
                even(60, 4.0),
                even(120, 0.5),
                adjusted
            ]
            .iter()
            .any(|design| suits(design, periods))
        );
    }
    // The yeast metabolic cycle.
    assert!(!suits(
        &even(36, 25.0),
        PeriodRange::new(270.0, 330.0).unwrap()
    ));
}
