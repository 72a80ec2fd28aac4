//! Which rhythms differ between groups.

mod call;
mod compared;

pub use call::Call;
pub use compared::Compared;

use crate::{
    Design, Error, PeriodRange,
    methods::compare::{Groups, compare},
    ndarray::{AsArray, Ix2},
    prep::{Pipeline, Transform},
};

/// The whole way from a table to the differences between its groups: preparation, the tests of
/// [`methods::compare`](crate::methods::compare), q-values and a [`Call`] for each row.
///
/// By default it transforms only large tables of counts ([`Transform::Auto`]), takes a period of 24
/// hours, and calls at a false discovery rate of 0.05.
///
/// ```
/// use rhythm::{Call, Comparison, Design, Groups, ndarray::array};
///
/// let design = Design::new([0.0, 4.0, 8.0, 12.0, 16.0, 20.0].repeat(2))?;
/// let groups = Groups::new([["wild type"; 6], ["mutant"; 6]].concat())?;
/// let values = array![[3.1, 5.0, 4.8, 2.9, 1.2, 1.1, 3.0, 3.2, 2.9, 3.1, 3.0, 2.8]];
///
/// let compared = Comparison::new().run(values.view(), &design, &groups)?;
/// assert_eq!(compared.calls(), [Some(Call::Lost)]);
/// let change = compared.fits(0)[1].difference.unwrap();
/// assert!(change.amplitude.interval.unwrap().high < -1.0);
/// # Ok::<(), rhythm::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Comparison {
    period: Option<PeriodRange>,
    fdr: f64,
    pipeline: Pipeline,
}

impl Default for Comparison {
    fn default() -> Self {
        Self {
            period: None,
            fdr: 0.05,
            pipeline: Pipeline::default(),
        }
    }
}

impl Comparison {
    /// The default comparison.
    pub fn new() -> Self {
        Self::default()
    }

    /// The period of all groups. It is needed unless the times are the hours of a circadian study.
    ///
    /// # Errors
    /// As for [`PeriodRange::fixed`].
    pub fn period(self, period: f64) -> Result<Self, Error> {
        let period = Some(PeriodRange::fixed(period)?);
        Ok(Self { period, ..self })
    }

    /// The false discovery rate at which rows are called.
    ///
    /// # Errors
    /// Unless it lies strictly between 0 and 1.
    pub fn fdr_level(self, fdr: f64) -> Result<Self, Error> {
        let valid = fdr > 0.0 && fdr < 1.0;
        let fdr = Error::check("the false discovery rate", fdr, valid, "between 0 and 1")?;
        Ok(Self { fdr, ..self })
    }

    /// Compares on this scale.
    pub fn transform(mut self, transform: Transform) -> Self {
        self.pipeline = self.pipeline.transform(transform);
        self
    }

    /// Prepares the values with these steps, in place of any [transform](Comparison::transform).
    pub fn pipeline(self, pipeline: Pipeline) -> Self {
        Self { pipeline, ..self }
    }

    /// Compares the groups in `values`: one series a row, one sample a column, NaN for a gap.
    ///
    /// # Errors
    /// If a period is needed or out of reach, or as for [`Pipeline::run`] and [`compare`]. A row
    /// that cannot be tested is not an error.
    pub fn run<'a>(
        &self,
        values: impl AsArray<'a, f64, Ix2>,
        design: &Design,
        groups: &Groups,
    ) -> Result<Compared, Error> {
        let values = values.into();
        design.check_columns(values)?;
        let periods = self.period.map_or_else(
            || PeriodRange::default_for(design),
            |period| period.within_reach_of(design),
        )?;
        let (values, prepared) = self.pipeline.run(values)?;
        let differences = compare(values.view(), design, groups, periods.middle())?;
        Ok(Compared::new(
            self,
            differences,
            groups.clone(),
            periods.middle(),
            prepared,
        ))
    }
}
