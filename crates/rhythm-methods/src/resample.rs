//! Lets a method that needs one value a time, or even times, run on any design. Background series
//! go through the same steps, so calibrated p-values still hold.

use std::ops::Range;

use rhythm_core::{
    Design, Error, Fit, Flags, Plan, Setup,
    numerics::{
        batch::{Batch, Needs},
        kernel::{self, Kernel},
        lanes::*,
    },
};

/// The design with one sample for each distinct time.
pub(crate) fn averaged_setup(setup: &Setup) -> Result<Setup, Error> {
    let design = Design::new(setup.design().distinct_times())?;
    Ok(Setup::new(design, setup.periods()))
}

/// Runs `inner`, planned for [`averaged_setup`], on the means of replicates.
pub(crate) fn averaging<'a>(design: &Design, inner: impl Kernel + 'a) -> Box<dyn Plan + 'a> {
    let resampling = Averaging(design.replicates().to_vec());
    kernel::plan(design, Resampled { resampling, inner })
}

/// Runs `inner`, planned for `grid`, on the means of replicates, interpolated to that grid.
pub(crate) fn interpolating<'a>(
    design: &Design,
    grid: EvenGrid,
    inner: impl Kernel + 'a,
) -> Box<dyn Plan + 'a> {
    averaging(
        design,
        Resampled {
            resampling: grid,
            inner,
        },
    )
}

trait Resampling: Send + Sync {
    fn size(&self) -> usize;

    /// Whether a batch can be used as it is.
    fn is_needless<S: Simd>(&self, batch: &Batch<S>) -> bool;

    /// Fills `out`, with NaN for gaps, and returns the number of values.
    fn fill<S: Simd>(
        &self,
        batch: &Batch<S>,
        scratch: &mut Vec<Lanes<S>>,
        out: &mut [Lanes<S>],
    ) -> Lanes<S>;

    /// The flag for a row with `count` values.
    fn flag(&self, count: usize) -> Flags;
}

struct Averaging(Vec<Range<usize>>);

impl Resampling for Averaging {
    fn size(&self) -> usize {
        self.0.len()
    }

    fn is_needless<S: Simd>(&self, batch: &Batch<S>) -> bool {
        batch.raw.len() == self.size()
    }

    #[simd]
    fn fill<S: Simd>(
        &self,
        batch: &Batch<S>,
        _: &mut Vec<Lanes<S>>,
        out: &mut [Lanes<S>],
    ) -> Lanes<S> {
        let mut times = splat(batch.simd, 0.0);
        for (mean, replicates) in out.iter_mut().zip(&self.0) {
            let mask = &batch.mask[replicates.clone()];
            let count = dot(batch.simd, mask, mask);
            *mean = dot(batch.simd, mask, &batch.centred[replicates.clone()]) / count;
            times += count.min(1.0);
        }
        times
    }

    fn flag(&self, _: usize) -> Flags {
        Flags::AVERAGED
    }
}

/// The even times at which a method sees a design.
#[derive(Clone, Debug)]
pub(crate) struct EvenGrid {
    pub(crate) start: f64,
    pub(crate) step: f64,
    pub(crate) size: usize,
    /// Where each distinct time lies, in steps.
    positions: Vec<f64>,
    /// Whether those are the grid itself.
    exact: bool,
}

impl EvenGrid {
    /// The design's own grid, or else as many even times as it has distinct ones.
    pub(crate) fn new(design: &Design) -> Self {
        let (times, start) = (design.distinct_times(), design.start());
        let (step, size, positions, exact) = match design.grid() {
            Some(grid) => {
                let slots = grid.slots().iter().map(|&slot| slot as f64).collect();
                (grid.step(), grid.size(), slots, grid.is_full())
            }
            None => {
                let step = design.span() / (times.len() - 1) as f64;
                (
                    step,
                    times.len(),
                    times.iter().map(|time| (time - start) / step).collect(),
                    false,
                )
            }
        };
        Self {
            start,
            step,
            size,
            positions,
            exact,
        }
    }
}

impl Resampling for EvenGrid {
    fn size(&self) -> usize {
        self.size
    }

    fn is_needless<S: Simd>(&self, batch: &Batch<S>) -> bool {
        self.exact && batch.complete
    }

    /// Linear between the nearest values on either side; level beyond the first and the last.
    #[simd]
    fn fill<S: Simd>(
        &self,
        batch: &Batch<S>,
        earlier: &mut Vec<Lanes<S>>,
        out: &mut [Lanes<S>],
    ) -> Lanes<S> {
        const FAR: f64 = 1e100;
        let (simd, last) = (batch.simd, self.positions.len());
        earlier.clear();
        let (mut place, mut value, mut next) = (splat(simd, -FAR), splat(simd, 0.0), 0);
        for (point, out) in out.iter_mut().enumerate() {
            while next < last && self.positions[next] <= point as f64 {
                let seen = batch.mask[next].simd_gt(0.0);
                place = seen.select(splat(simd, self.positions[next]), place);
                value = seen.select(batch.centred[next], value);
                next += 1;
            }
            earlier.push(place);
            *out = value;
        }
        let (mut place, mut value, mut next) = (splat(simd, FAR), splat(simd, 0.0), last);
        for (point, (out, &earlier)) in out.iter_mut().zip(&*earlier).enumerate().rev() {
            while next > 0 && self.positions[next - 1] > point as f64 {
                next -= 1;
                let seen = batch.mask[next].simd_gt(0.0);
                place = seen.select(splat(simd, self.positions[next]), place);
                value = seen.select(batch.centred[next], value);
            }
            *out += (value - *out) * ((-earlier + point as f64) / (place - earlier));
        }
        splat(simd, self.size as f64)
    }

    fn flag(&self, count: usize) -> Flags {
        if self.exact && count == self.size {
            Flags::empty()
        } else {
            Flags::INTERPOLATED
        }
    }
}

struct Resampled<R, K> {
    resampling: R,
    inner: K,
}

struct Work<S: Simd, W> {
    batch: Batch<S>,
    scratch: Vec<Lanes<S>>,
    inner: W,
}

impl<R: Resampling, K: Kernel> Kernel for Resampled<R, K> {
    type Work<S: Simd> = Work<S, K::Work<S>>;

    fn needs(&self) -> Needs {
        self.inner.needs()
    }

    fn work<S: Simd>(&self, simd: S) -> Self::Work<S> {
        Work {
            batch: Batch::new(simd, self.resampling.size()),
            scratch: Vec::new(),
            inner: self.inner.work(simd),
        }
    }

    fn score<S: Simd>(&self, batch: &Batch<S>, work: &mut Self::Work<S>) -> Lanes<S> {
        if self.resampling.is_needless(batch) {
            return self.inner.score(batch, &mut work.inner);
        }
        let count = self
            .resampling
            .fill(batch, &mut work.scratch, &mut work.batch.raw);
        work.batch.centre(batch.simd, count, splat(batch.simd, 1.0));
        self.inner.score(&work.batch, &mut work.inner)
    }

    fn describe<S: Simd>(&self, batch: &Batch<S>, work: &mut Self::Work<S>, fits: &mut [Fit]) {
        if self.resampling.is_needless(batch) {
            return self.inner.describe(batch, &mut work.inner, fits);
        }
        self.inner.describe(&work.batch, &mut work.inner, fits);
        for (lane, fit) in fits.iter_mut().enumerate() {
            fit.flags |= self.resampling.flag(batch.count[lane] as usize);
            if let Some(rhythm) = &mut fit.rhythm {
                rhythm.baseline += work.batch.mean[lane];
            }
        }
    }

    fn smallest_p_nominal(&self) -> f64 {
        self.inner.smallest_p_nominal()
    }
}
