//! With the same rhythm in every group, 3 to 6.5% of `p_rhythm` fall below 0.05.

use rhythm::{
    Compared, Comparison, Design,
    methods::compare::Tests,
    ndarray::Axis,
    sim::{NoiseModel, Shape, Simulation},
};

use super::study::{Data, Study, design, draw, gaussian};
use crate::support::share;

fn below(tests: &[Tests], p: fn(&Tests) -> f64, level: f64) -> f64 {
    share(
        tests
            .iter()
            .map(p)
            .filter(|p| !p.is_nan())
            .map(|p| p < level),
    )
}

fn rates(case: &str, tests: &[Tests]) -> (f64, f64) {
    let [near, far] = [0.05, 0.001].map(|level| below(tests, |tests| tests.p_rhythm, level));
    println!(
        "{case}: {:.1}% below 0.05, {:.2}% below 0.001",
        100.0 * near,
        100.0 * far
    );
    (near, far)
}

#[track_caller]
fn check_tests(case: &str, tests: &[Tests]) {
    let (near, far) = rates(case, tests);
    assert!((0.03..=0.065).contains(&near) && far <= 0.003, "{case}");
}

#[track_caller]
fn check(case: &str, data: Data) -> Compared {
    let compared = data.compare();
    check_tests(case, compared.tests());
    compared
}

#[track_caller]
fn check_baselines(compared: &Compared) {
    let rate = below(compared.tests(), |tests| tests.p_baseline, 0.05);
    println!("  baselines: {:.1}% below 0.05", 100.0 * rate);
    assert!((0.03..=0.065).contains(&rate), "{rate}");
}

fn unequal() -> Study {
    Study::new([design(8, 3.0, 4), design(8, 3.0, 1)])
}

fn later(times: usize, step: f64, replicates: usize) -> Design {
    let times = design(times, step, replicates).times().to_vec();
    Design::new(times.iter().map(|time| time + step / 2.0)).unwrap()
}

#[test]
fn different_baselines() {
    let compared = check("8 x 2", Study::pair(8, 3.0, 2).data());
    assert!(compared.notes().is_empty());
    assert!(below(compared.tests(), |tests| tests.p_baseline, 0.001) > 0.99);
    check_baselines(&check("6 x 1", Study::pair(6, 4.0, 1).data().level()));
}

#[test]
fn unequal_sizes_and_noise() {
    check("unequal sizes", unequal().data());
    check(
        "unequal noise",
        Study::pair(8, 3.0, 2).sds(&[1.0, 3.0]).data(),
    );
    check("small noisy group", unequal().sds(&[1.0, 3.0]).data());
    check_baselines(&check(
        "small quiet group",
        unequal().sds(&[3.0, 1.0]).data().level(),
    ));
    let three = Study::new([design(8, 3.0, 2), design(8, 3.0, 1), design(6, 4.0, 3)]);
    check_baselines(&check(
        "three groups",
        three.sds(&[1.0, 3.0, 0.5]).data().level(),
    ));
}

#[test]
fn noise_that_differs_from_row_to_row() {
    let data = || Study::pair(8, 3.0, 2).data();
    let logs = draw(6000, 2, gaussian(0.5), 5);
    check(
        "each row's own noise",
        data().scale_noise(|row, _| logs[[row, 0]].exp()),
    );
    check(
        "each group's own noise",
        data().scale_noise(|row, group| logs[[row, group]].exp()),
    );
    check(
        "a few noisy rows",
        data().scale_noise(|row, _| if row % 50 == 0 { 4.0 } else { 1.0 }),
    );
    let heavy = NoiseModel::heavy_tailed(1.0, 3.0).unwrap();
    check("heavy tails", Study::pair(8, 3.0, 2).noise(heavy).data());
}

#[test]
fn rhythms_that_are_not_cosines() {
    let sharp = [Shape::Peak, Shape::Square, Shape::Sawtooth];
    check("sharp, 8 x 2", Study::pair(8, 3.0, 2).shapes(&sharp).data());
    let unreplicated = Study::pair(12, 2.0, 1).shapes(&sharp);
    check("sharp, 12 x 1", unreplicated.data());
    check(
        "sharp, gaps",
        unreplicated.with(|study| study.missing = 0.2).data(),
    );
    let interleaved = Study::new([design(12, 2.0, 1), later(12, 2.0, 1)]);
    check("sharp, different times", interleaved.shapes(&sharp).data());
    let drifting = Study::pair(24, 2.0, 1).shapes(&Shape::NON_STATIONARY);
    check(
        "damped, period 22",
        drifting.with(|study| study.period = 22.0).data(),
    );
}

#[test]
fn correlated_noise() {
    let ar1 = |coefficient: f64| NoiseModel::default().ar1(coefficient).unwrap();
    check_baselines(&check(
        "AR(1) 0.5, 24 x 1",
        Study::pair(24, 2.0, 1).noise(ar1(0.5)).data().level(),
    ));
    check(
        "AR(1) 0.5, 8 x 2",
        Study::pair(8, 3.0, 2).noise(ar1(0.5)).data(),
    );
    check(
        "AR(1) 0.95, 300 x 1",
        Study::pair(300, 0.25, 1).rows(3000).noise(ar1(0.95)).data(),
    );
    let mixed = NoiseModel::default().ar1(0.0..=0.7).unwrap();
    check(
        "AR(1) 0 to 0.7, 24 x 1",
        Study::pair(24, 2.0, 1).noise(mixed).data(),
    );
    let shared = NoiseModel::default().shared(0.3).unwrap();
    let trends = Study::pair(24, 2.0, 1).noise(gaussian(1.0).trend(3.0).unwrap());
    check("each group's own trend", trends.data());
    check(
        "shared by replicates",
        Study::pair(6, 4.0, 3).noise(shared).data(),
    );
    let latent = NoiseModel::default()
        .ar1(0.8)
        .and_then(|noise| noise.shared(1.0)?.white(0.5));
    check(
        "AR(1) behind replicates",
        Study::pair(12, 2.0, 2).noise(latent.unwrap()).data(),
    );
}

#[test]
fn covariates_and_subjects() {
    let data = || Study::pair(8, 3.0, 3).data().level();
    let mostly_one_group = |sample: usize| usize::from(sample < 20 || sample.is_multiple_of(5));
    check_baselines(&check(
        "batches",
        data().with_classes(mostly_one_group, 2.0, 0.0),
    ));
    let subject = |sample: usize| sample % 3 + 3 * (sample / 24);
    check_baselines(&check(
        "nested subjects",
        data().with_classes(subject, 2.0, 0.7),
    ));
    let gaps = Study::pair(8, 3.0, 4)
        .with(|study| study.missing = 0.2)
        .data();
    check(
        "nested subjects, gaps",
        gaps.with_classes(|sample| sample % 4 + 4 * (sample / 32), 2.0, 0.7),
    );
}

#[test]
fn subjects_followed_in_both_groups() {
    let visit = |sample: usize| sample % 6 + 6 * (sample / 48);
    let levels = draw(3000, 12, gaussian(0.7), 7);
    let plain = Study::pair(8, 3.0, 6).rows(3000);
    let correlated = plain.clone().noise(gaussian(1.0).ar1(0.5).unwrap());
    let gaps = plain.clone().with(|study| study.missing = 0.1);
    for (case, study) in [
        ("followed subjects", plain),
        ("followed, gaps", gaps),
        ("followed, AR(1) 0.5", correlated),
    ] {
        let data = study.data().level();
        let data = data.map(|value, row, sample, _| value + levels[[row, visit(sample)]]);
        check_baselines(&check(
            case,
            data.with_classes(|sample| sample % 6, 2.0, 0.5),
        ));
    }
}

#[test]
fn counts() {
    let both = Design::new(design(6, 4.0, 3).times().repeat(2)).unwrap();
    let simulation = Simulation::new(both)
        .rows(1500, 4500)
        .amplitude(0.5..=2.0)
        .unwrap();
    let simulated = simulation
        .noise(NoiseModel::counts(1.0..=5000.0, 0.05).unwrap())
        .run()
        .unwrap();
    let data = Data {
        values: simulated.values().to_owned(),
        ..Study::pair(6, 4.0, 3).rows(1).data()
    };
    assert!(check("counts", data).prepared().transform.is_log2());
}

fn in_small_tables(data: &Data, rows: usize) -> Vec<Tests> {
    let tables = data.values.axis_chunks_iter(Axis(0), rows);
    let compared = tables.map(|table| {
        Comparison::new()
            .run(table, &data.design, &data.groups)
            .unwrap()
    });
    compared
        .flat_map(|compared| compared.tests().to_vec())
        .collect()
}

#[test]
fn tables_of_one_and_ten_rows() {
    let data = Study::new([design(6, 4.0, 4), design(6, 4.0, 2)])
        .rows(3000)
        .sds(&[1.0, 2.0])
        .data();
    check_tests("one row", &in_small_tables(&data, 1));
    check_tests("ten rows", &in_small_tables(&data, 10));
    let correlated = Study::pair(24, 2.0, 1)
        .rows(2000)
        .noise(gaussian(1.0).ar1(0.5).unwrap());
    check_tests(
        "ten rows, AR(1) 0.5",
        &in_small_tables(&correlated.data(), 10),
    );
}

/// Where the target can be missed: held to what the manual says, and to a warning.
#[test]
fn known_limits() {
    let correlated = Study::pair(24, 2.0, 1)
        .rows(600)
        .noise(gaussian(1.0).ar1(0.5).unwrap());
    assert!(
        rates(
            "one row, AR(1) 0.5",
            &in_small_tables(&correlated.data(), 1)
        )
        .0 < 0.18
    );

    for (case, designs) in [
        (
            "square, 6 different times",
            [design(6, 4.0, 3), later(6, 4.0, 3)],
        ),
        (
            "square, 12 times against 8",
            [design(12, 2.0, 2), design(8, 3.0, 2)],
        ),
    ] {
        let compared = Study::new(designs)
            .shapes(&[Shape::Square])
            .data()
            .compare();
        rates(case, compared.tests());
        assert!(compared.notes()[0].contains("different points of the cycle"));
    }
}
