//! The mouse liver series of Hughes et al. (2009).

use rhythm::{
    Findings, Fit, Flags, PeriodRange, Setup, Status, Table,
    null::benjamini_hochberg,
    report::count,
    sim::{
        downsample,
        measures::{Benchmark, Overlap, probes_to_genes},
    },
};

use super::{FISHER, HAYSTACK, IN_THE_PAPER, METHODS, PATTERNS, Pattern, detect};
use crate::{
    Data, Page, Result,
    markdown::{Grid, fixed, mean_and_sd, percent},
};

const FDR: f64 = 0.05;

fn analyse(table: &Table) -> Result<Vec<Findings>> {
    detect(
        &Setup::new(table.design().clone(), PeriodRange::CIRCADIAN),
        table.values(),
    )
}

pub(super) fn fill(page: &mut Page, data: &Data) -> Result<()> {
    let benchmark = Benchmark::new(
        data.ids("wu2014_circadian_104.txt")?,
        data.ids("wu2014_noncircadian_113.txt")?,
    );
    let probes = data.table("liver_probes_2h_linear.tsv.gz")?;
    let hourly = analyse(&data.table("liver_probes_1h_linear.tsv.gz")?)?;
    let two_hourly = analyse(&probes)?;
    page.set("liver-published", published([&hourly, &two_hourly])?)?;
    let mut calls = Grid::new(&["Sampling"], METHODS);
    for (pattern, findings) in PATTERNS.iter().zip([&hourly, &two_hourly]) {
        calls.row(
            &[pattern.0],
            findings.iter().map(|one| percent(share_called(one), 1)),
        );
    }
    page.set("liver-calls", calls)?;
    page.set(
        "liver-genes",
        genes(data, &probes, &two_hourly, &benchmark)?,
    )?;
    let genes = data.table("liver_genes_1h_log2.tsv.gz")?;
    page.set("liver-sampling", sparser(&genes, &benchmark)?)
}

fn share_called(findings: &Findings) -> f64 {
    findings.discoveries(FDR).len() as f64 / findings.q().len() as f64
}

/// The same findings, with the rows that a method discards left out of the FDR.
fn without_discarded(findings: &Findings) -> Result<Findings> {
    let kept = |fit: &Fit| fit.status == Status::Ok && !fit.flags.contains(Flags::OUTSIDE_RANGE);
    let rows = findings.fits().iter().zip(findings.p());
    let p: Vec<f64> = rows
        .map(|(fit, &p)| if kept(fit) { p } else { f64::NAN })
        .collect();
    let q = benjamini_hochberg(&p);
    Ok(Findings::new(
        findings.method(),
        findings.fits().to_vec(),
        p,
        q,
    )?)
}

/// A share that the paper reports: its name, how to get it, and its value hourly and two-hourly.
type Measure = (
    &'static str,
    fn(&[Findings]) -> f64,
    [Option<&'static str>; 2],
);

const MEASURES: [Measure; 5] = [
    (
        "Probes called by HAYSTACK",
        |all| share_called(&all[HAYSTACK]),
        [Some("88.7% (40,020)"), None],
    ),
    (
        "Probes called by Fisher's G",
        |all| share_called(&all[FISHER]),
        [Some("12.1% (5,443)"), None],
    ),
    (
        "Probes called by all five methods",
        |all| Overlap::new(&all[IN_THE_PAPER], FDR).intersection() as f64 / all[0].q().len() as f64,
        [Some("8.3% (3,759)"), Some("1.1% (507)")],
    ),
    (
        "The same, as a share of the union",
        |all| Overlap::new(&all[IN_THE_PAPER], FDR).agreement(),
        [Some("9.4%"), Some("1.4%")],
    ),
    (
        "The same, without HAYSTACK",
        |all| Overlap::new(&all[..HAYSTACK], FDR).agreement(),
        [Some("36.4%"), Some("10.2%")],
    ),
];

fn published(by_pattern: [&[Findings]; 2]) -> Result<Grid> {
    let mut grid = Grid::new(
        &["Measure", "Sampling"],
        ["Wu", "Here", "Here, discards left out"],
    );
    for (index, findings) in by_pattern.into_iter().enumerate() {
        let lenient: Vec<Findings> = findings
            .iter()
            .map(without_discarded)
            .collect::<Result<_>>()?;
        for (name, measure, published) in MEASURES {
            if let Some(published) = published[index] {
                let ours = [findings, &lenient].map(|all| percent(measure(all), 1));
                grid.row(&[name, PATTERNS[index].0, published], ours);
            }
        }
    }
    Ok(grid)
}

fn genes(
    data: &Data,
    probes: &Table,
    findings: &[Findings],
    benchmark: &Benchmark,
) -> Result<Grid> {
    let symbols = data.pairs("liver_probe_symbols.tsv")?;
    let symbol = |id| {
        symbols
            .get(id)
            .map(String::as_str)
            .filter(|&symbol| symbol != "NA")
    };
    let genes: Vec<Option<&str>> = probes.ids().iter().map(symbol).collect();
    let levels = [5e-5, 0.001, FDR, 0.5];
    let scores = levels.map(|fdr| format!("Score at FDR {fdr}"));
    let mut grid = Grid::new(
        &["Method", "Genes called", "Circadian in the top 20"],
        scores,
    );
    for (method, findings) in METHODS.into_iter().zip(findings) {
        let (ids, findings) = probes_to_genes(findings, &genes)?;
        let top = benchmark
            .top(&ids, &findings, 20)?
            .into_iter()
            .filter(|gene| gene.1)
            .count();
        let score = |fdr| Ok(fixed(benchmark.at_fdr(&ids, &findings, fdr)?.mcc(), 2));
        let scores: Vec<String> = levels.into_iter().map(score).collect::<Result<_>>()?;
        grid.row(
            &[
                method,
                &count(findings.discoveries(FDR).len()),
                &top.to_string(),
            ],
            scores,
        );
    }
    Ok(grid)
}

/// The MCC-like score at each sampling pattern, over the hours at which it can start.
fn sparser(hourly: &Table, benchmark: &Benchmark) -> Result<Grid> {
    let mut grid = Grid::new(&["Sampling"], METHODS);
    for Pattern(name, times, step) in PATTERNS {
        let mut scores = vec![Vec::new(); METHODS.len()];
        for offset in 0..step as u8 {
            let table = downsample(
                hourly,
                hourly.design().start() + f64::from(offset),
                step,
                times,
            )?;
            for (scores, findings) in scores.iter_mut().zip(analyse(&table)?) {
                scores.push(benchmark.at_fdr(table.ids(), &findings, FDR)?.mcc());
            }
        }
        grid.row(
            &[name],
            scores.into_iter().map(|scores| mean_and_sd(scores, 2)),
        );
    }
    Ok(grid)
}
