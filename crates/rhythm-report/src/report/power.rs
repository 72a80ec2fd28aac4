//! The report of what some designs can detect.

use rhythm_core::Design;
use rhythm_sim::{Power, Spread};

use super::{Report, is_excessive, percent};
use crate::{Axis, BarChart, Cell, Figure, LineChart, Page, rounded};

/// One method's power in one design at one amplitude.
#[derive(Clone, Debug)]
pub struct PlannedPower {
    /// Whether this is the design planned, and not a rival to it.
    pub planned: bool,
    /// The design simulated.
    pub design: Design,
    /// The rhythms' amplitude.
    pub amplitude: Spread,
    /// What the method found.
    pub estimate: Power,
}

/// The standard errors that an error bar reaches to either side.
const ERRORS: f64 = 2.0;

/// With fewer times in a cycle, a narrow peak can fall between them.
const FEWEST_TIMES_A_CYCLE: f64 = 5.5;

/// A design with fewer cycles does not see the same phase twice over most of the cycle.
const FEWEST_CYCLES: f64 = 1.5;

impl PlannedPower {
    /// The reasons not to choose this design by its share found alone.
    pub fn cautions(&self, period: f64, fdr: f64) -> Vec<&'static str> {
        let cautions = [
            (self.has_too_many_false_calls(fdr), "too many false calls"),
            (self.design.cycles(period) < FEWEST_CYCLES, "one cycle"),
            (
                period / self.design.step() < FEWEST_TIMES_A_CYCLE,
                "few times a cycle",
            ),
        ];
        cautions
            .iter()
            .filter(|own| own.0)
            .map(|own| own.1)
            .collect()
    }

    fn has_too_many_false_calls(&self, fdr: f64) -> bool {
        is_excessive(
            self.estimate.false_share,
            self.estimate.false_share_error,
            fdr,
        )
    }
}

/// The lines at the amplitude where the planned design finds nearest to half, which tells designs
/// apart best.
fn most_telling<'a>(lines: &[&'a PlannedPower]) -> Vec<&'a PlannedPower> {
    let distance =
        |line: &PlannedPower| f64::from(!line.planned) + (line.estimate.found - 0.5).abs();
    let telling = lines
        .iter()
        .min_by(|a, b| distance(a).total_cmp(&distance(b)));
    let is_telling =
        |line: &&PlannedPower| telling.is_some_and(|own| own.amplitude == line.amplitude);
    lines.iter().copied().filter(is_telling).collect()
}

impl Report {
    /// The report of a power study of rhythms with this `period`, at the report's [`Report::fdr_level`].
    pub fn power(&self, period: f64, lines: &[PlannedPower]) -> Page {
        let name = |line: &PlannedPower| {
            let (design, unit) = (&line.design, self.time(&line.design, period).unit);
            let times = design.distinct_times().len();
            let replicates = rounded(design.samples() as f64 / times as f64, 2);
            let planned = if line.planned { " (planned)" } else { "" };
            format!(
                "{times} × {replicates}, every {} {unit}{planned}",
                rounded(design.step(), 3)
            )
        };
        let assumption = "Real rhythms vary in shape and size, and real noise is seldom as orderly as \
            simulated noise, so take these shares as hopeful. One cycle cannot show that a pattern \
            repeats, or tell it well from drift. With under six times a cycle, a narrow peak can fall \
            between them. A simulation of smooth rhythms flatters both kinds of design.";
        let mut page = self
            .opening(self.advice(period, lines, name), assumption)
            .section("Power");
        let mut methods: Vec<&str> = Vec::new();
        for method in lines.iter().map(|line| &*line.estimate.method) {
            if !methods.contains(&method) {
                methods.push(method);
                let own: Vec<_> = lines
                    .iter()
                    .filter(|line| line.estimate.method == method)
                    .collect();
                let caption = "Designs are given as times × replicates.";
                let bars = self.power_bars(period, &most_telling(&own), name);
                page = page.figure(
                    &bars,
                    &format!("{caption} The table below gives each caution."),
                );
                if own.iter().any(|line| line.amplitude != own[0].amplitude) {
                    page = page.figure(&self.power_curves(&own, name), caption);
                }
            }
        }
        let columns = [
            "design",
            "amplitude",
            "method",
            "share found",
            "± 2 SE",
            "false share of calls",
            "± 2 SE",
            "caution",
        ];
        let line = |line: &PlannedPower| {
            let names = [
                name(line),
                line.amplitude.to_string(),
                line.estimate.method.clone(),
            ];
            let own = &line.estimate;
            let shares = [
                own.found,
                ERRORS * own.standard_error,
                own.false_share,
                ERRORS * own.false_share_error,
            ];
            let shares = shares.map(|share| (1e3 * share).round() / 1e3);
            names
                .map(Cell::from)
                .into_iter()
                .chain(shares.map(Cell::from))
                .chain([line.cautions(period, self.fdr).join("; ").into()])
                .collect()
        };
        self.with_settings(
            page.section("All designs")
                .table(&columns, lines.iter().map(line)),
            &[],
        )
    }

    /// What the planned design finds by the first method, whether to trust it, and its best rival.
    fn advice(
        &self,
        period: f64,
        lines: &[PlannedPower],
        name: impl Fn(&PlannedPower) -> String,
    ) -> String {
        let by_first = |line: &&PlannedPower| line.estimate.method == lines[0].estimate.method;
        let own: Vec<_> = lines.iter().filter(by_first).collect();
        let telling = most_telling(&own);
        let Some(planned) = telling.iter().find(|line| line.planned) else {
            return String::new();
        };
        let at_each_amplitude = || own.iter().filter(|line| line.planned);
        let found = at_each_amplitude().map(|line| {
            format!(
                "{} at amplitude {}",
                percent(line.estimate.found),
                line.amplitude
            )
        });
        let mut advice = format!(
            "With the planned design, the share of rhythms that {} finds is {}, at a false discovery rate of {}.",
            planned.estimate.method,
            super::listed(found),
            self.fdr
        );
        let excessive = at_each_amplitude().filter(|line| line.has_too_many_false_calls(self.fdr));
        let cautions = planned.cautions(period, self.fdr);
        if let Some(worst) = excessive
            .map(|line| line.estimate.false_share)
            .reduce(f64::max)
        {
            advice += &format!(
                " But up to {} of its calls were false, which is more than that rate allows.",
                percent(worst)
            );
        } else if !cautions.is_empty() {
            advice += &format!(
                " But it has only {}, which the simulation flatters.",
                super::listed(cautions)
            );
        } else {
            advice += " This holds only as far as the study is like the one assumed.";
        }

        let rivals = telling.iter().filter(|line| !line.planned);
        let sound = rivals.filter(|line| line.cautions(period, self.fdr).is_empty());
        if let Some(best) = sound.max_by(|a, b| a.estimate.found.total_cmp(&b.estimate.found)) {
            let chance = ERRORS
                * best
                    .estimate
                    .standard_error
                    .hypot(planned.estimate.standard_error);
            advice += &match best.estimate.found > planned.estimate.found + chance {
                true => format!(
                    " With as many samples, {} (times × replicates) finds {} at amplitude {}.",
                    name(best),
                    percent(best.estimate.found),
                    best.amplitude
                ),
                false => format!(
                    " At amplitude {}, no design of equal cost finds clearly more without a caution against it.",
                    best.amplitude
                ),
            };
        }
        advice
    }

    fn starred(&self, name: String, lines: &[&PlannedPower]) -> String {
        match lines
            .iter()
            .any(|line| line.has_too_many_false_calls(self.fdr))
        {
            true => format!("* {name}"),
            false => name,
        }
    }

    fn found_axis(&self) -> Axis {
        Axis::new(format!("Share found at FDR {}", self.fdr)).range(0.0, 1.0)
    }

    /// The designs side by side, at one amplitude.
    fn power_bars(
        &self,
        period: f64,
        lines: &[&PlannedPower],
        name: impl Fn(&PlannedPower) -> String,
    ) -> Figure {
        let title = format!(
            "Power of {} at amplitude {}",
            lines[0].estimate.method, lines[0].amplitude
        );
        let is_doubtful = |line: &PlannedPower| !line.cautions(period, self.fdr).is_empty();
        let mut lines = lines.to_vec();
        lines.sort_by_key(|line| (!line.planned, is_doubtful(line)));
        let add = |bars: BarChart, line: &PlannedPower| {
            let found = (100.0 * line.estimate.found).round() / 100.0;
            bars.bar(&self.starred(name(line), &[line]), found)
                .margin(ERRORS * line.estimate.standard_error)
                .muted(is_doubtful(line))
        };
        (lines.into_iter().fold(BarChart::new(title, self.found_axis()), add).draw()).footnote(
            "Error bars are two standard errors of the simulation. Grey designs have one cycle, few times \
             a cycle, or (*) too many false calls.",
        )
    }

    fn power_curves(
        &self,
        lines: &[&PlannedPower],
        name: impl Fn(&PlannedPower) -> String,
    ) -> Figure {
        let title = format!("Power of {}", lines[0].estimate.method);
        let mut chart = LineChart::new(title, "Amplitude (simulated units)", self.found_axis());
        for design in lines.chunk_by(|a, b| a.design == b.design) {
            let mut points: Vec<_> = design
                .iter()
                .map(|line| (line.amplitude.middle(), line.estimate.found))
                .collect();
            points.sort_by(|a, b| a.0.total_cmp(&b.0));
            let label = self.starred(name(design[0]), design);
            chart = match design[0].planned {
                true => chart.line(&label, points.clone()),
                false => chart.dashed(&label, points.clone()),
            };
            chart = chart.points(&label, points);
        }
        chart
            .draw()
            .footnote("A design marked * made too many false calls.")
    }
}
