//! The values of every row, packed for the page's script to draw.
//!
//! Each row is one record, in Base64 of its own so that it can be read alone. A record has the lowest
//! level and the step between levels; then, for each series, the cosine's period, peak, amplitude and
//! baseline, and one byte for each point of each view. Other numbers are little-endian `f32`.

use base64::{Engine, prelude::BASE64_STANDARD};
use rhythm_core::Rhythm;
use serde_json::{Value, json};

use super::cell::embedded;
use crate::plot::series_colour;

/// The byte of a missing value. Those below it are levels, each under a pixel tall in a plot.
const GAP: u8 = u8::MAX;

/// How to plot any row of a [`Listing`](super::Listing).
pub struct RowPlots<'a> {
    /// The label of the horizontal axis.
    pub time_label: String,
    /// The label of the vertical axis.
    pub level_label: String,
    /// Ticks fall on quarters of this period, where those are whole numbers.
    pub period: f64,
    /// The name of each version of the values, such as "as measured". Each gets a plot.
    pub views: Vec<String>,
    /// The label and the rising times of each series, such as a group. They are overlaid.
    pub series: Vec<(String, Vec<f64>)>,
    /// The table's columns whose cells are written in the plot.
    pub quoted: Vec<usize>,
    /// A last line for every plot.
    pub footnote: String,
    /// The course of each series, for the row at this place in the table.
    pub courses: Box<dyn Fn(usize) -> Vec<Course> + 'a>,
}

/// One series of one row.
#[derive(Clone, Debug)]
pub struct Course {
    /// For each view, the value at each of the series' times; NaN for a gap.
    pub views: Vec<Vec<f64>>,
    /// The curve to draw through them.
    pub rhythm: Option<Rhythm>,
}

impl RowPlots<'_> {
    /// The size of the JSON with this many rows.
    pub(super) fn bytes(&self, rows: usize) -> usize {
        embedded(self.describe(String::new())).len() + rows * self.record_length()
    }

    /// The JSON with as many of `rows` as fit in `room` bytes, and their number.
    pub(super) fn to_json(&self, rows: usize, room: usize) -> (Value, usize) {
        let rows = rows.min(room.saturating_sub(self.bytes(0)) / self.record_length());
        let (mut records, start) = (String::new(), self.span().0);
        for place in 0..rows {
            BASE64_STANDARD.encode_string(self.record(&(self.courses)(place), start), &mut records);
        }
        (self.describe(records), rows)
    }

    fn span(&self) -> (f64, f64) {
        range(self.series.iter().flat_map(|series| &series.1))
    }

    fn record_length(&self) -> usize {
        let series = self
            .series
            .iter()
            .map(|(_, times)| 16 + self.views.len() * times.len());
        4 * (8 + series.sum::<usize>()).div_ceil(3)
    }

    fn describe(&self, records: String) -> Value {
        let series = self.series.iter().enumerate().map(|(index, (label, times))| {
            json!({ "label": label, "colour": series_colour(index), "times": times })
        });
        json!({
            "timeLabel": self.time_label,
            "levelLabel": self.level_label,
            "period": self.period,
            "views": self.views,
            "series": series.collect::<Value>(),
            "quoted": self.quoted,
            "footnote": self.footnote,
            "start": self.span().0,
            "end": self.span().1,
            "recordLength": self.record_length(),
            "records": records,
        })
    }

    /// What `courses` lacks is a gap, so that all records have one length.
    fn record(&self, courses: &[Course], start: f64) -> Vec<u8> {
        let (low, high) = range(courses.iter().flat_map(|own| own.views.iter().flatten()));
        let step = (high - low) / f64::from(GAP - 1);
        let floats = |numbers: &[f64]| -> Vec<u8> {
            numbers
                .iter()
                .flat_map(|&number| (number as f32).to_le_bytes())
                .collect()
        };
        let mut record = floats(&[low, step]);
        for (series, (_, times)) in self.series.iter().enumerate() {
            let course = courses.get(series);
            // Counted from the first time and the lowest level, these need few digits.
            let cosine = course.and_then(|own| own.rhythm).map_or([0.0; 4], |own| {
                let peak = Rhythm::wrap(own.peak_time - start, own.period);
                [own.period, peak, own.amplitude, own.baseline - low]
            });
            record.extend(floats(&cosine));
            for view in 0..self.views.len() {
                let values = course.and_then(|own| own.views.get(view));
                record.extend((0..times.len()).map(|point| {
                    let value = values
                        .and_then(|own| own.get(point))
                        .filter(|own| own.is_finite());
                    value.map_or(GAP, |value| ((value - low) / step).round() as u8)
                }));
            }
        }
        record
    }
}

/// The least and the greatest of those that are finite.
fn range<'a>(numbers: impl Iterator<Item = &'a f64>) -> (f64, f64) {
    let known = numbers.filter(|number| number.is_finite());
    known.fold((f64::NAN, f64::NAN), |(low, high), &number| {
        (low.min(number), high.max(number))
    })
}
