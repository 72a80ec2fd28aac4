//! Which background looks like the data.

use rhythm::{
    DEFAULT_SEED,
    null::{
        self,
        diagnostics::{Correlations, Diagnostics, largest_inflating_coefficient},
    },
    report::{Axis, Figure, Histogram, LineChart},
};

use super::{BACKGROUNDS, Experiment};
use crate::{
    Page, Result,
    markdown::{Grid, fixed},
};

/// The paper's correlations between adjacent arrays: the data, then each background.
const PUBLISHED: [&str; 5] = ["0.29 ± 0.17", "−0.06", "0.001", "0.39", "–"];

pub(super) fn fill(page: &mut Page, cdc28: &Experiment, cdc15: &Experiment) -> Result<()> {
    let (setup, values) = (&cdc28.setup, cdc28.table.values());
    let mut sources = vec![(Diagnostics::new(setup, values)?, Correlations::new(values))];
    for background in BACKGROUNDS.into_iter().filter_map(null::by_name) {
        let diagnostics = Diagnostics::of_background(&*background, setup, values, DEFAULT_SEED)?;
        let as_drawn = null::draw(&*background, setup, values, DEFAULT_SEED)?;
        sources.push((diagnostics, Correlations::new(as_drawn.view())));
    }

    let columns = [
        "Paper",
        "Here, as drawn",
        "Here, standardised",
        "AR(1) coefficients",
    ];
    let mut grid = Grid::new(&["Source"], columns);
    let frequency = Axis::new("Cycles per minute");
    let mut spectra = LineChart::new("Mean power spectrum", frequency, "Power (white noise is 1)");
    let coefficient = Axis::new("Coefficient").range(-1.0, 1.0);
    let mut histogram =
        Histogram::new("AR(1) coefficients", coefficient, "Share of genes").shares();
    for ((found, as_drawn), published) in sources.into_iter().zip(PUBLISHED) {
        let figures = [
            as_drawn.at_lag(1),
            found.correlations.at_lag(1),
            found.coefficient_summary(),
        ];
        grid.row(
            &[&found.source, published],
            figures.map(|(mean, sd)| format!("{mean:.3} ± {sd:.3}")),
        );
        spectra = spectra.line(&found.source, found.spectrum);
        histogram = histogram.series(&found.source, found.coefficients);
    }
    page.set("correlations", grid)?;
    let plots = Figure::grid(&[histogram.draw(), spectra.draw()], 2);
    page.plot(
        "noise",
        "AR(1) coefficients and power spectra of CDC28 and each background",
        &plots,
    )?;

    let mut limits = Grid::new(&["Experiment"], ["Paper", "Here"]);
    for (Experiment { name, setup, .. }, published) in [(cdc28, "0.75"), (cdc15, "0.85")] {
        let limit = largest_inflating_coefficient(setup.design().step(), setup.periods().middle());
        limits.row(&[name, published], [fixed(limit, 3)]);
    }
    page.set("inflation", limits)
}
