//! The default sampler of a background: one row at a time, keeping its gaps.

use ndarray::{ArrayView2, ArrayViewMut2, CowArray, Ix2};
use rhythm_numerics::{
    adjust::residuals,
    blocks::map_rows,
    observed::{Observed, gap_class},
};

use crate::{Background, Error, Sampler, Setup, Status};

struct Imitation<'a, B: ?Sized> {
    background: &'a B,
    setup: Setup,
    table: CowArray<'a, f64, Ix2>,
    strata: Vec<Option<u32>>,
}

/// The sampler that calls [`Background::draw`].
pub(crate) fn plan<'a, B: Background + ?Sized>(
    background: &'a B,
    setup: &Setup,
    table: ArrayView2<'a, f64>,
) -> Result<Box<dyn Sampler + 'a>, Error> {
    let design = setup.design();
    let table = residuals(design, table)?;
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
