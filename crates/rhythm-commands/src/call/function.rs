//! A function of the caller's as a detector.
//!
//! It is given blocks of rows, of the table and of the background alike, and returns a score for
//! each. Every row comes with mean 0 and standard deviation 1. Whatever the function does, its score
//! then ignores level and scale, which is what calibration assumes.

use std::sync::Arc;

use rhythm::{
    Detector, Error, Fit, Plan, Series, Setup, Status,
    ndarray::{Array2, ArrayView2, ArrayViewMut1, Axis, aview1},
};

use super::{Block, Event, job::Channel};

#[derive(Clone)]
pub(crate) struct Function {
    testable: Testable,
    number: usize,
    channel: Arc<Channel>,
}

impl Function {
    pub(super) fn new(name: String, number: usize, channel: Arc<Channel>) -> Self {
        Self {
            testable: Testable(name),
            number,
            channel,
        }
    }

    /// Waits for the caller's scores. There are none if it has left.
    fn ask(&self, times: &[f64], mut rows: Array2<f64>) -> Vec<f64> {
        if rows.is_empty() {
            return Vec::new();
        }
        rows.rows_mut().into_iter().for_each(standardise);
        let (block, answer) = Block::new(self.number, self.name(), times, rows);
        self.channel.send(Ok(Event::Score(block)));
        answer.recv().unwrap_or_default()
    }
}

fn standardise(mut row: ArrayViewMut1<'_, f64>) {
    // Dividing by the largest value first keeps the squares finite.
    let largest = row.fold(0.0, |most: f64, value| most.max(value.abs()));
    let known = || {
        row.iter()
            .filter(|value| !value.is_nan())
            .map(|value| value / largest)
    };
    let count = known().count() as f64;
    let mean = known().sum::<f64>() / count;
    let sd = (known().map(|value| (value - mean).powi(2)).sum::<f64>() / (count - 1.0)).sqrt();
    row.mapv_inplace(|value| (value / largest - mean) / sd);
}

impl Detector for Function {
    fn name(&self) -> &str {
        self.testable.name()
    }

    fn score(&self, series: Series<'_>) -> f64 {
        let row = aview1(series.values()).insert_axis(Axis(0));
        self.ask(series.times(), row.to_owned())
            .pop()
            .unwrap_or(f64::NAN)
    }

    fn plan(&self, setup: &Setup) -> Result<Box<dyn Plan + '_>, Error> {
        Ok(Box::new(Asking {
            function: self,
            times: setup.design().times().to_vec(),
            testable: self.testable.plan(setup)?,
        }))
    }
}

/// Gives every row that can be tested a score of 0. Its plan finds the statuses and the cosines.
#[derive(Clone)]
struct Testable(String);

impl Detector for Testable {
    fn name(&self) -> &str {
        &self.0
    }

    fn score(&self, _: Series<'_>) -> f64 {
        0.0
    }
}

struct Asking<'a> {
    function: &'a Function,
    times: Vec<f64>,
    testable: Box<dyn Plan + 'a>,
}

impl Plan for Asking<'_> {
    fn samples(&self) -> usize {
        self.times.len()
    }

    fn score_block(&self, rows: ArrayView2<'_, f64>, scores: &mut [f64]) {
        self.testable.score_block(rows, scores);
        let asked: Vec<usize> = (0..scores.len())
            .filter(|&row| scores[row] == 0.0)
            .collect();
        scores.fill(f64::NAN);
        let answers = self.function.ask(&self.times, rows.select(Axis(0), &asked));
        for (row, score) in asked.into_iter().zip(answers) {
            scores[row] = score;
        }
    }

    fn fit_block(&self, rows: ArrayView2<'_, f64>, fits: &mut [Fit]) {
        let mut scores = vec![0.0; fits.len()];
        self.score_block(rows, &mut scores);
        self.testable.fit_block(rows, fits);
        for (fit, score) in fits
            .iter_mut()
            .zip(scores)
            .filter(|(fit, _)| fit.status == Status::Ok)
        {
            let cosine = std::mem::replace(fit, Fit::new(fit.n, score));
            if fit.status == Status::Ok {
                (fit.rhythm, fit.flags) = (cosine.rhythm, cosine.flags);
            }
        }
    }
}
