//! Futschik & Herzel (2008): the Fourier score against each background, on the yeast cell cycle.

mod calls;
mod noise;

use rhythm::{
    Findings, PeriodRange, Setup, Table,
    methods::Fourier,
    null::{Calibration, Fdr},
    prep::{Pipeline, Transform, well_observed},
};

use crate::{Data, Page, Result};

/// The paper's three backgrounds, then the default.
const BACKGROUNDS: [&str; 4] = ["permutation", "gaussian", "ar1", "adaptive"];

/// A synchronised culture: its name, its file, and the minutes in its cell cycle.
#[derive(Clone, Copy, PartialEq)]
struct Culture(&'static str, &'static str, f64);

const CDC28: Culture = Culture("CDC28", "yeast_cdc28.tsv", 85.0);
const CDC15: Culture = Culture("CDC15", "yeast_cdc15.tsv", 115.0);

/// A culture's table, prepared as in the paper.
struct Experiment {
    name: String,
    table: Table,
    setup: Setup,
}

impl Experiment {
    fn prepare(data: &Data, Culture(name, file, period): Culture, quantiles: bool) -> Result<Self> {
        let raw = data.table(file)?;
        let mut table = raw.select_rows(&well_observed(raw.values(), 0.25)?)?;
        let steps = Pipeline::new()
            .transform(Transform::None)
            .impute(10)?
            .standardise(true);
        steps.quantile_normalise(quantiles).apply(&mut table)?;
        Ok(Self {
            name: format!(
                "{name}{}",
                if quantiles {
                    ", quantile-normalised"
                } else {
                    ""
                }
            ),
            setup: Setup::new(table.design().clone(), PeriodRange::fixed(period)?),
            table,
        })
    }

    /// The Fourier score's findings with the empirical FDR, for one background.
    fn detect(&self, background: &str) -> Result<Findings> {
        let background = rhythm::null::by_name(background).ok_or("no such background")?;
        let calibration = Calibration::new()
            .boxed_background(background)
            .fdr(Fdr::Empirical);
        let mut run =
            calibration
                .draws(100)?
                .run(&[&Fourier::new()], &self.setup, self.table.values())?;
        Ok(run.findings.remove(0))
    }
}

pub(crate) fn fill(page: &mut Page, data: &Data) -> Result<()> {
    let mut experiments = Vec::new();
    for (culture, quantiles) in calls::EXPERIMENTS {
        experiments.push(Experiment::prepare(data, culture, quantiles)?);
    }
    calls::fill(page, data, &experiments)?;
    noise::fill(page, &experiments[0], &experiments[1])
}
