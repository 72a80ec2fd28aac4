//! Each property catches a detector or background that is broken in just that way.

use std::{
    f64::consts::TAU,
    sync::atomic::{AtomicU32, Ordering},
};

use ndarray::{ArrayView2, ArrayViewMut2};
use rhythm_core::{Fit, Invariance, Plan, Rhythm, Sampler, Series};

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

/// A detector that says what its score ignores.
struct Declared(fn(Series<'_>) -> f64, Invariance);

impl Detector for Declared {
    fn name(&self) -> &str {
        "declared"
    }

    fn score(&self, series: Series<'_>) -> f64 {
        self.0(series)
    }

    fn invariance(&self) -> Invariance {
        self.1
    }
}

#[test]
fn a_detector_is_held_to_what_it_declares() {
    let in_units: fn(Series<'_>) -> f64 = |s| lean(s, s.mean(), 1.0);
    let relative: fn(Series<'_>) -> f64 = |s| lean(s, s.mean(), s.mean());
    check(&Declared(in_units, Invariance::SHIFT)).unwrap();
    check(&Declared(relative, Invariance::SCALE)).unwrap();
    assert_fails(
        &Declared(in_units, Invariance::SCALE),
        Property::ScaleInvariance,
    );
    assert_fails(
        &Declared(relative, Invariance::SHIFT),
        Property::ShiftInvariance,
    );
}

type Draw = fn(Series<'_>, &[f64], &mut [f64]);

struct Drawer(Draw);

impl Background for Drawer {
    fn name(&self) -> &str {
        "drawer"
    }

    fn draw(&self, like: Series<'_>, normals: &[f64], out: &mut [f64]) {
        self.0(like, normals, out);
    }
}

type BlockDraw = fn(ArrayView2<'_, f64>, &[usize], ArrayView2<'_, f64>, ArrayViewMut2<'_, f64>);

/// A background with a sampler of its own, which is given the table and never checks it.
struct Unchecked(BlockDraw);

struct UncheckedSampler<'a>(BlockDraw, ArrayView2<'a, f64>);

impl Background for Unchecked {
    fn name(&self) -> &str {
        "unchecked"
    }

    fn draw(&self, _: Series<'_>, normals: &[f64], out: &mut [f64]) {
        out.copy_from_slice(normals);
    }

    fn plan<'a>(
        &'a self,
        _: &Setup,
        table: ArrayView2<'a, f64>,
    ) -> Result<Box<dyn Sampler + 'a>, Error> {
        Ok(Box::new(UncheckedSampler(self.0, table)))
    }
}

impl Sampler for UncheckedSampler<'_> {
    fn normals(&self) -> usize {
        self.1.ncols()
    }

    fn stratum(&self, _: usize) -> Option<u32> {
        Some(0)
    }

    fn draw_block(
        &self,
        rows: &[usize],
        normals: ArrayView2<'_, f64>,
        out: ArrayViewMut2<'_, f64>,
    ) {
        self.0(self.1, rows, normals, out);
    }
}

#[test]
fn faulty_backgrounds_are_caught() {
    static CALLS: AtomicU32 = AtomicU32::new(0);
    check_background(&Drawer(|_, normals, out| out.copy_from_slice(normals))).unwrap();
    let ignores_the_table = Unchecked(|_, _, normals, mut out| out.assign(&normals));
    let cases: [(Property, &dyn Background); 8] = [
        (Property::Planning, &ignores_the_table),
        (Property::Gaps, &ignores_the_table),
        (Property::Draws, &Drawer(|_, _, out| out.fill(1.0))),
        (Property::Draws, &Unchecked(|_, _, _, _| ())),
        (
            Property::UntestableRows,
            &Unchecked(|table, _, normals, mut out| {
                out.assign(&(&normals * table.std(1.0)));
            }),
        ),
        (
            Property::Blocks,
            &Unchecked(|_, rows, normals, mut out| {
                out.assign(&(&normals * rows.len() as f64));
            }),
        ),
        (
            Property::Determinism,
            &Drawer(|_, normals, out| {
                out.copy_from_slice(normals);
                out[0] += 1e-12 * f64::from(CALLS.fetch_add(1, Ordering::Relaxed));
            }),
        ),
        (
            Property::Sensitivity,
            &Drawer(|like, normals, out| {
                for ((out, value), normal) in out.iter_mut().zip(like.values()).zip(normals) {
                    *out = value + 0.1 * normal;
                }
            }),
        ),
    ];
    for (property, background) in cases {
        let failures = check_background(background).unwrap_err();
        assert!(failures.includes(property), "{property:?}: {failures}");
    }
}
