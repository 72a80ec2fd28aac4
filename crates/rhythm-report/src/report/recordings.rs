//! The report on long recordings: periods by group, every trace with its fit, and actograms.

use rhythm_core::{Error, Table};
use rhythm_recordings::{Estimate, FDR, Group, Measured, Point, Recording};

use super::{Report, Time, describe_design, rows::check_rows};
use crate::{Actogram, Cell, DotPlot, Figure, LineChart, Page, count, rounded};

/// The bytes that the plots of single series may take, which leaves a page room for its table.
const ROOM_FOR_PLOTS: usize = 8_000_000;

/// Plots in one figure, which can be saved on its own.
const PLOTS_A_FIGURE: usize = 12;

/// The groups in the plot of periods.
const MOST_GROUPS_PLOTTED: usize = 48;

/// The groups in their table. The result file has them all.
const MOST_GROUPS_LISTED: usize = 400;

/// A measured table, and how its times are labelled.
struct Plate<'a> {
    table: &'a Table,
    recordings: &'a [Recording],
    groups: &'a [Group],
    time: Time,
}

impl Report {
    /// The report of a [`PeriodAnalysis`](rhythm_recordings::PeriodAnalysis) of `table`. There need
    /// be no `groups`. As in them, a series counts as rhythmic below a q of [`FDR`].
    ///
    /// ```
    /// # use {rhythm_core::Design, rhythm_recordings::PeriodAnalysis, rhythm_report::Report};
    /// # use rhythm_sim::RecordingSimulation;
    /// let table = RecordingSimulation::activity(Design::even(240, 0.5)?).rows(3, 0).run()?.into_table()?;
    /// let measured = PeriodAnalysis::new().run(table.values(), table.design())?;
    /// let page = Report::new("Three flies").recordings(&table, &measured, &[])?;
    /// assert!(page.to_html().contains("Actograms"));
    /// # Ok::<(), rhythm_core::Error>(())
    /// ```
    ///
    /// # Errors
    /// Unless there is one result a row of the table.
    pub fn recordings(
        &self,
        table: &Table,
        measured: &Measured,
        groups: &[Group],
    ) -> Result<Page, Error> {
        let (plate, setup) = (self.plate(table, measured, groups)?, measured.setup());
        let page = Page::new(&self.title).paragraph(&format!("{measured}."));
        let page = plate.periods(page.section("Periods"));
        let page = plate.series_plots(page);
        let settings = [
            ("Times", describe_design(setup.design())),
            ("Periods searched", setup.periods().to_string()),
            (
                "Background",
                measured.background().unwrap_or("none").to_owned(),
            ),
        ];
        Ok(plate.listing(self.with_settings(page, &settings)))
    }

    /// A plot of each of these `rows`, with its fitted wave and baseline.
    ///
    /// # Errors
    /// If a row does not exist, or as for [`Report::recordings`].
    pub fn recording_plots(
        &self,
        table: &Table,
        measured: &Measured,
        rows: &[usize],
    ) -> Result<Vec<Figure>, Error> {
        check_rows(table, rows)?;
        let plate = self.plate(table, measured, &[])?;
        Ok(rows.iter().map(|&row| plate.trace(row)).collect())
    }

    fn plate<'a>(
        &self,
        table: &'a Table,
        measured: &'a Measured,
        groups: &'a [Group],
    ) -> Result<Plate<'a>, Error> {
        let (recordings, setup) = (measured.recordings(), measured.setup());
        Error::check_length(
            "rows, one for each result",
            recordings.len(),
            table.ids().len(),
        )?;
        let mut time = self.time(setup.design(), setup.periods().middle());
        if ["h", "hours"].contains(&time.unit.as_str()) && setup.periods().contains(24.0) {
            time.period = 24.0;
        }
        Ok(Plate {
            table,
            recordings,
            groups,
            time,
        })
    }
}

impl Plate<'_> {
    fn periods(&self, page: Page) -> Page {
        let period = |row: usize| {
            let recording = self.recordings.get(row)?;
            let counts = recording.q.is_none() || recording.is_rhythmic(FDR);
            recording
                .oscillation
                .filter(|_| counts)
                .map(|found| found.period.value)
        };
        let mut plot = DotPlot::new("Periods", self.time.label("Period"));
        if self.groups.is_empty() {
            plot = plot.group("All", (0..self.recordings.len()).filter_map(period));
            return page.figure(&plot.draw(), "Each dot is a rhythmic series.");
        }
        for group in self.groups.iter().take(MOST_GROUPS_PLOTTED) {
            plot = plot.group(&group.name, group.rows.iter().copied().filter_map(period));
            if let Some(mean) = group.period {
                plot = plot.mean(mean.value, mean.interval.map(|ends| (ends.low, ends.high)));
            }
        }
        let caption =
            "Each dot is a rhythmic series. The lines are the group's mean and its 95% interval.";
        let page = page.figure(&plot.draw(), caption);
        let page = note_left_out(
            page,
            MOST_GROUPS_PLOTTED,
            self.groups.len(),
            "The plot shows",
            "groups",
        );
        let page = self.group_tables(
            page,
            &self.groups[..self.groups.len().min(MOST_GROUPS_LISTED)],
        );
        note_left_out(
            page,
            MOST_GROUPS_LISTED,
            self.groups.len(),
            "The tables show",
            "groups",
        )
    }

    fn group_tables(&self, page: Page, groups: &[Group]) -> Page {
        let [period, peak] = ["Period", "Peak time"].map(|name| self.time.label(name));
        let means = groups.iter().map(|it| {
            let estimates = [it.rhythmic_share, it.period, it.peak_time].map(with_interval);
            [it.name.as_str().into(), it.rows.len().into()]
                .into_iter()
                .chain(estimates)
                .collect()
        });
        let page = page.table(
            &["Group", "Series", "Share rhythmic", &period, &peak],
            means,
        );
        let reference = self.groups.iter().find(|group| group.difference.is_none());
        let Some(reference) = reference.filter(|_| groups.len() > 1) else {
            return page;
        };
        let differences = groups.iter().filter_map(|group| {
            let it = group.difference?;
            let [share, period, peak] =
                [it.rhythmic_share, it.period, it.peak_time].map(with_interval);
            Some(vec![
                group.name.as_str().into(),
                share,
                period,
                it.period_p.into(),
                peak,
            ])
        });
        page.paragraph(&format!(
            "Differences from {}, with 95% intervals from the variation between replicates:",
            reference.name
        ))
        .table(
            &[
                "Group",
                "Share rhythmic",
                &period,
                "p for the period",
                &peak,
            ],
            differences,
        )
    }

    fn series_plots(&self, page: Page) -> Page {
        let rows = 0..self.recordings.len();
        let traced: Vec<usize> = rows
            .clone()
            .filter(|&row| !self.recordings[row].trace.is_empty())
            .collect();
        let active: Vec<usize> = rows
            .filter(|&row| self.recordings[row].is_activity)
            .collect();
        let room = ROOM_FOR_PLOTS / (traced.len() + active.len()).max(1);
        let caption = "Dots are the binned values, the solid line is the fit, and the dashed line the baseline.";
        let page = add_plots(
            page.section("Traces"),
            &traced,
            room * traced.len(),
            caption,
            |row| self.trace(row),
        );
        if active.is_empty() {
            return page;
        }
        let caption = "Each line is one day and the next. A short period drifts to the left, and a long one to the right.";
        add_plots(
            page.section("Actograms"),
            &active,
            room * active.len(),
            caption,
            |row| self.actogram(row),
        )
    }

    fn title(&self, row: usize) -> String {
        let (id, recording) = (&self.table.ids()[row], &self.recordings[row]);
        let Some(found) = recording.oscillation else {
            return format!("{id}  ({})", recording.status);
        };
        let q = recording
            .q
            .map(|q| format!(", q = {}", rounded(q, 1)))
            .unwrap_or_default();
        format!("{id}  ({}{q})", rounded(found.period.value, 3))
    }

    fn trace(&self, row: usize) -> Figure {
        let curve = |pick: fn(&Point) -> f64| {
            self.recordings[row]
                .trace
                .iter()
                .map(move |point| (point.time, pick(point)))
        };
        LineChart::new(self.title(row), self.time.axis("Time"), "Level")
            .size(356, 240)
            .points("", curve(|point| point.value))
            .line("", curve(|point| point.fitted))
            .dashed("Baseline", curve(|point| point.baseline))
            .draw()
    }

    fn actogram(&self, row: usize) -> Figure {
        let values = self.table.values();
        let activity = self
            .table
            .design()
            .times()
            .iter()
            .copied()
            .zip(values.row(row).into_iter().copied());
        Actogram::new(
            self.title(row),
            self.time.label("Time"),
            self.time.period,
            activity,
        )
        .draw()
    }

    fn listing(&self, page: Page) -> Page {
        let labels = Group::labels(self.groups, self.recordings.len());
        let line = |(row, recording): (usize, &Recording)| {
            let found = recording.oscillation;
            let ends = found.and_then(|found| found.period.interval);
            vec![
                self.table.ids()[row].as_str().into(),
                labels[row].unwrap_or_default().into(),
                recording.status.name().into(),
                recording.q.into(),
                found.map(|found| found.period.value).into(),
                ends.map(|ends| ends.low).into(),
                ends.map(|ends| ends.high).into(),
                found.map(|found| found.peak_time.value).into(),
                found.map(|found| found.amplitude.value).into(),
                found.map(|found| found.damping.value).into(),
                recording.remarks.to_string().into(),
            ]
        };
        let columns = [
            "Id",
            "Group",
            "Status",
            "q",
            "Period",
            "Low",
            "High",
            "Peak time",
            "Amplitude",
            "Damping",
            "Flags",
        ];
        page.section("All series")
            .searchable(&columns, self.recordings.iter().enumerate().map(line))
    }
}

fn with_interval(estimate: Option<Estimate>) -> Cell {
    estimate
        .map_or("NA".to_owned(), |estimate| estimate.to_string())
        .into()
}

/// Adds a plot for each of `rows`, for as long as they fit in `room` bytes.
fn add_plots(
    mut page: Page,
    rows: &[usize],
    mut room: usize,
    caption: &str,
    plot: impl Fn(usize) -> Figure,
) -> Page {
    let fitting = |&row: &usize| {
        let figure = plot(row);
        room = room.checked_sub(figure.to_string().len())?;
        Some(figure)
    };
    let plots: Vec<Figure> = rows.iter().map_while(fitting).collect();
    for some in plots.chunks(PLOTS_A_FIGURE) {
        page = page.figure(&Figure::grid(some, 3), caption);
    }
    note_left_out(
        page,
        plots.len(),
        rows.len(),
        "The page has room for",
        "series",
    )
}

fn note_left_out(page: Page, shown: usize, all: usize, opening: &str, things: &str) -> Page {
    match shown < all {
        true => page.note(&format!(
            "{opening} the first {} of {} {things}.",
            count(shown),
            count(all)
        )),
        false => page,
    }
}
