//! What was learnt, in words.

use rhythm_core::Learnt;

use crate::shared::FEWEST_TIMES;

fn percent(share: f64) -> f64 {
    (100.0 * share).round()
}

pub(crate) fn of(learnt: &Learnt) -> String {
    let (setup, noise, mut parts) = (&learnt.setup, learnt.setup.noise(), Vec::new());
    parts.extend(
        learnt
            .shared
            .iter()
            .filter(|shared| shared.share_removed >= 0.005)
            .map(ToString::to_string),
    );
    let mut found = vec![match setup.design().distinct_times().len() >= FEWEST_TIMES
        || noise.coefficient() >= 0.02
    {
        true => format!("mean AR(1) coefficient {:.2}", noise.coefficient()),
        false => {
            format!("under {FEWEST_TIMES} distinct times, so the times are taken as independent")
        }
    }];
    if noise.white() >= 0.05 && noise.coefficient() >= 0.1 {
        found.push(format!(
            "{}% of the variance uncorrelated",
            percent(noise.white())
        ));
    }
    if noise.shared() >= 0.02 {
        found.push(format!(
            "{}% of the variance shared by replicates",
            percent(noise.shared())
        ));
    }
    found.push(match noise.trend() {
        ..0.02 => "no trends".to_owned(),
        trend => format!("linear trends with {trend:.2} times the noise's variance"),
    });
    parts.push(found.join(", "));
    let prior_df = learnt
        .strata
        .iter()
        .map(|own| own.prior_df())
        .fold(0.0, f64::max);
    if prior_df > 0.0 {
        parts.push(format!(
            "variances moderated by up to {prior_df:.0} degrees of freedom"
        ));
    }
    let covariates: Vec<&str> = setup
        .design()
        .covariates()
        .iter()
        .map(|own| own.name())
        .collect();
    if !covariates.is_empty() {
        parts.push(format!("adjusted for {}", covariates.join(", ")));
    }
    if let Some(common) = setup.common_period() {
        let decimals = (2.0 - common.period.log10().floor()).max(0.0) as usize;
        parts.push(format!(
            "periods pulled towards {:.decimals$}",
            common.period
        ));
    }
    let noun = if learnt.strata.len() == 1 {
        "stratum"
    } else {
        "strata"
    };
    parts.push(format!("drew such noise in {} {noun}", learnt.strata.len()));
    parts.join("; ")
}
