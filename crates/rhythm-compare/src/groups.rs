use rhythm_core::Error;

use crate::METHOD;

/// Which group each sample belongs to. The first group is the reference, from which differences
/// are counted.
///
/// ```
/// use rhythm_compare::Groups;
///
/// let groups = Groups::new(["mutant", "mutant", "wild", "wild"])?.with_reference("wild")?;
/// assert_eq!(groups.names(), ["wild", "mutant"]);
/// assert_eq!(groups.of_samples(), [1, 1, 0, 0]);
/// # Ok::<(), rhythm_core::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Groups {
    names: Vec<String>,
    of_samples: Vec<usize>,
}

impl Groups {
    /// The most groups that can be compared.
    pub const MAX: usize = 50;

    /// One label a sample. Groups stand in the order in which they first appear.
    ///
    /// # Errors
    /// Unless there are between 2 and [`Groups::MAX`] groups.
    pub fn new(labels: impl IntoIterator<Item = impl AsRef<str>>) -> Result<Self, Error> {
        let labels: Vec<_> = labels.into_iter().collect();
        let (mut names, mut of_samples) = (Vec::new(), vec![0; labels.len()]);
        for (group, (name, samples)) in Self::split(&labels).into_iter().enumerate() {
            names.push(name.to_owned());
            samples
                .iter()
                .for_each(|&sample| of_samples[sample] = group);
        }
        Error::check_limit("groups", names.len(), Self::MAX)?;
        let count = names.len() as f64;
        Error::check("the number of groups", count, count >= 2.0, "at least 2")?;
        Ok(Self { names, of_samples })
    }

    /// So many samples in one group, called `all`. What is compared is then the design's numeric
    /// [conditions](rhythm_core::Design::conditions), such as age.
    pub fn single(samples: usize) -> Self {
        Self {
            names: vec!["all".to_owned()],
            of_samples: vec![0; samples],
        }
    }

    /// Each label with its samples, in order of first appearance, however many there are.
    pub fn split(labels: &[impl AsRef<str>]) -> Vec<(&str, Vec<usize>)> {
        let mut groups: Vec<(&str, Vec<usize>)> = Vec::new();
        for (sample, label) in labels.iter().map(AsRef::as_ref).enumerate() {
            match groups.iter_mut().find(|group| group.0 == label) {
                Some(group) => group.1.push(sample),
                None => groups.push((label, vec![sample])),
            }
        }
        groups
    }

    /// Moves one group to the front.
    ///
    /// # Errors
    /// If there is no such group.
    pub fn with_reference(mut self, name: &str) -> Result<Self, Error> {
        let Some(index) = self.names.iter().position(|known| known == name) else {
            let known = self.names.join(", ");
            let reason = format!("the reference `{name}` is not one of the groups ({known})");
            return Err(Error::unsuitable(METHOD, reason));
        };
        self.names[..=index].rotate_right(1);
        for group in self.of_samples.iter_mut().filter(|group| **group <= index) {
            *group = (*group + 1) % (index + 1);
        }
        Ok(self)
    }

    /// The groups' names, the reference first.
    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// Each sample's group, as an index into [`Groups::names`].
    pub fn of_samples(&self) -> &[usize] {
        &self.of_samples
    }

    /// The samples of one group.
    pub fn samples(&self, group: usize) -> Vec<usize> {
        let samples = 0..self.of_samples.len();
        samples.filter(|&i| self.of_samples[i] == group).collect()
    }
}
