use std::path::PathBuf;

use anyhow::{Context as _, Result};
use clap::{Args, builder::PossibleValuesParser};
use rhythm::{
    Detector,
    io::Models,
    methods::{
        self, Arser, Cosinor, Cosopt, Haystack,
        haystack::{Filters, Library},
    },
    recordings::DampedWave,
};

use super::InputFile;
use crate::{Context, failure::usage};

/// The detectors, and their own settings.
#[derive(Args)]
#[command(next_help_heading = "Single methods")]
pub(crate) struct MethodArgs {
    /// A comma list of methods [default: omnibus, or damped-wave for a long recording]
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    #[arg(value_parser = PossibleValuesParser::new(methods::NAMES.into_iter().chain([DampedWave::NAME, "all"])))]
    #[arg(help_heading = "Analysis")]
    method: Vec<String>,

    /// cosinor: how many harmonics to fit, the cosine being the first [default: 1]
    #[arg(long, value_name = "N", hide_short_help = true)]
    harmonics: Option<usize>,

    /// arser: whether maximum likelihood joins the Yule-Walker and Burg estimates
    #[arg(long, value_name = "BOOL", hide_short_help = true)]
    #[arg(num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    maximum_likelihood: Option<bool>,

    /// cosopt: how many periods to try
    #[arg(long, value_name = "N", hide_short_help = true)]
    period_count: Option<usize>,

    /// haystack: a table of models, one a row, at the data's times [default: 360 built in]
    #[arg(long, value_name = "FILE", hide_short_help = true)]
    pub(crate) models: Option<PathBuf>,

    /// haystack: flag as filtered the rows whose correlation is below R (customary: 0.8)
    #[arg(long, value_name = "R", hide_short_help = true)]
    min_correlation: Option<f64>,

    /// haystack: likewise if the largest value over the smallest is below RATIO (customary: 2)
    #[arg(long, value_name = "RATIO", hide_short_help = true)]
    min_fold_change: Option<f64>,

    /// haystack: likewise if the published p is above P (customary: 0.05)
    #[arg(long, value_name = "P", hide_short_help = true)]
    max_p_nominal: Option<f64>,

    /// haystack: likewise unless two consecutive values are above the background LEVEL
    #[arg(
        long,
        value_name = "LEVEL",
        hide_short_help = true,
        allow_negative_numbers = true
    )]
    min_level: Option<f64>,
}

impl MethodArgs {
    /// The built-in methods asked for, each once. `published` leaves omnibus, which has no published
    /// p-value, out of `all`.
    pub(crate) fn names(&self, context: &Context, published: bool) -> Vec<&str> {
        let all = methods::NAMES
            .into_iter()
            .filter(|&name| !(published && name == "omnibus"));
        let is_default = self.method.is_empty() && context.functions.is_empty();
        let mut names = Vec::from_iter(is_default.then_some("omnibus"));
        for given in &self.method {
            let meant = if given == "all" {
                all.clone().collect()
            } else {
                vec![given.as_str()]
            };
            for name in meant {
                if !names.contains(&name) {
                    names.push(name);
                }
            }
        }
        names
    }

    /// The detectors of [`MethodArgs::names`], then the caller's own. Pass a `log` to have the model
    /// file's checksum.
    pub(crate) fn detectors(
        &self,
        context: &Context,
        published: bool,
        is_recording: bool,
        mut log: Option<&mut Vec<InputFile>>,
    ) -> Result<Vec<Box<dyn Detector>>> {
        let names = self.names(context, published);
        self.check_settings_apply(&names)?;
        let detector = |name| -> Result<Box<dyn Detector>> {
            Ok(match name {
                "omnibus" if is_recording && self.method.is_empty() => Box::new(DampedWave),
                DampedWave::NAME => Box::new(DampedWave),
                "cosinor" => Box::new(set(Cosinor::new(), self.harmonics, Cosinor::harmonics)?),
                "cosopt" => Box::new(set(Cosopt::new(), self.period_count, Cosopt::period_count)?),
                "arser" => Box::new(
                    self.maximum_likelihood
                        .into_iter()
                        .fold(Arser::new(), Arser::maximum_likelihood),
                ),
                "haystack" => Box::new(self.haystack(context, log.as_deref_mut())?),
                _ => methods::by_name(name).expect("clap has checked the name"),
            })
        };
        let own = context
            .functions
            .iter()
            .map(|function| Ok(Box::new(function.clone()) as _));
        names.into_iter().map(detector).chain(own).collect()
    }

    pub(super) fn check_settings_apply(&self, names: &[&str]) -> Result<()> {
        let settings = [
            ("cosinor", "--harmonics", self.harmonics.is_some()),
            (
                "arser",
                "--maximum-likelihood",
                self.maximum_likelihood.is_some(),
            ),
            ("cosopt", "--period-count", self.period_count.is_some()),
            ("haystack", "--models", self.models.is_some()),
            (
                "haystack",
                "--min-correlation",
                self.min_correlation.is_some(),
            ),
            (
                "haystack",
                "--min-fold-change",
                self.min_fold_change.is_some(),
            ),
            ("haystack", "--max-p-nominal", self.max_p_nominal.is_some()),
            ("haystack", "--min-level", self.min_level.is_some()),
        ];
        match settings
            .into_iter()
            .find(|(method, _, given)| *given && !names.contains(method))
        {
            Some((method, option, _)) => {
                Err(usage(format_args!("{option} needs --method {method}")))
            }
            None => Ok(()),
        }
    }

    fn haystack(&self, context: &Context, log: Option<&mut Vec<InputFile>>) -> Result<Haystack> {
        let filters = set(Filters::new(), self.min_correlation, Filters::correlation)?;
        let filters = set(filters, self.min_fold_change, Filters::fold_change)?;
        let filters = set(filters, self.max_p_nominal, Filters::p_value)?;
        let haystack = Haystack::new().filters(set(filters, self.min_level, Filters::background)?);
        let Some(path) = &self.models else {
            return Ok(haystack);
        };
        let models = Models::read(InputFile::open(context, path, log)?)?;
        let library = Library::from_samples(models.times, models.rows);
        Ok(haystack.library(library.with_context(|| path.display().to_string())?))
    }
}

/// Calls a checked setter if its option was given.
fn set<T, V>(on: T, value: Option<V>, setter: fn(T, V) -> Result<T, rhythm::Error>) -> Result<T> {
    value.into_iter().try_fold(on, setter).map_err(usage)
}
