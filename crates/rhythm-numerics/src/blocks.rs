//! Spreads a table's rows over threads, in blocks that do not depend on the number of threads.

use ndarray::{ArrayView2, s};
use rayon::prelude::*;

use rhythm_types::Error;

/// Rows in a block: enough to spread the cost of setting up, few enough to stay in cache.
pub fn block_rows(samples: usize) -> usize {
    (32_768 / samples.max(1)).clamp(64, 512) / 8 * 8
}

/// Collects one output a row from `work`, which fills a block's outputs at a time.
pub fn map_rows<T: Default + Send>(
    rows: ArrayView2<'_, f64>,
    work: impl Fn(ArrayView2<'_, f64>, &mut [T]) -> Result<(), Error> + Sync,
) -> Result<Vec<T>, Error> {
    let size = block_rows(rows.ncols());
    let mut outputs = Vec::new();
    if rows.nrows() <= size {
        // Small jobs should not have to wake a thread pool.
        outputs.resize_with(rows.nrows(), T::default);
        return work(rows, &mut outputs).map(|()| outputs);
    }
    (0..rows.nrows())
        .into_par_iter()
        .map(|_| T::default())
        .collect_into_vec(&mut outputs);
    outputs
        .par_chunks_mut(size)
        .enumerate()
        .try_for_each(|(block, outputs)| {
            work(
                rows.slice(s![block * size..block * size + outputs.len(), ..]),
                outputs,
            )
        })?;
    Ok(outputs)
}

/// A copy of some columns, with each row in one piece as the kernels prefer it.
pub fn columns(table: ArrayView2<'_, f64>, columns: &[usize]) -> ndarray::Array2<f64> {
    ndarray::Array2::from_shape_fn((table.nrows(), columns.len()), |(row, at)| {
        table[[row, columns[at]]]
    })
}
