//! Every detector and background on arbitrary designs and values, against the slow versions and the
//! invariants.

#![no_main]

#[allow(dead_code, reason = "the tests use the rest")]
#[path = "../../crates/rhythm/tests/rhythm/slow.rs"]
mod slow;

use libfuzzer_sys::{
    arbitrary::{Result, Unstructured},
    fuzz_target,
};
use rhythm::{
    Covariate, Design, Fit, PeriodRange, Setup, Status,
    methods::{self, jtk},
    ndarray::{Array2, ArrayView1},
    null::{self, Calibration},
};

struct Case {
    setup: Setup,
    values: Array2<f64>,
    /// Whether the values are small whole numbers, on which the slow versions are accurate.
    tame: bool,
}

fn case(input: &mut Unstructured<'_>) -> Result<Option<Case>> {
    let (samples, rows) = (input.int_in_range(1..=30)?, input.int_in_range(1..=9)?);
    let (unit, tame): (f64, bool) = (
        *input.choose(&[4.0, 2.0, 0.37, 1e-3, 50.0])?,
        input.arbitrary()?,
    );
    let mut times = vec![f64::from(input.arbitrary::<i8>()?)];
    for sample in 1..samples {
        times.push(times[sample - 1] + unit * input.choose(&[1.0, 0.0, 2.0, 0.7, 9.0, 1e-7])?);
    }
    let shortest = *input.choose(&[20.0, 24.0, 8.0, 0.5, 300.0])?;
    let periods = PeriodRange::new(
        shortest,
        shortest * input.choose(&[1.4, 1.0, 1.000_001, 4.0])?,
    );
    let mut design = Design::new(times).unwrap();
    if input.ratio(1, 8)? {
        let labels: Result<Vec<&str>> = (0..samples)
            .map(|_| input.choose(&["a", "b", "c"]).copied())
            .collect();
        design = design
            .with_covariate(Covariate::categorical("batch", labels?))
            .unwrap();
    }
    let mut values = Array2::zeros((rows, samples));
    for value in &mut values {
        *value = match input.arbitrary::<i8>()? {
            ..-100 => f64::NAN,
            100.. if !tame => input.arbitrary()?,
            small => f64::from(small % 16),
        };
    }
    Ok(periods.ok().map(|periods| Case {
        setup: Setup::new(design, periods),
        values,
        tame,
    }))
}

fn check_invariants(fit: &Fit, score: f64) {
    assert!(
        fit.score == score || !fit.is_tested(),
        "{fit:?} but {score}"
    );
    assert_eq!(fit.rhythm.is_some(), fit.status == Status::Ok, "{fit:?}");
    assert!(
        fit.p_nominal.is_none_or(|p| (0.0..=1.0).contains(&p)),
        "{fit:?}"
    );
    assert!(fit.statistic.is_none_or(f64::is_finite), "{fit:?}");
    let Some(rhythm) = fit.rhythm else { return };
    let cycle = 0.0..rhythm.period;
    assert!(
        cycle.contains(&rhythm.peak_time) && rhythm.amplitude >= 0.0,
        "{fit:?}"
    );
    assert!(
        [rhythm.period, rhythm.amplitude, rhythm.baseline]
            .iter()
            .all(|v| v.is_finite()),
        "{fit:?}"
    );
    assert!(
        fit.amplitude_interval
            .is_none_or(|range| range.contains(rhythm.amplitude)),
        "{fit:?}"
    );
    assert!(
        fit.peak_time_interval
            .is_none_or(|range| cycle.contains(&range.low) && cycle.contains(&range.high)),
        "{fit:?}"
    );
}

fn check_against_slow(method: &str, setup: &Setup, row: ArrayView1<'_, f64>, fit: &Fit) {
    let (design, period) = (setup.design(), setup.periods().middle());
    let points: Vec<_> = design
        .times()
        .iter()
        .copied()
        .zip(row.to_vec())
        .filter(|p| !p.1.is_nan())
        .collect();
    let (Some(fast), true) = (fit.statistic, design.covariates().is_empty()) else {
        return;
    };
    // Where the samples nearly coincide in the cycle, the two may drop different terms.
    let spread = |wave: &Vec<f64>| slow::squares(&slow::residuals(wave, &[vec![1.0; wave.len()]]));
    let clear = slow::waves(&points, period, 1)
        .iter()
        .all(|wave| spread(wave) > 0.1);
    let slow = match (method, design.grid()) {
        ("fourier", _) if fit.flags.is_empty() => slow::fourier(&points, period),
        ("fisher", _)
            if fit
                .flags
                .difference(rhythm::Flags::OUTSIDE_RANGE)
                .is_empty() =>
        {
            slow::fisher(&points)
        }
        ("haystack", _) if clear && design.step() > 0.01 => slow::haystack(&points, period),
        ("jtk", Some(grid)) if period < 40.0 * grid.step() => {
            let slot = |time: f64| ((time - design.start()) / grid.step()).round();
            let slots: Vec<_> = points
                .iter()
                .map(|&(time, value)| (slot(time), value))
                .collect();
            let s = |reference: jtk::Reference| {
                slow::kendall(&slots, reference.period, reference.phase).abs()
            };
            jtk::References::new(setup)
                .unwrap()
                .iter()
                .map(s)
                .max()
                .unwrap() as f64
        }
        _ => return,
    };
    assert!(
        (fast - slow).abs() < 1e-4,
        "{method}: {fast} for {slow} on {points:?}"
    );
}

fuzz_target!(|bytes: &[u8]| {
    let mut input = Unstructured::new(bytes);
    let Ok([method, background, rarely]) = input.arbitrary::<[u8; 3]>() else {
        return;
    };
    let Ok(Some(Case {
        setup,
        values,
        tame,
    })) = case(&mut input)
    else {
        return;
    };
    let detector =
        methods::by_name(methods::NAMES[usize::from(method) % methods::NAMES.len()]).unwrap();
    let background =
        null::by_name(null::NAMES[usize::from(background) % null::NAMES.len()]).unwrap();

    let finite: Vec<f64> = values
        .row(0)
        .iter()
        .copied()
        .filter(|v| (1e-300..1e300).contains(&v.abs()))
        .collect();
    assert!(finite.is_empty() || jtk::hodges_lehmann(&finite) == slow::hodges_lehmann(&finite));

    let drawn = null::draw(&*background, &setup, values.view(), 1).unwrap();
    for (drawn, own) in drawn.rows().into_iter().zip(values.rows()) {
        let same_gaps = drawn.iter().zip(own).all(|(a, b)| {
            if b.is_nan() {
                a.is_nan()
            } else {
                a.is_finite()
            }
        });
        assert!(
            same_gaps || drawn.iter().all(|value| value.is_nan()),
            "{drawn} for {own}"
        );
    }

    let Ok(plan) = detector.plan(&setup) else {
        return;
    };
    let (fits, scores) = (
        plan.fit(values.view()).unwrap(),
        plan.score(values.view()).unwrap(),
    );
    for ((fit, score), row) in fits.iter().zip(scores).zip(values.rows()) {
        check_invariants(fit, score);
        if tame {
            check_against_slow(detector.name(), &setup, row, fit);
        }
    }

    // Calibration takes a thousand times longer than the rest.
    if rarely == 77
        && setup.drift() < 5.0
        && setup.periods().within_reach_of(setup.design()).is_ok()
        && setup.periods().middle() < 100.0 * setup.design().step()
    {
        let calibration = Calibration::new()
            .boxed_background(background)
            .draws(1)
            .unwrap();
        let findings = calibration
            .run(&[&*detector], &setup, values.view())
            .unwrap()
            .findings
            .remove(0);
        for ((fit, &p), &q) in findings.fits().iter().zip(findings.p()).zip(findings.q()) {
            assert!(
                if fit.is_tested() {
                    0.0 < p && p * (1.0 - 1e-12) <= q && q <= 1.0
                } else {
                    p.is_nan()
                },
                "{p} {q} {fit:?}"
            );
        }
    }
});
