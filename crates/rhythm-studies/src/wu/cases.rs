//! The paper's simulated data sets, and a sawtooth.

use rhythm::{
    Design,
    sim::{NoiseModel, Shape, Simulation, Spread, measures::Performance},
};

use super::{FOUR_HOURLY, HOURLY, ONE_DAY, PATTERNS, Pattern, detect};
use crate::Result;

/// One data set of 1,000 rhythms and 1,000 nulls.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Case {
    pub(super) shape: Shape,
    pub(super) pattern: Pattern,
    pub(super) amplitude: Spread,
}

impl Case {
    /// A data set of amplitude 2: the paper's groups 2 and 3.
    pub(super) fn new(shape: Shape, pattern: Pattern) -> Self {
        Self {
            shape,
            pattern,
            amplitude: 2.0.into(),
        }
    }

    /// The three data sets of rising amplitude: the paper's group 1.
    pub(super) fn rising(shape: Shape) -> [Self; 3] {
        [1.0..=2.0, 2.0..=3.0, 3.0..=5.0].map(|range| Self {
            shape,
            pattern: FOUR_HOURLY,
            amplitude: range.into(),
        })
    }

    fn all() -> Vec<Self> {
        let on = |shapes: &'static [Shape]| {
            move |pattern| shapes.iter().map(move |&s| Self::new(s, pattern))
        };
        let stationary = PATTERNS.into_iter().flat_map(on(&Shape::STATIONARY));
        let drifting = [FOUR_HOURLY, ONE_DAY]
            .into_iter()
            .flat_map(on(&Shape::NON_STATIONARY));
        stationary
            .chain(drifting)
            .chain(Shape::STATIONARY.into_iter().flat_map(Self::rising))
            // Ours comes last, as a data set's place gives its seed.
            .chain(PATTERNS.map(|pattern| Self::new(Shape::Sawtooth, pattern)))
            .collect()
    }

    /// Whether it has one of the paper's five stationary shapes.
    pub(super) fn is_stationary(self) -> bool {
        Shape::STATIONARY.contains(&self.shape)
    }

    fn simulation(self) -> Result<Simulation> {
        let null = if Shape::NON_STATIONARY.contains(&self.shape) {
            Shape::Linear
        } else {
            Shape::Flat
        };
        let simulation = Simulation::new(Design::even(self.pattern.1, self.pattern.2)?);
        Ok(simulation
            .waveform(self.shape)
            .null(null)
            .amplitude(self.amplitude)?)
    }
}

/// Every method's performance on every data set.
pub(super) struct Study(pub(super) Vec<(Case, Vec<Performance>)>);

fn evaluate(simulation: &Simulation) -> Result<Vec<Performance>> {
    let data = simulation.run()?;
    let findings = detect(data.setup(), data.values())?.into_iter();
    findings
        .map(|findings| Ok(Performance::new(findings, data.truth())?))
        .collect()
}

impl Study {
    pub(super) fn run() -> Result<Self> {
        Self::of(|_| true)
    }

    /// Only some of the data sets. Each has a seed of its own, whichever are run.
    pub(super) fn of(wanted: impl Fn(Case) -> bool) -> Result<Self> {
        let cases = (1..).zip(Case::all()).filter(|&(_, case)| wanted(case));
        let run = |(seed, case): (u64, Case)| Ok((case, evaluate(&case.simulation()?.seed(seed))?));
        cases.map(run).collect::<Result<_>>().map(Self)
    }

    pub(super) fn get(&self, case: Case) -> &[Performance] {
        let found = self.0.iter().find(|(known, _)| *known == case);
        &found.expect("the pages name only cases that were run").1
    }
}

/// Every method on one noiseless curve: the paper's group 4.
pub(super) fn noiseless(shape: Shape) -> Result<Vec<Performance>> {
    evaluate(
        &Case::new(shape, HOURLY)
            .simulation()?
            .rows(1000, 0)
            .noise(NoiseModel::gaussian(0.0)?),
    )
}
