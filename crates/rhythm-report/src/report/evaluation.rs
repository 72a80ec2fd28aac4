//! Reports that set methods side by side, on simulated rows or against lists of known genes.

use rhythm_analysis::Outcome;
use rhythm_core::{Design, Error};
use rhythm_sim::measures::{Benchmark, Errors, Performance};

use super::{MOST_GROUPS, Report, is_excessive, listed, note_groups_left_out, of_group, percent};
use crate::{Axis, BarChart, BoxPlot, Cell, Figure, LineChart, Page};

/// Only this many trials get plots; the table has them all.
const MOST_PLOTTED: usize = 40;

/// The p-value at which false positives are counted.
const LEVEL: f64 = 0.05;

impl Report {
    /// The report of some named trials, each of which ran several methods on a table simulated with
    /// this `design` and `period`.
    pub fn evaluation(
        &self,
        design: &Design,
        period: f64,
        trials: &[(String, &[Performance])],
    ) -> Page {
        let found = format!("found at FDR {}", self.fdr);
        let columns = [
            "trial",
            "method",
            "AUC",
            "nulls with p < 0.05",
            &found,
            "false share of calls",
            "caution",
        ];
        let lines = trials.iter().flat_map(|(name, methods)| {
            methods.iter().map(|method| {
                let calls = method.at_fdr(self.fdr);
                let nulls = method.at_p(LEVEL).false_positive_rate();
                let numbers = [
                    method.roc().auc(),
                    nulls,
                    calls.sensitivity(),
                    calls.false_share(),
                ];
                let names = [name.as_str(), method.method()].map(Cell::from);
                let caution = if self.calls_too_freely(method) {
                    "too many false calls"
                } else {
                    ""
                };
                names
                    .into_iter()
                    .chain(numbers.map(Cell::from))
                    .chain([caution.into()])
                    .collect()
            })
        });
        let assumption = "Each trial is one simulated table, so small differences are chance. The order \
            of the methods holds for these shapes and this noise, and may differ on real data.";
        let mut page = self
            .opening(self.best_on_trials(trials), assumption)
            .section("Summary")
            .table(&columns, lines);
        if trials.len() > MOST_PLOTTED {
            page = page.note(&format!("The plots show the first {MOST_PLOTTED} trials."));
        }
        let time = self.time(design, period);
        for (name, methods) in trials.iter().take(MOST_PLOTTED) {
            let roc = (methods.iter()).fold(
                LineChart::roc(format!("ROC: {name}")).size(520, 400),
                |chart, m| chart.line(m.method(), m.roc().outline()),
            );
            let bars = BarChart::new(
                format!("Rhythms found: {name}"),
                Axis::new(format!("Share {found}")).range(0.0, 1.0),
            );
            let bars = (methods.iter()).fold(bars, |bars, m| {
                bars.bar(m.method(), m.at_fdr(self.fdr).sensitivity())
                    .muted(self.calls_too_freely(m))
            });
            let peak_times = errors(
                format!("Peak time errors: {name}"),
                &time.label("Estimate less truth"),
                methods,
                Performance::peak_time_errors,
            );
            let amplitudes = errors(
                format!("Amplitude errors: {name}"),
                "Estimate less truth (simulated units)",
                methods,
                Performance::amplitude_errors,
            );
            let caption =
                "Among the rhythms with p < 0.05. Boxes hold half of the errors, and whiskers 90%.";
            page = (page.section(name))
                .figure(
                    &roc.draw(),
                    "How well p ranks rhythms above nulls, whether or not it is calibrated.",
                )
                .figure(
                    &bars
                        .draw()
                        .footnote("A grey method made too many false calls."),
                    "Calling too freely finds more, so compare only the blue bars.",
                )
                .figure(&peak_times, caption)
                .figure(&amplitudes, caption);
        }
        self.with_settings(page, &[("Design", super::describe_design(design))])
    }

    fn calls_too_freely(&self, method: &Performance) -> bool {
        let calls = method.at_fdr(self.fdr);
        let error = (self.fdr * (1.0 - self.fdr) / calls.calls() as f64).sqrt();
        is_excessive(calls.false_share(), error, self.fdr)
    }

    fn best_on_trials(&self, trials: &[(String, &[Performance])]) -> String {
        let runs = |name| {
            trials
                .iter()
                .flat_map(|trial| trial.1)
                .filter(move |own| own.method() == name)
        };
        let names = trials
            .iter()
            .take(1)
            .flat_map(|trial| trial.1)
            .map(Performance::method);
        let (free, sound): (Vec<&str>, Vec<&str>) =
            names.partition(|&name| runs(name).any(|own| self.calls_too_freely(own)));
        let found = |&name| {
            let shares = runs(name).map(|own| own.at_fdr(self.fdr).sensitivity());
            (name, shares.sum::<f64>() / trials.len() as f64)
        };
        let mut ranked: Vec<(&str, f64)> = sound
            .iter()
            .map(found)
            .filter(|own| own.1.is_finite())
            .collect();
        ranked.sort_by(|a, b| b.1.total_cmp(&a.1));
        let best = ranked
            .iter()
            .take(3)
            .map(|(name, share)| format!("{name} {}", percent(*share)));
        let best = match ranked.is_empty() {
            true => format!(
                "No method found rhythms while keeping to a false discovery rate of {}.",
                self.fdr
            ),
            false => format!(
                "Of the methods that kept to a false discovery rate of {}, these found the largest share of the rhythms, averaged over the trials: {}.",
                self.fdr,
                listed(best)
            ),
        };
        match free.is_empty() {
            true => format!("{best} No method clearly made too many false calls."),
            false => format!(
                "{best} In at least one trial, {} made too many false calls.",
                listed(free)
            ),
        }
    }

    /// The report of the `outcomes` of a real table, whose rows have these `ids`, against a benchmark.
    ///
    /// # Errors
    /// If there is not one id a row.
    pub fn benchmark(
        &self,
        ids: &[String],
        benchmark: &Benchmark,
        outcomes: &[Outcome],
    ) -> Result<Page, Error> {
        let (positives, negatives) = benchmark.sizes();
        let assumption = "The lists are taken to be right for this tissue and these conditions. They \
            favour the methods that they were made with, and say nothing of the calls among other rows.";
        let mut page =
            note_groups_left_out(self.opening(String::new(), assumption), outcomes.len());
        let mut winners = Vec::new();
        for outcome in outcomes.iter().take(MOST_GROUPS) {
            let (mut lines, mut scores) = (Vec::new(), Vec::new());
            let mut chart = LineChart::roc(of_group("Known genes", outcome.group())).size(520, 400);
            let axis = Axis::new("Correlation of calls with the lists (MCC)");
            let mut bars = BarChart::new(
                of_group(&format!("Calls at FDR {}", self.fdr), outcome.group()),
                axis,
            );
            for findings in outcome.findings() {
                let (roc, calls) = (
                    benchmark.roc(ids, findings)?,
                    benchmark.at_fdr(ids, findings, self.fdr)?,
                );
                chart = chart.line(findings.method(), roc.outline());
                bars = bars.bar(findings.method(), calls.mcc());
                let mut line = vec![Cell::from(findings.method())];
                line.extend([calls.true_positives, calls.false_positives].map(Cell::from));
                line.extend(
                    [calls.sensitivity(), calls.ppv(), calls.mcc(), roc.auc()].map(Cell::from),
                );
                lines.push(line);
                scores.push((roc.auc(), findings.method(), calls.true_positives));
            }
            let best = scores.into_iter().max_by(|a, b| a.0.total_cmp(&b.0));
            winners.extend(best.map(|(auc, method, called)| {
                let group = outcome
                    .group()
                    .map_or(String::new(), |name| format!(" in {name}"));
                format!(
                    "{method}{group} (AUC {auc:.2}; it calls {called} of them at q < {})",
                    self.fdr
                )
            }));
            let columns = [
                "method",
                "positives called",
                "negatives called",
                "share found",
                "PPV",
                "MCC",
                "AUC",
            ];
            page = (page.section(&of_group("Against the lists", outcome.group())))
                .table(&columns, lines)
                .figure(
                    &chart.draw(),
                    "How well p ranks the known rhythmic genes above the others.",
                )
                .figure(
                    &bars.draw(),
                    "With short lists, small differences are chance.",
                );
            page = self.agreement(page, outcome);
        }
        let page = page.conclude(format!(
            "The {positives} known rhythmic rows are ranked above the {negatives} others best by {}. \
             An AUC of 0.5 is chance and 1 is perfect, and with short lists a small lead means little.",
            listed(winners)
        ));
        let lists = format!("{positives} positives and {negatives} negatives");
        Ok(self.with_settings(page, &[("Lists", lists)]))
    }
}

fn errors(
    title: String,
    axis: &str,
    methods: &[Performance],
    of: fn(&Performance) -> Errors,
) -> Figure {
    let plot = BoxPlot::new(title, axis).guide(0.0);
    let add = |plot: BoxPlot, method: &Performance| {
        plot.summary(method.method(), of(method).percentiles())
    };
    methods.iter().fold(plot, add).draw()
}
