//! The paper's figures for simulated curves, beside ours.

use rhythm::{Flags, sim::Shape};

use super::{
    ARSER, COSOPT, FISHER, FOUR_HOURLY, HAYSTACK, HOURLY, IN_THE_PAPER, JTK, METHODS, ONE_DAY,
    Pattern, TWO_HOURLY,
    cases::{Case, Study},
};
use crate::markdown::{Grid, extremes, fixed, percent};

/// AUCs on the triangle.
const AUCS: [(usize, Pattern, f64); 6] = [
    (JTK, ONE_DAY, 0.936),
    (JTK, TWO_HOURLY, 0.997),
    (HAYSTACK, FOUR_HOURLY, 0.949),
    (HAYSTACK, ONE_DAY, 0.956),
    (COSOPT, FOUR_HOURLY, 0.856),
    (COSOPT, ONE_DAY, 0.649),
];

/// ARSER's AUCs on cosine2 of rising amplitude.
const ARSER_AUCS: [f64; 3] = [0.792, 0.917, 0.960];

/// Mean absolute errors in peak time on the triangle.
const PEAK_TIME_ERRORS: [(usize, Pattern, f64); 6] = [
    (JTK, FOUR_HOURLY, 1.31),
    (JTK, ONE_DAY, 0.97),
    (ARSER, FOUR_HOURLY, 1.08),
    (ARSER, ONE_DAY, 1.31),
    (COSOPT, FOUR_HOURLY, 1.03),
    (COSOPT, ONE_DAY, 1.15),
];

/// Every published AUC, with its method and data set.
fn aucs() -> impl Iterator<Item = (usize, Case, f64)> {
    let triangle =
        AUCS.map(|(method, pattern, auc)| (method, Case::new(Shape::Triangle, pattern), auc));
    let rising = Case::rising(Shape::Cosine2).into_iter().zip(ARSER_AUCS);
    triangle
        .into_iter()
        .chain(rising.map(|(case, auc)| (ARSER, case, auc)))
}

fn describe(case: Case) -> String {
    format!("{}, {}, A = {}", case.shape, case.pattern.0, case.amplitude)
}

pub(super) fn table(study: &Study) -> Grid {
    let mut grid = Grid::new(&["Measure", "Data"], ["Wu", "Here"]);
    for (method, case, published) in aucs() {
        let (measure, auc) = (
            format!("{} AUC", METHODS[method]),
            study.get(case)[method].roc().auc(),
        );
        grid.row(
            &[&measure, &describe(case)],
            [published, auc].map(|auc| fixed(auc, 3)),
        );
    }

    let dense = study
        .0
        .iter()
        .filter(|(case, _)| case.is_stationary() && [HOURLY, TWO_HOURLY].contains(&case.pattern));
    let dense = dense.flat_map(|(_, methods)| &methods[IN_THE_PAPER]);
    let lowest = fixed(extremes(dense.map(|method| method.roc().auc())).0, 3);
    let data = "five shapes, 1 h and 2 h/2 days, A = 2";
    grid.row(&["Lowest AUC of any method", data, "above 0.933"], [lowest]);

    for (method, pattern, published) in PEAK_TIME_ERRORS {
        let case = Case::new(Shape::Triangle, pattern);
        let error = study.get(case)[method].peak_time_errors().mean_absolute();
        let measure = format!("{} mean absolute phase error (h)", METHODS[method]);
        grid.row(
            &[&measure, &describe(case)],
            [published, error].map(|error| fixed(error, 2)),
        );
    }

    let skewed =
        [FOUR_HOURLY, ONE_DAY].map(|pattern| study.get(Case::new(Shape::Cosine2, pattern)));
    let errors = || {
        skewed
            .iter()
            .flat_map(|all| &all[IN_THE_PAPER])
            .map(|one| one.peak_time_errors())
    };
    let data = "cosine2, both 12-sample patterns, A = 2";
    let (low, high) = extremes(errors().map(|errors| errors.mean_absolute()));
    let measure = "Mean absolute phase error (h), all methods";
    grid.row(
        &[measure, data, "above 1.10"],
        [format!("{low:.2} to {high:.2}")],
    );
    let (low, high) = extremes(errors().map(|errors| errors.share_negative()));
    let range = format!("{} to {}", percent(low, 0), percent(high, 0));
    grid.row(
        &["Phase errors below 0, all methods", data, "over 65%"],
        [range],
    );

    let [weak, _, strong] = Case::rising(Shape::Peak);
    for (case, published) in [(weak, 649), (strong, 972)] {
        let fits = &study.get(case)[FISHER].findings().fits()[..1000];
        let passed = fits
            .iter()
            .filter(|fit| !fit.flags.contains(Flags::OUTSIDE_RANGE))
            .count();
        grid.row(
            &["Curves that pass Fisher's period filter", &describe(case)],
            [published, passed],
        );
    }
    grid
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_aucs_of_jtk_haystack_and_arser_are_the_published_ones() {
        let study = Study::of(|case| aucs().any(|published| published.1 == case)).unwrap();
        for (method, case, published) in aucs().filter(|published| published.0 != COSOPT) {
            let auc = study.get(case)[method].roc().auc();
            let tolerance = if method == ARSER { 0.035 } else { 0.02 };
            assert!(
                (auc - published).abs() <= tolerance,
                "{}, {case:?}: {auc}",
                METHODS[method]
            );
        }
    }
}
