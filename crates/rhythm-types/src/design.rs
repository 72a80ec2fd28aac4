use std::{borrow::Borrow, ops::Range};

use ndarray::ArrayView2;

use crate::{Covariate, Error, Grid, covariate::pick};

/// When each sample was taken, and what else is known about it.
///
/// Times may be uneven, negative and in any order. Samples that share a time are replicates.
///
/// ```
/// use rhythm_types::Design;
///
/// let design = Design::new([8.0, 0.0, 4.0, 0.0])?;
/// assert_eq!(design.distinct_times(), [0.0, 4.0, 8.0]);
/// assert_eq!(design.order(), [1, 3, 2, 0]);
/// assert!(design.has_replicates());
/// # Ok::<(), rhythm_types::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct Design {
    times: Vec<f64>,
    covariates: Vec<Covariate>,
    #[cfg_attr(feature = "serde", serde(skip_serializing_if = "Option::is_none"))]
    subjects: Option<Covariate>,
    #[cfg_attr(feature = "serde", serde(skip_serializing_if = "Vec::is_empty"))]
    conditions: Vec<Covariate>,
    #[cfg_attr(feature = "serde", serde(skip))]
    order: Vec<usize>,
    #[cfg_attr(feature = "serde", serde(skip))]
    distinct: Vec<f64>,
    #[cfg_attr(feature = "serde", serde(skip))]
    replicates: Vec<Range<usize>>,
    #[cfg_attr(feature = "serde", serde(skip))]
    in_time_order: bool,
}

impl Design {
    /// The most samples that a design may have.
    pub const MAX_SAMPLES: usize = 20_000;

    /// The most regression columns that its covariates may add up to.
    pub const MAX_COVARIATE_COLUMNS: usize = 500;

    /// One time for each column of the data.
    ///
    /// # Errors
    /// If there are no times or more than [`Design::MAX_SAMPLES`], or one is NaN or beyond ±1e15.
    pub fn new(times: impl IntoIterator<Item = impl Borrow<f64>>) -> Result<Self, Error> {
        let times: Vec<f64> = times.into_iter().map(|time| *time.borrow()).collect();
        Error::check(
            "the number of samples",
            0.0,
            !times.is_empty(),
            "at least 1",
        )?;
        Error::check_limit("samples", times.len(), Self::MAX_SAMPLES)?;
        for &time in &times {
            Error::check("a time", time, time.abs() <= 1e15, "between -1e15 and 1e15")?;
        }
        let mut order: Vec<usize> = (0..times.len()).collect();
        order.sort_by(|&a, &b| (times[a] + 0.0).total_cmp(&(times[b] + 0.0)));
        let rounding = 1e-10 * (times[order[times.len() - 1]] - times[order[0]]);
        let (mut distinct, mut replicates, mut start) = (Vec::new(), Vec::new(), 0);
        for run in order.chunk_by(|&a, &b| times[b] - times[a] <= rounding) {
            distinct.push(times[run[0]]);
            replicates.push(start..start + run.len());
            start += run.len();
        }
        Ok(Self {
            in_time_order: order.is_sorted(),
            times,
            covariates: Vec::new(),
            subjects: None,
            conditions: Vec::new(),
            order,
            distinct,
            replicates,
        })
    }

    /// `count` samples, `step` apart, from time 0.
    ///
    /// # Errors
    /// As for [`Design::new`], or if `step` is not positive.
    pub fn even(count: usize, step: f64) -> Result<Self, Error> {
        Self::replicated(count, step, 1)
    }

    /// `count` times, `step` apart from time 0, with `replicates` neighbouring columns each.
    ///
    /// # Errors
    /// As for [`Design::even`].
    pub fn replicated(count: usize, step: f64, replicates: usize) -> Result<Self, Error> {
        Error::check("the step", step, step > 0.0, "positive")?;
        let samples = count.saturating_mul(replicates);
        Error::check_limit("samples", samples, Self::MAX_SAMPLES)?;
        Self::new((0..samples).map(|sample| (sample / replicates) as f64 * step))
    }

    /// Checks that `values` has one column a sample.
    ///
    /// # Errors
    /// [`Error::Transposed`] if it has one row a sample instead, else [`Error::LengthMismatch`].
    pub fn check_columns(&self, values: ArrayView2<'_, f64>) -> Result<(), Error> {
        let ((rows, columns), times) = (values.dim(), self.samples());
        if columns != times && rows == times {
            return Err(Error::Transposed { rows, columns });
        }
        Error::check_length(
            "columns, one for each time (repeat a time for its replicates)",
            times,
            columns,
        )
    }

    /// Adds a covariate for the regression methods to adjust for.
    ///
    /// # Errors
    /// If it does not have one value a sample, or passes [`Design::MAX_COVARIATE_COLUMNS`].
    pub fn with_covariate(mut self, covariate: Covariate) -> Result<Self, Error> {
        Error::check_length("covariate values", self.samples(), covariate.len())?;
        self.covariates.push(covariate);
        let columns = self.covariates.iter().map(Covariate::column_count).sum();
        Error::check_limit("covariate levels", columns, Self::MAX_COVARIATE_COLUMNS)?;
        Ok(self)
    }

    /// Says which samples are one individual, one label a sample. A subject may be followed over
    /// time, or be measured several times at one time.
    ///
    /// ```
    /// let design = rhythm_types::Design::replicated(2, 12.0, 2)?.with_subjects(["a", "b", "a", "b"])?;
    /// assert_eq!(design.subjects().unwrap().classes().unwrap(), [vec![0, 2], vec![1, 3]]);
    /// # Ok::<(), rhythm_types::Error>(())
    /// ```
    ///
    /// # Errors
    /// Unless there is one label a sample.
    pub fn with_subjects(
        mut self,
        labels: impl IntoIterator<Item = impl Into<String>>,
    ) -> Result<Self, Error> {
        let subjects = Covariate::categorical("subject", labels);
        Error::check_length("subject labels", self.samples(), subjects.len())?;
        self.subjects = Some(subjects);
        Ok(self)
    }

    /// Adds something that may change the rhythm itself, such as diet, sex or age. A covariate
    /// changes only the level.
    ///
    /// # Errors
    /// Unless it has one value a sample.
    pub fn with_condition(mut self, condition: Covariate) -> Result<Self, Error> {
        Error::check_length("condition values", self.samples(), condition.len())?;
        self.conditions.push(condition);
        Ok(self)
    }

    /// The design of some of the samples, in the order given.
    ///
    /// # Errors
    /// If `samples` is empty or names a sample that does not exist.
    pub fn select(&self, samples: &[usize]) -> Result<Self, Error> {
        for &sample in samples {
            let exists = sample < self.samples();
            Error::check("a sample index", sample as f64, exists, "within the design")?;
        }
        Ok(Self {
            covariates: self.covariates.iter().map(|c| c.select(samples)).collect(),
            subjects: self.subjects.as_ref().map(|s| s.select(samples)),
            conditions: self.conditions.iter().map(|c| c.select(samples)).collect(),
            ..Self::new(pick(&self.times, samples))?
        })
    }

    /// The number of samples.
    pub fn samples(&self) -> usize {
        self.times.len()
    }

    /// The time of each column.
    pub fn times(&self) -> &[f64] {
        &self.times
    }

    /// The covariates, in the order added.
    pub fn covariates(&self) -> &[Covariate] {
        &self.covariates
    }

    /// Each sample's subject, if that was given.
    pub fn subjects(&self) -> Option<&Covariate> {
        self.subjects.as_ref()
    }

    /// Whether covariates or subjects may shift the samples' levels.
    pub fn has_effects(&self) -> bool {
        !self.covariates.is_empty() || self.subjects.is_some()
    }

    /// The times alone.
    #[must_use]
    pub fn without_effects(&self) -> Self {
        Self {
            covariates: Vec::new(),
            subjects: None,
            ..self.clone()
        }
    }

    /// How many cycles of `period` the samples cover, each standing for one step.
    pub fn cycles(&self, period: f64) -> f64 {
        (self.span() + self.step()) / period
    }

    /// The conditions, in the order added.
    pub fn conditions(&self) -> &[Covariate] {
        &self.conditions
    }

    /// The columns from earliest to latest. Replicates keep their order.
    pub fn order(&self) -> &[usize] {
        &self.order
    }

    /// Whether the columns already run from earliest to latest.
    pub fn is_in_time_order(&self) -> bool {
        self.in_time_order
    }

    /// Values given one a column, put in time order.
    pub fn in_time_order<T: Clone>(&self, values: &[T]) -> Vec<T> {
        pick(values, &self.order)
    }

    /// Each time once, ascending.
    pub fn distinct_times(&self) -> &[f64] {
        &self.distinct
    }

    /// For each distinct time, where its samples stand in [`Design::order`].
    pub fn replicates(&self) -> &[Range<usize>] {
        &self.replicates
    }

    /// Whether any two samples share a time.
    pub fn has_replicates(&self) -> bool {
        self.distinct.len() < self.samples()
    }

    /// The earliest time.
    pub fn start(&self) -> f64 {
        self.distinct[0]
    }

    /// The latest time minus the earliest.
    pub fn span(&self) -> f64 {
        self.distinct[self.distinct.len() - 1] - self.start()
    }

    /// The median step between distinct times, or 0 if there is only one.
    pub fn step(&self) -> f64 {
        let mut steps: Vec<f64> = self.distinct.windows(2).map(|t| t[1] - t[0]).collect();
        steps.sort_by(f64::total_cmp);
        match steps.len() {
            0 => 0.0,
            count => steps[(count - 1) / 2].midpoint(steps[count / 2]),
        }
    }

    /// The even grid that the times lie on, if there is one.
    pub fn grid(&self) -> Option<Grid> {
        Grid::find(&self.distinct)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn refuses_impossible_times() {
        assert!(Design::new([0.0; 0]).is_err());
        assert!(Design::new([0.0, f64::NAN]).is_err());
        assert!(Design::new([0.0, f64::INFINITY]).is_err());
        assert!(Design::even(3, 0.0).is_err());
        assert!(Design::even(Design::MAX_SAMPLES + 1, 1.0).is_err());
    }

    #[test]
    fn rounding_does_not_split_replicates() {
        let design = Design::new([0.1 + 0.2, 0.3, 1.0]).unwrap();
        assert_eq!(design.replicates(), [0..2, 2..3]);
    }

    #[test]
    fn selection_drops_absent_classes() {
        let subject = Covariate::categorical("subject", ["a", "b", "c", "b"]);
        let design = Design::even(4, 1.0)
            .unwrap()
            .with_covariate(subject)
            .unwrap();
        let part = design.select(&[3, 2]).unwrap();
        assert_eq!(part.times(), [3.0, 2.0]);
        assert_eq!(part.covariates()[0].columns(), [[0.0, 1.0]]);
        assert!(design.select(&[4]).is_err());
    }
}
