//! The test of each property that a background must have.

use ndarray::{Array2, Axis, s};
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;
use rand_xoshiro::Xoshiro256PlusPlus;
use rhythm_core::{
    Background, DEFAULT_SEED, Error, Noise, Sampler, Setup,
    numerics::{cosine_fit::CosineFit, kernel},
};

use super::{
    Property,
    tools::{Fault, auc, cosines, on_threads, require, spoil},
};

/// Rhythmic rows, then rows of noise. A background that learns from the table may assume that most
/// rows have no rhythm.
const ROWS: (usize, usize) = (101, 500);

/// Draws of one row may differ by this share of their size between blocks, through rounding.
const TOLERANCE: f64 = 1e-9;

type Test = fn(&Trial<'_>) -> Result<(), Fault>;

pub(super) const ALL: [(Property, Test); 7] = [
    (Property::Planning, |trial| trial.wrong_shape()),
    (Property::Draws, |trial| trial.draws()),
    (Property::Gaps, |trial| trial.gaps()),
    (Property::UntestableRows, |trial| trial.untestable_rows()),
    (Property::Blocks, |trial| trial.blocks()),
    (Property::Determinism, |trial| trial.determinism()),
    (Property::Sensitivity, |trial| trial.sensitivity()),
];

/// A background that accepts one setup, with tables to try it on.
pub(super) struct Trial<'a> {
    background: &'a dyn Background,
    setup: &'a Setup,
    complete: Array2<f64>,
    gappy: Array2<f64>,
}

/// The rows that have a stratum, and one imitation of each.
struct Drawn {
    rows: Vec<usize>,
    values: Array2<f64>,
}

impl Drawn {
    /// Draws `block` rows at a time, from normal numbers that depend only on `seed`.
    fn new(sampler: &dyn Sampler, table: &Array2<f64>, seed: u64, block: usize) -> Self {
        let has_stratum = |&row: &usize| sampler.stratum(row).is_some();
        let rows: Vec<usize> = (0..table.nrows()).filter(has_stratum).collect();
        let mut generator = Xoshiro256PlusPlus::seed_from_u64(seed);
        let normals = Array2::from_shape_simple_fn((rows.len(), sampler.normals()), || {
            generator.sample(StandardNormal)
        });
        // Infinity marks what the sampler leaves unwritten.
        let mut values = Array2::from_elem((rows.len(), table.ncols()), f64::INFINITY);
        let blocks = (rows.chunks(block)).zip(normals.axis_chunks_iter(Axis(0), block));
        for ((rows, normals), out) in blocks.zip(values.axis_chunks_iter_mut(Axis(0), block)) {
            sampler.draw_block(rows, normals, out);
        }
        Self { rows, values }
    }

    fn agrees_with(&self, other: &Self, tolerance: f64) -> bool {
        let same = |(a, b): (&f64, &f64)| {
            a.to_bits() == b.to_bits() || (a - b).abs() <= tolerance * (1.0 + a.abs())
        };
        self.rows == other.rows && self.values.iter().zip(&other.values).all(same)
    }

    /// Requires that at least nine in ten of the table's rows from `first` on were imitated, each
    /// by a finite value wherever it has one, and a gap elsewhere.
    fn imitates(&self, table: &Array2<f64>, first: usize) -> Result<(), Fault> {
        let start = self.rows.partition_point(|&row| row < first);
        let (imitated, asked) = (self.rows.len() - start, table.nrows() - first);
        require(10 * imitated >= 9 * asked, || {
            format!("only {imitated} of {asked} ordinary rows have a stratum")
        })?;
        for (&row, drawn) in self.rows.iter().zip(self.values.rows()).skip(start) {
            for (real, drawn) in table.row(row).iter().zip(drawn) {
                let sound = if real.is_nan() {
                    drawn.is_nan()
                } else {
                    drawn.is_finite()
                };
                require(sound, || {
                    format!("a draw has {drawn} where its row has {real}")
                })?;
            }
        }
        Ok(())
    }
}

impl<'a> Trial<'a> {
    pub(super) fn new(background: &'a dyn Background, setup: &'a Setup) -> Result<Self, Error> {
        let simulation = cosines(setup, ROWS)?;
        let complete = simulation.run()?.values;
        background.plan(setup, complete.view())?;
        Ok(Self {
            background,
            setup,
            complete,
            gappy: simulation.missing(0.15)?.run()?.values,
        })
    }

    fn draw_with(&self, table: &Array2<f64>, seed: u64, block: usize) -> Result<Drawn, Error> {
        let sampler = self.background.plan(self.setup, table.view())?;
        Ok(Drawn::new(&*sampler, table, seed, block))
    }

    fn draw(&self, table: &Array2<f64>) -> Result<Drawn, Error> {
        self.draw_with(table, DEFAULT_SEED, table.nrows())
    }

    fn wrong_shape(&self) -> Result<(), Fault> {
        let narrow = self.complete.slice(s![.., 1..]);
        require(self.background.plan(self.setup, narrow).is_err(), || {
            "it accepted a table that lacks a column".to_owned()
        })
    }

    fn draws(&self) -> Result<(), Fault> {
        let first = self.draw(&self.complete)?;
        first.imitates(&self.complete, 0)?;
        let second = self.draw_with(&self.complete, DEFAULT_SEED + 1, self.complete.nrows())?;
        let pairs = first.values.rows().into_iter().zip(second.values.rows());
        let fresh = pairs.filter(|(a, b)| a != b && a.iter().any(|&value| value != a[0]));
        require(2 * fresh.count() > first.rows.len(), || {
            "most draws are constant, or ignore their normal numbers".to_owned()
        })
    }

    fn gaps(&self) -> Result<(), Fault> {
        self.draw(&self.gappy)?.imitates(&self.gappy, 0)
    }

    fn untestable_rows(&self) -> Result<(), Fault> {
        let mut table = self.complete.clone();
        let spoilt = spoil(&mut table).len();
        self.draw(&table)?.imitates(&table, spoilt)
    }

    fn blocks(&self) -> Result<(), Fault> {
        for table in [&self.complete, &self.gappy] {
            let alone = self.draw_with(table, DEFAULT_SEED, 1)?;
            require(self.draw(table)?.agrees_with(&alone, TOLERANCE), || {
                "drawing rows one at a time changed them".to_owned()
            })?;
        }
        Ok(())
    }

    fn determinism(&self) -> Result<(), Fault> {
        let first = self.draw(&self.gappy)?;
        for threads in [1, 3] {
            let again = on_threads(threads, || self.draw(&self.gappy))?;
            require(first.agrees_with(&again, 0.0), || {
                "a second run drew other series from the same numbers".to_owned()
            })?;
        }
        Ok(())
    }

    fn sensitivity(&self) -> Result<(), Fault> {
        let cosine = CosineFit::new(self.setup, 1, Noise::INDEPENDENT)?;
        let cosine = kernel::plan(self.setup.design(), cosine);
        let drawn = self.draw(&self.complete)?;
        let of_rhythms = drawn.rows.partition_point(|&row| row < ROWS.0);
        let mut scores = cosine.score(self.complete.slice(s![..ROWS.0, ..]))?;
        scores.extend(cosine.score(drawn.values.slice(s![..of_rhythms, ..]))?);
        let auc = auc(scores, ROWS.0);
        require(auc > 0.7, || {
            format!("draws keep the rhythm: cosines have an AUC of {auc:.2} against their own")
        })
    }
}
