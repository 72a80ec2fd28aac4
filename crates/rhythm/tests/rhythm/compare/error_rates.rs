//! Where the groups do not differ, 3 to 6.5% of the p-values fall below 0.05.

use std::ops::RangeInclusive;

use rhythm::Note;

use super::{
    cases::{self, Case, below},
    study::{Study, design},
};

const NOMINAL: RangeInclusive<f64> = 0.03..=0.065;

#[track_caller]
fn check(cases: Vec<Case>, allowed: RangeInclusive<f64>) {
    let mut failed = Vec::new();
    for case in cases {
        let tests = case.tests(1.0);
        let [near, far] = [0.05, 0.001].map(|level| below(&tests, |own| own.p_rhythm, level));
        let baseline = below(&tests, |own| own.p_baseline, 0.05);
        println!(
            "{}: {near:.3}, {far:.4}, baselines {baseline:.3}",
            case.name
        );
        if !(allowed.contains(&near) && far <= 0.003 && allowed.contains(&baseline)) {
            failed.push(case.name);
        }
    }
    assert!(failed.is_empty(), "{failed:?}");
}

#[test]
fn different_baselines_are_no_change_of_rhythm() {
    let compared = Study::pair(8, 3.0, 2).data().compare();
    assert!(compared.notes().is_empty());
    assert!(NOMINAL.contains(&below(compared.tests(), |own| own.p_rhythm, 0.05)));
    assert!(below(compared.tests(), |own| own.p_baseline, 0.001) > 0.99);
}

#[test]
fn unequal_sizes_and_noise() {
    check(cases::sizes_and_noise(), NOMINAL);
}

#[test]
fn rhythms_that_are_not_cosines() {
    check(cases::shapes(), NOMINAL);
}

#[test]
fn correlated_noise() {
    check(cases::correlated_noise(), NOMINAL);
}

#[test]
fn covariates_and_subjects() {
    check(cases::subjects(), NOMINAL);
}

#[test]
fn tables_of_one_and_ten_rows() {
    check(cases::small_tables(), NOMINAL);
}

/// One row says so little of its noise that the far tail stays too heavy, as the manual says.
#[test]
fn one_row_of_correlated_noise() {
    let tests = cases::one_correlated_row().tests(1.0);
    assert!(below(&tests, |own| own.p_rhythm, 0.05) <= 0.065);
    assert!(below(&tests, |own| own.p_baseline, 0.05) <= 0.065);
    assert!(below(&tests, |own| own.p_rhythm, 0.001) <= 0.01);
}

#[test]
fn different_times_hidden_factors_and_three_subjects() {
    check(cases::cautious(), 0.0..=*NOMINAL.end());
    let study = Study::new([design(6, 4.0, 3), cases::later(6, 4.0, 3)]).rows(1);
    assert_eq!(study.data().compare().notes(), [Note::DifferentPhases]);
}
