//! From one row's coefficients to its tests, estimates and intervals.

use std::f64::consts::TAU;

use rhythm_core::{Interval, Rhythm, Status};

use super::{
    Difference, Estimate, GroupFit, Tests,
    fitter::RowFit,
    moderation::{Prior, Spread},
    regression::{BASELINE, RHYTHM},
    wald::Moderated,
};

/// One thread's room.
pub(super) struct Inference<'a> {
    priors: &'a [Prior; 2],
    period: f64,
    everyone: Vec<usize>,
    spreads: Vec<Spread>,
    terms: [Moderated; 2],
}

/// One group's cosine and sine in polar form.
#[derive(Clone, Copy)]
struct Polar {
    group: usize,
    amplitude: f64,
    angle: f64,
}

impl Polar {
    /// How the amplitude changes with the two coefficients, times `sign`.
    fn outward(self, sign: f64) -> (usize, [f64; 2]) {
        (
            self.group,
            [sign * self.angle.cos(), sign * self.angle.sin()],
        )
    }

    /// The direction in which the angle grows, times `length`.
    fn onward(self, length: f64) -> (usize, [f64; 2]) {
        (
            self.group,
            [-length * self.angle.sin(), length * self.angle.cos()],
        )
    }
}

impl<'a> Inference<'a> {
    pub(super) fn new(priors: &'a [Prior; 2], groups: usize, period: f64) -> Self {
        Self {
            priors,
            period,
            everyone: (0..groups).collect(),
            spreads: Vec::new(),
            terms: [1, 2].map(|size| Moderated::new(groups, size)),
        }
    }

    /// Tests one row, and fills in `fits`, one for each group.
    pub(super) fn describe(&mut self, row: &RowFit, fits: &mut [GroupFit]) -> Tests {
        let status = match row.status {
            Status::Ok if !self.moderate(row, RHYTHM) => Status::TooFewValues,
            Status::Ok => self.estimate(row, fits),
            other => other,
        };
        for (fit, values) in fits.iter_mut().zip(&row.groups) {
            *fit = if status == Status::Ok {
                *fit
            } else {
                GroupFit::default()
            };
            fit.n = values.count;
        }
        if status != Status::Ok {
            return Tests::untested(status);
        }
        let has_baselines = fits[1].difference.is_some_and(|d| d.baseline.is_some());
        Tests {
            status,
            p_rhythm: self.terms[RHYTHM].p_equal(&self.everyone),
            p_cycling: self.terms[RHYTHM].p_zero(&self.everyone),
            p_baseline: match has_baselines {
                true => self.terms[BASELINE].p_equal(&self.everyone),
                false => f64::NAN,
            },
        }
    }

    fn moderate(&mut self, row: &RowFit, kind: usize) -> bool {
        self.spreads.clear();
        self.spreads.extend(row.spreads(kind));
        let terms = &mut self.terms[kind];
        self.priors[kind].moderate(&self.spreads, &mut terms.variances) && {
            terms.load(&row.terms[kind], row.scale);
            true
        }
    }

    fn estimate(&mut self, row: &RowFit, fits: &mut [GroupFit]) -> Status {
        let has_baselines = row.tells_baselines && self.moderate(row, BASELINE);
        for group in (0..fits.len()).filter(|&group| row.groups[group].is_constant) {
            self.terms[RHYTHM].of_mut(group).fill(0.0);
        }
        let reference = self.polar(0);
        for (group, fit) in fits.iter_mut().enumerate() {
            let polar = self.polar(group);
            let p_cycling = self.terms[RHYTHM].p_zero(&[group]);
            let p_rhythm = (group > 0).then(|| self.terms[RHYTHM].p_equal(&[0, group]));
            let mean = Estimate {
                value: row.groups[group].mean,
                interval: None,
            };
            *fit = GroupFit {
                n: 0,
                p_cycling: Some(p_cycling),
                baseline: Some(match has_baselines {
                    true => self.baseline(&[(group, [1.0])], row.scale, row.centre),
                    false => mean,
                }),
                amplitude: Some(self.amplitude(polar, row.scale)),
                peak_time: (polar.amplitude > 0.0).then(|| self.peak_time(polar)),
                difference: p_rhythm.map(|p_rhythm| Difference {
                    p_rhythm,
                    baseline: has_baselines
                        .then(|| self.baseline(&[(group, [1.0]), (0, [-1.0])], row.scale, 0.0)),
                    amplitude: self.amplitude_difference(polar, reference, row.scale),
                    peak_time: (polar.amplitude > 0.0 && reference.amplitude > 0.0)
                        .then(|| self.peak_time_difference(polar, reference)),
                }),
            };
        }
        let sizes = fits.iter().flat_map(|fit| {
            let difference = fit.difference.and_then(|difference| difference.baseline);
            [fit.baseline, fit.amplitude, difference]
        });
        match sizes.flatten().all(|estimate| estimate.value.is_finite()) {
            true => Status::Ok,
            false => Status::NotFinite,
        }
    }

    fn polar(&self, group: usize) -> Polar {
        let wave = self.terms[RHYTHM].of(group);
        Polar {
            group,
            amplitude: wave[0].hypot(wave[1]),
            angle: wave[1].atan2(wave[0]),
        }
    }

    fn baseline(&self, weights: &[(usize, [f64; 1])], scale: f64, centre: f64) -> Estimate {
        let terms = &self.terms[BASELINE];
        let value: f64 = weights.iter().map(|&(g, [w])| w * terms.of(g)[0]).sum();
        let margin = terms.margin(weights);
        estimate([value, value - margin, value + margin].map(|end| centre + scale * end))
    }

    /// Noise across a rhythm's direction adds to its amplitude; this takes that out again.
    fn unbiased(&self, polar: Polar, amplitude: f64) -> f64 {
        let across = self.terms[RHYTHM].variance(&[polar.onward(1.0)]);
        (amplitude.max(0.0).powi(2) - across).max(0.0).sqrt()
    }

    fn amplitude(&self, polar: Polar, scale: f64) -> Estimate {
        let margin = self.terms[RHYTHM].margin(&[polar.outward(1.0)]);
        let [low, high] = [-margin, margin].map(|by| self.unbiased(polar, polar.amplitude + by));
        estimate([polar.amplitude, low, high.max(polar.amplitude)].map(|end| scale * end))
    }

    fn amplitude_difference(&self, polar: Polar, reference: Polar, scale: f64) -> Estimate {
        let margin = self.terms[RHYTHM].margin(&[polar.outward(1.0), reference.outward(-1.0)]);
        let value = polar.amplitude - reference.amplitude;
        let centre =
            self.unbiased(polar, polar.amplitude) - self.unbiased(reference, reference.amplitude);
        let (low, high) = ((centre - margin).min(value), (centre + margin).max(value));
        estimate([value, low, high].map(|end| scale * end))
    }

    /// How far an angle may be off, in time; NaN if it may be anything (as in Fieller's theorem).
    fn reach(&self, gradient: &[(usize, [f64; 2])]) -> f64 {
        self.terms[RHYTHM].margin(gradient).asin() / TAU * self.period
    }

    fn peak_time(&self, polar: Polar) -> Estimate {
        let time = polar.angle / TAU * self.period;
        let reach = self.reach(&[polar.onward(polar.amplitude.recip())]);
        estimate([time, time - reach, time + reach].map(|end| Rhythm::wrap(end, self.period)))
    }

    fn peak_time_difference(&self, polar: Polar, reference: Polar) -> Estimate {
        let turns = (polar.angle - reference.angle) / TAU;
        let shift = (turns - turns.round()) * self.period;
        let reach = self.reach(&[
            polar.onward(polar.amplitude.recip()),
            reference.onward(-reference.amplitude.recip()),
        ]);
        estimate([shift, shift - reach, shift + reach])
    }
}

fn estimate([value, low, high]: [f64; 3]) -> Estimate {
    let interval = (low.is_finite() && high.is_finite()).then_some(Interval { low, high });
    Estimate { value, interval }
}
