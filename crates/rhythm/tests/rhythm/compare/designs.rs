//! Factors, modifiers, patterns, periods, margins, and agreement with detection.

use std::{f64::consts::TAU, ops::ControlFlow};

use rhythm::{Analysis, Call, Comparison, Covariate, Error, Groups, Note, Progress, Stage};

use super::study::{Data, Study, design, gaussian, is_changed};
use crate::support::{close, share};

fn small(p: &[f64], rows: impl Fn(usize) -> bool) -> f64 {
    share(
        (0..p.len())
            .filter(|&row| rows(row))
            .map(|row| p[row] < 0.05),
    )
}

fn with_condition(mut data: Data, condition: Covariate) -> Data {
    data.design = data.design.with_condition(condition).unwrap();
    data
}

#[test]
fn cycling_has_the_answer_of_detection() {
    let drifting = Study::pair(12, 2.0, 1)
        .rows(1500)
        .noise(gaussian(1.0).trend(3.0).unwrap());
    let data = drifting.with(|study| study.gain = 0.0).data();
    let (compared, analysis) = (data.compare(), Analysis::new().period(24.0).unwrap());
    let labels: Vec<String> = data
        .groups
        .of_samples()
        .iter()
        .map(usize::to_string)
        .collect();
    for (group, outcome) in analysis
        .run_groups(&data.values, &data.design, &labels)
        .unwrap()
        .iter()
        .enumerate()
    {
        assert!(
            (0..1500)
                .all(|row| compared.fits(row)[group].p_cycling == Some(outcome.first().p()[row]))
        );
        assert_eq!(compared.q_cycling_in(group), outcome.first().q());
    }
    assert!(share(compared.tests().iter().map(|own| own.p_cycling < 0.05)) <= 0.065);
    assert!(compared.count(Call::Arrhythmic) >= 1495);
}

#[test]
fn two_factors_are_told_apart() {
    let mut data = Study::new(vec![design(6, 4.0, 2); 4]).rows(3000).data();
    let times = data.design.times().to_vec();
    for (name, size) in [("diet", 24), ("sex", 12)] {
        let labels = (0..48).map(|sample| ["a", "b"][sample / size % 2]);
        data = with_condition(data, Covariate::categorical(name, labels));
    }
    // In some rows the diet adds a wave, which in half of them is opposite in the two sexes.
    let data = data.map(|value, row, sample, group| {
        let size = match row % 12 {
            0 => [0.0, 0.0, 2.0, 2.0][group],
            6 => [1.0, -1.0, -1.0, 1.0][group],
            _ => 0.0,
        };
        value + size * (TAU * times[sample] / 24.0).cos()
    });
    let compared = data.compare();
    let [diet, sex, both] = compared.effects() else {
        panic!("three effects")
    };
    assert_eq!(
        [&diet.name, &sex.name, &both.name],
        ["diet", "sex", "diet:sex"]
    );
    assert!(small(&diet.p, |row| row % 12 == 0) > 0.9 && small(&both.p, |row| row % 12 == 6) > 0.9);
    for rate in [
        small(&diet.p, |row| row % 12 != 0),
        small(&sex.p, |_| true),
        small(&both.p, |row| row % 12 != 6),
    ] {
        assert!((0.03..=0.065).contains(&rate), "{rate}");
    }
}

#[test]
fn a_modifier_gets_its_slope_with_or_without_groups_and_subjects() {
    for (has_groups, has_subjects) in [(true, false), (false, false), (false, true)] {
        let data = Study::pair(6, 4.0, 5).rows(2400).data().level();
        let subject = |sample: usize| sample % 5 + 5 * (sample / 30);
        let age = |sample: usize| 20.0 + 5.0 * (subject(sample) * 3 % 10) as f64;
        let (truth, times) = (data.truth.clone(), data.design.times().to_vec());
        let mut data = data.map(|value, row, sample, _| {
            let slope = if is_changed(row) { -0.03 } else { 0.0 };
            value
                + slope
                    * (age(sample) - 42.5)
                    * (TAU * (times[sample] - truth[row].peak_time) / 24.0).cos()
        });
        data = with_condition(data, Covariate::numeric("age", (0..60).map(age)).unwrap());
        if has_subjects {
            data = data.with_classes(subject, 1.0, 0.2);
        }
        if !has_groups {
            data.groups = Groups::single(60);
        }
        let compared = data.compare();
        let age = &compared.effects()[0];
        let rate = small(&age.p, |row| !is_changed(row));
        assert!(
            (0.03..=0.065).contains(&rate) && small(&age.p, is_changed) > 0.3,
            "{rate}"
        );
        let covers = |row: usize| {
            age.amplitude_slopes[row]
                .unwrap()
                .interval
                .unwrap()
                .contains(-0.03)
        };
        assert!(share((0..2400).step_by(6).map(covers)) > 0.92);
    }
}

#[test]
fn patterns_say_which_groups_share_a_rhythm() {
    for (change, pattern) in [((0.0, 0.0), [1, 1, 0]), ((1.0, 8.0), [1, 1, 2])] {
        let study = Study::new(vec![design(8, 3.0, 2); 3]).rows(600);
        let compared = study.with(|study| study.change = change).data().compare();
        let is_right = |row: usize| {
            let found: Vec<u8> = compared
                .fits(row)
                .iter()
                .filter_map(|fit| fit.pattern)
                .collect();
            found == if is_changed(row) { pattern } else { [1; 3] }
        };
        assert!(share((0..600).step_by(6).map(is_right)) > 0.85);
        let sure = (0..600).filter(|&row| compared.tests()[row].pattern_weight > 0.8);
        assert!(share(sure.map(is_right)) > 0.95);
    }
}

#[test]
fn a_longer_period_is_a_change_and_no_loss() {
    let data = Study::pair(48, 2.0, 1)
        .rows(2400)
        .with(|study| study.gain = 0.0)
        .data();
    let times = data.design.times().to_vec();
    let data = data.map(|value, row, sample, group| {
        let period = if is_changed(row) && group == 1 {
            31.0
        } else {
            25.0
        };
        value + 3.0 * (TAU * times[sample] / period + row as f64).cos()
    });
    let compared = data.compare();
    let p: Vec<f64> = compared.tests().iter().map(|own| own.p_period).collect();
    let rate = small(&p, |row| !is_changed(row));
    assert!((0.02..=0.065).contains(&rate), "{rate}");
    let changed = || (0..2400).step_by(6);
    assert!(share(changed().map(|row| compared.calls()[row] == Some(Call::Changed))) > 0.95);
    let covers = |row: usize| Some(compared.fits(row)[1].period?.interval?.contains(31.0));
    assert!(share(changed().filter_map(covers)) > 0.9);
}

#[test]
fn same_needs_intervals_within_the_margin() {
    let study = Study::pair(8, 3.0, 2).rows(600).sds(&[0.4, 0.4]);
    let data = study.with(|study| study.change = (1.0, -2.0)).data();
    let compared = data.compare();
    let same = |rows: fn(usize) -> bool| {
        share(
            (0..600)
                .filter(|&row| rows(row))
                .map(|row| compared.calls()[row] == Some(Call::Same)),
        )
    };
    assert!(same(is_changed) <= 0.05 && same(|row| !is_changed(row)) > 0.9);
    let shift = compared.shift(1).unwrap();
    assert!(shift.rows == 600 && shift.earlier > 0.5 && close(shift.amplitude_ratio, 1.0, 0.03));

    let strict = Comparison::new().peak_time_margin(0.3).unwrap();
    assert_eq!(
        strict
            .run(&data.values, &data.design, &data.groups)
            .unwrap()
            .count(Call::Same),
        0
    );
    assert!(Comparison::new().amplitude_margin(0.0).is_err());
}

#[test]
fn subjects_in_both_groups_get_the_paired_test() {
    let mut data = Study::pair(6, 4.0, 2).rows(1).data();
    data.design = data.design.with_subjects(["a", "b"].repeat(12)).unwrap();
    let compared = data.compare();
    let change = |subject: usize| {
        (0..6)
            .map(|time| {
                data.values[[0, 12 + 2 * time + subject]] - data.values[[0, 2 * time + subject]]
            })
            .sum::<f64>()
    };
    // With one degree of freedom, t has Cauchy's distribution.
    let t = (change(0) + change(1)) / (change(0) - change(1));
    assert!(close(
        compared.tests()[0].p_baseline,
        1.0 - 4.0 * t.abs().atan() / TAU,
        1e-9
    ));
    assert!(matches!(
        compared.notes(),
        [Note::JudgedAgainstSubjects { count: 2, .. }]
    ));
}

#[test]
fn an_observer_can_cancel() {
    let data = Study::pair(6, 4.0, 2).rows(50).data();
    for stage in [Stage::Learning, Stage::Fitting] {
        let stop = move |progress: Progress| match progress.stage == stage {
            true => ControlFlow::Break(()),
            false => ControlFlow::Continue(()),
        };
        let run = Comparison::new()
            .observer(stop)
            .run(&data.values, &data.design, &data.groups);
        assert!(matches!(run, Err(Error::Cancelled)));
    }
}
