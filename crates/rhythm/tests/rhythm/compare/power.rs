//! Real changes are found, named and measured.

use rhythm::{Call, Compared, methods::compare::Estimate, sim::Shape};

use super::study::{Data, Study, design, gaussian, is_changed};
use crate::support::share;

fn changed(study: Study, gain: f64, delay: f64) -> (Data, Compared) {
    let data = study.with(|study| study.change = (gain, delay)).data();
    let compared = data.compare();
    (data, compared)
}

fn changed_rows(compared: &Compared) -> impl Iterator<Item = usize> {
    (0..compared.calls().len()).filter(|&row| is_changed(row))
}

/// The share of changes found, having checked that at most 6% of the calls are false.
fn power(case: &str, compared: &Compared) -> f64 {
    let is_called = |row: usize| compared.q_rhythm()[row] < 0.05;
    let calls = (0..compared.calls().len()).filter(|&row| is_called(row));
    let false_share = share(calls.map(|row| !is_changed(row)));
    let found = share(changed_rows(compared).map(is_called));
    println!(
        "{case}: {:.1}% found, {:.1}% of calls false",
        100.0 * found,
        100.0 * false_share
    );
    assert!(false_share <= 0.06, "{case}");
    found
}

#[test]
fn a_shift_of_six_hours_is_found() {
    let study = Study::pair(8, 3.0, 2);
    let (_, compared) = changed(study.clone(), 1.0, 6.0);
    assert!(power("6 h shift", &compared) >= 0.85);
    assert!(
        share(changed_rows(&compared).map(|row| compared.calls()[row] == Some(Call::Changed)))
            >= 0.85
    );

    // The harmonics of a shifted peak must not be taken for noise that all rows might have.
    let (_, compared) = changed(study.shapes(&[Shape::Peak]), 1.0, 6.0);
    assert!(power("6 h shift of a narrow peak", &compared) >= 0.8);
}

#[test]
fn lost_and_gained_mirror_each_other() {
    let (mut data, compared) = changed(Study::new(vec![design(8, 3.0, 2); 3]), 0.0, 0.0);
    assert!(power("lost in one of three groups", &compared) >= 0.85);
    let is = |compared: &Compared, call| {
        share(changed_rows(compared).map(|row| compared.calls()[row] == Some(call)))
    };
    assert!(is(&compared, Call::Lost) > 0.8);

    data.groups = data.groups.with_reference("group 2").unwrap();
    let mirrored = data.compare();
    assert!(is(&mirrored, Call::Gained) > 0.8);
    let mut pairs = compared.tests().iter().zip(mirrored.tests());
    assert!(pairs.all(|(a, b)| (a.p_rhythm / b.p_rhythm - 1.0).abs() < 1e-6));
}

#[test]
fn passing_a_threshold_in_one_group_only_is_no_change() {
    let compared = Study::pair(8, 3.0, 2).sds(&[2.0, 2.0]).data().compare();
    let cycles = |row: usize, group| compared.q_cycling_in(group)[row] < 0.05;
    assert!(share((0..6000).map(|row| cycles(row, 0) != cycles(row, 1))) > 0.3);
    let unchanged = [Call::Same, Call::Unclear, Call::Arrhythmic].map(|call| compared.count(call));
    assert!(unchanged.iter().sum::<usize>() >= 5998);
    assert!(
        unchanged[0] < 10 && unchanged[1] > 3000 && unchanged[2] > 0,
        "{unchanged:?}"
    );
}

#[test]
fn intervals_cover_the_truth() {
    let correlated = Study::pair(24, 2.0, 1).noise(gaussian(1.0).ar1(0.5).unwrap());
    for (case, study) in [
        ("independent", Study::pair(8, 3.0, 2)),
        ("AR(1) 0.5", correlated),
    ] {
        let (data, compared) = changed(study.rows(12_000), 1.5, -5.0);
        let pairs = |row: usize| -> [(Option<Estimate>, f64); 6] {
            let fit = compared.fits(row)[1];
            let difference = fit.difference.unwrap();
            [
                (fit.baseline, 3.0),
                (fit.amplitude, 3.0),
                (
                    fit.peak_time,
                    (data.truth[row].peak_time - 5.0).rem_euclid(24.0),
                ),
                (difference.baseline, 3.0),
                (Some(difference.amplitude), 1.0),
                (difference.peak_time, -5.0),
            ]
        };
        let covers =
            |(estimate, truth): (Option<Estimate>, f64)| Some(estimate?.interval?.contains(truth));
        let coverage = [0, 1, 2, 3, 4, 5]
            .map(|i| share(changed_rows(&compared).filter_map(|row| covers(pairs(row)[i]))));
        println!("coverage, {case}: {coverage:.3?}");
        assert!(coverage.iter().all(|share| (0.92..=0.98).contains(share)));
    }
}
