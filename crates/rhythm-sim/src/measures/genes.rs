use std::collections::BTreeMap;

use rhythm_core::{Findings, Flags};
use rhythm_null::benjamini_hochberg;

use super::or_one;
use crate::Error;

/// Turns findings on probes into findings on genes, as Wu et al. (2014) do.
///
/// `genes` names each probe's gene, if it has one. A gene is represented by its probe of lowest p,
/// and q is computed afresh over genes. A probe whose period is outside the range competes with
/// its published p, and gives its gene p = 1 if it wins. The genes come back in order of name.
///
/// The lowest of several p-values is too low, so use this to compare methods, not to claim an FDR.
///
/// # Errors
/// Unless there is one entry of `genes` a row.
pub fn probes_to_genes(
    findings: &Findings,
    genes: &[Option<&str>],
) -> Result<(Vec<String>, Findings), Error> {
    Error::check_length("genes, one for each row", findings.p().len(), genes.len())?;
    let before_filter = |probe: usize| match &findings.fits()[probe] {
        fit if fit.flags.contains(Flags::OUTSIDE_RANGE) => fit.p_nominal.map_or(1.0, or_one),
        fit if fit.is_tested() => findings.p()[probe],
        _ => f64::INFINITY,
    };
    let mut best = BTreeMap::new();
    for (probe, gene) in genes.iter().enumerate() {
        let Some(gene) = *gene else { continue };
        let held = best.entry(gene).or_insert(probe);
        if before_filter(probe) < before_filter(*held) {
            *held = probe;
        }
    }
    let fits = best.values().map(|&probe| findings.fits()[probe].clone());
    let p: Vec<f64> = best.values().map(|&probe| findings.p()[probe]).collect();
    let q = benjamini_hochberg(&p);
    let by_gene = Findings::new(findings.method(), fits.collect(), p, q)?;
    Ok((best.into_keys().map(str::to_owned).collect(), by_gene))
}

#[cfg(test)]
mod tests {
    use rhythm_core::Fit;

    use super::*;

    #[test]
    fn the_period_filter_comes_after_the_choice_of_probe() {
        let mut fits = vec![Fit::new(12, 1.0); 5];
        fits[3].flags = Flags::OUTSIDE_RANGE;
        fits[3].p_nominal = Some(1e-6);
        let p = vec![0.3, 0.01, 0.001, 1.0, 1e-9];
        let probes = Findings::new("test", fits, p.clone(), p).unwrap();
        let genes = [Some("Dbp"), Some("Dbp"), Some("Alb"), Some("Alb"), None];
        let (names, findings) = probes_to_genes(&probes, &genes).unwrap();
        assert_eq!(names, ["Alb", "Dbp"]);
        assert_eq!(
            (findings.p(), findings.q()),
            (&[1.0, 0.01][..], &[1.0, 0.02][..])
        );
    }
}
