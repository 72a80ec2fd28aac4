//! Runs the peers in R.

use std::{fmt::Write, path::Path, process::Command};

use super::tables::{Measured, Scale};
use crate::Result;

/// The q-values of limma, and of sva followed by limma. Rows that are not expressed get NaN.
pub(super) fn q_values(rscript: &Path, table: &Measured) -> Result<[Vec<f64>; 2]> {
    let (rows, are_counts) = (table.expressed(), table.scale == Scale::Counts);
    let values = if are_counts {
        table.values.clone()
    } else {
        table.logs()
    };
    let mut text = String::new();
    for line in [table.design.times().to_vec()]
        .into_iter()
        .chain(rows.iter().map(|&row| values.row(row).to_vec()))
    {
        line.iter().try_for_each(|value| write!(text, "{value} "))?;
        text.push('\n');
    }
    let folder = tempfile::tempdir()?;
    let (script, input) = (folder.path().join("peers.R"), folder.path().join("table"));
    std::fs::write(&script, include_str!("peers.R"))?;
    std::fs::write(&input, text)?;
    let run = Command::new(rscript)
        .args([script, input])
        .arg(are_counts.to_string())
        .output();
    let run = run.map_err(|error| format!("{}: {error}", rscript.display()))?;
    if !run.status.success() {
        return Err(String::from_utf8_lossy(&run.stderr).into());
    }
    let mut q = [(); 2].map(|()| vec![f64::NAN; table.ids.len()]);
    for (line, &row) in String::from_utf8(run.stdout)?.lines().zip(&rows) {
        for (q, cell) in q.iter_mut().zip(line.split(' ')) {
            q[row] = cell.parse().unwrap_or(f64::NAN);
        }
    }
    Ok(q)
}
