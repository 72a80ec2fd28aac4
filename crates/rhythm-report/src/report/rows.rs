//! Plots of a table's own rows.

use ndarray::{Array2, ArrayView2, Axis as Dimension, CowArray, Ix2, concatenate};
use rhythm_core::{Annotation, Design, Error, Rhythm, Table};
use rhythm_prep::{Prepared, Transform};

use super::Time;
use crate::{Axis, Course, Figure, HeatMap, LineChart, RowPlots, count};

/// The rows whose plots are shown without being asked for.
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

impl Part<'_> {
    /// The `value` of each sample in order of time, to be plotted with as many other `parts`.
    fn points(&self, parts: usize, value: impl Fn(usize) -> f64) -> Vec<f64> {
        let neighbours = (self.design.samples() * parts).div_ceil(MOST_POINTS);
        let points = self.design.order().chunks(neighbours);
        points
            .map(|samples| mean(samples.iter().map(|&sample| value(sample))))
            .collect()
    }

    fn times(&self, parts: usize) -> Vec<f64> {
        self.points(parts, |sample| self.design.times()[sample])
    }
}

/// The values as they were tested.
pub(super) struct Rows<'a> {
    pub(super) ids: &'a [String],
    pub(super) annotations: &'a [Annotation],
    pub(super) values: CowArray<'a, f64, Ix2>,
    pub(super) prepared: &'a Prepared,
    pub(super) time: Time,
}

/// Checks that `table` has each of `rows`.
pub(super) fn check_rows(table: &Table, rows: &[usize]) -> Result<(), Error> {
    let last = rows.iter().max().filter(|&&last| last >= table.ids().len());
    last.map_or(Ok(()), |&row| {
        Error::check("a row index", row as f64, false, "within the table").map(drop)
    })
}

/// The mean of those that are finite.
pub(super) fn mean(values: impl Iterator<Item = f64> + Clone) -> f64 {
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

    /// A small plot of `row`, with each part's points and fitted curve.
    pub(super) fn curves(
        &self,
        row: usize,
        parts: &[Part<'_>],
        rhythm: impl Fn(usize) -> Option<Rhythm>,
    ) -> Figure {
        let symbol = self.annotations.first().map_or("", |own| &own.cells[row]);
        let title = format!("{} {symbol}", self.ids[row]);
        let mut chart =
            LineChart::new(title.trim_end(), self.time.axis("Time"), self.level()).size(345, 260);
        for (index, part) in parts.iter().enumerate() {
            let (label, design) = (part.name.unwrap_or_default(), &part.design);
            let values = part.points(parts.len(), |i| self.values[[row, part.columns[i]]]);
            chart = chart.points(label, part.times(parts.len()).into_iter().zip(values));
            if let Some(rhythm) = rhythm(index) {
                let steps = (32.0 * design.span() / rhythm.period).clamp(60.0, 600.0) as u16;
                let times = (0..=steps)
                    .map(|i| design.start() + design.span() * f64::from(i) / f64::from(steps));
                chart = chart.line(label, times.map(|time| (time, rhythm.value_at(time))));
            }
        }
        chart.draw()
    }

    fn level(&self) -> String {
        format!("Level ({})", self.scale())
    }

    /// The same plot for the page to draw of any row, given the `order` of the rows in its table.
    /// `adjusted` has the values of each part as the detectors saw them, where those differ.
    pub(super) fn plots<'a>(
        &'a self,
        order: &'a [usize],
        parts: &'a [Part<'_>],
        adjusted: &'a [Option<ArrayView2<'_, f64>>],
        rhythm: impl Fn(usize, usize) -> Option<Rhythm> + 'a,
    ) -> RowPlots<'a> {
        let mut views = vec!["as measured".to_owned()];
        if adjusted.iter().any(Option::is_some) {
            views.push("as adjusted for shared noise".to_owned());
        }
        let course = move |row: usize, (index, part): (usize, &Part<'_>)| {
            let measured = part.points(parts.len(), |i| self.values[[row, part.columns[i]]]);
            let adjusted = match adjusted.get(index) {
                Some(Some(values)) => part.points(parts.len(), |i| values[[row, i]]),
                _ => measured.clone(),
            };
            Course {
                views: vec![measured, adjusted],
                rhythm: rhythm(row, index),
            }
        };
        let series = |part: &Part<'_>| {
            (
                part.name.unwrap_or_default().to_owned(),
                part.times(parts.len()),
            )
        };
        RowPlots {
            time_label: self.time.label("Time"),
            level_label: self.level(),
            period: self.time.period,
            views,
            series: parts.iter().map(series).collect(),
            quoted: Vec::new(),
            footnote: String::new(),
            courses: Box::new(move |place| {
                parts
                    .iter()
                    .enumerate()
                    .map(|part| course(order[place], part))
                    .collect()
            }),
        }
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
            let (slices, times) = self.time.slices(&part.design);
            let scores = Array2::from_shape_fn((scores.nrows(), slices.len()), |(line, slice)| {
                slices[slice].map_or(f64::NAN, |time| scores[[line, time]])
            });
            let title = super::of_group(title, part.name);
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
