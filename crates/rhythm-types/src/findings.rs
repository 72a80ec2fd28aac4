use std::fmt;

use crate::{Error, Fit, Note};

/// One method's results on a table: a fit, a p-value and a q-value for each row, in input order.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct Findings {
    method: String,
    fits: Vec<Fit>,
    p: Vec<f64>,
    q: Vec<f64>,
    notes: Vec<Note>,
}

impl Findings {
    /// Joins fits with their p- and q-values, which are NaN for rows that were not tested.
    ///
    /// # Errors
    /// If the three differ in length.
    pub fn new(method: &str, fits: Vec<Fit>, p: Vec<f64>, q: Vec<f64>) -> Result<Self, Error> {
        Error::check_length("p-values", fits.len(), p.len())?;
        Error::check_length("q-values", fits.len(), q.len())?;
        Ok(Self {
            method: method.to_owned(),
            fits,
            p,
            q,
            notes: Vec::new(),
        })
    }

    /// Adds notes for the user to read beside the results.
    #[must_use]
    pub fn with_notes(mut self, notes: impl IntoIterator<Item = Note>) -> Self {
        self.notes.extend(notes);
        self
    }

    /// The detector's name.
    pub fn method(&self) -> &str {
        &self.method
    }

    /// Each row's fit.
    pub fn fits(&self) -> &[Fit] {
        &self.fits
    }

    /// Each row's p-value; NaN if it was not tested.
    pub fn p(&self) -> &[f64] {
        &self.p
    }

    /// Each row's q-value, the smallest false discovery rate at which it is called; NaN if it was
    /// not tested.
    pub fn q(&self) -> &[f64] {
        &self.q
    }

    /// What the user should know about these results, such as a design that limits them.
    pub fn notes(&self) -> &[Note] {
        &self.notes
    }

    /// The number of rows tested.
    pub fn tested(&self) -> usize {
        self.fits.iter().filter(|fit| fit.is_tested()).count()
    }

    /// The rows with q below `fdr`, a share such as 0.05, in input order.
    pub fn discoveries(&self, fdr: f64) -> Vec<usize> {
        (0..self.q.len()).filter(|&row| self.q[row] < fdr).collect()
    }

    /// The rows tested, most rhythmic first: by p, then by score.
    pub fn ranked(&self) -> Vec<usize> {
        let mut rows: Vec<usize> = (0..self.p.len()).filter(|&r| !self.p[r].is_nan()).collect();
        rows.sort_by(|&a, &b| {
            let by_score = self.fits[b].score.total_cmp(&self.fits[a].score);
            self.p[a].total_cmp(&self.p[b]).then(by_score)
        });
        rows
    }

    /// The results of the first `count` of the [ranked](Findings::ranked) rows.
    pub fn top(&self, count: usize) -> impl Iterator<Item = Finding<'_>> {
        self.ranked().into_iter().take(count).map(|row| Finding {
            row,
            p: self.p[row],
            q: self.q[row],
            fit: &self.fits[row],
        })
    }
}

/// One row of some [`Findings`]. It prints as its q-value and estimates.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Finding<'a> {
    /// Its place in the table.
    pub row: usize,
    /// Its p-value.
    pub p: f64,
    /// Its q-value.
    pub q: f64,
    /// Its statistic and estimates.
    pub fit: &'a Fit,
}

impl fmt::Display for Finding<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "q = {:.1e}, ", self.q)?;
        match &self.fit.rhythm {
            Some(rhythm) => rhythm.fmt(f),
            None => self.fit.status.fmt(f),
        }
    }
}
