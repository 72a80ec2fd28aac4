//! The page of each kind of result.

mod comparison;
mod detection;
mod diagnosis;
mod evaluation;
mod listing;
mod power;
mod recordings;
mod rows;
mod samples;

use ndarray::{CowArray, Ix2};
use rhythm_core::{Design, Error, PeriodRange, Table};
use rhythm_prep::Prepared;

use crate::{Axis, Histogram, Page, count, rounded};
pub use diagnosis::Diagnosis;
pub use power::PlannedPower;

/// Makes the report of a detection, comparison, diagnosis, evaluation or power study.
///
/// ```
/// # use {rhythm_analysis::Analysis, rhythm_core::Design, rhythm_report::Report, rhythm_sim::Simulation};
/// let table = Simulation::new(Design::even(12, 4.0)?).rows(20, 80).run()?.into_table()?;
/// let outcome = Analysis::new().run(table.values(), table.design())?;
/// let page = Report::new("Simulated liver").detection(&table, &[outcome])?;
/// assert!(page.to_html().contains("cosine_001"));
/// # Ok::<(), rhythm_core::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Report {
    title: String,
    unit: Option<String>,
    fdr: f64,
    settings: Vec<(String, String)>,
    assumptions: Vec<String>,
}

/// Plots are drawn for at most this many groups, which bounds the size of a page.
const MOST_GROUPS: usize = 8;

impl Report {
    /// A report that calls rows at a false discovery rate of 0.05.
    pub fn new(title: impl Into<String>) -> Self {
        Self {
            title: title.into(),
            unit: None,
            fdr: 0.05,
            settings: Vec::new(),
            assumptions: Vec::new(),
        }
    }

    /// Names the unit of the times. Without it, those of a circadian study are taken for hours.
    pub fn unit(mut self, unit: impl Into<String>) -> Self {
        self.unit = Some(unit.into());
        self
    }

    /// The false discovery rate at which rows count as called. A comparison has its own.
    ///
    /// # Errors
    /// Unless it lies between 0 and 1.
    pub fn fdr_level(self, fdr: f64) -> Result<Self, Error> {
        let valid = (0.0..=1.0).contains(&fdr);
        let fdr = Error::check("the false discovery rate", fdr, valid, "between 0 and 1")?;
        Ok(Self { fdr, ..self })
    }

    /// Adds a line to the settings, for what the results do not record themselves.
    pub fn setting(mut self, name: impl Into<String>, value: impl ToString) -> Self {
        self.settings.push((name.into(), value.to_string()));
        self
    }

    /// Adds a sentence on what a power study, evaluation or diagnosis takes for granted.
    pub fn assumption(mut self, sentence: impl Into<String>) -> Self {
        self.assumptions.push(sentence.into());
        self
    }

    /// A page that opens with `conclusion`, the assumptions given, and one `more`.
    fn opening(&self, conclusion: String, more: &str) -> Page {
        let page = Page::new(&self.title).conclude(conclusion);
        let assumptions = self.assumptions.iter().map(String::as_str).chain([more]);
        assumptions.fold(page.section("Assumptions"), Page::paragraph)
    }

    /// Adds a last section with the settings given and `more`.
    fn with_settings(&self, page: Page, more: &[(&str, String)]) -> Page {
        let given = self
            .settings
            .iter()
            .map(|(name, value)| (name.as_str(), value));
        page.section("Settings")
            .facts(given.chain(more.iter().map(|(name, value)| (*name, value))))
    }

    /// The table's values as they were tested.
    fn tested<'a>(
        &self,
        table: &'a Table,
        used: &Prepared,
    ) -> Result<CowArray<'a, f64, Ix2>, Error> {
        let (values, prepared) = used.pipeline.run(table.values())?;
        if preparation(&prepared) != preparation(used) {
            let reason = "the results come of another table";
            return Err(Error::unsuitable("the report", reason));
        }
        Ok(values)
    }

    fn time(&self, design: &Design, period: f64) -> Time {
        let is_circadian =
            PeriodRange::default_for(design).is_ok() && (6.0..=48.0).contains(&period);
        let guess = if is_circadian { "h" } else { "input units" };
        let unit = self.unit.as_deref().unwrap_or(guess).to_owned();
        Time { unit, period }
    }
}

/// How times are labelled.
struct Time {
    unit: String,
    period: f64,
}

impl Time {
    fn label(&self, name: &str) -> String {
        format!("{name} ({})", self.unit)
    }

    /// Ticks fall on quarters of the period, where those are whole numbers.
    fn axis(&self, name: &str) -> Axis {
        let (axis, quarter) = (Axis::new(self.label(name)), self.period / 4.0);
        if quarter.fract() == 0.0 {
            axis.step(quarter)
        } else {
            axis
        }
    }

    /// One place for each distinct time, labelled at no more than a dozen.
    fn columns(&self, design: &Design) -> Axis {
        let times = design.distinct_times().iter().enumerate();
        let ticks = times.map(|(place, &time)| (place as f64, rounded(time, 4)));
        let stride = design.distinct_times().len().div_ceil(12);
        let name = match is_even(design) {
            true => "Time",
            false => "Times in order, not to scale",
        };
        Axis::new(self.label(name)).ticks(ticks.step_by(stride))
    }

    /// Equal slices of the study, each with the distinct time that it shows, and their axis. A slice
    /// that is over half a step from every sample shows none.
    fn slices(&self, design: &Design) -> (Vec<Option<usize>>, Axis) {
        let (times, step) = (design.distinct_times(), design.step());
        if is_even(design) {
            return ((0..times.len()).map(Some).collect(), self.columns(design));
        }
        let slices = times.len().max(FEWEST_SLICES);
        let width = (design.span() + step) / slices as f64;
        let first = design.start() - step / 2.0 + width / 2.0;
        let nearest = |slice: usize| {
            let middle = first + width * slice as f64;
            let distance = |place: usize| (times[place] - middle).abs();
            let after = times.partition_point(|&time| time < middle);
            (after.saturating_sub(1)..times.len().min(after + 1))
                .min_by(|&a, &b| distance(a).total_cmp(&distance(b)))
                .filter(|&place| distance(place) <= step.max(width) * 0.500_001)
        };
        let mut labelled = times.to_vec();
        labelled.dedup_by(|time, last| *time - *last < design.span() / 10.0);
        let ticks = labelled
            .iter()
            .map(|&time| ((time - first) / width, rounded(time, 4)));
        let axis = Axis::new(self.label("Time")).ticks(ticks);
        ((0..slices).map(nearest).collect(), axis)
    }
}

/// About one for each pixel of a heat map's width.
const FEWEST_SLICES: usize = 400;

fn is_even(design: &Design) -> bool {
    design.distinct_times().len() < 3 || design.grid().is_some_and(|grid| grid.is_full())
}

/// A share as a whole percentage.
fn percent(share: f64) -> String {
    format!("{:.0}%", 100.0 * share)
}

/// Whether a false share is above the rate promised by more than chance explains, or so far above
/// it that it should not be trusted anyway.
fn is_excessive(false_share: f64, standard_error: f64, fdr: f64) -> bool {
    false_share > fdr + (2.0 * standard_error).min(fdr)
}

/// Items as in a sentence: "a, b and c".
fn listed(items: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let items: Vec<String> = items
        .into_iter()
        .map(|item| item.as_ref().to_owned())
        .collect();
    match items.split_last() {
        Some((last, rest)) if !rest.is_empty() => format!("{} and {last}", rest.join(", ")),
        _ => items.concat(),
    }
}

fn preparation(prepared: &Prepared) -> String {
    let mut steps = vec![prepared.transform.to_string()];
    steps.extend_from_slice(&prepared.steps);
    steps.join("; ")
}

fn describe_design(design: &Design) -> String {
    let (samples, times) = (
        count(design.samples()),
        count(design.distinct_times().len()),
    );
    let [first, last] =
        [design.start(), design.start() + design.span()].map(|time| rounded(time, 6));
    let mut text = format!("{samples} samples at {times} times from {first} to {last}");
    for covariate in design.covariates() {
        text += &format!("; adjusted for {}", covariate.name());
    }
    text
}

/// `heading`, and the group that it is about.
fn of_group(heading: &str, group: Option<&str>) -> String {
    group.map_or_else(|| heading.to_owned(), |group| format!("{heading}: {group}"))
}

fn note_groups_left_out(page: Page, groups: usize) -> Page {
    match groups > MOST_GROUPS {
        true => page.note(&format!(
            "The plots show the first {MOST_GROUPS} of {groups} groups."
        )),
        false => page,
    }
}

fn p_histogram(title: &str, p: impl IntoIterator<Item = f64>) -> Histogram {
    let histogram = Histogram::new(title, Axis::new("p-value").range(0.0, 1.0), "Rows");
    histogram.series("", p).uniform_guide()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn uneven_times_keep_their_distances_in_a_heat_map() {
        let design = Design::new([0.0, 2.0, 4.0, 6.0, 18.0]).unwrap();
        let (slices, _) = Report::new("").time(&design, 24.0).slices(&design);
        let runs = slices
            .chunk_by(|a, b| a == b)
            .map(|run| (run[0], run.len()));
        // The 400 slices cover -1 to 19, so there are 20 to the hour.
        let mut expected: Vec<_> = (0..5).map(|time| (Some(time), 40)).collect();
        expected.insert(4, (None, 200));
        assert_eq!(runs.collect::<Vec<_>>(), expected);
    }
}
