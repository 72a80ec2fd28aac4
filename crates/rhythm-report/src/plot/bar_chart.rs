use super::{
    Axis, Figure,
    canvas::{self, Grid, Stroke},
    style::{GUIDE, HPos, INK, WHITE, colour},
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
    bars: Vec<Bar>,
}

#[derive(Clone, Copy, Debug)]
struct Bar {
    value: f64,
    margin: f64,
    is_muted: bool,
}

impl BarChart {
    /// An empty chart.
    pub fn new(title: impl Into<String>, axis: impl Into<Axis>) -> Self {
        Self {
            title: title.into(),
            axis: axis.into(),
            labels: Vec::new(),
            bars: Vec::new(),
        }
    }

    /// Adds a bar below the others.
    pub fn bar(mut self, label: &str, value: f64) -> Self {
        self.labels.push(label.to_owned());
        self.bars.push(Bar {
            value,
            margin: 0.0,
            is_muted: false,
        });
        self
    }

    /// Gives the last bar an error bar that reaches this far to either side.
    pub fn margin(mut self, margin: f64) -> Self {
        if let Some(bar) = self.bars.last_mut().filter(|_| margin.is_finite()) {
            bar.margin = margin.abs();
        }
        self
    }

    /// Draws the last bar in grey, if its length should not be trusted.
    pub fn muted(mut self, is_muted: bool) -> Self {
        if let Some(bar) = self.bars.last_mut() {
            bar.is_muted = is_muted;
        }
        self
    }

    /// Draws the chart.
    pub fn draw(&self) -> Figure {
        let with_room_for_text = self.bars.iter().map(|bar| 1.2 * (bar.value + bar.margin));
        let x = self.axis.fit(with_room_for_text.chain([0.0]), 0.0);
        let y = Axis::categories(&self.labels).fit([], 0.0).reversed();
        canvas::draw(&self.title, size_for(self.bars.len()), &[], |canvas| {
            let panel = canvas.axes(x, y, Grid::X);
            for (
                place,
                &Bar {
                    value,
                    margin,
                    is_muted,
                },
            ) in self.bars.iter().enumerate()
            {
                let at = |value, offset: f64| panel.at((value, place as f64 + offset));
                let end = if self.axis.shows(value) { value } else { 0.0 };
                let (fill, ink) = match is_muted {
                    true => (GUIDE.mix(0.4), INK),
                    false => (colour(0).mix(0.85), WHITE),
                };
                canvas.rectangle(at(0.0, -0.33), at(end, 0.33), fill);
                if margin > 0.0 {
                    let (low, high) = (end - margin, end + margin);
                    let cap = |side| [at(side, -0.15), at(side, 0.15)];
                    for line in [[at(low, 0.0), at(high, 0.0)], cap(low), cap(high)] {
                        canvas.line(&line, INK, 1.25, Stroke::Solid);
                    }
                }
                let text = match value {
                    0.0..1e15 if value.fract() == 0.0 => count(value as usize),
                    _ => rounded(value, 3),
                };
                let (x, y) = at((end + margin).max(0.0), 0.0);
                let inside = at((end - margin).max(0.0), 0.0).0 - 6.0;
                match panel.corners.1.0 - x {
                    ..40.0 => canvas.text(&text, (inside, y), ink, HPos::Right),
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
