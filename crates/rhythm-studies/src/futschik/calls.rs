//! How many genes each background calls, and how many of them are known to cycle.

use rhythm::{
    Findings,
    report::{Axis, Figure, LineChart},
    sim::measures::Benchmark,
};

use super::{BACKGROUNDS, CDC15, CDC28, Culture, Experiment};
use crate::{
    Data, Page, Result,
    markdown::{Grid, fixed},
};

/// Each culture, and whether it is quantile-normalised.
pub(super) const EXPERIMENTS: [(Culture, bool); 4] =
    [(CDC28, false), (CDC15, false), (CDC28, true), (CDC15, true)];

/// The paper's counts at FDR 0.1, for each experiment and background.
const PUBLISHED: [[&str; 4]; 4] = [
    ["about 500–600", "about 500–600", "126", "–"],
    ["500–600", "–", "up to 50% fewer", "–"],
    ["600–700", "–", "about 200", "–"],
    ["600–700", "–", "about 400", "–"],
];

/// For CDC28, the paper's counts at FDR 0.01, and two runs of the authors' package at each level.
const STRICT: [[&str; 2]; 4] = [
    ["150–250", "193, 216 / 437, 432 / 660, 651"],
    ["150–250", "177, 140 / 413, 412 / 617, 625"],
    ["3", "7, 2 / 15, 62 / 136, 130"],
    ["–", "–"],
];

const LISTS: [&str; 3] = [
    "yeast_benchmark_B1.txt",
    "yeast_benchmark_B2.txt",
    "yeast_benchmark_B3.txt",
];

fn ppv(experiment: &Experiment, findings: &Findings, list: &[String]) -> Result<f64> {
    let ids = experiment.table.ids();
    Ok(Benchmark::against_the_rest(list, ids)
        .at_fdr(ids, findings, 0.1)?
        .ppv())
}

pub(super) fn fill(page: &mut Page, data: &Data, experiments: &[Experiment]) -> Result<()> {
    let lists: Vec<_> = LISTS
        .into_iter()
        .map(|file| data.ids(file))
        .collect::<Result<_>>()?;
    let columns = ["Paper", "Here", "PPV, list 1", "PPV, list 2", "PPV, list 3"];
    let mut counts = Grid::new(&["Experiment", "Background"], columns);
    let mut all = Vec::new();
    for (experiment, published) in experiments.iter().zip(PUBLISHED) {
        let findings = BACKGROUNDS.into_iter().map(|name| experiment.detect(name));
        let findings: Vec<Findings> = findings.collect::<Result<_>>()?;
        for ((background, findings), published) in BACKGROUNDS.iter().zip(&findings).zip(published)
        {
            let called = findings.discoveries(0.1).len().to_string();
            let ppvs = lists
                .iter()
                .map(|list| Ok(fixed(ppv(experiment, findings, list)?, 2)));
            let ppvs: Vec<String> = ppvs.collect::<Result<_>>()?;
            counts.row(&[&experiment.name, background, published, &called], ppvs);
        }
        all.push(findings);
    }
    page.set("counts", counts)?;

    let columns = [
        "Paper, FDR 0.01",
        "Package, FDR 0.01 / 0.05 / 0.1",
        "Here, FDR 0.01 / 0.05",
    ];
    let mut strict = Grid::new(&["Background"], columns);
    for ((background, findings), [paper, package]) in BACKGROUNDS.iter().zip(&all[0]).zip(STRICT) {
        let [few, more] = [0.01, 0.05].map(|fdr| findings.discoveries(fdr).len());
        strict.row(&[background, paper, package], [format!("{few} / {more}")]);
    }
    page.set("strict", strict)?;

    let charts = [0, 1].map(|index| fdr_curves(&experiments[index].name, &all[index]));
    page.plot(
        "fdr",
        "FDR against the Fourier score for each background",
        &Figure::grid(&charts, 2),
    )
}

fn fdr_curves(title: &str, findings: &[Findings]) -> Figure {
    let add = |chart: LineChart, (background, findings): (&str, &Findings)| {
        let rows = findings.fits().iter().zip(findings.q());
        let mut points: Vec<_> = rows
            .filter_map(|(fit, &q)| Some((fit.statistic?, q)))
            .collect();
        points.sort_by(|a, b| a.0.total_cmp(&b.0));
        chart.line(background, points)
    };
    let chart = LineChart::fdr(title, Axis::new("Fourier score"));
    // The default judges each gene against a null of its own, so it has no one threshold.
    BACKGROUNDS
        .into_iter()
        .zip(findings)
        .take(3)
        .fold(chart, add)
        .draw()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Counts at FDR 0.1 from the authors' package (the mean of two runs) for plain CDC28, and from
    /// an independent NumPy implementation for the rest.
    const EXPECTED: [&[(&str, f64)]; 4] = [
        &[("permutation", 655.5), ("gaussian", 621.0), ("ar1", 133.0)],
        &[("permutation", 561.0), ("ar1", 320.0)],
        &[("permutation", 689.0), ("ar1", 200.0)],
        &[("permutation", 670.0), ("ar1", 373.0)],
    ];

    #[test]
    #[ignore = "needs the shared data"]
    fn counts_match_and_ar1_calls_are_more_often_known_genes() {
        let data = Data::shared();
        let known = data.ids(LISTS[0]).unwrap();
        for ((culture, quantiles), expected) in EXPERIMENTS.into_iter().zip(EXPECTED) {
            let experiment = Experiment::prepare(&data, culture, quantiles).unwrap();
            let mut ppvs = Vec::new();
            for &(background, count) in expected {
                let findings = experiment.detect(background).unwrap();
                let called = findings.discoveries(0.1).len() as f64;
                assert!(
                    (called / count - 1.0).abs() <= 0.15,
                    "{}, {background}: {called}",
                    experiment.name
                );
                ppvs.push(ppv(&experiment, &findings, &known).unwrap());
            }
            assert!(ppvs.last() > ppvs.first(), "{}: {ppvs:?}", experiment.name);
        }
    }

    #[test]
    #[ignore = "needs the shared data"]
    fn preparation_gives_the_reference_table() {
        let data = Data::shared();
        let ours = Experiment::prepare(&data, CDC28, false).unwrap().table;
        let reference = data.table("../reference/cdc28_prepared.tsv.gz").unwrap();
        assert_eq!(ours.ids(), reference.ids());
        let errors = (&ours.values() - &reference.values()).abs();
        let apart = errors
            .rows()
            .into_iter()
            .filter(|row| row.iter().any(|&e| e > 1e-4))
            .count();
        // The data have two decimals, so some neighbours tie.
        assert!(apart < 61, "{apart} rows differ");
    }
}
