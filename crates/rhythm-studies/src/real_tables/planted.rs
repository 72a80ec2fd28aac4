//! Rhythms planted in real noise.
//!
//! Real samples are dealt to the times at random. That leaves no rhythm, but every hidden factor,
//! poor library and odd gene. A quarter of the rows then get a rhythm about as large as their noise.

use std::{f64::consts::TAU, path::Path};

use rand::{RngExt, SeedableRng, seq::SliceRandom};
use rand_distr::{Binomial, StandardNormal};
use rand_xoshiro::Xoshiro256PlusPlus;
use rhythm::{Design, io::TableReader, ndarray::Axis};

use super::{
    TOOLS, calls,
    tables::{Measured, Scale},
};
use crate::{
    Data, Result,
    markdown::{Grid, percent},
};

const ROWS: usize = 5000;
const RUNS: u64 = 10;

fn noises(data: &Data) -> Result<[(&'static str, Measured); 4]> {
    // Their own times are not used.
    let read = |file, samples: u32, scale| {
        let reader = TableReader::new()
            .times((0..samples).map(f64::from))
            .pool(true);
        Measured::read(data, &reader, file, "", scale)
    };
    Ok([
        (
            "Yeast counts",
            read("null_yeast_wt_counts.tsv.gz", 48, Scale::Counts)?,
        ),
        (
            "Liver counts",
            read("liver_aviram2021_perdko_counts.tsv.gz", 46, Scale::Counts)?,
        ),
        (
            "Liver arrays",
            read("liver_genes_1h_log2.tsv.gz", 48, Scale::Log)?,
        ),
        (
            "Liver FPKM",
            read("liver_young_aged_fpkm.csv.gz", 36, Scale::Linear)?,
        ),
    ])
}

fn designs() -> Result<[(&'static str, Design); 2]> {
    Ok([
        ("6 × 3", Design::replicated(6, 4.0, 3)?),
        ("12 × 1", Design::even(12, 4.0)?),
    ])
}

/// A table in which every fourth row has a rhythm.
fn plant(noise: &Measured, design: &Design, seed: u64) -> Result<Measured> {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
    let (mut samples, mut rows): (Vec<usize>, _) =
        ((0..noise.design.samples()).collect(), noise.expressed());
    samples.shuffle(&mut rng);
    rows.shuffle(&mut rng);
    rows.truncate(ROWS);
    let mut table = noise.samples(&samples[..design.samples()])?;
    (table.values, table.design) = (table.values.select(Axis(0), &rows), design.clone());
    table.ids.truncate(rows.len());
    let sds = table.logs().std_axis(Axis(1), 0.0);
    for (mut row, sd) in table.values.rows_mut().into_iter().zip(sds).step_by(4) {
        let amplitude = sd * (0.5 * rng.sample::<f64, _>(StandardNormal)).exp();
        // As in liver, peaks gather before dusk and before dawn.
        let peak =
            if rng.random() { 10.0 } else { 22.0 } + 3.0 * rng.sample::<f64, _>(StandardNormal);
        for (value, time) in row.iter_mut().zip(design.times()) {
            let change = amplitude * (TAU * (time - peak) / 24.0).cos();
            *value = match table.scale {
                Scale::Log => *value + change,
                Scale::Linear => *value * change.exp2(),
                // Reads can only be dropped, if they are to stay counts.
                Scale::Counts => {
                    rng.sample(Binomial::new(*value as u64, (change - amplitude).exp2())?) as f64
                }
            };
        }
    }
    Ok(table)
}

#[derive(Clone, Copy, Default)]
struct Shares {
    found: f64,
    false_calls: f64,
}

impl Shares {
    fn add(&mut self, other: Self, weight: f64) {
        self.found += weight * other.found;
        self.false_calls += weight * other.false_calls;
    }
}

/// Each tool's mean over the runs, for one noise and design.
fn measure(
    noise: &Measured,
    design: &Design,
    runs: u64,
    rscript: Option<&Path>,
) -> Result<[Shares; 3]> {
    let mut means = [Shares::default(); 3];
    for seed in 0..runs {
        for (mean, called) in means
            .iter_mut()
            .zip(calls(&plant(noise, design, seed)?, rscript)?)
        {
            let count = |stride: usize| {
                called
                    .iter()
                    .step_by(stride)
                    .filter(|&&called| called)
                    .count() as f64
            };
            let (all, found) = (count(1), count(4));
            let own = Shares {
                found: found / called.len().div_ceil(4) as f64,
                false_calls: (all - found) / all.max(1.0),
            };
            mean.add(own, (runs as f64).recip());
        }
    }
    Ok(means)
}

pub(super) fn table(data: &Data, rscript: &Path) -> Result<Grid> {
    let (mut grid, mut overall) = (
        Grid::new(&["Noise", "Design"], TOOLS),
        [Shares::default(); 3],
    );
    let cell = |shares: Shares| {
        format!(
            "{} ({})",
            percent(shares.found, 0),
            percent(shares.false_calls, 1)
        )
    };
    for (source, noise) in noises(data)? {
        for (name, design) in designs()? {
            let shares = measure(&noise, &design, RUNS, Some(rscript))?;
            overall
                .iter_mut()
                .zip(shares)
                .for_each(|(overall, own)| overall.add(own, 1.0 / 8.0));
            grid.row(&[source, name], shares.map(cell));
        }
    }
    grid.row(
        &["All", ""],
        overall.map(|shares| format!("**{}**", cell(shares))),
    );
    Ok(grid)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    #[ignore = "needs the shared data"]
    fn planted_rhythms_are_found_and_few_calls_are_false() {
        let mut overall = Shares::default();
        for (_, noise) in noises(&Data::shared()).unwrap() {
            for (_, design) in designs().unwrap() {
                overall.add(measure(&noise, &design, RUNS, None).unwrap()[0], 1.0 / 8.0);
            }
        }
        assert!(
            overall.found >= 0.42 && overall.false_calls <= 0.06,
            "{} {}",
            overall.found,
            overall.false_calls
        );
    }
}
