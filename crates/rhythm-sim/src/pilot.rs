use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use rhythm_core::{Learnt, RowPrior};

use crate::{Error, NoiseModel, Simulated, Simulation};

/// Rows of less weight are genes with a few reads, in which no design finds a rhythm.
const LEAST_WEIGHT: f64 = 0.5;

/// The noise of a real table, for [`Simulation::power_like`].
///
/// Each simulated row takes the level of one of the pilot's rows, and the SD expected of that row.
/// All take the pilot's typical correlation and drift.
#[derive(Clone, Debug)]
pub struct Pilot {
    /// In order of SD.
    rows: Vec<RowPrior>,
    /// With an SD of 1.
    noise: NoiseModel,
    /// The time over which the noise's AR(1) coefficient applies.
    step: f64,
}

impl Pilot {
    /// Takes what a background learnt of a table.
    ///
    /// # Errors
    /// If the table was too small to learn the size of its noise.
    pub fn new(learnt: &Learnt) -> Result<Self, Error> {
        // An SD that was not learnt is left at exactly 1.
        let is_usable = |row: &&RowPrior| row.weight >= LEAST_WEIGHT && row.sd != 1.0;
        let mut rows: Vec<RowPrior> = learnt.rows.iter().filter(is_usable).copied().collect();
        if rows.is_empty() {
            let reason = "the pilot has too few rows or samples to tell the size of its noise";
            return Err(Error::unsuitable("the power study", reason));
        }
        rows.sort_by(|a, b| a.sd.total_cmp(&b.sd));

        let (typical, design) = (learnt.setup.noise(), learnt.setup.design());
        // The learnt SD is that between replicates, and the learnt white share is that of their
        // mean. The simulator counts both from the whole variance of one sample.
        let (shared, own) = (typical.shared(), 1.0 - typical.shared());
        rows.iter_mut().for_each(|row| row.sd /= own.sqrt());
        let replicates = design.samples() as f64 / design.distinct_times().len() as f64;
        let white = (typical.white() * (replicates * shared + own)).clamp(0.0, own);
        // A line that rises by c from end to end has a variance of about c² / 12.
        let noise = NoiseModel::default()
            .ar1(typical.coefficient())?
            .shared((shared / (1.0 - white)).min(1.0))?
            .white(white)?
            .trend((12.0 * typical.trend()).sqrt())?;
        let step = design.step();
        Ok(Self { rows, noise, step })
    }

    /// The number of the pilot's rows that are imitated.
    pub fn rows(&self) -> usize {
        self.rows.len()
    }

    /// The median of their SDs, on the scale that was tested.
    pub fn typical_sd(&self) -> f64 {
        self.rows[self.rows.len() / 2].sd
    }

    /// The table of `simulation`, with this noise in place of its own.
    pub(crate) fn imitate(&self, simulation: Simulation) -> Result<Simulated, Error> {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(!simulation.seed);
        let mut data = simulation.noise(NoiseModel::gaussian(0.0)?).run()?;
        let mut noise = vec![0.0; data.values.ncols()];
        for mut row in data.values.rows_mut() {
            let RowPrior { level, sd, .. } = self.rows[rng.random_range(0..self.rows.len())];
            noise.fill(0.0);
            (self.noise).add(data.setup.design(), self.step, &mut noise, &mut rng);
            for (value, noise) in row.iter_mut().zip(&noise) {
                *value += level + sd * noise;
            }
        }
        Ok(data)
    }
}
