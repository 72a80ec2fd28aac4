//! Calls that other laboratories' livers confirm.
//!
//! A call counts for a tool if the gene peaks within six hours of its peak in the other studies, and
//! against it otherwise. A false call peaks at any time, so on average it adds nothing.

use std::{collections::HashMap, f64::consts::TAU, path::Path};

use rhythm::{Detector, PeriodRange, Setup, io::TableReader, methods::Cosinor};

use super::{
    TOOLS, calls,
    tables::{Measured, Scale},
};
use crate::{
    Data, Result,
    markdown::{Grid, fixed},
};

struct Study {
    name: &'static str,
    file: &'static str,
    /// The start of the names of its samples, and the step between those that are used.
    prefix: &'static str,
    stride: usize,
    scale: Scale,
    /// Whether it is the one that speaks for its file when others are judged.
    is_witness: bool,
}

const fn study(
    name: &'static str,
    file: &'static str,
    prefix: &'static str,
    stride: usize,
    scale: Scale,
    is_witness: bool,
) -> Study {
    Study {
        name,
        file,
        prefix,
        stride,
        scale,
        is_witness,
    }
}

#[rustfmt::skip]
const STUDIES: [Study; 12] = [
    study("Hughes 2009, hourly", "liver_genes_1h_log2.tsv.gz", "", 1, Scale::Log, true),
    study("Hughes 2009, every 2 h", "liver_genes_1h_log2.tsv.gz", "", 2, Scale::Log, false),
    study("Hughes 2009, every 4 h", "liver_genes_1h_log2.tsv.gz", "", 4, Scale::Log, false),
    study("Zhang 2014", "liver_zhang2014_linear.tsv.gz", "", 1, Scale::Linear, true),
    study("Aviram 2021", "liver_aviram2021_wt_counts.tsv.gz", "", 1, Scale::Counts, true),
    study("Aviram 2021, one replicate", "liver_aviram2021_wt_counts.tsv.gz", "", 4, Scale::Counts, false),
    study("Quagliarini 2019, chow", "liver_diet_counts.tsv.gz", "NC", 1, Scale::Counts, true),
    study("Weger 2019", "liver_weger2019_counts.tsv.gz", "", 1, Scale::Counts, true),
    study("Menet 2012", "liver_menet2012_linear.tsv.gz", "", 1, Scale::Linear, true),
    study("Cho 2012", "liver_cho2012_wt_log2.tsv.gz", "", 1, Scale::Log, true),
    study("Wang 2026, young", "liver_young_aged_fpkm.csv.gz", "LVY", 1, Scale::Linear, true),
    study("Wang 2026, aged", "liver_young_aged_fpkm.csv.gz", "LVA", 1, Scale::Linear, false),
];

/// The strongest evidence, as a normal score, that one study may bring for a gene's peak.
const STRONGEST: f64 = 6.0;

/// A study's table, with each row's gene and its peak as an arrow on the clock.
struct Liver {
    table: Measured,
    genes: Vec<String>,
    arrows: Vec<[f64; 2]>,
}

fn livers(data: &Data) -> Result<Vec<Liver>> {
    let mut text = String::new();
    std::io::Read::read_to_string(
        &mut flate2::read::GzDecoder::new(std::fs::File::open(
            data.0.join("mouse_gene_ids.tsv.gz"),
        )?),
        &mut text,
    )?;
    let mut symbols = HashMap::new();
    for line in text.lines() {
        if let [ensembl, symbol, entrez] = line.split('\t').collect::<Vec<_>>()[..] {
            symbols.extend([(ensembl, symbol), (entrez, symbol)]);
        }
    }
    let liver = |study: &Study| {
        let whole = Measured::read(
            data,
            &TableReader::new(),
            study.file,
            study.prefix,
            study.scale,
        )?;
        let table = whole.samples(
            &(0..whole.design.samples())
                .step_by(study.stride)
                .collect::<Vec<_>>(),
        )?;
        let gene = |id: &String| {
            (*symbols
                .get(id.split('.').next().unwrap_or(id))
                .unwrap_or(&id.as_str()))
            .to_owned()
        };
        let setup = Setup::new(table.design.clone(), PeriodRange::fixed(24.0)?);
        let arrow = |fit: &rhythm::Fit| {
            let (length, angle) = (
                (-2.0 * fit.p_nominal?.ln()).sqrt().min(STRONGEST),
                TAU * fit.rhythm?.peak_time / 24.0,
            );
            Some([length * angle.cos(), length * angle.sin()])
        };
        let fits = Cosinor::new().plan(&setup)?.fit(table.logs().view())?;
        let arrows = fits
            .iter()
            .map(|fit| arrow(fit).unwrap_or_default())
            .collect();
        Ok(Liver {
            genes: table.ids.iter().map(gene).collect(),
            arrows,
            table,
        })
    };
    STUDIES.iter().map(liver).collect()
}

/// For each study, each tool's confirmed calls less its contradicted ones.
fn confirmed(data: &Data, rscript: Option<&Path>) -> Result<Vec<Vec<f64>>> {
    let livers = livers(data)?;
    let of_study = |(study, liver): (&Study, &Liver)| {
        let mut elsewhere = HashMap::<&str, [f64; 2]>::new();
        for (_, other) in STUDIES
            .iter()
            .zip(&livers)
            .filter(|(other, _)| other.is_witness && other.file != study.file)
        {
            for row in other.table.expressed() {
                let sum = elsewhere.entry(&other.genes[row]).or_default();
                *sum = [0, 1].map(|axis| sum[axis] + other.arrows[row][axis]);
            }
        }
        let agreement = |row: usize| {
            let (own, others) = (liver.arrows[row], elsewhere.get(&*liver.genes[row]));
            others.map_or(0.0, |others| {
                (own[0] * others[0] + own[1] * others[1]).signum()
            })
        };
        let total = |called: &Vec<bool>| {
            (0..called.len())
                .filter(|&row| called[row])
                .map(agreement)
                .sum()
        };
        Ok(calls(&liver.table, rscript)?.iter().map(total).collect())
    };
    STUDIES.iter().zip(&livers).map(of_study).collect()
}

pub(super) fn table(data: &Data, rscript: &Path) -> Result<Grid> {
    let (mut grid, counts) = (
        Grid::new(&["Study"], TOOLS),
        confirmed(data, Some(rscript))?,
    );
    for (study, counts) in STUDIES.iter().zip(&counts) {
        grid.row(&[study.name], counts);
    }
    let over_limma = |tool: usize| {
        let logs = counts.iter().map(|counts| (counts[tool] / counts[1]).ln());
        format!(
            "**{}**",
            fixed((logs.sum::<f64>() / counts.len() as f64).exp(), 2)
        )
    };
    grid.row(
        &["Over limma's, geometric mean"],
        (0..TOOLS.len()).map(over_limma),
    );
    Ok(grid)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    #[ignore = "needs the shared data"]
    fn the_default_confirms_more_than_a_plain_cosinor_calls() {
        let data = Data::shared();
        let ratio = |(liver, ours): (&Liver, &Vec<f64>)| {
            // Even all of the F-test's calls, confirmed or not, are the yardstick.
            let expressed = liver.table.expressed();
            let p = |&row: &usize| {
                (-(liver.arrows[row][0].hypot(liver.arrows[row][1])).powi(2) / 2.0).exp()
            };
            let q = rhythm::null::benjamini_hochberg(&expressed.iter().map(p).collect::<Vec<_>>());
            ours[0] / q.iter().filter(|&&q| q < 0.05).count() as f64
        };
        let (livers, ours) = (livers(&data).unwrap(), confirmed(&data, None).unwrap());
        let ratios: Vec<f64> = livers.iter().zip(&ours).map(ratio).collect();
        let mean = (ratios.iter().map(|ratio| ratio.ln()).sum::<f64>() / 12.0).exp();
        assert!(
            ratios.iter().all(|&ratio| ratio > 0.7) && mean > 1.5,
            "{ratios:.2?}"
        );
    }
}
