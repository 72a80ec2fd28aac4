//! Methods side by side on a real table, against lists of known genes.

use std::path::Path;

use anyhow::{Result, ensure};
use rhythm::{
    io::{Output, Source, read_ids},
    sim::measures::{Benchmark, Confusion, Overlap, Roc},
};

use super::Evaluate;
use crate::{Context, args::report};

/// The listed genes of lowest p that `top_20` looks at.
const TOP: usize = 20;

/// One method on one group of samples.
pub(super) struct Score {
    group: Option<String>,
    method: String,
    discoveries: usize,
    listed: Confusion,
    roc: Roc,
    top: usize,
}

pub(super) fn evaluate(
    context: &Context,
    command: &Evaluate,
    positives: &Path,
) -> Result<Vec<Score>> {
    command.scenario.analysis.check(context)?;
    let read = |path: &Path| read_ids(Source::open(path)?);
    let (rhythmic, steady) = (
        read(positives)?,
        command.negatives.as_deref().map(read).transpose()?,
    );
    let dataset = command.input.read(context, None)?;
    let (ids, fdr) = (dataset.table.ids(), command.scenario.fdr_level);
    let benchmark = Benchmark::new(&rhythmic[..], steady.as_deref().unwrap_or(ids)).within(ids);
    let (found, against) = benchmark.sizes();
    ensure!(
        found > 0,
        "no id in {} is in the table; ids must match exactly",
        positives.display()
    );
    context.say(format_args!(
        "benchmark: the table has {found} of the positives and {against} negatives"
    ));

    let outcomes = command.scenario.analysis.analyse(context, &dataset, None)?;
    let report = report(
        context,
        "Known genes",
        Some((&command.input.table, &dataset)),
    );
    let page = report
        .fdr_level(fdr)?
        .benchmark(ids, &benchmark, &outcomes)?;
    command.report.conclude(context, &page)?;
    let mut scores = Vec::new();
    for outcome in outcomes {
        let overlap = Overlap::new(outcome.findings(), fdr);
        let (all, any) = (overlap.intersection(), overlap.union());
        let group = outcome
            .group()
            .map_or(String::new(), |group| format!("[{group}] "));
        context.say(format_args!(
            "{group}at FDR {fdr}, every method calls {all} rows and some method {any}"
        ));
        for findings in outcome.findings() {
            scores.push(Score {
                group: outcome.group().map(str::to_owned),
                method: findings.method().to_owned(),
                discoveries: findings.discoveries(fdr).len(),
                listed: benchmark.at_fdr(ids, findings, fdr)?,
                roc: benchmark.roc(ids, findings)?,
                top: benchmark
                    .top(ids, findings, TOP)?
                    .iter()
                    .filter(|gene| gene.1)
                    .count(),
            });
        }
    }
    Ok(scores)
}

pub(super) fn write(output: &Output, scores: &[Score]) -> Result<()> {
    let mut header = vec![
        "method",
        "calls",
        "true_positives",
        "false_positives",
        "found",
        "ppv",
        "mcc",
        "auc",
        "top_20",
    ];
    header.extend(
        scores
            .iter()
            .any(|score| score.group.is_some())
            .then_some("group"),
    );
    Ok(output.write_rows(&header, scores.len(), |index, row| {
        let Score {
            group,
            method,
            discoveries,
            listed,
            roc,
            top,
        } = &scores[index];
        row.push(method)
            .push(*discoveries)
            .push(listed.true_positives)
            .push(listed.false_positives)
            .push(listed.sensitivity())
            .push(listed.ppv())
            .push(listed.mcc())
            .push(roc.auc())
            .push(*top);
        if let Some(group) = group {
            row.push(group);
        }
    })?)
}
