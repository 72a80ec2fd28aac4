//! The report of a [`Comparison`](crate::Comparison).

use super::{
    BarChart, Cell, Clock, Histogram, LineChart, MOST_GROUPS, Page, Report, count, describe_design,
    note_groups_left_out, p_histogram, preparation, rounded,
    rows::{Part, Rows, TOP_ROWS},
};
use crate::{Call, Compared, Error, Table, methods::compare::Estimate};

impl Report {
    /// The report of a comparison of the groups in `table`.
    ///
    /// # Errors
    /// If `compared` is not that of `table`.
    pub fn comparison(&self, table: &Table, compared: &Compared) -> Result<Page, Error> {
        let groups = compared.groups();
        Error::check_length("rows compared", table.ids().len(), compared.calls().len())?;
        let values = self.tested(table, compared.prepared())?;
        let rows = Rows {
            ids: table.ids(),
            annotations: table.annotations(),
            values: values.view(),
            prepared: compared.prepared(),
            time: self.time(table.design(), compared.period()),
        };
        let mut parts = Vec::new();
        for (group, name) in groups.names().iter().enumerate().take(MOST_GROUPS) {
            let (name, columns) = (Some(name.as_str()), groups.samples(group));
            let design = table.design().select(&columns)?;
            parts.push(Part {
                name,
                columns,
                design,
            });
        }

        let page = summary(Page::new(&self.title), compared);
        let page = note_groups_left_out(page, groups.names().len());
        let page = top_rows(page, &rows, &parts, compared);
        let page = heat_maps(page, &rows, &parts, compared);
        let page = estimates(
            page.section("Amplitudes and peak times"),
            &rows,
            parts.len(),
            compared,
        );
        let settings = [
            ("Design", describe_design(table.design())),
            ("Groups", groups.names().join(", ")),
            ("Preparation", preparation(compared.prepared())),
            ("Period", rounded(compared.period(), 6)),
            ("Noise", compared.noise().to_owned()),
        ];
        Ok(all_rows(
            self.with_settings(page, &settings),
            &rows,
            compared,
        ))
    }
}

fn summary(page: Page, compared: &Compared) -> Page {
    let (fdr, tests) = (compared.fdr_level(), compared.tests());
    let below = |q: &[f64]| count(q.iter().filter(|&&q| q < fdr).count());
    let page = page.section("Summary").paragraph(&format!(
        "Of {} rows tested, {} differ in rhythm and {} in baseline, at a false discovery rate of \
         {fdr}. Differences are counted from {}.",
        count(compared.calls().iter().flatten().count()),
        below(compared.q_rhythm()),
        below(compared.q_baseline()),
        compared.groups().names()[0],
    ));
    let bars = BarChart::new("What became of each rhythm", "Rows");
    let bars = Call::ALL.iter().fold(bars, |bars, &call| {
        bars.bar(call.name(), compared.count(call) as f64)
    });
    let histogram = p_histogram(
        "p-values for a change of rhythm",
        tests.iter().map(|t| t.p_rhythm),
    );
    (compared.notes().iter().fold(page, |page, note| page.note(note)))
        .figure(&bars.draw(), "Gained, lost and changed rest on a test of the difference itself. Same means a rhythm with no evidence of change.")
        .figure(&histogram.draw(), "Changes pile up near 0, and the other rows should lie level, but for those with only a read or two. The dashed line is where all would lie by chance.")
}

fn top_rows(page: Page, rows: &Rows<'_>, parts: &[Part<'_>], compared: &Compared) -> Page {
    let top: Vec<usize> = compared.ranked().into_iter().take(TOP_ROWS).collect();
    if top.is_empty() {
        return page;
    }
    let remark = |row: usize| format!("q = {}", rounded(compared.q_rhythm()[row], 2));
    let curves = rows.curves(&top, parts, remark, |row, group| {
        compared.rhythm(row, group)
    });
    let caption = "The rows of lowest p for a change of rhythm, with each group's cosine.";
    page.section("The clearest changes")
        .figure(&curves, caption)
}

fn heat_maps(mut page: Page, rows: &Rows<'_>, parts: &[Part<'_>], compared: &Compared) -> Page {
    let peak = |row: usize| {
        let cycling = (0..parts.len())
            .find(|&group| compared.q_cycling_in(group)[row] < compared.fdr_level());
        let rhythm = compared.rhythm(row, cycling.unwrap_or(0));
        rhythm.map_or(0.0, |rhythm| rhythm.peak_time)
    };
    let by_peak = |&call: &Call| {
        let mut own: Vec<usize> = (0..rows.ids.len())
            .filter(|&row| compared.calls()[row] == Some(call))
            .collect();
        own.sort_by(|&a, &b| peak(a).total_cmp(&peak(b)));
        own
    };
    let differing = [Call::Gained, Call::Lost, Call::Changed];
    for (title, calls) in [
        ("Rhythms that differ", &differing[..]),
        ("Rhythms in common", &[Call::Same]),
    ] {
        let order: Vec<usize> = calls.iter().flat_map(by_peak).collect();
        if order.is_empty() {
            continue;
        }
        let counts: Vec<_> = calls
            .iter()
            .map(|&call| format!("{} {call}", count(compared.count(call))))
            .collect();
        let caption = format!(
            "{}. Each row has the same place and scale in every group.",
            counts.join(", then ")
        );
        let maps = rows.heat_maps(title, &order, parts);
        page = maps
            .iter()
            .fold(page.section(title), |page, map| page.figure(map, &caption));
    }
    page
}

fn estimates(mut page: Page, rows: &Rows<'_>, groups: usize, compared: &Compared) -> Page {
    let (names, time) = (compared.groups().names(), &rows.time);
    let cycles =
        |row: usize, group: usize| compared.q_cycling_in(group)[row] < compared.fdr_level();
    let all = || 0..compared.calls().len();

    let mut clock = Clock::new("Peak times", time.label("Peak time"), time.period);
    let half = time.period / 2.0;
    let later = time
        .axis(&format!("Peak later than in {}", names[0]))
        .range(-half, half);
    let mut shifts = Histogram::new("Shifts of peak time", later, "Rows").bins(48);
    for (group, name) in names.iter().enumerate().take(groups) {
        let fits = all()
            .filter(|&row| cycles(row, group))
            .map(|row| (row, compared.fits(row)[group]));
        clock = clock.series(
            name,
            fits.clone()
                .filter_map(|(_, fit)| Some(fit.peak_time?.value)),
        );
        if group > 0 {
            let both = fits.filter(|&(row, _)| cycles(row, 0));
            shifts = shifts.series(
                name,
                both.filter_map(|(_, fit)| Some(fit.difference?.peak_time?.value)),
            );
        }
    }
    page = (page.figure(&clock.draw(), "The rows that are rhythmic in each group.")).figure(
        &shifts.draw(),
        "The rows that are rhythmic in both a group and the reference, changed or not.",
    );

    for (group, name) in names.iter().enumerate().take(groups).skip(1) {
        let pair = |row: usize| {
            Some((
                compared.rhythm(row, 0)?.amplitude,
                compared.rhythm(row, group)?.amplitude,
            ))
        };
        let with = |call| {
            all()
                .filter(move |&row| compared.calls()[row] == Some(call))
                .filter_map(pair)
        };
        let calls = [Call::Same, Call::Changed, Call::Gained, Call::Lost];
        let largest = calls
            .into_iter()
            .flat_map(with)
            .fold(0.0, |most: f64, (x, y)| most.max(x).max(y));
        let axis = |name: &str| format!("Amplitude in {name} ({})", rows.scale());
        let chart = LineChart::new("Amplitudes", axis(&names[0]), axis(name)).size(520, 440);
        let chart = calls
            .iter()
            .fold(chart, |chart, &call| chart.points(call.name(), with(call)));
        let chart = chart.guide([(0.0, 0.0), (largest, largest)]);
        page = page.figure(
            &chart.draw(),
            "Half of peak to trough. On the dashed line it is the same in both groups. Crowded points are thinned.",
        );
    }
    page
}

fn all_rows(page: Page, rows: &Rows<'_>, compared: &Compared) -> Page {
    let headings = rows.headings().chain(["call", "q rhythm", "q baseline"]);
    let mut columns: Vec<String> = headings.map(String::from).collect();
    let (peak, shift) = (rows.time.label("peak time"), rows.time.label("shift"));
    for (group, name) in compared.groups().names().iter().enumerate() {
        let own = ["amplitude", &peak, &shift, "baseline change"];
        columns.extend(
            own[..if group == 0 { 2 } else { 4 }]
                .iter()
                .map(|own| format!("{own}: {name}")),
        );
    }
    let mut order = compared.ranked();
    order.extend((0..rows.ids.len()).filter(|&row| compared.calls()[row].is_none()));
    let line = |row: usize| {
        let call = compared.calls()[row].map_or(compared.tests()[row].status.name(), Call::name);
        let mut cells: Vec<Cell> = rows.naming(row).chain([call.into()]).collect();
        cells.extend([compared.q_rhythm()[row], compared.q_baseline()[row]].map(Cell::from));
        for (group, fit) in compared.fits(row).iter().enumerate() {
            let change = fit
                .difference
                .map_or([None; 2], |d| [d.peak_time, d.baseline]);
            let own = [fit.amplitude, fit.peak_time]
                .into_iter()
                .chain(change.into_iter().filter(|_| group > 0));
            cells.extend(own.map(|own| Cell::from(own.map(|Estimate { value, .. }| value))));
        }
        cells
    };
    page.section("All rows")
        .paragraph("By the p-value for a change of rhythm. Search for an id or a call; click a heading to sort.")
        .searchable(&columns, order.into_iter().map(line))
}
