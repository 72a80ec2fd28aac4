//! Sums of a batch against cosines and sines, at many periods.
//!
//! These sums are smooth in the frequency. Where it is cheaper, they are computed at a few
//! Chebyshev nodes and interpolated, with enough nodes to be exact to rounding. A long series then
//! costs samples + periods, not samples × periods. A short one whose times mirror each other is
//! folded about its centre instead, as cosines are even and sines odd.

use std::f64::consts::{PI, TAU};

use super::{
    cholesky::triangle,
    lanes::*,
    matrix::{Matrix, TILE},
    projector::{Nuisance, Projector},
};
use rhythm_types::{Design, Error};

/// The most numbers that a scan may hold (800 MB).
const MOST_ENTRIES: usize = 100_000_000;

/// The terms cos(hωτ), sin(hωτ) for h = 1 to `harmonics`, with τ counted from [`Scan::centre`].
#[derive(Clone, Debug)]
pub struct Scan {
    periods: Vec<f64>,
    terms: usize,
    centre: f64,
    nodes: usize,
    /// One row for each term and node.
    basis: Matrix,
    /// From nodes to periods, unless they are the same.
    interpolation: Option<Matrix>,
    /// Each term at every period and the first half of the samples, where folding is cheapest.
    halves: Vec<Matrix>,
}

/// Room for a [`Scan`], and its results: all periods of the first entry, then of the second, ...
pub struct Sums<S: Simd> {
    /// The sum of the weights times each term.
    pub linear: Vec<Lanes<S>>,
    /// The sums of products of the terms' residuals, as a lower triangle.
    pub gram: Vec<Lanes<S>>,
    at_nodes: Vec<Lanes<S>>,
    columns: Vec<Lanes<S>>,
    folded: Vec<Lanes<S>>,
}

impl Scan {
    /// A scan of `periods`, which must not be empty.
    ///
    /// # Errors
    /// If the design spans so many cycles that the tables would not fit in memory.
    pub fn new(design: &Design, periods: Vec<f64>, harmonics: usize) -> Result<Self, Error> {
        let (samples, terms) = (design.samples(), 2 * harmonics);
        let speeds: Vec<f64> = periods.iter().map(|period| TAU / period).collect();
        let slowest = speeds.iter().copied().fold(f64::INFINITY, f64::min);
        let half_width = (speeds.iter().copied().fold(0.0, f64::max) - slowest) / 2.0;
        let affordable = samples * speeds.len() / (samples + speeds.len());
        let count = nodes_needed(half_width * harmonics as f64 * design.span(), affordable);
        let entries = count.map_or(speeds.len() * terms * samples, |n| {
            n * (terms * samples + speeds.len())
        });
        Error::check_limit("table entries for this period range", entries, MOST_ENTRIES)?;
        let (nodes, interpolation) = match count {
            Some(count) => {
                let node =
                    |i| slowest + half_width * (1.0 + (PI * i as f64 / (count - 1) as f64).cos());
                let nodes: Vec<f64> = (0..count).map(node).collect();
                let interpolation = barycentric(&nodes, &speeds);
                (nodes, Some(interpolation))
            }
            None => (speeds.clone(), None),
        };
        let centre = design.start() + design.span() / 2.0;
        let times = design.in_time_order(design.times());
        let wave = |term: usize, speed: f64, sample: usize| {
            let angle = (term / 2 + 1) as f64 * speed * (times[sample] - centre);
            if term.is_multiple_of(2) {
                angle.cos()
            } else {
                angle.sin()
            }
        };
        let basis = Matrix::new(terms * nodes.len(), samples, |row, sample| {
            wave(row / nodes.len(), nodes[row % nodes.len()], sample)
        });
        let mirrors =
            |(a, b): (&f64, &f64)| (a - centre + (b - centre)).abs() <= 1e-14 * design.span();
        let half = samples.div_ceil(2);
        let folds = speeds.len().next_multiple_of(TILE) * terms * half < entries
            && times.iter().zip(times.iter().rev()).all(mirrors);
        let folded = |term| {
            Matrix::new(speeds.len(), half, |row, sample| {
                wave(term, speeds[row], sample)
            })
        };
        let halves = (0..terms).filter(|_| folds).map(folded).collect();
        Ok(Self {
            periods,
            terms,
            centre,
            nodes: nodes.len(),
            basis,
            interpolation,
            halves,
        })
    }

    /// The periods scanned.
    pub fn periods(&self) -> &[f64] {
        &self.periods
    }

    /// The number of terms at each period.
    pub fn terms(&self) -> usize {
        self.terms
    }

    /// The time at which every term has the angle 0.
    pub fn centre(&self) -> f64 {
        self.centre
    }

    /// Makes room for the results.
    pub fn sums<S: Simd>(&self, simd: S) -> Sums<S> {
        Sums {
            linear: zeros(simd, self.terms * self.periods.len()),
            gram: zeros(simd, triangle(self.terms) * self.periods.len()),
            at_nodes: zeros(simd, triangle(self.terms) * self.nodes),
            columns: Vec::new(),
            folded: Vec::new(),
        }
    }

    /// Fills [`Sums::linear`] from `weights`, which are 0 in gaps.
    #[inline(always)]
    pub fn project<S: Simd>(&self, simd: S, weights: &[Lanes<S>], sums: &mut Sums<S>) {
        if self.halves.is_empty() {
            self.basis.apply(simd, weights, &mut sums.at_nodes);
            return self.spread(simd, &sums.at_nodes, &mut sums.linear);
        }
        let half = weights.len().div_ceil(2);
        sums.folded.resize(2 * half, splat(simd, 0.0));
        let (even, odd) = sums.folded.split_at_mut(half);
        let pairs = weights.iter().zip(weights.iter().rev());
        for ((even, odd), (&early, &late)) in even.iter_mut().zip(odd.iter_mut()).zip(pairs) {
            (*even, *odd) = (early + late, early - late);
        }
        if weights.len() < 2 * half {
            even[half - 1] = weights[half - 1];
        }
        let outputs = sums.linear.chunks_exact_mut(self.periods.len());
        for (term, (matrix, output)) in self.halves.iter().zip(outputs).enumerate() {
            matrix.apply(simd, [&*even, &*odd][term % 2], output);
        }
    }

    /// Fills [`Sums::gram`] for the gaps that `projector` was prepared for.
    #[simd]
    pub fn cross<S: Simd>(
        &self,
        simd: S,
        model: &Nuisance,
        projector: &Projector<S>,
        sums: &mut Sums<S>,
    ) {
        let mask = projector.mask();
        sums.columns
            .resize(self.terms * mask.len(), splat(simd, 0.0));
        for node in 0..self.nodes {
            for term in 0..self.terms {
                let (earlier, rest) = sums.columns.split_at_mut(term * mask.len());
                let column = &mut rest[..mask.len()];
                let entries = self.basis.row(term * self.nodes + node);
                for ((value, &mask), entry) in column.iter_mut().zip(mask).zip(entries) {
                    *value = mask * entry;
                }
                projector.residuals(simd, model, column);
                for (other, earlier) in earlier
                    .chunks_exact(mask.len())
                    .chain([&*column])
                    .enumerate()
                {
                    sums.at_nodes[(triangle(term) + other) * self.nodes + node] =
                        dot(simd, earlier, column);
                }
            }
        }
        self.spread(simd, &sums.at_nodes, &mut sums.gram);
    }

    #[inline(always)]
    fn spread<S: Simd>(&self, simd: S, at_nodes: &[Lanes<S>], out: &mut [Lanes<S>]) {
        let Some(interpolation) = &self.interpolation else {
            return out.copy_from_slice(&at_nodes[..out.len()]);
        };
        for (out, at_nodes) in out
            .chunks_exact_mut(self.periods.len())
            .zip(at_nodes.chunks_exact(self.nodes))
        {
            interpolation.apply(simd, at_nodes, out);
        }
    }

    /// Copies one period's entries of [`Sums::linear`] or [`Sums::gram`] to `out`.
    #[inline(always)]
    pub fn gather<S: Simd>(&self, entries: &[Lanes<S>], period: usize, out: &mut [Lanes<S>]) {
        for (index, out) in out.iter_mut().enumerate() {
            *out = entries[index * self.periods.len() + period];
        }
    }
}

/// The nodes that interpolate exp(i·reach·x) on [−1, 1] to rounding, if fewer than `limit`. The
/// error is about the first Bessel coefficient left out, at most (reach/2)ⁿ/n!.
fn nodes_needed(reach: f64, limit: usize) -> Option<usize> {
    let mut ln_error = (reach / 2.0).ln();
    (2..limit).find(|&count| {
        ln_error += (reach / 2.0 / count as f64).ln();
        reach > 1e-6 && ln_error < 1e-14_f64.ln()
    })
}

/// The weights that carry values at Chebyshev `nodes` to `targets` (Berrut & Trefethen 2004).
fn barycentric(nodes: &[f64], targets: &[f64]) -> Matrix {
    let pull = |target: f64, node: usize| {
        let size = if node == 0 || node == nodes.len() - 1 {
            0.5
        } else {
            1.0
        };
        let distance = (target - nodes[node]) / target;
        (if node.is_multiple_of(2) { size } else { -size })
            / if distance == 0.0 { 1e-100 } else { distance }
    };
    let total = |&target: &f64| (0..nodes.len()).map(|node| pull(target, node)).sum();
    let totals: Vec<f64> = targets.iter().map(total).collect();
    Matrix::new(targets.len(), nodes.len(), |row, node| {
        pull(targets[row], node) / totals[row]
    })
}
