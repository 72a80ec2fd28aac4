//! One cell of a worksheet as text.

use std::io::{self, Write};

use calamine::{Data, ExcelDateTime};
use jiff::{SignedDuration, Unit, civil::DateTime};

use crate::write::put_text;

/// A workbook keeps a time of day as a fraction of a day in January 1900.
const FIRST_DATE: f64 = 31.0;

pub(super) fn put(text: &mut Vec<u8>, value: &Data) -> io::Result<()> {
    match value {
        Data::String(words) | Data::DateTimeIso(words) => put_text(text, words, b'\t'),
        Data::Int(number) => write!(text, "{number}")?,
        Data::Float(number) => write!(text, "{number}")?,
        Data::Bool(truth) => write!(text, "{}", if *truth { "TRUE" } else { "FALSE" })?,
        Data::Error(error) => put_text(text, &error.to_string(), b'\t'),
        Data::DurationIso(words) => match words.parse::<SignedDuration>() {
            Ok(duration) => put_duration(text, duration.as_secs_f64())?,
            Err(_) => put_text(text, words, b'\t'),
        },
        Data::DateTime(time) if time.is_duration() || time.as_f64().abs() < FIRST_DATE => {
            put_duration(text, time.as_f64() * 86_400.0)?;
        }
        Data::DateTime(serial) => match date(serial) {
            Some(date) if date == date.start_of_day() => write!(text, "{}", date.date())?,
            Some(date) => write!(text, "{} {}", date.date(), date.time())?,
            None => write!(text, "{}", serial.as_f64())?,
        },
        Data::Empty => {}
    }
    Ok(())
}

fn put_duration(text: &mut Vec<u8>, seconds: f64) -> io::Result<()> {
    let sign = if seconds <= -0.5 { "-" } else { "" };
    let seconds = seconds.abs().round() as u64;
    let (hours, minutes) = (seconds / 3600, seconds / 60 % 60);
    write!(text, "{sign}{hours}:{minutes:02}:{:02}", seconds % 60)
}

/// To the nearest second, since the number behind 02:00 is often a little less.
fn date(serial: &ExcelDateTime) -> Option<DateTime> {
    if !(FIRST_DATE..3e6).contains(&serial.as_f64()) {
        return None;
    }
    let (year, month, day, hour, minute, second, milli) = serial.to_ymd_hms_milli();
    let midnight = DateTime::new(year as i16, month as i8, day as i8, 0, 0, 0, 0).ok()?;
    let time = SignedDuration::from_hours(hour.into())
        + SignedDuration::from_mins(minute.into())
        + SignedDuration::from_secs(second.into())
        + SignedDuration::from_millis(milli.into());
    midnight.checked_add(time).ok()?.round(Unit::Second).ok()
}
