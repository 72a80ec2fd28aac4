//! The report of an [`Analysis`](crate::Analysis).

use super::{
    Axis, BarChart, Cell, Clock, Figure, HeatMap, MOST_GROUPS, Page, Report, count,
    describe_design,
    diagnosis::autocorrelation,
    note_groups_left_out, of_group, p_histogram, preparation, rounded,
    rows::{Part, Rows, TOP_ROWS, thinned},
};
use crate::{
    DEFAULT_SEED, Error, Findings, Outcome, Rhythm, Table, ndarray::Array2,
    null::diagnostics::Diagnostics, sim::measures::Overlap,
};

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
        let rows = Rows {
            ids: table.ids(),
            annotations: table.annotations(),
            values: values.view(),
            prepared: first.prepared(),
            time: self.time(table.design(), first.setup().periods().middle()),
        };

        let mut page = note_groups_left_out(self.summary(outcomes), outcomes.len());
        for outcome in outcomes.iter().take(MOST_GROUPS) {
            page = self.rhythms(page, &rows, outcome);
            page = self.calibration(page, &rows, outcome);
            page = self.agreement(page, outcome);
        }
        let mut settings = vec![
            ("Design", describe_design(table.design())),
            ("Preparation", preparation(first.prepared())),
            ("Periods searched", first.setup().periods().to_string()),
        ];
        for outcome in outcomes {
            let background = outcome.background().unwrap_or("none: p is the published p");
            let group = outcome
                .group()
                .map_or(String::new(), |group| format!("[{group}] "));
            settings.push(("Background", group + background));
        }
        Ok(self.all_rows(self.with_settings(page, &settings), &rows, outcomes))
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
        let page = Page::new(&self.title).section("Summary");
        let page = page.table(&["method", &called, "tested", "not tested"], lines);
        let all = outcomes.iter().flat_map(Outcome::findings);
        let notes: std::collections::BTreeSet<_> = all
            .flat_map(Findings::notes)
            .map(ToString::to_string)
            .collect();
        notes.into_iter().fold(page, |page, note| page.note(&note))
    }

    fn rhythms(&self, page: Page, rows: &Rows<'_>, outcome: &Outcome) -> Page {
        let (findings, design) = (outcome.first(), outcome.setup().design());
        let part = |name| Part {
            name,
            columns: outcome.samples().to_vec(),
            design: design.clone(),
        };
        let mut page = page.section(&of_group("Rhythms", outcome.group()));

        // Peak times are counted from time 0 in each row's own period. The peak nearest to the middle
        // of the study is the one that rows of different periods can be compared by.
        let middle = design.start() + design.span() / 2.0;
        let peak = |row: usize| {
            let Rhythm {
                peak_time, period, ..
            } = findings.fits()[row].rhythm?;
            let nearest = peak_time + period * ((middle - peak_time) / period).round();
            Some((row, Rhythm::wrap(nearest, rows.time.period)))
        };
        let mut peaks: Vec<_> = findings
            .discoveries(self.fdr)
            .into_iter()
            .filter_map(peak)
            .collect();
        peaks.sort_by(|a, b| a.1.total_cmp(&b.1));
        let (called, peaks): (Vec<usize>, Vec<f64>) = peaks.into_iter().unzip();
        let whose = format!("q < {} by {}", self.fdr, findings.method());
        if called.is_empty() {
            page = page.paragraph(&format!(
                "No row has {whose}, so there is no heat map or clock face."
            ));
        } else {
            for map in rows.heat_maps("Rhythmic rows", &called, &[part(outcome.group())]) {
                page = page.figure(
                    &map,
                    &format!("The rows with {whose}. Replicates are averaged, and gaps are grey."),
                );
            }
            let title = of_group("Peak times", outcome.group());
            let clock = Clock::new(title, rows.time.label("Peak time"), rows.time.period);
            let caption = "The same rows, each at its peak nearest to the middle of the study.";
            page = page.figure(&clock.series("", peaks).draw(), caption);
        }

        let top: Vec<usize> = findings.ranked().into_iter().take(TOP_ROWS).collect();
        if top.is_empty() {
            return page;
        }
        let remark = |row: usize| format!("q = {}", rounded(findings.q()[row], 2));
        let curves = rows.curves(&top, &[part(None)], remark, |row, _| {
            findings.fits()[row].rhythm
        });
        page.figure(
            &curves,
            "The rows of lowest p, each with the cosine of its estimates.",
        )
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
        let others = outcome.findings()[1..]
            .iter()
            .map(|f| histogram(f).size(356, 240).draw());
        match others.collect::<Vec<_>>() {
            others if others.is_empty() => page,
            others => page.figure(&Figure::grid(&others, 3), "The same for the other methods."),
        }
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
                &map.draw(),
                "Of the rows that either of two methods calls, the share that both do.",
            )
    }
}
