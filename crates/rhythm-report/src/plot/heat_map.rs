use std::ops::Range;

use ndarray::{Array2, ArrayView2, s};

use super::{
    Axis, Figure,
    axis::Scale,
    canvas::{self, Canvas, Grid},
    style::{HPos, INK, LABEL, RGBColor, TEXT, WHITE, fit_text},
};
use crate::rounded;

/// A matrix as colours, first row on top. Cell `[i, j]` is centred on `j` of the `x` axis and `i`
/// of the `y` axis. Gaps are grey, and cells smaller than a pixel are averaged, so the figure's size
/// does not grow with the matrix.
///
/// ```
/// use rhythm_report::{Axis, HeatMap};
///
/// let correlations = ndarray::array![[1.0, -0.4], [-0.4, 1.0]];
/// let times = Axis::categories(["0", "12"]).label("Time (h)");
/// let figure = HeatMap::new("Samples", correlations.view(), times.clone(), times)
///     .diverging("Correlation", 1.0)
///     .annotate(1)
///     .draw();
/// assert!(figure.to_string().contains("-0.4"));
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct HeatMap<'a> {
    title: String,
    values: ArrayView2<'a, f64>,
    x: Axis,
    y: Axis,
    colours: Axis,
    ramp: &'static [[f64; 3]],
    decimals: Option<usize>,
}

/// Cynthia Brewer's blue to red and white to blue, which colour-blind readers can follow.
const DIVERGING: &[[f64; 3]] = &[
    [33.0, 102.0, 172.0],
    [146.0, 197.0, 222.0],
    [247.0, 247.0, 247.0],
    [244.0, 165.0, 130.0],
    [178.0, 24.0, 43.0],
];
const SEQUENTIAL: &[[f64; 3]] = &[
    [247.0, 251.0, 255.0],
    [107.0, 174.0, 214.0],
    [8.0, 48.0, 107.0],
];
const GAP: RGBColor = RGBColor(150, 150, 150);

/// Shades in the palette, which has one more for gaps.
const SHADES: u8 = 41;

/// Picture elements to a pixel. Viewers that blur a picture as they stretch it then leave cells sharp.
const SHARPNESS: f64 = 1.5;

/// The most cells that have room for their numbers.
const MOST_ANNOTATED: usize = 14 * 14;

impl<'a> HeatMap<'a> {
    /// A map shaded from the smallest value to the largest.
    pub fn new(
        title: impl Into<String>,
        values: ArrayView2<'a, f64>,
        x: impl Into<Axis>,
        y: impl Into<Axis>,
    ) -> Self {
        Self {
            title: title.into(),
            values,
            x: x.into(),
            y: y.into(),
            colours: Axis::default(),
            ramp: SEQUENTIAL,
            decimals: None,
        }
    }

    /// Shades from blue at −`limit` through white to red at `limit`.
    pub fn diverging(mut self, legend: &str, limit: f64) -> Self {
        (self.colours, self.ramp) = (Axis::new(legend).range(-limit, limit), DIVERGING);
        self
    }

    /// Shades from white at `low` to dark blue at `high`.
    pub fn sequential(mut self, legend: &str, low: f64, high: f64) -> Self {
        (self.colours, self.ramp) = (Axis::new(legend).range(low, high), SEQUENTIAL);
        self
    }

    /// Writes each value in its cell, if the matrix is small enough.
    pub fn annotate(mut self, decimals: usize) -> Self {
        self.decimals = Some(decimals.min(6)).filter(|_| self.values.len() <= MOST_ANNOTATED);
        self
    }

    /// Draws the map.
    pub fn draw(&self) -> Figure {
        let (rows, columns) = self.values.dim();
        let cells = |axis: &Axis, count: usize| {
            let cells = axis.clone().range(-0.5, count.max(1) as f64 - 0.5);
            cells.fit([], 0.0)
        };
        let colours = self.colours.fit(self.values.iter().copied(), 0.0);
        let palette = self.palette();
        let height = (180.0 + 40.0 * rows as f64).clamp(300.0, 440.0);
        canvas::draw(&self.title, (canvas::SIZE.0, height), &[], |canvas| {
            canvas.free.1.0 -= 70.0;
            let (x, y) = (cells(&self.x, columns), cells(&self.y, rows).reversed());
            let panel = canvas.axes(x, y, Grid::None);
            let ((left, top), (right, bottom)) = panel.corners;
            let [height, width] = [bottom - top, right - left].map(|n| (n * SHARPNESS) as usize);
            let pixels = Array2::from_shape_fn((height, width), |(y, x)| {
                let patch = s![covered(y, height, rows), covered(x, width, columns)];
                let known = self
                    .values
                    .slice(patch)
                    .into_iter()
                    .filter(|v| v.is_finite());
                let (sum, count) = known.fold((0.0, 0.0), |(sum, n), v| (sum + v, n + 1.0));
                shade(&colours, sum / count)
            });
            canvas.picture(panel.corners, &pixels, &palette);
            colour_bar(canvas, &colours, &palette, right + 12.0, top..bottom);

            let Some(decimals) = self.decimals else {
                return;
            };
            for ((row, column), &value) in self.values.indexed_iter().filter(|c| c.1.is_finite()) {
                let RGBColor(red, green, _) = palette[usize::from(shade(&colours, value))];
                let is_dark = u16::from(red) + 2 * u16::from(green) < 340;
                let ink = if is_dark { WHITE } else { INK };
                let centre = panel.at((column as f64, row as f64));
                canvas.text(&format!("{value:.decimals$}"), centre, ink, HPos::Center);
            }
        })
    }

    fn palette(&self) -> Vec<RGBColor> {
        let blend = |shade: u8| {
            let at = f64::from(shade) / f64::from(SHADES - 1) * (self.ramp.len() - 1) as f64;
            let (from, to) = (self.ramp[at as usize], self.ramp[at.ceil() as usize]);
            let [red, green, blue] = [0, 1, 2].map(|i| from[i] + at.fract() * (to[i] - from[i]));
            RGBColor(red as u8, green as u8, blue as u8)
        };
        (0..SHADES).map(blend).chain([GAP]).collect()
    }
}

/// The cells, out of `cells`, that one of `pixels` stands for.
fn covered(pixel: usize, pixels: usize, cells: usize) -> Range<usize> {
    let start = pixel * cells / pixels;
    start..((pixel + 1) * cells / pixels).max(start + 1).min(cells)
}

fn shade(colours: &Scale, value: f64) -> u8 {
    match colours.share(value).clamp(0.0, 1.0) {
        share if share.is_nan() => SHADES,
        share => (share * f64::from(SHADES - 1)).round() as u8,
    }
}

fn colour_bar(canvas: &Canvas<'_>, colours: &Scale, palette: &[RGBColor], x: f64, y: Range<f64>) {
    let steps = Array2::from_shape_fn((8 * usize::from(SHADES), 1), |(line, _)| {
        SHADES - 1 - (line / 8) as u8
    });
    canvas.picture(((x, y.start), (x + 14.0, y.end)), &steps, palette);
    for share in [0.0, 0.5, 1.0] {
        let text = rounded(colours.value_at(share), 2).replace('-', "−");
        let height = y.end - share * (y.end - y.start);
        canvas.text(
            &fit_text(&text, TEXT, 52.0),
            (x + 18.0, height),
            INK,
            HPos::Left,
        );
    }
    let label = fit_text(colours.label(), LABEL, y.end - y.start + 40.0);
    canvas.upright_text(&label, (x + 58.0, y.start.midpoint(y.end)));
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pixels_cover_every_cell_in_order() {
        for (pixels, cells) in [(10, 3), (10, 10), (10, 47), (10, 0)] {
            let mut seen: Vec<usize> = (0..pixels)
                .flat_map(|p| covered(p, pixels, cells))
                .collect();
            seen.dedup();
            assert_eq!(seen, (0..cells).collect::<Vec<_>>());
        }
    }
}
