//! Regenerates the measured tables and plots in the manual.

mod calibration;
mod comparison;
mod data;
mod depth;
mod futschik;
mod markdown;
mod page;
mod readme;
mod real_tables;
mod recordings;
mod wu;

use std::{path::PathBuf, process::ExitCode};

use clap::{Parser, Subcommand};
use data::Data;
use page::Page;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// Reruns a study and rewrites the marked regions of its page.
#[derive(Parser)]
struct Arguments {
    #[command(subcommand)]
    study: Study,
    /// The folder that holds the pages
    #[arg(long, global = true, default_value = "docs")]
    docs: PathBuf,
}

#[derive(Subcommand)]
enum Study {
    /// Wu et al. (2014): five methods on simulated curves and mouse liver
    Wu {
        /// The folder of tables that the page lists
        data: PathBuf,
    },
    /// Futschik & Herzel (2008): three backgrounds on the yeast cell cycle
    Futschik {
        /// The folder of tables that the page lists
        data: PathBuf,
    },
    /// Error rates and power of the default calibration
    Calibration,
    /// The default beside limma and sva, on published livers and on planted rhythms
    RealTables {
        /// The folder of tables that the page lists
        data: PathBuf,
        /// An Rscript that has limma, edgeR and sva
        #[arg(long, default_value = "Rscript")]
        rscript: PathBuf,
    },
    /// Accuracy and error rates on long recordings
    Recordings {
        /// The folder of tables that the page lists
        data: PathBuf,
    },
    /// Error rates of the comparison of groups
    Compare,
    /// False rhythms from sequencing depth that follows the clock
    Depth,
    /// The figure in the README
    Readme,
}

fn run(Arguments { study, docs }: Arguments) -> Result<()> {
    match study {
        Study::Wu { data } => Page::update(&docs, "wu-2014", |page| wu::fill(page, &Data(data))),
        Study::Futschik { data } => Page::update(&docs, "futschik-2008", |page| {
            futschik::fill(page, &Data(data))
        }),
        Study::Readme => readme::draw(&docs),
        Study::Calibration => Page::update(&docs, "calibration", calibration::fill),
        Study::Recordings { data } => Page::update(&docs, "recordings", |page| {
            recordings::fill(page, &Data(data))
        }),
        Study::RealTables { data, rscript } => Page::update(&docs, "real-tables", |page| {
            real_tables::fill(page, &Data(data), &rscript)
        }),
        Study::Compare => Page::update(&docs, "compare", comparison::fill),
        Study::Depth => Page::update(&docs, "preprocessing", depth::fill),
    }
}

fn main() -> ExitCode {
    match run(Arguments::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}
