use std::f64::consts::TAU;

use rhythm_core::Rhythm;

use super::{
    Figure,
    canvas::{self, Key, Stroke},
    histogram::tally,
    style::{GRID, GUIDE, HPos, INK, TEXT, colour, fit_text},
};
use crate::{count, rounded};

/// Peak times on a clock face with time 0 at the top. A wedge's area is the number of peaks in it.
///
/// ```
/// let figure = rhythm_report::Clock::new("Peak times", "Peak time (h)", 24.0)
///     .series("", [23.5, 0.5, 1.0, 11.0])
///     .draw();
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Clock {
    title: String,
    label: String,
    period: f64,
    keys: Vec<Key>,
    series: Vec<Vec<usize>>,
}

const WEDGES: usize = 24;
const SPOKES: usize = 8;

impl Clock {
    /// An empty face, one `period` round. `label` names the times and their unit.
    pub fn new(title: impl Into<String>, label: impl Into<String>, period: f64) -> Self {
        Self {
            title: title.into(),
            label: label.into(),
            period,
            keys: Vec::new(),
            series: Vec::new(),
        }
    }

    /// Adds peak times, which are taken modulo the period. An empty label has no key.
    pub fn series(mut self, label: &str, times: impl IntoIterator<Item = f64>) -> Self {
        let turn = |time| Rhythm::wrap(time, self.period) / self.period;
        let turns = times.into_iter().map(turn).filter(|turn| turn.is_finite());
        self.series.push(tally(turns, WEDGES));
        self.keys.push(Key::solid(label));
        self
    }

    /// Draws the face.
    pub fn draw(&self) -> Figure {
        // A multiple of 4 at the rim leaves a whole number on the ring halfway out.
        let most = self.series.iter().flatten().copied().max().unwrap_or(0);
        let unit = 4 * 10_usize.pow(most.max(10).ilog10() - 1);
        let rim = most.max(1).next_multiple_of(unit);

        canvas::draw(&self.title, (canvas::SIZE.0, 440.0), &self.keys, |canvas| {
            let ((left, top), (right, bottom)) = canvas.free;
            let radius = (bottom - top - 70.0) / 2.0;
            let centre = (left.midpoint(right), top + 20.0 + radius);
            let at = |turn: f64, reach: f64| {
                let (sin, cos) = (TAU * turn).sin_cos();
                (
                    centre.0 + reach * radius * sin,
                    centre.1 - reach * radius * cos,
                )
            };
            let arc = |wedge: usize, reach: f64| {
                (0..=4).map(move |i| at((wedge as f64 + f64::from(i) / 4.0) / WEDGES as f64, reach))
            };
            for spoke in 0..SPOKES {
                let turn = spoke as f64 / SPOKES as f64;
                canvas.line(&[centre, at(turn, 1.0)], GRID, 1.0, Stroke::Solid);
                let time = rounded(turn * self.period, 3);
                canvas.text(&time, at(turn, 1.0 + 18.0 / radius), INK, HPos::Center);
            }
            for (reach, ink) in [(0.5, GRID), (1.0, GUIDE)] {
                let ring: Vec<_> = (0..WEDGES).flat_map(|wedge| arc(wedge, reach)).collect();
                canvas.line(&ring, ink, 1.0, Stroke::Solid);
            }
            let opacity = if self.series.len() > 1 { 0.2 } else { 0.45 };
            for (index, counts) in self.series.iter().enumerate() {
                let wedge = |(wedge, &n): (_, &usize)| arc(wedge, (n as f64 / rim as f64).sqrt());
                let mut outline: Vec<_> = counts.iter().enumerate().flat_map(wedge).collect();
                outline.push(outline[0]);
                canvas.polygon(outline.iter().copied(), colour(index).mix(opacity));
                canvas.line(&outline, colour(index), 1.75, Stroke::Solid);
            }
            if let [counts] = &self.series[..] {
                for (wedge, &n) in counts.iter().enumerate() {
                    let edge = at(wedge as f64 / WEDGES as f64, (n as f64 / rim as f64).sqrt());
                    canvas.line(&[centre, edge], colour(0), 0.75, Stroke::Solid);
                }
            }
            let (inner, outer) = (count(rim / 4), count(rim));
            let scale = format!("{}; rings at {inner} and {outer} rows", self.label);
            let scale = fit_text(&scale, TEXT, right - left);
            canvas.text(&scale, (centre.0, bottom - 6.0), INK, HPos::Center);
        })
    }
}
