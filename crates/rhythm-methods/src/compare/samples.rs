//! The design as the comparison sees it: samples by group and then by time, with every term that a
//! regression may use.

use std::f64::consts::TAU;

use rhythm_core::{Design, Error};

use super::{Groups, METHOD, basis::Basis, layout::Layout};

/// The highest harmonic that the groups may share.
const HARMONICS: u8 = 12;

/// Drift and damping can be told from harmonics in a series of more than this many periods.
const DRIFT_CYCLES: f64 = 1.25;

#[derive(Clone, Copy, Debug)]
pub(super) struct Sample {
    /// Its column in the table.
    pub(super) column: usize,
    pub(super) group: usize,
    /// Exactly equal for replicates.
    pub(super) time: f64,
    /// The cosine and sine of its place in the cycle.
    pub(super) wave: [f64; 2],
}

#[derive(Clone, Debug)]
pub(super) struct Samples {
    pub(super) all: Vec<Sample>,
    pub(super) groups: usize,
    /// The centred columns of the covariates, less that of the subjects.
    pub(super) covariates: Vec<Vec<f64>>,
    /// The samples of each class of a covariate that is nested within the groups, group by group.
    pub(super) subjects: Vec<Vec<usize>>,
    /// Whether subjects of either kind have rhythms of their own to compare.
    pub(super) subject_rhythms: bool,
    /// The samples of each subject that was followed in several groups.
    pub(super) followed: Vec<Vec<usize>>,
    /// Departures from a cosine that the groups may share, most likely first.
    pub(super) shapes: Vec<Vec<f64>>,
    /// The groups' average step between times.
    pub(super) step: f64,
    /// The most distinct times in a group.
    pub(super) times: usize,
    /// The mean number of samples of a group at a time.
    pub(super) replicates: f64,
    /// Whether one process may run through each group's samples.
    pub(super) may_be_serial: bool,
    /// The number of columns in the regression of a complete row.
    pub(super) terms: usize,
    /// Whether all groups have replicates, and times to spare for seeing what they have in common.
    pub(super) shows_disturbances: bool,
    /// Whether each group has a straight line of its own among the covariates.
    pub(super) has_lines: bool,
    pub(super) notes: Vec<String>,
}

impl Samples {
    pub(super) fn new(design: &Design, groups: &Groups, period: f64) -> Result<Self, Error> {
        let mut all = Vec::with_capacity(design.samples());
        for (&time, replicates) in design.distinct_times().iter().zip(design.replicates()) {
            let (sin, cos) = (TAU * (time / period).fract()).sin_cos();
            all.extend(
                design.order()[replicates.clone()]
                    .iter()
                    .map(|&column| Sample {
                        column,
                        group: groups.of_samples()[column],
                        time,
                        wave: [cos, sin],
                    }),
            );
        }
        all.sort_by_key(|sample| sample.group);

        let count = groups.names().len();
        let design_of = |group| design.select(&groups.samples(group));
        let designs: Vec<Design> = (0..count).map(design_of).collect::<Result<_, _>>()?;
        let distinct = || designs.iter().map(|part| part.distinct_times().len());
        let mut samples = Self {
            shapes: shapes(&all, design, period),
            all,
            groups: count,
            covariates: Vec::new(),
            subjects: Vec::new(),
            subject_rhythms: false,
            followed: Vec::new(),
            step: designs.iter().map(Design::step).sum::<f64>() / count as f64,
            times: distinct().max().unwrap_or(0),
            replicates: design.samples() as f64 / distinct().sum::<usize>() as f64,
            may_be_serial: designs.iter().all(|part| {
                part.samples() >= 2 * part.distinct_times().len()
                    && part.step() == designs[0].step()
            }),
            terms: 0,
            shows_disturbances: false,
            has_lines: false,
            notes: Vec::new(),
        };
        samples.check_times(groups, period)?;
        samples.add_covariates(design.covariates());

        let layout = samples.complete_layout();
        samples.check_layout(&layout)?;
        samples.terms = layout.columns().len();
        samples.shows_disturbances = designs.iter().all(Design::has_replicates)
            && distinct().sum::<usize>() > 3 * count + layout.shapes;
        Ok(samples)
    }

    /// The same with a straight line for each group, if every group runs long enough to tell that
    /// from its rhythm.
    pub(super) fn with_lines(&self, period: f64) -> Option<Self> {
        let mut lined = Self {
            has_lines: true,
            ..self.clone()
        };
        for members in self.all.chunk_by(|a, b| a.group == b.group) {
            let (first, span) = (
                members[0],
                members[members.len() - 1].time - members[0].time,
            );
            if span <= DRIFT_CYCLES * period {
                return None;
            }
            let middle = members.iter().map(|s| s.time).sum::<f64>() / members.len() as f64;
            let line = |s: &Sample| f64::from(s.group == first.group) * (s.time - middle) / span;
            lined.covariates.push(self.all.iter().map(line).collect());
        }
        let layout = lined.complete_layout();
        (layout.tells_rhythms && layout.df > self.groups).then_some(lined)
    }

    fn complete_layout(&self) -> Layout {
        let mut layout = Layout::default();
        layout.arrange(self, &(0..self.all.len()).collect::<Vec<_>>());
        layout
    }

    fn check_times(&self, groups: &Groups, period: f64) -> Result<(), Error> {
        let members = self.all.chunk_by(|a, b| a.group == b.group);
        for (members, name) in members.zip(groups.names()) {
            if cycle_basis(members).is_none() {
                let reason = format!(
                    "group `{name}` needs samples at 3 or more different points of the cycle \
                     (the period is {period})"
                );
                return Err(Error::unsuitable(METHOD, reason));
            }
        }
        Ok(())
    }

    fn check_layout(&mut self, layout: &Layout) -> Result<(), Error> {
        if !layout.tells_rhythms {
            let reason = "its covariates cannot be told from the time of day";
            return Err(Error::unsuitable(METHOD, reason));
        }
        if layout.df == 0 {
            let reason = "it has no samples to spare for measuring the noise";
            return Err(Error::unsuitable(METHOD, reason));
        }
        if layout.is_aliased {
            let note = "The groups were sampled at different points of the cycle. A rhythm with a \
                        sharp peak or edge can then look changed when it is not.";
            self.notes.push(note.to_owned());
        }
        if !layout.tells_baselines {
            let note =
                "The covariates cannot be told from the groups, so baselines are not compared.";
            self.notes.push(note.to_owned());
        }
        Ok(())
    }
}

/// A constant, the cosine and the sine, if these samples can tell them apart.
pub(super) fn cycle_basis(samples: &[Sample]) -> Option<Basis> {
    let mut basis = Basis::default();
    basis.clear(samples.len());
    let terms: [fn(&Sample) -> f64; 3] = [|_| 1.0, |s| s.wave[0], |s| s.wave[1]];
    let apart = terms
        .iter()
        .all(|term| basis.push(samples.iter().map(term)));
    apart.then_some(basis)
}

/// The higher harmonics and, over several cycles, slow changes of level, amplitude and phase. Those
/// that these times cannot tell from earlier ones are left out.
fn shapes(samples: &[Sample], design: &Design, period: f64) -> Vec<Vec<f64>> {
    let column = |term: &dyn Fn(&Sample) -> f64| samples.iter().map(term).collect::<Vec<f64>>();
    let harmonic = |harmonic: u8| {
        let angle = move |s: &Sample| TAU * f64::from(harmonic) * (s.time / period).fract();
        [column(&|s| angle(s).cos()), column(&|s| angle(s).sin())]
    };
    let drift = |power: i32| {
        let slow =
            move |s: &Sample| (2.0 * (s.time - design.start()) / design.span() - 1.0).powi(power);
        let terms = [
            column(&slow),
            column(&|s| slow(s) * s.wave[0]),
            column(&|s| slow(s) * s.wave[1]),
        ];
        terms
            .into_iter()
            .filter(|_| design.span() > DRIFT_CYCLES * period)
    };
    let Some(mut basis) = cycle_basis(samples) else {
        return Vec::new();
    };
    ((2..=3).flat_map(harmonic).chain(drift(1)))
        .chain((4..=6).flat_map(harmonic).chain(drift(2)))
        .chain((7..=HARMONICS).flat_map(harmonic))
        .filter(|shape| basis.push(shape.iter().copied()))
        .collect()
}
