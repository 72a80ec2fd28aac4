use std::sync::mpsc::{self, Receiver, SyncSender};

use rhythm::ndarray::Array2;

use crate::{
    Failure,
    failure::{explain, usage},
};

/// Rows that wait for their scores. If it is dropped unanswered, they count as untestable.
pub struct Block {
    /// Which of the call's functions is meant, counted from 0 in the order given.
    pub function: usize,
    /// The time of each column.
    pub times: Vec<f64>,
    /// One series a row, with NaN for a gap.
    pub rows: Array2<f64>,
    name: String,
    count: usize,
    scores: SyncSender<Vec<f64>>,
}

impl Block {
    /// The block, and where its scores will arrive.
    pub(super) fn new(
        function: usize,
        name: &str,
        times: &[f64],
        rows: Array2<f64>,
    ) -> (Self, Receiver<Vec<f64>>) {
        let (scores, answer) = mpsc::sync_channel(1);
        let block = Self {
            function,
            times: times.to_vec(),
            count: rows.nrows(),
            rows,
            name: name.to_owned(),
            scores,
        };
        (block, answer)
    }

    /// Hands in the scores: larger is more rhythmic, and NaN is a row that cannot be tested.
    ///
    /// # Errors
    /// Unless there is one score a row.
    pub fn answer(self, scores: Vec<f64>) -> Result<(), Failure> {
        let (name, expected, found) = (&self.name, self.count, scores.len());
        if found != expected {
            return Err(explain(usage(format_args!(
                "`{name}` must return one score a row, but gave {found} for {expected} rows"
            ))));
        }
        // Nothing waits for them if the run has failed meanwhile.
        let _ = self.scores.send(scores);
        Ok(())
    }
}
