//! The steps of learning, in order.

use std::f64::consts::TAU;

use rhythm_core::{
    Covariate, Error, Meter, Observer, Setup, Stage,
    ndarray::{ArrayView2, Axis},
};

use crate::{Evidence, FirstLook, NoiseModel, Rows, SampleCovariance, Subspaces, other_rhythm};

/// Enough rows to know their mean periodogram to a few percent.
const SPECTRUM_ROWS: usize = 1024;

/// The steps of one group after which the observer is told.
const STEPS: usize = 4;

/// Learns the noise of a table.
///
/// ```
/// use rhythm_core::{Design, PeriodRange, Sampler, Setup, ndarray::Array2};
///
/// let setup = Setup::new(Design::even(12, 4.0)?, PeriodRange::CIRCADIAN);
/// let table = Array2::from_shape_fn((200, 12), |(row, sample)| ((row * 12 + sample) as f64).powi(3).sin());
/// let models = rhythm_noise::Learner::new().learn(&[(setup, table.view())], None)?;
/// assert!(models[0].noise().unwrap().coefficient() < 0.05);
/// # Ok::<(), rhythm_core::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Learner {
    hidden_factors: bool,
}

impl Default for Learner {
    fn default() -> Self {
        Self::new()
    }
}

/// What is learnt of one group before it hears from the others.
struct Draft {
    rows: Rows,
    look: FirstLook,
    evidence: Option<Evidence>,
}

impl Learner {
    /// The learner that takes hidden factors out.
    pub const fn new() -> Self {
        Self {
            hidden_factors: true,
        }
    }

    /// Whether noise that rows share is taken out. If it stays, it is still not mistaken for
    /// autocorrelation.
    pub const fn hidden_factors(self, hidden_factors: bool) -> Self {
        Self { hidden_factors }
    }

    /// One model for each group of samples. The groups are taken to have the same kinds of noise,
    /// unless they clearly differ.
    ///
    /// # Errors
    /// If a table does not have one column a sample, or the observer cancels.
    pub fn learn<'a>(
        self,
        groups: &[(Setup, ArrayView2<'a, f64>)],
        observer: Option<&dyn Observer>,
    ) -> Result<Vec<NoiseModel<'a>>, Error> {
        let meter = Meter::new(observer, Stage::Learning, STEPS * groups.len());
        let drafts = groups
            .iter()
            .map(|(setup, table)| Draft::new(setup, *table, &meter));
        let drafts: Vec<Draft> = drafts.collect::<Result<_, _>>()?;
        let finish = |(group, draft): (usize, &Draft)| {
            let others = drafts.iter().enumerate().filter(|other| other.0 != group);
            let others: Vec<_> = others
                .filter_map(|other| other.1.evidence.as_ref())
                .collect();
            let belief = draft
                .evidence
                .as_ref()
                .map(|evidence| evidence.belief(&others));
            let recolouring = (draft.evidence.as_ref().zip(belief.as_ref()))
                .filter(|_| self.hidden_factors)
                .and_then(|(evidence, belief)| evidence.recolouring(belief));
            meter.advance(1)?;
            let model = NoiseModel::new(
                groups[group].1,
                &draft.rows,
                &draft.look,
                belief,
                recolouring,
            )?;
            meter.advance(1).map(|()| model)
        };
        drafts.iter().enumerate().map(finish).collect()
    }
}

impl Draft {
    fn new(setup: &Setup, table: ArrayView2<'_, f64>, meter: &Meter<'_>) -> Result<Self, Error> {
        let rows = Rows::new(setup.design(), table)?;
        let sample = table.select(Axis(0), &rows.sample(SPECTRUM_ROWS));
        let look = FirstLook::new(&with_other_rhythm(setup, sample.view())?, table, &rows)?;
        meter.advance(1)?;
        let evidence = (table.ncols() <= SampleCovariance::MAX_SAMPLES).then(|| {
            let (spaces, quiet) = (
                Subspaces::of_rhythm(look.setup()),
                look.without_distant_rhythms(table),
            );
            let sample = SampleCovariance::learn(&spaces, quiet.view(), &rows)?;
            Evidence::new(look.setup(), spaces, sample)
        });
        meter.advance(1)?;
        Ok(Self {
            evidence: evidence.flatten(),
            rows,
            look,
        })
    }
}

/// The setup, with the cosine and sine of any [`other_rhythm`] among its covariates.
fn with_other_rhythm(setup: &Setup, rows: ArrayView2<'_, f64>) -> Result<Setup, Error> {
    let Some(period) = other_rhythm(setup, rows)? else {
        return Ok(setup.clone());
    };
    let mut design = setup.design().clone();
    for (name, wave) in [("cosine", f64::cos as fn(f64) -> f64), ("sine", f64::sin)] {
        let values = setup
            .design()
            .times()
            .iter()
            .map(|time| wave(TAU * time / period));
        let name = format!(
            "the {name} of a stronger rhythm of period {}",
            period as f32
        );
        design = design.with_covariate(Covariate::numeric(name, values)?)?;
    }
    Ok(setup.clone().with_design(design))
}
