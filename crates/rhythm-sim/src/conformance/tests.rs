//! Each property catches a detector that is broken in just that way.

use std::{
    f64::consts::TAU,
    sync::atomic::{AtomicU32, Ordering},
};

use ndarray::ArrayView2;
use rhythm_core::{Fit, Plan, Rhythm, Series};

use super::*;

/// The pull of the values towards one time of the cycle.
fn lean(series: Series<'_>, centre: f64, scale: f64) -> f64 {
    let speed = TAU / series.periods().middle();
    let pull = |wave: fn(f64) -> f64| -> f64 {
        series
            .points()
            .map(|(t, y)| wave(speed * t) * (y - centre) / scale)
            .sum()
    };
    pull(f64::cos).hypot(pull(f64::sin))
}

fn sound(series: Series<'_>) -> f64 {
    lean(series, series.mean(), series.sd())
}

struct Scorer(fn(Series<'_>) -> f64);

impl Detector for Scorer {
    fn name(&self) -> &str {
        "scorer"
    }

    fn score(&self, series: Series<'_>) -> f64 {
        self.0(series)
    }
}

type Tampering = fn(&dyn Plan, ArrayView2<'_, f64>, &mut [Fit]);

/// A sound detector whose plan is wrapped in a faulty one.
struct Tampered(Tampering);

struct TamperedPlan(Box<dyn Plan>, Tampering);

impl Detector for Tampered {
    fn name(&self) -> &str {
        "tampered"
    }

    fn score(&self, series: Series<'_>) -> f64 {
        sound(series)
    }

    fn plan(&self, setup: &Setup) -> Result<Box<dyn Plan + '_>, Error> {
        static SOUND: Scorer = Scorer(sound);
        Ok(Box::new(TamperedPlan(SOUND.plan(setup)?, self.0)))
    }
}

impl Plan for TamperedPlan {
    fn samples(&self) -> usize {
        self.0.samples()
    }

    fn score_block(&self, rows: ArrayView2<'_, f64>, scores: &mut [f64]) {
        let mut fits = vec![Fit::default(); scores.len()];
        self.fit_block(rows, &mut fits);
        scores
            .iter_mut()
            .zip(fits)
            .for_each(|(score, fit)| *score = fit.score);
    }

    fn fit_block(&self, rows: ArrayView2<'_, f64>, fits: &mut [Fit]) {
        self.1(&*self.0, rows, fits);
    }
}

#[track_caller]
fn assert_fails(detector: &dyn Detector, property: Property) {
    let design = Design::new((0..16).map(|at| 2.5 * f64::from(at))).unwrap();
    let failures = check_on(detector, &[Setup::new(design, PeriodRange::CIRCADIAN)]).unwrap_err();
    assert!(failures.includes(property), "{failures}");
}

#[test]
fn a_sound_detector_passes() {
    check(&Scorer(sound)).unwrap();
    check(&Tampered(|plan, rows, fits| plan.fit_block(rows, fits))).unwrap();
}

#[test]
fn faulty_scores_are_caught() {
    assert_fails(&Scorer(|s| lean(s, 0.0, s.sd())), Property::ShiftInvariance);
    assert_fails(
        &Scorer(|s| lean(s, s.mean(), 1.0)),
        Property::ScaleInvariance,
    );
    assert_fails(
        &Scorer(|s| lean(s, s.mean(), 1.0)),
        Property::FalsePositiveRate,
    );
    assert_fails(&Scorer(|s| -sound(s)), Property::Sensitivity);
    assert_fails(&Scorer(|_| f64::NAN), Property::Sensitivity);
    assert_fails(&Scorer(|s| sound(s) + 0.0 * s.values()[15]), Property::Gaps);
}

#[test]
fn estimates_that_no_table_would_get_are_caught() {
    struct OwnFit;

    impl Detector for OwnFit {
        fn name(&self) -> &str {
            "own-fit"
        }

        fn score(&self, series: Series<'_>) -> f64 {
            sound(series)
        }

        fn fit(&self, series: Series<'_>) -> Result<Fit, Error> {
            Ok(Fit::new(series.values().len(), sound(series)))
        }
    }
    assert_fails(&OwnFit, Property::Estimates);
}

#[test]
fn hidden_state_is_caught() {
    static CALLS: AtomicU32 = AtomicU32::new(0);
    let drifting = Scorer(|s| sound(s) + 1e-12 * f64::from(CALLS.fetch_add(1, Ordering::Relaxed)));
    assert_fails(&drifting, Property::Determinism);
}

#[test]
fn faulty_plans_are_caught() {
    let cases: [(Property, Tampering); 5] = [
        (Property::Gaps, |plan, rows, fits| {
            plan.fit_block(rows.mapv(|v| if v.is_nan() { 0.0 } else { v }).view(), fits);
        }),
        (Property::UntestableRows, |plan, rows, fits| {
            plan.fit_block(rows, fits);
            fits.iter_mut()
                .filter(|f| !f.is_tested())
                .for_each(|f| *f = Fit::new(f.n, 0.0));
        }),
        (Property::Blocks, |plan, rows, fits| {
            plan.fit_block(rows, fits);
            let best = fits.iter().map(|fit| fit.score).fold(0.0, f64::max);
            fits.iter_mut().for_each(|fit| fit.score /= best);
        }),
        (Property::ColumnOrder, |plan, rows, fits| {
            plan.fit_block(rows, fits);
            for (fit, row) in fits.iter_mut().zip(rows.rows()) {
                fit.score += f64::from(row[0] < row[1]);
            }
        }),
        (Property::Estimates, |plan, rows, fits| {
            plan.fit_block(rows, fits);
            let rhythms = fits.iter_mut().filter_map(|fit| fit.rhythm.as_mut());
            rhythms.for_each(|rhythm: &mut Rhythm| rhythm.peak_time -= 12.0);
        }),
    ];
    for (property, tampering) in cases {
        assert_fails(&Tampered(tampering), property);
    }
}

#[test]
fn refusing_every_design_is_a_failure() {
    let two_times = Setup::new(Design::even(2, 12.0).unwrap(), PeriodRange::CIRCADIAN);
    let failures = check_on(&Scorer(sound), &[two_times]).unwrap_err();
    assert_eq!(failures.as_slice().len(), 1);
    assert!(format!("{failures:?}").contains("Planning: scorer cannot use this design"));
}
