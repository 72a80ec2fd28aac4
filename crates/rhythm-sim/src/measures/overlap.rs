use std::collections::BTreeMap;

use rhythm_core::Findings;

/// How the calls of several methods on one table overlap.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Overlap {
    methods: Vec<String>,
    regions: BTreeMap<Vec<usize>, usize>,
}

impl Overlap {
    /// Compares the rows that each method calls with q below `fdr`.
    pub fn new<'a>(findings: impl IntoIterator<Item = &'a Findings>, fdr: f64) -> Self {
        let (mut methods, mut callers) = (Vec::new(), BTreeMap::<usize, Vec<usize>>::new());
        for (method, findings) in findings.into_iter().enumerate() {
            methods.push(findings.method().to_owned());
            for row in findings.discoveries(fdr) {
                callers.entry(row).or_default().push(method);
            }
        }
        let mut regions = BTreeMap::new();
        for region in callers.into_values() {
            *regions.entry(region).or_default() += 1;
        }
        Self { methods, regions }
    }

    /// Each region of the Venn diagram that is not empty: the methods, and the number of rows that
    /// they call and no others do.
    pub fn regions(&self) -> impl Iterator<Item = (Vec<&str>, usize)> {
        self.regions.iter().map(|(region, &rows)| {
            (
                region
                    .iter()
                    .map(|&method| self.methods[method].as_str())
                    .collect(),
                rows,
            )
        })
    }

    /// The number of rows that every method calls.
    pub fn intersection(&self) -> usize {
        let all: Vec<usize> = (0..self.methods.len()).collect();
        self.regions.get(&all).copied().unwrap_or(0)
    }

    /// The number of rows that any method calls.
    pub fn union(&self) -> usize {
        self.regions.values().sum()
    }

    /// The intersection as a share of the union; NaN if nothing is called.
    pub fn agreement(&self) -> f64 {
        super::share(self.intersection(), self.union())
    }
}

#[cfg(test)]
mod tests {
    use super::{super::findings, *};

    #[test]
    fn counts_every_region() {
        let first = findings(&[0.0, 0.0, 0.0, 1.0, f64::NAN]);
        let second = findings(&[0.0, 1.0, 1.0, 0.0, 1.0]);
        let overlap = Overlap::new([&first, &second], 0.05);
        let sizes: Vec<_> = overlap
            .regions()
            .map(|(methods, rows)| (methods.len(), rows))
            .collect();
        assert_eq!(sizes, [(1, 2), (2, 1), (1, 1)]);
        assert_eq!(overlap.agreement(), 0.25);
    }
}
