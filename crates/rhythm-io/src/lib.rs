//! Time-course tables, sample sheets and results, in and out.
//!
//! [`TableReader`] reads a table as people have it: any common separator, gzipped or not, with
//! annotation columns, titles and times in the header. Where a file can be read in two ways it
//! stops with an [`Error`] that names the place and the cause. [`Output`] writes rows of typed
//! cells. Both use the current `rayon` pool. Excel workbooks need the `xlsx` feature.
//!
//! ```
//! use rhythm_io::{Source, TableReader};
//!
//! let text = "gene;symbol;ZT00;ZT08;ZT16\n13170;Dbp;1,5;9,25;NA\n";
//! let dataset = TableReader::new().read(Source::new("liver.csv", text.as_bytes()))?;
//! assert_eq!(dataset.table.ids(), ["13170"]);
//! assert_eq!(dataset.table.design().times(), [0.0, 8.0, 16.0]);
//! assert_eq!(dataset.table.values()[[0, 1]], 9.25);
//! # Ok::<(), rhythm_io::Error>(())
//! ```

mod error;
mod frame;
mod ids;
pub mod limits;
mod models;
mod names;
mod numbers;
mod pipeline;
mod sheet;
mod source;
mod table;
mod text;
mod times;
mod write;

pub use error::{Error, Problem, Role};
pub use frame::Frame;
pub use ids::read_ids;
pub use models::Models;
pub use numbers::Decimal;
pub use sheet::{CovariateKind, SampleSheet};
pub use source::{Checksum, Source};
pub use table::{Dataset, TableReader, ValueKind};
pub use times::{DateOrder, Restarts, TimeUnit, parse_times, times_from_names};
pub use write::{
    Cell, Column, Format, Output, Row, check_extension, destination, discard_unfinished, write_file,
};

#[cfg(test)]
fn seeded() -> proptest::test_runner::Config {
    proptest::test_runner::Config {
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        cases: 2000,
        ..Default::default()
    }
}
