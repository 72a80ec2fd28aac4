//! The search over periods, dampings and disturbances, which gives the score and a first guess.

use rhythm_core::numerics::{
    cholesky::{self, triangle},
    lanes::*,
    matrix::Matrix,
};

use crate::{
    filter::{Filter, Stored, load},
    noise::Disturbance,
    noise::ORDER,
    regression::Equations,
    timeline::{TRANSIENT_RIDGE, Timeline},
};

/// Frequencies tried between two that the stretch just tells apart. The third harmonic needs six.
const OVERSAMPLING: f64 = 6.0;

/// The harmonics of a steady candidate. Three can make a fly's morning and evening peaks.
const STEADY_HARMONICS: usize = 3;
const MOST_COLUMNS: usize = 2 + 2 * STEADY_HARMONICS;

/// The damping of the other candidate, a cosine. It halves in a day and a half, as cultured cells do.
const DAMPING: f64 = 0.5;

/// The deviance that a harmonic must gain to count: about the 92nd percentile of chance.
const HARMONIC_COST: f64 = 5.0;

/// The deviance that damping must gain. A damped wave rests on few cycles, and noise mimics it easily.
const DAMPING_COST: f64 = 3.0;

/// The test is blurred, as if by white noise of this share of the variance that is too fast for the
/// baseline. Otherwise a smooth series' fastest wiggles would set the size of its noise, and its
/// slower ones would pass for a rhythm.
const BLUR: f64 = 0.25;

/// The baseline that says what is too fast: the second most supple, under white noise.
const SUPPLE_LANE: usize = LANES - 2;

/// A disturbance is plausible within this log likelihood of the best, which is a 95% limit.
const PLAUSIBLE: f64 = 2.0;

/// The least noise believed, as a share of the series' SD. Without it, the last digits of a
/// computed curve would decide its score.
const LEAST_NOISE: f64 = 1e-3;

/// The lowest and highest frequency searched, per cycle.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Band {
    pub(crate) lowest: f64,
    pub(crate) highest: f64,
}

/// One rhythm that is tried.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Candidate {
    pub(crate) frequency: f64,
    pub(crate) damping: f64,
    harmonics: usize,
}

/// What a scan found.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Best {
    /// The log likelihood ratio of a rhythm against none, less the cost of its terms.
    pub(crate) evidence: f64,
    pub(crate) candidate: Candidate,
    /// The place of its likeliest disturbance in [`Scan::disturbances`].
    pub(crate) disturbance: usize,
    /// The place of the reddest disturbance that is plausible if there is no rhythm.
    pub(crate) reddest: usize,
    /// Whether a rough baseline alone is clearly likelier than a smooth one with the rhythm.
    pub(crate) is_swelling: bool,
}

/// The part of a scan that belongs to eight disturbances.
struct Panel {
    filter: Filter,
    /// Each candidate's Cholesky factor, the transient's columns first.
    factors: Vec<Stored>,
    /// What white noise of variance 1 adds to a filtered sum of squares.
    white_gain: Stored,
}

/// Residual sums of squares under a panel's disturbances.
struct Residuals<S: Simd> {
    /// Without a rhythm.
    null: Lanes<S>,
    /// With the best candidate, raised by the cost of its terms.
    least: Lanes<S>,
    /// That candidate's number.
    winner: Lanes<S>,
}

/// The log likelihoods of one disturbance, with and without a rhythm. The sharp ones are not blurred.
struct Trial {
    without: f64,
    with: f64,
    sharp_without: f64,
    sharp_with: f64,
    /// The number of its best candidate.
    winner: usize,
}

/// Everything about the search that depends only on the times.
pub(crate) struct Scan {
    pub(crate) timeline: Timeline,
    pub(crate) band: Band,
    /// The smooth ones. The last panel holds the rough ones.
    pub(crate) disturbances: Vec<Disturbance>,
    candidates: Vec<Candidate>,
    /// The transient's columns, and then each candidate's.
    columns: Matrix,
    column_count: usize,
    panels: Vec<Panel>,
}

fn candidates(timeline: &Timeline, band: Band) -> Vec<Candidate> {
    let width = band.highest - band.lowest;
    // The nudge keeps rounding from deciding the count.
    let steps = (width * timeline.span() * OVERSAMPLING - 1e-4)
        .ceil()
        .max(0.0);
    let harmonics = timeline.harmonics(band.highest, STEADY_HARMONICS);
    let both = |step: usize| {
        let frequency = band.lowest + width * step as f64 / steps.max(1.0);
        [
            Candidate {
                frequency,
                damping: 0.0,
                harmonics,
            },
            Candidate {
                frequency,
                damping: DAMPING,
                harmonics: 1,
            },
        ]
    };
    (0..=steps as usize).flat_map(both).collect()
}

impl Scan {
    pub(crate) fn new(timeline: Timeline, band: Band) -> Self {
        dispatch!(level(), simd => Self::prepare(simd, timeline, band))
    }

    fn prepare<S: Simd>(simd: S, timeline: Timeline, band: Band) -> Self {
        let (candidates, transient) = (candidates(&timeline, band), timeline.transient());
        let waves = |one: &Candidate| timeline.waves(one.frequency, one.damping, one.harmonics);
        let waves: Vec<_> = candidates.iter().map(waves).collect();
        let disturbances = Disturbance::smooth(timeline.step);
        let rough = Disturbance::rough(timeline.step);
        let spike: Vec<f64> = (0..timeline.len())
            .map(|bin| f64::from(bin == timeline.len() / 2))
            .collect();
        let panel = |disturbances| {
            let filter = Filter::new(simd, &timeline, disturbances, None);
            let (mut equations, mut factors) = (Equations::new(&filter), Vec::new());
            equations.push(simd, &filter, &transient, TRANSIENT_RIDGE);
            for harmonics in &waves {
                equations.truncate(&filter, transient.len());
                harmonics
                    .iter()
                    .for_each(|pair| equations.push(simd, &filter, pair, 0.0));
                factors.extend(equations.factor(simd).into_iter().map(Stored::from));
            }
            // Every bin adds about as much as the middle one.
            let spike = filter.whitened(simd, &spike);
            let white_gain = (dot(simd, &spike, &spike) * timeline.len() as f64).into();
            Panel {
                filter,
                factors,
                white_gain,
            }
        };
        let panels = disturbances
            .chunks(LANES)
            .chain([&rough[..]])
            .map(panel)
            .collect();
        let columns: Vec<&Vec<f64>> = transient
            .iter()
            .chain(waves.iter().flatten().flatten())
            .collect();
        Self {
            columns: Matrix::new(columns.len(), timeline.len(), |column, bin| {
                columns[column][bin]
            }),
            column_count: columns.len(),
            timeline,
            band,
            disturbances,
            candidates,
            panels,
        }
    }

    /// Roughly how much memory it holds.
    pub(crate) fn bytes(&self) -> usize {
        let stored = |panel: &Panel| panel.factors.len() + 8 * panel.filter.len();
        self.panels.iter().map(stored).sum::<usize>() * size_of::<Stored>()
            + self.column_count * self.timeline.len() * size_of::<f64>()
    }

    pub(crate) fn run(&self, values: &[f64]) -> Best {
        dispatch!(level(), simd => self.search(simd, values))
    }

    #[simd]
    fn search<S: Simd>(&self, simd: S, values: &[f64]) -> Best {
        let count = values.len() as f64;
        let mean = values.iter().sum::<f64>() / count;
        let centred: Vec<f64> = values.iter().map(|value| value - mean).collect();
        let variance = centred.iter().map(|value| value * value).sum::<f64>() / count;
        let mut sums = zeros(simd, self.column_count);
        let (mut blur, mut trials) = (None, Vec::with_capacity(self.panels.len() * LANES));
        for panel in &self.panels {
            let mut series = panel.filter.whitened(simd, &centred);
            let total = dot(simd, &series, &series);
            panel.filter.unwind(simd, &mut series);
            self.columns.apply(simd, &series, &mut sums);

            let blur = *blur.get_or_insert_with(|| {
                let fast = self.residuals(simd, panel, &sums, total).null[SUPPLE_LANE] / count;
                (BLUR * fast).max(variance * LEAST_NOISE.powi(2))
            });
            let blur = load(simd, &panel.white_gain) * blur;
            let Residuals {
                null,
                least,
                winner,
            } = self.residuals(simd, panel, &sums, total + blur);
            let (mut likelihoods, determinant) = (
                [null, least, null - blur, least - blur],
                load(simd, &panel.filter.ln_determinant),
            );
            for residual in &mut likelihoods {
                // Less than this is rounding, and may be negative.
                *residual =
                    ln(residual.max(blur * 1e-6)).mul_add(self.contrasts(), determinant) * -0.5;
            }
            let [without, with, sharp_without, sharp_with] = likelihoods;
            trials.extend((0..LANES).map(|lane| Trial {
                without: without[lane],
                with: with[lane],
                sharp_without: sharp_without[lane],
                sharp_with: sharp_with[lane],
                winner: winner[lane] as usize,
            }));
        }
        self.best(&trials)
    }

    fn best(&self, trials: &[Trial]) -> Best {
        let (smooth, rough) = trials.split_at(self.disturbances.len());
        let top = |some: &[Trial], of: fn(&Trial) -> f64| {
            some.iter().map(of).fold(f64::NEG_INFINITY, f64::max)
        };
        let last_within = |slack: f64, of: fn(&Trial) -> f64| {
            let least = top(smooth, of) - slack;
            smooth
                .iter()
                .rposition(|trial| of(trial) >= least)
                .unwrap_or(0)
        };
        let total = |of: fn(&Trial) -> f64| ln_sum(&trials.iter().map(of).collect::<Vec<_>>());
        let disturbance = last_within(0.0, |trial| trial.with);
        Best {
            evidence: total(|trial| trial.with) - total(|trial| trial.without),
            candidate: self.candidates[smooth[disturbance].winner],
            disturbance,
            reddest: last_within(PLAUSIBLE, |trial| trial.sharp_without),
            is_swelling: top(rough, |trial| trial.sharp_without)
                > top(smooth, |trial| trial.sharp_with) + PLAUSIBLE,
        }
    }

    /// The degrees of freedom that the baseline's unknown start leaves.
    fn contrasts(&self) -> f64 {
        (self.timeline.len() - ORDER) as f64
    }

    /// From a series' `total` sum of squares and its `sums` with every column.
    #[simd]
    fn residuals<S: Simd>(
        &self,
        simd: S,
        panel: &Panel,
        sums: &[Lanes<S>],
        total: Lanes<S>,
    ) -> Residuals<S> {
        // A cost in deviance is a factor on the residual sum of squares.
        let [per_harmonic, for_damping] =
            [HARMONIC_COST, DAMPING_COST].map(|cost| (cost / self.contrasts()).exp());
        let zero = splat(simd, 0.0);
        let (mut null, mut least, mut winner) = (total, zero + f64::INFINITY, zero);
        let (mut own_sums, mut factors) = (&sums[2..], &panel.factors[..]);
        let (mut factor, mut parts) = ([zero; triangle(MOST_COLUMNS)], [zero; MOST_COLUMNS]);
        for (number, candidate) in self.candidates.iter().enumerate() {
            let size = 2 + 2 * candidate.harmonics;
            for (entry, stored) in factor.iter_mut().zip(&factors[..triangle(size)]) {
                *entry = load(simd, stored);
            }
            parts[..2].copy_from_slice(&sums[..2]);
            parts[2..size].copy_from_slice(&own_sums[..size - 2]);
            (own_sums, factors) = (&own_sums[size - 2..], &factors[triangle(size)..]);
            cholesky::explain(&factor, &mut parts[..size]);

            null = total - parts[0] * parts[0] - parts[1] * parts[1];
            let (mut residual, mut cost) = (
                null,
                if candidate.damping == 0.0 {
                    1.0
                } else {
                    for_damping
                },
            );
            for pair in parts[2..size].chunks_exact(2) {
                residual -= pair[0] * pair[0] + pair[1] * pair[1];
                winner = (residual * cost)
                    .simd_lt(least)
                    .select(zero + number as f64, winner);
                (least, cost) = (least.min(residual * cost), cost * per_harmonic);
            }
        }
        Residuals {
            null,
            least,
            winner,
        }
    }
}

/// The logarithm of the sum of the numbers that have these logarithms.
pub(crate) fn ln_sum(logarithms: &[f64]) -> f64 {
    let top = logarithms.iter().copied().fold(f64::NEG_INFINITY, f64::max);
    top + logarithms
        .iter()
        .map(|each| (each - top).exp())
        .sum::<f64>()
        .ln()
}
