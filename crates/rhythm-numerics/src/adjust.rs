//! Takes the effects of covariates and subjects out of rows, for methods that cannot fit them.

use std::f64::consts::TAU;

use ndarray::{Array2, ArrayView2, CowArray, Ix2};
use rhythm_types::{Design, Error, Noise, Status};

use crate::{
    batch::{Batch, Needs},
    cholesky::{self, PIVOT_FLOOR},
    lanes::*,
    projector::{Nuisance, Projector},
};

/// Each row less the effects of covariates and subjects; the table itself if the
/// design has none.
///
/// # Errors
/// If the table does not have one column a sample.
pub fn residuals<'a>(
    design: &Design,
    table: ArrayView2<'a, f64>,
) -> Result<CowArray<'a, f64, Ix2>, Error> {
    design.check_columns(table)?;
    Ok(match design.has_effects() {
        true => Adjustment::new(design, None).apply(table).into(),
        false => table.into(),
    })
}

/// Removes the effects of a design's covariates and subjects, and keeps each row's mean.
#[derive(Clone, Debug)]
pub struct Adjustment {
    design: Design,
    nuisance: Nuisance,
    /// The cosine and sine that are fitted with the effects and then put back.
    waves: Option<[Vec<f64>; 2]>,
}

impl Adjustment {
    /// With a `period`, the effects are estimated together with a cosine, so that a rhythm which
    /// is partly confounded with them stays whole.
    pub fn new(design: &Design, period: Option<f64>) -> Self {
        let times = design.in_time_order(design.times());
        let waves = |period: f64| {
            [f64::cos, f64::sin].map(|wave| times.iter().map(|t| wave(TAU * t / period)).collect())
        };
        Self {
            design: design.clone(),
            nuisance: Nuisance::new(design, Noise::INDEPENDENT),
            waves: period.map(waves),
        }
    }

    /// The adjusted rows. Gaps, and rows that cannot be tested, stay as they are.
    pub fn apply(&self, rows: ArrayView2<'_, f64>) -> Array2<f64> {
        dispatch!(level(), simd => self.adjust(simd, rows))
    }

    #[simd]
    fn adjust<S: Simd>(&self, simd: S, rows: ArrayView2<'_, f64>) -> Array2<f64> {
        let samples = self.design.samples();
        let (mut batch, mut projector) = (Batch::new(simd, samples), Projector::new(simd));
        let (mut residuals, mut absorbed) = (zeros(simd, 2 * samples), zeros(simd, 2 * samples));
        let mut factor = [splat(simd, 0.0); 3];
        let mut out = rows.to_owned();
        for first in (0..rows.nrows()).step_by(LANES) {
            batch.load(&self.design, Needs::LEAST, rows, first);
            if batch.new_mask {
                projector.prepare(simd, &self.nuisance, &batch.mask);
                let parts = residuals
                    .chunks_exact_mut(samples)
                    .zip(absorbed.chunks_exact_mut(samples));
                for (wave, (residual, absorbed)) in self.waves.iter().flatten().zip(parts) {
                    for ((value, &mask), &entry) in residual.iter_mut().zip(&batch.mask).zip(wave) {
                        *value = mask * entry;
                    }
                    absorbed.copy_from_slice(residual);
                    let mean = dot(simd, absorbed, &batch.mask) / batch.count;
                    projector.residuals(simd, &self.nuisance, residual);
                    add_multiple(absorbed, splat(simd, -1.0), residual);
                    add_multiple(absorbed, -mean, &batch.mask);
                }
                let (cos, sin) = residuals.split_at(samples);
                factor = [
                    dot(simd, cos, cos),
                    dot(simd, cos, sin),
                    dot(simd, sin, sin),
                ];
                cholesky::factor(2, &mut factor, batch.count * PIVOT_FLOOR);
            }
            let values = &mut batch.centred;
            projector.residuals(simd, &self.nuisance, values);
            let (cos, sin) = residuals.split_at(samples);
            let mut coefficients = [dot(simd, cos, values), dot(simd, sin, values)];
            cholesky::solve(&factor, &mut coefficients);
            for (absorbed, coefficient) in absorbed.chunks_exact(samples).zip(coefficients) {
                add_multiple(values, coefficient, absorbed);
            }
            for (lane, row) in (first..rows.nrows()).take(LANES).enumerate() {
                for (value, &column) in values.iter().zip(self.design.order()) {
                    if batch.status[lane] == Status::Ok && !rows[[row, column]].is_nan() {
                        out[[row, column]] = (value[lane] + batch.mean[lane]) * batch.scale[lane];
                    }
                }
            }
        }
        out
    }
}

#[cfg(test)]
mod tests {
    use approx::assert_abs_diff_eq;
    use rhythm_types::{Covariate, Rhythm};

    use super::*;

    #[test]
    fn effects_go_and_a_confounded_rhythm_stays() {
        let late = |sample: usize| sample >= 7;
        let batch = Covariate::categorical("batch", (0..12).map(|i| late(i).to_string()));
        let design = Design::even(12, 2.0)
            .unwrap()
            .with_covariate(batch)
            .unwrap();
        let design = design
            .with_subjects((0..12).map(|i| (i % 3).to_string()))
            .unwrap();
        let wave = |sample: usize| Rhythm::new(24.0, 5.0, 2.0, 0.0).value_at(2.0 * sample as f64);
        let mut row = Array2::from_shape_fn((1, 12), |(_, i)| {
            wave(i) + 7.0 * f64::from(late(i)) + [1.0, -4.0, 9.0][i % 3]
        });
        row[[0, 4]] = f64::NAN;
        let adjusted = Adjustment::new(&design, Some(24.0)).apply(row.view());
        assert!(adjusted[[0, 4]].is_nan());
        for sample in (1..12).filter(|&sample| sample != 4) {
            let change = adjusted[[0, sample]] - adjusted[[0, 0]];
            assert_abs_diff_eq!(change, wave(sample) - wave(0), epsilon = 1e-9);
        }
    }
}
