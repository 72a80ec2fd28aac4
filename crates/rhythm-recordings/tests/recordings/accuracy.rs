use rhythm_core::{
    Design, Interval,
    ndarray::{Array2, ArrayView2, Axis},
};
use rhythm_recordings::{PeriodAnalysis, Remarks};
use rhythm_sim::{RecordingSimulation, Simulation};

use crate::{measure, times, well};

fn share(holds: impl ExactSizeIterator<Item = bool>) -> f64 {
    let count = holds.len() as f64;
    holds.filter(|&holds| holds).count() as f64 / count
}

fn false_alarms(values: ArrayView2<'_, f64>, design: &Design) -> f64 {
    let measured = PeriodAnalysis::new().run(values, design).unwrap();
    share(
        measured
            .recordings()
            .iter()
            .map(|each| each.p.unwrap() < 0.05),
    )
}

#[test]
fn a_clean_well_gives_back_what_made_it() {
    let times = times(721, 1.0 / 6.0);
    let recording = measure(
        &times,
        &times.iter().map(|&time| well(time)).collect::<Vec<_>>(),
    );
    let found = recording.oscillation.unwrap();
    for (estimate, truth, tolerance) in [
        (found.period, 25.0, 0.05),
        (found.peak_time, 6.0, 0.15),
        (found.middle_peak, 56.0, 0.05),
        (found.amplitude, 2.0 * (-0.6_f64).exp(), 0.02),
        (found.damping, 0.01, 5e-4),
    ] {
        assert!(
            (estimate.value - truth).abs() < tolerance,
            "{estimate:.4}, not {truth}"
        );
        assert!(
            estimate.interval.unwrap().contains(truth),
            "{estimate:.4} misses {truth}"
        );
    }
    assert_eq!((found.harmonics, recording.remarks), (1, Remarks::empty()));
    for point in &recording.trace {
        assert!(
            (point.baseline - 20.0 - 9.0 * (-point.time / 50.0).exp()).abs() < 0.1,
            "{point:?}"
        );
        assert!((point.fitted - point.value).abs() < 0.1, "{point:?}");
    }
}

#[test]
fn intervals_cover_a_wandering_clock() {
    let wells = RecordingSimulation::luminescence(Design::even(240, 0.5).unwrap());
    let flies = RecordingSimulation::activity(Design::even(336, 0.5).unwrap());
    for simulation in [wells, flies] {
        let data = simulation
            .rows(300, 0)
            .period(20.0..=30.0)
            .unwrap()
            .wander(0.3)
            .unwrap()
            .run()
            .unwrap();
        let measured = PeriodAnalysis::new()
            .run(data.values(), data.design())
            .unwrap();
        let pairs = || {
            let both = measured.recordings().iter().zip(data.truth());
            both.map(|(recording, truth)| (recording.oscillation.unwrap(), truth.rhythm.unwrap()))
        };
        let covers = |ends: Option<Interval>, truth| ends.is_none_or(|ends| ends.contains(truth));
        assert!(
            share(pairs().map(|(found, truth)| (found.period.value - truth.period).abs() < 0.25))
                > 0.5
        );
        assert!(
            share(pairs().map(|(found, truth)| covers(found.period.interval, truth.period))) > 0.9
        );
        assert!(
            share(pairs().map(|(found, truth)| covers(found.peak_time.interval, truth.peak_time)))
                > 0.85
        );
        assert!(
            share(
                measured
                    .recordings()
                    .iter()
                    .map(|each| each.is_rhythmic(0.05))
            ) > 0.85
        );
    }
}

#[test]
fn recordings_without_a_rhythm_are_not_called() {
    let design = Design::even(240, 0.5).unwrap();
    for simulation in [
        RecordingSimulation::luminescence,
        RecordingSimulation::activity,
    ] {
        let data = simulation(design.clone()).rows(0, 600).run().unwrap();
        let rate = false_alarms(data.values(), &design);
        assert!((0.005..0.065).contains(&rate), "{rate}");
    }
}

#[test]
fn nor_are_random_walks_and_smooth_swells() {
    let design = Design::even(120, 1.0).unwrap();
    let white = Simulation::new(Design::even(200, 1.0).unwrap())
        .rows(0, 400)
        .run()
        .unwrap();
    let mut walks = white
        .values()
        .slice_axis(Axis(1), (..120).into())
        .to_owned();
    walks.accumulate_axis_inplace(Axis(1), |before, value| *value += before);
    assert!(false_alarms(walks.view(), &design) < 0.065);

    let bump =
        |(knot, hour): (usize, usize)| (-((knot as f64 - 40.0 - hour as f64) / 12.0).powi(2)).exp();
    let swells = white.values().dot(&Array2::from_shape_fn((200, 120), bump));
    let measured = PeriodAnalysis::new().run(&swells, &design).unwrap();
    assert!(
        share(
            measured
                .recordings()
                .iter()
                .map(|each| each.is_rhythmic(0.05))
        ) < 0.01
    );
}
