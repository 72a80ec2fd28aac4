//! The report of a [`Comparison`](rhythm_compare::Comparison).

use rhythm_compare::{Call, Compared, Estimate};
use rhythm_core::{Error, Table};

use super::{
    MOST_GROUPS, Report, describe_design, listed, note_groups_left_out, p_histogram, preparation,
    rows::{Part, Rows, TOP_ROWS, check_rows},
    samples,
};
use crate::{
    BarChart, Cell, Clock, Figure, Filter, Histogram, LineChart, Listing, Page, RowPlots, count,
    rounded,
};

impl Report {
    /// The report of a comparison of the groups in `table`.
    ///
    /// # Errors
    /// If `compared` is not that of `table`.
    pub fn comparison(&self, table: &Table, compared: &Compared) -> Result<Page, Error> {
        let (groups, (rows, parts)) = (compared.groups(), self.compared_rows(table, compared)?);
        let plotted = &parts[..parts.len().min(MOST_GROUPS)];

        let page = summary(Page::new(&self.title), compared);
        let page = note_groups_left_out(page, groups.names().len());
        let page = top_rows(page, &rows, plotted, compared);
        let page = heat_maps(page, &rows, plotted, compared);
        let page = estimates(
            page.section("Amplitudes and peak times"),
            &rows,
            plotted.len(),
            compared,
        );
        let page = samples::section(page, table, &rows, &parts, &vec![None; parts.len()]);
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
            plotted,
            compared,
        ))
    }

    /// A plot of each of these `rows`, with each group's values and cosine.
    ///
    /// # Errors
    /// If a row does not exist, or as for [`Report::comparison`].
    pub fn comparison_plots(
        &self,
        table: &Table,
        compared: &Compared,
        rows: &[usize],
    ) -> Result<Vec<Figure>, Error> {
        check_rows(table, rows)?;
        let (all, mut parts) = self.compared_rows(table, compared)?;
        parts.truncate(MOST_GROUPS);
        Ok(rows
            .iter()
            .map(|&row| curves(&all, &parts, compared, row))
            .collect())
    }

    fn compared_rows<'a>(
        &self,
        table: &'a Table,
        compared: &'a Compared,
    ) -> Result<(Rows<'a>, Vec<Part<'a>>), Error> {
        let groups = compared.groups();
        Error::check_length("rows compared", table.ids().len(), compared.calls().len())?;
        let values = self.tested(table, compared.prepared())?;
        let rows = Rows {
            ids: table.ids(),
            annotations: table.annotations(),
            values,
            prepared: compared.prepared(),
            time: self.time(table.design(), compared.period()),
        };
        let mut parts = Vec::new();
        for (group, name) in groups.names().iter().enumerate() {
            let (name, columns) = (Some(name.as_str()), groups.samples(group));
            let design = table.design().select(&columns)?;
            parts.push(Part {
                name,
                columns,
                design,
            });
        }

        Ok((rows, parts))
    }
}

fn curves(rows: &Rows<'_>, parts: &[Part<'_>], compared: &Compared, row: usize) -> Figure {
    let (q, fdr) = (
        Cell::rounded_down(compared.q_rhythm()[row]),
        compared.fdr_level(),
    );
    rows.curves(row, parts, |group| compared.rhythm(row, group))
        .footnote(&format!("q = {q} for a change; calls need q < {fdr}"))
}

/// What a saved plot must say to be understood alone.
fn threshold(compared: &Compared) -> String {
    let names = compared.groups().names();
    let others = match &names[1..] {
        few if few.len() < MOST_GROUPS => listed(few),
        many => format!("{} groups", many.len()),
    };
    format!(
        "{others} against {}, called at q < {}.",
        names[0],
        compared.fdr_level()
    )
}

fn summary(page: Page, compared: &Compared) -> Page {
    let (fdr, tests) = (compared.fdr_level(), compared.tests());
    let below = |q: &[f64]| count(q.iter().filter(|&&q| q < fdr).count());
    let page = page.section("Summary").conclude(format!(
        "Of {} rows tested, {} differ in rhythm between the groups and {} in baseline, at a false \
         discovery rate of {fdr}. Against {}, {} gained a rhythm, {} lost one and {} changed in \
         amplitude or peak time. {}",
        count(compared.calls().iter().flatten().count()),
        below(compared.q_rhythm()),
        below(compared.q_baseline()),
        compared.groups().names()[0],
        count(compared.count(Call::Gained)),
        count(compared.count(Call::Lost)),
        count(compared.count(Call::Changed)),
        match compared.notes().is_empty() {
            true => "The other rows may still differ by less than this study can show.",
            false => "Read the notes in the summary below, since they limit what this shows.",
        }
    ));
    let bars = BarChart::new("What became of each rhythm", "Rows");
    let bars = Call::ALL.iter().fold(bars, |bars, &call| {
        bars.bar(call.name(), compared.count(call) as f64)
    });
    let histogram = p_histogram(
        "p-values for a change of rhythm",
        tests.iter().map(|t| t.p_rhythm),
    );
    (compared.notes().iter().fold(page, |page, note| page.note(&note.to_string())))
        .figure(&bars.draw().footnote(&threshold(compared)), "Gained, lost and changed rest on a test of the difference itself.")
        .figure(&histogram.draw().footnote(&threshold(compared)), "Changes pile up near 0, and the other rows should lie level, but for those with only a read or two. The dashed line is where all would lie by chance.")
}

fn top_rows(page: Page, rows: &Rows<'_>, parts: &[Part<'_>], compared: &Compared) -> Page {
    let (q, fdr) = (compared.q_rhythm(), compared.fdr_level());
    let top: Vec<usize> = compared
        .ranked()
        .into_iter()
        .filter(|&row| q[row] < fdr)
        .take(TOP_ROWS)
        .collect();
    if top.is_empty() {
        return page;
    }
    let page = (page.section("The clearest changes"))
        .paragraph("These are the changes of lowest p, with each group's cosine.");
    top.into_iter().fold(page, |page, row| {
        page.figure(&curves(rows, parts, compared, row), "")
    })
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
        ("Rhythms in common", &[Call::Same, Call::Unclear]),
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
        page = maps.into_iter().fold(page.section(title), |page, map| {
            page.figure(&map.footnote(&threshold(compared)), &caption)
        });
    }
    page
}

fn estimates(mut page: Page, rows: &Rows<'_>, groups: usize, compared: &Compared) -> Page {
    let (names, time) = (compared.groups().names(), &rows.time);
    // A group's own test can pass where the row's test of any rhythm does not.
    let cycles = |row: usize, group: usize| {
        compared.q_cycling_in(group)[row] < compared.fdr_level()
            && compared.calls()[row] != Some(Call::Arrhythmic)
    };
    let footnote = threshold(compared);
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
    page = (page.figure(&clock.draw().footnote(&footnote), "The rows that are rhythmic in each group, less those called arrhythmic. The sizes of the faces are no test of a difference.")).figure(
        &shifts.draw().footnote(&footnote),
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
        // The commonest calls come first, so that they do not hide the others.
        let calls: Vec<Call> = Call::ALL
            .into_iter()
            .rev()
            .filter(|&call| call != Call::Arrhythmic)
            .collect();
        let largest = calls
            .iter()
            .copied()
            .flat_map(with)
            .fold(0.0, |most: f64, (x, y)| most.max(x).max(y));
        let axis = |name: &str| format!("Amplitude in {name} ({})", rows.scale());
        let chart = LineChart::new("Amplitudes", axis(&names[0]), axis(name)).size(520, 440);
        let chart = calls
            .iter()
            .fold(chart, |chart, &call| chart.points(call.name(), with(call)));
        let chart = chart.guide([(0.0, 0.0), (largest, largest)]);
        page = page.figure(
            &chart.draw().footnote(&footnote),
            "Half of peak to trough. On the dashed line it is the same in both groups. Crowded points are thinned.",
        );
    }
    page
}

fn all_rows(page: Page, rows: &Rows<'_>, parts: &[Part<'_>], compared: &Compared) -> Page {
    let headings = rows.headings().chain(["call", "q rhythm", "q baseline"]);
    let mut columns: Vec<String> = headings.map(String::from).collect();
    let (peak, shift) = (rows.time.label("peak time"), rows.time.label("shift"));
    let mut amplitudes = Vec::new();
    for (group, name) in compared.groups().names().iter().enumerate() {
        amplitudes.push(columns.len());
        let own = ["amplitude", &peak, &shift, "baseline change"];
        columns.extend(
            own[..if group == 0 { 2 } else { 4 }]
                .iter()
                .map(|own| format!("{own}: {name}")),
        );
    }
    let mut order = compared.ranked();
    order.extend((0..rows.ids.len()).filter(|&row| compared.calls()[row].is_none()));
    let line = |&row: &usize| {
        let call = compared.calls()[row].map_or(compared.tests()[row].status.name(), Call::name);
        let mut cells: Vec<Cell> = rows.naming(row).chain([call.into()]).collect();
        cells
            .extend([compared.q_rhythm()[row], compared.q_baseline()[row]].map(Cell::rounded_down));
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
    let naming = rows.headings().count();
    let (call, q) = (naming, naming + 1);
    let plots = RowPlots {
        quoted: vec![call, q],
        footnote: threshold(compared),
        ..rows.plots(&order, parts, &[], |row, group| compared.rhythm(row, group))
    };
    let calls = Call::ALL.iter().map(ToString::to_string).collect();
    let peaks = amplitudes.iter().map(|amplitude| amplitude + 1);
    let listing = Listing::new(&columns)
        .names(naming)
        .groups(compared.groups().names())
        .filter("call", Filter::OneOf(calls), [call])
        .filter("q rhythm below", Filter::Below, [q])
        .filter("amplitude at least", Filter::AtLeast, amplitudes.iter().copied())
        .filter(&format!("{peak} from"), Filter::PartOfCycle(rows.time.period), peaks)
        .help(
            "Choose a row to plot it, or a heading to sort. “q rhythm” is for any change of amplitude \
             or peak time, and “q baseline” for a change of level. An amplitude is half of peak to \
             trough, in the units of the plot.",
        )
        .plots(plots);
    page.lookup(listing, order.iter().map(line))
}
