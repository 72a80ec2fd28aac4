use std::collections::HashSet;

use super::{
    Axis, Figure,
    canvas::{self, Canvas, Grid, Key, Panel, Stroke},
    style::{GUIDE, colour},
};

/// Lines and points against two axes. Series with the same label share a colour and a key; an
/// empty label has no key. A value that cannot be shown breaks its line.
///
/// ```
/// use rhythm_report::{Axis, LineChart};
///
/// let power = [(12.0, 0.31), (24.0, 0.74), (48.0, 0.97)];
/// let figure = LineChart::new("Power", Axis::new("Samples").log(), "Share found")
///     .line("omnibus", power)
///     .points("omnibus", power)
///     .guide([(12.0, 0.8), (48.0, 0.8)])
///     .draw();
/// assert!(figure.to_string().contains("omnibus"));
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct LineChart {
    title: String,
    x: Axis,
    y: Axis,
    size: (f64, f64),
    keys: Vec<Key>,
    series: Vec<(usize, Stroke, Pairs)>,
    guides: Vec<Pairs>,
}

type Pairs = Vec<(f64, f64)>;

/// The most markers in a series. Of more, those closest to another are left out.
const MOST_MARKERS: usize = 800;

impl LineChart {
    /// An empty chart.
    pub fn new(title: impl Into<String>, x: impl Into<Axis>, y: impl Into<Axis>) -> Self {
        Self {
            title: title.into(),
            x: x.into(),
            y: y.into(),
            size: canvas::SIZE,
            keys: Vec::new(),
            series: Vec::new(),
            guides: Vec::new(),
        }
    }

    /// A chart for ROC curves, given as pairs of false and true positive rates.
    pub fn roc(title: impl Into<String>) -> Self {
        let rate = |label| Axis::new(label).range(0.0, 1.0);
        Self::new(
            title,
            rate("False positive rate"),
            rate("True positive rate"),
        )
        .size(440, 400)
        .guide([(0.0, 0.0), (1.0, 1.0)])
    }

    /// A chart of the false discovery rate against a threshold.
    pub fn fdr(title: impl Into<String>, threshold: impl Into<Axis>) -> Self {
        let rate = Axis::new("False discovery rate").range(0.0, 1.0);
        Self::new(title, threshold, rate)
    }

    /// The size in pixels, without the legend; at least 240 × 180.
    pub fn size(self, width: u16, height: u16) -> Self {
        let size = canvas::size(width, height);
        Self { size, ..self }
    }

    /// Adds a solid line.
    pub fn line(self, label: &str, points: impl IntoIterator<Item = (f64, f64)>) -> Self {
        self.add(label, Stroke::Solid, points.into_iter().collect())
    }

    /// Adds a dashed line.
    pub fn dashed(self, label: &str, points: impl IntoIterator<Item = (f64, f64)>) -> Self {
        self.add(label, Stroke::Dashed, points.into_iter().collect())
    }

    /// Adds markers. Very many are thinned where they crowd.
    pub fn points(self, label: &str, points: impl IntoIterator<Item = (f64, f64)>) -> Self {
        self.add(label, Stroke::Markers, points.into_iter().collect())
    }

    /// Adds a thin grey line to judge the others by, such as what chance would give.
    pub fn guide(mut self, points: impl IntoIterator<Item = (f64, f64)>) -> Self {
        self.guides.push(points.into_iter().collect());
        self
    }

    fn add(mut self, label: &str, stroke: Stroke, points: Pairs) -> Self {
        let known = self.keys.iter().position(|key| key.label == label);
        let index = known.unwrap_or(self.keys.len());
        if known.is_none() {
            let (label, strokes) = (label.to_owned(), Vec::new());
            self.keys.push(Key { label, strokes });
        }
        self.keys[index].strokes.push(stroke);
        self.series.push((index, stroke, points));
        self
    }

    /// Draws the chart.
    pub fn draw(&self) -> Figure {
        let shown = |&(x, y): &(f64, f64)| self.x.shows(x) && self.y.shows(y);
        let all = || {
            let series = self.series.iter().map(|series| &series.2);
            series.chain(&self.guides).flatten().copied().filter(shown)
        };
        let x = self.x.fit(all().map(|point| point.0), 0.03);
        let y = self.y.fit(all().map(|point| point.1), 0.05);
        canvas::draw(&self.title, self.size, &self.keys, |canvas| {
            let panel = canvas.axes(x, y, Grid::Both);
            let trace = |points: &Pairs, colour, width, stroke| {
                for run in points.split(|point| !shown(point)) {
                    for part in clip(&panel, run) {
                        canvas.line(&part, colour, width, stroke);
                    }
                }
            };
            for guide in &self.guides {
                trace(guide, GUIDE, 1.25, Stroke::Dashed);
            }
            for (index, stroke, points) in &self.series {
                match stroke {
                    Stroke::Markers => scatter(canvas, &panel, *index, points),
                    _ => trace(points, colour(*index), 2.25, *stroke),
                }
            }
        })
    }
}

/// The parts of a line that lie within the axes, in pixels (Liang and Barsky's clipping).
fn clip(panel: &Panel, line: &[(f64, f64)]) -> Vec<Vec<canvas::Point>> {
    let mut parts: Vec<Vec<canvas::Point>> = Vec::new();
    for pair in line.windows(2) {
        let x = [0, 1].map(|end| panel.x.share(pair[end].0));
        let y = [0, 1].map(|end| panel.y.share(pair[end].1));
        let (mut enter, mut leave) = (0.0_f64, 1.0_f64);
        for [from, to] in [x, y] {
            let [a, b] = [-1e-9, 1.0 + 1e-9].map(|edge| (edge - from) / (to - from));
            (enter, leave) = (enter.max(a.min(b)), leave.min(a.max(b)));
        }
        if enter > leave {
            continue;
        }
        let [start, end] = [enter, leave].map(|along| {
            let share = |[from, to]: [f64; 2]| from + along * (to - from);
            panel.at((panel.x.value_at(share(x)), panel.y.value_at(share(y))))
        });
        match parts.last_mut() {
            Some(part) if part.last() == Some(&start) => part.push(end),
            _ => parts.push(vec![start, end]),
        }
    }
    parts
}

fn scatter(canvas: &Canvas<'_>, panel: &Panel, index: usize, points: &[(f64, f64)]) {
    let inside = |&&(x, y): &&(f64, f64)| panel.x.contains(x) && panel.y.contains(y);
    let mut places: Vec<_> = points.iter().filter(inside).map(|&p| panel.at(p)).collect();
    let (radius, opacity) = match places.len() {
        ..=60 => (3.5, 0.85),
        _ => (2.5, 0.6),
    };
    let mut cell = 2.0;
    while places.len() > MOST_MARKERS {
        let mut taken = HashSet::new();
        places.retain(|&(x, y)| taken.insert(((x / cell) as i32, (y / cell) as i32)));
        cell *= 1.25;
    }
    for place in places {
        canvas.marker(place, index, radius, opacity);
    }
}
