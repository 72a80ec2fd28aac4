//! Colours and type, chosen for slides and for colour-blind readers.

use std::fmt;

/// Red, green and blue. It displays as `#RRGGBB`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct RGBColor(pub(super) u8, pub(super) u8, pub(super) u8);

/// A colour that lets some of what is behind it through.
#[derive(Clone, Copy, Debug)]
pub(super) struct RGBAColor {
    pub(super) colour: RGBColor,
    pub(super) opacity: f64,
}

impl RGBColor {
    pub(super) fn mix(self, opacity: f64) -> RGBAColor {
        RGBAColor {
            colour: self,
            opacity,
        }
    }
}

impl fmt::Display for RGBColor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "#{:02X}{:02X}{:02X}", self.0, self.1, self.2)
    }
}

/// Which part of a text lies at its place.
#[derive(Clone, Copy, Debug)]
pub(super) enum HPos {
    Left,
    Center,
    Right,
}

/// Font sizes in pixels.
pub(super) const TITLE: f64 = 17.0;
pub(super) const LABEL: f64 = 15.0;
pub(super) const TEXT: f64 = 14.0;

pub(super) const FONT: &str = "Helvetica, Arial, sans-serif";

pub(super) const WHITE: RGBColor = RGBColor(0xFF, 0xFF, 0xFF);
pub(super) const INK: RGBColor = RGBColor(0x22, 0x22, 0x22);
pub(super) const GUIDE: RGBColor = RGBColor(0x77, 0x77, 0x77);
pub(super) const GRID: RGBColor = RGBColor(0xE8, 0xE8, 0xE8);

/// Okabe and Ito's palette without its yellow, which fades on white, then three of Paul Tol's.
const PALETTE: [RGBColor; 10] = [
    RGBColor(0x00, 0x72, 0xB2),
    RGBColor(0xD5, 0x5E, 0x00),
    RGBColor(0x00, 0x9E, 0x73),
    RGBColor(0xCC, 0x79, 0xA7),
    RGBColor(0xE6, 0x9F, 0x00),
    RGBColor(0x56, 0xB4, 0xE9),
    RGBColor(0x00, 0x00, 0x00),
    RGBColor(0x88, 0x22, 0x55),
    RGBColor(0x99, 0x99, 0x99),
    RGBColor(0x33, 0x22, 0x88),
];

/// The colour of the series at `index`.
pub(super) fn colour(index: usize) -> RGBColor {
    PALETTE[index % PALETTE.len()]
}

/// The same as `#RRGGBB`, for the plots that a page's script draws.
pub(crate) fn series_colour(index: usize) -> String {
    colour(index).to_string()
}

/// About how wide `text` is. The reader's font is unknown, so this errs on the wide side.
pub(super) fn text_width(text: &str, size: f64) -> f64 {
    text.chars().map(em_width).sum::<f64>() * size
}

fn em_width(character: char) -> f64 {
    match character {
        ' ' | '.' | ',' | ':' | '(' | ')' | '-' | 'f' | 'i' | 'j' | 'l' | 'r' | 't' => 0.34,
        'm' | 'w' | 'M' | 'W' | '%' | '\u{2E80}'.. => 0.95,
        'A'..='Z' => 0.72,
        _ => 0.58,
    }
}

/// `text` on one line, without the characters that XML forbids, and cut to `width` pixels.
pub(super) fn fit_text(text: &str, size: f64, width: f64) -> String {
    let mut room = width / size;
    let mut fitted = String::new();
    for character in text.chars() {
        room -= em_width(character);
        if room < 0.0 {
            fitted.pop();
            fitted.push('…');
            break;
        }
        let forbidden = character.is_control() || matches!(character, '\u{FFFE}' | '\u{FFFF}');
        fitted.push(if forbidden { ' ' } else { character });
    }
    fitted
}
