//! What limits the results, in words.

use rhythm_core::{
    Plan, Setup,
    ndarray::{ArrayView2, s},
};

use super::stratum::scores;

/// Says so if a detector breaks its promise to ignore the scale, on which calibration rests.
pub(super) fn on_scale(
    method: &str,
    plan: &dyn Plan,
    table: ArrayView2<'_, f64>,
) -> Option<String> {
    let rows = table.slice(s![..table.nrows().min(8), ..]);
    let (before, after) = (scores(plan, rows), scores(plan, (&rows / 4.0).view()));
    let changed = |(a, b): &(&f64, f64)| (*a - b).abs() > 0.01 * (a.abs() + b.abs());
    (2 * before.iter().zip(after).filter(changed).count() > before.len()).then(|| {
        format!(
            "the score of {method} changes with the scale of the values, so its p is not calibrated"
        )
    })
}

/// Says so if the smallest possible p is too large for a lone rhythm to be found.
pub(super) fn on_floor(floor: f64, tested: usize) -> Option<String> {
    let needed = (floor * tested as f64 / 0.05).ceil();
    let consequence = match needed {
        ..2.0 => return None,
        _ if floor >= 0.05 => "no row can be called at FDR 0.05".to_owned(),
        _ => format!(
            "nothing is called at FDR 0.05 unless at least {needed} of the {tested} rows reach it"
        ),
    };
    Some(format!(
        "the smallest possible p in this design is {floor:.1e}, so {consequence}; more samples lower it"
    ))
}

pub(super) fn on_design(setup: &Setup) -> Option<String> {
    let (design, periods) = (setup.design(), setup.periods());
    let cycles = (design.span() + design.step()) / periods.middle();
    if design
        .grid()
        .is_some_and(|grid| periods.shortest() <= 2.0 * grid.step() * (1.0 + 1e-9))
    {
        Some(format!(
            "a step of {} cannot resolve periods of twice that or less: they pass for longer ones",
            design.step()
        ))
    } else if cycles < 0.75 {
        Some(format!(
            "the series covers {cycles:.2} of a cycle, too little to tell a rhythm from a slow drift"
        ))
    } else if cycles < 1.5 && !periods.is_fixed() {
        Some(format!(
            "the series covers {cycles:.1} cycles, too few to resolve the period within {periods}: \
             many periods will be at an end of the range, and a fixed period gives better peak times"
        ))
    } else {
        None
    }
}
