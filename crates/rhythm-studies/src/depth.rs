//! Does sequencing depth that follows the clock make genes look rhythmic?

use rhythm::{
    Design, Detector,
    methods::{Jtk, Omnibus},
    ndarray::{Array1, Array2, ArrayView2},
    null::Calibration,
    prep::{Transform, size_factors},
    sim::{NoiseModel, Simulation, measures::Performance},
};

use crate::{
    Page, Result,
    markdown::{Grid, percent},
};

type Conversion = fn(ArrayView2<'_, f64>) -> Result<Array2<f64>>;

const CONVERSIONS: [(&str, Conversion); 3] = [
    ("untransformed", |counts| Ok(counts.to_owned())),
    ("log2(count / size factor + 1)", |counts| {
        Ok((&counts / &Array1::from(size_factors(counts)) + 1.0).log2())
    }),
    ("`auto`", |counts| {
        Ok(Transform::Auto.apply(counts)?.0.into_owned())
    }),
];

const MEANS: [f64; 7] = [0.2, 1.0, 5.0, 10.0, 20.0, 50.0, 1000.0];

/// The omnibus and JTK_CYCLE on a table whose depth swings fourfold each day.
fn evaluate(
    mean: f64,
    convert: Conversion,
    rhythmic: usize,
    nulls: usize,
) -> Result<Vec<Performance>> {
    let simulation = Simulation::new(Design::even(24, 2.0)?)
        .rows(rhythmic, nulls)
        .amplitude(0.5)?;
    let data = simulation
        .noise(NoiseModel::counts(mean, 0.05)?)
        .drift(1.0)?
        .run()?;
    let detectors: [&dyn Detector; 2] = [&Omnibus::new(), &Jtk::new()];
    let run = Calibration::new().run(&detectors, data.setup(), convert(data.values())?.view())?;
    let judge = |findings| Ok(Performance::new(findings, data.truth())?);
    run.findings.into_iter().map(judge).collect()
}

fn false_positives(mean: f64, convert: Conversion, rows: usize) -> Result<Vec<f64>> {
    let methods = evaluate(mean, convert, 0, rows)?.into_iter();
    Ok(methods
        .map(|method| method.at_p(0.05).false_positive_rate())
        .collect())
}

/// One row for each conversion, and one column for each mean count.
fn table(
    conversions: &[(&str, Conversion)],
    cell: fn(f64, Conversion) -> Result<String>,
) -> Result<Grid> {
    let mut grid = Grid::new(&["Mean count"], MEANS);
    for &(name, convert) in conversions {
        let cells: Result<Vec<String>> =
            MEANS.into_iter().map(|mean| cell(mean, convert)).collect();
        grid.row(&[name], cells?);
    }
    Ok(grid)
}

pub(crate) fn fill(page: &mut Page) -> Result<()> {
    let rates = table(&CONVERSIONS, |mean, convert| {
        let rates = false_positives(mean, convert, 10_000)?;
        Ok(format!(
            "{}, {}",
            percent(rates[0], 1),
            percent(rates[1], 1)
        ))
    });
    page.set("depth", rates?)?;
    let found = table(&CONVERSIONS[1..], |mean, convert| {
        Ok(percent(
            evaluate(mean, convert, 2000, 8000)?[0]
                .at_fdr(0.05)
                .sensitivity(),
            0,
        ))
    });
    page.set("cost", found?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn drifting_depth_makes_no_rhythms_at_any_level() {
        let [_, (_, plain), (_, auto)] = CONVERSIONS;
        for mean in MEANS {
            let rates = false_positives(mean, auto, 4000).unwrap();
            assert!(rates.iter().all(|&rate| rate <= 0.065), "{mean}: {rates:?}");
        }
        assert!(false_positives(5.0, plain, 4000).unwrap()[0] > 0.065);
    }
}
