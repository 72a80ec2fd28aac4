//! The chi-square periodogram (Enright 1965; Sokolove & Bushell 1978).
//!
//! **Statistic.** The series is folded at each trial period into bins of phase. Qp is the number of
//! values times the share of their variance that lies between those bins. The published p is its
//! chi-square tail at the best period, with no allowance for the other periods tried.
//!
//! **Assumptions.** Several cycles, a steady period and a level baseline. Any waveform, any times
//! and any gaps will do.
//!
//! **Departures.** The last, incomplete cycle is used too. Periods are tried every 1/240 of the
//! range's middle, whether or not that is whole steps. The one with the least variance within its
//! bins wins, as the smallest p favours short periods when cycles are few. There is a bin for each
//! step, but at most 240 and at most one for every two times. Peak time and amplitude are those of
//! the cosine at the winning period.
//!
//! **Cost.** One addition for each sample and trial period.

use rhythm_core::{
    Error, Fit, Flags, Plan, Rhythm, Setup,
    numerics::{
        batch::{Batch, Needs},
        cholesky,
        kernel::{self, Kernel},
        lanes::*,
    },
};
use statrs::function::gamma::checked_gamma_ur;

use crate::single::planned_detector;

pub(crate) const NAME: &str = "chi-square";

/// Six minutes of a day, as activity software customarily uses for both bins and periods.
const PARTS_OF_A_CYCLE: f64 = 240.0;

/// The most trial periods, however wide the range.
const MOST_PERIODS: f64 = 400.0;

/// Two bins of phase, with two times each.
const FEWEST_TIMES: usize = 4;

/// The chi-square periodogram. See the [module](self) for the method.
///
/// ```
/// use rhythm_core::{Detector, PeriodRange, Series};
/// use rhythm_methods::ChiSquare;
///
/// // Ten days of running, for 9 hours in every 23.5.
/// let times: Vec<f64> = (0..480).map(|step| 0.5 * f64::from(step)).collect();
/// let turns: Vec<f64> = times.iter().map(|time| if time % 23.5 < 9.0 { 40.0 } else { 1.0 }).collect();
/// let fit = ChiSquare::new().fit(Series::new(&times, &turns, PeriodRange::CIRCADIAN)?)?;
/// assert!((fit.rhythm.unwrap().period - 23.5).abs() < 1e-9);
/// # Ok::<(), rhythm_core::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct ChiSquare;

impl ChiSquare {
    /// The method has no settings.
    pub const fn new() -> Self {
        Self
    }

    fn prepare(&self, setup: &Setup) -> Result<Box<dyn Plan>, Error> {
        setup.refuse_covariates(NAME)?;
        setup.require_times(NAME, FEWEST_TIMES)?;
        let (design, range) = (setup.design(), setup.periods());
        let ages: Vec<f64> = design
            .in_time_order(design.times())
            .iter()
            .map(|time| time - design.start())
            .collect();
        let step = design.grid().map_or(design.step(), |grid| grid.step());
        let most_bins = PARTS_OF_A_CYCLE.min((design.distinct_times().len() / 2) as f64);
        let fold = |period: f64| {
            // The nudges keep rounding from deciding what lies exactly halfway.
            let bins = (period / step + 1e-6).round().clamp(2.0, most_bins);
            let bin = |age: &f64| ((age / period * bins + 1e-6).round() % bins) as u8;
            Fold {
                period,
                bins: bins as usize,
                bin_of_sample: ages.iter().map(bin).collect(),
            }
        };
        let spaces = PARTS_OF_A_CYCLE * (range.longest() - range.shortest()) / range.middle();
        let periods = range.spaced(spaces.round().clamp(1.0, MOST_PERIODS) as usize + 1);
        let folds = periods.into_iter().map(fold).collect();
        Ok(kernel::plan(
            design,
            ChiSquareKernel {
                start: design.start(),
                folds,
                ages,
            },
        ))
    }
}

planned_detector!(ChiSquare[Linear]);

/// One trial period.
struct Fold {
    period: f64,
    bins: usize,
    bin_of_sample: Vec<u8>,
}

struct ChiSquareKernel {
    start: f64,
    /// Each sample's time since the start.
    ages: Vec<f64>,
    folds: Vec<Fold>,
}

struct Work<S: Simd> {
    /// One for every value of a `u8`, so that indexing needs no check.
    sums: Box<[Lanes<S>; 256]>,
    /// For each fold, 1 over the number of values in each bin, or 0.
    weights: Vec<Vec<Lanes<S>>>,
    /// For each fold, one less than the number of bins with values.
    freedoms: Vec<Lanes<S>>,
    statistics: Vec<Lanes<S>>,
    /// Each statistic as a standard normal deviate.
    deviates: Vec<Lanes<S>>,
    /// For each fold, the mean square within its bins, negated.
    tightness: Vec<Lanes<S>>,
}

impl Fold {
    #[inline(always)]
    fn add_up<'a, S: Simd>(
        &self,
        simd: S,
        values: &[Lanes<S>],
        sums: &'a mut [Lanes<S>; 256],
    ) -> &'a [Lanes<S>] {
        sums[..self.bins].fill(splat(simd, 0.0));
        for (&bin, &value) in self.bin_of_sample.iter().zip(values) {
            sums[usize::from(bin)] += value;
        }
        &sums[..self.bins]
    }
}

impl ChiSquareKernel {
    /// The coefficients of a constant, a cosine and a sine at each lane's own period.
    #[simd]
    fn cosine<S: Simd>(&self, batch: &Batch<S>, period: Lanes<S>) -> [Lanes<S>; 3] {
        let zero = splat(batch.simd, 0.0);
        let (mut products, mut sums) = ([zero; cholesky::triangle(3)], [zero; 3]);
        for ((&age, &mask), &value) in self.ages.iter().zip(&batch.mask).zip(&batch.centred) {
            let (cos, sin) = cos_sin((zero + age) / period);
            let columns = [mask, mask * cos, mask * sin];
            for row in 0..3 {
                sums[row] += columns[row] * value;
                for column in 0..=row {
                    products[cholesky::triangle(row) + column] += columns[row] * columns[column];
                }
            }
        }
        cholesky::factor(3, &mut products, batch.count * 1e-9);
        cholesky::solve(&products, &mut sums);
        sums
    }
}

impl Kernel for ChiSquareKernel {
    type Work<S: Simd> = Work<S>;

    fn needs(&self) -> Needs {
        Needs::times(FEWEST_TIMES)
    }

    fn work<S: Simd>(&self, simd: S) -> Work<S> {
        let one_a_fold = || zeros(simd, self.folds.len());
        Work {
            sums: Box::new([splat(simd, 0.0); 256]),
            weights: self
                .folds
                .iter()
                .map(|fold| zeros(simd, fold.bins))
                .collect(),
            freedoms: one_a_fold(),
            statistics: one_a_fold(),
            deviates: one_a_fold(),
            tightness: one_a_fold(),
        }
    }

    /// Half the signed square of the largest deviate, by Wilson & Hilferty's (1931) cube root.
    #[simd]
    fn score<S: Simd>(&self, batch: &Batch<S>, work: &mut Work<S>) -> Lanes<S> {
        let simd = batch.simd;
        for (at, fold) in self.folds.iter().enumerate() {
            if batch.new_mask {
                let mut filled = splat(simd, 0.0);
                for (weight, &count) in
                    work.weights[at]
                        .iter_mut()
                        .zip(fold.add_up(simd, &batch.mask, &mut work.sums))
                {
                    *weight = guarded_inverse(count, 0.5);
                    filled += count.min(1.0);
                }
                work.freedoms[at] = (filled - 1.0).max(1.0);
            }
            let mut between = splat(simd, 0.0);
            for (&sum, &weight) in fold
                .add_up(simd, &batch.centred, &mut work.sums)
                .iter()
                .zip(&work.weights[at])
            {
                between = (sum * sum).mul_add(weight, between);
            }
            work.statistics[at] = between * batch.count / batch.squares;
            let root = exp(ln((work.statistics[at] / work.freedoms[at]).max(1e-12)) / 3.0);
            let variance = work.freedoms[at].recip() * (2.0 / 9.0);
            work.deviates[at] = (root - 1.0 + variance) / variance.sqrt();
            let within = (batch.count - 1.0 - work.freedoms[at]).max(1.0);
            work.tightness[at] = (between - batch.squares) / within;
        }
        let (best, _) = largest(simd, &work.deviates);
        best * best.abs() * 0.5
    }

    fn describe<S: Simd>(&self, batch: &Batch<S>, work: &mut Work<S>, fits: &mut [Fit]) {
        let (_, tightest) = largest(batch.simd, &work.tightness);
        // Periods that fold the samples alike tie, and the middle one stands for them.
        let winners: [usize; LANES] = std::array::from_fn(|lane| {
            let first = tightest[lane] as usize;
            let same = |other: &&Fold| other.bin_of_sample == self.folds[first].bin_of_sample;
            first + self.folds[first + 1..].iter().take_while(same).count() / 2
        });
        let periods = Lanes::from_fn(batch.simd, |lane| self.folds[winners[lane]].period);
        let [level, cos, sin] = self.cosine(batch, periods);
        for (lane, fit) in fits.iter_mut().enumerate() {
            let (winner, period) = (winners[lane], periods[lane]);
            let (statistic, freedom) = (work.statistics[winner][lane], work.freedoms[winner][lane]);
            let peak_time =
                self.start + period * sin[lane].atan2(cos[lane]) / std::f64::consts::TAU;
            fit.statistic = Some(statistic);
            fit.p_nominal = Some(checked_gamma_ur(freedom / 2.0, statistic / 2.0).unwrap_or(1.0));
            fit.rhythm = Some(Rhythm::new(
                period,
                peak_time,
                cos[lane].hypot(sin[lane]),
                level[lane],
            ));
            fit.flags.set(
                Flags::PERIOD_AT_BOUND,
                (winner == 0) != (winner + 1 == self.folds.len()),
            );
        }
    }
}

#[cfg(test)]
mod tests {
    use rhythm_core::{Detector, PeriodRange, Series};

    use super::*;

    /// Sokolove & Bushell's formula, on a table of whole cycles.
    #[test]
    fn is_the_published_statistic_on_whole_cycles() {
        let (period, cycles) = (24, 5);
        let times: Vec<f64> = (0..period * cycles).map(|hour| hour as f64).collect();
        let values: Vec<f64> = times
            .iter()
            .map(|t| (t * t).sin() + f64::from(t % 24.0 < 7.0))
            .collect();
        let series = Series::new(&times, &values, PeriodRange::fixed(24.0).unwrap()).unwrap();
        let column = |hour| values[hour..].iter().step_by(period).sum::<f64>() / cycles as f64;
        let between: f64 = (0..period)
            .map(|hour| (column(hour) - series.mean()).powi(2))
            .sum();
        let total: f64 = values
            .iter()
            .map(|value| (value - series.mean()).powi(2))
            .sum();
        let expected = (cycles * values.len()) as f64 * between / total;

        let fit = ChiSquare::new().fit(series).unwrap();
        assert!((fit.statistic.unwrap() - expected).abs() < 1e-9);
        let tail = statrs::distribution::ChiSquared::new(23.0).unwrap();
        let p = statrs::distribution::ContinuousCDF::sf(&tail, expected);
        assert!((fit.p_nominal.unwrap() / p - 1.0).abs() < 1e-9);
        assert!((fit.rhythm.unwrap().peak_time - 3.0).abs() < 1.0);
    }
}
