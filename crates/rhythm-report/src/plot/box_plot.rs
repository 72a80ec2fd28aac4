use super::{
    Axis, Figure,
    bar_chart::size_for,
    canvas::{self, Grid, Stroke},
    style::{GUIDE, INK, colour},
};

/// One horizontal box a group: the quartiles and median, with whiskers to the furthest values
/// within 1.5 box lengths. Values beyond the whiskers are not drawn.
///
/// ```
/// let figure = rhythm_report::BoxPlot::new("Peak time", "Error (h)")
///     .group("jtk", [-1.0, 0.0, 1.0, 2.0])
///     .group("arser", [-0.5, 0.1, 0.2, 0.6])
///     .guide(0.0)
///     .draw();
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct BoxPlot {
    title: String,
    axis: Axis,
    guide: Option<f64>,
    labels: Vec<String>,
    boxes: Vec<Option<[f64; 5]>>,
}

impl BoxPlot {
    /// An empty plot.
    pub fn new(title: impl Into<String>, axis: impl Into<Axis>) -> Self {
        Self {
            title: title.into(),
            axis: axis.into(),
            guide: None,
            labels: Vec::new(),
            boxes: Vec::new(),
        }
    }

    /// Adds a box below the others.
    pub fn group(mut self, label: &str, values: impl IntoIterator<Item = f64>) -> Self {
        let shown = values.into_iter().filter(|&value| self.axis.shows(value));
        self.boxes.push(five_numbers(shown.collect()));
        self.labels.push(label.to_owned());
        self
    }

    /// Adds a box from the ends of its whiskers and its three quartiles, in ascending order.
    pub fn summary(mut self, label: &str, numbers: [f64; 5]) -> Self {
        let shown = numbers.iter().all(|&value| self.axis.shows(value));
        self.boxes.push(shown.then_some(numbers));
        self.labels.push(label.to_owned());
        self
    }

    /// Marks one value, such as no error, with a line.
    pub fn guide(mut self, value: f64) -> Self {
        self.guide = Some(value).filter(|&value| self.axis.shows(value));
        self
    }

    /// Draws the plot.
    pub fn draw(&self) -> Figure {
        let ends = self.boxes.iter().flatten().flatten().copied();
        let x = self.axis.fit(ends.chain(self.guide), 0.04);
        let y = Axis::categories(&self.labels).fit([], 0.0).reversed();
        canvas::draw(&self.title, size_for(self.boxes.len()), &[], |canvas| {
            let panel = canvas.axes(x, y, Grid::X);
            if let Some(value) = self.guide {
                let ends = [-1.0, self.boxes.len() as f64].map(|place| panel.at((value, place)));
                canvas.line(&ends, GUIDE, 1.25, Stroke::Dashed);
            }
            for (place, numbers) in self.boxes.iter().enumerate() {
                let Some([low, first, median, third, high]) = *numbers else {
                    continue;
                };
                let at = |value, offset: f64| panel.at((value, place as f64 + offset));
                let line = |ends: [_; 2], width| canvas.line(&ends, INK, width, Stroke::Solid);
                line([at(low, 0.0), at(first, 0.0)], 1.25);
                line([at(third, 0.0), at(high, 0.0)], 1.25);
                canvas.rectangle(at(first, -0.3), at(third, 0.3), colour(5).mix(0.8));
                line([at(median, -0.3), at(median, 0.3)], 2.5);
            }
        })
    }
}

/// The lower whisker, the three quartiles and the upper whisker.
fn five_numbers(mut values: Vec<f64>) -> Option<[f64; 5]> {
    values.sort_by(f64::total_cmp);
    let last = values.len().checked_sub(1)? as f64;
    let [first, median, third] = [0.25, 0.5, 0.75].map(|share| {
        let at: f64 = share * last;
        let (below, above) = (values[at as usize], values[at.ceil() as usize]);
        below + at.fract() * (above - below)
    });
    let reach = 1.5 * (third - first);
    let low = values.iter().find(|&&value| value >= first - reach)?;
    let high = values.iter().rfind(|&&value| value <= third + reach)?;
    Some([low.min(first), first, median, third, high.max(third)])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn whiskers_stop_short_of_outliers() {
        let numbers = five_numbers(vec![100.0, 1.0, 2.0, 3.0, 4.0, 5.0]);
        assert_eq!(numbers, Some([1.0, 2.25, 3.5, 4.75, 5.0]));
        assert_eq!(five_numbers(Vec::new()), None);
    }
}
