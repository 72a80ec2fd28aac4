use ndarray::{Array2, ArrayView2, CowArray, Ix2};
use rhythm_core::{Observer, Table};

use crate::{Applied, Error, Transform, filter, scale};

/// Preparation steps, run in this order whichever are switched on: the transform, the
/// missing-value filter, ratio to the mean, imputation, standardising, quantile normalisation.
///
/// ```
/// use rhythm_core::{Design, Table, ndarray::array};
/// use rhythm_prep::Pipeline;
///
/// let values = array![[1.0, 2.0, 3.0, f64::NAN], [1.0, 2.0, 3.0, 6.0]];
/// let mut table = Table::new(vec!["a".into(), "b".into()], Design::even(4, 6.0)?, values)?;
/// let prepared = Pipeline::new().max_missing(0.25)?.impute(10)?.apply(&mut table)?;
/// assert_eq!(table.values()[[0, 3]], 6.0);
/// assert_eq!(prepared.steps.len(), 2);
/// # Ok::<(), rhythm_core::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
#[must_use]
pub struct Pipeline {
    transform: Transform,
    max_missing: Option<f64>,
    ratio_to_mean: bool,
    neighbours: Option<usize>,
    standardise: bool,
    quantile_normalise: bool,
}

/// What a [`Pipeline`] did.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Prepared {
    /// The transform.
    pub transform: Applied,
    /// A line on each further step.
    pub steps: Vec<String>,
    /// The pipeline itself, which gives the same values again.
    pub pipeline: Pipeline,
}

impl Prepared {
    /// Whether each row lost its own scale.
    pub fn is_standardised(&self) -> bool {
        self.pipeline.standardise
    }
}

impl Pipeline {
    /// [`Transform::Auto`] and nothing else.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets the transform.
    pub fn transform(self, transform: Transform) -> Self {
        Self { transform, ..self }
    }

    /// Takes [`Transform::Auto`] to mean no transform.
    pub fn without_guessing(self) -> Self {
        match self.transform {
            Transform::Auto => self.transform(Transform::None),
            _ => self,
        }
    }

    /// Empties the rows that miss more than this share of their values, so that they are not tested.
    ///
    /// # Errors
    /// Unless 0 ≤ `share` ≤ 1.
    pub fn max_missing(mut self, share: f64) -> Result<Self, Error> {
        self.max_missing = Some(filter::check_share(share)?);
        Ok(self)
    }

    /// Switches [`ratio_to_mean`](crate::ratio_to_mean) on or off. After a log transform, the result
    /// is the log of that ratio.
    pub fn ratio_to_mean(mut self, on: bool) -> Self {
        self.ratio_to_mean = on;
        self
    }

    /// Switches on [`impute`](crate::impute).
    ///
    /// # Errors
    /// Unless 1 ≤ `neighbours` ≤ 1000.
    pub fn impute(mut self, neighbours: usize) -> Result<Self, Error> {
        self.neighbours = Some(crate::impute::check_neighbours(neighbours)?);
        Ok(self)
    }

    /// Switches [`standardise`](crate::standardise) on or off.
    pub fn standardise(mut self, on: bool) -> Self {
        self.standardise = on;
        self
    }

    /// Switches [`quantile_normalise`](crate::quantile_normalise) on or off. Rows that were
    /// standardised before it are standardised again.
    pub fn quantile_normalise(mut self, on: bool) -> Self {
        self.quantile_normalise = on;
        self
    }

    /// Prepares a table in place.
    ///
    /// # Errors
    /// As for [`Transform::apply`]. The table is then unchanged.
    pub fn apply(&self, table: &mut Table) -> Result<Prepared, Error> {
        let (values, prepared) = self.run(table.values())?;
        if values.is_owned() {
            let values = values.into_owned();
            table.values_mut().assign(&values);
        }
        Ok(prepared)
    }

    /// The prepared values, and what was done. If nothing changes, nothing is copied.
    ///
    /// # Errors
    /// As for [`Transform::apply`].
    pub fn run<'a>(
        &self,
        values: ArrayView2<'a, f64>,
    ) -> Result<(CowArray<'a, f64, Ix2>, Prepared), Error> {
        self.run_observed(values, None)
    }

    /// As [`Pipeline::run`], and tells `observer` how far imputation has come.
    ///
    /// # Errors
    /// If the observer cancels, or as for [`Transform::apply`].
    pub fn run_observed<'a>(
        &self,
        values: ArrayView2<'a, f64>,
        observer: Option<&dyn Observer>,
    ) -> Result<(CowArray<'a, f64, Ix2>, Prepared), Error> {
        let (mut values, transform) = self.transform.apply(values)?;
        let mut steps = Vec::new();
        if let Some(share) = self.max_missing {
            let kept = filter::well_observed(values.view(), share)?;
            let mut filtered = Array2::from_elem(values.dim(), f64::NAN);
            for &row in &kept {
                filtered.row_mut(row).assign(&values.row(row));
            }
            let (dropped, percent) = (values.nrows() - kept.len(), (100.0 * share) as f32);
            steps.push(format!(
                "left out {dropped} rows that miss over {percent}% of their values"
            ));
            values = filtered.into();
        }
        if self.ratio_to_mean {
            values = match transform.is_log2() {
                true => scale::log2(scale::ratio_to_mean(values.exp2().view()).view(), 0.0),
                false => scale::ratio_to_mean(values.view()),
            }
            .into();
            steps.push("took each value's ratio to its row's mean".to_owned());
        }
        if let Some(neighbours) = self.neighbours {
            let gaps = |values: ArrayView2<'_, f64>| values.iter().filter(|v| v.is_nan()).count();
            let filled = crate::impute::impute_observed(values.view(), neighbours, observer)?;
            let count = gaps(values.view()) - gaps(filled.view());
            steps.push(format!(
                "imputed {count} values from {neighbours} nearest neighbours"
            ));
            values = filled.into();
        }
        if self.standardise {
            values = scale::standardise(values.view()).into();
            steps.push("standardised each row".to_owned());
        }
        if self.quantile_normalise {
            values = crate::quantile_normalise(values.view()).into();
            if self.standardise {
                values = scale::standardise(values.view()).into();
            }
            steps.push("quantile-normalised the samples".to_owned());
        }
        Ok((
            values,
            Prepared {
                transform,
                steps,
                pipeline: self.clone(),
            },
        ))
    }
}

#[cfg(test)]
mod tests {
    use ndarray::array;

    use super::*;

    #[test]
    fn the_ratio_comes_before_the_logarithm() {
        let values = array![[1.0, 1.0, 4.0], [1.0, f64::NAN, f64::NAN]];
        let pipeline = Pipeline::new()
            .transform(Transform::Log2)
            .ratio_to_mean(true);
        let (logs, _) = pipeline
            .max_missing(0.5)
            .unwrap()
            .run(values.view())
            .unwrap();
        assert_eq!(logs.row(0), array![-1.0, -1.0, 1.0]);
        assert!(logs[[1, 0]].is_nan());
    }

    #[test]
    fn refuses_impossible_parameters() {
        for share in [-0.1, 1.1, f64::NAN] {
            assert!(Pipeline::new().max_missing(share).is_err());
        }
        assert!(Pipeline::new().impute(0).is_err() && Pipeline::new().impute(1001).is_err());
    }
}
