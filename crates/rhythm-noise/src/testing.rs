//! Tables for the unit tests.

use rhythm_core::{
    Design, Noise, PeriodRange, Rhythm, Setup,
    ndarray::{Array2, ArrayView1, Axis},
    numerics::{
        random::{Stream, normal_table},
        whitener::{Colouring, Correlation},
    },
};

pub(crate) fn circadian(times: usize, step: f64, replicates: usize) -> Setup {
    let design = Design::replicated(times, step, replicates).unwrap();
    Setup::new(design, PeriodRange::CIRCADIAN)
}

pub(crate) fn normals(rows: usize, columns: usize, seed: u64) -> Array2<f64> {
    normal_table(&mut Stream(seed).leaf(0), (rows, columns))
}

pub(crate) fn noise(setup: &Setup, rows: usize, noise: Noise) -> Array2<f64> {
    let colouring = Colouring::new(&Correlation::new(setup.design(), noise));
    let mut table = normals(rows, setup.design().samples(), 1);
    for mut row in table.rows_mut() {
        colouring.apply(row.as_slice_mut().unwrap());
    }
    table
}

/// One factor with this shape, and normal loadings.
pub(crate) fn factor(rows: usize, shape: ArrayView1<'_, f64>) -> Array2<f64> {
    normals(rows, 1, 2).dot(&shape.insert_axis(Axis(0)))
}

/// Adds a cosine to every `stride`th row, each with another peak.
pub(crate) fn add_rhythms(
    table: &mut Array2<f64>,
    setup: &Setup,
    stride: usize,
    period: f64,
    amplitude: f64,
) {
    for (index, mut row) in table.rows_mut().into_iter().enumerate().step_by(stride) {
        let rhythm = Rhythm::new(period, 0.37 * index as f64, amplitude, 0.0);
        for (value, &time) in row.iter_mut().zip(setup.design().times()) {
            *value += rhythm.value_at(time);
        }
    }
}
