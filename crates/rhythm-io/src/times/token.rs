//! The numbers in one name, and what the words around each say about it.

use std::ops::Range;

use super::{TimeUnit, calendar, conditions};
use crate::{names, numbers};

/// What marks a number as a time, from the surest to the least sure.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Mark {
    /// `ZT4`, `CT18`
    Cycle,
    /// `4h`, `18min`, `hour4`, `08:30`
    Unit,
    /// `T4`, `time_4`, `LL24`, and `X4` as R writes a number
    Letter,
    /// `4`, `4_rep2`
    Leading,
}

#[derive(Clone, Debug)]
pub(super) struct Token {
    pub(super) mark: Mark,
    pub(super) value: f64,
    pub(super) unit: Option<TimeUnit>,
    /// The marking word before the number, in lower case.
    pub(super) prefix: String,
    /// The digits after a point, which may yet turn out to number replicates.
    pub(super) decimals: String,
    pub(super) dash: Dash,
    /// Whether the number follows another, as in `0_5h`.
    pub(super) follows_number: bool,
    /// The number with its marks.
    pub(super) span: Range<usize>,
}

/// What stands right before a number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Dash {
    None,
    /// `-4`, `wt_-4h`
    Minus,
    /// `ZT-4`, or R's `X.4` and `ZT.4`: a minus or a separator, as the other names will tell.
    Unclear,
}

const LETTERS: [&str; 9] = [
    "x",
    "t",
    "tp",
    "time",
    "timepoint",
    "point",
    "ll",
    "dd",
    "ld",
];

/// Every way of reading a number in `name` as a time. `name` has been through
/// [`numbers::plain_digits`].
pub(super) fn tokens(name: &str) -> Vec<Token> {
    let plain = |mark, value, span| Token {
        mark,
        value,
        unit: None,
        prefix: String::new(),
        decimals: String::new(),
        dash: Dash::None,
        follows_number: false,
        span,
    };
    if let Some(value) = bare_number(name) {
        let decimals = name.split_once('.').map_or("", |(_, after)| after).into();
        let token = plain(Mark::Leading, value, 0..name.len());
        return vec![Token { decimals, ..token }];
    }
    if let Some(hours) = calendar::duration(name) {
        let (unit, token) = (
            Some(TimeUnit::Hours),
            plain(Mark::Unit, hours, 0..name.len()),
        );
        return vec![Token { unit, ..token }];
    }
    let (mut tokens, mut end) = (Vec::new(), 0);
    // No real name has more numbers, and a hostile one then costs little.
    for _ in 0..16 {
        let Some(start) = name[end..].find(|c: char| c.is_ascii_digit()) else {
            break;
        };
        let start = end + start;
        let before = &name[..start];
        let (word, word_start) = word_before(before);
        let counts = conditions::counts_replicates(&word) && word.len() > 1;
        let attached = before.ends_with(char::is_alphabetic);
        let number = scan_number(&name[start..], !(counts && attached));
        end = start + number.length;
        let (unit, unit_length) = unit_after(&name[end..]);
        let number_start = before.strip_suffix('-').map_or(start, str::len);
        let token = |mark, span| Token {
            decimals: number.decimals.to_owned(),
            dash: dash(before, &word),
            follows_number: before.strip_suffix('_').is_some_and(ends_with_digit),
            unit: number.is_clock.then_some(TimeUnit::Hours),
            ..plain(mark, number.value, span)
        };
        let prefixed = |mark, unit: Option<TimeUnit>, length| Token {
            prefix: word.clone(),
            unit,
            ..token(mark, word_start..end + length)
        };
        if word == "zt" || word == "ct" {
            // One letter after ZT4 is a sex or a replicate, unless it is h.
            let unit = unit.filter(|&unit| unit == TimeUnit::Hours || unit_length > 2);
            let length = if unit.is_some() { unit_length } else { 0 };
            tokens.push(prefixed(
                Mark::Cycle,
                unit.or(Some(TimeUnit::Hours)),
                length,
            ));
        } else if unit.is_some() || number.is_clock {
            let unit = if number.is_clock {
                Some(TimeUnit::Hours)
            } else {
                unit
            };
            let from = if LETTERS.contains(&&*word) {
                word_start
            } else {
                number_start
            };
            tokens.push(Token {
                unit,
                ..token(Mark::Unit, from..end + unit_length)
            });
        } else if let Some(unit) = TimeUnit::from_word(&word).filter(|_| word.len() > 1) {
            tokens.push(prefixed(Mark::Unit, Some(unit), 0));
        }
        if LETTERS.contains(&&*word) && (word != "x" || word_start == 0) {
            tokens.push(prefixed(Mark::Letter, None, 0));
        } else if number_start == 0 {
            tokens.push(token(Mark::Leading, 0..end));
        }
    }
    tokens.retain(|token| token.value.abs() < 1e100);
    tokens
}

/// The time in a cell that holds nothing else.
pub(super) fn whole_cell(cell: &str) -> Option<(f64, Option<TimeUnit>)> {
    let cell = numbers::plain_digits(cell);
    let token = tokens(&cell)
        .into_iter()
        .find(|t| t.span == (0..cell.len()))?;
    let sign = if token.dash == Dash::None { 1.0 } else { -1.0 };
    Some((sign * token.value, token.unit))
}

/// The number of the day in what is left of a name, as in `day2`, `D2`, `DD2` or `2d`, and where
/// it stands.
pub(super) fn day(label: &str) -> Option<(f64, Range<usize>)> {
    let is_first_digit = |&(at, _): &(usize, &str)| !ends_with_digit(&label[..at]);
    let starts = label
        .match_indices(|c: char| c.is_ascii_digit())
        .filter(is_first_digit);
    starts.take(names::MOST_PARTS).find_map(|(start, _)| {
        let (number, (word, word_start)) = (digits(&label[start..]), word_before(&label[..start]));
        let end = start + number.len();
        let is_joined = word_start + word.len() == start;
        let span = match (&*word, unit_after(&label[end..])) {
            ("day", _) => word_start..end,
            ("d" | "dd" | "ll", _) if is_joined => word_start..end,
            (_, (Some(TimeUnit::Days), length)) => start..end + length,
            _ => return None,
        };
        Some((number.parse().ok()?, span))
    })
}

fn bare_number(name: &str) -> Option<f64> {
    let value: f64 = name.replace(',', ".").parse().ok()?;
    value.is_finite().then_some(value)
}

fn ends_with_digit(text: &str) -> bool {
    text.ends_with(|c: char| c.is_ascii_digit())
}

fn digits(text: &str) -> &str {
    &text[..text.bytes().take_while(u8::is_ascii_digit).count()]
}

struct Number<'a> {
    value: f64,
    length: usize,
    decimals: &'a str,
    is_clock: bool,
}

/// The number that `text` starts with: `4`, `0.5`, `0,5`, `0p5`, `8:30:15`, `8h30` or `8pm`.
fn scan_number(text: &str, with_decimals: bool) -> Number<'_> {
    let parse = |digits: &str| digits.parse().unwrap_or(f64::NAN);
    let whole = digits(text);
    let mut number = Number {
        value: parse(whole),
        length: whole.len(),
        decimals: "",
        is_clock: false,
    };
    let after = |length: usize, marks: &[char]| text[length..].strip_prefix(marks).map(digits);
    let sixtieths = |length, marks| after(length, marks).filter(|d| d.len() == 2 && *d < "60");
    if let Some(minutes) = sixtieths(number.length, &[':', 'h']) {
        let seconds = sixtieths(number.length + 3, &[':']);
        let seconds_past = 60.0 * parse(minutes) + seconds.map_or(0.0, parse);
        number.value = (3600.0 * number.value + seconds_past) / 3600.0;
        number.length += if seconds.is_some() { 6 } else { 3 };
        number.is_clock = true;
    } else if let Some(decimals) = after(number.length, &['.', ',', 'p'])
        && with_decimals
        && !decimals.is_empty()
    {
        number.value = parse(&format!("{whole}.{decimals}"));
        if text[number.length..].starts_with('.') {
            number.decimals = decimals;
        }
        number.length += 1 + decimals.len();
    }
    let rest = text[number.length..].trim_start_matches(' ');
    let half = rest
        .get(..2)
        .filter(|_| !rest[2..].starts_with(char::is_alphabetic));
    let is_half = |name: &&str| half.is_some_and(|half| half.eq_ignore_ascii_case(name));
    if let Some(afternoon) = ["am", "pm"].iter().position(is_half)
        && (1.0..13.0).contains(&number.value)
        && half != Some("pM")
    {
        number.value = number.value % 12.0 + 12.0 * afternoon as f64;
        number.length = text.len() - rest.len() + 2;
        number.is_clock = true;
    }
    number
}

/// The word that a number follows, in lower case, and where it starts.
fn word_before(before: &str) -> (String, usize) {
    let before = before.strip_suffix('-').unwrap_or(before);
    let before = before
        .strip_suffix(['_', ' ', '.', '=', '+'])
        .unwrap_or(before);
    let letters = before.bytes().rev().take_while(u8::is_ascii_alphabetic);
    let run = &before[before.len() - letters.count()..];
    let mut word = names::words(run).pop().unwrap_or_default();
    // No word ends in ZT, but many end in CT.
    if word.ends_with("zt") || ["wtct", "koct"].contains(&&*word) {
        word = word.split_off(word.len() - 2);
    }
    let start = before.len() - word.len();
    (word, start)
}

fn dash(before: &str, word: &str) -> Dash {
    match before.strip_suffix('-') {
        Some(rest) if rest.ends_with(char::is_alphanumeric) => Dash::Unclear,
        Some(_) => Dash::Minus,
        None if before.ends_with("_.") => Dash::Unclear,
        None if before.ends_with('.')
            && (LETTERS.contains(&word) || ["zt", "ct"].contains(&word)) =>
        {
            Dash::Unclear
        }
        None => Dash::None,
    }
}

/// The unit that `after` starts with, and its length with any separator.
fn unit_after(after: &str) -> (Option<TimeUnit>, usize) {
    let rest = after.strip_prefix([' ', '_', '.', '-']).unwrap_or(after);
    let letters = rest.bytes().take_while(u8::is_ascii_alphabetic).count();
    let word = rest[..letters].to_ascii_lowercase();
    let apart = rest.len() < after.len() && !after.starts_with(' ');
    // A lone letter is as likely a well (3_H7), a sex (4_M) or a replicate (4_d).
    let doubtful = letters == 1 && (!digits(&rest[1..]).is_empty() || apart && rest[..1] != *"h");
    match TimeUnit::from_word(&word) {
        Some(unit) if !doubtful => (Some(unit), after.len() - rest.len() + letters),
        _ => (None, 0),
    }
}
