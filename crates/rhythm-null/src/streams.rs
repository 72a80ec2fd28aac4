//! Random numbers that depend on the seed and on what they are for, never on the thread.

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use rhythm_core::{
    Background, Error, Setup,
    ndarray::{Array2, ArrayView2, Axis},
};

use crate::normals::{normal_rows, normal_table};

/// The root of a tree of generators.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Stream(pub(crate) u64);

impl Stream {
    pub(crate) fn branch(self, index: u64) -> Self {
        Self(self.generator().random::<u64>().wrapping_add(index))
    }

    /// The generator of one of this stream's numbered draws. Seeding scrambles the sum.
    pub(crate) fn leaf(self, index: usize) -> Xoshiro256PlusPlus {
        Xoshiro256PlusPlus::seed_from_u64(
            self.0
                .wrapping_mul(0xD134_2543_DE82_EF95)
                .wrapping_add(index as u64),
        )
    }

    fn generator(self) -> Xoshiro256PlusPlus {
        Xoshiro256PlusPlus::seed_from_u64(self.0)
    }
}

/// One imitation of each row of `table`. Rows that cannot be imitated are NaN.
///
/// ```
/// use rhythm_core::{Design, PeriodRange, Setup, ndarray::array};
///
/// let setup = Setup::new(Design::even(4, 6.0)?, PeriodRange::CIRCADIAN);
/// let table = array![[1.0, 2.0, f64::NAN, 4.0]];
/// let shuffled = rhythm_null::draw(&rhythm_null::Permutation, &setup, table.view(), 7)?;
/// assert!(shuffled[[0, 2]].is_nan());
/// assert_eq!(shuffled[[0, 0]] + shuffled[[0, 1]] + shuffled[[0, 3]], 7.0);
/// # Ok::<(), rhythm_core::Error>(())
/// ```
///
/// # Errors
/// As for [`Background::plan`].
pub fn draw(
    background: &dyn Background,
    setup: &Setup,
    table: ArrayView2<'_, f64>,
    seed: u64,
) -> Result<Array2<f64>, Error> {
    let sampler = background.plan(setup, table.view())?;
    let rows: Vec<usize> = (0..table.nrows())
        .filter(|&row| sampler.stratum(row).is_some())
        .collect();
    let mut out = Array2::from_elem(table.dim(), f64::NAN);
    let stream = Stream(seed).branch(0);
    for rows in rows.chunks(256) {
        let normals = normal_rows(rows.iter().map(|&row| stream.leaf(row)), sampler.normals());
        let mut drawn = Array2::zeros((rows.len(), table.ncols()));
        sampler.draw_block(rows, normals.view(), drawn.view_mut());
        for (&row, drawn) in rows.iter().zip(drawn.rows()) {
            out.index_axis_mut(Axis(0), row).assign(&drawn);
        }
    }
    Ok(out)
}

/// [`Background::draw`] for a background that is defined by its plan. It gives NaN on failure.
pub(crate) fn draw_by_plan(
    background: &dyn Background,
    like: rhythm_core::Series<'_>,
    normals: &[f64],
    out: &mut [f64],
) {
    out.fill(f64::NAN);
    let Ok(setup) = like.setup() else { return };
    let Ok(sampler) = background.plan(&setup, like.as_row()) else {
        return;
    };
    if sampler.stratum(0).is_some() {
        // Numbers beyond one a value are made from the first, by scrambling its bits.
        let mut generator = Stream(normals[0].to_bits()).generator();
        let mut all = normal_table(&mut generator, (1, sampler.normals()));
        all.iter_mut()
            .zip(normals)
            .for_each(|(slot, &normal)| *slot = normal);
        let out = rhythm_core::ndarray::ArrayViewMut1::from(out).insert_axis(Axis(0));
        sampler.draw_block(&[0], all.view(), out);
    }
}
