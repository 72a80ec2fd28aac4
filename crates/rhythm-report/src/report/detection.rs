//! The report of an [`Analysis`](rhythm_analysis::Analysis).

use ndarray::Array2;
use rhythm_analysis::Outcome;
use rhythm_core::{DEFAULT_SEED, Error, Findings, Table};
use rhythm_null::diagnostics::Diagnostics;
use rhythm_sim::measures::Overlap;

use super::{
    MOST_GROUPS, Report, describe_design,
    diagnosis::autocorrelation,
    listed,
    listing::central_peak,
    note_groups_left_out, of_group, p_histogram, preparation,
    rows::{Part, Rows, TOP_ROWS, check_rows, thinned},
    samples,
};
use crate::{Axis, BarChart, Cell, Clock, Figure, HeatMap, Page, count};

/// Multiplications to spend on an autocorrelation, and the range of rows that it may look at.
const CORRELATION_BUDGET: usize = 500_000_000;
const CORRELATION_ROWS: (usize, usize) = (100, 5_000);

impl Report {
    /// The report of the `outcomes` of `table`: one, or one for each group. Plots of single rows
    /// follow the first method.
    ///
    /// # Errors
    /// If there is no outcome, or they are not those of `table`.
    pub fn detection(&self, table: &Table, outcomes: &[Outcome]) -> Result<Page, Error> {
        let (rows, parts) = self.detected_rows(table, outcomes)?;
        let (first, periods) = (&outcomes[0], outcomes[0].setup().periods());
        let mut page = note_groups_left_out(self.summary(outcomes), outcomes.len());
        for (outcome, part) in outcomes.iter().zip(parts.chunks(1)).take(MOST_GROUPS) {
            page = self.rhythms(page, &rows, part, outcome);
        }
        let shared: Vec<_> = outcomes.iter().map(Outcome::shared_noise).collect();
        page = samples::section(page, table, &rows, &parts, &shared);
        for outcome in outcomes.iter().take(MOST_GROUPS) {
            page = self.calibration(page, &rows, outcome);
            page = self.agreement(page, outcome);
        }
        let mut settings = vec![
            ("Design", describe_design(table.design())),
            ("Preparation", preparation(first.prepared())),
            ("Periods searched", periods.to_string()),
        ];
        for outcome in outcomes {
            let background = outcome.background().unwrap_or("none: p is the published p");
            let group = outcome
                .group()
                .map_or(String::new(), |group| format!("[{group}] "));
            settings.push(("Background", group + background));
        }
        Ok(self.all_rows(self.with_settings(page, &settings), &rows, &parts, outcomes))
    }

    /// A plot of each of these `rows`, with each group's values and the first method's cosine.
    ///
    /// # Errors
    /// If a row does not exist, or as for [`Report::detection`].
    pub fn detection_plots(
        &self,
        table: &Table,
        outcomes: &[Outcome],
        rows: &[usize],
    ) -> Result<Vec<Figure>, Error> {
        check_rows(table, rows)?;
        let (all, mut parts) = self.detected_rows(table, outcomes)?;
        parts.truncate(MOST_GROUPS);
        let plot = |&row: &usize| {
            let q = |outcome: &Outcome| {
                let q = format!("q = {}", Cell::rounded_down(outcome.first().q()[row]));
                outcome
                    .group()
                    .map_or(q.clone(), |group| format!("{q} in {group}"))
            };
            let footnote = listed(outcomes[..parts.len()].iter().map(q));
            all.curves(row, &parts, |part| {
                outcomes[part].first().fits()[row].rhythm
            })
            .footnote(&footnote)
        };
        Ok(rows.iter().map(plot).collect())
    }

    fn detected_rows<'a>(
        &self,
        table: &'a Table,
        outcomes: &'a [Outcome],
    ) -> Result<(Rows<'a>, Vec<Part<'a>>), Error> {
        Error::check(
            "the number of outcomes",
            0.0,
            !outcomes.is_empty(),
            "at least 1",
        )?;
        for outcome in outcomes {
            Error::check_length(
                "rows of findings",
                table.ids().len(),
                outcome.first().p().len(),
            )?;
            table.design().select(outcome.samples())?;
        }
        let first = &outcomes[0];
        let values = self.tested(table, first.prepared())?;
        let periods = first.setup().periods();
        let mut time = self.time(table.design(), periods.middle());
        // Peak times in hours are read as times of day, whatever the middle of the range searched.
        if ["h", "hours"].contains(&time.unit.as_str()) && periods.contains(24.0) {
            time.period = 24.0;
        }
        let rows = Rows {
            ids: table.ids(),
            annotations: table.annotations(),
            values,
            prepared: first.prepared(),
            time,
        };

        let parts: Vec<Part<'_>> = (outcomes.iter())
            .map(|outcome| Part {
                name: outcome.group(),
                columns: outcome.samples().to_vec(),
                design: outcome.setup().design().clone(),
            })
            .collect();

        Ok((rows, parts))
    }

    fn found(&self, outcomes: &[Outcome]) -> String {
        let counts = outcomes.iter().take(MOST_GROUPS).map(|outcome| {
            let own = outcome.first();
            let group = outcome
                .group()
                .map_or(String::new(), |name| format!(" in {name}"));
            let (called, tested) = (own.discoveries(self.fdr).len(), own.tested());
            format!("{} of {} tested rows{group}", count(called), count(tested))
        });
        let first = outcomes[0].first();
        let trust = match (outcomes[0].background(), first.notes()) {
            (None, _) => "These q-values rest on the published p, which is not calibrated, so far more calls may be false than q says.".to_owned(),
            (_, []) => format!(
                "Up to about {}% of the rows called are expected to be false, and a row that is not called may still have a weak rhythm.",
                crate::rounded(100.0 * self.fdr, 3)
            ),
            _ => "Read the notes in the summary below, since they limit what this shows.".to_owned(),
        };
        let groups = match outcomes.len() {
            1 => "",
            _ => {
                " A row that is called in one group and not in another need not differ between them, nor do the counts show a difference: only “rhythm compare” tests that."
            }
        };
        format!(
            "At q < {}, {} finds a rhythm in {}. {trust}{groups}",
            self.fdr,
            first.method(),
            listed(counts)
        )
    }

    fn summary(&self, outcomes: &[Outcome]) -> Page {
        let called = format!("rhythmic (q < {})", self.fdr);
        let lines = outcomes.iter().flat_map(|outcome| {
            outcome.findings().iter().map(|findings| {
                let (rows, tested) = (findings.p().len(), findings.tested());
                let counts = [findings.discoveries(self.fdr).len(), tested, rows - tested];
                let name = Cell::from(of_group(findings.method(), outcome.group()));
                [name].into_iter().chain(counts.map(Cell::from)).collect()
            })
        });
        let page = Page::new(&self.title)
            .conclude(self.found(outcomes))
            .section("Summary");
        let page = page.table(&["method", &called, "tested", "not tested"], lines);
        let page = match outcomes.len() {
            1 => page,
            _ => page.note("Do not compare the groups by these counts, which also depend on each group's noise and samples. Use “rhythm compare”."),
        };
        let all = outcomes.iter().flat_map(Outcome::findings);
        let notes: std::collections::BTreeSet<_> = all
            .flat_map(Findings::notes)
            .map(ToString::to_string)
            .collect();
        notes.into_iter().fold(page, |page, note| page.note(&note))
    }

    fn rhythms(&self, page: Page, rows: &Rows<'_>, part: &[Part<'_>], outcome: &Outcome) -> Page {
        let findings = outcome.first();
        let mut page = page.section(&of_group("Rhythms", outcome.group()));
        let peak = |row: usize| Some((row, central_peak(outcome, row, rows.time.period)?));
        let mut peaks: Vec<_> = findings
            .discoveries(self.fdr)
            .into_iter()
            .filter_map(peak)
            .collect();
        peaks.sort_by(|a, b| a.1.total_cmp(&b.1));
        let (called, peaks): (Vec<usize>, Vec<f64>) = peaks.into_iter().unzip();
        let whose = format!("q < {} by {}", self.fdr, findings.method());
        let footnote = format!("The {} rows with {whose}.", count(called.len()));
        if called.is_empty() {
            page = page.paragraph(&format!(
                "No row has {whose}, so there is no heat map or clock face."
            ));
        } else {
            for map in rows.heat_maps("Rhythmic rows", &called, part) {
                page = page.figure(
                    &map.footnote(&footnote),
                    "Replicates are averaged. Gaps, and times far from any sample, are grey.",
                );
            }
            let title = of_group("Peak times", outcome.group());
            let clock = Clock::new(title, rows.time.label("Peak time"), rows.time.period);
            let caption = "The same rows, each at its peak nearest to the middle of the study.";
            page = page.figure(&clock.series("", peaks).draw().footnote(&footnote), caption);
        }

        let is_called = |&row: &usize| findings.q()[row] < self.fdr;
        let top: Vec<usize> = findings
            .ranked()
            .into_iter()
            .filter(is_called)
            .take(TOP_ROWS)
            .collect();
        if !top.is_empty() {
            page = page.paragraph("These are the called rows of lowest p, as measured, each with the cosine of its estimates.");
        }
        top.into_iter().fold(page, |page, row| {
            let q = Cell::rounded_down(findings.q()[row]);
            let curves = rows.curves(row, part, |_| findings.fits()[row].rhythm);
            page.figure(&curves.footnote(&format!("q = {q}; called at {whose}")), "")
        })
    }

    fn calibration(&self, page: Page, rows: &Rows<'_>, outcome: &Outcome) -> Page {
        let histogram = |findings: &Findings| {
            let title = of_group(
                &format!("p-values of {}", findings.method()),
                outcome.group(),
            );
            p_histogram(&title, findings.p().iter().copied())
        };
        let caption = "Rhythms pile up near 0, and the other rows should lie level. \
                       The dashed line is where all would lie by chance.";
        let page = page.section(&of_group("Calibration", outcome.group()));
        let mut page = page.figure(&histogram(outcome.first()).draw(), caption);
        page = match self.noise_beside_background(rows, outcome) {
            Ok(sources) => page.figure(
                &autocorrelation(
                    &sources,
                    outcome.setup().design(),
                    &rows.time,
                    outcome.group(),
                ),
                "A background less correlated than the data's noise makes p too small. \
                 Real rhythms add a wave that no background should have.",
            ),
            Err(error) => page.paragraph(&format!(
                "There is no plot of the autocorrelation: {error}."
            )),
        };
        if outcome.findings().len() > 1 {
            page = page.paragraph("These are the p-values of the other methods.");
        }
        (outcome.findings()[1..].iter()).fold(page, |page, other| {
            page.figure(&histogram(other).size(345, 240).draw(), "")
        })
    }

    /// The diagnostics of some of the rows, of the background's imitation of them, and of those
    /// among them that were not called.
    fn noise_beside_background(
        &self,
        rows: &Rows<'_>,
        outcome: &Outcome,
    ) -> Result<Vec<Diagnostics>, Error> {
        let (setup, findings) = (outcome.setup(), outcome.first());
        let most = CORRELATION_BUDGET / setup.design().distinct_times().len().pow(2);
        let tested = (0..rows.ids.len()).filter(|&row| findings.fits()[row].is_tested());
        let picked = thinned(
            &tested.collect::<Vec<_>>(),
            most.clamp(CORRELATION_ROWS.0, CORRELATION_ROWS.1),
        );
        Error::check(
            "the number of rows tested",
            picked.len() as f64,
            picked.len() >= 3,
            "at least 3",
        )?;
        let values_of = |picked: &[usize]| {
            let shape = (picked.len(), outcome.samples().len());
            Array2::from_shape_fn(shape, |(i, j)| {
                rows.values[[picked[i], outcome.samples()[j]]]
            })
        };
        let values = values_of(&picked);
        let mut sources = vec![Diagnostics::new(setup, values.view())?];

        if let Some(background) = outcome.background_model() {
            let mut imitation =
                Diagnostics::of_background(background, setup, values.view(), DEFAULT_SEED)?;
            imitation.source += " background";
            sources.push(imitation);
        }
        let rest: Vec<usize> = picked
            .iter()
            .copied()
            .filter(|&row| findings.q()[row] >= self.fdr)
            .collect();
        if (CORRELATION_ROWS.0..picked.len()).contains(&rest.len()) {
            let mut rest = Diagnostics::new(setup, values_of(&rest).view())?;
            rest.source = "rows not called".to_owned();
            sources.push(rest);
        }
        Ok(sources)
    }

    /// Nothing for a single method.
    pub(super) fn agreement(&self, page: Page, outcome: &Outcome) -> Page {
        let all = outcome.findings();
        if all.len() < 2 {
            return page;
        }
        let title = of_group("Rows called", outcome.group());
        let bars = BarChart::new(title, format!("Rows with q < {}", self.fdr));
        let bars = all.iter().fold(bars, |bars, f| {
            bars.bar(f.method(), f.discoveries(self.fdr).len() as f64)
        });

        let overlap = Overlap::new(all, self.fdr);
        let regions: Vec<_> = overlap.regions().collect();
        let percent = Array2::from_shape_fn((all.len(), all.len()), |(a, b)| {
            let called_by = |needed: usize| {
                let callers = |region: &[&str]| {
                    [a, b]
                        .iter()
                        .filter(|&&i| region.contains(&all[i].method()))
                        .count()
                };
                let regions = regions.iter().filter(|region| callers(&region.0) >= needed);
                regions.map(|region| region.1).sum::<usize>() as f64
            };
            100.0 * called_by(2) / called_by(1)
        });
        let methods = Axis::categories(all.iter().map(Findings::method));
        let title = of_group("Agreement between methods", outcome.group());
        let map = HeatMap::new(title, percent.view(), methods.clone().upright(), methods);
        let map = map.sequential("Called by both (%)", 0.0, 100.0).annotate(0);

        let (every, any) = (count(overlap.intersection()), count(overlap.union()));
        page.section(&of_group("Agreement", outcome.group()))
            .figure(
                &bars.draw(),
                &format!("Every method calls {every} rows, and at least one calls {any}."),
            )
            .figure(
                &map.draw()
                    .footnote(&format!("Rows are called at q < {}.", self.fdr)),
                "Of the rows that either of two methods calls, the share that both do.",
            )
    }
}
