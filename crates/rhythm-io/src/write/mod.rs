//! Rows of typed cells, written as text or as a workbook.

mod atomic;
mod cell;
mod extension;
mod memory;
mod number;
mod text;
#[cfg(feature = "xlsx")]
mod xlsx;

use std::{
    fmt,
    io::{self, Write},
    panic::RefUnwindSafe,
    path::{Path, PathBuf},
    sync::{
        Arc,
        mpsc::{self, Sender},
    },
};

pub use atomic::{destination, discard_unfinished, write_file};
pub use cell::{Cell, Row};
pub use extension::check_extension;
pub use memory::Column;
use rhythm_core::Table;
pub(crate) use text::put_text;

use crate::Error;

/// A kind of result file.
///
/// In tab- and comma-separated text, a text cell that a spreadsheet would evaluate gets a leading
/// apostrophe: one that starts with `=`, `+`, `-` or `@` and is not a number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// Tab-separated text, with `NA` for no value.
    Tsv,
    /// Comma-separated text, with `NA` for no value.
    Csv,
    /// One JSON object a line, with `null` for no value.
    JsonLines,
    /// One JSON array of such objects.
    Json,
    /// An Excel workbook, with an empty cell for no value.
    #[cfg(feature = "xlsx")]
    Xlsx,
}

/// The format of each extension.
const EXTENSIONS: &[(&str, Format)] = &[
    ("tsv", Format::Tsv),
    ("tab", Format::Tsv),
    ("csv", Format::Csv),
    ("json", Format::Json),
    ("jsonl", Format::JsonLines),
    ("ndjson", Format::JsonLines),
    #[cfg(feature = "xlsx")]
    ("xlsx", Format::Xlsx),
];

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
        self.write(out, header, count, &fill).map(drop)
    }

    /// Gives the number of cells that got an apostrophe.
    fn write(
        self,
        out: &mut (dyn Write + Send),
        header: &[impl AsRef<str>],
        count: usize,
        fill: &cell::Fill<'_>,
    ) -> Result<usize, Error> {
        let header: Vec<&str> = header.iter().map(AsRef::as_ref).collect();
        let marked = match self {
            Self::Tsv => text::write_separated(out, b'\t', &header, count, fill),
            Self::Csv => text::write_separated(out, b',', &header, count, fill),
            Self::JsonLines => text::write_json_lines(out, &header, count, fill).map(|()| 0),
            Self::Json => text::write_json(out, &header, count, fill).map(|()| 0),
            #[cfg(feature = "xlsx")]
            Self::Xlsx => xlsx::write(out, &header, count, fill).map(|()| 0),
        }?;
        out.flush()?;
        Ok(marked)
    }

    /// The format that a file's name promises, if it is one of these.
    fn promised_by(path: &Path) -> Option<Self> {
        let extension = extension::promised(path)?;
        let found = EXTENSIONS.iter().find(|(name, _)| *name == extension);
        found.map(|&(_, format)| format)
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
#[derive(Clone)]
pub struct Output {
    path: Option<PathBuf>,
    format: Format,
    tell: Arc<dyn Fn(&str) + Send + Sync + RefUnwindSafe>,
    /// Takes the columns in place of any file.
    memory: Option<Sender<(String, Column)>>,
}

impl fmt::Debug for Output {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Output")
            .field("path", &self.path)
            .field("format", &self.format)
            .finish_non_exhaustive()
    }
}

impl Output {
    /// Tab-separated text on standard output.
    pub fn stdout() -> Self {
        Self {
            path: None,
            format: Format::Tsv,
            tell: Arc::new(|_| {}),
            memory: None,
        }
    }

    /// The columns of whatever `write` writes, with their names.
    ///
    /// ```
    /// use rhythm_io::{Column, Output};
    ///
    /// let columns = Output::columns(|output| output.write_rows(&["p"], 1, |_, row| _ = row.push(0.5)))?;
    /// assert_eq!(columns, [("p".to_owned(), Column::Numbers(vec![0.5]))]);
    /// # Ok::<(), rhythm_io::Error>(())
    /// ```
    ///
    /// # Errors
    /// Those of `write`.
    pub fn columns<E>(
        write: impl FnOnce(&Self) -> Result<(), E>,
    ) -> Result<Vec<(String, Column)>, E> {
        let (sender, receiver) = mpsc::channel();
        write(&Self {
            memory: Some(sender),
            ..Self::stdout()
        })?;
        Ok(receiver.try_iter().collect())
    }

    /// A file whose extension gives the format: `.csv`, `.json`, `.jsonl`, `.xlsx`, and otherwise
    /// tab-separated text. A further `.gz` compresses it.
    ///
    /// # Errors
    /// If the extension promises a format that cannot be written.
    pub fn file(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        let allowed: Vec<&str> = EXTENSIONS.iter().map(|&(name, _)| name).collect();
        check_extension(path, &allowed)?;
        Ok(Self {
            path: Some(path.to_owned()),
            format: Format::promised_by(path).unwrap_or(Format::Tsv),
            ..Self::stdout()
        })
    }

    /// Chooses the format. [`Output::check`] refuses one that the extension contradicts.
    #[must_use]
    pub fn with_format(self, format: Format) -> Self {
        Self { format, ..self }
    }

    /// Has `tell` called with a line for the user, if cells had to be changed to stay text.
    #[must_use]
    pub fn with_notes(self, tell: impl Fn(&str) + Send + Sync + RefUnwindSafe + 'static) -> Self {
        Self {
            tell: Arc::new(tell),
            ..self
        }
    }

    /// Finds out before any work whether `count` rows can be written.
    ///
    /// # Errors
    /// If the format cannot hold so many, or is not the one that the extension promises.
    pub fn check(&self, count: usize) -> Result<(), Error> {
        let own = EXTENSIONS
            .iter()
            .filter(|(_, format)| *format == self.format);
        let own: Vec<&str> = own.map(|&(name, _)| name).collect();
        if let Some(path) = &self.path {
            check_extension(path, &own)?;
        }
        let most = match self.format {
            #[cfg(feature = "xlsx")]
            Format::Xlsx => xlsx::MOST_ROWS,
            _ => usize::MAX,
        };
        crate::limits::check("rows in a worksheet", count, most)
            .map_err(|problem| Error::from(problem).in_file(&self.name()))
    }

    fn name(&self) -> String {
        let file = self.path.as_ref().map(|path| path.display().to_string());
        file.unwrap_or_else(|| "standard output".to_owned())
    }

    /// Writes a header and `count` rows, as [`Format::write_rows`] does.
    ///
    /// # Errors
    /// As for [`Output::check`] and [`Format::write_rows`].
    pub fn write_rows(
        &self,
        header: &[impl AsRef<str>],
        count: usize,
        fill: impl Fn(usize, &mut Row<'_>) + Sync,
    ) -> Result<(), Error> {
        self.check(count)?;
        if let Some(memory) = &self.memory {
            for (name, column) in header
                .iter()
                .zip(memory::collect(header.len(), count, &fill)?)
            {
                // A clone that has outlived the call has no one to send to.
                let _ = memory.send((name.as_ref().to_owned(), column));
            }
            return Ok(());
        }
        let mut marked = 0;
        let mut write = |out: &mut (dyn Write + Send)| {
            marked = self.format.write(out, header, count, &fill)?;
            Ok(())
        };
        match &self.path {
            Some(path) => atomic::write_with(path, write),
            None => write(&mut io::stdout()).map_err(|error| error.in_file(&self.name())),
        }?;
        if marked > 0 {
            (self.tell)(&format!(
                "{}: a leading apostrophe keeps {} from being taken for a formula by a \
                 spreadsheet; JSON and xlsx keep such text exact",
                self.name(),
                crate::names::plural(marked, "cell")
            ));
        }
        Ok(())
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
