use super::{
    Axis, Figure,
    canvas::{self, Grid},
    style::{HPos, INK, WHITE, colour},
};
use crate::{count, rounded};

/// Horizontal bars from zero, each with its value written beside it.
///
/// ```
/// let figure = rhythm_report::BarChart::new("Calls", "Rows")
///     .bar("gained", 120.0)
///     .bar("lost", 1450.0)
///     .draw();
/// assert!(figure.to_string().contains("1,450"));
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct BarChart {
    title: String,
    axis: Axis,
    labels: Vec<String>,
    values: Vec<f64>,
}

impl BarChart {
    /// An empty chart.
    pub fn new(title: impl Into<String>, axis: impl Into<Axis>) -> Self {
        Self {
            title: title.into(),
            axis: axis.into(),
            labels: Vec::new(),
            values: Vec::new(),
        }
    }

    /// Adds a bar below the others.
    pub fn bar(mut self, label: &str, value: f64) -> Self {
        self.labels.push(label.to_owned());
        self.values.push(value);
        self
    }

    /// Draws the chart.
    pub fn draw(&self) -> Figure {
        let with_room_for_text = self.values.iter().map(|value| 1.2 * value);
        let x = self.axis.fit(with_room_for_text.chain([0.0]), 0.0);
        let y = Axis::categories(&self.labels).fit([], 0.0).reversed();
        canvas::draw(&self.title, size_for(self.values.len()), &[], |canvas| {
            let panel = canvas.axes(x, y, Grid::X);
            for (place, &value) in self.values.iter().enumerate() {
                let at = |value, offset: f64| panel.at((value, place as f64 + offset));
                let end = if self.axis.shows(value) { value } else { 0.0 };
                canvas.rectangle(at(0.0, -0.33), at(end, 0.33), colour(0).mix(0.85));
                let text = match value {
                    0.0..1e15 if value.fract() == 0.0 => count(value as usize),
                    _ => rounded(value, 3),
                };
                let (x, y) = at(end.max(0.0), 0.0);
                match panel.corners.1.0 - x {
                    ..40.0 => canvas.text(&text, (x - 6.0, y), WHITE, HPos::Right),
                    _ => canvas.text(&text, (x + 6.0, y), INK, HPos::Left),
                }
            }
        })
    }
}

/// The size of a plot with one line for each of `categories`.
pub(super) fn size_for(categories: usize) -> (f64, f64) {
    let line = if categories <= 12 { 32.0 } else { 22.0 };
    (
        canvas::SIZE.0,
        110.0 + line * categories.clamp(2, 200) as f64,
    )
}
