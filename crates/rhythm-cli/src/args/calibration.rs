use anyhow::Result;
use clap::{Args, builder::PossibleValuesParser};
use rhythm::null::{self, Calibration, Fdr};

use super::one_of;
use crate::failure::usage;

/// How p- and q-values are made.
#[derive(Args)]
#[command(next_help_heading = "Analysis")]
pub(crate) struct CalibrationArgs {
    /// What series without a rhythm look like; none makes p the published method's p
    #[arg(long, default_value = "adaptive")]
    #[arg(value_parser = PossibleValuesParser::new(null::NAMES.into_iter().chain(["none"])))]
    background: String,

    /// Benjamini-Hochberg, or the ratio of background to observed scores
    #[arg(long, default_value = "bh")]
    #[arg(value_parser = one_of([("bh", Fdr::BenjaminiHochberg), ("empirical", Fdr::Empirical)]))]
    fdr: Fdr,

    /// Background series for each row [default: as many as the precision needs]
    #[arg(long, value_name = "N")]
    draws: Option<usize>,

    /// The seed of all random draws
    #[arg(long, value_name = "N", default_value_t = rhythm::DEFAULT_SEED)]
    pub(crate) seed: u64,
}

impl CalibrationArgs {
    /// Whether p is the published method's own.
    pub(crate) fn is_published(&self) -> bool {
        self.background == "none"
    }

    pub(crate) fn calibration(&self) -> Result<Calibration> {
        let Some(background) = null::by_name(&self.background) else {
            if self.fdr == Fdr::Empirical || self.draws.is_some() {
                return Err(usage(
                    "--fdr empirical and --draws need a background other than none",
                ));
            }
            return Ok(Calibration::published());
        };
        let calibration = Calibration::new()
            .boxed_background(background)
            .fdr(self.fdr)
            .seed(self.seed);
        self.draws
            .into_iter()
            .try_fold(calibration, Calibration::draws)
            .map_err(usage)
    }
}
