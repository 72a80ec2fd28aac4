use rhythm_core::Findings;

use crate::{
    Error, Pilot, Simulated, Simulation,
    measures::{Confusion, Performance},
};

/// Rhythmic rows over all repeats that bring the standard error of a share to about 0.01.
const RHYTHMIC_ROWS: usize = 2000;

/// The most experiments, and the most rows over all of them, that repeating may come to.
const MOST: (usize, usize) = (40, 200_000);

/// What one method can expect to find in a planned experiment.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Power {
    /// The detector's name.
    pub method: String,
    /// The share of rhythmic rows that were called.
    pub found: f64,
    /// The standard error of that share: the binomial one, or that between the experiments if it is
    /// larger.
    pub standard_error: f64,
    /// The share of an experiment's calls that were false, on average: the realised FDR.
    pub false_share: f64,
    /// The standard error of the false share, found in the same way.
    pub false_share_error: f64,
    /// The number of experiments simulated.
    pub experiments: usize,
}

impl Power {
    fn new(method: String, experiments: &[Confusion], rhythms: usize) -> Self {
        let calls = experiments.iter().map(|own| own.calls()).sum();
        let (found, standard_error) = mean_share(
            experiments,
            Confusion::sensitivity,
            rhythms * experiments.len(),
        );
        let (false_share, false_share_error) =
            mean_share(experiments, Confusion::false_share, calls);
        Self {
            method,
            found,
            standard_error,
            false_share,
            false_share_error,
            experiments: experiments.len(),
        }
    }
}

/// The mean of a share that rests on this many `rows` in all, and its standard error.
fn mean_share(experiments: &[Confusion], share: fn(Confusion) -> f64, rows: usize) -> (f64, f64) {
    let (shares, count) = (
        experiments.iter().copied().map(share),
        experiments.len() as f64,
    );
    let mean = shares.clone().sum::<f64>() / count;
    let squares: f64 = shares.map(|own| (own - mean).powi(2)).sum();
    let between = squares / (count * (count - 1.0).max(1.0));
    let binomial = mean * (1.0 - mean) / rows.max(1) as f64;
    (mean, between.max(binomial).sqrt())
}

impl Simulation {
    /// The share of rhythms that `analyse` finds at this false discovery rate, for each method
    /// that it runs.
    ///
    /// Power depends on the size of the table and its share of rhythms, so set [`Simulation::rows`]
    /// as in the real study. The experiment is repeated until about 2,000 rhythms have been drawn,
    /// but at most 40 times.
    ///
    /// ```
    /// use rhythm_core::Design;
    /// use rhythm_methods::Cosinor;
    /// use rhythm_null::Calibration;
    /// use rhythm_sim::Simulation;
    ///
    /// let planned = Simulation::new(Design::even(24, 2.0)?).rows(500, 4500).amplitude(2.0)?;
    /// let power = planned.power(0.05, |data| data.detect(&[&Cosinor::new()], &Calibration::new()))?;
    /// assert!(power[0].found > 0.9);
    /// # Ok::<(), rhythm_core::Error>(())
    /// ```
    ///
    /// # Errors
    /// Unless 0 < `fdr` ≤ 1 and some row is rhythmic, or as for [`Simulation::run`] and `analyse`.
    pub fn power<E: From<Error>>(
        &self,
        fdr: f64,
        analyse: impl FnMut(&Simulated) -> Result<Vec<Findings>, E>,
    ) -> Result<Vec<Power>, E> {
        self.power_like(None, fdr, analyse)
    }

    /// As [`Simulation::power`], with the noise of a `pilot` in place of the simulation's own. The
    /// tables are on the scale that the pilot was tested on, so `analyse` should not transform them.
    ///
    /// # Errors
    /// As for [`Simulation::power`].
    pub fn power_like<E: From<Error>>(
        &self,
        pilot: Option<&Pilot>,
        fdr: f64,
        mut analyse: impl FnMut(&Simulated) -> Result<Vec<Findings>, E>,
    ) -> Result<Vec<Power>, E> {
        Error::check(
            "the FDR",
            fdr,
            fdr > 0.0 && fdr <= 1.0,
            "above 0 and at most 1",
        )?;
        Error::check(
            "the number of rhythmic rows",
            0.0,
            self.rhythmic > 0,
            "at least 1",
        )?;
        let affordable = (MOST.1 / self.rhythmic.saturating_add(self.nulls)).clamp(1, MOST.0);
        let experiments = RHYTHMIC_ROWS.div_ceil(self.rhythmic).min(affordable);
        let mut methods: Vec<(String, Vec<Confusion>)> = Vec::new();
        for experiment in 0..experiments as u64 {
            let simulation = self.clone().seed(self.seed.wrapping_add(experiment << 32));
            let data = match pilot {
                Some(pilot) => pilot.imitate(simulation)?,
                None => simulation.run()?,
            };
            for (index, findings) in analyse(&data)?.into_iter().enumerate() {
                if index == methods.len() {
                    methods.push((findings.method().to_owned(), Vec::new()));
                }
                let calls = Performance::new(findings, data.truth())?.at_fdr(fdr);
                methods[index].1.push(calls);
            }
        }
        let power = |(method, calls): (String, Vec<_>)| Power::new(method, &calls, self.rhythmic);
        Ok(methods.into_iter().map(power).collect())
    }
}
