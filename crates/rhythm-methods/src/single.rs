//! One series through kernels that are made for many.

use rhythm_core::{
    Design, Series,
    numerics::{
        batch::{Batch, Needs},
        lanes::*,
    },
};

/// Implements [`Detector`](rhythm_core::Detector) for a method that has a `NAME` and a `prepare`.
/// With a [`Memory`](crate::digest::Memory) in brackets, it scores a digest of a long series.
/// Any further names are the trait's questions to which the answer is yes. A method with
/// settings gives, after a semicolon, the function that names them.
macro_rules! planned_detector {
    ($method:ident $([$memory:ident])? $(, $property:ident)* $(; $settings:path)?) => {
        impl rhythm_core::Detector for $method {
            fn name(&self) -> &str {
                NAME
            }

            fn score(&self, series: rhythm_core::Series<'_>) -> f64 {
                rhythm_core::score_by_plan(self, series)
            }

            $(fn settings(&self) -> Option<String> {
                $settings(self)
            })?

            $(fn $property(&self) -> bool {
                true
            })*

            fn plan(
                &self,
                setup: &rhythm_core::Setup,
            ) -> Result<Box<dyn rhythm_core::Plan + '_>, rhythm_core::Error> {
                let prepare = |setup: &rhythm_core::Setup| self.prepare(setup);
                $(let prepare = |setup| {
                    crate::digest::when_long(setup, crate::digest::Memory::$memory, prepare)
                };)?
                prepare(setup)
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
