use crate::Error;

/// Something known about each sample that shifts its level, such as batch, age or subject.
///
/// ```
/// use rhythm_types::{Covariate, Design};
///
/// let batch = Covariate::categorical("batch", ["a", "b", "a", "b"]);
/// let design = Design::new([0.0, 6.0, 12.0, 18.0])?.with_covariate(batch)?;
/// assert_eq!(design.covariates()[0].columns(), [[0.0, 1.0, 0.0, 1.0]]);
/// # Ok::<(), rhythm_types::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct Covariate {
    name: String,
    values: Values,
}

#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
enum Values {
    Numbers(Vec<f64>),
    Labels(Vec<String>),
}

impl Covariate {
    /// A quantity with a linear effect, one value a sample.
    ///
    /// # Errors
    /// If a value is not finite.
    pub fn numeric(
        name: impl Into<String>,
        values: impl IntoIterator<Item = f64>,
    ) -> Result<Self, Error> {
        let finite = |value: f64| Error::check("a covariate", value, value.is_finite(), "finite");
        let values = values.into_iter().map(finite).collect::<Result<_, _>>()?;
        Ok(Self {
            name: name.into(),
            values: Values::Numbers(values),
        })
    }

    /// Classes that each have their own level, one label a sample.
    pub fn categorical(
        name: impl Into<String>,
        labels: impl IntoIterator<Item = impl Into<String>>,
    ) -> Self {
        Self {
            name: name.into(),
            values: Values::Labels(labels.into_iter().map(Into::into).collect()),
        }
    }

    /// The name given.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Each sample's label, unless it is a quantity.
    pub fn labels(&self) -> Option<&[String]> {
        match &self.values {
            Values::Numbers(_) => None,
            Values::Labels(labels) => Some(labels),
        }
    }

    /// Each sample's value, if it is a quantity.
    pub fn numbers(&self) -> Option<&[f64]> {
        match &self.values {
            Values::Numbers(values) => Some(values),
            Values::Labels(_) => None,
        }
    }

    /// The samples of each class, in order of first appearance, unless it is a quantity.
    pub fn classes(&self) -> Option<Vec<Vec<usize>>> {
        let mut places = std::collections::HashMap::new();
        let mut classes: Vec<Vec<usize>> = Vec::new();
        for (sample, label) in self.labels()?.iter().enumerate() {
            let place = *places.entry(label).or_insert_with(|| {
                classes.push(Vec::new());
                classes.len() - 1
            });
            classes[place].push(sample);
        }
        Some(classes)
    }

    /// The columns that this covariate adds to a regression with an intercept: the numbers,
    /// scaled to at most 1, or an indicator of each class but the first.
    pub fn columns(&self) -> Vec<Vec<f64>> {
        match &self.values {
            Values::Numbers(values) => {
                let scale = values
                    .iter()
                    .fold(f64::MIN_POSITIVE, |max, v| max.max(v.abs()));
                vec![values.iter().map(|value| value / scale).collect()]
            }
            Values::Labels(labels) => {
                let indicator = |class| labels.iter().map(|l| f64::from(l == class)).collect();
                classes(labels).into_iter().skip(1).map(indicator).collect()
            }
        }
    }

    pub(crate) fn column_count(&self) -> usize {
        match &self.values {
            Values::Numbers(_) => 1,
            Values::Labels(labels) => classes(labels).len().saturating_sub(1),
        }
    }

    pub(crate) fn len(&self) -> usize {
        match &self.values {
            Values::Numbers(values) => values.len(),
            Values::Labels(labels) => labels.len(),
        }
    }

    pub(crate) fn select(&self, samples: &[usize]) -> Self {
        Self {
            name: self.name.clone(),
            values: match &self.values {
                Values::Numbers(values) => Values::Numbers(pick(values, samples)),
                Values::Labels(labels) => Values::Labels(pick(labels, samples)),
            },
        }
    }
}

fn classes(labels: &[String]) -> std::collections::BTreeSet<&String> {
    labels.iter().collect()
}

pub(crate) fn pick<T: Clone>(items: &[T], indices: &[usize]) -> Vec<T> {
    indices.iter().map(|&index| items[index].clone()).collect()
}
