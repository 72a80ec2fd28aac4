//! The lopsided cosines of eJTK, and Kendall's τ against them.
//!
//! Times are in hours of a 24-hour cycle here, whatever the period and its unit.

use std::{
    f64::consts::{PI, TAU},
    sync::Arc,
};

use rhythm_core::{
    Design, Error,
    numerics::{batch::Batch, lanes::*, matrix::Matrix},
};

use crate::pair_counts::{Classes, PairCounts};

const HOURS: f64 = 24.0;

/// Peaks and troughs are tried at this many even phases.
const PHASES: usize = 12;
const HOURS_A_PHASE: f64 = HOURS / PHASES as f64;

/// One for each pair of phases. Exchanging peak and trough only changes the sign of τ.
pub(super) const TEMPLATES: usize = PHASES * (PHASES - 1) / 2;

/// The cost grows with the square of the distinct times. This admits four days of hourly samples.
const MOST_TIMES: usize = 100;

/// More times are rounded to this many phases, a quarter of the templates' own spacing.
const ROUNDED_PHASES: usize = 48;

/// Correlations that differ by less than this differ only by rounding.
pub(super) const SAME_TAU: f64 = 1e-12;

/// A curve that falls from one phase to another, and rises back.
#[derive(Clone, Copy)]
struct Shape {
    peak: usize,
    trough: usize,
}

impl Shape {
    /// Rounding here decides the order of times that ought to tie, and the original's results
    /// depend on that. So no step may be rearranged.
    fn at(self, hour: f64) -> f64 {
        let (peak, trough) = (self.peak as f64, self.trough as f64);
        let speed = TAU / HOURS;
        let angle = ((hour - peak * HOURS_A_PHASE) * speed).rem_euclid(TAU);
        let fall = (trough - peak) * HOURS_A_PHASE * speed;
        if angle <= fall {
            (angle / (fall / PI)).cos()
        } else {
            ((angle + 2.0 * (PI - fall)) * PI / (TAU - fall)).cos()
        }
    }
}

/// What is reported of the template that wins.
pub(super) struct Best<'a> {
    pub(super) peak_time: f64,
    pub(super) name: &'a Arc<str>,
}

pub(super) struct Templates {
    shapes: Vec<Shape>,
    /// The name of a fall of each number of phases.
    names: Vec<Arc<str>>,
    /// The length of an hour in the design's unit.
    hour: f64,
    /// The time of each sample, in order.
    hours: Vec<f64>,
    classes: Classes,
    /// For each template and pair of classes: 1 if it is higher in the later class, −1 if lower.
    signs: Matrix,
    /// 1 where those are not 0.
    differs: Matrix,
    pub(super) rounds_times: bool,
}

/// The correlations of one batch.
pub(super) struct Correlations<S: Simd> {
    pub(super) taus: Vec<Lanes<S>>,
    /// The largest |τ|.
    pub(super) largest: Lanes<S>,
    /// The number of pairs of unequal values.
    pub(super) untied: Lanes<S>,
    /// For each template, 1 over the root of the number of pairs that it does not tie.
    inverse_norms: Vec<Lanes<S>>,
    counts: PairCounts<S>,
    sizes: Vec<Lanes<S>>,
    by_pair: Vec<Lanes<S>>,
}

impl<S: Simd> Correlations<S> {
    pub(super) fn new(simd: S) -> Self {
        Self {
            taus: zeros(simd, TEMPLATES),
            largest: splat(simd, 0.0),
            untied: splat(simd, 0.0),
            inverse_norms: zeros(simd, TEMPLATES),
            counts: PairCounts::new(),
            sizes: zeros(simd, MOST_TIMES),
            by_pair: Vec::new(),
        }
    }
}

/// Each pair of numbers below `count`, the smaller first.
#[inline(always)]
fn each_pair(count: usize) -> impl Iterator<Item = (usize, usize)> {
    (0..count).flat_map(move |low| (low + 1..count).map(move |high| (low, high)))
}

impl Templates {
    pub(super) fn new(method: &str, design: &Design, period: f64) -> Result<Self, Error> {
        let hour = period / HOURS;
        let distinct: Vec<f64> = design.distinct_times().iter().map(|t| t / hour).collect();
        // At one phase, only rounding would tell the times apart.
        let in_phase = |time: &f64| {
            let cycles = (time - distinct[0]) / HOURS;
            (cycles - cycles.round()).abs() < 1e-9
        };
        if distinct.iter().all(in_phase) {
            let reason = format!("all times are at one phase of a period of {period}");
            return Err(Error::unsuitable(method, reason));
        }
        let rounds_times = distinct.len() > MOST_TIMES;
        let width = HOURS / ROUNDED_PHASES as f64;
        let class_of = |index: usize| match rounds_times {
            true => (distinct[index].rem_euclid(HOURS) / width).round() as usize % ROUNDED_PHASES,
            false => index,
        };
        let class_hours: Vec<f64> = match rounds_times {
            true => (0..ROUNDED_PHASES).map(|at| at as f64 * width).collect(),
            false => distinct.clone(),
        };
        let runs = design.replicates().iter().enumerate();
        let time_of_sample = runs.flat_map(|(index, run)| run.clone().map(move |_| index));

        let shapes: Vec<Shape> = each_pair(PHASES)
            .map(|(peak, trough)| Shape { peak, trough })
            .collect();
        let curve = |shape: &Shape| class_hours.iter().map(|&hour| shape.at(hour)).collect();
        let curves: Vec<Vec<f64>> = shapes.iter().map(curve).collect();
        let pairs: Vec<_> = each_pair(class_hours.len()).collect();
        let sign = |template: usize, pair: usize| {
            let (curve, (earlier, later)) = (&curves[template], pairs[pair]);
            f64::from(curve[later] > curve[earlier]) - f64::from(curve[later] < curve[earlier])
        };
        let name = |phases| format!("fall_{}", (phases as f64 * HOURS_A_PHASE * hour) as f32);
        Ok(Self {
            names: (0..PHASES).map(|phases| name(phases).into()).collect(),
            hour,
            hours: time_of_sample.clone().map(|at| distinct[at]).collect(),
            classes: Classes {
                of_sample: time_of_sample.map(class_of).collect(),
                count: class_hours.len(),
            },
            signs: Matrix::new(TEMPLATES, pairs.len(), sign),
            differs: Matrix::new(TEMPLATES, pairs.len(), |row, pair| sign(row, pair).abs()),
            shapes,
            rounds_times,
        })
    }

    /// Finds each row's tau-b with each template.
    #[simd]
    pub(super) fn correlate<S: Simd>(&self, simd: S, batch: &Batch<S>, out: &mut Correlations<S>) {
        let count = self.classes.count;
        if batch.new_mask {
            self.classes.sizes(batch, &mut out.sizes);
            out.by_pair.clear();
            for (earlier, later) in each_pair(count) {
                out.by_pair.push(out.sizes[earlier] * out.sizes[later]);
            }
            (self.differs).apply(simd, &out.by_pair, &mut out.inverse_norms);
            for norm in &mut out.inverse_norms {
                *norm = guarded_inverse(norm.sqrt(), 0.0);
            }
        }
        out.counts.load(batch);
        out.counts.count(simd, batch, &self.classes);
        let above = &out.counts.above;
        for ((earlier, later), net) in each_pair(count).zip(&mut out.by_pair) {
            *net = above[later * count + earlier] - above[earlier * count + later];
        }
        self.signs.apply(simd, &out.by_pair, &mut out.taus);
        out.untied = out.counts.untied(simd);
        let inverse_norm = guarded_inverse(out.untied.sqrt(), 0.0);
        out.largest = splat(simd, 0.0);
        for (tau, &of_template) in out.taus.iter_mut().zip(&out.inverse_norms) {
            *tau = (*tau * of_template * inverse_norm).clamp(-1.0, 1.0);
            out.largest = out.largest.max(tau.abs());
        }
    }

    /// Of one row's templates of largest |τ|, that whose peak is nearest the time of its first
    /// maximum, and then whose trough is nearest its first minimum. As in the original, those times
    /// are not wrapped into the cycle.
    pub(super) fn best<S: Simd>(
        &self,
        batch: &Batch<S>,
        found: &Correlations<S>,
        lane: usize,
    ) -> Best<'_> {
        let (mut highest, mut lowest) = ((f64::NEG_INFINITY, 0.0), (f64::INFINITY, 0.0));
        for (values, &hour) in batch.raw.iter().zip(&self.hours) {
            if values[lane] > highest.0 {
                highest = (values[lane], hour);
            }
            if values[lane] < lowest.0 {
                lowest = (values[lane], hour);
            }
        }
        let (mut best, mut nearest) = (self.shapes[0], [f64::INFINITY; 2]);
        for (&Shape { peak, trough }, taus) in self.shapes.iter().zip(&found.taus) {
            if taus[lane].abs() >= found.largest[lane] - SAME_TAU {
                let (peak, trough) = match taus[lane] < 0.0 {
                    true => (trough, peak),
                    false => (peak, trough),
                };
                let distances = [(peak, highest.1), (trough, lowest.1)]
                    .map(|(phase, hour)| (phase as f64 * HOURS_A_PHASE - hour).abs());
                if distances < nearest {
                    (best, nearest) = (Shape { peak, trough }, distances);
                }
            }
        }
        Best {
            peak_time: best.peak as f64 * HOURS_A_PHASE * self.hour,
            name: &self.names[(best.trough + PHASES - best.peak) % PHASES],
        }
    }
}
