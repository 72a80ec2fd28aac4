use super::{
    Axis, Figure,
    bar_chart::size_for,
    canvas::{self, Grid, Stroke},
    style::INK,
};

/// The dots drawn in one group.
const MOST_DOTS: usize = 400;

/// One line of dots a group, with its mean and the mean's interval. It suits groups too small for
/// a box.
///
/// ```
/// let figure = rhythm_report::DotPlot::new("Periods", "Period (h)")
///     .group("wild type", [24.1, 23.8, 24.4])
///     .mean(24.1, Some((23.4, 24.8)))
///     .draw();
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct DotPlot {
    title: String,
    axis: Axis,
    groups: Vec<Dots>,
}

#[derive(Clone, Debug)]
struct Dots {
    label: String,
    values: Vec<f64>,
    mean: Option<f64>,
    interval: Option<(f64, f64)>,
}

impl DotPlot {
    /// An empty plot.
    pub fn new(title: impl Into<String>, axis: impl Into<Axis>) -> Self {
        Self {
            title: title.into(),
            axis: axis.into(),
            groups: Vec::new(),
        }
    }

    /// Adds a group below the others. Only its first 400 values are drawn.
    pub fn group(mut self, label: &str, values: impl IntoIterator<Item = f64>) -> Self {
        let values = values
            .into_iter()
            .filter(|&value| self.axis.shows(value))
            .take(MOST_DOTS)
            .collect();
        self.groups.push(Dots {
            label: label.to_owned(),
            values,
            mean: None,
            interval: None,
        });
        self
    }

    /// Marks the mean of the last group added. An interval is cut off at the ends of the axis.
    pub fn mean(mut self, mean: f64, interval: Option<(f64, f64)>) -> Self {
        if let Some(last) = self.groups.last_mut() {
            last.mean = Some(mean).filter(|&mean| self.axis.shows(mean));
            last.interval =
                interval.filter(|&(low, high)| self.axis.shows(low) && self.axis.shows(high));
        }
        self
    }

    /// Draws the plot.
    pub fn draw(&self) -> Figure {
        let shown = self
            .groups
            .iter()
            .flat_map(|group| group.values.iter().chain(&group.mean));
        let x = self.axis.fit(shown.copied(), 0.08);
        let y = Axis::categories(self.groups.iter().map(|group| &group.label))
            .fit([], 0.0)
            .reversed();
        canvas::draw(&self.title, size_for(self.groups.len()), &[], |canvas| {
            let panel = canvas.axes(x, y, Grid::X);
            for (place, group) in self.groups.iter().enumerate() {
                let at = |value, offset: f64| panel.at((value, place as f64 + offset));
                for (number, &value) in group.values.iter().enumerate() {
                    // Steps of the golden ratio spread any number of dots evenly.
                    let offset = (0.5 + 0.618 * number as f64).fract() - 0.5;
                    canvas.marker(at(value, 0.5 * offset), 0, 3.5, 0.6);
                }
                if let Some((low, high)) = group.interval {
                    canvas.line(&[at(low, 0.0), at(high, 0.0)], INK, 1.5, Stroke::Solid);
                }
                if let Some(mean) = group.mean {
                    canvas.line(&[at(mean, -0.35), at(mean, 0.35)], INK, 2.5, Stroke::Solid);
                }
            }
        })
    }
}
