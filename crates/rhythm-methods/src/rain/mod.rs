//! RAIN (Thaben & Westermark 2014), in its "independent" form.
//!
//! **Statistic.** Samples are pooled by their place in the cycle. A template has a period, a peak
//! and a trough, and counts the pairs of values that fall from peak to trough and rise back. Each
//! count has an exact p, and the smallest is the fit's statistic. The published p combines them all
//! by the adaptive Benjamini-Hochberg rule, and is too small. The fit's model names the best
//! template's time from peak to trough, as in `fall_8`.
//!
//! **Assumptions.** Times on an even grid, which may have empty slots, with any replicates and
//! gaps. Ties count as pairs out of order.
//!
//! **Departures.** Calibration uses a smooth summary of the standardised counts, which needs no
//! exact null. Amplitude and baseline, which the original lacks, are those of the least-squares
//! cosine. Uneven times, and grids so fine that they would give over 5,000 templates, are rounded.
//! Large designs take a beta approximation to the null: those of over 150 samples, and rows with
//! gaps in smaller ones, such as two days of hourly samples.
//!
//! **Cost.** For each period, one comparison for each pair of samples (one sort for all periods
//! beyond 160 samples), and a few additions for each template.

mod adaptive_bh;
mod null;
mod p_values;
mod slopes;
mod templates;

use rhythm_core::{
    Detector, Error, Fit, Flags, Plan, Rhythm, Series, Setup,
    numerics::{
        batch::{Batch, Needs},
        cosine_fit::{self, CosineFit},
        kernel::{self, Kernel},
        lanes::*,
    },
    score_by_plan,
};

use crate::pair_counts::{PairCounts, pairs, tie_correction};
use adaptive_bh::AdaptiveBh;
use p_values::{Memo, PValues};
use slopes::{Moments, Slopes};
use templates::Templates;

pub(crate) const NAME: &str = "rain";

/// RAIN. See the [module](self) for the method.
///
/// ```
/// use rhythm_core::{Detector, PeriodRange, Series};
///
/// let times: Vec<f64> = (0..12).map(|i| 4.0 * f64::from(i)).collect();
/// let values = [2.0, 6.1, 5.2, 4.0, 3.1, 1.2, 2.2, 5.9, 5.0, 4.1, 2.9, 1.0];
/// let fit = rhythm_methods::Rain::new().fit(Series::new(&times, &values, PeriodRange::CIRCADIAN)?)?;
/// assert_eq!(fit.rhythm.unwrap().peak_time, 4.0);
/// assert_eq!(fit.model.as_deref(), Some("fall_16"));
/// # Ok::<(), rhythm_core::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Rain;

impl Rain {
    /// The method has no settings.
    pub const fn new() -> Self {
        Self
    }
}

impl Detector for Rain {
    fn name(&self) -> &str {
        NAME
    }

    fn score(&self, series: Series<'_>) -> f64 {
        score_by_plan(self, series)
    }

    fn plan(&self, setup: &Setup) -> Result<Box<dyn Plan + '_>, Error> {
        setup.refuse_covariates(NAME)?;
        setup.require_times(NAME, Needs::LEAST.times)?;
        let templates = Templates::new(NAME, setup)?;
        let kernel = RainKernel {
            p_values: PValues::new(&templates, setup.design().samples()),
            combination: AdaptiveBh::new(templates.all.len()),
            cosine: CosineFit::at_known_periods(setup)?,
            templates,
        };
        Ok(kernel::plan(setup.design(), kernel))
    }
}

struct RainKernel {
    templates: Templates,
    p_values: PValues,
    combination: AdaptiveBh,
    cosine: CosineFit,
}

struct Work<S: Simd> {
    pairs: PairCounts<S>,
    slopes: Slopes<S>,
    /// For each template: its pairs in order, what chance would make of them, and its p.
    counts: Vec<Lanes<S>>,
    moments: Vec<Moments<S>>,
    p: Vec<Lanes<S>>,
    /// For each period and peak, the largest standardised count over the troughs.
    by_peak: Vec<Lanes<S>>,
    memo: Memo,
    cosine: cosine_fit::Work<S>,
}

impl Kernel for RainKernel {
    type Work<S: Simd> = Work<S>;

    fn needs(&self) -> Needs {
        Needs::LEAST
    }

    fn work<S: Simd>(&self, simd: S) -> Work<S> {
        Work {
            pairs: PairCounts::new(),
            slopes: Slopes::new(simd, self.templates.longest()),
            counts: zeros(simd, self.templates.all.len()),
            moments: Vec::new(),
            p: zeros(simd, self.templates.all.len()),
            by_peak: Vec::new(),
            memo: Memo::default(),
            cosine: self.cosine.work(simd),
        }
    }

    /// ln of the mean of exp(z²/2) over periods and peaks. Like the published p, it follows the
    /// best template and gains from others that are nearly as good.
    #[simd]
    fn score<S: Simd>(&self, batch: &Batch<S>, work: &mut Work<S>) -> Lanes<S> {
        let simd = batch.simd;
        if batch.new_mask {
            work.moments.clear();
            for cycle in &self.templates.cycles {
                work.slopes.moments(simd, batch, cycle, &mut work.moments);
            }
        }
        work.pairs.load(batch);
        for cycle in &self.templates.cycles {
            work.pairs.count(simd, batch, &cycle.groups);
            let counts = &mut work.counts[cycle.templates.clone()];
            work.slopes.count(simd, cycle, &work.pairs.above, counts);
        }
        let untied_share = work.pairs.untied(simd) / pairs(batch.count);
        let half_precision = tie_correction(untied_share).recip() * 0.5;

        let mut best = splat(simd, f64::MIN);
        work.by_peak.clear();
        for cycle in &self.templates.cycles {
            let counts = work.counts[cycle.templates.clone()].chunks_exact(cycle.falls.len());
            let moments = work.moments[cycle.templates.clone()].chunks_exact(cycle.falls.len());
            for (counts, moments) in counts.zip(moments) {
                let mut z = splat(simd, f64::MIN);
                for (&count, moments) in counts.iter().zip(moments) {
                    z = z.max((count - moments.mean * untied_share) * moments.inverse_sd);
                }
                let evidence = z * z.abs() * half_precision;
                best = best.max(evidence);
                work.by_peak.push(evidence);
            }
        }
        let mut sum = splat(simd, 0.0);
        for &evidence in &work.by_peak {
            sum += exp(evidence - best);
        }
        best + ln(sum / work.by_peak.len() as f64)
    }

    #[simd]
    fn describe<S: Simd>(&self, batch: &Batch<S>, work: &mut Work<S>, fits: &mut [Fit]) {
        let (simd, templates) = (batch.simd, &self.templates);
        let counted = p_values::Counted {
            batch,
            counts: &work.counts,
            moments: &work.moments,
            rows: fits.len(),
        };
        let winners = (self.p_values).fill(templates, &counted, &mut work.memo, &mut work.p);
        let combined = self.combination.combine(simd, &mut work.p);

        let winners = winners.map(|winner| &templates.all[winner]);
        let periods = Lanes::from_fn(simd, |lane| winners[lane].period);
        (self.cosine).estimate_at(batch, &mut work.cosine, periods, fits);
        for (lane, (fit, winner)) in fits.iter_mut().zip(winners).enumerate() {
            (fit.statistic, fit.p_nominal) = (Some(work.p[0][lane]), Some(combined[lane]));
            if let Some(rhythm) = &mut fit.rhythm {
                rhythm.peak_time = Rhythm::wrap(winner.peak_time, winner.period);
            }
            fit.model = Some(winner.name.clone());
            fit.flags.set(Flags::PERIOD_AT_BOUND, winner.at_bound);
            fit.flags.set(Flags::TIMES_ROUNDED, templates.rounds_times);
        }
    }
}
