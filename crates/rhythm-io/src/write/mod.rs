//! Rows of typed cells, written as text or as a workbook.

mod atomic;
mod cell;
mod number;
mod text;
#[cfg(feature = "xlsx")]
mod xlsx;

use std::{
    io::{self, Write},
    path::{Path, PathBuf},
};

pub use atomic::{discard_unfinished, write_file};
pub use cell::{Cell, Row};
use flate2::{Compression, write::GzEncoder};
use rhythm_core::Table;
#[cfg(feature = "xlsx")]
pub(crate) use text::put_text;

use crate::{Error, Problem};

/// A kind of result file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// Tab-separated text, with `NA` for no value.
    Tsv,
    /// Comma-separated text, with `NA` for no value.
    Csv,
    /// One JSON object a line, with `null` for no value.
    JsonLines,
    /// An Excel workbook, with an empty cell for no value.
    #[cfg(feature = "xlsx")]
    Xlsx,
}

impl Format {
    /// Writes a header and `count` rows to `out`. `fill` is given each row's index, on any thread
    /// of the current `rayon` pool, and pushes one cell for each column.
    ///
    /// ```
    /// use rhythm_io::Format;
    ///
    /// let mut out = Vec::new();
    /// Format::Csv.write_rows(&mut out, &["id", "p"], 2, |index, row| {
    ///     row.push(["Dbp", "Actb"][index]).push([2.5e-12, f64::NAN][index]);
    /// })?;
    /// assert_eq!(out, b"id,p\nDbp,2.5e-12\nActb,NA\n");
    /// # Ok::<(), rhythm_io::Error>(())
    /// ```
    ///
    /// # Errors
    /// If writing fails, a row has the wrong number of cells, or a worksheet cannot hold the rows.
    pub fn write_rows(
        self,
        out: &mut (dyn Write + Send),
        header: &[impl AsRef<str>],
        count: usize,
        fill: impl Fn(usize, &mut Row<'_>) + Sync,
    ) -> Result<(), Error> {
        let header: Vec<&str> = header.iter().map(AsRef::as_ref).collect();
        match self {
            Self::Tsv => text::write_separated(out, b'\t', &header, count, &fill),
            Self::Csv => text::write_separated(out, b',', &header, count, &fill),
            Self::JsonLines => text::write_json_lines(out, &header, count, &fill),
            #[cfg(feature = "xlsx")]
            Self::Xlsx => xlsx::write(out, &header, count, &fill),
        }?;
        Ok(out.flush()?)
    }

    fn from_extension(extension: &str) -> Result<Self, Problem> {
        match extension {
            "csv" => Ok(Self::Csv),
            "jsonl" | "ndjson" | "json" => Ok(Self::JsonLines),
            #[cfg(feature = "xlsx")]
            "xlsx" => Ok(Self::Xlsx),
            other if ["xlsx", "xls", "ods", "parquet", "html", "zip"].contains(&other) => {
                Err(Problem::Format(format!(
                    "results cannot be written as .{other}; use .tsv, .csv or .jsonl{}",
                    if cfg!(feature = "xlsx") {
                        " or .xlsx"
                    } else {
                        ""
                    }
                )))
            }
            _ => Ok(Self::Tsv),
        }
    }
}

/// Where rows go, and in which [`Format`]. A file appears whole or not at all.
///
/// ```no_run
/// let output = rhythm_io::Output::file("results.csv.gz")?;
/// output.write_rows(&["id", "n"], 1, |_, row| {
///     row.push("Dbp").push(48_usize);
/// })?;
/// # Ok::<(), rhythm_io::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Output {
    path: Option<PathBuf>,
    format: Format,
    gzip: bool,
}

impl Output {
    /// Tab-separated text on standard output.
    pub fn stdout() -> Self {
        Self {
            path: None,
            format: Format::Tsv,
            gzip: false,
        }
    }

    /// A file whose extension gives the format: `.csv`, `.jsonl`, `.xlsx`, and otherwise
    /// tab-separated text. A further `.gz` compresses it.
    ///
    /// # Errors
    /// If the extension promises a format that cannot be written.
    pub fn file(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        let name = path.to_string_lossy().to_lowercase();
        let plain = name.strip_suffix(".gz");
        let (_, extension) = plain.unwrap_or(&name).rsplit_once('.').unwrap_or_default();
        Ok(Self {
            path: Some(path.to_owned()),
            format: Format::from_extension(extension)
                .map_err(|problem| Error::from(problem).in_file(&path.to_string_lossy()))?,
            gzip: plain.is_some(),
        })
    }

    /// Overrides the format.
    #[must_use]
    pub fn with_format(self, format: Format) -> Self {
        Self { format, ..self }
    }

    /// Writes a header and `count` rows, as [`Format::write_rows`] does.
    ///
    /// # Errors
    /// As for [`Format::write_rows`].
    pub fn write_rows(
        &self,
        header: &[impl AsRef<str>],
        count: usize,
        fill: impl Fn(usize, &mut Row<'_>) + Sync,
    ) -> Result<(), Error> {
        let write = |out: &mut (dyn Write + Send)| {
            if !self.gzip {
                return self.format.write_rows(out, header, count, &fill);
            }
            let mut packed = GzEncoder::new(out, Compression::fast());
            self.format.write_rows(&mut packed, header, count, &fill)?;
            Ok(packed.try_finish()?)
        };
        match &self.path {
            Some(path) => atomic::write_with(path, write),
            None => write(&mut io::stdout()).map_err(|error| error.in_file("standard output")),
        }
    }

    /// Writes a table with an `id` column and one column a sample.
    ///
    /// # Errors
    /// As for [`Format::write_rows`].
    pub fn write_table(&self, table: &Table) -> Result<(), Error> {
        let names = table.sample_names().iter().map(String::as_str);
        let header: Vec<&str> = ["id"].into_iter().chain(names).collect();
        self.write_rows(&header, table.ids().len(), |index, row| {
            row.push(&table.ids()[index]);
            for &value in table.values().row(index) {
                row.push(value);
            }
        })
    }
}
