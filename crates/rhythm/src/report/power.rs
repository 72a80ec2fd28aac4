//! The report of what some designs can detect.

use super::{Axis, BarChart, Cell, Figure, LineChart, Page, Report, rounded};
use crate::{
    Design,
    sim::{Power, Spread},
};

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
        let mut page = Page::new(&self.title).section("Power");
        let mut methods: Vec<&str> = Vec::new();
        for method in lines.iter().map(|line| &*line.estimate.method) {
            if !methods.contains(&method) {
                methods.push(method);
                let own: Vec<_> = lines
                    .iter()
                    .filter(|line| line.estimate.method == method)
                    .collect();
                let caption = "Designs are given as times × replicates.";
                page = page.figure(&self.power_bars(&own, name), caption);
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
            "false share of calls",
        ];
        let line = |line: &PlannedPower| {
            let names = [
                name(line),
                line.amplitude.to_string(),
                line.estimate.method.clone(),
            ];
            let shares = [line.estimate.found, line.estimate.false_share];
            names
                .map(Cell::from)
                .into_iter()
                .chain(shares.map(Cell::from))
                .collect()
        };
        self.with_settings(
            page.section("All designs")
                .table(&columns, lines.iter().map(line)),
            &[],
        )
    }

    fn found_axis(&self) -> Axis {
        Axis::new(format!("Share found at FDR {}", self.fdr)).range(0.0, 1.0)
    }

    /// The designs side by side, at the amplitude where the planned one finds nearest to half.
    fn power_bars(
        &self,
        lines: &[&PlannedPower],
        name: impl Fn(&PlannedPower) -> String,
    ) -> Figure {
        let distance =
            |line: &PlannedPower| f64::from(!line.planned) + (line.estimate.found - 0.5).abs();
        let telling = lines.iter().fold(
            lines[0],
            |a, b| if distance(b) < distance(a) { b } else { a },
        );
        let title = format!(
            "Power of {} at amplitude {}",
            telling.estimate.method, telling.amplitude
        );
        let lines = lines
            .iter()
            .filter(|line| line.amplitude == telling.amplitude);
        let add = |bars: BarChart, line: &&PlannedPower| bars.bar(&name(line), line.estimate.found);
        lines
            .fold(BarChart::new(title, self.found_axis()), add)
            .draw()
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
            let label = name(design[0]);
            chart = match design[0].planned {
                true => chart.line(&label, points.clone()),
                false => chart.dashed(&label, points.clone()),
            };
            chart = chart.points(&label, points);
        }
        chart.draw()
    }
}
