use anyhow::Result;
use clap::{Args, builder::PossibleValuesParser};
use rhythm::{
    Background,
    null::{self, Calibration, Fdr},
    recordings::SmoothBaseline,
};

use super::one_of;
use crate::failure::usage;

/// How p- and q-values are made.
#[derive(Args)]
#[command(next_help_heading = "Analysis")]
pub(crate) struct CalibrationArgs {
    /// What series without a rhythm look like; none makes p the published method's p [default:
    /// adaptive, or smooth-baseline for a long recording]
    #[arg(long)]
    #[arg(value_parser = PossibleValuesParser::new(null::NAMES.into_iter().chain([SmoothBaseline::NAME, "none"])))]
    background: Option<String>,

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
        self.background.as_deref() == Some("none")
    }

    pub(crate) fn calibration(&self, is_recording: bool) -> Result<Calibration> {
        let default = if is_recording {
            SmoothBaseline::NAME
        } else {
            "adaptive"
        };
        let background: Option<Box<dyn Background>> =
            match self.background.as_deref().unwrap_or(default) {
                SmoothBaseline::NAME => Some(Box::new(SmoothBaseline)),
                name => null::by_name(name),
            };
        let Some(background) = background else {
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
