//! COSOPT (Straume 2004), reconstructed from a published run; its source is not available.
//!
//! **Statistic.** After a line is removed, cosines of 100 phases are tried at each period. Of the
//! periods that fit better than both neighbours, the best gives z = r·√(n − 1), r being its
//! correlation with the series. The published p ("pMMC") is the normal tail of z, corrected for n
//! tests. The original estimates z from shuffles; we use their exact mean and variance. A row with
//! no such period has the status `no_peak`.
//!
//! **Assumptions.** Any times and gaps. Replicates are averaged. Only the unweighted mode is built.
//!
//! **Cost.** About 35 n + 100 operations a period, as only two phases can be the best.

use std::f64::consts::TAU;

use rhythm_core::{
    Error, Fit, Noise, Plan, Rhythm, Series, Setup, Status,
    numerics::{
        batch::{Batch, Needs},
        cholesky::PIVOT_FLOOR,
        kernel::{Kernel, evidence, if_varying},
        lanes::*,
        projector::{Nuisance, Projector},
        scan::{Scan, Sums},
        special::{any_of, normal_tail},
    },
};

use crate::{
    resample::{averaged_setup, averaging},
    single::{batch_of, planned_detector},
};

pub(crate) const NAME: &str = "cosopt";

const FEWEST: usize = 5;
const PHASES: f64 = 100.0;

/// COSOPT. See the [module](self) for the method.
///
/// ```
/// use rhythm_core::{Detector, PeriodRange, Series};
///
/// let times: Vec<f64> = (0..24).map(|i| 2.0 * f64::from(i)).collect();
/// let values: Vec<f64> = times.iter().map(|t| (t * std::f64::consts::TAU / 23.0).cos()).collect();
/// let fit = rhythm_methods::Cosopt::new().fit(Series::new(&times, &values, PeriodRange::CIRCADIAN)?)?;
/// assert!((fit.rhythm.unwrap().period - 23.0).abs() < 0.3);
/// # Ok::<(), rhythm_core::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Cosopt {
    period_count: Option<usize>,
}

/// A period that fits better than both its neighbours.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Candidate {
    /// The cosine. Its amplitude is the original's beta, and its peak time minus the phase.
    pub rhythm: Rhythm,
    /// The residual sum of squares.
    pub chi_square: f64,
    /// The statistic.
    pub z: f64,
}

impl Cosopt {
    /// Tries 81 periods, or more for a series so long that those would miss rhythms.
    pub fn new() -> Self {
        Self::default()
    }

    /// Tries this many periods. Wu et al. (2014) appear to have used 1,000.
    ///
    /// # Errors
    /// Unless `count` is from 3 to 100,000.
    pub fn period_count(self, count: usize) -> Result<Self, Error> {
        let valid = (3..=100_000).contains(&count);
        Error::check(
            "the number of periods",
            count as f64,
            valid,
            "from 3 to 100,000",
        )?;
        Ok(Self {
            period_count: Some(count),
        })
    }

    /// All candidates of a series, by rising period. Each value counts, replicate or not.
    ///
    /// # Errors
    /// If the times are not a valid design.
    pub fn candidates(&self, series: Series<'_>) -> Result<Vec<Candidate>, Error> {
        let setup = series.setup()?;
        let kernel = self.kernel(&setup)?;
        Ok(dispatch!(level(), simd => {
            let batch = batch_of(simd, setup.design(), kernel.needs(), series);
            let mut work = kernel.work(simd);
            let tested = kernel.score(&batch, &mut work)[0].is_finite() && batch.status[0] == Status::Ok;
            let periods = (0..work.peaks.len()).filter(|&period| tested && work.peaks[period][0] > 0.0);
            let on_own_scale = |mut found: Candidate| {
                found.rhythm.amplitude *= batch.scale[0];
                found.rhythm.baseline = batch.mean[0] * batch.scale[0];
                found.chi_square *= batch.scale[0].powi(2);
                found
            };
            periods.map(|period| on_own_scale(kernel.candidate(&batch, &work, period, 0))).collect()
        }))
    }

    fn kernel(&self, setup: &Setup) -> Result<CosoptKernel, Error> {
        let design = setup.design();
        let enough = (10.0 * setup.drift() + 0.3).clamp(81.0, 20_000.0) as usize;
        let scan = Scan::new(
            design,
            setup.periods().spaced(self.period_count.unwrap_or(enough)),
            1,
        )?;
        let mean = Nuisance::new(design, Noise::INDEPENDENT);
        Ok(CosoptKernel {
            centre_turns: scan
                .periods()
                .iter()
                .map(|period| (scan.centre() / period).fract())
                .collect(),
            scan,
            line: mean.clone().with_line(),
            mean,
        })
    }

    fn changed_settings(&self) -> Option<String> {
        Some(format!("period_count={}", self.period_count?))
    }

    fn prepare(&self, setup: &Setup) -> Result<Box<dyn Plan>, Error> {
        setup.refuse_covariates(NAME)?;
        setup.require_times(NAME, FEWEST)?;
        Ok(averaging(
            setup.design(),
            self.kernel(&averaged_setup(setup)?)?,
        ))
    }
}

planned_detector!(Cosopt[Scan]; Cosopt::changed_settings);

struct CosoptKernel {
    scan: Scan,
    /// The angle at the scan's centre of each cosine that peaks at time 0.
    centre_turns: Vec<f64>,
    mean: Nuisance,
    line: Nuisance,
}

struct Work<S: Simd> {
    mean: Projector<S>,
    line: Projector<S>,
    detrended: Vec<Lanes<S>>,
    squares: Lanes<S>,
    sums: Sums<S>,
    /// At each period: the best phase's sum of squares explained, its step, and its amplitude.
    profile: Vec<[Lanes<S>; 3]>,
    /// The sum of squares explained at candidates, and 0 elsewhere.
    peaks: Vec<Lanes<S>>,
    winner: Lanes<S>,
}

/// The sum of the row times the cosine at this angle, if positive, and that cosine's sum of squares.
#[inline(always)]
fn fit_at<S: Simd>(
    [c, s]: [Lanes<S>; 2],
    [cc, cs, ss]: [Lanes<S>; 3],
    (cos, sin): (Lanes<S>, Lanes<S>),
    floor: Lanes<S>,
) -> (Lanes<S>, Lanes<S>) {
    let size = (ss * sin).mul_add(sin, cos * cc.mul_sub(cos, (cs + cs) * sin));
    (
        only(size.simd_gt(floor), c.mul_sub(cos, s * sin).max(0.0)),
        size.max(floor),
    )
}

impl CosoptKernel {
    /// The fit falls away on both sides of the least-squares phase, so the best on the grid is one
    /// of its two neighbours.
    #[inline(always)]
    fn best_phase<S: Simd>(
        &self,
        sums: &Sums<S>,
        period: usize,
        floor: Lanes<S>,
        step: (f64, f64),
    ) -> [Lanes<S>; 3] {
        let (mut linear, mut gram) = ([floor; 2], [floor; 3]);
        self.scan.gather(&sums.linear, period, &mut linear);
        self.scan.gather(&sums.gram, period, &mut gram);
        let ([c, s], [cc, cs, ss]) = (linear, gram);
        let ideal = rough_angle((ss + floor) * c - cs * s, cs * c - (cc + floor) * s);
        let first = ((ideal - self.centre_turns[period]) * PHASES).floor();
        let (cos, sin) = cos_sin(first.mul_add(1.0 / PHASES, self.centre_turns[period]));
        let turned = (cos * step.1 - sin * step.0, sin * step.1 + cos * step.0);
        let (along, size) = fit_at(linear, gram, (cos, sin), floor);
        let (next_along, next_size) = fit_at(linear, gram, turned, floor);
        let next = (next_along * next_along * size).simd_gt(along * along * next_size);
        let along = next.select(next_along, along);
        let amplitude = along / next.select(next_size, size);
        [
            along * amplitude,
            next.select(first + 1.0, first),
            amplitude,
        ]
    }

    fn candidate<S: Simd>(
        &self,
        batch: &Batch<S>,
        work: &Work<S>,
        period: usize,
        lane: usize,
    ) -> Candidate {
        let [explained, phase, amplitude] =
            work.profile[period].each_ref().map(|lanes| lanes[lane]);
        let period = self.scan.periods()[period];
        Candidate {
            rhythm: Rhythm::new(period, -phase * period / PHASES, amplitude, 0.0),
            chi_square: work.squares[lane] - explained,
            z: ((batch.count[lane] - 1.0) * explained / work.squares[lane]).sqrt(),
        }
    }
}

impl Kernel for CosoptKernel {
    type Work<S: Simd> = Work<S>;

    fn needs(&self) -> Needs {
        Needs::times(FEWEST)
    }

    fn work<S: Simd>(&self, simd: S) -> Work<S> {
        let (periods, zero) = (self.scan.periods().len(), splat(simd, 0.0));
        Work {
            mean: Projector::new(simd),
            line: Projector::new(simd),
            detrended: zeros(simd, self.mean.line().len()),
            squares: zero,
            sums: self.scan.sums(simd),
            profile: vec![[zero; 3]; periods],
            peaks: zeros(simd, periods),
            winner: zero,
        }
    }

    #[simd]
    fn score<S: Simd>(&self, batch: &Batch<S>, work: &mut Work<S>) -> Lanes<S> {
        let simd = batch.simd;
        if batch.new_mask {
            work.line.prepare(simd, &self.line, &batch.mask);
            work.mean.prepare(simd, &self.mean, &batch.mask);
            self.scan
                .cross(simd, &self.mean, &work.mean, &mut work.sums);
        }
        work.squares = work
            .line
            .weigh(simd, &self.line, &batch.centred, &mut work.detrended);
        self.scan.project(simd, &work.detrended, &mut work.sums);
        let (floor, step) = (batch.count * PIVOT_FLOOR, (TAU / PHASES).sin_cos());
        for (period, best) in work.profile.iter_mut().enumerate() {
            *best = self.best_phase(&work.sums, period, floor, step);
        }
        if let [only_period] = &work.profile[..] {
            work.peaks[0] = only_period[0];
        }
        for (peak, near) in work.peaks[1..].iter_mut().zip(work.profile.windows(3)) {
            *peak = only(near[1][0].simd_gt(near[0][0].max(near[2][0])), near[1][0]);
        }
        let (explained, winner) = largest(simd, &work.peaks);
        work.winner = winner;
        let scores = evidence(-explained / work.squares + 1.0, batch.count - 4.0);
        if_varying(
            batch,
            work.squares,
            explained
                .simd_gt(0.0)
                .select(scores, splat(simd, f64::NEG_INFINITY)),
        )
    }

    fn describe<S: Simd>(&self, batch: &Batch<S>, work: &mut Work<S>, fits: &mut [Fit]) {
        for (lane, fit) in fits.iter_mut().enumerate() {
            fit.p_nominal = Some(1.0);
            if fit.status == Status::Ok {
                let best = self.candidate(batch, work, work.winner[lane] as usize, lane);
                fit.statistic = Some(best.z);
                fit.p_nominal = Some(any_of(normal_tail(best.z), batch.count[lane]));
                fit.rhythm = Some(best.rhythm);
            }
        }
    }

    fn smallest_p_nominal(&self) -> f64 {
        let n = self.mean.line().len() as f64;
        any_of(normal_tail((n - 1.0).sqrt()), n)
    }
}
