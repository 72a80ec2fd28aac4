use std::{f64::consts::TAU, fmt, sync::Arc};

use ndarray::Array2;
use rand::{Rng, RngExt, SeedableRng};
use rand_xoshiro::{SplitMix64, Xoshiro256PlusPlus};
use rayon::prelude::*;
use rhythm_core::{DEFAULT_SEED, Design, PeriodRange, Rhythm, Setup};

use crate::{Error, Moment, NoiseModel, Shape, Simulated, Spread, Truth, Waveform};

/// A recipe for a table with known answers: the rhythmic rows, then the nulls.
///
/// | Setting | Default |
/// |---|---|
/// | [`rows`](Self::rows) | 1,000 rhythmic and 1,000 null |
/// | [`waveforms`](Self::waveforms), [`null`](Self::null) | cosine, flat |
/// | [`amplitude`](Self::amplitude), [`period`](Self::period) | 2, 24 |
/// | [`noise`](Self::noise) | independent Gaussian, SD 1 |
/// | [`missing`](Self::missing), [`drift`](Self::drift) | none |
///
/// ```
/// use rhythm_core::Design;
/// use rhythm_sim::{NoiseModel, Shape, Simulation};
///
/// let data = Simulation::new(Design::replicated(12, 4.0, 2)?)
///     .rows(100, 400)
///     .waveforms(Shape::STATIONARY)
///     .amplitude(1.0..=3.0)?
///     .noise(NoiseModel::default().ar1(0.5)?)
///     .missing(0.1)?
///     .run()?;
/// assert_eq!(data.values().dim(), (500, 24));
/// assert!(data.truth()[99].is_rhythmic() && !data.truth()[100].is_rhythmic());
/// # Ok::<(), rhythm_core::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Simulation {
    design: Design,
    /// The time over which the noise's AR(1) coefficient applies.
    step: f64,
    pub(crate) rhythmic: usize,
    pub(crate) nulls: usize,
    waveforms: Vec<Curve>,
    null: Curve,
    amplitude: Spread,
    period: Spread,
    search: Option<PeriodRange>,
    noise: NoiseModel,
    missing: f64,
    drift: f64,
    pub(crate) seed: u64,
}

/// A waveform with a name that all its rows share.
#[derive(Clone)]
struct Curve(Arc<dyn Waveform>, Arc<str>);

impl Curve {
    fn new(waveform: impl Waveform + 'static) -> Self {
        let name = waveform.name().into();
        Self(Arc::new(waveform), name)
    }
}

impl fmt::Debug for Curve {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.1)
    }
}

impl Simulation {
    /// The most rows in one table.
    pub const MAX_ROWS: usize = 10_000_000;

    /// The most values in one table.
    pub const MAX_VALUES: usize = 250_000_000;

    /// The default recipe on `design`.
    pub fn new(design: Design) -> Self {
        Self {
            step: design.step(),
            design,
            rhythmic: 1000,
            nulls: 1000,
            waveforms: vec![Curve::new(Shape::Cosine)],
            null: Curve::new(Shape::Flat),
            amplitude: 2.0.into(),
            period: 24.0.into(),
            search: None,
            noise: NoiseModel::default(),
            missing: 0.0,
            drift: 0.0,
            seed: DEFAULT_SEED,
        }
    }

    /// Samples the same process at other times. An AR(1) coefficient still applies over the first
    /// design's step, so that designs can be compared.
    pub fn design(self, design: Design) -> Self {
        Self { design, ..self }
    }

    /// Sets the numbers of rows with and without a rhythm.
    pub fn rows(self, rhythmic: usize, nulls: usize) -> Self {
        Self {
            rhythmic,
            nulls,
            ..self
        }
    }

    /// Gives all rhythmic rows one waveform.
    pub fn waveform(self, waveform: impl Waveform + 'static) -> Self {
        self.waveforms([waveform])
    }

    /// Deals these waveforms to the rhythmic rows in turn.
    pub fn waveforms(self, waveforms: impl IntoIterator<Item = impl Waveform + 'static>) -> Self {
        let waveforms = waveforms.into_iter().map(Curve::new).collect();
        Self { waveforms, ..self }
    }

    /// Sets the course of the null rows, such as [`Shape::Linear`].
    pub fn null(self, null: impl Waveform + 'static) -> Self {
        Self {
            null: Curve::new(null),
            ..self
        }
    }

    /// Sets the amplitude, or the range that it is uniform on.
    ///
    /// # Errors
    /// Unless it is between 0 and 1e9.
    pub fn amplitude(self, amplitude: impl Into<Spread>) -> Result<Self, Error> {
        let amplitude = amplitude
            .into()
            .within(0.0..=1e9, "the amplitude", "between 0 and 1e9")?;
        Ok(Self { amplitude, ..self })
    }

    /// Sets the true period, or the range that it is uniform on.
    ///
    /// # Errors
    /// Unless it is between 1e-9 and 1e9.
    pub fn period(self, period: impl Into<Spread>) -> Result<Self, Error> {
        let period = period
            .into()
            .within(1e-9..=1e9, "the period", "between 1e-9 and 1e9")?;
        Ok(Self { period, ..self })
    }

    /// Sets the periods that detectors search, in place of the true period's
    /// [`Spread::search_range`].
    pub fn search(self, periods: PeriodRange) -> Self {
        Self {
            search: Some(periods),
            ..self
        }
    }

    /// Sets the noise.
    pub fn noise(self, noise: NoiseModel) -> Self {
        Self { noise, ..self }
    }

    /// Drops each value with probability `share`.
    ///
    /// # Errors
    /// Unless 0 ≤ `share` ≤ 1.
    pub fn missing(self, share: f64) -> Result<Self, Error> {
        let valid = (0.0..=1.0).contains(&share);
        let missing = Error::check("the share missing", share, valid, "between 0 and 1")?;
        Ok(Self { missing, ..self })
    }

    /// Adds one cosine of this amplitude to every row's signal, as an artefact that is no part of
    /// the truth. For counts it is sequencing depth that follows the clock, in log2 units.
    ///
    /// # Errors
    /// Unless 0 ≤ `amplitude` ≤ 1e9.
    pub fn drift(self, amplitude: f64) -> Result<Self, Error> {
        let valid = (0.0..=1e9).contains(&amplitude);
        let drift = Error::check("the drift", amplitude, valid, "between 0 and 1e9")?;
        Ok(Self { drift, ..self })
    }

    /// Sets the seed. The table depends on it, and not on the number of threads.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Draws the table.
    ///
    /// # Errors
    /// If there are no waveforms, or the table passes [`Self::MAX_ROWS`] or [`Self::MAX_VALUES`].
    pub fn run(&self) -> Result<Simulated, Error> {
        let any = !self.waveforms.is_empty();
        Error::check("the number of waveforms", 0.0, any, "at least 1")?;
        let (rows, samples) = (
            self.rhythmic.saturating_add(self.nulls),
            self.design.samples(),
        );
        let (values, truth) = draw_rows(rows, samples, self.seed, |row, values, rng| {
            let truth = self.signal(row, values, rng);
            self.noise.add(&self.design, self.step, values, rng);
            for value in values.iter_mut().filter(|_| rng.random_bool(self.missing)) {
                *value = f64::NAN;
            }
            truth
        })?;
        let periods = self.search.map_or_else(|| self.period.search_range(), Ok)?;
        let setup = Setup::new(self.design.clone(), periods);
        Ok(Simulated {
            setup,
            values,
            truth,
        })
    }

    fn signal(&self, row: usize, values: &mut [f64], rng: &mut impl Rng) -> Truth {
        let Curve(waveform, name) = match row < self.rhythmic {
            true => &self.waveforms[row % self.waveforms.len()],
            false => &self.null,
        };
        let (amplitude, period) = (self.amplitude.draw(rng), self.period.draw(rng));
        let (phase, chance): (f64, f64) = rng.random();
        for (value, time) in values.iter_mut().zip(self.design.times()) {
            let cycles = time / period;
            let angle = TAU * (cycles - phase);
            *value = waveform.value(Moment {
                angle,
                cycles,
                amplitude,
                chance,
            });
            if self.drift > 0.0 {
                *value += self.drift * (TAU * time / self.period.middle()).cos();
            }
        }
        let rhythm = |peak| Rhythm::new(period, (phase + peak) * period, amplitude, 0.0);
        Truth {
            waveform: name.clone(),
            rhythm: waveform.peak().map(rhythm),
            damping: None,
        }
    }
}

/// Lets `draw` fill each row of a table, with a generator of the row's own.
pub(crate) fn draw_rows(
    rows: usize,
    samples: usize,
    seed: u64,
    draw: impl Fn(usize, &mut [f64], &mut Xoshiro256PlusPlus) -> Truth + Sync,
) -> Result<(Array2<f64>, Vec<Truth>), Error> {
    Error::check_limit("rows", rows, Simulation::MAX_ROWS)?;
    Error::check_limit(
        "values",
        rows.saturating_mul(samples),
        Simulation::MAX_VALUES,
    )?;

    // Scrambled, so that neighbouring seeds share no rows.
    let first = SplitMix64::seed_from_u64(seed).next_u64();
    let mut values = Array2::zeros((rows, samples));
    let cells = values.as_slice_mut().unwrap_or_default();
    let truth = cells
        .par_chunks_mut(samples)
        .enumerate()
        .map(|(row, values)| {
            let mut rng = Xoshiro256PlusPlus::seed_from_u64(first.wrapping_add(row as u64));
            draw(row, values, &mut rng)
        });
    let truth = truth.collect();
    Ok((values, truth))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn simulation() -> Simulation {
        Simulation::new(Design::new([30.0, 18.0, 21.5, 18.0]).unwrap())
    }

    #[test]
    fn the_truth_redraws_a_noiseless_cosine() {
        let simulation = simulation().noise(NoiseModel::gaussian(0.0).unwrap());
        let data = simulation.period(18.0..=30.0).unwrap().run().unwrap();
        for (row, truth) in data.values().rows().into_iter().zip(data.truth()) {
            for (value, &time) in row.iter().zip(data.design().times()) {
                let expected = truth.rhythm.map_or(0.0, |rhythm| rhythm.value_at(time));
                assert!((value - expected).abs() < 1e-9);
            }
        }
        assert_eq!(
            data.setup().periods(),
            PeriodRange::new(18.0, 30.0).unwrap()
        );
    }

    #[test]
    fn the_table_depends_on_the_seed_alone() {
        let run = |threads, seed| {
            let pool = rayon::ThreadPoolBuilder::new()
                .num_threads(threads)
                .build()
                .unwrap();
            pool.install(|| simulation().seed(seed).run().unwrap())
        };
        assert_eq!(run(1, 1).values(), run(3, 1).values());
        let (one, two) = (run(1, 1), run(1, 2));
        assert!(
            one.values()
                .column(0)
                .iter()
                .all(|&a| two.values().iter().all(|&b| a != b))
        );
        assert_eq!(one.setup().periods(), PeriodRange::CIRCADIAN);
    }

    #[test]
    fn drops_the_share_asked_for_and_refuses_the_impossible() {
        let data = simulation().missing(0.2).unwrap().run().unwrap();
        assert!((1500..1700).contains(&data.values().iter().filter(|v| v.is_nan()).count()));
        assert!(simulation().rows(usize::MAX, 1).run().is_err());
        assert!(simulation().waveforms(Vec::<Shape>::new()).run().is_err());
        assert!(simulation().period(0.0).is_err() && simulation().missing(f64::NAN).is_err());
    }
}
