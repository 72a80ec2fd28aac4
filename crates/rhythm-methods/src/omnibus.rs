//! The omnibus detector, for when the waveform is not known. It is this project's own.
//!
//! **Statistic.** The logarithm of an approximate Bayes factor, averaged over templates: 7 shapes ×
//! 24 phases × 5 or more periods, weighted towards the cosine and the table's period. A
//! template whose correlation with the series is r contributes (1 − 0.95 r²)^(−d/2), d being the
//! degrees of freedom. Series and templates first lose their mean and covariates, and are whitened
//! with the setup's noise, which removes as much of a line as that noise has trend. A prior on the
//! variance adds to the series' sum of squares and to d. There is no published p, so it needs a background.
//!
//! **Estimates.** Those of the least-squares cosine over the whole period range, with intervals.
//! The period is pulled towards the table's, where the setup has one.
//!
//! **Assumptions.** Any times, replicates, gaps and covariates.
//!
//! **Cost.** Each template is its first four harmonics, so a period takes 8n + 2,500 operations.

use std::f64::consts::TAU;

use rhythm_core::{
    Error, Fit, Noise, Plan, Setup, Status,
    numerics::{
        batch::{Batch, Needs},
        cholesky::{PIVOT_FLOOR, triangle},
        cosine_fit::{self, CosineFit},
        kernel::{self, Kernel, evidence, if_varying, prior_squares},
        lanes::*,
        matrix::Matrix,
        observed::FEWEST_TIMES,
        projector::{Nuisance, Projector},
        scan::{Scan, Sums},
    },
};

use crate::{
    shapes::{self, PHASES, Shape},
    single::planned_detector,
};

pub(crate) const NAME: &str = "omnibus";

const SHAPES: [(Shape, f64); 7] = [
    (Shape::Cosine, 6.0),
    (shapes::SPIKE, 1.5),
    (shapes::WIDE_SPIKE, 1.0),
    (shapes::BOX, 1.0),
    (shapes::FAST_RISE, 0.5),
    (shapes::FAST_FALL, 0.5),
    (shapes::NOTCH, 0.5),
];
const TEMPLATES: usize = SHAPES.len() * PHASES;
const TERMS: usize = 8;

/// The share of a real rhythm's variance that its nearest template is expected to explain.
const SHRINKAGE: f64 = 0.95;

/// The default detector. See the [module](self) for the method.
///
/// ```
/// use rhythm_core::{Detector, PeriodRange, Series};
///
/// let times: Vec<f64> = (0..12).map(|i| 4.0 * f64::from(i)).collect();
/// let score = |values: [f64; 12]| {
///     Series::new(&times, &values, PeriodRange::CIRCADIAN).map(|s| rhythm_methods::Omnibus::new().score(s))
/// };
/// let daily_spike = score([0.1, 0.0, 3.0, 0.2, 0.0, 0.1, 0.0, 0.2, 2.8, 0.1, 0.3, 0.0])?;
/// let two_blips = score([0.1, 0.0, 3.0, 0.2, 0.0, 0.1, 0.0, 0.2, 0.3, 0.1, 2.8, 0.0])?;
/// assert!(daily_spike > two_blips + 3.0);
/// # Ok::<(), rhythm_core::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Omnibus;

impl Omnibus {
    /// The detector has no settings.
    pub const fn new() -> Self {
        Self
    }

    fn prepare(&self, setup: &Setup) -> Result<Box<dyn Plan>, Error> {
        setup.require_times(NAME, FEWEST_TIMES)?;
        let (periods, weights) = weighted_periods(setup);
        let templates = templates();
        let pairs: Vec<(usize, usize)> = (0..TERMS)
            .flat_map(|a| (0..=a).map(move |b| (a, b)))
            .collect();
        let kernel = OmnibusKernel {
            scan: Scan::new(setup.design(), periods, TERMS / 2)?,
            weights,
            templates: Matrix::new(TEMPLATES, TERMS, |template, term| templates[template][term]),
            products: Matrix::new(TEMPLATES, pairs.len(), |template, pair| {
                let (a, b) = pairs[pair];
                templates[template][a] * templates[template][b] * if a == b { 1.0 } else { 2.0 }
            }),
            nuisance: Nuisance::new(setup.design(), setup.noise()),
            prior_df: setup.prior_df(),
            cosine: CosineFit::new(
                setup,
                1,
                Noise::INDEPENDENT.with_trend(setup.removable_trend())?,
            )?,
        };
        Ok(kernel::plan(setup.design(), kernel))
    }
}

planned_detector!(Omnibus[Scan], uses_noise);

/// Periods that drift apart by at most a quarter cycle over the series, with weights that sum to 1.
///
/// A weight halves with a step of 5% from the likeliest period, as circadian periods seldom differ
/// by more. It falls no further than to a twentieth, so that all of a wide range is searched.
fn weighted_periods(setup: &Setup) -> (Vec<f64>, Vec<f64>) {
    let (range, centre) = (setup.periods(), setup.likeliest_period());
    let (mut periods, mut weights) = (vec![centre], vec![1.0]);
    for end in [range.shortest(), range.longest()] {
        let reach = end.recip() - centre.recip();
        let fewest = (16.0 * (reach * centre).abs() - 1e-6).ceil().min(2.0);
        let steps = (4.0 * reach.abs() * setup.design().span() - 1e-6)
            .ceil()
            .clamp(fewest, 500.0);
        for step in 1..=steps as usize {
            let period = (centre.recip() + reach * step as f64 / steps).recip();
            periods.push(period);
            weights.push(
                (1.0 + ((period / centre).ln() / 0.05).powi(2))
                    .recip()
                    .max(0.05),
            );
        }
    }
    if let Some(common) = setup.common_period() {
        // The rows that were not clear enough to be counted may have other periods.
        let share = common.share.min(0.8);
        weights[0] += weights.iter().sum::<f64>() * share / (1.0 - share);
    }
    let total = weights.iter().sum::<f64>() * SHAPES.iter().map(|shape| shape.1).sum::<f64>();
    let scaled = weights.iter().map(|weight| weight / total / PHASES as f64);
    (periods, scaled.collect())
}

/// The Fourier coefficients of each shape at each phase.
fn templates() -> Vec<[f64; TERMS]> {
    const POINTS: usize = 4 * PHASES;
    let wave: [(f64, f64); POINTS] =
        std::array::from_fn(|i| (TAU * i as f64 / POINTS as f64).sin_cos());
    let mut templates = Vec::with_capacity(TEMPLATES);
    for (shape, _) in SHAPES {
        let values: [f64; POINTS] = std::array::from_fn(|i| shape.at(i as f64 / POINTS as f64));
        templates.extend((0..PHASES).map(|phase| {
            std::array::from_fn(|term| {
                let part = |(point, value): (usize, &f64)| {
                    let (sin, cos) = wave[(term / 2 + 1) * (point + 4 * phase) % POINTS];
                    value * if term.is_multiple_of(2) { cos } else { sin }
                };
                values.iter().enumerate().map(part).sum::<f64>() * 2.0 / POINTS as f64
            })
        }));
    }
    templates
}

struct OmnibusKernel {
    scan: Scan,
    /// Each period's weight, over the total weight of all templates.
    weights: Vec<f64>,
    templates: Matrix,
    /// From the terms' cross products to each template's sum of squares.
    products: Matrix,
    nuisance: Nuisance,
    prior_df: f64,
    cosine: CosineFit,
}

struct Work<S: Simd> {
    projector: Projector<S>,
    weights: Vec<Lanes<S>>,
    sums: Sums<S>,
    /// 1 over each template's sum of squares, period by period.
    inverse_squares: Vec<Lanes<S>>,
    /// The sum of squares that each explains.
    explained: Vec<Lanes<S>>,
    cosine: cosine_fit::Work<S>,
}

impl OmnibusKernel {
    #[simd]
    fn fit_to_gaps<S: Simd>(&self, batch: &Batch<S>, work: &mut Work<S>) {
        let simd = batch.simd;
        work.projector.prepare(simd, &self.nuisance, &batch.mask);
        self.scan
            .cross(simd, &self.nuisance, &work.projector, &mut work.sums);
        let mut gram = [splat(simd, 0.0); triangle(TERMS)];
        for (period, squares) in work.inverse_squares.chunks_exact_mut(TEMPLATES).enumerate() {
            self.scan.gather(&work.sums.gram, period, &mut gram);
            self.products.apply(simd, &gram, squares);
            for square in squares {
                *square = guarded_inverse(*square, batch.count * PIVOT_FLOOR);
            }
        }
    }
}

impl Kernel for OmnibusKernel {
    type Work<S: Simd> = Work<S>;

    fn needs(&self) -> Needs {
        self.cosine.needs()
    }

    fn work<S: Simd>(&self, simd: S) -> Work<S> {
        Work {
            projector: Projector::new(simd),
            weights: zeros(simd, self.nuisance.line().len()),
            sums: self.scan.sums(simd),
            inverse_squares: zeros(simd, TEMPLATES * self.weights.len()),
            explained: zeros(simd, TEMPLATES * self.weights.len()),
            cosine: self.cosine.work(simd),
        }
    }

    #[simd]
    fn score<S: Simd>(&self, batch: &Batch<S>, work: &mut Work<S>) -> Lanes<S> {
        let (simd, zero) = (batch.simd, splat(batch.simd, 0.0));
        if batch.new_mask {
            self.fit_to_gaps(batch, work);
        }
        let squares = work
            .projector
            .weigh(simd, &self.nuisance, &batch.centred, &mut work.weights);
        self.scan.project(simd, &work.weights, &mut work.sums);
        let (mut best, mut linear) = (zero, [zero; TERMS]);
        let by_period = work
            .explained
            .chunks_exact_mut(TEMPLATES)
            .zip(work.inverse_squares.chunks_exact(TEMPLATES));
        for (period, (explained, inverse_squares)) in by_period.enumerate() {
            self.scan.gather(&work.sums.linear, period, &mut linear);
            self.templates.apply(simd, &linear, explained);
            for (explained, &inverse) in explained.iter_mut().zip(inverse_squares) {
                *explained = explained.max(zero) * *explained * inverse;
                best = best.max(*explained);
            }
        }

        // Relative to the best template, one with `shortfall` counts (1 + shortfall)^(−d/2). We use
        // (1 + shortfall·d/16)⁻⁸, which has the same slope and needs no logarithm.
        let df = work.projector.df + self.prior_df;
        let moderated = squares + prior_squares(batch, self.prior_df);
        let unexplained = -best * SHRINKAGE / moderated + 1.0;
        let slope = df * (-SHRINKAGE / 16.0) / (moderated * unexplained);
        let intercept = -best * slope + 1.0;
        let mut total = zero;
        for (explained, period_weight) in work.explained.chunks_exact(TEMPLATES).zip(&self.weights)
        {
            for (phases, (_, shape_weight)) in explained.chunks_exact(PHASES).zip(SHAPES) {
                let mut sum = zero;
                for pair in phases.as_chunks::<2>().0 {
                    let (a, b) = (
                        pair[0].mul_add(slope, intercept),
                        pair[1].mul_add(slope, intercept),
                    );
                    let (a, b) = (eighth_power(a), eighth_power(b));
                    sum += (a + b) / (a * b);
                }
                total = sum.mul_add(period_weight * shape_weight, total);
            }
        }
        if_varying(
            batch,
            only(work.projector.df.simd_gt(2.0), squares),
            evidence(unexplained, df) + ln(total),
        )
    }

    fn describe<S: Simd>(&self, batch: &Batch<S>, work: &mut Work<S>, fits: &mut [Fit]) {
        self.cosine.estimate(batch, &mut work.cosine, fits);
        for (fit, &df) in fits.iter_mut().zip(work.projector.df.iter()) {
            if df <= 2.0 {
                fit.status = Status::TooFewValues;
            }
        }
    }
}

#[inline(always)]
fn eighth_power<S: Simd>(x: Lanes<S>) -> Lanes<S> {
    let square = x * x;
    let fourth = square * square;
    fourth * fourth
}
