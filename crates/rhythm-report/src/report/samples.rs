//! What an analysis learnt of the samples.

use rhythm_core::{SharedNoise, Table};

use super::{
    MOST_GROUPS, of_group,
    rows::{Part, Rows, mean},
};
use crate::{Axis, Cell, LineChart, Page, count, rounded};

/// The hidden factors of a group that are shown.
const MOST_FACTORS: usize = 3;

/// More samples than this are plotted, but not listed.
const MOST_LISTED: usize = 200;

/// Adds the section. `shared` has the noise of each of `parts`, where that was learnt.
pub(super) fn section(
    page: Page,
    table: &Table,
    rows: &Rows<'_>,
    parts: &[Part<'_>],
    shared: &[Option<&SharedNoise>],
) -> Page {
    let reads = |column: usize| -> f64 {
        table
            .values()
            .column(column)
            .iter()
            .filter(|count| count.is_finite())
            .sum()
    };
    let transform = &rows.prepared.transform;
    let reads: Vec<f64> = (0..transform.size_factors().len()).map(reads).collect();
    let learnt: Vec<_> = (parts.iter().zip(shared).take(MOST_GROUPS))
        .filter_map(|(part, &shared)| Some((part, shared?)))
        .collect();
    if reads.is_empty() && learnt.is_empty() {
        return page;
    }

    let names = table.sample_names();
    let mut page = page.section("Samples");
    let left_out: Vec<&str> = transform.left_out().map(|column| &*names[column]).collect();
    if !left_out.is_empty() {
        page = page.note(&format!(
            "Left out for having too few reads: {}.",
            left_out.join(", ")
        ));
    }
    if !learnt.is_empty() {
        page = outliers(page, names, &learnt);
    }
    if !reads.is_empty() {
        let most = reads.iter().fold(1.0, |most: f64, &own| most.max(own));
        let (label, unit) = if most < 1e6 {
            ("Reads", 1.0)
        } else {
            ("Reads (millions)", 1e6)
        };
        let axis = Axis::new(label).range(0.0, 1.1 * most / unit);
        let chart = LineChart::new("Library sizes", rows.time.axis("Time"), axis);
        let chart = parts.iter().take(MOST_GROUPS).fold(chart, |chart, part| {
            let sizes = part.columns.iter().map(|&column| reads[column] / unit);
            against_time(chart, part, part.name.unwrap_or_default(), sizes)
        });
        page = page.figure(
            &chart.draw(),
            "Each point is a sample. The counts were scaled to even these differences out.",
        );
    }
    if !learnt.is_empty() {
        page = noise(page, rows, &learnt);
    }

    let mut columns = vec!["sample".to_owned(), rows.time.label("time")];
    columns.extend(parts[0].name.map(|_| "group".to_owned()));
    columns.extend(
        reads
            .first()
            .map(|_| ["reads", "size factor"].map(String::from))
            .into_iter()
            .flatten(),
    );
    columns.extend(learnt.first().map(|_| "weight".to_owned()));
    let mut lines = Vec::new();
    for (part, shared) in parts.iter().zip(shared) {
        for &sample in part.design.order() {
            let (column, time) = (part.columns[sample], part.design.times()[sample]);
            let mut line = vec![Cell::from(&*names[column]), rounded(time, 6).into()];
            line.extend(part.name.map(Cell::from));
            if let Some(&reads) = reads.get(column) {
                line.extend([
                    Cell::from(reads as usize),
                    transform.size_factors()[column].into(),
                ]);
            }
            line.extend(
                learnt
                    .first()
                    .map(|_| Cell::from(shared.map(|own| own.sample_weights[sample]))),
            );
            lines.push(line);
        }
    }
    match lines.len() {
        ..=MOST_LISTED => page.table(&columns, lines),
        samples => page.paragraph(&format!(
            "The {} samples are too many to list.",
            count(samples)
        )),
    }
}

fn against_time(
    chart: LineChart,
    part: &Part<'_>,
    label: &str,
    values: impl Iterator<Item = f64>,
) -> LineChart {
    chart.points(label, part.design.times().iter().copied().zip(values))
}

fn outliers(page: Page, names: &[String], learnt: &[(&Part<'_>, &SharedNoise)]) -> Page {
    let outlying = learnt.iter().flat_map(|(part, shared)| {
        shared.outlying_samples().map(|sample| {
            format!(
                "{} ({:.2})",
                names[part.columns[sample]], shared.sample_weights[sample]
            )
        })
    });
    match outlying.collect::<Vec<_>>().join(", ") {
        list if list.is_empty() => page.paragraph(
            "No sample is outlying: each counts at least a third as much as a typical one.",
        ),
        list => page.note(&format!(
            "These samples are outlying, and count for little: {list}. A typical sample counts 1."
        )),
    }
}

fn noise(page: Page, rows: &Rows<'_>, learnt: &[(&Part<'_>, &SharedNoise)]) -> Page {
    let weights = learnt.iter().flat_map(|(_, shared)| &shared.sample_weights);
    let most = weights.fold(1.0, |most: f64, &own| most.max(own));
    let axis = Axis::new("Weight (typical sample = 1)").range(0.0, 1.1 * most);
    let chart = LineChart::new("Sample weights", rows.time.axis("Time"), axis);
    let chart = learnt.iter().fold(chart, |chart, (part, shared)| {
        against_time(
            chart,
            part,
            part.name.unwrap_or_default(),
            shared.sample_weights.iter().copied(),
        )
    });
    let page = page.figure(
        &chart.draw(),
        "A sample that is noisier than the others counts less.",
    );

    let with_factors = learnt
        .iter()
        .filter(|(_, shared)| shared.factors.nrows() > 0);
    with_factors.fold(page, |page, (part, shared)| {
        let title = of_group("Hidden factors", part.name);
        let mut chart = LineChart::new(
            title,
            rows.time.axis("Time"),
            "Value (arbitrary sign and scale)",
        );
        for (number, factor) in (1..=MOST_FACTORS).zip(shared.factors.rows()) {
            let (label, design) = (format!("factor {number}"), &part.design);
            let means = design.replicates().iter().map(|places| {
                let samples = &design.order()[places.clone()];
                mean(samples.iter().map(|&sample| factor[sample]))
            });
            chart = chart.line(&label, design.distinct_times().iter().copied().zip(means));
            chart = against_time(chart, part, &label, factor.iter().copied());
        }
        let caption = format!(
            "Patterns that many rows share, strongest first; lines join the means of replicates. \
             The analysis {shared}. A factor that \
             singles out some samples may be a batch or a contamination."
        );
        page.figure(&chart.draw(), &caption)
    })
}
