use std::{
    f64::consts::TAU,
    fs,
    path::{Path, PathBuf},
    process::Command,
};

/// A scratch folder to run the binary in.
pub(crate) struct Folder(tempfile::TempDir);

impl Folder {
    pub(crate) fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub(crate) fn with(self, name: &str, contents: impl AsRef<[u8]>) -> Self {
        fs::write(self.path(name), contents).unwrap();
        self
    }

    pub(crate) fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// Arguments are parted by spaces. `@name` stands for a file of the shared data.
    pub(crate) fn command(&self, arguments: &str) -> Command {
        let shared = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared");
        let expand = |word: &str| {
            word.strip_prefix('@')
                .map_or(word.into(), |n| shared.join(n))
        };
        let mut command = Command::new(env!("CARGO_BIN_EXE_rhythm"));
        command
            .current_dir(&self.0)
            .args(arguments.split_whitespace().map(expand));
        command
    }

    pub(crate) fn run(&self, arguments: &str) -> Run {
        Run::of(&mut self.command(arguments))
    }
}

/// Runs `detect` on one table.
pub(crate) fn detect(table: impl AsRef<[u8]>, options: &str) -> Run {
    Folder::new()
        .with("table", table)
        .run(&format!("detect table {options}"))
}

#[must_use]
pub(crate) struct Run {
    pub(crate) status: Option<i32>,
    pub(crate) stdout: String,
    pub(crate) stderr: String,
}

impl Run {
    pub(crate) fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        Self {
            status: output.status.code(),
            stdout: String::from_utf8(output.stdout).unwrap(),
            stderr: String::from_utf8(output.stderr).unwrap(),
        }
    }

    /// The results of a run that must have succeeded.
    #[track_caller]
    pub(crate) fn results(&self) -> Results {
        assert_eq!(self.status, Some(0), "{}", self.stderr);
        Results::parse(&self.stdout)
    }

    #[track_caller]
    pub(crate) fn says(&self, words: &str) -> &Self {
        assert!(
            self.stderr.contains(words),
            "no `{words}` in:\n{}",
            self.stderr
        );
        self
    }

    #[track_caller]
    pub(crate) fn fails(&self, status: i32) -> &Self {
        assert_eq!(
            (self.status, &*self.stdout),
            (Some(status), ""),
            "{}",
            self.stderr
        );
        self
    }
}

/// Tab-separated text with a header.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Results {
    pub(crate) header: Vec<String>,
    pub(crate) rows: Vec<Vec<String>>,
}

impl Results {
    pub(crate) fn parse(text: &str) -> Self {
        let mut lines = text
            .lines()
            .map(|line| line.split('\t').map(String::from).collect());
        Self {
            header: lines.next().unwrap_or_default(),
            rows: lines.collect(),
        }
    }

    #[track_caller]
    pub(crate) fn text(&self, column: &str) -> Vec<&str> {
        let at = self.header.iter().position(|name| name == column).unwrap();
        self.rows.iter().map(|row| &*row[at]).collect()
    }

    /// NaN for `NA`.
    #[track_caller]
    pub(crate) fn numbers(&self, column: &str) -> Vec<f64> {
        let parse = |cell: &str| {
            if cell == "NA" {
                f64::NAN
            } else {
                cell.parse().unwrap()
            }
        };
        self.text(column).into_iter().map(parse).collect()
    }

    /// The lines with `value` in `column`.
    pub(crate) fn having(&self, column: &str, value: &str) -> Self {
        let lines = self.rows.iter().zip(self.text(column));
        Self {
            header: self.header.clone(),
            rows: lines
                .filter(|(_, cell)| *cell == value)
                .map(|(row, _)| row.clone())
                .collect(),
        }
    }

    pub(crate) fn calls(&self, fdr: f64) -> usize {
        self.numbers("q").iter().filter(|&&q| q < fdr).count()
    }
}

#[track_caller]
pub(crate) fn assert_close(found: &[f64], expected: &[f64], tolerance: f64) {
    let close = |(a, b): (&f64, &f64)| (a - b).abs() <= tolerance || a.is_nan() && b.is_nan();
    let all = found.len() == expected.len() && found.iter().zip(expected).all(close);
    assert!(all, "{found:?} is not {expected:?}");
}

/// Fixed numbers that look like uniform noise in ±0.5.
pub(crate) fn noise(row: usize, sample: usize) -> f64 {
    (((row * 1009 + sample * 31 + 1) as f64).sin() * 43_758.545).rem_euclid(1.0) - 0.5
}

/// The peak time of each row of [`Grid::cosines`], in turn.
pub(crate) const PEAKS: [f64; 4] = [3.0, 9.0, 15.0, 21.0];

/// A table as cells, header first, to be saved in any way.
#[derive(Clone)]
pub(crate) struct Grid(pub(crate) Vec<Vec<String>>);

impl Grid {
    /// Rows `g0`, `g1`, … of `value(row, sample)`.
    pub(crate) fn new(times: &[f64], rows: usize, value: impl Fn(usize, usize) -> f64) -> Self {
        let header = ["id".to_owned()]
            .into_iter()
            .chain(times.iter().map(f64::to_string));
        let line = |row| {
            let values = (0..times.len()).map(|sample| format!("{:.4}", value(row, sample)));
            [format!("g{row}")].into_iter().chain(values).collect()
        };
        Self(
            [header.collect()]
                .into_iter()
                .chain((0..rows).map(line))
                .collect(),
        )
    }

    /// Noisy cosines of period 24, amplitude 3 and baseline 2, with the [`PEAKS`].
    pub(crate) fn cosines(times: &[f64], rows: usize) -> Self {
        Self::new(times, rows, |row, sample| {
            2.0 + 3.0 * (TAU * (times[sample] - PEAKS[row % 4]) / 24.0).cos() + noise(row, sample)
        })
    }

    /// Renames each sample, given its place and its present name.
    pub(crate) fn named(mut self, name: impl Fn(usize, &str) -> String) -> Self {
        for (sample, cell) in self.0[0].iter_mut().skip(1).enumerate() {
            *cell = name(sample, cell);
        }
        self
    }

    pub(crate) fn with_cell(mut self, line: usize, column: usize, text: &str) -> Self {
        self.0[line][column] = text.to_owned();
        self
    }

    /// Inserts a column whose cell in row `n` is `cell(n)`.
    pub(crate) fn with_column(mut self, at: usize, name: &str, cell: fn(usize) -> String) -> Self {
        for (line, cells) in self.0.iter_mut().enumerate() {
            cells.insert(at, line.checked_sub(1).map_or(name.to_owned(), cell));
        }
        self
    }

    pub(crate) fn joined(&self, separator: &str) -> String {
        self.0
            .iter()
            .map(|line| line.join(separator) + "\n")
            .collect()
    }

    pub(crate) fn tsv(&self) -> String {
        self.joined("\t")
    }
}

/// `count` times, `step` apart from 0, each `replicates` times.
pub(crate) fn times(count: usize, step: f64, replicates: usize) -> Vec<f64> {
    (0..count * replicates)
        .map(|sample| (sample / replicates) as f64 * step)
        .collect()
}
