//! Rows and designs that leave little to compare.

use proptest::prelude::*;
use rhythm::{
    Call, Comparison, Covariate, Design, Groups, Note, Status,
    ndarray::{Array2, s},
    sim::Simulation,
};

use super::study::{Study, design};
use crate::support::close;

#[test]
fn each_bad_row_gets_a_status() {
    let mut data = Study::pair(6, 4.0, 2).rows(200).data();
    data.values.row_mut(0).fill(7.0);
    data.values.slice_mut(s![1, 12..]).fill(f64::NAN);
    data.values.slice_mut(s![2, 16..]).fill(f64::NAN);
    data.values[[3, 5]] = f64::INFINITY;
    let compared = data.compare();
    let statuses: Vec<_> = compared.tests()[..5]
        .iter()
        .map(|tests| tests.status)
        .collect();
    let few = Status::TooFewValues;
    assert_eq!(
        statuses,
        [Status::Constant, few, few, Status::NotFinite, Status::Ok]
    );
    assert!(compared.q_rhythm()[..4].iter().all(|q| q.is_nan()) && compared.calls()[3].is_none());
    assert_eq!(
        (compared.fits(2)[1].n, compared.fits(2)[1].amplitude),
        (4, None)
    );
}

#[test]
fn a_constant_group_has_lost_its_rhythm_but_is_not_free_of_noise() {
    for rows in [1, 200] {
        let mut data = Study::pair(8, 3.0, 3).rows(rows).sds(&[0.5, 0.5]).data();
        data.values.slice_mut(s![0, 24..]).fill(0.0);
        let compared = data.compare();
        let flat = compared.fits(0)[1];
        assert_eq!(compared.calls()[0], Some(Call::Lost));
        assert_eq!((flat.amplitude.unwrap().value, flat.peak_time), (0.0, None));
        assert!(flat.amplitude.unwrap().interval.unwrap().high > 0.1);

        data.values.row_mut(0).fill(0.0);
        data.values[[0, 3]] = 1.0;
        assert!(data.compare().tests()[0].p_rhythm > 0.05);
    }
}

#[test]
fn results_follow_the_scale_of_the_values() {
    let data = || Study::pair(6, 4.0, 2).rows(60).data();
    let plain = data().compare();
    for (scale, shift) in [(1e300, 0.0), (1e-300, 0.0), (1.0, 1e6)] {
        let scaled = data().map(|value, _, _, _| value * scale + shift).compare();
        for row in 0..60 {
            assert!(close(
                scaled.tests()[row].p_rhythm,
                plain.tests()[row].p_rhythm,
                1e-5
            ));
            let [ours, theirs] = [&scaled, &plain].map(|c| c.rhythm(row, 1).unwrap().amplitude);
            assert!(close(ours / scale, theirs, 1e-6));
        }
    }
}

#[test]
fn results_do_not_depend_on_threads() {
    let data = Study::pair(12, 2.0, 1)
        .rows(1500)
        .with(|study| study.missing = 0.05)
        .data();
    let run = |threads| {
        let pool = rayon::ThreadPoolBuilder::new()
            .num_threads(threads)
            .build()
            .unwrap();
        format!("{:?}", pool.install(|| data.compare()))
    };
    assert!(run(1) == run(3));
}

#[test]
fn a_covariate_that_is_the_group_leaves_only_the_rhythms() {
    let data = Study::pair(6, 4.0, 2).rows(30).data();
    let plain = data.compare();
    let batch = Covariate::categorical("batch", (0..24).map(|sample| ["x", "y"][sample / 12]));
    let compared = data.adjusted_for(batch).compare();
    assert!(
        compared.tests()[0].p_baseline.is_nan() && compared.notes() == [Note::BaselinesConfounded]
    );
    assert!(close(
        compared.tests()[0].p_rhythm,
        plain.tests()[0].p_rhythm,
        0.05
    ));
}

#[test]
fn designs_that_cannot_answer_are_refused() {
    let refusal = |data: super::study::Data| {
        let comparison = Comparison::new().period(24.0).unwrap();
        comparison
            .run(data.values.view(), &data.design, &data.groups)
            .unwrap_err()
            .to_string()
    };
    let opposite = Study::new([design(6, 4.0, 1), design(4, 12.0, 3)]).rows(1);
    assert!(refusal(opposite.data()).contains("group `group 1` needs"));
    assert!(refusal(Study::pair(3, 8.0, 1).rows(1).data()).contains("noise"));
    let hour = (0..24).map(|sample| (f64::from(sample / 2) * std::f64::consts::TAU / 6.0).cos());
    let hour = Covariate::numeric("light", hour).unwrap();
    assert!(
        refusal(Study::pair(6, 4.0, 2).rows(1).data().adjusted_for(hour)).contains("covariates")
    );
    assert!(Groups::new(["a", "a"]).is_err() && Comparison::new().fdr_level(f64::NAN).is_err());
}

fn value() -> impl Strategy<Value = f64> {
    prop_oneof![
        40 => -3.0..3.0,
        20 => (0..3).prop_map(f64::from),
        6 => Just(f64::NAN),
        1 => prop::sample::select(vec![1e300, -f64::MAX, 1e-310, f64::INFINITY]),
    ]
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 400, rng_seed: prop::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn any_table_gives_sound_results(
        samples in prop::collection::vec((0..12_u8, 0..3_u8, 0..3_u8), 12..40),
        cells in prop::collection::vec(value(), 40 * 60),
        rows in prop::sample::select(vec![0, 1, 12, 60]),
        covariate in 0..3,
    ) {
        let mut design = Design::new(samples.iter().map(|s| 3.0 * f64::from(s.0))).unwrap();
        if covariate > 0 {
            let class = |s: &(u8, u8, u8)| (s.2 + 3 * s.1 * u8::from(covariate == 2)).to_string();
            design = design.with_covariate(Covariate::categorical("class", samples.iter().map(class))).unwrap();
        }
        let values = Array2::from_shape_fn((rows, samples.len()), |(row, at)| cells[40 * row + at]);
        let run = |groups| Comparison::new().period(24.0)?.run(values.view(), &design, &groups);
        let Ok(compared) = Groups::new(samples.iter().map(|s| s.1.to_string())).and_then(run) else {
            return Ok(());
        };
        for row in compared.ranked() {
            let tests = compared.tests()[row];
            prop_assert!([tests.p_rhythm, tests.p_cycling].iter().all(|&p| p > 0.0 && p <= 1.0), "{tests:?}");
            for fit in compared.fits(row) {
                prop_assert!(fit.peak_time.is_none_or(|peak| (0.0..24.0).contains(&peak.value)));
                for estimate in [fit.baseline, fit.amplitude].map(Option::unwrap) {
                    prop_assert!(estimate.value.is_finite());
                    prop_assert!(estimate.interval.is_none_or(|i| i.contains(estimate.value)));
                }
            }
        }
    }
}

#[test]
fn replicates_with_levels_of_their_own_do_not_end_the_run() {
    // Such series leave a trend unbounded, and the learner's fit of it runs to its limit.
    let design = Design::replicated(6, 4.0, 6).unwrap();
    let groups = Groups::new((0..36).map(|sample| ["a", "b"][sample % 2])).unwrap();
    for seed in 0..8 {
        let noise = |seed| {
            Simulation::new(design.clone())
                .rows(0, 60)
                .seed(seed)
                .run()
                .unwrap()
        };
        let (mut values, levels) = (noise(seed).values().to_owned(), noise(seed + 100));
        for ((row, sample), value) in values.indexed_iter_mut() {
            *value += 200.0 * levels.values()[[row, sample % 6]];
        }
        let compared = Comparison::new().run(&values, &design, &groups).unwrap();
        assert!(compared.q_rhythm().iter().all(|&q| q > 0.05));
    }
}
