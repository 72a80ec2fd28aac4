//! Finds the period at which a cosine, with any harmonics, fits best.

use super::{
    batch::Batch,
    cholesky::{self, PIVOT_FLOOR, triangle},
    curve::MOST_TERMS,
    lanes::*,
    projector::{Nuisance, Projector},
    scan::{Scan, Sums},
};
use rhythm_types::{Error, Noise, Setup};

/// Least squares at a grid of periods, then a parabola through the best three.
#[derive(Clone, Debug)]
pub struct CosineSearch {
    pub(super) scan: Scan,
    pub(super) nuisance: Nuisance,
    pub(super) terms: usize,
}

/// Room for a [`CosineSearch`], and its result.
pub struct Found<S: Simd> {
    pub(super) projector: Projector<S>,
    /// The row's weights, from [`Projector::weigh`].
    pub(super) weights: Vec<Lanes<S>>,
    sums: Sums<S>,
    factors: Vec<Lanes<S>>,
    /// The sum of squares explained at each period.
    pub profile: Vec<Lanes<S>>,
    /// The best period.
    pub period: Lanes<S>,
    /// The sum of squares that it explains.
    pub explained: Lanes<S>,
    /// The sum of squares that the nuisance terms leave.
    pub squares: Lanes<S>,
    /// The residual degrees of freedom, at a known period.
    pub df: Lanes<S>,
}

impl CosineSearch {
    /// A search that allows for the setup's covariates and for `noise`.
    ///
    /// # Errors
    /// As for [`Scan::new`].
    pub fn new(setup: &Setup, harmonics: usize, noise: Noise) -> Result<Self, Error> {
        let (design, periods) = (setup.design(), setup.periods());
        // Neighbouring periods drift apart by at most a fortieth of a cycle over the series.
        let half_steps =
            (20.0 * setup.drift() * harmonics as f64 + 0.3).clamp(16.0, 10_000.0) as usize;
        let scan = Scan::new(design, periods.spaced(2 * half_steps + 1), harmonics)?;
        Ok(Self::over(scan, Nuisance::new(design, noise)))
    }

    /// A search of any scan's periods, for [`CosineSearch::profile`].
    pub fn over(scan: Scan, nuisance: Nuisance) -> Self {
        Self {
            terms: scan.terms(),
            scan,
            nuisance,
        }
    }

    /// The periods tried.
    pub fn periods(&self) -> &[f64] {
        self.scan.periods()
    }

    /// Makes the room.
    pub fn work<S: Simd>(&self, simd: S) -> Found<S> {
        let (periods, zero) = (self.scan.periods().len(), splat(simd, 0.0));
        Found {
            projector: Projector::new(simd),
            weights: zeros(simd, self.nuisance.line().len()),
            sums: self.scan.sums(simd),
            factors: zeros(simd, triangle(self.terms) * periods),
            profile: zeros(simd, periods),
            period: zero,
            explained: zero,
            squares: zero,
            df: zero,
        }
    }

    /// Searches one batch. It must see every batch, to know when the gaps change.
    #[simd]
    pub fn run<S: Simd>(&self, batch: &Batch<S>, found: &mut Found<S>) {
        self.profile(batch, found);
        self.refine(batch.simd, found);
    }

    /// Like [`CosineSearch::run`], but stops at [`Found::profile`].
    #[simd]
    pub fn profile<S: Simd>(&self, batch: &Batch<S>, found: &mut Found<S>) {
        let simd = batch.simd;
        if batch.new_mask {
            found.projector.prepare(simd, &self.nuisance, &batch.mask);
            self.scan
                .cross(simd, &self.nuisance, &found.projector, &mut found.sums);
            found.df = found.projector.df - self.terms as f64;
        }
        found.squares = if self.nuisance.is_at_most_the_mean() {
            found.weights.copy_from_slice(&batch.centred);
            batch.squares
        } else {
            found
                .projector
                .weigh(simd, &self.nuisance, &batch.centred, &mut found.weights)
        };
        self.scan.project(simd, &found.weights, &mut found.sums);
        // A constant lets the compiler unroll the usual case.
        match self.terms {
            2 => self.explain(2, batch, found),
            terms => self.explain(terms, batch, found),
        }
    }

    #[inline(always)]
    fn explain<S: Simd>(&self, terms: usize, batch: &Batch<S>, found: &mut Found<S>) {
        let mut sums = [splat(batch.simd, 0.0); MOST_TERMS];
        let factors = found.factors.chunks_exact_mut(triangle(terms));
        for (period, (factor, explained)) in factors.zip(&mut found.profile).enumerate() {
            if batch.new_mask {
                self.scan.gather(&found.sums.gram, period, factor);
                cholesky::factor(terms, factor, batch.count * PIVOT_FLOOR);
            }
            self.scan
                .gather(&found.sums.linear, period, &mut sums[..terms]);
            *explained = cholesky::explain(factor, &mut sums[..terms]);
        }
    }

    /// The sum of squares explained at any period of the range, by a parabola through the nearest
    /// three of the profile.
    #[inline(always)]
    pub(super) fn explained_at<S: Simd>(&self, found: &Found<S>, period: f64) -> Lanes<S> {
        let periods = self.scan.periods();
        let position = (period - periods[0]) / (periods[1] - periods[0]);
        let middle = (position.round() as usize).clamp(1, periods.len() - 2);
        let [before, at, after] = [middle - 1, middle, middle + 1].map(|i| found.profile[i]);
        let shift = position - middle as f64;
        at + ((after - before) + (before + after - at - at) * shift) * (0.5 * shift)
    }

    #[inline(always)]
    fn refine<S: Simd>(&self, simd: S, found: &mut Found<S>) {
        let (periods, profile) = (self.scan.periods(), &found.profile);
        let (best, index) = largest(simd, profile);
        (found.period, found.explained) = (splat(simd, periods[0]), best);
        if periods.len() < 3 {
            return;
        }
        let last = (periods.len() - 1) as f64;
        let middle = index.clamp(1.0, last - 1.0);
        let near = |offset: usize| {
            Lanes::from_fn(simd, |l| profile[middle[l] as u32 as usize + offset - 1][l])
        };
        let (before, at, after) = (near(0), near(1), near(2));
        let (slope, bend) = ((after - before) * 0.5, at + at - before - after);
        let vertex = (slope / bend).clamp(-1.0, 1.0);
        let shift = bend.simd_gt(best * 1e-12).select(vertex, index - middle);
        let position = (middle + shift) / last;
        found.period = (-position + 1.0) * periods[0] + position * periods[periods.len() - 1];
        found.explained = at + shift * (slope - shift * bend * 0.5);
    }
}
