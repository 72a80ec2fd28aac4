//! Keeps the costlier methods quick on very long series.
//!
//! Calibration scores thousands of series, which at 20,000 samples takes JTK_CYCLE minutes. Past
//! [`LONG`] samples the score is therefore that of a *digest*: means of neighbouring samples. The
//! background goes through the same step, so calibrated p-values still hold. The published
//! statistic, p and estimates are still those of the whole series, where that fits in memory.

use std::ops::Range;

use rhythm_core::{
    Design, Error, Fit, Flags, Plan, Setup,
    ndarray::{Array2, ArrayView2},
};

/// Up to this many samples, a whole calibration takes a second or so.
const LONG: usize = 2000;

/// The means that a digest aims at. It may have twice as many, and then leaves out the rest.
const MEANS: usize = 500;

/// The fewest means in the shortest period. They flatten a cosine by 3%.
const MEANS_PER_PERIOD: f64 = 8.0;

/// The samples times the [drift](Setup::drift) at which a scan of periods needs about 200 MB.
const LARGEST_SCAN: f64 = 7e5;

/// How a method's memory grows.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Memory {
    /// With the samples.
    Linear,
    /// With the samples times the cycles, as that of a scan of cosines does.
    Scan,
}

struct Digested {
    /// The columns in time order.
    order: Vec<usize>,
    /// The places in `order` that each mean is of.
    runs: Vec<Range<usize>>,
    digest: Box<dyn Plan>,
    whole: Option<Box<dyn Plan>>,
}

/// The plan that `prepare` makes, scoring a digest if the series is long.
pub(crate) fn when_long(
    setup: &Setup,
    memory: Memory,
    prepare: impl Fn(&Setup) -> Result<Box<dyn Plan>, Error>,
) -> Result<Box<dyn Plan>, Error> {
    let design = setup.design();
    if design.samples() <= LONG || design.has_effects() {
        return prepare(setup);
    }
    let (runs, times) = runs(setup);
    let Ok(digest) = prepare(&Setup::new(Design::new(times)?, setup.periods())) else {
        return prepare(setup);
    };
    let fits = memory == Memory::Linear || design.samples() as f64 * setup.drift() <= LARGEST_SCAN;
    Ok(Box::new(Digested {
        order: design.order().to_vec(),
        runs,
        digest,
        whole: fits.then(|| prepare(setup)).transpose()?,
    }))
}

/// The runs of samples that are averaged, and the time of each.
fn runs(setup: &Setup) -> (Vec<Range<usize>>, Vec<f64>) {
    let design = setup.design();
    let times = design.in_time_order(design.times());
    // Half a step of slack, so that rounded times fill equal runs.
    let steps = (1.001 * setup.periods().shortest() / MEANS_PER_PERIOD / design.step())
        .floor()
        .max(1.0);
    let (reach, most) = ((steps - 0.5) * design.step(), times.len().div_ceil(MEANS));
    let (mut runs, mut first) = (Vec::new(), 0);
    while first < times.len() && runs.len() < 2 * MEANS {
        let count = times[first..]
            .partition_point(|time| time - times[first] <= reach)
            .clamp(1, most);
        runs.push(first..first + count);
        first += count;
    }
    // One offset for all keeps even times even, although the last run may be short.
    let offset = (times[runs[0].end - 1] - times[0]) / 2.0;
    let times = runs.iter().map(|run| times[run.start] + offset).collect();
    (runs, times)
}

impl Digested {
    fn means(&self, rows: ArrayView2<'_, f64>) -> Array2<f64> {
        Array2::from_shape_fn((rows.nrows(), self.runs.len()), |(row, run)| {
            let (row, columns) = (rows.row(row), &self.order[self.runs[run].clone()]);
            // Dividing first keeps the sum from overflowing.
            let (mut sum, mut count, share) =
                (0.0, 0.0, (columns.len().next_power_of_two() as f64).recip());
            for value in columns
                .iter()
                .map(|&column| row[column])
                .filter(|value| !value.is_nan())
            {
                (sum, count) = (sum + value * share, count + share);
            }
            sum / count
        })
    }
}

impl Plan for Digested {
    fn samples(&self) -> usize {
        self.order.len()
    }

    fn score_block(&self, rows: ArrayView2<'_, f64>, scores: &mut [f64]) {
        self.digest.score_block(self.means(rows).view(), scores);
    }

    fn fit_block(&self, rows: ArrayView2<'_, f64>, fits: &mut [Fit]) {
        self.digest.fit_block(self.means(rows).view(), fits);
        for fit in fits.iter_mut().filter(|fit| fit.is_tested()) {
            fit.flags |= Flags::AVERAGED;
        }
        let Some(whole) = &self.whole else { return };
        let mut exact = vec![Fit::default(); fits.len()];
        whole.fit_block(rows, &mut exact);
        for (fit, mut exact) in fits.iter_mut().zip(exact) {
            // A status must go with its score, unless the row cannot be tested at all.
            if exact.status == fit.status {
                exact.score = fit.score;
                *fit = exact;
            } else if !exact.is_tested() {
                *fit = exact;
            }
        }
    }

    fn has_exponential_tail(&self) -> bool {
        self.digest.has_exponential_tail()
    }

    fn smallest_p_nominal(&self) -> f64 {
        self.whole
            .as_ref()
            .unwrap_or(&self.digest)
            .smallest_p_nominal()
    }
}

#[cfg(test)]
mod tests {
    use rhythm_core::{Detector, PeriodRange, Series};

    use super::*;
    use crate::{Jtk, LombScargle, jtk::References};

    fn wave(times: &[f64]) -> Vec<f64> {
        let value =
            |t: &f64| ((t - 5.0) * std::f64::consts::TAU / 25.0).cos() + (1e3 * t * t).sin();
        times.iter().map(value).collect()
    }

    #[test]
    fn the_published_statistic_is_still_that_of_every_sample() {
        let times: Vec<f64> = (0..2400).map(|step| f64::from(step) / 6.0).collect();
        let values = wave(&times);
        let series = Series::new(&times, &values, PeriodRange::CIRCADIAN).unwrap();
        let all = References::new(&series.setup().unwrap())
            .unwrap()
            .statistics(&values)
            .unwrap();
        let fit = Jtk::new().fit(series).unwrap();
        assert_eq!(
            fit.statistic,
            all.iter().map(|s| s.abs() as f64).reduce(f64::max)
        );

        let plan = Jtk.plan(&series.setup().unwrap()).unwrap();
        assert_eq!(plan.score(series.as_row()).unwrap(), [fit.score]);
    }

    #[test]
    fn a_scan_too_large_for_memory_gives_the_digests_estimates() {
        let times: Vec<f64> = (0..20_000).map(f64::from).collect();
        let values = wave(&times);
        let fit = LombScargle::new()
            .fit(Series::new(&times, &values, PeriodRange::CIRCADIAN).unwrap())
            .unwrap();
        let rhythm = fit.rhythm.unwrap();
        assert!(
            (rhythm.period - 25.0).abs() < 0.02 && (rhythm.peak_time - 5.0).abs() < 0.4,
            "{rhythm}"
        );
        assert_eq!((fit.n, fit.flags), (2 * MEANS, Flags::AVERAGED));
    }

    #[test]
    fn replicates_stay_replicates() {
        let design = Design::replicated(6, 4.0, 1000).unwrap();
        let (runs, times) = runs(&Setup::new(design.clone(), PeriodRange::CIRCADIAN));
        assert_eq!(
            runs.iter().map(ExactSizeIterator::len).sum::<usize>(),
            design.samples()
        );
        assert_eq!(
            Design::new(times).unwrap().distinct_times(),
            design.distinct_times()
        );
    }
}
