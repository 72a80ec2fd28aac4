use std::collections::{BTreeMap, BTreeSet};

use rhythm_core::Findings;

use super::{Confusion, Roc};
use crate::Error;

/// Genes known to be rhythmic, and genes known not to be.
///
/// Ids are matched exactly. A gene with several rows takes its lowest p and q, and a listed gene
/// with no row counts as not called, as in Wu et al. (2014): see [`Benchmark::within`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Benchmark {
    is_rhythmic: BTreeMap<String, bool>,
}

impl Benchmark {
    /// Takes the two lists. A gene that is on both counts as rhythmic.
    pub fn new<T: Into<String>>(
        rhythmic: impl IntoIterator<Item = T>,
        arrhythmic: impl IntoIterator<Item = T>,
    ) -> Self {
        let negatives = arrhythmic.into_iter().map(|id| (id.into(), false));
        let positives = rhythmic.into_iter().map(|id| (id.into(), true));
        let mut is_rhythmic: BTreeMap<_, _> = negatives.collect();
        is_rhythmic.extend(positives);
        Self { is_rhythmic }
    }

    /// One list, against all other `ids`. [`Confusion::ppv`] is then the share of all calls that
    /// are on the list.
    pub fn against_the_rest(rhythmic: &[String], ids: &[String]) -> Self {
        Self::new(rhythmic, ids)
    }

    /// Only the genes that are among `ids`.
    #[must_use]
    pub fn within(mut self, ids: &[String]) -> Self {
        let present: BTreeSet<&String> = ids.iter().collect();
        self.is_rhythmic.retain(|id, _| present.contains(id));
        self
    }

    /// The numbers of rhythmic and of arrhythmic genes.
    pub fn sizes(&self) -> (usize, usize) {
        let rhythmic = self.is_rhythmic.values().filter(|&&real| real).count();
        (rhythmic, self.is_rhythmic.len() - rhythmic)
    }

    /// The listed genes with q below `fdr`. [`Confusion::mcc`] is then Wu's MCC-like score.
    ///
    /// # Errors
    /// Unless there is one id a row.
    pub fn at_fdr(
        &self,
        ids: &[String],
        findings: &Findings,
        fdr: f64,
    ) -> Result<Confusion, Error> {
        let genes = self.lowest(ids, findings.q())?;
        Ok(Confusion::new(
            genes.into_values().map(|(q, real)| (q < fdr, real)),
        ))
    }

    /// How well p ranks the rhythmic genes above the others.
    ///
    /// # Errors
    /// Unless there is one id a row.
    pub fn roc(&self, ids: &[String], findings: &Findings) -> Result<Roc, Error> {
        Ok(Roc::new(self.lowest(ids, findings.p())?.into_values()))
    }

    /// The `count` listed genes of lowest p, ties in order of id, and whether each is rhythmic.
    ///
    /// # Errors
    /// Unless there is one id a row.
    pub fn top(
        &self,
        ids: &[String],
        findings: &Findings,
        count: usize,
    ) -> Result<Vec<(&str, bool)>, Error> {
        let mut genes: Vec<_> = self.lowest(ids, findings.p())?.into_iter().collect();
        genes.retain(|(_, (p, _))| !p.is_nan());
        genes.sort_by(|a, b| a.1.0.total_cmp(&b.1.0));
        Ok(genes
            .into_iter()
            .take(count)
            .map(|(id, (_, real))| (id, real))
            .collect())
    }

    /// Each listed gene's lowest value, NaN if it has none, and whether it is rhythmic.
    fn lowest(&self, ids: &[String], values: &[f64]) -> Result<BTreeMap<&str, (f64, bool)>, Error> {
        Error::check_length("ids, one for each row", values.len(), ids.len())?;
        let listed = self.is_rhythmic.iter();
        let mut genes: BTreeMap<_, _> = listed
            .map(|(id, &real)| (&**id, (f64::NAN, real)))
            .collect();
        for (id, &value) in ids.iter().zip(values) {
            if let Some((lowest, _)) = genes.get_mut(id.as_str()) {
                *lowest = lowest.min(value);
            }
        }
        Ok(genes)
    }
}

#[cfg(test)]
mod tests {
    use super::{super::findings, *};

    #[test]
    fn counts_genes_once_and_absent_ones_as_missed() {
        let ids = ["Per2", "Dbp", "Dbp", "Actb", "Xist", "Alb"].map(String::from);
        let findings = findings(&[0.01, 0.9, 0.01, 0.001, 0.01, 0.5]);
        let benchmark = Benchmark::new(["Dbp", "Per2", "Cry1"], ["Actb", "Alb"]);
        let calls = benchmark.at_fdr(&ids, &findings, 0.05).unwrap();
        assert_eq!((calls.true_positives, calls.false_positives), (2, 1));
        assert_eq!((calls.false_negatives, calls.true_negatives), (1, 1));
        let top = benchmark.top(&ids, &findings, 3).unwrap();
        assert_eq!(top, [("Actb", false), ("Dbp", true), ("Per2", true)]);
        assert_eq!(benchmark.within(&ids).sizes(), (2, 2));

        let one_list = Benchmark::against_the_rest(&ids[..1], &ids);
        assert_eq!(one_list.at_fdr(&ids, &findings, 0.05).unwrap().ppv(), 0.25);
    }
}
