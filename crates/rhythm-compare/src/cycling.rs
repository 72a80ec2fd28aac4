//! Each group on its own, exactly as detection sees it: its noise, and whether it cycles.

use rhythm_core::{
    Design, Error, Findings, Observer, PeriodRange, Sampler, Setup,
    ndarray::{Array2, ArrayView2},
    numerics::blocks::columns,
};
use rhythm_methods::Omnibus;
use rhythm_noise::{Individuals, Learner, NoiseModel};
use rhythm_null::Calibration;
use statrs::function::gamma::checked_gamma_ur;

use crate::group_noise::GroupNoise;

/// One group's individuals.
pub(crate) struct Part {
    setup: Setup,
    table: Array2<f64>,
    /// For each column in time order, one of the samples that were averaged into it.
    pub(crate) samples: Vec<usize>,
}

/// What detection learnt of one group. Samples are in time order.
#[derive(Default)]
pub(crate) struct Detected {
    /// Absent if the group has too few times for detection.
    pub(crate) findings: Option<Findings>,

    /// The cosine and sine of a stronger rhythm of another period.
    pub(crate) other_rhythm: Vec<Vec<f64>>,
}

impl Part {
    /// Averages the technical replicates among some `samples` of the table.
    pub(crate) fn new(
        table: ArrayView2<'_, f64>,
        design: &Design,
        samples: &[usize],
        period: f64,
    ) -> Result<Self, Error> {
        let individuals = Individuals::new(&design.select(samples)?)?;
        let mut firsts = vec![0; individuals.design().samples()];
        for (&column, &sample) in individuals.columns().iter().zip(samples).rev() {
            firsts[column] = sample;
        }
        Ok(Self {
            setup: Setup::new(individuals.design().clone(), PeriodRange::fixed(period)?),
            table: individuals
                .average(columns(table, samples).view())
                .into_owned(),
            samples: individuals.design().in_time_order(&firsts),
        })
    }

    /// The values in time order.
    pub(crate) fn values(&self) -> Array2<f64> {
        columns(self.table.view(), self.setup.design().order())
    }

    fn noise(&self, model: Option<&NoiseModel<'_>>) -> GroupNoise {
        GroupNoise::new(model, self.setup.design(), self.table.nrows())
    }
}

/// Learns the noise of all groups, and tests each for a rhythm.
pub(crate) fn detect(
    parts: &[Part],
    learner: Learner,
    calibration: &Calibration,
    observer: Option<&dyn Observer>,
) -> Result<(Vec<Detected>, Vec<GroupNoise>), Error> {
    let detector = Omnibus::new();
    let usable: Vec<usize> = (0..parts.len())
        .filter(|&group| Calibration::check_setup(&[&detector], &parts[group].setup).is_ok())
        .collect();
    let tables: Vec<_> = usable
        .iter()
        .map(|&group| (parts[group].setup.clone(), parts[group].table.view()))
        .collect();
    let mut detected: Vec<Detected> = parts.iter().map(|_| Detected::default()).collect();
    let mut noises: Vec<GroupNoise> = parts.iter().map(|part| part.noise(None)).collect();
    for (model, &group) in learner.learn(&tables, observer)?.iter().zip(&usable) {
        let (Part { setup, table, .. }, own) = (&parts[group], &mut detected[group]);
        own.findings = match calibration.against(model, &[&detector], setup, table.view()) {
            Ok(mut calibrated) => calibrated.findings.pop(),
            Err(Error::Cancelled) => return Err(Error::Cancelled),
            // The Wald test then stands in, as for a group with too few times.
            Err(_) => None,
        };
        let Some(learnt) = model.learnt() else {
            continue;
        };
        let design = setup.design();
        noises[group] = parts[group].noise(Some(model));
        let added = learnt
            .setup
            .design()
            .covariates()
            .iter()
            .skip(design.covariates().len());
        own.other_rhythm = added
            .flat_map(|own| own.columns())
            .map(|own| design.in_time_order(&own))
            .collect();
    }
    Ok((detected, noises))
}

/// Fisher's combination of independent p-values.
pub(crate) fn combined(p: impl Iterator<Item = f64>) -> f64 {
    let (count, sum) = p.fold((0.0, 0.0), |(count, sum), p| (count + 1.0, sum - p.ln()));
    checked_gamma_ur(count, sum)
        .unwrap_or(1.0)
        .clamp(f64::MIN_POSITIVE, 1.0)
}

#[cfg(test)]
mod tests {
    use approx::assert_relative_eq;

    use super::combined;

    #[test]
    fn two_p_values_combine_as_their_product_is_distributed() {
        assert_relative_eq!(
            combined([0.1, 0.2].into_iter()),
            0.02 * (1.0 - 0.02_f64.ln()),
            epsilon = 1e-12
        );
        assert_eq!(combined([1.0, 1.0].into_iter()), 1.0);
    }
}
