use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::Args;
use rhythm::io::{
    Checksum, CovariateKind, Dataset, DateOrder, Decimal, Restarts, SampleSheet, Source,
    TableReader, ValueKind,
};

use super::one_of;
use crate::{Context, failure::usage};

/// The table, and how to read it.
#[derive(Args)]
#[command(next_help_heading = "Input")]
pub(crate) struct InputArgs {
    /// Time courses as text, a workbook, a GEO series matrix or a fly monitor file, gzipped or not; - for standard input
    #[arg(value_name = "TABLE", help_heading = None)]
    pub(crate) table: PathBuf,

    /// One time for each sample, or each set of replicates, such as 0,4,...,44 [default: from the header]
    #[arg(
        long,
        value_name = "LIST",
        allow_hyphen_values = true,
        conflicts_with = "samples"
    )]
    #[arg(value_parser = rhythm::io::parse_times)]
    // The full path keeps clap from taking this for a repeated option.
    pub(crate) times: Option<std::vec::Vec<f64>>,

    /// A sheet with each sample's name and time, and any other columns
    #[arg(long, value_name = "FILE")]
    samples: Option<PathBuf>,

    /// The sheet's columns of groups, such as diet,sex [default: the conditions that the header shows]
    #[arg(long, value_name = "COLUMNS", value_delimiter = ',')]
    group: Vec<String>,

    /// The sheet's column of numbers that may change the rhythm, such as age
    #[arg(long, value_name = "COLUMN", value_delimiter = ',')]
    modifier: Vec<String>,

    /// The sheet's column that says which samples are one individual [default: names that repeat]
    #[arg(long, value_name = "COLUMN")]
    subject: Option<String>,

    /// Columns of the sheet to adjust for; NAME:labels or NAME:numbers says how to take numbers
    #[arg(long, value_name = "COLUMNS", value_delimiter = ',')]
    covariate: Vec<String>,

    /// Take samples that share a time as replicates, even if their names show conditions
    #[arg(long, conflicts_with = "group")]
    pool: bool,

    /// What it means where the times start again, as in ZT0 ... ZT20, ZT0 ... ZT20
    #[arg(long, value_name = "MEANING", hide_short_help = true)]
    #[arg(value_parser = one_of([("days", Restarts::Days), ("replicates", Restarts::Replicates)]))]
    restarts: Option<Restarts>,

    /// The order of the numbers in a date, where the dates leave it open
    #[arg(long, value_name = "ORDER", hide_short_help = true)]
    #[arg(value_parser = one_of([
        ("day-first", DateOrder::DayFirst),
        ("month-first", DateOrder::MonthFirst),
        ("year-first", DateOrder::YearFirst),
    ]))]
    dates: Option<DateOrder>,

    /// Intensities have their zeros made gaps, and cycle thresholds are negated [default: by names and sizes]
    #[arg(long, value_name = "KIND", hide_short_help = true)]
    #[arg(value_parser = one_of([
        ("plain", ValueKind::Plain),
        ("intensities", ValueKind::Intensities),
        ("cycle-thresholds", ValueKind::CycleThresholds),
    ]))]
    values: Option<ValueKind>,

    /// The table's column of ids
    #[arg(long, value_name = "COLUMN", hide_short_help = true)]
    id_column: Option<String>,

    /// The column of sample names, in the sheet or a long table
    #[arg(long, value_name = "COLUMN", hide_short_help = true)]
    sample_column: Option<String>,

    /// The column of times, in the sheet or a long table
    #[arg(
        long,
        value_name = "COLUMN",
        hide_short_help = true,
        conflicts_with = "times"
    )]
    time_column: Option<String>,

    /// A long table's column of measurements
    #[arg(
        long,
        value_name = "COLUMN",
        hide_short_help = true,
        conflicts_with = "times"
    )]
    value_column: Option<String>,

    /// The workbook's worksheet [default: the first with a table]
    #[arg(long, value_name = "NAME", hide_short_help = true)]
    worksheet: Option<String>,

    /// The encoding of the table and the sheet, such as windows-1252 [default: UTF-8]
    #[arg(long, value_name = "NAME", hide_short_help = true)]
    encoding: Option<String>,

    /// The decimal mark, where the numbers leave it open
    #[arg(long, value_name = "MARK", hide_short_help = true)]
    #[arg(value_parser = one_of([("point", Decimal::Point), ("comma", Decimal::Comma)]))]
    decimal: Option<Decimal>,

    /// A further spelling of a missing value, such as Filtered or -999; may be repeated
    #[arg(
        long,
        value_name = "TEXT",
        hide_short_help = true,
        allow_hyphen_values = true
    )]
    missing: Vec<String>,
}

/// A file that was read, for the record.
pub(crate) struct InputFile {
    pub(crate) path: PathBuf,
    pub(crate) checksum: Checksum,
}

impl InputFile {
    /// Opens a file, and notes it in `log` if there is one.
    pub(crate) fn open(
        context: &Context,
        path: &Path,
        log: Option<&mut Vec<Self>>,
    ) -> Result<Source<'static>> {
        let source = context.open(path)?;
        let Some(log) = log else {
            return Ok(source);
        };
        let (source, checksum) = source.with_checksum();
        let path = path.to_owned();
        log.push(Self { path, checksum });
        Ok(source)
    }
}

impl InputArgs {
    /// The files that will be read, which no output may replace.
    pub(crate) fn paths(&self) -> impl Iterator<Item = &PathBuf> {
        std::iter::once(&self.table).chain(&self.samples)
    }

    /// Reads the table, and says what was read. Pass a `log` to have the files' checksums.
    pub(crate) fn read(
        &self,
        context: &Context,
        mut log: Option<&mut Vec<InputFile>>,
    ) -> Result<Dataset> {
        if self.paths().filter(|path| path.as_os_str() == "-").count() > 1 {
            return Err(usage(
                "the table and the sheet cannot both be standard input",
            ));
        }
        let mut table = self.open(context, &self.table, log.as_deref_mut())?;
        if let Some(name) = &self.worksheet {
            table = table.worksheet(name);
        }
        let mut reader = self.reader();
        set(
            &mut reader,
            context.sheets_in_order.clone(),
            TableReader::sheet_in_order,
        );
        if let Some(path) = &self.samples {
            reader = reader.sheet(SampleSheet::read(self.open(context, path, log)?)?);
        }
        let dataset = reader.read(table)?;
        context.say_all(&dataset.summary);
        Ok(dataset)
    }

    fn open(
        &self,
        context: &Context,
        path: &Path,
        log: Option<&mut Vec<InputFile>>,
    ) -> Result<Source<'static>> {
        let source = InputFile::open(context, path, log)?;
        match &self.encoding {
            Some(label) => source.encoding(label).map_err(usage),
            None => Ok(source),
        }
    }

    fn reader(&self) -> TableReader {
        let mut reader = TableReader::new().pool(self.pool);
        set(&mut reader, self.times.clone(), TableReader::times);
        set(&mut reader, &self.group, TableReader::group);
        set(&mut reader, &self.modifier, TableReader::modifier);
        set(&mut reader, &self.subject, TableReader::subject);
        set(&mut reader, &self.id_column, TableReader::id_column);
        set(&mut reader, &self.sample_column, TableReader::sample_column);
        set(&mut reader, &self.time_column, TableReader::time_column);
        set(&mut reader, &self.value_column, TableReader::value_column);
        set(&mut reader, self.restarts, TableReader::restarts);
        set(&mut reader, self.dates, TableReader::dates);
        set(&mut reader, self.values, TableReader::value_kind);
        set(&mut reader, self.decimal, TableReader::decimal);
        set(&mut reader, &self.missing, TableReader::missing);
        self.covariate
            .iter()
            .fold(reader, |reader, text| match text.rsplit_once(':') {
                Some((name, "labels")) => reader.covariate(name, CovariateKind::Labels),
                Some((name, "numbers")) => reader.covariate(name, CovariateKind::Numbers),
                _ => reader.covariate(text, CovariateKind::Auto),
            })
    }
}

/// Applies a setting once for each value that was given.
fn set<T>(
    reader: &mut TableReader,
    values: impl IntoIterator<Item = T>,
    setting: fn(TableReader, T) -> TableReader,
) {
    *reader = values.into_iter().fold(std::mem::take(reader), setting);
}
