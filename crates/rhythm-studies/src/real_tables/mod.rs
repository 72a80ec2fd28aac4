//! The default on published tables, beside limma and sva.

mod peers;
mod planted;
mod replication;
mod tables;

use std::path::Path;

use rhythm::{Analysis, Findings};
use tables::Measured;

use crate::{Data, Page, Result};

const FDR: f64 = 0.05;

/// The tools, in the order of every list of calls.
const TOOLS: [&str; 3] = ["rhythm", "limma", "sva, then limma"];

pub(crate) fn fill(page: &mut Page, data: &Data, rscript: &Path) -> Result<()> {
    page.set("replication", replication::table(data, rscript)?)?;
    page.set("planted", planted::table(data, rscript)?)
}

fn ours(table: &Measured) -> Result<Findings> {
    Ok(Analysis::new()
        .run(&table.values, &table.design)?
        .first()
        .clone())
}

/// Whether each tool calls each row. Without an `rscript`, there is only ours.
fn calls(table: &Measured, rscript: Option<&Path>) -> Result<Vec<Vec<bool>>> {
    let mut q = vec![ours(table)?.q().to_vec()];
    if let Some(rscript) = rscript {
        q.extend(peers::q_values(rscript, table)?);
    }
    Ok(q.iter()
        .map(|q| q.iter().map(|&q| q < FDR).collect())
        .collect())
}
