//! Which samples are one individual.

use super::samples::Samples;
use crate::{
    Problem, names,
    times::{self, conditions},
};

impl Samples {
    pub(super) fn set_subjects(
        &mut self,
        labels: Vec<String>,
        origin: &str,
    ) -> Result<(), Problem> {
        let classes = names::classes(&labels);
        let largest = classes.iter().rev().max_by_key(|class| class.len());
        let example = largest.into_iter().flatten().map(|&at| &self.names[at]);
        self.notes.push(format!(
            "{} subjects {origin}; one of them is {}",
            classes.len(),
            names::list(example)
        ));
        self.design = self.design.clone().with_subjects(labels)?;
        Ok(())
    }

    /// Takes samples that have one label at one time for one individual, measured several times.
    /// With `followed`, a label that is more than a replicate's number also holds across times.
    pub(super) fn find_subjects(
        &mut self,
        labels: &[String],
        followed: bool,
    ) -> Result<(), Problem> {
        if self.design.subjects().is_some() {
            return Ok(());
        }
        let labels = without_counter(&names::originals(labels));
        let followed = followed && !labels.iter().all(|label| numbers_replicate(label));
        let subject = |(at, label): (usize, &String)| match &self.groups {
            _ if followed => label.clone(),
            Some(groups) => format!("{label} of {} at {}", groups[at], self.design.times()[at]),
            None => format!("{label} at {}", self.design.times()[at]),
        };
        let subjects: Vec<String> = labels.iter().enumerate().map(subject).collect();
        if names::classes(&subjects).len() < subjects.len() && self.name_individuals(&labels) {
            self.set_subjects(subjects, "shown by names that repeat")?;
        }
        Ok(())
    }

    /// Whether the labels say more than the time and the condition, unlike `ZT4` or `WT_ZT4`.
    fn name_individuals(&self, labels: &[String]) -> bool {
        let reading = times::read_names(&labels.iter().map(String::as_str).collect::<Vec<_>>());
        let rests = reading.map(|reading| reading.remainders).ok();
        let rests = rests.filter(|rests| rests.len() == labels.len());
        let rests = rests.as_deref().unwrap_or(labels);
        let shown = || conditions::find(rests, self.design.times()).ok().flatten();
        let groups = self.groups.clone().or_else(shown);
        let group = |at: usize| groups.as_ref().map(|groups| &groups[at]);
        let all = || 0..labels.len();
        names::classes(all().map(|at| (group(at), &rests[at]))).len()
            > names::classes(all().map(group)).len()
    }
}

/// Whether a label is `2`, `b` or `rep2`, which stands for another animal at each time.
fn numbers_replicate(label: &str) -> bool {
    let counts = |word: &String| word.contains("rep") || ["r", "br"].contains(&word.as_str());
    label.chars().count() == 1 || names::words(label).iter().all(counts)
}

/// The names without a part that numbers them all in turn, as the middle of `ZT0_19_A` does.
fn without_counter(names: &[String]) -> Vec<String> {
    let parts = names.iter().map(|name| name.split(['_', '-', ' ', '.']));
    let parts: Vec<Vec<&str>> = parts
        .map(|parts| parts.take(names::MOST_PARTS).collect())
        .collect();
    let runs = |&slot: &usize| {
        let number = |parts: &Vec<&str>| {
            let digits = parts.get(slot)?.trim_start_matches(char::is_alphabetic);
            digits.parse::<u32>().ok().map(f64::from)
        };
        let numbers = times::distinct(parts.iter().filter_map(number));
        numbers.len() == names.len()
            && numbers[numbers.len() - 1] - numbers[0] < 2.0 * names.len() as f64
    };
    let Some(counter) = (0..parts[0].len()).find(runs) else {
        return names.to_vec();
    };
    let others = |parts: &Vec<&str>| {
        [&parts[..counter], &parts[counter + 1..]]
            .concat()
            .join("_")
    };
    parts.iter().map(others).collect()
}
