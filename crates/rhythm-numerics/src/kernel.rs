//! Turns a method's vector kernel into a [`Plan`].

use std::{
    any::Any,
    sync::{Mutex, PoisonError},
};

use ndarray::ArrayView2;

use super::{
    Plan,
    batch::{Batch, Needs},
    lanes::*,
};
use rhythm_types::{Design, Fit, Rhythm, Status};

/// A residual sum of squares below this share of the row's own is rounding.
pub const NOTHING_LEFT: f64 = 1e-20;

/// A method, written once for all instruction sets.
///
/// ```
/// use rhythm_numerics::{batch::{Batch, Needs}, kernel::{self, Kernel}, lanes::*};
/// use rhythm_types::{Design, Fit};
///
/// /// The share of the variance that the highest value holds.
/// struct Summit;
///
/// impl Kernel for Summit {
///     type Work<S: Simd> = ();
///
///     fn needs(&self) -> Needs {
///         Needs::LEAST
///     }
///
///     fn work<S: Simd>(&self, _: S) {}
///
///     #[simd]
///     fn score<S: Simd>(&self, batch: &Batch<S>, _: &mut ()) -> Lanes<S> {
///         let (highest, _) = largest(batch.simd, &batch.centred);
///         highest * highest / batch.squares
///     }
///
///     fn describe<S: Simd>(&self, _: &Batch<S>, _: &mut (), _: &mut [Fit]) {}
/// }
///
/// let plan = kernel::plan(&Design::even(4, 6.0)?, Summit);
/// let scores = plan.score(ndarray::array![[0.0, 4.0, 0.0, 0.0], [1.0, 1.0, 1.0, 1.0]].view())?;
/// assert!(scores[0] == 0.75 && scores[1].is_nan());
/// # Ok::<(), rhythm_types::Error>(())
/// ```
pub trait Kernel: Send + Sync {
    /// Room for intermediate results, which later blocks reuse.
    type Work<S: Simd>: Send + 'static;

    /// The least that a row must have.
    fn needs(&self) -> Needs;

    /// Makes the room.
    fn work<S: Simd>(&self, simd: S) -> Self::Work<S>;

    /// Each row's score, on a scale like −ln p. NaN if nothing varies once the method has removed
    /// what it removes.
    fn score<S: Simd>(&self, batch: &Batch<S>, work: &mut Self::Work<S>) -> Lanes<S>;

    /// After [`Kernel::score`], adds statistics and estimates to the fits, which may be fewer than
    /// the lanes. Amplitudes and baselines are on the scale of [`Batch::centred`].
    fn describe<S: Simd>(&self, batch: &Batch<S>, work: &mut Self::Work<S>, fits: &mut [Fit]);

    /// See [`Plan::smallest_p_nominal`].
    fn smallest_p_nominal(&self) -> f64 {
        0.0
    }
}

/// The plan that runs `kernel` on the rows of `design`.
pub fn plan<'a>(design: &Design, kernel: impl Kernel + 'a) -> Box<dyn Plan + 'a> {
    Box::new(KernelPlan {
        design: design.clone(),
        kernel,
        idle: Default::default(),
    })
}

struct KernelPlan<K> {
    design: Design,
    kernel: K,
    /// The batch and work of finished blocks. What was fitted to complete rows is still good.
    /// Scoring prepares less than fitting, so each has its own.
    idle: [Mutex<Vec<Box<dyn Any + Send>>>; 2],
}

enum Output<'a> {
    Scores(&'a mut [f64]),
    Fits(&'a mut [Fit]),
}

impl<K: Kernel> KernelPlan<K> {
    #[simd]
    fn run<S: Simd>(&self, simd: S, rows: ArrayView2<'_, f64>, mut output: Output<'_>) {
        let idle = &self.idle[usize::from(matches!(output, Output::Fits(_)))];
        let idle = || idle.lock().unwrap_or_else(PoisonError::into_inner);
        let reused = idle().pop().and_then(|room| room.downcast().ok());
        let mut room: Box<(Batch<S>, K::Work<S>)> = reused.unwrap_or_else(|| {
            Box::new((
                Batch::new(simd, self.design.samples()),
                self.kernel.work(simd),
            ))
        });
        let (batch, work) = &mut *room;
        for first in (0..rows.nrows()).step_by(LANES) {
            batch.load(&self.design, self.kernel.needs(), rows, first);
            let scores = self.kernel.score(batch, work).to_array();
            let range = first..rows.nrows().min(first + LANES);
            match &mut output {
                Output::Scores(out) => {
                    for ((out, score), status) in
                        out[range].iter_mut().zip(scores).zip(batch.status)
                    {
                        *out = if status == Status::Ok {
                            score
                        } else {
                            f64::NAN
                        };
                    }
                }
                Output::Fits(fits) => {
                    let fits = &mut fits[range];
                    for (lane, fit) in fits.iter_mut().enumerate() {
                        *fit = Fit::new(batch.given[lane], scores[lane]);
                    }
                    self.kernel.describe(batch, work, fits);
                    for (lane, fit) in fits.iter_mut().enumerate() {
                        finish(batch, lane, fit);
                    }
                }
            }
        }
        idle().push(room);
    }
}

/// Puts a fit back on the row's own scale, or replaces it by the reason there is none.
#[inline(always)]
fn finish<S: Simd>(batch: &Batch<S>, lane: usize, fit: &mut Fit) {
    let mut status = match (batch.status[lane], fit.status) {
        (Status::Ok, Status::NoScore) => Status::Constant,
        (Status::Ok, status) | (status, _) => status,
    };
    if let Some(rhythm) = &mut fit.rhythm {
        rhythm.baseline += batch.mean[lane];
    }
    fit.rescale(batch.scale[lane]);
    let overflows = |rhythm: Rhythm| !(rhythm.amplitude.is_finite() && rhythm.baseline.is_finite());
    if status == Status::Ok && fit.rhythm.is_some_and(overflows) {
        status = Status::NotFinite;
    }
    fit.amplitude_interval
        .take_if(|interval| !interval.high.is_finite());
    fit.status = status;
    if !fit.is_tested() {
        *fit = Fit::untested(batch.given[lane], status);
    }
}

impl<K: Kernel> Plan for KernelPlan<K> {
    fn samples(&self) -> usize {
        self.design.samples()
    }

    fn score_block(&self, rows: ArrayView2<'_, f64>, scores: &mut [f64]) {
        dispatch!(level(), simd => self.run(simd, rows, Output::Scores(scores)));
    }

    fn fit_block(&self, rows: ArrayView2<'_, f64>, fits: &mut [Fit]) {
        dispatch!(level(), simd => self.run(simd, rows, Output::Fits(fits)));
    }

    fn has_exponential_tail(&self) -> bool {
        true
    }

    fn smallest_p_nominal(&self) -> f64 {
        self.kernel.smallest_p_nominal()
    }
}

/// −(df/2)·ln(unexplained share): about −ln p for a regression, whatever the number of values.
#[inline(always)]
pub fn evidence<S: Simd>(unexplained: Lanes<S>, df: Lanes<S>) -> Lanes<S> {
    // Below this, a perfect fit would be ranked by rounding errors. NaN passes through.
    let floor = splat(df.simd, 1e-13);
    ln(unexplained.simd_lt(floor).select(floor, unexplained)) * df * -0.5
}

/// What [`Setup::prior_df`](rhythm_types::Setup::prior_df) adds to each row's sum of squares, on the
/// batch's scale. With the same degrees of freedom added, a test's variance is moderated.
#[inline(always)]
pub fn prior_squares<S: Simd>(batch: &Batch<S>, prior_df: f64) -> Lanes<S> {
    let inverse = Lanes::load_array(batch.simd, batch.scale)
        .recip()
        .min(1e100);
    inverse * inverse * prior_df
}

/// `scores`, but NaN where the sum of squares `left` is only rounding.
#[inline(always)]
pub fn if_varying<S: Simd>(batch: &Batch<S>, left: Lanes<S>, scores: Lanes<S>) -> Lanes<S> {
    let rounding = batch.count * super::observed::ROUNDING.powi(2);
    let floor = batch.squares.mul_add(NOTHING_LEFT, rounding);
    left.simd_gt(floor)
        .select(scores, splat(batch.simd, f64::NAN))
}
