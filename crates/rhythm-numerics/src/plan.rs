use ndarray::ArrayView2;
use rhythm_types::{Error, Fit};

/// A detector made ready for one [`Setup`](rhythm_types::Setup). Threads share it.
///
/// Implement the two `_block` methods. Call [`fit`](#method.fit) and [`score`](#method.score),
/// which check the data's shape and spread the blocks over threads.
pub trait Plan: Send + Sync {
    /// The number of samples that it was planned for.
    fn samples(&self) -> usize;

    /// Writes each row's [`Fit::score`]. This is all that calibration needs, so make it fast.
    ///
    /// `rows` has [`Plan::samples`] columns, in the design's order, and `scores` one entry a row.
    fn score_block(&self, rows: ArrayView2<'_, f64>, scores: &mut [f64]);

    /// Writes each row's fit, with the same score as [`Plan::score_block`].
    fn fit_block(&self, rows: ArrayView2<'_, f64>, fits: &mut [Fit]);

    /// Whether high scores grow like −ln p, or more slowly. Calibration then extends the far tail
    /// as an exponential, and otherwise, more cautiously, as a power law.
    fn has_exponential_tail(&self) -> bool {
        false
    }

    /// The smallest [`Fit::p_nominal`] that any row could reach in this design.
    fn smallest_p_nominal(&self) -> f64 {
        0.0
    }
}

impl dyn Plan + '_ {
    /// Fits every row, on all threads of the current `rayon` pool.
    ///
    /// # Errors
    /// If `rows` does not have one column a sample.
    pub fn fit(&self, rows: ArrayView2<'_, f64>) -> Result<Vec<Fit>, Error> {
        self.check(rows)?;
        crate::blocks::map_rows(rows, |block, fits| {
            self.fit_block(block, fits);
            Ok(())
        })
    }

    /// Scores every row, on all threads of the current `rayon` pool.
    ///
    /// # Errors
    /// If `rows` does not have one column a sample.
    pub fn score(&self, rows: ArrayView2<'_, f64>) -> Result<Vec<f64>, Error> {
        self.check(rows)?;
        crate::blocks::map_rows(rows, |block, scores| {
            self.score_block(block, scores);
            Ok(())
        })
    }

    fn check(&self, rows: ArrayView2<'_, f64>) -> Result<(), Error> {
        Error::check_length("columns, one for each time", self.samples(), rows.ncols())
    }
}
