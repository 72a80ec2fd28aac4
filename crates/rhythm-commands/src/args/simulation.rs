use anyhow::Result;
use clap::{Args, ValueEnum};
use rhythm::{
    Design, Error,
    sim::{NoiseModel, Shape, Simulation, Spread},
};

use super::one_of;
use crate::failure::usage;

/// The default of `--times` in a simulation.
pub(crate) const TIMES: &str = "0,2,...,46";

/// The rows to simulate.
#[derive(Args)]
#[command(next_help_heading = "Simulation")]
pub(crate) struct SimulationArgs {
    /// Samples at each time
    #[arg(long, value_name = "N", default_value_t = 1)]
    #[arg(value_parser = clap::value_parser!(u16).range(1..=1000))]
    replicates: u16,

    /// Rows in the table
    #[arg(long, value_name = "N", default_value = "1000", value_parser = clap::value_parser!(u32).range(1..))]
    rows: u32,

    /// The share of rows that have a rhythm
    #[arg(long, value_name = "SHARE", default_value = "0.2", value_parser = share)]
    rhythmic: f64,

    /// A comma list of the rhythms' shapes
    #[arg(
        long,
        value_name = "LIST",
        value_delimiter = ',',
        default_value = "cosine"
    )]
    #[arg(value_parser = one_of(Shape::rhythmic().map(|shape| (shape.name(), shape))))]
    pub(crate) shape: Vec<Shape>,

    /// Half of peak to trough: one value, or LO:HI to draw it for each row
    #[arg(long, value_name = "A", value_delimiter = ',', default_value = "2")]
    pub(crate) amplitude: Vec<Spread>,

    /// The shape of the other rows
    #[arg(
        long,
        value_name = "SHAPE",
        default_value = "flat",
        hide_short_help = true
    )]
    #[arg(value_parser = one_of(Shape::NULLS.map(|shape| (shape.name(), shape))))]
    null: Shape,

    /// The distribution of the noise
    #[arg(long, value_name = "KIND", value_enum, default_value = "gaussian")]
    noise: Noise,

    /// The noise's standard deviation, unless it is counts [default: 1]
    #[arg(long)]
    sd: Option<f64>,

    /// The noise's correlation from one time to the next: one value, or LO:HI to draw it for each row
    #[arg(long, value_name = "R", default_value = "0")]
    ar1: Spread,

    /// heavy-tailed: the degrees of freedom of Student's t [default: 3]
    #[arg(long, hide_short_help = true)]
    df: Option<f64>,

    /// counts: the mean, or LO:HI to draw it for each row on the log scale [default: 1:1000]
    #[arg(long, value_name = "MEAN", hide_short_help = true)]
    mean_count: Option<Spread>,

    /// counts: the squared biological coefficient of variation [default: 0.05]
    #[arg(long, value_name = "D", hide_short_help = true)]
    dispersion: Option<f64>,

    /// The share of the noise's variance that the replicates of a time have in common
    #[arg(
        long,
        value_name = "SHARE",
        default_value = "0",
        hide_short_help = true
    )]
    shared: f64,

    /// The share of the noise's variance that is independent measurement error
    #[arg(
        long,
        value_name = "SHARE",
        default_value = "0",
        hide_short_help = true
    )]
    white: f64,

    /// Add a line to each row, whose change from first time to last has this standard deviation
    #[arg(long, value_name = "SD", default_value = "0", hide_short_help = true)]
    trend: f64,

    /// Add one cosine to all rows, as an artefact: for counts, a swing in depth in log2 units
    #[arg(long, value_name = "A", default_value = "0", hide_short_help = true)]
    drift: f64,

    /// The share of values that go missing, at random
    #[arg(long, value_name = "SHARE", default_value = "0")]
    gaps: f64,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Noise {
    /// Normal
    Gaussian,
    /// Student's t
    HeavyTailed,
    /// The exponential of signal plus normal noise
    LogNormal,
    /// Negative binomial reads, with the amplitude in log2 units
    Counts,
}

/// Reads a number between 0 and 1.
pub(crate) fn share(text: &str) -> Result<f64, &'static str> {
    let share = text
        .parse()
        .ok()
        .filter(|share| (0.0..=1.0).contains(share));
    share.ok_or("it must be a share between 0 and 1, such as 0.05")
}

/// The options that are not 0, to end a sentence with.
fn in_use(options: &[(&str, f64)]) -> String {
    let used = options.iter().filter(|option| option.1 != 0.0);
    used.map(|(name, value)| format!(", with --{name} {value}"))
        .collect()
}

impl SimulationArgs {
    /// Each of `times`, once for each replicate.
    pub(crate) fn design(&self, times: &[f64]) -> Result<Design> {
        let replicates = usize::from(self.replicates);
        Design::new(
            times
                .iter()
                .flat_map(|&time| std::iter::repeat_n(time, replicates)),
        )
        .map_err(usage)
    }

    /// The numbers of rows with and without a rhythm.
    pub(crate) fn rows(&self) -> (usize, usize) {
        let rhythmic = (self.rhythmic * f64::from(self.rows)).round() as usize;
        (rhythmic, self.rows as usize - rhythmic)
    }

    /// A sentence on the rows.
    pub(crate) fn describe_rows(&self) -> String {
        let (rhythmic, nulls) = self.rows();
        let shapes: Vec<_> = self.shape.iter().map(|shape| shape.name()).collect();
        let mut text = format!(
            "Each table has {rhythmic} rhythmic rows ({}) and {nulls} without a rhythm ({})",
            shapes.join(", "),
            self.null.name()
        );
        text += &in_use(&[("gaps", self.gaps), ("drift", self.drift)]);
        text + ". An amplitude is half of peak to trough."
    }

    /// A sentence on their noise.
    pub(crate) fn describe_noise(&self) -> String {
        let sd = self.sd.unwrap_or(1.0);
        let kind = match self.noise {
            Noise::Gaussian => format!("normal with an SD of {sd}"),
            Noise::HeavyTailed => format!("heavy-tailed with an SD of {sd}"),
            Noise::LogNormal => format!("log-normal with an SD of {sd} in its logarithm"),
            Noise::Counts => format!(
                "that of counts with a dispersion of {}",
                self.dispersion.unwrap_or(0.05)
            ),
        };
        let others = [
            ("shared", self.shared),
            ("white", self.white),
            ("trend", self.trend),
        ];
        format!(
            "The noise is {kind}, and its correlation from one time to the next is {}{}.",
            self.ar1,
            in_use(&others)
        )
    }

    /// One simulation for each amplitude.
    pub(crate) fn simulations(
        &self,
        design: &Design,
        period: Spread,
        seed: u64,
    ) -> Result<Vec<Simulation>> {
        self.check_settings_apply()?;
        let simulation = |&amplitude: &Spread| {
            let (rhythmic, nulls) = self.rows();
            Simulation::new(design.clone())
                .rows(rhythmic, nulls)
                .waveforms(self.shape.iter().copied())
                .null(self.null)
                .noise(self.noise()?)
                .seed(seed)
                .amplitude(amplitude)?
                .period(period)?
                .drift(self.drift)?
                .missing(self.gaps)
        };
        self.amplitude
            .iter()
            .map(simulation)
            .collect::<Result<_, _>>()
            .map_err(usage)
    }

    fn noise(&self) -> Result<NoiseModel, Error> {
        let sd = self.sd.unwrap_or(1.0);
        let noise = match self.noise {
            Noise::Gaussian => NoiseModel::gaussian(sd),
            Noise::HeavyTailed => NoiseModel::heavy_tailed(sd, self.df.unwrap_or(3.0)),
            Noise::LogNormal => NoiseModel::log_normal(sd),
            Noise::Counts => {
                let mean = self.mean_count.unwrap_or((1.0..=1000.0).into());
                NoiseModel::counts(mean, self.dispersion.unwrap_or(0.05))
            }
        };
        noise?
            .ar1(self.ar1)?
            .shared(self.shared)?
            .white(self.white)?
            .trend(self.trend)
    }

    fn check_settings_apply(&self) -> Result<()> {
        let for_counts = self.mean_count.is_some() || self.dispersion.is_some();
        Err(usage(match self.noise {
            Noise::Counts if self.sd.is_some() => "counts take --dispersion, not --sd",
            noise if noise != Noise::Counts && for_counts => {
                "--mean-count and --dispersion need --noise counts"
            }
            noise if noise != Noise::HeavyTailed && self.df.is_some() => {
                "--df needs --noise heavy-tailed"
            }
            _ => return Ok(()),
        }))
    }
}
