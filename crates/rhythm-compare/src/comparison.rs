use std::{fmt, sync::Arc};

use rhythm_core::{
    DEFAULT_SEED, Design, Error, Observer, PeriodRange,
    ndarray::{ArrayView2, AsArray, Ix2},
};
use rhythm_prep::{Pipeline, Transform};

use crate::{Compared, Differences, Groups, Margin, engine::Engine};

/// By default a rhythm is the same if it is neither halved nor doubled, and its peak moves by less
/// than this share of the period: 2 hours in 24, half the usual step between samples.
const AMPLITUDE_MARGIN: f64 = 0.5;
const PHASE_MARGIN: f64 = 1.0 / 12.0;

/// The whole way from a table to the differences between its groups: preparation, tests,
/// q-values and a [`Call`](crate::Call) for each row.
///
/// By default it takes logarithms of counts and intensities ([`Transform::Auto`]), takes a period of
/// 24 hours, and calls at a false discovery rate of 0.05. Subjects, factors and modifiers come from
/// the [`Design`].
///
/// ```
/// use rhythm_compare::{Call, Comparison, Groups};
/// use rhythm_core::{Design, ndarray::array};
///
/// let design = Design::new([0.0, 4.0, 8.0, 12.0, 16.0, 20.0].repeat(2))?;
/// let groups = Groups::new([["wild type"; 6], ["mutant"; 6]].concat())?;
/// let values = array![[3.1, 5.0, 4.8, 2.9, 1.2, 1.1, 3.0, 3.2, 2.9, 3.1, 3.0, 2.8]];
///
/// let compared = Comparison::new().run(values.view(), &design, &groups)?;
/// assert_eq!(compared.calls(), [Some(Call::Lost)]);
/// let change = compared.fits(0)[1].difference.unwrap();
/// assert!(change.amplitude.interval.unwrap().high < -1.0);
/// # Ok::<(), rhythm_core::Error>(())
/// ```
#[derive(Clone)]
#[must_use]
pub struct Comparison {
    period: Option<PeriodRange>,
    fdr: f64,
    pipeline: Pipeline,
    amplitude_margin: f64,
    peak_time_margin: Option<f64>,
    hidden_factors: bool,
    seed: u64,
    observer: Option<Arc<dyn Observer>>,
}

impl fmt::Debug for Comparison {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Comparison")
            .field("period", &self.period)
            .field("fdr", &self.fdr)
            .field("pipeline", &self.pipeline)
            .finish_non_exhaustive()
    }
}

impl Default for Comparison {
    fn default() -> Self {
        Self {
            period: None,
            fdr: 0.05,
            pipeline: Pipeline::default(),
            amplitude_margin: AMPLITUDE_MARGIN,
            peak_time_margin: None,
            hidden_factors: true,
            seed: DEFAULT_SEED,
            observer: None,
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

    /// The change of amplitude that [`Call::Same`](crate::Call::Same) must rule out, as a share of
    /// the larger amplitude. The default is a half.
    ///
    /// # Errors
    /// Unless it is above 0 and at most 1.
    pub fn amplitude_margin(mut self, share: f64) -> Result<Self, Error> {
        let valid = share > 0.0 && share <= 1.0;
        self.amplitude_margin = Error::check(
            "the amplitude margin",
            share,
            valid,
            "above 0 and at most 1",
        )?;
        Ok(self)
    }

    /// The shift of the peak that [`Call::Same`](crate::Call::Same) must rule out, in the unit of
    /// the times. The default is a twelfth of the period.
    ///
    /// # Errors
    /// Unless it is positive and finite.
    pub fn peak_time_margin(mut self, time: f64) -> Result<Self, Error> {
        let valid = time > 0.0 && time.is_finite();
        self.peak_time_margin = Some(Error::check(
            "the peak time margin",
            time,
            valid,
            "above 0",
        )?);
        Ok(self)
    }

    /// Whether noise that rows share is taken out, as it is by default.
    pub fn hidden_factors(self, hidden_factors: bool) -> Self {
        Self {
            hidden_factors,
            ..self
        }
    }

    /// Seeds the draws behind the tests for cycling. The tests for differences draw nothing.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Reports progress to `observer`, which can cancel the run.
    pub fn observer(mut self, observer: impl Observer + 'static) -> Self {
        self.observer = Some(Arc::new(observer));
        self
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
    /// If a period is needed or out of reach, the observer cancels, or as for [`Pipeline::run`] and [`compare`]. A row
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
        let (values, prepared) = self
            .pipeline
            .run_observed(values, self.observer.as_deref())?;
        let period = periods.middle();
        let engine = Engine {
            period,
            hidden_factors: self.hidden_factors,
            counts: prepared.transform.transform() == Transform::Counts
                && !prepared.is_standardised(),
            seed: self.seed,
            observer: self.observer.clone(),
        };
        let compared = Compared {
            differences: engine.run(values.view(), design, groups)?,
            groups: groups.clone(),
            period,
            fdr: self.fdr,
            margin: Margin {
                amplitude: self.amplitude_margin,
                peak_time: self.peak_time_margin.unwrap_or(PHASE_MARGIN * period),
            },
            prepared,
            calls: Vec::new(),
        };
        Ok(compared.with_calls())
    }
}

/// Compares the groups in every row of `table`, whose values are taken as they are.
///
/// ```
/// use rhythm_core::{Design, Rhythm, ndarray::Array2};
/// use rhythm_compare::{Groups, compare};
///
/// let design = Design::replicated(8, 3.0, 2)?;
/// let groups = Groups::new(["wild type", "mutant"].repeat(8))?;
/// let table = Array2::from_shape_fn((1, 16), |(_, sample)| {
///     let rhythm = Rhythm::new(24.0, [4.0, 10.0][sample % 2], 1.0, 5.0);
///     rhythm.value_at(design.times()[sample]) + 0.1 * (sample as f64).powi(2).sin()
/// });
/// let found = compare(table.view(), &design, &groups, 24.0)?;
/// assert!(found.tests()[0].p_rhythm < 0.01);
/// let shift = found.fits(0)[1].difference.unwrap().peak_time.unwrap();
/// assert!(shift.interval.unwrap().contains(6.0));
/// # Ok::<(), rhythm_core::Error>(())
/// ```
///
/// # Errors
/// If the table, design and groups differ in their number of samples, `period` is not a period, or
/// the design leaves a group's rhythm or the noise unknown.
pub fn compare(
    table: ArrayView2<'_, f64>,
    design: &Design,
    groups: &Groups,
    period: f64,
) -> Result<Differences, Error> {
    let comparison = Comparison::new().period(period)?.transform(Transform::None);
    Ok(comparison.run(table, design, groups)?.differences)
}
