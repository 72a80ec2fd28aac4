//! One series through kernels that are made for many.

use rhythm_core::{
    Design, Series,
    numerics::{
        batch::{Batch, Needs},
        lanes::*,
    },
};

/// Implements [`Detector`](rhythm_core::Detector) for a method that has a `NAME` and a `prepare`.
/// With a [`Memory`](crate::digest::Memory), it scores a digest of a long series.
macro_rules! planned_detector {
    ($method:ty) => {
        planned_detector!(@with $method, <$method>::prepare);
    };
    ($method:ty, $memory:ident) => {
        planned_detector!(@with $method, |method: &$method, setup| {
            let memory = crate::digest::Memory::$memory;
            crate::digest::when_long(setup, memory, |setup| method.prepare(setup))
        });
    };
    (@with $method:ty, $prepare:expr) => {
        impl rhythm_core::Detector for $method {
            fn name(&self) -> &str {
                NAME
            }

            fn score(&self, series: rhythm_core::Series<'_>) -> f64 {
                self.fit(series).map_or(f64::NAN, |fit| fit.score)
            }

            fn plan(
                &self,
                setup: &rhythm_core::Setup,
            ) -> Result<Box<dyn rhythm_core::Plan + '_>, rhythm_core::Error> {
                $prepare(self, setup)
            }
        }
    };
}
pub(crate) use planned_detector;

/// A batch with `series` in every lane. `design` must be that of its times.
pub(crate) fn batch_of<S: Simd>(
    simd: S,
    design: &Design,
    needs: Needs,
    series: Series<'_>,
) -> Batch<S> {
    let mut batch = Batch::new(simd, design.samples());
    batch.load(design, needs, series.as_row(), 0);
    batch
}

/// `values` in every lane.
pub(crate) fn broadcast<S: Simd>(simd: S, values: &[f64]) -> Vec<Lanes<S>> {
    values.iter().map(|&value| splat(simd, value)).collect()
}
