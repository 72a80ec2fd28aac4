//! Reports that set methods side by side, on simulated rows or against lists of known genes.

use super::{
    Axis, BarChart, BoxPlot, Cell, Figure, LineChart, MOST_GROUPS, Page, Report,
    note_groups_left_out, of_group,
};
use crate::{
    Design, Error, Outcome,
    sim::measures::{Benchmark, Errors, Performance},
};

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
                names.into_iter().chain(numbers.map(Cell::from)).collect()
            })
        });
        let mut page = Page::new(&self.title)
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
                    &bars.draw(),
                    "Compare methods by this only where their false share of calls is below the FDR.",
                )
                .figure(&peak_times, caption)
                .figure(&amplitudes, caption);
        }
        self.with_settings(page, &[("Design", super::describe_design(design))])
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
        let mut page = note_groups_left_out(Page::new(&self.title), outcomes.len());
        for outcome in outcomes.iter().take(MOST_GROUPS) {
            let mut lines = Vec::new();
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
            }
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
        let (positives, negatives) = benchmark.sizes();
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
