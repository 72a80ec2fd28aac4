//! The table reader.

mod columns;
mod doubts;
mod labels;
mod layout;
mod listed;
mod long;
mod meaning;
mod measurements;
mod monitor;
mod samples;
mod subjects;
mod summary;
mod values;
mod wide;

use rhythm_core::Table;

use crate::{
    CovariateKind, DateOrder, Decimal, Error, Frame, Restarts, SampleSheet, Source, TimeUnit,
    names, text::Text, times::Settings,
};
use layout::Layout;
pub use meaning::ValueKind;

/// A cover sheet has fewer numbers than this, and hardly any table has.
const FEWEST_NUMBERS: usize = 12;

/// A table as read, with its samples in time order.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Dataset {
    /// Ids, annotation, design and values.
    pub table: Table,
    /// Each sample's group: from the columns asked for, or else the conditions that the names show.
    pub groups: Option<Vec<String>>,
    /// The unit of the times, if the file gives one.
    pub unit: Option<TimeUnit>,
    /// What the values were taken for.
    pub value_kind: ValueKind,
    /// Lines for the user on what was read as what, and what was left out.
    pub summary: Vec<String>,
}

/// Reads a table of time courses: wide (a column a sample), long (a line a value), or with a
/// column a series beside a column of times.
///
/// Nothing has to be set for a table whose header holds its times. Each setting settles something
/// that a file may leave open.
///
/// ```
/// use rhythm_io::{Source, TableReader};
///
/// let text = "id\tGSM1\tGSM2\tGSM3\nDbp\t1.5\t-999\t2\n";
/// let reader = TableReader::new().times([0.0, 8.0, 16.0]).missing("-999");
/// let dataset = reader.read(Source::new("table", text.as_bytes()))?;
/// assert!(dataset.table.values()[[0, 1]].is_nan());
/// # Ok::<(), rhythm_io::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct TableReader {
    times: Option<Vec<f64>>,
    sheet: Option<SampleSheet>,
    sheets_in_order: Vec<SampleSheet>,
    id_column: Option<String>,
    sample_column: Option<String>,
    time_column: Option<String>,
    value_column: Option<String>,
    groups: Vec<String>,
    modifiers: Vec<String>,
    subject: Option<String>,
    covariates: Vec<(String, CovariateKind)>,
    pool: bool,
    timing: Settings,
    value_kind: Option<ValueKind>,
    decimal: Option<Decimal>,
    missing: Vec<String>,
}

impl TableReader {
    /// A reader that works everything out from the file.
    pub fn new() -> Self {
        Self::default()
    }

    /// One time for each sample column, from left to right; or for each set of replicates; or for
    /// each line of a table that holds only a column of numbers a series. It replaces any sheet.
    pub fn times(mut self, times: impl IntoIterator<Item = f64>) -> Self {
        (self.times, self.sheet) = (Some(times.into_iter().collect()), None);
        self
    }

    /// Takes the samples and their times from a sheet. It replaces any list of times.
    pub fn sheet(mut self, sheet: SampleSheet) -> Self {
        (self.times, self.sheet) = (None, Some(sheet));
        self
    }

    /// Adds a sheet whose lines are the table's samples from left to right, whatever their names.
    /// Its column of times, if it has one, serves unless there is a list or a [sheet](Self::sheet).
    ///
    /// ```
    /// use rhythm_io::{SampleSheet, Source, TableReader};
    ///
    /// let sheet = SampleSheet::read(Source::new("sheet", "batch,diet\n1,fat\n1,chow\n2,fat\n".as_bytes()))?;
    /// let table = Source::new("table", "id,ZT0,ZT8,ZT16\nDbp,1,9,2\n".as_bytes());
    /// let dataset = TableReader::new().sheet_in_order(sheet).group("diet").read(table)?;
    /// assert_eq!(dataset.groups.unwrap(), ["fat", "chow", "fat"]);
    /// # Ok::<(), rhythm_io::Error>(())
    /// ```
    pub fn sheet_in_order(mut self, sheet: SampleSheet) -> Self {
        self.sheets_in_order.push(sheet);
        self
    }

    /// Names the table's column of ids.
    pub fn id_column(mut self, name: impl Into<String>) -> Self {
        self.id_column = Some(name.into());
        self
    }

    /// Names the column of sample names, in the sheet or in a long table.
    pub fn sample_column(mut self, name: impl Into<String>) -> Self {
        self.sample_column = Some(name.into());
        self
    }

    /// Names the column of times, in the sheet or in a long table.
    pub fn time_column(mut self, name: impl Into<String>) -> Self {
        self.time_column = Some(name.into());
        self
    }

    /// Names a long table's column of measurements.
    pub fn value_column(mut self, name: impl Into<String>) -> Self {
        self.value_column = Some(name.into());
        self
    }

    /// Adds a column of the sheet or of a long table to those that make [`Dataset::groups`].
    /// Their labels are joined by `_`, and each column is one of the design's conditions.
    ///
    /// ```
    /// use rhythm_io::{Source, TableReader};
    ///
    /// let text = "id,time,diet,sex,value\nDbp,0,fat,F,1\nDbp,8,chow,M,2\n";
    /// let reader = TableReader::new().group("diet").group("sex");
    /// let dataset = reader.read(Source::new("table", text.as_bytes()))?;
    /// assert_eq!(dataset.groups.unwrap(), ["fat_F", "chow_M"]);
    /// assert_eq!(dataset.table.design().conditions()[1].name(), "sex");
    /// # Ok::<(), rhythm_io::Error>(())
    /// ```
    pub fn group(mut self, column: impl Into<String>) -> Self {
        self.groups.push(column.into());
        self
    }

    /// Adds a column of numbers that may change the rhythm, such as age, to the design's conditions.
    pub fn modifier(mut self, column: impl Into<String>) -> Self {
        self.modifiers.push(column.into());
        self
    }

    /// Names the column of the sheet or of a long table that says which samples are one
    /// individual. Without it, sample names that repeat say so.
    pub fn subject(mut self, column: impl Into<String>) -> Self {
        self.subject = Some(column.into());
        self
    }

    /// Adds a column of the sheet or of a long table to the design as a covariate.
    pub fn covariate(mut self, column: impl Into<String>, kind: CovariateKind) -> Self {
        self.covariates.push((column.into(), kind));
        self
    }

    /// Takes samples that share a time as replicates, even if their names show conditions.
    pub fn pool(mut self, pool: bool) -> Self {
        self.pool = pool;
        self
    }

    /// Says in which order dates give the day and the month.
    pub fn dates(mut self, order: DateOrder) -> Self {
        self.timing.dates = Some(order);
        self
    }

    /// Says what it means where the times start again.
    ///
    /// ```
    /// use rhythm_io::{Restarts, Source, TableReader};
    ///
    /// let table = || Source::new("table", "id,0,8,16,0,8,16\nDbp,1,5,2,1,6,2\n".as_bytes());
    /// assert!(TableReader::new().read(table()).is_err());
    /// let dataset = TableReader::new().restarts(Restarts::Days).read(table())?;
    /// assert_eq!(dataset.table.design().span(), 40.0);
    /// # Ok::<(), rhythm_io::Error>(())
    /// ```
    pub fn restarts(mut self, restarts: Restarts) -> Self {
        self.timing.restarts = Some(restarts);
        self
    }

    /// Says what the values are. Otherwise their names and their sizes decide.
    pub fn value_kind(mut self, kind: ValueKind) -> Self {
        self.value_kind = Some(kind);
        self
    }

    /// Says which mark comes before the decimals of the measurements.
    pub fn decimal(mut self, decimal: Decimal) -> Self {
        self.decimal = Some(decimal);
        self
    }

    /// Adds a spelling of a missing value, such as `Filtered` or `-999`.
    pub fn missing(mut self, spelling: impl Into<String>) -> Self {
        self.missing.push(spelling.into());
        self
    }

    /// The columns that must describe the samples.
    fn asked_columns(&self) -> impl Iterator<Item = &String> {
        let covariates = self.covariates.iter().map(|(name, _)| name);
        let conditions = self.groups.iter().chain(&self.modifiers);
        conditions.chain(&self.subject).chain(covariates)
    }

    /// Reads one table, on the threads of the current `rayon` pool.
    ///
    /// # Errors
    /// If the file is damaged, passes one of the [`limits`](crate::limits), or can be read in more
    /// than one way.
    pub fn read(&self, mut source: Source<'_>) -> Result<Dataset, Error> {
        source.fewest_numbers = FEWEST_NUMBERS;
        let frame = source.frame.take();
        Text::read(source, |mut text| {
            let unread = std::mem::take(&mut text.unread);
            let mut dataset = self.read_text(text, frame.as_ref())?;
            if !unread.is_empty() {
                let unread = names::counted(&unread, "worksheet");
                dataset.summary.push(format!("did not read {unread}"));
            }
            Ok(dataset)
        })
    }

    fn read_text(&self, mut text: Text<'_>, frame: Option<&Frame>) -> Result<Dataset, Error> {
        let head = text.head()?;
        if let Some(titles) = monitor::titles(&head, self) {
            return monitor::read(text, titles, self);
        }
        let layout = Layout::find(&head, &text, self)?;
        let mut dataset = if long::applies(&layout, self) {
            long::read(text, &layout, self)
        } else {
            wide::read(text, frame, &layout, self)
        }?;
        if !layout.above.is_empty() {
            let lines = names::plural(layout.above.len(), "line");
            let header = layout.header.line;
            dataset.summary.push(format!(
                "the header is line {header}, below {lines} of other text"
            ));
        }
        Ok(dataset)
    }
}
