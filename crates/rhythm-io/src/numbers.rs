//! Cells as numbers.

use unicode_normalization::UnicodeNormalization;

use crate::names;

#[rustfmt::skip]
const MISSING: [&str; 25] = [
    "", "NA", "N/A", "NaN", "null", "none", "nil", "ND", "n.d.", "n.a.", "missing", "<NA>", "\\N",
    "-", "--", "–", "—", ".", "?", "#N/A", "#NA", "Undetermined", "Undet.", "No Ct", "No Cq",
];

/// Marks that set off thousands whichever the decimal mark.
const SPACERS: [char; 3] = [' ', '\'', '’'];

/// The mark before a number's decimals. The other one may then set off thousands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Decimal {
    /// `1,234.5`
    Point,
    /// `1.234,5`
    Comma,
}

impl Decimal {
    /// The mark that `cells` use, or the index of a cell that leaves it in doubt.
    pub(crate) fn find(cells: &[&str], separator: u8) -> Result<Self, usize> {
        let (mut points, mut commas, mut unmarked) = (0_usize, 0_usize, false);
        let mut doubtful = None;
        for (index, cell) in cells.iter().enumerate() {
            if !cell.contains(['.', ',']) {
                unmarked |= is_number(cell.as_bytes());
                continue;
            }
            let fits = |mark: Self| mark.parse(cell.as_bytes()).is_some();
            // While points lead, the slow second reading is not worth its time.
            let point = fits(Self::Point);
            match [point, !(point && points > commas) && fits(Self::Comma)] {
                [true, false] => points += 1,
                [false, true] => commas += 1,
                [true, true] => doubtful = doubtful.or(Some(index)),
                [false, false] => {}
            }
        }
        let semicolons = separator == b';';
        match doubtful {
            _ if commas > points => Ok(Self::Comma),
            Some(index) if points == 0 => match (cells[index].contains(','), semicolons) {
                (true, true) => Ok(Self::Comma),
                (true, false) => Err(index),
                // 1.234 beside 987 is how counts look where semicolons are the custom.
                (false, true) if unmarked => Err(index),
                (false, _) => Ok(Self::Point),
            },
            _ => Ok(Self::Point),
        }
    }

    #[inline]
    pub(crate) fn parse(self, cell: &[u8]) -> Option<f64> {
        let plain = match self {
            Self::Point => fast_float2::parse(cell).ok(),
            Self::Comma => parse_with_comma(cell),
        };
        plain.or_else(|| self.parse_dressed(cell))
    }

    /// A number with spaces around it, a typographic minus, or marks between its thousands.
    #[cold]
    fn parse_dressed(self, cell: &[u8]) -> Option<f64> {
        let text = names::trim(std::str::from_utf8(cell).ok()?);
        if text.len() > 100 || text.starts_with(|c: char| c.is_ascii_alphabetic()) {
            return fast_float2::parse(text)
                .ok()
                .filter(|_| self == Self::Point);
        }
        let text = plain_digits(text);
        let (mark, other) = match self {
            Self::Point => ('.', ','),
            Self::Comma => (',', '.'),
        };
        let (whole, fraction) = text.split_once(mark).unwrap_or((&text, ""));
        let is_spacer = |c| c == other || SPACERS.contains(&c);
        let mut groups = whole.trim_start_matches(['-', '+']).split(is_spacer);
        let first = groups.next()?;
        let leads = (1..=3).contains(&first.len()) && !first.starts_with('0');
        let follows = |group: &str| group.len() == 3 && group.bytes().all(|b| b.is_ascii_digit());
        if !groups.all(|group| leads && follows(group)) {
            return None;
        }
        let point = if fraction.is_empty() { "" } else { "." };
        fast_float2::parse(format!("{}{point}{fraction}", whole.replace(is_spacer, ""))).ok()
    }
}

fn parse_with_comma(cell: &[u8]) -> Option<f64> {
    let mut buffer = [0; 32];
    let copy = buffer.get_mut(..cell.len())?;
    for (to, &from) in copy.iter_mut().zip(cell) {
        *to = match from {
            b',' => b'.',
            b'.' => return None,
            _ => from,
        };
    }
    fast_float2::parse(copy).ok()
}

/// Full-width characters and typographic minus signs as ASCII.
pub(crate) fn plain_digits(text: &str) -> String {
    let plain = |c: char| match c {
        '−' | '–' => '-',
        '\u{a0}' | '\u{2009}' | '\u{202f}' => ' ',
        '！'..='～' => c.nfkc().next().unwrap_or(c),
        _ => c,
    };
    text.chars().map(plain).collect()
}

pub(crate) fn is_missing(cell: &[u8]) -> bool {
    let text = std::str::from_utf8(cell).map(names::trim);
    let is_listed = |text| MISSING.iter().any(|word| word.eq_ignore_ascii_case(text));
    text.is_ok_and(|text| is_listed(text) || is_spreadsheet_error(text))
}

/// `#REF!`, `#NAME?`, `#NV` and the like in any language, or LibreOffice's `Err:502`.
fn is_spreadsheet_error(text: &str) -> bool {
    let is_name = |name: &str| {
        name.ends_with(['!', '?']) || name.chars().all(|c| c.is_uppercase() || "/_".contains(c))
    };
    text.strip_prefix('#')
        .is_some_and(|name| name.len() > 1 && is_name(name))
        || text
            .strip_prefix("Err:")
            .is_some_and(|code| code.parse::<u16>().is_ok())
}

/// Whether a cell is a number under either decimal mark.
pub(crate) fn is_number(cell: &[u8]) -> bool {
    let number = Decimal::Point.parse(cell);
    number
        .or_else(|| Decimal::Comma.parse(cell))
        .is_some_and(|value| !value.is_nan())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_numbers_as_they_are_typed() {
        let point = |text: &str| Decimal::Point.parse(text.as_bytes());
        let comma = |text: &str| Decimal::Comma.parse(text.as_bytes());
        for text in [
            "1234.5",
            " 1234.5 ",
            "1,234.5",
            "1 234.5",
            "+1.2345E3",
            "１２３４.５",
        ] {
            assert_eq!(point(text), Some(1234.5), "{text}");
        }
        for text in ["1234,5", "1.234,5", "1\u{a0}234,5", "1,2345e3"] {
            assert_eq!(comma(text), Some(1234.5), "{text}");
        }
        assert_eq!(point("−2"), Some(-2.0));
        assert_eq!(point("-Inf"), Some(f64::NEG_INFINITY));
        for text in [
            "1,5", "0,123", "1,2,3", "1.2.3", "5-", "(5)", "<5", "10²", "1 2", ".",
        ] {
            assert_eq!(point(text), None, "{text}");
        }
        assert_eq!(comma("1.5"), None);
    }

    #[test]
    fn finds_the_decimal_mark_or_doubts() {
        assert_eq!(Decimal::find(&["1,234", "1,5"], b'\t'), Ok(Decimal::Comma));
        assert_eq!(Decimal::find(&["1,234", "1.5"], b'\t'), Ok(Decimal::Point));
        assert_eq!(Decimal::find(&["1,234"], b';'), Ok(Decimal::Comma));
        assert_eq!(Decimal::find(&["1.234", "7"], b','), Ok(Decimal::Point));
        assert_eq!(Decimal::find(&["7", "1,234"], b'\t'), Err(1));
        assert_eq!(Decimal::find(&["1.234", "987"], b';'), Err(0));
    }
}
