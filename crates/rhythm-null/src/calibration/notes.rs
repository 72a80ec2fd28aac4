//! What limits the results.

use rhythm_core::{
    Detector, Invariance, Note, Plan, Setup,
    ndarray::{ArrayView2, s},
};

use super::stratum::scores;

/// Says so if a detector depends on something that the background's series do not share.
pub(super) fn on_invariance(
    detector: &dyn Detector,
    plan: &dyn Plan,
    table: ArrayView2<'_, f64>,
) -> Option<Note> {
    let method = detector.name().to_owned();
    if !detector.invariance().contains(Invariance::SHIFT) {
        return Some(Note::DependsOnLevel { method });
    }
    if detector.uses_noise() || !detector.invariance().contains(Invariance::SCALE) {
        return None;
    }
    let rows = table.slice(s![..table.nrows().min(8), ..]);
    let (before, after) = (scores(plan, rows), scores(plan, (&rows / 4.0).view()));
    let changed = |(a, b): &(&f64, f64)| (*a - b).abs() > 0.01 * (a.abs() + b.abs());
    (2 * before.iter().zip(after).filter(changed).count() > before.len())
        .then_some(Note::DependsOnScale { method })
}

pub(super) fn on_design(setup: &Setup) -> Option<Note> {
    let (design, periods) = (setup.design(), setup.periods());
    let cycles = design.cycles(periods.middle());
    let too_coarse = |step: f64| periods.shortest() <= 2.0 * step * (1.0 + 1e-9);
    if design.grid().is_some_and(|grid| too_coarse(grid.step())) {
        Some(Note::Aliased {
            step: design.step(),
        })
    } else if cycles < 0.75 {
        Some(Note::PartOfCycle { cycles })
    } else if design.cycles(setup.likeliest_period()) < 1.5 && !periods.is_fixed() {
        Some(Note::PeriodUnresolved { cycles })
    } else {
        None
    }
}
