//! The samples of all groups side by side, each group in time order.

use std::{f64::consts::TAU, ops::Range};

use rhythm_core::{
    Covariate, Design, Error, Note,
    ndarray::{Array1, Array2, ArrayView2, Axis, s},
    numerics::linalg::extend_basis,
};

use crate::{
    Groups, METHOD,
    subjects::{self, Visit},
};

/// Drift and damping can be told from the rhythm in a series of more cycles than this.
const DRIFT_CYCLES: f64 = 1.5;

/// With fewer samples in all, fitting them costs more power than it gains on real tables.
const DRIFT_SAMPLES: usize = 40;

/// The highest harmonic that is fitted, and the highest that is allowed for.
const FITTED_HARMONICS: u8 = 12;
const ALIASED_HARMONICS: u8 = 25;

/// How far two groups' means of a harmonic may differ before aliasing is allowed for, and before the
/// user is told. One lost sample of twelve stays below the first.
const ALIASED: f64 = 0.15;
const PLAINLY_ALIASED: f64 = 0.5;

/// A number that may change the rhythm.
pub(crate) struct Modifier {
    pub(crate) name: String,
    /// With mean 0 and variance 1.
    pub(crate) values: Array1<f64>,
    /// The standard deviation as given.
    pub(crate) unit: f64,
}

pub(crate) struct Samples {
    pub(crate) period: f64,
    pub(crate) design: Design,
    /// Each sample's group, and each group's samples.
    pub(crate) groups: Vec<usize>,
    pub(crate) spans: Vec<Range<usize>>,
    /// The cosine and the sine.
    pub(crate) waves: Array2<f64>,
    /// Standardised columns. The modifiers are among them.
    pub(crate) covariates: Array2<f64>,
    pub(crate) modifiers: Vec<Modifier>,
    /// Departures from a cosine that the groups may share, the likeliest first.
    pub(crate) shapes: Array2<f64>,
    /// If the groups were sampled at different points of the cycle, the harmonics of a sharp rhythm
    /// of amplitude 1. Otherwise no columns.
    pub(crate) aliases: Array2<f64>,
    /// Empty unless subjects are the unit of replication.
    pub(crate) visits: Vec<Visit>,
    pub(crate) notes: Vec<Note>,
}

impl Samples {
    /// `order` has the samples of `design` that are used, by group and then by time.
    pub(crate) fn new(
        design: &Design,
        groups: &Groups,
        order: &[usize],
        period: f64,
    ) -> Result<Self, Error> {
        let design = design.select(order)?;
        let of_samples: Vec<usize> = order.iter().map(|&own| groups.of_samples()[own]).collect();
        let start = |group: usize| of_samples.partition_point(|&own| own < group);
        let mut samples = Self {
            period,
            spans: (0..groups.names().len())
                .map(|group| start(group)..start(group + 1))
                .collect(),
            waves: harmonic(design.times(), period),
            covariates: Array2::zeros((order.len(), 0)),
            modifiers: Vec::new(),
            shapes: Array2::zeros((order.len(), 0)),
            aliases: Array2::zeros((order.len(), 0)),
            visits: Vec::new(),
            notes: Vec::new(),
            groups: of_samples,
            design: design.clone(),
        };
        samples.check_times(groups)?;
        samples.add_covariates(&design);
        samples.add_modifiers(&design)?;
        samples.add_shapes();
        samples.add_aliases();
        Ok(samples)
    }

    pub(crate) fn len(&self) -> usize {
        self.groups.len()
    }

    /// The pairs of cosine and sine that are tested: one a group, then one a modifier.
    pub(crate) fn terms(&self) -> usize {
        self.spans.len() + self.modifiers.len()
    }

    /// The cosine and sine of each term, as columns.
    pub(crate) fn rhythms(&self) -> Array2<f64> {
        Array2::from_shape_fn((self.len(), 2 * self.terms()), |(sample, column)| {
            let size = match (column / 2).checked_sub(self.spans.len()) {
                Some(modifier) => self.modifiers[modifier].values[sample],
                None => f64::from(self.groups[sample] == column / 2),
            };
            size * self.waves[[sample, column % 2]]
        })
    }

    /// A column of ones for each group.
    pub(crate) fn levels(&self) -> Array2<f64> {
        Array2::from_shape_fn((self.len(), self.spans.len()), |(sample, group)| {
            f64::from(self.groups[sample] == group)
        })
    }

    /// Adjusts one group for a further column, which is in its time order.
    pub(crate) fn adjust_group(&mut self, group: usize, values: &[f64]) {
        let mut column = Array1::zeros(self.len());
        column
            .slice_mut(s![self.spans[group].clone()])
            .assign(&standardised(values).0);
        append(&mut self.covariates, column.insert_axis(Axis(1)).view());
    }

    fn check_times(&self, groups: &Groups) -> Result<(), Error> {
        for (span, name) in self.spans.iter().zip(groups.names()) {
            let mut columns = Array2::ones((span.len(), 1));
            append(&mut columns, self.waves.slice(s![span.clone(), ..]));
            if basis(columns.view()).ncols() < 3 {
                let reason = format!(
                    "group `{name}` needs samples at 3 or more different points of the cycle (the period is {})",
                    self.period
                );
                return Err(Error::unsuitable(METHOD, reason));
            }
        }
        Ok(())
    }

    fn add_covariates(&mut self, design: &Design) {
        let subjects = subjects::find(design, &self.groups);
        let others = design
            .covariates()
            .iter()
            .filter(|&own| Some(own) != subjects);
        let unreplicated = subjects.filter(|subjects| !self.add_subjects(subjects));
        for column in others.chain(unreplicated).flat_map(Covariate::columns) {
            append(
                &mut self.covariates,
                standardised(&column).0.insert_axis(Axis(1)).view(),
            );
        }
    }

    /// `false` if there are too few subjects to judge by.
    fn add_subjects(&mut self, subjects: &Covariate) -> bool {
        let classes = subjects.classes().unwrap_or_default();
        if classes.len() == self.len() {
            return true;
        }
        let visits = subjects::visits(&classes, &self.groups);
        let is_replicated = |group| visits.iter().filter(|visit| visit.group == group).count() > 1;
        if !(0..self.spans.len()).all(is_replicated) {
            self.notes.push(Note::OneSubject);
            return false;
        }
        self.visits = visits;
        self.notes.push(Note::JudgedAgainstSubjects {
            column: subjects.name().to_owned(),
            count: classes.len(),
        });
        true
    }

    fn add_modifiers(&mut self, design: &Design) -> Result<(), Error> {
        for condition in design.conditions() {
            let Some(numbers) = condition.numbers() else {
                continue;
            };
            let (values, unit) = standardised(numbers);
            append(&mut self.covariates, values.view().insert_axis(Axis(1)));
            self.modifiers.push(Modifier {
                name: condition.name().to_owned(),
                values,
                unit,
            });
        }
        let terms = self.terms() as f64;
        Error::check(
            "the number of groups and modifiers",
            terms,
            terms >= 2.0,
            "at least 2",
        )
        .map(drop)
    }

    /// The higher harmonics and, over several cycles, slow changes of level, amplitude and phase.
    fn add_shapes(&mut self) {
        let (design, period) = (&self.design, self.period);
        let harmonic = |number: u8| harmonic(design.times(), period / f64::from(number));
        let drift = |power: i32| {
            let slow = |sample: usize| {
                (2.0 * (design.times()[sample] - design.start()) / design.span() - 1.0).powi(power)
            };
            let count = if design.span() > DRIFT_CYCLES * period && self.len() >= DRIFT_SAMPLES {
                3
            } else {
                0
            };
            Array2::from_shape_fn((self.len(), count), |(sample, term)| {
                slow(sample)
                    * term
                        .checked_sub(1)
                        .map_or(1.0, |wave| self.waves[[sample, wave]])
            })
        };
        let mut shapes = Array2::zeros((self.len(), 0));
        ((2..=3).map(harmonic).chain([drift(1)]))
            .chain((4..=6).map(harmonic).chain([drift(2)]))
            .chain((7..=FITTED_HARMONICS).map(harmonic))
            .for_each(|columns| append(&mut shapes, columns.view()));
        let mut common = Array2::ones((self.len(), 1));
        append(&mut common, self.waves.view());
        self.shapes = extend_basis(basis(common.view()).view(), shapes.view());
    }

    /// The harmonics of a rhythm with an edge fall off as their number, and have any phase.
    fn add_aliases(&mut self) {
        let (mut aliases, mut apart) = (Array2::zeros((self.len(), 0)), 0.0_f64);
        for number in (2..=ALIASED_HARMONICS).map(f64::from) {
            let waves = harmonic(self.design.times(), self.period / number);
            let mean = |span: &Range<usize>| {
                waves.slice(s![span.clone(), ..]).sum_axis(Axis(0)) / span.len() as f64
            };
            for span in &self.spans[1..] {
                apart = apart.max((mean(span) - mean(&self.spans[0])).pow2().sum().sqrt());
            }
            append(&mut aliases, (waves / (number * 2_f64.sqrt())).view());
        }
        if apart > ALIASED {
            self.aliases = aliases;
        }
        if apart > PLAINLY_ALIASED {
            self.notes.push(Note::DifferentPhases);
        }
    }
}

/// The cosine and sine of `period`, as columns.
pub(crate) fn harmonic(times: &[f64], period: f64) -> Array2<f64> {
    let wave = |time: &f64| {
        let (sin, cos) = (TAU * (time / period).fract()).sin_cos();
        [cos, sin]
    };
    times.iter().map(wave).collect::<Vec<_>>().into()
}

/// Adds `columns` at the right of `matrix`.
pub(crate) fn append(matrix: &mut Array2<f64>, columns: ArrayView2<'_, f64>) {
    matrix
        .append(Axis(1), columns)
        .expect("all columns have one value a sample");
}

/// Orthonormal columns that span these.
pub(crate) fn basis(columns: ArrayView2<'_, f64>) -> Array2<f64> {
    extend_basis(Array2::zeros((columns.nrows(), 0)).view(), columns)
}

/// The values with mean 0 and variance 1, or all 0 if they are equal; and their standard deviation.
fn standardised(values: &[f64]) -> (Array1<f64>, f64) {
    let mut values: Array1<f64> = values.iter().map(|value| value - values[0]).collect();
    values -= values.mean().unwrap_or(0.0);
    let sd = values.std(0.0);
    (values / sd.max(f64::MIN_POSITIVE), sd)
}
