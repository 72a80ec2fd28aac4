//! The error rates of a comparison, in the cases that its tests bound.

#[path = "../../rhythm/tests/rhythm/compare/cases.rs"]
mod cases;
#[path = "../../rhythm/tests/rhythm/compare/study.rs"]
#[expect(dead_code, reason = "the tests use the rest")]
mod study;

use cases::below;

use crate::{
    Result,
    markdown::{Grid, percent},
    page::Page,
};

pub(crate) fn fill(page: &mut Page) -> Result<()> {
    let columns = [
        "`p_rhythm` < 0.05",
        "`p_rhythm` < 0.001",
        "`p_baseline` < 0.05",
        "`p_cycling` < 0.05",
    ];
    let mut grid = Grid::new(&["Case"], columns);
    let all = [
        cases::sizes_and_noise(),
        cases::shapes(),
        cases::correlated_noise(),
        cases::subjects(),
        cases::small_tables(),
        vec![cases::one_correlated_row()],
        cases::cautious(),
    ];
    for case in all.iter().flatten() {
        let (rhythmic, flat) = (case.tests(1.0), case.tests(0.0));
        let rates = [
            percent(below(&rhythmic, |own| own.p_rhythm, 0.05), 1),
            percent(below(&rhythmic, |own| own.p_rhythm, 0.001), 2),
            percent(below(&rhythmic, |own| own.p_baseline, 0.05), 1),
            percent(below(&flat, |own| own.p_cycling, 0.05), 1),
        ];
        grid.row(&[case.name], rates);
    }
    page.set("rates", grid)
}
