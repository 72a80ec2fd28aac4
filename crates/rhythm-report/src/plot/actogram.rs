use super::{
    Axis, Figure,
    canvas::{self, Grid},
    style::INK,
};

/// Bars in one day: half hours.
const BARS: usize = 48;

/// The days drawn. More would be thinner than a line.
const MOST_DAYS: usize = 60;

/// The share of bars that are cut off at the top, so that one burst does not flatten the rest.
const CLIPPED: f64 = 0.02;

/// A double-plotted actogram. Each line shows one day and then the next, so a period shorter than a
/// day drifts to the left, and a longer one to the right. Days start at multiples of their length.
///
/// ```
/// let counts = (0..240).map(|hour| (f64::from(hour), f64::from(hour % 23 < 9)));
/// let figure = rhythm_report::Actogram::new("Fly 7", "Time (h)", 24.0, counts).draw();
/// assert!(figure.to_string().contains("Fly 7"));
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Actogram {
    title: String,
    x: Axis,
    day: f64,
    /// The number of the first day, counting from 0.
    first_day: f64,
    /// The mean of each bar, from the first day on. NaN where there is none.
    bars: Vec<f64>,
}

impl Actogram {
    /// Takes pairs of time and activity, in any order. Only the first 60 days are drawn.
    pub fn new(
        title: impl Into<String>,
        time: impl Into<Axis>,
        day: f64,
        activity: impl IntoIterator<Item = (f64, f64)>,
    ) -> Self {
        let in_days = activity
            .into_iter()
            .map(|(time, value)| (time / day, value));
        let known: Vec<_> = in_days
            .filter(|(days, value)| days.is_finite() && value.is_finite())
            .collect();
        let first_day = known
            .iter()
            .map(|point| point.0.floor())
            .reduce(f64::min)
            .unwrap_or(0.0);
        let mut totals = vec![(0.0, 0.0); MOST_DAYS * BARS];
        for (days, value) in known {
            // Times may have been rounded down from the start of a bar.
            if let Some((sum, count)) =
                totals.get_mut(((days - first_day) * BARS as f64 + 1e-3) as usize)
            {
                (*sum, *count) = (*sum + value, *count + 1.0);
            }
        }
        totals.truncate(
            totals
                .iter()
                .rposition(|total| total.1 > 0.0)
                .map_or(0, |last| last + 1),
        );
        let mut bars: Vec<f64> = totals.iter().map(|(sum, count)| sum / count).collect();
        // A sample that lasts longer than a bar fills the empty ones that follow.
        let width = bars
            .chunk_by(|_, next| next.is_nan())
            .map(<[f64]>::len)
            .rev()
            .skip(1)
            .min()
            .unwrap_or(1);
        for run in bars.chunk_by_mut(|_, next| next.is_nan()) {
            let value = run[0];
            run.iter_mut().take(width).for_each(|bar| *bar = value);
        }
        Self {
            title: title.into(),
            x: time.into(),
            day,
            first_day,
            bars,
        }
    }

    /// Each bar's height, from 0 to 1.
    fn heights(&self) -> Vec<f64> {
        let mut sorted: Vec<f64> = self
            .bars
            .iter()
            .copied()
            .filter(|bar| bar.is_finite())
            .collect();
        sorted.sort_by(f64::total_cmp);
        let low = sorted.first().copied().unwrap_or(0.0);
        let high = sorted
            .get(((1.0 - CLIPPED) * sorted.len() as f64) as usize)
            .copied()
            .unwrap_or(0.0);
        let height = |bar: &f64| ((bar - low) / (high - low)).clamp(0.0, 1.0);
        self.bars
            .iter()
            .map(height)
            .map(|height| if height.is_nan() { 0.0 } else { height })
            .collect()
    }

    /// Draws the actogram.
    pub fn draw(&self) -> Figure {
        let (heights, days) = (self.heights(), self.bars.len().div_ceil(BARS).max(1));
        let x = self
            .x
            .clone()
            .range(0.0, 2.0 * self.day)
            .step(self.day / 2.0)
            .fit([], 0.0);
        let label = |day: usize| {
            (
                day as f64 + 0.5,
                (self.first_day + day as f64 + 1.0).to_string(),
            )
        };
        let ticks = (0..days).step_by(days.div_ceil(8)).map(label);
        let y = Axis::new("Day")
            .range(0.0, days as f64)
            .ticks(ticks)
            .fit([], 0.0)
            .reversed();
        let size = (356.0, (110.0 + 8.0 * days as f64).max(280.0));
        canvas::draw(&self.title, size, &[], |canvas| {
            let panel = canvas.axes(x, y, Grid::X);
            for day in 0..days {
                let line = &heights[day * BARS..heights.len().min((day + 2) * BARS)];
                let at = |bar: usize, height: f64| {
                    panel.at((
                        self.day * bar as f64 / BARS as f64,
                        day as f64 + 1.0 - 0.9 * height,
                    ))
                };
                let (mut outline, mut bar) = (vec![at(0, 0.0)], 0);
                for level in line.chunk_by(|a, b| a == b) {
                    outline.extend([at(bar, level[0]), at(bar + level.len(), level[0])]);
                    bar += level.len();
                }
                outline.push(at(bar, 0.0));
                canvas.polygon(outline, INK.mix(1.0));
            }
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn hourly_samples_fill_their_hour_and_gaps_stay_empty() {
        let hours = [(49.0, 4.0), (48.0, 2.0), (50.0, f64::NAN), (51.0, 0.0)];
        let actogram = Actogram::new("", "", 24.0, hours);
        assert_eq!(actogram.first_day, 2.0);
        assert_eq!(actogram.heights(), [0.5, 0.5, 1.0, 1.0, 0.0, 0.0, 0.0]);
    }

    #[test]
    fn draws_whatever_it_is_given() {
        for day in [24.0, 0.0, -1.0, f64::NAN, f64::INFINITY] {
            for points in [
                &[][..],
                &[(0.0, 1.0)],
                &[(0.0, 1e308), (1e300, 1.0), (0.1, 1e308), (3.0, -1e308)],
            ] {
                let svg = Actogram::new("<b>", "", day, points.iter().copied())
                    .draw()
                    .to_string();
                assert!(!svg.contains("<b>") && !svg.contains("NaN"));
            }
        }
    }
}
