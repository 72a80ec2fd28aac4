//! Plots of a table's own rows.

use super::{Axis, Figure, HeatMap, LineChart, Time, count};
use crate::{
    Design, Rhythm,
    ndarray::{Array2, ArrayView2, Axis as Dimension, concatenate},
    prep::{Prepared, Transform},
};

/// The rows that get a plot of their own.
pub(super) const TOP_ROWS: usize = 9;

/// The points in one such plot, beyond which neighbours in time are averaged.
const MOST_POINTS: usize = 400;

/// A heat map has fewer pixels than this from top to bottom.
const MOST_LINES: usize = 5_000;

/// The samples of one group, or all samples.
pub(super) struct Part<'a> {
    pub(super) name: Option<&'a str>,
    pub(super) columns: Vec<usize>,
    pub(super) design: Design,
}

/// The values as they were tested.
pub(super) struct Rows<'a> {
    pub(super) ids: &'a [String],
    pub(super) annotations: &'a [crate::Annotation],
    pub(super) values: ArrayView2<'a, f64>,
    pub(super) prepared: &'a Prepared,
    pub(super) time: Time,
}

/// The mean of those that are finite.
fn mean(values: impl Iterator<Item = f64> + Clone) -> f64 {
    let known = values.filter(|value| value.is_finite());
    let count = known.clone().count() as f64;
    known
        .map(|value| value / count)
        .reduce(|a, b| a + b)
        .unwrap_or(f64::NAN)
}

/// Up to `most` of `items`, evenly spaced.
pub(super) fn thinned<T: Copy>(items: &[T], most: usize) -> Vec<T> {
    let stride = items.len().div_ceil(most.max(1)).max(1);
    items.iter().copied().step_by(stride).collect()
}

impl Rows<'_> {
    pub(super) fn scale(&self) -> &'static str {
        match self.prepared.transform.transform() {
            _ if self.prepared.is_standardised() => "SD",
            Transform::Counts => "log2 count",
            Transform::Log2 => "log2 value",
            _ => "input units",
        }
    }

    /// One small plot for each of `rows`, with each part's points and fitted curve.
    pub(super) fn curves(
        &self,
        rows: &[usize],
        parts: &[Part<'_>],
        remark: impl Fn(usize) -> String,
        rhythm: impl Fn(usize, usize) -> Option<Rhythm>,
    ) -> Figure {
        let plot = |&row: &usize| {
            let title = format!("{}  ({})", self.ids[row], remark(row));
            let level = format!("Level ({})", self.scale());
            let mut chart = LineChart::new(title, self.time.axis("Time"), level).size(356, 260);
            for (
                index,
                Part {
                    name,
                    columns,
                    design,
                },
            ) in parts.iter().enumerate()
            {
                let label = name.unwrap_or_default();
                let neighbours = (design.samples() * parts.len()).div_ceil(MOST_POINTS);
                let points = design.order().chunks(neighbours).map(|samples| {
                    let time = mean(samples.iter().map(|&i| design.times()[i]));
                    (
                        time,
                        mean(samples.iter().map(|&i| self.values[[row, columns[i]]])),
                    )
                });
                chart = chart.points(label, points);
                if let Some(rhythm) = rhythm(row, index) {
                    let steps = (32.0 * design.span() / rhythm.period).clamp(60.0, 600.0) as u16;
                    let times = (0..=steps)
                        .map(|i| design.start() + design.span() * f64::from(i) / f64::from(steps));
                    chart = chart.line(label, times.map(|time| (time, rhythm.value_at(time))));
                }
            }
            chart.draw()
        };
        Figure::grid(&rows.iter().map(plot).collect::<Vec<_>>(), 3)
    }

    /// One heat map for each part, with `rows` from top to bottom. Replicates are averaged, and a row
    /// is centred in each part but has one scale in all of them.
    pub(super) fn heat_maps(&self, title: &str, rows: &[usize], parts: &[Part<'_>]) -> Vec<Figure> {
        let shown = thinned(rows, MOST_LINES);
        let centred: Vec<_> = parts
            .iter()
            .map(|part| self.centred(&shown, part))
            .collect();
        let views: Vec<_> = centred.iter().map(|part| part.view()).collect();
        let all = concatenate(Dimension(1), &views).unwrap_or_default();
        let sds = all.map_axis(Dimension(1), |row| {
            let size = mean(row.iter().map(|value| value.abs()));
            size * mean(row.iter().map(|value| (value / size).powi(2))).sqrt()
        });
        let names = match rows.len() {
            ..=20 => Axis::categories(rows.iter().map(|&row| &self.ids[row])),
            _ => Axis::new(format!("{} rows, by peak time", count(rows.len()))).ticks([]),
        };
        let draw = |(part, centred): (&Part<'_>, Array2<f64>)| {
            let scores = centred / sds.view().insert_axis(Dimension(1));
            let (title, times) = (
                super::of_group(title, part.name),
                self.time.columns(&part.design),
            );
            let map = HeatMap::new(title, scores.view(), times, names.clone());
            map.diverging("Level (SD from the mean)", 2.0).draw()
        };
        parts.iter().zip(centred).map(draw).collect()
    }

    fn centred(
        &self,
        rows: &[usize],
        Part {
            columns, design, ..
        }: &Part<'_>,
    ) -> Array2<f64> {
        let shape = (rows.len(), design.distinct_times().len());
        let mut means = Array2::from_shape_fn(shape, |(line, time)| {
            let samples = &design.order()[design.replicates()[time].clone()];
            mean(
                samples
                    .iter()
                    .map(|&i| self.values[[rows[line], columns[i]]]),
            )
        });
        for mut line in means.rows_mut() {
            line -= mean(line.iter().copied());
        }
        means
    }
}
