//! The report of a table's [`Diagnostics`] beside those of some backgrounds.

use rhythm_core::{Background, Design, Setup};
use rhythm_null::{Adaptive, diagnostics::Diagnostics};

use super::{MOST_GROUPS, Report, Time, describe_design, listed, note_groups_left_out, of_group};
use crate::{Axis, Cell, Figure, HeatMap, Histogram, LineChart, Page};

/// One group's data, and each background's imitation of them.
#[derive(Clone, Debug)]
pub struct Diagnosis {
    /// The group's label, if the table has groups.
    pub group: Option<String>,
    /// Its design and periods.
    pub setup: Setup,
    /// The data's diagnostics, then the backgrounds'.
    pub sources: Vec<Diagnostics>,
}

/// Only this many groups get maps of their correlations, which are large for long series.
const MOST_MAPPED: usize = 4;

/// Lines of more points than this get no markers.
const MOST_MARKED: usize = 30;

/// How far a background's correlation of neighbours may lie below the data's and still be called
/// close. It is a rule of thumb, which the conclusion states.
const TOLERATED_SHORTFALL: f64 = 0.05;

impl Report {
    /// The report of a diagnosis of each group.
    pub fn diagnosis(&self, groups: &[Diagnosis]) -> Page {
        let assumption = "Most rows are taken to have no rhythm, so that their correlation is that of \
            the noise. Only the correlation of neighbouring times enters the conclusion; the plots show the rest.";
        let mut page =
            note_groups_left_out(self.opening(verdict(groups), assumption), groups.len());
        let mut settings = Vec::new();
        for (index, diagnosis) in groups.iter().enumerate().take(MOST_GROUPS) {
            let (design, group) = (diagnosis.setup.design(), diagnosis.group.as_deref());
            let time = self.time(design, diagnosis.setup.periods().middle());
            page = distributions(
                page.section(&of_group("Data and backgrounds", group)),
                diagnosis,
                &time,
            );
            if index < MOST_MAPPED {
                page = correlations(
                    page.section(&of_group("Correlations between times", group)),
                    diagnosis,
                    &time,
                );
            }
            settings.push(("Design", of_group(&describe_design(design), group)));
        }
        self.with_settings(page, &settings)
    }
}

/// Which backgrounds are less correlated than the data, in any group.
fn verdict(groups: &[Diagnosis]) -> String {
    let neighbours = |source: &Diagnostics| source.correlations.at_lag(1).0;
    let (mut found, mut close, mut short) = (Vec::new(), Vec::new(), Vec::new());
    for Diagnosis { group, sources, .. } in groups.iter().take(MOST_GROUPS) {
        let Some((data, backgrounds)) = sources.split_first() else {
            continue;
        };
        let place = group
            .as_ref()
            .map_or(String::new(), |name| format!(" in {name}"));
        found.push(format!("{:.2}{place}", neighbours(data)));
        for background in backgrounds {
            let is_close = neighbours(data) - neighbours(background) <= TOLERATED_SHORTFALL;
            let list = if is_close { &mut close } else { &mut short };
            if !list.contains(&&background.source) {
                list.push(&background.source);
            }
        }
    }
    close.retain(|name| !short.contains(name));
    // It is meant to lie below data whose rows share noise, so that is no warning.
    let adaptive = short.iter().position(|name| *name == Adaptive.name());
    let adaptive = adaptive.map(|place| short.remove(place));

    let mut verdict = format!("Neighbouring times have a correlation of {}", listed(found));
    if !close.is_empty() {
        verdict += &format!(
            ", which is matched to within {TOLERATED_SHORTFALL}, or exceeded, by {}",
            listed(close)
        );
    }
    verdict += match (short.is_empty(), adaptive) {
        (true, None) => ". No background shown falls short of it.",
        _ => ".",
    };
    if !short.is_empty() {
        verdict += &format!(
            " With {} the correlation is lower, so p-values will be too small unless real rhythms make up the difference.",
            listed(short)
        );
    }
    if let Some(name) = adaptive {
        verdict += &format!(
            " The {name} background is lower, but this does not judge it: it first takes out the noise that rows share, and imitates only the rest."
        );
    }
    verdict
}

/// One line for each source, with markers if it is short.
fn lines(
    chart: LineChart,
    sources: &[Diagnostics],
    points: impl Fn(&Diagnostics) -> Vec<(f64, f64)>,
) -> Figure {
    let add = |chart: LineChart, source: &Diagnostics| {
        let points = points(source);
        let chart = chart.line(&source.source, points.iter().copied());
        match points.len() {
            ..=MOST_MARKED => chart.points(&source.source, points),
            _ => chart,
        }
    };
    sources.iter().fold(chart, add).draw()
}

/// Up to two thirds of the longest lag, beyond which few pairs of times are left.
pub(super) fn autocorrelation(
    sources: &[Diagnostics],
    design: &Design,
    time: &Time,
    group: Option<&str>,
) -> Figure {
    let (step, x) = match design.grid().filter(|grid| grid.is_full()) {
        Some(grid) => (grid.step(), time.axis("Lag")),
        None => (1.0, Axis::new("Lag (sampling times)").step(1.0)),
    };
    let lags = 2 * design.distinct_times().len() / 3;
    let chart = LineChart::new(
        of_group("Autocorrelation", group),
        x,
        "Correlation between samples",
    );
    let chart = chart.guide([(step, 0.0), (step * lags as f64, 0.0)]);
    lines(chart, sources, |source| {
        (1..=lags)
            .map(|lag| (step * lag as f64, source.correlations.at_lag(lag).0))
            .collect()
    })
}

fn distributions(
    page: Page,
    Diagnosis {
        group,
        setup,
        sources,
    }: &Diagnosis,
    time: &Time,
) -> Page {
    let group = group.as_deref();
    let line = |source: &Diagnostics| {
        let numbers = [
            source.correlations.at_lag(1).0,
            source.coefficient_summary().0,
            source.power_at(time.period),
        ];
        [Cell::from(&*source.source)]
            .into_iter()
            .chain(numbers.map(Cell::from))
            .collect()
    };
    let columns = [
        "source",
        "correlation of neighbours",
        "mean AR(1) coefficient",
        "power at the period",
    ];

    let coefficient = Axis::new("AR(1) coefficient").range(-1.0, 1.0);
    let histogram = Histogram::new(
        of_group("Each row's correlation", group),
        coefficient,
        "Share of rows",
    );
    let add = |histogram: Histogram, s: &Diagnostics| {
        histogram.series(&s.source, s.coefficients.iter().copied())
    };
    let histogram = sources.iter().fold(histogram.bins(25).shares(), add);

    let (periods, power) = (
        Axis::new(time.label("Period")).log(),
        Axis::new("Mean power (white noise = 1)").log(),
    );
    let spectrum = lines(
        LineChart::new(of_group("Power spectrum", group), periods, power),
        sources,
        |source| {
            source
                .spectrum
                .iter()
                .map(|&(frequency, power)| (frequency.recip(), power))
                .collect()
        },
    );
    page.paragraph(
        "Each background has imitated every row once. One that is less correlated than the data's \
         noise makes p-values too small. Real rhythms add correlation, and power at their period, \
         that no background should have.",
    )
    .table(&columns, sources.iter().map(line))
    .figure(
        &autocorrelation(sources, setup.design(), time, group),
        "Across rows, after replicates are averaged and each row is standardised.",
    )
    .figure(
        &spectrum,
        "A background should follow the data away from the period sought.",
    )
    .figure(&histogram.draw(), "Fitted to whole rows, rhythms included.")
}

fn correlations(page: Page, diagnosis: &Diagnosis, time: &Time) -> Page {
    let times = time.columns(diagnosis.setup.design());
    diagnosis.sources.iter().fold(page, |page, source| {
        let title = of_group(
            &format!("Correlations of {}", source.source),
            diagnosis.group.as_deref(),
        );
        let map = HeatMap::new(
            title,
            source.correlations.matrix(),
            times.clone(),
            times.clone(),
        );
        page.figure(&map.diverging("Correlation across rows", 1.0).draw(), "")
    })
}
