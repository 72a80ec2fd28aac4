use anyhow::Result;
use clap::Args;
use rhythm::{
    io::{Dataset, ValueKind},
    prep::{Pipeline, Transform},
};

use super::one_of;
use crate::failure::usage;

/// What is done to the values first.
#[derive(Args)]
#[command(next_help_heading = "Preparation")]
pub(crate) struct PreparationArgs {
    /// The scale to test on; auto recognises read counts, and takes logarithms of intensities
    #[arg(long, default_value = "auto")]
    #[arg(value_parser = one_of(Transform::ALL.map(|t| (t.name(), t))))]
    transform: Transform,

    /// Leave untested the rows that miss more than this share of their values
    #[arg(long, value_name = "SHARE", hide_short_help = true)]
    max_missing: Option<f64>,

    /// Divide each row by its mean
    #[arg(long, hide_short_help = true)]
    ratio_to_mean: bool,

    /// Fill gaps from the K nearest rows
    #[arg(long, value_name = "K", hide_short_help = true)]
    impute: Option<usize>,

    /// Give each row mean 0 and standard deviation 1
    #[arg(long, alias = "standardize", hide_short_help = true)]
    standardise: bool,

    /// Give all samples the same distribution of values
    #[arg(long, alias = "quantile-normalize", hide_short_help = true)]
    quantile_normalise: bool,
}

impl PreparationArgs {
    /// Finds mistakes in the options, so that they can be told before a table is read.
    pub(crate) fn check(&self) -> Result<()> {
        self.pipeline().map(drop)
    }

    /// The steps for this table. Cycle thresholds are logarithms already.
    pub(crate) fn pipeline_for(&self, dataset: &Dataset) -> Result<Pipeline> {
        let pipeline = self.pipeline()?;
        Ok(match dataset.value_kind {
            ValueKind::CycleThresholds => pipeline.without_guessing(),
            _ => pipeline,
        })
    }

    pub(crate) fn pipeline(&self) -> Result<Pipeline> {
        let mut pipeline = Pipeline::new()
            .transform(self.transform)
            .ratio_to_mean(self.ratio_to_mean)
            .standardise(self.standardise)
            .quantile_normalise(self.quantile_normalise);
        if let Some(share) = self.max_missing {
            pipeline = pipeline.max_missing(share).map_err(usage)?;
        }
        if let Some(neighbours) = self.impute {
            pipeline = pipeline.impute(neighbours).map_err(usage)?;
        }
        Ok(pipeline)
    }
}
