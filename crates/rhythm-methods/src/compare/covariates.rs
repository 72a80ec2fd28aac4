//! Sorts the covariates into subjects nested within the groups, subjects followed across them, and
//! plain adjustments.

use rhythm_core::Covariate;

use super::samples::{Sample, Samples, cycle_basis};

/// Fewer classes than this that span the groups are taken for batches, not for subjects.
const FEWEST_FOLLOWED: usize = 5;

/// The samples of each class, as ascending places in [`Samples::all`].
type Classes = Vec<Vec<usize>>;

impl Samples {
    pub(super) fn add_covariates(&mut self, covariates: &[Covariate]) {
        let in_order = |column: &Vec<f64>| self.all.iter().map(|s| column[s.column]).collect();
        let columns_of = |covariate: &Covariate| covariate.columns().iter().map(in_order).collect();
        let mut columns: Vec<Vec<Vec<f64>>> = covariates.iter().map(columns_of).collect();
        let classes: Vec<Classes> = columns
            .iter()
            .map(|columns| self.classes(columns))
            .collect();

        let nested = classes
            .iter()
            .enumerate()
            .filter(|(_, classes)| self.are_nested(classes));
        let followed = classes
            .iter()
            .map(|classes| self.followed_of(classes))
            .enumerate();
        if let Some((index, subjects)) = nested.max_by_key(|(_, classes)| classes.len()) {
            columns.remove(index);
            let with_rhythm = subjects.iter().filter(|subject| self.spans_cycle(subject));
            self.subject_rhythms = with_rhythm.count() >= 2 * self.groups;
            self.subjects.clone_from(subjects);
            self.notes.push(format!(
                "Each class of `{}` lies within one group, so {} are judged against the variation \
                 between its {} classes.",
                covariates[index].name(),
                if self.subject_rhythms {
                    "all differences"
                } else {
                    "baselines"
                },
                subjects.len(),
            ));
        } else if let Some((index, subjects)) = followed
            .filter(|(_, v)| !v.is_empty())
            .max_by_key(|(_, v)| v.len())
        {
            (self.followed, self.subject_rhythms) = (subjects, true);
            self.notes.push(format!(
                "The classes of `{}` were followed in several groups, so differences are judged \
                 against how much their own changes vary.",
                covariates[index].name(),
            ));
        }
        self.covariates = columns.into_iter().flatten().collect();
        for column in &mut self.covariates {
            let mean = column.iter().sum::<f64>() / column.len() as f64;
            column.iter_mut().for_each(|value| *value -= mean);
        }
    }

    /// The classes that `columns` indicate. A single column, which may be a number, gives none.
    fn classes(&self, columns: &[Vec<f64>]) -> Classes {
        if columns.len() < 2 {
            return Vec::new();
        }
        let mut classes = vec![Vec::new(); columns.len() + 1];
        for sample in 0..self.all.len() {
            let class = columns.iter().position(|column| column[sample] == 1.0);
            classes[class.unwrap_or(columns.len())].push(sample);
        }
        classes.sort();
        classes
    }

    fn by_group<'a>(&'a self, class: &'a [usize]) -> impl Iterator<Item = &'a [usize]> + Clone {
        class.chunk_by(|&a, &b| self.all[a].group == self.all[b].group)
    }

    fn are_nested(&self, classes: &Classes) -> bool {
        classes.len() > self.groups
            && classes
                .iter()
                .all(|class| self.by_group(class).count() == 1)
    }

    fn spans_cycle(&self, members: &[usize]) -> bool {
        let members: Vec<Sample> = members.iter().map(|&i| self.all[i]).collect();
        cycle_basis(&members).is_some()
    }

    /// The classes with a time course in several groups, if each group has enough of them.
    fn followed_of(&self, classes: &Classes) -> Classes {
        let courses =
            |class: &&Vec<usize>| self.by_group(class).filter(|v| self.spans_cycle(v)).count();
        let followed: Classes = classes
            .iter()
            .filter(|class| courses(class) >= 2)
            .cloned()
            .collect();
        let visits = || followed.iter().flat_map(|class| self.by_group(class));
        let in_group = |group| {
            visits()
                .filter(|visit| self.all[visit[0]].group == group)
                .count()
        };
        let enough = (0..self.groups).all(|group| in_group(group) >= FEWEST_FOLLOWED);
        if enough { followed } else { Vec::new() }
    }
}
