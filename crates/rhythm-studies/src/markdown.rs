use std::fmt;

/// A Markdown table. Each row is some leading labels, then any number of cells.
pub(crate) struct Grid(Vec<Vec<String>>);

impl Grid {
    pub(crate) fn new(labels: &[&str], columns: impl IntoIterator<Item = impl ToString>) -> Self {
        let mut grid = Self(Vec::new());
        grid.row(labels, columns);
        grid.0.push(vec!["---".to_owned(); grid.0[0].len()]);
        grid
    }

    pub(crate) fn row(&mut self, labels: &[&str], cells: impl IntoIterator<Item = impl ToString>) {
        let labels = labels.iter().map(ToString::to_string);
        self.0.push(
            labels
                .chain(cells.into_iter().map(|cell| cell.to_string()))
                .collect(),
        );
    }
}

impl fmt::Display for Grid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0
            .iter()
            .try_for_each(|row| writeln!(f, "| {} |", row.join(" | ")))
    }
}

/// A number with fixed decimals, or a dash for NaN.
pub(crate) fn fixed(value: f64, decimals: usize) -> String {
    if value.is_nan() {
        "–".to_owned()
    } else {
        format!("{value:.decimals$}")
    }
}

/// A share as a percentage.
pub(crate) fn percent(share: f64, decimals: usize) -> String {
    fixed(100.0 * share, decimals) + if share.is_nan() { "" } else { "%" }
}

/// The lowest and highest of some numbers.
pub(crate) fn extremes(values: impl IntoIterator<Item = f64>) -> (f64, f64) {
    let widen = |(low, high): (f64, f64), value| (low.min(value), high.max(value));
    values.into_iter().fold((f64::NAN, f64::NAN), widen)
}

/// The mean and standard deviation of two or more numbers, as `mean ± SD`.
pub(crate) fn mean_and_sd(values: impl IntoIterator<Item = f64>, decimals: usize) -> String {
    let values = rhythm::ndarray::Array1::from_iter(values);
    let mean = fixed(values.mean().unwrap_or(f64::NAN), decimals);
    match values.len() {
        0 | 1 => mean,
        _ => format!("{mean} ± {}", fixed(values.std(1.0), decimals)),
    }
}
