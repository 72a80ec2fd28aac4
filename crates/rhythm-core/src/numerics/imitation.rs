//! The default sampler of a background: one row at a time, keeping its gaps.

use ndarray::{Array2, ArrayView2, ArrayViewMut2, CowArray, Ix2};

use super::{
    batch::{Batch, Needs},
    blocks::map_rows,
    lanes::*,
    observed::{FEWEST_TIMES, Observed},
    projector::{Nuisance, Projector},
};
use crate::{Background, Design, Error, Noise, Sampler, Setup, Status};

/// What any row must have to be imitated.
pub const NEEDS: Needs = Needs::times(FEWEST_TIMES);

/// Rows with similar numbers of values share a class: each is a third smaller than the last.
pub fn gap_class(values: usize, samples: usize) -> u32 {
    ((samples as f64 / values as f64).ln() / 1.5_f64.ln() + 0.2) as u32
}

/// The table less each row's covariate effects; the table itself if there are no covariates.
///
/// # Errors
/// If the table does not have one column a sample.
pub fn adjusted<'a>(
    design: &Design,
    table: ArrayView2<'a, f64>,
) -> Result<CowArray<'a, f64, Ix2>, Error> {
    Error::check_length(
        "columns, one for each time",
        design.samples(),
        table.ncols(),
    )?;
    Ok(if design.covariates().is_empty() {
        table.into()
    } else {
        dispatch!(level(), simd => residuals(simd, design, table)).into()
    })
}

fn residuals<S: Simd>(simd: S, design: &Design, table: ArrayView2<'_, f64>) -> Array2<f64> {
    let nuisance = Nuisance::new(design, Noise::INDEPENDENT);
    let (mut batch, mut projector) = (Batch::new(simd, design.samples()), Projector::new(simd));
    let mut out = table.to_owned();
    for first in (0..table.nrows()).step_by(LANES) {
        batch.load(design, NEEDS, table, first);
        if batch.new_mask {
            projector.prepare(simd, &nuisance, &batch.mask);
        }
        projector.residuals(simd, &nuisance, &mut batch.centred);
        for (lane, row) in (first..table.nrows()).take(LANES).enumerate() {
            for (value, &column) in batch.centred.iter().zip(design.order()) {
                if batch.status[lane] == Status::Ok && !table[[row, column]].is_nan() {
                    out[[row, column]] = value[lane];
                }
            }
        }
    }
    out
}

struct Imitation<'a, B: ?Sized> {
    background: &'a B,
    setup: Setup,
    table: CowArray<'a, f64, Ix2>,
    strata: Vec<Option<u32>>,
}

/// The sampler that calls [`Background::draw`].
///
/// # Errors
/// As for [`adjusted`].
pub fn plan<'a, B: Background + ?Sized>(
    background: &'a B,
    setup: &Setup,
    table: ArrayView2<'a, f64>,
) -> Result<Box<dyn Sampler + 'a>, Error> {
    let design = setup.design();
    let table = adjusted(design, table)?;
    let strata = map_rows(table.view(), |rows, strata| {
        let mut observed = Observed::default();
        for (row, stratum) in rows.rows().into_iter().zip(strata) {
            let usable = observed.load(design, row) == Status::Ok;
            *stratum = usable.then(|| gap_class(observed.values.len(), design.samples()));
        }
        Ok(())
    })?;
    Ok(Box::new(Imitation {
        background,
        setup: setup.clone(),
        table,
        strata,
    }))
}

impl<B: Background + ?Sized> Sampler for Imitation<'_, B> {
    fn normals(&self) -> usize {
        self.setup.design().samples()
    }

    fn stratum(&self, row: usize) -> Option<u32> {
        self.strata.get(row).copied().flatten()
    }

    fn draw_block(
        &self,
        rows: &[usize],
        normals: ArrayView2<'_, f64>,
        mut out: ArrayViewMut2<'_, f64>,
    ) {
        let (mut observed, mut loaded) = (Observed::default(), None);
        let mut drawn = vec![0.0; self.normals()];
        let normals = normals.as_standard_layout();
        let normals = normals
            .as_slice()
            .unwrap_or_default()
            .chunks_exact(self.normals());
        for ((&row, normals), mut out) in rows.iter().zip(normals).zip(out.rows_mut()) {
            if loaded.replace(row) != Some(row) {
                observed.load(self.setup.design(), self.table.row(row));
            }
            let count = observed.values.len();
            let like = observed.series(self.setup.periods());
            self.background
                .draw(like, &normals[..count], &mut drawn[..count]);
            if count < drawn.len() {
                out.fill(f64::NAN);
            }
            for (&column, &value) in observed.columns.iter().zip(&drawn) {
                out[column] = value;
            }
        }
    }
}
