use rhythm_core::Findings;

use crate::{Error, Simulated, Simulation, measures::Performance};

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
    /// The binomial standard error of that share, from the number of rhythms simulated.
    pub standard_error: f64,
    /// The share of an experiment's calls that were false, on average: the realised FDR.
    pub false_share: f64,
    /// The number of experiments simulated.
    pub experiments: usize,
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
        let mut powers = Vec::new();
        for experiment in 0..experiments as u64 {
            let data = self
                .clone()
                .seed(self.seed.wrapping_add(experiment << 32))
                .run()?;
            for (index, findings) in analyse(&data)?.into_iter().enumerate() {
                if index == powers.len() {
                    let method = findings.method().to_owned();
                    powers.push(Power {
                        method,
                        found: 0.0,
                        standard_error: 0.0,
                        false_share: 0.0,
                        experiments,
                    });
                }
                let calls = Performance::new(findings, data.truth())?.at_fdr(fdr);
                powers[index].found += calls.sensitivity();
                powers[index].false_share += calls.false_share();
            }
        }
        for power in &mut powers {
            power.found /= experiments as f64;
            let rhythms = (experiments * self.rhythmic) as f64;
            power.standard_error = (power.found * (1.0 - power.found) / rhythms).sqrt();
            power.false_share /= experiments as f64;
        }
        Ok(powers)
    }
}
