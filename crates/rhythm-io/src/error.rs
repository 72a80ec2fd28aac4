use std::{fmt, io};

/// Why a file could not be read or written, and where in it.
#[derive(Debug)]
pub struct Error(Box<Located>);

#[derive(Debug)]
struct Located {
    file: String,
    line: Option<usize>,
    column: Option<usize>,
    problem: Problem,
    other_worksheets: Vec<String>,
}

/// What is wrong with a file.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum Problem {
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error(transparent)]
    Design(#[from] rhythm_core::Error),
    #[error("more than the limit of {limit} {what}")]
    TooLarge { what: &'static str, limit: usize },
    #[error("there is not enough memory for this table")]
    OutOfMemory,
    #[error("{0}")]
    Format(String),
    #[error("the workbook has no worksheet `{name}`; it has {found}")]
    NoWorksheet { name: String, found: String },
    #[error("this formula has no stored result, since no spreadsheet has calculated it")]
    Uncalculated,
    #[error("the text is not UTF-8")]
    NotUtf8,
    #[error("the text is not valid in the encoding that was named or marked")]
    WrongEncoding,
    #[error("`{0}` is not the name of an encoding, as windows-1252, shift_jis and utf-16le are")]
    UnknownEncoding(String),
    #[error("a quotation mark opens a cell and is not closed where the cell ends")]
    OpenQuote,
    #[error("the file is empty")]
    Empty,
    #[error("there is no table: no line has cells parted by tabs, commas, semicolons or spaces")]
    NoTable,
    #[error("there is a header, but no rows")]
    NoRows,
    #[error(
        "this line looks like data; add a header above it, with `id` or `time` as its first cell"
    )]
    NoHeader,
    #[error("expected {expected} cells as in the header, found {found}")]
    Ragged { expected: usize, found: usize },
    #[error("this column holds numbers but has no name in the header")]
    UnnamedColumn,
    #[error("`{0}` is neither a number nor a known spelling of a missing value")]
    NotANumber(String),
    #[error("the mark in `{0}` could set off decimals or thousands")]
    AmbiguousDecimal(String),
    #[error("`{0}` does not have the decimal mark of the other numbers")]
    MixedDecimals(String),
    #[error("`{0}` is not a time")]
    NotATime(String),
    #[error("the dates leave it open which number is the day, as in `{0}`")]
    AmbiguousDate(String),
    #[error("the times start again at `{0}`, which may be the next day or a replicate")]
    TimesRestart(String),
    #[error("the column `{0}` looks as if it held the times, with one line a sample")]
    TimesInColumn(String),
    #[error("most lines have no id in the column `{0}`")]
    BlankIds(String),
    #[error("a second table seems to start here, beside the first")]
    SideBySide,
    #[error("this line holds labels where the lines below it hold numbers")]
    SecondHeader,
    #[error("`...` needs two times before it, and after it one that their step reaches")]
    BadEllipsis,
    #[error("the header gives no times: {0}")]
    NoTimes(String),
    #[error("expected {expected} times, one for each sample column ({columns}), found {found}")]
    TimeCount {
        expected: usize,
        found: usize,
        columns: String,
    },
    #[error("the sample names show different conditions ({0}), and some have under three times")]
    UnevenConditions(String),
    #[error("there is no column `{name}`; the columns are {found}")]
    NoColumn { name: String, found: String },
    #[error("cannot tell which column holds the {role}s, among {found}")]
    UnclearColumn { role: Role, found: String },
    #[error("the column `{0}` must come from a sample sheet or a long table, and there is none")]
    SheetNeeded(String),
    #[error("the sheet names none of the table's columns, which are {0}")]
    NoSamplesMatch(String),
    #[error("the sheet has no line for {in_table}, and the table has no column {in_sheet}")]
    SheetMismatch { in_table: String, in_sheet: String },
    #[error(
        "the sheet and the table order the samples differently, so a list with one entry a sample \
         could follow either; make the list a column of the sheet, and give its name"
    )]
    TwoOrders,
    #[error("the rows share too few samples to make one table")]
    TooSparse,
    #[error("`{0}` appears twice")]
    Repeated(String),
    #[error("`{0}` has no value here")]
    MissingValue(String),
    #[error("`{0}` and `{1}` look like two spellings of one label")]
    TwoSpellings(String, String),
    #[error("`{0}` is not a number, unlike the rest of this covariate")]
    MixedCovariate(String),
    #[error("`{0}` is not a number, as every value of a modifier must be")]
    NotAQuantity(String),
}

/// What a column is needed for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Role {
    /// The times, in a sample sheet or long table.
    Time,
    /// The measurements, in a long table.
    Value,
}

impl fmt::Display for Role {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Time => "time",
            Self::Value => "value",
        })
    }
}

impl Problem {
    /// On a line, counted from 1.
    pub(crate) fn on_line(self, line: usize) -> Error {
        let mut error = Error::from(self);
        error.0.line = Some(line);
        error
    }

    /// On a line, counted from 1, in the cell of this index.
    pub(crate) fn in_cell(self, line: usize, index: usize) -> Error {
        let mut error = self.on_line(line);
        error.0.column = Some(index + 1);
        error
    }
}

impl Error {
    /// What is wrong.
    pub fn problem(&self) -> &Problem {
        &self.0.problem
    }

    /// The line, counted from 1, if the problem has one.
    pub fn line(&self) -> Option<usize> {
        self.0.line
    }

    /// The column, counted from 1, if the problem has one.
    pub fn column(&self) -> Option<usize> {
        self.0.column
    }

    /// The worksheets that were not read, if the problem is in a workbook and none was named.
    pub fn other_worksheets(&self) -> &[String] {
        &self.0.other_worksheets
    }

    pub(crate) fn beside(mut self, other_worksheets: Vec<String>) -> Self {
        if self.0.file.is_empty() {
            self.0.other_worksheets = other_worksheets;
        }
        self
    }

    /// Names the file, unless a step nearer to the problem has done so.
    pub(crate) fn in_file(mut self, file: &str) -> Self {
        if self.0.file.is_empty() {
            file.clone_into(&mut self.0.file);
        }
        self
    }
}

impl<P: Into<Problem>> From<P> for Error {
    fn from(problem: P) -> Self {
        Self(Box::new(Located {
            file: String::new(),
            line: None,
            column: None,
            problem: problem.into(),
            other_worksheets: Vec::new(),
        }))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.file)?;
        if let Some(line @ 1..) = self.0.line {
            write!(f, ", line {line}")?;
        }
        if let Some(column) = self.0.column {
            write!(f, ", column {column}")?;
        }
        if !self.0.file.is_empty() {
            f.write_str(": ")?;
        }
        self.0.problem.fmt(f)
    }
}

impl std::error::Error for Error {}
