//! Draws from a background, outside a calibration.

use rhythm_core::{
    Background, Error, Setup,
    ndarray::{Array2, ArrayView2, Axis},
    numerics::random::{Stream, normal_rows, normal_table},
};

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
        let mut generator = Stream(normals[0].to_bits()).leaf(0);
        let mut all = normal_table(&mut generator, (1, sampler.normals()));
        all.iter_mut()
            .zip(normals)
            .for_each(|(slot, &normal)| *slot = normal);
        let out = rhythm_core::ndarray::ArrayViewMut1::from(out).insert_axis(Axis(0));
        sampler.draw_block(&[0], all.view(), out);
    }
}
