//! One column for each individual and time.
//!
//! Measuring an animal three times tells as much of the population as measuring it once, only more
//! exactly. Such columns are averaged, and the subjects that remain are those followed over time.

use std::collections::HashMap;

use rhythm_core::{
    Covariate, Design, Error,
    ndarray::{Array2, ArrayView2, CowArray, Ix2},
};

/// A covariate with this many classes is fitted as subjects are, which is the same but quicker.
const MANY_CLASSES: usize = 16;

/// How a design's samples reduce to individuals.
///
/// ```
/// use rhythm_core::{Design, ndarray::array};
///
/// let design = Design::replicated(2, 12.0, 2)?.with_subjects(["a", "a", "b", "b"])?;
/// let individuals = rhythm_noise::Individuals::new(&design)?;
/// assert_eq!(individuals.design(), &Design::even(2, 12.0)?);
/// assert_eq!(individuals.average(array![[1.0, 3.0, 5.0, f64::NAN]].view()), array![[2.0, 5.0]]);
/// # Ok::<(), rhythm_core::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Individuals {
    design: Design,
    /// For each sample, the column that it is averaged into.
    columns: Vec<usize>,
}

impl Individuals {
    /// Finds the samples that agree in subject, time and conditions. Without subjects, a covariate
    /// whose classes each lie within one time stands for them: as a fixed effect it would take all
    /// of the rhythm.
    ///
    /// # Errors
    /// None is expected, since the design is made from a valid one.
    pub fn new(design: &Design) -> Result<Self, Error> {
        let mut time_of = vec![0; design.samples()];
        for (time, replicates) in design.replicates().iter().enumerate() {
            design.order()[replicates.clone()]
                .iter()
                .for_each(|&sample| time_of[sample] = time);
        }
        let classes = |covariate: &Covariate| covariate.classes().unwrap_or_default();
        let is_nested = |covariate: &&Covariate| {
            let at_one_time = |class: &Vec<usize>| {
                class
                    .iter()
                    .all(|&sample| time_of[sample] == time_of[class[0]])
            };
            covariate.labels().is_some() && classes(covariate).iter().all(at_one_time)
        };
        let individuals = design
            .subjects()
            .or_else(|| design.covariates().iter().find(is_nested));
        let subjects = individuals.or_else(|| {
            design
                .covariates()
                .iter()
                .find(|own| classes(own).len() >= MANY_CLASSES)
        });
        let Some(labels) = subjects.and_then(Covariate::labels) else {
            return Ok(Self {
                design: design.clone(),
                columns: (0..design.samples()).collect(),
            });
        };

        let (mut known, mut firsts) = (HashMap::new(), Vec::new());
        let column = |sample: usize| {
            let conditions = design
                .conditions()
                .iter()
                .filter_map(|own| Some(&own.labels()?[sample]));
            let unless_individuals = individuals.is_none().then_some(sample);
            *known
                .entry((
                    &labels[sample],
                    time_of[sample],
                    unless_individuals,
                    conditions.collect::<Vec<_>>(),
                ))
                .or_insert_with(|| {
                    firsts.push(sample);
                    firsts.len() - 1
                })
        };
        let columns = (0..design.samples()).map(column).collect();
        let part = design.select(&firsts)?;
        let mut reduced = part.without_effects();
        for (whole, covariate) in design.covariates().iter().zip(part.covariates()) {
            if Some(whole) != subjects {
                reduced = reduced.with_covariate(covariate.clone())?;
            }
        }
        // With most individuals seen once, their levels cannot be fitted without losing them.
        let names = Covariate::categorical("", firsts.iter().map(|&sample| &labels[sample]));
        let once = names
            .classes()
            .iter()
            .flatten()
            .filter(|class| class.len() == 1)
            .count();
        if individuals.is_none() || 2 * once < firsts.len() {
            reduced = reduced.with_subjects(names.labels().unwrap_or_default())?;
        }
        Ok(Self {
            design: reduced,
            columns,
        })
    }

    /// The design of the averaged columns.
    pub fn design(&self) -> &Design {
        &self.design
    }

    /// For each sample, the column that it is averaged into.
    pub fn columns(&self) -> &[usize] {
        &self.columns
    }

    /// The table with each column the mean of its samples' values; itself if none are averaged.
    pub fn average<'a>(&self, table: ArrayView2<'a, f64>) -> CowArray<'a, f64, Ix2> {
        if self.design.samples() == self.columns.len() {
            return table.into();
        }
        let mut means = Array2::<f64>::zeros((table.nrows(), self.design.samples()));
        let mut counts = vec![0.0; self.design.samples()];
        for (row, mut means) in table.rows().into_iter().zip(means.rows_mut()) {
            counts.fill(0.0);
            for (&value, &column) in row.iter().zip(&self.columns).filter(|own| !own.0.is_nan()) {
                means[column] += value;
                counts[column] += 1.0;
            }
            means
                .iter_mut()
                .zip(&counts)
                .for_each(|(sum, count)| *sum /= count);
        }
        means.into()
    }
}
