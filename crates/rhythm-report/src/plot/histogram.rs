use super::{
    Axis, Figure,
    canvas::{self, Grid, Key, Stroke},
    style::{INK, colour},
};

/// The distribution of some values: bars for one series, outlines for several.
///
/// ```
/// use rhythm_report::{Axis, Histogram};
///
/// let figure = Histogram::new("p-values", Axis::new("p").range(0.0, 1.0), "Rows")
///     .series("", [0.01, 0.02, 0.4, 0.9])
///     .uniform_guide()
///     .draw();
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Histogram {
    title: String,
    x: Axis,
    y_label: String,
    size: (f64, f64),
    bins: usize,
    shares: bool,
    uniform_guide: bool,
    keys: Vec<Key>,
    series: Vec<Vec<f64>>,
}

impl Histogram {
    /// An empty histogram with 20 bins, which divide the `x` axis evenly.
    pub fn new(title: impl Into<String>, x: impl Into<Axis>, y_label: impl Into<String>) -> Self {
        Self {
            title: title.into(),
            x: x.into(),
            y_label: y_label.into(),
            size: canvas::SIZE,
            bins: 20,
            shares: false,
            uniform_guide: false,
            keys: Vec::new(),
            series: Vec::new(),
        }
    }

    /// The size in pixels, without the legend; at least 240 × 180.
    pub fn size(self, width: u16, height: u16) -> Self {
        let size = canvas::size(width, height);
        Self { size, ..self }
    }

    /// The number of bins, from 1 to 500.
    pub fn bins(self, bins: usize) -> Self {
        let bins = bins.clamp(1, 500);
        Self { bins, ..self }
    }

    /// Shows the share of each series' values in a bin, instead of their number.
    pub fn shares(mut self) -> Self {
        self.shares = true;
        self
    }

    /// Marks the height that the first series would have if it were spread evenly.
    pub fn uniform_guide(mut self) -> Self {
        self.uniform_guide = true;
        self
    }

    /// Adds a series. An empty label has no key.
    pub fn series(mut self, label: &str, values: impl IntoIterator<Item = f64>) -> Self {
        self.keys.push(Key::solid(label));
        let shown = values.into_iter().filter(|&value| self.x.shows(value));
        self.series.push(shown.collect());
        self
    }

    /// Draws the histogram.
    pub fn draw(&self) -> Figure {
        let x = self.x.fit(self.series.iter().flatten().copied(), 0.0);
        let heights_of = |values: &Vec<f64>| {
            let inside = values.iter().filter(|&&value| x.contains(value));
            let counts = tally(inside.map(|&value| x.share(value)), self.bins);
            let total = if self.shares { values.len().max(1) } else { 1 };
            counts.iter().map(|&n| n as f64 / total as f64).collect()
        };
        let heights: Vec<Vec<f64>> = self.series.iter().map(heights_of).collect();
        let tallest = heights.iter().flatten().copied().fold(0.0, f64::max);
        let y = Axis::new(&self.y_label);
        let y = if self.shares || tallest > 5.0 {
            y
        } else {
            y.step(1.0)
        };
        let y = y.fit([0.0, 1.05 * if tallest > 0.0 { tallest } else { 1.0 }], 0.0);

        canvas::draw(&self.title, self.size, &self.keys, |canvas| {
            let panel = canvas.axes(x, y, Grid::Y);
            let corner = |bin: usize, height| {
                panel.at((panel.x.value_at(bin as f64 / self.bins as f64), height))
            };
            for (index, bars) in heights.iter().enumerate() {
                let tops =
                    (bars.iter().enumerate()).map(|(i, &h)| [corner(i, h), corner(i + 1, h)]);
                if heights.len() > 1 {
                    let outline: Vec<_> = tops.flatten().collect();
                    canvas.line(&outline, colour(index), 2.25, Stroke::Solid);
                    continue;
                }
                for [left, right] in tops {
                    let gap = 0.04 * (right.0 - left.0);
                    let foot = (right.0 - gap, corner(0, 0.0).1);
                    canvas.rectangle((left.0 + gap, left.1), foot, colour(index).mix(0.85));
                }
            }
            if let Some(bars) = heights.first().filter(|_| self.uniform_guide) {
                let even = bars.iter().sum::<f64>() / self.bins as f64;
                let ends = [corner(0, even), corner(self.bins, even)];
                canvas.line(&ends, INK, 1.5, Stroke::Dashed);
            }
        })
    }
}

/// Counts values between 0 and 1 in even bins. The last bin includes 1.
pub(super) fn tally(shares: impl Iterator<Item = f64>, bins: usize) -> Vec<usize> {
    let mut counts = vec![0; bins];
    for share in shares {
        counts[((share * bins as f64) as usize).min(bins - 1)] += 1;
    }
    counts
}
