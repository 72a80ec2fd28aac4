//! From one row's coefficients to its statistics and estimates.

use rhythm_core::{
    Status,
    ndarray::{Array2, ArrayView1, s},
};

use crate::{
    Difference, Estimate, GroupFit, Tests, attenuation,
    effects::Contrast,
    estimates::{Rhythms, level},
    patterns::Patterns,
    regression::{RowFit, Summary},
    samples::Samples,
    wald::{Statistic, equality, selection},
};

/// What is found in one row before the rows hear from each other.
#[derive(Clone, Default)]
pub(crate) struct RowResult {
    pub(crate) tests: Tests,
    pub(crate) fits: Vec<GroupFit>,
    pub(crate) rhythm: Option<Statistic>,
    pub(crate) baseline: Option<Statistic>,
    pub(crate) effects: Vec<Option<Statistic>>,
    /// For each modifier, its slopes of amplitude and peak time.
    pub(crate) slopes: Vec<[Option<Estimate>; 2]>,
    /// The evidence for a rhythm common to the groups. It is independent of their differences.
    pub(crate) common: f64,
}

impl RowResult {
    pub(crate) fn untested(status: Status, groups: usize) -> Self {
        Self {
            tests: Tests::untested(status),
            fits: vec![GroupFit::default(); groups],
            ..Self::default()
        }
    }
}

pub(crate) struct Inference<'a> {
    samples: &'a Samples,
    effects: &'a [Contrast],
    /// Whether the values are log2(x + 1) of counts.
    counts: bool,
    patterns: Patterns,
    /// The contrast behind [`Tests::p_rhythm`].
    overall: Array2<f64>,
}

impl<'a> Inference<'a> {
    pub(crate) fn new(samples: &'a Samples, effects: &'a [Contrast], counts: bool) -> Self {
        let (groups, terms) = (samples.spans.len(), samples.terms());
        let overall = match groups {
            1 => selection(1..terms, terms),
            _ => equality(&(0..groups).collect::<Vec<_>>(), terms),
        };
        Self {
            samples,
            effects,
            counts,
            patterns: Patterns::new(groups),
            overall,
        }
    }

    /// `values` are the row's, with its hidden factors still in.
    pub(crate) fn describe(
        &self,
        mut fit: RowFit,
        summary: &Summary,
        values: ArrayView1<'_, f64>,
    ) -> RowResult {
        let (groups, terms) = (self.samples.spans.len(), self.samples.terms());
        let kept = self.kept(values);
        for (group, (own, kept)) in summary.groups.iter().zip(&kept).enumerate() {
            if own.is_constant {
                fit.rhythms
                    .values
                    .slice_mut(s![2 * group..2 * group + 2])
                    .fill(0.0);
            }
            fit.rhythms.rescale(group, kept.recip());
        }
        // Variances that are still to be moderated must be in the unit of the table.
        let in_table = |statistic: Statistic| Statistic {
            ln_variance: statistic
                .ln_variance
                .map(|own| own + 2.0 * summary.scale.ln()),
            ..statistic
        };
        let Some(overall) = fit.rhythms.test(&self.overall) else {
            return RowResult::untested(Status::TooFewValues, groups);
        };
        let rhythms = Rhythms {
            coefficients: &fit.rhythms,
            scale: summary.scale,
            period: self.samples.period,
        };
        let count = values.iter().filter(|value| !value.is_nan()).count() as f64;
        let pattern = self.patterns.best(&fit.rhythms, count, overall.df);
        let group_fit = |group: usize| GroupFit {
            pattern: pattern.map(|pattern| pattern.0[group]),
            flattening: 1.0 - kept[group],
            ..self.group_fit(&fit, &rhythms, summary, group)
        };
        let fits: Vec<GroupFit> = (0..groups).map(group_fit).collect();
        let sizes = fits.iter().flat_map(|fit| {
            [
                fit.baseline,
                fit.amplitude,
                fit.difference.and_then(|own| own.baseline),
            ]
        });
        if !sizes.flatten().all(|estimate| estimate.value.is_finite()) {
            return RowResult::untested(Status::NotFinite, groups);
        }

        // Over a variance that includes the differences, it says nothing of their statistic.
        let squares = |statistic: Statistic| statistic.f * statistic.terms;
        let any = fit.rhythms.test(&selection(
            0..if groups == 1 { terms } else { groups },
            terms,
        ));
        let common =
            (any.map_or(0.0, squares) - squares(overall)) / (1.0 + squares(overall) / overall.df);
        let modifiers = self.samples.modifiers.iter().enumerate();
        let levels = fit.levels.as_ref().filter(|_| groups > 1);
        RowResult {
            tests: Tests {
                pattern_weight: pattern.map_or(f64::NAN, |pattern| pattern.1),
                ..Tests::untested(Status::Ok)
            },
            fits,
            rhythm: Some(in_table(overall)),
            baseline: levels
                .and_then(|own| own.test(&self.overall.slice(s![.., ..groups]).to_owned()))
                .map(in_table),
            effects: self
                .effects
                .iter()
                .map(|own| fit.rhythms.test(&own.weights).map(in_table))
                .collect(),
            slopes: modifiers
                .map(|(index, own)| rhythms.slopes(groups + index, groups, own.unit))
                .collect(),
            common: common.max(0.0),
        }
    }

    /// The share of a rhythm that the logarithm leaves in each group, the largest counting as 1.
    fn kept(&self, values: ArrayView1<'_, f64>) -> Vec<f64> {
        let slope = |span: &std::ops::Range<usize>| match self.counts {
            true => attenuation::slope(span.clone().map(|sample| values[sample])),
            false => 1.0,
        };
        let slopes: Vec<f64> = self.samples.spans.iter().map(slope).collect();
        let steepest = slopes.iter().copied().fold(0.0, f64::max);
        slopes.iter().map(|slope| slope / steepest).collect()
    }

    fn group_fit(
        &self,
        fit: &RowFit,
        rhythms: &Rhythms<'_>,
        summary: &Summary,
        group: usize,
    ) -> GroupFit {
        let Summary { centre, scale, .. } = *summary;
        let p = |contrast: Array2<f64>| fit.rhythms.test(&contrast).map(Statistic::p);
        let (levels, terms) = (fit.levels.as_ref(), self.samples.terms());
        let mean = Estimate {
            value: summary.groups[group].mean,
            interval: None,
        };
        GroupFit {
            p_cycling: p(selection(group..group + 1, terms)),
            baseline: Some(levels.map_or(mean, |own| {
                level(own, group, None, |end| centre + scale * end)
            })),
            amplitude: Some(rhythms.amplitude(group)),
            peak_time: rhythms.peak_time(group),
            difference: (group > 0).then(|| Difference {
                p_rhythm: p(equality(&[0, group], terms)).unwrap_or(f64::NAN),
                baseline: levels.map(|own| level(own, group, Some(0), |end| scale * end)),
                amplitude: rhythms.amplitude_difference(group),
                peak_time: rhythms.peak_time_difference(group),
            }),
            ..GroupFit::default()
        }
    }
}
