//! Dates, with or without a time of day, and durations that count days.

use jiff::{
    Span, SpanTotal, Unit,
    civil::DateTime,
    fmt::{strtime, temporal::Pieces},
};

use super::{Form, TimeUnit, Times};
use crate::{Problem, names, numbers};

/// The order of the numbers in a date such as `03/04/05`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DateOrder {
    /// 3 April 2005
    DayFirst,
    /// 4 March 2005
    MonthFirst,
    /// 5 April 2003
    YearFirst,
}

const ORDERS: [DateOrder; 3] = [
    DateOrder::DayFirst,
    DateOrder::MonthFirst,
    DateOrder::YearFirst,
];

/// What may follow a date, once its marks have become spaces.
const CLOCKS: [&str; 6] = [
    "%H %M %S",
    "%H %M",
    "",
    "%I %M %S %p",
    "%I %M %p",
    "%H %M %S %f",
];

/// No date and time is longer, and a hostile cell then costs little.
const LONGEST: usize = 64;

#[derive(Clone, Copy)]
struct Moment {
    local: DateTime,
    /// Seconds ahead of UTC.
    offset: i32,
}

pub(crate) fn is_date(cell: &str) -> bool {
    ORDERS.iter().any(|&order| moment(cell, order).is_some())
}

/// Hours since the midnight that starts the first day, or the cell that is in the way.
pub(super) fn read(cells: &[&str], order: Option<DateOrder>) -> Result<Times, (usize, Problem)> {
    let read_as = |order| {
        let each = cells.iter().enumerate();
        let moments = each.map(|(at, cell)| moment(cell, order).ok_or(at));
        moments
            .collect::<Result<Vec<_>, _>>()
            .map(|all| since_midnight(&all))
    };
    let (mut found, mut farthest) = (None::<Times>, 0);
    for order in order.map_or_else(|| customary_orders(cells[0]).to_vec(), |order| vec![order]) {
        match (read_as(order), &found) {
            (Err(at), _) => farthest = farthest.max(at),
            (Ok(times), None) => found = Some(times),
            (Ok(times), Some(first)) => {
                let mut pairs = times.values.iter().zip(&first.values);
                if let Some(at) = pairs.position(|(a, b)| a != b) {
                    return Err((at, Problem::AmbiguousDate(names::excerpt(cells[at]))));
                }
            }
        }
    }
    found.ok_or_else(|| (farthest, Problem::NotATime(names::excerpt(cells[farthest]))))
}

/// A short year comes first only with hyphens, and a month never does with points. R turns every
/// mark into a point, and puts an `X` in front.
fn customary_orders(cell: &str) -> &'static [DateOrder] {
    match cell.chars().find(|c| !c.is_ascii_digit()) {
        Some('.') => &ORDERS[..1],
        Some('-') if !cell.contains(|c: char| c.is_ascii_lowercase() && !"apm".contains(c)) => {
            &ORDERS
        }
        _ => &ORDERS[..2],
    }
}

fn since_midnight(moments: &[Moment]) -> Times {
    let first = moments.iter().min_by_key(|moment| moment.local);
    let Moment { local, offset } = *first.expect("there is a cell");
    let hours = |moment: &Moment| {
        let seconds = moment
            .local
            .duration_since(local.start_of_day())
            .as_secs_f64();
        (seconds.round() - f64::from(moment.offset - offset)) / 3600.0
    };
    Times {
        values: moments.iter().map(hours).collect(),
        unit: Some(TimeUnit::Hours),
        form: Form::Date,
        notes: vec![format!(
            "time 0 is the first midnight, at the start of {}",
            local.date()
        )],
    }
}

fn moment(cell: &str, order: DateOrder) -> Option<Moment> {
    if !(6..=LONGEST).contains(&cell.len()) {
        return None;
    }
    let cell = numbers::plain_digits(cell);
    let cell = cell.strip_prefix('X').unwrap_or(&cell);
    let cell = cell.strip_suffix(" UTC").unwrap_or(cell);
    // Eight digits alone are as likely an accession.
    if let Some(iso) = Pieces::parse(cell)
        .ok()
        .filter(|_| cell.contains(['-', 'T']))
    {
        return Some(Moment {
            local: iso.date().to_datetime(iso.time().unwrap_or_default()),
            offset: iso.to_numeric_offset().map_or(0, |offset| offset.seconds()),
        });
    }
    let fields = cell.split([' ', ',', '-', '/', '.', ':', '_']);
    let fields: Vec<&str> = fields.filter(|field| !field.is_empty()).collect();
    let (date, spaced) = (date_format(cell, &fields, order)?, fields.join(" "));
    let parse = |clock| {
        strtime::parse(format!("{date} {clock}"), &spaced)
            .ok()?
            .to_datetime()
            .ok()
    };
    Some(Moment {
        local: CLOCKS.into_iter().find_map(parse)?,
        offset: 0,
    })
}

/// The `strptime` format of the first three fields, unless a time of day is among them.
fn date_format(cell: &str, fields: &[&str], order: DateOrder) -> Option<String> {
    let &[first, second, third, ..] = fields else {
        return None;
    };
    let (before_clock, _) = cell.split_once(':').unwrap_or((cell, ""));
    let clock_fields = cell[before_clock.len()..].split(|c: char| !c.is_alphanumeric());
    let after_colon = clock_fields.filter(|field| !field.is_empty()).count();
    if after_colon > 0 && fields.len() < after_colon + 4 {
        return None;
    }
    let year = |field: &str| match field.len() {
        2 => Some("%y"),
        4 => Some("%Y"),
        _ => None,
    };
    let month = |field: &str| {
        let format = if field.len() > 3 { "%B" } else { "%b" };
        field.starts_with(char::is_alphabetic).then_some(format)
    };
    let mark = cell.chars().find(|c| !c.is_ascii_digit())?;
    let is_marked =
        "-/.".contains(mark) && cell.starts_with(&[first, second, third].join(&mark.to_string()));
    Some(match (month(first), month(second), order) {
        (Some(month), ..) => format!("{month} %d {}", year(third)?),
        (_, Some(month), _) if first.len() == 4 => format!("%Y {month} %d"),
        (_, Some(month), _) => format!("%d {month} {}", year(third)?),
        _ if !is_marked => return None,
        _ if first.len() == 4 => "%Y %m %d".to_owned(),
        (.., DateOrder::DayFirst) => format!("%d %m {}", year(third)?),
        (.., DateOrder::MonthFirst) => format!("%m %d {}", year(third)?),
        (.., DateOrder::YearFirst) => format!("{} %m %d", year(first)?),
    })
}

/// The hours in `1.04:00:00`, `1 days 04:00:00`, `1d 4h` or `PT28H`.
pub(super) fn duration(text: &str) -> Option<f64> {
    if text.len() > LONGEST {
        return None;
    }
    let hours = |span: &str| {
        let total = SpanTotal::from(Unit::Hour).days_are_24_hours();
        span.parse::<Span>().ok()?.total(total).ok()
    };
    // In Python's `-1 day, 23:30:00` the minus belongs to the days alone.
    if let Some((days, rest)) = text.split_once(" day").filter(|_| text.contains(':')) {
        let clock = rest.trim_start_matches(['s', ',', ' ', '+']);
        return Some(24.0 * f64::from(days.parse::<i32>().ok()?) + hours(clock)?);
    }
    match text.split_once('.') {
        Some((days, clock)) if days.parse::<i32>().is_ok() && clock.matches(':').count() == 2 => {
            hours(&format!("{days}d {clock}"))
        }
        _ if text.starts_with("PT") => hours(text),
        _ if text.contains('d') && names::shape(text).matches('0').count() > 1 => hours(text),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_dates_as_they_are_written() {
        for cells in [
            ["2021-03-13 08:00:00", "2021-03-14 13:30:00"],
            ["2021-03-13T08:00:00Z", "2021-03-14T13:29:59.999Z"],
            ["2021-03-13T08:00+01:00", "2021-03-14T14:30+02:00"],
            ["2021/03/13 8:00", "2021/03/14 13:30"],
            ["X2021.03.13.08.00.00", "X2021.03.14.13.30.00"],
            ["13/03/21 08:00", "14/03/21 13:30"],
            ["3/13/2021 8:00 AM", "3/14/2021 1:30:00 pm"],
            ["01.03.2021 08:00", "02.03.2021 13:30"],
            ["3 Mar 21 08:00:00", "4 Mar 21 13:30:00"],
            ["03-MAR-21 08:00", "04-MAR-21 13:30"],
            ["February 28, 2021 08:00", "March 1, 2021 13:30"],
        ] {
            assert_eq!(read(&cells, None).unwrap().values, [8.0, 37.5], "{cells:?}");
        }
    }

    #[test]
    fn an_open_order_is_refused_until_it_is_given() {
        let cells = ["01/02/2021 08:00", "02/02/2021 08:00"];
        assert!(matches!(
            read(&cells, None),
            Err((1, Problem::AmbiguousDate(_)))
        ));
        let second = |order| read(&cells, Some(order)).unwrap().values[1];
        assert_eq!(second(DateOrder::DayFirst), 32.0);
        assert_eq!(second(DateOrder::MonthFirst), 31.0 * 24.0 + 8.0);
    }

    #[test]
    fn other_numbers_are_not_dates() {
        for cell in [
            "08:10:12",
            "3/5 08:00:00",
            "5 Mar 08:00:00",
            "20240305",
            "1_2_10",
            "1.04:00:00",
        ] {
            assert!(!is_date(cell), "{cell}");
        }
    }

    #[test]
    fn durations_count_their_days() {
        for text in [
            "1.04:30:00",
            "1 days 04:30:00",
            "1 day, 4:30:00",
            "1d4h30m",
            "PT28H30M",
        ] {
            assert_eq!(duration(text), Some(28.5), "{text}");
        }
        assert_eq!(duration("-1.00:30:00"), Some(-24.5));
        assert_eq!(duration("-1 days +23:30:00"), Some(-0.5));
        assert_eq!(duration("-1 day, 23:30:00"), Some(-0.5));
    }
}
