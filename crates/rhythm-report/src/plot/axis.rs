use super::style::{TEXT, fit_text, text_width};
use crate::rounded;

/// An axis: its label, with the unit, and how it is scaled. A string converts into a linear axis
/// that fits the data.
///
/// ```
/// use rhythm_report::Axis;
///
/// let time = Axis::new("Time (h)").step(6.0);
/// let p = Axis::new("p-value").log().range(1e-6, 1.0);
/// ```
#[derive(Clone, Debug, Default)]
pub struct Axis {
    label: String,
    log: bool,
    upright: bool,
    range: Option<(f64, f64)>,
    step: Option<f64>,
    ticks: Option<Vec<(f64, String)>>,
}

/// Beyond this size, differences between values would overflow.
const LARGEST: f64 = 1e305;

/// The longest tick label, in pixels.
const WIDEST_LABEL: f64 = 200.0;

impl Axis {
    /// A linear axis that fits the data.
    pub fn new(label: impl Into<String>) -> Self {
        Self {
            label: label.into(),
            ..Self::default()
        }
    }

    /// An axis with one named place for each label, at 0, 1, 2 and so on.
    pub fn categories(labels: impl IntoIterator<Item = impl Into<String>>) -> Self {
        let places = (0..).map(f64::from);
        let ticks: Vec<_> = places.zip(labels.into_iter().map(Into::into)).collect();
        Self::default()
            .range(-0.5, ticks.len().max(1) as f64 - 0.5)
            .ticks(ticks)
    }

    /// Replaces the label.
    #[must_use]
    pub fn label(self, label: impl Into<String>) -> Self {
        let label = label.into();
        Self { label, ..self }
    }

    /// Makes it logarithmic.
    #[must_use]
    pub fn log(self) -> Self {
        Self { log: true, ..self }
    }

    /// Turns the tick labels of a horizontal axis upright, so that long names fit.
    #[must_use]
    pub fn upright(mut self) -> Self {
        self.upright = true;
        self
    }

    /// Fixes its ends, unless they are out of order or cannot be shown.
    #[must_use]
    pub fn range(self, low: f64, high: f64) -> Self {
        let range = Some((low, high));
        Self { range, ..self }
    }

    /// Puts the ticks of a linear axis at multiples of `step`, thinned where they would crowd.
    #[must_use]
    pub fn step(self, step: f64) -> Self {
        let step = Some(step).filter(|step| step.is_normal() && *step > 0.0);
        Self { step, ..self }
    }

    /// Names the ticks, in ascending order. They are thinned where they would crowd.
    #[must_use]
    pub fn ticks(self, ticks: impl IntoIterator<Item = (f64, String)>) -> Self {
        let shorten = |(at, text): (f64, String)| (at, fit_text(&text, TEXT, WIDEST_LABEL));
        let ticks = Some(ticks.into_iter().map(shorten).collect());
        Self { ticks, ..self }
    }

    pub(super) fn shows(&self, value: f64) -> bool {
        value.abs() < LARGEST && (!self.log || value > 0.0)
    }

    /// Settles the ends: those given, or the extremes of `values` and a `margin` of their distance.
    pub(super) fn fit(&self, values: impl IntoIterator<Item = f64>, margin: f64) -> Scale {
        let mut scale = Scale {
            axis: self.clone(),
            low: f64::INFINITY,
            high: f64::NEG_INFINITY,
            reversed: false,
            ticks: Vec::new(),
        };
        let usable = |&(low, high): &(f64, f64)| self.shows(low) && self.shows(high) && low < high;
        let (values, margin) = match self.range.filter(usable) {
            Some((low, high)) => (vec![low, high], 0.0),
            None => (values.into_iter().collect(), margin),
        };
        for value in values.into_iter().filter(|&value| self.shows(value)) {
            scale.low = scale.low.min(scale.linear(value));
            scale.high = scale.high.max(scale.linear(value));
        }
        if scale.low > scale.high {
            (scale.low, scale.high) = (0.0, 1.0);
        }
        let (size, span) = (
            scale.low.abs().max(scale.high.abs()),
            scale.high - scale.low,
        );
        let room = match size {
            ..1e-290 => 1.0,
            _ if span < 1e-11 * size => 0.1 * size,
            _ => margin * span,
        };
        scale.low -= room;
        scale.high += room;
        scale
    }
}

impl From<&str> for Axis {
    fn from(label: &str) -> Self {
        Self::new(label)
    }
}

impl From<String> for Axis {
    fn from(label: String) -> Self {
        Self::new(label)
    }
}

/// An axis whose ends are settled. `low` and `high` are logarithms on a log axis.
#[derive(Clone, Debug)]
pub(super) struct Scale {
    axis: Axis,
    low: f64,
    high: f64,
    reversed: bool,
    ticks: Vec<(f64, String)>,
}

impl Scale {
    pub(super) fn label(&self) -> &str {
        &self.axis.label
    }

    /// Whether the ticks' labels stand upright.
    pub(super) fn is_upright(&self) -> bool {
        self.axis.upright
    }

    /// Each tick's value and label.
    pub(super) fn ticks(&self) -> impl Iterator<Item = (f64, String)> {
        // Numbers get a true minus sign; names keep their hyphens.
        let minus = if self.axis.ticks.is_some() {
            "-"
        } else {
            "−"
        };
        (self.ticks.iter()).map(move |(value, label)| (*value, label.replace('-', minus)))
    }

    /// Where `value` lies on an axis drawn from `start` to `end`, or the nearer of those.
    pub(super) fn place(&self, value: f64, start: f64, end: f64) -> f64 {
        let share = self.share(value).clamp(0.0, 1.0);
        let share = if self.reversed { 1.0 - share } else { share };
        // A value that has no place, such as a negative one on a log axis, goes to the start.
        start + share.max(0.0) * (end - start)
    }

    /// Runs from high to low, as the rows of a table do on a vertical axis.
    pub(super) fn reversed(self) -> Self {
        let reversed = true;
        Self { reversed, ..self }
    }

    fn linear(&self, value: f64) -> f64 {
        if self.axis.log { value.log10() } else { value }
    }

    /// How far along the axis `value` lies: 0 at the low end and 1 at the high end.
    pub(super) fn share(&self, value: f64) -> f64 {
        (self.linear(value) - self.low) / (self.high - self.low)
    }

    /// The inverse of [`Scale::share`].
    pub(super) fn value_at(&self, share: f64) -> f64 {
        let linear = self.low + share * (self.high - self.low);
        if self.axis.log {
            10_f64.powf(linear)
        } else {
            linear
        }
    }

    pub(super) fn contains(&self, value: f64) -> bool {
        (-1e-9..=1.0 + 1e-9).contains(&self.share(value))
    }

    pub(super) fn widest_tick(&self) -> f64 {
        let widths = self.ticks.iter().map(|(_, text)| text_width(text, TEXT));
        widths.fold(0.0, f64::max)
    }

    /// Chooses the ticks for a length in pixels. `room` says how much of it a label takes.
    pub(super) fn with_ticks(mut self, length: f64, room: impl Fn(&Self) -> f64) -> Self {
        let most = (length / 44.0).clamp(4.0, 9.0) as usize;
        self.ticks = match &self.axis.ticks {
            Some(ticks) => ticks.clone(),
            None if self.axis.log => self.log_ticks(most),
            None => {
                let label = |at: f64| (at, rounded(at, 12));
                let steps = self.multiples(self.axis.step, most);
                steps.into_iter().map(label).collect()
            }
        };
        self.ticks = (self
            .ticks
            .iter()
            .filter(|tick| self.contains(tick.0))
            .cloned())
        .collect();

        let nearest = (self.ticks.windows(2))
            .map(|pair| length * (self.share(pair[1].0) - self.share(pair[0].0)).abs())
            .fold(f64::INFINITY, f64::min);
        let stride = ((room(&self) / nearest).ceil() as usize).max(1);
        self.ticks = self.ticks.into_iter().step_by(stride).collect();
        self
    }

    /// Multiples of `step` doubled until few are left, or else of a round number.
    fn multiples(&self, step: Option<f64>, most: usize) -> Vec<f64> {
        let span = self.high - self.low;
        let step = match step.filter(|&step| step <= span) {
            Some(step) => step * (span / step / most as f64).log2().ceil().max(0.0).exp2(),
            None => {
                let unit = 10_f64.powf(span.log10().floor());
                let few_enough = |step: &f64| span / unit / step + 1e-9 < most.max(5) as f64;
                unit * [0.2, 0.5, 1.0, 2.0]
                    .into_iter()
                    .find(few_enough)
                    .unwrap_or(5.0)
            }
        };
        let first = (self.low / step - 1e-9).ceil();
        (0..32).map(|i| (first + f64::from(i)) * step).collect()
    }

    fn log_ticks(&self, most: usize) -> Vec<(f64, String)> {
        let within_decade: &[f64] = match self.high - self.low {
            ..1.0 => &[1.0, 1.5, 2.0, 3.0, 4.0, 5.0, 7.0],
            ..2.2 => &[1.0, 2.0, 5.0],
            _ => {
                let power = |exponent: f64| (10_f64.powf(exponent), power_of_ten(exponent));
                let exponents = self.multiples(Some(1.0), most);
                return exponents.into_iter().map(power).collect();
            }
        };
        let decades = (0..4).map(|i| 10_f64.powf(self.low.floor() + f64::from(i)));
        let values = decades.flat_map(|decade| within_decade.iter().map(move |m| m * decade));
        values.map(|at| (at, rounded(at, 3))).collect()
    }
}

fn power_of_ten(exponent: f64) -> String {
    const DIGITS: [char; 10] = ['⁰', '¹', '²', '³', '⁴', '⁵', '⁶', '⁷', '⁸', '⁹'];
    if exponent.abs() <= 4.0 {
        return format!(
            "{:.*}",
            (-exponent).max(0.0) as usize,
            10_f64.powf(exponent)
        );
    }
    let raise = |c: char| c.to_digit(10).map_or('⁻', |digit| DIGITS[digit as usize]);
    let raised: String = exponent.to_string().chars().map(raise).collect();
    format!("10{raised}")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn labels(axis: Axis, values: [f64; 2]) -> Vec<String> {
        let scale = axis.fit(values, 0.0).with_ticks(300.0, |_| 20.0);
        scale.ticks.into_iter().map(|tick| tick.1).collect()
    }

    #[test]
    fn ticks_are_round_numbers() {
        let plain = labels(Axis::default(), [-0.21, 0.61]);
        assert_eq!(plain, ["-0.2", "0", "0.2", "0.4", "0.6"]);
        let hours = labels(Axis::default().step(6.0), [18.0, 65.0]);
        assert_eq!(hours, ["24", "36", "48", "60"]);
        let log = labels(Axis::default().log(), [1e-9, 1.0]);
        assert_eq!(log, ["10⁻⁸", "10⁻⁶", "0.0001", "0.01", "1"]);
    }

    #[test]
    fn extreme_ranges_still_get_ticks() {
        for ends in [
            [0.0, 0.0],
            [1e300, -1e300],
            [1e-300, 2e-300],
            [7.0, 7.0 + 1e-14],
        ] {
            assert!(labels(Axis::default(), ends).len() >= 2, "{ends:?}");
        }
    }
}
