use anyhow::Result;
use clap::{Args, builder::PossibleValuesParser};
use rhythm::{
    Background,
    null::{self, Adaptive, Calibration, Fdr},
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

    /// Leave in the noise that rows share, such as hidden factors and poor samples
    #[arg(long)]
    no_factors: bool,

    /// Test for a rhythm larger than this, in the unit of the amplitude column
    #[arg(long, value_name = "SIZE")]
    min_amplitude: Option<f64>,

    /// Rows weighted by what they can show, plain Benjamini-Hochberg, or the ratio of background to observed scores
    #[arg(long, default_value = "weighted")]
    #[arg(value_parser = one_of([("weighted", Fdr::Weighted), ("bh", Fdr::BenjaminiHochberg), ("empirical", Fdr::Empirical)]))]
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
        let floor = self.min_amplitude.unwrap_or(0.0);
        self.with_background(is_recording)?
            .min_amplitude(floor)
            .map_err(usage)
    }

    fn with_background(&self, is_recording: bool) -> Result<Calibration> {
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
        let Some(mut background) = background else {
            if self.fdr == Fdr::Empirical || self.draws.is_some() {
                return Err(usage(
                    "--fdr empirical and --draws need a background other than none",
                ));
            }
            return Ok(Calibration::published());
        };
        if self.no_factors && background.name() == Adaptive.name() {
            background = Box::new(Adaptive.without_hidden_factors());
        }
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
